//! Which phases run, and what each stream runs.

use planscope_core::run::Phase;

use crate::workload::Entry;
use crate::{Error, Result, Workload};

/// By default, the power phase alone.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Schedule {
    /// They run as power, throughput, maintenance, in whatever order they stand here.
    pub phases: Vec<Phase>,
    /// How many connections the throughput phase runs at once.
    pub streams: u32,
    /// Draws a benchmark's parameters, and the order of each stream of any other workload.
    pub seed: Option<u64>,
}

impl Default for Schedule {
    /// Two streams are the fewest that TPC-H allows.
    fn default() -> Self {
        Self { phases: vec![Phase::Power], streams: 2, seed: None }
    }
}

/// Each stream is a thread and a connection, and few servers take more.
const MAX_STREAMS: u32 = 1000;

impl Schedule {
    /// The phases with these names, where `combined` is all three. Streams alone ask for power and throughput.
    pub fn new(names: &[String], streams: Option<u32>, seed: Option<u64>) -> Result<Self> {
        let mut phases = Vec::new();
        for name in names {
            match name.parse() {
                Ok(phase) => phases.push(phase),
                Err(_) if name == "combined" => phases.extend([Phase::Power, Phase::Throughput, Phase::Maintenance]),
                Err(_) => {
                    return Err(Error::unknown("phase", name, ["power", "throughput", "maintenance", "combined"]));
                }
            }
        }
        if phases.is_empty() {
            phases.extend([Phase::Power].into_iter().chain(streams.map(|_| Phase::Throughput)));
        }
        match streams {
            Some(_) if !phases.contains(&Phase::Throughput) => {
                Err(Error::usage("only the throughput phase has streams. Add it to --phases"))
            }
            Some(streams) if !(1..=MAX_STREAMS).contains(&streams) => {
                Err(Error::usage(format!("there cannot be {streams} streams. Choose from 1 to {MAX_STREAMS}")))
            }
            _ => Ok(Self { phases, streams: streams.unwrap_or(Self::default().streams), seed }),
        }
    }

    /// Whether this phase runs.
    pub fn has(&self, phase: Phase) -> bool {
        self.phases.contains(&phase)
    }

    /// The power and throughput phases of a workload of the user's. Each stream runs all of it, in an order of its own.
    pub fn spread(&self, workload: &Workload) -> Result<Workload> {
        if self.has(Phase::Maintenance) {
            return Err(Error::usage("only TPC-H has a maintenance phase. Ask for --phases power,throughput"));
        }
        Ok(self.spread_with(|stream, seed| {
            let mut entries = workload.entries.clone();
            if let Some(seed) = seed.filter(|_| stream > 0) {
                fastrand::Rng::with_seed(seed).shuffle(&mut entries);
            }
            entries
        }))
    }

    /// The power and throughput phases, from the entries of each stream and its seed. Stream 0 is the power phase.
    pub(crate) fn spread_with(&self, entries: impl Fn(u32, Option<u64>) -> Vec<Entry>) -> Workload {
        let power = self.has(Phase::Power).then_some((Phase::Power, 0, self.seed));
        // As in TPC-H, each stream's seed is one more than the last one's.
        let throughput = (1..=self.streams)
            .filter(|_| self.has(Phase::Throughput))
            .map(|stream| (Phase::Throughput, stream, Some(self.seed.unwrap_or(0).wrapping_add(stream.into()))));
        let placed = power.into_iter().chain(throughput).flat_map(|(phase, stream, seed)| {
            entries(stream, seed).into_iter().map(move |entry| Entry { phase, stream, ..entry })
        });
        Workload { entries: placed.collect() }
    }
}
