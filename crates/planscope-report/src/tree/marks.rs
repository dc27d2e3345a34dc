//! What became of each node of two compared plans.

use planscope_core::Node;
use planscope_core::compare::{Change, Pair};

use super::Outline;

#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::Display)]
#[strum(serialize_all = "lowercase")]
pub enum Mark {
    Same,
    Changed,
    Removed,
    Added,
}

impl Mark {
    pub fn sign(self) -> &'static str {
        match self {
            Self::Same => " ",
            Self::Changed => "~",
            Self::Removed => "-",
            Self::Added => "+",
        }
    }
}

/// For each node of one plan, its mark and its partner in the other.
pub struct Marks {
    pub marks: Vec<Mark>,
    pub partners: Vec<Option<usize>>,
}

impl Marks {
    pub fn new(outlines: Pair<&Outline>, pairs: &[(usize, usize)], changes: &[Change]) -> Pair<Self> {
        let unpaired = |outline: &Outline, mark| Self {
            marks: vec![mark; outline.entries.len()],
            partners: vec![None; outline.entries.len()],
        };
        let (mut before, mut after) = (unpaired(outlines.before, Mark::Removed), unpaired(outlines.after, Mark::Added));
        for &(left, right) in pairs {
            if let (Some(old), Some(new)) = (outlines.before.entries.get(left), outlines.after.entries.get(right)) {
                let mark = if same_method(old.node, new.node) { Mark::Same } else { Mark::Changed };
                (before.marks[left], before.partners[left]) = (mark, Some(right));
                (after.marks[right], after.partners[right]) = (mark, Some(left));
            }
        }
        for change in changes {
            before.mark_changed(&change.nodes.before, &mut after);
            after.mark_changed(&change.nodes.after, &mut before);
        }
        Pair { before, after }
    }

    fn mark_changed(&mut self, nodes: &[usize], other: &mut Self) {
        for &at in nodes {
            if let Some(&Some(partner)) = self.partners.get(at) {
                (self.marks[at], other.marks[partner]) = (Mark::Changed, Mark::Changed);
            }
        }
    }
}

/// Expressions are left to the comparison's changes, which see through renamed aliases.
fn same_method(old: &Node, new: &Node) -> bool {
    let method = |node: &Node| (node.op, node.access, node.covering, node.join_type, node.join_method);
    method(old) == method(new) && old.index == new.index
}
