//! Figures as engines abbreviate them for people.

/// A count such as `1,234`, `~12 rows`, `1.2K`, `3.4 million` or `1.5E+3`.
pub fn count(text: &str) -> Option<f64> {
    let (number, unit) = figure(text)?;
    let scale = match unit {
        "K" | "k" | "thousand" => 1e3,
        "M" | "million" => 1e6,
        "B" | "G" | "billion" => 1e9,
        "T" | "trillion" => 1e12,
        _ => return Some(number).filter(|count| count.is_finite()),
    };
    Some((number * scale).round()).filter(|count| count.is_finite())
}

/// A size such as `512B`, `3 MiB` or `1.5kB`. Engines mean powers of 1,024 however they spell them.
pub fn bytes(text: &str) -> Option<f64> {
    let (number, unit) = figure(text)?;
    let power = unit.chars().next().and_then(|prefix| "BKMGTPE".find(prefix.to_ascii_uppercase())).unwrap_or(0);
    Some(number * 1024_f64.powi(power as i32)).filter(|bytes| bytes.is_finite())
}

/// A duration such as `12ms`, `3.5 µs` or `1.2m`, in milliseconds. It must have a unit.
pub fn milliseconds(text: &str) -> Option<f64> {
    let (number, unit) = figure(text)?;
    let milliseconds = match unit {
        "ns" => number / 1e6,
        "us" | "µs" | "μs" => number / 1e3,
        "ms" => number,
        "s" | "sec" | "seconds" => number * 1e3,
        "m" | "min" => number * 60e3,
        "h" => number * 3_600e3,
        "d" => number * 86_400e3,
        _ => return None,
    };
    Some(milliseconds).filter(|milliseconds| milliseconds.is_finite())
}

/// The number that `text` begins with, and the word after it.
fn figure(text: &str) -> Option<(f64, &str)> {
    let text = text.trim_start_matches([' ', '~']);
    let bytes = text.as_bytes();
    let digit = |at: usize| bytes.get(at).is_some_and(u8::is_ascii_digit);
    let in_number = |&at: &usize| match bytes[at] {
        b'.' => digit(at + 1),
        b',' => (1..=3).all(|ahead| digit(at + ahead)),
        b'e' | b'E' => digit(at + 1) || matches!(bytes.get(at + 1), Some(b'+' | b'-')) && digit(at + 2),
        b'+' | b'-' => at > 0 && bytes[at - 1].eq_ignore_ascii_case(&b'e'),
        byte => byte.is_ascii_digit(),
    };
    let (digits, rest) = text.split_at((0..bytes.len()).take_while(in_number).count());
    let number = digits.parse().or_else(|_| digits.replace(',', "").parse()).ok()?;
    Some((number, rest.trim_start().split(|c: char| !c.is_alphabetic()).next()?))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn units_scale_the_number() {
        let counts = ["~1,234 rows", "1.5K", "2.50 million", "1.5E+3", "7, next=8", "3 Rows"].map(count);
        assert_eq!(counts, [1234.0, 1500.0, 2.5e6, 1500.0, 7.0, 3.0].map(Some));
        assert_eq!(["512B", "3 MiB", "1.5kB", "9"].map(bytes), [512.0, 3_145_728.0, 1536.0, 9.0].map(Some));
        assert_eq!(["12ms", "500µs", "1.5 s", "2m"].map(milliseconds), [12.0, 0.5, 1500.0, 120e3].map(Some));
    }

    #[test]
    fn what_is_no_figure_is_none() {
        assert_eq!(["", "?", "-1", "1e999", "é"].map(count), [None; 5]);
        assert_eq!(milliseconds("12"), None);
    }
}
