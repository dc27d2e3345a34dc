//! The expressions inside plans. No SQL parser reads them, so a small lexer serves every dialect.

mod canonical;
mod lexer;
mod split;

pub use canonical::{Canonical, canonical, columns, equal_but_for_literals, mask_literals};
pub use lexer::{Kind, Token, lex};
pub use split::{conjuncts, enclosed, split_list, top_level, unquote, unwrap_parens};
