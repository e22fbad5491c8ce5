use avro_core::resolve::incompatibilities;
use avro_ipc::{MessagePart, Protocol};
use avro_tests::schemas::{array, fixed, map, record, schema, symbols};

fn reasons(writer: &str, reader: &str) -> Vec<String> {
    incompatibilities(&schema(writer), &schema(reader)).iter().map(ToString::to_string).collect()
}

fn breaks(client: &str, server: &str) -> Vec<String> {
    let [client, server] =
        [client, server].map(|body| Protocol::parse_idl(&format!("protocol P {{ {body} }}")).unwrap());
    client.incompatibilities_with(&server).iter().map(ToString::to_string).collect()
}

#[test]
fn every_reason_comes_with_its_path() {
    let order = |count: &str, state: &str, hash, item: &[(&str, &str)], tags: &str| {
        let (state, hash, items) = (symbols("State", state), fixed("Hash", hash), array(&record("Item", item)));
        let fields = [("a", count), ("b", count), ("state", &state), ("hash", &hash), ("items", &items)];
        record("Order", &[&fields[..], &[("tags", &map(tags))]].concat())
    };
    let writer = order("'long'", "['NEW', 'PAID', 'LOST']", 16, &[], "['null', 'string']");
    let reader = order("'int'", "['NEW']", 32, &[("sku", "'string'")], "'string'");
    assert_eq!(
        reasons(&writer, &reader),
        [
            "a: the writer's long cannot be read as int",
            "b: the writer's long cannot be read as int",
            "state: the reader's enum `State` lacks the symbol `PAID`, and has no default",
            "state: the reader's enum `State` lacks the symbol `LOST`, and has no default",
            "hash: the writer's fixed `Hash` of 16 bytes cannot be read as fixed `Hash` of 32 bytes",
            "items[].sku: the writer lacks this field, and the reader has no default for it",
            "tags{}: the writer's null cannot be read as string",
        ]
    );
}

#[test]
fn a_recursive_type_is_reported_once_and_a_path_names_one_of_several_records() {
    let tree = |of| record("Tree", &[("value", of), ("children", &array("'Tree'"))]);
    let event = |of| record("Event", &[("body", &format!("[{}, {}]", record("Other", &[]), tree(of)))]);
    assert_eq!(
        reasons(&event("'long'"), &event("'int'")),
        ["body<Tree>.value: the writer's long cannot be read as int"]
    );
}

#[test]
fn parameters_flow_to_the_server_and_results_to_the_client() {
    let (narrow, wide) = ("int f(int a);", "long f(long a, int b = 0);");
    assert_eq!(breaks(narrow, wide), ["message `f`, response: the writer's long cannot be read as int"]);
    assert_eq!(breaks(wide, narrow), ["message `f`, request at a: the writer's long cannot be read as int"]);
}

#[test]
fn missing_messages_and_changes_to_one_way_are_breaks() {
    assert_eq!(breaks("void f(); void g();", "void g(); void h();"), ["message `f`: the server lacks it"]);
    assert_eq!(breaks("void f() oneway;", "void f();"), ["message `f`: it is one-way for the client only"]);
    assert_eq!(breaks("void f();", "void f() oneway;"), ["message `f`: it is one-way for the server only"]);
}

#[test]
fn a_new_error_breaks_only_old_clients() {
    let old = Protocol::parse(include_str!("../../../protocols/shelf/v1.avpr")).unwrap();
    let new = Protocol::parse(include_str!("../../../protocols/shelf/v2.avpr")).unwrap();
    assert_eq!(new.incompatibilities_with(&old), []);
    let [reason] = &old.incompatibilities_with(&new)[..] else { panic!("there is one break") };
    assert_eq!((reason.message(), reason.part()), ("get", MessagePart::Errors));
    assert!(reason.cause().contains("`test.wire.Locked` has no branch"), "{reason}");
}
