//! A plan as a drawn tree. Like a graph of commits, it keeps a node's main input in the node's own lane and branches
//! off the others, so a 17-way join is one line with its tables beside it, and no tree runs off the page.

use askama::Template;
use planscope_core::compare::Pair;
use planscope_core::plan::Role;
use planscope_core::{Op, words};

use super::Html;
use crate::document::{Line, Tone};
use crate::tree::{Figure, Mark, Marks, Outline};
use crate::words::node::{self, clauses};
use crate::words::number::{counted, percent, short};

/// Nodes beneath an unchanged one from which they are folded. Fewer take no more room than the fold itself.
const FOLDED_FROM: usize = 3;

/// The width in pixels of an edge that carries no rows, and of the one that carries the most.
const EDGE_WIDTHS: (f64, f64) = (1.5, 11.0);

/// Characters of a clause that a row can show on a wide screen. The inspector has the rest.
const CLAUSE_CHARS: usize = 160;

/// Nodes that carry one change's number. Of more, as in a reordered join, only the topmost does.
const NUMBERED_NODES: usize = 3;

/// One plan, ready to draw.
pub struct Drawing<'a> {
    outline: &'a Outline<'a>,
    /// What became of each node, in a comparison.
    marks: Option<&'a Marks>,
    /// For each node, the numbers of the changes or findings that concern it.
    notes: Vec<Vec<usize>>,
    /// For each node, whether it and all beneath it may be folded away.
    quiet: Vec<bool>,
    effort: Option<Figure>,
    most_rows: f64,
}

#[derive(Template)]
#[template(path = "tree.html", whitespace = "suppress")]
struct Tree<'a> {
    title: &'a str,
    has_rows: bool,
    estimated: bool,
    effort: &'a str,
    lane: Html,
}

/// Nodes one above the other, each fed by the next.
#[derive(Template)]
#[template(path = "lane.html", whitespace = "suppress")]
struct Lane {
    steps: Vec<Step>,
}

struct Step {
    at: usize,
    partner: Option<usize>,
    mark: Mark,
    title: Line,
    clause: Line,
    notes: Vec<usize>,
    rows: Line,
    effort: String,
    share: Option<f64>,
    /// The width of the edge from the next step.
    edge: Option<f64>,
    /// The other inputs, each with the width of its edge.
    branches: Vec<(f64, Html)>,
    /// What is said in place of the nodes beneath, and the rest of the lane.
    fold: Option<(String, Html)>,
}

impl<'a> Drawing<'a> {
    /// `concerned` lists the nodes of each numbered change or finding.
    pub fn new(outline: &'a Outline, marks: Option<&'a Marks>, concerned: &[Vec<usize>]) -> Self {
        let mut notes = vec![Vec::new(); outline.entries.len()];
        for (number, nodes) in (1..).zip(concerned) {
            for &at in &nodes[..if nodes.len() > NUMBERED_NODES { 1 } else { nodes.len() }] {
                notes.get_mut(at).into_iter().for_each(|numbers| numbers.push(number));
            }
        }
        let most_rows = outline.entries.iter().filter_map(|entry| entry.rows()).fold(1.0, f64::max);
        Self { outline, marks, quiet: quiet(outline, marks), notes, effort: outline.effort(), most_rows }
    }

    /// Puts the edges of two drawings on one scale.
    pub fn pair(before: Self, after: Self) -> Pair<Self> {
        let most_rows = before.most_rows.max(after.most_rows);
        Pair { before, after }.map(|drawing| Self { most_rows, ..drawing })
    }

    pub fn render(&self, title: &str) -> Html {
        let entries = &self.outline.entries;
        Html::of(&Tree {
            title,
            has_rows: entries.iter().any(|entry| entry.rows().is_some()),
            estimated: entries.iter().all(|entry| entry.node.actual.is_none()),
            effort: self.effort.map_or("", |(name, _)| name),
            lane: self.lane(0, true),
        })
    }

