//! Makes a plan or a run safe to share, and leaves it comparable.
//!
//! Each literal, and on request each name, gives way to a stand-in that only the holder of a key can make. So equal
//! values stay equal and different ones different, across files too, and nobody else can test a guess.
//!
//! Every type here is built afresh from the fields that are known to be safe: a new field is dropped, not leaked.

mod stand_ins;
mod text;
mod vocabulary;

use std::collections::{BTreeMap, HashMap, HashSet};

use rayon::prelude::*;

use crate::expr::Token;
use crate::limits::with_deep_stack;
use crate::run::{Index, Param, Procedure, Relation, ResultSummary, RunError, Value};
use crate::{Node, Plan, Query, Run, Statement};
use stand_ins::StandIns;
use text::Texts;

/// What stands for an error or a reason, whose wording could quote anything.
const WITHHELD: &str = "(redacted)";

/// Cuts a platform's SQL into tokens, without its comments. `None` if it cannot.
pub type SqlLexer = for<'a> fn(platform: &str, sql: &'a str) -> Option<Vec<Token<'a>>>;

#[derive(Clone, Copy)]
pub struct Options<'a> {
    /// The secret from which stand-ins are made.
    pub key: &'a str,
    /// Also replace the names of tables, columns, indexes, functions and queries.
    pub names: bool,
    pub sql_lexer: SqlLexer,
}

pub fn run(run: &Run, options: Options) -> Result<Run, RunError> {
    let stand_ins = StandIns::new(options.key, options.names);
    let declared = &text::declared_names(run, options.sql_lexer);
    let texts = Texts { stand_ins: &stand_ins, sql_lexer: options.sql_lexer, platform: &run.platform, declared };
    let relations: Vec<_> = run.relations.iter().map(|it| relation(it, &texts)).collect();
    let keys = run.relations.iter().map(Relation::key).zip(relations.iter().map(Relation::key)).collect();
    Ok(Run {
        platform: run.platform.clone(),
        engine_version: run.engine_version.clone(),
        started_at: run.started_at.clone(),
        planscope_version: run.planscope_version.clone(),
        redaction: Some(stand_ins.id()),
        benchmark: run.benchmark.clone().filter(|_| !options.names),
        procedure: run.procedure.as_ref().map(|procedure| Procedure {
            set: procedure.set.iter().map(|(name, value)| texts.setting(name, value)).collect(),
            warmup: procedure.warmup,
            iterations: procedure.iterations,
            analyze_plans: procedure.analyze_plans,
        }),
        stopped: withheld(run.stopped.as_ref()),
        settings: run.settings.iter().map(|(name, value)| texts.setting(name, value)).collect(),
        queries: run
            .queries
            .par_iter()
            .map(|it| with_deep_stack(|| query(it, &keys, &texts)))
            .collect::<Result<_, _>>()?,
        relations,
        ..Run::default()
    })
}

fn withheld(text: Option<&String>) -> Option<String> {
    text.map(|_| WITHHELD.to_owned())
}

fn relation(relation: &Relation, texts: &Texts) -> Relation {
    let name = |name: &String| texts.stand_ins.name(name);
    let index = |it: &Index| Index { name: name(&it.name), definition: texts.sql(&it.definition), unique: it.unique };
    // A statistic is named `column.what`, or just `what`.
    let statistic = |(key, value): (&String, &f64)| match key.rsplit_once('.') {
        Some((columns, what)) => (format!("{}.{what}", texts.expression(columns)), *value),
        None => (key.clone(), *value),
    };
    Relation {
        name: name(&relation.name),
        schema: relation.schema.as_ref().map(name),
        kind: relation.kind,
        partition_of: relation.partition_of.as_ref().map(name),
        definition: texts.sql(&relation.definition),
        indexes: relation.indexes.iter().map(index).collect(),
        rows: relation.rows,
        pages: relation.pages,
        never_analyzed: relation.never_analyzed,
        statistics: relation.statistics.iter().map(statistic).collect::<BTreeMap<_, _>>(),
    }
}

