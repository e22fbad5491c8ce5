use std::time::Duration;

use avro_core::Limits;

/// The limits that clients and servers have in common. Their builders' methods document them.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Settings {
    pub(crate) max_message_size: usize,
    pub(crate) max_protocol_size: usize,
    pub(crate) max_calls_per_connection: usize,
    pub(crate) connect_timeout: Duration,
    pub(crate) min_rate: MinRate,
    pub(crate) keepalive: Duration,
    pub(crate) limits: Limits,
}

/// After `grace`, a message must average `bytes_per_second`.
#[derive(Clone, Copy, Debug)]
pub(crate) struct MinRate {
    pub(crate) bytes_per_second: u32,
    pub(crate) grace: Duration,
}

impl Settings {
    /// Resolution may insert defaults, but not so many that a small message becomes larger than any that could arrive.
    pub(crate) fn limits_for_resolving(&self) -> Limits {
        self.limits.max_memory(self.max_message_size)
    }

    pub(crate) fn too_large(&self, what: &str) -> String {
        format!("{what} exceeds max_message_size ({} bytes)", self.max_message_size)
    }
}

impl Default for Settings {
    fn default() -> Self {
        Self {
            max_message_size: 64 << 20,
            max_protocol_size: 4 << 20,
            max_calls_per_connection: 1024,
            connect_timeout: Duration::from_secs(10),
            min_rate: MinRate { bytes_per_second: 16 << 10, grace: Duration::from_secs(30) },
            keepalive: Duration::from_secs(20),
            limits: Limits::default(),
        }
    }
}

/// Gives a builder with a `settings` field the setters for it, so that both sides name and explain them alike.
macro_rules! setters {
    ($($settings:ident).+) => {
        /// The largest message to send or receive, in bytes, after any inflating. Default: 64 MiB.
        #[must_use]
        pub fn max_message_size(mut self, bytes: usize) -> Self {
            // A buffer's length has 31 bits in Java.
            self.$($settings).+.max_message_size = bytes.min(i32::MAX as usize);
            self
        }

        /// The longest protocol text to accept from a peer, in bytes. Default: 4 MiB.
        #[must_use]
        pub fn max_protocol_size(mut self, bytes: usize) -> Self {
            self.$($settings).+.max_protocol_size = bytes;
            self
        }

        /// How many calls may be in flight on one connection, from 1 to 32,768. Further ones wait. Default: 1,024.
        #[must_use]
        pub fn max_calls_per_connection(mut self, calls: usize) -> Self {
            self.$($settings).+.max_calls_per_connection = calls.clamp(1, 32_768);
            self
        }

        /// How long opening a connection may take, with TLS, login and a client's handshake. Default: 10 s.
        #[must_use]
        pub fn connect_timeout(mut self, timeout: std::time::Duration) -> Self {
            self.$($settings).+.connect_timeout = timeout;
            self
        }

        /// Drops a peer whose message, once it has taken `grace`, averages under `bytes_per_second`. Pauses on this
        /// side do not count. Default: 16 KiB/s after 30 s.
        #[must_use]
        pub fn min_rate(mut self, bytes_per_second: u32, grace: std::time::Duration) -> Self {
            self.$($settings).+.min_rate = $crate::settings::MinRate { bytes_per_second, grace };
            self
        }

        /// How long a peer may be silent before it is probed. Default: 20 s.
        ///
        /// TCP's own probes end a connection to a host that is gone. A client that awaits replies also pings, and if
        /// that goes unanswered for as long again, it sends new calls over a new connection.
        #[must_use]
        pub fn keepalive(mut self, silence: std::time::Duration) -> Self {
            self.$($settings).+.keepalive = silence;
            self
        }

        /// How far a peer's parameters, results and errors may nest and expand.
        #[must_use]
        pub fn limits(mut self, limits: avro_core::Limits) -> Self {
            self.$($settings).+.limits = limits;
            self
        }
    };
}

pub(crate) use setters;
