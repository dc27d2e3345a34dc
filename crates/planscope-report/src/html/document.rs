//! A document's blocks as HTML.

use askama::Template;

use super::Html;
use crate::document::{Block, Document};

#[derive(Template)]
#[template(path = "blocks.html", whitespace = "minimize")]
struct Blocks<'a> {
    blocks: &'a [Block],
}

#[derive(Template)]
#[template(path = "document.html")]
struct View<'a> {
    document: &'a Document,
}

pub fn blocks(blocks: &[Block]) -> Html {
    Html::of(&Blocks { blocks })
}

pub fn view(document: &Document) -> Html {
    Html::of(&View { document })
}
