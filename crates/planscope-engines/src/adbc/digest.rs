//! Feeds Arrow's values, nested ones too, to a result's digest.

use arrow_array::cast::AsArray;
use arrow_array::types::{Float32Type, Float64Type};
use arrow_array::{Array, RecordBatch, downcast_dictionary_array, downcast_primitive_array};
use arrow_schema::DataType;

use crate::digest::Digest;

pub fn add_rows(digest: &mut Digest, batch: &RecordBatch) {
    for row in 0..batch.num_rows() {
        batch.columns().iter().for_each(|column| add_value(digest, column, row));
        digest.end_row();
    }
}

fn add_value(digest: &mut Digest, array: &dyn Array, at: usize) {
    if array.is_null(at) {
        return digest.null();
    }
    match array.data_type() {
        DataType::Float32 => digest.float(array.as_primitive::<Float32Type>().value(at).into()),
        DataType::Float64 => digest.float(array.as_primitive::<Float64Type>().value(at)),
        DataType::Boolean => digest.bytes(&[array.as_boolean().value(at).into()]),
        DataType::Utf8 => digest.bytes(array.as_string::<i32>().value(at).as_bytes()),
        DataType::LargeUtf8 => digest.bytes(array.as_string::<i64>().value(at).as_bytes()),
        DataType::Utf8View => digest.bytes(array.as_string_view().value(at).as_bytes()),
        DataType::Binary => digest.bytes(array.as_binary::<i32>().value(at)),
        DataType::LargeBinary => digest.bytes(array.as_binary::<i64>().value(at)),
        DataType::BinaryView => digest.bytes(array.as_binary_view().value(at)),
        DataType::FixedSizeBinary(_) => digest.bytes(array.as_fixed_size_binary().value(at)),
        DataType::List(_) => add_list(digest, &array.as_list::<i32>().value(at)),
        DataType::LargeList(_) => add_list(digest, &array.as_list::<i64>().value(at)),
        DataType::ListView(_) => add_list(digest, &array.as_list_view::<i32>().value(at)),
        DataType::LargeListView(_) => add_list(digest, &array.as_list_view::<i64>().value(at)),
        DataType::FixedSizeList(..) => add_list(digest, &array.as_fixed_size_list().value(at)),
        DataType::Map(..) => add_list(digest, &array.as_map().value(at)),
        DataType::Union(..) => add_list(digest, &array.as_union().value(at)),
        DataType::Struct(_) => array.as_struct().columns().iter().for_each(|field| add_value(digest, field, at)),
        DataType::Dictionary(..) => downcast_dictionary_array! {
            array => match array.key(at) {
                Some(key) => add_value(digest, array.values(), key),
                None => digest.null(),
            },
            _ => digest.null(),
        },
        other => downcast_primitive_array! {
            array => {
                let width = other.primitive_width().unwrap_or(0);
                digest.bytes(&array.values().inner()[at * width..][..width]);
            }
            _ => digest.null(),
        },
    }
}

fn add_list(digest: &mut Digest, items: &dyn Array) {
    digest.bytes(&(items.len() as u64).to_le_bytes());
    (0..items.len()).for_each(|at| add_value(digest, items, at));
}
