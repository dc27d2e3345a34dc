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

    pub fn write(&self, value: &Value) -> String {
        let number = |digits: String| if digits.starts_with('-') { format!("({digits})") } else { digits };
        match value {
            Value::Null => "NULL".into(),
            Value::Boolean(truth) => self.truths[usize::from(*truth)].into(),
            // After a minus sign, a bare negative number would begin a comment.
            Value::Integer(integer) => number(integer.to_string()),
            Value::Number(digits) if digits.parse().is_ok_and(f64::is_finite) => number(digits.clone()),
            Value::Number(text) | Value::Text(text) => (self.text)(text),
            Value::Blob(bytes) => {
                let hex: String = bytes.iter().map(|byte| format!("{byte:02x}")).collect();
                format!("{}{hex}{}", self.blob.0, self.blob.1)
            }
        }
    }
}
