//! What code from `avro-build` is made of, beyond the [`Reader`](crate::binary::Reader) and the traits.

mod codec;
#[cfg(feature = "serde")]
pub mod fixed;
pub(crate) mod map_view;
mod meaning;
mod schemas;

pub use schemas::Schemas;

/// Includes the module tree that `avro-build` wrote in this package's `build.rs`.
///
/// `include_generated!()` takes the default output, and `include_generated!("name")` the one that
/// `Config::output("name")` asked for. Either works at a crate's root or inside a module.
#[macro_export]
macro_rules! include_generated {
    () => {
        $crate::include_generated!("avro");
    };
    ($output:literal) => {
        ::core::include!(::core::concat!(
            ::core::env!("OUT_DIR", "include_generated! needs a build.rs that calls avro_build::compile"),
            "/",
            $output,
            ".rs"
        ));
    };
}
