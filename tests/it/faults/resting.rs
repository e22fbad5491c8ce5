//! An HTTP/1 connection that falls idle after a large request.

use avro_tests::shelf::Store;
use tokio::io::{AsyncReadExt, AsyncWriteExt};

use super::network::Transport::Http1;
use super::raw::{frame, own_handshake, request};
use super::*;

/// A request whose parameters are followed by `padding` bytes, which a server ignores.
fn post(padding: usize) -> Vec<u8> {
    let body = frame(Http1, 0, &[own_handshake(), request("clear", &vec![0; padding])].concat());
    let head = format!("POST / HTTP/1.1\r\ncontent-type: avro/binary\r\ncontent-length: {}\r\n\r\n", body.len());
    [head.as_bytes(), &body].concat()
}

#[test]
fn it_frees_its_buffer_and_loses_nothing() {
    let next = post(0);
    // The next request has not begun, or a part of its head came with the large one.
    for (early, late) in [next.split_at(0), next.split_at(20)] {
        let runtime = tokio::runtime::Builder::new_current_thread().enable_time().start_paused(true).build().unwrap();
        let (network, store) = (Network::new(Http1), Store::default());
        let mut pipe = runtime.block_on(async {
            network.serve(store.v2());
            let mut pipe = network.connect().unwrap();
            pipe.write_all(&[&post(MIB), early].concat()).await.unwrap();
            settle().await;
            pipe
        });

        let change = allocation_counter::measure(|| runtime.block_on(async { sleep(seconds(2)).await })).bytes_current;
        assert!(change < -60_000, "memory changed by {change} bytes");

        let mut replies = Vec::new();
        runtime.block_on(async {
            pipe.write_all(late).await.unwrap();
            pipe.shutdown().await.unwrap();
            pipe.read_to_end(&mut replies).await.unwrap();
        });
        assert_eq!((String::from_utf8_lossy(&replies).matches("200 OK").count(), store.calls()), (2, 2));
    }
}
