//! Two plans aligned: side by side where there is room, else one merged into the other like a diff.

use planscope_core::Plan;
use planscope_core::compare::{Change, Pair};

use super::canvas::Canvas;
use super::single::clause;
use super::{Entry, Mark, Marks, Outline};
use crate::Style;
use crate::document::{Column, Line, Table, Tone};
use crate::words::node::{clauses, title};
use crate::words::number::short;

/// Columns from which each of two trees has room for a table's name and an index's.
const SIDE_BY_SIDE: usize = 140;

/// Columns taken by a mark and the space after it.
const MARK: usize = 2;

/// One plan's part of the drawing.
struct Half<'a> {
    outline: &'a Outline<'a>,
    marks: &'a Marks,
    other: &'a Outline<'a>,
}

pub fn draw(plans: Pair<&Plan>, pairs: &[(usize, usize)], changes: &[Change], style: &Style) -> Vec<Line> {
    let (old, new) = (Outline::new(plans.before), Outline::new(plans.after));
    let marks = Marks::new(Pair { before: &old, after: &new }, pairs, changes);
    let before = Half { outline: &old, marks: &marks.before, other: &new };
    let after = Half { outline: &new, marks: &marks.after, other: &old };
    let rows = rows(&marks);
    if style.width >= SIDE_BY_SIDE {
        beside(&before, &after, &rows, style)
    } else {
        merged(&before, &after, &rows, style)
    }
}

/// The nodes of both plans in their own order, with as many partners on one row as those orders allow.
fn rows(marks: &Pair<Marks>) -> Vec<Pair<Option<usize>>> {
    let (mut rows, mut left, mut right) = (Vec::new(), 0, 0);
    let end = (marks.before.marks.len(), marks.after.marks.len());
    for anchor in longest_run(&marks.before.partners).into_iter().chain([end]) {
        rows.extend((left..anchor.0).map(|at| Pair { before: Some(at), after: None }));
        rows.extend((right..anchor.1).map(|at| Pair { before: None, after: Some(at) }));
        rows.extend((anchor != end).then_some(Pair { before: Some(anchor.0), after: Some(anchor.1) }));
        (left, right) = (anchor.0 + 1, anchor.1 + 1);
    }
    rows
}

/// The most pairs that rise on both sides, by patience sorting.
fn longest_run(partners: &[Option<usize>]) -> Vec<(usize, usize)> {
    let mut tails: Vec<usize> = Vec::new();
    let mut previous = vec![None; partners.len()];
    for at in (0..partners.len()).filter(|&at| partners[at].is_some()) {
        let length = tails.partition_point(|&tail| partners[tail] < partners[at]);
        previous[at] = length.checked_sub(1).map(|shorter| tails[shorter]);
        match tails.get_mut(length) {
            Some(tail) => *tail = at,
            None => tails.push(at),
        }
    }
    let backwards = std::iter::successors(tails.last().copied(), |&at| previous[at]);
    let mut run: Vec<_> = backwards.filter_map(|at| Some((at, partners[at]?))).collect();
    run.reverse();
    run
}

fn beside(before: &Half, after: &Half, rows: &[Pair<Option<usize>>], style: &Style) -> Vec<Line> {
    const DIVIDER: &str = " ┊ ";
    let width = (style.width - DIVIDER.chars().count()) / 2;
    let (left, right) = (before.canvas(width, style), after.canvas(width, style));
    let join = |mut left: Line, right: &Line| {
        left.pad_to(width);
        left.with(Tone::Dim, DIVIDER).then(right)
    };
    let header = |canvas: &Canvas, title| Line::from(" ".repeat(MARK)).then(&canvas.header(title));
    let mut lines = vec![join(header(&left, "Before"), &header(&right, "After"))];
    // Nodes without a partner on their row share rows, so that a reordered join is no taller than its plan.
    for group in rows.chunk_by(|a, b| [a, b].iter().all(|row| row.before.is_none() || row.after.is_none())) {
        let aligned = group[0].before.is_some() && group[0].after.is_some();
        let side = |half: &Half, canvas: &Canvas, at: usize| {
            let mark = half.marks.marks[at];
            half.lines(canvas, at, if mark == Mark::Same && !aligned { MOVED } else { mark.sign() }, style)
        };
        let old: Vec<_> = group.iter().filter_map(|row| row.before).flat_map(|at| side(before, &left, at)).collect();
        let new: Vec<_> = group.iter().filter_map(|row| row.after).flat_map(|at| side(after, &right, at)).collect();
        let line = |lines: &[Line], at: usize| lines.get(at).cloned().unwrap_or_default();
        lines.extend((0..old.len().max(new.len())).map(|at| join(line(&old, at), &line(&new, at))));
    }
    lines.push(Tone::Dim.of(format!("  ~ changed   - removed   + added   {MOVED} moved")));
    lines
}

