use avro_core::Schema;
use avro_core::schema::{Field, Kind, NodeId, Properties};

/// One message of a [`Protocol`](super::Protocol).
#[derive(Clone, Debug)]
pub struct Message {
    pub(super) index: usize,
    pub(super) name: String,
    pub(super) doc: Option<String>,
    pub(super) properties: Properties,
    pub(super) request: Schema,
    pub(super) response: Schema,
    pub(super) errors: Schema,
    pub(super) is_one_way: bool,
}

impl Message {
    /// The message's position in [`Protocol::messages`](super::Protocol::messages).
    #[inline]
    pub fn index(&self) -> usize {
        self.index
    }

    /// The message's name. It may be any text.
    #[inline]
    pub fn name(&self) -> &str {
        &self.name
    }

    /// The message's documentation.
    pub fn doc(&self) -> Option<&str> {
        self.doc.as_deref()
    }

    /// The message's further attributes.
    pub fn properties(&self) -> &Properties {
        &self.properties
    }

    /// A record with a field for each parameter. Messages of the same name give it the same name.
    pub fn request(&self) -> &Schema {
        &self.request
    }

    /// The fields of [`request`](Self::request).
    pub fn parameters(&self) -> &[Field] {
        let Kind::Record(record) = &self.request.node().kind else { unreachable!("a request is built as a record") };
        &record.fields
    }

    /// The type of the result: `null` for a one-way message.
    pub fn response(&self) -> &Schema {
        &self.response
    }

    /// The union in which an error travels: `string` for a system error, then the declared errors.
    pub fn errors(&self) -> &Schema {
        &self.errors
    }

    /// The branches of [`errors`](Self::errors) after the first.
    pub fn declared_errors(&self) -> &[NodeId] {
        let Kind::Union(union) = &self.errors.node().kind else { unreachable!("errors are built as a union") };
        &union.branches[1..]
    }

    /// Whether the caller expects no reply.
    #[inline]
    pub fn is_one_way(&self) -> bool {
        self.is_one_way
    }
}
