//! A threshold as people write it.

/// A growth, as a fraction. It is written `30%` or `0.3`.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Increase(pub f64);

impl std::str::FromStr for Increase {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let percent = text.trim().strip_suffix('%');
        match percent.unwrap_or(text).trim().parse::<f64>() {
            Ok(number) if percent.is_some() && number >= 0.0 => Ok(Self(number / 100.0)),
            Ok(number) if (0.0..1.0).contains(&number) => Ok(Self(number)),
            // Taking 50 for fifty times would wave nearly every regression through.
            Ok(number) if number >= 1.0 => Err(format!("`{text}` is ambiguous: write {text}% or {}%", number * 100.0)),
            _ => Err(format!("`{text}` is no increase: write a percentage, such as 30%")),
        }
    }
}

impl<'de> serde::Deserialize<'de> for Increase {
    fn deserialize<D: serde::Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let written = toml::Value::deserialize(deserializer)?;
        written.as_str().map_or_else(|| written.to_string().parse(), str::parse).map_err(serde::de::Error::custom)
    }
}
