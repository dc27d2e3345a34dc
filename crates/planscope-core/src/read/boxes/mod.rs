//! Trees drawn as boxes joined by lines, as DuckDB and DataFusion print them.

mod text;

use std::collections::BTreeMap;

pub use text::{fields, unwrap};

use super::ReadError;
use crate::limits::{MAX_DEPTH, MAX_NODES};

/// One box, with those that hang from it, left to right.
#[derive(Debug, Default)]
pub struct Drawn<'a> {
    /// What is written into the top border, if anything.
    pub title: &'a str,
    /// What stands between the side borders, padding included.
    pub lines: Vec<&'a str>,
    pub children: Vec<Drawn<'a>>,
}

/// The boxes that hang from no other, top to bottom. `width` says how many columns the engine gives a character.
pub fn trees<'a>(text: &'a str, width: fn(char) -> usize) -> Result<Vec<Drawn<'a>>, ReadError> {
    let mut drawing = Drawing::default();
    let mut cells = Vec::new();
    for line in text.lines().filter(|line| !line.trim().is_empty()) {
        cells.clear();
        for (offset, glyph) in line.char_indices() {
            let columns = if glyph.is_ascii() || draws(glyph) { 1 } else { width(glyph) };
            cells.extend(std::iter::repeat_n((offset, glyph), columns));
        }
        drawing.read_line(line, &cells)?;
    }
    drawing.finish()
}

fn draws(glyph: char) -> bool {
    ('─'..='╿').contains(&glyph)
}

/// A column of a line: where its character begins, and the character.
type Cell = (usize, char);

#[derive(Default)]
struct Drawing<'a> {
    /// Every box so far, with its parent and its depth.
    boxes: Vec<(Drawn<'a>, Option<usize>, usize)>,
    /// For each box that is not yet closed, by its left column: its right column, and which box it is.
    open: BTreeMap<usize, (usize, usize)>,
    /// For each line that runs downward, by its column, the box that it comes from.
    wires: BTreeMap<usize, usize>,
}

impl<'a> Drawing<'a> {
    fn read_line(&mut self, line: &'a str, cells: &[Cell]) -> Result<(), ReadError> {
        let lacks_side = || ReadError::Truncated("a box lacks its side".to_owned());
        if self.open.last_key_value().is_some_and(|(_, &(right, _))| right >= cells.len()) {
            return Err(lacks_side());
        }
        // The box from which a line is running to the right.
        let mut branching = None;
        let mut column = 0;
        while let Some(&(_, glyph)) = cells.get(column) {
            if glyph == '─' || !draws(glyph) {
                column += 1;
                continue;
            }
            if let Some(&(right, index)) = self.open.get(&column) {
                self.read_side(line, cells.get(column..=right).ok_or_else(lacks_side)?, column, index)?;
                branching = (cells[right].1 == '├').then_some(index);
                column = right;
            } else if matches!(glyph, '┌' | '╭') && cells.get(column + 1).is_some_and(|next| next.1 == '─') {
                let width = cells[column..].iter().position(|cell| matches!(cell.1, '┐' | '╮'));
                let width = width.ok_or_else(|| ReadError::Truncated("a box lacks its corner".to_owned()))?;
                self.read_top(line, &cells[column..=column + width], column)?;
                column += width;
            } else if ('├'..='┣').contains(&glyph) {
                branching = self.wires.get(&column).copied();
            } else if let Some(index) = branching {
                self.wires.insert(column, index);
                // A thick line is two columns wide, and its first is a corner even where the branch goes on.
                let goes_on = cells.get(column + 1).is_some_and(|next| next.1 != ' ');
                branching = branching.filter(|_| goes_on || !matches!(glyph, '┐'..='┓' | '╮'));
            }
            column += 1;
        }
        match branching {
            Some(_) => Err(ReadError::Truncated("its drawing is cut off at the right; JSON is never cut".to_owned())),
            None => Ok(()),
        }
    }

