//! Generated types read and write the bytes that `Value` does.

use avro_core::random::Generator;
use avro_core::{Decode, Encode, HasSchema, Schema, Value};

use crate::generated::awkward::awkward::{names, shapes};
use crate::generated::random::*;
use crate::generated::{awkward, cases, com};

fn data(schema: &Schema) -> impl Iterator<Item = Vec<u8>> + '_ {
    (0..40).map(|seed| Generator::awkward(seed).value(schema).unwrap().encode(schema).unwrap())
}

/// A `HashMap` writes its entries in any order, so all that can be compared is which bytes there are.
fn assert_same(mut found: Vec<u8>, mut expected: Vec<u8>, schema: &Schema, is_ordered: bool) {
    Value::decode(schema, &found).unwrap();
    if !is_ordered {
        found.sort_unstable();
        expected.sort_unstable();
    }
    assert_eq!(found, expected, "{schema}");
}

macro_rules! check {
    ($owned:ty) => {
        for bytes in data(<$owned>::schema()) {
            assert_eq!(<$owned>::decode(&bytes).unwrap().encode(), bytes, stringify!($owned));
        }
    };
    ($owned:ty, $view:ty, $is_ordered:expr) => {
        let schema = <$owned>::schema();
        assert_eq!(<$view>::schema(), schema);
        for bytes in data(schema) {
            let view = <$view>::decode(&bytes).unwrap();
            assert_same(view.encode(), bytes.clone(), schema, true);
            assert_same(<$owned>::from(view).encode(), bytes.clone(), schema, $is_ordered);
            assert_same(<$owned>::decode(&bytes).unwrap().encode(), bytes.clone(), schema, $is_ordered);
            assert!(<$owned>::decode(&bytes[..bytes.len() - 1]).is_err());
        }
    };
}

#[test]
fn random_schemas_with_awkward_names() {
    include!(concat!(env!("OUT_DIR"), "/random_checks.rs"));
}

#[test]
fn awkward_names_and_shapes() {
    check!(com::acme::shop::Order, com::acme::shop::OrderView, false);
    check!(com::acme::shop::OrderPayment, com::acme::shop::OrderPaymentView, true);
    check!(names::Fields, names::FieldsView, true);
    check!(shapes::Tree, shapes::TreeView, false);
    check!(shapes::Nested, shapes::NestedView, false);
    check!(awkward::NoNamespace, awkward::NoNamespaceView, true);
    check!(names::Case);
    check!(shapes::Logical);
    check!(shapes::Empty);
}

#[test]
fn cases_that_broke_other_generators() {
    check!(cases::protocol_dotted_name_sets_namespace::acme::door::Jam);
    check!(cases::codegen_keywords_and_prelude_names::app::r#async::super_::Option);
    check!(cases::codegen_indirect_recursion::Expr);
    check!(cases::codegen_same_name_two_namespaces::feed::Feed);
}
