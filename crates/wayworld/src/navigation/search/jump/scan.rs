//! Follows jumps from a node, as far as the next nodes that are worth putting in the queue.

use super::{Jumper, Offer, Quest, Visit, Way};
use crate::base::space::{Column, Direction, Lattice};
use crate::navigation::graph::{STACKS_PER_ROW, Spot};
use crate::navigation::tables::{
    Cost, ExactTables, Jump, Jumps, Lookup, Node, RegionTables, prefetch,
};

/// A run of short steps stops in the queue after about this many, in case it leads away.
const LONGEST_RUN: u32 = 32;
/// Ground is cluttered where the two runs beside a long step are together shorter than this.
const CLUTTER: u32 = 8;

/// A node that a scan passes.
#[derive(Clone, Copy)]
struct Point<'a> {
    spot: Spot,
    column: Column,
    cost: Cost,
    /// Those of its stack; none if that holds a target, which a jump might pass over.
    jumps: Option<&'a Jumps>,
}

/// One expansion. It keeps to one region, as every step out of that ends in the queue.
struct Scan<'a, 'b, const IS_HEX: bool> {
    jumper: &'b mut Jumper,
    quest: Quest<'a, 'b>,
    slot: u16,
    region: &'a RegionTables,
    exact: &'a ExactTables,
}

impl Jumper {
    /// Takes the pending exits of visit `from`.
    pub(super) fn scan(&mut self, quest: Quest<'_, '_>, from: u32, visit: Visit) {
        let (slot, region) = (visit.node.region, quest.walk.tables.region(visit.node.region));
        let exact = super::exact_tables(region);
        match quest.walk.lattice() {
            Lattice::Square => {
                Scan::<false> { jumper: self, quest, slot, region, exact }.start(from, visit)
            }
            Lattice::Hex => {
                Scan::<true> { jumper: self, quest, slot, region, exact }.start(from, visit)
            }
        }
    }
}

