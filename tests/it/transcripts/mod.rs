//! Replays of exchanges that were recorded between other implementations.
//!
//! Each is played twice: its client's bytes to our server, and its server's bytes to our client. The framing and the
//! handshake are read here by code of the tests' own, so that ours is not judged against itself.

mod as_client;
mod as_server;
mod recording;
