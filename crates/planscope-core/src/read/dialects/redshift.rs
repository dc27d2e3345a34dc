//! Amazon Redshift, which prints PostgreSQL 8's text format with operators of its own.

use super::postgresql::draft::Draft;
use super::postgresql::text;
use super::{Dialect, ReadError, Source};
use crate::plan::{Op, Plan};

const PLATFORM: &str = "redshift";

pub const DIALECT: Dialect = Dialect { names: &[PLATFORM], recognises, read };

/// Where an operator runs: on the compute nodes, on the leader, or in Spectrum.
const PLACES: &[&str] = &["XN ", "LD ", "S3 "];

/// The operators that PostgreSQL lacks, or has in another sense. What follows the name is what they read.
const OPERATORS: &[(&str, Op)] = &[
    ("Merge", Op::Exchange),
    ("Network", Op::Exchange),
    ("Window", Op::Window),
    ("Hash Intersect Distinct", Op::Intersect),
    ("Hash Intersect", Op::Intersect),
    ("Multi Scan", Op::Union),
    ("Partition Loop", Op::Union),
    ("S3 Query Scan", Op::Subquery),
    ("PG Query Scan", Op::Subquery),
    ("RLS SecureScan", Op::Subquery),
    ("Remote PG Seq Scan", Op::Scan),
];

fn recognises(source: &Source) -> bool {
    let Source::Text(text) = source else { return false };
    memchr::memmem::find_iter(text.as_bytes(), "(cost=").take(2).any(|at| {
        let title = text[..at].rsplit('\n').next().unwrap_or_default().trim_start_matches([' ', '\t', '-', '>']);
        PLACES.iter().any(|place| title.starts_with(place))
    })
}

fn read(source: &Source) -> Result<Vec<Plan>, ReadError> {
    let Source::Text(text) = source else { return Ok(Vec::new()) };
    text::read(text, PLATFORM, operator)
}

fn operator(title: &str) -> Draft {
    // The manual's plans keep the asterisks of its emphasis.
    let title = if title.starts_with('*') { &title.replace('*', "") } else { title };
    let place = PLACES.iter().find(|place| title.starts_with(**place)).unwrap_or(&"");
    let title = &title[place.len()..];
    let (title, distribution) = title.find(" DS_").map_or((title, ""), |at| (&title[..at], &title[at + 1..]));
    // Spectrum adds the files' location and format.
    let title = title.split(" location:").next().unwrap_or(title);
    let own = OPERATORS.iter().find_map(|&(name, op)| {
        let rest = title.strip_prefix(name)?;
        (rest.is_empty() || name.ends_with("Scan") && rest.starts_with(' ')).then_some((name, op, rest))
    });
    let mut draft = match own.or_else(|| Some(("Seq Scan", Op::Scan, title.strip_prefix("Seq Scan")?))) {
        Some((name, op, target)) => {
            let mut draft = Draft::new(if op == Op::Scan { "Seq Scan" } else { "" });
            (draft.node.op, draft.node.name) = (op, name.to_owned());
            let target = target.trim_start();
            match target.strip_prefix("PartitionInfo of ") {
                Some(table) => {
                    (draft.node.op, draft.node.access, draft.node.label) = (Op::Function, None, Some(table.to_owned()))
                }
                None => text::set_target(&mut draft, target.strip_prefix("on ").unwrap_or(target)),
            }
            draft
        }
        None => text::operator(title),
    };
    draft.node.partial = *place == "S3 " && draft.node.op == Op::Aggregate;
    draft.node.name = format!("{place}{} {distribution}", draft.node.name).trim_end().to_owned();
    draft.node.distribution = (!distribution.is_empty()).then(|| distribution.to_owned());
    draft
}
