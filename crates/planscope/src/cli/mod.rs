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

use clap::{CommandFactory, Parser, Subcommand};
use planscope_core::limits;

use crate::Result;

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

#[derive(Subcommand)]
enum Command {
    Run(Box<run::Args>),
    ShowPlan(show_plan::Args),
    Compare(compare::Args),
    Explain(explain::Args),
    Diff(diff::Args),
    Whatif(whatif::Args),
    Advise(advise::Args),
    Init(init::Args),
    Accept(accept::Args),
    Check(check::Args),
    Collect(collect::Args),
    History(history::Args),
    Sweep(sweep::Args),
    Redact(redact::Args),
    Platforms(platforms::Args),
    /// Print a completion script for a shell
    #[command(
        after_help = "Examples:\n  planscope completions bash > ~/.local/share/bash-completion/completions/planscope"
    )]
    Completions {
        shell: clap_complete::Shell,
    },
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
    let cli = match Cli::try_parse_from(&args) {
        Ok(cli) => cli,
        Err(error) => {
            match without_passwords(&error, &args) {
                hidden if hidden == error.to_string() => _ = error.print(),
                hidden => terminal::note(hidden.trim_end()),
            }
            return error.exit_code() as u8;
        }
    };
    terminal::choose_colour(cli.color);
    let status = limits::with_deep_stack(|| cli.command.run()).unwrap_or_else(|error| {
        terminal::error(without_passwords(&error, &args));
        Status::NotDone
    });
    status as u8
}

/// A URL that was typed in the wrong place comes back in the message about it.
fn without_passwords(message: &impl ToString, args: &[OsString]) -> String {
    args.iter().map(|arg| arg.to_string_lossy()).fold(message.to_string(), |message, arg| {
        let value = arg.strip_prefix("--").and_then(|option| option.split_once('=')).map_or(&*arg, |(_, value)| value);
        message.replace(value, &planscope_engines::without_secrets(value))
    })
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
        Cli::command().debug_assert();
        for command in Cli::command().get_subcommands() {
            let examples = command.get_after_help().map(ToString::to_string).unwrap_or_default();
            assert!(examples.contains(&format!("planscope {}", command.get_name())), "{}", command.get_name());
        }
    }
}
