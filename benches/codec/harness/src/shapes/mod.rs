//! The record shapes, with seeded pools of varied values.

mod common;
mod extreme;

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

pub use self::common::*;
pub use self::extreme::*;
use crate::floor::{Decode, Encode};
use crate::rng::Rng;

/// A record type with its schema and a way to make values.
pub trait Shape: Serialize + DeserializeOwned + Encode + for<'a> Decode<'a> + PartialEq + 'static {
    const NAME: &str;
    const SCHEMA: &str;
    /// Enough values that the branch predictor cannot learn them.
    const POOL: usize;

    /// The same record with its strings and bytes borrowed.
    type Borrowed: Deserialize<'static> + Decode<'static> + PartialEq;

    fn random(rng: &mut Rng) -> Self;

    fn values(count: usize) -> &'static [Self] {
        let mut rng = Rng::default();
        (0..count).map(|_| Self::random(&mut rng)).collect::<Vec<_>>().leak()
    }

    fn pool() -> &'static [Self] {
        Self::values(Self::POOL)
    }
}

macro_rules! shape {
    ($type:ty, $name:literal, $pool:literal, $borrowed:ty, |$rng:ident| $random:expr) => {
        impl $crate::shapes::Shape for $type {
            const NAME: &str = $name;
            const SCHEMA: &str = include_str!(concat!("../../../schemas/", $name, ".avsc"));
            const POOL: usize = $pool;

            type Borrowed = $borrowed;

            fn random($rng: &mut $crate::rng::Rng) -> Self {
                $random
            }
        }
    };
}
use shape;
