//! Seeded runs of many calls through cuts at any byte, stalls, crashes, restarts and changes of version.
//!
//! `AVRO_SIMULATED_CALLS` sets how many calls to make, and `AVRO_SIMULATION_SEED` the first round's seed.

use std::collections::BTreeMap;
use std::sync::{Arc, Mutex};

use avro_ipc::{CallError, CallService, Channel, Request, Server};
use avro_tests::shelf::Store;
use avro_tests::v2;
use fastrand::Rng;
use futures_util::future::join_all;
use tower::limit::ConcurrencyLimitLayer;
use tower::util::MapRequestLayer;

use super::network::{ALL, Running};
use super::pipe::Fault;
use super::*;

const CALLERS: usize = 10;
const CALLS_EACH: usize = 50;
const CALLS_PER_ROUND: usize = CALLERS * CALLS_EACH;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum End {
    Answered,
    /// A one-way message has been handed over.
    Posted,
    NotSent,
    Unknown,
    Dropped,
}

/// How often each call has reached a server's handlers.
type Runs = Arc<Mutex<Vec<u8>>>;

#[test]
fn no_call_hangs_or_gets_anothers_reply_or_runs_twice_or_runs_unsent() {
    let setting = |name, default| std::env::var(name).map_or(default, |value| value.parse::<u64>().unwrap());
    let (calls, first) = (setting("AVRO_SIMULATED_CALLS", 9000), setting("AVRO_SIMULATION_SEED", 0));
    let tally = Mutex::new(BTreeMap::new());
    for seed in first..first + calls.div_ceil(CALLS_PER_ROUND as u64) {
        println!("seed {seed}");
        on(&[ALL[seed as usize % ALL.len()]], async |network| {
            for end in round(network, seed).await {
                *tally.lock().unwrap().entry(end).or_insert(0) += 1;
            }
        });
    }
    let tally = tally.into_inner().unwrap();
    println!("{tally:?}");
    assert!(tally.len() == 5 && tally[&End::Answered] > calls / 4, "the faults are too few or too many");
}

async fn round(network: Network, seed: u64) -> Vec<End> {
    // The library's jitter draws on the thread's generator.
    fastrand::seed(seed);
    let mut rng = Rng::with_seed(seed);
    let runs = Runs::new(Mutex::new(vec![0; CALLS_PER_ROUND]));
    let mut line_rng = rng.fork();
    network.on_connect(move |line| {
        if line_rng.u8(..4) == 0 {
            line.cut_reads_to(line_rng.usize(30..3000));
        }
        if line_rng.bool() {
            let scale = line_rng.usize(5..17);
            line.fail_after(line_rng.usize(..1 << scale), fault(&mut line_rng));
        }
    });
    let chaos = tokio::spawn(chaos(network.clone(), runs.clone(), rng.fork()));

    let channels = [1, 4, 1024].map(|most| {
        Channel::lazy(network.endpoint().max_calls_per_connection(most), v2::ShelfClient::protocol()).unwrap()
    });
    let callers = (0..CALLERS).map(|caller| {
        let channel = channels[rng.usize(..5).min(2)].clone();
        // Under a layer, a channel is driven through `poll_ready` and `call`.
        let client = match rng.u8(..3) {
            0 => v2::ShelfClient::new(tower::limit::ConcurrencyLimit::new(channel, 8)),
            _ => v2::ShelfClient::new(channel),
        };
        let mut rng = rng.fork();
        tokio::spawn(async move {
            let mut ends = Vec::new();
            for number in caller * CALLS_EACH..(caller + 1) * CALLS_EACH {
                ends.push(call(&client, number, &mut rng).await);
                if rng.u8(..4) == 0 {
                    sleep(millis(rng.u64(..100))).await;
                }
            }
            ends
        })
    });
    let ends: Vec<End> = join_all(callers).await.into_iter().flat_map(Result::unwrap).collect();

    // Once the faults stop, every client recovers, and whatever was still on its way arrives.
    chaos.abort();
    assert!(chaos.await.unwrap_err().is_cancelled());
    network.on_connect(|_| {});
    network.lines().iter().for_each(|line| line.fail_after(0, Fault::Stalled(Instant::now())));
    network.serve(counted(Store::default().v2(), &runs, &mut rng));
    sleep(seconds(400)).await;
    for channel in channels {
        channel.ping().await.unwrap();
    }
    settle().await;
    assert!(network.lines().iter().all(|line| !line.is_held()), "a connection has leaked");

    for (number, (end, runs)) in ends.iter().zip(&*runs.lock().unwrap()).enumerate() {
        let allowed = match end {
            End::Answered => 1..=1,
            End::NotSent => 0..=0,
            End::Posted | End::Unknown | End::Dropped => 0..=1,
        };
        assert!(allowed.contains(runs), "call {number} ended as {end:?} and ran {runs} times");
    }
    ends
}