    fn read_top(&mut self, line: &'a str, border: &[Cell], left: usize) -> Result<(), ReadError> {
        let right = left + border.len() - 1;
        let parent = self.wires.range(left..=right).next().map(|(_, &parent)| parent);
        while let Some((&column, _)) = self.wires.range(left..=right).next() {
            self.wires.remove(&column);
        }
        if parent.is_none() && border.iter().any(|cell| matches!(cell.1, '┴' | '┸' | '┚')) {
            return Err(ReadError::Truncated("its first boxes are missing".to_owned()));
        }
        let depth = parent.map_or(0, |parent| self.boxes[parent].2) + 1;
        let title = between(line, border).trim_matches(|glyph| glyph == ' ' || draws(glyph));
        self.open.insert(left, (right, self.boxes.len()));
        self.boxes.push((Drawn { title, ..Drawn::default() }, parent, depth));
        match () {
            () if depth > MAX_DEPTH => Err(ReadError::TooDeep),
            () if self.boxes.len() > MAX_NODES => Err(ReadError::TooManyNodes),
            () => Ok(()),
        }
    }

    /// A line of a box's text, or its bottom border.
    fn read_side(&mut self, line: &'a str, row: &[Cell], left: usize, index: usize) -> Result<(), ReadError> {
        match row {
            [(_, '│'), .., (_, '│' | '├')] => self.boxes[index].0.lines.push(between(line, row)),
            [(_, '└' | '╰'), border @ .., (_, '┘' | '╯')] => {
                self.open.remove(&left);
                let wires = (left + 1..).zip(border).filter(|(_, cell)| cell.1 != '─');
                self.wires.extend(wires.map(|(column, _)| (column, index)));
            }
            _ => return Err(ReadError::Malformed("the sides of a box do not line up".to_owned())),
        }
        Ok(())
    }

    fn finish(mut self) -> Result<Vec<Drawn<'a>>, ReadError> {
        if !self.open.is_empty() || !self.wires.is_empty() {
            return Err(ReadError::Truncated("its last boxes are missing".to_owned()));
        }
        let mut roots = Vec::new();
        while let Some((mut drawn, parent, _)) = self.boxes.pop() {
            drawn.children.reverse();
            parent.map_or(&mut roots, |parent| &mut self.boxes[parent].0.children).push(drawn);
        }
        roots.reverse();
        Ok(roots)
    }
}

/// The text between the first and the last of `cells`.
fn between<'a>(line: &'a str, cells: &[Cell]) -> &'a str {
    match cells {
        [(start, first), .., (end, _)] => &line[start + first.len_utf8()..*end],
        _ => "",
    }
}

#[cfg(test)]
mod tests {
    use std::assert_matches;

    use super::*;

    const SQUARE: &str = "\
┌─────┐
│  a  ├──────────┐
└──┬──┘          │
┌──┴──┐       ┌──┴──┐
│  b  ├───┐   │ '│' │
└──┬──┘   │   └─────┘
┌──┴──┐┌──┴──┐
│  c  ││  d  │
└─────┘└─────┘";

    const ROUND: &str = "\
╭─ a ──────╮
╰─────┒┎───╯
      ┃┠────────────╮
╭─ b ─┚┖───╮  ╭─ c ─┴─╮
│ text     │  ╰───┬───╯
╰──────────╯  ╭─ long ╮
              ╰───────╯";

    fn shape(drawn: &Drawn) -> String {
        let name = if drawn.title.is_empty() { drawn.lines[0].trim() } else { drawn.title };
        format!("{name}({})", drawn.children.iter().map(shape).collect::<String>())
    }

    #[test]
    fn boxes_hang_where_the_lines_lead() {
        assert_eq!(shape(&trees(SQUARE, |_| 1).unwrap()[0]), "a(b(c()d())'│'())");
        assert_eq!(shape(&trees(ROUND, |_| 1).unwrap()[0]), "a(b()c(long()))");
        let thick = "╭─ a ╮\n╰─┰┰─╯\n  ┃┠────┒┎────┰┒\n╭─┚┖b╮╭─┚┖c╮╭─┚┖d╮\n╰────╯╰────╯╰────╯";
        assert_eq!(shape(&trees(thick, |_| 1).unwrap()[0]), "a(b()c()d())");
    }

    #[test]
    fn a_drawing_cut_anywhere_is_refused() {
        for drawing in [SQUARE, ROUND] {
            for (end, _) in drawing.char_indices().skip(2) {
                assert_matches!(trees(&drawing[..end], |_| 1), Err(ReadError::Truncated(_)), "{}", &drawing[..end]);
            }
        }
        let headless = SQUARE.split_once("│\n┌").map(|(_, rest)| format!("┌{rest}")).unwrap();
        assert_matches!(trees(&headless, |_| 1), Err(ReadError::Truncated(_)));
    }
}
