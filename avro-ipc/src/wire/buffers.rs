//! Buffers that connections borrow while they are busy, so that an idle one holds none.

use std::cell::RefCell;
use std::mem;
use std::ops::Range;
use std::time::{Duration, Instant};

use bytes::Bytes;
use parking_lot::Mutex;

/// The size of a buffer for one read, or for the small messages of one write.
pub(crate) const CHUNK: usize = 32 << 10;

/// glibc gives freed buffers of these sizes back to the kernel, and faulting them in again costs more than the I/O.
const POOLED: Range<usize> = 128 << 10..(8 << 20) + 1;
const POOL_SIZE: usize = 32 << 20;

/// Only a run of large messages gains from the pool. Rare ones must not fill it over the hours.
const LONGEST_STAY: Duration = Duration::from_millis(250);

/// Each buffer with the time that it came back, the oldest first.
static POOL: Mutex<Vec<(Vec<u8>, Instant)>> = Mutex::new(Vec::new());

thread_local! {
    static SPARE_CHUNKS: RefCell<Vec<Vec<u8>>> = const { RefCell::new(Vec::new()) };
}

/// Gives `buffer` a chunk's room if it has none.
#[inline]
pub(crate) fn borrow_chunk(buffer: &mut Vec<u8>) {
    if buffer.capacity() == 0 {
        *buffer = SPARE_CHUNKS.with_borrow_mut(Vec::pop).unwrap_or_else(|| Vec::with_capacity(CHUNK));
    }
}

/// Leaves `buffer` empty, with no room.
pub(crate) fn return_chunk(buffer: &mut Vec<u8>) {
    let mut chunk = mem::take(buffer);
    if (CHUNK..=2 * CHUNK).contains(&chunk.capacity()) {
        chunk.clear();
        SPARE_CHUNKS.with_borrow_mut(|spare| spare.extend((spare.len() < 4).then_some(chunk)));
    }
}

/// Makes room in a message for the `arrived` bytes, which begin a run of `claimed`.
///
/// A claim alone never causes a large allocation: new room is at most a few times what has arrived.
pub(crate) fn make_room(message: &mut Vec<u8>, arrived: usize, claimed: usize) {
    let (len, whole) = (message.len(), message.len() + claimed);
    if message.capacity() - len >= arrived {
        return;
    }
    // A server can weigh the claim against its budget only once it has been read.
    if len == 0 {
        return message.reserve_exact(arrived);
    }
    let doubled = whole.max(2 * len);
    // Pooled memory exists already and may be taken sooner, but not by a mere claim: it counts against a budget.
    let leap = if doubled <= 10 * (len + arrived) { doubled } else { 4 * (len + arrived) };
    if POOLED.contains(&leap)
        && let Some(mut pooled) = take_pooled(leap)
    {
        pooled.extend_from_slice(message);
        return give_back(mem::replace(message, pooled));
    }
    message.reserve_exact(doubled.min(4 * (len + arrived)) - len);
}

/// Turns a whole message into `Bytes`, whose memory returns to the pool if it is large.
#[inline]
pub(crate) fn freeze(message: Vec<u8>) -> Bytes {
    if POOLED.contains(&message.capacity()) { Bytes::from_owner(Pooled(message)) } else { message.into() }
}

fn take_pooled(size: usize) -> Option<Vec<u8>> {
    let mut pool = POOL.lock();
    // The newest is the likeliest to be in the processor's cache.
    let index = pool.iter().rposition(|(buffer, _)| (size..2 * size).contains(&buffer.capacity()))?;
    Some(pool.remove(index).0)
}

fn give_back(mut buffer: Vec<u8>) {
    if !POOLED.contains(&buffer.capacity()) {
        return;
    }
    buffer.clear();
    let (mut pool, now) = (POOL.lock(), Instant::now());
    pool.push((buffer, now));
    while now - pool[0].1 > LONGEST_STAY || pool.iter().map(|(buffer, _)| buffer.capacity()).sum::<usize>() > POOL_SIZE
    {
        pool.remove(0);
    }
}

struct Pooled(Vec<u8>);

impl AsRef<[u8]> for Pooled {
    fn as_ref(&self) -> &[u8] {
        &self.0
    }
}

impl Drop for Pooled {
    fn drop(&mut self) {
        give_back(mem::take(&mut self.0));
    }
}
