//! Gives join nodes to the dialects that only list a query's loops, outermost first.

use crate::plan::{JoinMethod, JoinType};
use crate::{Node, Op};

/// Nests each loop inside those before it. A loop's `join_type` moves to its join; without one, the join is inner.
pub fn nest(loops: impl IntoIterator<Item = Node>) -> Option<Node> {
    let mut loops = loops.into_iter();
    let outermost = Node { join_type: None, ..loops.next()? };
    Some(loops.fold(outermost, |outer, mut inner| Node {
        join_type: inner.join_type.take().or(Some(JoinType::Inner)),
        join_method: Some(JoinMethod::NestedLoop),
        children: vec![outer, inner],
        ..Node::new(Op::Join, "NESTED LOOP")
    }))
}
