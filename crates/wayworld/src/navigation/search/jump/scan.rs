//! Follows jumps from a node as far as the next jump points.
//!
//! As in jump point search, a scan takes long steps, and from each node on the way branches into
//! runs of short steps to both sides. So the path between two jump points is some long steps and
//! then some short ones. A scan stays in one region: a step out of it always ends at a jump point.

use crate::base::space::{Column, Direction, Lattice};
use crate::navigation::graph::{STACKS_PER_ROW, Spot};
use crate::navigation::search::problem::{Problem, UnloadedRegions};
use crate::navigation::tables::{
    Cost, ExactTables, Jump, JumpBuilder, Jumps, Lookup, Node, RegionTables, cell_of, prefetch,
};

/// A run of short steps stops at a jump point after about this many steps, in case it leads away
/// from the goal.
const LONGEST_RUN: u32 = 32;
/// If the two runs beside a long step are together shorter than this, the ground counts as
/// cluttered.
const CLUTTER: u32 = 8;

/// A node that a scan passes.
#[derive(Clone, Copy)]
struct ScanPoint<'a> {
    spot: Spot,
    column: Column,
    cost: Cost,
    /// The jumps of its stack. `None` if the stack holds a target, since a jump might pass over
    /// that.
    jumps: Option<&'a Jumps>,
}

/// One expansion, compiled for each lattice.
struct Scan<'a, 'b, const IS_HEX: bool> {
    out: &'b mut Scanner,
    problem: Problem<'a>,
    slot: u16,
    region: &'a RegionTables,
    exact: &'a ExactTables,
}

/// What scans have found, and their buffers.
#[derive(Debug, Default)]
pub(super) struct Scanner {
    pub found: Vec<Successor>,
    pub unloaded: UnloadedRegions,
    pub builder: JumpBuilder,
}

impl Scanner {
    /// Takes the exits in `start.successors`, and adds the jump points that they lead to to
    /// `found`.
    #[inline]
    pub(super) fn scan(&mut self, problem: Problem<'_>, start: Successor) {
        let (slot, region) = (start.node.region, problem.walk.tables.region(start.node.region));
        let exact = exact_tables(region);
        match problem.walk.lattice() {
            Lattice::Square => {
                Scan::<false> { out: self, problem, slot, region, exact }.start(start)
            }
            Lattice::Hex => Scan::<true> { out: self, problem, slot, region, exact }.start(start),
        }
    }
}

