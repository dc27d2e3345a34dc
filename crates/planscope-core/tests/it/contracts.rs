//! What fingerprints and comparisons promise for every plan.

use planscope_core::compare::ChangeKind;
use planscope_core::plan::{Access, Actual, JoinMethod, JoinType};
use planscope_core::{Node, Op, Plan, Verdict, read};
use proptest::prelude::*;
use proptest::sample::{Index, select};
use proptest::test_runner::RngSeed;

use crate::comparisons::{compared, kinds};
use crate::readers::{all_fixtures, text_of};

/// A query, before any choice of names, values or methods.
#[derive(Clone, Debug)]
enum Shape {
    Scan { table: &'static str, column: &'static str },
    Join(Box<Shape>, Box<Shape>, JoinType),
    Above(Op, Box<Shape>),
}

fn shapes() -> impl Strategy<Value = Shape> {
    let scan = (select(&["box", "shelf", "t1", "t2"]), select(&["a", "b1", "b2"]));
    scan.prop_map(|(table, column)| Shape::Scan { table, column }).prop_recursive(5, 16, 2, |inner| {
        let join = (inner.clone(), inner.clone(), select(&[JoinType::Inner, JoinType::Left, JoinType::Semi]));
        prop_oneof![
            2 => join.prop_map(|(left, right, kind)| Shape::Join(left.into(), right.into(), kind)),
            1 => (select(&[Op::Aggregate, Op::Limit]), inner).prop_map(|(op, input)| Shape::Above(op, input.into())),
        ]
    })
}

/// One way of planning and printing a query.
#[derive(Clone, Copy, Default)]
struct Printing {
    alias: &'static str,
    verbose: bool,
    value: i64,
    indexed: bool,
    hashed: bool,
}

impl Printing {
    fn plan(self, shape: &Shape) -> Plan {
        Plan::new("test", self.node(shape, &mut 0).0)
    }

    /// The node, and the alias of a scan beneath it.
    fn node(self, shape: &Shape, scans: &mut usize) -> (Node, String) {
        match shape {
            Shape::Scan { table, column } => {
                *scans += 1;
                let alias = format!("{}x{scans}", self.alias);
                let qualifier = if self.verbose { format!("{alias}.") } else { String::new() };
                let conditions =
                    vec![format!("{qualifier}{column} > {}", self.value), format!("{qualifier}s = '{}'", self.value)];
                let mut scan =
                    Node { table: Some((*table).into()), alias: Some(alias.clone()), ..Node::new(Op::Scan, "Scan") };
                (scan.access, scan.filters) = (Some(Access::Scan), conditions);
                if self.indexed {
                    (scan.access, scan.index) = (Some(Access::Search), Some(format!("{table}_s")));
                    scan.where_terms.extend(scan.filters.pop());
                }
                (scan, alias)
            }
            Shape::Join(left, right, kind) => {
                let ((left, outer), (right, inner)) = (self.node(left, scans), self.node(right, scans));
                let mut join = Node { join_type: Some(*kind), ..Node::new(Op::Join, "Join") };
                if self.hashed {
                    join.join_conditions = vec![format!("{inner}.parent = {outer}.id")];
                    let hash = Node { children: vec![right], ..Node::new(Op::Hash, "Hash") };
                    (join.join_method, join.children) = (Some(JoinMethod::Hash), vec![left, hash]);
                } else {
                    join.filters = vec![format!("({outer}.id = {inner}.parent)")];
                    (join.join_method, join.children) = (Some(JoinMethod::NestedLoop), vec![left, right]);
                }
                (join, outer)
            }
            Shape::Above(op, input) => {
                let (input, alias) = self.node(input, scans);
                let mut node = Node { children: vec![input], ..Node::new(*op, op.to_string()) };
                match op {
                    Op::Limit => node.limit = Some(self.value.abs().to_string()),
                    _ => node.group_keys = vec![format!("{alias}.a")],
                }
                (node, alias)
            }
        }
    }
}

/// Whether the logical, the normalized and the physical fingerprint stay.
fn kept(one: &Plan, other: &Plan) -> [bool; 3] {
    let (one, other) = (one.fingerprints(), other.fingerprints());
    [one.logical == other.logical, one.normalized == other.normalized, one.physical == other.physical]
}

fn with_root(op: Op, plan: &Plan) -> Plan {
    Plan { root: Node { children: vec![plan.root.clone()], ..Node::new(op, "Added") }, ..plan.clone() }
}

const ADDED: [Op; 7] = [Op::Limit, Op::Sort, Op::Aggregate, Op::Window, Op::Project, Op::Materialize, Op::Other];

