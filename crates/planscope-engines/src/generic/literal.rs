//! Values as literals, for connections that bind none.

use planscope_core::run::Value;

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
    pub const STANDARD: Self =
        Self { text: |text| format!("'{}'", text.replace('\'', "''")), blob: ("X'", "'"), truths: ["FALSE", "TRUE"] };

    /// For engines where a backslash always escapes. Spark and BigQuery do not read `''` as a quote.
    pub const BACKSLASHED: Self = Self {
        text: |text| {
            let escaped = text.replace('\\', r"\\").replace('\'', r"\'");
            format!("'{}'", escaped.replace('\n', r"\n").replace('\r', r"\r"))
        },
        ..Self::STANDARD
    };

    /// Where a setting decides whether a backslash escapes. Either way, the text cannot end its literal.
    pub const DOUBLED: Self = Self { text: |text| (Self::STANDARD.text)(&text.replace('\\', r"\\")), ..Self::STANDARD };

    pub fn write(&self, value: &Value) -> String {
        let number = |digits: String| if digits.starts_with('-') { format!("({digits})") } else { digits };
        match value {
            Value::Null => "NULL".into(),
            Value::Boolean(truth) => self.truths[usize::from(*truth)].into(),
            // After a minus sign, a bare negative number would begin a comment.
            Value::Integer(integer) => number(integer.to_string()),
            Value::Number(digits) if digits.parse().is_ok_and(f64::is_finite) => number(digits.clone()),
            Value::Number(text) | Value::Text(text) => (self.text)(text),
            Value::Blob(bytes) => format!("{}{}{}", self.blob.0, hex(bytes), self.blob.1),
        }
    }
}

pub fn hex(bytes: &[u8]) -> String {
    bytes.iter().map(|byte| format!("{byte:02x}")).collect()
}

/// `name` in backticks.
pub fn backticked(name: &str) -> String {
    format!("`{}`", name.replace('`', "``"))
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::{PLATFORMS, sql};

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: proptest::test_runner::RngSeed::Fixed(1), ..Default::default() })]

        #[test]
        fn no_text_ends_its_literal(text in r#"[a'"\\;\n?é-]{0,8}"#) {
            for (name, description) in PLATFORMS.iter().filter_map(|it| Some((it.name, it.description?))) {
                let statement = format!("{} ; x", description.literals.write(&Value::Text(text.clone())));
                let code = sql::code(name, &statement);
                let is_whole = matches!(code[..], [.., string, _, _] if string.kind == sql::Kind::String) && code.len() <= 4;
                prop_assert!(is_whole, "{}: {}", name, statement);
            }
        }
    }
}
