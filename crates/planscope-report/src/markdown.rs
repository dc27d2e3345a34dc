//! Documents as GitHub's Markdown, conclusion first and details folded.

use std::io::{self, Write};

use crate::document::{Block, Document, Item, Line, Table, Tone};

/// Bytes that fit in a GitHub comment, whose limit is 65,536 characters, with room for a marker and a closing note.
pub const COMMENT_BYTES: usize = 64_000;

/// Columns that a code block in a GitHub comment shows without scrolling.
pub const WIDTH: usize = 100;

/// Writes as much of the document as fits in `limit` bytes, and says so if that is not all.
pub fn write(document: &Document, limit: usize, out: &mut dyn Write) -> io::Result<()> {
    let mut page = Page { text: String::new(), limit, cut: false };
    page.blocks(&document.conclusion);
    page.blocks(&document.blocks);
    if page.cut {
        page.text += "_Some of this report is left out to fit in a comment. `--format html` has all of it._";
    }
    writeln!(out, "{}", page.text.trim_end())
}

struct Page {
    text: String,
    limit: usize,
    cut: bool,
}

impl Page {
    fn room(&self) -> usize {
        self.limit.saturating_sub(self.text.len())
    }

    fn blocks(&mut self, blocks: &[Block]) {
        for block in blocks.iter().filter(|block| !block.is_empty()) {
            let text = self.block(block);
            if text.len() + 2 > self.room() {
                self.cut = true;
            } else if !text.is_empty() {
                self.text += text.trim_end();
                self.text += "\n\n";
            }
        }
    }

    fn block(&mut self, block: &Block) -> String {
        match block {
            Block::Heading(line) => format!("### {}", inline(line)),
            Block::Paragraph(line) => inline(line),
            Block::List(items) => self.some_of(items.iter().map(item)),
            Block::Table(table) => self.some_of(table_lines(table)),
            Block::Drawing(language, lines) => fenced(language, lines),
            Block::Section(title, blocks) => self.folded(title, blocks),
        }
    }

    /// The lines that fit in half of the room, which leaves the other half for what explains them.
    fn some_of(&mut self, lines: impl Iterator<Item = String>) -> String {
        let mut text = String::new();
        for line in lines {
            if text.len() + line.len() > self.room() / 2 {
                self.cut = true;
                break;
            }
            text += &line;
            text.push('\n');
        }
        text
    }

    fn folded(&mut self, title: &Line, blocks: &[Block]) -> String {
        const CLOSE: &str = "</details>";
        let open = format!("<details><summary>{}</summary>\n\n", html(title));
        let limit = self.room().saturating_sub(open.len() + CLOSE.len() + 2);
        let mut inside = Self { text: String::new(), limit, cut: false };
        inside.blocks(blocks);
        self.cut |= inside.cut;
        if inside.text.is_empty() { String::new() } else { open + &inside.text + CLOSE }
    }
}

fn item(item: &Item) -> String {
    let label = item.label.spans().fold(Line::default(), |label, (tone, text)| {
        label.with(if tone == Tone::Name { Tone::Name } else { Tone::Strong }, text)
    });
    let separator = if label.is_empty() { "" } else { ": " };
    format!("- {}{separator}{}", inline(&label), inline(&item.text))
}

fn table_lines(table: &Table) -> impl Iterator<Item = String> {
    let row = |cells: Vec<String>| format!("| {} |", cells.join(" | "));
    let titles = row(table.titles().iter().map(inline).collect());
    let rule = row(table.columns.iter().map(|column| if column.numeric { "--:" } else { ":--" }.into()).collect());
    let rows = table.rows.iter().map(move |cells| row(cells.iter().map(inline).collect()));
    std::iter::once(format!("{titles}\n{rule}")).chain(rows)
}

/// A code block whose fence is longer than any run of backticks inside it.
fn fenced(language: &str, lines: &[Line]) -> String {
    let body = lines.iter().map(|line| line.text().trim_end()).collect::<Vec<_>>().join("\n");
    let longest = body.split(|c| c != '`').map(str::len).max().unwrap_or_default();
    let fence = "`".repeat(3.max(longest + 1));
    format!("{fence}{language}\n{body}\n{fence}")
}

fn inline(line: &Line) -> String {
    let mut out = String::new();
    for (tone, text) in line.trimmed_spans() {
        let text = if out.is_empty() { text.trim_start() } else { text };
        let word = |c: char| c.is_alphanumeric();
        match tone {
            // Inside a code span these could not be escaped, and two spans side by side would read as one fence.
            Tone::Name | Tone::Index if !text.contains(['`', '|']) && !text.is_empty() && !out.ends_with('`') => {
                out += &format!("`{text}`");
            }
            Tone::Strong if text.starts_with(word) && text.ends_with(word) => {
                out += "**";
                escape(text, &mut out);
                out += "**";
            }
            _ => escape(text, &mut out),
        }
    }
    out
}

/// Appends `text` so that it starts no markup, link, formula or mention.
fn escape(text: &str, out: &mut String) {
    for (at, c) in text.char_indices() {
        let rest = &text[at + c.len_utf8()..];
        let special = match c {
            '\\' | '`' | '*' | '[' | ']' | '<' | '>' | '|' | '&' | '~' | '#' | '$' => true,
            '_' => !(out.ends_with(char::is_alphanumeric) && rest.starts_with(char::is_alphanumeric)),
            ':' => rest.starts_with("//"),
            '-' | '+' | '=' => out.is_empty() && !rest.starts_with(|c: char| c.is_ascii_digit()),
            '.' | ')' => rest.starts_with(' ') && out.bytes().all(|byte| byte.is_ascii_digit()),
            _ => false,
        };
        if special {
            out.push('\\');
        }
        out.push(c);
        if c == '@' {
            out.push_str(WORD_JOINER);
        }
    }
}

/// GitHub finds mentions after it has removed backslashes, so only an invisible character keeps `@name` from being one.
const WORD_JOINER: &str = "&#8288;";

/// A line for the inside of an HTML tag, where Markdown is not read.
fn html(line: &Line) -> String {
    let span = |(tone, text): (Tone, &str)| {
        let text = text.replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;");
        match tone {
            Tone::Name | Tone::Index => format!("<code>{text}</code>"),
            _ => text.replace('@', &format!("@{WORD_JOINER}")),
        }
    };
    line.spans().map(span).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn text_starts_no_markup() {
        for (text, escaped) in [
            ("customers_email _x_", r"customers_email \_x\_"),
            ("- [a](http://b) <i> @me", r"\- \[a\](http\://b) \<i\> @&#8288;me"),
            ("    1. a|b", r"1\. a\|b"),
            ("+12%", "+12%"),
        ] {
            assert_eq!(inline(&text.into()), escaped);
        }
        assert_eq!(inline(&Tone::Name.of("a`|b")), r"a\`\|b");
        assert_eq!(fenced("text", &["````".into()]), "`````text\n````\n`````");
    }
}
