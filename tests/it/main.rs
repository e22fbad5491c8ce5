//! End-to-end tests through the public API.

mod calls;
mod data;
mod schemas;
