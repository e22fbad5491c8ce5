//! Closed-loop load: every caller sends its next request when the last reply arrives.

use std::net::SocketAddr;
use std::ops::Range;
use std::time::{Duration, Instant};

use bytes::Bytes;

use crate::{Caller, Small};

/// The load to apply.
pub struct Plan {
    pub(crate) address: SocketAddr,
    pub(crate) connections: usize,
    pub(crate) in_flight: usize,
    pub(crate) blob: Option<Bytes>,
}

#[derive(Default)]
struct Tally {
    calls: u64,
    /// Nanoseconds for each call that ended inside the window.
    latencies: Vec<u32>,
}

impl Plan {
    /// Measures one window for each line of standard input.
    pub async fn run<C: Caller>(self) {
        let mut callers = self.connect::<C>().await;
        for line in std::io::stdin().lines() {
            let line = line.unwrap();
            let (warm_up, length) = line.split_once(' ').unwrap();
            let [warm_up, length] = [warm_up, length].map(|millis| Duration::from_millis(millis.parse().unwrap()));
            let start = Instant::now() + warm_up;
            let tasks: Vec<_> = (callers.drain(..).zip(1..))
                .map(|(caller, seed)| {
                    tokio::spawn(call_in_loop(caller, seed, self.blob.clone(), start..start + length))
                })
                .collect();
            let mut tallies = Vec::new();
            for task in tasks {
                let (caller, tally) = task.await.unwrap();
                callers.push(caller);
                tallies.push(tally);
            }
            let calls: u64 = tallies.iter().map(|tally| tally.calls).sum();
            let mut latencies: Vec<_> = tallies.into_iter().flat_map(|tally| tally.latencies).collect();
            latencies.sort_unstable();
            let rate = latencies.len() as f64 / length.as_secs_f64();
            let [p50, p99] = [50, 99].map(|percent| f64::from(latencies[latencies.len() * percent / 100]) / 1e3);
            println!("{rate} {p50} {p99} {calls}");
        }
    }

    async fn connect<C: Caller>(&self) -> Vec<C> {
        let mut callers = Vec::new();
        for _ in 0..self.connections {
            let mut first = C::connect(self.address).await;
            first.call_small(Small::default()).await;
            for _ in 1..self.in_flight {
                callers.push(match first.share() {
                    Some(shared) => shared,
                    None => C::connect(self.address).await,
                });
            }
            callers.push(first);
        }
        callers
    }
}

async fn call_in_loop<C: Caller>(
    mut caller: C,
    mut seed: u64,
    blob: Option<Bytes>,
    window: Range<Instant>,
) -> (C, Tally) {
    let (mut tally, mut sent) = (Tally::default(), Instant::now());
    loop {
        if let Some(data) = &blob {
            let reply = caller.call_blob(data.clone()).await;
            // Comparing every byte would cost a tenth of the call, so only a caller's first reply gets that.
            assert!((reply.len(), reply.last()) == (data.len(), data.last()) && (tally.calls > 0 || reply == data));
        } else {
            seed = seed.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1);
            let (id, name) = ((seed >> 24) as i64, &"abcdefghijklmnop"[..9 + (seed >> 61) as usize]);
            let (score, active) = (id as f64, id & 1 == 0);
            let reply = caller.call_small(Small { id, name: name.into(), score, active }).await;
            assert_eq!((reply.id, reply.name.as_str(), reply.score, reply.active), (id, name, score, active));
        }
        tally.calls += 1;
        let now = Instant::now();
        if now >= window.end {
            return (caller, tally);
        } else if now >= window.start {
            tally.latencies.push((now - sent).as_nanos() as u32);
        }
        sent = now;
    }
}
