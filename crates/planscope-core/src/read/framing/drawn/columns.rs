//! Cuts the lines of a drawn table into cells.

use super::{BARS, DASHES, cells};
use crate::read::table::Table;

/// Where a rule divides its table, in characters.
pub struct Columns {
    pub dividers: Vec<usize>,
    /// There is a border on the left and the right.
    pub outer: bool,
    /// Columns are divided by bars, and not only by spaces.
    barred: bool,
}

impl Columns {
    pub fn new(rule: &str) -> Self {
        let is_dash = |c: char| DASHES.contains(&c) || c == ':';
        let barred = rule.trim_ascii().contains(|c| !is_dash(c) && c != ' ');
        let (mut dividers, mut previous, mut seen_dash) = (Vec::new(), ' ', false);
        for (at, c) in rule.chars().enumerate() {
            if seen_dash && if barred { !is_dash(c) && c != ' ' } else { is_dash(c) && previous == ' ' } {
                dividers.push(at - usize::from(!barred));
            }
            seen_dash |= is_dash(c);
            previous = c;
        }
        let outer = !rule.trim_ascii_start().starts_with(is_dash);
        if outer {
            dividers.pop();
        }
        Self { dividers, outer, barred }
    }

    /// One cell for each column. A bar divides cells only where the rule says so, unless the line is out of step with it.
    pub fn split<'a>(&self, line: &'a str) -> Vec<&'a str> {
        let mut characters = line.char_indices().enumerate();
        let at_dividers = self.dividers.iter().map_while(|&divider| characters.find(|(at, _)| *at == divider));
        let mut cuts: Vec<(usize, char)> = at_dividers.map(|(_, cut)| cut).collect();
        let start = if self.outer { line.len() - line.trim_ascii_start().trim_start_matches(BARS).len() } else { 0 };
        let in_step = cuts.len() == self.dividers.len() && cuts.iter().all(|(at, c)| *at >= start && BARS.contains(c));
        if self.barred && !in_step {
            cuts = line
                .char_indices()
                .filter(|(at, c)| *at >= start && BARS.contains(c))
                .take(self.dividers.len())
                .collect();
        }
        let mut from = start;
        let mut cells: Vec<&str> = Vec::with_capacity(self.dividers.len() + 1);
        for (at, divider) in cuts {
            cells.push(line.get(from..at).unwrap_or_default());
            from = at + divider.len_utf8();
        }
        let last = line[from..].trim_ascii_end();
        cells.push(last.strip_suffix(BARS).filter(|_| self.outer).unwrap_or(last));
        cells.resize(self.dividers.len() + 1, "");
        cells
    }

    pub fn table<'a>(&self, names: &str, lines: impl Iterator<Item = &'a str>) -> Table {
        let header = self.split(names).into_iter().map(|name| name.trim_ascii().to_owned()).collect();
        let mut rows: Vec<Vec<String>> = Vec::new();
        for line in lines.filter(|line| !line.trim_ascii().is_empty()) {
            let unpadded =
                |cell: &'a str| cell.strip_prefix(' ').filter(|_| self.barred).unwrap_or(cell).trim_ascii_end();
            let cells = self.split(line).into_iter().map(unpadded);
            let continues = cells.clone().next() == Some("");
            match rows.last_mut().filter(|_| continues) {
                Some(row) => {
                    for (cell, more) in row.iter_mut().zip(cells).filter(|(_, more)| !more.is_empty()) {
                        cell.truncate(
                            cell.strip_suffix(cells::NEW_LINE).map_or(cell.len(), |cell| cell.trim_ascii_end().len()),
                        );
                        cell.extend(["\n", more]);
                    }
                }
                None => rows.push(cells.map(str::to_owned).collect()),
            }
        }
        Table { header, rows }
    }
}
