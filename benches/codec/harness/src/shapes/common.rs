//! Everyday records: a small message, a business document and a numeric series.

use std::collections::HashMap;
use std::hash::Hash;

use super::shape;
use crate::floor::{Decode, Encode, record};

record!(Small<S = String> { id: i64, name: S, score: f64, active: bool });

shape!(Small, "small", 32_768, Small<&'static str>, |rng| Small {
    id: rng.bits(8, 40),
    name: rng.text(8, 16),
    score: rng.money(),
    active: rng.coin(),
});

record!(Order<S: Hash = String> {
    id: i64,
    created: i64,
    reference: S,
    customer: Customer<S>,
    status: Status,
    currency: S,
    total: f64,
    tax: f32,
    priority: i32,
    gift: bool,
    coupon: Option<S>,
    note: Option<S>,
    shipped: Option<i64>,
    items: Vec<Item<S>>,
    tags: HashMap<S, S>,
});
record!(Customer<S = String> { id: i64, name: S, email: S });
record!(Item<S = String> { sku: S, quantity: i32, price: f64 });

#[derive(serde::Serialize, serde::Deserialize, PartialEq, Clone, Copy)]
pub enum Status {
    New,
    Paid,
    Shipped,
    Closed,
}

const STATUSES: [Status; 4] = [Status::New, Status::Paid, Status::Shipped, Status::Closed];

impl Encode for Status {
    #[inline]
    fn encode(&self, out: &mut Vec<u8>) {
        (*self as usize).encode(out);
    }
}

impl Decode<'_> for Status {
    #[inline]
    fn decode(input: &mut &[u8]) -> Option<Self> {
        STATUSES.get(usize::decode(input)?).copied()
    }
}

shape!(Order, "order", 2048, Order<&'static str>, |rng| Order {
    id: rng.bits(20, 40),
    created: 1_700_000_000_000 + rng.bits(30, 30),
    reference: rng.text(10, 14),
    customer: Customer { id: rng.bits(10, 30), name: rng.text(8, 18), email: rng.text(14, 26) },
    status: STATUSES[rng.range(0, 3) as usize],
    currency: rng.text(3, 3),
    total: rng.money(),
    tax: rng.money() as f32,
    priority: rng.range(0, 9) as i32,
    gift: rng.coin(),
    coupon: rng.maybe(|rng| rng.text(6, 10)),
    note: rng.maybe(|rng| rng.text(10, 40)),
    shipped: rng.maybe(|rng| 1_700_000_000_000 + rng.bits(30, 30)),
    items: (0..8).map(|_| Item { sku: rng.text(6, 10), quantity: rng.bits(1, 8) as i32, price: rng.money() }).collect(),
    tags: ["src", "region", "tier", "ab"].map(|key| (key.into(), rng.text(3, 9))).into(),
});

record!(Series { longs: Vec<i64>, doubles: Vec<f64> });

shape!(Series, "series", 128, Series, |rng| Series {
    longs: (0..1000).map(|_| rng.bits(1, 63) * if rng.coin() { 1 } else { -1 }).collect(),
    doubles: (0..1000).map(|_| rng.money()).collect(),
});
