//! Our side of every comparison of paths between two points.

use wayworld::Navigator;
use wayworld::search::{Outcome as Answer, Path, Request, Search, Walker};

use crate::detour::Pair;

/// What a game keeps between queries.
#[derive(Default)]
pub(crate) struct Finder {
    walker: Walker,
    search: Search,
    path: Path,
}

impl Finder {
    pub(crate) fn new(walker: Walker) -> Self {
        Self { walker, ..Self::default() }
    }

    /// The corners of the path between two points, if there is one. This is the work that is timed.
    pub(crate) fn find(&mut self, world: &Navigator, [from, to]: Pair) -> Option<&[[f64; 3]]> {
        let request = Request::new(from, to).with_walker(self.walker);
        let outcome = world.find_path(&request, &mut self.search, &mut self.path);
        (outcome == Ok(Answer::Found)).then(|| self.path.corners())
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
