//! The reader's errors, kept out of line so that its inlined methods stay small.

use crate::{DecodeError, DecodeErrorKind, Limits};

#[cold]
pub(super) fn truncated(offset: usize, needed: usize, left: usize) -> DecodeError {
    let cause = format_args!("the data ends early: a value needs {needed} bytes, with {left} left");
    DecodeError::new(DecodeErrorKind::Truncated, offset, cause)
}

#[cold]
pub(super) fn bad_varint(offset: usize, left: usize) -> DecodeError {
    if left < 10 {
        DecodeError::new(DecodeErrorKind::Truncated, offset, "the data ends early, where a number is due")
    } else {
        DecodeError::new(DecodeErrorKind::Invalid, offset, "a number has more than 64 bits")
    }
}

#[cold]
pub(super) fn out_of_range(offset: usize, what: &str, value: i64) -> DecodeError {
    DecodeError::new(DecodeErrorKind::Invalid, offset, format_args!("{value} is not a valid {what}"))
}

#[cold]
pub(super) fn bad_index(offset: usize, index: usize, count: usize) -> DecodeError {
    let cause = format_args!("index {index} is out of range: the union or enum has {count} choices");
    DecodeError::new(DecodeErrorKind::Invalid, offset, cause)
}

#[cold]
pub(super) fn trailing(offset: usize, left: usize) -> DecodeError {
    let cause = format_args!("{left} bytes are left after the datum; was it written with another schema?");
    DecodeError::new(DecodeErrorKind::Invalid, offset, cause)
}

#[cold]
pub(super) fn too_deep(offset: usize, what: &str, limits: Limits) -> DecodeError {
    let cause = format_args!("{what} nest deeper than max_depth ({})", limits.max_depth);
    DecodeError::new(DecodeErrorKind::Limit, offset, cause)
}

#[cold]
pub(super) fn too_large(offset: usize, limits: Limits) -> DecodeError {
    let cause = format_args!("the datum expands beyond max_memory ({} bytes)", limits.max_memory);
    DecodeError::new(DecodeErrorKind::Limit, offset, cause)
}

#[cold]
pub(super) fn too_many(offset: usize, limits: Limits) -> DecodeError {
    let cause =
        format_args!("the datum has more items than bytes, by over max_empty_items ({})", limits.max_empty_items);
    DecodeError::new(DecodeErrorKind::Limit, offset, cause)
}
