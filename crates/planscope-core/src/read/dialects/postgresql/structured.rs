//! The JSON format, and the YAML and XML formats once they are values like it.

use std::borrow::Cow;

use super::PLATFORM;
use super::draft::{Buffers, Draft};
use super::title::Title;
use super::tree::Tree;
use crate::expr::unquote;
use crate::plan::Plan;
use crate::read::ReadError;
use crate::read::json::{self, Value};

/// ClickHouse and DataFusion borrowed `Plan` and `Node Type`, but not these.
const OWN_KEYS: &[&str] = &["Parallel Aware", "Total Cost", "Actual Loops"];

pub fn recognises(value: &Value) -> bool {
    json::items(value).first().and_then(root).is_some_and(|root| OWN_KEYS.iter().any(|key| field(root, key).is_some()))
}

pub fn read(value: &Value) -> Result<Vec<Plan>, ReadError> {
    let mut plans = Vec::new();
    for statement in json::items(value) {
        let Some(root) = root(statement) else { continue };
        // A draft is large, and moves whenever the list grows.
        let mut tree = Tree { drafts: Vec::with_capacity(32), ..Tree::default() };
        add(&mut tree, root, None, 0)?;
        for (key, value) in fields(statement).filter(|_| !std::ptr::eq(root, statement)) {
            statement_detail(&mut tree, key, value);
        }
        plans.push(tree.finish(PLATFORM));
    }
    Ok(plans)
}

/// The topmost operator, which people also paste without the object around it.
fn root<'v, 'a>(statement: &'v Value<'a>) -> Option<&'v Value<'a>> {
    [field(statement, "Plan"), Some(statement)].into_iter().flatten().find(|root| field(root, "Node Type").is_some())
}

fn fields<'v, 'a>(value: &'v Value<'a>) -> impl Iterator<Item = (&'v str, &'v Value<'a>)> {
    value.as_object().into_iter().flat_map(|object| object.iter())
}

pub fn field<'v, 'a>(value: &'v Value<'a>, key: &str) -> Option<&'v Value<'a>> {
    fields(value).find(|(name, _)| *name == key).map(|(_, value)| value)
}

fn word<'v>(value: &'v Value, key: &str) -> Option<&'v str> {
    field(value, key)?.as_str()
}

fn text<'v>(value: &'v Value) -> Cow<'v, str> {
    value.as_str().map_or_else(|| json::text(value).into(), Cow::from)
}

pub fn says_nothing(value: &Value) -> bool {
    value.as_bool() == Some(false) || value.as_str() == Some("false") || json::number(value) == Some(0.0)
}

fn statement_detail(tree: &mut Tree, key: &str, value: &Value) {
    match key {
        "Plan" => {}
        "Planning" => {
            field(value, "Planning Time").into_iter().for_each(|time| tree.detail("Planning Time", &text(time)))
        }
        "Serialization" => fields(value).for_each(|(key, count)| count_blocks(&mut tree.serialization, key, count)),
        "Settings" => {
            let settings: Vec<_> = fields(value).map(|(name, value)| format!("{name} = '{}'", text(value))).collect();
            tree.detail(key, &settings.join(", "));
        }
        _ => tree.detail(key, &text(value)),
    }
}

fn add(tree: &mut Tree, operator: &Value, parent: Option<usize>, depth: usize) -> Result<(), ReadError> {
    let (mut title, mut details) = (Title::default(), Vec::with_capacity(16));
    details.extend(fields(operator).filter(|(key, value)| !title.take(key, value)));
    let name = title.name().ok_or_else(|| ReadError::Malformed("an operator has no Node Type".into()))?;
    let mut draft = Draft::new(&name);
    draft.parent = parent;
    if let Some(target) = title.target.or(title.alias) {
        draft.target(title.schema, target, title.alias);
    }
    details.into_iter().for_each(|(key, value)| detail(&mut draft, key, value));
    if draft.loops.is_some() {
        note_spill(&mut draft, operator);
    }
    let at = tree.push(draft, depth)?;
    let mut children = field(operator, "Plans").map(json::items).unwrap_or_default().iter();
    children.try_for_each(|child| add(tree, child, Some(at), depth + 1))
}

fn detail(draft: &mut Draft, key: &str, value: &Value) {
    let number = || json::number(value).filter(|number| *number >= 0.0);
    match key {
        "Startup Cost" => draft.node.estimate.startup_cost = number(),
        "Total Cost" => draft.node.estimate.cost = number(),
        "Plan Rows" => draft.node.estimate.rows = number(),
        "Plan Width" => draft.node.estimate.width = number(),
        "Actual Total Time" => draft.time_ms = number(),
        "Actual Rows" => draft.rows = number().unwrap_or(0.0),
        "Actual Loops" => draft.loops = number(),
        // The text format leaves these out.
        "Plans" | "Parent Relationship" | "Actual Startup Time" => {}
        "Hash Buckets" | "Original Hash Buckets" | "Original Hash Batches" => {}
        // Version 12 quotes this one name.
        "Index Name" => draft.node.index = Some(unquote(&text(value)).into_owned()),
        "Subplan Name" => draft.subplan = Some(text(value).into_owned()),
        "Workers" => json::items(value).iter().for_each(|worker| note_spill(draft, worker)),
        "Grouping Sets" => {
            let lists = json::items(value).iter().flat_map(fields).filter(|(key, _)| key.ends_with(" Keys"));
            lists.flat_map(|(_, sets)| json::items(sets)).for_each(|keys| draft.detail("Group Key", &text(keys)));
        }
        _ if key.ends_with(" Blocks") && !key.ends_with("Heap Blocks") => {
            count_blocks(draft.buffers.get_or_insert_default(), key, value);
        }
        _ if key.ends_with("Filter") && !key.starts_with("Rows ") || !says_nothing(value) => {
            draft.detail(key, &text(value))
        }
        _ => {}
    }
}

fn count_blocks(buffers: &mut Buffers, key: &str, count: &Value) {
    let count = json::number(count).unwrap_or(0.0);
    if key.ends_with(" Hit Blocks") || key.ends_with(" Read Blocks") {
        buffers.touched += count;
    } else if key == "Temp Written Blocks" {
        buffers.temp_written += count;
    }
}

/// Looks at what an operator, or one of its workers, says about memory.
fn note_spill(draft: &mut Draft, process: &Value) {
    let number = |key| field(process, key).and_then(json::number);
    let on_disk = |kind, amount| word(process, kind).filter(|kind| *kind == "Disk").and_then(|_| number(amount));
    let batched = number("Hash Batches").or(number("HashAgg Batches")).filter(|&batches| batches > 1.0);
    let groups = ["Full-sort Groups", "Pre-sorted Groups"].into_iter().filter_map(|key| field(process, key));
    let peaks =
        groups.filter_map(|groups| json::number(field(field(groups, "Sort Space Disk")?, "Peak Sort Space Used")?));
    let spilled = on_disk("Sort Space Type", "Sort Space Used")
        .or_else(|| on_disk("Storage", "Maximum Storage"))
        .or_else(|| batched.map(|_| number("Disk Usage").unwrap_or(0.0)));
    spilled.into_iter().chain(peaks).for_each(|kilobytes| draft.spill(kilobytes));
}
