//! One query in depth.

use std::time::Duration;

use askama::Template;
use planscope_core::compare::{Change, Detail, Pair};
use planscope_core::{Plan, QueryComparison, Verdict};
use similar::{ChangeTag, TextDiff};

use super::drawing::Drawing;
use super::plan::{Note, Trees, alone};
use super::{Html, Page, anchor, blocks, inspector};
use crate::document::{Block, Line};
use crate::tree::{Marks, Outline};
use crate::views::query::{measures, similarity};
use crate::words::verdict;

/// After this long, the diff of two huge statements settles for a coarser answer.
const DIFF_PATIENCE: Duration = Duration::from_millis(200);

#[derive(Template)]
#[template(path = "query.html", whitespace = "minimize")]
struct View<'a> {
    query: &'a QueryComparison,
    /// Absent when the query is alone on its page.
    anchor: Option<String>,
    context: Line,
    premise: Html,
    faults: Html,
    changes: Vec<Note>,
    background: Html,
    figures: Html,
    sql: Vec<(ChangeTag, String)>,
    trees: Html,
    raw: Vec<(&'static str, &'a str)>,
}

/// `premise` says what was compared, where that is not two runs.
pub fn query(query: &QueryComparison, premise: &[Block]) -> Page {
    Page {
        title: verdict::outcome(query).text().to_owned(),
        views: vec![Html::of(&View { premise: blocks(premise), ..View::new(query) })],
    }
}

/// The query as one of a page's views, and its anchor.
pub fn view(query: &QueryComparison) -> (String, Html) {
    moment(query, anchor(&query.id), "")
}

/// The same for one of a series of comparisons, which `when` tells apart.
pub fn moment(query: &QueryComparison, anchor: String, when: &str) -> (String, Html) {
    let context = Line::dotted([when.into(), verdict::context(query)]);
    (anchor.clone(), Html::of(&View { anchor: Some(anchor), context, ..View::new(query) }))
}

impl<'a> View<'a> {
    fn new(query: &'a QueryComparison) -> Self {
        let changes: Vec<_> = verdict::sentences(query).iter().map(|group| note(group)).collect();
        let detail = query.detail.as_deref();
        let plans = detail.into_iter().flat_map(|it| [("Before", &it.plans.before), ("After", &it.plans.after)]);
        let raw = plans.filter_map(|(title, plan)| Some((title, plan.as_ref()?.raw.as_str())));
        let scores = query.similarity.iter().flat_map(similarity).collect();
        Self {
            query,
            anchor: None,
            context: verdict::context(query),
            premise: Html::default(),
            faults: blocks(&[Block::List(verdict::faults(query).collect())]),
            background: blocks(&[Block::List(verdict::background(query).collect())]),
            figures: blocks(&[Block::Table(measures(query)), Block::List(scores)]),
            sql: detail.map(|detail| sql(&detail.sql)).unwrap_or_default(),
            trees: detail.map(|detail| trees(query, detail, &changes)).unwrap_or_default(),
            raw: raw.filter(|(_, raw)| !raw.is_empty()).collect(),
            changes,
        }
    }

    fn sql_changed(&self) -> bool {
        self.sql.iter().any(|(tag, _)| *tag != ChangeTag::Equal)
    }
}

fn note(group: &[Change]) -> Note {
    let nodes = |side: fn(&Pair<Vec<usize>>) -> &Vec<usize>| {
        let mut nodes: Vec<_> = group.iter().flat_map(|change| side(&change.nodes)).copied().collect();
        nodes.sort_unstable();
        nodes.dedup();
        nodes
    };
    Note { message: group[0].message.clone(), nodes: vec![nodes(|it| &it.before), nodes(|it| &it.after)] }
}

/// The statement in pieces that were kept, deleted or inserted.
fn sql(sql: &Pair<String>) -> Vec<(ChangeTag, String)> {
    let (before, after) = (sql.before.trim(), sql.after.trim());
    if before == after || before.is_empty() || after.is_empty() {
        return Some(before.max(after))
            .filter(|sql| !sql.is_empty())
            .map(|sql| (ChangeTag::Equal, sql.into()))
            .into_iter()
            .collect();
    }
    let mut pieces: Vec<(ChangeTag, String)> = Vec::new();
    for change in TextDiff::configure().timeout(DIFF_PATIENCE).diff_words(before, after).iter_all_changes() {
        match pieces.last_mut() {
            Some((tag, text)) if *tag == change.tag() => text.push_str(change.value()),
            _ => pieces.push((change.tag(), change.value().to_owned())),
        }
    }
    pieces
}

fn trees(query: &QueryComparison, detail: &Detail, changes: &[Note]) -> Html {
    let unchanged = query.verdict == Verdict::Unchanged && changes.is_empty();
    match (&detail.plans.before, &detail.plans.after) {
        (Some(_), Some(after)) if unchanged => alone(after, "The plan, before and after", &[]),
        (Some(before), Some(after)) => side_by_side(Pair { before, after }, query, detail, changes),
        (Some(before), None) => alone(before, "Before", &[]),
        (None, Some(after)) => alone(after, "After", &[]),
        (None, None) => Html::default(),
    }
}

fn side_by_side(plans: Pair<&Plan>, query: &QueryComparison, detail: &Detail, changes: &[Note]) -> Html {
    let Pair { before: old, after: new } = &plans.map(Outline::new);
    let marks = Marks::new(Pair { before: old, after: new }, &detail.pairs, &query.changes);
    let concerned = |side: usize| changes.iter().map(|note| note.nodes[side].clone()).collect::<Vec<_>>();
    let drawings = Drawing::pair(
        Drawing::new(old, Some(&marks.before), &concerned(0)),
        Drawing::new(new, Some(&marks.after), &concerned(1)),
    );
    let kept = marks.before.partners.iter().enumerate().map(|(at, partner)| (Some(at), *partner));
    let added = marks.after.partners.iter().enumerate().filter(|(_, partner)| partner.is_none());
    let nodes = kept.chain(added.map(|(at, _)| (None, Some(at))));
    Html::of(&Trees {
        trees: vec![drawings.before.render("Before"), drawings.after.render("After")],
        sheets: nodes.map(|(before, after)| inspector::sheet(&[(old, before), (new, after)])).collect(),
    })
}
