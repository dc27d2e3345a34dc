//! Users' SQL as text: where statements end, and where their placeholders are.
//!
//! Nothing here decides whether a statement is safe. Only the engine does that.

mod driver;
mod names;
mod placeholders;
mod split;
mod tokens;

pub use driver::{Style, from_driver};
pub use names::{bracketed, code, identifier, list_items, quoted};
pub use placeholders::{Bound, Marker, bind, inline};
pub use split::{Comment, Piece, single, split, without_explain};
pub use tokens::{Kind, SyntaxError, Token, tokens};
