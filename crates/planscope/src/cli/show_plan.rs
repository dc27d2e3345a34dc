use std::path::PathBuf;

use super::output::OutputArgs;
use super::{Status, terminal};
use crate::report::Report;
use crate::{Error, Query, Result, input};

#[derive(clap::Args)]
#[command(after_help = "Examples:
  planscope show-plan --run benchmark_runs/latest/results.json --query-id q05
  planscope show-plan plan.txt --format summary
  psql -c 'EXPLAIN (ANALYZE, BUFFERS) SELECT …' | planscope show-plan -")]
pub struct Args {
    /// A plan file, or `-` for standard input
    #[arg(required_unless_present = "run", conflicts_with = "run")]
    file: Option<PathBuf>,
    /// A run file
    #[arg(long, value_name = "FILE")]
    run: Option<PathBuf>,
    /// Which query; 5, Q5 and q05 are the same [default: all]
    #[arg(long, value_name = "ID")]
    query_id: Option<String>,
    /// Which throughput stream; 0 is the power phase [default: the first that ran the query]
    #[arg(long, value_name = "N")]
    stream: Option<u32>,
    /// The dialect of the plan, where it is in doubt
    #[arg(long, value_name = "NAME")]
    platform: Option<String>,
    #[command(flatten)]
    output: OutputArgs,
}

impl Args {
    pub fn run(self) -> Result<Status> {
        let path = self.file.or(self.run).unwrap_or_default();
        let run = input::open_to_show(&path, self.platform.as_deref())?;
        let mut queries = match &self.query_id {
            Some(id) => input::find(&run, id)?,
            None => run.queries.iter().collect(),
        };
        queries.retain(|query| self.stream.is_none_or(|stream| stream == query.stream));
        if self.query_id.is_some() {
            queries.truncate(1);
        }
        let mut plans = Vec::new();
        for (query, plan) in queries.iter().filter_map(|query| Some((query, query.plan.as_ref()?))) {
            plans.push((query.key(), plan.load()?.into_owned()));
        }
        for missing in plans.iter().filter_map(|(_, plan)| plan.incomplete.as_ref()) {
            terminal::warning(format!("this is only part of a plan, and cannot be compared: {missing}"));
        }
        self.output.write(match plans.as_slice() {
            [] => return Err(Error::file(&path, why_no_plan(queries.first().copied()))),
            [(_, plan)] => Report::Plan(plan),
            several => Report::Plans(several),
        })?;
        Ok(Status::Fine)
    }
}

fn why_no_plan(query: Option<&Query>) -> String {
    let Some(query) = query else { return "it has no such stream. Leave out --stream".into() };
    match query.failure().or(query.not_executed.as_deref()) {
        Some(reason) => format!("{} has no plan: {reason}", query.id),
        None => format!("no plan was captured for {}. Run it again with --capture-plans", query.id),
    }
}
