//! Ways round jams. Searches know nothing of traffic, so a way is tried through a point to one
//! side of the jam, and taken if it saves more waiting than it adds walking.

use super::Crowd;
use super::heat::Heat;
use super::member::Plan;
use super::planning::{ANSWER_WORK, Planner};
use super::traffic::STALLED_TICKS;
use crate::base::space::Place;
use crate::base::space::hash::mix;
use crate::navigation::search::{Outcome, Request, View, Walker, Waypoint};

/// The nodes of a path in which an agent sees a jam, and those that a bypass replaces at least.
const SIGHT: usize = 24;
const STRETCH: usize = 48;
/// This many who are held up in 8×8 columns are a jam.
const JAM: f64 = 4.0;
/// The cells that each of them is taken to cost for every three nodes walked among them.
const DELAY_CELLS: f64 = 1.2;
/// The cells from a jam to the point that is tried. It is to the right, so that opposing streams
/// don't meet there again.
const ASIDE: std::ops::Range<u64> = 10..30;
/// This many are a blockage, for which the way may be up to so many times as wide, on either side.
const BLOCKAGE: f64 = 20.0;
const MAX_SCALE: u64 = 6;
/// Ticks between an agent's tries; three times that after one whose searches were in vain.
const PATIENCE: u64 = 60;

impl Crowd {
    /// Asks for a bypass if a member's next nodes lead into a jam.
    pub(super) fn look_for_jams(&mut self, index: u32) {
        let (member, tick) = (self.member(index), self.tick);
        // One who has queued for a while would only lose its place, until that seems hopeless.
        let is_free = !(PATIENCE..STALLED_TICKS).contains(&(tick - member.standing.headway))
            && member.is_busy();
        if tick < member.standing.bypass_due || !is_free || self.settings.lane_width() == 0 {
            return;
        }
        let is_jammed = |node: &Waypoint| self.heat.waiters(node.place) >= JAM;
        if member.path.iter().take(SIGHT).step_by(6).any(is_jammed) {
            self.member_mut(index).standing.bypass_due = tick + PATIENCE;
            self.queue.bypasses.push_back(index);
        }
    }

    /// Serves those who have asked, with the work that searches have left. The rest ask again.
    pub(super) fn try_bypasses(&mut self, world: &View, planner: &mut Planner) {
        while let Some(index) = self.queue.bypasses.pop_front() {
            if self.queue.credit > 0 && matches!(self.member(index).plan, Plan::Whole | Plan::Leg) {
                let mut work = ANSWER_WORK;
                if self.try_bypass(world, planner, index, &mut work).is_none() && work > ANSWER_WORK
                {
                    self.member_mut(index).standing.bypass_due += 2 * PATIENCE;
                }
                self.queue.credit -= work as i64;
            }
        }
    }

    fn try_bypass(
        &mut self,
        world: &View,
        planner: &mut Planner,
        index: u32,
        work: &mut u64,
    ) -> Option<()> {
        let (member, lattice) = (self.member(index), self.grid.lattice);
        let (start, walker, dice) =
            (member.place(), member.walker, mix(u64::from(index) << 32 ^ self.tick));
        let near = member.path.iter().take(STRETCH).step_by(3).map(|node| node.place);
        let jam = near.max_by(|&a, &b| self.heat.waiters(a).total_cmp(&self.heat.waiters(b)))?;
        let is_blockage = self.heat.waiters(jam) >= BLOCKAGE
            || self.tick - member.standing.headway >= STALLED_TICKS;
        let scale = if is_blockage { 1 + (dice >> 32) % MAX_SCALE } else { 1 };
        let nodes = member.path.len().min(STRETCH * (1 + scale as usize) / 2);
        let stretch = member.path.iter().take(nodes).map(|node| node.place);
        let end = member.path.ahead(nodes - 1)?.place;
        let walked = stretch.clone().scan(start, |before, place| {
            Some(
                lattice
                    .distance(std::mem::replace(before, place).column(), place.column())
                    .min(2.0),
            )
        });
        let mut spare = walked.sum::<f64>() + delay(&self.heat, stretch) - 4.0;

        let [x, z] = lattice.displacement(start.column(), end.column());
        let cells = (ASIDE.start + dice % (ASIDE.end - ASIDE.start)) as f64;
        let cells = cells * scale as f64 * if scale > 1 && dice >> 63 == 1 { -1.0 } else { 1.0 };
        let (reach, center) =
            (cells * self.grid.cell / (x * x + z * z).sqrt().max(1.0), self.grid.position(jam));
        let via = world
            .snap(walker, [center[0] - z * reach, center[1], center[2] + x * reach])
            .ok()??;
        if lattice.distance(start.column(), via.column())
            + lattice.distance(via.column(), end.column())
            >= spare
        {
            return None;
        }
        for (half, ends) in [[start, via], [via, end]].into_iter().enumerate() {
            spare -= planner.find_half(world, walker, ends, half, work)?
                + delay(&self.heat, planner.halves[half].iter().copied());
            (spare > 0.0).then_some(())?;
        }
        let (walk, Planner { lane, halves, waypoints, .. }) = (world.walk(walker).ok()?, planner);
        let path = &mut self.member_mut(index).path;
        path.skip(nodes);
        for half in halves.iter().rev() {
            lane.lay(&walk, half, (|_| 0, 0.0), waypoints);
            waypoints.iter().for_each(|&node: &Waypoint| path.prepend(node));
        }
        if scale > 1 {
            let (length, tick) = (path.len() as u32, self.tick);
            let standing = &mut self.member_mut(index).standing;
            (standing.best, standing.bypass_due) = (length, tick + STALLED_TICKS);
        }
        self.totals.bypasses += 1;
        Some(())
    }
}

impl Planner {
    /// Gives the cost of a route, which it keeps as one of its halves.
    fn find_half(
        &mut self,
        world: &View,
        walker: Walker,
        [from, to]: [Place; 2],
        half: usize,
        work: &mut u64,
    ) -> Option<f64> {
        let outcome = world.find_route(
            &Request::new(from, to).with_walker(walker),
            &mut self.search,
            &mut self.route,
        );
        *work += self.search.work() + self.route.places().len() as u64;
        self.route.places().clone_into(&mut self.halves[half]);
        (outcome == Ok(Outcome::Found)).then_some(self.route.cost())
    }
}

/// The waiting that some nodes are likely to take, in cells.
fn delay(heat: &Heat, places: impl Iterator<Item = Place>) -> f64 {
    places.step_by(3).map(|place| heat.waiters(place)).sum::<f64>() * DELAY_CELLS
}
