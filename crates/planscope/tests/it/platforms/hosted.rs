//! The hosted platforms, over a stand-in connection that answers as each vendor's docs say. None meets its service.

use std::fs;
use std::sync::{Arc, Mutex};

use planscope::compare::KeepPlans;
use planscope::engines::{
    Cancel, Connection, Connector, Error, Options, Platform, Readiness, Session, Sink, offer_connector,
};
use planscope::explain::explain;
use planscope::gate::{Config, Gate};
use planscope::{Run, Statement, Workload, run};
use planscope_core::run::Value;

use super::held_back;
use crate::support::{Project, repository};

const QUERY: &str = "SELECT * FROM orders";

#[derive(Clone)]
struct StandIn {
    /// How a plan is asked for, and what comes back.
    explain: &'static str,
    plan: String,
    keeps_showplan: bool,
    in_showplan: bool,
    /// The users' statements that it executed, rather than planned.
    executed: Arc<Mutex<Vec<String>>>,
}

impl StandIn {
    fn new(explain: &'static str, plan: &str) -> Self {
        let plan = fs::read_to_string(repository().join("crates/planscope-core/tests/plans").join(plan)).unwrap();
        Self { explain, plan, keeps_showplan: true, in_showplan: false, executed: Arc::default() }
    }

    fn open(&self, platform: &str) -> Box<dyn Session> {
        Platform::named(platform).unwrap().open_over(Box::new(self.clone()), &Options::default()).unwrap()
    }

    /// What `planscope run` does unless it is told otherwise.
    fn run(&self, platform: &str) -> Run {
        let project = Project::new();
        project.write("all.sql", format!("{QUERY}; DELETE FROM orders; DROP TABLE orders"));
        let workload = Workload::load(&project.path("all.sql"), platform).unwrap();
        let options = run::Options::usual_on(Platform::named(platform).unwrap());
        run::on(&mut *self.open(platform), &workload, &options, &mut |_| {}).unwrap()
    }

    fn take_executed(&self) -> Vec<String> {
        std::mem::take(&mut self.executed.lock().unwrap())
    }
}

impl Connection for StandIn {
    fn run(&mut self, sql: &str, _: &[Value], sink: &mut Sink) -> Result<(), Error> {
        if let Some(state) = sql.strip_prefix("SET SHOWPLAN_XML ") {
            self.in_showplan = state == "ON" && self.keeps_showplan;
            return Ok(());
        }
        let is_explain = sql.starts_with(self.explain) && !sql.contains("ANALYZE");
        if !is_explain && !self.in_showplan && sql.contains("orders") {
            self.executed.lock().unwrap().push(sql.into());
        }
        sink.cell(if self.in_showplan || sql.starts_with("EXPLAIN") { &self.plan } else { "1" });
        sink.end_row();
        Ok(())
    }

    fn canceller(&mut self) -> Cancel {
        Box::new(|| {})
    }

    fn report(&mut self) -> Result<Option<String>, Error> {
        Ok(Some(self.plan.clone()))
    }
}

impl Connector for StandIn {
    fn connect(&self, location: &str, _: &Options) -> Result<Box<dyn Connection>, Error> {
        if location.contains("hunter2") {
            return Err(Error::Open("the password hunter2 is wrong".into()));
        }
        Ok(Box::new(self.clone()))
    }

    fn readiness(&self) -> Readiness {
        Readiness::Ready("a stand-in".into())
    }
}

