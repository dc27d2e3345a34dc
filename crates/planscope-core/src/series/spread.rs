//! The least, the median and the most of some figures.

use serde::Serialize;

/// How much a figure varied.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize)]
pub struct Spread {
    pub min: f64,
    pub median: f64,
    pub max: f64,
}

impl Spread {
    /// `None` if there are no figures.
    pub fn of(figures: impl IntoIterator<Item = f64>) -> Option<Self> {
        let mut sorted = Vec::from_iter(figures);
        sorted.sort_unstable_by(f64::total_cmp);
        let (min, max, count) = (*sorted.first()?, *sorted.last()?, sorted.len());
        Some(Self { min, median: sorted[(count - 1) / 2].midpoint(sorted[count / 2]), max })
    }

    /// From the least to the most, as a share of the median, or of the most where the median is zero.
    pub fn range(&self) -> f64 {
        let whole = if self.median == 0.0 { self.max } else { self.median };
        if self.max == self.min { 0.0 } else { (self.max - self.min) / whole }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_range_is_a_share_even_of_nothing() {
        let ranges = [[5.0, 4.0, 3.0], [0.0, 9.0, 0.0], [0.0; 3]].map(|figures| Spread::of(figures).unwrap().range());
        assert_eq!(ranges, [0.5, 1.0, 0.0]);
    }
}
