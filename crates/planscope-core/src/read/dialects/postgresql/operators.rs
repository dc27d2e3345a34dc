//! What each of PostgreSQL's operators is, by the name that the text format gives it.

use crate::plan::{Access, JoinMethod, JoinType, Node, Op};

/// A node for the operator called `name`, such as `Parallel Hash Left Join`.
pub fn node(name: &str) -> Node {
    let mut node = Node::new(op(name), name);
    let bare = bare(name);
    node.partial = name.contains("Partial ");
    node.parallel = name.starts_with("Parallel ");
    node.covering = bare == "Index Only Scan";
    node.access = (node.op == Op::Scan).then_some(Access::Scan);
    (node.join_method, node.join_type) = join(bare).unzip();
    node
}

pub fn op(name: &str) -> Op {
    match bare(name) {
        "Seq Scan" | "Sample Scan" | "Index Scan" | "Index Only Scan" | "Bitmap Heap Scan" | "Tid Scan"
        | "Tid Range Scan" | "Foreign Scan" => Op::Scan,
        "Bitmap Index Scan" | "BitmapAnd" | "BitmapOr" => Op::IndexProbe,
        "Hash" => Op::Hash,
        "Aggregate" | "GroupAggregate" | "HashAggregate" | "MixedAggregate" | "Group" | "Unique" => Op::Aggregate,
        "Sort" | "Incremental Sort" => Op::Sort,
        "Limit" => Op::Limit,
        "WindowAgg" => Op::Window,
        "Append" | "Merge Append" | "Recursive Union" => Op::Union,
        "SetOp Intersect" | "SetOp Intersect All" | "HashSetOp Intersect" | "HashSetOp Intersect All" => Op::Intersect,
        "SetOp Except" | "SetOp Except All" | "HashSetOp Except" | "HashSetOp Except All" => Op::Except,
        "CTE Scan" | "WorkTable Scan" | "Named Tuplestore Scan" => Op::CteScan,
        "Subquery Scan" => Op::Subquery,
        "Gather" | "Gather Merge" => Op::Exchange,
        "Materialize" | "Memoize" => Op::Materialize,
        "Result" | "Values Scan" => Op::Values,
        "Function Scan" | "Table Function Scan" | "ProjectSet" => Op::Function,
        "Insert" | "Update" | "Delete" | "Merge" | "Foreign Insert" | "Foreign Update" | "Foreign Delete" => Op::Modify,
        "LockRows" => Op::Lock,
        // TimescaleDB and Citus.
        "Custom Scan (ChunkAppend)" | "Custom Scan (ConstraintAwareAppend)" => Op::Union,
        "Custom Scan (Citus Adaptive)" => Op::Exchange,
        other if join(other).is_some() => Op::Join,
        _ => Op::Other,
    }
}

pub fn fewest_inputs(node: &Node) -> usize {
    match bare(&node.name) {
        "BitmapAnd" | "BitmapOr" | "Recursive Union" => 2,
        "Bitmap Heap Scan" | "Subquery Scan" | "ProjectSet" | "Insert" | "Update" | "Delete" | "Merge" => 1,
        "Append" | "Merge Append" => usize::from(!node.properties.contains_key("Subplans Removed")),
        _ => node.op.fewest_inputs(),
    }
}

/// The name without the words that only say how the operator runs.
fn bare(name: &str) -> &str {
    let name = name.strip_suffix(" Backward").unwrap_or(name);
    ["Parallel ", "Async ", "Partial ", "Finalize "]
        .iter()
        .fold(name, |name, word| name.strip_prefix(word).unwrap_or(name))
}

fn join(name: &str) -> Option<(JoinMethod, JoinType)> {
    if name == "Nested Loop" {
        return Some((JoinMethod::NestedLoop, JoinType::Inner));
    }
    let name = name.strip_suffix(" Join")?;
    let (method, kind) =
        [("Nested Loop", JoinMethod::NestedLoop), ("Hash", JoinMethod::Hash), ("Merge", JoinMethod::Merge)]
            .into_iter()
            .find_map(|(word, method)| Some((method, name.strip_prefix(word)?.trim_start())))?;
    let kind = match kind {
        "" => JoinType::Inner,
        "Left" => JoinType::Left,
        "Right" => JoinType::Right,
        "Full" => JoinType::Full,
        "Semi" | "IN" | "EXISTS" => JoinType::Semi,
        "Anti" | "NOT IN" | "NOT EXISTS" => JoinType::Anti,
        "Right Semi" => JoinType::RightSemi,
        "Right Anti" => JoinType::RightAnti,
        _ => return None,
    };
    Some((method, kind))
}
