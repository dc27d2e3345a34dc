//! A figure against runs, iterations or a setting's values, as SVG.

use askama::Template;
use planscope_core::series::Spread;

/// The size of the area in which the points lie.
const WIDTH: f64 = 520.0;
const HEIGHT: f64 = 120.0;

/// Labels that fit along the bottom, and the characters of each.
const MOST_LABELS: usize = 6;
pub const LABEL_CHARS: usize = 14;

/// One place along the bottom of the chart.
pub struct Stop {
    pub label: String,
    /// What was measured there, once or several times.
    pub values: Vec<f64>,
    /// Where the plan changed, a word for the new one and the anchor of the view that shows how.
    pub new_plan: Option<(String, String)>,
}

#[derive(Template)]
#[template(path = "trend.html", whitespace = "suppress")]
pub struct Trend {
    title: String,
    remark: String,
    ticks: [(f64, String); 3],
    /// Through the median at each stop.
    line: String,
    stops: Vec<Placed>,
}

struct Placed {
    x: f64,
    label: Option<String>,
    /// Each with its description.
    dots: Vec<(f64, String)>,
    new_plan: Option<(String, String)>,
}

impl Trend {
    /// The scale starts at zero, so that a figure that hardly moves draws a flat line. `None` if there are no values.
    pub fn new(title: &str, remark: String, stops: Vec<Stop>, show: fn(f64) -> String) -> Option<Self> {
        let top = round_up(stops.iter().flat_map(|stop| &stop.values).copied().reduce(f64::max)?);
        let y = |value: f64| (HEIGHT * (1.0 - value / top) * 10.0).round() / 10.0;
        let (count, mut line) = (stops.len(), String::new());
        let place = |(at, stop): (usize, Stop)| {
            let x = (WIDTH * (at as f64 + 0.5) / count as f64).round();
            if let Some(spread) = Spread::of(stop.values.iter().copied()) {
                line += &format!("{x},{} ", y(spread.median));
            }
            let dots =
                stop.values.iter().map(|&value| (y(value), format!("{}: {}", stop.label, show(value)))).collect();
            let labelled = at.is_multiple_of(count.div_ceil(if stop.label.len() > 4 { MOST_LABELS } else { 20 }));
            let label = labelled.then(|| stop.label.chars().take(LABEL_CHARS).collect());
            Placed { x, label, dots, new_plan: stop.new_plan }
        };
        let stops = stops.into_iter().enumerate().map(place).collect();
        let ticks = [0.0, top / 2.0, top].map(|value| (y(value), if value == 0.0 { "0".into() } else { show(value) }));
        Some(Self { title: title.to_owned(), remark, ticks, line, stops })
    }
}

impl askama::filters::HtmlSafe for Trend {}

/// A round number a little above `value`, whose half is round too.
fn round_up(value: f64) -> f64 {
    let magnitude = 10_f64.powf(value.max(1e-9).log10().floor());
    let steps = [1.2, 1.6, 2.0, 3.0, 4.0, 6.0, 8.0, 10.0].map(|step| step * magnitude);
    steps.into_iter().find(|&top| top >= value * 1.05).unwrap_or(12.0 * magnitude)
}
