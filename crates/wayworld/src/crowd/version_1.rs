//! Reads the crowd of a save from release 0.1, which stored its internal state.
//!
//! The structs here mirror the parts of that format that still matter. They must never change.

use serde::Deserialize;
use serde_json::Value;

use super::saved::{SavedAgent, SavedCrowd, SavedOccupant, Totals};
use super::{CrowdSettings, Occupant, Order, Strategy};
use crate::base::arena::{Arena, Entry};
use crate::base::space::Place;
use crate::navigation::search::{Goal, Walker};
use crate::{Error, Result};

/// The units of a stored pace in one tick.
const PACE_UNITS_PER_TICK: f64 = 1024.0;

#[derive(Deserialize)]
struct SettingsV1 {
    ticks_per_second: u32,
    search_budget: Option<u32>,
    stuck_ticks: u32,
    lane_width: u8,
    swapping: bool,
    avoids_entities: bool,
    strategy: Strategy,
}

#[derive(Deserialize)]
struct CrowdV1 {
    tick: u64,
    members: Vec<MemberV1>,
    free: Vec<u32>,
    totals: [u64; 4],
    guests: Vec<(Occupant, Place)>,
}

#[derive(Deserialize)]
struct MemberV1 {
    generation: u32,
    is_alive: bool,
    motion: MotionV1,
    /// The time to walk one cell.
    pace: u32,
    walker: Walker,
    /// Six numbers a node, the last node first. The first three are the difference from the
    /// place listed before.
    path: Vec<i32>,
    standing: StandingV1,
    task: TaskV1,
}

#[derive(Deserialize)]
struct MotionV1 {
    to: Place,
}

#[derive(Deserialize)]
struct StandingV1 {
    /// The path came from an `Order::Walk`.
    is_led: bool,
}

#[derive(Deserialize)]
#[serde(rename_all = "snake_case")]
enum TaskV1 {
    Idle,
    Hold,
    Go(Goal),
    Follow {
        target: Occupant,
        /// In cells.
        range: f64,
    },
    Rest {},
}

/// Converts the `crowd` and `rules.crowd` of a save. `cell` is the grid's, in world units.
pub(crate) fn migrate(
    crowd: Value,
    settings: Value,
    cell: f64,
) -> Result<(SavedCrowd, CrowdSettings)> {
    let unreadable = |error| Error::damaged(format!("its crowd can't be read: {error}"));
    let crowd: CrowdV1 = serde_json::from_value(crowd).map_err(unreadable)?;
    let settings = serde_json::from_value::<SettingsV1>(settings).map_err(unreadable)?.migrate();
    let pace_units_per_second = PACE_UNITS_PER_TICK * f64::from(settings.ticks_per_second());
    let entries = crowd.members.iter().map(|member| Entry {
        generation: member.generation,
        value: member.is_alive.then(|| SavedAgent {
            place: member.motion.to,
            walker: member.walker,
            speed: pace_units_per_second / f64::from(member.pace),
            order: member.order(cell),
        }),
    });
    let [arrivals, searches, flow_routes, bypasses] = crowd.totals;
    let occupants = crowd.guests.iter().map(|&(occupant, place)| SavedOccupant { occupant, place });
    let saved = SavedCrowd {
        clock: crowd.tick,
        agents: Arena::from_parts(entries.collect(), crowd.free)?,
        occupants: occupants.collect(),
        totals: Totals { arrivals, searches, flow_routes, bypasses },
    };
    Ok((saved, settings))
}

impl SettingsV1 {
    fn migrate(self) -> CrowdSettings {
        let stuck_seconds =
            f64::from(self.stuck_ticks) / f64::from(self.ticks_per_second.clamp(1, 1000));
        let settings = CrowdSettings::default()
            .with_ticks_per_second(self.ticks_per_second)
            .with_stuck_seconds(stuck_seconds)
            .with_lane_width_cells(self.lane_width)
            .with_swapping(self.swapping)
            .with_entity_avoidance(self.avoids_entities)
            .with_strategy(self.strategy);
        match self.search_budget {
            Some(work) => settings.with_search_budget(work),
            None => settings,
        }
    }
}

impl MemberV1 {
    fn order(&self, cell: f64) -> Order {
        match &self.task {
            TaskV1::Go(goal) => self.rest_of_walk(goal).unwrap_or_else(|| Order::Go(goal.clone())),
            &TaskV1::Follow { target, range } => Order::Follow(target, range * cell),
            TaskV1::Hold => Order::Hold,
            TaskV1::Idle | TaskV1::Rest {} => Order::Stop,
        }
    }

    fn rest_of_walk(&self, goal: &Goal) -> Option<Order> {
        if !self.standing.is_led {
            return None;
        }
        let (mut places, mut at) = (Vec::new(), Place::default());
        for &[x, y, z, ..] in self.path.as_chunks::<6>().0 {
            at = Place::new(at.x.wrapping_add(x), at.y.wrapping_add(y), at.z.wrapping_add(z));
            places.push(at);
        }
        let reaches_goal = places.first()? == goal.places().first()?;
        places.push(self.motion.to);
        places.reverse();
        reaches_goal.then_some(Order::Walk(places))
    }
}
