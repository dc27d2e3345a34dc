//! What each report says, as a [`Document`](crate::document::Document) that text and Markdown both draw.

pub mod advice;
pub mod comparison;
pub mod history;
pub mod plan;
pub mod platforms;
pub mod query;
pub mod run;
pub mod sweep;
pub mod track;
pub mod whatif;

use crate::Style;
use crate::text::SECTION_INDENT;

impl Style {
    /// The style for what is drawn inside a section.
    fn indented(&self) -> Self {
        Self { width: self.width.saturating_sub(SECTION_INDENT), ..self.clone() }
    }
}
