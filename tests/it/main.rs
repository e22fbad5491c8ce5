//! End-to-end tests through the public API.

mod calls;
mod container;
mod data;
mod logical_types;
mod schemas;
mod serde_types;
mod dialects;
mod http;
mod logins;
mod schemas;
mod tls;
mod transcripts;
