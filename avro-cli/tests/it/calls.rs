use serde_json::json;

use crate::sandbox::{Sandbox, assert_printable};

const SCHEMES: [&str; 5] = ["http", "tcp", "avro", "socket", "yaq"];

fn shop() -> Sandbox {
    let replies = json!({
        "add": 5,
        "find": {"$error": {"Missing": {"key": "k"}}},
        "echo": {"$error": "out of \u{1b}[2J\u{202e}order"},
    });
    Sandbox::new().with("replies.json", replies.to_string())
}

#[test]
fn each_outcome_has_its_status_in_every_dialect() {
    let sandbox = shop();
    let mut mock = sandbox.mock("shop.avdl --replies replies.json");
    for url in SCHEMES.map(|scheme| format!("{scheme}://{}", mock.address)) {
        let call = |rest: &str| sandbox.run(&format!("call {url} {rest}"));
        assert_eq!(call(r#"tell {"line":"hi"}"#).text(), "null\n");
        assert_eq!(mock.next_call()["parameters"], json!({"line": "hi"}));
        assert_eq!(call(r#"add {"a":2} --deflate"#).text(), "5\n");
        assert_eq!(call(r#"find {"key":"k"}"#).fails(3, "acme.Missing"), "{\"acme.Missing\":{\"key\":\"k\"}}\n");
        assert_eq!(call(r#"echo {"item":{"name":""}}"#).fails(4, r"out of \u{1b}[2J\u{202e}order"), "");
        assert_eq!([(); 3].map(|()| mock.next_call()["message"].clone()), ["add", "find", "echo"]);
    }
}

#[test]
fn describe_and_ping_need_only_an_address() {
    let sandbox = Sandbox::new();
    let (mock, protocol) = (sandbox.mock("shop.avdl"), sandbox.run("idl shop.avdl").json());
    let hash = avro_ipc::Protocol::parse_idl(str::from_utf8(&sandbox.read("shop.avdl")).unwrap()).unwrap().hash();
    for url in SCHEMES.map(|scheme| format!("{scheme}://{}", mock.address)) {
        assert_eq!(sandbox.run(&format!("describe {url} --json")).json(), protocol);
        assert_eq!(sandbox.pipe(sandbox.run(&format!("describe {url}")).text(), "idl -").json(), protocol);
        let line = sandbox.run(&format!("ping {url}")).text();
        let time = line.strip_prefix(&format!("protocol acme.Shop, hash {hash}, time ")).unwrap();
        assert!(time.strip_suffix(" ms\n").unwrap().parse::<f64>().unwrap() > 0.0);
    }
}

#[test]
fn parameters_come_from_an_argument_a_file_or_a_pipe() {
    let sandbox = Sandbox::new().with("a.json", "\u{feff}{\r\n\"a\": 7}\r\n");
    let mut mock = sandbox.mock("shop.avdl");
    for argument in [r#"{"a":7}"#, "@a.json", "@-", "-"] {
        sandbox.pipe(r#"{"a": 7}"#, &format!("call tcp://{} add {argument} -m user=a=b", mock.address)).text();
        let call = mock.next_call();
        assert_eq!((&call["parameters"], &call["metadata"]["user"]), (&json!({"a": 7, "b": 1}), &json!("a=b")));
    }
}

#[test]
fn a_mistake_is_caught_before_the_call() {
    let sandbox = Sandbox::new();
    let mock = sandbox.mock("shop.avdl");
    let call = |rest: &str| sandbox.run(&format!("call tcp://{} {rest}", mock.address));
    call("fnid").fails(1, "unknown message `fnid`; did you mean `find`?");
    call(r#"echo {"item":{"nmae":""}}"#).fails(1, "item: unknown field `nmae`; did you mean `name`?");
    call("add").fails(1, "the field `a` is missing");
    call("add @absent.json").fails(1, "absent.json: ");
    call("add --protocol row.avsc").fails(1, "a protocol is needed");
}

#[test]
fn a_protocol_of_your_own_is_resolved_against_the_servers() {
    let sandbox = shop().with("own.avdl", r#"@namespace("acme") protocol Shop { double add(int a); int other(); }"#);
    let mut mock = sandbox.mock("shop.avdl --replies replies.json");
    let call = |rest: &str| sandbox.run(&format!("call tcp://{} {rest} --protocol own.avdl", mock.address));
    assert_eq!(call(r#"add {"a":2}"#).text(), "5.0\n");
    call("other").fails(4, "other");
    assert_eq!(mock.next_call()["parameters"], json!({"a": 2, "b": 1}));
}

#[test]
fn a_peers_control_characters_are_escaped() {
    let protocol = json!({"protocol": "P\u{1b}[2J", "doc": "\u{9b}\u{7}", "messages": {
        "m": {"doc": "\u{1b}]0;", "request": [], "response": "string"}}});
    let sandbox = Sandbox::new().with("p.avpr", protocol.to_string()).with("replies.json", r#"{"m": "\u001b\u009b"}"#);
    let mock = sandbox.mock("p.avpr --replies replies.json");
    for command in ["ping URL", "describe URL", "describe URL --json", "call URL m"] {
        let text = sandbox.run(&command.replace("URL", &format!("tcp://{}", mock.address))).text();
        assert!(text.contains(r"\u001b") || text.contains(r"\u{1b}"), "{text}");
        assert_printable(&text);
    }
}

#[test]
fn bench_counts_the_calls_that_the_server_saw() {
    let sandbox = shop();
    let mut mock = sandbox.mock("shop.avdl --replies replies.json");
    let log = mock.log.take().unwrap();
    let logged = std::thread::spawn(|| std::io::BufRead::lines(log).count());
    let line = format!(r#"bench tcp://{} add {{"a":1}} --connections 2 --in-flight 4 --duration 0.3"#, mock.address);
    let report = sandbox.run(&line).text();
    drop(mock);

    let row = |label: &str| report.lines().find(|line| line.starts_with(label)).unwrap();
    let figure = |label| row(label).split_whitespace().nth(1).unwrap().parse::<f64>().unwrap();
    let bars = report.lines().filter(|line| line.starts_with('≤'));
    let in_histogram: f64 = bars.map(|bar| bar.split_whitespace().nth(2).unwrap().parse::<f64>().unwrap()).sum();
    let calls = logged.join().unwrap() as f64;
    assert_eq!((figure("calls"), in_histogram, figure("errors")), (calls, calls, 0.0));
    assert!(["min", "p50", "p90", "p99 ", "p99.9", "max"].map(figure).is_sorted(), "{report}");
    assert!(figure("rate") <= calls / 0.3 + 1.0);
}

#[test]
fn bench_fails_if_every_call_does() {
    let sandbox = shop();
    let mock = sandbox.mock("shop.avdl --replies replies.json").discarding_its_log();
    let run = sandbox.run(&format!(r#"bench http://{} find {{"key":""}} --duration 0.1"#, mock.address));
    assert!(run.fails(3, "acme.Missing").contains("like: the server answered with the declared error"));
}
