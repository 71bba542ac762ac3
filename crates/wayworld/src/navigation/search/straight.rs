//! Straight runs: paths between two nodes that use only the two directions on either side of the
//! line between them.
//!
//! Any order of those steps is a shortest path on open ground. A run picks the order with
//! Bresenham's error term (1965), so it stays near the line. Where the step that is due is blocked
//! it takes the other one, and so slides along an obstacle.
//!
//! A four-way body has no long steps. In its runs, the short step on the far side of the long one
//! takes that one's place.

use super::path::{NodePath, PathStep, push_step};
use super::walk::Walk;
use crate::base::space::Direction;
use crate::navigation::graph::Spot;
use crate::navigation::tables::{Cost, Node, Rules, ShortLong};

/// A straight run under way.
#[derive(Clone, Copy)]
struct StraightRun {
    directions: ShortLong<Direction>,
    /// The steps still to take.
    left: ShortLong<i64>,
    /// A long step is due while this is above 0.
    error: i64,
    /// What each step adds to `error`.
    corrections: ShortLong<i64>,
    /// How much more the run may cost above the minimum for its steps.
    slack: i64,
}

impl StraightRun {
    #[inline]
    fn over(rules: &Rules, offset @ [dq, dz]: [i64; 2], slack: Cost) -> Self {
        let lattice = rules.grid.lattice;
        // Rotate the offset into one half plane. Its sector there is the number of directions that
        // it is to the left of.
        let (half, turned) = (lattice.direction_count() / 2, dz < 0 || dz == 0 && dq < 0);
        let [dq, dz] = if turned { [-dq, -dz] } else { offset };
        let passed = lattice.axial_offsets()[1..half.into()]
            .iter()
            .filter(|&&[q, z]| i64::from(q) * dz > i64::from(z) * dq);
        let first = passed.count() as u8 + if turned { half } else { 0 };
        let second = if first + 1 == 2 * half { 0 } else { first + 1 };
        let [short, mut long] = if first & 1 == 0 { [first, second] } else { [second, first] };
        let [mut shorts, longs] = lattice.step_counts(offset);
        if rules.is_four_way {
            let [left, right] = lattice.flanks(Direction(long)).map(|flank| flank.0);
            (long, shorts) = (left + right - short, shorts + longs);
        }
        Self {
            directions: ShortLong { short, long }.map(Direction),
            left: ShortLong { short: shorts, long: longs },
            error: longs - shorts,
            corrections: ShortLong { short: 2 * longs, long: -2 * shorts },
            slack: slack.min(i64::MAX as Cost) as i64,
        }
    }

    #[inline(always)]
    fn goes_on(&self) -> bool {
        self.left.short | self.left.long != 0 && self.slack > 0
    }

    /// Whether the next step is long. It is the one that is due if that is open, and otherwise the
    /// other. `None` if neither can be taken.
    #[inline(always)]
    fn choose(&self, is_open: impl Fn(Direction) -> bool) -> Option<bool> {
        let is_long = self.error > 0;
        if is_open(self.directions.get(is_long)) {
            return Some(is_long);
        }
        (self.left.get(!is_long) > 0 && is_open(self.directions.get(!is_long))).then_some(!is_long)
    }

    #[inline(always)]
    fn advance(&mut self, is_long: bool, excess: Cost) {
        self.left.short -= i64::from(!is_long);
        self.left.long -= i64::from(is_long);
        self.error += self.corrections.get(is_long);
        self.slack -= excess.min(i64::MAX as Cost) as i64;
    }
}

/// Appends to `path` a straight run between two nodes that costs less than `cost_limit`, and says
/// whether it found one.
pub(super) fn run_straight(
    walk: &Walk<'_>,
    path: &mut NodePath,
    from: Node,
    to: Node,
    cost_limit: Cost,
) -> bool {
    let (lattice, start, end) = (walk.lattice(), walk.column(from), walk.column(to));
    let slack = cost_limit.saturating_sub(walk.rules.min_cost(start, end));
    let (run, kept) =
        (StraightRun::over(walk.rules, lattice.between(start, end), slack), path.len());
    let arrived = finish_run(walk, path, from, run) == Some(to);
    if !arrived {
        path.truncate(kept);
    }
    arrived
}

/// Appends some steps in one direction to `path` if the walker may take them, and gives their
/// end.
pub(super) fn run_along(
    walk: &Walk<'_>,
    path: &mut NodePath,
    from: Node,
    direction: Direction,
    steps: i64,
) -> Option<Node> {
    let offset = walk.lattice().axial_offsets()[direction.index()].map(|v| i64::from(v) * steps);
    finish_run(walk, path, from, StraightRun::over(walk.rules, offset, Cost::MAX))
}

#[inline(always)]
fn finish_run(
    walk: &Walk<'_>,
    path: &mut NodePath,
    mut node: Node,
    mut run: StraightRun,
) -> Option<Node> {
    while run.goes_on() {
        node = run_uniform(walk, path, node, &mut run)?;
        if run.goes_on() {
            node = run_one_step(walk, path, node, &mut run)?;
        }
    }
    (run.slack > 0).then_some(node)
}

/// The fast path: goes on for as long as the steps are uniform. `None` if the run is blocked.
#[inline(always)]
fn run_uniform(
    walk: &Walk<'_>,
    path: &mut NodePath,
    from: Node,
    paused: &mut StraightRun,
) -> Option<Node> {
    let (region, mut stack) = (walk.hierarchy(from.region), from.spot.stack);
    let mut cluster = region.cluster(stack);
    let Some(mut cell) = u8::try_from(from.spot.slot).ok().filter(|_| walk.is_up_to_date(cluster))
    else {
        return Some(from);
    };
    let flat = walk.rules.flat_costs(cluster.weight_at(from.spot.slot, walk.rules));
    let is_diagonal = paused.directions.long.is_long();
    let costs = ShortLong { short: flat.short, long: flat.get(is_diagonal) };
    let excess = ShortLong {
        short: costs.short - walk.rules.least(false),
        long: costs.long - walk.rules.least(is_diagonal),
    };
    let (mut run, mut node) = (*paused, from);
    while run.goes_on() {
        let mut is_long = run.error > 0;
        if !cluster.uniform.has(cell, run.directions.get(is_long)) {
            if !cluster.uniform.is_all_uniform(cell) {
                break;
            }
            is_long = run.choose(|direction| cluster.uniform.has(cell, direction))?;
        }
        let direction = run.directions.get(is_long);
        let step = walk.moves.get(cell, direction);
        (cell, stack) = (step.cell, stack.moved(step.stack));
        node.spot = Spot { stack, slot: cell.into() };
        path.push(PathStep { cost: costs.get(is_long), node, direction: Some(direction) });
        run.advance(is_long, excess.get(is_long));
        if step.stack != 0 {
            cluster = region.cluster(stack);
            if !walk.is_up_to_date(cluster) {
                break;
            }
        }
    }
    *paused = run;
    Some(node)
}

#[inline(never)]
fn run_one_step(
    walk: &Walk<'_>,
    path: &mut NodePath,
    from: Node,
    run: &mut StraightRun,
) -> Option<Node> {
    let mut at = walk.at(from);
    let exits = at.slot.exits() & !walk.word(&at).blocked();
    let is_long = run.choose(|direction| exits & direction.bit() != 0)?;
    let direction = run.directions.get(is_long);
    let cost = push_step(walk, path, &mut at, direction)?;
    run.advance(is_long, cost - walk.rules.least(direction.is_long()));
    Some(at.node)
}
