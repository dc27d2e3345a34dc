//! One spelling for each expression, whatever its aliases, brackets, case and order of operands.

use std::borrow::Cow;
use std::iter::Peekable;

use super::{Kind, Token, lex, unquote, unwrap_parens};

const NUMBER_MASK: &str = "<NUM>";
const STRING_MASK: &str = "<STR>";

/// An expression in its one spelling, with its literals and without.
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Canonical {
    pub masked: String,
    pub exact: String,
}

#[derive(Clone, Debug, PartialEq)]
enum Piece<'a> {
    Column { relation: &'a str, name: &'a str },
    Number(Cow<'a, str>),
    String(&'a str),
    Word(&'a str),
    Open(&'a str),
    Close(&'a str),
    Symbol(&'a str),
}

/// `text` with each number as `<NUM>` and each string as `<STR>`. Names and layout stay as they are.
pub fn mask_literals(text: &str) -> String {
    let (mut masked, mut copied) = (String::with_capacity(text.len()), 0);
    for token in lex(text) {
        let Some(mask) = mask(text, &token) else { continue };
        masked.extend([&text[copied..token.start], mask]);
        copied = token.end();
    }
    masked + &text[copied..]
}

/// Whether two expressions are written alike, whatever their numbers and strings.
pub fn equal_but_for_literals(one: &str, other: &str) -> bool {
    let masked = |text| lex(text).map(move |token| mask(text, &token).unwrap_or(token.text));
    one == other || masked(one).eq(masked(other))
}

fn mask(text: &str, token: &Token) -> Option<&'static str> {
    match token.kind {
        Kind::String => Some(STRING_MASK),
        Kind::Number if !is_position(text, token) => Some(NUMBER_MASK),
        _ => None,
    }
}

/// Spells `text` canonically. `relation` is given each column's qualifier, and names the relation behind it or none.
pub fn canonical<'a>(text: &'a str, relation: impl FnMut(Option<&str>) -> &'a str) -> Canonical {
    let pieces = pieces(unwrap_parens(text), relation);
    let Some((at, symbol, mirrored)) = sole_comparison(&pieces) else { return spell(&pieces) };
    let (left, right) = (spell(&pieces[..at]), spell(&pieces[at + 1..]));
    let (mut first, symbol, second) = if left <= right { (left, symbol, right) } else { (right, mirrored, left) };
    first.masked.extend([symbol, " ", &second.masked]);
    first.exact.extend([symbol, " ", &second.exact]);
    first
}

/// The names of the columns in `text`, in lower case and without qualifiers.
pub fn columns(text: &str) -> impl Iterator<Item = String> {
    pieces(text, |_| "").into_iter().filter_map(|piece| match piece {
        Piece::Column { name, .. } => Some(unquote(name).to_lowercase()),
        _ => None,
    })
}

/// Whether a number is a column's position, as in `#2`.
fn is_position(text: &str, number: &Token) -> bool {
    text[..number.start].ends_with('#')
}

fn pieces<'a>(text: &'a str, mut relation: impl FnMut(Option<&str>) -> &'a str) -> Vec<Piece<'a>> {
    let mut pieces = Vec::with_capacity(16);
    let mut tokens = lex(text).peekable();
    while let Some(token) = tokens.next() {
        let piece = match token.kind {
            Kind::Word | Kind::QuotedName => {
                let (mut qualifier, mut name) = (None, token.text);
                while tokens.next_if(|next| next.text == ".").is_some()
                    && let Some(part) = tokens.next()
                {
                    qualifier = Some(std::mem::replace(&mut name, part.text));
                }
                let is_call = tokens.peek().is_some_and(|next| next.text == "(");
                if is_call || name.starts_with('$') || (qualifier.is_none() && is_keyword(name)) {
                    Piece::Word(name)
                } else {
                    Piece::Column { relation: relation(qualifier.map(unquote).as_deref()), name }
                }
            }
            Kind::Number if is_position(text, &token) => Piece::Word(token.text),
            Kind::Number if ends_in_sign(&pieces) => {
                pieces.pop();
                Piece::Number(format!("-{}", token.text).into())
            }
            Kind::Number => Piece::Number(token.text.into()),
            Kind::String => Piece::String(token.text),
            Kind::Open => Piece::Open(token.text),
            Kind::Close if ends_in_bracketed_value(&pieces) => {
                pieces.remove(pieces.len() - 2);
                continue;
            }
            Kind::Close => Piece::Close(token.text),
            Kind::Symbol if token.text == "::" => {
                cast(&mut pieces, type_name(text, &mut tokens));
                continue;
            }
            Kind::Symbol => match text.get(token.start..token.start + NUMBER_MASK.len()) {
                Some(mask @ (NUMBER_MASK | STRING_MASK)) => {
                    tokens.nth(1);
                    if mask == NUMBER_MASK { Piece::Number(mask.into()) } else { Piece::String(mask) }
                }
                _ => Piece::Symbol(token.text),
            },
        };
        pieces.push(piece);
    }
    pieces
}

fn is_keyword(word: &str) -> bool {
    const KEYWORDS: [&str; 32] = [
        "and", "or", "not", "is", "null", "true", "false", "in", "any", "all", "like", "ilike", "between", "case",
        "when", "then", "else", "end", "as", "asc", "desc", "nulls", "distinct", "from", "for", "collate", "interval",
        "escape", "exists", "subplan", "initplan", "hashed",
    ];
    word.len() <= "distinct".len() && KEYWORDS.iter().any(|keyword| keyword.eq_ignore_ascii_case(word))
}

fn ends_in_sign(pieces: &[Piece]) -> bool {
    matches!(
        pieces,
        [Piece::Symbol("-")] | [.., Piece::Symbol(_) | Piece::Open(_) | Piece::Word(_), Piece::Symbol("-")]
    )
}

/// Whether a closing bracket would enclose one value, and be no function's.
fn ends_in_bracketed_value(pieces: &[Piece]) -> bool {
    match pieces {
        [.., Piece::Word(word), _, _] if !is_keyword(word) => false,
        [.., Piece::Open("("), Piece::Column { .. } | Piece::Number(_) | Piece::String(_)] => true,
        _ => false,
    }
}

/// Takes the type that follows `::`, such as `numeric(12,2)`, `timestamp with time zone` or `text[]`.
fn type_name<'a>(text: &'a str, tokens: &mut Peekable<impl Iterator<Item = Token<'a>>>) -> &'a str {
    let Some(first) = tokens.next() else { return "" };
    let (mut end, mut depth) = (first.end(), 0);
    while let Some(token) = tokens.next_if(|token| {
        let continues = ["varying", "precision", "with", "without", "time", "zone"].iter().any(|w| token.is_word(w));
        depth > 0 || continues || token.kind == Kind::Open
    }) {
        depth += i32::from(token.kind == Kind::Open) - i32::from(token.kind == Kind::Close);
        end = token.end();
    }
    &text[first.start..end]
}

/// Keeps a cast only where it computes something. Whether an engine prints the others depends on the value and on
/// the access path: `5` but `'-5'::integer`, and `(name)::text` in a filter but `name` in an index.
fn cast<'a>(pieces: &mut Vec<Piece<'a>>, to: &'a str) {
    const NUMERIC: [&str; 7] = ["integer", "bigint", "smallint", "numeric", "decimal", "real", "double"];
    let is_type = |name: &&str| to.get(..name.len()).is_some_and(|start| start.eq_ignore_ascii_case(name));
    match pieces.last_mut() {
        Some(last @ &mut Piece::String(value)) if NUMERIC.iter().any(is_type) && !to.ends_with(']') => {
            *last = Piece::Number(value.trim_matches('\'').into());
        }
        Some(Piece::String(_) | Piece::Number(_)) => {}
        _ if to == "text" => {}
        _ => pieces.extend([Piece::Symbol("::"), Piece::Word(to)]),
    }
}

/// The position of the comparison that the whole expression is, its symbol, and the symbol with the sides exchanged.
fn sole_comparison(pieces: &[Piece]) -> Option<(usize, &'static str, &'static str)> {
    let (mut found, mut depth) = (None, 0);
    for (at, piece) in pieces.iter().enumerate() {
        let (symbol, mirrored) = match *piece {
            Piece::Open(_) | Piece::Close(_) => {
                depth += if matches!(piece, Piece::Open(_)) { 1 } else { -1 };
                continue;
            }
            _ if depth != 0 => continue,
            Piece::Word(word) if ["and", "or", "not", "case"].iter().any(|w| w.eq_ignore_ascii_case(word)) => {
                return None;
            }
            Piece::Symbol("=" | "==") => ("=", "="),
            Piece::Symbol("<>" | "!=") => ("<>", "<>"),
            Piece::Symbol("<") => ("<", ">"),
            Piece::Symbol(">") => (">", "<"),
            Piece::Symbol("<=") => ("<=", ">="),
            Piece::Symbol(">=") => (">=", "<="),
            _ => continue,
        };
        if found.replace((at, symbol, mirrored)).is_some() {
            return None;
        }
    }
    found
}

fn spell(pieces: &[Piece]) -> Canonical {
    let (mut masked, mut exact) = (String::with_capacity(64), String::with_capacity(64));
    for piece in pieces {
        let start = exact.len();
        match piece {
            Piece::Column { relation: "", name } => push_name(&mut exact, name),
            Piece::Column { relation, name } => {
                exact.extend([relation, "."]);
                push_name(&mut exact, name);
            }
            Piece::Word(word) => push_name(&mut exact, word),
            Piece::Number(number) => exact.push_str(number),
            Piece::String(text) | Piece::Open(text) | Piece::Close(text) | Piece::Symbol(text) => exact.push_str(text),
        }
        masked.push_str(match piece {
            Piece::Number(_) => NUMBER_MASK,
            Piece::String(_) => STRING_MASK,
            _ => &exact[start..],
        });
        masked.push(' ');
        exact.push(' ');
    }
    Canonical { masked, exact }
}

/// Case matters only inside quotes.
fn push_name(out: &mut String, name: &str) {
    let (start, bare) = (out.len(), unquote(name));
    out.push_str(&bare);
    if bare.len() == name.len() {
        out[start..].make_ascii_lowercase();
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn bare(text: &str) -> Canonical {
        canonical(text, |_| "")
    }

    #[test]
    fn spellings_of_one_expression_agree() {
        for (one, other) in [
            ("((name)::text = 'a'::text)", "'a' = t.NAME"),
            ("a.x > 5", "5 < \"x\""),
            ("x = '-5'::integer", "x=-5"),
            ("at < '2020-01-01'::timestamp without time zone", "db.main.t.at < '2020-01-01'"),
            ("lower((email)::text) != $1", "$1 <> LOWER(email)"),
        ] {
            assert_eq!(bare(one), bare(other));
        }
    }

    #[test]
    fn different_expressions_stay_apart_when_masked() {
        for (one, other) in [
            ("x < 5", "5 < x"),
            ("t1 = 5", "t2 = 5"),
            ("#1", "#2"),
            ("(at)::date = b", "at = b"),
            ("a - 1", "a + 1"),
            ("a = b OR c", "b OR c = a"),
            ("\"Name\" = 1", "name = 1"),
        ] {
            assert_ne!(bare(one).masked, bare(other).masked);
        }
    }

    #[test]
    fn masking_hides_values_and_keeps_names() {
        let text = "t1.c2 >= 1.5e3 AND \"9\" ~~ 'it''s 4'::text AND #2 IN (7, 8)";
        assert_eq!(mask_literals(text), "t1.c2 >= <NUM> AND \"9\" ~~ <STR>::text AND #2 IN (<NUM>, <NUM>)");
        assert_eq!(bare(&mask_literals(text)).masked, bare(text).masked);
        assert_eq!(bare("x > '24'::numeric").masked, bare("x > 0.5").masked);
        assert!(equal_but_for_literals("a < 1 OR b = 'x'", "a<2.5 OR b = 'y'") && !equal_but_for_literals("#1", "#2"));
        assert_ne!(bare("x > 1").exact, bare("x > 2").exact);
    }
}
