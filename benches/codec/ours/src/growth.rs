//! One input at two sizes, timed for each of its items.

use std::cmp::Ordering;

use avro_core::binary::Reader;
use avro_core::{Decode, Encode, Resolver, Schema, SortOrder};
use avro_ipc::Protocol;
use codec_harness::evolution::Evolution;
use codec_harness::shapes::{Order, Shape};
use codec_harness::{Suite, floor, keep};

use crate::{datum, generated};

pub fn register(suite: &mut Suite, size: usize) {
    suite.weigh(size);
    data(suite, size);
    definitions(suite, size);
}

fn data(suite: &mut Suite, size: usize) {
    let orders = Order::values(size);
    let items = orders.iter().map(|order| order.items[0].clone()).collect();
    let pool = keep([Order { items, ..orders[0].clone() }]);
    let decode = |bytes: &Vec<u8>| generated::Order::decode(bytes).unwrap();
    let order = keep(suite.reads("decode", "ours", floor::encode_each(pool), decode));
    floor::check(datum::writes(suite, "encode", "ours", order, Encode::write), pool);
    datum::json(suite, order);

    let evolution = Evolution::outer(pool);
    let [from, to] = [&evolution.writer, &evolution.reader].map(|text| Schema::parse(text).unwrap());
    let resolver = Resolver::new(&from, &to).unwrap();
    let resolved = datum::writes(suite, "resolve", "ours", evolution.wire, move |bytes, output| {
        resolver.resolve(&mut Reader::new(bytes), output).unwrap();
    });
    evolution.check(resolved.iter().cloned());

    let schema = format!(r#"{{"type": "array", "items": {}}}"#, <generated::Item as avro_core::HasSchema>::schema());
    let sort_order = SortOrder::new(&Schema::parse(&schema).unwrap()).unwrap();
    let pair = keep([(order[0].items.encode(), order[0].items[..size - 1].encode())]);
    assert_eq!(
        suite.reads("compare", "ours", pair, move |(a, b)| sort_order.compare(a, b).unwrap()),
        [Ordering::Greater]
    );
}

fn definitions(suite: &mut Suite, size: usize) {
    let field = |n| format!(r#"{{"name": "f{n}", "type": {{"type": "fixed", "name": "F{n}", "size": 4}}}}"#);
    let fields = (0..size).map(field).collect::<Vec<_>>().join(",");
    let schema = keep([format!(r#"{{"type": "record", "name": "Wide", "fields": [{fields}]}}"#)]);
    let parsed = suite.reads("parse", "ours", schema, |text| Schema::parse(text).unwrap());
    assert_eq!(parsed[0].named_types().len(), size + 1);

    let items: String = (0..size).map(|n| format!("record R{n} {{ long id; }} R{n} get{n}(long id);\n")).collect();
    let idl = keep([format!("protocol Wide {{ {items} }}")]);
    let parsed = suite.reads("idl", "ours", idl, |text| Protocol::parse_idl(text).unwrap());
    assert_eq!(parsed[0].messages().len(), size);
}
