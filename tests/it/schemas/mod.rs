//! Reading and writing schemas, protocols and IDL.

mod defaults;
mod idl;
mod json;
mod limits;
mod loader;
mod parsing;
mod printing;
mod protocols;

use std::fmt::Debug;

use avro_core::SchemaError;

/// A record called `R` with these fields.
fn record(fields: &str) -> String {
    format!(r#"{{"type": "record", "name": "R", "fields": [{fields}]}}"#)
}

/// The full name of each type.
fn names(types: &[avro_core::Schema]) -> Vec<&str> {
    types.iter().map(|schema| schema.node().kind.label()).collect()
}

#[track_caller]
fn assert_refused<T: Debug>(outcome: Result<T, SchemaError>, reason: &str) -> SchemaError {
    let error = outcome.expect_err(reason);
    assert!(error.message().contains(reason), "expected {reason:?} in: {error}");
    error
}

/// Texts that differ from `text` by a few random cuts and copies.
fn mutations(text: &str, count: usize) -> impl Iterator<Item = String> {
    let mut rng = fastrand::Rng::with_seed(1);
    let original: Vec<char> = text.chars().collect();
    (0..count).map(move |_| {
        let mut mutated = original.clone();
        for _ in 0..rng.usize(1..3) {
            let (from, to) = (rng.usize(..original.len() - 12), rng.usize(..mutated.len() - 12));
            mutated.splice(to..to + rng.usize(..6), original[from..from + rng.usize(..12)].iter().copied());
        }
        mutated.into_iter().collect()
    })
}
