//! A plan inside a run, which is built only when somebody looks at it.

use std::borrow::Cow;
use std::collections::HashMap;
use std::sync::Arc;

use serde::{Deserialize, Deserializer, Serialize, Serializer};
use serde_json::value::RawValue;

use super::RunError;
use crate::plan::PlanDocument;
use crate::read::{self, READER_VERSION, json};
use crate::{Plan, limits};

/// A plan that was just captured, or one that is still the JSON of a run file.
#[derive(Clone)]
pub struct StoredPlan(Form);

#[derive(Clone)]
enum Form {
    Built(Box<Plan>),
    Json(Box<RawValue>),
    /// JSON that was left in its file.
    Deferred(Arc<dyn Fn() -> std::io::Result<String> + Send + Sync>),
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

    /// Replaces a plan that is only a number, as [`Run::from_lines`](super::Run::from_lines) leaves them.
    pub(super) fn defer<F>(&mut self, numbered: impl FnOnce(usize) -> Option<F>)
    where
        F: Fn() -> std::io::Result<String> + Send + Sync + 'static,
    {
        if let Form::Json(json) = &self.0
            && let Some(fetch) = json.get().parse().ok().and_then(numbered)
        {
            self.0 = Form::Deferred(Arc::new(fetch));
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
        let text = match &self.0 {
            Form::Built(plan) => return Ok(Cow::Borrowed(plan)),
            Form::Json(json) => Cow::Borrowed(json.get()),
            Form::Deferred(fetch) => Cow::Owned(fetch().map_err(serde_json::Error::io)?),
        };
        read::check_count(&text, "\"op\":")?;
        // Our own writer puts the version first and the raw text last, right after the tree.
        if text.starts_with(&format!("{{\"reader_version\":{READER_VERSION},")) {
            let tree_end = memchr::memmem::find(text.as_bytes(), b"]},\"raw\":\"").filter(|_| !with_raw);
            let wanted = tree_end.map_or(Cow::Borrowed(&*text), |end| [&text[..end], "]}}"].concat().into());
            return Ok(Cow::Owned(parse(&wanted)?));
        }
        let (plan, Version { reader_version }) = (parse(&text)?, json::deserialize(&text)?);
        Ok(Cow::Owned(if reader_version < READER_VERSION { read_again(plan) } else { plan }))
    }
}

impl std::fmt::Debug for StoredPlan {
    fn fmt(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
        self.load().fmt(out)
    }
}

fn parse(text: &str) -> Result<Plan, RunError> {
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

/// Writes the plan on one line, however the file around it is indented: indenting a tree takes quadratic space.
impl Serialize for StoredPlan {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        match &self.0 {
            Form::Json(json) => json.serialize(serializer),
            Form::Deferred(fetch) => {
                let json = fetch().and_then(|text| Ok(RawValue::from_string(text)?));
                json.map_err(serde::ser::Error::custom)?.serialize(serializer)
            }
            Form::Built(plan) => limits::with_deep_stack(|| {
                serde_json::value::to_raw_value(&Written { reader_version: READER_VERSION, document: plan.document() })
            })
            .map_err(serde::ser::Error::custom)?
            .serialize(serializer),
        }
    }
}

impl<'de> Deserialize<'de> for StoredPlan {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        Deserialize::deserialize(deserializer).map(|json| Self(Form::Json(json)))
    }
}
