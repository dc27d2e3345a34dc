//! Turns a `RelOp` element into a node.

use std::collections::HashSet;

use super::expressions::{Expressions, columns, sort_keys};
use super::names::{index_name, table_name};
use super::{flag, nearest};
use crate::expr::unquote;
use crate::plan::{Access, Actual, Estimate, JoinMethod, Role};
use crate::read::ReadError;
use crate::read::fill::{inclusive_time, join_type};
use crate::read::lists::equalities;
use crate::read::xml::{Element, child, is, number};
use crate::{Node, Op};

const PAGE_BYTES: f64 = 8192.0;

fn op(physical: &str, logical: &str, has_input: bool) -> Op {
    let ends_with_any = |endings: &[&str]| endings.iter().any(|ending| physical.ends_with(ending));
    match (physical, logical) {
        (_, "Union" | "Concatenation" | "Async Concat") | ("Concatenation" | "Switch", _) => Op::Union,
        (_, "Aggregate" | "Partial Aggregate" | "Flow Distinct" | "Distinct" | "Distinct Sort")
        | ("Stream Aggregate" | "Group By Aggregates", _) => Op::Aggregate,
        ("Nested Loops" | "Hash Match" | "Merge Join" | "Adaptive Join" | "Join" | "Apply", _) => Op::Join,
        ("Constant Scan" | "Constant Table Get", _) => Op::Values,
        ("Compute Scalar" | "Project" | "Split" | "Collapse" | "Merge Interval" | "UDX" | "Predict" | "Rank", _) => {
            Op::Project
        }
        ("Filter", _) => Op::Filter,
        ("Sort", _) => Op::Sort,
        ("Top", _) => Op::Limit,
        ("Sequence Project" | "Window Aggregate", _) => Op::Window,
        ("Parallelism" | "Broadcast" | "Shuffle" | "Trim" | "Compute To Control Node", _)
        | ("Control To Compute Nodes" | "Single Source Round Robin Move" | "Move", _) => Op::Exchange,
        ("Bitmap" | "Batch Hash Table Build", _) => Op::Hash,
        ("Table-valued function" | "Remote Query" | "Log Row Scan" | "Parameter Table Scan", _) => Op::Function,
        ("Assert" | "Segment" | "Sequence" | "Print" | "Foreign Key References Check", _) => Op::Output,
        ("Put", _) => Op::Modify,
        // A spool without an input replays another.
        _ if ends_with_any(&["Spool"]) && !has_input => Op::CteScan,
        _ if ends_with_any(&["Spool"]) => Op::Materialize,
        _ if ends_with_any(&["Scan", "Seek", "Lookup"]) => Op::Scan,
        _ if ends_with_any(&["Insert", "Update", "Delete", "Merge"]) => Op::Modify,
        _ => Op::Other,
    }
}

pub fn node(element: Element, expressions: &Expressions, levels_left: usize) -> Result<Node, ReadError> {
    let levels_left = levels_left.checked_sub(1).ok_or(ReadError::TooDeep)?;
    let inputs = nearest(element, "RelOp").into_iter().map(|input| {
        let is_subquery = input.parent().is_some_and(|parent| is(&parent, "Subquery"));
        Ok(Node { role: is_subquery.then_some(Role::SubPlan), ..node(input, expressions, levels_left)? })
    });
    let children: Vec<_> = inputs.collect::<Result<_, ReadError>>()?;
    let [physical, logical] = ["PhysicalOp", "LogicalOp"].map(|name| element.attribute(name).unwrap_or_default());
    let op = op(physical, logical, !children.is_empty());
    let mut node = Node { children, actual: actual(element), ..Node::new(op, physical) };
    node.partial = logical == "Partial Aggregate";
    node.estimate = Estimate {
        rows: number(element, "EstimateRows"),
        cost: number(element, "EstimatedTotalSubtreeCost"),
        width: number(element, "AvgRowSize"),
        startup_cost: None,
    };
    node.output = child(element, "OutputList").map(columns).unwrap_or_default();
    node.note("logical operation", if logical == physical { "" } else { logical });
    node.note(
        "execution mode",
        element.attribute("EstimatedExecutionMode").filter(|&mode| mode != "Row").unwrap_or(""),
    );
    let warnings = child(element, "Warnings").into_iter().flat_map(|warnings| warnings.children());
    let warnings: Vec<_> = warnings.filter(Element::is_element).map(|warning| warning.tag_name().name()).collect();
    node.note("warnings", &warnings.join(", "));
    let partitions = child(element, "RunTimePartitionSummary").and_then(|summary| child(summary, "PartitionsAccessed"));
    node.partitions = partitions.and_then(|accessed| number(accessed, "PartitionCount")).map(|count| count as u64);

    // The operator's own element comes last.
    if let Some(own) = element.last_element_child() {
        read_parts(&mut node, own, expressions);
    }
    // In row mode an operator's time includes its inputs', and in batch mode it does not. Here all times do.
    if element.attribute("EstimatedExecutionMode") == Some("Batch")
        && let Some(time) = node.actual.as_mut().and_then(|actual| actual.own_time_ms.as_mut())
    {
        *time += node.children.iter().map(inclusive_time).sum::<f64>();
    }
    if node.op == Op::Join {
        read_join(&mut node, element, logical);
    }
    Ok(fold_lookup(node))
}

