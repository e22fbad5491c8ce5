use crate::syntax::{Json, Tree, keep_last_of_each_key, same_members, write_string};

/// The attributes of a type, field, message or protocol beyond those that define it, in the order written.
#[derive(Clone, Debug, Default)]
pub struct Properties(Vec<(String, Json)>);

impl Properties {
    #[cfg(feature = "serde")]
    pub(crate) const EMPTY: Self = Self(Vec::new());

    /// The members of `object`, but for those that `is_used` says have been understood.
    #[doc(hidden)]
    pub fn collect(object: &Tree<'_>, is_used: impl Fn(&str) -> bool) -> Self {
        let mut members = Vec::new();
        for (key, value) in object.as_object().unwrap_or_default() {
            if !is_used(key) {
                members.push((key.as_ref().into(), value.to_json()));
            }
        }
        keep_last_of_each_key(&mut members);
        Self(members)
    }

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

    /// Appends the attributes to an unfinished JSON object, with a comma before each.
    #[doc(hidden)]
    pub fn write_members(&self, out: &mut String) {
        for (key, value) in self.iter() {
            out.push(',');
            write_string(out, key);
            out.push(':');
            value.write(out);
        }
    }

    pub(super) fn push(&mut self, key: &str, value: Json) {
        self.0.push((key.into(), value));
    }
}

/// Order does not count.
impl PartialEq for Properties {
    fn eq(&self, other: &Self) -> bool {
        same_members(&self.0, &other.0)
    }
}

impl Eq for Properties {}
