//! Reading and printing IDL.

use avro_core::schema::Parser;
use avro_core::syntax::is_unprintable;
use avro_ipc::{Loader, Protocol};
use avro_tests::random::RandomSchema;
use serde_json::json;

use super::{assert_refused, mutations};

/// In the layout of the printer.
const SAMPLE: &str = r#"/**
 * Two
 *
 * paragraphs.
 */
@namespace("shop")
@version("1.0")
protocol Every-Thing {
  /** One line. */
  @aliases(["Old", "x.Older"])
  enum Size { S, `null`, L } = L;

  @namespace("other")
  @logicalType("duration")
  fixed Span(12);

  record Item {
    /** A field. */
    Size @order("descending") @aliases(["was"]) @tag([1, {"k": null}]) size = "S";
    other.Span? span = null;
    string? label = "none";
    union { int, null } plain;
    union { null, array<Item?> } parts = null;
    @java-class("Sorted") map<@logicalType("timestamp-micros") long> times = {};
    decimal(9, 2) price;
    @unit("day") date? `date`;
    double ratio = -Infinity;
    union {  } never;
  }

  error Gone {}

  /** A message. */
  @idempotent(true)
  Item? find(uuid id, local_timestamp_ms since = 0) throws Gone;

  (@logicalType("time-micros") long) now();

  void `import`(
    /** A parameter. */
    time_ms at
  ) oneway;
}
"#;

fn member(declarations: &str, pointer: &str) -> serde_json::Value {
    let protocol = Protocol::parse_idl(&format!("protocol P {{ {declarations} }}")).unwrap();
    serde_json::from_str::<serde_json::Value>(protocol.text()).unwrap().pointer(pointer).cloned().unwrap_or_default()
}

#[track_caller]
fn assert_reads_back(protocol: &Protocol) {
    let idl = protocol.to_idl();
    assert!(!idl.contains(|character| character != '\n' && is_unprintable(character)), "{idl:?}");
    let loaded = Loader::new().parser(Parser::new().lenient()).load_text("printed.avdl", &idl).unwrap();
    assert_eq!(loaded.protocols()[0].text(), protocol.to_json(), "{idl}");
}

#[test]
fn idl_cases() {
    for case in avro_tests::cases::with_op("idl") {
        let parsed = Protocol::parse_idl(case["text"].as_str().unwrap());
        assert_eq!(parsed.is_err(), case["error"] == true, "{}", case["id"]);
        if let Ok(protocol) = parsed {
            assert_eq!(protocol.types(), Protocol::parse(&case["expect"].to_string()).unwrap().types());
        }
    }
}

#[test]
fn prints_what_it_read() {
    assert_eq!(Protocol::parse_idl(SAMPLE).unwrap().to_idl(), SAMPLE);
}

#[test]
fn reads_text_as_people_save_it() {
    let saved = format!("\u{feff}/**/ // first\n\n{SAMPLE}// no line end\n\u{1a}junk").replace('\n', "\r\n");
    assert_eq!(Protocol::parse_idl(&saved).unwrap().to_idl(), SAMPLE);
}

