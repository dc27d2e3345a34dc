//! Asks the server what a statement would do.

use planscope_core::Statement;
use postgres::error::SqlState;
use postgres::types::{Kind, Type};

use super::functions::{self, Calls};
use super::tree::{FIRST_USER_OID, Mentions};
use super::wire::Parsed;
use super::{NAME, Postgres};
use crate::sql::{self, Bound, Marker};
use crate::{Effect, Error, Inspection, Read, Result};

/// The keys of the relations with the OIDs in $1 or the schemas and names in $2 and $3, and of their parents.
const RELATIONS: &str = "
    WITH RECURSIVE used(oid) AS (
        SELECT unnest($1)
        UNION SELECT c.oid FROM unnest($2, $3) AS given(schema, name)
              JOIN pg_namespace n ON n.nspname = given.schema
              JOIN pg_class c ON c.relname = given.name AND c.relnamespace = n.oid
        UNION SELECT inhparent FROM pg_inherits JOIN used ON inhrelid = used.oid)
    SELECT n.nspname || '.' || c.relname FROM used JOIN pg_class c USING (oid) JOIN pg_namespace n ON n.oid = relnamespace";

/// What the server's parser made of a statement.
#[derive(Clone)]
pub struct Screened {
    pub bound: Bound,
    pub types: Vec<Type>,
    /// Its rows can be fetched only as text.
    pub needs_text: bool,
    pub calls: Calls,
    pub is_utility: bool,
    /// Why it must not be run, apart from its functions.
    changes: Option<&'static str>,
    pub relations: Vec<u32>,
    /// It has run on this connection, which has therefore cached what it needs of the catalog.
    pub warm: bool,
}

impl Screened {
    pub fn parsed(&self) -> Parsed<'_> {
        let values = self.bound.values.as_deref().unwrap_or_default();
        Parsed { sql: &self.bound.sql, types: &self.types, values }
    }

    pub fn why_not_run(&self) -> Option<String> {
        let volatile = || self.calls.volatile.as_ref().map(|name| format!("it calls {name}(), which is VOLATILE"));
        self.changes.map(String::from).or_else(volatile)
    }

    pub fn why_not_planned(&self) -> Option<String> {
        let name = self.calls.at_planning.as_ref()?;
        Some(format!(
            "even planning it might call {name}(), which is VOLATILE, from a function that is not declared so"
        ))
    }
}

/// The statement with its placeholders numbered. In a definition, `$1` is a function's argument and no placeholder.
pub fn bind(statement: &Statement) -> Result<Bound> {
    let verbatim = || Bound { sql: statement.sql.clone(), placeholders: 0, values: Some(Vec::new()) };
    if !statement.params.is_empty() {
        return sql::bind(NAME, statement, Marker::Dollar);
    }
    // If the text cannot be cut into tokens, the server has the last word on it.
    match sql::code(NAME, &statement.sql).first() {
        Some(first) if !first.is_any("CREATE ALTER DROP PREPARE") => sql::bind(NAME, statement, Marker::Dollar),
        _ => Ok(verbatim()),
    }
}

impl Postgres {
    pub(super) fn inspection(&mut self, statement: &Statement) -> Result<Inspection> {
        let warm = self.screened.remove(statement).is_some_and(|earlier| earlier.warm);
        let screened = self.screen(statement)?;
        self.screened.insert(statement.clone(), Screened { warm, ..screened.clone() });
        let plan = match self.estimate(&screened) {
            Ok(plan) => plan,
            Err(Error::Refused(reason)) => {
                return Ok(Inspection { effect: Effect::Utility { reason }, relations: Vec::new() });
            }
            Err(error) => return Err(error),
        };
        // Only the plan knows which partitions are left, and which tables an inlined function reads.
        let (schemas, tables): (Vec<_>, Vec<_>) =
            plan.nodes().filter_map(|node| node.schema.as_ref().zip(node.table.as_ref())).unzip();
        let rows = self.in_catalog(|session| {
            let oids = (&screened.relations as _, Type::OID_ARRAY);
            session.connection.query(RELATIONS, &[oids, (&schemas, Type::NAME_ARRAY), (&tables, Type::NAME_ARRAY)])
        })?;
        let mut relations: Vec<String> = rows.iter().map(|row| row.get(0)).collect();
        relations.sort();
        let effect = match (screened.why_not_run(), &screened.bound.values) {
            (_, None) => Effect::Unbound,
            (Some(reason), _) => Effect::Write { reason },
            (None, _) => Effect::Read(Read(statement.clone())),
        };
        Ok(Inspection { effect, relations })
    }

