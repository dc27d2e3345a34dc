//! The option that gives a statement's placeholders their values.

use crate::{Param, Statement};

#[derive(clap::Args)]
pub struct ParamArgs {
    /// A value for the next placeholder, or NAME=VALUE for a named one (repeatable)
    #[arg(short, long = "param", value_name = "VALUE", allow_negative_numbers = true)]
    params: Vec<Param>,
}

impl ParamArgs {
    pub fn statement(&self, sql: String) -> Statement {
        Statement { sql, params: self.params.clone() }
    }
}
