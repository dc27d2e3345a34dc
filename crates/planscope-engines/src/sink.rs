//! Where a connection puts a statement's result.

use arrow_array::RecordBatch;

use crate::adbc;
use crate::digest::Digest;

/// Takes a result, cell by cell. It keeps either the rows as text, or only their number and digest.
#[derive(Default)]
pub struct Sink {
    pub(crate) digest: Digest,
    /// The finished rows, if they are kept.
    pub(crate) texts: Option<Vec<Vec<String>>>,
    row: Vec<String>,
    pub(crate) changed: Option<u64>,
}

impl Sink {
    pub(crate) fn keeping_text() -> Self {
        Self { texts: Some(Vec::new()), ..Self::default() }
    }

    pub fn null(&mut self) {
        if self.texts.is_some() { self.row.push(String::new()) } else { self.digest.null() }
    }

    /// Text, or any value in a form that is the same whenever the value is.
    pub fn cell(&mut self, value: impl AsRef<[u8]>) {
        match self.texts {
            Some(_) => self.row.push(String::from_utf8_lossy(value.as_ref()).into_owned()),
            None => self.digest.bytes(value.as_ref()),
        }
    }

    pub fn float(&mut self, value: f64) {
        if self.texts.is_some() { self.row.push(value.to_string()) } else { self.digest.float(value) }
    }

    pub fn end_row(&mut self) {
        match &mut self.texts {
            Some(rows) => rows.push(std::mem::take(&mut self.row)),
            None => self.digest.end_row(),
        }
    }

    /// Whole rows at once. Kept as text, a value that is no text is empty.
    pub fn batch(&mut self, batch: &RecordBatch) {
        if self.texts.is_none() {
            return adbc::add_rows(&mut self.digest, batch);
        }
        for row in 0..batch.num_rows() {
            batch.columns().iter().for_each(|column| self.cell(adbc::text(column, row).unwrap_or_default()));
            self.end_row();
        }
    }

    /// How many rows a write changed.
    pub fn changed(&mut self, rows: u64) {
        self.changed = Some(rows);
    }
}
