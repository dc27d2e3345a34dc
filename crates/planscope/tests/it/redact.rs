//! Nothing private survives `redact`, and redacted files compare as their originals do.

use std::collections::BTreeSet;

use planscope::{Run, compare, input, redact};
use serde_json::{Value, json};

use crate::support::{Project, repository};

const SCHEMA: &str = "
    CREATE TABLE zqzqpatients (zqzqid INTEGER PRIMARY KEY, zqzqemail TEXT DEFAULT 'xjxjdefault', \"zqzq Ward\" INTEGER);
    INSERT INTO zqzqpatients WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < 5000)
        SELECT i, 'xjxjuser' || i, i % 50 FROM n;
    CREATE INDEX zqzqby_email ON zqzqpatients (zqzqemail);
    CREATE VIEW zqzqview AS SELECT * FROM zqzqpatients WHERE zqzqemail <> 'xjxjhidden';
    ANALYZE;";

const WORKLOAD: &str = "
    -- name: zqzqlookup
    SELECT * FROM zqzqpatients WHERE zqzqemail = 'xjxjuser7';
    -- name: zqzqward
    SELECT zqzqalias.zqzqid /* xjxjcomment */ FROM zqzqview zqzqalias -- xjxjo'clock
    WHERE \"zqzq Ward\" = 7 AND zqzqid <> 918273645 AND zqzqemail NOT LIKE '%xjxjit''s%' ORDER BY zqzqemail LIMIT 564738291;
    -- name: zqzqcte
    WITH zqzqrecent AS MATERIALIZED (SELECT zqzqid FROM zqzqpatients WHERE zqzqemail IN ('xjxja', 'xjxjb')) SELECT count(*) FROM zqzqrecent;
    -- name: zqzqbroken
    SELECT zqzqmissing FROM zqzqpatients WHERE zqzqemail = 'xjxjerror';";

const LITERALS: [&str; 3] = ["xjxj", "918273645", "564738291"];

/// The verdict, change kinds and cause kinds of each query, whatever it is called.
fn judgements(comparison: &Value) -> BTreeSet<String> {
    let kinds = |list: &Value| list.as_array().unwrap().iter().map(|item| item["kind"].clone()).collect::<Value>();
    let judge =
        |query: &Value| json!([query["verdict"], query["work"], kinds(&query["changes"]), kinds(&query["causes"])]);
    comparison["queries"].as_array().unwrap().iter().map(|query| judge(query).to_string()).collect()
}

#[test]
fn a_run_loses_its_secrets_and_keeps_its_verdicts() {
    let project = Project::new();
    for database in project.databases() {
        let run = |file: &str| project.run(2, &format!("run --db {} --workload zqzq.sql -o {file}", database.location));
        database.execute(SCHEMA);
        project.write("zqzq.sql", WORKLOAD);
        run("before.json");
        database.execute("DROP INDEX zqzqby_email");
        project.write("zqzq.sql", WORKLOAD.replace("= 7", "> 7"));
        run("after.json");
        let compare = |files: &str| {
            let output = project.command(&format!("compare {files} --json")).output().unwrap();
            judgements(&serde_json::from_slice(&output.stdout).unwrap())
        };
        let expected = compare("before.json after.json");
        assert!(expected.iter().any(|judgement| judgement.contains("\"query\"")), "{expected:?}");

        for (flag, planted) in [("", &LITERALS[..]), ("--names", &[&LITERALS[..], &["zqzq"]].concat())] {
            for side in ["before", "after"] {
                project.run(0, &format!("redact {side}.json {flag} --key test -o shared-{side}.json"));
                let (original, shared) =
                    (project.read(&format!("{side}.json")), project.json(&format!("shared-{side}.json")));
                for secret in planted {
                    assert!(original.contains(secret));
                    let leaks: Vec<_> = words(&shared).into_iter().filter(|word| word.starts_with(secret)).collect();
                    assert!(leaks.is_empty(), "{} {flag}: {leaks:?}", database.platform);
                }
                assert_eq!(words(&shared).contains("zqzqpatients"), flag.is_empty());
            }
            assert_eq!(compare("shared-before.json shared-after.json"), expected, "{} {flag}", database.platform);
        }
    }
}

/// Every word of every key and string.
fn words(value: &Value) -> BTreeSet<String> {
    let text = value.to_string().replace("\\n", " ").to_lowercase();
    text.split(|c: char| !c.is_alphanumeric() && c != '_').map(str::to_owned).collect()
}

fn redacted(run: &Run, names: bool) -> (Run, Value) {
    let mut file = Vec::new();
    redact::run(run, "test", names).unwrap().write_json(&mut file).unwrap();
    (Run::from_json(str::from_utf8(&file).unwrap()).unwrap(), serde_json::from_slice(&file).unwrap())
}

#[test]
fn each_platforms_way_to_write_a_value_is_hidden() {
    for (platform, sql) in [
        (
            "postgresql",
            r"SELECT $$xjxja$$, $t$xjxjb$t$, E'xjxj\'c xjxjd', U&'xjxje', X'918273', B'101101', 918273.5e3, 0x918273",
        ),
        ("postgresql", "SELECT a # 918273, b#918273"),
        ("mysql", "SELECT \"xjxja\", 'xjxjb\\' xjxjc', 0x918273, N'xjxjd' # xjxje"),
        ("sqlite", "SELECT a FROM t WHERE b = \"xjxja\" AND c = x'918273' AND d = 0x918273"),
        ("bigquery", "SELECT r'xjxja', '''xjxjb' xjxjc''', b\"xjxjd\""),
        ("duckdb", "SELECT 'xjxja xjxjb"),
    ] {
        let query = planscope::Query { statement: planscope::Statement::new(sql), ..Default::default() };
        let run = Run { platform: platform.into(), queries: vec![query], ..Run::default() };
        let shared = redacted(&run, false).0.queries.remove(0).statement.sql;
        assert!(!["xjxj", "918273", "101101"].iter().any(|secret| shared.contains(secret)), "{platform}: {shared}");
    }
}

