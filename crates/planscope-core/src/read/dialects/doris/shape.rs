//! EXPLAIN SHAPE PLAN's outline, indented with dashes.

use super::{conditions, operator, read_join_type};
use crate::expr::{enclosed, unwrap_parens};
use crate::read::ReadError;
use crate::read::indented::{Indented, margin};
use crate::{Node, Op};

pub fn read(text: &str) -> Result<Option<Node>, ReadError> {
    let mut tree = Indented::default();
    let mut lines = text.lines().map(str::trim).skip_while(|line| !line.starts_with("Physical"));
    // Notes on hints follow the outline.
    for line in lines.next().into_iter().chain(lines.take_while(|line| line.starts_with("--"))) {
        let (indent, head) = margin(line, "-");
        if !head.is_empty() {
            tree.push(indent, node(head))?;
        }
    }
    Ok(tree.finish().pop())
}

fn node(head: &str) -> Node {
    let (name, rest) = head.split_at(head.find(['[', '(', ' ']).unwrap_or(head.len()));
    let (argument, rest) = enclosed(rest).filter(|_| !rest.starts_with(' ')).unwrap_or(("", rest));
    let mut node = operator(name);
    match node.op {
        Op::Scan if !argument.is_empty() => {
            let (table, alias) =
                argument.split_once('(').map_or((argument, None), |(table, alias)| (table, Some(alias)));
            node.set_table(table.split(' ').next().unwrap_or(table));
            node.alias = alias.map(|alias| alias.trim_end_matches(')').to_owned());
        }
        Op::Filter => node.filters = conditions(argument),
        Op::Join => {
            read_join_type(&mut node, argument);
            let rest = rest.split(" build RFs:").next().unwrap_or(rest);
            let (keys, others) = match rest.split_once(" otherCondition=") {
                Some((keys, others)) => (keys.trim_start_matches(" hashCondition="), others),
                None if name.starts_with("hash") => (rest, ""),
                None => ("", rest),
            };
            // Older versions run their conditions together.
            let [keys, others] = [keys, others].map(|text| conditions(unwrap_parens(&text.replace(")(", ") and ("))));
            (node.join_conditions, node.filters) = (keys, others);
        }
        _ => {
            node.partial = argument.contains("LOCAL");
            node.note("kind", argument);
        }
    }
    node
}
