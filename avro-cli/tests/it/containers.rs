use std::io::{BufRead, BufReader, Write};

use avro_core::container::{Codec, FileReader, WriteOptions};
use avro_core::{Schema, Value};
use serde_json::json;

use crate::sandbox::{Running, Sandbox, assert_printable, rows};

/// Enough for several chunks of JSON and several batches of blocks.
const MANY: usize = 60_000;

#[test]
fn every_codec_round_trips() {
    let (sandbox, rows) = (Sandbox::new(), rows(100));
    for codec in ["null", "deflate", "snappy", "zstandard", "bzip2", "xz"] {
        assert_eq!(sandbox.pipe(&rows, &format!("write row.avsc rows.avro --codec {codec}")).text(), "");
        assert_eq!(sandbox.run("info rows.avro").json()["codec"], codec);
        assert_eq!(sandbox.run("cat rows.avro").text(), rows);
    }
}

#[test]
fn records_keep_their_order_across_threads_files_and_pipes() {
    let (sandbox, many) = (Sandbox::new(), rows(MANY));
    let file = sandbox.pipe(&many, "write row.avsc -").bytes();
    let ids = FileReader::new(&file[..]).unwrap().records::<Value>().map(|row| row.unwrap()["id"].as_i64().unwrap());
    assert!(ids.eq(0..MANY as i64));

    let sandbox = sandbox.with("many.avro", &file);
    sandbox.pipe(rows(2), "write row.avsc two.avro").text();
    sandbox.run("write row.avsc none.avro").text();
    let all = sandbox.pipe(&file, "cat two.avro many.avro none.avro - two.avro").text();
    assert!(all == [rows(2), many.clone(), many, rows(2)].concat());
}