#[test]
fn a_value_that_spark_printed_without_quotes_is_hidden() {
    let plan = "== Physical Plan ==\n*(1) Filter (isnotnull(a#1) AND NOT (a#1 = xjxja#12, (xjxjb] -> xjxjc xjxjd))\n\
                +- FileScan parquet default.t[a#1] Batched: true";
    let run = Run::of_plans([("query".into(), planscope::read::plan(plan, None).unwrap())]);
    assert_eq!(words(&redacted(&run, false).1).iter().find(|word| word.starts_with("xjxj")), None);
}

#[test]
fn each_plan_is_redacted_by_the_rules_of_its_own_platform() {
    let mysql = r#"{"query": "SELECT \"xjxja\"", "query_plan": {"operation": "Rows fetched before execution"}}"#;
    let texts = [("a", mysql), ("b", "Result  (cost=0.00..0.01 rows=1 width=4)")];
    let run = Run::of_plans(texts.map(|(id, text)| (id.into(), planscope::read::plan(text, None).unwrap())));
    assert!(!words(&redacted(&run, false).1).contains("xjxja"));
}

#[test]
fn an_applications_setting_is_hidden_even_if_it_looks_like_an_amount() {
    let settings = [("app.tenant", "918273"), ("work_mem", "64MB")].map(|(name, value)| (name.into(), value.into()));
    let shared = redacted(&Run { settings: settings.into(), ..Run::default() }, false).0.settings;
    assert_ne!(shared["app.tenant"], "918273");
    assert_eq!(shared["work_mem"], "64MB");
}

#[test]
fn every_dialects_plans_lose_their_names_and_values_and_compare_alike() {
    let judge = |before: &Run, after: &Run| {
        judgements(&json!(compare::runs(before, after, &compare::Options::default()).unwrap()))
    };
    let mut checked = 0;
    for folder in std::fs::read_dir(repository().join("crates/planscope-core/tests/plans")).unwrap() {
        let files = walkdir::WalkDir::new(folder.unwrap().path()).sort_by_file_name().into_iter().flatten();
        let files = files.filter(|file| file.file_type().is_file() && !file.path().to_string_lossy().contains(".tree"));
        let mut previous: Option<(Run, Run)> = None;
        for (file, mut run) in files.filter_map(|file| input::open(file.path(), None).ok().map(|run| (file, run))) {
            run.queries.truncate(1);
            run.queries[0].id = "query".into();
            let (shared, json) = redacted(&run, true);
            let survivors: Vec<_> = private_words(&run).intersection(&words(&json)).cloned().collect();
            assert!(survivors.is_empty(), "{}: {survivors:?}", file.path().display());
            if let Some((earlier, earlier_shared)) = &previous {
                assert_eq!(judge(earlier_shared, &shared), judge(earlier, &run), "{}", file.path().display());
            }
            previous = Some((run, shared));
            checked += 1;
        }
    }
    assert!(checked > 0);
}

/// The tables, indexes and columns of a plan, and the words between quotes in what the engine printed as a condition.
fn private_words(run: &Run) -> BTreeSet<String> {
    let plan = run.queries[0].plan.as_ref().unwrap().load().unwrap();
    let conditions =
        || plan.nodes().flat_map(|node| node.filters.iter().chain(&node.where_terms).chain(&node.join_conditions));
    let quoted = conditions().flat_map(|text| text.split('\'').skip(1).step_by(2));
    let columns = conditions().flat_map(|text| text.split([' ', '.', '(', ')'])).filter(|word| word.contains('_'));
    let names = plan.nodes().flat_map(|node| [&node.table, &node.index]).flatten().map(String::as_str);
    let mut private = words(&json!(quoted.chain(columns).chain(names).collect::<Vec<_>>()));
    // Short words turn up in stand-ins and figures by chance, and the rest belong to SQL or to the file's own keys.
    let common = ["integer", "primary", "date_part", "date_trunc", "count_star", "current_date", "table", "query"];
    private.retain(|word| word.len() > 4 && !common.contains(&word.as_str()) && word.parse::<f64>().is_err());
    private
}

#[test]
#[cfg(target_os = "linux")]
fn the_key_is_kept_private_and_another_key_is_pointed_out() {
    let project = Project::new();
    project.write("plan.txt", "Seq Scan on t  (cost=0.00..45.00 rows=1 width=4)\n  Filter: (a = 'secret')");
    let redact = |home: &str, file: &str| {
        let mut command = project.command(&format!("redact plan.txt -o {file}"));
        assert!(
            command
                .env("XDG_CONFIG_HOME", project.path(home))
                .env_remove("PLANSCOPE_REDACT_KEY")
                .status()
                .unwrap()
                .success()
        );
        project.read(file)
    };
    let first = redact("mine", "a.json");
    assert_eq!(redact("mine", "b.json"), first);
    assert_ne!(redact("theirs", "c.json"), first);
    assert!(!first.contains("secret") && !first.contains(project.read("mine/planscope/redact.key").trim()));
    let permissions = project.path("mine/planscope/redact.key").metadata().unwrap().permissions();
    assert_eq!(std::os::unix::fs::PermissionsExt::mode(&permissions) & 0o077, 0);
    project.run(0, "show-plan a.json").says("Seq Scan on t");
    project.run(0, "compare a.json c.json").says("not redacted alike");
    project.run(2, "redact plan.txt --key k -o plan.txt").says("it is the original");
}
