//! JSON text, as people really write it.

mod value;

pub use value::Json;
pub(crate) use value::same_members;