#[test]
fn cat_resolves_and_prints_plain_json() {
    let sandbox = Sandbox::new().with("text.avsc", r#""string""#);
    sandbox.pipe(r#"{"note": "a", "id": 1}"#, "write row.avsc rows.avro").text();
    assert_eq!(sandbox.run("cat rows.avro --plain").json(), json!({"id": 1, "note": "a"}));
    assert_eq!(sandbox.run("cat rows.avro --reader next.avsc").json(), json!({"id": 1.0, "tag": "new"}));
    sandbox.run("cat rows.avro --reader text.avsc").fails(1, "cannot be read as string");
}

#[test]
fn lines_as_people_save_them_read_like_clean_ones() {
    let (sandbox, clean) = (Sandbox::new(), rows(3));
    let forms = [
        clean.replace('\n', "\r\n"),
        clean.replace('\n', "\r"),
        clean.replace('\n', "\n\n \t\n// a remark\n"),
        format!("\u{feff}{clean}"),
        clean.trim_end().to_owned(),
    ];
    let binary = sandbox.pipe(&clean, "encode row.avsc").bytes();
    for form in forms {
        sandbox.pipe(&form, "write row.avsc rows.avro").text();
        assert_eq!(sandbox.run("cat rows.avro").text(), clean, "{form:?}");
        assert_eq!(sandbox.pipe(&form, "encode row.avsc").bytes(), binary, "{form:?}");
    }
}

#[test]
fn write_names_the_first_bad_line() {
    let sandbox = Sandbox::new();
    let faults: [(&[u8], &str); 4] = [
        (br#"{"id": "x"}"#, "column 8: id: expected long"),
        (br#"{"id": 1},"#, "column 10: expected a value"),
        (br#"{"id": 1,"#, "column 10: expected a key in double quotes, found the end of the text; each record must"),
        (b"{\"note\": \"\xe9\"}", "column 11: the text is not UTF-8"),
    ];
    let (good, later) = (rows(30_000), rows(25_000) + "oops\n");
    for (line, words) in faults {
        let input = [good.as_bytes(), b"\n", line, b"\n", later.as_bytes()].concat();
        sandbox.pipe(input, "write row.avsc rows.avro").fails(1, &format!("<stdin>: line 30002, {words}"));
        assert!(!sandbox.path("rows.avro").exists());
    }
}

#[test]
fn cat_prints_what_comes_before_the_damage() {
    let sandbox = Sandbox::new();
    let file = sandbox.pipe(rows(MANY), "write row.avsc - --codec snappy").bytes();
    let mut reader = FileReader::new(&file[..]).unwrap();
    let blocks: Vec<_> = std::iter::from_fn(|| reader.next_block().unwrap()).collect();
    let (good, offset) = (rows(blocks[..9].iter().map(|block| block.count()).sum()), blocks[9].offset() as usize);
    let mut flipped = file.clone();
    flipped[offset + 100] ^= 0xff;

    let sandbox = sandbox.with("cut.avro", &file[..offset + 100]).with("flipped.avro", flipped);
    for name in ["cut.avro", "flipped.avro"] {
        assert!(sandbox.run(&format!("cat {name}")).fails(1, &format!("{name}: the block at byte {offset}")) == good);
    }
    assert!(sandbox.run("info cut.avro").fails(1, &format!("byte {offset}")).contains(r#""blocks": 9,"#));
}

#[test]
fn cat_names_a_file_that_it_cannot_read() {
    let sandbox = Sandbox::new();
    sandbox.pipe(rows(2), "write row.avsc rows.avro").text();
    assert_eq!(sandbox.run("cat rows.avro absent.avro rows.avro").fails(1, "absent.avro: "), rows(2));
    sandbox.run("cat row.avsc").fails(1, "row.avsc: the header at byte 0: not an Avro container file");
    sandbox.run("cat .").fails(1, "it is a folder");
}

#[test]
fn the_limit_on_a_block_is_an_option() {
    let sandbox = Sandbox::new().with("text.avsc", r#""string""#);
    sandbox.pipe("\"abc\"", "write text.avsc text.avro --max-block-size 4").text();
    assert_eq!(sandbox.run("cat text.avro --max-block-size 4").text(), "\"abc\"\n");
    sandbox.run("cat text.avro --max-block-size 3").fails(1, "max_block_size (3 bytes)");
    sandbox.pipe("\"abc\"", "write text.avsc text.avro --max-block-size 3").fails(1, "line 1");
    sandbox.pipe(" ".repeat(3 << 20), "write text.avsc text.avro --max-block-size 3").fails(1, "as long as");
}

#[test]
fn a_few_bytes_may_stand_for_more_than_a_buffer() {
    let default = "x".repeat(100_000);
    let field = json!({"name": "text", "type": "string", "default": default});
    let schema = json!({"type": "record", "name": "Long", "fields": [field]});
    let sandbox = Sandbox::new().with("long.avsc", schema.to_string());
    sandbox.pipe("{}\n".repeat(50), "write long.avsc long.avro --codec zstandard").text();
    assert!(sandbox.run("cat long.avro").text() == format!("{{\"text\":\"{default}\"}}\n").repeat(50));
}

#[test]
fn info_tells_all_and_escapes_control_characters() {
    let schema = r#"{"type": "enum", "name": "E\u001b", "doc": "\u009b2J", "symbols": ["\u0007\u202e"]}"#;
    let options = WriteOptions::default().codec(Codec::Deflate).metadata("by\x1b", "me\x07").metadata("raw", [0xff, 0]);
    let mut file = options.block_size(2).create(Vec::new(), &Schema::parse_writer(schema).unwrap()).unwrap();
    (0..5).for_each(|_| file.write_encoded(&[0]).unwrap());
    let (sandbox, file) = (Sandbox::new(), file.finish().unwrap());

    let expected = json!({
        "schema": serde_json::from_str::<serde_json::Value>(schema).unwrap(),
        "codec": "deflate",
        "metadata": {"by\x1b": "me\x07", "raw": {"hex": "ff00"}},
        "blocks": 3,
        "records": 5,
    });
    assert_eq!(sandbox.pipe(&file, "info -").json(), expected);
    assert_printable(&sandbox.pipe(&file, "info -").text());
    assert_printable(&sandbox.pipe(&file, "cat -").text());
    sandbox.pipe(&file, "cat - --reader row.avsc").fails(1, r"E\u{1b}");
}

#[test]
fn cat_prints_a_block_while_its_pipe_stays_open() {
    let sandbox = Sandbox::new();
    let file = sandbox.pipe(rows(1), "write row.avsc -").bytes();
    let mut cat = Running(sandbox.command("cat -").spawn().unwrap());
    cat.0.stdin.as_mut().unwrap().write_all(&file).unwrap();
    let line = BufReader::new(cat.0.stdout.take().unwrap()).lines().next().unwrap().unwrap();
    assert_eq!(line + "\n", rows(1));
}
