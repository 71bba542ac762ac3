//! One choice among weighted members: a collection's entries, a category's, or an entry's variants.
//!
//! A weighted pick takes constant time by Walker's alias method, with the table built as in Vose,
//! "A linear algorithm for generating random numbers with a given distribution" (1991). The table
//! has one equally likely column for each member, and each column is split between two members.
//! It is built in whole numbers, so every platform gets the same one.
//!
//! A stable pick is weighted rendezvous hashing. Each member's score depends only on the point and
//! on the member's own name and weight, so a new member changes only the picks that it wins.

use super::Distribution;
use super::random::RandomBits;
use crate::base::space::hash::{FastMap, checksum, mix};

#[derive(Clone, Copy, Debug)]
struct PoolMember {
    /// The position in the authored list, which also counts members of weight 0.
    index: u16,
    weight: u64,
    /// The hash for stable picks. Members that share a name are told apart by their order.
    name_hash: u64,
}

#[derive(Clone, Copy, Debug)]
struct AliasColumn {
    /// The part of the column that goes to `indices[0]`, out of 2^64.
    threshold: u64,
    /// The column's own member and its alias. An array lets a pick choose without a branch.
    indices: [u16; 2],
}

#[derive(Clone, Debug, Default)]
pub(super) struct WeightedPool {
    /// In authored order, without those of weight 0.
    members: Vec<PoolMember>,
    /// The members' indices, the lightest first.
    by_weight: Vec<u16>,
    columns: Vec<AliasColumn>,
    pub total_weight: u64,
}

impl WeightedPool {
    /// Takes the index, weight and name of each member.
    pub(super) fn new<S: AsRef<str>>(members: impl Iterator<Item = (usize, u64, S)>) -> Self {
        let mut repeats = FastMap::<u64, u64>::default();
        let member = |(index, weight, name): (usize, u64, S)| {
            let name = checksum(name.as_ref().as_bytes());
            let repeat = repeats.entry(name).and_modify(|count| *count += 1).or_default();
            PoolMember { index: index as u16, weight, name_hash: name ^ mix(*repeat) }
        };
        let members = Vec::from_iter(members.filter(|&(_, weight, _)| weight > 0).map(member));
        let mut sorted = members.clone();
        sorted.sort_by_key(|member| member.weight);
        let total_weight = members.iter().map(|member| member.weight).sum();
        let by_weight = sorted.iter().map(|member| member.index).collect();
        Self { columns: alias_table(&members, total_weight), members, by_weight, total_weight }
    }

    pub(super) fn len(&self) -> usize {
        self.members.len()
    }

    /// The members' indices, in authored order.
    pub(super) fn indices(&self) -> impl Iterator<Item = u16> {
        self.members.iter().map(|member| member.index)
    }

    /// The index of the member that a point picks. Only [`Distribution::Index`] reads `number`,
    /// which is the point's own index.
    #[inline]
    pub(super) fn pick(&self, how: &Distribution, random: RandomBits, number: f64) -> Option<u16> {
        match how {
            Distribution::Weighted => (self.total_weight > 0).then(|| self.sampler()(random)),
            Distribution::Uniform => {
                self.members.get(random.below(self.len() as u64) as usize).map(|one| one.index)
            }
            Distribution::Stable => self.pick_stable(random),
            Distribution::Index(mode) => {
                let at = mode.position(number, self.len())?;
                Some(if mode.by_weight { self.by_weight[at] } else { self.members[at].index })
            }
        }
    }

    /// A function that picks by weight. The pool must not be empty.
    #[inline]
    pub(super) fn sampler(&self) -> impl Fn(RandomBits) -> u16 {
        let columns = self.columns.as_slice();
        move |random| {
            // One product gives the column in its upper half, and a place within it in the lower.
            let product = u128::from(random.0) * columns.len() as u128;
            let column = &columns[(product >> 64) as usize];
            column.indices[usize::from(product as u64 >= column.threshold)]
        }
    }

    /// Each member draws an exponential waiting time whose rate is its weight. The shortest wins.
    fn pick_stable(&self, random: RandomBits) -> Option<u16> {
        let wait = |member: &PoolMember| {
            let own = RandomBits(mix(random.0 ^ member.name_hash));
            -libm::log(own.fraction()) / member.weight as f64
        };
        // Positive floats sort as their bits do.
        let waits = self.members.iter().map(|member| (wait(member).to_bits(), member.index));
        waits.min().map(|(_, index)| index)
    }
}

/// Builds the alias table. Each column has a capacity of `total_weight`, and each weight is scaled
/// by the number of members. A member that is too small to fill its own column takes the rest from
/// a large one.
fn alias_table(members: &[PoolMember], total_weight: u64) -> Vec<AliasColumn> {
    let (count, capacity) = (members.len() as u128, u128::from(total_weight));
    let mut left = Vec::from_iter(members.iter().map(|member| u128::from(member.weight) * count));
    let whole = |member: &PoolMember| AliasColumn { threshold: 0, indices: [member.index; 2] };
    let mut columns = Vec::from_iter(members.iter().map(whole));
    let (mut small, mut large): (Vec<_>, Vec<_>) =
        (0..members.len()).partition(|&at| left[at] < capacity);
    while let (Some(short), Some(&donor)) = (small.pop(), large.last()) {
        columns[short].threshold = ((left[short] << 64) / capacity) as u64;
        columns[short].indices[1] = members[donor].index;
        left[donor] -= capacity - left[short];
        if left[donor] < capacity {
            small.extend(large.pop());
        }
    }
    columns
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_alias_table_gives_each_member_its_share() {
        for case in 0..200 {
            let weight = |id| RandomBits::new(case).for_id(id).0 >> (8 + case % 56);
            let weights = Vec::from_iter((0..=case % 40).map(weight));
            let pool = WeightedPool::new(weights.iter().enumerate().map(|(at, &w)| (at, w, "")));
            let mut shares = vec![0.0; weights.len()];
            for column in &pool.columns {
                let first = column.threshold as f64 / 2f64.powi(64);
                shares[usize::from(column.indices[0])] += first / pool.len() as f64;
                shares[usize::from(column.indices[1])] += (1.0 - first) / pool.len() as f64;
            }
            for (share, weight) in shares.into_iter().zip(weights) {
                assert!((share - weight as f64 / pool.total_weight.max(1) as f64).abs() < 1e-14);
            }
        }
    }
}
