//! XML as deep as a plan can be, and no deeper.

use std::collections::HashSet;

use roxmltree::Document;
pub use roxmltree::Node as Element;

use super::ReadError;
use super::json::MAX_NESTING;

/// Attributes of one element, and namespace prefixes of one document. The parser compares each with every other, and
/// no engine prints a quarter as many.
const MAX_NAMES: usize = 256;

/// The document that `text` begins with, and what follows it.
pub fn first(text: &str) -> Result<(Document<'_>, &str), ReadError> {
    let (document, rest) = text.split_at(end_of_root(text)?);
    let document = Document::parse(document).map_err(|error| match error {
        roxmltree::Error::DtdDetected => ReadError::NotAPlan,
        error => ReadError::Malformed(error.to_string()),
    })?;
    Ok((document, rest))
}

pub fn is(element: &Element, name: &str) -> bool {
    element.tag_name().name() == name
}

pub fn child<'a, 'x>(element: Element<'a, 'x>, name: &str) -> Option<Element<'a, 'x>> {
    element.children().find(|child| is(child, name))
}

pub fn number(element: Element, attribute: &str) -> Option<f64> {
    element.attribute(attribute)?.parse().ok().filter(|number: &f64| number.is_finite())
}

/// Follows the tags without parsing them, since the parser recurses.
fn end_of_root(text: &str) -> Result<usize, ReadError> {
    let (mut at, mut depth) = (0, 0_usize);
    let mut prefixes = HashSet::new();
    while let Some(start) = text[at..].find('<').map(|found| at + found) {
        let tag = &text[start..];
        let skipped =
            [("<!--", "-->"), ("<![CDATA[", "]]>"), ("<?", "?>")].into_iter().find(|(open, _)| tag.starts_with(open));
        let length = match skipped {
            Some((open, close)) => tag[open.len()..].find(close).map(|end| open.len() + end + close.len()),
            None if tag.starts_with("<!") => return Err(ReadError::NotAPlan),
            None => tag_length(tag, &mut prefixes)?,
        };
        let Some(length) = length else { break };
        at = start + length;
        if skipped.is_some() {
            continue;
        }
        depth = if tag.starts_with("</") {
            depth.saturating_sub(1)
        } else {
            depth + usize::from(!tag[..length].ends_with("/>"))
        };
        match depth {
            0 => return Ok(at),
            depth if depth > MAX_NESTING => return Err(ReadError::TooDeep),
            _ => {}
        }
    }
    Err(ReadError::Truncated("its XML is never closed".to_owned()))
}

/// The length of the tag that `text` begins with, if it ends. The namespaces that it declares go to `prefixes`.
fn tag_length<'a>(text: &'a str, prefixes: &mut HashSet<&'a str>) -> Result<Option<usize>, ReadError> {
    let mut rest = text;
    for _ in 0..=MAX_NAMES {
        let Some(at) = memchr::memchr3(b'>', b'"', b'\'', rest.as_bytes()) else { return Ok(None) };
        let (name, mark, after) = (&rest[..at], rest.as_bytes()[at], &rest[at + 1..]);
        if mark == b'>' {
            return Ok(Some(text.len() - after.len()));
        }
        prefixes.extend(name.rsplit_once(':').filter(|(start, _)| start.ends_with("xmlns")).map(|(_, prefix)| prefix));
        if prefixes.len() > MAX_NAMES {
            break;
        }
        let Some(end) = memchr::memchr(mark, after.as_bytes()) else { return Ok(None) };
        rest = &after[end + 1..];
    }
    Err(ReadError::Malformed(format!("its XML has an element with over {MAX_NAMES} attributes or namespaces")))
}
