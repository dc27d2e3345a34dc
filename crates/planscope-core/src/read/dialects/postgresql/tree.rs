//! Turns one statement's drafts into its plan.

use std::collections::HashSet;

use super::accounting;
use super::draft::{Buffers, Draft, number};
use super::expressions::{self, Returned};
use crate::limits::{MAX_DEPTH, MAX_NODES};
use crate::plan::{Access, Node, Op, Plan, Role};
use crate::read::ReadError;

/// One statement's plan while it is being read.
#[derive(Default)]
pub struct Tree {
    pub plan: Plan,
    /// Parents first.
    pub drafts: Vec<Draft>,
    /// Something besides the operators shows that BUFFERS was on.
    pub counts_buffers: bool,
    /// Pages read to send the result, which no operator counts.
    pub serialization: Buffers,
}

impl Tree {
    /// Adds an operator that has `depth` ancestors, and gives its position.
    pub fn push(&mut self, draft: Draft, depth: usize) -> Result<usize, ReadError> {
        match () {
            () if depth >= MAX_DEPTH => return Err(ReadError::TooDeep),
            () if self.drafts.len() >= MAX_NODES => return Err(ReadError::TooManyNodes),
            () => self.drafts.push(draft),
        }
        Ok(self.drafts.len() - 1)
    }

    /// Takes in one detail of the whole statement.
    pub fn detail(&mut self, key: &str, value: &str) {
        match key {
            "Planning Time" | "Planning time" => self.plan.planning_time_ms = number(value),
            "Execution Time" | "Execution time" | "Total Runtime" | "Total runtime" => {
                self.plan.execution_time_ms = number(value);
            }
            "Query Text" => self.plan.sql = Some(value.trim().to_owned()),
            _ if value.is_empty() => {}
            _ => _ = self.plan.properties.insert(key.to_owned(), value.to_owned()),
        }
    }

    /// A SubPlan that a condition calls and that the plan does not show. They are printed after an operator's inputs.
    pub fn missing_subplan(&self) -> Option<String> {
        let shown: HashSet<&str> = self.drafts.iter().filter_map(|draft| draft.subplan.as_deref()).collect();
        let conditions = self.drafts.iter().flat_map(|draft| draft.node.filters.iter().chain(&draft.node.where_terms));
        let mut called =
            conditions.flat_map(|text| expressions::references(text)).map(|name| name.trim_start_matches("hashed "));
        called
            .find(|name| name.starts_with("SubPlan ") && !shown.contains(name))
            .map(|name| format!("its {} is missing", name.escape_debug()))
    }

    pub fn finish(self, platform: &str) -> Plan {
        let Self { mut plan, mut drafts, counts_buffers, serialization } = self;
        drafts.iter_mut().for_each(set_group_keys);
        let returned = mark_subqueries(&mut drafts);
        let pages = accounting::settle(&mut drafts, counts_buffers);
        plan.counters.pages = pages.map(|pages| pages.saturating_add(serialization.touched as u64));
        tidy_expressions(&mut drafts, &returned);
        plan.root = assemble(drafts);
        plan.generic = plan.root.actual.is_none() && has_placeholders(&plan);
        platform.clone_into(&mut plan.platform);
        plan
    }
}

fn set_group_keys(draft: &mut Draft) {
    match draft.grouping_sets.as_mut_slice() {
        [] => {}
        [keys] => draft.node.group_keys = std::mem::take(keys),
        sets => draft.node.group_keys = sets.iter().map(|keys| format!("({})", keys.join(", "))).collect(),
    }
}

fn mark_subqueries(drafts: &mut [Draft]) -> Returned {
    let mut returned = Returned::new();
    if drafts.iter().all(|draft| draft.subplan.is_none()) {
        return returned;
    }
    let references =
        drafts.iter().flat_map(|draft| expressions::of(&draft.node)).flat_map(|text| expressions::references(text));
    let hashed: HashSet<String> =
        references.filter_map(|name| name.strip_prefix("hashed ")).map(str::to_owned).collect();
    for Draft { node, subplan, .. } in drafts {
        let Some(heading) = subplan else { continue };
        if heading.starts_with("SubPlan") {
            node.role = Some(Role::SubPlan);
            // The planner hashes or materializes every SubPlan that does not depend on the outer row.
            node.correlated = !hashed.contains(heading) && node.name != "Materialize";
        } else {
            node.role = Some(Role::InitPlan);
        }
        if !heading.starts_with("CTE ") {
            let parameters = expressions::references(heading).filter(|name| name.starts_with('$'));
            returned.extend(parameters.map(str::to_owned).zip(1..));
        }
    }
    returned
}

