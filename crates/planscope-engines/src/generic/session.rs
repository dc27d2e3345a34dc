//! A [`Session`] that says what its description tells it to.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::path::Path;

use planscope_core::run::Relation;
use planscope_core::{Node, Op, Plan, Statement};

use super::screen::{Shape, shape};
use super::{Ask, Description, FILES, Link, Plans, Sql};
use crate::{Connection, Effect, Error, Fetched, Inspection, Options, Permission, Platform, Read, Result, Session};
use crate::{Rows, bulk, secrets, sql};

struct Described {
    link: Link,
    description: &'static Description,
    /// The schema that bare names lead to.
    schema: String,
    /// The report on each query's last execution, where plans come from there.
    reports: HashMap<Statement, Option<String>>,
}

pub fn open_over(platform: &Platform, connection: Box<dyn Connection>, options: &Options) -> Result<Box<dyn Session>> {
    let description = platform.description;
    let (platform, literals) = (platform.name, description.literals);
    let mut link = Link { connection, platform, version: String::new(), options: options.clone(), literals };
    if !description.version.is_empty() {
        link.version = link.text(description.version)?;
    }
    for (key, value) in options.settings.iter().filter(|(key, _)| description.files.is_none() || key != FILES) {
        let is_name = !key.is_empty() && key.chars().all(|c| c.is_ascii_alphanumeric() || "_.".contains(c));
        let applied = if is_name {
            (description.set)(&mut link, key, value)
        } else {
            Err(Error::Refused("a setting's name has only letters, digits, dots and underscores".into()))
        };
        applied.map_err(|error| Error::Open(format!("--set {key} was refused: {error}")))?;
    }
    if !link.connection.is_borrowed() {
        (description.start)(&mut link)?;
    }
    let schema = if description.schema.is_empty() { String::new() } else { link.text(description.schema)? };
    Ok(Box::new(Described { link, description, schema, reports: HashMap::new() }))
}

impl Described {
    fn shape(&self, statement: &Statement) -> Result<Shape> {
        let platform = self.link.platform;
        Ok(shape(platform, sql::single(platform, &statement.sql)?, self.description.statement_words))
    }

    fn bound(&self, statement: &Statement) -> Result<Sql> {
        self.link.bind(statement)?.ok_or_else(|| {
            Error::Statement(format!("{} plans no placeholder without a value. Give the values", self.link.platform))
        })
    }

    /// Runs `work` while the engine refuses writes.
    fn guarded<T>(&mut self, sql: &Sql, work: impl FnOnce(&mut Link, &Sql) -> Result<T>) -> Result<T> {
        self.link.options.interrupt.check()?;
        (self.description.enter)(&mut self.link)?;
        let result = work(&mut self.link, sql);
        let left = (self.description.leave)(&mut self.link);
        result.and_then(|value| left.map(|()| value))
    }

    fn plan_of(&mut self, sql: &Sql) -> Result<Plan> {
        match self.description.plans {
            Plans::Estimated(explain) | Plans::Measured { explain, .. } => self.captured(sql, explain),
            Plans::Reported => Err(Error::Refused(format!("{} has no EXPLAIN", self.link.platform))),
        }
    }

    fn captured(&mut self, sql: &Sql, ask: Ask<Plan>) -> Result<Plan> {
        let mut plan = self.guarded(sql, ask)?;
        plan.root.for_each_mut(|node| _ = node.schema.take_if(|schema| *schema == self.schema));
        Ok(plan)
    }

    fn reported_plan(&self, statement: &Statement) -> Result<Plan> {
        let platform = self.link.platform;
        match self.reports.get(statement) {
            Some(Some(report)) => self
                .link
                .read(report)
                .map_err(|error| Error::Statement(format!("explain_failed: the job has no stages to read: {error}"))),
            Some(None) => Err(Error::Statement(format!("explain_failed: {platform} did not hand over the job"))),
            None => Err(Error::Refused(format!(
                "{platform} has a plan only for a query that ran, and bills it. Time it, or ask for that with --analyze"
            ))),
        }
    }
}

