//! Lays a tree out in a given width: guides and words on the left, figures on the right.

use super::{Entry, Outline};
use crate::Style;
use crate::document::{Line, Table, Tone};
use crate::words::number::counted;

/// Columns that words need to read well. With fewer beside the figures, they run on beneath the figures.
const COMFORTABLE_WORDS: usize = 48;

/// Columns that the words keep, whatever guides and figures would like.
const FEWEST_WORDS: usize = 24;

pub struct Canvas<'a> {
    outline: &'a Outline<'a>,
    /// One row of figures for each node.
    figures: Table,
    shown: Vec<(usize, usize)>,
    width: usize,
    /// Where the words end and the figures begin.
    edge: usize,
    /// Columns for each level.
    step: usize,
    /// Levels after which the guides start again at the margin, which keeps a deep tree linear in size.
    levels: usize,
    max_depth: usize,
    compact: bool,
}

impl<'a> Canvas<'a> {
    /// `widest` is the most that any node's words would like, guides aside.
    pub fn new(outline: &'a Outline, figures: Table, widest: usize, width: usize, style: &Style) -> Self {
        let max_depth = style.max_depth.unwrap_or(usize::MAX).max(1);
        let deepest = outline.entries.iter().map(|entry| entry.depth).max().unwrap_or_default().min(max_depth);
        let width = width.max(FEWEST_WORDS);
        let shown = figures.fit(width.saturating_sub(COMFORTABLE_WORDS).max(width / 3));
        let beside = width.saturating_sub(Table::span(&shown) + 1);
        let step = if deepest * 3 + COMFORTABLE_WORDS <= beside { 3 } else { 2 };
        let levels = (width.saturating_sub(FEWEST_WORDS).min(beside.saturating_sub(8)) / step).max(4);
        let edge = beside.min(deepest * step + widest + 6);
        Self { outline, figures, shown, width, edge, step, levels, max_depth, compact: style.compact }
    }

    /// Takes the whole width, so that two canvases line up.
    pub fn stretched(self) -> Self {
        Self { edge: self.width.saturating_sub(Table::span(&self.shown) + 1), ..self }
    }

    /// Gives two canvases the same indentation, for lines that will be mixed.
    pub fn matched(first: Self, second: Self) -> (Self, Self) {
        let (step, levels) = (first.step, first.levels).min((second.step, second.levels));
        (Self { step, levels, ..first }, Self { step, levels, ..second })
    }

    pub fn shows(&self, at: usize) -> bool {
        self.outline.entries[at].depth < self.max_depth
    }

    pub fn header(&self, title: &str) -> Line {
        let mut line = Tone::Dim.of(title);
        line.pad_to(self.edge + 1);
        line.then(&self.figures.lay_out(&self.figures.titles(), &self.shown)[0])
    }

    /// A node's lines. Its figures stand on the first of them that leaves room.
    pub fn node(&self, at: usize, title: &Line, details: &[Line]) -> Vec<Line> {
        let entry = &self.outline.entries[at];
        let (branch, beneath) = self.guides(entry);
        let cut = entry.descendants > 0 && entry.depth + 1 == self.max_depth;
        let hidden = cut.then(|| Tone::Dim.of(format!("… {} beneath", counted(entry.descendants, "more operator"))));
        let beneath = beneath.with(Tone::Dim, if entry.descendants > 0 && !cut { "│ " } else { "  " });

        let margin = beneath.width();
        let beside = self.edge.saturating_sub(margin);
        let room = if beside >= COMFORTABLE_WORDS { beside } else { self.width.saturating_sub(margin) };
        let title = if self.compact { vec![title.cut(beside)] } else { title.wrap(room) };
        let hanging = |line: &Line| {
            let pieces = if line.width() > room { line.wrap(room.saturating_sub(2)) } else { vec![line.clone()] };
            pieces.into_iter().enumerate().map(|(at, piece)| Line::from(if at > 0 { "  " } else { "" }).then(&piece))
        };
        let pieces = title.into_iter().chain(details.iter().chain(&hidden).flat_map(hanging));
        let mut guides = std::iter::once(branch);
        let mut lines: Vec<_> = pieces.map(|piece| guides.next().unwrap_or(beneath.clone()).then(&piece)).collect();

        let figures = self.figures.lay_out(&self.figures.rows[at], &self.shown).swap_remove(0);
        if !figures.text().trim().is_empty() {
            let free = lines.iter().position(|line| line.width() <= self.edge).unwrap_or_else(|| {
                lines.push(beneath);
                lines.len() - 1
            });
            self.lead_to_figures(&mut lines[free]);
            lines[free].append(&figures);
        }
        lines
    }

    /// Dots that carry the eye from the words to the figures, in the same columns on every line.
    fn lead_to_figures(&self, line: &mut Line) {
        let from = line.width();
        let dots = (from..=self.edge).map(|column| if column % 3 == 0 && column > from + 1 { '·' } else { ' ' });
        line.push(Tone::Dim, dots.take(self.edge.saturating_sub(from)).collect::<String>());
        line.pad_to(self.edge + 1);
    }

    /// What stands before a node's first line, and before the lines beneath it.
    fn guides(&self, entry: &Entry) -> (Line, Line) {
        if entry.depth == 0 {
            return Default::default();
        }
        let skipped = (entry.depth - 1) / self.levels * self.levels;
        let parent = |entry: &&Entry| entry.parent.map(|parent| &self.outline.entries[parent]);
        let ancestors = std::iter::successors(parent(&entry), parent).take(entry.depth - 1 - skipped);
        let stem = |entry: &Entry| format!("{:1$}", if entry.last { "" } else { "│" }, self.step);
        let mut stems: Vec<_> = ancestors.map(stem).collect();
        stems.extend((skipped > 0).then(|| format!("»{skipped} ")));
        let trunk = Tone::Dim.of(stems.iter().rev().map(String::as_str).collect::<String>());
        let twig = format!("{}{}", if entry.last { "└" } else { "├" }, if self.step == 3 { "─ " } else { " " });
        (trunk.clone().with(Tone::Dim, twig), trunk.with(Tone::Dim, stem(entry)))
    }
}
