//! The command and the library, used as a person would, on real engines.

#[cfg(unix)]
mod collect;
mod commands;
mod gate;
mod series;
mod support;
mod workloads;