proptest! {
    #![proptest_config(ProptestConfig { cases: 96, rng_seed: RngSeed::Fixed(3), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn names_format_and_figures_change_nothing(shape in shapes(), rows in 1.0..1e6) {
        let plain = Printing::default().plan(&shape);
        let mut other = Printing { alias: "renamed", verbose: true, ..Printing::default() }.plan(&shape);
        other.root.for_each_mut(|node| {
            (node.estimate.rows, node.estimate.cost, node.schema) = (Some(rows), Some(rows), Some("public".into()));
            (node.actual, node.output) = (Some(Actual { rows, ..Actual::default() }), vec!["a".into()]);
        });
        prop_assert_eq!(kept(&plain, &other), [true; 3]);
        let compared = compared(&plain, &other);
        prop_assert_eq!((compared.verdict, kinds(&compared)), (Verdict::Unchanged, vec![]));
        prop_assert_eq!(compared.similarity.unwrap().overall, 1.0);
    }

    #[test]
    fn a_literal_moves_only_the_logical_fingerprint(shape in shapes(), value in prop_oneof![-99..0_i64, 1..99_i64]) {
        let (one, other) = (Printing::default().plan(&shape), Printing { value, ..Printing::default() }.plan(&shape));
        prop_assert_eq!(kept(&one, &other), [false, true, true]);
        prop_assert_eq!(compared(&one, &other).verdict, Verdict::Unchanged);
    }

    #[test]
    fn a_method_moves_only_the_physical_fingerprint(shape in shapes(), hashed: bool) {
        let one = Printing::default().plan(&shape);
        let other = Printing { indexed: true, hashed, ..Printing::default() }.plan(&shape);
        prop_assert_eq!(kept(&one, &other), [true, true, false]);
        let (kinds, scans) = (kinds(&compared(&one, &other)), one.nodes().filter(|node| node.op == Op::Scan).count());
        prop_assert_eq!(kinds.iter().filter(|kind| **kind == ChangeKind::ScanToSearch).count(), scans);
        prop_assert_eq!(kinds.len(), 2 * scans + if hashed { scans - 1 } else { 0 }, "{:?}", kinds);
    }

    #[test]
    fn another_table_or_column_moves_all_three(shape in shapes(), which: Index, is_table: bool) {
        let one = Printing::default().plan(&shape);
        let (mut other, mut left) = (one.clone(), which.index(one.nodes().filter(|node| node.op == Op::Scan).count()));
        other.root.for_each_mut(|node| {
            if node.op == Op::Scan {
                match (left, is_table) {
                    (0, true) => node.table = Some("t3".into()),
                    (0, false) => node.filters[0] = "b3 > 0".into(),
                    _ => {}
                }
                left = left.wrapping_sub(1);
            }
        });
        prop_assert_eq!(kept(&one, &other), [false; 3]);
        prop_assert!(!compared(&one, &other).changes.is_empty());
    }

    #[test]
    fn one_node_at_the_root_is_one_change(shape in shapes(), op in select(&ADDED), hashed: bool) {
        let plan = Printing { hashed, ..Printing::default() }.plan(&shape);
        let changes = compared(&plan, &with_root(op, &plan)).changes;
        prop_assert_eq!(changes.len(), 1, "{:?}", changes);
        prop_assert_eq!((&changes[0].nodes.before[..], &changes[0].nodes.after[..]), (&[][..], &[0][..]));
    }

    #[test]
    fn a_comparison_is_silent_only_for_one_physical_plan(one in shapes(), other in shapes(), hashed: bool) {
        let (one, other) = (Printing::default().plan(&one), Printing { hashed, ..Printing::default() }.plan(&other));
        let compared = compared(&one, &other);
        prop_assert_eq!(compared.changes.is_empty(), kept(&one, &other)[2]);
        prop_assert!((0.0..=1.0).contains(&compared.similarity.unwrap().overall));
    }
}

#[test]
fn a_self_join_keeps_its_direction() {
    let shape = Shape::Join(
        Shape::Scan { table: "t", column: "a" }.into(),
        Shape::Scan { table: "t", column: "b" }.into(),
        JoinType::Inner,
    );
    let one = Printing::default().plan(&shape);
    let (mut reversed, mut swapped) = (one.clone(), one.clone());
    reversed.root.filters = vec!["x2.id = x1.parent".into()];
    swapped.root.children.reverse();
    assert_eq!((kept(&one, &reversed), kept(&one, &swapped)), ([false; 3], [true, true, false]));
}

#[test]
fn real_plans_of_every_dialect_keep_these_promises() {
    for file in all_fixtures() {
        for plan in read::plans(&text_of(&file), None).unwrap_or_default() {
            assert_eq!(kinds(&compared(&plan, &plan)), [], "{}", file.display());
            let changes = compared(&plan, &with_root(Op::Limit, &plan)).changes;
            let changes: Vec<_> = changes
                .iter()
                .filter(|change| !matches!(change.kind, ChangeKind::MoreWork | ChangeKind::LessWork))
                .collect();
            assert_eq!(changes.len(), 1, "{}: {changes:#?}", file.display());
        }
    }
}
