//! The things that one pick chooses among: a collection's entries, a category or variants.

use super::draw::Draw;
use super::{Distribution, IndexOrder};
use crate::base::space::hash::{FastMap, checksum, mix};

#[derive(Clone, Copy, Debug)]
struct Member {
    raw: u16,
    weight: u64,
    /// A hash of its name, and of how many before it have that name.
    identity: u64,
}

/// A column of Walker's alias table.
#[derive(Clone, Copy, Debug)]
struct Column {
    /// The share of the column that goes to its first choice, out of 2^64.
    share: u64,
    choices: [u16; 2],
}

#[derive(Clone, Debug, Default)]
pub(super) struct Pool {
    /// In authored order, without those of weight 0.
    members: Vec<Member>,
    /// Raw indices, the lightest first.
    by_weight: Vec<u16>,
    columns: Vec<Column>,
    pub total: u64,
}

impl Pool {
    /// From the raw index, weight and name of each.
    pub(super) fn new<S: AsRef<str>>(members: impl Iterator<Item = (usize, u64, S)>) -> Self {
        let mut namesakes = FastMap::<u64, u64>::default();
        let member = |(raw, weight, name): (usize, u64, S)| {
            let name = checksum(name.as_ref().as_bytes());
            let count = namesakes.entry(name).and_modify(|count| *count += 1).or_default();
            Member { raw: raw as u16, weight, identity: name ^ mix(*count) }
        };
        let members: Vec<_> = members.filter(|member| member.1 > 0).map(member).collect();
        let mut sorted = members.clone();
        sorted.sort_by_key(|member| member.weight);
        let total = members.iter().map(|member| member.weight).sum();
        let by_weight = sorted.iter().map(|member| member.raw).collect();
        Self { columns: alias_table(&members, total), members, by_weight, total }
    }

    pub(super) fn len(&self) -> usize {
        self.members.len()
    }

    /// The raw indices, in authored order.
    pub(super) fn members(&self) -> impl Iterator<Item = u16> {
        self.members.iter().map(|member| member.raw)
    }

    /// The raw index that a point picks. `index` is read only by [`Distribution::Index`].
    #[inline]
    pub(super) fn pick(&self, how: &Distribution, draw: Draw, index: f64) -> Option<u16> {
        match how {
            Distribution::Weighted => (self.total > 0).then(|| self.sampler()(draw)),
            Distribution::Uniform => {
                self.at(IndexOrder::Authored, draw.below(self.len() as u64).0 as usize)
            }
            Distribution::Stable => self.stable(draw),
            Distribution::Index(mode) => self.at(mode.order, mode.position(index, self.len())?),
        }
    }

    /// Picks by weight, from a pool that must not be empty.
    #[inline]
    pub(super) fn sampler(&self) -> impl Fn(Draw) -> u16 {
        let columns = self.columns.as_slice();
        move |draw| {
            let (column, rest) = draw.below(columns.len() as u64);
            let column = &columns[column as usize];
            column.choices[usize::from(rest >= column.share)]
        }
    }

    /// Weighted rendezvous hashing: each member draws an exponential time, and the first wins.
    fn stable(&self, draw: Draw) -> Option<u16> {
        let time = |member: &Member| {
            -libm::log(Draw(mix(draw.0 ^ member.identity)).unit()) / member.weight as f64
        };
        let times = self.members.iter().map(|member| (time(member).to_bits(), member.raw));
        times.min().map(|(_, raw)| raw)
    }

    fn at(&self, order: IndexOrder, position: usize) -> Option<u16> {
        let from_end = self.len().checked_sub(position + 1)?;
        Some(match order {
            IndexOrder::Authored => self.members[position].raw,
            IndexOrder::Reversed => self.members[from_end].raw,
            IndexOrder::LightestFirst => self.by_weight[position],
            IndexOrder::HeaviestFirst => self.by_weight[from_end],
        })
    }
}

/// Vose's method in whole numbers: each column holds `total`, and each member `weight × count`.
fn alias_table(members: &[Member], total: u64) -> Vec<Column> {
    let (count, total) = (members.len() as u128, u128::from(total));
    let mut left: Vec<_> = members.iter().map(|member| u128::from(member.weight) * count).collect();
    let mut columns: Vec<_> =
        members.iter().map(|member| Column { share: 0, choices: [member.raw; 2] }).collect();
    let (mut small, mut large): (Vec<_>, Vec<_>) =
        (0..members.len()).partition(|&at| left[at] < total);
    while let (Some(short), Some(&donor)) = (small.pop(), large.last()) {
        columns[short].share = ((left[short] << 64) / total) as u64;
        columns[short].choices[1] = members[donor].raw;
        left[donor] -= total - left[short];
        if left[donor] < total {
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
            let draw = Draw::seed(case);
            let weights: Vec<_> =
                (0..=case % 40).map(|i| draw.at(i).0 >> (8 + case % 56)).collect();
            let pool =
                Pool::new(weights.iter().enumerate().map(|(raw, &weight)| (raw, weight, "")));
            let mut shares = vec![0.0; weights.len()];
            for column in &pool.columns {
                let first = column.share as f64 / 2f64.powi(64);
                shares[usize::from(column.choices[0])] += first / pool.len() as f64;
                shares[usize::from(column.choices[1])] += (1.0 - first) / pool.len() as f64;
            }
            for (share, weight) in shares.into_iter().zip(weights) {
                assert!((share - weight as f64 / pool.total.max(1) as f64).abs() < 1e-14);
            }
        }
    }
}
