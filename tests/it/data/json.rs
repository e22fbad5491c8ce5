use avro_core::binary::Writer;
use avro_core::json::{Codec, Style};
use avro_core::random::Generator;
use avro_core::syntax::Scanner;
use avro_core::{Encode, HasSchema};
use avro_tests::random::RandomSchema;
use avro_tests::schemas::{array, decimal, fixed, logical, map, record, schema, symbols};
use avro_tests::v2;

/// Parses JSON in one style and prints it in Avro's, or gives the error. Single quotes stand for double ones.
fn reprinted(style: Style, of: &str, json: &str) -> String {
    match Codec::new(&schema(of), style).to_binary(&json.replace('\'', "\"")) {
        Ok(bytes) => Codec::new(&schema(of), Style::Avro).to_json(&bytes).unwrap().replace('"', "'"),
        Err(error) => error.to_string(),
    }
}

fn avro(of: &str, json: &str) -> String {
    reprinted(Style::Avro, of, json)
}

fn plain(of: &str, json: &str) -> String {
    reprinted(Style::Plain, of, json)
}

#[test]
fn random_data_survives_the_json_encoding_with_its_keys_in_any_order() {
    for seed in 0..500 {
        let schema = RandomSchema::new(seed).schema();
        let (codec, bytes) = (Codec::new(&schema, Style::Avro), Generator::awkward(seed).bytes(&schema).unwrap());
        let json = codec.to_json(&bytes).unwrap();
        assert!(!json.contains(char::is_control), "seed {seed}");
        assert_eq!(codec.to_binary(&json).unwrap(), bytes, "seed {seed}");

        // serde_json sorts the keys.
        let sorted = format!("{:#}", serde_json::from_str::<serde_json::Value>(&json).unwrap());
        assert_eq!(codec.decode(&sorted).ok(), avro_core::Value::decode(&schema, &bytes).ok(), "seed {seed}");
    }
}

#[test]
fn plain_json_reads_back_as_the_same_text_or_is_refused_as_ambiguous() {
    let mut same = 0;
    for seed in 0..500 {
        let schema = RandomSchema::new(seed).schema();
        let codec = Codec::new(&schema, Style::Plain);
        let json = codec.to_json(&Generator::new(seed).bytes(&schema).unwrap()).unwrap();
        match codec.to_binary(&json) {
            Ok(bytes) => {
                same += 1;
                assert_eq!(codec.to_json(&bytes).unwrap(), json, "seed {seed}");
            }
            Err(error) => assert!(error.cause().contains("fits both"), "seed {seed}: {error}"),
        }
    }
    assert!(same > 400, "only {same} were read back");
}

#[test]
fn numbers_are_exact() {
    let longs = "[-9223372036854775808,9223372036854775807,9007199254740993]";
    assert_eq!(avro(&array("'long'"), longs), longs);
    assert_eq!(avro(&array("'int'"), "[2.0, 1e3, -0]"), "[2,1000,0]");
    assert_eq!(avro(&array("'float'"), "[0.1, 3, NaN, '-Infinity', -0.0]"), "[0.1,3.0,'NaN','-Infinity',-0.0]");
    for (of, json) in [("'int'", "2147483648"), ("'long'", "9223372036854775808"), ("'float'", "1e39")] {
        assert!(avro(of, json).contains("is out of range for"), "{json}");
    }
    let whole = "[1e18, 9007199254740993.0, 1.000000000000000000]";
    assert_eq!(avro(&array("'long'"), whole), "[1000000000000000000,9007199254740993,1]");
    for json in ["1.5", "1e-400", "NaN", "4503599627370496.5", "'1'"] {
        assert!(avro("'long'", json).starts_with("expected long, found the"), "{json}");
    }
}

