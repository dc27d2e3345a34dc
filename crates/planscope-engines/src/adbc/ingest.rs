//! Loads rows as Arrow batches.

use std::sync::Arc;

use adbc_core::options::{IngestMode, OptionStatement};
use adbc_core::{Optionable, Statement as _};
use arrow_array::builder::PrimitiveBuilder;
use arrow_array::types::{Date32Type, Decimal128Type, Int32Type, Int64Type};
use arrow_array::{ArrayRef, ArrowPrimitiveType, RecordBatch, RecordBatchIterator, StringArray};
use arrow_schema::{ArrowError, DataType, SchemaRef};

use super::{Connection, stream_error};
use crate::bulk::fields;
use crate::{Error, Result, Rows};

impl Connection {
    /// Appends `rows` to `table`, in the types that the driver gives its columns.
    pub fn ingest(&mut self, table: &str, rows: &Rows) -> Result<()> {
        let schema = self.watched(None, |statement| {
            statement.set_sql_query(format!("SELECT * FROM {table} LIMIT 0"))?;
            Ok(statement.execute()?.schema())
        })?;
        let (columns, interrupt) = (schema.clone(), self.interrupt.clone());
        let batches = rows.in_order(move |text| interrupt.check().and_then(|()| batch(&columns, &text)));
        // A driver may take a stream that fails for one that has ended, so the failure is kept on the side.
        let (keep, failure) = std::sync::mpsc::channel();
        let batches = batches.map(move |batch| {
            batch.map_err(|error| {
                let message = ArrowError::ComputeError(error.to_string());
                _ = keep.send(error);
                message
            })
        });
        let ingested = self.watched(None, |statement| {
            statement.set_option(OptionStatement::TargetTable, table.into())?;
            statement.set_option(OptionStatement::IngestMode, IngestMode::Append.into())?;
            statement.bind_stream(Box::new(RecordBatchIterator::new(batches, schema)))?;
            statement.execute_update()?;
            Ok(())
        });
        failure.try_recv().map_or(ingested, Err)
    }
}

fn batch(schema: &SchemaRef, text: &str) -> Result<RecordBatch> {
    let cells: Vec<_> = text.lines().flat_map(fields).collect();
    let width = schema.fields().len();
    let columns = schema.fields().iter().enumerate().map(|(at, field)| {
        let cells = cells.iter().skip(at).step_by(width).copied();
        let column = match *field.data_type() {
            DataType::Utf8 => Some(Arc::new(StringArray::from_iter(cells)) as ArrayRef),
            DataType::Int32 => parsed::<Int32Type>(field.data_type(), cells, |text| text.parse().ok()),
            DataType::Int64 => parsed::<Int64Type>(field.data_type(), cells, |text| text.parse().ok()),
            DataType::Date32 => parsed::<Date32Type>(field.data_type(), cells, |text| {
                Some(Date32Type::from_naive_date(text.parse().ok()?))
            }),
            // A double holds 15 digits exactly.
            DataType::Decimal128(..=15, scale) => {
                let unit = 10_f64.powi(scale.into());
                let units = |text: &str| Some(i128::from((text.parse::<f64>().ok()? * unit).round() as i64));
                parsed::<Decimal128Type>(field.data_type(), cells, units)
            }
            _ => None,
        };
        column.ok_or_else(|| Error::Statement(format!("{} cannot be loaded as {}", field.name(), field.data_type())))
    });
    RecordBatch::try_new(schema.clone(), columns.collect::<Result<_>>()?).map_err(stream_error)
}

fn parsed<'a, T: ArrowPrimitiveType>(
    kind: &DataType,
    cells: impl ExactSizeIterator<Item = Option<&'a str>>,
    parse: impl Fn(&str) -> Option<T::Native>,
) -> Option<ArrayRef> {
    let mut column = PrimitiveBuilder::<T>::with_capacity(cells.len()).with_data_type(kind.clone());
    for cell in cells {
        match cell {
            Some(text) => column.append_value(parse(text)?),
            None => column.append_null(),
        }
    }
    Some(Arc::new(column.finish()))
}
