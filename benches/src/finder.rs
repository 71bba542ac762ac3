//! Our side of every comparison of paths between two points.

use wayworld::Navigator;
use wayworld::search::{Outcome as Answer, Request, Route, Search, Walker};

use crate::detour::Pair;

/// What a game keeps between queries.
#[derive(Default)]
pub(crate) struct Finder {
    walker: Walker,
    search: Search,
    route: Route,
    corners: Vec<[f64; 3]>,
}

impl Finder {
    pub(crate) fn new(walker: Walker) -> Self {
        Self { walker, ..Self::default() }
    }

    /// The corners of the path between two points, if there is one. This is the work that is timed.
    pub(crate) fn find(&mut self, world: &Navigator, [from, to]: Pair) -> Option<&[[f64; 3]]> {
        let request = Request::new(from, to).with_walker(self.walker);
        if world.find_route(&request, &mut self.search, &mut self.route) != Ok(Answer::Found) {
            return None;
        }
        world.waypoints(&self.route, &mut self.corners).ok()?;
        Some(&self.corners)
    }

    /// The horizontal length from the first point, through the path's inner corners, to the second.
    pub(crate) fn length(&mut self, world: &Navigator, pair @ [from, to]: Pair) -> Option<f64> {
        let corners = self.find(world, pair)?;
        let inner = corners.get(1..corners.len() - 1).unwrap_or_default();
        let points = [&[from], inner, &[to]].concat();
        Some(points.windows(2).map(|leg| horizontal_distance(leg[0], leg[1])).sum())
    }
}

pub(crate) fn horizontal_distance(from: [f64; 3], to: [f64; 3]) -> f64 {
    (to[0] - from[0]).hypot(to[2] - from[2])
}
