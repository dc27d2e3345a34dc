//! Azure Synapse's dedicated pools. A plan is a list of steps that move rows through temporary tables, and each step's
//! operators show only in the SQL that was generated for it.

mod sql;

use std::collections::HashSet;

use super::Dialect;
use super::sqlserver::names::with_double_quotes;
use crate::expr::unquote;
use crate::read::xml::{Element, child, is, number};
use crate::read::{ReadError, Source, fragments};
use crate::{Node, Op, Plan};
use sql::Sql;

pub const DIALECT: Dialect = Dialect {
    names: &["synapse"],
    recognises: |source| matches!(source, Source::Xml(xml) if is(&xml.root_element(), "dsql_query")),
    read: |source| match source {
        Source::Xml(xml) => read(xml.root_element()),
        _ => Ok(Vec::new()),
    },
};

fn op(operation: &str) -> Op {
    match operation {
        "RETURN" | "ON" => Op::Output,
        _ if operation.ends_with("MOVE") || operation.ends_with("COPY") => Op::Exchange,
        _ if operation.to_ascii_uppercase().contains("EXTERNAL") => Op::Exchange,
        _ => Op::Other,
    }
}

fn read(query: Element) -> Result<Vec<Plan>, ReadError> {
    let Some(operations) = child(query, "dsql_operations") else { return Ok(Vec::new()) };
    let (mut steps, mut filled) = (Vec::new(), HashSet::new());
    for (position, operation) in operations.descendants().filter(|step| is(step, "dsql_operation")).enumerate() {
        let kind = operation.attribute("operation_type").unwrap_or_default();
        let text = |name| child(operation, name).and_then(|element| element.text()).map(str::trim);
        let statements = child(operation, "sql_operations").into_iter().flat_map(|list| list.children());
        let mut node = Node::new(op(kind), kind);
        for sql in text("source_statement").or(text("select")).into_iter().chain(statements.filter_map(|s| s.text())) {
            node.children.extend(Sql::new(&with_double_quotes(sql), &filled).statement()?);
        }
        // The other steps name, create and drop temporary tables.
        if node.children.is_empty() && node.op != Op::Exchange && kind != "RETURN" {
            continue;
        }
        if let Some(cost) = child(operation, "operation_cost") {
            node.estimate.rows = number(cost, "output_rows");
            node.estimate.cost = number(cost, "accumulative_cost");
            node.estimate.width = number(cost, "average_rowsize");
        }
        node.note("shuffle columns", text("shuffle_columns").unwrap_or_default().trim_end_matches(';'));
        let destination = text("destination_table").or(text("destination")).and_then(|name| name.rsplit('.').next());
        let id = destination.map(|name| unquote(name).into_owned()).filter(|name| filled.insert(name.clone()));
        steps.push((id.unwrap_or_else(|| position.to_string()), node));
    }
    let Some(mut root) = fragments::sequence(fragments::join(steps)?) else { return Ok(Vec::new()) };
    root.estimate.cost = number(operations, "total_cost");
    let sql = child(query, "sql").and_then(|sql| sql.text()).map(|sql| sql.trim().to_owned());
    Ok(vec![Plan { sql, ..Plan::new("synapse", root) }])
}
