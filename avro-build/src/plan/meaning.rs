//! Defaults that suit their underlying type but not their logical one, such as `""` for a uuid.
//!
//! Java accepts these, so they are no error. But no Rust value stands for them, so constructors ask for the field.

use avro_core::binary::Reader;
use avro_core::schema::{Kind, NodeId};
use avro_core::{DecodeError, Schema};

/// Whether the generated type for `node` can hold this value.
pub(super) fn fits(schema: &Schema, node: NodeId, encoded: &[u8]) -> bool {
    check(schema, node, &mut Reader::new(encoded)).is_ok()
}

fn check(schema: &Schema, id: NodeId, reader: &mut Reader<'_>) -> Result<(), DecodeError> {
    let node = &schema[id];
    let content = match &node.kind {
        Kind::Bytes | Kind::String => reader.slice()?,
        Kind::Fixed(fixed) => reader.take(fixed.size)?,
        Kind::Array(items) => return reader.array(|reader| check(schema, *items, reader)).map(drop),
        Kind::Map(values) => return reader.map::<Vec<(&str, ())>>(|reader| check(schema, *values, reader)).map(drop),
        Kind::Union(union) => return check(schema, union.branches[reader.index(union.branches.len())?], reader),
        Kind::Record(record) => {
            return reader
                .record(|reader| record.fields.iter().try_for_each(|field| check(schema, field.node, reader)));
        }
        Kind::Int | Kind::Long | Kind::Enum(_) => return reader.long().map(drop),
        Kind::Boolean => return reader.boolean().map(drop),
        Kind::Float => return reader.float().map(drop),
        Kind::Double => return reader.double().map(drop),
        Kind::Null => return Ok(()),
    };
    if node.admits(content) { Ok(()) } else { Err(reader.invalid("not a value of the logical type")) }
}
