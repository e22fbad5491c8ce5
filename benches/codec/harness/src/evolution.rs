//! Pairs of a writer's and a reader's schema, with fields added, dropped, reordered and promoted.

use serde_json::{Value, json};

use crate::floor::{self, Encode};
use crate::shapes::{Order, Shape};
use crate::{Wire, keep};

const RATIO: f32 = 0.75;
const ADDED: i64 = 7;

/// Data in one schema, to be read in another.
pub struct Evolution<T: 'static> {
    pub writer: String,
    pub reader: String,
    pub wire: Wire,
    expected: &'static [T],
    /// The encoding of the fields that the reader has after those of `T`.
    tail: Vec<u8>,
}

impl<T: Shape> Evolution<T> {
    /// Changes the outermost record: the reader drops a string, adds a long, and moves and promotes a float.
    pub fn outer(pool: &'static [T]) -> Self {
        let (mut head, mut tail) = (Vec::new(), Vec::new());
        b"no longer read".encode(&mut head);
        RATIO.encode(&mut head);
        f64::from(RATIO).encode(&mut tail);
        ADDED.encode(&mut tail);
        let wire = floor::encode_each(pool).iter().map(|bytes| [&head, &bytes[..]].concat()).collect::<Vec<_>>();
        let writer = outer_record(T::SCHEMA, |fields| {
            fields
                .splice(..0, [json!({"name": "legacy", "type": "string"}), json!({"name": "ratio", "type": "float"})]);
        });
        Evolution { writer, reader: outer_reader(T::SCHEMA), wire: keep(wire), expected: pool, tail }
    }

    /// Panics unless `resolved`, encoded in the reader's schema, holds the right values.
    pub fn check(&self, resolved: impl Iterator<Item = Vec<u8>>) {
        let strip = |bytes: Vec<u8>| bytes.strip_suffix(&self.tail[..]).expect("the reader's last fields").to_vec();
        floor::check(&resolved.map(strip).collect::<Vec<_>>(), self.expected);
    }
}

impl Evolution<Order> {
    /// Changes every item of an order too, so that hardly a run of bytes survives.
    pub fn nested() -> Self {
        let mut orders = Order::pool().to_vec();
        for order in &mut orders {
            order.note = None;
            order.items.iter_mut().for_each(|item| item.price = f64::from(item.price as f32));
        }
        let mut writer: Value = serde_json::from_str(Order::SCHEMA).unwrap();
        let fields = writer["fields"].as_array_mut().unwrap();
        fields.retain(|field| field["name"] != "note");
        fields.swap(0, 1);
        fields.iter_mut().find(|field| field["name"] == "items").unwrap()["type"]["items"]["fields"] = json!([
            {"name": "price", "type": "float"},
            {"name": "sku", "type": "string"},
            {"name": "warehouse", "type": "string"},
            {"name": "quantity", "type": "int"},
        ]);
        let wire = keep(orders.iter().map(encode_older).collect::<Vec<_>>());
        Evolution {
            writer: writer.to_string(),
            reader: Order::SCHEMA.into(),
            wire,
            expected: keep(orders),
            tail: vec![],
        }
    }
}

fn encode_older(order: &Order) -> Vec<u8> {
    let Order { id, created, reference, customer, status, currency, total, tax, priority, gift, .. } = order;
    let mut out = Vec::new();
    let head: [&dyn Encode; _] = [created, id, reference, customer, status, currency, total, tax, priority, gift];
    head.iter().for_each(|field| field.encode(&mut out));
    order.coupon.encode(&mut out);
    order.shipped.encode(&mut out);
    order.items.len().encode(&mut out);
    for item in &order.items {
        (item.price as f32).encode(&mut out);
        item.sku.encode(&mut out);
        b"north".encode(&mut out);
        item.quantity.encode(&mut out);
    }
    out.push(0);
    order.tags.encode(&mut out);
    out
}

/// The reader's schema of [`Evolution::outer`].
pub fn outer_reader(schema: &str) -> String {
    outer_record(schema, |fields| {
        fields.push(json!({"name": "ratio", "type": "double"}));
        fields.push(json!({"name": "added", "type": "long", "default": ADDED}));
    })
}

/// A record named `Evolved` with the edited fields of `schema`. Inner levels of a recursive type stay as they are.
fn outer_record(schema: &str, edit: impl FnOnce(&mut Vec<Value>)) -> String {
    let original: Value = serde_json::from_str(schema).unwrap();
    let mut fields = original["fields"].as_array().unwrap().clone();
    for branch in fields.iter_mut().filter_map(|field| field["type"].as_array_mut()).flatten() {
        if *branch == original["name"] {
            *branch = original.clone();
        }
    }
    edit(&mut fields);
    json!({"type": "record", "name": "Evolved", "fields": fields}).to_string()
}
