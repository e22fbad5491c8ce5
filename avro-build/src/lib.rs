//! Rust types, clients and servers from Avro schemas (`.avsc`), protocols (`.avpr`) and IDL (`.avdl`).
//!
//! In `build.rs`, name a file or a folder:
//!
//! ```no_run
//! fn main() -> Result<(), avro_build::Error> {
//!     avro_build::compile("protocols")
//! }
//! ```
//!
//! In the crate, `avro_core::include_generated!();` then brings in one module for each namespace. Generated types
//! need only `avro-core`; clients and servers also need `avro-ipc`.
//!
//! [`Config`] has the options, and can return the code as a string.

mod cargo;
mod config;
mod docs;
mod emit;
mod error;
mod inputs;
mod names;
mod options;
mod plan;

use std::path::Path;

pub use config::{Config, MapType};
pub use error::Error;

/// In a build script: generates the code for a file, or for all the Avro files in and below a folder.
///
/// # Errors
/// As [`Config::compile`].
pub fn compile(input: impl AsRef<Path>) -> Result<(), Error> {
    Config::new().compile([input])
}
