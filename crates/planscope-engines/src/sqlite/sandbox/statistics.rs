//! What ANALYZE would store for an index, worked out from a sample.

use rusqlite::Connection;

use super::sample::Sample;
use crate::sqlite::describe::stat_figures;

/// Noise moves a count by its square root. ANALYZE keeps the commonest of thousands of values, which chance alone
/// puts up to this many of those steps above the rest.
const NOISE_STEPS: f64 = 4.0;

/// A value that should be seen this often is counted well enough to be believed.
const TRUSTED_COUNT: f64 = 5.0;

/// Statistics whose row count is further off than this share are too old to stand in for new ones.
const STALE_SHARE: f64 = 0.1;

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
        if average <= 1.1 { average.ceil().min(1.0) } else { (average - 1e-9).ceil() }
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
    let mut distinct = (1..=sample.keys).map(|columns| Distinct::of(sample, columns)).collect::<Result<Vec<_>, _>>()?;
    for (distinct, average) in distinct.iter_mut().zip(known_averages(sample, copy, table, index)?) {
        // ANALYZE rounded it up.
        distinct.total =
            distinct.total.clamp(sample.total / average.max(1.0), sample.total / (average - 0.99).max(1.0));
    }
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

/// The rows for each value of the index's first keys, as far as another index begins with them too.
///
/// The planner chooses between such indexes by a hair, so an estimate a little off would tip it.
fn known_averages(sample: &Sample, copy: &Connection, table: &str, index: &str) -> rusqlite::Result<Vec<f64>> {
    let sql = "
        SELECT idx, CAST(stat AS TEXT) FROM pragma_index_list(?1) AS list JOIN sqlite_stat1 ON idx = list.name
        WHERE NOT partial AND NOT (SELECT partial FROM pragma_index_list(?1) WHERE name = ?2)";

    let keys = |index: &str| -> rusqlite::Result<Vec<(i64, String)>> {
        let mut keys = copy.prepare_cached("SELECT cid, upper(coll) FROM pragma_index_xinfo(?1) WHERE key")?;
        keys.query_map([index], |row| row.try_into())?.collect()
    };
    let (own_keys, mut longest) = (keys(index)?, Vec::new());
    for row in copy.prepare(sql)?.query_map([table, index], |row| <(String, String)>::try_from(row))? {
        let (other, stat) = row?;
        // An expression has no column number to compare.
        let shared = own_keys.iter().zip(keys(&other)?).take_while(|(own, other)| own.0 >= 0 && *own == other).count();
        let mut figures = stat_figures(&stat);
        if figures.next().is_some_and(|rows| (rows / sample.total - 1.0).abs() <= STALE_SHARE) && shared > longest.len()
        {
            longest = figures.take(shared).collect();
        }
    }
    Ok(longest)
}

fn figures(figures: impl Iterator<Item = f64>) -> String {
    figures.map(|figure| format!("{figure:.0}")).collect::<Vec<_>>().join(" ")
}
