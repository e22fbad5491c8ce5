use std::io::{Read, Write};

use serde_json::json;

use crate::sandbox::{Running, Sandbox, rows};

#[test]
fn values_may_share_a_line_or_span_several() {
    let sandbox = Sandbox::new().with("long.avsc", r#""long""#);
    assert_eq!(sandbox.pipe("1 -2\n64", "encode long.avsc").bytes(), [2, 3, 0x80, 1]);
    assert_eq!(sandbox.pipe([2, 3, 0x80, 1], "decode long.avsc").text(), "1\n-2\n64\n");
    assert_eq!(sandbox.pipe("{\n \"id\": 1 /* a\nb */\n}{\"id\":\n2}", "encode row.avsc").bytes(), [2, 0, 4, 0]);
    assert_eq!((sandbox.run("encode long.avsc").bytes(), sandbox.run("decode long.avsc").bytes()), (vec![], vec![]));
}

#[test]
fn long_streams_round_trip_wherever_reads_cut_them() {
    let (sandbox, rows) = (Sandbox::new(), rows(20_000));
    let spread = rows.replace(',', ", /* a\nb */\n");
    let binary = sandbox.pipe(spread, "encode row.avsc --single-object").bytes();
    assert!(sandbox.pipe(binary, "decode row.avsc --single-object").text() == rows);
}

#[test]
fn a_datum_may_claim_more_items_than_have_arrived() {
    let sandbox = Sandbox::new().with("ints.avsc", r#"{"type": "array", "items": "int"}"#);
    let two_million_zeros = [&[0x80, 0x92, 0xf4, 0x01][..], &vec![0; 2_000_001]].concat();
    assert_eq!(sandbox.pipe(&two_million_zeros, "decode ints.avsc").text().len(), 4_000_002);
    sandbox.pipe(two_million_zeros, "decode ints.avsc --max-datum-size 100000").fails(1, "--max-datum-size is 100000");
}

#[test]
fn each_datum_is_converted_as_it_arrives() {
    let (sandbox, json, binary) = (Sandbox::new(), &b"{\"id\":1,\"note\":null}\n"[..], &[2, 0][..]);
    for (command, input, expected) in [("encode row.avsc", json, binary), ("decode row.avsc", binary, json)] {
        let mut child = Running(sandbox.command(command).spawn().unwrap());
        for _ in 0..2 {
            let mut output = vec![0; expected.len()];
            child.0.stdin.as_mut().unwrap().write_all(input).unwrap();
            child.0.stdout.as_mut().unwrap().read_exact(&mut output).unwrap();
            assert_eq!(output, expected);
        }
    }
}

#[test]
fn a_single_object_has_the_fingerprint_of_its_schema() {
    let sandbox = Sandbox::new().with("int.avsc", r#""int""#);
    let object = sandbox.pipe("1", "encode int.avsc --single-object").bytes();
    assert_eq!(hex::encode(&object), "c3018f5c393f1ad5757202");
    sandbox.pipe(object, "decode row.avsc --single-object").fails(1, "the fingerprint 8f5c393f1ad57572, not");
    sandbox.pipe([2, 0], "decode row.avsc --single-object").fails(1, "starts with the bytes c3 01");
}

#[test]
fn decode_resolves_and_forgives_a_writer_its_bad_default() {
    let old = r#"{"type": "record", "name": "Row", "fields": [{"name": "id", "type": "int", "default": "none"}]}"#;
    let sandbox = Sandbox::new().with("old.avsc", old);
    assert_eq!(sandbox.pipe([6], "decode old.avsc --reader next.avsc").json(), json!({"id": 3.0, "tag": "new"}));
    sandbox.run("decode next.avsc --reader row.avsc").fails(1, "double cannot be read as long");
}

#[test]
fn a_fault_comes_after_the_good_data_and_names_its_place() {
    let sandbox = Sandbox::new().with("null.avsc", r#""null""#);
    let good = sandbox.pipe([2, 0, 4], "decode row.avsc --plain").fails(1, "datum 2, which starts at byte 2: note: ");
    assert_eq!(good, "{\"id\":1,\"note\":null}\n");
    assert_eq!(sandbox.pipe("x", "decode null.avsc").fails(1, "take no bytes"), "");

    let good =
        sandbox.pipe("{\"id\": 1} {\"id\": 2,\n", "encode row.avsc").fails(1, "line 2, column 1: expected a key");
    assert_eq!(good, "\x02\0");
    sandbox
        .pipe(rows(20_000) + " {\"id\": true}", "encode row.avsc")
        .fails(1, "line 20001, column 9: id: expected long");
}
