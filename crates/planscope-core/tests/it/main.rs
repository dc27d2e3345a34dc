//! Integration tests, as one binary.

mod readers;
