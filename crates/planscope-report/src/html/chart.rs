//! Each query's work after against its work before, as SVG.

use askama::Template;
use planscope_core::plan::Unit;
use planscope_core::{QueryComparison, Verdict, words};

use super::{Html, anchor};
use crate::words::verdict::{self, Measure};

/// The side of the square in which the points lie.
const SIDE: f64 = 300.0;

/// Points that get their query's name. More names would cover each other and the points.
const NAMED_POINTS: usize = 6;

/// Ticks on one axis.
const MOST_TICKS: f64 = 6.0;

/// A logarithmic axis between two powers of ten.
struct LogScale {
    low: f64,
    high: f64,
}

impl LogScale {
    fn covering(values: impl Iterator<Item = f64>) -> Option<Self> {
        let exponents = values.filter(|value| value.is_finite()).map(|value| value.max(1.0).log10());
        let (low, high) = exponents.map(|it| (it, it)).reduce(|all, one| (all.0.min(one.0), all.1.max(one.1)))?;
        Some(Self { low: low.floor(), high: high.floor() + 1.0 })
    }

    /// Where a value lies, from 0 to 1.
    fn place(&self, value: f64) -> f64 {
        (value.max(1.0).log10() - self.low) / (self.high - self.low)
    }

    /// Powers of ten, each with its place.
    fn ticks(&self) -> impl Iterator<Item = (f64, String)> {
        let step = ((self.high - self.low) / MOST_TICKS).ceil() as usize;
        (self.low as i32..=self.high as i32).step_by(step.max(1)).map(|exponent| {
            let label = match ["", "k", "M", "G", "T"].get(exponent as usize / 3) {
                Some(unit) => format!("{}{unit}", 10_i32.pow(exponent as u32 % 3)),
                None => format!("1e{exponent}"),
            };
            (self.place(10_f64.powi(exponent)), label)
        })
    }
}

#[derive(Template)]
#[template(path = "scatter.html", whitespace = "suppress")]
struct Scatter<'a> {
    measure: &'static str,
    ticks: Vec<(f64, String)>,
    points: Vec<Point<'a>>,
}

struct Point<'a> {
    query: &'a QueryComparison,
    x: f64,
    y: f64,
    name: Option<String>,
}

/// Costs are drawn only if no work was measured.
pub fn before_and_after(queries: &[QueryComparison], unit: Unit) -> Html {
    let measure = Measure::leading(queries, unit).unwrap_or_default();
    let mut measured: Vec<_> =
        queries.iter().filter_map(|query| Some((query, Measure::in_unit(query, unit)?))).collect();
    measured.retain(|(_, it)| it.name == measure);
    let Some(scale) = LogScale::covering(measured.iter().flat_map(|(_, it)| [it.before, it.after])) else {
        return Html::default();
    };
    measured.sort_by(|(_, a), (_, b)| b.growth().abs().total_cmp(&a.growth().abs()));
    let mut named: Vec<(f64, f64)> = Vec::new();
    let point = |(query, it): (_, Measure)| {
        let query: &QueryComparison = query;
        let (x, y) = (SIDE * scale.place(it.before), SIDE * (1.0 - scale.place(it.after)));
        let stands_out = matches!(query.verdict, Verdict::Regressed | Verdict::Improved);
        let name_width = 16.0 + 7.0 * query.id.len() as f64;
        let has_room = named.iter().all(|other| (other.0 - x).abs() > name_width || (other.1 - y).abs() > 13.0);
        let name = (stands_out && has_room && named.len() < NAMED_POINTS).then(|| words::excerpt(&query.id));
        named.extend(name.is_some().then_some((x, y)));
        Point { query, x, y, name }
    };
    let mut points: Vec<_> = measured.into_iter().map(point).collect();
    // What moved most is drawn last, and so lies on top.
    points.reverse();
    let ticks = scale.ticks().map(|(place, label)| (SIDE * place, label)).collect();
    Html::of(&Scatter { measure, ticks, points })
}
