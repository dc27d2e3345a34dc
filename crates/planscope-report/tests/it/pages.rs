//! The HTML reports, used as a reader would.

use planscope_core::compare::{KeepPlans, Options};
use planscope_core::series::{History, Sweep};
use planscope_core::whatif::{Action, IndexFacts, Method, TriedIndex, WhatIf};
use planscope_core::{Query, Statement};
use planscope_report::{Format, Report};

use crate::browser::Browser;
use crate::samples::{self, shown};

fn page(report: Report) -> String {
    shown(report, Format::Html, 80)
}

fn heading_starts(text: &str) -> String {
    format!("shown('h1')[0]?.textContent.slice(1).trim().startsWith('{text}')")
}

#[test]
fn the_table_sorts_filters_and_leads_to_each_query() {
    let Some(mut browser) = Browser::start() else { return };
    browser.open(&page(Report::Comparison(&samples::comparison(2))), "");
    assert_eq!(browser.texts("h1"), ["✗2 of 5 queries failed the gate"]);
    assert_eq!(browser.texts("td a"), ["invoice", "orders", "search", "steady-1", "steady-2"]);
    browser.click("th.centred");
    assert_eq!(browser.texts("td a"), ["orders", "steady-1", "steady-2", "search", "invoice"]);
    browser.click("th.centred");
    assert_eq!(browser.texts("td a"), ["search", "steady-1", "steady-2", "orders", "invoice"]);

    browser.click(".chip[data-verdict=unchanged]");
    assert_eq!(browser.texts("td a"), ["steady-1", "steady-2"]);
    ["/", "y", "-", "2"].into_iter().for_each(|key| browser.press(key));
    assert_eq!(browser.texts("td a"), ["steady-2"]);

    browser.click(".point.regressed path");
    browser.until(&heading_starts("orders regressed"));
    assert_eq!(browser.eval("location.hash"), "#query/orders");
    browser.eval("history.back()");
    browser.until(&heading_starts("2 of 5"));
}

#[test]
fn a_change_shows_its_nodes_and_a_node_its_properties() {
    let Some(mut browser) = Browser::start() else { return };
    browser.open(&page(Report::Comparison(&samples::comparison(0))), "#query/orders");
    browser.until(&heading_starts("orders regressed"));
    browser.click(".note");
    assert_eq!(browser.texts(".concerned .title"), ["Index Scan on orders o", "Seq Scan on orders o"]);
    assert_eq!(browser.texts(".links .lit").len(), 1);

    browser.click(".node.changed");
    let cells = browser.texts(".inspector .differs > *");
    assert!(cells.windows(3).any(|row| row == ["pages", "10", "1,540"]), "{cells:?}");

    assert!(browser.texts(".fold summary")[0].starts_with("4 unchanged operators"));
    assert!(!browser.texts(".title").concat().contains("regions"));
    let links = browser.texts(".links path").len();
    browser.click(".fold summary");
    browser.until(&format!("shown('.links path').length == {links} + 4"));
    assert_eq!(browser.texts(".title").concat().matches("regions").count(), 2);

    assert!(browser.texts(".raw pre").is_empty());
    browser.click(".raw summary");
    assert!(browser.texts(".raw pre")[1].contains("Rows Removed by Filter"));
}

#[test]
fn the_keyboard_reaches_everything() {
    let Some(mut browser) = Browser::start() else { return };
    browser.open(&page(Report::Comparison(&samples::comparison(0))), "");
    let tab_to = |browser: &mut Browser, selector: &str| {
        let is_there = format!("document.activeElement.matches('{selector}')");
        let mut stops = (0..30).map(|_| (browser.press("Tab"), browser.eval(&is_there)).1);
        assert!(stops.any(|is_there| is_there == true), "Tab never reached {selector}");
    };
    tab_to(&mut browser, "td a");
    browser.press("ArrowDown");
    browser.press("Enter");
    browser.until(&heading_starts("orders"));

    tab_to(&mut browser, ".note");
    browser.press("Enter");
    tab_to(&mut browser, ".node");
    browser.press("ArrowLeft");
    assert_eq!(browser.texts(":focus .title"), ["Index Scan on orders o"]);
    assert_eq!(browser.texts(".inspector").len(), 1);
    browser.press("Home");
    browser.press("ArrowDown");
    assert_eq!(browser.texts(".selected .title"), ["Hash Join", "Hash Join"]);
    browser.press("Escape");
    assert!(browser.texts(".inspector, .concerned").is_empty());

    browser.press("j");
    browser.until(&heading_starts("search improved"));
    browser.press("Escape");
    browser.until(&heading_starts("2 of 3"));
    assert_eq!(browser.texts(":focus"), ["search"]);
}

#[test]
fn names_and_sql_stay_text() {
    let Some(mut browser) = Browser::start() else { return };
    let rewritten = Query { statement: Statement::new("=1+1 </pre>"), ..samples::hostile(samples::after()) };
    let comparison = samples::compared(vec![samples::hostile(samples::before())], vec![rewritten]);
    browser.open(&page(Report::Comparison(&comparison)), "");
    browser.click("td a");
    browser.until("shown('.node').length");
    browser.click(".node");
    for selector in ["h1", ".note", ".clause", ".inspector", ".sql"] {
        assert!(browser.texts(selector).concat().contains("</script><img"), "{selector}");
    }
    assert_eq!(browser.texts(".sql ins"), ["</pre>"]);
    assert_eq!(browser.eval("document.querySelectorAll('img, script').length"), 1);
}

