//! A plan as BenchBox stored it.
//!
//! Its logical fields are partly guessed, but it keeps each engine's name for an operator and some of its details. So
//! the engine's own output is put together again where that can be done, and read like any other.

use serde_json::{Map, Value as Owned, json};

use super::dialects::datafusion;
use super::dialects::sqlite::{self, Row};
use super::json::{self, Value, items};
use super::{Dialect, ReadError, Source, fill};
use crate::expr::split_list;
use crate::plan::{Access, JoinMethod, Node, Op, Plan};

const TRUNCATED: &str = "\"truncated_at_depth\":";

/// Whether BenchBox kept a tree, and all of it.
pub fn is_whole(json: &[u8]) -> bool {
    let has = |key: &str| memchr::memmem::find(json, key.as_bytes()).is_some();
    has("\"operator_type\":") && !has(TRUNCATED)
}

pub fn plan(text: &str) -> Result<Plan, ReadError> {
    crate::limits::with_deep_stack(|| {
        let stored: Value = json::deserialize(text)?;
        let root = Stored(stored.get("logical_root"));
        if root.name().is_empty() {
            return Err(ReadError::NotAPlan);
        }
        if !is_whole(text.as_bytes()) {
            return Err(ReadError::Truncated("BenchBox kept only its upper levels".to_owned()));
        }
        let platform = stored.get("platform").as_str().unwrap_or_default().to_lowercase();
        let plan = match platform.as_str() {
            "postgresql" => read_as(&platform, (&postgresql(root, None)).into()).map(assume_searches),
            "duckdb" | "motherduck" => read_as(&platform, Value::Array(vec![duckdb(root)])),
            "sqlite" => sqlite(root),
            "datafusion" => Ok(Plan::new(&platform, mend_datafusion(logical(root)))),
            _ => Ok(Plan::new(&platform, logical(root))),
        }?;
        super::check_size(&plan)?;
        Ok(Plan { raw: String::new(), ..plan })
    })
}

#[derive(Clone, Copy)]
struct Stored<'a>(&'a Value<'a>);

