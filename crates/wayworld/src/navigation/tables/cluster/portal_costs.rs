//! Finds the costs between a node and its cluster's portals by walking the portals' trees. This is
//! how a search connects its start and goal to the hierarchy.

use super::{ARRIVED, Cluster};
use crate::base::space::Direction;
use crate::navigation::graph::{CELLS, Moves};
use crate::navigation::tables::bellman_ford::SinkGroup;
use crate::navigation::tables::{Cost, Rules, ShortLong};

/// How many trees are walked side by side, so that the processor overlaps their loads.
const BATCH: usize = 4;
/// For each code of a tree, what it adds to a packed count of steps: short steps in the low 16
/// bits, long steps in the high.
const TALLIES: [u32; 16] = {
    let (mut tallies, mut code) = ([0; 16], 0);
    while code < ARRIVED as usize {
        tallies[code] = 1 << (16 * (code & 1));
        code += 1;
    }
    tallies
};

/// Calls `found` with each portal that the node in slot `node` has a path to (`outward`) or
/// from, and the cost in cells.
pub(crate) fn each_portal_cost(
    cluster: &Cluster,
    rules: &Rules,
    node: u16,
    outward: bool,
    mut found: impl FnMut(usize, f32),
) {
    let mut group = None::<SinkGroup>;
    let mut arrive = |plane: usize, index: u16, cost: Cost| {
        group = group.or_else(|| Some(cluster.portals[cluster.portal_at(index)?].group));
        group.inspect(|group| found(usize::from(group.first) + plane, rules.approx_cells(cost)));
    };
    let forwards = outward || cluster.symmetric;
    if let Some(weight) = cluster.uniform_weight.filter(|_| forwards) {
        let costs = rules.flat_costs(weight.get());
        return each_uniform_cost(cluster, rules, costs, node as u8, &mut arrive);
    }
    for plane in 0..cluster.trees.len() / cluster.slots.len() {
        if let Some((index, cost)) = follow_tree(cluster, rules, plane, node, forwards) {
            arrive(plane, index, cost);
        }
    }
}

/// `each_portal_cost` for a cluster whose steps are all uniform, where counting the steps is
/// enough.
fn each_uniform_cost(
    cluster: &Cluster,
    rules: &Rules,
    ShortLong { short, long }: ShortLong<Cost>,
    start: u8,
    arrive: &mut dyn FnMut(usize, u16, Cost),
) {
    let moves = Moves::of(rules.grid.lattice);
    let batches = cluster.trees.as_chunks::<CELLS>().0.chunks(BATCH);
    for (first, batch) in (0..).step_by(BATCH).zip(batches) {
        let trees: [_; BATCH] = std::array::from_fn(|at| batch.get(at).unwrap_or(&batch[0]));
        let (mut cells, mut tallies, mut moved) = ([start; BATCH], [0; BATCH], 1);
        while moved != 0 {
            moved = 0;
            for at in 0..BATCH {
                let code = trees[at][usize::from(cells[at])] & 15;
                cells[at] = moves.get(cells[at], Direction(code)).cell;
                tallies[at] += TALLIES[usize::from(code)];
                moved |= TALLIES[usize::from(code)];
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

/// Follows one tree from a node to its portal, and gives the portal's slot and the cost.
fn follow_tree(
    cluster: &Cluster,
    rules: &Rules,
    plane: usize,
    node: u16,
    forwards: bool,
) -> Option<(u16, Cost)> {
    let (lattice, tree) = (rules.grid.lattice, cluster.plane(plane));
    let (moves, shift) = (Moves::of(lattice), if forwards { 0 } else { 4 });
    let (mut index, mut slot, mut cost) = (node, cluster.slot(node), 0);
    loop {
        let direction = match tree[usize::from(index)] >> shift & 15 {
            code @ ..ARRIVED => Direction(code),
            code => return (code == ARRIVED).then_some((index, cost)),
        };
        let next = match forwards {
            true => cluster.after(moves, index, slot, direction),
            false => cluster.before(moves, plane, index, direction, lattice.opposite(direction)),
        };
        let end = cluster.slot(next);
        let weights = [cluster.weight(index, slot, rules), cluster.weight(next, end, rules)];
        let rise = if forwards { end.floor - slot.floor } else { slot.floor - end.floor };
        cost += rules.step(direction, weights, rise);
        (index, slot) = (next, end);
    }
}
