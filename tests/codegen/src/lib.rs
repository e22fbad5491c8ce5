//! Generated code under test.
//!
//! That it compiles, and that clippy and rustdoc find no fault in it, is half of the proof. The schemas' docs are full
//! of `panic!()`, so any that became a doctest would fail.

pub mod generated;
#[cfg(test)]
mod tests;
