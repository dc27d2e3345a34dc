//! Builds a tree from a layout in which an operator's main input stands right below it, unindented, and only its other
//! inputs branch off with `|---`.

use super::ReadError;
use super::indented::Indented;
use crate::Node;

#[derive(Default)]
pub struct Stacked {
    tree: Indented<Node>,
    /// The margin of each open column of operators, and the depth of its latest.
    columns: Vec<(usize, usize)>,
}

impl Stacked {
    /// Adds an operator that is printed after `margin`.
    pub fn push(&mut self, margin: &str, node: Node) -> Result<(), ReadError> {
        let (width, branches) = (margin.len(), margin.ends_with('-'));
        while self.columns.pop_if(|(open, _)| *open > width || (branches && *open == width)).is_some() {}
        let depth = self.columns.last().map_or(0, |(_, depth)| depth + 1);
        self.columns.pop_if(|(open, _)| *open == width);
        self.columns.push((width, depth));
        self.tree.push(depth, node)
    }

    pub fn last_mut(&mut self) -> Option<&mut Node> {
        self.tree.last_mut()
    }

    /// The tree, with each main input, which is printed last, as the first child.
    pub fn finish(self) -> Option<Node> {
        let mut root = self.tree.finish().into_iter().next()?;
        root.for_each_mut(|node| {
            if node.children.len() > 1 {
                node.children.rotate_right(1);
            }
        });
        Some(root)
    }
}
