//! A plan inside a run, which is built only when somebody looks at it.

use std::borrow::Cow;
use std::collections::HashMap;

use serde::{Deserialize, Deserializer, Serialize, Serializer};
use serde_json::value::RawValue;

use super::RunError;
use crate::plan::PlanDocument;
use crate::read::{self, READER_VERSION, json};
use crate::{Plan, limits};

/// A plan that was just captured, or one that is still the JSON of a run file.
#[derive(Clone, Debug)]
pub struct StoredPlan(Form);

#[derive(Clone, Debug)]
enum Form {
    Built(Box<Plan>),
    Json(Box<RawValue>),
}

#[derive(Serialize)]
struct Written<'a> {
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

    /// The plan. One that an older reader made is read again from its raw EXPLAIN.
    pub fn load(&self) -> Result<Cow<'_, Plan>, RunError> {
        let text = match &self.0 {
            Form::Built(plan) => return Ok(Cow::Borrowed(plan)),
            Form::Json(json) => json.get(),
        };
        let plan: Plan = json::deserialize(text)?;
        // Our own writer puts the version first, which spares a second pass over the text.
        let current = text.starts_with(&format!("{{\"reader_version\":{READER_VERSION},"))
            || json::deserialize::<Version>(text)?.reader_version >= READER_VERSION;
        Ok(Cow::Owned(if current { plan } else { read_again(plan) }))
    }
}

/// Keeps what only the live session knew: its counters, and the tables behind aliases.
fn read_again(old: Plan) -> Plan {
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
