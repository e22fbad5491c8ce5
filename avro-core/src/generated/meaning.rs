use crate::logical::{Underlying, Uuid, push_text};
use crate::schema::{Kind, Node};

#[doc(hidden)]
impl Node {
    /// Whether the content of a `string`, `bytes` or `fixed` is a value of this node's logical type, if it has one.
    pub fn admits(&self, content: &[u8]) -> bool {
        match (&self.logical_type, &self.kind) {
            (None, _) => true,
            (Some(_), Kind::String) => str::from_utf8(content).is_ok_and(|text| text.parse::<Uuid>().is_ok()),
            (Some(meaning), _) => push_text(meaning, Underlying::Bytes(content), &mut String::new()),
        }
    }
}
