use std::borrow::{Borrow, Cow};
use std::fmt;
use std::hash::{Hash, Hasher};
use std::sync::Arc;

use super::build::is_primitive;

/// The full name of a record, an enum, a fixed or a protocol. Cloning it is cheap.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub struct Name {
    full: Arc<str>,
    short_start: usize,
}

impl Name {
    /// What `name` means inside `namespace`: a name with a dot is already full, and an empty namespace is none.
    pub fn new(name: &str, namespace: Option<&str>) -> Self {
        match (name.rfind('.'), namespace) {
            (Some(0), _) => Self { full: name[1..].into(), short_start: 0 },
            (Some(dot), _) => Self { full: name.into(), short_start: dot + 1 },
            (None, None | Some("")) => Self { full: name.into(), short_start: 0 },
            (None, Some(namespace)) => {
                Self { full: [namespace, ".", name].concat().into(), short_start: namespace.len() + 1 }
            }
        }
    }

    /// The name with its namespace, such as `com.acme.Order`.
    pub fn full(&self) -> &str {
        &self.full
    }

    /// The name without its namespace, such as `Order`.
    pub fn short(&self) -> &str {
        &self.full[self.short_start..]
    }

    /// The namespace, such as `com.acme`. It is never empty.
    pub fn namespace(&self) -> Option<&str> {
        self.short_start.checked_sub(1).map(|dot| &self.full[..dot])
    }

    /// The shortest text that [`new`](Self::new) reads as this name inside `namespace`.
    #[doc(hidden)]
    pub fn relative_to(&self, namespace: Option<&str>) -> Cow<'_, str> {
        match self.namespace() {
            own if own == namespace => self.short().into(),
            Some(_) => self.full().into(),
            None => format!(".{self}").into(),
        }
    }

    /// The text that refers to the type of this name inside `namespace`, given which other types exist.
    #[doc(hidden)]
    pub fn reference(&self, namespace: Option<&str>, exists: impl Fn(&Self) -> bool) -> Cow<'_, str> {
        if is_primitive(self.short()) {
            return format!("{}.{}", self.namespace().unwrap_or_default(), self.short()).into();
        }
        // Java finds a type that has no namespace by its bare name, and does not know the leading dot.
        if self.namespace().is_none() && !exists(&Self::new(self.short(), namespace)) {
            return self.full().into();
        }
        self.relative_to(namespace)
    }
}

impl Hash for Name {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.full().hash(state);
    }
}

impl Borrow<str> for Name {
    fn borrow(&self) -> &str {
        self.full()
    }
}

impl fmt::Display for Name {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.full())
    }
}

impl fmt::Debug for Name {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Debug::fmt(self.full(), f)
    }
}
