//! The wording that all formats share.

pub mod node;
pub mod number;
pub mod verdict;
