//! Each option of `Config` has its effect.

use avro_build::{Config, MapType};
use avro_core::random::Generator;
use avro_core::{Decode, Encode, HasSchema};
use serde_json::json;

use super::{order, schemas};
use crate::generated::billing::Invoice;
use crate::generated::com::acme::shop::{Order, Signature, Status};
use crate::generated::{with_own_types, with_serde, Initials};

#[test]
fn serde_sees_the_schemas_names_and_the_users_attributes() {
    use with_serde::com::acme::{shop::Status, Money};

    let money: Money = serde_json::from_value(json!({"pennies": 5, "exchangeRate": 2.0})).unwrap();
    assert_eq!(json!([money, Status::InTransit]), json!([{"cents": 5, "exchangeRate": 2.0}, "IN_TRANSIT"]));
    assert!(serde_json::from_value::<Money>(json!({"cents": 5, "exchangeRate": 2.0, "extra": 1})).is_err());
}

#[test]
fn serde_gives_the_same_bytes_and_survives_json() {
    fn check<T: HasSchema + Encode + for<'a> Decode<'a> + serde::Serialize + serde::de::DeserializeOwned>() {
        for seed in 0..40 {
            let value = T::decode(&Generator::new(seed).bytes(T::schema()).unwrap()).unwrap();
            let bytes = value.encode();
            assert_eq!(avro_core::serde::to_vec(&value, T::schema()).unwrap(), bytes);
            assert_eq!(avro_core::serde::from_slice::<T>(&bytes, T::schema()).unwrap().encode(), bytes);
            assert_eq!(serde_json::from_value::<T>(json!(value)).unwrap().encode(), bytes);
        }
    }
    check::<with_serde::com::acme::shop::Order>();
    check::<with_serde::awkward::shapes::Nested>();
    check::<with_serde::awkward::shapes::Logical>();
    check::<with_serde::awkward::defaults::Defaults>();
}

#[test]
fn an_extra_derive_reaches_a_namespace() {
    use with_serde::awkward::defaults::Zeros;

    assert!(Zeros::default() < Zeros { number: 1, ..Zeros::default() });
}

#[test]
fn the_users_own_types_and_maps_stand_in() {
    let mut order = Order { signature: Some(Signature(*b"abcd")), ..order() };
    order.attachments.insert("note".into(), "hello".into());
    let own = with_own_types::com::acme::shop::Order::decode(&order.encode()).unwrap();
    assert_eq!(own.signature, Some(Initials(['a', 'b', 'c', 'd'])));
    assert_eq!(own.attachments.get_index_of("note"), Some(0));
    assert_eq!(own.encode(), order.encode());
}

#[test]
fn types_generated_elsewhere_are_used_and_stay_in_the_schema() {
    let invoice = Invoice::new(order());
    assert_eq!(invoice.status, Status::Delivered);
    let value = avro_core::Value::decode(Invoice::schema(), &invoice.encode()).unwrap();
    assert_eq!(value["order"]["items"][0].as_str(), Some("tea"));
}

#[test]
fn each_side_can_be_left_out_and_types_alone_need_no_avro_ipc() {
    let code = |client, server| Config::new().client(client).server(server).generate([schemas().join("shop")]).unwrap();
    let sides = |code: String| ["ShopClient", "ShopServer", "avro_ipc"].map(|word| code.contains(word));
    assert_eq!(sides(code(true, false)), [true, false, true]);
    assert_eq!(sides(code(false, true)), [false, true, true]);
    assert_eq!(sides(code(false, false)), [false, false, false]);
}

#[test]
fn a_mistaken_option_is_an_error_that_names_it() {
    let error = |config: Config| config.generate([schemas().join("shop")]).unwrap_err().to_string();
    assert_eq!(
        error(Config::new().extern_type("Money", "crate::Money")),
        r#"extern_type: the inputs have no type with the full name "Money""#
    );
    assert!(error(Config::new().derive("com.ac", "Ord")).starts_with("derive: the inputs have no type or namespace"));
    assert!(error(Config::new().field_attribute("com.acme.Money.cent", "#[a]")).contains("no field"));
    assert!(error(Config::new().extern_namespace("org", "a")).contains("no namespace"));
    assert!(error(Config::new().attribute("", "non_exhaustive")).starts_with("attribute: \"non_exhaustive\" is not"));
    assert!(error(Config::new().map_type(MapType::Other("a b".into()))).starts_with("map_type:"));
}