fn query(query: &Query, keys: &HashMap<String, String>, texts: &Texts) -> Result<Query, RunError> {
    let stand_ins = texts.stand_ins;
    let key = |key: &String| keys.get(key).cloned().unwrap_or_else(|| stand_ins.name(key));
    let param = |param: &Param| Param {
        name: param.name.as_ref().map(|name| stand_ins.name(name)),
        value: value(&param.value, stand_ins),
    };
    let stored = query.plan.as_ref().map(|stored| stored.load_tree()).transpose()?;
    // A run that was made of plan files may mix platforms, and has each statement from its plan.
    let for_plan = Texts { platform: stored.as_ref().map_or(texts.platform, |plan| &plan.platform), ..*texts };
    let is_from_plan = stored.as_ref().is_some_and(|plan| plan.sql.as_ref() == Some(&query.statement.sql));
    Ok(Query {
        id: stand_ins.query_id(&query.id),
        phase: query.phase,
        stream: query.stream,
        statement: Statement {
            sql: if is_from_plan { &for_plan } else { texts }.sql(&query.statement.sql),
            params: query.statement.params.iter().map(param).collect(),
        },
        calls: query.calls,
        relations: query.relations.iter().map(key).collect(),
        executions: query.executions.clone(),
        // The digest of a small result could be found by trying.
        result: query.result.as_ref().map(|result| ResultSummary {
            rows: result.rows,
            digest: result.digest.as_ref().map(|digest| stand_ins.text(digest)),
        }),
        not_executed: withheld(query.not_executed.as_ref()),
        error: withheld(query.error.as_ref()),
        capture_error: withheld(query.capture_error.as_ref()),
        plan_capture_time_ms: query.plan_capture_time_ms,
        plan: stored.as_ref().map(|stored| plan(stored, &for_plan).into()),
        ..Query::default()
    })
}

fn value(value: &Value, stand_ins: &StandIns) -> Value {
    match value {
        Value::Null | Value::Boolean(_) => value.clone(),
        Value::Integer(_) | Value::Number(_) => Value::Number(stand_ins.text(&value.to_string())),
        Value::Text(text) => Value::Text(stand_ins.text(text)),
        Value::Blob(_) => Value::Text(stand_ins.text(&value.to_string())),
    }
}

fn plan(plan: &Plan, texts: &Texts) -> Plan {
    let names = plan.nodes().flat_map(|it| [&it.table, &it.schema, &it.alias, &it.index, &it.label]).flatten();
    let names = names.map(String::as_str).collect();
    Plan {
        platform: plan.platform.clone(),
        sql: plan.sql.as_ref().map(|sql| texts.sql(sql)),
        generic: plan.generic,
        incomplete: withheld(plan.incomplete.as_ref()),
        counters: plan.counters,
        rows_per_page: plan.rows_per_page,
        planning_time_ms: plan.planning_time_ms,
        execution_time_ms: plan.execution_time_ms,
        root: node(&plan.root, &names, texts),
        ..Plan::default()
    }
}

fn node(old: &Node, names: &HashSet<&str>, texts: &Texts) -> Node {
    let name = |name: &Option<String>| name.as_ref().map(|name| texts.name(name));
    let expression = |text: &String| texts.expression(text);
    let each = |list: &[String]| list.iter().map(expression).collect();
    Node {
        op: old.op,
        name: texts.operator(old, names),
        role: old.role,
        label: name(&old.label),
        correlated: old.correlated,
        table: name(&old.table),
        schema: name(&old.schema),
        alias: name(&old.alias),
        access: old.access,
        index: name(&old.index),
        covering: old.covering,
        automatic_index: old.automatic_index,
        where_terms: each(&old.where_terms),
        partitions: old.partitions,
        join_type: old.join_type,
        join_method: old.join_method,
        distribution: old.distribution.clone(),
        join_conditions: each(&old.join_conditions),
        filters: each(&old.filters),
        group_keys: each(&old.group_keys),
        sort_keys: each(&old.sort_keys),
        aggregates: each(&old.aggregates),
        projections: each(&old.projections),
        output: each(&old.output),
        limit: old.limit.as_ref().map(expression),
        offset: old.offset.as_ref().map(expression),
        temp_reason: old.temp_reason.as_ref().map(|reason| texts.reason(reason)),
        partial: old.partial,
        parallel: old.parallel,
        workers: old.workers,
        estimate: old.estimate,
        actual: old.actual,
        children: old.children.iter().map(|child| node(child, names, texts)).collect(),
        ..Node::default()
    }
}
