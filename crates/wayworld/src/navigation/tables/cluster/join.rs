//! The costs between a node and its cluster's portals, by walking their trees.

use super::{ARRIVED, Cluster};
use crate::base::space::Direction;
use crate::navigation::graph::{CELLS, Moves};
use crate::navigation::tables::spread::Group;
use crate::navigation::tables::{Cost, Rules};

/// Trees that are walked side by side, so that their steps overlap.
const ABREAST: usize = 4;
/// What each code of a tree adds to a count of short steps and, from bit 16, of long ones.
const TALLIES: [u32; 16] = {
    let (mut tallies, mut way) = ([0; 16], 0);
    while way < ARRIVED as usize {
        tallies[way] = 1 << (16 * (way & 1));
        way += 1;
    }
    tallies
};

impl Cluster {
    /// Calls `found` with each portal that has a way from the node (`outward`) or to it, and the cost.
    pub(crate) fn join(
        &self,
        rules: &Rules,
        node: u16,
        outward: bool,
        mut found: impl FnMut(usize, f32),
    ) {
        let mut group = None::<Group>;
        let mut arrive = |plane: usize, index: u16, cost: Cost| {
            group = group.or_else(|| Some(self.portals[self.portal_at(index)?].group));
            group.inspect(|group| found(usize::from(group.first) + plane, rules.rough(cost)));
        };
        let forwards = outward || self.symmetric;
        if let Some(weight) = self.even_weight.filter(|_| forwards) {
            return self.join_evenly(rules, rules.flat(weight.get()), node as u8, &mut arrive);
        }
        for plane in 0..self.trees.len() / self.slots.len() {
            if let Some((index, cost)) = self.climb(rules, plane, node, forwards) {
                arrive(plane, index, cost);
            }
        }
    }

    fn join_evenly(
        &self,
        rules: &Rules,
        [short, long]: [Cost; 2],
        start: u8,
        arrive: &mut dyn FnMut(usize, u16, Cost),
    ) {
        let moves = Moves::of(rules.grid.lattice);
        let batches = self.trees.as_chunks::<CELLS>().0.chunks(ABREAST);
        for (first, batch) in (0..).step_by(ABREAST).zip(batches) {
            let trees: [_; ABREAST] = std::array::from_fn(|at| batch.get(at).unwrap_or(&batch[0]));
            let (mut cells, mut tallies, mut moved) = ([start; ABREAST], [0; ABREAST], 1);
            while moved != 0 {
                moved = 0;
                for at in 0..ABREAST {
                    let way = trees[at][usize::from(cells[at])] & 15;
                    cells[at] = moves.get(cells[at], Direction(way)).cell;
                    tallies[at] += TALLIES[usize::from(way)];
                    moved |= TALLIES[usize::from(way)];
                }
            }
            for (at, tree) in batch.iter().enumerate() {
                if tree[usize::from(cells[at])] & 15 == ARRIVED {
                    let [shorts, longs] = [tallies[at] & 0xffff, tallies[at] >> 16].map(Cost::from);
                    arrive(first + at, cells[at].into(), shorts * short + longs * long);
                }
            }
        }
    }

    /// Follows one tree to its portal, and gives that with the cost.
    fn climb(&self, rules: &Rules, plane: usize, node: u16, forwards: bool) -> Option<(u16, Cost)> {
        let (lattice, tree) = (rules.grid.lattice, self.plane(plane));
        let (moves, shift) = (Moves::of(lattice), if forwards { 0 } else { 4 });
        let (mut index, mut slot, mut cost) = (node, self.slots[usize::from(node)], 0);
        loop {
            let direction = match tree[usize::from(index)] >> shift & 15 {
                way @ ..ARRIVED => Direction(way),
                way => return (way == ARRIVED).then_some((index, cost)),
            };
            let next = match forwards {
                true => self.after(moves, index, slot, direction),
                false => self.before(moves, plane, index, [direction, lattice.opposite(direction)]),
            };
            let end = self.slots[usize::from(next)];
            let weights = [self.weight(index, slot, rules), self.weight(next, end, rules)];
            let rise = if forwards { end.floor - slot.floor } else { slot.floor - end.floor };
            cost += rules.step(direction, weights, rise);
            (index, slot) = (next, end);
        }
    }
}
