mod tally;

use std::time::{Duration, Instant};

use avro_ipc::{Client, Request};
use clap::value_parser;
use futures_util::StreamExt;
use futures_util::stream::FuturesUnordered;
use parking_lot::Mutex;
use tokio::runtime::Builder;
use tokio::task::JoinSet;

use self::tally::Tally;
use crate::failure::Result;
use crate::invocation::{Invocation, declared_failure};
use crate::output;
use crate::progress::Progress;
use crate::remote::seconds;

/// Call a message over and over, and print the rate, the errors and the latency
#[derive(clap::Args)]
#[command(after_help = "Example:\n  avroctl bench tcp://localhost:9090 add '{\"a\": 2, \"b\": 3}' --in-flight 64")]
pub(crate) struct Bench {
    /// How many connections to open
    #[arg(long, value_name = "N", default_value_t = 1, value_parser = value_parser!(u16).range(1..))]
    connections: u16,
    /// How many calls to keep in flight on each connection
    #[arg(long, value_name = "N", default_value_t = 1, value_parser = value_parser!(u16).range(1..=32_768))]
    in_flight: u16,
    /// How long to start new calls for
    #[arg(long, value_name = "SECONDS", default_value = "10", value_parser = seconds)]
    duration: Duration,
    #[command(flatten)]
    invocation: Invocation,
}

impl Bench {
    /// One connection keeps one thread busy at most, and is slowed by waking another.
    pub(super) fn runtime(&self) -> Builder {
        if self.connections == 1 { Builder::new_current_thread() } else { Builder::new_multi_thread() }
    }

    pub(super) async fn run(self) -> Result {
        let (endpoint, request) = self.invocation.prepare().await?;
        let endpoint = endpoint.max_calls_per_connection(self.in_flight.into());
        let mut clients = Vec::new();
        for _ in 0..self.connections {
            clients.push(self.invocation.connect(&endpoint, &request).await?);
        }

        let (progress, start) = (Progress::of_time(self.duration), Instant::now());
        let load = |client| load(client, request.clone(), self.in_flight, start + self.duration);
        let connections: JoinSet<_> = clients.into_iter().map(load).collect();
        let tallies = tokio::select! {
            tallies = connections.join_all() => tallies,
            never = show_time(&progress, start) => never,
        };
        let (tally, elapsed) = (tallies.into_iter().fold(Tally::new(), Tally::plus), start.elapsed());
        drop(progress);
        output::print(tally.report(elapsed))?;
        tally.verdict()
    }
}

async fn load(client: Client, request: Request, in_flight: u16, end: Instant) -> Tally {
    let tally = Mutex::new(Tally::new());
    let caller = || async {
        let mut sent = Instant::now();
        while sent < end {
            let outcome = client.send(request.clone()).await;
            let now = Instant::now();
            let latency = now - std::mem::replace(&mut sent, now);
            match outcome.as_ref().map(|response| response.body()) {
                Ok(Ok(_)) => tally.lock().succeed(latency),
                Ok(Err(error)) => tally.lock().fail(declared_failure(request.message(), error)),
                Err(error) => tally.lock().fail(error.clone().into()),
            }
            // A call that is refused at once never yields.
            tokio::task::coop::consume_budget().await;
        }
    };
    (0..in_flight).map(|_| caller()).collect::<FuturesUnordered<_>>().count().await;
    tally.into_inner()
}

async fn show_time<T>(progress: &Progress, start: Instant) -> T {
    loop {
        tokio::time::sleep(Duration::from_millis(100)).await;
        progress.bar().set_position(start.elapsed().as_millis().try_into().unwrap_or(u64::MAX));
    }
}
