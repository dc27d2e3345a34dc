//! Every format but the pages, which a browser tests.

use std::assert_matches;

use insta::assert_snapshot;
use planscope_core::compare::KeepPlans;
use planscope_core::limits::with_deep_stack;
use planscope_core::plan::Unit;
use planscope_core::{Plan, Query};
use planscope_report::{Error, Format, Report, Style};
use serde_json::Value;

use crate::samples::{self, HOSTILE, shown, styled};

const FOR_ALL: [Format; 5] = [Format::Text, Format::Summary, Format::Json, Format::Markdown, Format::Html];
const FOR_CI: [Format; 4] = [Format::Csv, Format::Junit, Format::Sarif, Format::Github];

fn json(report: Report, format: Format) -> Value {
    serde_json::from_str(&shown(report, format, 80)).unwrap()
}

#[test]
fn a_plan_reads_well() {
    let plan = samples::after();
    assert_snapshot!("plan_at_80", shown(Report::Plan(&plan), Format::Text, 80));
    assert_snapshot!("plan_at_160", shown(Report::Plan(&plan), Format::Text, 160));
    assert_snapshot!("plan_summary", shown(Report::Plan(&plan), Format::Summary, 80));
    assert_eq!(json(Report::Plan(&plan), Format::Json)["findings"][0]["kind"], "wasteful_scan");
    let generic = Plan { generic: true, ..samples::deep(2, "t") };
    assert!(shown(Report::Plan(&generic), Format::Text, 80).contains("generic plan, not measured"));
}

#[test]
fn the_style_trims_a_tree() {
    let plan = samples::before();
    let tree = |style: Style| styled(Report::Plan(&plan), Format::Text, &style);
    let operators = |text: String| text.lines().skip_while(|line| !line.starts_with("Sort")).count();
    assert!(tree(Style::default()).contains("customer_id = 42"));
    assert!(!tree(Style { properties: false, ..Style::default() }).contains("customer_id = 42"));
    assert_eq!(operators(tree(Style { compact: true, width: 60, ..Style::default() })), plan.nodes().count());
    let shallow = tree(Style { max_depth: Some(2), ..Style::default() });
    assert!(shallow.contains("6 more operators beneath") && !shallow.contains("orders"), "{shallow}");
}

#[test]
fn colour_adds_nothing_but_colour() {
    let comparison = samples::comparison(1);
    let text = |colour| styled(Report::Comparison(&comparison), Format::Text, &Style { colour, ..Style::default() });
    assert!(text(true).contains("\u{1b}[31m▲ regressed"));
    let without = |text: String, code| text.replace(&format!("\u{1b}[{code}m"), "");
    assert_eq!([0, 1, 2, 31, 32, 33, 35, 36].into_iter().fold(text(true), without), text(false));
}

#[test]
fn plans_that_were_kept_for_a_page_stay_out_of_the_other_formats() {
    let comparison = samples::comparison(1);
    for format in [Format::Text, Format::Json, Format::Markdown] {
        let trees = |plans| styled(Report::Comparison(&comparison), format, &Style { plans, ..Style::default() });
        let [none, changed, all] =
            [KeepPlans::None, KeepPlans::Changed, KeepPlans::All].map(|plans| trees(plans).matches("regions").count());
        assert!(none == 0 && changed > 0 && all > changed, "{format}: {none}, {changed}, {all}");
    }
}

#[test]
fn the_table_shows_the_unit_that_was_asked_for() {
    let style = Style { unit: Unit::Pages, ..Style::default() };
    let text = styled(Report::Comparison(&samples::comparison(0)), Format::Text, &style);
    let row: Vec<_> = text.lines().find(|line| line.starts_with("orders")).unwrap().split_whitespace().collect();
    assert!(text.contains("Pages before") && row[3..5] == ["13", "1,543"], "{text}");
}

#[test]
fn a_run_closes_with_its_figures_and_its_mishaps() {
    let failed = Query { id: "broken".into(), error: Some("no such table: t".into()), ..Query::default() };
    let write = Query { id: "purge".into(), not_executed: Some("it writes".into()), ..Query::default() };
    let run = samples::run(vec![samples::query("orders", samples::after()), failed, write]);
    assert_snapshot!("run", shown(Report::Run(&run), Format::Text, 80));
    assert_snapshot!("run_csv", shown(Report::Run(&run), Format::Csv, 80));
}

#[test]
fn a_comparison_reads_well() {
    let mut comparison = samples::comparison(2);
    let query = comparison.queries.iter().find(|query| query.id == "orders").unwrap();
    assert_snapshot!("query_at_80", shown(Report::Query(query), Format::Text, 80));
    assert_snapshot!("query_at_160", shown(Report::Query(query), Format::Text, 160));
    let document = json(Report::Query(query), Format::Json);
    assert_eq!(document["after"], json(Report::Plan(&samples::after()), Format::Json));

    comparison.queries.iter_mut().for_each(|query| query.detail = None);
    assert_snapshot!("comparison_at_80", shown(Report::Comparison(&comparison), Format::Text, 80));
    assert_snapshot!("comparison_at_160", shown(Report::Comparison(&comparison), Format::Text, 160));
    assert_snapshot!("comparison_markdown", shown(Report::Comparison(&comparison), Format::Markdown, 80));
}

