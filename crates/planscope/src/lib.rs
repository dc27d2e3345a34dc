//! Did this change make a query worse, what changed in its plan, and why?
//!
//! This is the library behind the `planscope` command. Each command is one function here, and each result can be
//! written in any of the command's formats.
//!
//! | To | Call | Which gives |
//! |---|---|---|
//! | Read a plan that was pasted or saved | [`read::plan`], [`input::open`] | [`Plan`], [`Run`] |
//! | Compare plans, runs or files | [`compare::plans`], [`compare::runs`], [`compare::paths`] | [`QueryComparison`], [`Comparison`] |
//! | Ask a database about a statement | [`explain::explain`], [`explain::diff`] | [`Plan`], [`QueryComparison`] |
//! | Try or choose indexes | [`whatif::whatif`], [`advise::advise`] | [`whatif::WhatIf`], [`advise::Advice`] |
//! | Measure a [`Workload`] or a benchmark | [`run::run`], [`run::Request`] | [`Run`] |
//! | Hold a workload to its baselines | [`gate::Gate`] | [`Comparison`] |
//! | Follow queries over runs or iterations | [`history::history`], [`sweep::sweep`] | [`history::History`], [`sweep::Sweep`] |
//! | Make a workload from PostgreSQL's records | [`collect::from_server`], [`collect::from_logs`] | [`collect::Collection`] |
//! | Make a run safe to share | [`redact::run`] | [`Run`] |
//! | Show any of these | [`report::Report`] | Text, JSON, Markdown, HTML and more |
//!
//! A long job takes a callback for its [`Progress`]; `&mut |_| {}` ignores it. A regression or a failing query is part
//! of a result. An [`Error`] means that the job could not be done.
//!
//! # Pasted plans
//!
//! The dialect is recognised, and no database is needed.
//!
//! ```
//! use planscope::report::{Format, Report, Style};
//! use planscope::{Verdict, compare, read};
//!
//! let before = read::plan(
//!     "Index Scan using by_email on users  (cost=0.29..8.30 rows=1 width=4)\n  Index Cond: (email = 'a')",
//!     None,
//! )?;
//! let after = read::plan("Seq Scan on users  (cost=0.00..4580.00 rows=1 width=4)\n  Filter: (email = 'a')", None)?;
//! assert_eq!((before.platform.as_str(), before.root.index.as_deref()), ("postgresql", Some("by_email")));
//!
//! let compared = compare::plans(&before, &after, &compare::Options::default());
//! assert_eq!(compared.verdict, Verdict::Regressed);
//!
//! let markdown = Report::Query(&compared).to_text(Format::Markdown, &Style::default())?;
//! assert!(markdown.contains("became a full scan"));
//! # Ok::<(), planscope::Error>(())
//! ```
//!
//! # A live database
//!
//! A [`Target`] is a SQLite or DuckDB file, or a URL. By default its [`Session`] changes nothing. In these examples
//! `shop.db` has 5,000 `orders (id, customer)`, and no index but the key, and `migrate` stands for your own changes to it.
//!
//! ```
//! use planscope::explain::{self, Variant};
//! use planscope::whatif::{self, Proposal};
//! use planscope::{Statement, Target, Verdict, compare, engines};
//! # mod example { include!(concat!(env!("CARGO_MANIFEST_DIR"), "/tests/support/shop.rs")); }
//! # use example::*;
//! # let _folder = shop()?;
//!
//! let target = Target::parse("shop.db", None)?;
//! let connect = || target.open(&engines::Options::default());
//! let (mut one, mut other) = (connect()?, connect()?);
//! let by_key = Statement { sql: "SELECT * FROM orders WHERE id = ?".into(), params: vec!["7".parse()?] };
//! let by_customer = Statement::new("SELECT * FROM orders WHERE customer = 7");
//!
//! // `true` runs the query and counts its work, where `false` only plans it.
//! let plan = explain::explain(&mut *one, &by_customer, true)?;
//! assert!(plan.work().is_some_and(|work| work.rows > 5_000));
//!
//! let before = Variant { session: &mut *one, statement: &by_key };
//! let after = Variant { session: &mut *other, statement: &by_customer };
//! assert_eq!(explain::diff(before, after, true, &compare::Options::default())?.verdict, Verdict::Regressed);
//!
//! // The index is tried on a copy.
//! let workload = explain::alone(&*one, &by_customer)?;
//! let proposal = Proposal { create: vec!["CREATE INDEX ON orders (customer)".into()], ..Proposal::default() };
//! let tried = whatif::whatif(one, &workload, &proposal, &whatif::Options::default(), &mut |_| {})?;
//! assert_eq!(tried.comparison.queries[0].verdict, Verdict::Improved);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! # Runs, before and after a change
//!
//! ```
//! use std::path::Path;
//!
//! use planscope::{Target, Verdict, Workload, compare, engines, input, run};
//! # mod example { include!(concat!(env!("CARGO_MANIFEST_DIR"), "/tests/support/shop.rs")); }
//! # use example::*;
//! # let _folder = shop()?;
//!
//! std::fs::write("queries.sql", "-- name: mine\nSELECT * FROM orders WHERE customer = 7")?;
//! let target = Target::parse("shop.db", None)?;
//! let workload = Workload::load(Path::new("queries.sql"), target.platform.name)?;
//! let measure = || run::run(&target, &engines::Options::default(), &workload, &run::Options::default(), &mut |_| {});
//!
//! run::save(&measure()?, Path::new("before.json"))?;
//! migrate("CREATE INDEX by_customer ON orders (customer)")?;
//!
//! let before = input::open(Path::new("before.json"), None)?;
//! let mine = &compare::runs(&before, &measure()?, &compare::Options::default())?.queries[0];
//! assert_eq!((mine.id.as_str(), mine.verdict), ("mine", Verdict::Improved));
//! assert!(mine.causes[0].message.contains("by_customer"));
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! # The gate, in a test
//!
//! [`gate::Config::find`] reads a project's `planscope.toml` instead.
//!
//! ```
//! use planscope::compare::KeepPlans;
//! use planscope::engines;
//! use planscope::gate::{Config, Gate};
//! # mod example { include!(concat!(env!("CARGO_MANIFEST_DIR"), "/tests/support/shop.rs")); }
//! # use example::*;
//! # let _folder = shop()?;
//!
//! std::fs::write("queries.sql", "-- name: one\nSELECT * FROM orders WHERE id = 7")?;
//! let config = Config { db: Some("shop.db".into()), workload: Some("queries.sql".into()), ..Config::default() };
//! let mut gate = Gate::open(config, &engines::Options::default())?;
//! assert_eq!(gate.accept(&[], &mut |_| {})?.written, ["one"]);
//! assert_eq!(gate.check(&[], KeepPlans::None, &mut |_| {})?.summary.failing, 0);
//!
//! migrate("CREATE TABLE keyless AS SELECT * FROM orders; DROP TABLE orders; ALTER TABLE keyless RENAME TO orders")?;
//! assert_eq!(gate.check(&[], KeepPlans::None, &mut |_| {})?.summary.failing, 1);
//! # Ok::<(), Box<dyn std::error::Error>>(())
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
