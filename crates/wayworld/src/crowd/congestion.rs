//! The recent traffic of each place: the routes given through it, and the time spent waiting in it.
//!
//! Both are counts on a coarse grid that decay exponentially. The planner spreads routes where many
//! pass, and looks for ways round the places where many wait. Searches themselves read neither.

use std::collections::VecDeque;

use serde::{Deserialize, Serialize};

use super::agents::{Agents, STALLED_SECONDS};
use super::clock::Clock;
use crate::base::space::Place;
use crate::base::space::hash::FastMap;

/// Routes are counted by 16×16 columns, and waits by 8×8.
const ROUTE_SHIFT: u32 = 4;
const WAIT_SHIFT: u32 = 3;
const ROUTE_DECAY: Decay = Decay { seconds: 3.2, divisor: 8 };
const WAIT_DECAY: Decay = Decay { seconds: 0.8, divisor: 4 };
/// What one route adds to a count. It is above 1 so that the count decays smoothly.
const ROUTE_WEIGHT: u32 = 16;
/// The recent routes that widen a lane by one cell.
const ROUTES_PER_CELL: u32 = 8;
/// This many waiting agents in one square are a jam.
const JAM_WAITERS: f64 = 4.0;
/// How many nodes ahead an agent sees a jam.
const SIGHT_NODES: usize = 24;
/// The least time between one agent's requests for a bypass.
pub(crate) const BYPASS_INTERVAL_SECONDS: f64 = 3.0;

/// Every `seconds`, a count loses one part in `divisor`.
struct Decay {
    seconds: f64,
    divisor: u32,
}

/// The `[x, z]` of a square of columns.
pub(crate) type Square = [i32; 2];

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(crate) struct Congestion {
    routes: Counts,
    /// In ticks.
    waits: Counts,
    /// The agents that have seen a jam ahead since the planner last ran.
    pub bypass_requests: VecDeque<u32>,
}

impl Congestion {
    /// Replaces `squares` with those that a route passes, for [`add_route`](Self::add_route).
    pub(crate) fn list_squares(route: &[Place], squares: &mut Vec<Square>) {
        squares.clear();
        squares.extend(route.iter().step_by(4).map(|&place| square_of(place, ROUTE_SHIFT)));
        squares.dedup();
    }

    pub(crate) fn add_route(&mut self, squares: &[Square]) {
        squares.iter().for_each(|&square| self.routes.add(square, ROUTE_WEIGHT));
    }

    pub(crate) fn add_wait(&mut self, place: Place, ticks: u32) {
        self.waits.add(square_of(place, WAIT_SHIFT), ticks);
    }

    /// Call it once a tick.
    pub(crate) fn decay(&mut self, clock: Clock) {
        self.routes.decay(ROUTE_DECAY, clock);
        self.waits.decay(WAIT_DECAY, clock);
    }

    /// The width in cells that the traffic near a place needs, up to `most`.
    pub(crate) fn lane_width(&self, place: Place, most: u8) -> u8 {
        // The four squares whose middles are nearest, so that traffic along a border counts in full.
        let counts = [[-8, -8], [8, -8], [-8, 8], [8, 8]].map(|[x, z]| {
            self.routes.get([(place.x + x) >> ROUTE_SHIFT, (place.z + z) >> ROUTE_SHIFT])
        });
        let routes = counts.into_iter().max().unwrap_or(0) / ROUTE_WEIGHT;
        (routes / ROUTES_PER_CELL).min(most.into()) as u8
    }

    /// How many agents are being held up around a place.
    pub(crate) fn waiters(&self, place: Place, clock: Clock) -> f64 {
        // The count at which one agent's constant waiting balances the decay.
        let one_waiter = u64::from(WAIT_DECAY.divisor) * clock.ticks(WAIT_DECAY.seconds);
        f64::from(self.waits.get(square_of(place, WAIT_SHIFT))) / one_waiter as f64
    }

    /// Requests a bypass if an agent's next nodes lead into a jam.
    pub(crate) fn look_for_jam(&mut self, agents: &mut Agents, index: u32) {
        let (agent, clock) = (&agents[index], agents.clock);
        if clock.tick < agent.progress.bypass_due || !agent.is_busy() {
            return;
        }
        // An agent that has queued for a while would only lose its place, until it has stalled.
        let queueing = clock.ticks(BYPASS_INTERVAL_SECONDS)..clock.ticks(STALLED_SECONDS);
        if queueing.contains(&agent.delay(clock)) || agents.settings.lane_width() == 0 {
            return;
        }
        let is_jammed = |place| self.waiters(place, clock) >= JAM_WAITERS;
        if agent.path.places().take(SIGHT_NODES).step_by(6).any(is_jammed) {
            agents[index].progress.bypass_due = clock.after(BYPASS_INTERVAL_SECONDS);
            self.bypass_requests.push_back(index);
        }
    }
}

fn square_of(place: Place, shift: u32) -> Square {
    [place.x >> shift, place.z >> shift]
}

/// Stored as a sorted list, so that equal counts give equal bytes.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(from = "Vec<(Square, u32)>", into = "Vec<(Square, u32)>")]
struct Counts(FastMap<Square, u32>);

impl Counts {
    fn get(&self, square: Square) -> u32 {
        self.0.get(&square).copied().unwrap_or(0)
    }

    fn add(&mut self, square: Square, more: u32) {
        let count = self.0.entry(square).or_default();
        *count = count.saturating_add(more);
    }

    fn decay(&mut self, decay: Decay, clock: Clock) {
        if clock.every(decay.seconds) {
            self.0.retain(|_, count| {
                *count -= count.div_ceil(decay.divisor);
                *count > 0
            });
        }
    }
}

impl From<Counts> for Vec<(Square, u32)> {
    fn from(counts: Counts) -> Self {
        let mut list: Self = counts.0.into_iter().collect();
        list.sort_unstable();
        list
    }
}

impl From<Vec<(Square, u32)>> for Counts {
    fn from(list: Vec<(Square, u32)>) -> Self {
        Self(list.into_iter().collect())
    }
}
