//! Keeps a page on thousands of queries quick to open: most views travel compressed, and are unpacked when visited.

use askama::Template;
use base64::prelude::{BASE64_STANDARD, Engine};
use planscope_core::limits::with_deep_stack;
use rayon::prelude::*;

use super::Html;

/// Views that stay plain HTML, which reads without scripts. It covers TPC-H, and the worst queries of any report.
const PLAIN_VIEWS: usize = 32;

/// Markup repeats itself so much that a higher level saves little, and takes several times as long.
const COMPRESSION_LEVEL: u8 = 3;

#[derive(Template)]
#[template(
    ext = "html",
    source = r#"<section class="view" id="{{ anchor }}" data-packed="{{ data|safe }}" hidden></section>"#
)]
struct Packed {
    anchor: String,
    data: String,
}

/// The `first` view, then one for each item, of which `view` gives the anchor and the markup.
pub fn after<T: Sync>(first: Html, items: &[T], view: impl Fn(&T) -> (String, Html) + Sync) -> Vec<Html> {
    let pack = |(anchor, markup): (String, Html)| {
        let compressed = miniz_oxide::deflate::compress_to_vec_zlib(markup.0.as_bytes(), COMPRESSION_LEVEL);
        Html::of(&Packed { anchor, data: BASE64_STANDARD.encode(compressed) })
    };
    let (plain, rest) = items.split_at(items.len().min(PLAIN_VIEWS));
    let mut views: Vec<_> = std::iter::once(first).chain(plain.iter().map(|item| view(item).1)).collect();
    if !rest.is_empty() {
        views.par_extend(rest.par_iter().map(|item| with_deep_stack(|| pack(view(item)))));
    }
    views
}
