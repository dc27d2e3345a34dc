//! Rows under titles.

use super::Line;

#[derive(Debug, Default)]
pub struct Table {
    pub columns: Vec<Column>,
    pub rows: Vec<Vec<Line>>,
}

#[derive(Clone, Copy, Debug)]
pub struct Column {
    pub title: &'static str,
    pub numeric: bool,
    /// Where space is short, columns are left out in falling order of this. Zero always stays.
    pub dispensable: u8,
}

impl Column {
    pub const fn text(title: &'static str) -> Self {
        Self { title, numeric: false, dispensable: 0 }
    }

    pub const fn number(title: &'static str) -> Self {
        Self { title, numeric: true, dispensable: 0 }
    }

    pub const fn dispensable(self, order: u8) -> Self {
        Self { dispensable: order, ..self }
    }
}

impl Table {
    /// A table without the columns that are empty in every row.
    pub fn new<const N: usize>(columns: [Column; N], rows: impl IntoIterator<Item = [Line; N]>) -> Self {
        let rows: Vec<_> = rows.into_iter().collect();
        let used: [bool; N] = std::array::from_fn(|at| rows.iter().any(|row| !row[at].is_empty()));
        fn keep<T, const N: usize>(cells: [T; N], used: [bool; N]) -> Vec<T> {
            cells.into_iter().zip(used).filter_map(|(cell, used)| used.then_some(cell)).collect()
        }
        Self { columns: keep(columns, used), rows: rows.into_iter().map(|row| keep(row, used)).collect() }
    }

    /// The positions and widths of the columns that fit in `width`.
    pub fn fit(&self, width: usize) -> Vec<(usize, usize)> {
        let widest = |at: usize| self.rows.iter().map(|row| row[at].width()).max().unwrap_or_default();
        // One very long name must not push every other row's figures off the screen.
        let natural = |at: usize| widest(at).min(width / 2).max(super::width(self.columns[at].title));
        let mut shown: Vec<_> = (0..self.columns.len()).map(|at| (at, natural(at))).collect();
        while Self::span(&shown) > width {
            let order = shown.iter().map(|&(at, _)| self.columns[at].dispensable).max().unwrap_or_default();
            if order == 0 {
                break;
            }
            shown.retain(|&(at, _)| self.columns[at].dispensable != order);
        }
        shown
    }

    /// The width of these columns, with the gaps between them.
    pub fn span(shown: &[(usize, usize)]) -> usize {
        shown.iter().map(|(_, width)| width + GAP).sum::<usize>().saturating_sub(GAP)
    }

    pub fn titles(&self) -> Vec<Line> {
        self.columns.iter().map(|column| super::Tone::Dim.of(column.title)).collect()
    }

    /// One row in the columns that [`Table::fit`] chose. After a cell that is too wide, the row goes on in a new line.
    pub fn lay_out(&self, row: &[Line], shown: &[(usize, usize)]) -> Vec<Line> {
        let (mut lines, mut line, mut start) = (Vec::new(), Line::default(), 0);
        for &(at, width) in shown {
            let cell = &row[at];
            if start > 0 && line.width() >= start {
                lines.push(std::mem::take(&mut line));
            }
            line.pad_to(if self.columns[at].numeric { start + width.saturating_sub(cell.width()) } else { start });
            line.append(cell);
            start += width + GAP;
        }
        lines.push(line);
        lines
    }
}

const GAP: usize = 2;