fn stand_ins() -> [(&'static str, StandIn); 9] {
    [
        ("snowflake", "EXPLAIN USING JSON ", "snowflake/join.plain.json"),
        ("databricks", "EXPLAIN FORMATTED ", "databricks/photon.txt"),
        ("bigquery", "it has none", "bigquery/join.json"),
        ("athena", "EXPLAIN ", "athena/partitions.txt"),
        ("firebolt", "EXPLAIN (PHYSICAL) ", "firebolt/named-columns.txt"),
        ("synapse", "EXPLAIN ", "synapse/broadcast-join.xml"),
        ("fabric", "it has none", "sqlserver/lookup-and-hash-join.sqlplan"),
        ("redshift", "EXPLAIN ", "redshift/distribution.txt"),
        ("singlestore", "EXPLAIN ", "singlestore/joins.txt"),
    ]
    .map(|(platform, explain, plan)| (platform, StandIn::new(explain, plan)))
}

#[test]
fn a_billed_run_executes_each_query_once_and_no_write() {
    for (platform, stand_in) in stand_ins().into_iter().filter(|(name, _)| Platform::named(name).unwrap().billed) {
        let run = stand_in.run(platform);
        assert_eq!(stand_in.take_executed(), [QUERY], "{platform}");
        assert_eq!(run.queries[0].plan.as_ref().expect(platform).load().unwrap().platform, platform);
        assert!(run.queries[1..].iter().all(|write| write.not_executed.is_some()), "{platform}");
    }
}

#[test]
fn only_an_engine_with_analyze_executes_for_it() {
    for (platform, stand_in) in stand_ins() {
        explain(&mut *stand_in.open(platform), &Statement::new(QUERY), true).expect(platform);
        let runs = usize::from(["athena", "firebolt", "bigquery"].contains(&platform));
        assert_eq!(stand_in.take_executed().len(), runs, "{platform}");
    }
}

#[test]
fn bigquery_runs_nothing_for_a_plan_and_records_a_job_without_stages() {
    let cached = StandIn::new("it has none", "bigquery/cache-hit.json");
    let refused = explain(&mut *cached.open("bigquery"), &Statement::new(QUERY), false).unwrap_err();
    assert!(refused.to_string().contains("--analyze") && cached.take_executed().is_empty());
    let run = cached.run("bigquery");
    assert!(run.queries[0].capture_error.as_ref().unwrap().starts_with("explain_failed"));
    assert_eq!((run.queries[0].executions.len(), cached.take_executed().len()), (1, 1));
}

#[test]
fn what_hides_in_a_query_is_held_back() {
    for (platform, stand_in) in stand_ins() {
        let hidden: &[_] = match platform {
            "snowflake" => &[
                "SELECT 1 ->> DROP TABLE orders",
                "SELECT system$abort_session(1) FROM orders",
                "SELECT s.nextval FROM orders",
                "WITH p AS PROCEDURE () RETURNS INT LANGUAGE SQL AS 'DROP TABLE orders' CALL p()",
            ],
            "synapse" | "fabric" => {
                &["SELECT 1 DELETE orders", "SELECT 1 EXEC('DROP TABLE orders')", "SELECT * INTO t FROM orders"]
            }
            "databricks" => &["FROM orders INSERT INTO t SELECT *", r"SELECT 'a\''; DROP TABLE orders"],
            "athena" => &["SELECT * FROM TABLE(system.query(query => 'DELETE FROM orders'))"],
            _ => &["SELECT 1; DROP TABLE orders"],
        };
        hidden.iter().for_each(|sql| held_back(&mut *stand_in.open(platform), &Statement::new(*sql)));
        assert_eq!(stand_in.take_executed(), [""; 0], "{platform}");
    }
}

#[test]
fn fabric_sends_nothing_through_a_driver_that_loses_showplan() {
    let stand_in =
        StandIn { keeps_showplan: false, ..StandIn::new("it has none", "sqlserver/lookup-and-hash-join.sqlplan") };
    assert!(stand_in.open("fabric").plan(&Statement::new("DELETE FROM orders")).is_err());
    assert_eq!(stand_in.take_executed(), [""; 0]);
}

#[test]
fn the_gate_executes_only_when_told_to_and_never_to_confirm() {
    let stand_in = StandIn::new("EXPLAIN ", "trino/lateral.analyze.txt");
    offer_connector("athena", Arc::new(stand_in.clone()));
    assert_eq!(Platform::named("athena").unwrap().readiness(&Options::default()), stand_in.readiness());
    let project = Project::new();
    project.write("one.sql", QUERY);
    let gate = |db: &str, rest: &str| {
        project.write("planscope.toml", format!("db = '{db}'\nworkload = 'one.sql'\nbaseline = 'kept'\n{rest}"));
        Gate::open(Config::load(&project.path("planscope.toml")).unwrap(), &Options::default())
    };
    gate("athena://stand-in", "").unwrap().accept(&[], &mut |_| {}).unwrap();
    assert_eq!(stand_in.take_executed(), [""; 0]);

    let mut strict = gate("athena://stand-in", "analyze = true\nrules.max_work = 1").unwrap();
    assert!(strict.check(&[], KeepPlans::All, &mut |_| {}).unwrap().queries[0].fails_gate);
    assert_eq!(stand_in.take_executed(), [format!("EXPLAIN ANALYZE {QUERY}")]);

    let refused = gate("athena://me:hunter2@stand-in", "").err().unwrap().to_string();
    assert!(refused.contains("the password *** is wrong"), "{refused}");
}
