use avro_core::json::{Codec, Style};
use avro_core::random::Generator;
use avro_tests::schemas::{array, decimal, logical, record, schema, symbols};

#[test]
fn recursive_types_end_soon() {
    let pair = record("Pair", &[("a", "'Tree'"), ("b", "'Tree'"), ("c", &array("'Tree'"))]);
    let (tree, mut generator) = (schema(&record("Tree", &[("node", &format!("[{pair}, 'int']"))])), Generator::new(1));
    let sizes: Vec<_> = (0..200).map(|_| generator.bytes(&tree).unwrap().len()).collect();
    assert!((50..1000).contains(sizes.iter().max().unwrap()), "{sizes:?}");
}

#[test]
fn a_type_with_no_datum_is_avoided_or_refused() {
    let endless = record("Loop", &[("next", "'Loop'")]);
    assert_eq!(
        Generator::new(0).bytes(&schema(&endless)).unwrap_err().to_string(),
        "record `Loop` has no finite datum"
    );
    let avoidable = schema(&format!("[{endless}, {}, {}]", symbols("E", "[]"), array("'Loop'")));
    assert!((0..20).all(|seed| Generator::new(seed).bytes(&avoidable).unwrap() == [4, 0]));
}

#[test]
fn logical_types_get_plausible_values() {
    for seed in 0..50 {
        let text = |of: &str| {
            let json = Codec::new(&schema(of), Style::Plain).to_json(&Generator::new(seed).bytes(&schema(of)).unwrap());
            json.unwrap().replace('"', "")
        };
        assert!(("2000".."2040").contains(&&text(&logical("long", "timestamp-nanos"))[..4]));
        assert!(("2000".."2040").contains(&&text(&logical("int", "date"))[..4]));
        assert_eq!(&text(&logical("long", "time-micros"))[2..3], ":");
        assert_eq!(&text(&logical("string", "uuid"))[13..15], "-4");
        assert!((0.0..10.0).contains(&text(&decimal(3, 2)).parse::<f64>().unwrap()));
    }
}
