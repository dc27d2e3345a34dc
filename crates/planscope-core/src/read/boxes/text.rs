//! The text inside a box, which the renderer wrapped and centred.

/// The fields among a box's centred `lines`: each heading, empty where there is none, and the lines of its value.
pub fn fields<'a>(lines: &[&'a str]) -> Vec<(String, Vec<&'a str>)> {
    let inline = |line: &'a str| {
        let (heading, value) = line.trim().split_once(": ")?;
        (!heading.trim_end_matches("(s)").contains(['\'', '(', '[', '{'])).then(|| (heading.to_owned(), vec![value]))
    };
    let mut fields = Vec::new();
    let is_rule = |line: &&str| line.trim_matches([' ', '─']).is_empty() || line.trim().starts_with("----");
    for paragraph in lines.split(is_rule).filter(|paragraph| !paragraph.is_empty()) {
        let ends_heading = |pair: &[&str]| pair[0].trim().ends_with(':') && !pair[1].trim().starts_with(':');
        let heading_end = paragraph.windows(2).take_while(|pair| !pair[0].contains('\'')).position(ends_heading);
        if let Some(last) = heading_end {
            let (heading, value) = paragraph.split_at(last + 1);
            fields.push((unwrap(heading).trim_end_matches(':').to_owned(), value.to_vec()));
        } else if let Some(short) = paragraph.iter().copied().map(inline).collect::<Option<Vec<_>>>() {
            fields.extend(short);
        } else {
            fields.push((String::new(), paragraph.to_vec()));
        }
    }
    fields
}

/// The one value that was wrapped into centred `lines`.
pub fn unwrap(lines: &[&str]) -> String {
    let mut value = lines.first().map_or("", |line| line.trim()).to_owned();
    for pair in lines.windows(2) {
        value.extend([if space_between(pair[0], pair[1]) { " " } else { "" }, pair[1].trim()]);
    }
    value
}

/// The renderers break a line inside a word rather than within its first eight characters.
const SHORTEST_LINE: usize = 8;

/// Lines break before a space or a punctuation mark, and inside a word only where there is none.
fn space_between(line: &str, next: &str) -> bool {
    let in_word = |c: char| c.is_alphanumeric() || c == '_';
    // Centring leaves as much padding on the left as on the right, or one more. Any other difference is the text's.
    let lean = |line: &str| line.trim_end().len() as isize - line.trim_start().len() as isize;
    if lean(line) < 0 || lean(next) > 1 {
        return true;
    }
    let is_keyword =
        |word: Option<&str>| word.is_some_and(|w| w.len() > 1 && w.bytes().all(|b| b.is_ascii_uppercase()));
    let (text, next) = (line.trim(), next.trim());
    let after_keyword = is_keyword(text.rsplit(|c| !in_word(c)).next());
    if !next.starts_with(in_word) {
        return after_keyword && next.starts_with(['(', '[', '\'', '#']) && !text.ends_with("CAST")
            || text.ends_with([',', '=']) && !next.starts_with('=')
            || next.split_once(' ').is_some_and(|(first, _)| matches!(first, "=" | "<=" | ">=" | "!=" | "*" | "+"));
    }
    let unbroken = text.chars().count() >= SHORTEST_LINE && text.chars().skip(SHORTEST_LINE).all(in_word);
    !unbroken || text.len() < line.len() && (after_keyword || is_keyword(next.split(|c| !in_word(c)).next()))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn wrapped_lines_join_with_the_spaces_that_they_had() {
        assert_eq!(
            unwrap(&["__internal_decompress_integ", "     ral_integer(#0, 1)    "]),
            "__internal_decompress_integral_integer(#0, 1)"
        );
        assert_eq!(
            unwrap(&[" c_custkey IS NOT DISTINCT ", "       FROM c_custkey      "]),
            "c_custkey IS NOT DISTINCT FROM c_custkey"
        );
        assert_eq!(
            unwrap(&[" l_shipdate>='1994-01-01': ", "           :DATE           "]),
            "l_shipdate>='1994-01-01'::DATE"
        );
    }
}
