use std::error::Error;
use std::fmt::{self, Display};
use std::io;

use crate::{DecodeError, DecodeErrorKind, EncodeError};

type Cause = Box<dyn Error + Send + Sync>;

/// Why a file could not be read any further, and where: `the block at byte 4096: the file ends early, at byte 5000`.
pub struct ReadError(Box<Details>);

struct Details {
    kind: ReadErrorKind,
    offset: u64,
    /// The faulty record's position in its block.
    record: Option<usize>,
    cause: Cause,
}

/// What a caller can do about a [`ReadError`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum ReadErrorKind {
    /// The input failed.
    Io,
    /// The file ends inside its header or a block. Its writer may not have finished.
    Truncated,
    /// The file is damaged, or is not a container file.
    Invalid,
    /// The file's codec is unknown, or its feature is off.
    UnsupportedCodec,
    /// The data are valid, but the reader's schema or type has no place for them.
    Mismatch,
    /// The file passes one of the limits in [`ReadOptions`](super::ReadOptions).
    Limit,
}

impl ReadError {
    #[cold]
    pub(super) fn new(kind: ReadErrorKind, offset: u64, cause: impl Into<Cause>) -> Self {
        Self(Box::new(Details { kind, offset, record: None, cause: cause.into() }))
    }

    #[cold]
    pub(super) fn in_record(block_offset: u64, record: usize, error: DecodeError) -> Self {
        let kind = match error.kind() {
            // The block is whole, so no more of the file would help.
            DecodeErrorKind::Truncated | DecodeErrorKind::Invalid => ReadErrorKind::Invalid,
            DecodeErrorKind::Mismatch => ReadErrorKind::Mismatch,
            DecodeErrorKind::Limit => ReadErrorKind::Limit,
        };
        Self(Box::new(Details { kind, offset: block_offset, record: Some(record), cause: error.into() }))
    }

    /// A copy that keeps the message of its cause.
    #[cold]
    pub(super) fn repeated(&self) -> Self {
        Self(Box::new(Details { cause: self.0.cause.to_string().into(), ..*self.0 }))
    }

    /// The kind of fault.
    pub fn kind(&self) -> ReadErrorKind {
        self.0.kind
    }

    /// Where the faulty block starts in the file, or 0 for the header. All before it has been read.
    pub fn offset(&self) -> u64 {
        self.0.offset
    }

    /// The underlying error, such as an [`io::Error`] or a [`DecodeError`], if it is an `E`.
    pub fn cause_as<E: Error + 'static>(&self) -> Option<&E> {
        self.0.cause.downcast_ref()
    }
}

impl Display for ReadError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &*self.0 {
            Details { record: Some(record), offset, cause, .. } => {
                write!(f, "record {record} of the block at byte {offset}: {cause}")
            }
            Details { offset: 0, cause, .. } => write!(f, "the header at byte 0: {cause}"),
            Details { offset, cause, .. } => write!(f, "the block at byte {offset}: {cause}"),
        }
    }
}

impl fmt::Debug for ReadError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:?}: {self}", self.kind())
    }
}

impl Error for ReadError {}

/// Why a record was not written.
#[derive(Debug)]
pub enum WriteError {
    /// The record does not fit the schema or a block. None of it was written, and the writer can go on.
    Encode(EncodeError),
    /// The output failed. The file may end inside a block, so the writer refuses all that follows.
    Io(io::Error),
}

impl From<EncodeError> for WriteError {
    fn from(error: EncodeError) -> Self {
        Self::Encode(error)
    }
}

impl From<io::Error> for WriteError {
    fn from(error: io::Error) -> Self {
        Self::Io(error)
    }
}

impl Display for WriteError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Encode(error) => error.fmt(f),
            Self::Io(error) => error.fmt(f),
        }
    }
}

impl Error for WriteError {}