impl<'a, const IS_HEX: bool> Scan<'a, '_, IS_HEX> {
    const LATTICE: Lattice = if IS_HEX { Lattice::Hex } else { Lattice::Square };

    fn start(&mut self, from: u32, Visit { node, column, cost, pending, .. }: Visit) {
        let start = Point { spot: node.spot, column, cost, jumps: self.jumps_to_take(node.spot) };
        for direction in Direction::each(pending & Self::LATTICE.all_exits()) {
            let way = Way { from, legs: Default::default() };
            match direction.is_long() {
                true => self.sweep(start, direction, way),
                false => self.run(start, direction, way),
            }
        }
    }

    /// Takes long steps to the end of the stack, with runs of short ones to both sides.
    fn sweep(&mut self, mut at: Point<'a>, direction: Direction, mut way: Way) {
        let (stack, flanks) = (at.spot.stack, Self::LATTICE.flanks(direction));
        let (ahead, sides) = (direction.bit(), flanks[0].bit() | flanks[1].bit());
        // Among obstacles or mixed terrain sweeps cross each other's ground, which only the queue can tell.
        let room =
            |flank| at.jumps.and_then(|all| Self::jump(all, at.spot, flank).steps()).unwrap_or(0);
        let is_open = room(flanks[0]) + room(flanks[1]) >= CLUTTER
            && at.jumps.is_some_and(|jumps| jumps.is_even);
        if is_open {
            self.ask_for_sweep(&at, [direction, flanks[0], flanks[1]]);
        }
        way.legs[0].direction = direction.0;
        while let Some((steps, onward)) = self.hop(&mut at, direction, ahead | sides, way) {
            way.legs[0].steps += steps as u8;
            if !is_open || onward & !(ahead | sides) != 0 || at.spot.stack != stack {
                return self.stop(&at, onward, way);
            }
            Direction::each(onward & sides).for_each(|flank| self.run(at, flank, way));
            if onward & ahead == 0 {
                return;
            }
        }
    }

    /// Has the jumps in some directions fetched from memory, for each node along the first.
    #[inline(always)]
    fn ask_for_sweep(&self, at: &Point<'a>, directions: [Direction; 3]) {
        let (Some(all), Ok(cell)) = (at.jumps, u8::try_from(at.spot.slot)) else { return };
        let mut step = self.quest.walk.moves.get(cell, directions[0]);
        while step.stack == 0 {
            let spot = Spot { slot: step.cell.into(), ..at.spot };
            directions.into_iter().for_each(|way| prefetch(Self::jump(all, spot, way)));
            step = self.quest.walk.moves.get(step.cell, directions[0]);
        }
    }

    #[inline(always)]
    fn run(&mut self, mut at: Point<'a>, direction: Direction, mut way: Way) {
        way.legs[1].direction = direction.0;
        while let Some((steps, onward)) = self.hop(&mut at, direction, direction.bit(), way) {
            way.legs[1].steps += steps as u8;
            if onward != direction.bit()
                || u32::from(way.legs[1].steps) >= LONGEST_RUN
                || self.is_target(&at)
            {
                return self.stop(&at, onward, way);
            }
        }
    }

    #[inline(always)]
    fn stop(&mut self, at: &Point<'_>, onward: u16, way: Way) {
        if onward != 0 || self.is_target(at) {
            // Offers wait for the end of the scan, by when their marks have come from memory.
            self.exact.marks.iter().for_each(|marks| marks.ask_for(at.spot));
            let node = self.node(at.spot);
            self.jumper.offers.push(Offer { node, column: at.column, cost: at.cost, onward, way });
        }
    }

    /// Moves a point by one jump, and gives its steps and the exits worth taking next. `passing`
    /// are those that may be worth taking from a node that a jump passes over, and `way` leads here.
    #[inline(always)]
    fn hop(
        &mut self,
        at: &mut Point<'a>,
        direction: Direction,
        passing: u16,
        way: Way,
    ) -> Option<(u32, u16)> {
        let jump = at.jumps.map(|all| *Self::jump(all, at.spot, direction));
        let Some((jump, steps)) = jump.and_then(|jump| Some((jump, jump.steps()?))) else {
            let (end, onward) = self.step(*at, direction, passing, way)?;
            *at = end;
            return Some((1, onward));
        };
        jump.exists().then_some(())?;
        let [q, z] =
            Self::LATTICE.axial_offsets()[direction.index()].map(|apart| apart * steps as i32);
        let skew = if IS_HEX { ((at.column.z & 1) + z) >> 1 } else { 0 };
        let column = Column::new(at.column.x + q + skew, at.column.z + z);
        let [across, down] =
            [(column.x >> 4) - (at.column.x >> 4), (column.z >> 4) - (at.column.z >> 4)];
        let stack = at.spot.stack.moved((down * STACKS_PER_ROW as i32 + across) as i8);
        let cell = ((column.z & 15) << 4 | column.x & 15) as u8;
        let slot = match jump.sheet() {
            0 => cell.into(),
            sheet => self.region.cluster(stack).stack.slot_at(cell, sheet),
        };
        let rules = self.quest.walk.rules;
        let each = rules.flat(rules.weight(jump.kind()))[usize::from(direction.is_long())];
        self.move_to(at, Spot { stack, slot }, column, each * Cost::from(steps));
        Some((steps, jump.onward()))
    }

    /// One step that must be looked up. If it leaves the region, it makes the offer itself.
    #[inline(never)]
    fn step(
        &mut self,
        mut at: Point<'a>,
        direction: Direction,
        passing: u16,
        mut way: Way,
    ) -> Option<(Point<'a>, u16)> {
        let (walk, all) = (self.quest.walk, at.jumps.unwrap_or_else(|| self.jumps(at.spot)));
        let jump = Some(*Self::jump(all, at.spot, direction)).filter(|jump| jump.exists())?;
        let onward =
            if jump.steps().is_none_or(|steps| steps == 1) { jump.onward() } else { passing };
        match walk.step(&walk.at(self.node(at.spot)), direction) {
            Lookup::Found((to, more)) if to.node.region == self.slot => {
                self.move_to(&mut at, to.node.spot, to.column(), more);
                return Some((at, onward));
            }
            Lookup::Found((to, more)) => {
                way.legs[usize::from(!direction.is_long())].steps += 1;
                let cost = at.cost.saturating_add(more);
                self.jumper.offers.push(Offer {
                    node: to.node,
                    column: to.column(),
                    cost,
                    onward,
                    way,
                });
            }
            Lookup::Unloaded(key) => {
                let rest = self.quest.aim.bound(walk.rules, at.column);
                self.jumper.frontier.add(key, at.cost.saturating_add(rest));
            }
            Lookup::Nothing => {}
        }
        None
    }

    #[inline(always)]
    fn move_to(&mut self, at: &mut Point<'a>, spot: Spot, column: Column, more: Cost) {
        let jumps = if spot.stack == at.spot.stack { at.jumps } else { self.jumps_to_take(spot) };
        *at = Point { spot, column, cost: at.cost.saturating_add(more), jumps };
    }

    #[inline(always)]
    fn jumps_to_take(&mut self, spot: Spot) -> Option<&'a Jumps> {
        let (node, targets) = (self.node(spot), self.quest.targets);
        let first = match targets {
            [only] => Some(only),
            _ => targets.get(targets.partition_point(|&target| target < node.at_slot(0))),
        };
        first.is_none_or(|target| !target.shares_stack(node)).then(|| self.jumps(spot))
    }

    #[inline(always)]
    fn jumps(&mut self, spot: Spot) -> &'a Jumps {
        self.exact.jumps(self.region, self.quest.walk.rules, spot.stack, &mut self.jumper.builder)
    }

    #[inline(always)]
    fn jump(all: &Jumps, spot: Spot, direction: Direction) -> &Jump {
        all.get(Self::LATTICE, spot.slot, direction)
    }

    #[inline(always)]
    fn is_target(&self, at: &Point<'_>) -> bool {
        at.jumps.is_none() && self.quest.targets.binary_search(&self.node(at.spot)).is_ok()
    }

    #[inline(always)]
    fn node(&self, spot: Spot) -> Node {
        Node { region: self.slot, spot }
    }
}