/// Without VERBOSE a scan's own columns are bare, and so are all columns when the statement reads one relation.
fn tidy_expressions(drafts: &mut [Draft], returned: &Returned) {
    let mut qualifiers = drafts.iter().filter_map(Draft::qualifier);
    let only = qualifiers.next().filter(|first| qualifiers.all(|other| other == *first)).map(str::to_owned);
    // The scan that each operator is, or probes an index for.
    let mut scans: Vec<usize> = Vec::with_capacity(drafts.len());
    for at in 0..drafts.len() {
        let probed = drafts[at].parent.filter(|_| drafts[at].node.op == Op::IndexProbe);
        scans.push(probed.map_or(at, |parent| scans[parent]));
        if expressions::of(&drafts[at].node).next().is_none() {
            continue;
        }
        let own = drafts[scans[at]].qualifier().map(str::to_owned);
        for text in expressions::of_mut(&mut drafts[at].node) {
            expressions::tidy(text, own.as_deref().or(only.as_deref()), returned);
        }
    }
}

fn assemble(mut drafts: Vec<Draft>) -> Node {
    while let Some(Draft { mut node, parent, subplan, .. }) = drafts.pop() {
        node.children.reverse();
        complete(&mut node);
        if let Some(cte) = subplan.as_deref().and_then(|heading| heading.strip_prefix("CTE ")) {
            match node.label {
                None => node.label = Some(cte.to_owned()),
                Some(_) => node.note("Computes CTE", cte),
            }
        }
        let Some(parent) = parent else { return node };
        let siblings = &mut drafts[parent].node.children;
        // A node is large, and most have one or two children.
        if siblings.len() < 2 {
            siblings.reserve_exact(1);
        }
        siblings.push(node);
    }
    Node::default()
}

/// Fills in what only a node's children tell.
fn complete(node: &mut Node) {
    match node.op {
        Op::Join => {
            if let Some(inner) = node.children.iter_mut().filter(|child| child.role.is_none()).nth(1) {
                inner.role = Some(Role::Inner);
            }
        }
        Op::Values if node.inputs().next().is_some() => node.op = Op::Project,
        Op::Scan | Op::IndexProbe => lift_probes(node),
        _ => {}
    }
    if node.op == Op::Scan && !node.where_terms.is_empty() {
        node.access = Some(Access::Search);
    }
}

/// Gives a bitmap scan the indexes and conditions of the probes beneath it.
fn lift_probes(node: &mut Node) {
    let probes: Vec<&Node> = node.children.iter().filter(|child| child.op == Op::IndexProbe).collect();
    if probes.is_empty() {
        return;
    }
    let mut indexes: Vec<&str> = probes.iter().filter_map(|probe| probe.index.as_deref()).collect();
    indexes.sort_unstable();
    indexes.dedup();
    node.index = Some(indexes.join(", "));
    node.where_terms = if node.name == "BitmapOr" {
        let arm = |probe: &&Node| match probe.where_terms.as_slice() {
            [] => None,
            [term] => Some(format!("({term})")),
            terms => Some(format!("(({}))", terms.join(") AND ("))),
        };
        probes.iter().map(arm).collect::<Option<Vec<_>>>().map(|arms| arms.join(" OR ")).into_iter().collect()
    } else {
        probes.iter().flat_map(|probe| &probe.where_terms).cloned().collect()
    };
}

/// Before version 9.1 a SubPlan's outer columns were printed as `$0` too.
fn has_placeholders(plan: &Plan) -> bool {
    let texts = plan.nodes().flat_map(expressions::of);
    let parameters: Vec<_> =
        texts.flat_map(|text| expressions::references(text)).filter(|name| name.starts_with('$')).collect();
    !parameters.is_empty() && !parameters.contains(&"$0")
}
