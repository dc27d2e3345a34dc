//! The TPC-H and TPC-DS benchmarks as text: DDL, rows and queries. Nothing here opens a database.
//!
//! The workloads derive from the specifications of the Transaction Processing Performance Council. Their results are
//! not comparable with published TPC results.

mod table;
pub mod tpcds;
pub mod tpch;

pub use table::{Data, Definition, Table};
