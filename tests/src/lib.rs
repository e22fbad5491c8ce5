//! What the end-to-end tests share, and the manual's code blocks as doctests.

/// The older version of the shelf test service.
pub mod v1 {
    avro_core::include_generated!("v1");
    pub use self::test::wire::*;
}

/// The newer version of the shelf test service.
pub mod v2 {
    avro_core::include_generated!("v2");
    pub use self::test::wire::*;
}
pub mod cases;
pub mod package;
pub mod random;
pub mod schemas;
pub mod shelf;

#[cfg(doctest)]
#[doc = include_str!("../../docs/schemas.md")]
struct Schemas;

#[cfg(doctest)]
#[doc = include_str!("../../docs/files.md")]
struct Files;

#[cfg(doctest)]
#[doc = include_str!("../../docs/logical-types.md")]
struct LogicalTypes;

#[cfg(doctest)]
#[doc = include_str!("../../docs/serde.md")]
struct Serde;

#[cfg(doctest)]
#[doc = include_str!("../../docs/codec.md")]
struct Codec;

#[cfg(doctest)]
#[doc = include_str!("../../docs/evolution.md")]
struct Evolution;

#[cfg(doctest)]
#[doc = include_str!("../../README.md")]
struct Readme;

#[cfg(doctest)]
#[doc = include_str!("../../docs/rpc.md")]
struct Rpc;

#[cfg(doctest)]
#[doc = include_str!("../../docs/transports.md")]
struct Transports;

#[cfg(doctest)]
#[doc = include_str!("../../docs/production.md")]
struct Production;

#[cfg(doctest)]
#[doc = include_str!("../../docs/generated-code.md")]
struct GeneratedCode;
