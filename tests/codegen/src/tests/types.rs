//! What generated types offer.

use std::hash::Hash;

use avro_core::binary::{Reader, Writer};
use avro_core::value::Record;
use avro_core::{Decode, DecodeErrorKind, Encode, HasSchema, Limits, Resolver, Schema, Value};

use super::{order, schemas};
use crate::generated::awkward::awkward::defaults::{Defaults, Unfit, Zeros};
use crate::generated::awkward::awkward::shapes::{List, Tree};
use crate::generated::cases::codegen_indirect_recursion::{Expr, ExprNode, Group, Neg};
use crate::generated::cases::codegen_same_name_two_namespaces::feed::{v1, FeedItem};
use crate::generated::com::acme::shop::{Card, Closed, Order, OrderPayment, OrderView, OutOfStock, Signature, Status};
use crate::generated::with_own_types;

fn schemas_default<T: HasSchema>() -> Vec<u8> {
    Value::from(Record::new()).encode(T::schema()).unwrap()
}

#[test]
fn default_gives_the_schemas_defaults() {
    assert_eq!(Defaults::default().encode(), schemas_default::<Defaults>());
    assert_eq!(Zeros::default().encode(), schemas_default::<Zeros>());
    assert_eq!(with_own_types::awkward::defaults::Defaults::default().encode(), schemas_default::<Defaults>());
}

#[test]
fn new_asks_only_for_fields_without_a_default() {
    let Order { payment, status, priority, signature, .. } = order();
    assert_eq!((payment, status, priority, signature), (OrderPayment::Null, Status::New, Some(5), None));
}

#[test]
fn a_default_that_its_logical_type_cannot_hold_is_asked_for() {
    assert_eq!(Unfit::new(Default::default(), Default::default()).count, 1);
}

#[test]
fn enums_know_their_symbols() {
    assert_eq!(Status::InTransit.to_string(), "IN_TRANSIT");
    assert_eq!((Status::from_symbol("IN_TRANSIT"), Status::from_symbol("InTransit")), (Some(Status::InTransit), None));
}

#[test]
fn errors_are_errors() {
    let closed: Box<dyn std::error::Error> = Closed { message: "until Monday".into() }.into();
    assert_eq!(closed.to_string(), "Closed: until Monday");
    assert_eq!(Closed { message: "it's\n\x1b[2J".into() }.to_string(), r"Closed: it's\n\u{1b}[2J");
    assert_eq!(
        OutOfStock { item: "tea".into(), available: 2 }.to_string(),
        r#"OutOfStock { item: "tea", available: 2 }"#
    );
}

#[test]
fn keys_can_be_hashed_and_small_types_copied() {
    fn is_key<T: Eq + Hash>() {}
    fn is_copy<T: Copy + Ord>() {}
    let _ = (is_key::<Card>, is_key::<List>, is_copy::<Status>, is_copy::<Signature>);
    assert_eq!(size_of::<Signature>(), 4);
}

#[test]
fn one_box_breaks_a_cycle_and_collections_need_none() {
    let one = Expr { node: ExprNode::Long(1) };
    let negated = Expr { node: ExprNode::Neg(Box::new(Neg { of: Group { inner: one } })) };
    assert_eq!(Expr { node: ExprNode::Array(vec![negated]) }.encode(), [4, 2, 2, 0, 2, 0]);
}

#[test]
fn variants_with_one_short_name_take_their_namespaces() {
    assert_eq!(FeedItem::V1Item(v1::Item { a: 1 }).encode(), [2, 2]);
}

#[test]
fn the_embedded_schema_is_the_files() {
    let loaded = avro_ipc::Loader::new().load([schemas().join("shop")]).unwrap();
    let order = loaded.types().iter().find(|schema| schema.node().kind.label() == "com.acme.shop.Order").unwrap();
    assert_eq!(Order::schema().to_string(), order.to_string());
}

#[test]
fn data_of_an_older_schema_resolves() {
    let old = Schema::parse(r#"{"type": "record", "name": "Zeros", "fields": [{"name": "text", "type": "bytes"}]}"#);
    let resolver = Resolver::new(&old.unwrap(), Zeros::schema()).unwrap();
    assert_eq!(resolver.decode::<Zeros>(b"\x02a").unwrap(), Zeros { text: "a".into(), ..Zeros::default() });
}

#[test]
fn views_point_into_the_input() {
    let mut order = order();
    order.attachments.insert("note".into(), "hello".into());
    let bytes = order.encode();
    let view = OrderView::decode(&bytes).unwrap();
    assert!(bytes.as_ptr_range().contains(&view.items[0].as_ptr()));
    assert!(bytes.as_ptr_range().contains(&view.attachments.get("note").unwrap().as_ptr()));
    assert_eq!(Order::from(view), order);
}

#[test]
fn an_error_has_the_path_to_its_field() {
    let replaces = Some(Box::new(Order { items: vec!["tea".into(), "~".into()], ..order() }));
    let mut bytes = Order { replaces, ..order() }.encode();
    *bytes.iter_mut().find(|byte| **byte == b'~').unwrap() = 0xff;
    assert_eq!(Order::decode(&bytes).unwrap_err().path(), "replaces.items[1]");
    assert_eq!(OrderView::decode(&bytes).unwrap_err().path(), "replaces.items[1]");
}

fn list_of(length: usize) -> Vec<u8> {
    [[0, 2].repeat(length - 1), vec![0, 0]].concat()
}

#[test]
fn recursion_stops_at_max_depth() {
    assert!(List::decode(&list_of(256)).is_ok());
    assert_eq!(List::decode(&list_of(257)).unwrap_err().kind(), DecodeErrorKind::Limit);
    assert_eq!(Tree::decode(&[2; 100_000]).unwrap_err().kind(), DecodeErrorKind::Limit);
}

#[test]
fn recursion_through_a_wide_record_cannot_overflow_the_stack() {
    use crate::generated::wide::Wide;

    let mut writer = Writer::new();
    (0..256).for_each(|_| writer.index(1));
    let bytes = writer.into_vec();
    let thread = std::thread::Builder::new().stack_size(2 << 20).spawn(move || Wide::decode(&bytes).map(drop));
    assert_eq!(thread.unwrap().join().unwrap().unwrap_err().kind(), DecodeErrorKind::Limit);
}

#[test]
fn boxes_count_against_max_memory() {
    let bytes = list_of(11);
    let read = |budget| Reader::new(&bytes).with_limits(Limits::default().max_memory(budget)).read::<List>();
    assert!(read(10 * size_of::<List>()).is_ok());
    assert_eq!(read(10 * size_of::<List>() - 1).unwrap_err().kind(), DecodeErrorKind::Limit);
}