#[test]
fn bytes_are_code_points_and_controls_stay_escaped() {
    let bytes = Codec::new(&schema("'bytes'"), Style::Plain).to_json(b"\x0c\x00\"\x7f\x9b\xe9a").unwrap();
    assert_eq!(bytes, r#""\u0000\"\u007f\u009béa""#);
    let text = Codec::new(&schema("'string'"), Style::Plain).to_json(&"\u{1b}[2J\u{9b}語".encode()).unwrap();
    assert_eq!(text, r#""\u001b[2J\u009b語""#);
    assert!(avro("'bytes'", "'€'").starts_with("expected bytes as code points up to U+00FF, found U+20AC"));
    assert!(avro(&fixed("F", 2), "'é'").starts_with("expected fixed `F` of 2 bytes, found 1 bytes"));
}

#[test]
fn exactly_the_unprintable_characters_are_escaped() {
    let codec = Codec::new(&schema("'string'"), Style::Avro);
    for character in ('\0'..='\u{3000}').filter(|character| !matches!(character, '"' | '\\')) {
        let json = codec.to_json(&format!("é{character}é").encode()).unwrap();
        assert_eq!(json.contains('\\'), avro_core::syntax::is_unprintable(character), "{character:?}");
    }
}

#[test]
fn counts_of_every_width_are_written_before_their_items() {
    for count in [0, 1, 63, 64, 8191, 8192] {
        let items = vec![vec![7_i32; count]; 2];
        let codec = Codec::new(&schema(&array(&array("'int'"))), Style::Avro);
        assert_eq!(codec.to_binary(&format!("{items:?}")).unwrap(), items.encode(), "{count}");
    }
}

#[test]
fn a_bare_value_takes_the_one_branch_that_fits() {
    let (cat, dog) =
        (record("pets.Cat", &[("name", "'string'")]), record("Dog", &[("name", "'string'"), ("age", "'int'")]));
    let (pets, suit) = (format!("['null', {cat}, {dog}]"), symbols("Suit", "['CLUB']"));
    for (of, json, expected) in [
        ("['null', 'string']", "'a'", "{'string':'a'}"),
        ("['double', 'long']", "1", "{'long':1}"),
        ("['double', 'long']", "1.0", "{'double':1.0}"),
        ("['int', 'long']", "4294967296", "{'long':4294967296}"),
        ("['double', 'string']", "'NaN'", "{'string':'NaN'}"),
        (&format!("['int', {}]", array("'int'")), "[1]", "{'array':[1]}"),
        (&format!("[{suit}, 'string']"), "'x'", "{'string':'x'}"),
        (&pets, "{'name': 'a'}", "{'pets.Cat':{'name':'a'}}"),
        (&pets, "{'name': 'a', 'age': 1}", "{'Dog':{'name':'a','age':1}}"),
        (&pets, "{'Cat': {'name': 'a'}}", "{'pets.Cat':{'name':'a'}}"),
        (&pets, "{'null': null}", "null"),
    ] {
        assert_eq!([avro(of, json), plain(of, json)], [expected; 2], "{json} as {of}");
    }
    assert!(avro("['int', 'long']", "1").starts_with("the number `1` fits both `int` and `long`"));
    assert_eq!([plain("['long', 'int']", "1"), plain("['float', 'double']", "1")], ["{'int':1}", "{'double':1.0}"]);
    assert!(plain(&format!("[{suit}, 'string']"), "'CLUB'").contains("fits both `Suit` and `string`"));
    assert!(avro(&pets, "{'Dgo': {}}").starts_with("unknown branch `Dgo`; did you mean `Dog`?"));
    assert!(avro("['int', 'string']", "{'int': 1, 'string': 'a'}").contains("has no other key"));
    assert!(avro("['int', 'string']", "null").starts_with("found null, which fits no branch of union [int, string]"));
}

#[test]
fn a_key_that_names_a_branch_is_data_in_plain_json() {
    let nullable = format!("['null', {}]", map("'int'"));
    assert_eq!(plain(&nullable, "{'map': 1, 'null': 2}"), "{'map':{'map':1,'null':2}}");
    assert_eq!(avro(&nullable, "{'map': {'a': 1}}"), "{'map':{'a':1}}");
    assert_eq!(avro(&nullable, "{'a': 1}"), "{'map':{'a':1}}");
}

#[test]
fn logical_types_are_text_in_plain_json() {
    let fields = [("at", &*format!("['null', {}]", logical("long", "timestamp-millis"))), ("price", &decimal(4, 2))];
    let sale = record("Sale", &fields);
    let codec = Codec::new(&schema(&sale), Style::Plain);
    let bytes = codec.to_binary(r#"{"at": "1970-01-01T01:00:01+01:00", "price": 1.25}"#).unwrap();
    assert_eq!(bytes, [2, 0xd0, 0x0f, 2, 125]);
    assert_eq!(codec.to_json(&bytes).unwrap(), r#"{"at":"1970-01-01T00:00:01.000Z","price":"1.25"}"#);
    assert_eq!(avro(&sale, "{'at': {'long': 1000}, 'price': '1'}"), "{'at':{'long':1000},'price':'1'}");
    assert!(plain(&sale, "{'at': null, 'price': '1.255'}").starts_with("price: "));
    let outside_the_day = Codec::new(&schema(&logical("int", "time-millis")), Style::Plain).to_json(&[1]);
    assert_eq!(outside_the_day.unwrap(), "-1");
}

#[test]
fn errors_give_the_path_the_place_and_a_hint() {
    let item = record("Item", &[("sku", "'string'"), ("count", "'int', 'default': 1")]);
    let order =
        record("Order", &[("items", &array(&item)), ("state", &(symbols("S", "['PAID']") + ", 'default': 'PAID'"))]);
    assert_eq!(avro(&order, "{'items': [{'sku': 'a'}]}"), "{'items':[{'sku':'a','count':1}],'state':'PAID'}");
    for (json, expected) in [
        ("{'items': [\n{'sku': 1}]}", "items[0].sku: expected string, found the number `1` (at line 2, column 9)"),
        ("{'items': [{'cuont': 1}]}", "items[0]: unknown field `cuont`; did you mean `count`? (at line 1, column 20)"),
        ("{'z': 1}", "unknown field `z`; expected one of: items, state (at line 1, column 5)"),
        ("{'items': [{}]}", "items[0]: the field `sku` is missing, and has no default (at line 1, column 13)"),
        ("{'items': [], 'items': []}", "the field `items` is given twice (at line 1, column 22)"),
        ("{'state': 'paid'}", "state: unknown symbol `paid`; did you mean `PAID`? (at line 1, column 11)"),
        ("{'items': {}}", "items: expected array, found an object (at line 1, column 11)"),
        ("{'items': []} 1", "expected the end of the text, found `1` (at line 1, column 15)"),
    ] {
        assert_eq!(avro(&order, json), expected);
    }
}

#[test]
fn a_failure_leaves_earlier_output_alone() {
    let (codec, mut writer) = (Codec::new(&schema(&array("'int'")), Style::Avro), Writer::new());
    let mut scanner = Scanner::new("\u{feff}[1] // one\r\n\r\n[2, null]");
    codec.scan(&mut scanner, &mut writer).unwrap();
    assert_eq!(codec.scan(&mut scanner, &mut writer).unwrap_err().position().unwrap().line, 3);
    assert_eq!(writer.into_vec(), [2, 2, 0]);

    let mut json = "kept".to_owned();
    codec.print(&mut avro_core::binary::Reader::new(&[4, 2]), &mut json).unwrap_err();
    assert_eq!(json, "kept");
}

#[test]
fn generated_types_go_to_and_from_json() {
    let codec = Codec::new(v2::Item::schema(), Style::Plain);
    let item: v2::Item = codec.decode(r#"{"qty": 3, "name": "bolt"}"#).unwrap();
    assert_eq!(codec.encode(&item).unwrap(), r#"{"name":"bolt","qty":3,"note":""}"#);
}

#[test]
fn a_decimal_past_its_precision_prints_as_its_number_and_is_not_read_back_as_another() {
    let codec = Codec::new(&schema(&decimal(2, 0)), Style::Plain);
    let json = codec.to_json(&b"12"[..].encode()).unwrap();
    assert_eq!(json, r#""12594""#);
    assert!(codec.to_binary(&json).unwrap_err().cause().contains("precision of 2"));
}
