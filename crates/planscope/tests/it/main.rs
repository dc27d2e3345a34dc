//! The command and the library, used as a person would, on real engines.

mod commands;
mod gate;
mod support;
mod workloads;
