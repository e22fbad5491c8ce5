//! Hand-written Avro with bounds checks and UTF-8 validation, but no limits and no error messages.
//!
//! It shows how fast the work can be, and it is the reference that every contender's output is checked with.

pub mod container;
mod decode;
mod encode;

pub use decode::Decode;
pub use encode::Encode;

const HIGH_BITS: u64 = 0x8080_8080_8080_8080;

/// Encodes each value on its own.
pub fn encode_each<T: Encode>(values: &[T]) -> crate::Wire {
    let encode = |value: &T| {
        let mut bytes = Vec::new();
        value.encode(&mut bytes);
        bytes.to_vec()
    };
    crate::keep(values.iter().map(encode).collect::<Vec<_>>())
}

/// Decodes a datum that must fill `bytes`.
#[inline]
pub fn decode<'a, T: Decode<'a>>(mut bytes: &'a [u8]) -> T {
    let value = T::decode(&mut bytes).expect("a valid datum");
    assert!(bytes.is_empty(), "bytes after the datum");
    value
}

/// Panics unless `wire` holds exactly `values`. Bytes alone cannot tell: a map's entries come in any order.
#[track_caller]
pub fn check<'a, T: Decode<'a> + PartialEq>(wire: &'a [Vec<u8>], values: &[T]) {
    assert!(wire.iter().map(|bytes| decode(bytes)).collect::<Vec<T>>() == values, "wrong output");
}

/// Defines a struct with serde's traits and the floor's. `S` stands for owned or borrowed strings or bytes.
macro_rules! record {
    ($name:ident $(<$s:ident $(: $bound:path)? = $owned:ty>)? { $($field:ident: $type:ty),* $(,)? }) => {
        #[derive(serde::Serialize, serde::Deserialize, PartialEq, Clone)]
        pub struct $name $(<$s: Eq $(+ $bound)? = $owned>)? {
            $(pub $field: $type),*
        }

        impl $crate::floor::Encode for $name {
            #[inline]
            fn encode(&self, out: &mut Vec<u8>) {
                $($crate::floor::Encode::encode(&self.$field, out);)*
            }
        }

        impl<'a $(, $s: $crate::floor::Decode<'a> + Eq $(+ $bound)?)?> $crate::floor::Decode<'a> for $name $(<$s>)? {
            #[inline]
            fn decode(input: &mut &'a [u8]) -> Option<Self> {
                Some($name { $($field: $crate::floor::Decode::decode(input)?),* })
            }
        }
    };
}
pub(crate) use record;
