//! Each limit on each route that walks a schema, and schemas that are made to be costly.

use avro_core::binary::{Reader, Writer};
use avro_core::json::{Codec, Style};
use avro_core::random::Generator;
use avro_core::resolve::incompatibilities;
use avro_core::{DecodeError, DecodeErrorKind, Encode, Limits, Resolver, Schema, SortOrder, Value};
use avro_tests::schemas::{array, map, record, schema, symbols};

/// What each route makes of a datum: skipping, a value, JSON, resolving to `changed`, and sort order if there is one.
fn routes(of: &Schema, changed: &Schema, bytes: &[u8], limits: Limits) -> Vec<Result<(), DecodeError>> {
    let reader = || Reader::new(bytes).with_limits(limits);
    let mut outcomes = vec![
        of.skip(&mut reader()),
        Value::read(of, &mut reader()).map(drop),
        Codec::new(of, Style::Avro).print(&mut reader(), &mut String::new()),
        Resolver::new(of, changed).unwrap().resolve(&mut reader(), &mut Writer::new()),
    ];
    outcomes.extend(SortOrder::new(of).map(|order| order.compare_next(&mut reader(), &mut reader()).map(drop)));
    outcomes
}

fn assert_accepted(outcomes: Vec<Result<(), DecodeError>>) {
    assert!(outcomes.iter().all(Result::is_ok), "{outcomes:?}");
}

fn assert_refused(outcomes: Vec<Result<(), DecodeError>>, setting: &str) {
    for (route, outcome) in outcomes.into_iter().enumerate() {
        let error = outcome.err().unwrap_or_else(|| panic!("route {route} passed {setting}"));
        assert!(error.kind() == DecodeErrorKind::Limit && error.to_string().contains(setting), "{route}: {error}");
    }
}

fn on_a_small_stack(test: impl FnOnce() + Send) {
    let thread = std::thread::Builder::new().stack_size(2 << 20);
    std::thread::scope(|scope| thread.spawn_scoped(scope, test).unwrap().join().unwrap());
}

/// A union of the records `R0` to `R{last}`. `R0` has one field of type `first`, and each other has `fields` of the one before.
fn tower(first: &str, fields: &[&str], last: usize) -> String {
    let level = |level: usize| {
        let below = format!("'R{}'", level - 1);
        record(&format!("R{level}"), &fields.iter().map(|&field| (field, &*below)).collect::<Vec<_>>())
    };
    let levels: Vec<_> = [record("R0", &[("a", first)])].into_iter().chain((1..=last).map(level)).collect();
    format!("[{}]", levels.join(","))
}

fn top_of(tower: &str) -> Schema {
    let union = schema(tower);
    union.at(union.node().kind.children().last().unwrap())
}

#[test]
fn the_deepest_datum_fits_a_small_stack_and_one_more_level_is_refused() {
    on_a_small_stack(|| {
        for (collection, key) in [(array as fn(&str) -> String, &[][..]), (map, &[0][..])] {
            let next = format!("['null', {}]", collection("['null', 'Node']"));
            let node = schema(&record("Node", &[("id", "'int'"), ("next", &next)]));
            let moved = schema(&record("Node", &[("next", &next), ("id", "'double'")]));
            let nested = |records: usize| {
                let opening = [&[0, 2, 2], key, &[2]].concat().repeat(records - 1);
                [opening, vec![0, 2, 0], vec![0; records - 1]].concat()
            };
            assert_accepted(routes(&node, &moved, &nested(256), Limits::default()));
            assert_refused(routes(&node, &moved, &nested(257), Limits::default()), "max_depth (256)");

            let value = Value::decode(&node, &nested(256)).unwrap();
            assert!(value.clone() == value && format!("{value:?}").len() > 256);
            assert_eq!(value.encode(&node).unwrap(), nested(256));
            let resolved: Value = Resolver::new(&node, &moved).unwrap().decode(&nested(256)).unwrap();
            assert_eq!(resolved.encode(&moved), value.encode(&moved));
            for style in [Style::Avro, Style::Plain] {
                let json = Codec::new(&moved, style).encode(&resolved).unwrap().replace("0.0", "0");
                assert_eq!(Codec::new(&node, style).to_binary(&json).unwrap(), nested(256));
                let shallower = Codec::new(&node, style).with_limits(Limits::default().max_depth(255));
                assert!(shallower.to_binary(&json).unwrap_err().cause().contains("max_depth (255)"));
            }
        }
    });
}

#[test]
fn json_may_wrap_every_level_of_the_deepest_datum() {
    let node = record("Node", &[("next", &format!("[{}]", array("['int', 'Node']")))]);
    let bytes = [[0].to_vec(), [0, 2, 2].repeat(255), vec![0, 2, 0, 14], vec![0; 256]].concat();
    let codec = Codec::new(&schema(&format!("[{node}]")), Style::Avro);
    on_a_small_stack(|| assert_eq!(codec.to_binary(&codec.to_json(&bytes).unwrap()).unwrap(), bytes));
}

#[test]
fn arrays_count_towards_their_own_depth() {
    let nested = |items| schema(&array(&array(&array(items))));
    let (ints, floats, bytes) = (nested("'int'"), nested("'float'"), vec![vec![vec![1]]].encode());
    assert_accepted(routes(&ints, &floats, &bytes, Limits::default().max_depth(3)));
    assert_refused(routes(&ints, &floats, &bytes, Limits::default().max_depth(2)), "max_depth (2)");
    let parse =
        |depth| Codec::new(&ints, Style::Avro).with_limits(Limits::default().max_depth(depth)).to_binary("[[[1]]]");
    assert!(parse(3).is_ok() && parse(2).is_err());
}

