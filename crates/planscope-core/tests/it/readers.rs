//! Each file in `tests/plans/DIALECT/` is read with no platform named, and must give the tree in `FILE.tree` beside it.
//! `PLANSCOPE_UPDATE_TREES=1` writes those files instead.

use std::collections::BTreeMap;
use std::fmt::Write;
use std::fs;
use std::path::{Path, PathBuf};

use planscope_core::{Node, Plan, read};
use serde_json::Value;

fn path(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/plans").join(name)
}

/// The text of `tests/plans/NAME`.
pub fn fixture(name: &str) -> String {
    text_of(&path(name))
}

/// The files in `tests/plans/FOLDER`, without the expected trees.
pub fn fixtures(folder: &str) -> Vec<PathBuf> {
    let entries = fs::read_dir(path(folder)).unwrap();
    let mut files: Vec<_> = entries.map(|entry| entry.unwrap().path()).collect();
    files.retain(|file| file.extension().is_none_or(|extension| extension != "tree"));
    files.sort();
    files
}

/// The plan files of every dialect.
pub fn all_fixtures() -> Vec<PathBuf> {
    let folders = fixtures("").into_iter().map(|folder| folder.file_name().unwrap().to_str().unwrap().to_owned());
    folders.filter(|name| read::Dialect::named(name).is_ok()).flat_map(|name| fixtures(&name)).collect()
}

pub fn text_of(file: &Path) -> String {
    read::decode(&fs::read(file).unwrap()).into_owned()
}

/// The fields of a serialized plan or node on one line.
fn fields(value: &Value, left_out: &[&str]) -> String {
    let mut line = String::new();
    let sorted: BTreeMap<_, _> = value.as_object().unwrap().iter().collect();
    for (key, value) in sorted.into_iter().filter(|(key, _)| !left_out.contains(&key.as_str())) {
        match value {
            Value::Bool(true) => write!(line, " {key}"),
            Value::String(text) => write!(line, " {key}={}", text.replace('\n', "\\n")),
            Value::Array(items) => {
                write!(line, " {key}=[{}]", items.iter().filter_map(Value::as_str).collect::<Vec<_>>().join("; "))
            }
            Value::Object(_) => write!(line, " {key}({})", fields(value, &[]).trim_start()),
            _ => write!(line, " {key}={}", value.to_string().trim_end_matches(".0")),
        }
        .unwrap();
    }
    line
}

fn draw(node: &Node, depth: usize, tree: &mut String) {
    let alone = serde_json::to_value(Node { children: Vec::new(), ..node.clone() }).unwrap();
    let details = fields(&alone, &["op", "name", "children", "properties"]);
    writeln!(tree, "{}{} \"{}\"{details}", "  ".repeat(depth), node.op, node.name).unwrap();
    node.children.iter().for_each(|child| draw(child, depth + 1, tree));
}

/// A line for the plan and one for each node.
pub fn tree(plan: &Plan) -> String {
    let details = fields(&serde_json::to_value(plan).unwrap(), &["platform", "raw", "root", "properties"]);
    let mut tree = format!("{}{details}\n", plan.platform);
    draw(&plan.root, 1, &mut tree);
    tree
}

#[test]
fn every_fixture_gives_its_tree() {
    let update = std::env::var_os("PLANSCOPE_UPDATE_TREES").is_some();
    let mut faults = String::new();
    for file in all_fixtures() {
        let found = match read::plans(&text_of(&file), None) {
            Ok(plans) => plans.iter().map(tree).collect(),
            Err(error) => format!("refused: {error}\n"),
        };
        let stored = file.with_added_extension("tree");
        let expected = fs::read_to_string(&stored).unwrap_or_default().replace("\r\n", "\n");
        if found != expected && update {
            fs::write(stored, found).unwrap();
        } else if found != expected {
            let same = found.lines().zip(expected.lines()).take_while(|(found, expected)| found == expected).count();
            let line = |text: &str| text.lines().nth(same).unwrap_or("(nothing)").to_owned();
            writeln!(faults, "{}:{}\n- {}\n+ {}", stored.display(), same + 1, line(&expected), line(&found)).unwrap();
        }
    }
    assert!(faults.is_empty(), "{faults}\nIf the new trees are right, run again with PLANSCOPE_UPDATE_TREES=1");
}
