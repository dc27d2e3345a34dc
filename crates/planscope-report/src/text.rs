//! Documents for a terminal.

use std::io::{self, Write};

use anstyle::{AnsiColor, Style};

use crate::document::{Block, Document, Item, Line, Table, Tone};

/// Columns by which a section's blocks are indented.
pub const SECTION_INDENT: usize = 2;

pub fn write(document: &Document, style: &crate::Style, out: &mut dyn Write) -> io::Result<()> {
    Terminal { out, width: style.width, colour: style.colour, indent: 0 }
        .blocks(document.blocks.iter().chain(&document.conclusion))
}

struct Terminal<'a> {
    out: &'a mut dyn Write,
    width: usize,
    colour: bool,
    indent: usize,
}

impl Terminal<'_> {
    fn blocks<'b>(&mut self, blocks: impl IntoIterator<Item = &'b Block>) -> io::Result<()> {
        let mut previous = None;
        for block in blocks.into_iter().filter(|block| !block.is_empty()) {
            let attached = matches!(block, Block::Paragraph(_) | Block::List(_));
            if previous.replace(block).is_some_and(|previous| !(attached && matches!(previous, Block::Heading(_)))) {
                writeln!(self.out)?;
            }
            self.block(block)?;
        }
        Ok(())
    }

    fn block(&mut self, block: &Block) -> io::Result<()> {
        match block {
            Block::Heading(line) => self.wrapped(line, Style::new().bold()),
            Block::Paragraph(line) => self.wrapped(line, Style::new()),
            Block::List(items) => self.list(items),
            Block::Table(table) => self.table(table),
            Block::Drawing(_, lines) => lines.iter().try_for_each(|line| self.line(line, Style::new())),
            Block::Section(title, blocks) => {
                self.wrapped(title, Style::new())?;
                let width = self.width.saturating_sub(SECTION_INDENT);
                Terminal { out: self.out, width, colour: self.colour, indent: self.indent + SECTION_INDENT }
                    .blocks(blocks)
            }
        }
    }

    fn list(&mut self, items: &[Item]) -> io::Result<()> {
        // One long label must leave the other sentences their room.
        let margin = items.iter().map(|item| item.label.width()).max().unwrap_or_default().min(self.width / 3) + 2;
        for item in items {
            let mut label = item.label.clone();
            if label.width() >= margin {
                self.wrapped(&std::mem::take(&mut label), Style::new())?;
            }
            for piece in item.text.wrap(self.width.saturating_sub(margin)) {
                label.pad_to(margin);
                self.line(&std::mem::take(&mut label).then(&piece), Style::new())?;
            }
        }
        Ok(())
    }

    fn table(&mut self, table: &Table) -> io::Result<()> {
        let shown = table.fit(self.width);
        let titles = table.titles();
        let mut lines = std::iter::once(&titles).chain(&table.rows).flat_map(|row| table.lay_out(row, &shown));
        lines.try_for_each(|line| self.wrapped(&line, Style::new()))
    }

    fn wrapped(&mut self, line: &Line, base: Style) -> io::Result<()> {
        line.wrap(self.width).iter().try_for_each(|piece| self.line(piece, base))
    }

    fn line(&mut self, line: &Line, base: Style) -> io::Result<()> {
        write!(self.out, "{:1$}", "", if line.is_empty() { 0 } else { self.indent })?;
        for (tone, text) in line.trimmed_spans() {
            let style = if self.colour { style(tone, base) } else { Style::new() };
            write!(self.out, "{style}{text}{style:#}")?;
        }
        writeln!(self.out)
    }
}

/// Only the basic colours, which the terminal's own theme keeps legible on light and on dark.
fn style(tone: Tone, base: Style) -> Style {
    let coloured = |colour: AnsiColor| base.fg_color(Some(colour.into()));
    match tone {
        Tone::Plain => base,
        Tone::Strong => base.bold(),
        Tone::Dim => Style::new().dimmed(),
        Tone::Bad => coloured(AnsiColor::Red),
        Tone::Warn => coloured(AnsiColor::Yellow),
        Tone::Good => coloured(AnsiColor::Green),
        Tone::Name => coloured(AnsiColor::Cyan),
        Tone::Index => coloured(AnsiColor::Magenta),
    }
}
