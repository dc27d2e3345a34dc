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

use planscope_core::compare::KeepPlans;
use planscope_core::{QueryComparison, Verdict};

use crate::Style;
use crate::text::SECTION_INDENT;

impl Style {
    /// Whether a comparison shows this query's plans.
    pub(crate) fn shows_plans(&self, query: &QueryComparison) -> bool {
        let is_changed = query.verdict != Verdict::Unchanged;
        query.detail.is_some() && (self.plans == KeepPlans::All || self.plans == KeepPlans::Changed && is_changed)
    }

    /// The style for what is drawn inside a section.
    fn indented(&self) -> Self {
        Self { width: self.width.saturating_sub(SECTION_INDENT), ..self.clone() }
    }
}
