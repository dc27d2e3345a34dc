//! The options of every command that opens a database.

use std::path::PathBuf;
use std::sync::LazyLock;
use std::time::Duration;

use planscope_engines::{Interrupt, Options, Session, Target};

use crate::Result;

#[derive(clap::Args)]
#[command(next_help_heading = "Connection")]
pub struct ConnectionArgs {
    /// The engine, where no file or URL tells it (see `planscope platforms`)
    #[arg(long, value_name = "NAME")]
    pub platform: Option<String>,
    /// An engine setting, for this session only (repeatable)
    #[arg(long = "set", value_name = "KEY=VALUE", value_parser = setting)]
    pub settings: Vec<(String, String)>,
    /// How long one statement may run, such as 30, 500ms or 10m; 0 is no limit [default: 5m]
    #[arg(long, value_name = "TIME", value_parser = duration)]
    pub timeout: Option<Duration>,
    /// The DuckDB library, or another platform's ADBC driver
    #[arg(long, value_name = "PATH")]
    driver: Option<PathBuf>,
}

/// The first Ctrl-C cancels what is running and lets the command tidy up. The second does not wait.
static INTERRUPT: LazyLock<Interrupt> = LazyLock::new(|| {
    let interrupt = Interrupt::default();
    let handled = interrupt.clone();
    _ = ctrlc::set_handler(move || if handled.is_triggered() { std::process::exit(130) } else { handled.trigger() });
    interrupt
});

impl ConnectionArgs {
    pub fn options(&self) -> Options {
        let defaults = Options::default();
        Options {
            settings: self.settings.clone(),
            timeout: self.timeout.or(defaults.timeout).filter(|timeout| !timeout.is_zero()),
            driver: self.driver.clone(),
            interrupt: INTERRUPT.clone(),
            ..defaults
        }
    }

    pub fn target(&self, location: &str) -> Result<Target> {
        Ok(Target::parse(location, self.platform.as_deref())?)
    }

    pub fn open(&self, location: &str) -> Result<Box<dyn Session>> {
        Ok(self.target(location)?.open(&self.options())?)
    }
}

pub fn setting(text: &str) -> Result<(String, String), &'static str> {
    let (key, value) = text.split_once('=').ok_or("write KEY=VALUE, such as work_mem=64MB")?;
    Ok((key.trim().to_owned(), value.trim().to_owned()))
}

fn duration(text: &str) -> Result<Duration, &'static str> {
    let seconds = text.parse().ok().and_then(|seconds| Duration::try_from_secs_f64(seconds).ok());
    let with_unit = || text.parse::<jiff::SignedDuration>().ok()?.try_into().ok();
    seconds.or_else(with_unit).ok_or("write seconds, or a time such as 500ms or 10m")
}
