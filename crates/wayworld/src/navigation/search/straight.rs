//! Walks that never turn aside: shortest on open ground, and near the straight line.

use std::hint::select_unpredictable;

use super::trail::{Stride, Trail};
use super::walk::Walk;
use crate::base::space::{Direction, Lattice};
use crate::navigation::graph::Spot;
use crate::navigation::tables::{Cost, Node};

/// A straight walk under way. Its two directions are neighbours, so their steps in any order are a
/// shortest walk.
#[derive(Clone, Copy)]
struct Run {
    /// Here and below, the short one and then the long one.
    directions: [Direction; 2],
    left: [i64; 2],
    /// A long step is due while this is above 0.
    error: i64,
    corrections: [i64; 2],
    /// What it may yet spend above the least that its steps could cost.
    slack: i64,
}

impl Run {
    #[inline]
    fn over(lattice: Lattice, offset @ [dq, dz]: [i64; 2], slack: Cost) -> Self {
        // In the lower half, the sector is the number of directions that the offset is left of.
        let (half, turned) = (lattice.direction_count() / 2, dz < 0 || dz == 0 && dq < 0);
        let [dq, dz] = if turned { [-dq, -dz] } else { offset };
        let passed = lattice.axial_offsets()[1..half.into()]
            .iter()
            .filter(|&&[q, z]| i64::from(q) * dz > i64::from(z) * dq);
        let first = passed.count() as u8 + if turned { half } else { 0 };
        let second = if first + 1 == 2 * half { 0 } else { first + 1 };
        let directions = if first & 1 == 0 { [first, second] } else { [second, first] };
        let left @ [shorts, longs] = lattice.step_counts(offset);
        Self {
            directions: directions.map(Direction),
            left,
            error: longs - shorts,
            corrections: [2 * longs, -2 * shorts],
            slack: slack.min(i64::MAX as Cost) as i64,
        }
    }

    #[inline(always)]
    fn goes_on(&self) -> bool {
        self.left[0] | self.left[1] != 0 && self.slack > 0
    }

    /// Whether the next step is long: the one that is due if it is open, and otherwise the other.
    #[inline(always)]
    fn choose(&self, is_open: impl Fn(Direction) -> bool) -> Option<bool> {
        let is_long = self.error > 0;
        if is_open(pick(self.directions, is_long)) {
            return Some(is_long);
        }
        (pick(self.left, !is_long) > 0 && is_open(pick(self.directions, !is_long)))
            .then_some(!is_long)
    }

    #[inline(always)]
    fn advance(&mut self, is_long: bool, excess: Cost) {
        self.left = [self.left[0] - i64::from(!is_long), self.left[1] - i64::from(is_long)];
        self.error += pick(self.corrections, is_long);
        self.slack -= excess.min(i64::MAX as Cost) as i64;
    }
}

#[inline(always)]
fn pick<T>([short, long]: [T; 2], is_long: bool) -> T {
    select_unpredictable(is_long, long, short)
}

impl Walk<'_> {
    /// Adds to `trail` a walk between two nodes that never turns aside and costs less than
    /// `below`, if it finds one. It keeps near the straight line and slides along what is in the way.
    pub(super) fn run_straight(
        &self,
        trail: &mut Trail,
        [from, to]: [Node; 2],
        below: Cost,
    ) -> bool {
        let (lattice, start, end) = (self.lattice(), self.column(from), self.column(to));
        let slack = below.saturating_sub(self.rules.bound(start, end));
        let (run, kept) = (Run::over(lattice, lattice.between(start, end), slack), trail.len());
        let arrived = self.run(trail, from, run) == Some(to);
        if !arrived {
            trail.truncate(kept);
        }
        arrived
    }

    /// Adds some steps in one direction to `trail` if the walker may take them, and gives their end.
    pub(super) fn run_along(
        &self,
        trail: &mut Trail,
        from: Node,
        direction: Direction,
        steps: i64,
    ) -> Option<Node> {
        let offset =
            self.lattice().axial_offsets()[direction.index()].map(|v| i64::from(v) * steps);
        self.run(trail, from, Run::over(self.lattice(), offset, Cost::MAX))
    }

    #[inline(always)]
    fn run(&self, trail: &mut Trail, mut node: Node, mut run: Run) -> Option<Node> {
        while run.goes_on() {
            node = self.run_evenly(trail, node, &mut run)?;
            if run.goes_on() {
                node = self.run_one_step(trail, node, &mut run)?;
            }
        }
        (run.slack > 0).then_some(node)
    }

    /// Goes on for as long as the steps are even. `None` if the way is barred.
    #[inline(always)]
    fn run_evenly(&self, trail: &mut Trail, from: Node, paused: &mut Run) -> Option<Node> {
        let (region, mut stack) = (self.tables.region(from.region), from.spot.stack);
        let mut cluster = region.cluster(stack);
        let Some(mut cell) = u8::try_from(from.spot.slot).ok().filter(|_| self.trusts(cluster))
        else {
            return Some(from);
        };
        let costs = self.rules.flat(cluster.weight_at(from.spot.slot, self.rules));
        let excess = [costs[0] - self.rules.least(false), costs[1] - self.rules.least(true)];
        let (mut run, mut node) = (*paused, from);
        while run.goes_on() {
            let mut is_long = run.error > 0;
            if !cluster.even.has(cell, pick(run.directions, is_long)) {
                if !cluster.even.are_all(cell) {
                    break;
                }
                is_long = run.choose(|direction| cluster.even.has(cell, direction))?;
            }
            let direction = pick(run.directions, is_long);
            let step = self.moves.get(cell, direction);
            (cell, stack) = (step.cell, stack.moved(step.stack));
            node.spot = Spot { stack, slot: cell.into() };
            trail.push(Stride { cost: pick(costs, is_long), node, direction: Some(direction) });
            run.advance(is_long, pick(excess, is_long));
            if step.stack != 0 {
                cluster = region.cluster(stack);
                if !self.trusts(cluster) {
                    break;
                }
            }
        }
        *paused = run;
        Some(node)
    }

    #[inline(never)]
    fn run_one_step(&self, trail: &mut Trail, from: Node, run: &mut Run) -> Option<Node> {
        let mut at = self.at(from);
        let exits = at.slot.exits() & !self.word(&at).blocked();
        let is_long = run.choose(|direction| exits & direction.bit() != 0)?;
        let cost = self.extend(trail, &mut at, pick(run.directions, is_long))?;
        run.advance(is_long, cost - self.rules.least(is_long));
        Some(at.node)
    }
}
