//! A hash of a query's rows that ignores their order.

use planscope_core::run::ResultSummary;
use xxhash_rust::xxh3::{xxh3_64, xxh3_64_with_seed};

#[derive(Default)]
pub(crate) struct Digest {
    rows: u64,
    sum: u64,
    row: u64,
}

impl Digest {
    pub fn null(&mut self) {
        self.row = xxh3_64(&self.row.to_le_bytes());
    }

    pub fn bytes(&mut self, value: &[u8]) {
        self.row = xxh3_64_with_seed(value, self.row.wrapping_add(1));
    }

    /// Keeps seven digits, because another plan adds floats in another order and moves the last ones.
    pub fn float(&mut self, value: f64) {
        self.bytes(&(value as f32 + 0.0).to_le_bytes());
    }

    pub fn end_row(&mut self) {
        self.rows += 1;
        self.sum = self.sum.wrapping_add(std::mem::take(&mut self.row));
    }

    pub fn finish(self) -> ResultSummary {
        ResultSummary { rows: self.rows, digest: Some(format!("{:016x}", self.sum)) }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn of(rows: &[[&str; 2]]) -> ResultSummary {
        let mut digest = Digest::default();
        for row in rows {
            row.iter().for_each(|cell| digest.bytes(cell.as_bytes()));
            digest.end_row();
        }
        digest.finish()
    }

    #[test]
    fn only_the_order_of_rows_is_ignored() {
        assert_eq!(of(&[["a", "b"], ["c", "d"]]), of(&[["c", "d"], ["a", "b"]]));
        assert_ne!(of(&[["a", "b"], ["c", "d"]]), of(&[["a", "d"], ["c", "b"]]));
        assert_ne!(of(&[["a", "b"]]), of(&[["ab", ""]]));
    }
}