    fn lane(&self, top: usize, may_fold: bool) -> Html {
        let (mut steps, mut next) = (Vec::new(), Some(top));
        while let Some(at) = next {
            next = self.main_input(at);
            let folds = may_fold && self.quiet[at] && self.outline.entries[at].descendants >= FOLDED_FROM;
            let others = self.outline.children(at).filter(|&child| Some(child) != next);
            let branches = others.map(|child| (self.edge(child), self.lane(child, may_fold && !folds))).collect();
            let edge = next.map(|child| self.edge(child));
            let fold = next.take_if(|_| folds).map(|rest| (self.fold_summary(at), self.lane(rest, false)));
            steps.push(Step { edge, branches, fold, ..self.step(at) });
        }
        Html::of(&Lane { steps })
    }

    /// A join's first input and any other node's last, unless another is far larger: that bounds the number of lanes.
    fn main_input(&self, at: usize) -> Option<usize> {
        let entry = |at: usize| &self.outline.entries[at];
        let children = || self.outline.children(at);
        let mut inputs = children().filter(|&at| !matches!(entry(at).node.role, Some(Role::InitPlan | Role::SubPlan)));
        let largest = children().max_by_key(|&child| entry(child).descendants)?;
        let usual = if entry(at).node.op == Op::Join { inputs.next() } else { inputs.last() };
        usual.filter(|&usual| entry(largest).descendants <= 2 * entry(usual).descendants + 3).or(Some(largest))
    }

    /// By the cube root, a thousandth of the most rows still shows, and a tenth is clearly less.
    fn edge(&self, at: usize) -> f64 {
        let rows = self.outline.entries[at].rows().unwrap_or_default().max(0.0);
        let (thinnest, thickest) = EDGE_WIDTHS;
        (thinnest + (thickest - thinnest) * (rows / self.most_rows.max(1e3)).cbrt()).round()
    }

    fn step(&self, at: usize) -> Step {
        let entry = &self.outline.entries[at];
        let rows = entry.rows().map(short).unwrap_or_default();
        Step {
            at,
            partner: self.marks.and_then(|marks| marks.partners[at]),
            mark: self.marks.map_or(Mark::Same, |marks| marks.marks[at]),
            title: node::title_without_index(entry.node),
            clause: clause(entry.node),
            notes: self.notes[at].iter().copied().take(2).collect(),
            rows: if node::misestimated(entry.node) { Tone::Warn.of(format!("!{rows}")) } else { rows.into() },
            effort: self.effort.and_then(|(_, of)| of(entry)).map(short).unwrap_or_default(),
            share: self.outline.share(at),
            edge: None,
            branches: Vec::new(),
            fold: None,
        }
    }

    fn fold_summary(&self, at: usize) -> String {
        let beneath = at + 1..=at + self.outline.entries[at].descendants;
        let tables: Vec<_> =
            self.outline.entries[beneath.clone()].iter().filter_map(|it| it.node.table.as_ref()).collect();
        let share = beneath.clone().filter_map(|at| self.outline.share(at)).reduce(|sum, share| sum + share);
        let share = share.map(|share| format!("{} of the work", percent(share))).unwrap_or_default();
        Line::dotted([counted(beneath.count(), "unchanged operator"), share, words::list(&tables)]).text().to_owned()
    }
}

/// Where the plans differ at all, the subtrees that hold no difference.
fn quiet(outline: &Outline, marks: Option<&Marks>) -> Vec<bool> {
    let Some(marks) = marks else { return vec![false; outline.entries.len()] };
    let mut quiet: Vec<_> = marks.marks.iter().map(|mark| *mark == Mark::Same).collect();
    for (at, entry) in outline.entries.iter().enumerate().rev() {
        if let Some(parent) = entry.parent {
            quiet[parent] &= quiet[at];
        }
    }
    if quiet[0] { vec![false; quiet.len()] } else { quiet }
}

/// The second line of a node: its index, and the first of its clauses.
fn clause(node: &planscope_core::Node) -> Line {
    let index = node.index.as_ref().map(|index| Tone::Index.of(index));
    let first = clauses(node).into_iter().next();
    let first =
        first.map(|(word, text)| format!("{word} {}", text.chars().take(CLAUSE_CHARS).collect::<String>()).into());
    Line::dotted(index.into_iter().chain(first))
}