impl<'a> Stored<'a> {
    fn name(self) -> &'a str {
        self.0.get("physical_operator").get("operator_type").as_str().or(self.word("operator_type")).unwrap_or_default()
    }

    fn word(self, key: &'a str) -> Option<&'a str> {
        self.0.get(key).as_str()
    }

    fn property(self, key: &'a str) -> &'a Value<'a> {
        self.0.get("physical_operator").get("properties").get(key)
    }

    fn texts(self, key: &'a str) -> impl Iterator<Item = &'a str> {
        items(self.0.get(key)).iter().filter_map(|item| item.as_str().or(item.get("expr").as_str()))
    }

    fn sort_keys(self) -> Vec<String> {
        let direction = |key: &'a Value| if key.get("direction").as_str() == Some("DESC") { " DESC" } else { "" };
        let keys = items(self.0.get("sort_keys")).iter();
        keys.filter_map(|key| Some(format!("{}{}", key.get("expr").as_str()?, direction(key)))).collect()
    }

    fn children(self) -> impl ExactSizeIterator<Item = Self> {
        items(self.0.get("children")).iter().map(Stored)
    }
}

fn read_as(platform: &str, output: Value) -> Result<Plan, ReadError> {
    (Dialect::named(platform)?.read)(&Source::Json(output))?.pop().ok_or(ReadError::NotAPlan)
}

fn postgresql(node: Stored, subplan: Option<&str>) -> Owned {
    let name = node.name();
    let mut fields = Map::new();
    let mut set = |key: &str, value: Owned| {
        if !(value.is_null() || value == "" || value == json!([])) {
            fields.insert(key.to_owned(), value);
        }
    };
    set("Node Type", name.into());
    set("Subplan Name", subplan.into());
    set("Relation Name", node.word("table_name").into());
    set("Join Type", node.word("join_type").map(|kind| format!("{:?}", fill::join_type(kind))).into());
    set("Group Key", node.texts("group_by_keys").collect());
    set("Sort Key", node.sort_keys().into());
    let figures = [
        ("Total Cost", "total_cost"),
        ("Startup Cost", "startup_cost"),
        ("Plan Rows", "plan_rows"),
        ("Plan Width", "plan_width"),
    ];
    figures.into_iter().for_each(|(key, stored)| set(key, node.property(stored).into()));
    // It lists a join's filter before its hash or merge condition.
    let mut filters: Vec<_> = node.texts("filter_expressions").chain(node.texts("join_conditions")).collect();
    let calls = filters.iter().map(|filter| filter.matches("SubPlan ").count()).sum::<usize>();
    if matches!(name, "Hash Join" | "Merge Join") {
        set("Hash Cond", filters.pop().into());
    }
    set("Filter", filters.join(" AND ").into());

    // It drops the headings of subqueries, but InitPlans stand before an operator's inputs and SubPlans after them.
    let count = node.children().len();
    let inputs = match name {
        "Append" | "Merge Append" | "BitmapAnd" | "BitmapOr" | "SetOp" => count,
        "Nested Loop" | "Hash Join" | "Merge Join" | "Recursive Union" => 2,
        _ if name.ends_with(" Scan") && !matches!(name, "Bitmap Heap Scan" | "Subquery Scan") => 0,
        _ => 1,
    };
    let init_plans = count.saturating_sub(inputs + calls);
    let heading = |at| (at < init_plans).then_some("InitPlan").or((at >= init_plans + inputs).then_some("SubPlan"));
    set("Plans", node.children().enumerate().map(|(at, child)| postgresql(child, heading(at))).collect());
    fields.into()
}

/// It drops index conditions, and an index is seldom read without one.
fn assume_searches(mut plan: Plan) -> Plan {
    plan.root.for_each_mut(|node| {
        if node.op == Op::Scan && (node.name.contains("Index") || node.name.contains("Bitmap")) {
            node.access = Some(Access::Search);
        }
    });
    plan
}

/// Whichever logical field it chose holds the operator's whole `extra_info`, as JSON in a string.
fn duckdb(node: Stored) -> Value {
    let fields =
        ["join_conditions", "filter_expressions", "aggregation_functions", "sort_keys", "projection_expressions"];
    let texts = fields.into_iter().flat_map(|field| node.texts(field));
    let mut objects = texts.filter(|text| text.starts_with('{')).filter_map(|text| serde_json::from_str(text).ok());
    let mut details = if let Some(Value::Object(details)) = objects.next() { details } else { <_>::default() };
    node.word("table_name").into_iter().for_each(|table| _ = details.insert("Table", table.into()));
    let children = Value::Array(node.children().map(duckdb).collect());
    Value::Object(
        vec![("name", node.name().into()), ("extra_info", Value::Object(details)), ("children", children)].into(),
    )
}

/// It chains SQLite's steps, each beneath the one before, and so loses where a subquery ends.
fn sqlite(root: Stored) -> Result<Plan, ReadError> {
    let describe = |step: Stored| {
        let index = step
            .property("index_name")
            .as_str()
            .map_or("INTEGER PRIMARY KEY".to_owned(), |index| format!("INDEX {index}"));
        Some(match (step.name(), step.word("table_name")) {
            ("INDEX_SCAN", Some(table)) => format!("SEARCH {table} USING {index}"),
            (_, Some(table)) => format!("SCAN {table}"),
            ("AGGREGATE", _) => "USE TEMP B-TREE FOR GROUP BY".to_owned(),
            ("SORT", _) => "USE TEMP B-TREE FOR ORDER BY".to_owned(),
            ("SUBQUERY", _) => "SCALAR SUBQUERY 1".to_owned(),
            _ => return None,
        })
    };
    let details: Vec<_> =
        std::iter::successors(Some(root), |step| step.children().next()).filter_map(describe).collect();
    let mut subquery = 0;
    let rows = details.iter().zip(1..).map(|(detail, id)| {
        let parent = if detail.starts_with("SCAN") || detail.starts_with("SEARCH") { subquery } else { 0 };
        subquery = if detail.starts_with("SCALAR") { id } else { parent };
        Row { id, parent, detail }
    });
    sqlite::plan_of_rows(&rows.collect::<Vec<_>>(), |_, _, _| {})
}

/// For other engines, BenchBox's logical fields are all there is.
fn logical(stored: Stored) -> Node {
    let name = stored.name();
    let is_named = |word| name.to_lowercase().contains(word);
    let op = match stored.word("operator_type").unwrap_or_default() {
        _ if is_named("exchange") => Op::Exchange,
        "CTE" if stored.children().len() == 0 => Op::CteScan,
        "CTE" => Op::Cte,
        kind => serde_json::from_value(kind.into()).unwrap_or_default(),
    };
    let mut node = Node::new(op, name);
    node.access = (op == Op::Scan).then_some(Access::Scan);
    stored.word("table_name").into_iter().for_each(|table| node.set_table(table));
    if op == Op::Join {
        node.join_type = stored.word("join_type").map(fill::join_type);
        let methods = [("hash", JoinMethod::Hash), ("merge", JoinMethod::Merge), ("nested", JoinMethod::NestedLoop)];
        node.join_method = methods.into_iter().find(|(word, _)| is_named(word)).map(|(_, method)| method);
    }
    let texts = |key| stored.texts(key).map(str::to_owned).collect();
    (node.filters, node.join_conditions) = (texts("filter_expressions"), texts("join_conditions"));
    (node.projections, node.aggregates) = (texts("projection_expressions"), texts("aggregation_functions"));
    (node.group_keys, node.sort_keys) = (texts("group_by_keys"), stored.sort_keys());
    let count = |key| stored.0.get(key).as_u64().map(|count| count.to_string());
    (node.limit, node.offset) = (count("limit_count"), count("offset_count"));
    node.children = stored.children().map(logical).collect();
    node
}

/// Its expressions are as DataFusion printed them, and it calls every hash join a left join.
fn mend_datafusion(mut root: Node) -> Node {
    let mut names = datafusion::Names::default();
    // It reads the next detail along with a condition.
    let condition = |text: &String| text.split(", projection=[").next().unwrap_or_default().to_owned();
    root.for_each_mut(|node| {
        (node.op, node.join_type) = (datafusion::op(&node.name), None);
        node.filters = node.filters.iter().flat_map(|text| names.conditions(&condition(text))).collect();
        let pairs = condition(&node.join_conditions.join(", "));
        let equalities = split_list(&pairs).into_iter().map(datafusion::equality);
        node.join_conditions = equalities.flat_map(|text| names.conditions(&text)).collect();
        for list in [&mut node.projections, &mut node.aggregates, &mut node.group_keys, &mut node.sort_keys] {
            *list = names.list(&list.join(", "));
        }
    });
    root
}
