//! The serde route against `Value`'s, on random schemas.

use std::fmt;

use avro_core::Value;
use avro_core::random::Generator;
use avro_core::serde::{from_slice, to_vec};
use avro_tests::random::RandomSchema;
use serde::de::{MapAccess, SeqAccess, Visitor};
use serde::ser::SerializeMap;
use serde::{Deserialize, Deserializer, Serialize, Serializer};

/// A value as an enum whose variant is named for its type.
struct Tagged<'a>(&'a Value);

/// A value whose records give their fields in a shuffled order.
struct Shuffled<'a>(&'a Value);

impl Serialize for Tagged<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let name = match self.0 {
            Value::Record(record) => record.name(),
            Value::Enum(symbol) => symbol.name(),
            Value::Fixed(fixed) => fixed.name(),
            _ => None,
        };
        let variant = name.map_or(self.0.type_name(), |name| name.full().to_owned().leak());
        serializer.serialize_newtype_variant("Tagged", u32::MAX, variant, &Shuffled(self.0))
    }
}

impl Serialize for Shuffled<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        match self.0 {
            Value::Null => serializer.serialize_unit(),
            Value::Boolean(value) => value.serialize(serializer),
            Value::Int(value) => value.serialize(serializer),
            Value::Long(value) => value.serialize(serializer),
            Value::Float(value) => value.serialize(serializer),
            Value::Double(value) => value.serialize(serializer),
            Value::Bytes(value) => value.serialize(serializer),
            Value::String(value) => value.serialize(serializer),
            Value::Enum(symbol) => symbol.as_str().serialize(serializer),
            Value::Fixed(fixed) => fixed.as_bytes().serialize(serializer),
            Value::Array(items) => serializer.collect_seq(items.iter().map(Tagged)),
            Value::Map(entries) => serializer.collect_map(entries.iter().map(|(key, value)| (key, Tagged(value)))),
            Value::Record(record) => {
                let mut fields: Vec<_> = record.fields().collect();
                fastrand::shuffle(&mut fields);
                let mut map = serializer.serialize_map(None)?;
                fields.into_iter().try_for_each(|(name, value)| map.serialize_entry(name, &Tagged(value)))?;
                map.end()
            }
        }
    }
}

/// Whatever a visitor is given.
#[derive(Debug)]
enum Seen {
    Scalar(Value),
    /// Only logical types come as owned text.
    Logical,
    Items(Vec<Seen>),
    Members(Vec<(String, Seen)>),
}

impl Seen {
    fn is(&self, value: &Value) -> bool {
        let members = |seen: &[(String, Self)], actual: Vec<(&str, &Value)>| {
            seen.len() == actual.len()
                && seen.iter().zip(actual).all(|(seen, (key, value))| seen.0 == key && seen.1.is(value))
        };
        match (self, value) {
            (Self::Logical, Value::Bytes(_) | Value::Fixed(_)) => true,
            (Self::Scalar(seen), Value::Enum(symbol)) => seen.as_str() == Some(symbol.as_str()),
            (Self::Scalar(seen), Value::Fixed(fixed)) => seen.as_bytes() == Some(fixed.as_bytes()),
            (Self::Scalar(seen), _) => format!("{seen:?}") == format!("{value:?}"),
            (Self::Items(seen), Value::Array(items)) => {
                seen.len() == items.len() && seen.iter().zip(items).all(|(seen, item)| seen.is(item))
            }
            (Self::Members(seen), Value::Record(record)) => members(seen, record.fields().collect()),
            (Self::Members(seen), Value::Map(map)) => members(seen, map.iter().map(|(k, v)| (&**k, v)).collect()),
            _ => false,
        }
    }
}

impl<'de> Deserialize<'de> for Seen {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_any(Observer)
    }
}

struct Observer;

macro_rules! scalars {
    ($($method:ident($($value:ident: $type:ty)?) => $seen:expr;)*) => {$(
        fn $method<E>(self $(, $value: $type)?) -> Result<Seen, E> {
            Ok(Seen::Scalar($seen))
        }
    )*};
}

impl<'de> Visitor<'de> for Observer {
    type Value = Seen;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("anything")
    }

    scalars! {
        visit_unit() => Value::Null;
        visit_bool(value: bool) => Value::Boolean(value);
        visit_i32(value: i32) => Value::Int(value);
        visit_i64(value: i64) => Value::Long(value);
        visit_f32(value: f32) => Value::Float(value);
        visit_f64(value: f64) => Value::Double(value);
        visit_str(value: &str) => Value::String(value.into());
        visit_bytes(value: &[u8]) => Value::Bytes(value.to_vec().into());
    }

    fn visit_string<E>(self, _: String) -> Result<Seen, E> {
        Ok(Seen::Logical)
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut items: A) -> Result<Seen, A::Error> {
        std::iter::from_fn(|| items.next_element().transpose()).collect::<Result<_, _>>().map(Seen::Items)
    }

    fn visit_map<A: MapAccess<'de>>(self, mut members: A) -> Result<Seen, A::Error> {
        std::iter::from_fn(|| members.next_entry().transpose()).collect::<Result<_, _>>().map(Seen::Members)
    }
}

#[test]
fn serde_writes_and_reads_what_value_does() {
    for seed in 0..400 {
        fastrand::seed(seed);
        let schema = if seed % 2 == 0 { RandomSchema::new(seed) } else { RandomSchema::with_awkward_names(seed) };
        let schema = schema.schema();
        let value = Generator::awkward(seed).value(&schema).unwrap();
        let bytes = value.encode(&schema).unwrap();
        assert_eq!(to_vec(&Tagged(&value), &schema).as_ref(), Ok(&bytes), "seed {seed}");
        let seen: Seen = from_slice(&bytes, &schema).unwrap_or_else(|error| panic!("seed {seed}: {error}"));
        assert!(seen.is(&value), "seed {seed}: {seen:?} is not {value:?}");
    }
}

#[test]
fn damaged_data_are_accepted_only_where_value_accepts_them() {
    let mut accepted = 0;
    for seed in 0..400 {
        let (schema, mut rng) = (RandomSchema::new(seed).schema(), fastrand::Rng::with_seed(seed));
        let mut bytes = Generator::new(seed).bytes(&schema).unwrap();
        if let Some(byte) = rng.choice(bytes.iter_mut()) {
            *byte = rng.u8(..);
        }
        if let Ok(seen) = from_slice::<Seen>(&bytes, &schema) {
            assert!(seen.is(&Value::decode(&schema, &bytes).unwrap()), "seed {seed}");
            accepted += 1;
        }
    }
    assert!((1..400).contains(&accepted), "{accepted}");
}
