//! Plans as people really save and paste them, whole or not.

use std::assert_matches;

use planscope_core::limits::MAX_DEPTH;
use planscope_core::{ReadError, read};

use crate::readers::{all_fixtures, fixture, fixtures, text_of, tree};

fn read_tree(text: &str) -> String {
    read::plan(text, None).map_or_else(|error| panic!("{error}\n{text}"), |plan| tree(&plan))
}

fn each_line(text: &str, change: impl Fn(&str) -> String) -> String {
    text.lines().map(|line| change(line) + "\n").collect()
}

/// Breaks lines at a fixed width, as a terminal does.
fn fold(text: &str, width: usize) -> String {
    each_line(text, |line| line.as_bytes().chunks(width).map(String::from_utf8_lossy).collect::<Vec<_>>().join("\n"))
}

#[test]
fn every_psql_style_gives_the_reference_tree() {
    let expected = read_tree(&fixture("pastes/reference.txt"));
    for file in fixtures("pastes") {
        assert_eq!(read_tree(&text_of(&file)), expected, "{}", file.display());
    }
}

#[test]
fn what_surrounds_a_plan_changes_nothing() {
    for name in ["analyze.txt", "analyze.json", "analyze.yaml", "analyze.xml"] {
        let plan = fixture(&format!("formats/{name}"));
        let expected = read_tree(&plan);
        for paste in [
            format!("\u{feff}{}", plan.replace('\n', "\r\n")),
            format!("It is slow:\n\n```sql\nselect 1;\n```\n\n```text\n{plan}```\nAny idea?"),
            format!("shop=# explain analyze\nshop-# select 1;\n{plan}(1 row)\n\nTime: 3.1 ms\nshop=# "),
            format!("EXPLAIN (ANALYZE)\nSELECT 1\n  FROM t;\n\n{plan}"),
            format!("\"QUERY PLAN\"\n\"{}\"\n", plan.trim_end().replace('"', "\"\"")),
            format!("QUERY PLAN\n{plan}"),
            serde_json::to_string(&plan).unwrap(),
            each_line(&plan, |line| format!("> {line}")),
            each_line(&plan, |line| format!("\x1b[32m{line}\x1b[0m")),
            plan.replace(' ', "\u{a0}"),
        ] {
            assert_eq!(read_tree(&paste), expected, "{paste}");
        }
        let utf16: Vec<u8> = format!("\u{feff}{plan}").encode_utf16().flat_map(u16::to_le_bytes).collect();
        assert_eq!(read_tree(&read::decode(&utf16)), expected);
    }
}

#[test]
fn lines_may_be_quoted_exported_or_indented() {
    let plan = fixture("formats/analyze.txt");
    let rows: Vec<_> = plan.lines().map(|line| serde_json::json!({ "QUERY PLAN": line })).collect();
    for paste in [
        each_line(&plan, |line| format!("\"{}\"", line.replace('"', "\"\""))),
        each_line(&plan, |line| format!("\"{line}\"")),
        each_line(&plan, |line| format!("'{line}'")),
        each_line(&plan, |line| format!("    {line}")),
        each_line(&plan, |line| format!(" {line}")).trim().to_owned(),
        format!("| QUERY PLAN |\n| --- |\n{}", each_line(&plan, |line| format!("| {line} |"))),
        format!("Here it is:\n{plan}\nThanks, and regards"),
        serde_json::to_string(&rows).unwrap(),
    ] {
        assert_eq!(read_tree(&paste), read_tree(&plan), "{paste}");
    }
}

#[test]
fn wrapped_lines_are_joined() {
    let plan = fixture("formats/analyze.txt");
    let expected = read_tree(&plan);
    for width in 50..150 {
        assert_eq!(read_tree(&fold(&plan, width)), expected, "a terminal of {width} columns");
    }
    let drawn = format!("{}\n{}", "-".repeat(180), each_line(&plan, |line| format!(" {line}")));
    let padded = format!("{:<180}\n{}", " QUERY PLAN", fold(&drawn, 100));
    assert_eq!(read_tree(&padded), expected, "a heading whose padding was not broken");
    for width in 70..100 {
        let mail = each_line(&plan, |line| match line.get(..width).and_then(|start| start.rfind(' ')) {
            Some(space) if !line.contains('\'') => format!("{}\n{}", &line[..space], &line[space + 1..]),
            _ => line.to_owned(),
        });
        assert_eq!(read_tree(&mail), expected, "mail of {width} columns");
    }
}

