//! Records that each stretch one feature of the format.

use std::collections::HashMap;
use std::hash::Hash;

use serde_bytes::ByteBuf;

use super::shape;
use crate::floor::{Decode, Encode, record};

record!(Text<S = String> { title: S, body: S, words: Vec<S> });

shape!(Text, "text", 1024, Text<&'static str>, |rng| Text {
    title: rng.world_text(2, 5),
    body: rng.world_text(30, 90),
    words: (0..8).map(|_| rng.world_text(1, 2)).collect(),
});

/// Calls a macro with the field names of [`Sparse`], in groups of a long, a string, a double and a boolean.
#[macro_export]
macro_rules! with_sparse_fields {
    ($callback:ident) => {
        $callback! {
            l0 s0 d0 b0, l1 s1 d1 b1, l2 s2 d2 b2, l3 s3 d3 b3, l4 s4 d4 b4,
            l5 s5 d5 b5, l6 s6 d6 b6, l7 s7 d7 b7, l8 s8 d8 b8, l9 s9 d9 b9,
            l10 s10 d10 b10, l11 s11 d11 b11, l12 s12 d12 b12, l13 s13 d13 b13, l14 s14 d14 b14,
            l15 s15 d15 b15, l16 s16 d16 b16, l17 s17 d17 b17, l18 s18 d18 b18, l19 s19 d19 b19,
            l20 s20 d20 b20, l21 s21 d21 b21, l22 s22 d22 b22, l23 s23 d23 b23, l24 s24 d24 b24
        }
    };
}

macro_rules! sparse {
    ($($long:ident $string:ident $double:ident $boolean:ident),*) => {
        record!(Sparse<S = String> {
            $($long: Option<i64>, $string: Option<S>, $double: Option<f64>, $boolean: Option<bool>),*
        });

        shape!(Sparse, "sparse", 1024, Sparse<&'static str>, |rng| Sparse {
            $(
                $long: rng.maybe(|rng| rng.bits(1, 40)),
                $string: rng.maybe(|rng| rng.text(4, 16)),
                $double: rng.maybe(|rng| rng.money()),
                $boolean: rng.maybe(|rng| rng.coin()),
            )*
        });
    };
}
with_sparse_fields!(sparse);

record!(Deep<S = String> { id: i64, label: S, next: Option<Box<Deep<S>>> });

// serde_avro_fast stops at 32 levels by default.
shape!(Deep, "deep", 1024, Deep<&'static str>, |rng| {
    let level = |next, _| Some(Box::new(Deep { id: rng.bits(1, 30), label: rng.text(4, 10), next }));
    *(0..30).fold(None, level).unwrap()
});

/// Calls a macro with the branches of [`Event`], each with its first field and its position counted from one.
///
/// The fields differ in name because apache-avro picks a branch by its fields when it resolves.
#[macro_export]
macro_rules! with_event_branches {
    ($callback:ident) => {
        $callback! {
            E0 id0 1, E1 id1 2, E2 id2 3, E3 id3 4, E4 id4 5, E5 id5 6,
            E6 id6 7, E7 id7 8, E8 id8 9, E9 id9 10, E10 id10 11, E11 id11 12,
            E12 id12 13, E13 id13 14, E14 id14 15, E15 id15 16, E16 id16 17, E17 id17 18,
            E18 id18 19, E19 id19 20, E20 id20 21, E21 id21 22, E22 id22 23, E23 id23 24
        }
    };
}

macro_rules! events {
    ($($branch:ident $id:ident $position:literal),*) => {
        $(record!($branch<S = String> { $id: i64, note: S });)*

        #[derive(serde::Serialize, serde::Deserialize, PartialEq, Clone)]
        pub enum Event<S: Eq = String> {
            $($branch($branch<S>)),*
        }

        impl Encode for Event {
            #[inline]
            fn encode(&self, out: &mut Vec<u8>) {
                match self {
                    $(Event::$branch(event) => {
                        usize::encode(&($position - 1), out);
                        event.encode(out);
                    })*
                }
            }
        }

        impl<'a, S: Decode<'a> + Eq> Decode<'a> for Event<S> {
            #[inline]
            fn decode(input: &mut &'a [u8]) -> Option<Self> {
                match usize::decode(input)? + 1 {
                    $($position => Decode::decode(input).map(Event::$branch),)*
                    _ => None,
                }
            }
        }

        shape!(Events, "union", 1024, Events<&'static str>, |rng| {
            let branches = [$(|id, note| Event::$branch($branch { $id: id, note })),*];
            let event = |_| branches[rng.range(1, branches.len() as u64) as usize - 1](rng.bits(1, 30), rng.text(4, 10));
            Events { events: (0..32).map(event).collect() }
        });
    };
}
with_event_branches!(events);

record!(Events<S = String> { events: Vec<Event<S>> });

record!(Counters<S: Hash = String> { counts: HashMap<S, i64> });

shape!(Counters, "map", 4, Counters<&'static str>, |rng| Counters {
    counts: (0..10_000).map(|index| (format!("{}{index}", rng.text(4, 12)), rng.bits(1, 30))).collect(),
});

record!(Blob<S = ByteBuf> { name: String, data: S });

shape!(Blob, "bytes", 8, Blob<&'static [u8]>, |rng| Blob {
    name: rng.text(8, 16),
    data: ByteBuf::from((0..32 << 10).flat_map(|_| rng.word().to_le_bytes()).collect::<Vec<_>>()),
});