    /// Parses the statement and follows its functions, or recalls the last time that this was done.
    pub(super) fn screen(&mut self, statement: &Statement) -> Result<Screened> {
        if let Some(known) = self.screened.get(statement) {
            return Ok(known.clone());
        }
        let bound = bind(statement)?;
        let values = bound.values.as_deref().unwrap_or_default();
        let mut types = vec![Type::UNKNOWN; bound.placeholders];
        let (mentions, calls, needs_text) = loop {
            let mut settled = false;
            let outcome = self.in_catalog(|session| {
                let (mentions, columns) = session.mentions(&bound.sql, &mut types).inspect_err(|failure| {
                    settled = session.connection.settle_types(failure, &mut types, values);
                })?;
                let calls = functions::follow(&mut session.connection, &mentions, &mut session.plain_functions)?;
                Ok((mentions, calls, session.lacks_binary_form(&columns)?))
            });
            if !settled {
                break outcome?;
            }
        };
        let changes = [
            (mentions.is_utility, "it creates a table, a view or a cursor"),
            (mentions.writes, "it writes"),
            (mentions.locks, "it locks rows"),
        ];
        let screened = Screened {
            // The parser turns these words into the time, and leaves no trace of them in its tree.
            calls: Calls { varies: calls.varies || reads_clock_by_name(statement), ..calls },
            bound,
            types,
            needs_text,
            is_utility: mentions.is_utility,
            changes: changes.into_iter().find_map(|(found, reason)| found.then_some(reason)),
            relations: mentions.relations.into_iter().collect(),
            warm: false,
        };
        self.screened.insert(statement.clone(), screened.clone());
        Ok(screened)
    }

    /// Has the server parse and rewrite `sql`, and send the tree. Fills in `types`, and gives the columns' too.
    fn mentions(&mut self, sql: &str, types: &mut Vec<Type>) -> Result<(Mentions, Vec<Type>)> {
        // The first parse makes the driver look up unfamiliar types, whose queries would send trees of their own.
        let parsed = self.connection.parse(sql, types)?;
        *types = parsed.params().to_vec();
        let columns = parsed.columns().iter().map(|column| column.type_().clone()).collect();
        // The tree is a log line, which the server would also keep. Only a superuser can spare it that.
        self.connection.batch(
            "SAVEPOINT tree;
             SELECT pg_catalog.set_config('log_min_messages', 'fatal', true) WHERE current_setting('is_superuser') = 'on';
             SET LOCAL client_min_messages = log; SET LOCAL debug_pretty_print = off;
             SET LOCAL debug_print_rewritten = on",
        )?;
        self.connection.take_log();
        self.connection.parse(sql, types)?;
        let mut trees = self.connection.take_log();
        trees.retain(|detail| detail.starts_with(['(', '<']));
        self.connection.batch("ROLLBACK TO tree")?;
        if trees.is_empty() {
            return Err(Error::Refused(
                "the server sent no parse tree, so it is not known to be safe. Check that there is a statement here, \
                 and that no proxy drops the server's notices"
                    .into(),
            ));
        }
        let mut mentions = Mentions::default();
        for tree in trees {
            // A rule that does nothing instead of a write leaves an empty list.
            mentions.writes |= tree.starts_with('<');
            mentions.add_tree(&tree);
        }
        Ok((mentions, columns))
    }

    /// Whether one of these types cannot be sent in binary, which is the only form that the driver asks for.
    fn lacks_binary_form(&mut self, types: &[Type]) -> Result<bool> {
        let members = types.iter().map(|of| if let Kind::Array(member) = of.kind() { member } else { of });
        let doubtful = |oid: &u32| *oid >= FIRST_USER_OID || *oid == Type::ACLITEM.oid();
        let oids: Vec<_> = members.map(Type::oid).filter(doubtful).collect();
        let lacking = "SELECT FROM pg_type WHERE oid = ANY ($1) AND typsend = 0";
        Ok(!oids.is_empty() && !self.connection.query(lacking, &[(&oids, Type::OID_ARRAY)])?.is_empty())
    }

    /// Whether the last failure was EXPLAIN's grammar turning down a command that parses well alone.
    pub(super) fn has_no_plan(&self, screened: &Screened) -> bool {
        screened.is_utility && self.connection.last_code == Some(SqlState::SYNTAX_ERROR)
    }
}

fn reads_clock_by_name(statement: &Statement) -> bool {
    let texts = statement.params.iter().map(|param| param.value.to_string()).chain([statement.sql.clone()]);
    texts
        .map(|text| text.to_ascii_lowercase())
        .any(|text| ["'now'", "'today'", "'yesterday'", "'tomorrow'"].iter().any(|word| text.contains(word)))
}
