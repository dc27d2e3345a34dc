//! Integration tests, as one binary.

mod analytic_dialects;
mod benchbox;
mod comparisons;
mod contracts;
mod judging;
mod pastes;
mod postgresql;
mod readers;
