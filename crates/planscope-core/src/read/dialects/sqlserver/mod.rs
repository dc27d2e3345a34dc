//! The XML showplan of SQL Server, Azure SQL and Fabric. One document is one batch, and reads as one plan.

mod expressions;
pub(super) mod names;
mod operators;

use std::collections::HashSet;

use super::Dialect;
use crate::limits::MAX_DEPTH;
use crate::read::xml::{Element, child, is, number};
use crate::read::{ReadError, Source, fill};
use crate::{Node, Op, Plan};

pub const DIALECT: Dialect = Dialect {
    names: &["sqlserver", "fabric"],
    recognises: |source| matches!(source, Source::Xml(xml) if is(&xml.root_element(), "ShowPlanXML")),
    read: |source| match source {
        Source::Xml(xml) => read(xml.root_element()),
        _ => Ok(Vec::new()),
    },
};

fn read(batch: Element) -> Result<Vec<Plan>, ReadError> {
    let mut plan = Plan::new("sqlserver", Node::default());
    let (mut trees, mut texts, mut statements) = (Vec::new(), Vec::new(), HashSet::new());
    for query in nearest(batch, "QueryPlan") {
        let Some(top) = child(query, "RelOp") else { continue };
        let mut tree = operators::node(top, &expressions::Expressions::new(query), MAX_DEPTH)?;
        fill::subtract_child_times(&mut tree);
        trees.push(tree);
        let statement = query.ancestors().find(|statement| statement.has_attribute("StatementText"));
        texts.extend(statement.filter(|statement| statements.insert(statement.id())).and_then(sql));
        let elapsed = child(query, "QueryTimeStats").and_then(|times| number(times, "ElapsedTime"));
        plan.execution_time_ms = plan.execution_time_ms.into_iter().chain(elapsed).reduce(|a, b| a + b);
        plan.planning_time_ms =
            plan.planning_time_ms.into_iter().chain(number(query, "CompileTime")).reduce(|a, b| a + b);
    }
    if trees.is_empty() {
        // Statements such as `SELECT 1` or `PRINT` need no operators.
        for statement in batch.descendants() {
            trees.extend(statement.attribute("StatementType").map(|kind| Node::new(Op::Values, kind)));
            texts.extend(sql(statement));
        }
    }
    plan.root = match <[Node; 1]>::try_from(trees) {
        Ok([tree]) => tree,
        Err(trees) if trees.is_empty() => return Ok(Vec::new()),
        Err(children) => {
            let mut root = Node { children, ..Node::new(Op::Output, "Batch") };
            root.estimate.cost = root.children.iter().filter_map(|tree| tree.estimate.cost).reduce(|a, b| a + b);
            root
        }
    };
    texts.dedup();
    plan.sql = Some(texts.join("\n")).filter(|sql| !sql.is_empty());
    plan.properties.extend(batch.attribute("Build").map(|build| ("version".to_owned(), build.to_owned())));
    Ok(vec![plan])
}

fn sql<'a>(statement: Element<'a, '_>) -> Option<&'a str> {
    statement.attribute("StatementText").map(str::trim)
}

/// The schema's booleans are written as words or as digits.
fn flag(element: Element, attribute: &str) -> bool {
    matches!(element.attribute(attribute), Some("1" | "true"))
}

/// The outermost elements called `name` beneath `element`, leaving out those of other operators.
fn nearest<'a, 'x>(element: Element<'a, 'x>, name: &str) -> Vec<Element<'a, 'x>> {
    outermost(element, |found| is(found, name))
}

fn outermost<'a, 'x>(element: Element<'a, 'x>, is_wanted: impl Fn(&Element) -> bool) -> Vec<Element<'a, 'x>> {
    let mut found = Vec::new();
    let mut pending: Vec<_> = element.children().rev().collect();
    while let Some(next) = pending.pop() {
        if is_wanted(&next) {
            found.push(next);
        } else if !is(&next, "RelOp") {
            pending.extend(next.children().rev());
        }
    }
    found
}
