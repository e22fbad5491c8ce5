use avro_core::binary::Writer;
use avro_core::serde::Serde;
use avro_core::single_object::Encoder;
use avro_core::{DecodeErrorKind, Encode, HasSchema, Limits, SchemaStore, StoreError, Value};
use avro_tests::schemas::{array, schema};
use avro_tests::{v1, v2};

#[derive(Debug, PartialEq, serde::Deserialize)]
struct Borrowed<'a> {
    name: &'a str,
    note: &'a str,
}

fn old_item() -> v1::Item {
    v1::Item { name: "bolt".into(), qty: 3 }
}

#[test]
fn one_message_reads_as_each_kind_of_type() {
    let message = Encoder::new(v1::Item::schema()).encode(&old_item()).unwrap();
    let store = SchemaStore::new().with_reader(v2::Item::schema());
    store.register(v1::Item::schema());
    assert_eq!(store.decode_single_object(&message), Ok(old_item()));
    assert_eq!(store.decode_single_object::<v2::Item>(&message).unwrap().note, "");
    assert_eq!(store.decode_single_object::<Value>(&message).unwrap()["note"], Value::from(""));
    let mut scratch = Writer::new();
    let Serde::<Borrowed>(borrowed) = store.decode_single_object_borrowed(&message, &mut scratch).unwrap();
    assert_eq!(borrowed, Borrowed { name: "bolt", note: "" });
}

#[test]
fn each_failure_has_its_own_error() {
    let (store, item) = (SchemaStore::new(), v1::Item::schema());
    let message = Encoder::new(item).encode(&old_item()).unwrap();
    assert_eq!(store.decode_single_object::<Value>(&message), Err(StoreError::UnknownSchema(item.fingerprint())));
    store.register(item);
    assert!(matches!(store.decode_single_object::<v1::Missing>(&message), Err(StoreError::Incompatible(_))));

    let failure = |bytes: &[u8]| match store.decode_single_object::<v2::Item>(bytes) {
        Err(StoreError::Decode(error)) => (error.kind(), error.offset()),
        other => panic!("{other:?}"),
    };
    for len in 0..message.len() {
        assert_eq!(failure(&message[..len]).0, DecodeErrorKind::Truncated);
    }
    assert_eq!(failure(&message[1..]), (DecodeErrorKind::Invalid, 0));
    assert_eq!(failure(&[&message[..], &[0]].concat()), (DecodeErrorKind::Invalid, message.len()));
}

#[test]
fn threads_share_one_resolver_until_the_schema_is_replaced() {
    let store = SchemaStore::new();
    store.insert("items", v1::Item::schema());
    // A resolver holds its schemas, so their address tells it from any other that is alive.
    let resolver = || store.resolver::<v2::Item>(&"items").unwrap();
    let resolvers =
        std::thread::scope(|scope| [(); 4].map(|()| scope.spawn(resolver)).map(|each| each.join().unwrap()));
    store.insert("items", &schema(&v1::Item::schema().to_string()));
    assert!(resolvers.iter().all(|each| std::ptr::eq(each.writer_schema(), resolver().writer_schema())));

    store.insert("items", v2::Item::schema());
    assert!(resolver().is_identity());
    store.remove(&"items").unwrap();
    assert_eq!(store.decode::<Value>(&"items", &[]), Err(StoreError::UnknownSchema("items")));
}

#[test]
fn the_stores_limits_apply() {
    let store = SchemaStore::new().with_limits(Limits::default().max_depth(0));
    store.insert(1, &schema(&array("'int'")));
    assert!(store.decode::<Value>(&1, &vec![1].encode()).unwrap_err().to_string().contains("max_depth (0)"));
}
