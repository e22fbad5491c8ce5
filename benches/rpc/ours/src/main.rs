//! Our echo services, all through the public API with default settings.

mod clients;
mod servers;

avro_core::include_generated!();

/// A later version of the protocol, with a field added and two swapped.
mod next {
    avro_core::include_generated!("next");
}

fn main() {
    rpc_harness::main(servers::serve, clients::load);
}

/// Where the TLS server leaves its certificate for the client.
fn certificate_path() -> std::path::PathBuf {
    std::env::current_exe().unwrap().with_extension("pem")
}
