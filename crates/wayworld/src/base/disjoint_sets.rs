//! Union-find with path halving.

use std::collections::TryReserveError;

/// Each member's parent. A set is named by its root, which is its least member.
#[derive(Default)]
pub(crate) struct DisjointSets(Vec<u32>);

impl DisjointSets {
    /// `count` sets of one member each, if they fit in memory.
    pub(crate) fn try_new(count: usize) -> Result<Self, TryReserveError> {
        let mut sets = Self::default();
        sets.0.try_reserve_exact(count)?;
        sets.reset(count);
        Ok(sets)
    }

    /// The root of each member.
    pub(crate) fn into_roots(mut self) -> Vec<u32> {
        (0..self.len()).for_each(|member| self.0[member] = self.find(member) as u32);
        self.0
    }

    pub(crate) fn reset(&mut self, count: usize) {
        self.0.clear();
        self.0.extend(0..count as u32);
    }

    pub(crate) fn len(&self) -> usize {
        self.0.len()
    }

    #[inline]
    pub(crate) fn find(&mut self, mut member: usize) -> usize {
        while self.0[member] as usize != member {
            self.0[member] = self.0[self.0[member] as usize];
            member = self.0[member] as usize;
        }
        member
    }

    #[inline]
    pub(crate) fn union(&mut self, a: usize, b: usize) {
        if self.0[a] != self.0[b] {
            let (a, b) = (self.find(a), self.find(b));
            self.0[a.max(b)] = a.min(b) as u32;
        }
    }
}
