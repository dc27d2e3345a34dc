//! Generated benchmarks: their databases and their queries.
