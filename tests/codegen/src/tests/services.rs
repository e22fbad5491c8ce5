//! Generated clients reach generated servers.

use avro_core::logical::TimestampMillis;
use avro_ipc::{CallError, Context, Fault};

use super::order;
use crate::generated::com::acme::shop::{Closed, Order, OutOfStock, Shop, ShopClient, ShopPlaceError, ShopServer};

struct Counter;

impl Shop for Counter {
    async fn place(
        &self,
        _: &Context,
        order: Order,
        coupon: Option<String>,
    ) -> Result<TimestampMillis, Fault<ShopPlaceError>> {
        match coupon.as_deref() {
            None => Ok(TimestampMillis(order.items.len() as i64)),
            Some("late") => Err(Closed { message: "late".into() }.into()),
            Some(item) => Err(ShopPlaceError::OutOfStock(OutOfStock { item: item.into(), available: 0 }).into()),
        }
    }

    async fn feedback(&self, _: &Context, _: String) -> Result<(), Fault> {
        Ok(())
    }
}

#[tokio::test]
async fn results_and_each_declared_error_arrive() {
    let shop = ShopClient::new(ShopServer::new(Counter));
    assert_eq!(shop.place(&order(), None).await.unwrap(), TimestampMillis(1));
    let closed = shop.place(&order(), Some("late")).await.unwrap_err();
    assert!(matches!(closed, CallError::Declared(ShopPlaceError::Closed(Closed { message })) if message == "late"));
    let out = shop.place(&order(), Some("tea")).await.unwrap_err();
    assert!(matches!(out, CallError::Declared(ShopPlaceError::OutOfStock(OutOfStock { item, .. })) if item == "tea"));
    shop.feedback("fine").await.unwrap();
}

#[test]
fn the_embedded_protocol_has_the_files_hash() {
    let loaded = avro_ipc::Loader::new().load([super::schemas().join("shop")]).unwrap();
    assert_eq!(ShopClient::protocol().hash(), loaded.protocols()[0].hash());
}