fn read_parts(node: &mut Node, own: Element, expressions: &Expressions) {
    let (mut left_keys, mut right_keys) = (Vec::new(), Vec::new());
    for part in own.children() {
        match part.tag_name().name() {
            "Object" if node.table.is_none() => read_object(node, part),
            "SeekPredicates" | "SeekPredicateNew" | "SeekPredicate" => {
                node.where_terms.extend(expressions.seek_terms(part));
            }
            "Predicate" if node.op == Op::Output => node.note("check", &expressions.scalars(part).concat()),
            "Predicate" | "Residual" | "ProbeResidual" | "BuildResidual" => {
                node.filters.extend(expressions.conditions(part));
            }
            "DefinedValues" if matches!(node.op, Op::Aggregate | Op::Window) => {
                node.aggregates = expressions.scalars(part);
            }
            "DefinedValues" if node.op == Op::Scan => node.projections = columns(part),
            "DefinedValues" | "SetPredicate" | "Values" => node.projections.extend(expressions.scalars(part)),
            "GroupBy" => node.group_keys = columns(part),
            "HashKeysBuild" if node.op == Op::Aggregate => node.group_keys = columns(part),
            "HashKeysBuild" | "OuterSideJoinColumns" => left_keys = columns(part),
            "HashKeysProbe" | "InnerSideJoinColumns" => right_keys = columns(part),
            "OrderBy" if node.op == Op::Aggregate => node.group_keys = columns(part),
            "OrderBy" if node.op != Op::Exchange => node.sort_keys = sort_keys(part),
            "TopExpression" => node.limit = expressions.scalars(part).pop(),
            "OffsetExpression" => node.offset = expressions.scalars(part).pop(),
            "OuterReferences" => node.note("outer references", &columns(part).join(", ")),
            "PartitionColumns" => node.note("partition columns", &columns(part).join(", ")),
            _ => {}
        }
    }
    if is(&own, "TopSort") {
        node.limit = own.attribute("Rows").map(str::to_owned);
    }
    // The residual tests the keys again.
    let keys = left_keys.iter().zip(&right_keys).map(|(left, right)| (left.as_str(), right.as_str()));
    let keys: HashSet<_> = keys.flat_map(|(left, right)| [(left, right), (right, left)]).collect();
    node.filters.retain(|term| term.split_once('=').is_none_or(|pair| !keys.contains(&pair)));
    node.join_conditions = equalities(&left_keys, &right_keys);
    node.automatic_index = node.name == "Index Spool";
    if node.op == Op::Scan {
        // A bookmark is a row's address, and no column.
        node.projections.retain(|column| column != "Bmk");
        node.access = Some(if node.where_terms.is_empty() { Access::Scan } else { Access::Search });
        if flag(own, "Lookup") && node.name != RID_LOOKUP {
            KEY_LOOKUP.clone_into(&mut node.name);
        }
        if own.attribute("Storage") == Some("ColumnStore") {
            "Columnstore Index Scan".clone_into(&mut node.name);
        }
        node.covering = matches!(node.name.as_str(), "Index Seek" | "Index Scan");
    }
}

