//! TLS, logins, headers, timeouts and servers that are not there.

use std::future::{pending, ready};
use std::net::{SocketAddr, TcpListener};

use avro_core::Encode;
use avro_ipc::http::HeaderMap;
use avro_ipc::sasl::PlainCheck;
use avro_ipc::{CallService, Protocol, Request, Response, Server, SystemError};
use tokio::runtime::Runtime;

use crate::sandbox::{Run, Sandbox};

/// `who` returns the user who has logged in, or else the header `x-token`. `stall` never returns.
fn server() -> Server<impl CallService> {
    let protocol = Protocol::parse_idl("protocol Door { string who(); void stall(); }").unwrap();
    let service = tower::service_fn(|request: Request| async move {
        if request.message().name() == "stall" {
            pending::<()>().await;
        }
        let token = || request.extensions().get::<HeaderMap>()?.get("x-token")?.to_str().ok();
        let who = request.peer().and_then(|peer| peer.user()).or_else(token).unwrap_or_default();
        Ok::<_, SystemError>(Response::success(who.encode()))
    });
    Server::with_protocol(&protocol, service)
}

fn start(server: Server<impl CallService>) -> (Runtime, SocketAddr) {
    let runtime = Runtime::new().unwrap();
    let listening = runtime.block_on(server.bind("127.0.0.1:0")).unwrap();
    let address = listening.local_addr().unwrap();
    runtime.spawn(listening.serve());
    (runtime, address)
}

fn with_certificate(sandbox: Sandbox, name: &str, host: &str) -> Sandbox {
    let made = rcgen::generate_simple_self_signed([host.to_owned()]).unwrap();
    sandbox.with(&format!("{name}.pem"), made.cert.pem()).with(&format!("{name}.key"), made.signing_key.serialize_pem())
}

#[test]
fn tls_checks_both_sides() {
    let sandbox = with_certificate(with_certificate(Sandbox::new(), "server", "shop.test"), "client", "till.test");
    let mock = sandbox.mock("shop.avdl --cert server.pem --key server.key --client-ca client.pem");
    let ping = |scheme: &str, options: &str| sandbox.run(&format!("ping {scheme}://{} {options}", mock.address));
    let (trust, identity) = ("--ca server.pem --server-name shop.test", "--cert client.pem --key client.key");
    for (scheme, extra) in [("https", ""), ("tls", "--deflate"), ("tls", "--deflate-outside-tls"), ("avro", "")] {
        assert!(ping(scheme, &format!("{trust} {identity} {extra}")).text().starts_with("protocol acme.Shop"));
    }
    ping("tls", trust).fails(5, "cannot connect");
    ping("tls", &format!("--ca server.pem {identity}")).fails(5, "not valid for name");
    ping("tls", &format!("--ca client.pem --server-name shop.test {identity}")).fails(5, "certificate");
    ping("tls", "--ca row.avsc").fails(1, "row.avsc: ");
}

#[test]
fn a_password_comes_from_a_file_or_the_environment() {
    let check = PlainCheck::new(|_, password| ready(password == "open sesame"));
    let (_runtime, address) = start(server().login(check));
    let sandbox = Sandbox::new().with("secret", "\u{feff}open sesame\r\n");
    let login = format!("call avro://{address} who --user ali --danger-allow-plaintext");
    let with_password = |password| Run::of(sandbox.command(&login).env("AVROCTL_PASSWORD", password), b"");

    assert_eq!(sandbox.run(&format!("{login} --password-file secret")).json(), "ali");
    assert_eq!(with_password("open sesame").json(), "ali");
    with_password("open barley").fails(5, "cannot connect");
    sandbox.run(&login).fails(2, "--user needs --password-file or AVROCTL_PASSWORD");
    sandbox.run(&format!("call avro://{address} who --user ali --password-file secret")).fails(2, "TLS");
}

#[test]
fn headers_come_from_an_argument_or_a_file() {
    let (_runtime, address) = start(server());
    let sandbox = Sandbox::new().with("headers", "Accept: */*\r\n\r\nX-Token: from a file\r\n");
    assert_eq!(sandbox.run(&format!("call http://{address} who -H x-token:a:b")).json(), "a:b");
    assert_eq!(sandbox.run(&format!("call http://{address} who -H @headers")).json(), "from a file");
    sandbox.run(&format!("call http://{address} who -H token")).fails(2, "NAME: VALUE");
    sandbox.run(&format!("call tcp://{address} who -H a:b")).fails(2, "headers need an http://");
}

#[test]
fn silence_and_absence_have_status_5() {
    let sandbox = Sandbox::new();
    let silent = TcpListener::bind("127.0.0.1:0").unwrap();
    for command in ["ping URL", "describe URL", "call URL m", "bench URL m", "compat URL shop.avdl"] {
        let command = command.replace("URL", &format!("tcp://{} --timeout 0.1", silent.local_addr().unwrap()));
        assert_eq!(sandbox.run(&command).fails(5, "cannot connect to tcp://127.0.0.1:"), "");
    }
    sandbox.run("ping unix://absent.sock").fails(5, "cannot connect to unix://absent.sock");
}

#[test]
fn a_reply_that_never_comes_has_status_5() {
    let (_runtime, address) = start(server());
    Sandbox::new().run(&format!("call tcp://{address} stall --timeout 2")).fails(5, "deadline passed");
}
