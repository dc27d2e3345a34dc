//! Stand-ins for the functions and collations that an application registers, so that its queries can be planned.

use std::collections::BTreeSet;
use std::ffi::CStr;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use rusqlite::functions::FunctionFlags;
use rusqlite::{Connection, Statement};

use super::program::Program;

const CLIENT_DATA: &CStr = c"planscope-stubs";

#[derive(Clone, Default)]
pub struct Stubs(Arc<Mutex<Registered>>);

#[derive(Default)]
struct Registered {
    functions: Vec<String>,
    collations: Vec<String>,
    /// A collation that was really asked to compare.
    compared: Option<String>,
}

impl Stubs {
    pub fn install(connection: &mut Connection) -> rusqlite::Result<Self> {
        let stubs = Self::default();
        // SAFETY: only `add_collation` reads this key, as the same type.
        unsafe { connection.set_clientdata(CLIENT_DATA, Some(stubs.clone()))? };
        // Without this, SQLite would plan as if an index on the collation were not there.
        connection.collation_needed(add_collation)?;
        // An index that a stand-in had ordered would be corrupt to the application.
        let vetoing = stubs.clone();
        connection.commit_hook(Some(move || vetoing.registered().compared.is_some()))?;
        Ok(stubs)
    }

    /// Prepares `sql`, standing in for each function that it lacks.
    pub fn prepare<'c>(&self, connection: &'c Connection, sql: &str) -> rusqlite::Result<Statement<'c>> {
        loop {
            let error = match connection.prepare(sql) {
                Ok(statement) => return Ok(statement),
                Err(error) => error,
            };
            let message = super::errors::message(&error);
            let unknown = message.strip_circumfix("unknown function: ", "()");
            let is_new = |name: &&str| !self.registered().functions.iter().any(|known| known == name);
            let Some(name) = unknown.or(message.strip_prefix("no such function: ")).filter(is_new) else {
                return Err(error);
            };
            // Only a deterministic function can match an index on an expression.
            let flags =
                FunctionFlags::SQLITE_UTF8 | FunctionFlags::SQLITE_DETERMINISTIC | FunctionFlags::SQLITE_INNOCUOUS;
            let reason = lacks(&function(name));
            let fail = move |_: &mut rusqlite::functions::Context| {
                Err::<i64, _>(rusqlite::Error::UserFunctionError(reason.clone().into()))
            };
            connection.create_scalar_function(name, -1, flags, fail)?;
            self.registered().functions.push(name.to_owned());
        }
    }

    pub fn are_in_use(&self) -> bool {
        let registered = self.registered();
        !registered.functions.is_empty() || !registered.collations.is_empty()
    }

    /// Why `program` cannot run for real, if a stand-in is part of it.
    pub fn needed_by(&self, program: &Program) -> Option<String> {
        let registered = self.registered();
        let functions = registered.functions.iter().filter(|name| program.calls(name)).map(|name| function(name));
        let collations = registered.collations.iter().filter(|name| program.compares_by(name));
        // All of them, or the application's own would hide a misspelt one.
        let needed: BTreeSet<_> = functions.chain(collations.map(|name| collation(name))).collect();
        (!needed.is_empty()).then(|| lacks(&Vec::from_iter(needed).join(" and ")))
    }

    /// Why what has run since the last call was not real, if a stand-in compared values.
    pub fn take_use(&self) -> Option<String> {
        self.registered().compared.take().map(|name| lacks(&collation(&name)))
    }

    fn registered(&self) -> MutexGuard<'_, Registered> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

fn add_collation(connection: &Connection, name: &str) -> rusqlite::Result<()> {
    // SAFETY: only `Stubs::install` sets this key, as the same type.
    let Some(stubs) = unsafe { connection.get_clientdata::<Stubs, _>(CLIENT_DATA) }?.cloned() else { return Ok(()) };
    stubs.registered().collations.push(name.to_owned());
    let owned = name.to_owned();
    connection.create_collation(name, move |left, right| {
        stubs.registered().compared.get_or_insert_with(|| owned.clone());
        left.cmp(right)
    })
}

fn function(name: &str) -> String {
    format!("the function {}()", name.to_ascii_lowercase())
}

fn collation(name: &str) -> String {
    format!("the collation {name}")
}

fn lacks(needed: &str) -> String {
    format!("it needs {needed}, which SQLite does not have: it is the application's own, or misspelt")
}
