//! Telling dialects apart, and what a client learns when it has picked the wrong one.

use std::time::Duration;

use avro_ipc::{Dialect, Endpoint};
use avro_tests::shelf::{Store, start};
use avro_tests::v2::ShelfClient;
use tokio::io::{AsyncReadExt, AsyncWriteExt};

const DIALECTS: [(Dialect, &str); 5] = [
    (Dialect::Http, "http"),
    (Dialect::Netty, "tcp"),
    (Dialect::Sasl, "avro"),
    (Dialect::Socket, "socket"),
    (Dialect::Yaq, "yaq"),
];

#[tokio::test]
async fn a_port_speaks_only_what_is_switched_on_and_names_its_scheme() {
    for (spoken, right) in DIALECTS {
        let address = start(Store::default().v2().dialects(&[spoken])).await;
        // To a yaq port, a socket client looks like a yaq client other than yaqc.
        for (_, scheme) in
            DIALECTS.into_iter().filter(|(dialect, _)| (spoken, *dialect) != (Dialect::Yaq, Dialect::Socket))
        {
            match ShelfClient::connect(format!("{scheme}://{address}")).await {
                Ok(client) => assert_eq!((scheme, client.add(1, 2, 3).await.unwrap()), (right, 6)),
                Err(error) => {
                    assert!(scheme != right && error.to_string().ends_with(&format!("use {right}://")), "{error}")
                }
            }
        }
    }
}

#[tokio::test]
async fn deflate_and_tls_are_off_by_default() {
    let address = start(Store::default().v2()).await;
    let deflated = Endpoint::new(&format!("tcp://{address}")).unwrap().deflate();
    assert!(ShelfClient::connect(deflated).await.unwrap_err().to_string().contains("deflate"));

    let root = rcgen::generate_simple_self_signed(["localhost".to_owned()]).unwrap().cert.pem();
    let tls = avro_ipc::tls::ClientTls::with_roots(root.as_bytes()).unwrap();
    let error = ShelfClient::connect(Endpoint::new(&format!("tls://{address}")).unwrap().tls(tls)).await.unwrap_err();
    assert!(error.to_string().ends_with("try tcp:// or http://"), "{error}");
}

#[tokio::test(start_paused = true)]
async fn a_foreign_server_in_another_dialect_earns_a_suggestion_within_the_connect_timeout() {
    let answers: [(&str, &[u8], &str); 6] = [
        ("tcp", b"HTTP/1.1 400 Bad Request\r\n\r\n", "the server speaks HTTP; try http://"),
        ("socket", b"\x15\x03\x03\x00\x02\x02\x50", "the server speaks TLS; try tls://"),
        ("tcp", b"", "connect_timeout (10s); if the server speaks another dialect, try http://"),
        ("http", b"", "try tcp://"),
        ("avro", b"HTTP/1.1 400 Bad Request\r\n\r\n", "does not speak SASL; if the server speaks another dialect"),
        ("yaq", b"", "try tcp://"),
    ];
    for (scheme, answer, advice) in answers {
        let endpoint = Endpoint::new(&format!("{scheme}://foreign:1")).unwrap().connector(move || async move {
            let (ours, mut theirs) = tokio::io::duplex(4096);
            theirs.write_all(answer).await?;
            tokio::spawn(async move { tokio::io::copy(&mut theirs, &mut tokio::io::sink()).await });
            Ok(ours)
        });
        let start = tokio::time::Instant::now();
        let error = ShelfClient::connect(endpoint).await.unwrap_err();
        assert!(error.to_string().contains(advice), "{error}");
        assert!(start.elapsed() <= Duration::from_millis(10_001));
    }
}

#[tokio::test]
async fn an_http_server_that_refuses_the_protocol_earns_no_suggestion() {
    let none =
        b"HTTP/1.1 200 OK\r\nContent-Type: avro/binary\r\nContent-Length: 12\r\n\r\n\0\0\0\x04\x04\0\0\0\0\0\0\0";
    let endpoint = Endpoint::new("http://foreign").unwrap().connector(move || async move {
        let (ours, mut theirs) = tokio::io::duplex(4096);
        tokio::spawn(async move {
            while theirs.read(&mut [0; 4096]).await.unwrap() > 0 {
                theirs.write_all(none).await.unwrap();
            }
        });
        Ok(ours)
    });
    let error = ShelfClient::connect(endpoint).await.unwrap_err();
    assert!(error.to_string().ends_with("the server refuses this client's protocol"), "{error}");
}

#[cfg(unix)]
#[tokio::test]
async fn a_unix_socket_carries_calls() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("shelf.sock");
    let store = Store::default();
    tokio::spawn(store.v2().listen(tokio::net::UnixListener::bind(&path).unwrap()).serve());
    let client = ShelfClient::connect(format!("unix://{}", path.display())).await.unwrap();
    assert_eq!(client.add(1, 2, 3).await.unwrap(), 6);
    assert_eq!(store.last_peer().unwrap().address(), None);
}

#[test]
fn a_bad_url_says_what_is_wrong() {
    for (url, fault) in [
        ("localhost:9090", "must start with http://"),
        ("grpc://localhost:9090", "must start with http://"),
        ("tcp://localhost", "needs a port"),
        ("http://localhost:70000", "port"),
        ("tcp://:1", "no host"),
        ("tcp://a b:1", "malformed"),
    ] {
        let error = Endpoint::new(url).unwrap_err();
        assert!(error.is_invalid_endpoint() && error.to_string().contains(fault), "{url}: {error}");
    }
    assert_eq!(Endpoint::new("HTTP://[::1]/rpc?token=secret").unwrap().to_string(), "HTTP://[::1]/rpc");
}
