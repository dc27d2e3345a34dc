//! The command and the library, used as a person would, on real engines.

mod benchmarks;
#[cfg(unix)]
mod collect;
mod commands;
mod documents;
#[cfg(target_os = "linux")]
mod faults;
mod gate;
mod indexes;
#[cfg(target_os = "linux")]
mod limits;
mod phases;
mod platforms;
mod redact;
mod secrets;
mod series;
mod stored;
mod support;
mod verdicts;
mod wiretap;
mod workloads;
