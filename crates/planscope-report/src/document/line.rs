//! One line of styled text. Nothing that goes into it can steer a terminal.

use std::borrow::Cow;
use std::ops::Range;

use textwrap::core::Word;
use textwrap::{Options, WordSeparator, WordSplitter};

/// Bytes of a phrase that is kept on one line. Longer ones would leave the line before them half empty.
const PHRASE_BYTES: usize = 32;

/// What a piece of text is, which each format shows in its own way.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, strum::Display)]
#[strum(serialize_all = "lowercase")]
pub enum Tone {
    #[default]
    Plain,
    Strong,
    Dim,
    Bad,
    Warn,
    Good,
    /// The name of a query, table or file, or a piece of SQL.
    Name,
    Index,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Line {
    text: String,
    /// Where each run of one tone ends.
    runs: Vec<(usize, Tone)>,
}

impl Tone {
    pub fn of(self, text: impl AsRef<str>) -> Line {
        Line::default().with(self, text)
    }
}

impl Line {
    pub fn push(&mut self, tone: Tone, text: impl AsRef<str>) {
        self.push_printable(tone, &printable(text.as_ref()));
    }

    fn push_printable(&mut self, tone: Tone, text: &str) {
        if text.is_empty() {
            return;
        }
        self.text.push_str(text);
        match self.runs.last_mut() {
            Some((end, last)) if *last == tone => *end = self.text.len(),
            _ => self.runs.push((self.text.len(), tone)),
        }
    }

    pub fn with(mut self, tone: Tone, text: impl AsRef<str>) -> Self {
        self.push(tone, text);
        self
    }

    pub fn plain(self, text: impl AsRef<str>) -> Self {
        self.with(Tone::Plain, text)
    }

    pub fn append(&mut self, other: &Self) {
        other.spans().for_each(|(tone, text)| self.push_printable(tone, text));
    }

    pub fn then(mut self, other: &Self) -> Self {
        self.append(other);
        self
    }

    /// The parts that are not empty, with a dot between them.
    pub fn dotted(parts: impl IntoIterator<Item = impl Into<Self>>) -> Self {
        let parts = parts.into_iter().map(Into::into).filter(|part: &Self| !part.is_empty());
        parts.reduce(|all, part| all.with(Tone::Dim, " · ").then(&part)).unwrap_or_default()
    }

    /// Adds spaces until the line is `width` columns wide.
    pub fn pad_to(&mut self, width: usize) {
        self.push_printable(Tone::Plain, &" ".repeat(width.saturating_sub(self.width())));
    }

    pub fn text(&self) -> &str {
        &self.text
    }

    pub fn is_empty(&self) -> bool {
        self.text.is_empty()
    }

    pub fn width(&self) -> usize {
        width(&self.text)
    }

    pub fn spans(&self) -> impl Iterator<Item = (Tone, &str)> {
        self.spans_in(0..self.text.len())
    }

    /// The line without the spaces at its end.
    pub fn trimmed_spans(&self) -> impl Iterator<Item = (Tone, &str)> {
        self.spans_in(0..self.text.trim_end().len())
    }

    fn spans_in(&self, range: Range<usize>) -> impl Iterator<Item = (Tone, &str)> {
        let mut start = range.start;
        self.runs.iter().filter_map(move |&(end, tone)| {
            let end = end.min(range.end);
            (start < end).then(|| (tone, &self.text[std::mem::replace(&mut start, end)..end]))
        })
    }

    /// The line's first words, as many as fit `width`.
    pub fn cut(&self, width: usize) -> Self {
        if self.width() <= width {
            self.clone()
        } else {
            self.wrap(width.saturating_sub(1)).swap_remove(0).plain("…")
        }
    }

    /// Breaks the line between words, so that each piece fits `width`.
    pub fn wrap(&self, width: usize) -> Vec<Self> {
        if self.width() <= width {
            return vec![self.clone()];
        }
        let separator = if width > PHRASE_BYTES { WordSeparator::Custom(phrases) } else { WordSeparator::AsciiSpace };
        let options = Options::new(width.max(1)).word_separator(separator).word_splitter(WordSplitter::NoHyphenation);
        let mut end = 0;
        let cut = |piece: &Cow<str>| {
            let start = end + self.text[end..].find(piece.as_ref()).unwrap_or_default();
            end = start + piece.len();
            self.spans_in(start..end).fold(Self::default(), |line, (tone, text)| line.with(tone, text))
        };
        textwrap::wrap(&self.text, options).iter().map(cut).collect()
    }
}

impl<T: AsRef<str>> From<T> for Line {
    fn from(text: T) -> Self {
        Tone::Plain.of(text)
    }
}

/// The words of `text`, where a short phrase in brackets or between dots counts as one.
fn phrases(text: &str) -> Box<dyn Iterator<Item = Word<'_>> + '_> {
    let mut at = 0;
    Box::new(std::iter::from_fn(move || {
        let rest = text.get(at..).filter(|rest| !rest.is_empty())?;
        let near = &rest[..rest.floor_char_boundary(PHRASE_BYTES)];
        let phrase = if text[..at].ends_with("· ") {
            near.find(" ·").or((near == rest).then_some(rest.len()))
        } else {
            near.find(')').filter(|_| rest.starts_with('('))
        };
        let word_end = |from: usize| from + rest[from..].find(' ').unwrap_or(rest.len() - from);
        let end = word_end(phrase.unwrap_or_default());
        let end = if rest[end..].starts_with(" · ") { word_end(end + 1) } else { end };
        let length = rest.len() - rest[end..].trim_start_matches(' ').len();
        at += length;
        Some(Word::from(&rest[..length]))
    }))
}

/// The columns that printable text fills.
pub fn width(text: &str) -> usize {
    if text.is_ascii() { text.len() } else { textwrap::core::display_width(text) }
}

/// Whether a character moves the cursor, begins an escape sequence, reorders the text around it, or is barred from XML.
pub fn is_unprintable(c: char) -> bool {
    c.is_control() || matches!(c, '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}' | '\u{fffe}' | '\u{ffff}')
}

/// `text` on one line, with a visible stand-in for each character that cannot be printed.
pub fn printable(text: &str) -> Cow<'_, str> {
    if text.bytes().all(|byte| matches!(byte, b' '..=b'~')) || !text.contains(is_unprintable) {
        return text.into();
    }
    let stand_in = |c: char| if c.is_whitespace() { ' ' } else { char::REPLACEMENT_CHARACTER };
    text.chars().map(|c| if is_unprintable(c) { stand_in(c) } else { c }).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn wrapping_keeps_each_word_in_its_tone() {
        let lines = Tone::Strong.of("Seq Scan").plain(" on ").with(Tone::Name, "größere Tabelle").wrap(12);
        let spans: Vec<Vec<_>> = lines.iter().map(|line| line.spans().collect()).collect();
        assert_eq!(
            spans,
            [
                vec![(Tone::Strong, "Seq Scan"), (Tone::Plain, " on")],
                vec![(Tone::Name, "größere")],
                vec![(Tone::Name, "Tabelle")]
            ]
        );
    }

    #[test]
    fn control_characters_get_a_stand_in() {
        assert_eq!(printable("a\x1b[2J\nb\u{9b}\u{202e}"), "a�[2J b��");
    }
}
