//! What the codec contenders share: the data, a reference codec that judges their output, and the timing loop.

pub mod evolution;
pub mod floor;
mod rng;
pub mod shapes;
mod suite;

pub use suite::{Suite, Wire, keep};