/// Makes a call whose right reply no other call has.
async fn call(client: &v2::ShelfClient, number: usize, rng: &mut Rng) -> End {
    let limit = millis([5, 50, 500, 5000, 60_000][rng.usize(..5)]);
    let patience = if rng.u8(..16) == 0 { millis(rng.u64(..20)) } else { limit + millis(1) };
    let (client, tag) = (client.clone().with_timeout(limit), number.to_string());
    let key = ("number", tag.clone());
    let calling = async {
        match rng.u8(..12) {
            0..3 => {
                let sum = client.add(10 * number as i32, 1, 2).metadata(key.0, key.1).await;
                // The older version has no third parameter.
                judge(sum, |sum| [1, 3].contains(&(sum - 10 * number as i32)))
            }
            3..5 => judge(client.get(&tag).metadata(key.0, key.1).await, |item| item.name == tag && item.qty == 3),
            5 => match client.get("nope").metadata(key.0, key.1).await {
                Err(CallError::Declared(v2::ShelfGetError::Missing(_))) => End::Answered,
                other => judge(other, |_| false),
            },
            6..8 => {
                let scale = rng.usize(..17);
                let payload = Bytes::from(format!("{tag} ").repeat(1 + rng.usize(..1 << scale) / 2));
                judge(client.echo(&payload).metadata(key.0, key.1).await, |echoed| echoed == payload)
            }
            8..10 => judge(client.nap(number as i32).metadata(key.0, key.1).await, |ms| ms == number as i32),
            _ => match judge(client.log(&".".repeat(rng.usize(..20))).metadata(key.0, key.1).await, |()| true) {
                End::Answered => End::Posted,
                end => end,
            },
        }
    };
    timeout(patience, calling).await.unwrap_or_else(|_| {
        assert!(patience <= limit, "call {number} outlived its deadline");
        End::Dropped
    })
}

fn judge<T, E: std::fmt::Debug>(outcome: Result<T, CallError<E>>, is_right: impl FnOnce(T) -> bool) -> End {
    match outcome {
        Ok(reply) => {
            assert!(is_right(reply), "a call got a reply that is not its own");
            End::Answered
        }
        Err(CallError::NotSent(_)) => End::NotSent,
        Err(CallError::OutcomeUnknown(_)) => End::Unknown,
        Err(other) => panic!("no fault of a network explains {other:?}"),
    }
}

fn fault(rng: &mut Rng) -> Fault {
    match rng.u8(..8) {
        0..2 => Fault::Reset,
        2..4 => Fault::Closed,
        4 => Fault::Stalled(Instant::now() + seconds(rng.u64(..100))),
        _ => Fault::Stalled(Instant::now() + millis(rng.u64(..2000))),
    }
}

/// Keeps up to three servers coming and going, and breaks connections.
async fn chaos(network: Network, runs: Runs, mut rng: Rng) {
    let mut servers: Vec<Running> = Vec::new();
    loop {
        match rng.u8(..10) {
            action if servers.is_empty() || (action < 2 && servers.len() < 3) => servers.push(match rng.bool() {
                true => network.serve(counted(Store::default().v1(), &runs, &mut rng)),
                false => network.serve(counted(Store::default().v2(), &runs, &mut rng)),
            }),
            2 => servers.swap_remove(rng.usize(..servers.len())).crash().await,
            3 | 4 => drop(servers.swap_remove(rng.usize(..servers.len())).shut_down()),
            _ => {
                let open: Vec<_> = network.lines().into_iter().filter(|line| line.is_open()).collect();
                if let Some(line) = rng.choice(open) {
                    line.fail_after(rng.usize(..300), fault(&mut rng));
                }
            }
        }
        sleep(millis(rng.u64(..600))).await;
    }
}

/// Counts the calls that reach `server`, and now and then makes one of its limits tight.
fn counted<S: CallService>(server: Server<S>, runs: &Runs, rng: &mut Rng) -> Server<impl CallService + use<S>> {
    let runs = runs.clone();
    let mut either = |tight: usize, loose: usize| if rng.u8(..5) == 0 { tight } else { loose };
    server
        .max_calls(either(2, 1000))
        .max_calls_per_connection(either(2, 1000))
        .max_connections(either(2, 1000))
        .max_buffered_bytes(either(400 * KIB, 100 * MIB))
        .protocol_cache_size(either(0, MIB))
        .shutdown_timeout(millis(either(50, 30_000) as u64))
        .layer(MapRequestLayer::new(move |request: Request| {
            runs.lock().unwrap()[request.metadata().text("number").unwrap().parse::<usize>().unwrap()] += 1;
            request
        }))
        .layer(ConcurrencyLimitLayer::new(either(2, 1000)))
}
