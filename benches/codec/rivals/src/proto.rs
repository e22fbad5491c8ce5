//! The same data as protobuf messages, for prost.

use std::collections::HashMap;

use codec_harness::{shapes, with_event_branches, with_sparse_fields};
use prost::Message;

#[derive(Message, PartialEq)]
pub struct Small {
    #[prost(int64, tag = "1")]
    id: i64,
    #[prost(string)]
    name: String,
    #[prost(double)]
    score: f64,
    #[prost(bool)]
    active: bool,
}

#[derive(Message, PartialEq)]
pub struct Order {
    #[prost(int64, tag = "1")]
    id: i64,
    #[prost(int64)]
    created: i64,
    #[prost(string)]
    reference: String,
    #[prost(message, optional)]
    customer: Option<Customer>,
    #[prost(int32)]
    status: i32,
    #[prost(string)]
    currency: String,
    #[prost(double)]
    total: f64,
    #[prost(float)]
    tax: f32,
    #[prost(int32)]
    priority: i32,
    #[prost(bool)]
    gift: bool,
    #[prost(string, optional)]
    coupon: Option<String>,
    #[prost(string, optional)]
    note: Option<String>,
    #[prost(int64, optional)]
    shipped: Option<i64>,
    #[prost(message, repeated)]
    items: Vec<Item>,
    #[prost(map = "string, string")]
    tags: HashMap<String, String>,
}

#[derive(Message, PartialEq)]
struct Customer {
    #[prost(int64, tag = "1")]
    id: i64,
    #[prost(string)]
    name: String,
    #[prost(string)]
    email: String,
}

#[derive(Message, PartialEq)]
struct Item {
    #[prost(string, tag = "1")]
    sku: String,
    #[prost(int32)]
    quantity: i32,
    #[prost(double)]
    price: f64,
}

#[derive(Message, PartialEq)]
pub struct Series {
    #[prost(sint64, repeated, tag = "1")]
    longs: Vec<i64>,
    #[prost(double, repeated)]
    doubles: Vec<f64>,
}

impl From<&shapes::Small> for Small {
    fn from(v: &shapes::Small) -> Self {
        Small { id: v.id, name: v.name.clone(), score: v.score, active: v.active }
    }
}

impl From<&shapes::Order> for Order {
    fn from(v: &shapes::Order) -> Self {
        let c = &v.customer;
        Order {
            id: v.id,
            created: v.created,
            reference: v.reference.clone(),
            customer: Some(Customer { id: c.id, name: c.name.clone(), email: c.email.clone() }),
            status: v.status as i32,
            currency: v.currency.clone(),
            total: v.total,
            tax: v.tax,
            priority: v.priority,
            gift: v.gift,
            coupon: v.coupon.clone(),
            note: v.note.clone(),
            shipped: v.shipped,
            items: v.items.iter().map(|i| Item { sku: i.sku.clone(), quantity: i.quantity, price: i.price }).collect(),
            tags: v.tags.clone(),
        }
    }
}

impl From<&shapes::Series> for Series {
    fn from(v: &shapes::Series) -> Self {
        Series { longs: v.longs.clone(), doubles: v.doubles.clone() }
    }
}

#[derive(Message, PartialEq)]
pub struct Text {
    #[prost(string, tag = "1")]
    title: String,
    #[prost(string)]
    body: String,
    #[prost(string, repeated)]
    words: Vec<String>,
}

impl From<&shapes::Text> for Text {
    fn from(v: &shapes::Text) -> Self {
        Text { title: v.title.clone(), body: v.body.clone(), words: v.words.clone() }
    }
}

macro_rules! sparse {
    ($($long:ident $string:ident $double:ident $boolean:ident),*) => {
        #[derive(Message, PartialEq)]
        pub struct Sparse {
            $(
                #[prost(int64, optional)] $long: Option<i64>,
                #[prost(string, optional)] $string: Option<String>,
                #[prost(double, optional)] $double: Option<f64>,
                #[prost(bool, optional)] $boolean: Option<bool>,
            )*
        }

        impl From<&shapes::Sparse> for Sparse {
            fn from(v: &shapes::Sparse) -> Self {
                Sparse { $($long: v.$long, $string: v.$string.clone(), $double: v.$double, $boolean: v.$boolean),* }
            }
        }
    };
}
with_sparse_fields!(sparse);

#[derive(Message, PartialEq)]
pub struct Deep {
    #[prost(int64, tag = "1")]
    id: i64,
    #[prost(string)]
    label: String,
    #[prost(message, optional, boxed)]
    next: Option<Box<Deep>>,
}

impl From<&shapes::Deep> for Deep {
    fn from(v: &shapes::Deep) -> Self {
        Deep { id: v.id, label: v.label.clone(), next: v.next.as_deref().map(|next| Box::new(next.into())) }
    }
}

#[derive(Message, PartialEq)]
pub struct Events {
    #[prost(message, repeated, tag = "1")]
    events: Vec<Event>,
}

#[derive(Message, PartialEq)]
struct Event {
    #[prost(oneof = "Kind", tags = "1,2,3,4,5,6,7,8,9,10,11,12,13,14,15,16,17,18,19,20,21,22,23,24")]
    kind: Option<Kind>,
}

#[derive(Message, PartialEq)]
struct Detail {
    #[prost(int64, tag = "1")]
    id: i64,
    #[prost(string)]
    note: String,
}

macro_rules! kinds {
    ($($branch:ident $id:ident $tag:tt),*) => {
        #[derive(prost::Oneof, PartialEq)]
        enum Kind {
            $(#[prost(message, tag = $tag)] $branch(Detail)),*
        }

        impl From<&shapes::Event> for Kind {
            fn from(event: &shapes::Event) -> Self {
                match event {
                    $(shapes::Event::$branch(v) => Kind::$branch(Detail { id: v.$id, note: v.note.clone() })),*
                }
            }
        }
    };
}
with_event_branches!(kinds);

impl From<&shapes::Events> for Events {
    fn from(v: &shapes::Events) -> Self {
        Events { events: v.events.iter().map(|event| Event { kind: Some(event.into()) }).collect() }
    }
}

#[derive(Message, PartialEq)]
pub struct Counters {
    #[prost(map = "string, int64", tag = "1")]
    counts: HashMap<String, i64>,
}

impl From<&shapes::Counters> for Counters {
    fn from(v: &shapes::Counters) -> Self {
        Counters { counts: v.counts.clone() }
    }
}

/// From a slice, prost copies a `Bytes` field once and a `Vec<u8>` field twice.
#[derive(Message, PartialEq)]
pub struct Blob {
    #[prost(string, tag = "1")]
    name: String,
    #[prost(bytes = "bytes")]
    data: prost::bytes::Bytes,
}

impl From<&shapes::Blob> for Blob {
    fn from(v: &shapes::Blob) -> Self {
        Blob { name: v.name.clone(), data: v.data.to_vec().into() }
    }
}
