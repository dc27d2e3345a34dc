//! XML as deep as a plan can be, and no deeper.

use roxmltree::Document;
pub use roxmltree::Node as Element;

use super::ReadError;
use super::json::MAX_NESTING;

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
    while let Some(start) = text[at..].find('<').map(|found| at + found) {
        let tag = &text[start..];
        let skipped =
            [("<!--", "-->"), ("<![CDATA[", "]]>"), ("<?", "?>")].into_iter().find(|(open, _)| tag.starts_with(open));
        let length = match skipped {
            Some((_, close)) => tag.find(close).map(|end| end + close.len()),
            None if tag.starts_with("<!") => return Err(ReadError::NotAPlan),
            None => tag_length(tag),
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

fn tag_length(tag: &str) -> Option<usize> {
    let mut quote = None;
    let end = tag.bytes().position(|byte| {
        quote = match quote {
            Some(open) => quote.filter(|_| byte != open),
            None => matches!(byte, b'"' | b'\'').then_some(byte),
        };
        quote.is_none() && byte == b'>'
    })?;
    Some(end + 1)
}