fn read_object(node: &mut Node, object: Element) {
    let name = |attribute| object.attribute(attribute).map(|name| unquote(name).into_owned());
    if node.op == Op::Function {
        node.label = name("Table");
    } else {
        node.table = object.attribute("Table").map(table_name);
        (node.schema, node.alias, node.index) = (name("Schema"), name("Alias"), name("Index").map(index_name));
    }
}

fn read_join(node: &mut Node, element: Element, logical: &str) {
    node.join_type = Some(join_type(logical));
    let chosen = element.attribute("ActualJoinType").or(element.attribute("EstimatedJoinType"));
    let method = match chosen.unwrap_or(&node.name) {
        "Hash Match" | "HashMatch" => JoinMethod::Hash,
        "Merge Join" => JoinMethod::Merge,
        _ => JoinMethod::NestedLoop,
    };
    node.join_method = Some(method);
    // An adaptive join has a second input for each method, and reads only one of them.
    if let [_, for_hashing, for_looping] = &mut node.children[..]
        && chosen.is_some()
    {
        (if method == JoinMethod::Hash { for_looping } else { for_hashing }).role = Some(Role::SubPlan);
    }
    if let Some(build) = node.children.first_mut().filter(|_| method == JoinMethod::Hash) {
        build.role = Some(Role::Inner);
    }
}

const KEY_LOOKUP: &str = "Key Lookup";
const RID_LOOKUP: &str = "RID Lookup";

/// Fetching the rest of each row that an index found is printed as a join. It is one read of one table.
fn fold_lookup(mut join: Node) -> Node {
    let is_lookup = match &join.children[..] {
        [found, lookup] if join.op == Op::Join && matches!(lookup.name.as_str(), KEY_LOOKUP | RID_LOOKUP) => {
            found.covering && (&found.table, &found.alias) == (&lookup.table, &lookup.alias)
        }
        _ => false,
    };
    let Some((lookup, found)) = is_lookup.then(|| join.children.pop().zip(join.children.pop())).flatten() else {
        return join;
    };
    let actual = lookup.actual.zip(found.actual).map(|(lookup, found)| Actual {
        loops: found.loops,
        own_time_ms: join.actual.and_then(|join| join.own_time_ms),
        ..lookup
    });
    let probe = Node { op: Op::IndexProbe, estimate: found.estimate, actual: found.actual, ..Node::default() };
    Node {
        name: lookup.name,
        covering: false,
        filters: [found.filters, lookup.filters, join.filters].concat(),
        projections: [found.projections, lookup.projections].concat(),
        output: join.output,
        estimate: join.estimate,
        actual,
        children: vec![Node { name: found.name, index: found.index.clone(), ..probe }],
        ..found
    }
}

fn actual(element: Element) -> Option<Actual> {
    let threads: Vec<_> = child(element, "RunTimeInformation")?.children().filter(Element::is_element).collect();
    let each = |counter| threads.iter().filter_map(move |&thread| number(thread, counter));
    let total = |counter| each(counter).reduce(|a, b| a + b);
    let rows = total("ActualRows")?;
    let warnings = || child(element, "Warnings").into_iter().flat_map(|warnings| warnings.children());
    let spilled = warnings().any(|warning| warning.tag_name().name().contains("Spill"));
    let spilled_pages = |counter| warnings().filter_map(|warning| number(warning, counter)).reduce(|a, b| a + b);
    let pages = [total("ActualLogicalReads"), total("ActualLobLogicalReads"), spilled_pages("ReadsFromTempDb")];
    Some(Actual {
        rows,
        loops: total("ActualExecutions"),
        rows_removed: total("ActualRowsRead").map_or(0.0, |read| (read - rows).max(0.0)),
        own_time_ms: each("ActualElapsedms").reduce(f64::max),
        own_pages: pages.into_iter().flatten().reduce(|a, b| a + b).map(|pages| pages as u64),
        spilled_bytes: spilled.then(|| (spilled_pages("WritesToTempDb").unwrap_or(0.0) * PAGE_BYTES) as u64),
    })
}
