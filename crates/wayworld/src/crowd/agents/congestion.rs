//! Recent traffic by area: how many routes pass through, and how long agents have waited there.
//!
//! Both are counts on a coarse grid that decay exponentially. The planner widens lanes where many
//! routes pass, and looks for bypasses where many agents wait. Searches read neither count.

use std::collections::{BTreeMap, VecDeque};

use serde::{Deserialize, Serialize, Serializer};

use super::state::{AgentState, STALLED_SECONDS};
use crate::base::space::Place;
use crate::base::space::hash::FastMap;
use crate::crowd::Clock;

/// The log2 of a square's side: routes are counted by 16×16 columns, and waits by 8×8.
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

/// A square of columns: its x in the high half, and its z in the low.
pub(crate) type Square = u64;
type Counts = FastMap<Square, u32>;

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(crate) struct Congestion {
    #[serde(serialize_with = "sorted")]
    routes: Counts,
    /// The ticks that agents have spent waiting in each square.
    #[serde(serialize_with = "sorted")]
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
        squares.iter().for_each(|&square| add(&mut self.routes, square, ROUTE_WEIGHT));
    }

    pub(crate) fn add_wait(&mut self, place: Place, ticks: u32) {
        add(&mut self.waits, square_of(place, WAIT_SHIFT), ticks);
    }

    /// Call it once a tick.
    pub(crate) fn decay(&mut self, clock: Clock) {
        for (counts, decay) in [(&mut self.routes, ROUTE_DECAY), (&mut self.waits, WAIT_DECAY)] {
            if clock.every(decay.seconds) {
                counts.retain(|_, count| {
                    *count -= count.div_ceil(decay.divisor);
                    *count > 0
                });
            }
        }
    }

    /// The lane width in cells that the traffic near a place needs, up to `most`.
    pub(crate) fn lane_width(&self, place: Place, most: u8) -> u8 {
        // The four squares whose middles are nearest, so that traffic along a border counts in
        // full.
        let counts = [[-8, -8], [8, -8], [-8, 8], [8, 8]].map(|[x, z]| {
            self.routes.get(&square_of(Place::new(place.x + x, 0, place.z + z), ROUTE_SHIFT))
        });
        let routes = counts.into_iter().flatten().max().unwrap_or(&0) / ROUTE_WEIGHT;
        (routes / ROUTES_PER_CELL).min(most.into()) as u8
    }

    /// How many agents are being held up around a place.
    pub(crate) fn waiters(&self, place: Place, clock: Clock) -> f64 {
        // The count at which one agent's constant waiting balances the decay.
        let one_waiter = u64::from(WAIT_DECAY.divisor) * clock.ticks(WAIT_DECAY.seconds);
        self.waits.get(&square_of(place, WAIT_SHIFT)).map_or(0.0, |&n| n.into()) / one_waiter as f64
    }

    /// Requests a bypass if an agent's next nodes lead into a jam.
    pub(super) fn look_for_jam(&mut self, agent: &mut AgentState, index: u32, clock: Clock) {
        if clock.tick < agent.progress.bypass_due || !agent.is_busy() {
            return;
        }
        // An agent that has queued for a while would lose its place, so it stays until it stalls.
        let queueing = clock.ticks(BYPASS_INTERVAL_SECONDS)..clock.ticks(STALLED_SECONDS);
        if queueing.contains(&agent.delay(clock)) {
            return;
        }
        let is_jammed = |place| self.waiters(place, clock) >= JAM_WAITERS;
        if agent.path.places().take(SIGHT_NODES).step_by(6).any(is_jammed) {
            agent.progress.bypass_due = clock.after(BYPASS_INTERVAL_SECONDS);
            self.bypass_requests.push_back(index);
        }
    }
}

fn square_of(place: Place, shift: u32) -> Square {
    u64::from((place.x >> shift) as u32) << 32 | u64::from((place.z >> shift) as u32)
}

fn add(counts: &mut Counts, square: Square, more: u32) {
    let count = counts.entry(square).or_default();
    *count = count.saturating_add(more);
}

/// Serializes in key order, so that equal counts give equal bytes.
fn sorted<S: Serializer>(counts: &Counts, serializer: S) -> Result<S::Ok, S::Error> {
    BTreeMap::from_iter(counts).serialize(serializer)
}
