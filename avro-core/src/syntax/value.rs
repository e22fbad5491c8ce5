/// An owned JSON value: a field's default, or a property.
#[derive(Clone, Debug)]
pub enum Json {
    /// `null`.
    Null,
    /// `true` or `false`.
    Boolean(bool),
    /// A number with no fraction or exponent. Every signed and unsigned 64-bit integer is exact.
    Integer(i128),
    /// Any other number, `NaN` and the infinities included.
    Float(f64),
    /// A string.
    String(String),
    /// An array.
    Array(Vec<Json>),
    /// An object's members, in the order written.
    Object(Vec<(String, Json)>),
}

impl Json {
    /// The text, if this is a string.
    pub fn as_str(&self) -> Option<&str> {
        match self {
            Self::String(text) => Some(text),
            _ => None,
        }
    }

    /// The value, if this is an integer that fits 64 signed bits.
    pub fn as_i64(&self) -> Option<i64> {
        match self {
            Self::Integer(value) => i64::try_from(*value).ok(),
            _ => None,
        }
    }

    /// The member called `key`, if this is an object that has one. Of several, the last counts.
    pub fn get(&self, key: &str) -> Option<&Self> {
        match self {
            Self::Object(members) => members.iter().rev().find(|(name, _)| name == key).map(|(_, value)| value),
            _ => None,
        }
    }
}

/// The order of an object's members does not count, and `NaN` equals itself.
impl PartialEq for Json {
    fn eq(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::Null, Self::Null) => true,
            (Self::Boolean(a), Self::Boolean(b)) => a == b,
            (Self::Integer(a), Self::Integer(b)) => a == b,
            (Self::Float(a), Self::Float(b)) => a == b || (a.is_nan() && b.is_nan()),
            (Self::String(a), Self::String(b)) => a == b,
            (Self::Array(a), Self::Array(b)) => a == b,
            (Self::Object(a), Self::Object(b)) => same_members(a, b),
            _ => false,
        }
    }
}

impl Eq for Json {}

/// Whether two objects have the same members, in any order.
pub(crate) fn same_members(a: &[(String, Json)], b: &[(String, Json)]) -> bool {
    fn sorted(members: &[(String, Json)]) -> Vec<&(String, Json)> {
        let mut members: Vec<_> = members.iter().collect();
        members.sort_by_key(|(key, _)| key);
        members
    }
    a.len() == b.len() && sorted(a) == sorted(b)
}
