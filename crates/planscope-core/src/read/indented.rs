//! Builds a tree from lines whose indentation gives their depth.

use super::ReadError;
use crate::Node;
use crate::limits::{MAX_DEPTH, MAX_NODES};

/// What Unicode trees are drawn with.
pub const BRANCHES: &str = "│├└─";

/// Anything that has children of its own kind.
pub trait Branch: Sized {
    fn children(&mut self) -> &mut Vec<Self>;
}

impl Branch for Node {
    fn children(&mut self) -> &mut Vec<Self> {
        &mut self.children
    }
}

/// A line with the lines beneath it, for dialects that tell operators from details only afterwards.
#[derive(Debug, Default)]
pub struct Line<'a> {
    pub text: &'a str,
    pub children: Vec<Line<'a>>,
}

impl Branch for Line<'_> {
    fn children(&mut self) -> &mut Vec<Self> {
        &mut self.children
    }
}

/// Each item becomes a child of the nearest earlier one that is indented less.
pub struct Indented<T> {
    open: Vec<(usize, T)>,
    roots: Vec<T>,
    count: usize,
}

impl<T> Default for Indented<T> {
    fn default() -> Self {
        Self { open: Vec::new(), roots: Vec::new(), count: 0 }
    }
}

impl<T: Branch> Indented<T> {
    pub fn push(&mut self, indent: usize, item: T) -> Result<(), ReadError> {
        self.close_from(indent);
        self.open.push((indent, item));
        self.count += 1;
        match () {
            () if self.open.len() > MAX_DEPTH => Err(ReadError::TooDeep),
            () if self.count > MAX_NODES => Err(ReadError::TooManyNodes),
            () => Ok(()),
        }
    }

    /// The latest item, which a detail line most often belongs to.
    pub fn last_mut(&mut self) -> Option<&mut T> {
        self.open.last_mut().map(|(_, item)| item)
    }

    /// The items that have no parent.
    pub fn finish(mut self) -> Vec<T> {
        self.close_from(0);
        self.roots
    }

    fn close_from(&mut self, indent: usize) {
        while let Some((_, item)) = self.open.pop_if(|(open, _)| *open >= indent) {
            self.open.last_mut().map_or(&mut self.roots, |(_, parent)| parent.children()).push(item);
        }
    }
}

/// How many characters of `line` are spaces or among the `glyphs` that draw the tree, and the text after them.
pub fn margin<'a>(line: &'a str, glyphs: &str) -> (usize, &'a str) {
    let text = line.trim_start_matches(|c: char| c.is_whitespace() || glyphs.contains(c));
    (line[..line.len() - text.len()].chars().count(), text.trim_end())
}

/// The tree that the margins of `lines` draw. Lines with nothing after the margin are left out.
pub fn outline<'a>(lines: impl IntoIterator<Item = &'a str>, glyphs: &str) -> Result<Vec<Line<'a>>, ReadError> {
    let mut tree = Indented::default();
    for (indent, text) in lines.into_iter().map(|line| margin(line, glyphs)).filter(|(_, text)| !text.is_empty()) {
        tree.push(indent, Line { text, children: Vec::new() })?;
    }
    Ok(tree.finish())
}
