//! What agents have in common, whether they step or steer.

use super::{Agents, Task};
use crate::base::space::Place;
use crate::crowd::agent::Handling;
use crate::crowd::clock::MOMENTS;
use crate::crowd::discs::{Activity, Disc, Size, Vector};
use crate::crowd::{AgentEventKind, Movement};
use crate::navigation::graph::{DoorCell, Passage};
use crate::navigation::search::Walk;
use crate::navigation::tables::Wetness;
use crate::{Error, Result};

/// The limits of an acceleration, in cells a second squared, and of a turn rate.
const ACCELERATIONS: std::ops::RangeInclusive<f64> = 0.01..=1e9;
const TURN_RATES: std::ops::RangeInclusive<f64> = 0.01..=1e9;

impl Handling {
    /// The same handling on a level that is `scale` times as large, and has this cell size.
    #[cfg(feature = "world")]
    pub(crate) fn scaled(self, scale: f64, cell: f64) -> Self {
        // Rounding must not put the result outside the range that `check_handling` allows.
        let least = (ACCELERATIONS.start() * cell).next_up();
        let most = (ACCELERATIONS.end() * cell).next_down();
        Self { acceleration: self.acceleration.map(|it| (it * scale).clamp(least, most)), ..self }
    }
}

impl Agents {
    /// Validates `handling`, and resolves `Movement::Auto` for the walker's body.
    pub(crate) fn resolve_handling(&self, walk: &Walk<'_>, handling: Handling) -> Result<Handling> {
        self.check_handling(handling)?;
        let is_wide = walk.view.layout.fits[walk.rules.body].radius > 0.5 + 1e-5;
        let movement = match (handling.movement, self.settings.movement) {
            (Movement::Auto, _) if walk.rules.is_four_way => Movement::Stepping,
            (Movement::Auto, Movement::Auto) if is_wide => Movement::Steering,
            (Movement::Auto, Movement::Auto) => Movement::Stepping,
            (Movement::Auto, chosen) | (chosen, _) => chosen,
        };
        Ok(Handling { movement, ..handling })
    }

    fn check_handling(&self, handling: Handling) -> Result<()> {
        if let Some(it) =
            handling.acceleration.filter(|it| !ACCELERATIONS.contains(&(it / self.grid.cell)))
        {
            let [least, most] =
                [ACCELERATIONS.start(), ACCELERATIONS.end()].map(|it| (it * self.grid.cell) as f32);
            return Err(Error::invalid(format!(
                "an acceleration of {it} is not from {least} to {most}"
            )));
        }
        if let Some(it) = handling.turn_rate.filter(|it| !TURN_RATES.contains(it)) {
            let (least, most) = TURN_RATES.into_inner();
            return Err(Error::invalid(format!(
                "a turn rate of {it} is not from {least} to {most}"
            )));
        }
        Ok(())
    }

    /// Gives a new agent a disc, unless it steps. `handling` has been resolved.
    pub(crate) fn set_handling(&mut self, walk: &Walk<'_>, index: u32, handling: Handling) {
        if handling.movement != Movement::Stepping {
            self.discs.insert(index, Disc::new(handling, Size::of(walk)));
        }
    }

    pub(crate) fn handling(&self, index: u32) -> Handling {
        let stepping = Handling { movement: Movement::Stepping, ..Handling::default() };
        self.discs.get(index).map_or(stepping, |disc| disc.handling)
    }

    pub(super) fn restore_disc(&mut self, index: u32, disc: Disc) -> Result<()> {
        let agent = (index < self.end() && self.find(self.id(index)).is_ok()).then(|| &self[index]);
        let is_plausible = agent.is_some_and(|agent| {
            disc.is_plausible(&self.grid, agent.place())
                && self.check_handling(disc.handling).is_ok()
                && agent.is_placed == (disc.activity != Activity::Unplaced)
                && agent.is_on_link == (disc.activity == Activity::Crossing)
        });
        if !is_plausible {
            return Err(Error::damaged("a steering agent's state is not one that it can be in"));
        }
        self.discs.insert(index, disc);
        self.discs.list_as_fresh(&self.grid, index);
        self.sleep(index, None);
        Ok(())
    }

    /// Takes an agent that has a new task out of its group. On arrival it faces the group's way.
    pub(super) fn leave_march(&mut self, index: u32) {
        let has_arrived = matches!(self[index].task, Task::Arrived { .. });
        let facing =
            self.marches.leave(index).filter(|_| has_arrived).map(|marcher| marcher.facing);
        match (self.discs.get_mut(index), facing) {
            (Some(disc), _) => (disc.final_facing, disc.speed_limit) = (facing, None),
            (None, Some(facing)) => self[index].motion.face(facing.into()),
            (None, None) => {}
        }
    }

    /// Where an agent is drawn when the clock's tick is over.
    pub(crate) fn position(&self, index: u32) -> [f64; 3] {
        let stepped = || self[index].motion.point_at(&self.grid, self.clock, 1.0);
        self.discs.get(index).map_or_else(stepped, |disc| disc.position)
    }

    /// An agent's horizontal velocity in the clock's tick. A driven disc's is the one that it
    /// wants.
    pub(crate) fn velocity(&self, index: u32) -> Vector {
        let from = match self.discs.get(index) {
            Some(disc) if disc.activity != Activity::Crossing => return disc.velocity,
            Some(disc) => disc.previous,
            None => self[index].motion.point_at(&self.grid, self.clock, 0.0),
        };
        Vector::between(from, self.position(index)) * self.clock.ticks_per_second as f32
    }

    pub(super) fn report_door(&mut self, walk: &Walk<'_>, index: u32, door: &DoorCell) {
        let kind = match door.passage(walk.walker.keys, walk.walker.forces_doors) {
            Passage::Forced(_) => AgentEventKind::ForcedDoor(door.id),
            _ => AgentEventKind::EnteredDoor(door.id),
        };
        self.emit(index, kind);
    }

    /// Reports the doors that an agent enters by a move, its jump if that move is a step on to a
    /// ledge, and its way into or out of water.
    pub(crate) fn report_entries(&mut self, walk: &Walk<'_>, index: u32, from: Place, to: Place) {
        if walk.has_ledge_jump([from, to]) {
            let cells = walk.lattice().distance(from.column(), to.column());
            let ticks = (cells * f64::from(self[index].pace) / MOMENTS as f64).ceil() as u32;
            self.emit(index, AgentEventKind::Jumped { from, ticks });
        }
        for door in walk.view.fixtures.doors_entered(from, to) {
            self.report_door(walk, index, door);
        }
        let wetness = |place| Some(walk.rules.wetness(walk.locate(place).found()?.slot.kind));
        if walk.rules.wet_kinds.is_some()
            && let Some(now) = wetness(to).filter(|&now| wetness(from) != Some(now))
        {
            let kind = match now {
                Wetness::Dry => AgentEventKind::CameAshore,
                Wetness::Wading => AgentEventKind::Waded,
                Wetness::Swimming => AgentEventKind::Swam,
            };
            self.emit(index, kind);
        }
    }
}
