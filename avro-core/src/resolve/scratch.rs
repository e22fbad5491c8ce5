//! The buffer that a datum is resolved into before it is decoded. Each thread keeps one, so that nothing is allocated.

use std::cell::Cell;

use crate::Bytes;
use crate::binary::{Reader, Writer};

/// A thread keeps a buffer of up to this many bytes between data.
pub(super) const KEPT_SCRATCH: usize = 256 << 10;

thread_local!(static KEPT: Cell<Option<Box<Writer>>> = const { Cell::new(None) });

/// The thread's buffer, which goes back to it on drop. Decoding may resolve again meanwhile, and then gets a new one.
pub(super) struct Scratch {
    writer: Option<Box<Writer>>,
    /// A buffer too large to keep, which the decoded value can share instead.
    given_up: Option<Bytes>,
}

impl Scratch {
    #[inline]
    pub(super) fn take() -> Self {
        Self { writer: KEPT.take(), given_up: None }
    }

    #[inline]
    pub(super) fn writer(&mut self) -> &mut Writer {
        self.writer.get_or_insert_default()
    }

    /// Reads what was written.
    #[inline]
    pub(super) fn reader(&mut self) -> Reader<'_> {
        match self.writer.take_if(|writer| writer.len() > KEPT_SCRATCH) {
            Some(large) => Reader::shared(self.given_up.insert(large.into_vec().into())),
            None => Reader::new(self.writer().as_slice()),
        }
    }
}

impl Drop for Scratch {
    #[inline]
    fn drop(&mut self) {
        if let Some(mut writer) = self.writer.take_if(|writer| writer.len() <= KEPT_SCRATCH) {
            writer.clear();
            KEPT.replace(Some(writer));
        }
    }
}
