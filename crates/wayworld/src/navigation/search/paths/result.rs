//! The output of a search for a path.

use crate::base::space::RegionKey;
use crate::navigation::search::{Outcome, Usage, Used};

/// A way between two points as straight legs, from
/// [`View::find_path`](crate::search::View::find_path). Pass the same one again and its memory is
/// reused.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Path {
    pub(super) outcome: Outcome,
    pub(super) corners: Vec<[f64; 3]>,
    pub(super) usages: Vec<Usage>,
    pub(super) missing: Vec<RegionKey>,
}

impl Path {
    /// How the search ended.
    pub fn outcome(&self) -> Outcome {
        self.outcome
    }

    /// Its corners in world units, each on its floor, from the start to the goal. There are none
    /// unless a path was found.
    pub fn corners(&self) -> &[[f64; 3]] {
        &self.corners
    }

    /// The legs that take a link, a jump or a ladder, drop off a ledge, or begin by entering a door
    /// or by going into or out of water, in order. A leg's [`step`](Usage::step) is the index of
    /// the corner that it ends on.
    pub fn usages(&self) -> &[Usage] {
        &self.usages
    }

    /// Its length as seen from above, in world units.
    pub fn length(&self) -> f64 {
        let legs = self.corners.iter().zip(self.corners.iter().skip(1));
        legs.map(|(from, to)| ((to[0] - from[0]).powi(2) + (to[2] - from[2]).powi(2)).sqrt())
            .fold(0.0, |sum, leg| sum + leg)
    }

    /// After [`Outcome::NotLoaded`], the regions to load, the most useful first.
    pub fn missing(&self) -> &[RegionKey] {
        &self.missing
    }

    pub(super) fn clear(&mut self) {
        self.outcome = Outcome::default();
        self.corners.clear();
        self.usages.clear();
        self.missing.clear();
    }

    pub(crate) fn fail(&mut self, outcome: Outcome) {
        self.clear();
        self.outcome = outcome;
    }

    /// Adds a corner, unless the path is already there.
    #[inline]
    pub(super) fn push(&mut self, corner: [f64; 3]) {
        let is_marked = self.usages.last().is_some_and(|usage| {
            usage.step == self.corners.len() && (usage.used.is_link() || usage.used == Used::Drop)
        });
        let is_there =
            |last: &[f64; 3]| (last[0] - corner[0]).abs() + (last[2] - corner[2]).abs() < 1e-9;
        if is_marked || !self.corners.last().is_some_and(is_there) {
            self.corners.push(corner);
        }
    }

    /// Adds the last corner. If the path already ends there, that corner takes the goal's exact
    /// height.
    #[inline]
    pub(super) fn end_at(&mut self, goal: [f64; 3]) {
        self.push(goal);
        if let [_, .., last] = &mut self.corners[..] {
            *last = goal;
        }
    }

    /// Marks the leg that leaves the last corner.
    pub(super) fn mark(&mut self, used: Used) {
        self.usages.push(Usage { step: self.corners.len(), used });
    }
}
