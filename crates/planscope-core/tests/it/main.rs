//! Integration tests, as one binary.

mod analytic_dialects;
mod benchbox;
mod pastes;
mod postgresql;
mod readers;
