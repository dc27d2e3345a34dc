//! How a run times its queries and captures their plans.

use planscope_core::Run;
use planscope_engines::Platform;

/// By default: one warm-up, three timed executions and a measured plan, and no write is executed.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Options {
    /// Executions of each query before those that count.
    pub warmup: u32,
    pub iterations: u32,
    pub capture: Capture,
    /// The ids of the queries whose plans are captured; all if empty.
    pub capture_only: Vec<String>,
    /// Runs each write, exactly once, instead of only planning it.
    pub allow_writes: bool,
}

/// Which plans a run takes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Capture {
    Off,
    /// Plans only: capture executes nothing.
    Estimated,
    /// Executes each read once more, counting its work.
    Measured,
}

impl Capture {
    /// What `--capture-plans` and `--analyze-plans` come to.
    pub fn new(capture_plans: bool, analyze_plans: bool) -> Self {
        match (capture_plans, analyze_plans) {
            (false, _) => Self::Off,
            (true, false) => Self::Estimated,
            (true, true) => Self::Measured,
        }
    }
}

impl Default for Options {
    fn default() -> Self {
        Self { warmup: 1, iterations: 3, capture: Capture::Measured, capture_only: Vec::new(), allow_writes: false }
    }
}

impl Options {
    /// The defaults on `platform`. Where executions are billed, each query runs once and its plan is estimated.
    pub fn usual_on(platform: &Platform) -> Self {
        let frugal = Self { warmup: 0, iterations: 1, capture: Capture::Estimated, ..Self::default() };
        if platform.billed { frugal } else { Self::default() }
    }

    /// Plans and work, with no timed execution.
    pub fn untimed(capture: Capture) -> Self {
        Self { warmup: 0, iterations: 0, capture, ..Self::default() }
    }

    /// How `recorded` was timed and captured.
    pub fn of(recorded: &Run) -> Self {
        let Some(procedure) = &recorded.procedure else { return Self::untimed(Capture::Measured) };
        let capture = Capture::new(true, procedure.analyze_plans);
        Self { warmup: procedure.warmup, iterations: procedure.iterations, capture, ..Self::default() }
    }

    /// These options, but for what a user has asked for.
    pub fn with(
        self,
        warmup: Option<u32>,
        iterations: Option<u32>,
        capture_plans: bool,
        analyze_plans: Option<bool>,
    ) -> Self {
        Self {
            warmup: warmup.unwrap_or(self.warmup),
            iterations: iterations.unwrap_or(self.iterations),
            capture: Capture::new(capture_plans, analyze_plans.unwrap_or(self.capture == Capture::Measured)),
            ..self
        }
    }
}
