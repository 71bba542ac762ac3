//! A bucket queue (Dial, 1969) for searches over nodes.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use super::{Cost, Node};

const BUCKETS: usize = 1024;
const END: u32 = u32::MAX;

#[derive(Clone, Copy, Debug)]
struct Entry {
    cost: Cost,
    node: Node,
    next: u32,
}

/// Gives nodes back by bucket of estimate, and within a bucket newest first, which runs straight
/// at the goal among equals. A search stays exact by reopening a node that improves.
#[derive(Debug, Default)]
pub(crate) struct Queue {
    heads: Vec<u32>,
    filled: [u64; BUCKETS / 64],
    entries: Vec<Entry>,
    free: u32,
    /// Entries too far ahead for the ring: `(bucket, cost, node)`.
    later: BinaryHeap<Reverse<(u64, Cost, Node)>>,
    current: u64,
    /// A bucket holds estimates that agree but for this many low bits.
    shift: u32,
}

impl Queue {
    /// Empties the queue and makes a bucket about a sixteenth of `step` wide.
    pub(crate) fn reset(&mut self, step: Cost) {
        self.heads.resize(BUCKETS, END);
        self.filled.fill(0);
        self.entries.clear();
        self.later.clear();
        (self.free, self.current, self.shift) = (END, 0, (step / 16).max(1).ilog2());
    }

    /// No estimate in the queue is lower than this, nor was the last one taken.
    pub(crate) fn floor(&self) -> Cost {
        self.current << self.shift
    }

    #[inline(always)]
    pub(crate) fn push(&mut self, estimate: Cost, cost: Cost, node: Node) {
        let bucket = (estimate >> self.shift).max(self.current);
        if bucket - self.current >= BUCKETS as u64 {
            self.later.push(Reverse((bucket, cost, node)));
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
        let entry = Entry { cost, node, next };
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
            None => self.later.peek()?.0.0,
        };
        while let Some(&Reverse((bucket, cost, node))) = self.later.peek() {
            if bucket - self.current >= BUCKETS as u64 {
                break;
            }
            self.later.pop();
            self.insert(bucket as usize % BUCKETS, cost, node);
        }
        Some(self.current as usize % BUCKETS)
    }
}
