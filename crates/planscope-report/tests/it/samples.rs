//! Plans and comparisons for the reports to show.

use planscope_core::compare::{self, KeepPlans, Options};
use planscope_core::run::{Execution, Location};
use planscope_core::{Comparison, Node, Op, Plan, Query, Run, Statement, read};
use planscope_report::{Format, Report, Style};

/// Tries to steer a terminal, and to break out of a page, a table, a code block, a workflow command and a cell.
pub const HOSTILE: &str = "=1+1 </script><img src=x onerror=alert(1)>\u{1b}[2J\u{9b}\u{202e}\n::error::`|```&\"' ]]>";

const BEFORE: &str = "
Sort  (cost=62.10..62.12 rows=8 width=40) (actual time=0.210..0.211 rows=8 loops=1)
  Sort Key: o.placed DESC
  Buffers: shared hit=13
  ->  Hash Join  (cost=28.00..61.98 rows=8 width=40) (actual time=0.150..0.190 rows=8 loops=1)
        Hash Cond: (o.shop_id = s.id)
        Buffers: shared hit=13
        ->  Index Scan using orders_customer on orders o  (cost=0.29..33.10 rows=8 width=24) (actual time=0.010..0.030 rows=8 loops=1)
              Index Cond: (customer_id = 42)
              Buffers: shared hit=10
        ->  Hash  (cost=26.00..26.00 rows=120 width=20) (actual time=0.120..0.120 rows=120 loops=1)
              Buffers: shared hit=3
              ->  Hash Join  (cost=1.20..26.00 rows=120 width=20) (actual time=0.020..0.090 rows=120 loops=1)
                    Hash Cond: (s.region_id = r.id)
                    Buffers: shared hit=3
                    ->  Seq Scan on shops s  (cost=0.00..3.20 rows=120 width=12) (actual time=0.005..0.020 rows=120 loops=1)
                          Buffers: shared hit=2
                    ->  Hash  (cost=1.09..1.09 rows=9 width=12) (actual time=0.008..0.008 rows=9 loops=1)
                          Buffers: shared hit=1
                          ->  Seq Scan on regions r  (cost=0.00..1.09 rows=9 width=12) (actual time=0.003..0.004 rows=9 loops=1)
                                Buffers: shared hit=1";

pub fn before() -> Plan {
    read::plan(BEFORE, None).unwrap()
}

/// The same query without its index.
pub fn after() -> Plan {
    let text = BEFORE
        .replace("Index Scan using orders_customer on", "Seq Scan on")
        .replace(
            "Index Cond: (customer_id = 42)",
            "Filter: (customer_id = 42)\n              Rows Removed by Filter: 199992",
        )
        .replace("hit=10", "hit=1540")
        .replace("hit=13", "hit=1543");
    read::plan(&text, None).unwrap()
}

pub fn query(id: &str, plan: Plan) -> Query {
    let execution = |(iteration, time_ms)| Execution { iteration, time_ms, rows: 8, ..Execution::default() };
    Query {
        id: id.into(),
        statement: Statement::new("SELECT * FROM orders WHERE customer_id = 42"),
        source: Some(Location { file: "./db/my queries.sql".into(), line: 12 }),
        executions: [(1, 1.5), (2, 1.25), (3, 2.0)].map(execution).into(),
        plan: Some(plan.into()),
        ..Query::default()
    }
}

pub fn run(queries: Vec<Query>) -> Run {
    Run { platform: "postgresql".into(), queries, ..Run::default() }
}

pub fn compared(before: Vec<Query>, after: Vec<Query>) -> Comparison {
    compare::runs(&run(before), &run(after), &Options { keep_plans: KeepPlans::All, ..Options::default() }).unwrap()
}

/// One query regresses, one improves, one fails, and `unchanged` stay as they were.
pub fn comparison(unchanged: usize) -> Comparison {
    let plan = before();
    let steady = || (1..=unchanged).map(|number| query(&format!("steady-{number}"), plan.clone()));
    let failed = Query { error: Some("no such column: total".into()), plan: None, ..query("invoice", before()) };
    let old = [query("orders", before()), query("search", after()), query("invoice", before())];
    let new = [Query { calls: Some(1000), ..query("orders", after()) }, query("search", before()), failed];
    compared(old.into_iter().chain(steady()).collect(), new.into_iter().chain(steady()).collect())
}

/// A query whose every text is [`HOSTILE`].
pub fn hostile(mut plan: Plan) -> Query {
    plan.raw = HOSTILE.into();
    plan.root.for_each_mut(|node| {
        node.filters.push(format!("x = '{}'", HOSTILE.replace('\'', "''")));
        node.properties.insert(HOSTILE.into(), HOSTILE.into());
        [&mut node.table, &mut node.index].into_iter().flatten().for_each(|name| name.push_str(HOSTILE));
    });
    let source = Some(Location { file: HOSTILE.into(), line: 1 });
    Query { statement: Statement::new(HOSTILE), source, not_executed: Some(HOSTILE.into()), ..query(HOSTILE, plan) }
}

/// A chain of joins, each with a table beside it.
pub fn deep(levels: usize, last_table: &str) -> Plan {
    let scan = |table: String| Node { table: Some(table), ..Node::new(Op::Scan, "Seq Scan") };
    let join = |below, level| Node { children: vec![below, scan(format!("t{level}"))], ..Node::new(Op::Join, "Join") };
    Plan::new("postgresql", (1..levels).fold(scan(last_table.into()), join))
}

pub fn styled(report: Report, format: Format, style: &Style) -> String {
    report.to_text(format, style).unwrap()
}

pub fn shown(report: Report, format: Format, width: usize) -> String {
    styled(report, format, &Style { width, ..Style::default() })
}

/// Three runs of one query, which loses its index in the second and has it back in the third.
pub fn three_runs(query: fn(Plan) -> Query) -> Vec<Run> {
    [before(), after(), before()].map(|plan| run(vec![query(plan)])).into()
}