#[test]
fn lines_that_psql_wrapped_without_a_mark_are_refused() {
    let plan = fixture("pastes/reference.txt");
    for width in 45..80 {
        let drawn = |left: &str, right: &str| {
            each_line(&fold(plan.trim_end(), width), |line| match line.len() < width && right.is_empty() {
                true => format!("{left}{line}"),
                false => format!("{left}{line:width$} {right}"),
            })
        };
        let (name, rule) = (format!("{:^width$}", "QUERY PLAN"), "-".repeat(width + 2));
        for text in [
            format!("{name} \n{}\n{}", &rule[1..], drawn("", "")),
            format!(" {name} \n{rule}\n{}", drawn(" ", "")),
            format!("+{rule}+\n| {name} |\n+{rule}+\n{}\n+{rule}+", drawn("| ", "|").trim_end()),
            drawn(" ", ""),
        ] {
            assert_eq!(read::plan(&text, None).err(), Some(ReadError::Wrapped), "{text}");
        }
    }
    let yaml = "- Plan:\n    Node Type: \"Result\"\n    One-Time Filter: \"(tot\nal > 1)\"\n";
    assert_eq!(read::plan(yaml, None).err(), Some(ReadError::Wrapped));
}

#[test]
fn a_table_of_several_columns_reads_in_any_clients_drawing() {
    let expected = read_tree("QUERY PLAN\n|--SCAN s\n`--SEARCH b USING INDEX i (a=?)\n");
    for paste in [
        "id,parent,notused,detail\n3,0,0,SCAN s\n5,0,0,\"SEARCH b USING INDEX i (a=?)\"\n",
        "id\tparent\tnotused\tdetail\n3\t0\t0\tSCAN s\n5\t0\t0\tSEARCH b USING INDEX i (a=?)\n",
        "id  parent  notused  detail\n--  ------  -------  ------\n3   0       0        SCAN s\n\
         5   0       0        SEARCH b USING INDEX i (a=?)\n",
        "| id | parent | notused | detail |\n|---|---|---|---|\n| 3 | 0 | 0 | SCAN s |\n\
         | 5 | 0 | 0 | SEARCH b USING INDEX i (a=?) |\n",
        "sqlite> explain query plan select 1;\n\
         ┌────┬────────┬─────────┬──────────────────────────────┐\n\
         │ id │ parent │ notused │            detail            │\n\
         ├────┼────────┼─────────┼──────────────────────────────┤\n\
         │ 3  │ 0      │ 0       │ SCAN s                       │\n\
         │ 5  │ 0      │ 0       │ SEARCH b USING INDEX i (a=?) │\n\
         └────┴────────┴─────────┴──────────────────────────────┘\n",
        "*** 1. row ***\n     id: 3\n parent: 0\nnotused: 0\n detail: SCAN s\n\
         *** 2. row ***\n     id: 5\n parent: 0\nnotused: 0\n detail: SEARCH b USING INDEX i (a=?)\n2 rows in set\n",
    ] {
        assert_eq!(read_tree(paste), expected, "{paste}");
    }
}

#[test]
fn a_file_of_several_plans_gives_them_all() {
    let names =
        ["formats/plain.txt", "formats/analyze.json", "formats/analyze.xml", "pastes/psql-ascii-border2-text.txt"];
    for first in names {
        for second in names {
            let plans = read::plans(&(fixture(first) + &fixture(second)), None).unwrap();
            let expected = [first, second].map(|name| read_tree(&fixture(name)));
            assert_eq!(plans.iter().map(tree).collect::<Vec<_>>(), expected, "{first}, {second}");
        }
    }
}

#[test]
fn an_error_or_other_text_is_refused() {
    for (text, quoted) in [
        (
            "shop=# explain select * from nope;\nERROR:  relation \"nope\" does not exist\nLINE 1: …",
            "relation \"nope\"",
        ),
        ("ERROR 1146 (42S02): Table 'shop.nope' doesn't exist", "1146"),
        ("Parse error: no such table: nope", "no such table"),
        ("Catalog Error: Table with name nope does not exist!", "Catalog Error"),
    ] {
        assert_matches!(read::plan(text, None), Err(ReadError::EngineError(line)) if line.contains(quoted), "{text}");
    }
    for text in ["", "SELECT 1;", "{\"name\": \"app\"}", "<!DOCTYPE html><html></html>", "Sort\nthese out, please"] {
        assert_eq!(read::plan(text, None), Err(ReadError::NotAPlan), "{text}");
    }
}

#[test]
fn no_cut_makes_a_reader_panic() {
    for file in all_fixtures().into_iter().chain(fixtures("pastes")).chain(fixtures("logs")) {
        let text = text_of(&file);
        for (at, _) in text.char_indices().step_by(text.len() / 40 + 1) {
            _ = read::plans(&text[..at], None);
            _ = read::plans(&text[at..], None);
        }
    }
}

