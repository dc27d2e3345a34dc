//! What the phases promise, proved from the statements that PostgreSQL received.

use std::collections::{BTreeMap, BTreeSet};
use std::process::Stdio;
use std::sync::{Condvar, Mutex, mpsc};
use std::time::Duration;

use planscope::Run;
use planscope_core::run::Phase;
use planscope_testkit::Postgres;
use planscope_tpc::tpch;

use crate::support::Project;
use crate::wiretap::{Executed, Wiretap};

const SCALE: f64 = 0.001;
const STREAMS: u32 = 3;
const RUN: &str = "run --benchmark tpch --scale 0.001 --warmup 0 --iterations 1";

/// What stream 0, the power phase, or a later one must send with `--seed 5`.
fn stream(stream: u32) -> Vec<String> {
    let query = |number| tpch::query(number, "postgresql", SCALE, Some(5 + u64::from(stream))).unwrap();
    tpch::stream_order(stream).map(query).into()
}

fn positions(log: &[Executed], wanted: impl Fn(&str) -> bool) -> Vec<usize> {
    (0..log.len()).filter(|&at| wanted(&log[at].sql)).collect()
}

fn is_measuring(sql: &str) -> bool {
    sql.starts_with("EXPLAIN") && sql.contains("ANALYZE")
}

#[test]
fn the_combined_phases_keep_their_promises() {
    let Some(server) = Postgres::new() else { return };
    let project = Project::new();
    let reads: BTreeSet<_> = (0..=STREAMS).flat_map(stream).collect();

    // No stream gets its first answer until all have asked, which they cannot do unless they run at once.
    let firsts: Vec<_> = (1..=STREAMS).map(|number| stream(number).remove(0)).collect();
    let (asked, all_asked, timed) = (Mutex::new(Vec::new()), Condvar::new(), reads.clone());
    let tap = Wiretap::on(&server.url, move |executed| {
        let mut asked = asked.lock().unwrap();
        if timed.contains(&executed.sql) && !asked.contains(&executed.connection) {
            asked.push(executed.connection);
            all_asked.notify_all();
            if firsts.contains(&executed.sql) {
                _ = all_asked
                    .wait_timeout_while(asked, Duration::from_secs(20), |asked| asked.len() <= STREAMS as usize);
            }
        }
    });
    project.run(0, &format!("{RUN} --db {} --phases combined --streams {STREAMS} --seed 5 -o run.json", tap.url));
    let log = tap.take();

    // Each stream has its own connection, order and parameters, and all were in flight together.
    let timed = positions(&log, |sql| reads.contains(sql));
    let mut sent = BTreeMap::<_, Vec<_>>::new();
    timed.iter().for_each(|&at| sent.entry(log[at].connection).or_default().push(log[at].sql.clone()));
    assert_eq!(Vec::from_iter(sent.values().cloned()), Vec::from_iter((0..=STREAMS).map(stream)));
    let company = |at: &usize| log[*at].alongside.iter().filter(|sql| reads.contains(*sql)).count();
    assert_eq!(timed[..22].iter().map(company).max(), Some(0));
    assert_eq!(timed[22..].iter().map(company).max(), Some(STREAMS as usize - 1));

    // No EXPLAIN comes between the timed queries of a phase, or overlaps one.
    for at in positions(&log, |sql| sql.starts_with("EXPLAIN")) {
        assert!(!(timed[0]..timed[21]).contains(&at) && !(timed[22]..timed[timed.len() - 1]).contains(&at));
        assert_eq!(company(&at), 0);
    }

    // Each distinct text is measured once, after all timing and before any write.
    let measured = positions(&log, is_measuring);
    assert!(reads.len() < timed.len(), "no two streams share a text, so nothing is proved");
    assert_eq!(measured.len(), reads.len());
    assert!(reads.iter().all(|read| measured.iter().any(|&at| log[at].sql.contains(read))));
    assert!(timed.last() < measured.first());

    // Each write is planned without ANALYZE, and then executed once.
    let mut previous = measured[measured.len() - 1];
    for (id, write) in tpch::REFRESH_STATEMENTS {
        let [executed] = positions(&log, |sql| sql == write)[..] else { panic!("{id} did not run once") };
        let planned = positions(&log, |sql| sql.starts_with("EXPLAIN") && sql.contains(write));
        assert!(!planned.is_empty() && planned.iter().all(|&at| previous < at && at < executed));
        assert!(!planned.iter().any(|&at| is_measuring(&log[at].sql)));
        previous = executed;
    }

    // Every query of every stream keeps its own plan.
    let run = Run::from_json(&project.read("run.json")).unwrap();
    assert_eq!(run.queries.iter().filter(|query| query.plan.is_some()).count(), timed.len() + 4);
    assert_eq!(run.queries.iter().filter(|query| query.phase == Phase::Throughput).count(), 22 * STREAMS as usize);
    let shown =
        |stream| project.run(0, &format!("show-plan --run run.json --query-id 1 --stream {stream} --json")).json();
    let fingerprints: BTreeSet<_> = (0..=STREAMS).map(|stream| shown(stream)["fingerprint"].to_string()).collect();
    assert_eq!(fingerprints.len(), 1 + STREAMS as usize);
    let compared = project.run(0, "compare run.json run.json --json").json();
    assert_eq!(compared["queries"].as_array().unwrap().len(), run.queries.len());
}

#[test]
fn a_run_killed_during_maintenance_leaves_the_kept_data_pristine() {
    let Some(mut server) = Postgres::new() else { return };
    let project = Project::new();
    let line = format!("{RUN} --phases maintenance --db");
    project.run(0, &format!("{line} {}", server.url));
    let url = server.url.clone();
    let mut state = || {
        let sql =
            "SELECT md5(string_agg(o::text, '' ORDER BY o_orderkey)), pg_relation_size('planscope_tpch_0_001.orders'),
                          (SELECT count(*) FROM pg_namespace WHERE nspname LIKE 'planscope%')
                   FROM planscope_tpch_0_001.orders o";
        let row = server.client.query_one(sql, &[]).unwrap();
        ((row.get::<_, String>(0), row.get::<_, i64>(1)), row.get::<_, i64>(2))
    };
    let (pristine, schemas) = state();
    assert_eq!(schemas, 1);

    let ((reached, halfway), (resume, killed)) = (mpsc::channel(), mpsc::channel::<()>());
    let killed = Mutex::new(killed);
    let tap = Wiretap::on(&url, move |executed| {
        if executed.sql == tpch::REFRESH_STATEMENTS[2].1 {
            reached.send(()).unwrap();
            _ = killed.lock().unwrap().recv();
        }
    });
    let mut run = project.command(&format!("{line} {}", tap.url)).stderr(Stdio::null()).spawn().unwrap();
    let reached = halfway.recv_timeout(Duration::from_secs(120));
    run.kill().unwrap();
    run.wait().unwrap();
    drop(resume);
    reached.unwrap();
    assert_eq!(state(), (pristine.clone(), 2));

    project.run(0, &format!("{line} {url}"));
    assert_eq!(state(), (pristine, 1));
}
