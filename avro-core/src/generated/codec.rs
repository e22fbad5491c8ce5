//! Reading and writing for values whose Rust type does not tell how they are encoded.

use std::ptr::NonNull;

use crate::binary::{Reader, Writer};
use crate::{DecodeError, DecodeErrorKind, Limits};

/// The stack that one level of [`Limits::max_depth`] stands for. The default's 256 levels leave 512 KiB of 2 MiB.
const STACK_PER_LEVEL: usize = 6 << 10;

#[doc(hidden)]
impl<'a> Reader<'a> {
    /// Reads a record's field with `value`, and names it in any error.
    #[inline(always)]
    pub fn field_with<T>(
        &mut self,
        name: &str,
        value: impl FnOnce(&mut Self) -> Result<T, DecodeError>,
    ) -> Result<T, DecodeError> {
        value(self).map_err(|error| error.in_field(name))
    }

    /// As [`record`](Self::record), for a type that can hold itself. The frame that reads it grows with its fields, so
    /// this also watches the stack.
    #[inline(always)]
    pub fn recursive<T>(&mut self, fields: impl FnOnce(&mut Self) -> Result<T, DecodeError>) -> Result<T, DecodeError> {
        let marker = 0_u8;
        let (here, outer) = (NonNull::from(&marker).addr(), self.stack_start);
        let start = *self.stack_start.get_or_insert(here);
        let levels = self.limits().max_depth.max(Limits::default().max_depth) as usize;
        if start.get().abs_diff(here.get()) / STACK_PER_LEVEL > levels {
            return Err(out_of_stack(self.offset(), self.limits()));
        }
        let record = self.record(fields);
        self.stack_start = outer;
        record
    }

    /// Reads a union of two branches: null at `null_index`, and what `value` reads.
    #[inline(always)]
    pub fn nullable<T>(
        &mut self,
        null_index: usize,
        value: impl FnOnce(&mut Self) -> Result<T, DecodeError>,
    ) -> Result<Option<T>, DecodeError> {
        if self.index(2)? == null_index { Ok(None) } else { value(self).map(Some) }
    }

    /// Reads a map into any collection, each value with `value`.
    #[inline]
    pub fn collect_map<V, M: FromIterator<(String, V)>>(
        &mut self,
        value: impl FnMut(&mut Self) -> Result<V, DecodeError>,
    ) -> Result<M, DecodeError> {
        self.map::<Vec<(String, V)>>(value).map(M::from_iter)
    }

    /// Reads a `fixed` of `N` bytes without putting it on the stack.
    pub fn boxed_fixed<const N: usize>(&mut self) -> Result<Box<[u8; N]>, DecodeError> {
        Ok(self.take(N)?.to_vec().try_into().expect("N bytes were taken"))
    }
}

#[doc(hidden)]
impl Writer {
    /// Writes a union of two branches: null at `null_index`, and what `write` writes.
    #[inline(always)]
    pub fn nullable<T>(&mut self, null_index: usize, value: &Option<T>, write: impl FnOnce(&mut Self, &T)) {
        self.index(null_index ^ usize::from(value.is_some()));
        if let Some(value) = value {
            write(self, value);
        }
    }
}

#[cold]
fn out_of_stack(offset: usize, limits: Limits) -> DecodeError {
    let cause = format_args!("large records nest deeper than the stack that max_depth ({}) allows", limits.max_depth);
    DecodeError::new(DecodeErrorKind::Limit, offset, cause)
}
