//! The options that choose a benchmark and its phases.

use planscope_core::run::Phase;

use crate::benchmark::{Benchmark, Name};
use crate::run::Schedule;
use crate::{Error, Result};

#[derive(clap::Args)]
#[command(next_help_heading = "Benchmarks")]
pub struct BenchmarkArgs {
    /// Generate this benchmark's data, keep it, and run its queries, or those of --workload
    #[arg(long, value_name = "NAME", ignore_case = true)]
    benchmark: Option<Name>,
    /// The scale factor; 1 is about a gigabyte [default: 0.01]
    #[arg(long, value_name = "N", requires = "benchmark")]
    scale: Option<f64>,
    /// Draw TPC-H's parameters from this seed, instead of using the validation parameters
    #[arg(long, value_name = "N")]
    pub seed: Option<u64>,
}

#[derive(clap::Args)]
#[command(next_help_heading = "Benchmarks")]
pub struct PhaseArgs {
    /// The phases to run [default: power]
    #[arg(long, value_name = "PHASE,…", value_delimiter = ',')]
    phases: Vec<PhaseName>,
    /// How many connections the throughput phase runs at once [default: 2]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..=MAX_STREAMS))]
    streams: Option<u32>,
}

/// Each stream is a thread and a connection, and few servers take more.
const MAX_STREAMS: i64 = 1000;

#[derive(Clone, Copy, clap::ValueEnum)]
enum PhaseName {
    Power,
    Throughput,
    Maintenance,
    Combined,
}

impl BenchmarkArgs {
    pub fn benchmark(&self) -> Result<Option<Benchmark>> {
        self.benchmark.map(|name| Benchmark::new(name, self.scale.unwrap_or(Benchmark::DEFAULT_SCALE))).transpose()
    }
}

impl PhaseArgs {
    pub fn schedule(&self, seed: Option<u64>) -> Result<Schedule> {
        let mut schedule = Schedule { seed, ..Schedule::default() };
        if !self.phases.is_empty() {
            schedule.phases = self.phases.iter().flat_map(|name| name.phases()).copied().collect();
        } else if self.streams.is_some() {
            schedule.phases.push(Phase::Throughput);
        }
        if self.streams.is_some() && !schedule.has(Phase::Throughput) {
            return Err(Error::usage("only the throughput phase has streams. Add it to --phases"));
        }
        Ok(Schedule { streams: self.streams.unwrap_or(schedule.streams), ..schedule })
    }
}

impl PhaseName {
    fn phases(self) -> &'static [Phase] {
        match self {
            Self::Power => &[Phase::Power],
            Self::Throughput => &[Phase::Throughput],
            Self::Maintenance => &[Phase::Maintenance],
            Self::Combined => &[Phase::Power, Phase::Throughput, Phase::Maintenance],
        }
    }
}
