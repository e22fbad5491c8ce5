//! Avro RPC.
