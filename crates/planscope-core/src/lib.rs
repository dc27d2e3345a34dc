//! Query plans from many databases as one tree, and how two of them differ.
//!
//! This crate is pure: it opens no file and no connection. Text goes in through [`read`], becomes a [`Plan`], is kept
//! in a [`Run`], and two runs become a [`Comparison`].

pub mod compare;
pub mod expr;
pub mod limits;
pub mod plan;
pub mod read;
pub mod redact;
pub mod run;
pub mod series;
pub mod whatif;
pub mod words;

pub use compare::{Comparison, QueryComparison, Verdict};
pub use plan::{Fingerprints, Node, Op, Plan, Work};
pub use read::ReadError;
pub use run::{Query, Run, Statement};

/// Lets serde leave out a field that holds nothing.
fn is_default<T: Default + PartialEq>(value: &T) -> bool {
    *value == T::default()
}
