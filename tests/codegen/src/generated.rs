//! All that `build.rs` generates.
#![allow(missing_docs, unreachable_pub)]

use avro_core::binary::{Reader, Writer};
use avro_core::{Decode, DecodeError, Encode};

avro_core::include_generated!();
avro_core::include_generated!("wide");
avro_core::include_generated!("with_extern_namespace");

pub mod awkward {
    /// Names that are in scope where the code is included must not reach it.
    #[allow(dead_code)]
    type Result = ();

    avro_core::include_generated!("awkward");
}

pub mod with_serde {
    avro_core::include_generated!("with_serde");
}

pub mod with_own_types {
    avro_core::include_generated!("with_own_types");
}

pub mod cases {
    avro_core::include_generated!("cases");
}

pub mod random {
    avro_core::include_generated!("random");
}

/// Stands in for a fixed of four bytes.
#[derive(Clone, Debug, PartialEq)]
pub struct Initials(pub [char; 4]);

impl Encode for Initials {
    fn write(&self, writer: &mut Writer) {
        writer.fixed(&self.0.map(|letter| letter as u8));
    }
}

impl Decode<'_> for Initials {
    fn read(reader: &mut Reader<'_>) -> Result<Self, DecodeError> {
        Ok(Self(reader.fixed()?.map(char::from)))
    }
}