impl<'a, const IS_HEX: bool> Scan<'a, '_, IS_HEX> {
    const LATTICE: Lattice = if IS_HEX { Lattice::Hex } else { Lattice::Square };

    fn start(&mut self, Successor { node, column, cost, successors, via }: Successor) {
        let start =
            ScanPoint { spot: node.spot, column, cost, jumps: self.jumps_to_take(node.spot) };
        for direction in Direction::each(successors & Self::LATTICE.all_exits()) {
            match direction.is_long() {
                true => self.sweep(start, direction, via),
                false => self.run(start, direction, via),
            }
        }
    }

    /// Takes long steps to the end of the stack, with runs of short ones to both sides.
    fn sweep(&mut self, mut at: ScanPoint<'a>, direction: Direction, mut via: JumpPath) {
        let (stack, flanks) = (at.spot.stack, Self::LATTICE.flanks(direction));
        let (ahead, sides) = (direction.bit(), flanks[0].bit() | flanks[1].bit());
        // Among obstacles or on mixed terrain, sweeps would cover the same ground again and again.
        // So there each long step stops at a jump point, and the open list weeds out the repeats.
        let room =
            |flank| at.jumps.and_then(|all| Self::jump(all, at.spot, flank).steps()).unwrap_or(0);
        let is_open = room(flanks[0]) + room(flanks[1]) >= CLUTTER
            && at.jumps.is_some_and(|jumps| jumps.is_uniform);
        if is_open {
            self.prefetch_sweep(&at, [direction, flanks[0], flanks[1]]);
        }
        via.long.direction = direction.0;
        while let Some((steps, successors)) = self.take_jump(&mut at, direction, ahead | sides, via)
        {
            via.long.steps += steps as u8;
            if !is_open || successors & !(ahead | sides) != 0 || at.spot.stack != stack {
                return self.stop(&at, successors, via);
            }
            Direction::each(successors & sides).for_each(|flank| self.run(at, flank, via));
            if successors & ahead == 0 {
                return;
            }
        }
    }

    /// Prefetches the jumps in three directions, for each node along the first.
    #[inline(always)]
    fn prefetch_sweep(&self, at: &ScanPoint<'a>, directions: [Direction; 3]) {
        let (Some(all), Ok(cell)) = (at.jumps, u8::try_from(at.spot.slot)) else { return };
        let mut step = self.problem.walk.moves.get(cell, directions[0]);
        while step.stack == 0 {
            let spot = Spot { slot: step.cell.into(), ..at.spot };
            directions.into_iter().for_each(|via| prefetch(Self::jump(all, spot, via)));
            step = self.problem.walk.moves.get(step.cell, directions[0]);
        }
    }

    /// Takes short steps until the next jump point.
    #[inline(always)]
    fn run(&mut self, mut at: ScanPoint<'a>, direction: Direction, mut via: JumpPath) {
        via.short.direction = direction.0;
        while let Some((steps, successors)) =
            self.take_jump(&mut at, direction, direction.bit(), via)
        {
            via.short.steps += steps as u8;
            if successors != direction.bit()
                || u32::from(via.short.steps) >= LONGEST_RUN
                || self.is_target(&at)
            {
                return self.stop(&at, successors, via);
            }
        }
    }

    /// Makes a point a jump point, unless it is a dead end.
    #[inline(always)]
    fn stop(&mut self, at: &ScanPoint<'_>, successors: u16, via: JumpPath) {
        if successors != 0 || self.is_target(at) {
            // Jump points are relaxed after the scan, by which time their landmark distances are in
            // the CPU cache.
            self.exact.marks.iter().for_each(|marks| marks.prefetch(at.spot));
            let (node, column, cost) = (self.node(at.spot), at.column, at.cost);
            self.out.found.push(Successor { node, column, cost, successors, via });
        }
    }

    /// Moves a point by one jump, and gives the number of steps and the exits worth taking next.
    /// `passing` are the exits that may be worth taking from a node in the middle of a jump, and
    /// `via` is the path so far.
    #[inline(always)]
    fn take_jump(
        &mut self,
        at: &mut ScanPoint<'a>,
        direction: Direction,
        passing: u16,
        via: JumpPath,
    ) -> Option<(u32, u16)> {
        let jump = at.jumps.map(|all| *Self::jump(all, at.spot, direction));
        let Some((jump, steps)) = jump.and_then(|jump| Some((jump, jump.steps()?))) else {
            let (end, successors) = self.step(*at, direction, passing, via)?;
            *at = end;
            return Some((1, successors));
        };
        jump.exists().then_some(())?;
        let [q, z] =
            Self::LATTICE.axial_offsets()[direction.index()].map(|apart| apart * steps as i32);
        let skew = if IS_HEX { ((at.column.z & 1) + z) >> 1 } else { 0 };
        let column = Column::new(at.column.x + q + skew, at.column.z + z);
        let [across, down] =
            [(column.x >> 4) - (at.column.x >> 4), (column.z >> 4) - (at.column.z >> 4)];
        let stack = at.spot.stack.moved((down * STACKS_PER_ROW as i32 + across) as i8);
        let cell = cell_of(column);
        let slot = match jump.sheet() {
            0 => cell.into(),
            sheet => self.region.cluster(stack).stack.slot_at(cell, sheet),
        };
        let rules = self.problem.walk.rules;
        let each = rules.flat_costs(rules.weight(jump.kind())).get(direction.is_long());
        self.move_to(at, Spot { stack, slot }, column, each * Cost::from(steps));
        Some((steps, jump.successors()))
    }

    /// Takes a single step by reading the nodes. If it leaves the region, this adds the jump point
    /// itself and gives `None`.
    #[inline(never)]
    fn step(
        &mut self,
        mut at: ScanPoint<'a>,
        direction: Direction,
        passing: u16,
        mut via: JumpPath,
    ) -> Option<(ScanPoint<'a>, u16)> {
        let (walk, all) = (self.problem.walk, at.jumps.unwrap_or_else(|| self.jumps(at.spot)));
        let jump = Some(*Self::jump(all, at.spot, direction)).filter(|jump| jump.exists())?;
        let successors =
            if jump.steps().is_none_or(|steps| steps == 1) { jump.successors() } else { passing };
        match walk.step(&walk.at(self.node(at.spot)), direction) {
            Lookup::Found((to, more)) if to.node.region == self.slot => {
                self.move_to(&mut at, to.node.spot, to.column(), more);
                return Some((at, successors));
            }
            Lookup::Found((to, more)) => {
                let leg = if direction.is_long() { &mut via.long } else { &mut via.short };
                leg.steps += 1;
                let (node, column, cost) = (to.node, to.column(), at.cost.saturating_add(more));
                self.out.found.push(Successor { node, column, cost, successors, via });
            }
            Lookup::Unloaded(key) => {
                let rest = self.problem.estimate(at.column);
                self.out.unloaded.add(key, at.cost.saturating_add(rest));
            }
            Lookup::Nothing => {}
        }
        None
    }

    #[inline(always)]
    fn move_to(&mut self, at: &mut ScanPoint<'a>, spot: Spot, column: Column, more: Cost) {
        let jumps = if spot.stack == at.spot.stack { at.jumps } else { self.jumps_to_take(spot) };
        *at = ScanPoint { spot, column, cost: at.cost.saturating_add(more), jumps };
    }

    #[inline(always)]
    fn jumps_to_take(&mut self, spot: Spot) -> Option<&'a Jumps> {
        let (node, targets) = (self.node(spot), self.problem.targets);
        let first = match targets {
            [only] => Some(only),
            _ => targets.get(targets.partition_point(|&target| target < node.at_slot(0))),
        };
        first.is_none_or(|target| !target.shares_stack(node)).then(|| self.jumps(spot))
    }

    #[inline(always)]
    fn jumps(&mut self, spot: Spot) -> &'a Jumps {
        let rules = self.problem.walk.rules;
        self.exact.jumps(&self.region.live, rules, spot.stack, &mut self.out.builder)
    }

    #[inline(always)]
    fn jump(all: &Jumps, spot: Spot, direction: Direction) -> &Jump {
        all.get(Self::LATTICE, spot.slot, direction)
    }

    #[inline(always)]
    fn is_target(&self, at: &ScanPoint<'_>) -> bool {
        at.jumps.is_none() && self.problem.is_target(self.node(at.spot))
    }

    #[inline(always)]
    fn node(&self, spot: Spot) -> Node {
        Node { region: self.slot, spot }
    }
}

/// A number of steps in one direction.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Leg {
    pub direction: u8,
    pub steps: u8,
}

/// The path between two jump points. It has no steps if it is a link.
#[derive(Clone, Copy, Debug)]
pub(super) struct JumpPath {
    /// The index of the jump point at which it starts.
    pub from: u32,
    pub long: Leg,
    pub short: Leg,
}

impl JumpPath {
    #[inline(always)]
    pub(super) fn starting_at(from: u32) -> Self {
        Self { from, long: Leg::default(), short: Leg::default() }
    }
}

/// A path to a jump point, and the exits worth taking after it.
#[derive(Clone, Copy, Debug)]
pub(super) struct Successor {
    pub node: Node,
    pub column: Column,
    pub cost: Cost,
    pub successors: u16,
    pub via: JumpPath,
}

#[inline(always)]
pub(super) fn exact_tables(region: &RegionTables) -> &ExactTables {
    region.exact.as_ref().expect("every region of the profile has these tables")
}
