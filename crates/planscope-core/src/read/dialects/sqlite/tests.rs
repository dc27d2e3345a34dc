use std::assert_matches;

use crate::plan::Access;
use crate::read::{self, ReadError};
use crate::{Node, Op};

fn root(text: &str) -> Node {
    read::plan(text, None).unwrap_or_else(|error| panic!("{text}: {error}")).root
}

/// `Op:name[children]`, with a join's type for its name.
fn shape(node: &Node) -> String {
    let name = node.table.clone().or(node.label.clone()).or(node.join_type.map(|kind| kind.to_string()));
    let children: Vec<_> = node.children.iter().map(shape).collect();
    let children = if children.is_empty() { String::new() } else { format!("[{}]", children.join(" ")) };
    format!("{}{}{children}", node.op, name.map_or(String::new(), |name| format!(":{name}")))
}

#[test]
fn every_way_of_printing_gives_one_tree() {
    let tree =
        root("QUERY PLAN\n|--SCAN a\n`--LIST SUBQUERY 1\n   `--SEARCH b USING INDEX i (x=?)\nRun Time: real 0.1");
    assert_eq!(shape(&tree), "Scan:a[Subquery[Scan:b]]");
    for text in [
        "id|parent|notused|detail\n2|0|9|SCAN a\n7|0|0|LIST SUBQUERY 1\n9|7|0|SEARCH b USING INDEX i (x=?)",
        "2 0 9 SCAN a\n7 0 0 LIST SUBQUERY 1\n9 7 0 SEARCH b USING INDEX i (x=?)",
        "(2, 0, 9, 'SCAN a')\n(7, 0, 0, 'LIST SUBQUERY 1')\n(9, 7, 0, 'SEARCH b USING INDEX i (x=?)')",
        "2,0,9,\"SCAN a\"\n7,0,0,\"LIST SUBQUERY 1\"\n9,7,0,\"SEARCH b USING INDEX i (x=?)\"",
        "├──SCAN a\n└──LIST SUBQUERY 1\n   └──SEARCH b USING INDEX i (x=?)",
        r#"[{"id":2,"parent":0,"notused":9,"detail":"SCAN a"},{"id":7,"parent":0,"detail":"LIST SUBQUERY 1"},
            {"id":9,"parent":7,"notused":0,"detail":"SEARCH b USING INDEX i (x=?)"}]"#,
    ] {
        assert_eq!(root(text), tree, "{text}");
    }
}

#[test]
fn steps_become_operators() {
    for (text, expected) in [
        (
            "|--SCAN TABLE box AS b\n|--SEARCH TABLE shelf AS s USING INTEGER PRIMARY KEY (rowid=?)\n\
             `--USE TEMP B-TREE FOR ORDER BY",
            "Sort[Join:inner[Scan:box Scan:shelf]]",
        ),
        ("|--USE TEMP B-TREE FOR count(DISTINCT)\n`--SCAN t", "Aggregate[Scan:t]"),
        (
            "|--SCAN n\n|--BLOOM FILTER ON s (k=?)\n|--SEARCH s USING AUTOMATIC COVERING INDEX (k=?) LEFT-JOIN\n\
             |--SCAN c LEFT-JOIN\n`--RIGHT-JOIN customer\n   `--SCAN c",
            "Join:full[Join:left[Scan:n Hash[Scan:s]] Scan:c[Subquery[Scan:c]]]",
        ),
        ("|--SCAN a\n`--SEARCH b EXISTS USING COVERING INDEX i (k=?)", "Join:semi[Scan:a Scan:b]"),
        (
            "`--MULTI-INDEX OR\n   |--INDEX 1\n   |  `--SEARCH t USING INDEX i (a=?)\n   `--INDEX 2\n      \
             `--SEARCH t USING INDEX j (b=?)",
            "Scan:t[IndexProbe:t IndexProbe:t]",
        ),
        (
            "|--CO-ROUTINE c\n|  |--SETUP\n|  |  `--SCAN CONSTANT ROW\n|  `--RECURSIVE STEP\n|     `--SCAN c\n`--SCAN c",
            "CteScan:c[Cte:c[Union[Values CteScan:c]]]",
        ),
        ("|--MATERIALIZE 1\n|  `--SCAN TABLE t\n`--SCAN SUBQUERY 1 AS s", "CteScan[Cte[Scan:t]]"),
        ("|--CO-ROUTINE (subquery-7)\n|  `--SCAN t\n`--SCAN (subquery-7)", "CteScan[Cte[Scan:t]]"),
        (
            "`--COMPOUND QUERY\n   |--LEFT-MOST SUBQUERY\n   |  `--SCAN a\n   |--UNION ALL\n   |  `--SCAN b\n   \
             |--UNION ALL\n   |  `--SCAN c\n   `--EXCEPT USING TEMP B-TREE\n      `--SCAN d",
            "Except[Union[Scan:a Scan:b Scan:c] Scan:d]",
        ),
        ("`--MERGE (INTERSECT)\n   |--LEFT\n   |  `--SCAN a\n   `--RIGHT\n      `--SCAN b", "Intersect[Scan:a Scan:b]"),
        ("`--SCAN json_each VIRTUAL TABLE INDEX 1:", "Function:json_each"),
        ("|--SCAN a\n`--USING ROWID SEARCH ON TABLE b FOR IN-OPERATOR", "Scan:a[Scan:b]"),
        ("|--SCAN a\n`--SOMETHING NEW", "Scan:a[Other]"),
    ] {
        assert_eq!(shape(&root(text)), expected, "{text}");
    }
}

