//! A result of several columns, whichever client drew it.

/// No plan comes in more columns. Short rows are filled up, so a wider header would multiply their size.
pub const MAX_COLUMNS: usize = 32;

/// Every row has one cell for each name in the header.
#[derive(Debug, Default, PartialEq, Eq)]
pub struct Table {
    pub header: Vec<String>,
    /// Cells keep their indentation and their line breaks.
    pub rows: Vec<Vec<String>>,
}

impl Table {
    /// The position of a column, whatever the case of its name.
    pub fn column(&self, name: &str) -> Option<usize> {
        self.header.iter().position(|column| column.eq_ignore_ascii_case(name))
    }

    /// What `row` holds in a column, trimmed; nothing if the column is absent or the cell is empty or NULL.
    pub fn cell<'a>(&self, row: &'a [String], name: &str) -> Option<&'a str> {
        Some(row.get(self.column(name)?)?.trim()).filter(|cell| !matches!(*cell, "" | "NULL" | "\\N"))
    }
}
