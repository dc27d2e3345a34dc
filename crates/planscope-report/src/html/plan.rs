//! The page for a plan, or for several.

use askama::Template;
use planscope_core::Plan;

use super::drawing::Drawing;
use super::{Html, Page, anchor, inspector};
use crate::document::Line;
use crate::tree::Outline;
use crate::views::plan::{heading, totals};

#[derive(Template)]
#[template(path = "plan.html", whitespace = "minimize")]
struct View<'a> {
    /// Absent when the plan is alone on its page.
    anchor: Option<String>,
    heading: Line,
    totals: Vec<(&'static str, String)>,
    sql: Option<&'a str>,
    findings: Vec<Note>,
    trees: Html,
    raw: &'a str,
}

/// A numbered sentence that selects the nodes it is about: for each plan, their positions.
pub struct Note {
    pub message: String,
    pub nodes: Vec<Vec<usize>>,
}

/// One tree, or two with the links between them.
#[derive(Template)]
#[template(path = "trees.html", whitespace = "minimize")]
pub struct Trees {
    pub trees: Vec<Html>,
    pub sheets: Vec<Html>,
}

#[derive(Template)]
#[template(path = "plans.html", whitespace = "minimize")]
struct Index<'a> {
    title: &'a str,
    plans: &'a [(String, Plan)],
}

pub fn plan(plan: &Plan) -> Page {
    Page { title: heading("", plan).text().to_owned(), views: vec![view(None, plan)] }
}

pub fn plans(plans: &[(String, Plan)]) -> Page {
    let title = crate::words::number::counted(plans.len(), "plan");
    let index = Html::of(&Index { title: &title, plans });
    Page { title, views: super::packed::after(index, plans, |(id, plan)| (anchor(id), view(Some(id), plan))) }
}

fn view(id: Option<&str>, plan: &Plan) -> Html {
    let findings = plan.findings();
    let concerned: Vec<_> = findings.iter().map(|finding| vec![finding.node]).collect();
    Html::of(&View {
        anchor: id.map(anchor),
        heading: heading(id.unwrap_or_default(), plan),
        totals: totals(plan),
        sql: plan.sql.as_deref(),
        findings: findings.into_iter().map(|it| Note { message: it.message, nodes: vec![vec![it.node]] }).collect(),
        trees: alone(plan, "Plan", &concerned),
        raw: &plan.raw,
    })
}

/// One plan's tree, with a sheet for each node.
pub fn alone(plan: &Plan, title: &str, concerned: &[Vec<usize>]) -> Html {
    let outline = Outline::new(plan);
    Html::of(&Trees {
        trees: vec![Drawing::new(&outline, None, concerned).render(title)],
        sheets: (0..outline.entries.len()).map(|at| inspector::sheet(&[(&outline, Some(at))])).collect(),
    })
}
