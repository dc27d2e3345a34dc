//! An operator's name and target, which the structured formats spread over several keys.

use super::structured::says_nothing;
use crate::read::json::Value;

#[derive(Default)]
pub struct Title<'v> {
    kind: Option<&'v str>,
    parallel: bool,
    asynchronous: bool,
    strategy: &'v str,
    mode: &'v str,
    join: &'v str,
    operation: &'v str,
    command: &'v str,
    direction: &'v str,
    provider: &'v str,
    pub schema: Option<&'v str>,
    pub target: Option<&'v str>,
    pub alias: Option<&'v str>,
}

impl<'v> Title<'v> {
    /// Takes in `key` if it is one of these, and says whether it is.
    pub fn take(&mut self, key: &str, value: &'v Value) -> bool {
        let word = value.as_str().unwrap_or_default();
        match key {
            "Node Type" => self.kind = value.as_str(),
            "Parallel Aware" => self.parallel = !says_nothing(value),
            "Async Capable" => self.asynchronous = !says_nothing(value),
            "Strategy" => self.strategy = word,
            "Partial Mode" => self.mode = if word == "Simple" { "" } else { word },
            "Join Type" => self.join = word,
            "Operation" => self.operation = word,
            "Command" => self.command = word,
            "Scan Direction" => self.direction = if word == "Backward" { word } else { "" },
            "Custom Plan Provider" => self.provider = word,
            "Schema" => self.schema = value.as_str(),
            "Alias" => self.alias = value.as_str(),
            "Relation Name" | "CTE Name" | "Function Name" | "Table Function Name" | "Tuplestore Name" => {
                self.target = self.target.or(value.as_str());
            }
            _ => return false,
        }
        true
    }

    /// What the text format calls the operator.
    pub fn name(&self) -> Option<String> {
        let kind = self.kind?;
        let provider;
        let core = match (kind, self.strategy, self.join) {
            ("Aggregate", "Sorted", _) => ["GroupAggregate", "", ""],
            ("Aggregate", "Hashed", _) => ["HashAggregate", "", ""],
            ("Aggregate", "Mixed", _) => ["MixedAggregate", "", ""],
            ("SetOp", "Hashed", _) => ["HashSetOp", self.command, ""],
            ("SetOp", ..) => ["SetOp", self.command, ""],
            ("ModifyTable", ..) => [self.operation, "", ""],
            ("Foreign Scan", ..) if !matches!(self.operation, "" | "Select") => ["Foreign", self.operation, ""],
            ("Custom Scan", ..) => {
                provider = format!("({})", self.provider);
                [kind, &provider, ""]
            }
            (_, _, "" | "Inner") => [kind, self.direction, ""],
            (_, _, join) => [kind.strip_suffix(" Join").unwrap_or(kind), join, "Join"],
        };
        let flag = |is_set, word| if is_set { word } else { "" };
        let words =
            [flag(self.parallel, "Parallel"), flag(self.asynchronous, "Async"), self.mode].into_iter().chain(core);
        Some(words.filter(|word| !word.is_empty()).collect::<Vec<_>>().join(" "))
    }
}
