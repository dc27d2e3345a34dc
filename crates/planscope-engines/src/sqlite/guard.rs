//! The authorizer and the clock that users' statements run under.

use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use rusqlite::Connection;
use rusqlite::hooks::{AuthAction, AuthContext, Authorization};

use crate::Interrupt;
use crate::sql::is_among;

/// VM steps between looks at the clock: about a tenth of a millisecond, so that looking costs nothing.
const STEPS_PER_TICK: u16 = 10_000;

/// PRAGMAs that only report, whatever their argument. Queries call them as table functions.
const REPORTING_PRAGMAS: &str = "collation_list compile_options data_version database_list foreign_key_check \
    foreign_key_list freelist_count function_list index_info index_list index_xinfo integrity_check module_list \
    page_count pragma_list quick_check table_info table_list table_xinfo";

/// PRAGMAs that only report when they have no argument. Full-text tables ask for the page size.
const VALUE_PRAGMAS: &str = "application_id encoding foreign_keys journal_mode page_size schema_version user_version";

/// What a user's statement may do.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Scope {
    /// Read and change rows. A caller that only reads never steps a statement that changes any.
    Rows,
    /// Change the schema too.
    Schema,
}

/// What SQLite asked permission for.
#[derive(Default)]
pub struct Seen {
    pub selects: bool,
    pub changes_rows: bool,
    pub is_random: bool,
    /// Why something was denied.
    pub denied: Option<&'static str>,

    asked: bool,
    ticks: u64,
}

#[derive(Default)]
struct State {
    /// Absent while planscope's own statements run.
    scope: Option<Scope>,
    deadline: Option<Instant>,
    step_limit: Option<u64>,
    seen: Seen,
}

#[derive(Clone, Default)]
pub struct Guard(Arc<Mutex<State>>);

impl Guard {
    pub fn install(connection: &mut Connection, interrupt: Interrupt) -> rusqlite::Result<Self> {
        let guard = Self::default();
        let (authorizer, ticker) = (guard.clone(), guard.clone());
        connection.authorizer(Some(move |context: AuthContext| authorizer.state().authorize(context.action)))?;
        let must_stop = move || ticker.state().tick() || interrupt.is_triggered();
        connection.progress_handler(STEPS_PER_TICK.into(), Some(must_stop))?;
        Ok(guard)
    }

    /// Runs `job` within `scope` and the limits.
    pub fn run<T>(
        &self,
        scope: Scope,
        timeout: Option<Duration>,
        step_limit: Option<u64>,
        job: impl FnOnce() -> T,
    ) -> (T, Seen) {
        let deadline = timeout.and_then(|timeout| Instant::now().checked_add(timeout));
        *self.state() = State { scope: Some(scope), deadline, step_limit, seen: Seen::default() };
        let result = job();
        (result, std::mem::take(&mut *self.state()).seen)
    }

    fn state(&self) -> MutexGuard<'_, State> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Seen {
    /// The steps that a statement took, from SQLite's 32-bit count of them, which wraps within a minute.
    pub fn steps(&self, wrapped: u32) -> u64 {
        let roughly = self.ticks * u64::from(STEPS_PER_TICK);
        let wraps = (roughly + (1 << 31)).saturating_sub(wrapped.into()) >> 32;
        (wraps << 32) + u64::from(wrapped)
    }
}

impl State {
    fn tick(&mut self) -> bool {
        self.seen.ticks += 1;
        self.step_limit.is_some_and(|limit| self.seen.ticks * u64::from(STEPS_PER_TICK) > limit)
            || self.deadline.is_some_and(|deadline| Instant::now() >= deadline)
    }

    fn authorize(&mut self, action: AuthAction) -> Authorization {
        let Some(scope) = self.scope else { return Authorization::Allow };
        let seen = &mut self.seen;
        let is_inside_statement = std::mem::replace(&mut seen.asked, true);
        let mut denied = None;
        match action {
            AuthAction::Read { .. } | AuthAction::Recursive => {}
            AuthAction::Select => seen.selects = true,
            AuthAction::Function { function_name } => seen.is_random |= is_among("random randomblob", function_name),
            AuthAction::Insert { .. } | AuthAction::Update { .. } | AuthAction::Delete { .. } => {
                seen.changes_rows = true
            }
            AuthAction::Pragma { pragma_name, pragma_value } => {
                let reports = is_among(REPORTING_PRAGMAS, pragma_name)
                    || pragma_value.is_none() && is_among(VALUE_PRAGMAS, pragma_name);
                denied =
                    (!reports || !is_inside_statement).then_some("it is a PRAGMA (--set gives a session settings)");
            }
            // VACUUM attaches a nameless scratch database, and begins a transaction there.
            AuthAction::Attach { filename: "" } if scope == Scope::Schema => {}
            AuthAction::Transaction { .. } if scope == Scope::Schema && is_inside_statement => {}
            AuthAction::Attach { .. } | AuthAction::Detach { .. } | AuthAction::Unknown { .. } => {
                denied = Some("it reaches for another database file");
            }
            AuthAction::Transaction { .. } | AuthAction::Savepoint { .. } => denied = Some("it controls a transaction"),
            _ if scope == Scope::Rows => denied = Some("it changes the schema or its statistics"),
            _ => {}
        }
        seen.denied = seen.denied.or(denied);
        if denied.is_some() { Authorization::Deny } else { Authorization::Allow }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn steps_are_counted_past_32_bits() {
        for steps in [0_u64, 9_999, 3 << 30, (1 << 32) - 1, 1 << 32, (7 << 32) + 12_345] {
            let seen = Seen { ticks: steps / u64::from(STEPS_PER_TICK), ..Seen::default() };
            assert_eq!(seen.steps(steps as u32), steps);
        }
    }
}
