//! Values on the wire: parameters go out as text, and results come back in binary.

use std::error::Error;
use std::fmt::Write;

use bytes::BytesMut;
use planscope_core::run::Value;
use postgres::Row;
use postgres::types::{Format, FromSql, IsNull, Kind, ToSql, Type, to_sql_checked};

use crate::digest::Digest;
use crate::sql::hex;

type Converted<T> = Result<T, Box<dyn Error + Sync + Send>>;

/// A parameter that the server reads as whatever type the statement needs.
#[derive(Debug)]
pub struct AsText<'a>(pub &'a Value);

impl ToSql for AsText<'_> {
    fn to_sql(&self, _: &Type, out: &mut BytesMut) -> Converted<IsNull> {
        match self.0 {
            Value::Null => return Ok(IsNull::Yes),
            Value::Text(text) => out.write_str(text)?,
            Value::Blob(bytes) => write!(out, "\\x{}", hex(bytes))?,
            other => write!(out, "{other}")?,
        }
        Ok(IsNull::No)
    }

    fn accepts(_: &Type) -> bool {
        true
    }

    fn encode_format(&self, _: &Type) -> Format {
        Format::Text
    }

    to_sql_checked!();
}

/// The type that the value would have as a literal, for a placeholder whose place does not settle it.
pub fn natural_type(value: &Value) -> Option<Type> {
    match value {
        Value::Boolean(_) => Some(Type::BOOL),
        Value::Integer(integer) => Some(if i32::try_from(*integer).is_ok() { Type::INT4 } else { Type::INT8 }),
        Value::Number(_) => Some(Type::NUMERIC),
        Value::Blob(_) => Some(Type::BYTEA),
        Value::Null | Value::Text(_) => None,
    }
}

struct Raw<'a>(&'a [u8]);

impl<'a> FromSql<'a> for Raw<'a> {
    fn from_sql(_: &Type, bytes: &'a [u8]) -> Converted<Self> {
        Ok(Self(bytes))
    }

    fn accepts(_: &Type) -> bool {
        true
    }
}

pub fn add_row(digest: &mut Digest, row: &Row) -> Result<(), postgres::Error> {
    for (at, column) in row.columns().iter().enumerate() {
        add_value(digest, column.type_(), row.try_get::<_, Option<Raw>>(at)?.map(|raw| raw.0));
    }
    digest.end_row();
    Ok(())
}

/// Arrays and records name their members' types by OID, which differs between databases, so only the members count.
fn add_value(digest: &mut Digest, of: &Type, bytes: Option<&[u8]>) -> Option<()> {
    let Some(mut bytes) = bytes else {
        digest.null();
        return Some(());
    };
    match of.kind() {
        Kind::Domain(base) => add_value(digest, base, Some(bytes))?,
        Kind::Array(member) => {
            let dimensions = usize::try_from(take_number(&mut bytes)?).ok()?;
            bytes = bytes.get(dimensions.checked_add(1)?.checked_mul(8)?..)?;
            while !bytes.is_empty() {
                add_value(digest, member, take_member(&mut bytes)?)?;
            }
            digest.bytes(b"}");
        }
        kind if matches!(kind, Kind::Composite(_)) || *of == Type::RECORD => {
            for at in 0..take_number(&mut bytes)? {
                let built_in = Type::from_oid(take_number(&mut bytes)?.cast_unsigned()).unwrap_or(Type::BYTEA);
                let declared = if let Kind::Composite(fields) = kind { fields.get(at as usize) } else { None };
                add_value(digest, declared.map_or(&built_in, |field| field.type_()), take_member(&mut bytes)?)?;
            }
        }
        _ if *of == Type::FLOAT8 => digest.float(f64::from_be_bytes(bytes.try_into().ok()?)),
        _ if *of == Type::FLOAT4 => digest.float(f32::from_be_bytes(bytes.try_into().ok()?).into()),
        // A migration that widens a column returns the same numbers.
        _ if *of == Type::INT2 => digest.bytes(&i64::from(i16::from_be_bytes(bytes.try_into().ok()?)).to_be_bytes()),
        _ if *of == Type::INT4 => digest.bytes(&i64::from(take_number(&mut bytes)?).to_be_bytes()),
        _ => digest.bytes(bytes),
    }
    Some(())
}

fn take_number(bytes: &mut &[u8]) -> Option<i32> {
    Some(i32::from_be_bytes(bytes.split_off(..4)?.try_into().ok()?))
}

/// A length and that many bytes; a negative length is NULL.
fn take_member<'a>(bytes: &mut &'a [u8]) -> Option<Option<&'a [u8]>> {
    usize::try_from(take_number(bytes)?).map_or(Some(None), |length| bytes.split_off(..length).map(Some))
}

/// The text of a `json` value.
pub struct Json<'a>(pub &'a str);

impl<'a> FromSql<'a> for Json<'a> {
    fn from_sql(_: &Type, bytes: &'a [u8]) -> Converted<Self> {
        Ok(Self(str::from_utf8(bytes)?))
    }

    fn accepts(of: &Type) -> bool {
        *of == Type::JSON
    }
}
