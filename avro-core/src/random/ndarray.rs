//! The arrays of yaq's instruments. NumPy refuses one whose shape, item type and bytes disagree.

use super::scalars::Scalars;
use crate::Schema;
use crate::binary::Writer;
use crate::schema::{Field, Kind, Node};
use crate::syntax::Json;

const FIELDS: [(&str, &str); 4] = [("shape", "array"), ("typestr", "string"), ("data", "bytes"), ("version", "int")];

pub(super) fn is_ndarray(schema: &Schema, node: &Node, fields: &[Field]) -> bool {
    node.properties.get("logicalType").and_then(Json::as_str) == Some("ndarray")
        && fields.iter().map(|field| (field.name.as_str(), schema[field.node].kind.type_name())).eq(FIELDS)
        && schema[fields[0].node].kind.children().all(|size| matches!(schema[size].kind, Kind::Int))
}

/// One row of little-endian doubles, in version 3 of NumPy's array interface.
pub(super) fn write(scalars: &mut Scalars, writer: &mut Writer) {
    let count = scalars.count();
    writer.array(&[count], |writer, &size| writer.length(size));
    writer.str("<f8");
    writer.length(count * size_of::<f64>());
    (0..count).for_each(|_| writer.double(scalars.rng.f64()));
    writer.int(3);
}
