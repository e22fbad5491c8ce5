//! What only real threads and the kernel can show. These have a running clock, so they assert no times.

use avro_ipc::{Dialect, Endpoint};
use avro_tests::shelf::{Store, start};
use avro_tests::v2;
use futures_util::future::join_all;
use tower::limit::ConcurrencyLimitLayer;

use super::*;

/// A wake-up that is lost between two threads shows as a timeout.
#[tokio::test(flavor = "multi_thread", worker_threads = 4)]
async fn threads_that_contend_for_every_limit_lose_no_call() {
    let store = Store::default();
    let server = store.v2().max_calls(5).max_calls_per_connection(3).max_buffered_bytes(200 * KIB);
    let address = start(server.dialects(Dialect::ALL).layer(ConcurrencyLimitLayer::new(3))).await;
    let mut callers = Vec::new();
    for scheme in ["http", "tcp", "tcp", "socket"] {
        let endpoint = Endpoint::new(&format!("{scheme}://{address}")).unwrap().connect_timeout(seconds(100));
        let client = v2::ShelfClient::connect(endpoint.max_calls_per_connection(4)).await.unwrap();
        for _ in 0..6 {
            let (client, mut rng) =
                (client.clone().with_timeout(seconds(100)), fastrand::Rng::with_seed(callers.len() as u64));
            callers.push(tokio::spawn(async move {
                for number in 0..60 {
                    let size = rng.usize(..300 * KIB);
                    match rng.u8(..8) {
                        0 => assert_eq!(client.echo(&zeros(size)).await.unwrap().len(), size),
                        1 => assert_eq!(client.nap(number % 2).await.unwrap(), number % 2),
                        _ => assert_eq!(client.add(number, 1, 2).await.unwrap(), number + 3),
                    }
                }
            }));
        }
    }
    join_all(callers).await.into_iter().for_each(Result::unwrap);
    assert_eq!(store.calls(), 4 * 6 * 60);
}

/// The limit is a whole process's, so the test runs itself again in one of its own.
#[cfg(unix)]
#[tokio::test]
async fn a_process_with_no_file_descriptor_left_goes_on_serving() {
    const CHILD: &str = "AVRO_TEST_HAS_FEW_FILES";
    if std::env::var_os(CHILD).is_none() {
        let child = std::process::Command::new("sh")
            .args(["-c", r#"ulimit -n 64 && exec "$0" a_process_with_no_file_descriptor_left"#])
            .arg(std::env::current_exe().unwrap())
            .env(CHILD, "")
            .output();
        return assert_says(String::from_utf8(child.unwrap().stdout).unwrap(), "ok. 1 passed");
    }
    let url = format!("tcp://{}", start(Store::default().v2()).await);
    let endpoint = Endpoint::new(&url).unwrap().connect_timeout(seconds(100));
    let connected = v2::ShelfClient::connect(&endpoint).await.unwrap();
    let mut files: Vec<_> = std::iter::from_fn(|| std::fs::File::open("/dev/null").ok()).collect();
    // The newcomer's own socket takes the last one.
    files.pop();
    let newcomer = tokio::spawn(v2::ShelfClient::connect(endpoint));
    assert_eq!(connected.nap(200).await.unwrap(), 200);
    assert!(!newcomer.is_finished());
    drop(files);
    assert_eq!(newcomer.await.unwrap().unwrap().add(1, 2, 3).await.unwrap(), 6);
}
