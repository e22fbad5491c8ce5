//! The JSON syntax under schemas, protocols and data.

use avro_core::syntax::{Json, Position, Scanner};

use super::mutations;

#[test]
fn accepts_and_refuses_what_serde_json_does() {
    let sample =
        r#"{"a": [1, -2.5e+3, 0, true, false, null, []], "é\u00e9\n\"": {"long enough\\": "\ud83d\ude00 😀", "": {}}}"#;
    let mut accepted = 0;
    for text in mutations(sample, 20_000) {
        let theirs = serde_json::from_str::<serde_json::Value>(&text);
        if theirs.as_ref().is_err_and(|error| error.to_string().contains("out of range")) {
            continue;
        }
        let ours = Json::parse(&text).map(|json| serde_json::from_str::<serde_json::Value>(&json.to_string()).unwrap());
        let mut scanner = Scanner::new(&text);
        assert_eq!(scanner.skip().and_then(|()| scanner.finish()).is_ok(), ours.is_ok(), "{text}");
        assert_eq!(ours.is_ok(), theirs.is_ok(), "{text}");
        // serde_json reads `-0` as a float, and Java as an integer.
        if ours.is_ok() && !text.contains("-0") {
            assert_eq!(ours.ok(), theirs.ok(), "{text}");
            accepted += 1;
        }
    }
    assert!(accepted > 1_000);
}

#[test]
fn reads_text_as_people_save_it() {
    let saved = "\u{feff}/* a */\r\n{ // b\r\n \"z\": \"// /*\", \"a\": [NaN, Infinity, -Infinity] }\r\n\r\n// c";
    assert_eq!(Json::parse(saved).unwrap().to_string(), r#"{"z":"// /*","a":["NaN","Infinity","-Infinity"]}"#);
}

#[test]
fn numbers_are_exact() {
    let text = "[-9223372036854775808,9223372036854775807,18446744073709551615,0.1,1.0,5e-324,1e300]";
    assert_eq!(Json::parse(text).unwrap().to_string(), text);
}

#[test]
fn a_fault_has_its_line_and_column() {
    let error = Json::parse("\u{feff}{\r\n  \"é\": tru\r\n}").unwrap_err();
    assert_eq!(error.position(), Position { line: 2, column: 8 });
    assert_eq!(error.to_string(), "expected a boolean, found `tru` at line 2, column 8");
    assert!(Json::parse("\0{\0}").unwrap_err().message().contains("UTF-16"));
}

#[test]
fn nesting_is_limited() {
    for (opening, closing) in [("[", "]"), (r#"{"a":"#, "}")] {
        let nested = |depth: usize| format!("{}0{}", opening.repeat(depth), closing.repeat(depth));
        assert_eq!(Json::parse(&nested(1024)).unwrap().to_string(), nested(1024));
        assert!(Json::parse(&nested(1025)).unwrap_err().is_too_deep());
    }
}

#[test]
fn indents_around_strings() {
    let json = Json::parse(r#"{"a,\"{":[1,{}],"b":"\u001b\u009b"}"#).unwrap();
    assert_eq!(format!("{json:#}"), "{\n  \"a,\\\"{\": [\n    1,\n    {}\n  ],\n  \"b\": \"\\u001b\\u009b\"\n}");
}
