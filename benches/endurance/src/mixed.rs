//! Ten minutes of every kind of call, in which neither side may grow.

use std::collections::BTreeMap;
use std::time::Duration;

use avro_core::Bytes;
use avro_core::value::Record;
use avro_ipc::{BoxError, CallError, Client, Endpoint};
use fastrand::Rng;
use tokio::task::JoinSet;
use tokio::time::{Instant, MissedTickBehavior, interval, sleep, timeout};

use crate::process::{ServerProcess, Usage};
use crate::{require, service};

const DURATION: Duration = Duration::from_secs(600);
const CALLERS_PER_CLIENT: usize = 2;
const PACE: Duration = Duration::from_millis(12);
const LARGEST: usize = 4 << 20;
/// How far the median of the last fifth of the run may lie above that of the second. The first is for warming up.
const SLACK_KIB: usize = 4 << 10;
const SLACK_DESCRIPTORS: usize = 16;

/// How many calls of each kind ended as they should.
type Counts = BTreeMap<&'static str, i64>;

pub async fn run() -> Result<(), BoxError> {
    let server = ServerProcess::start()?;
    let at = |scheme| Endpoint::new(&format!("{scheme}://{}", server.address));
    let endpoints = [at("tcp")?, at("tcp")?.deflate(), at("http")?, at("avro")?, at("socket")?, at("yaq")?];
    let (noise, end) = (service::random_bytes(LARGEST), Instant::now() + DURATION);
    let mut callers = JoinSet::new();
    for endpoint in &endpoints {
        for version in [service::SERVER_VERSION, service::SERVER_VERSION + 1] {
            let client = Client::connect(endpoint, &service::protocol(version)).await?;
            for _ in 0..CALLERS_PER_CLIENT {
                let rng = Rng::with_seed(callers.len() as u64);
                let caller = Caller { endpoint: endpoint.clone(), client: client.clone(), noise: noise.clone(), rng };
                callers.spawn(caller.run_until(end));
            }
        }
    }

    let (mut counts, mut of_server, mut of_clients) = (Counts::new(), Vec::new(), Vec::new());
    while !callers.is_empty() {
        sleep(Duration::from_secs(1)).await;
        of_server.push(server.usage()?);
        of_clients.push(Usage::of(std::process::id())?);
        while let Some(ended) = callers.try_join_next() {
            ended??.into_iter().for_each(|(kind, count)| *counts.entry(kind).or_default() += count);
        }
    }
    println!("mixed: {} calls in {DURATION:?}: {counts:?}", counts.values().sum::<i64>());
    let are_flat = [is_flat("server", &of_server), is_flat("clients", &of_clients)];

    let client = Client::connect(&endpoints[0], &service::protocol(service::SERVER_VERSION)).await?;
    let notes = client.call("notes", Record::new()).await?.as_i64().ok_or("a count is a long")?;
    println!("mixed: {notes} one-way messages arrived");
    server.stop()?;
    require(notes == counts["one-way"], "every one-way message arrives")?;
    require(are_flat == [true; 2], "memory and descriptors stay flat")
}

fn is_flat(side: &str, samples: &[Usage]) -> bool {
    let medians = |figure: fn(&Usage) -> usize| -> [usize; 5] {
        std::array::from_fn(|fifth| {
            let mut figures: Vec<_> = samples.iter().skip(fifth * samples.len() / 5).map(figure).collect();
            figures.truncate(samples.len() / 5);
            figures.sort_unstable();
            figures[figures.len() / 2]
        })
    };
    let (kib, descriptors) = (medians(|usage| usage.resident_kib), medians(|usage| usage.descriptors));
    let mib = kib.map(|kib| kib as f64 / 1024.0);
    println!("mixed: {side}, medians of each fifth of the run: {mib:.1?} MiB, {descriptors:?} descriptors");
    kib[4] <= kib[1] + SLACK_KIB && descriptors[4] <= descriptors[1] + SLACK_DESCRIPTORS
}

struct Caller {
    endpoint: Endpoint,
    client: Client,
    noise: Bytes,
    rng: Rng,
}

impl Caller {
    async fn run_until(mut self, end: Instant) -> Result<Counts, BoxError> {
        let (mut counts, mut ticks) = (Counts::new(), interval(PACE));
        ticks.set_missed_tick_behavior(MissedTickBehavior::Skip);
        while ticks.tick().await < end {
            let kind = self.call().await.map_err(|error| format!("{}: {error}", self.endpoint))?;
            *counts.entry(kind).or_default() += 1;
        }
        Ok(counts)
    }

    async fn call(&mut self) -> Result<&'static str, BoxError> {
        const BRIEF: Duration = Duration::from_millis(20);
        let body = self.body();
        let client = &self.client;
        let call = |message| client.call(message, Record::new());
        let (kind, is_right) = match self.rng.u32(..200) {
            0 => ("timeout", call("stall").timeout(BRIEF).await.is_err_and(|error| is_late(&error))),
            1 => ("dropped", !matches!(timeout(BRIEF, call("stall").timeout(2 * BRIEF)).await, Ok(Ok(_)))),
            2..5 => {
                let client = Client::connect(&self.endpoint, &service::protocol(self.rng.u64(..))).await?;
                return service::echo(&client, body).await.map(|()| "new connection and protocol");
            }
            5..15 => ("declared error", matches!(call("refuse").await, Err(CallError::Declared(_)))),
            15..25 => ("system error", matches!(call("fail").await, Err(CallError::System(_)))),
            25..55 => return Ok(client.call("note", service::entry(0, &body)).await.map(|_| "one-way")?),
            _ => return service::echo(client, body).await.map(|()| "echo"),
        };
        require(is_right, &format!("a call ends as it should ({kind})")).map(|()| kind)
    }

    fn body(&mut self) -> Bytes {
        let most = match self.rng.u32(..2000) {
            0 => LARGEST,
            1..40 => 64 << 10,
            _ => 1 << 10,
        };
        self.noise.slice(..self.rng.usize(..=most))
    }
}

/// The server keeps the deadline too, and its word can come first.
fn is_late<E>(error: &CallError<E>) -> bool {
    error.is_timeout() || matches!(error, CallError::System(error) if error.text().contains("deadline"))
}
