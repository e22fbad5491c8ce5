//! End-to-end tests through the public API.

mod build_script;
mod calls;
mod container;
mod data;
mod dialects;
mod faults;
mod http;
mod layers;
mod logical_types;
mod logins;
mod observability;
mod schemas;
mod serde_types;
mod tls;
mod transcripts;
