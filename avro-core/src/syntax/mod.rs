//! JSON text, as people really write it.
//!
//! Schemas, protocols and data are all read through [`Scanner`]. Beyond standard JSON it takes a byte order mark,
//! `//` and `/* */` comments, and bare `NaN`, `Infinity` and `-Infinity`. What is written is always standard JSON.
//!
//! ```
//! use avro_core::syntax::Json;
//!
//! let json = Json::parse(r#"{"z": 9007199254740993, /* why not */ "a": NaN}"#)?;
//! assert_eq!(json.to_string(), r#"{"z":9007199254740993,"a":"NaN"}"#);
//! # Ok::<(), avro_core::syntax::SyntaxError>(())
//! ```

mod error;
mod scanner;
mod string;
mod tree;
mod value;
mod write;

pub use error::{Position, SyntaxError};
pub use scanner::{Number, Scanner, Token};
pub(crate) use string::Faults;
#[doc(hidden)]
pub use tree::{Content, Member, Span, Tree};
pub use value::Json;
pub(crate) use value::{keep_last_of_each_key, same_members};
#[doc(hidden)]
pub use write::{Printable, indent, is_unprintable, write_string};
