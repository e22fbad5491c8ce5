//! RPC under overload, bad peers and faults, over pipes in memory and on a paused clock.

mod abandoning;
mod backpressure;
mod bad_clients;
mod bad_servers;
mod costly;
mod deadlines;
mod limits;
mod network;
mod pipe;
mod raw;
mod reconnecting;
mod resting;
mod shutdown;
mod simulation;
mod sockets;

use std::fmt::Display;
use std::time::Duration;

use avro_core::Bytes;
use avro_ipc::CallError;
use tokio::time::{Instant, sleep, timeout};

use self::network::{Network, Transport};

const KIB: usize = 1 << 10;
const MIB: usize = 1 << 20;
const HOUR: Duration = Duration::from_secs(60 * 60);

/// Runs `test` once for each transport, on a runtime whose clock moves only when every task waits.
fn on(transports: &[Transport], test: impl AsyncFn(Network)) {
    for &transport in transports {
        println!("over {transport:?}");
        let runtime = tokio::runtime::Builder::new_current_thread().enable_time().start_paused(true).build().unwrap();
        runtime.block_on(async { timeout(24 * HOUR, test(Network::new(transport))).await }).expect("the test hangs");
    }
}

/// As [`on`], with both sides together held to `memory` bytes at their peak, and to a minute of real time.
fn within(memory: usize, transports: &[Transport], test: impl AsyncFn(Network)) {
    for &transport in transports {
        let start = std::time::Instant::now();
        let peak = allocation_counter::measure(|| on(&[transport], &test)).bytes_max;
        assert!(peak <= memory as u64, "{peak} bytes were in use at once");
        assert!(start.elapsed() < seconds(60));
    }
}

/// Lets every other task run until it waits.
async fn settle() {
    sleep(millis(1)).await;
}

/// What `future` gives, and how long that took on the paused clock.
async fn timed<T>(future: impl Future<Output = T>) -> (T, Duration) {
    let start = Instant::now();
    (future.await, start.elapsed())
}

fn seconds(count: u64) -> Duration {
    Duration::from_secs(count)
}

fn millis(count: u64) -> Duration {
    Duration::from_millis(count)
}

fn zeros(count: usize) -> Bytes {
    vec![0; count].into()
}

#[track_caller]
fn assert_says(said: impl Display, expected: &str) {
    let said = said.to_string();
    assert!(
        said.contains(expected),
        "{expected:?} is not in {:?}",
        &said[said.floor_char_boundary(said.len().saturating_sub(500))..]
    );
}

#[track_caller]
fn assert_unknown<T, E: std::fmt::Debug>(outcome: Result<T, CallError<E>>, cause: &str) {
    match outcome.err() {
        Some(CallError::OutcomeUnknown(said)) => assert_says(said, cause),
        other => panic!("the outcome is known: {other:?}"),
    }
}

#[track_caller]
fn assert_unsent<T, E: std::fmt::Debug>(outcome: Result<T, CallError<E>>, cause: &str) {
    match outcome.err() {
        Some(CallError::NotSent(said)) => assert_says(said, cause),
        other => panic!("the call may have been sent: {other:?}"),
    }
}
