//! Figures as people read them.

use planscope_core::words;

/// `1,234,567`.
pub fn grouped(count: u64) -> String {
    words::count(count as f64)
}

/// `1 page`, `1,540 pages`, `2 queries`.
pub fn counted(count: impl TryInto<u64>, noun: &str) -> String {
    words::counted(count.try_into().unwrap_or(u64::MAX) as f64, noun)
}

/// `+1.20M`.
pub fn signed(value: f64) -> String {
    format!("{}{}", if value > 0.0 { "+" } else { "" }, short(value))
}

/// At most six columns: `0.25`, `1,540`, `45.3k`, `1.20M`.
pub fn short(value: f64) -> String {
    if value < 0.0 {
        format!("-{}", short(-value))
    } else if value < 9.995 && value.fract() != 0.0 {
        format!("{value:.2}")
    } else if value < 9_999.5 {
        grouped(value.round() as u64)
    } else {
        scaled(value / 1e3, &["k", "M", "G", "T"]).unwrap_or_else(|| format!("{value:.0e}"))
    }
}

/// `412 µs`, `3.20 ms`, `1.50 s`.
pub fn duration(ms: f64) -> String {
    scaled(ms * 1e3, &[" µs", " ms", " s"]).unwrap_or_else(|| format!("{} min", short(ms / 60e3)))
}

/// Three significant digits in the first unit that holds them.
fn scaled(mut value: f64, units: &[&str]) -> Option<String> {
    for unit in units {
        if value < 999.5 {
            let decimals = usize::from(value < 99.95) + usize::from(value < 9.995);
            return Some(format!("{value:.decimals$}{unit}"));
        }
        value /= 1e3;
    }
    None
}

/// A share in whole percent. Only none is 0%, and only all is 100%.
pub fn percent(share: f64) -> String {
    match share * 100.0 {
        percent if percent > 0.0 && percent < 0.5 => "<1%".into(),
        percent if percent < 99.999_999 => format!("{:.0}%", percent.min(99.0)),
        _ => "100%".into(),
    }
}

/// How a figure moved: `+12%` and `-40%` while that is easy to picture, then `×3.2` and `÷140`.
pub fn change(before: f64, after: f64) -> String {
    let factor = |factor: f64| if factor < 9.95 { format!("{factor:.1}") } else { short(factor.round()) };
    let ratio = after / before;
    if before == after {
        "same".into()
    } else if before == 0.0 {
        "from 0".into()
    } else if after == 0.0 {
        "to 0".into()
    } else if ratio >= 2.0 {
        format!("×{}", factor(ratio))
    } else if ratio <= 0.5 {
        format!("÷{}", factor(1.0 / ratio))
    } else if (ratio - 1.0).abs() < 0.005 {
        "±0%".into()
    } else {
        format!("{:+.0}%", (ratio - 1.0) * 100.0)
    }
}

/// A bar that fills `share` of `cells` columns, in eighths.
pub fn bar(share: f64, cells: usize) -> String {
    let eighths = (share.clamp(0.0, 1.0) * cells as f64 * 8.0).round() as usize;
    "█".repeat(eighths / 8) + ["", "▏", "▎", "▍", "▌", "▋", "▊", "▉"][eighths % 8]
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn figures_round_into_the_next_unit() {
        let shown = [0.0, 0.254, 12.6, 1540.0, 9999.6, 999_600.0, 1.234e9, 1e20].map(short);
        assert_eq!(shown, ["0", "0.25", "13", "1,540", "10.0k", "1.00M", "1.23G", "1e20"]);
        assert_eq!([0.412, 0.9996, 1500.0, 3.6e6].map(duration), ["412 µs", "1.00 ms", "1.50 s", "60 min"]);
        assert_eq!([0.0, 0.001, 0.626, 0.999, 1.0].map(percent), ["0%", "<1%", "63%", "99%", "100%"]);
    }

    #[test]
    fn a_change_is_a_percentage_until_it_doubles() {
        let shown = [100.0, 100.2, 112.0, 60.0, 320.0, 0.5, 0.0].map(|after| change(100.0, after));
        assert_eq!(shown, ["same", "±0%", "+12%", "-40%", "×3.2", "÷200", "to 0"]);
    }
}
