//! Runs the real `avroctl` binary.

mod bare_data;
mod calls;
mod compat;
mod connections;
mod containers;
#[cfg(unix)]
mod manual;
mod mock;
#[cfg(unix)]
mod replacing;
mod sandbox;
mod schemas;
mod usage;
