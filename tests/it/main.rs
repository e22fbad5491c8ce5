//! End-to-end tests through the public API.

mod data;
mod schemas;
mod calls;
mod resolution;
