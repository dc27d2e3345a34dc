//! The command and the library, used as a person would, on real engines.

mod benchmarks;
#[cfg(unix)]
mod collect;
mod commands;
mod documents;
mod gate;
mod indexes;
mod phases;
mod platforms;
mod redact;
mod series;
mod support;
mod verdicts;
mod wiretap;
mod workloads;
