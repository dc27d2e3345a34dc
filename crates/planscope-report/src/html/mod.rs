//! One self-contained page that works offline. Templates escape all text; a little script adds the interaction.

mod chart;
mod document;
mod drawing;
mod inspector;
mod overview;
mod packed;
mod plan;
mod query;
mod series;
mod trend;

use askama::Template;

use crate::document::{Document, is_unprintable};
use document::blocks;
pub use overview::comparison;
pub use plan::{plan, plans};
pub use query::query;
pub use series::{history, sweep};

const STYLES: &str = concat!(
    include_str!("../../assets/page.css"),
    include_str!("../../assets/overview.css"),
    include_str!("../../assets/series.css"),
    include_str!("../../assets/tree.css"),
);

const SCRIPTS: &str = concat!(
    include_str!("../../assets/tree.js"),
    include_str!("../../assets/table.js"),
    include_str!("../../assets/page.js"),
);

/// Markup that a template made, and so the only text that another template takes in unescaped.
#[derive(Default)]
pub struct Html(String);

impl Html {
    /// Also drops the characters that could steer a terminal, since a page may be printed to one.
    fn of(template: &impl Template) -> Self {
        // A template fails only if a value's `Display` does, and none of ours can.
        let mut markup = template.render().unwrap_or_default();
        let unwanted = |c: char| is_unprintable(c) && !matches!(c, '\n' | '\t');
        if markup.contains(unwanted) {
            markup = markup.replace('\r', "").replace(unwanted, "\u{fffd}");
        }
        Self(markup)
    }
}

impl std::fmt::Display for Html {
    fn fmt(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
        out.write_str(&self.0)
    }
}

impl askama::filters::HtmlSafe for Html {}

#[derive(Template)]
#[template(path = "page.html")]
pub struct Page {
    title: String,
    /// The first is shown when the page opens, and each of the others when its link is followed.
    views: Vec<Html>,
}

#[derive(Template)]
#[template(path = "frame.html")]
struct Frame {
    title: String,
    page: String,
}

impl Page {
    /// Any document, in the style of the other pages.
    pub fn of_document(document: &Document) -> Self {
        Self { title: document.title().to_owned(), views: vec![document::view(document)] }
    }

    pub fn write(&self, out: &mut dyn std::io::Write) -> std::io::Result<()> {
        self.write_into(out)?;
        writeln!(out)
    }

    /// The page inside a frame, so that its styles, ids and keys stay apart from those of the notebook around it.
    pub fn framed(self) -> String {
        Html::of(&Frame { page: self.to_string(), title: self.title }).0
    }
}

/// The part of a link after `#` that names a query. It needs no escaping, and no two ids share one.
fn anchor(id: &str) -> String {
    let spell = |byte: u8| match byte {
        b'-' | b'.' | b'_' | b'/' | b'0'..=b'9' | b'A'..=b'Z' | b'a'..=b'z' => char::from(byte).to_string(),
        _ => format!("~{byte:02x}"),
    };
    "query/".to_owned() + &id.bytes().map(spell).collect::<String>()
}
