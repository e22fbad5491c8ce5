//! SASL logins, and that there is no way round one.

use avro_ipc::sasl::{ClientMechanism, Exchange, PlainCheck, PlainLogin, ServerMechanism};
use avro_ipc::{BoxError, Dialect, Endpoint, HttpBody};
use avro_tests::shelf::{Store, start};
use avro_tests::v2::ShelfClient;
use md5::{Digest, Md5};
use tower::ServiceExt;

/// CRAM-MD5 (RFC 2195) for the user `tester`, on both sides: a mechanism from outside the library.
pub(crate) struct CramMd5 {
    pub(crate) challenge: Vec<u8>,
    pub(crate) password: &'static str,
}

impl CramMd5 {
    fn answer(&self, challenge: &[u8]) -> Vec<u8> {
        let key = |pad: u8| self.password.bytes().chain([0; 64]).take(64).map(|byte| byte ^ pad).collect::<Vec<_>>();
        let inner = Md5::new().chain_update(key(0x36)).chain_update(challenge).finalize();
        format!("tester {}", hex::encode(Md5::new().chain_update(key(0x5c)).chain_update(inner).finalize()))
            .into_bytes()
    }
}

impl ClientMechanism for CramMd5 {
    fn name(&self) -> &str {
        "CRAM-MD5"
    }

    fn requires_tls(&self) -> bool {
        false
    }

    async fn log_in(&self, server: &mut Exchange<'_>) -> Result<(), BoxError> {
        let challenge = server.send(&[]).await?;
        server.send(&self.answer(&challenge)).await?;
        Ok(())
    }
}

impl ServerMechanism for CramMd5 {
    fn name(&self) -> &str {
        "CRAM-MD5"
    }

    async fn check(&self, _: Vec<u8>, client: &mut Exchange<'_>) -> Result<String, BoxError> {
        if client.send(&self.challenge).await? == self.answer(&self.challenge) {
            Ok("tester".into())
        } else {
            Err("wrong".into())
        }
    }
}

pub(crate) fn passwords() -> impl ServerMechanism {
    PlainCheck::new(|user, password| async move { user == "tester" && password == "pass wörd" })
}

fn plain(password: &str) -> PlainLogin {
    PlainLogin::new("tester", password).danger_allow_plaintext()
}

#[tokio::test]
async fn a_handler_sees_who_logged_in() {
    let store = Store::default();
    let cram = || CramMd5 { challenge: b"<1@localhost>".to_vec(), password: "example" };
    let endpoint =
        Endpoint::new(&format!("avro://{}", start(store.v2().login(passwords()).login(cram())).await)).unwrap();
    for endpoint in [endpoint.clone().login(plain("pass wörd")), endpoint.login(cram())] {
        ShelfClient::connect(endpoint).await.unwrap().clear().await.unwrap();
        let peer = store.last_peer().unwrap();
        assert_eq!(peer.user(), Some("tester"));
        assert!(peer.address().unwrap().ip().is_loopback());
    }
}

#[tokio::test]
async fn an_anonymous_peer_has_no_user() {
    let store = Store::default();
    let url = format!("avro://{}", start(store.v2().dialects(&[Dialect::Sasl])).await);
    ShelfClient::connect(url).await.unwrap().clear().await.unwrap();
    assert_eq!(store.last_peer().unwrap().user(), None);
}

#[tokio::test]
async fn without_the_password_nothing_reaches_a_handler() {
    let store = Store::default();
    let address = start(store.v2().dialects(Dialect::ALL).deflate().login(passwords())).await;
    let endpoint = |scheme| Endpoint::new(&format!("{scheme}://{address}")).unwrap();
    let mut attempts = vec![
        (endpoint("avro").login(plain("password")), "the login failed"),
        (endpoint("avro").login(plain("")), "the login failed"),
        (endpoint("avro"), "this server takes PLAIN"),
    ];
    for scheme in ["http", "tcp", "socket", "yaq"] {
        attempts.extend([endpoint(scheme), endpoint(scheme).deflate()].map(|it| (it, "requires a login: use avro://")));
    }
    for (endpoint, reason) in attempts {
        let error = ShelfClient::connect(endpoint).await.unwrap_err().to_string();
        assert!(error.ends_with(reason), "{error}");
    }

    let mounted = store.v2().login(passwords()).into_http();
    let request = avro_ipc::http::Request::post("/").header("content-type", "avro/binary").body(HttpBody::default());
    assert_eq!(mounted.oneshot(request.unwrap()).await.unwrap().status(), 403);
    assert_eq!(store.calls(), 0);
}

#[tokio::test]
async fn a_password_is_never_sent_in_the_clear_or_ignored() {
    for (url, login, reason) in [
        ("avro://127.0.0.1:1", PlainLogin::new("tester", "secret"), "needs TLS"),
        ("tcp://127.0.0.1:1", plain("secret"), "needs an avro:// URL"),
    ] {
        let endpoint = Endpoint::new(url).unwrap().login(login).connector(|| async { Ok(tokio::io::empty()) });
        let error = ShelfClient::connect(endpoint).await.unwrap_err();
        assert!(error.is_invalid_endpoint() && error.to_string().contains(reason), "{error}");
    }
    assert!(!Endpoint::new("avro://tester:secret@localhost:1").unwrap_err().to_string().contains("secret"));
}

/// A mechanism in which the server proves itself, with the data that travels with its acceptance.
struct Countersign(&'static [u8]);

impl ClientMechanism for Countersign {
    fn name(&self) -> &str {
        "COUNTERSIGN"
    }

    fn requires_tls(&self) -> bool {
        false
    }

    async fn log_in(&self, server: &mut Exchange<'_>) -> Result<(), BoxError> {
        if server.send(&[]).await? == self.0 { Ok(()) } else { Err("the server is an impostor".into()) }
    }
}

impl ServerMechanism for Countersign {
    fn name(&self) -> &str {
        "COUNTERSIGN"
    }

    async fn check(&self, _: Vec<u8>, client: &mut Exchange<'_>) -> Result<String, BoxError> {
        client.complete_with(self.0);
        Ok("tester".into())
    }
}

#[tokio::test]
async fn a_client_can_refuse_a_server_that_has_accepted_it() {
    let address = start(Store::default().v2().login(Countersign(b"right"))).await;
    let endpoint = Endpoint::new(&format!("avro://{address}")).unwrap();
    ShelfClient::connect(endpoint.clone().login(Countersign(b"right"))).await.unwrap();
    let error = ShelfClient::connect(endpoint.login(Countersign(b"other"))).await.unwrap_err();
    assert!(error.to_string().contains("impostor"), "{error}");
}
