use std::sync::{Arc, Weak};

use lru::LruCache;
use parking_lot::Mutex;

use super::budget::{Budget, ProtocolLease};
use crate::protocol::ProtocolHash;
use crate::wire::pairing::Pairing;

/// A version of the protocol that some client speaks.
pub(super) struct ClientVersion {
    pub(super) pairing: Pairing,
    lease: Mutex<Weak<ProtocolLease>>,
}

impl ClientVersion {
    pub(super) fn new(pairing: Pairing) -> Arc<Self> {
        Arc::new(Self { pairing, lease: Mutex::default() })
    }

    /// The one lease that all who hold this version share, or `None` if the budget has no room for a new one.
    pub(super) fn lease(&self, budget: &Arc<Budget>) -> Option<Arc<ProtocolLease>> {
        let mut shared = self.lease.lock();
        shared.upgrade().or_else(|| {
            let lease = Arc::new(ProtocolLease::new(budget.clone()));
            *shared = lease.grow_to(self.pairing.memory_size()).then(|| Arc::downgrade(&lease))?;
            Some(lease)
        })
    }
}

/// Clients' protocols by hash, bounded in bytes. The key is the MD5 computed here, never one that a client claims.
pub(super) struct ProtocolCache {
    limit: usize,
    entries: Mutex<Entries>,
}

struct Entries {
    /// Each version with the size that it was last counted at.
    by_hash: LruCache<ProtocolHash, (Arc<ClientVersion>, usize)>,
    size: usize,
}

impl ProtocolCache {
    pub(super) fn new(limit: usize) -> Self {
        Self { limit, entries: Mutex::new(Entries { by_hash: LruCache::unbounded(), size: 0 }) }
    }

    pub(super) fn find(&self, hash: &ProtocolHash) -> Option<Arc<ClientVersion>> {
        self.entries.lock().by_hash.get(hash).map(|(version, _)| version.clone())
    }

    /// Adds a version, or counts it again because it has compiled a plan.
    pub(super) fn store(&self, version: &Arc<ClientVersion>) {
        let (hash, size) = (version.pairing.remote.hash(), version.pairing.memory_size());
        let Entries { by_hash, size: total } = &mut *self.entries.lock();
        *total -= by_hash.pop(&hash).map_or(0, |(_, size)| size);
        if size > self.limit {
            return;
        }
        by_hash.put(hash, (version.clone(), size));
        *total += size;
        while *total > self.limit {
            *total -= by_hash.pop_lru().map_or(0, |(_, (_, size))| size);
        }
    }
}
