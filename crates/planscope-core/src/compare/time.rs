//! Run times, and what may be concluded from them.

use super::{Pair, TimeChange, Timing};

/// Student's t for a two-sided 95% interval, by degrees of freedom from one. Past the table its last value is used,
/// which errs on the wide side.
const T_95: [f64; 15] = [12.71, 4.30, 3.18, 2.78, 2.57, 2.45, 2.36, 2.31, 2.26, 2.23, 2.20, 2.18, 2.16, 2.14, 2.13];

/// A clock's resolution, in milliseconds. It keeps a time of zero out of the logarithm.
const TICK_MS: f64 = 1e-6;

impl Timing {
    /// Absent if nothing was timed.
    pub fn of(times_ms: &[f64]) -> Option<Self> {
        let mut sorted = times_ms.to_vec();
        sorted.sort_unstable_by(f64::total_cmp);
        let (runs, min_ms, max_ms) = (sorted.len(), *sorted.first()?, *sorted.last()?);
        Some(Self { runs, min_ms, median_ms: sorted[(runs - 1) / 2].midpoint(sorted[runs / 2]), max_ms })
    }
}

impl TimeChange {
    /// Welch's interval on the logarithms, since noise multiplies a run time. It takes two runs on each side.
    pub(super) fn between(times_ms: Pair<&[f64]>) -> Option<Self> {
        let (before, after) = (LogMean::of(times_ms.before)?, LogMean::of(times_ms.after)?);
        let variance = before.variance + after.variance;
        let freedom =
            variance.powi(2) / (before.variance.powi(2) / before.freedom + after.variance.powi(2) / after.freedom);
        let margin = T_95[(freedom as usize).clamp(1, T_95.len()) - 1] * variance.sqrt();
        let shift = after.mean - before.mean;
        Some(Self { ratio: shift.exp(), low: (shift - margin).exp(), high: (shift + margin).exp() })
    }

    /// Whether the interval rules out equal times.
    pub fn is_significant(&self) -> bool {
        self.low > 1.0 || self.high < 1.0
    }
}

struct LogMean {
    mean: f64,
    /// Of the mean, not of one run.
    variance: f64,
    freedom: f64,
}

impl LogMean {
    fn of(times_ms: &[f64]) -> Option<Self> {
        let runs = times_ms.len() as f64;
        let logs = || times_ms.iter().map(|time| time.max(TICK_MS).ln());
        let mean = logs().sum::<f64>() / runs;
        let squares: f64 = logs().map(|log| (log - mean).powi(2)).sum();
        (runs > 1.0).then(|| Self { mean, variance: squares / (runs - 1.0) / runs, freedom: runs - 1.0 })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn change(before: &[f64], after: &[f64]) -> Option<TimeChange> {
        TimeChange::between(Pair { before, after })
    }

    #[test]
    fn only_a_difference_beyond_the_spread_counts() {
        let steady = change(&[10.0, 10.2, 9.8], &[20.0, 20.4, 19.6]).unwrap();
        assert!((steady.ratio - 2.0).abs() < 1e-9 && steady.low > 1.85 && steady.high < 2.15, "{steady:?}");
        assert!(!change(&[10.0, 4.0, 25.0], &[20.0, 8.0, 50.0]).unwrap().is_significant());
        assert_eq!(change(&[10.0], &[20.0, 21.0]), None);
    }
}
