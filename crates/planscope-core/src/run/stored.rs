//! A plan inside a run, which is built only when somebody looks at it.

use std::borrow::Cow;
use std::collections::HashMap;
use std::ops::Range;

use serde::ser::Error;
use serde::{Deserialize, Deserializer, Serialize, Serializer};
use serde_json::value::RawValue;

use super::RunError;
use super::outline::{Fetch, Outline};
use crate::plan::{Plan, PlanDocument};
use crate::read::{self, READER_VERSION, json};

/// A plan that was just captured, or one that is still the JSON of a run file.
#[derive(Clone)]
pub struct StoredPlan(Form);

#[derive(Clone)]
enum Form {
    Built(Box<Plan>),
    Json(Box<RawValue>),
    InFile(InFile),
}

/// JSON that was left in its file.
#[derive(Clone)]
pub(super) struct InFile {
    pub fetch: Fetch,
    pub bytes: Range<u64>,
    pub writer: Writer,
}

#[derive(Clone, Copy)]
pub(super) enum Writer {
    Planscope { tree_bytes: Option<usize> },
    Benchbox,
}

impl InFile {
    /// The first bytes, or all.
    fn read(&self, length: Option<usize>) -> Result<String, serde_json::Error> {
        let Range { start, end } = self.bytes;
        (self.fetch)(start..length.map_or(end, |length| start + length as u64)).map_err(serde_json::Error::io)
    }
}

#[derive(Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema), schemars(rename = "StoredPlan"))]
pub(super) struct Written<'a> {
    reader_version: u32,
    #[serde(flatten)]
    document: PlanDocument<'a>,
}

#[derive(Deserialize)]
struct Version {
    #[serde(default)]
    reader_version: u32,
}

impl StoredPlan {
    /// The plan, if it was just captured.
    pub(super) fn captured_mut(&mut self) -> Option<&mut Plan> {
        if let Form::Built(plan) = &mut self.0 { Some(plan) } else { None }
    }

    /// Replaces a plan that is only its number in `outline`.
    pub(super) fn find_in(&mut self, outline: &Outline) {
        if let Form::Json(json) = &self.0
            && let Some(plan) = outline.plan(json.get())
        {
            *self = plan.into();
        }
    }

    /// The plan. One that an older reader made is read again from its raw EXPLAIN.
    pub fn load(&self) -> Result<Cow<'_, Plan>, RunError> {
        self.build(true)
    }

    /// The plan, perhaps without its raw EXPLAIN, which is most of its bytes.
    pub fn load_tree(&self) -> Result<Cow<'_, Plan>, RunError> {
        self.build(false)
    }

    fn build(&self, with_raw: bool) -> Result<Cow<'_, Plan>, RunError> {
        Ok(Cow::Owned(match &self.0 {
            Form::Built(plan) => return Ok(Cow::Borrowed(plan)),
            Form::Json(json) => match (!with_raw).then(|| tree_bytes(json.get().as_bytes())).flatten() {
                Some(length) => parse_tree(&json.get()[..length])?,
                None => parse_whole(json.get())?,
            },
            Form::InFile(file) => match file.writer {
                Writer::Planscope { tree_bytes: length @ Some(_) } if !with_raw => parse_tree(&file.read(length)?)?,
                Writer::Planscope { .. } => parse_whole(&file.read(None)?)?,
                Writer::Benchbox => read::benchbox::plan(&file.read(None)?)?,
            },
        }))
    }
}

/// planscope writes the reader's version first.
fn is_current(json: &[u8]) -> bool {
    json.starts_with(format!("{{\"reader_version\":{READER_VERSION},").as_bytes())
}

/// How much of a stored plan comes before its raw text, which is last. An older reader's plan needs that text.
pub(super) fn tree_bytes(json: &[u8]) -> Option<usize> {
    is_current(json).then(|| Some(memchr::memmem::find(json, b"]},\"raw\":\"")? + "]}".len()))?
}

fn parse_tree(start: &str) -> Result<Plan, RunError> {
    parse(&[start, "}"].concat())
}

fn parse_whole(text: &str) -> Result<Plan, RunError> {
    let plan = parse(text)?;
    let is_old = !is_current(text.as_bytes()) && json::deserialize::<Version>(text)?.reader_version < READER_VERSION;
    Ok(if is_old { read_again(plan) } else { plan })
}

impl std::fmt::Debug for StoredPlan {
    fn fmt(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
        self.load().fmt(out)
    }
}

fn parse(text: &str) -> Result<Plan, RunError> {
    read::check_count(text, "\"op\":")?;
    let plan = json::deserialize(text)?;
    read::check_size(&plan)?;
    Ok(plan)
}

/// Keeps what only the live session knew: its counters, and the tables behind aliases.
fn read_again(old: Plan) -> Plan {
    if old.platform == "sqlite" {
        return Plan { root: read::sqlite::read_again(&old).unwrap_or(old.root), ..old };
    }
    let Ok(mut new) = read::plan(&old.raw, Some(&old.platform)) else { return old };
    let by_alias: HashMap<_, _> = old.nodes().filter_map(|node| Some((node.alias.as_ref()?, node))).collect();
    new.root.for_each_mut(|node| {
        if node.alias.is_none()
            && let Some(known) = node.table.as_ref().and_then(|name| by_alias.get(name))
        {
            (node.table, node.schema, node.alias) = (known.table.clone(), known.schema.clone(), known.alias.clone());
        }
    });
    Plan { root: new.root, ..old }
}

impl From<Plan> for StoredPlan {
    fn from(plan: Plan) -> Self {
        Self(Form::Built(Box::new(plan)))
    }
}

impl From<InFile> for StoredPlan {
    fn from(plan: InFile) -> Self {
        Self(Form::InFile(plan))
    }
}

/// Writes the plan on one line, however the file around it is indented: indenting a tree takes quadratic space.
impl Serialize for StoredPlan {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        match &self.0 {
            Form::Json(json) => json.serialize(serializer),
            Form::InFile(file @ InFile { writer: Writer::Planscope { .. }, .. }) => {
                file.read(None).and_then(RawValue::from_string).map_err(S::Error::custom)?.serialize(serializer)
            }
            _ => {
                let plan = self.load().map_err(S::Error::custom)?;
                let written = Written { reader_version: READER_VERSION, document: plan.document() };
                serde_json::value::to_raw_value(&written).map_err(S::Error::custom)?.serialize(serializer)
            }
        }
    }
}

impl<'de> Deserialize<'de> for StoredPlan {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        Deserialize::deserialize(deserializer).map(|json| Self(Form::Json(json)))
    }
}
