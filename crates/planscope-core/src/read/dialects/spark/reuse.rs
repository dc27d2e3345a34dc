//! Exchanges that are read twice, and the subqueries that only feed run-time filters.

use std::collections::HashMap;

use super::{Operator, operators};
use crate::limits::MAX_DEPTH;
use crate::read::repeats::capped;
use crate::{Node, Op};

#[derive(Default)]
struct Exchanges<'a> {
    /// Those printed only inside a partition-pruning subquery, though a join reads them too.
    detached: HashMap<&'a str, Operator<'a>>,
    /// The first table that feeds each.
    tables: HashMap<&'a str, String>,
}

/// The plan without run-time filters. A reused exchange is labelled with the table behind it, not with its id.
pub fn tree(mut root: Operator) -> Node {
    let mut exchanges = Exchanges::default();
    exchanges.detach(&mut root);
    let (mut root, _) = exchanges.node(root, 0);
    root.for_each_mut(|node| {
        if node.name == "ReusedExchange" {
            node.label = node.label.take().and_then(|id| exchanges.tables.get(id.as_str()).cloned());
        }
    });
    root
}

impl<'a> Exchanges<'a> {
    fn detach(&mut self, operator: &mut Operator<'a>) {
        operator.children.iter_mut().for_each(|child| self.detach(child));
        for subquery in operator.children.extract_if(.., |child| feeds_runtime_filter(child)) {
            let mut below = Some(subquery);
            while let Some(mut operator) = below {
                if let Some(id) = exchange_id(&operator).filter(|_| operator.name != "ReusedExchange") {
                    self.detached.insert(id, operator);
                    break;
                }
                below = operator.children.pop();
            }
        }
    }

    /// The node for `operator`, and the first table beneath it.
    fn node(&mut self, operator: Operator<'a>, depth: usize) -> (Node, Option<String>) {
        let id = exchange_id(&operator);
        let is_reuse = operator.name == "ReusedExchange";
        if is_reuse
            && depth < MAX_DEPTH
            && let Some(source) = id.and_then(|id| self.detached.remove(id))
        {
            return self.node(source, depth + 1);
        }
        let mut node = operators::node(&operator);
        let mut table = node.table.as_deref().filter(|_| node.op == Op::Scan).map(|table| capped(table).to_owned());
        for child in operator.children {
            let (child, beneath) = self.node(child, depth + 1);
            table = table.or(beneath);
            node.children.push(child);
        }
        operators::mark_inputs(&mut node, operator.rest);
        match id {
            Some(id) if is_reuse => node.label = Some(id.to_owned()),
            Some(id) => self.tables.extend(table.clone().map(|table| (id, table))),
            None => {}
        }
        (node, table)
    }
}

/// The id of an exchange, or of the one that it reuses.
fn exchange_id<'a>(operator: &Operator<'a>) -> Option<&'a str> {
    let printed = || {
        let (_, id) = operator.rest.strip_suffix(']')?.rsplit_once("id=")?;
        Some(id)
    };
    let is_exchange = operator.name.ends_with("Exchange") || operator.name == "PhotonShuffleMapStage";
    is_exchange.then(|| operator.detail("Reuses").or(operator.number).or_else(printed)).flatten()
}

fn feeds_runtime_filter(operator: &Operator) -> bool {
    let builds_bloom_filter = || {
        let first_steps = std::iter::successors(Some(operator), |operator| operator.children.first());
        let aggregate =
            first_steps.take_while(|step| !step.name.ends_with("Exchange")).find(|step| step.name.contains("Agg"));
        aggregate.is_some_and(|step| step.detail("Functions").unwrap_or(step.arguments()).contains("bloom_filter_agg"))
    };
    matches!(operator.name, "SubqueryBroadcast" | "SubqueryAdaptiveBroadcast")
        || operator.name.ends_with("Subquery") && operator.rest.contains("dynamicpruning")
        || operator.name == "Subquery" && builds_bloom_filter()
}
