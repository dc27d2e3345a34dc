//! Integration tests, as one binary.

mod benchbox;
mod comparisons;
mod contracts;
mod dialects;
mod fuzzed;
mod judging;
mod pastes;
mod postgresql;
mod readers;
