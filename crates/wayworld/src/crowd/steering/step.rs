//! What the parallel passes of one step work with, and what they leave for the crowd to do.

use crate::base::space::{Grid, Place, RegionKey};
use crate::crowd::agents::AgentState;
use crate::crowd::discs::Disc;
use crate::navigation::search::{View, Walk};

/// A walker is stalled after this long without headway.
pub(super) const STALL_SECONDS: f32 = 0.6;

/// A disc is never pushed faster than this many times its own speed.
pub(super) const MAX_PUSHED_SPEED: f32 = 2.4;
/// The least time that a body's reach covers, so that a disc can brake for a contact however short
/// steps are.
const MIN_REACH_SECONDS: f32 = 0.12;

/// A tick, or an equal part of one if ticks are long.
#[derive(Clone, Copy)]
pub(super) struct Step<'w> {
    pub world: &'w View,
    pub grid: Grid,
    pub tick: u64,
    /// The step's serial number, counted across ticks.
    pub number: u64,
    pub is_first_of_tick: bool,
    pub seconds: f32,
    /// The steps from one of a disc's decisions to its next: a power of two.
    pub decision_steps: u64,
    pub ticks_per_second: f32,
    pub moments_per_second: f64,
}

impl Step<'_> {
    /// A body's reach is its radius, and what it covers in this time.
    #[inline]
    pub(super) fn reach_seconds(&self) -> f32 {
        (MAX_PUSHED_SPEED * self.seconds).max(MIN_REACH_SECONDS)
    }

    /// Whether a disc decides in this step. Discs are staggered to spread the decisions evenly.
    #[inline]
    pub(super) fn is_turn_of(&self, index: u32) -> bool {
        (self.number + u64::from(index)) & (self.decision_steps - 1) == 0
    }

    /// True for one in four of a disc's decisions.
    #[inline]
    pub(super) fn is_rare_turn_of(&self, index: u32) -> bool {
        (self.number + u64::from(index)) & (4 * self.decision_steps - 1) == 0
    }
}

/// What a disc asks the crowd to do after the parallel passes, since it needs shared state.
#[derive(Clone, Copy, Debug)]
pub(super) enum Report {
    /// It has stepped between these nodes: near a door, into another chunk, up a ledge or in water.
    Entered {
        from: Place,
        to: Place,
    },
    /// It has made headway since it said that it was stuck.
    Resumed,
    /// It is at the end of its path.
    Reached,
    NearLink,
    NeedsLeg,
    /// It can't get back to its path in a straight line.
    Lost,
    NeedsLand(RegionKey),
    /// This body rests in its way, or holds it up.
    Blocked(u32),
    /// It has nowhere to go, but must leave the dead end or the obstacle that it is in.
    Trapped,
    /// It has been pushed off its goal.
    Homesick,
    /// It has made no headway on its way back to its goal, and stops trying for now.
    GivesUp,
}

#[derive(Debug, Default)]
pub(super) struct Output {
    pub reports: Vec<(u32, Report)>,
    /// The discs that have changed node, as index, generation and new place.
    pub moves: Vec<(u32, u32, Place)>,
    /// Sleeping discs that are in someone's way.
    pub woken: Vec<u32>,
}

/// One disc and its agent, during a pass that reads the land.
pub(super) struct Member<'a, 'w> {
    pub index: u32,
    pub disc: &'a mut Disc,
    pub agent: &'a mut AgentState,
    pub step: &'a Step<'w>,
    pub output: &'a mut Output,
}

impl<'w> Member<'_, 'w> {
    /// An agent's profile is checked when it is set, so this is never `None`.
    #[inline]
    pub(super) fn walk(&self) -> Option<Walk<'w>> {
        self.step.world.walk(self.agent.walker).ok()
    }

    pub(super) fn report(&mut self, report: Report) {
        self.output.reports.push((self.index, report));
    }
}
