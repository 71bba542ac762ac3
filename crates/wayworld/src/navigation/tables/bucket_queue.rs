//! A bucket queue (Dial, 1969): the open list of searches over nodes.
//!
//! Estimates are sorted into a ring of narrow buckets, so a push and a pop take constant time.
//! Nodes within a bucket are not sorted, so a node may be expanded before its cost is final. A
//! search stays exact by reopening a node whose cost improves, and by running until `floor` passes
//! the best cost.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use super::node::Node;
use super::rules::Cost;

const BUCKETS: usize = 1024;
const END: u32 = u32::MAX;

#[derive(Clone, Copy, Debug)]
struct QueueEntry {
    cost: Cost,
    node: Node,
    next: u32,
}

/// Within a bucket the newest node comes out first, which heads straight for the goal among ties.
#[derive(Debug, Default)]
pub(crate) struct BucketQueue {
    /// For each bucket that is `filled`, the first entry of its linked list.
    heads: Vec<u32>,
    /// A bit for each bucket that is not empty.
    filled: [u64; BUCKETS / 64],
    entries: Vec<QueueEntry>,
    /// The first of a linked list of unused entries.
    free: u32,
    /// Entries too far ahead for the ring: `(bucket, cost, node)`.
    overflow: BinaryHeap<Reverse<(u64, Cost, Node)>>,
    /// The bucket being emptied.
    current: u64,
    /// An estimate shifted right by this is its bucket.
    shift: u32,
}

impl BucketQueue {
    /// Empties the queue and makes a bucket about a sixteenth of `step` wide.
    pub(crate) fn reset(&mut self, step: Cost) {
        self.heads.resize(BUCKETS, END);
        self.filled.fill(0);
        self.entries.clear();
        self.overflow.clear();
        (self.free, self.current, self.shift) = (END, 0, (step / 16).max(1).ilog2());
    }

    /// No estimate in the queue is lower than this, and neither was the one last popped.
    pub(crate) fn floor(&self) -> Cost {
        self.current << self.shift
    }

    #[inline(always)]
    pub(crate) fn push(&mut self, estimate: Cost, cost: Cost, node: Node) {
        let bucket = (estimate >> self.shift).max(self.current);
        if bucket - self.current >= BUCKETS as u64 {
            self.overflow.push(Reverse((bucket, cost, node)));
        } else {
            self.insert(bucket as usize % BUCKETS, cost, node);
        }
    }

    /// A node, with the cost that it was pushed with.
    #[inline(always)]
    pub(crate) fn pop(&mut self) -> Option<(Cost, Node)> {
        let mut at = self.current as usize % BUCKETS;
        if self.filled[at / 64] >> (at % 64) & 1 == 0 {
            at = self.advance()?;
        }
        let index = self.heads[at];
        let entry = &mut self.entries[index as usize];
        self.heads[at] =
            std::mem::replace(&mut entry.next, std::mem::replace(&mut self.free, index));
        self.filled[at / 64] &= !(u64::from(self.heads[at] == END) << (at % 64));
        Some((entry.cost, entry.node))
    }

    #[inline(always)]
    fn insert(&mut self, at: usize, cost: Cost, node: Node) {
        let next = if self.filled[at / 64] >> (at % 64) & 1 == 1 { self.heads[at] } else { END };
        self.filled[at / 64] |= 1 << (at % 64);
        let entry = QueueEntry { cost, node, next };
        if let Some(reused) = self.entries.get_mut(self.free as usize) {
            self.heads[at] =
                std::mem::replace(&mut self.free, std::mem::replace(reused, entry).next);
        } else {
            self.heads[at] = self.entries.len() as u32;
            self.entries.push(entry);
        }
    }

    /// Moves on to the next bucket that holds anything, and gives its place in the ring.
    fn advance(&mut self) -> Option<usize> {
        let at = self.current as usize % BUCKETS;
        let ahead = (0..=BUCKETS / 64).find_map(|word| {
            let bits = self.filled[(at / 64 + word) % (BUCKETS / 64)]
                & if word == 0 { !0 << (at % 64) } else { !0 };
            (bits != 0).then(|| word * 64 + bits.trailing_zeros() as usize - at % 64)
        });
        self.current = match ahead {
            Some(ahead) => self.current + ahead as u64,
            None => self.overflow.peek().map(|&Reverse((bucket, ..))| bucket)?,
        };
        while let Some(&Reverse((bucket, cost, node))) = self.overflow.peek() {
            if bucket - self.current >= BUCKETS as u64 {
                break;
            }
            self.overflow.pop();
            self.insert(bucket as usize % BUCKETS, cost, node);
        }
        Some(self.current as usize % BUCKETS)
    }
}
