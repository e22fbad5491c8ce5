use crate::syntax::{Json, same_members};

/// The attributes of a type, field, message or protocol beyond those that define it, in the order written.
#[derive(Clone, Debug, Default)]
pub struct Properties(Vec<(String, Json)>);

impl Properties {
    /// The value of the attribute called `key`.
    pub fn get(&self, key: &str) -> Option<&Json> {
        self.iter().find(|(name, _)| *name == key).map(|(_, value)| value)
    }

    /// Each attribute's name and value.
    pub fn iter(&self) -> impl ExactSizeIterator<Item = (&str, &Json)> {
        self.0.iter().map(|(key, value)| (key.as_str(), value))
    }

    /// Whether there are no attributes.
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }
}

/// Order does not count.
impl PartialEq for Properties {
    fn eq(&self, other: &Self) -> bool {
        same_members(&self.0, &other.0)
    }
}

impl Eq for Properties {}
