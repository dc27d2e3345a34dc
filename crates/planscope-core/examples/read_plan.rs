//! Prints the plan in a file as JSON: `cargo run -p planscope-core --example read_plan -- FILE`.

use planscope_core::read;

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let bytes = std::fs::read(std::env::args().nth(1).ok_or("name a file that holds EXPLAIN output")?)?;
    let plan = read::plan(&read::decode(&bytes), None)?;
    println!("{}", serde_json::to_string_pretty(&plan.document())?);
    Ok(())
}
