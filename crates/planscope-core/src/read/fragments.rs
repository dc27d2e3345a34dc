//! Joins the fragments, stages or id-linked operators of a plan into one tree.

use std::collections::HashMap;

use super::ReadError;
use crate::limits::MAX_DEPTH;
use crate::{Node, Op, plan::Role};

const LINK: &str = "Reused fragment";
const ID: &str = "fragment";

/// Stands for the fragment `id` until [`join`] puts that in its place.
pub fn link(id: &str) -> Node {
    let mut node = Node::new(Op::CteScan, LINK);
    node.properties.insert(ID.to_owned(), id.to_owned());
    node
}

/// The trees of the fragments that no other reads, in order.
///
/// A fragment goes to the first link that names it and later links stay as they are, so that a graph of shared
/// fragments grows no larger as a tree.
pub fn join(mut fragments: Vec<(String, Node)>) -> Result<Vec<Node>, ReadError> {
    let mut positions = HashMap::with_capacity(fragments.len());
    for (position, (id, _)) in fragments.iter_mut().enumerate() {
        if positions.insert(std::mem::take(id), position).is_some() {
            return Err(ReadError::Malformed("two of its parts have one id".into()));
        }
    }
    let mut is_root = vec![true; fragments.len()];
    for id in fragments.iter().flat_map(|(_, tree)| tree.walk()).filter_map(linked_id) {
        let position = positions.get(id).ok_or_else(|| ReadError::Truncated(format!("its part {id} is missing")))?;
        is_root[*position] = false;
    }

    let mut graph =
        Graph { positions, parts: fragments.into_iter().map(|(_, tree)| Part::Waiting(tree.into())).collect() };
    let mut roots = Vec::new();
    for position in (0..is_root.len()).filter(|&position| is_root[position]) {
        roots.extend(graph.take(position, 0)?);
    }
    if graph.parts.iter().any(|part| matches!(part, Part::Waiting(_))) { Err(cycle()) } else { Ok(roots) }
}

/// Like [`join`], for a plan in which every fragment but one is read by another.
pub fn join_as_one(fragments: Vec<(String, Node)>) -> Result<Option<Node>, ReadError> {
    match join(fragments)? {
        roots if roots.len() > 1 => Err(ReadError::Truncated("no operator reads one of its fragments".into())),
        mut roots => Ok(roots.pop()),
    }
}

/// The last of `steps`, with those that run before it as its subqueries.
pub fn sequence(mut steps: Vec<Node>) -> Option<Node> {
    let mut last = steps.pop()?;
    last.children.extend(steps.into_iter().map(|step| Node { role: Some(Role::InitPlan), ..step }));
    Some(last)
}

enum Part {
    Waiting(Box<Node>),
    Open,
    Placed,
}

struct Graph {
    positions: HashMap<String, usize>,
    parts: Vec<Part>,
}

impl Graph {
    /// The fragment with its links filled, unless it has a place already.
    fn take(&mut self, position: usize, depth: usize) -> Result<Option<Node>, ReadError> {
        let tree = match std::mem::replace(&mut self.parts[position], Part::Open) {
            Part::Open => return Err(cycle()),
            Part::Placed => None,
            Part::Waiting(mut tree) => {
                self.fill(&mut tree, depth)?;
                Some(*tree)
            }
        };
        self.parts[position] = Part::Placed;
        Ok(tree)
    }

    fn fill(&mut self, node: &mut Node, depth: usize) -> Result<(), ReadError> {
        if depth > MAX_DEPTH {
            return Err(ReadError::TooDeep);
        }
        let Some(&position) = linked_id(node).and_then(|id| self.positions.get(id)) else {
            return node.children.iter_mut().try_for_each(|child| self.fill(child, depth + 1));
        };
        // A fragment that is nothing but a link adds no level to the tree, yet takes stack.
        let is_bare = matches!(&self.parts[position], Part::Waiting(tree) if linked_id(tree).is_some());
        if let Some(tree) = self.take(position, depth + usize::from(is_bare))? {
            *node = Node { role: node.role.or(tree.role), ..tree };
        }
        Ok(())
    }
}

fn linked_id(node: &Node) -> Option<&String> {
    (node.name == LINK).then(|| node.properties.get(ID))?
}

fn cycle() -> ReadError {
    ReadError::Malformed("its parts read each other in a circle".into())
}

#[cfg(test)]
mod tests {
    use super::*;

    fn fragment(id: usize, inputs: &[usize]) -> (String, Node) {
        let children = inputs.iter().map(|input| link(&input.to_string())).collect();
        (id.to_string(), Node { children, ..Node::new(Op::Union, id.to_string()) })
    }

    #[test]
    fn a_shared_fragment_is_placed_once() {
        let doubling = (0..50).map(|id| fragment(id, &[id + 1, id + 1])).chain([fragment(50, &[])]);
        let roots = join(doubling.collect()).unwrap();
        assert_eq!((roots.len(), roots[0].walk().count(), roots[0].depth()), (1, 101, 51));
        assert_eq!(roots[0].children[1].op, Op::CteScan);
    }

    #[test]
    fn circles_are_refused_with_or_without_a_root() {
        assert_eq!(join(vec![fragment(0, &[1]), fragment(1, &[2]), fragment(2, &[1])]), Err(cycle()));
        assert_eq!(join(vec![fragment(0, &[]), fragment(1, &[1])]), Err(cycle()));
    }

    #[test]
    fn a_missing_fragment_is_a_cut() {
        assert_eq!(join(vec![fragment(0, &[7])]), Err(ReadError::Truncated("its part 7 is missing".into())));
    }

    #[test]
    fn a_chain_past_the_limit_is_refused() {
        let chain = (0..=MAX_DEPTH).map(|id| fragment(id, &[id + 1])).chain([fragment(MAX_DEPTH + 1, &[])]);
        assert!(crate::limits::with_deep_stack(|| join(chain.collect()) == Err(ReadError::TooDeep)));
    }
}
