//! The JSON Schemas under docs/schemas, made from the types. PLANSCOPE_UPDATE_SCHEMAS=1 writes them.

use std::path::Path;

use serde_json::{Value, json};

use super::FORMAT_VERSION;
use super::file::Written;

fn run() -> Value {
    let mut schema = schemars::schema_for!(Written).to_value();
    schema["title"] = json!("A planscope run file");
    schema["properties"]["format_version"] = json!({ "const": FORMAT_VERSION });
    schema
}

fn baseline() -> Value {
    json!({
        "$schema": run()["$schema"],
        "title": "A planscope baseline",
        "description": "A run of one query, with its plan.",
        "$ref": "run.schema.json",
        "required": ["queries"],
        "properties": { "queries": { "minItems": 1, "maxItems": 1, "items": { "required": ["plan"] } } },
    })
}

#[test]
fn the_published_schemas_are_current() {
    for (name, schema) in [("run", run()), ("baseline", baseline())] {
        let path = Path::new(env!("CARGO_MANIFEST_DIR")).join(format!("../../docs/schemas/{name}.schema.json"));
        if std::env::var_os("PLANSCOPE_UPDATE_SCHEMAS").is_some() {
            std::fs::write(&path, format!("{schema:#}\n")).unwrap();
        }
        let published: Value = serde_json::from_slice(&std::fs::read(path).unwrap()).unwrap();
        assert!(published == schema, "{name}.schema.json is stale: run this test with PLANSCOPE_UPDATE_SCHEMAS=1");
    }
}
