//! Did this change make a query worse, what changed in its plan, and why?
//!
//! This is the library behind the `planscope` command: each command is one function here.
//!
//! ```
//! use planscope::{Verdict, compare, read};
//!
//! let before = read::plan("Index Scan using by_email on users  (cost=0.29..8.30 rows=1 width=4)\n  Index Cond: (email = 'a')", None)?;
//! let after = read::plan("Seq Scan on users  (cost=0.00..4580.00 rows=1 width=4)\n  Filter: (email = 'a')", None)?;
//! let comparison = compare::plans(&before, &after, &compare::Options::default());
//! assert_eq!(comparison.verdict, Verdict::Regressed);
//! # Ok::<(), planscope::Error>(())
//! ```

pub mod advise;
pub mod benchmark;
pub mod cli;
pub mod collect;
pub mod compare;
mod error;
pub mod explain;
mod files;
pub mod gate;
pub mod history;
mod indexes;
pub mod input;
mod progress;
pub mod redact;
pub mod run;
pub mod sweep;
pub mod whatif;
pub mod workload;

pub use error::{Error, Result};
pub use planscope_core::run::{Param, Phase, Value};
pub use planscope_core::{
    Comparison, Node, Op, Plan, Query, QueryComparison, Run, Statement, Verdict, Work, plan, read,
};
pub use planscope_engines::{self as engines, Session, Target};
pub use planscope_report as report;
pub use progress::Progress;
pub use workload::Workload;