#[test]
fn literals_are_javas() {
    for (literal, expected) in [
        ("0x1F", json!(31)),
        ("-010", json!(-8)),
        ("9223372036854775807L", json!(i64::MAX)),
        ("0xFD", json!(253)),
        ("1f", json!(1.0)),
        ("+.5e-1d", json!(0.05)),
        ("2.", json!(2.0)),
        ("0x1.8p1", json!(3.0)),
        (r#""\'\101\0\477\u00e9\ud83d\ude00\b\f""#, json!("'A\0'7é😀\u{8}\u{c}")),
    ] {
        assert_eq!(member(&format!("@v({literal}) fixed F(1);"), "/types/0/v"), expected, "{literal}");
    }
}

#[test]
fn doc_comments_lose_their_margins() {
    for (comment, expected) in [
        ("/***/", json!("")),
        ("/**/", json!(null)),
        ("/** old */ /** new */ /* plain */", json!("new")),
        ("/**\n   * a\n   *   b\n   */", json!("a\n  b")),
        ("/**\n ** a\n ** b\n */", json!("a\nb")),
        ("/** a\n     b\n   c */", json!("a\n  b\nc")),
        ("/** a\n * b */", json!("a\n* b")),
    ] {
        assert_eq!(member(&format!("{comment} record R {{}}"), "/types/0/doc"), expected, "{comment}");
    }
}

#[test]
fn fields_may_share_a_type() {
    let expected = json!([
        {"name": "a", "type": ["null", "int"], "doc": "both"},
        {"name": "b", "type": ["int", "null"], "doc": "own", "default": 1},
    ]);
    assert_eq!(member("record R { /** both */ int? a, /** own */ b = 1; }", "/types/0/fields"), expected);
}

#[test]
fn a_keyword_may_be_a_name() {
    let declarations = "record record { map map; } enum map { enum } record protocol(record void);";
    let expected = json!({"request": [{"name": "void", "type": "record"}], "response": "record"});
    assert_eq!(member(declarations, "/messages/protocol"), expected);
}

#[test]
fn a_thrown_record_becomes_an_error() {
    assert_eq!(member("void m() throws R; record R {}", "/types/0/type"), "error");
}

#[test]
fn an_error_underlines_the_source() {
    let error = Protocol::parse_idl("protocol P {\n  record R {\n    strng name;\n  }\n}").unwrap_err();
    let expected =
        "unknown type `strng`; did you mean `string`?\n --> <idl>:3:5\n  |\n3 |     strng name;\n  |     ^^^^^";
    assert_eq!(error.to_string(), expected);

    let error = Protocol::parse_idl("protocol P {\n  int f()\n  int g();\n}").unwrap_err();
    assert_eq!(error.to_string(), "expected `;`, found `int`\n --> <idl>:2:10\n  |\n2 |   int f()\n  |          ^");
}

#[test]
fn faults_are_named() {
    for (declarations, reason) in [
        ("record R { int a = \"x\"; }", "expected int, found \"x\""),
        ("record R { int a; long a; }", "`a` is declared twice"),
        ("record R { array<int>? a; }", "write `union { null, ... }`"),
        ("record R { union { int?, long } a; }", "a union cannot be a branch"),
        ("record R { decimal(2, 3) a; }", "a scale from 0 to the precision"),
        ("record R { int a = 09; }", "expected a JSON value"),
        ("record R { string a = \"\\q\"; }", "unknown escape"),
        ("record R { int a;", "expected a declaration or `}`, found the end of the text"),
        ("enum E { A B }", "expected `,` or `}`, found `B`"),
        ("enum E { A } = B;", "not a symbol"),
        ("@size(2) fixed F(1);", "`@size` is reserved"),
        ("@namespace(1) fixed F(1);", "expected a namespace"),
        ("int f() oneway;", "is one-way"),
        ("enum E { A } void f() throws E;", "not an error type"),
        ("import idl \"other.avdl\";", "`Loader`"),
        ("/* open", "never closed"),
        ("} protocol Q {", "expected the end of the text"),
    ] {
        assert_refused(Protocol::parse_idl(&format!("protocol P {{ {declarations} }}")), reason);
    }
}

#[test]
fn a_peers_text_stays_text() {
    let pieces =
        ["*/", "/*", "*", "`", "\\", "\"", "\n", "\r", " ", "\t", "\u{1b}", "\u{202e}", ".", "-", "int", "é", "} x"];
    let mut rng = fastrand::Rng::with_seed(2);
    for _ in 0..1_000 {
        let mut text = || (0..rng.usize(..5)).map(|_| pieces[rng.usize(..pieces.len())]).collect::<String>();
        let symbols = json!({"type": "enum", "name": text(), "doc": text(), "symbols": [text()], "aliases": [text()]});
        let field = json!({"name": text(), "doc": text(), "type": symbols, "default": text(), text(): text()});
        let message = json!({"doc": text(), "request": [field], "response": {"type": "int", text(): 1}});
        let peer = json!({"protocol": text(), "namespace": text(), "doc": text(), "messages": {text(): message}});
        assert_reads_back(&Protocol::parse_peer(&peer.to_string()).unwrap());
    }
}

#[test]
fn random_schemas_read_back_the_same() {
    for seed in 0..300 {
        let schema = RandomSchema::with_awkward_names(seed).text();
        let text = format!(r#"{{"protocol": "P", "messages": {{"m": {{"request": [], "response": {schema}}}}}}}"#);
        assert_reads_back(&Protocol::parse(&text).unwrap());
    }
}

#[test]
fn whatever_is_accepted_reads_back_the_same() {
    let accepted = mutations(SAMPLE, 2_000).filter_map(|text| Protocol::parse_idl(&text).ok());
    assert!(accepted.inspect(assert_reads_back).count() > 100);
}