#[test]
fn a_large_report_unpacks_a_query_when_it_is_visited() {
    let Some(mut browser) = Browser::start() else { return };
    browser.open(&page(Report::Comparison(&samples::comparison(300))), "#query/steady-299");
    browser.until(&heading_starts("steady-299"));
    browser.press("j");
    browser.until(&heading_starts("steady-300"));
    browser.click(".node");
    assert_eq!(browser.texts(".inspector td")[0], "Sort");
    browser.click("nav a");
    browser.until("shown('td a').length == 200");
    browser.click("#more");
    assert_eq!(browser.texts("td a").len(), 303);
}

#[test]
fn a_plan_alone_shows_its_findings_and_survives_any_depth() {
    let Some(mut browser) = Browser::start() else { return };
    browser.open(&page(Report::Plan(&samples::after())), "");
    browser.click(".note");
    assert_eq!(browser.texts(".concerned .title"), ["Seq Scan on orders o"]);

    browser.open(&page(Report::Plan(&samples::deep(1000, "last"))), "");
    assert_eq!(browser.texts(".node").len(), 1999);
    assert_eq!(browser.eval("new Set(shown('.node').map((node) => node.getBoundingClientRect().x)).size"), 2);

    browser.open(&page(Report::Plans(&[("one".into(), samples::before()), ("two".into(), samples::after())])), "");
    browser.click("tr:last-child td a");
    browser.until("shown('.note').length");
}

#[test]
fn a_history_and_a_sweep_mark_each_plan_change_and_lead_to_it() {
    let Some(mut browser) = Browser::start() else { return };
    let options = Options { keep_plans: KeepPlans::All, ..Options::default() };
    let runs = samples::three_runs(samples::hostile).into_iter().map(|run| (samples::HOSTILE.to_owned(), run));
    browser.open(&page(Report::History(&History::new(runs.collect(), &options).unwrap())), "");
    assert_eq!(browser.texts("figcaption b"), ["Time by run", "Work by run"]);
    assert_eq!(browser.texts(".new-plan"), ["plan B", "plan A", "plan B", "plan A"]);
    assert_eq!(browser.eval("document.querySelectorAll('img, script').length"), 1);
    browser.click(".new-plan text");
    browser.until("shown('h1.regressed').length && shown('.node.changed').length == 2");

    let runs = samples::three_runs(|plan| samples::query("orders", plan));
    let levels = [("on", &runs[0]), ("off", &runs[1])].map(|(value, run)| (Some(value.into()), vec![run.clone(); 2]));
    browser.open(&page(Report::Sweep(&Sweep::new(Some("indexes".into()), &levels, &options).unwrap())), "");
    assert_eq!(browser.texts("figcaption b"), ["Time by indexes", "Pages by indexes", "Work by indexes"]);
    assert_eq!(browser.texts(".trend:nth-child(2) circle"), ["on: 13", "on: 13", "off: 1,543", "off: 1,543"]);
    browser.click(".events a");
    browser.until("shown('.context')[0].textContent.startsWith('at indexes = off')");
}

#[test]
fn a_what_if_says_what_was_tried() {
    let Some(mut browser) = Browser::start() else { return };
    let index = IndexFacts { name: "by_customer".into(), ..IndexFacts::default() };
    let indexes = vec![TriedIndex { action: Action::Created, index, used_by: vec!["search".into()], existing: None }];
    let whatif = WhatIf { method: Method::Clone, indexes, comparison: samples::comparison(0) };
    for (only, selector) in [(None, "td a"), (whatif.comparison.queries.last(), ".node")] {
        browser.open(&page(Report::WhatIf(&whatif, only)), "");
        assert!(browser.texts(".premise")[0].contains("by_customer · would be used by"));
        assert!(!browser.texts(selector).is_empty());
    }
}

#[test]
fn a_notebook_gets_the_whole_page_in_a_frame_of_its_own() {
    let Some(mut browser) = Browser::start() else { return };
    let comparison =
        samples::compared(vec![samples::hostile(samples::before())], vec![samples::hostile(samples::after())]);
    let report = Report::Comparison(&comparison);
    browser.open(
        &format!("<!doctype html><meta charset=utf-8><link rel=icon href=data:,>{}", report.embed().unwrap()),
        "",
    );
    assert_eq!(browser.eval("document.querySelector('iframe').srcdoc"), page(report).trim_end());
    assert_eq!(browser.eval("document.querySelectorAll('img, script, style').length"), 0);
}

#[test]
fn a_property_does_not_overwrite_the_figure_of_its_name() {
    let [before, after] = [samples::before(), samples::after()].map(|mut plan| {
        plan.root.properties.insert("rows".into(), "many".into());
        vec![samples::query("q", plan)]
    });
    let page = page(Report::Comparison(&samples::compared(before, after)));
    assert!(page.contains("<th>rows<td>many<td>many"));
}
