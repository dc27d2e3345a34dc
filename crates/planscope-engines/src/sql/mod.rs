//! Users' SQL as text: where statements end, and where their placeholders are.
//!
//! Nothing here decides whether a statement is safe. Only the engine does that.

mod driver;
mod names;
mod placeholders;
mod quote;
mod split;
mod tokens;

pub use driver::{Style, from_driver};
pub use names::{bracketed, code};
pub(crate) use names::{called, list_items};
pub(crate) use placeholders::inline;
pub use placeholders::{Bound, Marker, bind};
pub use quote::{backslashed_string, identifier};
pub(crate) use quote::{backticked, dotted, doubled_string, escape_string, hex, quoted, string};
pub use split::{Comment, Piece, single, split, without_explain};
pub(crate) use tokens::is_among;
pub use tokens::{Kind, SyntaxError, Token, tokens};
