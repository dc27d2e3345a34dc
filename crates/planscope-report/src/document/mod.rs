//! What a report says, apart from how it looks. A view builds a [`Document`]; text and Markdown each draw any.

mod line;
mod table;

pub use line::{Line, Tone, is_unprintable, printable, width};
pub use table::{Column, Table};

#[derive(Debug, Default)]
pub struct Document {
    pub blocks: Vec<Block>,
    /// The outcome in a few lines. A terminal shows it last, next to the prompt; a page shows it first.
    pub conclusion: Vec<Block>,
}

#[derive(Debug)]
pub enum Block {
    Heading(Line),
    Paragraph(Line),
    /// Sentences, each after a short label.
    List(Vec<Item>),
    Table(Table),
    /// Lines that keep their layout, such as a tree or SQL, and the language that Markdown colours them as.
    Drawing(&'static str, Vec<Line>),
    /// Detail under a title, which a page folds away.
    Section(Line, Vec<Block>),
}

#[derive(Debug)]
pub struct Item {
    pub label: Line,
    pub text: Line,
}

impl Item {
    pub fn new(label: impl Into<Line>, text: impl Into<Line>) -> Self {
        Self { label: label.into(), text: text.into() }
    }
}

impl Block {
    /// Whether there is nothing to draw, which lets a view add a list or a table without looking at it.
    pub fn is_empty(&self) -> bool {
        match self {
            Self::Heading(line) | Self::Paragraph(line) => line.is_empty(),
            Self::List(items) => items.is_empty(),
            Self::Table(table) => table.rows.is_empty(),
            Self::Drawing(_, lines) => lines.is_empty(),
            Self::Section(_, blocks) => blocks.iter().all(Self::is_empty),
        }
    }
}

impl Document {
    /// The text of the first heading.
    pub fn title(&self) -> &str {
        let mut blocks = self.conclusion.iter().chain(&self.blocks);
        blocks
            .find_map(|block| if let Block::Heading(line) = block { Some(line.text()) } else { None })
            .unwrap_or("Report")
    }
}

impl From<Vec<Block>> for Document {
    fn from(blocks: Vec<Block>) -> Self {
        Self { blocks, conclusion: Vec::new() }
    }
}