#[test]
fn no_line_is_wider_than_the_terminal() {
    let comparison =
        samples::compared(vec![samples::hostile(samples::before())], vec![samples::hostile(samples::after())]);
    let (plan, deep) = (samples::after(), samples::deep(100, "t"));
    for width in [60, 80, 100, 140, 160] {
        for report in [Report::Plan(&plan), Report::Plan(&deep), Report::Comparison(&comparison)] {
            let text = shown(report, Format::Text, width);
            assert_eq!(text.lines().find(|line| line.chars().count() > width), None, "at {width}");
        }
    }
    for width in 0..30 {
        assert!(shown(Report::Query(&comparison.queries[0]), Format::Text, width).contains('S'));
    }
}

#[test]
fn thousands_of_unchanged_queries_stay_out_of_the_way() {
    let mut comparison = samples::comparison(1);
    comparison.queries.iter_mut().for_each(|query| query.detail = None);
    let steady = comparison.queries.pop().unwrap();
    let warnings = vec!["shops is empty".to_owned()];
    comparison.queries.extend(vec![planscope_core::QueryComparison { warnings, ..steady }; 2000]);
    let text = shown(Report::Comparison(&comparison), Format::Text, 80);
    assert!(text.lines().count() < 30 && text.contains("2,000 unchanged queries"), "{text}");
    assert_eq!(text.matches("shops is empty").count(), 1);
}

#[test]
fn markdown_fits_in_a_comment_and_says_what_it_left_out() {
    let mut comparison = samples::comparison(0);
    comparison.queries = comparison.queries.iter().cycle().take(900).cloned().collect();
    let text = shown(Report::Comparison(&comparison), Format::Markdown, 80);
    assert!(text.len() < 65_536 && text.starts_with("### ✗") && text.contains("left out"));
    assert!(text.matches("<details>").count() > 5);
    assert_eq!(text.matches("<details>").count(), text.matches("</details>").count());
    assert_eq!(text.matches("```").count() % 2, 0);
}

#[test]
fn ci_reports_point_at_the_query() {
    let comparison = samples::comparison(1);
    let report = Report::Comparison(&comparison);
    assert_snapshot!("annotations", shown(report, Format::Github, 80));

    let xml = shown(report, Format::Junit, 80);
    let junit = roxmltree::Document::parse(&xml).unwrap();
    let counts = ["tests", "failures", "errors"].map(|name| junit.root_element().attribute(name).unwrap());
    assert_eq!(counts, ["4", "1", "1"]);
    let case = junit.descendants().find(|node| node.has_tag_name("failure")).unwrap().parent().unwrap();
    assert_eq!(
        ["name", "file", "line"].map(|name| case.attribute(name).unwrap()),
        ["orders", "db/my queries.sql", "12"]
    );

    let sarif = json(report, Format::Sarif);
    let results = sarif["runs"][0]["results"].as_array().unwrap();
    let levels: Vec<_> =
        results.iter().map(|it| [&it["ruleId"], &it["level"]].map(|it| it.as_str().unwrap())).collect();
    assert_eq!(levels, [["failed", "error"], ["regressed", "error"], ["improved", "note"]]);
    let place = &results[1]["locations"][0]["physicalLocation"];
    assert_eq!(place["artifactLocation"]["uri"], "db/my%20queries.sql");
    assert_eq!(place["region"]["startLine"], 12);
}

#[test]
fn users_text_stays_text() {
    let run = samples::run(vec![samples::hostile(samples::after())]);
    let comparison = samples::compared(vec![samples::hostile(samples::before())], run.queries.clone());
    let plan = run.queries[0].plan.as_ref().unwrap().load().unwrap();
    let all = Report::Comparison(&comparison);
    let reports = [Report::Plan(&plan), Report::Run(&run), Report::Query(&comparison.queries[0]), all];
    let outputs = reports.iter().flat_map(|&report| FOR_ALL.map(|format| (report, format)));
    for (report, format) in outputs.chain(FOR_CI.map(|format| (all, format))) {
        let text = shown(report, format, 80);
        assert!(!text.contains(['\u{1b}', '\u{9b}', '\u{202e}']), "{format}");
        assert!(!text.lines().any(|line| line.starts_with("::error::")) || format == Format::Html, "{format}");
        if format == Format::Markdown {
            let prose = text.split("\n````").step_by(2).collect::<String>();
            assert_eq!(prose.matches("<img").count(), prose.matches("\\<img").count(), "{text}");
        }
    }
    assert_eq!(json(all, Format::Json)["queries"][0]["id"], HOSTILE);
    assert!(shown(Report::Run(&run), Format::Csv, 80).lines().nth(1).unwrap().starts_with("\"'=1+1"));
    roxmltree::Document::parse(&shown(all, Format::Junit, 80)).unwrap();
}

#[test]
fn output_grows_no_faster_than_a_deep_plan() {
    let sizes = |levels| {
        let (old, new) = (samples::deep(levels, "old"), samples::deep(levels, "new"));
        let comparison = samples::compared(vec![samples::query("q", old)], vec![samples::query("q", new.clone())]);
        let reports = [Report::Plan(&new), Report::Query(&comparison.queries[0])];
        reports.map(|report| FOR_ALL.map(|format| styled(report, format, &Style::default()).len())).concat()
    };
    for (half, whole) in with_deep_stack(|| sizes(500).into_iter().zip(sizes(1000))) {
        assert!(whole < half * 22 / 10, "{half} bytes became {whole}");
    }
}

#[test]
fn a_format_that_does_not_fit_is_refused() {
    let refusal = Report::Plan(&samples::before()).write(Format::Junit, &Style::default(), &mut Vec::new());
    assert_matches!(refusal, Err(Error::Unsupported { subject: "a plan", .. }));
}
