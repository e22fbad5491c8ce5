//! TLS under every dialect, and that there is no way round it.

use std::net::SocketAddr;
use std::sync::Arc;

use avro_ipc::sasl::PlainLogin;
use avro_ipc::tls::rustls::{self, pki_types::ServerName};
use avro_ipc::tls::{ClientTls, ServerTls};
use avro_ipc::{Dialect, Endpoint};
use avro_tests::shelf::{Store, start};
use avro_tests::v2::ShelfClient;
use rcgen::{BasicConstraints, CertificateParams, CertifiedIssuer, IsCa, KeyPair};

const SCHEMES: [&str; 5] = ["https", "tls", "avro", "socket", "yaq"];

struct Authority(CertifiedIssuer<'static, KeyPair>);

impl Authority {
    fn new() -> Self {
        let mut params = CertificateParams::default();
        params.is_ca = IsCa::Ca(BasicConstraints::Unconstrained);
        Self(CertifiedIssuer::self_signed(params, KeyPair::generate().unwrap()).unwrap())
    }

    /// A certificate and its key.
    fn issue(&self, name: &str) -> (Vec<u8>, Vec<u8>) {
        let key = KeyPair::generate().unwrap();
        let certificate = CertificateParams::new([name.to_owned()]).unwrap().signed_by(&key, &self.0).unwrap();
        (certificate.pem().into(), key.serialize_pem().into())
    }

    fn client(&self) -> ClientTls {
        ClientTls::with_roots(self.0.pem().as_bytes()).unwrap()
    }

    fn server(&self, name: &str) -> ServerTls {
        let (chain, key) = self.issue(name);
        ServerTls::new(&chain, &key).unwrap()
    }
}

fn endpoint(scheme: &str, address: SocketAddr) -> Endpoint {
    Endpoint::new(&format!("{scheme}://{address}")).unwrap()
}

async fn refusal(endpoint: Endpoint) -> String {
    ShelfClient::connect(endpoint).await.unwrap_err().to_string()
}

#[tokio::test]
async fn every_dialect_runs_over_tls_with_deflate_on_either_side_of_it() {
    let (store, authority) = (Store::default(), Authority::new());
    let address = start(store.v2().dialects(Dialect::ALL).deflate().tls(authority.server("127.0.0.1"))).await;
    let payload = avro_core::Bytes::from(vec![7; 100_000]);
    for scheme in SCHEMES {
        let plain = endpoint(scheme, address).tls(authority.client());
        for endpoint in [plain.clone(), plain.clone().deflate(), plain.deflate_outside_tls()] {
            assert!(ShelfClient::connect(endpoint).await.unwrap().echo(&payload).await.unwrap() == payload);
            assert!(store.last_peer().unwrap().is_encrypted());
        }
    }
}

#[tokio::test]
async fn an_untrusted_or_misnamed_server_gets_no_call() {
    let (store, authority) = (Store::default(), Authority::new());
    let address = start(store.v2().dialects(Dialect::ALL).tls(authority.server("shelf.example"))).await;
    for scheme in SCHEMES {
        let error = refusal(endpoint(scheme, address).tls(authority.client())).await;
        assert!(error.contains("not valid for name") && !error.contains("try"), "{error}");
        let stranger = Authority::new().client().server_name("shelf.example").unwrap();
        assert!(refusal(endpoint(scheme, address).tls(stranger)).await.contains("invalid peer certificate"));
    }
    let error = refusal(endpoint("tls", address)).await;
    assert!(error.contains("UnknownIssuer") || error.contains("no trusted roots"), "{error}");
    assert_eq!(store.calls(), 0);

    let named = authority.client().server_name("shelf.example").unwrap();
    ShelfClient::connect(endpoint("tls", address).tls(named)).await.unwrap().clear().await.unwrap();
}

#[tokio::test]
async fn only_a_client_with_a_trusted_certificate_reaches_a_handler() {
    let (store, authority) = (Store::default(), Authority::new());
    let (chain, key) = authority.issue("127.0.0.1");
    let tls = ServerTls::mutual(&chain, &key, authority.0.pem().as_bytes()).unwrap();
    let address = start(store.v2().dialects(Dialect::ALL).tls(tls)).await;
    let showing = |(chain, key): (Vec<u8>, Vec<u8>)| authority.client().identity(&chain, &key).unwrap();
    let mut errors = Vec::new();
    for scheme in SCHEMES {
        errors.push(refusal(endpoint(scheme, address).tls(authority.client())).await);
        errors.push(refusal(endpoint(scheme, address).tls(showing(Authority::new().issue("till.example")))).await);
    }
    // A reset can overtake an alert.
    errors.retain(|error| error.contains("fatal alert"));
    assert!(!errors.is_empty() && !errors.concat().contains("another dialect"), "{errors:#?}");
    assert_eq!(store.calls(), 0);

    for scheme in SCHEMES {
        let endpoint = endpoint(scheme, address).tls(showing(authority.issue("till.example")));
        ShelfClient::connect(endpoint).await.unwrap().clear().await.unwrap();
        let peer = store.last_peer().unwrap();
        assert_eq!((peer.certificate_names(), peer.certificates().len()), (&["till.example".to_owned()][..], 1));
    }
}

#[tokio::test]
async fn plain_text_reaches_no_handler_unless_it_is_allowed() {
    let (store, authority) = (Store::default(), Authority::new());
    let address = start(store.v2().dialects(Dialect::ALL).deflate().tls(authority.server("127.0.0.1"))).await;
    for scheme in ["http", "tcp", "avro", "socket", "yaq"] {
        for endpoint in [endpoint(scheme, address), endpoint(scheme, address).deflate()] {
            let error = refusal(endpoint).await;
            assert!(error.contains("requires TLS: use tls://"), "{error}");
        }
    }
    assert_eq!(store.calls(), 0);

    let address = start(store.v2().tls(authority.server("127.0.0.1").danger_allow_plaintext())).await;
    ShelfClient::connect(endpoint("tcp", address)).await.unwrap().clear().await.unwrap();
    assert!(!store.last_peer().unwrap().is_encrypted());
}

#[tokio::test]
async fn a_password_travels_over_tls() {
    let (store, authority) = (Store::default(), Authority::new());
    let address = start(store.v2().tls(authority.server("127.0.0.1")).login(crate::logins::passwords())).await;
    let secure = |scheme| endpoint(scheme, address).tls(authority.client());
    assert!(refusal(secure("tls")).await.contains("requires a login"));
    ShelfClient::connect(secure("avro").login(PlainLogin::new("tester", "pass wörd")))
        .await
        .unwrap()
        .clear()
        .await
        .unwrap();
    assert_eq!(store.last_peer().unwrap().user(), Some("tester"));
}

#[tokio::test]
async fn alpn_offers_both_versions_of_http() {
    let authority = Authority::new();
    let address = start(Store::default().v2().tls(authority.server("127.0.0.1"))).await;
    #[allow(deprecated, reason = "ring is the provider that the library's feature brings")]
    let provider = Arc::new(rustls::crypto::ring::default_provider());
    for offered in [&b"h2"[..], b"http/1.1"] {
        let mut roots = rustls::RootCertStore::empty();
        roots.add(authority.0.der().clone()).unwrap();
        let mut config = rustls::ClientConfig::builder_with_provider(provider.clone())
            .with_safe_default_protocol_versions()
            .unwrap()
            .with_root_certificates(roots)
            .with_no_client_auth();
        config.alpn_protocols = vec![offered.to_vec()];
        let socket = tokio::net::TcpStream::connect(address).await.unwrap();
        let connector = tokio_rustls::TlsConnector::from(Arc::new(config));
        let stream = connector.connect(ServerName::from(address.ip()), socket).await.unwrap();
        assert_eq!(stream.get_ref().1.alpn_protocol(), Some(offered));
    }
}

#[test]
fn pem_files_load_as_people_save_them_and_bad_ones_say_what_is_wrong() {
    let authority = Authority::new();
    let (chain, key) = authority.issue("localhost");
    let saved = |pem: &[u8]| format!("\u{feff}{}\r\n", String::from_utf8_lossy(pem).replace('\n', "\r\n")).into_bytes();
    ServerTls::new(&saved(&chain), &saved(&key)).unwrap();
    assert!(ServerTls::new(&key, &key).unwrap_err().to_string().starts_with("the certificate chain: found no"));
    assert!(
        ServerTls::new(&chain, &authority.issue("other").1).unwrap_err().to_string().starts_with("the private key")
    );
}

#[tokio::test]
async fn settings_that_an_http_stack_would_bypass_are_refused() {
    let store = Store::default();
    let stacked = |url| Endpoint::new(url).unwrap().http_stack(store.v2().into_http());
    ShelfClient::connect(stacked("https://shelf")).await.unwrap();
    for endpoint in [
        stacked("https://shelf").tls(Authority::new().client()),
        stacked("http://shelf").tls(Authority::new().client()),
        stacked("http://shelf").deflate(),
        stacked("http://shelf").connector(|| async { Ok(tokio::io::empty()) }),
    ] {
        assert!(refusal(endpoint).await.contains("an HTTP stack opens its own connections"));
    }
}
