//! Protocols in JSON: our own, and peers'.

use avro_core::syntax::Json;
use avro_ipc::{Protocol, ProtocolHash};

use super::{assert_refused, names};

fn with_message(message: &str) -> String {
    let types = r#"[{"type": "error", "name": "E", "fields": []}, {"type": "record", "name": "R", "fields": []}]"#;
    format!(r#"{{"protocol": "P", "types": {types}, "messages": {{"m": {message}}}}}"#)
}

#[test]
fn what_we_send_is_what_every_peer_reads() {
    let loose = r#"// A comment, a dotted name, a forward reference, and types defined in messages.
        {"protocol": "a.my-P", "traits": [NaN], "types": [
            {"type": "record", "name": "First", "fields": [{"name": "f", "type": {"type": "Second"}}]},
            {"type": "record", "name": "Second", "fields": [{"name": "more", "type": ["null", "Third"]}]},
            {"type": "record", "name": "Third", "fields": [{"name": "back", "type": "Second"}]}],
         "messages": {
            "tell": {"request": [], "one-way": true, "errors": []},
            "ask": {"doc": "D", "origin": 1, "request": [{"name": "p", "type": "First"}], "response": "int",
                    "errors": [{"type": "error", "name": "b.Oops", "fields": []}]}}}"#;
    let expected = concat!(
        r#"{"protocol":"my-P","namespace":"a","traits":["NaN"],"types":["#,
        r#"{"type":"record","name":"Second","fields":[{"name":"more","type":["null","#,
        r#"{"type":"record","name":"Third","fields":[{"name":"back","type":"Second"}]}]}]},"#,
        r#"{"type":"record","name":"First","fields":[{"name":"f","type":"Second"}]},"#,
        r#"{"type":"error","name":"Oops","namespace":"b","fields":[]}],"messages":{"#,
        r#""tell":{"request":[],"response":"null","one-way":true},"#,
        r#""ask":{"doc":"D","request":[{"name":"p","type":"First"}],"response":"int","errors":["b.Oops"],"origin":1}}}"#,
    );
    let protocol = Protocol::parse(loose).unwrap();
    assert_eq!(protocol.text(), expected);
    assert_eq!(protocol.hash(), ProtocolHash::of(expected.as_bytes()));
    assert_eq!(names(protocol.types()), ["a.Second", "a.Third", "a.First", "b.Oops"]);
    assert_eq!(Protocol::parse(expected).unwrap().text(), expected);
    assert_eq!(
        Protocol::parse(r#"{"protocol": "P"}"#).unwrap().text(),
        r#"{"protocol":"P","namespace":"","types":[],"messages":{}}"#
    );
}

#[test]
fn a_peer_keeps_its_text_and_hash() {
    let text = "{ \"protocol\": \"é\", \"namespace\": null }";
    let protocol = Protocol::parse_peer(text).unwrap();
    assert_eq!(protocol.text(), text);
    assert_eq!(protocol.hash().to_string(), "54597600c24ba079cda9e22b852ee23c");
}

#[test]
fn messages_are_found_by_name() {
    let messages: Vec<_> = (0..30).rev().map(|n| format!(r#""m{n}": {{"request": [], "response": "null"}}"#)).collect();
    let protocol = Protocol::parse(&format!(r#"{{"protocol": "P", "messages": {{{}}}}}"#, messages.join(","))).unwrap();
    for n in 0..30 {
        assert_eq!(protocol.message(&format!("m{n}")).unwrap().index(), 29 - n);
    }
    assert!(protocol.message("").is_none());
}

#[test]
fn a_peer_may_get_wrong_what_we_may_not() {
    for (message, reason, as_understood) in [
        (r#"{"request": [], "response": "null", "errors": ["R"]}"#, "not an error type", "void m() throws R;"),
        (r#"{"request": [], "response": "int", "one-way": true}"#, "is one-way", "int m();"),
        (r#"{"request": [], "errors": ["E"], "one-way": true}"#, "is one-way", "void m() throws E;"),
        (
            r#"{"request": [{"name": "p", "type": "int", "default": "x"}], "response": "R"}"#,
            "does not fit",
            r#"R m(int p = "x");"#,
        ),
    ] {
        assert_refused(Protocol::parse(&with_message(message)), reason);
        let idl = Protocol::parse_peer(&with_message(message)).unwrap().to_idl();
        assert!(idl.contains(as_understood), "{idl}");
    }
}

#[test]
fn a_record_that_a_peer_throws_is_an_error() {
    let peer =
        Protocol::parse_peer(&with_message(r#"{"request": [], "response": "null", "errors": ["R", "E"]}"#)).unwrap();
    let errors = Json::parse(&peer.messages()[0].errors().to_string()).unwrap();
    let expected =
        r#"["string", {"type": "error", "name": "R", "fields": []}, {"type": "error", "name": "E", "fields": []}]"#;
    assert_eq!(errors, Json::parse(expected).unwrap());
}

#[test]
fn what_is_no_protocol_is_refused() {
    for (text, reason) in [
        ("[]", "expected a protocol, found an array"),
        (r#"{"type": "int"}"#, r#"a protocol needs "protocol""#),
        (r#"{"protocol": "P", "messages": []}"#, "expected an object of messages"),
        (&with_message(r#"{"request": []}"#), r#"a message needs "response""#),
        (&with_message(r#"{"response": "int"}"#), r#"a message needs "request""#),
        (&with_message(r#"{"request": [], "response": "Q"}"#), "unknown type `Q`"),
        (&with_message(r#"{"request": [], "response": "null", "errors": "E"}"#), "expected an array of errors"),
    ] {
        assert_refused(Protocol::parse_peer(text), reason);
    }
}
