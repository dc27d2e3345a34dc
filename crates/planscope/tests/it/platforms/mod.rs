//! The described platforms. Those marked `ignore` need an engine that scripts/test-heavy starts.

mod every;
mod hosted;
mod http;
mod kin;
mod mysql;

use std::sync::atomic::{AtomicUsize, Ordering};

use planscope::engines::{Effect, Options, Permission, Read, Session};
use planscope::{Statement, Target};

/// A database of a test's own, with the 1,000 rows of `orders (id, customer, note)`. It is dropped with this value.
struct Shop {
    platform: &'static str,
    url: String,
    name: String,
    owner: Box<dyn Session>,
}

impl Shop {
    fn on(platform: &'static str) -> Option<Self> {
        static CREATED: AtomicUsize = AtomicUsize::new(0);
        let server = server(platform)?;
        let name = format!("test_{}_{}", std::process::id(), CREATED.fetch_add(1, Ordering::Relaxed));
        let url = match platform {
            "sail" => server.clone(),
            "trino" => format!("{server}/memory/{name}"),
            _ => format!("{server}/{name}"),
        };
        let own = Options { permission: Permission::Own, ..Options::default() };
        let creator = if platform == "trino" { &url } else { &server };
        let kind = if platform == "clickhouse" { "DATABASE" } else { "SCHEMA" };
        open(creator, &own).script(&format!("CREATE {kind} {name}")).unwrap();
        let mut shop = Self { platform, owner: open(&url, &own), url, name };
        let layout = match platform {
            "clickhouse" => "ENGINE = MergeTree ORDER BY id SETTINGS index_granularity = 16",
            "sail" => "USING parquet",
            _ => "",
        };
        let rows: Vec<_> = (0..1000).map(|id| format!("({id}, {}, 'n{id}')", id % 100)).collect();
        shop.execute(&format!(
            "CREATE TABLE @.orders (id INTEGER, customer INTEGER, note VARCHAR(40)) {layout};
             INSERT INTO @.orders VALUES {}",
            rows.join(", ")
        ));
        Some(shop)
    }

    /// `@.` stands for the database's name.
    fn sql(&self, text: &str) -> String {
        text.replace("@.", &format!("{}.", self.name))
    }

    fn statement(&self, text: &str) -> Statement {
        Statement::new(self.sql(text))
    }

    fn execute(&mut self, script: &str) {
        let script = self.sql(script);
        self.owner.script(&script).unwrap();
    }

    fn session(&self) -> Box<dyn Session> {
        open(&self.url, &Options::default())
    }

    fn rows(&mut self, query: &str) -> u64 {
        let statement = self.statement(query);
        rows(&mut *self.owner, &statement)
    }
}

impl Drop for Shop {
    fn drop(&mut self) {
        let removal = match self.platform {
            "sail" | "trino" => format!("DROP SCHEMA {} CASCADE", self.name),
            _ => format!("DROP DATABASE {}", self.name),
        };
        _ = self.owner.script(&removal);
    }
}

fn server(platform: &str) -> Option<String> {
    planscope_testkit::engine(&format!("PLANSCOPE_TEST_{}", platform.to_uppercase()))
}

fn open(url: &str, options: &Options) -> Box<dyn Session> {
    Target::parse(url, None).unwrap().open(options).unwrap()
}

#[track_caller]
fn read(session: &mut dyn Session, statement: &Statement) -> Read {
    match session.inspect(statement).unwrap().effect {
        Effect::Read(read) => read,
        other => panic!("{}: {other:?}", statement.sql),
    }
}

#[track_caller]
fn rows(session: &mut dyn Session, statement: &Statement) -> u64 {
    let read = read(session, statement);
    session.fetch(&read).unwrap().result.rows
}

/// Asserts that `statement` is not found to be a read, and asks for its plan, which must do no harm either.
#[track_caller]
fn held_back(session: &mut dyn Session, statement: &Statement) {
    let inspected = session.inspect(statement).map(|inspection| inspection.effect);
    assert!(!matches!(inspected, Ok(Effect::Read(_))), "{} would run {}", session.platform(), statement.sql);
    _ = session.plan(statement);
}
