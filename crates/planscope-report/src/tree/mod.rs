//! Plans as trees of text, alone or aligned with another.

mod canvas;
mod marks;
mod pair;
mod single;

use planscope_core::{Node, Plan};

pub use marks::{Mark, Marks};
pub use pair::draw as draw_pair;
pub use single::draw;

/// A plan's nodes in the order of [`Plan::nodes`], each with its place in the tree.
pub struct Outline<'a> {
    pub entries: Vec<Entry<'a>>,
    total_work: f64,
}

pub struct Entry<'a> {
    pub node: &'a Node,
    pub parent: Option<usize>,
    /// Zero at the root.
    pub depth: usize,
    /// No sibling follows.
    pub last: bool,
    /// Nodes beneath this one, which follow it directly.
    pub descendants: usize,
    /// The node's own work, where it was measured.
    pub work: Option<f64>,
}

/// A figure's title, and how to get it for a node.
pub type Figure = (&'static str, fn(&Entry) -> Option<f64>);

impl Entry<'_> {
    /// The rows that the node produced or, if it was not measured, was expected to.
    pub fn rows(&self) -> Option<f64> {
        self.node.actual.map(|actual| actual.rows.round()).or(self.node.estimate.rows)
    }
}

impl<'a> Outline<'a> {
    pub fn new(plan: &'a Plan) -> Self {
        let mut work = plan.work_by_node().into_iter();
        let mut entries: Vec<Entry> = Vec::new();
        let mut pending = vec![(&plan.root, None, 0, true)];
        while let Some((node, parent, depth, last)) = pending.pop() {
            let children = node.children.iter().rev().enumerate();
            pending.extend(children.map(|(from_end, child)| (child, Some(entries.len()), depth + 1, from_end == 0)));
            let work = work.next().flatten().map(|work| work.total as f64);
            entries.push(Entry { node, parent, depth, last, descendants: 0, work });
        }
        for at in (0..entries.len()).rev() {
            if let Some(parent) = entries[at].parent {
                entries[parent].descendants += entries[at].descendants + 1;
            }
        }
        Self { total_work: entries.iter().filter_map(|entry| entry.work).sum(), entries }
    }

    pub fn children(&self, at: usize) -> impl Iterator<Item = usize> {
        let within = move |child: usize| (child <= at + self.entries[at].descendants).then_some(child);
        std::iter::successors(within(at + 1), move |&child| within(child + self.entries[child].descendants + 1))
    }

    /// The best figure that the plan has for what each node took.
    pub fn effort(&self) -> Option<Figure> {
        let figures: [Figure; 2] = [("Work", |entry| entry.work), ("Cost", |entry| entry.node.estimate.cost)];
        figures.into_iter().find(|(_, of)| self.entries.iter().any(|entry| of(entry).is_some()))
    }

    /// A node's part in the work of all nodes.
    pub fn share(&self, at: usize) -> Option<f64> {
        self.entries[at].work.filter(|_| self.total_work > 0.0).map(|work| work / self.total_work)
    }
}