#[test]
fn items_that_take_no_bytes_are_counted() {
    let (nulls, wrapped) = (schema(&array("'null'")), schema(&array("['null']")));
    let limits = Limits::default().max_empty_items(10);
    assert_accepted(routes(&nulls, &wrapped, &vec![(); 12].encode(), limits));
    assert_refused(routes(&nulls, &wrapped, &vec![(); 13].encode(), limits), "max_empty_items (10)");
    assert_refused(routes(&nulls, &wrapped, &(1_i64 << 40).encode(), Limits::default()), "max_empty_items");
}

#[test]
fn fields_that_take_no_bytes_are_counted_even_when_dropped() {
    let names: Vec<_> = (0..1000).map(|field| format!("f{field}")).collect();
    let wide = schema(&array(&record("R", &names.iter().map(|name| (&**name, "'null'")).collect::<Vec<_>>())));
    let outcomes = routes(&wide, &schema(&array(&record("R", &[]))), &vec![(); 100_000].encode(), Limits::default());
    assert_refused(outcomes, "max_empty_items");
}

#[test]
fn records_that_double_at_each_level_are_refused() {
    let (doubling, changed) = (top_of(&tower("'null'", &["a", "b"], 80)), top_of(&tower("['null']", &["b", "a"], 80)));
    assert_refused(routes(&doubling, &changed, &[], Limits::default().max_empty_items(10_000)), "max_empty_items");
    assert_eq!(incompatibilities(&doubling, &changed), []);
    assert!(Generator::new(0).bytes(&doubling).unwrap_err().to_string().contains("has only huge data"));
}

#[test]
fn inserted_defaults_count_against_memory() {
    let with_default =
        schema(&array(&record("R", &[("text", &format!("'string', 'default': '{}'", "x".repeat(998)))])));
    let resolver = Resolver::new(&schema(&array(&record("R", &[]))), &with_default).unwrap();
    let resolve = |max_memory| {
        let limits = Limits::default().max_memory(max_memory);
        vec![resolver.resolve(&mut Reader::new(&vec![(); 10].encode()).with_limits(limits), &mut Writer::new())]
    };
    // Each item is a default of 1,000 bytes, in a record that counts as 8.
    assert_accepted(resolve(10_080));
    assert_refused(resolve(10_079), "max_memory (10079 bytes)");

    let codec =
        |max_memory| Codec::new(&with_default, Style::Avro).with_limits(Limits::default().max_memory(max_memory));
    assert!(codec(2000).to_binary("[{}, {}]").is_ok());
    assert!(codec(1999).to_binary("[{}, {}]").unwrap_err().cause().contains("max_memory (1999 bytes)"));
}

#[test]
fn long_names_count_against_memory_in_json() {
    let of = schema(&array(&symbols("E", &format!("['{}']", "A".repeat(998)))));
    let print = |max_memory| {
        Codec::new(&of, Style::Avro).with_limits(Limits::default().max_memory(max_memory)).to_json(&[4, 0, 0, 0])
    };
    assert_eq!(print(2000).unwrap().len(), 2003);
    assert_refused(vec![print(1999).map(drop)], "max_memory");
}

#[test]
fn a_long_chain_of_named_types_needs_no_stack() {
    let chain = |first| top_of(&tower(first, &["a"], 10_000));
    let (ints, floats) = (chain("'int'"), chain("'float'"));
    on_a_small_stack(|| {
        assert_refused(routes(&ints, &floats, &[0], Limits::default()), "max_depth");
        let [reason] = &incompatibilities(&floats, &ints)[..] else { panic!("there is one reason") };
        assert_eq!(reason.path(), format!("…{}", ".a".repeat(32)));
        assert!(Generator::new(0).bytes(&ints).unwrap_err().to_string().contains("max_depth"));
    });
}

/// A union of `count` records of one short name, in as many namespaces.
fn namesakes(count: usize) -> Schema {
    schema(&format!("[{}]", (0..count).map(|n| record(&format!("n{n}.R"), &[])).collect::<Vec<_>>().join(",")))
}

#[test]
fn a_pair_that_is_costly_to_resolve_is_refused() {
    let names: Vec<_> = (0..2046).map(|field| format!("f{field}")).collect();
    let wide = schema(&record("R", &names.iter().map(|name| (&**name, "'int', 'default': 0")).collect::<Vec<_>>()));
    // The root is one comparison, and each branch is 2,047.
    assert!(Resolver::new(&namesakes(1024), &wide).unwrap().memory_size() > 1024 * 2046);
    let error = Resolver::new(&namesakes(1025), &wide).unwrap_err();
    assert_eq!(error.to_string(), "resolving these schemas takes more than the fixed limit of 2097152 comparisons");
}

#[test]
fn wide_unions_are_matched_without_comparing_each_branch_with_each() {
    let union = |namespace: &str, order: &mut dyn Iterator<Item = usize>| {
        schema(&format!("[{}]", order.map(|n| record(&format!("{namespace}.R{n}"), &[])).collect::<Vec<_>>().join(",")))
    };
    let resolver = Resolver::new(&union("old", &mut (0..10_000)), &union("new", &mut (0..10_000).rev())).unwrap();
    let value: Value = resolver.decode(&7777.encode()).unwrap();
    assert_eq!(value.as_record().unwrap().name().unwrap().full(), "new.R7777");
}
