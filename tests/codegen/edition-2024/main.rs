//! Exists to be compiled: generated code that a program leaves unused must cause no warning.

#[path = "../src/generated.rs"]
mod generated;

fn main() {
    println!("{}", generated::com::acme::shop::Status::default());
}