#[test]
fn a_cut_plan_is_refused() {
    for name in ["formats/analyze.json", "formats/analyze.xml", "pastes/psql-ascii-border2-text.txt"] {
        let text = fixture(name);
        let end = text.rfind([']', '>', '|']).unwrap();
        for at in (text.len() / 2..end).step_by(97) {
            assert_matches!(read::plan(&text[..at], None), Err(ReadError::Truncated(_)), "{name} at {at}");
        }
    }
    // Until the last operator's line is whole, its absence shows.
    let text = fixture("formats/analyze.txt");
    let (first_line, last_operator) = (text.find('\n').unwrap(), text.rfind("(never executed)").unwrap());
    for at in (first_line..last_operator + "(never executed".len()).step_by(11) {
        assert_matches!(read::plan(&text[..at], None), Err(ReadError::Truncated(_)), "{}", &text[..at]);
    }
}

#[test]
fn an_excerpt_can_be_shown_and_nothing_more() {
    let text = "Sort  (cost=1.00..2.00 rows=1 width=4)\n  Sort Key: a\nExecution Time: 1.0 ms";
    assert_eq!(read::plans_or_excerpts(text, None).unwrap()[0].incomplete.as_deref(), Some("its Sort lacks an input"));
    assert_matches!(read::plan(text, None), Err(ReadError::Truncated(_)));
}

#[test]
fn depth_is_limited_in_every_format() {
    let nested = |levels: usize| {
        let text = (1..levels).map(|level| format!("{}->  Result\n", " ".repeat(level)));
        let yaml = (1..levels).map(|level| format!("{0}   Plans:\n{0}   - Node Type: Result\n", "  ".repeat(level)));
        let (open, close) = ("<Plan><Node-Type>Result</Node-Type><Plans>", "</Plans></Plan>");
        let namespace = "http://www.postgresql.org/2009/explain";
        [
            format!("Result\n{}", text.collect::<String>()),
            format!("- Plan:\n     Node Type: Result\n{}", yaml.collect::<String>()),
            format!("<explain xmlns='{namespace}'>{}{}</explain>", open.repeat(levels), close.repeat(levels)),
            r#"[{"Total Cost": 1, "Node Type": "Result", "Plans": "#.repeat(levels) + "[]" + &"}]".repeat(levels),
        ]
    };
    for text in nested(1_000) {
        assert_eq!(read::plan(&text, None).unwrap().root.depth(), 1_000);
    }
    for text in nested(MAX_DEPTH + 1).into_iter().chain(["<a>".repeat(1_000_000), "{\"a\":".repeat(1_000_000)]) {
        assert_eq!(read::plan(&text, None).err(), Some(ReadError::TooDeep));
    }
}

#[test]
fn every_dialect_reads_through_every_clients_framing() {
    let mut faults = Vec::new();
    for file in all_fixtures() {
        let Ok(plan) = read::plan(&text_of(&file), None) else { continue };
        let raw = plan.raw.trim_end();
        let width = raw.lines().map(|line| line.chars().count()).max().unwrap().max(7);
        let rule = format!("+{}+\n", "-".repeat(width + 2));
        let heading = format!("{rule}| {:width$} |\n{rule}", "EXPLAIN");
        let rows = each_line(raw, |line| format!("| {line}{} |", " ".repeat(width - line.chars().count())));
        let mut pastes = vec![
            ("fenced", format!("See:\r\n```\r\n{}\r\n```\r\n", raw.replace('\n', "\r\n"))),
            ("prompted", format!("db> EXPLAIN SELECT 1;\n{raw}\n(1 row)\n\ndb> ")),
        ];
        // A result of several columns is never the value of one.
        if !file.to_str().unwrap().contains("table") && !raw.starts_with("QUERY PLAN") {
            pastes.extend([
                ("a row for each line", format!("{heading}{rows}{rule}")),
                ("one row", format!("{heading}| {raw}\n |\n{rule}1 row in set (0.00 sec)\n")),
                ("vertical", format!("*** 1. row ***\nEXPLAIN: {raw}\n\n1 row in set (0.00 sec)\n")),
                ("quoted", format!("EXPLAIN\n\"{}\"\n", raw.replace('"', "\"\""))),
            ]);
        }
        let expected = tree(&plan);
        for (kind, paste) in pastes {
            let found = read::plan(&paste, None).map(|found| tree(&found));
            if found.as_ref() != Ok(&expected) {
                faults.push(format!("{}, {kind}: {:?}", file.display(), found.err()));
            }
        }
    }
    assert!(faults.is_empty(), "{}", faults.join("\n"));
}
