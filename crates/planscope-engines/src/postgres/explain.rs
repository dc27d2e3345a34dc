//! Estimated and generic plans.

use planscope_core::{Plan, read};

use super::inspect::Screened;
use super::wire::Parsed;
use super::{NAME, Postgres};
use crate::sql::quoted;
use crate::{Error, Result};

/// VERBOSE names each table's schema, and the columns that each node carries.
pub const ESTIMATE: &str = "VERBOSE, FORMAT JSON";

impl Postgres {
    /// The plan without running anything. A statement that has none is [`Error::Refused`].
    pub(super) fn estimate(&mut self, screened: &Screened) -> Result<Plan> {
        self.guarded(|session| session.estimate_here(screened))
    }

    fn estimate_here(&mut self, screened: &Screened) -> Result<Plan> {
        if let Some(reason) = screened.why_not_planned() {
            return Err(Error::Refused(reason));
        }
        let no_plan = || Error::Refused("it is a command that has no plan".into());
        let json = match screened.bound.values {
            Some(_) => self.explain(ESTIMATE, &screened.parsed()),
            None if screened.is_utility => return Err(no_plan()),
            None => self.explain_generic(&screened.parsed()),
        };
        match json {
            Err(Error::Statement(_)) if self.has_no_plan(screened) => Err(no_plan()),
            // REFRESH MATERIALIZED VIEW, or a write that a rule does away with.
            Ok(json) if !json.contains("\"Plan\"") => Err(no_plan()),
            json => Ok(Plan { generic: screened.bound.values.is_none(), ..self.read_plan(json?)? }),
        }
    }

    pub(super) fn explain(&mut self, options: &str, parsed: &Parsed) -> Result<String> {
        let mut json = String::new();
        let sql = &format!("EXPLAIN ({options}) {}", parsed.sql);
        self.connection.stream(&Parsed { sql, ..*parsed }, |row| {
            json.push_str(row.try_get::<_, super::wire::Json>(0)?.0);
            Ok(())
        })?;
        Ok(json)
    }

    /// Only the simple protocol lets a placeholder go without a value. It would run a second statement too, so the
    /// server first confirms that there is one only.
    fn explain_generic(&mut self, parsed: &Parsed) -> Result<String> {
        let Parsed { sql, types, .. } = parsed;
        self.connection.parse(sql, types)?;
        if self.version >= 16 {
            self.connection.batch("SAVEPOINT generic")?;
            match self.connection.text(&format!("EXPLAIN (GENERIC_PLAN, {ESTIMATE}) {sql}")) {
                // It cannot be told the types that it fails to infer.
                Err(Error::Statement(_)) => self.connection.batch("ROLLBACK TO generic")?,
                json => return Ok(json?.unwrap_or_default()),
            }
        }
        let json = self.explain_prepared(parsed)?;
        if !json.lines().any(|line| line.contains("\"Subplans Removed\"") && !line.contains(": 0")) {
            return Ok(json);
        }
        // The stand-in NULLs have pruned partitions that real values would not.
        self.connection.batch("SET LOCAL enable_partition_pruning = off")?;
        self.explain_prepared(parsed)
    }

    fn explain_prepared(&mut self, Parsed { sql, types, .. }: &Parsed) -> Result<String> {
        let names: Vec<_> = types.iter().map(|of| format!("{}.{}", quoted(of.schema()), quoted(of.name()))).collect();
        let (names, nulls) = (names.join(", "), vec!["NULL"; types.len()].join(", "));
        self.connection.batch(&format!("PREPARE planscope_generic({names}) AS {sql}"))?;
        let json = self.connection.text(&format!(
            "SAVEPOINT prepared; SET LOCAL plan_cache_mode = force_generic_plan;
             EXPLAIN ({ESTIMATE}) EXECUTE planscope_generic({nulls})"
        ));
        // A prepared statement outlives its transaction.
        let removed = self.connection.batch("ROLLBACK TO prepared; DEALLOCATE planscope_generic");
        json.and_then(|json| removed.map(|()| json.unwrap_or_default()))
    }

    pub(super) fn read_plan(&self, mut json: String) -> Result<Plan> {
        if !self.index_names.is_empty() {
            // The server prints one field on each line.
            let renamed = |line: &str| {
                let printed = line.trim().strip_prefix("\"Index Name\": ")?.trim_end_matches(',');
                let name = self.index_names.get(&serde_json::from_str::<String>(printed).ok()?)?;
                Some(line.replace(printed, &serde_json::Value::from(name.as_str()).to_string()))
            };
            json = json.split_inclusive('\n').map(|line| renamed(line).unwrap_or_else(|| line.into())).collect();
        }
        // Rules can turn one write into several statements, each with a plan.
        Ok(read::plans(&json, Some(NAME))?.swap_remove(0))
    }
}
