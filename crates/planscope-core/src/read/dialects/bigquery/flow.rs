//! Links a stage's steps, by following the variables that they pass to each other.

use std::collections::HashMap;

use super::variables::is_variable;
use crate::expr::lex;
use crate::{Node, Op};

/// The trees of a stage, in the order that they were made.
#[derive(Default)]
pub struct Open<'a> {
    /// Each tree, or the position of the step that consumed it.
    pub trees: Vec<Result<Node, usize>>,
    /// The latest tree that named each variable.
    sources: HashMap<&'a str, usize>,
}

impl<'a> Open<'a> {
    pub fn push(&mut self, node: Node, lines: &[&'a str]) {
        self.sources.extend(variables(lines).map(|variable| (variable, self.trees.len())));
        self.trees.push(Ok(node));
    }

    /// Gives `node` the trees whose variables it uses. A join's condition, on its last line, names its left side first.
    pub fn feed(&mut self, mut node: Node, lines: &[&'a str]) {
        let position = self.trees.len();
        for _ in 0..if node.join_type.is_some() { 2 } else { 1 } {
            let mut used = lines.rchunks(1).flat_map(variables);
            let input = used.find_map(|variable| self.offering(variable));
            let Some(input) = input.or_else(|| self.trees.iter().rposition(Result::is_ok)) else { break };
            node.children.extend(std::mem::replace(&mut self.trees[input], Err(position)));
        }
        if node.op == Op::Join && node.children.len() < 2 {
            // With one input it joins each row to an array of its own.
            node = Node { op: Op::Function, join_type: None, join_method: None, ..node };
        }
        self.push(node, lines);
    }

    /// The unconsumed tree that `variable` has come to.
    fn offering(&self, variable: &str) -> Option<usize> {
        let mut position = *self.sources.get(variable)?;
        while let Err(consumer) = self.trees.get(position)? {
            position = *consumer;
        }
        Some(position)
    }
}

fn variables<'a>(lines: &[&'a str]) -> impl Iterator<Item = &'a str> {
    lines.iter().flat_map(|line| lex(line)).map(|token| token.text).filter(|text| is_variable(text))
}
