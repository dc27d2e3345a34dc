//! What every kind of URL has in common.

use percent_encoding::percent_decode_str;

/// The scheme of `location`, if it is a URL, and what follows the `://`.
pub fn split_scheme(location: &str) -> Option<(&str, &str)> {
    let in_scheme = |c: char| c.is_ascii_alphanumeric() || "+-_.".contains(c);
    location.split_once("://").filter(|(scheme, _)| scheme.chars().all(in_scheme))
}

/// `text` without its %-escapes. A `+` stays, as passwords and tokens have them.
pub fn decoded(text: &str) -> String {
    percent_decode_str(text).decode_utf8_lossy().into_owned()
}
