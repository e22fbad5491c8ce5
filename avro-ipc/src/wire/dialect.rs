/// One of the ways in which peers carry Avro RPC over a connection.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Dialect {
    /// `http://` and `https://`: one POST a call, each with a handshake.
    Http,
    /// `tcp://`, `tls://` and `unix://`: the multiplexed framing of Java's Netty transport, Flume and avsc.
    Netty,
    /// `avro://`: a SASL login, then the specification's framing.
    Sasl,
    /// `socket://`: the specification's framing on a bare socket.
    Socket,
    /// `yaq://`: the framing of yaq's instrument daemons, with one value a buffer.
    Yaq,
}

impl Dialect {
    /// Every dialect.
    pub const ALL: &[Self] = &[Self::Http, Self::Netty, Self::Sasl, Self::Socket, Self::Yaq];

    /// Whether replies carry their call's id. Otherwise they come in the order of the calls.
    pub(crate) fn has_ids(self) -> bool {
        self == Self::Netty
    }

    pub(crate) fn scheme(self) -> &'static str {
        match self {
            Self::Http => "http://",
            Self::Netty => "tcp://",
            Self::Sasl => "avro://",
            Self::Socket => "socket://",
            Self::Yaq => "yaq://",
        }
    }
}

/// What a connection's first bytes show.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Opening {
    Dialect(Dialect),
    Tls,
    Zlib,
    Unknown,
}

impl Opening {
    /// The most bytes that [`detect`](Self::detect) needs. Every real opening is at least as long as its test.
    pub(crate) const LONGEST: usize = 20;

    /// Returns `None` if it needs more bytes.
    ///
    /// A socket client's first bytes are a length and a hash, and about one hash in 2^28 looks like a Netty header. So
    /// where only one of the two is among `spoken`, it gets the benefit of the doubt.
    pub(crate) fn detect(start: &[u8], spoken: &[Dialect]) -> Option<Self> {
        let bytes: &[u8; 12] = start.first_chunk()?;
        let has_order = spoken.contains(&Dialect::Socket) || spoken.contains(&Dialect::Yaq);
        let most_buffers = match (spoken.contains(&Dialect::Netty), has_order) {
            (true, false) => 1 << 20,
            (false, true) => 16,
            _ => 4096,
        };
        let buffers = u32::from_be_bytes([bytes[4], bytes[5], bytes[6], bytes[7]]);
        let dialect = match bytes {
            [0, 0, 0, 0, 1..=20, b'A'..=b'Z' | b'0'..=b'9' | b'-' | b'_', ..] => Dialect::Sasl,
            _ if (1..=most_buffers).contains(&buffers) && bytes[8] == 0 => Dialect::Netty,
            [0x16, 0x03, ..] => return Some(Self::Tls),
            [0x78, flags, ..] if u16::from_be_bytes([0x78, *flags]).is_multiple_of(31) => return Some(Self::Zlib),
            [b'A'..=b'Z', ..] => Dialect::Http,
            // yaqc's first client hash is sixteen spaces.
            [0, ..] if bytes[4..] == [b' '; 8] && start.get(12..Self::LONGEST)? == [b' '; 8] => Dialect::Yaq,
            [0, ..] if spoken.contains(&Dialect::Yaq) && !spoken.contains(&Dialect::Socket) => Dialect::Yaq,
            [0, ..] => Dialect::Socket,
            _ => return Some(Self::Unknown),
        };
        Some(Self::Dialect(dialect))
    }
}
