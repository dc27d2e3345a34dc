//! What is within the limits works, and what is past them is refused, under a cap on memory and processor time.

use std::fs::File;

use planscope::{Node, Op, Plan, Run};
use planscope_core::limits::{MAX_DEPTH, MAX_NODES};

use crate::support::Project;

/// Each thread reserves a stack, so their number is capped too.
const CAPS: &str = "ulimit -v 2000000; ulimit -t 60; export RAYON_NUM_THREADS=2";

const SCAN: &str = "Seq Scan on t  (cost=0.00..1.00 rows=1 width=4)";

fn in_formats(formats: &str) -> String {
    formats.split(' ').map(|format| format!(" --report {format}=out.{format}")).collect()
}

fn run_file(root: &str) -> String {
    let plan = format!(r#"{{"reader_version":1,"platform":"sqlite","root":{root}}}"#);
    format!(r#"{{"format_version":1,"platform":"sqlite","queries":[{{"id":"q","plan":{plan}}}]}}"#)
}

#[test]
fn a_real_plan_of_a_thousand_levels_works_in_every_command_and_format() {
    let limited =
        (1..1_000).fold("SELECT a FROM t".to_owned(), |inner, n| format!("SELECT a FROM ({inner} LIMIT 9) s{n}"));
    let steps: String = (1..500).map(|n| format!(", c{n} AS MATERIALIZED (SELECT a FROM c{})", n - 1)).collect();
    let chained = format!("WITH c0 AS MATERIALIZED (SELECT a FROM t){steps} SELECT a FROM c499");
    let project = Project::new();
    // DuckDB refuses such a statement by itself.
    for database in project.databases().iter().filter(|database| database.platform != "duckdb") {
        database.execute("CREATE TABLE t (a int); INSERT INTO t VALUES (1), (2)");
        project.write("deep.sql", if database.platform == "sqlite" { &chained } else { &limited });
        let source = format!("--db {} --workload deep.sql", database.location);
        let (plans, changes) = (in_formats("text summary json markdown html"), in_formats("csv junit sarif github"));
        let run = |line: String| project.run_after(CAPS, 0, &line);

        run(format!("run {source} --warmup 0 --iterations 1 --format csv -o run.json"));
        let stored = planscope::input::open(&project.path("run.json"), None).unwrap();
        assert!(stored.queries[0].plan.as_ref().unwrap().load_tree().unwrap().root.depth() >= 1_000);
        run(format!("show-plan run.json {plans}"));
        run("redact run.json --names --key k -o shared.json".into());
        // Other names make another plan, so that both trees are aligned and drawn.
        run("redact run.json --names --key other -o other.json".into());
        let id = |file| project.read(file).split("\"id\": ").nth(1).unwrap().split(',').next().unwrap().to_owned();
        project.write("other.json", project.read("other.json").replace(&id("other.json"), &id("shared.json")));
        run(format!("compare shared.json other.json --include-plans {plans}{changes}"));
        run(format!("compare shared.json shared.json --query-id {} {plans}", id("shared.json")));
        run(format!("accept {source}"));
        run(format!("check {source} --include-plans {plans}{changes}"));
        assert_eq!(project.json("out.sarif")["runs"][0]["results"], serde_json::json!([]));
    }
}

#[test]
fn the_deepest_plan_needs_no_special_thread() {
    let job = || {
        let under = |child| Node { children: vec![child], ..Node::new(Op::Limit, "Limit") };
        let plan = Plan::new("postgresql", (1..MAX_DEPTH).fold(Node::new(Op::Scan, "Scan"), |child, _| under(child)));
        assert!(plan.clone() == plan && plan.findings().is_empty());
        assert!(serde_json::to_string(&plan.document()).unwrap().contains(&plan.fingerprints().physical));
        let run = Run::of_plans([("q".to_owned(), plan.clone())]);
        let baseline = Run::from_json(&run.baseline(&run.queries[0]).unwrap().to_readable_json().unwrap()).unwrap();
        assert!(baseline.queries[0].plan.as_ref().unwrap().load().unwrap().root == plan.root);
    };
    // The size that Rust gives a thread, and so rayon's.
    std::thread::Builder::new().stack_size(2 << 20).spawn(job).unwrap().join().unwrap();
}

#[test]
fn an_oversized_file_is_refused_without_being_read() {
    let project = Project::new();
    project.write("app.db", "");
    project.write("w.sql", "SELECT 1");
    for (name, start, gibibytes) in [
        ("plans/plan.txt", SCAN, 3),
        ("big.sql", "SELECT 1;", 3),
        ("run.json", "{\n  \"format_version\": 1,", 17),
        ("baselines/sqlite/w.json", "{\n  \"format_version\": 1,", 17),
    ] {
        project.write(name, start);
        File::options().write(true).open(project.path(name)).unwrap().set_len(gibibytes << 30).unwrap();
    }
    for (line, limit) in [
        ("show-plan plans/plan.txt", 256),
        ("compare plans plans", 256),
        ("show-plan /dev/zero", 256),
        ("redact - --key k", 256),
        ("check --config /dev/zero", 256),
        ("run --db app.db --workload big.sql", 64),
        ("run --db app.db --workload /dev/zero", 64),
        ("show-plan run.json", 16384),
        ("check --db app.db --workload w.sql", 16384),
    ] {
        project.run_after(&format!("{CAPS}; exec </dev/zero"), 2, line).says(&format!("over the limit of {limit} MiB"));
    }
}

#[test]
fn a_plan_past_the_limits_is_refused_in_every_form() {
    let project = Project::new();
    project.write("app.db", "");
    project.write("q.sql", "SELECT 1");
    let stored = |levels| r#"{"op":"Limit","name":"L","children":["#.repeat(levels) + &"]}".repeat(levels);
    let namespace = "xmlns='http://www.postgresql.org/2009/explain'";
    let (json, xml) = (r#"{"Node Type":"Result","Total Cost":1"#, "<Plan><Node-Type>Result</Node-Type>");
    let too_deep = [
        run_file(&stored(MAX_DEPTH + 1)),
        run_file(&stored(2 * MAX_DEPTH - 2)),
        run_file(&stored(200_000)),
        format!("{json},\"Plans\":[").repeat(200_000),
        format!("<explain {namespace}>{}", format!("{xml}<Plans>").repeat(200_000)),
        format!("- Plan:\n  {}x", "- ".repeat(200_000)),
        (1..=MAX_DEPTH).fold("Result\n".to_owned(), |text, level| text + &" ".repeat(level) + "->  Result\n"),
    ];
    let too_many = [
        run_file(&format!(r#"{{"op":"Union","children":[{}{{}}]}}"#, r#"{"op":"Scan"},"#.repeat(MAX_NODES))),
        format!("{json},\"Plans\":[{}{json}}}]}}", r#"{"Node Type":"Result"},"#.repeat(MAX_NODES)),
        format!(
            "<explain {namespace}>{xml}<Plans>{}</Plans></Plan></explain>",
            format!("{xml}</Plan>").repeat(MAX_NODES)
        ),
        format!("- Plan:\n    Node Type: Append\n    Plans:\n{}", "      - Node Type: Result\n".repeat(MAX_NODES)),
        format!("Append\n{}", "  ->  Result\n".repeat(MAX_NODES)),
    ];
    for (texts, limit) in [(&too_deep[..], "2000 levels"), (&too_many[..], "500000 operators")] {
        for text in texts {
            project.write("plan", text);
            project.run_after(CAPS, 2, "show-plan plan").says(limit);
            if Run::is_run_file(text) {
                project.write("baselines/sqlite/q.json", text);
                project.run_after(CAPS, 2, "check --db app.db --workload q.sql").says(limit);
            }
        }
    }
}

#[test]
fn brackets_of_any_depth_take_no_more_than_their_length() {
    const DEEP: usize = 50_000;
    let project = Project::new();
    let (open, close) = ("(".repeat(DEEP), ")".repeat(DEEP));
    let filters = [
        format!("{open}a = 1{close}"),
        format!("{open}a{}", " AND b)".repeat(DEEP)),
        format!("{open}a{}", " + 1)".repeat(DEEP)),
    ];
    project.write("before.txt", SCAN);
    for filter in filters {
        project.write("after.txt", format!("{SCAN}\n  Filter: {filter}\nPlanning Time: 1.0 ms\n"));
        project.run_after(CAPS, 0, "compare before.txt after.txt --include-plans --json").says("\"filters\"");
    }
    project.write("app.db", "");
    project.write("w.sql", format!("SELECT {open}1{close}"));
    project.run_after(CAPS, 2, "run --db app.db --workload w.sql").says("1 of 1 queries failed");
    project.write("planscope.toml", format!("setup = {}", "[".repeat(DEEP)));
    project.run_after(CAPS, 2, "check").says("planscope.toml: line 1");
}