#[test]
fn a_loop_keeps_its_names_and_terms() {
    let node = root("`--SEARCH order lines USING COVERING INDEX by (day) (ANY(shop) AND (day,id)>(?,?))");
    assert_eq!((node.table.as_deref(), node.index.as_deref()), (Some("order lines"), Some("by (day)")));
    assert_eq!(node.where_terms, ["ANY(shop)", "(day,id)>(?,?)"]);
    assert!(node.covering && node.access == Some(Access::Search));
    let automatic = root("`--SEARCH t USING AUTOMATIC PARTIAL COVERING INDEX (a=?)");
    assert!(automatic.automatic_index && automatic.index.is_none());
    assert_eq!(root("`--SCAN cost USING money").table.as_deref(), Some("cost USING money"));
}

#[test]
fn only_an_index_makes_a_search() {
    for (text, access) in [
        ("`--SEARCH t", Access::Scan),
        ("`--SCAN t USING COVERING INDEX i", Access::Scan),
        ("`--SEARCH t USING COVERING INDEX i", Access::Search),
        ("`--SCAN docs VIRTUAL TABLE INDEX 0:M1", Access::Search),
        ("`--SCAN docs VIRTUAL TABLE INDEX 0:", Access::Scan),
    ] {
        assert_eq!((root(text).op, root(text).access), (Op::Scan, Some(access)), "{text}");
    }
}

#[test]
fn several_cut_and_endless_plans_are_told() {
    assert_eq!(read::plans("QUERY PLAN\n`--SCAN a\nQUERY PLAN\n`--SCAN b", None).unwrap().len(), 2);
    assert_matches!(read::plan("QUERY PLAN\n|--SCAN a\n|--SCAN b", None), Err(ReadError::Truncated(_)));
    assert_eq!(read::plan(&"2|0|0|SCAN a\n".repeat(5_000), None), Err(ReadError::TooDeep));
}

#[test]
fn reading_again_keeps_what_the_connection_knew() {
    let captured = |second: &'static str| {
        let details =
            [(1, 0, "MATERIALIZE c"), (2, 1, "SEARCH t"), (3, 0, "SCAN x"), (4, 0, second), (5, 0, "SEARCH t")];
        let rows = details.map(|(id, parent, detail)| super::Row { id, parent, detail });
        let identify = |id, printed: &str, node: &mut Node| {
            node.alias = Some(printed.into());
            match id {
                3 => (node.op, node.table, node.label) = (Op::CteScan, None, Some("c".into())),
                4 => node.table = Some("shelf".into()),
                _ => (node.table, node.access) = (Some("box".into()), Some(Access::Search)),
            }
        };
        super::plan_of_rows(&rows, identify).unwrap()
    };
    assert_eq!(super::read_again(&captured("SCAN s")), Some(captured("SCAN s").root));
    assert_eq!(super::read_again(&captured("SCAN x")), None);
}
