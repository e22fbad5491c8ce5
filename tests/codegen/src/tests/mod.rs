mod bytes;
mod inputs;
mod options;
mod services;
mod types;

use std::path::{Path, PathBuf};

use avro_core::logical::Uuid;

use crate::generated::com::acme::shop::Order;
use crate::generated::com::acme::Money;

fn schemas() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("schemas")
}

fn order() -> Order {
    Order::new(Uuid([7; 16]), vec!["tea".into()], Money::default())
}