impl Session for Described {
    fn platform(&self) -> &'static str {
        self.link.platform
    }

    fn engine_version(&self) -> &str {
        &self.link.version
    }

    fn inspect(&mut self, statement: &Statement) -> Result<Inspection> {
        let alone = |effect| Ok(Inspection { effect, relations: Vec::new() });
        let is_reported = matches!(self.description.plans, Plans::Reported);
        let written = match self.shape(statement)? {
            Shape::Utility(reason) => return alone(Effect::Utility { reason }),
            Shape::Write(reason) if is_reported => return alone(Effect::Utility { reason }),
            Shape::Write(reason) => Some(reason),
            Shape::Query => None,
        };
        let Some(sql) = self.link.bind(statement)? else { return alone(Effect::Unbound) };
        // Planning may evaluate what is objected to.
        if let Some(reason) = (self.description.objection)(&mut self.link, &sql)? {
            return alone(Effect::Utility { reason });
        }
        if is_reported {
            return alone(Effect::Read(Read(statement.clone())));
        }
        let plan = match (self.plan_of(&sql), &written) {
            (Ok(plan), _) => plan,
            (Err(Error::Statement(_) | Error::Plan(_)), Some(reason)) => {
                return alone(Effect::Utility { reason: format!("{reason}, and {} gave no plan", self.link.platform) });
            }
            (Err(Error::Refused(reason)), _) => return alone(Effect::Utility { reason }),
            (Err(error), _) => return Err(error),
        };
        let modifies = plan.nodes().find(|node| node.op == Op::Modify);
        let reason = written.or(modifies.map(|node| format!("its plan writes ({})", node.name)));
        let effect = reason.map_or_else(|| Effect::Read(Read(statement.clone())), |reason| Effect::Write { reason });
        Ok(Inspection { effect, relations: relations(&plan) })
    }

    fn plan(&mut self, statement: &Statement) -> Result<Plan> {
        if let Plans::Reported = self.description.plans {
            return self.reported_plan(statement);
        }
        let refused = |reason| Err(Error::Refused(format!("it has no plan: {reason}")));
        if let Shape::Utility(reason) = self.shape(statement)? {
            return refused(reason);
        }
        let sql = self.bound(statement)?;
        (self.description.objection)(&mut self.link, &sql)?.map_or_else(|| self.plan_of(&sql), refused)
    }

    fn fetch(&mut self, read: &Read) -> Result<Fetched> {
        let sql = self.bound(read.statement())?;
        let mut fetched = self.guarded(&sql, Link::fetch)?;
        if let Plans::Reported = self.description.plans {
            self.reports.insert(read.statement().clone(), self.link.connection.report().ok().flatten());
        }
        fetched.result.digest.take_if(|_| !repeats(self.link.platform, &sql.text));
        Ok(fetched)
    }

    fn measure(&mut self, read: &Read) -> Result<Plan> {
        let statement = read.statement();
        match self.description.plans {
            Plans::Measured { analyze, .. } => self.captured(&self.bound(statement)?, analyze),
            Plans::Estimated(_) => self.plan_of(&self.bound(statement)?),
            Plans::Reported if self.reports.contains_key(statement) => self.reported_plan(statement),
            Plans::Reported => self.fetch(read).and_then(|_| self.reported_plan(statement)),
        }
    }

    fn write(&mut self, statement: &Statement) -> Result<Fetched> {
        self.link.options.permission.require(Permission::Write)?;
        // A definition's `?` or `:name` is not ours to fill.
        let sql = match self.shape(statement)? {
            Shape::Utility(_) if statement.params.is_empty() => sql::single(self.link.platform, &statement.sql)?.into(),
            _ => self.bound(statement)?,
        };
        let mut fetched = self.link.perform(&sql)?;
        fetched.result.digest = None;
        Ok(fetched)
    }

    fn script(&mut self, script: &str) -> Result<()> {
        self.link.options.permission.require(Permission::Own)?;
        let pieces = sql::split(self.link.platform, script)?;
        let mut statements = pieces.iter().filter(|piece| !piece.sql.is_empty());
        statements.try_for_each(|piece| self.link.execute_untimed(piece.sql))
    }

    /// As one INSERT for each chunk, which needs no privilege to read files.
    fn load(&mut self, table: &str, rows: &Rows) -> Result<()> {
        self.link.options.permission.require(Permission::Own)?;
        let text = self.link.literals.text;
        let tuple = move |line: &str| {
            let values: Vec<_> = bulk::fields(line).map(|field| field.map_or("NULL".into(), text)).collect();
            format!("({})", values.join(","))
        };
        for values in rows.in_order(move |chunk| Ok(chunk.lines().map(tuple).collect::<Vec<_>>().join(","))) {
            let values = values?;
            if !values.is_empty() {
                self.link.execute_untimed(&format!("INSERT INTO {table} VALUES {values}"))?;
            }
        }
        Ok(())
    }

    fn export(&mut self, table: &str, folder: &Path) -> Result<()> {
        let files =
            self.description.files.ok_or_else(|| Error::Refused(format!("{} writes no files", self.platform())))?;
        self.script(&(files.export)(table, &folder.to_string_lossy()))
    }

    fn settings(&mut self) -> Result<BTreeMap<String, String>> {
        let mut settings: BTreeMap<_, _> = self.link.options.settings.iter().cloned().collect();
        if !self.description.settings.is_empty() {
            settings.extend(self.link.texts(self.description.settings)?.into_iter().map(|[name, value]| (name, value)));
        }
        settings.retain(|name, value| !secrets::is_secret_setting(name, value));
        Ok(settings)
    }

    fn describe(&mut self, keys: &[String]) -> Result<Vec<Relation>> {
        let described = keys.iter().map(|key| {
            let (schema, name) = key.rsplit_once('.').map_or((None, &**key), |(schema, name)| (Some(schema), name));
            match (self.description.describe)(&mut self.link, schema, name) {
                // This user may not see its definition.
                Err(Error::Statement(_)) => Ok(None),
                other => other,
            }
        });
        described.filter_map(Result::transpose).collect()
    }
}

/// The keys of the tables that `plan` reads.
fn relations(plan: &Plan) -> Vec<String> {
    let key = |node: &Node| {
        Some(Relation { name: node.table.clone()?, schema: node.schema.clone(), ..Relation::default() }.key())
    };
    let keys = plan.nodes().filter(|node| matches!(node.op, Op::Scan | Op::Modify)).filter_map(key);
    keys.collect::<BTreeSet<_>>().into_iter().collect()
}

/// Whether the same data gives the same rows, as far as the query's words tell.
fn repeats(platform: &str, text: &str) -> bool {
    const VARYING: &str = "now today yesterday sysdate getdate curdate curtime current_date current_time \
        current_timestamp localtime localtimestamp utc_timestamp unix_timestamp rand random uuid newid generateUUIDv4 \
        sample tablesample";
    !sql::code(platform, text).iter().any(|token| token.is_any(VARYING))
}