/// Marks a node that is the same as its partner but stands elsewhere.
const MOVED: &str = "↕";

fn merged(before: &Half, after: &Half, rows: &[Pair<Option<usize>>], style: &Style) -> Vec<Line> {
    let together = |row: &Pair<Option<usize>>| row.before.and(row.after).is_some_and(|at| after.same(at));
    let figure = match (before.outline.effort(), after.outline.effort()) {
        (Some(old), Some(new)) if old.0 == new.0 => old,
        _ => ("Rows", (|entry| entry.rows()) as fn(&Entry) -> _),
    };
    let mut cells =
        Pair { before: vec![Default::default(); before.len()], after: vec![Default::default(); after.len()] };
    let cell = |half: &Half, at: Option<usize>| {
        let value = at.and_then(|at| figure.1(&half.outline.entries[at]));
        Line::from(value.map(short).unwrap_or_default())
    };
    for row in rows {
        if let Some(at) = row.before {
            cells.before[at] = vec![cell(before, row.before), Line::default()];
        }
        if let Some(at) = row.after {
            cells.after[at] = vec![cell(before, row.before.filter(|_| together(row))), cell(after, row.after)];
        }
    }
    let has_figures = cells.before.iter().chain(&cells.after).flatten().any(|cell| !cell.is_empty());
    let columns = if has_figures { vec![Column::number("Before"), Column::number(" After")] } else { Vec::new() };
    let title = if has_figures { format!("Operator, and its {}", figure.0.to_lowercase()) } else { "Operator".into() };
    let canvas = |outline, rows| {
        let figures = Table { columns: columns.clone(), rows };
        Canvas::new(outline, figures, 0, style.width.saturating_sub(MARK), style).stretched()
    };
    let (left, right) = (canvas(before.outline, cells.before), canvas(after.outline, cells.after));
    let (left, right) = Canvas::matched(left, right);
    let mut lines = vec![Line::from(" ".repeat(MARK)).then(&right.header(&title))];
    // As in a diff, all that went in one place comes before all that came there.
    for hunk in rows.chunk_by(|a, b| together(a) == together(b)) {
        let (gone, mark) = if together(&hunk[0]) { (&[][..], Mark::Same) } else { (hunk, Mark::Added) };
        let gone = gone.iter().filter_map(|row| row.before);
        lines.extend(gone.flat_map(|at| before.lines(&left, at, Mark::Removed.sign(), style)));
        lines
            .extend(hunk.iter().filter_map(|row| row.after).flat_map(|at| after.lines(&right, at, mark.sign(), style)));
    }
    lines
}

impl<'a> Half<'a> {
    fn len(&self) -> usize {
        self.outline.entries.len()
    }

    fn same(&self, at: usize) -> bool {
        self.marks.marks[at] == Mark::Same
    }

    fn canvas(&self, width: usize, style: &Style) -> Canvas<'a> {
        let (title, of) = self.outline.effort().unwrap_or(("", |_| None));
        let cells = |entry| [Entry::rows(entry), of(entry)].map(|value| value.map(short).unwrap_or_default().into());
        let figures =
            Table::new([Column::number("Rows"), Column::number(title)], self.outline.entries.iter().map(cells));
        Canvas::new(self.outline, figures, 0, width - MARK, style).stretched()
    }

    /// A node's lines after `sign`. Only the clauses that its partner lacks are shown.
    fn lines(&self, canvas: &Canvas, at: usize, sign: &str, style: &Style) -> Vec<Line> {
        if !canvas.shows(at) {
            return Vec::new();
        }
        let node = self.outline.entries[at].node;
        let mut details = if self.same(at) || style.compact || !style.properties { Vec::new() } else { clauses(node) };
        if let Some(partner) = self.marks.partners[at].filter(|_| !details.is_empty()) {
            let shared = clauses(self.other.entries[partner].node);
            details.retain(|clause| !shared.contains(clause));
        }
        let details: Vec<_> = details.iter().map(|(word, text)| clause(word, text)).collect();
        let tone = match sign {
            "-" => Tone::Bad,
            "+" => Tone::Good,
            "~" => Tone::Warn,
            _ => Tone::Plain,
        };
        let title = title(node)
            .spans()
            .fold(Line::default(), |title, (own, text)| title.with(if own == Tone::Strong { tone } else { own }, text));
        canvas.node(at, &title, &details).iter().map(|line| tone.of(sign).plain(" ").then(line)).collect()
    }
}
