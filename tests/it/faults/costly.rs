//! Schemas and data that are made to cost their reader dear, to send to a server or to a client.

use std::time::Duration;

use avro_core::{Encode, Value};
use avro_ipc::{CallService, DynamicService, Protocol, Server};
use avro_tests::schemas::{array, record};

/// A datum that its reader must refuse.
pub(super) struct Case {
    pub(super) reader: String,
    pub(super) writer: String,
    pub(super) datum: Vec<u8>,
    pub(super) refusal: &'static str,
}

/// The text of a protocol with the shelf's `add`, `put` and one-way `post` that take a `kind`, and `take` that gives one.
pub(super) fn protocol(kind: &str) -> String {
    let holder = record("Holder", &[("held", kind)]);
    let takes = "'request': [{'name': 'x', 'type': 'Holder'}], 'response': 'null'";
    format!(
        "{{'protocol': 'Costly', 'types': [{holder}], 'messages': {{
            'add': {{'request': [{{'name': 'a', 'type': 'int'}}], 'response': 'int'}},
            'put': {{{takes}}},
            'post': {{{takes}, 'one-way': true}},
            'take': {{'request': [], 'response': 'Holder'}}}}}}"
    )
    .replace('\'', "\"")
}

/// A server for [`protocol`], on which `put` and `post` take a second.
pub(super) fn server(kind: &str) -> Server<impl CallService + use<>> {
    Server::new(DynamicService::new(&Protocol::parse(&protocol(kind)).unwrap(), |cx, parameters: Value| async move {
        if cx.message().name() == "add" {
            return Ok(parameters["a"].clone());
        }
        tokio::time::sleep(Duration::from_secs(1)).await;
        Ok(Value::Null)
    }))
}

/// An array of items that take no bytes.
pub(super) fn empty_items(count: i64) -> Vec<u8> {
    [count.encode(), vec![0]].concat()
}

/// A list's type, and a list that makes `records` lie inside each other if it stands in a `Holder`.
pub(super) fn list(records: usize) -> (String, Vec<u8>) {
    (record("Link", &[("next", "['null', 'Link']")]), [vec![2; records - 2], vec![0]].concat())
}

/// A reader's type and a writer's, such that each of the writer's empty items becomes 64 KiB.
pub(super) fn padded() -> (String, String) {
    let padding = format!("'string', 'default': '{}'", "x".repeat(64 << 10));
    (array(&record("R", &[("padding", &padding)])), array(&record("R", &[])))
}

pub(super) fn cases() -> Vec<Case> {
    let case = |reader: &str, writer: &str, datum, refusal| Case {
        reader: reader.to_owned(),
        writer: writer.to_owned(),
        datum,
        refusal,
    };
    let (nulls, ints, (link, long_list), (padded, bare)) = (array("'null'"), array("'int'"), list(100_000), padded());
    let (nothing, dropped) = (record("R", &[]), |kind: &str| record("R", &[("dropped", kind)]));
    let deep_type = format!("{}'int'{}", "{'type': 'array', 'items': ".repeat(10_000), "}".repeat(10_000));
    let names: Vec<_> = (0..2046).map(|field| format!("f{field}")).collect();
    let wide = record("R", &names.iter().map(|name| (&**name, "'int', 'default': 0")).collect::<Vec<_>>());
    let namesakes: Vec<_> = (0..2000).map(|space| record(&format!("n{space}.R"), &[])).collect();
    vec![
        case(&nulls, &nulls, empty_items(4_000_000_000), "max_empty_items"),
        case(&nothing, &dropped(&nulls), empty_items(4_000_000_000), "max_empty_items"),
        case(&nothing, &dropped(&nulls), 1_000_000.encode().repeat(4000), "max_empty_items"),
        case(&ints, &ints, 4_000_000_000_i64.encode(), "more items than bytes"),
        case("'bytes'", "'bytes'", 4_000_000_000_i64.encode(), "4000000000"),
        case(&link, &link, long_list.clone(), "max_depth (256)"),
        case(&nothing, &dropped(&link), long_list, "max_depth (256)"),
        case(&ints, &deep_type, vec![0], "max_depth (128)"),
        case(&padded, &bare, empty_items(1_000_000), "max_memory"),
        case(&wide, &format!("[{}]", namesakes.join(",")), vec![0], "comparisons"),
    ]
}
