//! Where the reader's bytes are put together.
//!
//! Input that stays as it is joins a pending run, which is copied whole when something else must be written. Inside a
//! record whose fields move, runs are only noted, as a linked list of pieces. Moving fields relinks that list, and the
//! outermost such record copies it out, so each byte is copied once however deep the moves nest.

use std::cell::Cell;
use std::ops::Range;

use super::scratch::KEPT_SCRATCH;
use crate::binary::{Reader, SHARED_FROM, Writer};
use crate::{Bytes, DecodeError};

thread_local!(static STAGE: Cell<Option<Box<Stage>>> = const { Cell::new(None) });

pub(super) struct Output<'a, 'o> {
    /// The reader's input from the datum's start on. Positions count from there.
    input: &'a [u8],
    source: Option<&'a Bytes>,
    run_start: usize,
    writer: &'o mut Writer,
    /// Present while fields are being moved.
    stage: Option<Box<Stage>>,
}

#[derive(Default)]
struct Stage {
    pieces: Vec<Piece>,
    /// For each open record, the last piece before it and then the last piece of each group so far.
    tails: Vec<usize>,
    /// Bytes that are not from the input, and how many of them are in pieces already.
    fresh: Writer,
    fresh_in_pieces: usize,
    /// How many pieces have been counted against the limits.
    charged: usize,
}

/// Some fresh bytes, and then a run of the input. Either may be empty.
struct Piece {
    fresh: Range<usize>,
    run: Range<usize>,
    next: usize,
}

impl<'a, 'o> Output<'a, 'o> {
    #[inline]
    pub(super) fn new(reader: &Reader<'a>, writer: &'o mut Writer) -> Self {
        Self { input: reader.rest(), source: reader.source(), run_start: 0, writer, stage: None }
    }

    #[inline]
    pub(super) fn position(&self, reader: &Reader<'_>) -> usize {
        self.input.len() - reader.rest().len()
    }

    /// Leaves out the input from `start` to where the reader is, and returns the writer for what takes its place.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(super) fn replace(&mut self, start: usize, reader: &mut Reader<'_>) -> Result<&mut Writer, DecodeError> {
        let run = self.run_start..start;
        self.run_start = self.position(reader);
        if !run.is_empty() {
            match &mut self.stage {
                Some(stage) => {
                    stage.add(run);
                    stage.charge(reader)?;
                }
                None => self.copy(run),
            }
        }
        Ok(self.stage.as_mut().map_or(self.writer, |stage| &mut stage.fresh))
    }

    /// Ends the pending run, and returns the writer for what comes after it.
    #[inline]
    pub(super) fn insert(&mut self, reader: &mut Reader<'_>) -> Result<&mut Writer, DecodeError> {
        self.replace(self.position(reader), reader)
    }

    /// Starts a record whose fields move.
    #[inline]
    pub(super) fn begin_groups(&mut self, reader: &mut Reader<'_>) -> Result<(), DecodeError> {
        if self.stage.is_none() {
            self.insert(reader)?;
            self.stage = Some(STAGE.take().unwrap_or_default());
        }
        self.end_group(reader);
        Ok(())
    }

    #[inline]
    pub(super) fn end_group(&mut self, reader: &Reader<'_>) {
        let run = self.run_start..self.position(reader);
        self.run_start = run.end;
        let stage = self.stage.as_mut().expect("groups have begun");
        stage.tails.push(stage.pieces.len());
        stage.add(run);
    }

    /// Puts the groups of the innermost open record in `order`.
    #[inline]
    pub(super) fn reorder(&mut self, order: &[usize], reader: &mut Reader<'_>) -> Result<(), DecodeError> {
        let stage = self.stage.as_mut().expect("groups have begun");
        stage.relink(order);
        stage.charge(reader)?;
        if let Some(stage) = self.stage.take_if(|stage| stage.tails.is_empty()) {
            self.copy_out(stage);
        }
        Ok(())
    }

    /// The position in the input that gave the byte at `offset`, where the whole datum is in one open group.
    pub(super) fn origin(&self, mut offset: usize) -> Option<usize> {
        let mut end = None;
        for piece in in_order(&self.stage.as_ref()?.pieces).filter(|piece| piece.fresh.len() + piece.run.len() > 0) {
            end = Some(piece.run.end);
            offset = match offset.checked_sub(piece.fresh.len()) {
                None => return Some(piece.run.start),
                Some(in_run) if in_run < piece.run.len() => return Some(piece.run.start + in_run),
                Some(beyond) => beyond - piece.run.len(),
            };
        }
        end
    }

    fn copy_out(&mut self, mut stage: Box<Stage>) {
        let fresh = stage.fresh.as_slice();
        for piece in in_order(&stage.pieces) {
            if !piece.fresh.is_empty() {
                self.writer.prefix(&fresh[piece.fresh.start..], piece.fresh.len());
            }
            if !piece.run.is_empty() {
                self.copy(piece.run.clone());
            }
        }
        if size_of_val(&*stage.pieces) + fresh.len() <= KEPT_SCRATCH {
            stage.pieces.clear();
            stage.fresh.clear();
            (stage.fresh_in_pieces, stage.charged) = (0, 0);
            STAGE.replace(Some(stage));
        }
    }

    #[inline(always)]
    fn copy(&mut self, run: Range<usize>) {
        match self.source {
            Some(source) if run.len() >= SHARED_FROM => self.writer.fixed_shared(&source.slice_ref(&self.input[run])),
            _ => self.writer.prefix(&self.input[run.start..], run.len()),
        }
    }
}

impl Stage {
    #[inline]
    fn add(&mut self, run: Range<usize>) {
        let fresh = self.fresh_in_pieces..self.fresh.len();
        self.fresh_in_pieces = fresh.end;
        self.pieces.push(Piece { fresh, run, next: self.pieces.len() + 1 });
    }

    #[inline]
    fn charge(&mut self, reader: &mut Reader<'_>) -> Result<(), DecodeError> {
        let new = self.pieces.len() - std::mem::replace(&mut self.charged, self.pieces.len());
        reader.charge(new * size_of::<Piece>())
    }

    /// A group's first piece is the one made after the last of the group before it.
    #[inline]
    fn relink(&mut self, order: &[usize]) {
        let first = self.tails.len() - order.len() - 1;
        let tails = &self.tails[first..];
        let mut last = tails[0];
        for &group in order {
            self.pieces[last].next = tails[group] + 1;
            last = tails[group + 1];
        }
        self.pieces[last].next = self.pieces.len();
        self.tails.truncate(first);
    }
}

#[inline]
fn in_order(pieces: &[Piece]) -> impl Iterator<Item = &Piece> {
    std::iter::successors(pieces.first(), |piece| pieces.get(piece.next))
}
