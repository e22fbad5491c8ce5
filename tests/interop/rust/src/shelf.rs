//! Both versions of the shelf service.

use std::time::Duration;

use avro_core::Bytes;
use avro_ipc::{Context, Fault};
use avro_tests::{v1, v2};
use serde_json::json;

use crate::server::Received;

pub(crate) struct Store(pub(crate) Received);

/// The messages that are the same in both versions.
macro_rules! unchanged_messages {
    () => {
        async fn echo(&self, _: &Context, data: Bytes) -> Result<Bytes, Fault> {
            Ok(data)
        }

        async fn nap(&self, _: &Context, ms: i32) -> Result<i32, Fault> {
            tokio::time::sleep(Duration::from_millis(ms.try_into()?)).await;
            Ok(ms)
        }

        async fn clear(&self, _: &Context) -> Result<(), Fault> {
            Ok(())
        }

        async fn log(&self, _: &Context, line: String) -> Result<(), Fault> {
            self.0.push(json!({"line": line}));
            Ok(())
        }
    };
}

impl v1::Shelf for Store {
    async fn add(&self, _: &Context, a: i32, b: i32) -> Result<i32, Fault> {
        Ok(a + b)
    }

    async fn get(&self, _: &Context, key: String) -> Result<v1::Item, Fault<v1::Missing>> {
        match key.as_str() {
            "nope" => Err(v1::Missing { key }.into()),
            _ => Ok(v1::Item { name: key, qty: 3 }),
        }
    }

    unchanged_messages!();
}

impl v2::Shelf for Store {
    async fn add(&self, _: &Context, a: i32, b: i32, c: i32) -> Result<i32, Fault> {
        Ok(a + b + c)
    }

    async fn get(&self, _: &Context, key: String) -> Result<v2::Item, Fault<v2::ShelfGetError>> {
        match key.as_str() {
            "nope" => Err(v2::Missing { key }.into()),
            "locked" => Err(v2::Locked { owner: 7 }.into()),
            "boom" => Err(Fault::system(key)),
            _ => Ok(v2::Item { name: key, qty: 3, note: String::new() }),
        }
    }

    unchanged_messages!();
}
