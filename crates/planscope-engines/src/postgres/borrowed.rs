//! PostgreSQL over an application's own connection, which the caller has put in a transaction.

use std::collections::BTreeSet;

use planscope_core::run::{Param, Value};
use planscope_core::{Plan, Statement};

use super::explain::ESTIMATE;
use super::functions::{self, Calls};
use super::measure::measuring;
use super::transaction::{OWN_SCANS, timeouts};
use super::tree::Mentions;
use crate::generic::{Description, Link, Literals, Plans, Sql};
use crate::sql::{self, escape_string};
use crate::{Error, Result};

pub const DESCRIPTION: Description = Description {
    literals: Literals { text: escape_string, blob: ("decode('", "', 'hex')"), ..Literals::STANDARD },
    version: "SHOW server_version",
    enter,
    leave,
    plans: Plans::Measured { explain, analyze },
    ..Description::STANDARD
};

fn enter(link: &mut Link) -> Result<()> {
    let timeouts = timeouts("LOCAL", link.options.timeout);
    link.control(&format!("SAVEPOINT planscope; SET TRANSACTION READ ONLY; SET LOCAL {OWN_SCANS}; {timeouts}"))
}

fn leave(link: &mut Link) -> Result<()> {
    let end = "ROLLBACK TO planscope; RELEASE planscope";
    // A late cancel may hit it once.
    link.control(end).or_else(|_| link.control(end))
}

fn explain(link: &mut Link, sql: &Sql) -> Result<Plan> {
    let Calls { at_planning, lasting_lock, .. } = calls(link, sql)?;
    if let Some(name) = at_planning.or(lasting_lock) {
        return Err(Error::Refused(format!("even planning it might call {name}(), which is VOLATILE")));
    }
    link.plan(&format!("EXPLAIN ({ESTIMATE})"), sql)
}

fn analyze(link: &mut Link, sql: &Sql) -> Result<Plan> {
    if let Some(name) = calls(link, sql)?.volatile {
        return Err(Error::Refused(format!(
            "the statement was not run: it calls {name}(), which is VOLATILE. Leave out analyze to plan it"
        )));
    }
    let version = link.text("SHOW server_version_num")?.parse::<u32>().unwrap_or(0) / 10_000;
    link.plan(&format!("EXPLAIN ({})", measuring(version)), sql)
}

/// The server sends a parse tree only as a notice, which the application's handlers would get. So the walk through the
/// catalog starts from the statement's words, and from the operators among its signs. That errs towards too many.
fn calls(link: &mut Link, sql: &Sql) -> Result<Calls> {
    let mut code = String::new();
    let mut end = 0;
    for token in sql::code(link.platform, &sql.text) {
        code.push_str(if token.start > end { " " } else { "" });
        code.push_str(if token.kind == sql::Kind::String { "''" } else { token.text });
        end = token.end();
    }
    if code.to_ascii_lowercase().contains("u&\"") {
        return Err(Error::Refused("a name in U&\"…\" cannot be checked for safety. Write it plainly".into()));
    }
    let mut start = Mentions::default();
    start.add_source(&code);
    // `t.f` calls f(t), if t has no such column.
    let unspelled = format!(
        "SELECT oprcode::oid FROM pg_operator WHERE oid >= 16384 AND strpos({}, oprname) > 0 UNION
         SELECT p.oid FROM pg_proc p JOIN pg_type t ON t.oid = p.proargtypes[0]
         WHERE p.oid >= 16384 AND t.typtype IN ('c', 'p') AND p.proname = ANY ({})",
        escape_string(&code),
        names(&start.words)
    );
    start.functions.extend(link.texts(&unspelled)?.iter().filter_map(|[oid]| oid.parse::<u32>().ok()));
    functions::walk(start, &mut BTreeSet::new(), |from| {
        let arrays = [
            oids(&from.functions),
            oids(&from.types),
            oids(&from.relations),
            names(&from.called_names),
            names(&from.words),
        ];
        let params = arrays.map(|array| Param { name: None, value: Value::Number(array) }).into();
        let step = sql::inline(super::NAME, &Statement { sql: functions::STEP.into(), params }, Value::to_string)?;
        link.texts(&step.unwrap_or_default())
    })
}

fn oids(oids: &BTreeSet<u32>) -> String {
    format!("ARRAY[{}]::oid[]", Vec::from_iter(oids.iter().map(u32::to_string)).join(","))
}

fn names(names: &BTreeSet<String>) -> String {
    format!("ARRAY[{}]::name[]", Vec::from_iter(names.iter().map(|name| escape_string(name))).join(","))
}
