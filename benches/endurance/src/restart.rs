//! A rolling restart of three servers under load. The balancer is told nothing of it.

use std::collections::HashSet;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::time::Duration;

use avro_core::Value;
use avro_core::value::Record;
use avro_ipc::{Balancer, BoxError, Client};
use tokio::task::JoinSet;
use tokio::time::{Instant, sleep};

use crate::process::ServerProcess;
use crate::{require, service};

const SERVERS: usize = 3;
const RESTARTS: usize = 3 * SERVERS;
const CALLERS: i64 = 64;
const DOWNTIME: Duration = Duration::from_millis(500);
const UPTIME: Duration = Duration::from_secs(2);

#[derive(Default)]
struct Outcomes {
    acknowledged: Vec<i64>,
    unsent: Vec<i64>,
    unknown: Vec<i64>,
    slowest: Duration,
}

pub async fn run() -> Result<(), BoxError> {
    let failed = roll("tcp").await?;
    require(failed == 0, "no call fails on Netty framing")?;
    // Here a call that crosses the server's close may fail, as nothing tells the client that it was not read.
    roll("http").await.map(drop)
}

/// Returns how many calls failed.
async fn roll(scheme: &str) -> Result<usize, BoxError> {
    let protocol = service::protocol(service::SERVER_VERSION);
    let balancer = Balancer::new(&protocol);
    let mut servers = (0..SERVERS).map(|_| ServerProcess::start()).collect::<Result<Vec<_>, _>>()?;
    for server in &servers {
        balancer.insert(format!("{scheme}://{}", server.address))?;
    }
    let (client, is_over) = (Client::new(&protocol, balancer), Arc::new(AtomicBool::new(false)));
    let callers: JoinSet<_> = (0..CALLERS).map(|first| commit(client.clone(), first, is_over.clone())).collect();

    let mut journals = Vec::new();
    sleep(UPTIME).await;
    for _ in 0..RESTARTS {
        let oldest = servers.remove(0);
        let address = oldest.address.clone();
        journals.push(oldest.stop()?);
        sleep(DOWNTIME).await;
        servers.push(ServerProcess::start_at(&address)?);
        sleep(UPTIME).await;
    }
    is_over.store(true, Relaxed);
    let outcomes = callers.join_all().await.into_iter().collect::<Result<Vec<_>, _>>()?;
    for server in servers {
        journals.push(server.stop()?);
    }
    judge(scheme, &outcomes, &journals)
}

async fn commit(client: Client, first: i64, is_over: Arc<AtomicBool>) -> Result<Outcomes, BoxError> {
    let mut outcomes = Outcomes::default();
    for id in (first..).step_by(CALLERS as usize).take_while(|_| !is_over.load(Relaxed)) {
        let start = Instant::now();
        match client.call("commit", Record::new().with("id", id)).await {
            Ok(reply) => {
                require(reply == Value::Long(id), "each call gets its own reply")?;
                outcomes.acknowledged.push(id);
            }
            Err(error) if error.is_unsent() => outcomes.unsent.push(id),
            Err(_) => outcomes.unknown.push(id),
        }
        outcomes.slowest = outcomes.slowest.max(start.elapsed());
    }
    Ok(outcomes)
}

fn judge(scheme: &str, outcomes: &[Outcomes], journals: &[Vec<i64>]) -> Result<usize, BoxError> {
    let all = |ids: fn(&Outcomes) -> &Vec<i64>| outcomes.iter().flat_map(ids).copied().collect::<HashSet<_>>();
    let (acknowledged, unsent, unknown) = (all(|it| &it.acknowledged), all(|it| &it.unsent), all(|it| &it.unknown));
    let ran: HashSet<i64> = journals.iter().flatten().copied().collect();
    let (lost, repeated) = (acknowledged.difference(&ran).count(), journals.iter().flatten().count() - ran.len());
    let slowest = outcomes.iter().map(|it| it.slowest).max().unwrap_or_default();
    println!(
        "restart: {scheme}://, {RESTARTS} restarts: {} calls acknowledged, {lost} lost, {repeated} run twice; \
         {} not sent, {} of unknown outcome; the slowest took {slowest:.0?}",
        acknowledged.len(),
        unsent.len(),
        unknown.len(),
    );
    require(lost == 0, "every acknowledged call has run")?;
    require(repeated == 0, "no call runs twice")?;
    require(unsent.is_disjoint(&ran), "no unsent call has run")?;
    require(journals.iter().all(|journal| !journal.is_empty()), "every server process gets calls")?;
    Ok(unsent.len() + unknown.len())
}
