use super::index::NameIndex;
use super::{LogicalType, Name, Properties};
use crate::syntax::Json;

/// Identifies a [`Node`] within one graph.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct NodeId(pub(super) usize);

impl NodeId {
    /// The node's position in its graph, for tables that have an entry a node.
    #[inline]
    pub fn index(self) -> usize {
        self.0
    }
}

/// One type in a schema's graph. A named type has one node, however often it is used.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Node {
    /// What is on the wire.
    pub kind: Kind,
    /// What it means. `None` for an unknown logical type too, and for one that is invalid on this kind.
    pub logical_type: Option<LogicalType>,
    /// Further attributes, with `logicalType`, `precision` and `scale` as written.
    pub properties: Properties,
}

impl Node {
    pub(crate) fn is_decimal(&self) -> bool {
        matches!(self.logical_type, Some(LogicalType::Decimal { .. } | LogicalType::BigDecimal))
    }
}

/// The types of the specification.
#[derive(Clone, Debug)]
// A plain tag: every route matches on this for each value, and a tag hidden in a niche takes longer to read.
#[repr(u8)]
pub enum Kind {
    /// No value.
    Null,
    /// True or false.
    Boolean,
    /// A signed 32-bit integer.
    Int,
    /// A signed 64-bit integer.
    Long,
    /// A 32-bit floating-point number.
    Float,
    /// A 64-bit floating-point number.
    Double,
    /// A sequence of bytes.
    Bytes,
    /// Unicode text.
    String,
    /// A sequence of items of this type.
    Array(NodeId),
    /// Values of this type, under string keys.
    Map(NodeId),
    /// One of several types.
    Union(Union),
    /// A record or an error.
    Record(Record),
    /// One of a list of symbols.
    Enum(Enum),
    /// A fixed number of bytes.
    Fixed(Fixed),
}

impl Kind {
    /// The specification's word for this kind, such as `int` or `record`.
    pub fn type_name(&self) -> &'static str {
        match self {
            Self::Null => "null",
            Self::Boolean => "boolean",
            Self::Int => "int",
            Self::Long => "long",
            Self::Float => "float",
            Self::Double => "double",
            Self::Bytes => "bytes",
            Self::String => "string",
            Self::Array(_) => "array",
            Self::Map(_) => "map",
            Self::Union(_) => "union",
            Self::Record(_) => "record",
            Self::Enum(_) => "enum",
            Self::Fixed(_) => "fixed",
        }
    }

    /// What tells a union's branches apart: a named type's full name, or else the [`type_name`](Self::type_name).
    pub fn label(&self) -> &str {
        self.name().map_or(self.type_name(), Name::full)
    }

    /// The name of a record, an enum or a fixed.
    pub fn name(&self) -> Option<&Name> {
        match self {
            Self::Record(Record { name, .. }) | Self::Enum(Enum { name, .. }) | Self::Fixed(Fixed { name, .. }) => {
                Some(name)
            }
            _ => None,
        }
    }

    /// The aliases of a record, an enum or a fixed. Other kinds have none.
    pub fn aliases(&self) -> &[Name] {
        match self {
            Self::Record(Record { aliases, .. })
            | Self::Enum(Enum { aliases, .. })
            | Self::Fixed(Fixed { aliases, .. }) => aliases,
            _ => &[],
        }
    }

    /// The documentation of a record, an enum or a fixed.
    pub fn doc(&self) -> Option<&str> {
        match self {
            Self::Record(Record { doc, .. }) | Self::Enum(Enum { doc, .. }) | Self::Fixed(Fixed { doc, .. }) => {
                doc.as_deref()
            }
            _ => None,
        }
    }

    /// The types directly inside this one: items, values, branches, or the types of fields.
    pub fn children(&self) -> impl DoubleEndedIterator<Item = NodeId> {
        let (ids, fields): (&[NodeId], &[Field]) = match self {
            Self::Array(inner) | Self::Map(inner) => (std::slice::from_ref(inner), &[]),
            Self::Union(union) => (&union.branches, &[]),
            Self::Record(record) => (&[], &record.fields),
            _ => (&[], &[]),
        };
        ids.iter().copied().chain(fields.iter().map(|field| field.node))
    }
}

/// One of several types. [`Schema::branch`](super::Schema::branch) finds a branch by name.
#[derive(Clone, Debug)]
pub struct Union {
    /// The types, in wire order. None is a union. Only in a writer's schema can two have the same [`Kind::label`].
    pub branches: Vec<NodeId>,
    pub(super) index: NameIndex,
}

/// A record or an error.
#[derive(Clone, Debug)]
pub struct Record {
    /// Its full name.
    pub name: Name,
    /// Its documentation.
    pub doc: Option<String>,
    /// Other names that a writer may have given it.
    pub aliases: Vec<Name>,
    /// Its fields, in wire order. No two have the same name.
    pub fields: Vec<Field>,
    /// Whether it was declared with `"type": "error"`.
    pub is_error: bool,
    pub(super) index: NameIndex,
}

impl Record {
    /// The position of the field called `name`. Aliases do not count.
    pub fn position(&self, name: &str) -> Option<usize> {
        self.index.find(&self.fields, |field| &field.name, name)
    }

    /// The field called `name`. Aliases do not count.
    pub fn field(&self, name: &str) -> Option<&Field> {
        self.position(name).map(|position| &self.fields[position])
    }
}

/// A field of a record, or a parameter of a message.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Field {
    /// Its name.
    pub name: String,
    /// Its type.
    pub node: NodeId,
    /// Its documentation.
    pub doc: Option<String>,
    /// What a reader takes when the writer lacks the field. A default that is tolerated but cannot be used is
    /// among the properties instead.
    pub default: Option<FieldDefault>,
    /// How it counts when records are sorted.
    pub order: Order,
    /// Other names that a writer may have given it.
    pub aliases: Vec<String>,
    /// Further attributes.
    pub properties: Properties,
}

/// A field's default, known to fit its type.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct FieldDefault {
    /// As the schema gives it. Unions in it are not wrapped.
    pub json: Json,
    /// In the binary encoding of the field's type, union index included.
    pub encoded: Vec<u8>,
}

/// How a field counts when records are sorted.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Order {
    /// Smaller values come first.
    #[default]
    Ascending,
    /// Larger values come first.
    Descending,
    /// The field does not count.
    Ignore,
}

impl Order {
    /// The value of `order` that stands for this, such as `descending`.
    pub fn name(self) -> &'static str {
        match self {
            Self::Ascending => "ascending",
            Self::Descending => "descending",
            Self::Ignore => "ignore",
        }
    }
}

/// One of a list of symbols.
#[derive(Clone, Debug)]
pub struct Enum {
    /// Its full name.
    pub name: Name,
    /// Its documentation.
    pub doc: Option<String>,
    /// Other names that a writer may have given it.
    pub aliases: Vec<Name>,
    /// Its symbols, in wire order, all different.
    pub symbols: Vec<String>,
    /// The position of the symbol that a reader takes for one that it lacks.
    pub default: Option<usize>,
    pub(super) index: NameIndex,
}

impl Enum {
    /// The position of `symbol`.
    pub fn position(&self, symbol: &str) -> Option<usize> {
        self.index.find(&self.symbols, |symbol| symbol, symbol)
    }
}

/// A fixed number of bytes.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Fixed {
    /// Its full name.
    pub name: Name,
    /// Its documentation.
    pub doc: Option<String>,
    /// Other names that a writer may have given it.
    pub aliases: Vec<Name>,
    /// The number of bytes.
    pub size: usize,
}
