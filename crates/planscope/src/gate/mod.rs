//! Snapshot testing for plans: [`Gate::accept`] records baselines, and [`Gate::check`] measures again and compares.

mod accept;
mod baselines;
mod check;
mod config;
mod init;
mod rules;
mod setup;

use planscope_core::Run;
use planscope_engines::{self as engines, Session, Target};

pub use accept::Accepted;
pub use config::{CONFIG_FILE, Config};
pub use init::init;
pub use rules::Rules;

use self::baselines::Baselines;
use self::setup::Scratch;
use crate::run::{self, Capture, Progress};
use crate::{Error, Result, Workload};

/// A workload, its database and its baselines.
pub struct Gate {
    config: Config,
    workload: Workload,
    baselines: Baselines,
    session: Box<dyn Session>,
    /// Dropped after the session, which has its file open.
    _scratch: Option<Scratch>,
}

impl Gate {
    /// Reads the workload and connects. The settings of `connection` are applied after those of `config`.
    ///
    /// Where `config` names no database, `PLANSCOPE_DB` does.
    pub fn open(config: Config, connection: &engines::Options) -> Result<Self> {
        let mut connection = connection.clone();
        connection.settings.splice(..0, config.settings());
        let platform = config.platform.as_deref();
        let db = config.db.clone().or_else(|| run::db_from_environment().filter(|_| config.setup.is_empty()));
        let (target, scratch) = match (&db, config.setup.as_slice()) {
            (Some(db), []) => (Target::parse(db, platform)?, None),
            (None, [_, ..]) => {
                let scratch = Scratch::build(platform.unwrap_or("sqlite"), &config.setup, &connection)?;
                (scratch.target.clone(), Some(scratch))
            }
            (Some(_), _) => {
                return Err(Error::usage(
                    "setup builds a scratch database, and is never applied to `db`. Give only one",
                ));
            }
            (None, []) => {
                return Err(Error::usage("there is no database. Give --db or --setup, or run `planscope init`"));
            }
        };
        let path = config.workload.as_ref();
        let path =
            path.ok_or_else(|| Error::usage("there is no workload. Give --workload, or run `planscope init`"))?;
        let workload = Workload::load(path, target.platform.name)?;
        let ids = || workload.entries.iter().map(|entry| entry.id.as_str());
        if let Some(stray) = config.queries.keys().find(|id| !ids().any(|known| known == *id)) {
            return Err(Error::usage(format!(
                "{CONFIG_FILE} has rules that apply to nothing: {}",
                Error::unknown("query", stray, ids())
            )));
        }
        let baselines = Baselines::new(config.baseline(), target.platform.name);
        Ok(Self { session: target.open(&connection)?, config, workload, baselines, _scratch: scratch })
    }

    /// Executes each read once. A run that stopped early proves nothing, so it is an error.
    fn measure(&mut self, workload: &Workload, progress: &mut dyn FnMut(Progress)) -> Result<Run> {
        let capture = Capture::new(true, self.config.analyze.unwrap_or(!run::is_billed(&*self.session)));
        let run = run::on(&mut *self.session, workload, &run::Options::untimed(capture), progress)?;
        run::whole(run)
    }
}
