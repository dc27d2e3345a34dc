//! Values as literals, for connections that bind none.

use planscope_core::run::Value;

use crate::sql;

/// How one engine's literals differ from the standard's.
#[derive(Clone, Copy)]
pub struct Literals {
    pub text: fn(&str) -> String,
    /// What stands before and after a blob's hex digits.
    pub blob: (&'static str, &'static str),
    /// False, then true.
    pub truths: [&'static str; 2],
}

impl Literals {
    pub const STANDARD: Self = Self { text: sql::string, blob: ("X'", "'"), truths: ["FALSE", "TRUE"] };
    pub const BACKSLASHED: Self = Self { text: sql::backslashed_string, ..Self::STANDARD };
    pub const DOUBLED: Self = Self { text: sql::doubled_string, ..Self::STANDARD };

    pub fn write(&self, value: &Value) -> String {
        let number = |digits: String| if digits.starts_with('-') { format!("({digits})") } else { digits };
        match value {
            Value::Null => "NULL".into(),
            Value::Boolean(truth) => self.truths[usize::from(*truth)].into(),
            // After a minus sign, a bare negative number would begin a comment.
            Value::Integer(integer) => number(integer.to_string()),
            Value::Number(digits) if digits.parse().is_ok_and(f64::is_finite) => number(digits.clone()),
            Value::Number(text) | Value::Text(text) => (self.text)(text),
            Value::Blob(bytes) => format!("{}{}{}", self.blob.0, sql::hex(bytes), self.blob.1),
        }
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::PLATFORMS;

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: proptest::test_runner::RngSeed::Fixed(1), ..Default::default() })]

        #[test]
        fn no_text_ends_its_literal(text in r#"[a'"\\;\n?é-]{0,8}"#) {
            for (name, description) in PLATFORMS.iter().map(|it| (it.name, it.description)) {
                let statement = format!("{} ; x", description.literals.write(&Value::Text(text.clone())));
                let code = sql::code(name, &statement);
                let is_whole = matches!(code[..], [.., string, _, _] if string.kind == sql::Kind::String) && code.len() <= 4;
                prop_assert!(is_whole, "{}: {}", name, statement);
            }
        }
    }
}
