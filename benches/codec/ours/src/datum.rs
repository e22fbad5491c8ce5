//! Single records, by each route.

use avro_core::binary::Writer;
use avro_core::serde::{Serde, from_slice};
use avro_core::{Decode, DecodeOwned, Encode, HasSchema, Resolver, Schema, ToAvro, Value, json};
use codec_harness::evolution::Evolution;
use codec_harness::shapes::Shape;
use codec_harness::{Suite, Wire, floor, keep};

/// `T` is the serde type, `G` the generated one, `V` its view, and `E` the type generated from a later schema.
pub fn register<T, G, V, E>(suite: &mut Suite)
where
    T: Shape,
    G: Encode + DecodeOwned + HasSchema + PartialEq + 'static,
    V: Decode<'static> + Into<G>,
    E: Encode + DecodeOwned + HasSchema,
{
    suite.shape(T::NAME, |suite| {
        let pool = T::pool();
        let wire = floor::encode_each(pool);
        let schema = &suite.reads("parse", "ours", keep([T::SCHEMA]), |text| Schema::parse(text).unwrap()).leak()[0];

        let generated = keep(suite.reads("decode", "ours", wire, |bytes| G::decode(bytes).unwrap()));
        floor::check(writes(suite, "encode", "ours", generated, G::write), pool);
        let views = suite.reads("borrow", "ours", wire, |bytes| V::decode(bytes).unwrap());
        floor::check(&views.into_iter().map(|view| view.into().encode()).collect::<Vec<_>>(), pool);
        resolve::<T, E>(suite, Evolution::outer(pool));

        assert!(suite.reads("decode", "serde", wire, |bytes| from_slice::<T>(bytes, schema).unwrap()) == pool);
        assert!(
            writes(suite, "encode", "serde", pool, |value, out| Serde(value).to_avro(schema, out).unwrap()) == wire
        );

        let values = keep(suite.reads("value-decode", "ours", wire, |bytes| Value::decode(schema, bytes).unwrap()));
        assert!(writes(suite, "value-encode", "ours", values, |value, out| value.write(schema, out).unwrap()) == wire);

        json(suite, generated);
    });
}

pub fn resolve<T: Shape, E: Encode + DecodeOwned + HasSchema>(suite: &mut Suite, evolution: Evolution<T>) {
    let resolver = Resolver::new(&Schema::parse(&evolution.writer).unwrap(), E::schema()).unwrap();
    let values = suite.reads("resolve", "ours", evolution.wire, move |bytes| resolver.decode::<E>(bytes).unwrap());
    evolution.check(values.iter().map(E::encode));
}

/// Between a generated type and Avro's JSON encoding.
pub fn json<G>(suite: &mut Suite, values: &'static [G])
where
    G: Encode + DecodeOwned + HasSchema + PartialEq,
{
    let codec = keep(json::Codec::new(G::schema(), json::Style::Avro));
    let texts = keep(suite.reads("json-encode", "ours", values, |value| codec.encode(value).unwrap()));
    assert!(suite.reads("json-decode", "ours", texts, |text| codec.decode::<G>(text).unwrap()) == values);
}

/// Like the rivals, ours must end with the bytes in one piece, so large values are copied too.
pub fn writes<T>(
    suite: &mut Suite,
    work: &str,
    route: &str,
    inputs: &'static [T],
    mut write: impl FnMut(&'static T, &mut Writer) + 'static,
) -> Wire {
    suite.writes_to(work, route, inputs, move |input, writer: &mut Writer| {
        writer.clear();
        write(input, writer);
        writer.as_slice()
    })
}
