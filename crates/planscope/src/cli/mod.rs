//! The command line: one file for each command, none with logic of its own.

mod accept;
mod advise;
mod check;
mod collect;
mod compare;
mod connection;
mod diff;
mod explain;
mod gate;
mod history;
mod init;
mod output;
mod params;
mod platforms;
mod redact;
mod request;
mod run;
mod show_plan;
mod sweep;
mod terminal;
mod thresholds;
mod whatif;

use std::ffi::OsString;
use std::path::PathBuf;

use clap::{ArgMatches, CommandFactory, FromArgMatches, Parser, Subcommand};
use planscope_core::limits;

use crate::{Result, files};

/// Did this change make a query worse, what changed in its plan, and why?
#[derive(Parser)]
#[command(
    name = "planscope",
    bin_name = "planscope",
    version,
    max_term_width = 100,
    after_help = "Examples:
  planscope run --benchmark tpch
  planscope run --db app.db --workload queries --output before.json
  planscope compare before.json after.json

Exit status: 0 fine, 1 the gate failed, 2 the job could not be done."
)]
struct Cli {
    #[command(subcommand)]
    command: Command,
    /// When to use colour
    #[arg(long, global = true, value_name = "WHEN", default_value = "auto", display_order = 900)]
    color: clap::ColorChoice,
}

// Only the command that is named has its options built.
#[derive(Subcommand)]
#[command(defer = true)]
enum Command {
    /// Time a workload or a benchmark, capture its plans, and save them as a run
    Run(Box<run::Args>),
    /// Show a plan from a run, or any EXPLAIN output
    ShowPlan(show_plan::Args),
    /// Say which queries got worse between two runs or plans, what changed, and why
    Compare(compare::Args),
    /// Show one statement's plan on a live database, and what deserves a look
    Explain(explain::Args),
    /// Compare the plans of two statements, or of one statement on two databases
    Diff(diff::Args),
    /// Show what creating or dropping indexes would do, without changing the database
    Whatif(whatif::Args),
    /// Propose the fewest indexes that cut a workload's work the most, and create none
    Advise(advise::Args),
    /// Write a planscope.toml for `accept` and `check`
    Init(init::Args),
    /// Record the plans and work of a workload as the baselines that `check` holds it to
    Accept(accept::Args),
    /// Measure a workload, and fail if a query is worse than its baseline
    Check(check::Args),
    /// Make a workload from PostgreSQL's pg_stat_statements or statement log
    Collect(collect::Args),
    /// Follow each query through a folder of runs: when its plan changed, how, and at what cost
    History(history::Args),
    /// Measure time, work and plan in every iteration, perhaps across the values of a setting
    Sweep(sweep::Args),
    /// Print a plan or a run that is safe to share, and still compares as before
    Redact(redact::Args),
    /// List the platforms, whether each is ready here, and the step that makes it so
    Platforms(platforms::Args),
    /// Print a completion script for a shell
    #[command(
        after_help = "Examples:\n  planscope completions bash > ~/.local/share/bash-completion/completions/planscope"
    )]
    Completions { shell: clap_complete::Shell },
}

/// How a command ended, as its exit status.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Status {
    Fine = 0,
    GateFailed = 1,
    NotDone = 2,
}

impl Status {
    fn of_gate(failed: bool) -> Self {
        if failed { Self::GateFailed } else { Self::Fine }
    }
}

/// Runs the command in `args`, whose first item is the program's name, and gives its exit status.
pub fn main(args: impl IntoIterator<Item = OsString>) -> u8 {
    let args: Vec<_> = args.into_iter().collect();
    let parsed = Cli::command().try_get_matches_from(&args).and_then(|all| Ok((Cli::from_arg_matches(&all)?, all)));
    let (cli, matches) = match parsed {
        Ok(parsed) => parsed,
        Err(error) => {
            terminal::usage(&error, &args);
            return error.exit_code() as u8;
        }
    };
    terminal::choose_colour(cli.color);
    let outcome = refuse_locations(&matches).and_then(|()| limits::with_deep_stack(|| cli.command.run()));
    let status = outcome.unwrap_or_else(|error| {
        terminal::error(terminal::without_secrets(&error.to_string(), &args));
        Status::NotDone
    });
    status as u8
}

/// No argument that takes a path takes a database's URL.
fn refuse_locations(matches: &ArgMatches) -> Result<()> {
    let Some((_, given)) = matches.subcommand() else { return Ok(()) };
    let paths = given.ids().filter_map(|id| given.try_get_many::<PathBuf>(id.as_str()).ok()?);
    paths.flatten().try_for_each(|path| files::refuse_location(path))
}

impl Command {
    fn run(self) -> Result<Status> {
        match self {
            Self::Run(args) => args.run(),
            Self::ShowPlan(args) => args.run(),
            Self::Compare(args) => args.run(),
            Self::Explain(args) => args.run(),
            Self::Diff(args) => args.run(),
            Self::Whatif(args) => args.run(),
            Self::Advise(args) => args.run(),
            Self::Init(args) => args.run(),
            Self::Accept(args) => args.run(),
            Self::Check(args) => args.run(),
            Self::Collect(args) => args.run(),
            Self::History(args) => args.run(),
            Self::Sweep(args) => args.run(),
            Self::Redact(args) => args.run(),
            Self::Platforms(args) => args.run(),
            Self::Completions { shell } => {
                let mut script = Vec::new();
                clap_complete::generate(shell, &mut Cli::command(), "planscope", &mut script);
                output::to_stdout(|out| Ok(out.write_all(&script)?)).map(|()| Status::Fine)
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_command_is_well_formed_and_shows_examples() {
        let mut all = Cli::command();
        all.build();
        for command in all.get_subcommands().filter(|command| command.get_name() != "help") {
            let examples = command.get_after_help().map(ToString::to_string).unwrap_or_default();
            assert!(examples.contains(&format!("planscope {}", command.get_name())), "{}", command.get_name());
        }
    }
}
