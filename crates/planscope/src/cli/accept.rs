use super::gate::GateArgs;
use super::{Status, terminal};
use crate::gate::Gate;
use crate::{Error, Result};

#[derive(clap::Args)]
#[command(after_help = "Examples:
  planscope accept
  planscope accept orders/recent
  planscope accept --db postgresql://localhost/shop_test --workload queries --baseline baselines

Without an ID it also removes the baselines of queries that are gone.")]
pub struct Args {
    #[command(flatten)]
    gate: GateArgs,
}

impl Args {
    pub fn run(self) -> Result<Status> {
        let config = self.gate.config()?;
        let folder = config.baseline().to_owned();
        let mut gate = Gate::open(config, &self.gate.connection.options())?;
        let accepted = terminal::with_progress(|progress| gate.accept(&self.gate.ids, progress))?;
        accepted.written.iter().for_each(|id| terminal::note(format_args!("recorded {id}")));
        accepted.removed.iter().for_each(|id| terminal::note(format_args!("removed  {id}")));
        accepted.warnings.iter().for_each(terminal::warning);
        accepted.failed.iter().for_each(|(id, reason)| terminal::error(format_args!("{id}: {reason}")));
        let (written, unchanged, removed) = (accepted.written.len(), accepted.unchanged.len(), accepted.removed.len());
        terminal::note(format_args!(
            "{written} recorded, {unchanged} unchanged, {removed} removed in {}",
            folder.display()
        ));
        match accepted.failed.len() {
            0 => Ok(Status::Fine),
            failed => Err(Error::usage(format!("{failed} failed and were not recorded. Mend them and accept again"))),
        }
    }
}
