//! What ANALYZE would store for an index, worked out from a sample.

use rusqlite::Connection;

use super::sample::Sample;

/// Noise moves a count by its square root. ANALYZE keeps the commonest of thousands of values, which chance alone
/// puts up to this many of those steps above the rest.
const NOISE_STEPS: f64 = 4.0;

/// A value that should be seen this often is counted well enough to be believed.
const TRUSTED_COUNT: f64 = 5.0;

/// The distinct values of an index's first columns.
struct Distinct {
    seen: f64,
    total: f64,
}

impl Distinct {
    /// Chao and Lin's estimator for sampling without replacement (2012), from the values seen once and twice.
    /// Unlike those that go by the share of values seen once, it is not misled by a few very common ones.
    fn of(sample: &Sample, columns: usize) -> rusqlite::Result<Self> {
        let keys: Vec<_> = (0..columns).map(|at| format!("c{at}")).collect();
        let counts = format!("SELECT count(*) AS n FROM entries GROUP BY {}", keys.join(", "));
        let sql = format!("SELECT count(*), total(n = 1), total(n = 2) FROM ({counts})");
        let (seen, once, twice): (f64, f64, f64) = sample.connection.query_row(&sql, [], |row| row.try_into())?;
        let is_whole = sample.scale() <= 1.0 || once == 0.0;
        let unseen = if is_whole { 0.0 } else { once * once / (2.0 * twice + once / (sample.scale() - 1.0)) };
        Ok(Self { seen, total: (seen + unseen).max(1.0) })
    }

    /// As ANALYZE rounds it: up, except that a key that is all but unique counts as unique.
    fn rows_per_value(&self, sample: &Sample) -> f64 {
        let average = sample.total / self.total;
        if average <= 1.1 { average.ceil().min(1.0) } else { average.ceil() }
    }

    /// The real rows with a value that the sample has `count` times.
    fn rows_with(&self, count: f64, sample: &Sample) -> f64 {
        let average = sample.total / self.total;
        let expected = average / sample.scale();
        let stands_out = count > expected + NOISE_STEPS * (expected + 1.0).sqrt();
        if stands_out || expected >= TRUSTED_COUNT || sample.scale() <= 1.0 { count * sample.scale() } else { average }
    }
}

/// Stores in `copy` the row of `sqlite_stat1` for `index`, and `with_samples` those of `sqlite_stat4`.
pub fn store(sample: &Sample, copy: &Connection, table: &str, index: &str, with_samples: bool) -> rusqlite::Result<()> {
    let distinct = (1..=sample.keys).map(|columns| Distinct::of(sample, columns)).collect::<Result<Vec<_>, _>>()?;
    let averages = distinct.iter().map(|distinct| distinct.rows_per_value(sample));
    let summary = figures([sample.total].into_iter().chain(averages));
    copy.execute("INSERT INTO sqlite_stat1 VALUES (?, ?, ?)", (table, index, summary))?;
    if !with_samples || !sample.is_in_order {
        return Ok(());
    }
    sample.connection.execute_batch("ANALYZE")?;
    let mut listing = sample.connection.prepare("SELECT neq, nlt, ndlt, sample FROM sqlite_stat4")?;
    for row in listing.query_map([], |row| <(String, String, String, Vec<u8>)>::try_from(row))? {
        let (equal, less, distinct_less, entry) = row?;
        // Each list has a figure for each prefix of the keys, and then for those that take in the row's own key.
        let scaled = |list: &str, scale: &dyn Fn(f64, Option<&Distinct>) -> f64| {
            figures(
                list.split(' ').enumerate().map(|(at, count)| scale(count.parse().unwrap_or(0.0), distinct.get(at))),
            )
        };
        let equal = scaled(&equal, &|count, keys| keys.map_or(count, |keys| keys.rows_with(count, sample).max(1.0)));
        let less = scaled(&less, &|count, _| count * sample.scale());
        let distinct_less =
            scaled(&distinct_less, &|count, keys| count * keys.map_or(sample.scale(), |keys| keys.total / keys.seen));
        copy.execute(
            "INSERT INTO sqlite_stat4 VALUES (?, ?, ?, ?, ?, ?)",
            (table, index, equal, less, distinct_less, entry),
        )?;
    }
    Ok(())
}

fn figures(figures: impl Iterator<Item = f64>) -> String {
    figures.map(|figure| format!("{figure:.0}")).collect::<Vec<_>>().join(" ")
}
