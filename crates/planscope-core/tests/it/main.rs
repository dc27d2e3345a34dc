//! Integration tests, as one binary.

mod benchbox;
mod pastes;
mod postgresql;
mod readers;
