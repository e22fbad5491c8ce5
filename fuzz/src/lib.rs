//! What each fuzz target does with an input, and what must then hold.

mod data;
mod definitions;
mod files;
mod rpc;

use std::fmt::Display;

use avro_core::Limits;

pub use data::{datum, resolver};
pub use definitions::{idl, schema};
pub use files::container;
pub use rpc::{framing, handshake};

/// Divides an input that has several parts. `seed` writes it too.
const SEPARATOR: &[u8] = b"\n--\n";

fn parts(mut input: &[u8]) -> Vec<&[u8]> {
    let mut parts = Vec::new();
    while let Some(end) = input.windows(SEPARATOR.len()).position(|window| window == SEPARATOR) {
        parts.push(&input[..end]);
        input = &input[end + SEPARATOR.len()..];
    }
    parts.push(input);
    parts
}

/// Below the defaults, so that an input which reaches a limit is still quick.
fn limits() -> Limits {
    Limits::default().max_empty_items(1000).max_memory(1 << 20)
}

/// The value, if there is one. An error must say something, and be safe to show on a terminal.
#[track_caller]
fn accepted<T>(result: Result<T, impl Display>) -> Option<T> {
    match result.map_err(|error| error.to_string()) {
        Ok(value) => Some(value),
        Err(text) => {
            assert!(!text.is_empty() && !text.contains(|c: char| c.is_control() && c != '\n'), "{text:?}");
            None
        }
    }
}
