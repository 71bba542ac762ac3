//! Finds a path between two points on [polygons](crate::navigation::polygons), without listing nodes.
//!
//! | Step | Module |
//! |---|---|
//! | Choose among a goal's targets | `goals`, `nearest`, `exits` |
//! | Find the polygon of each end | `ends`, `locate`, `strip` |
//! | Try the straight line | `sweep` |
//! | Find the polygons between them, or show that there are none | `corridor`, `enclosure` |
//! | Pull the path taut, and write it | `funnel`, `corners` |

mod corners;
mod corridor;
mod enclosure;
mod ends;
mod exits;
mod from_route;
mod funnel;
mod goals;
mod locate;
mod nearest;
mod result;
mod scene;
mod strip;
mod surface;
mod sweep;

use corridor::{CorridorSearch, Progress};
use enclosure::Enclosure;
use ends::{End, Stranded};
use funnel::Funnel;
pub(super) use goals::GoalSearch;
pub use result::Path;
use scene::Scene;
pub(super) use surface::PolygonSurface;

use super::closest::sort_by_distance;
use super::request::{GoalKind, Request};
use super::route::{Outcome, Route};
use super::view::View;
use crate::Result;
use crate::navigation::polygons::{BusyTiles, NONE, Polygons, squared_distance};

/// After expanding this many labels, a search looks whether the goal is shut in among as many
/// polygons.
const ENCLOSURE_CHECK: u64 = 256;

#[derive(Debug, Default)]
pub(super) struct PathSearch {
    pub busy: BusyTiles,
    start: End,
    goal: End,
    corridor: CorridorSearch,
    enclosure: Enclosure,
    funnel: Funnel,
    /// The labels that it has expanded, until that is taken.
    pub work: u64,
}

impl PathSearch {
    /// Gives `None` for a request that only a search over nodes can answer.
    pub(super) fn run(
        &mut self,
        view: &View,
        request: &Request,
        path: &mut Path,
    ) -> Result<Option<Outcome>> {
        path.clear();
        let rules = &*view.tables_for(request.walker)?.rules;
        let (GoalKind::At(_) | GoalKind::Closest(_), false) =
            (&request.goal.kind, request.exact || rules.has_height_costs())
        else {
            return Ok(None);
        };
        Scene::with(view, request.walker, self.busy, |scene, polygons| {
            self.join(scene, polygons, request, path)
        })
    }

    #[inline]
    fn join(
        &mut self,
        scene: &Scene<'_>,
        polygons: &Polygons,
        request: &Request,
        path: &mut Path,
    ) -> Result<Option<Outcome>> {
        let goal = request.goal.locations().next().unwrap_or(request.start());
        let outcome = match (
            self.start.find(scene, request.start(), true)?,
            self.goal.find(scene, goal, false)?,
        ) {
            (Ok(()), Ok(())) => Some(self.search(scene, polygons, path)?),
            (Err(Stranded::NoNode), _) => Some(Outcome::StartBlocked),
            (Err(Stranded::Unloaded(key)), _) | (Ok(()), Err(Stranded::Unloaded(key))) => {
                path.missing.push(key);
                Some(Outcome::NotLoaded)
            }
            (Ok(()), Err(Stranded::NoNode | Stranded::Sealed)) => Some(Outcome::GoalBlocked),
            _ => None,
        };
        let settles_for_less = matches!(request.goal.kind, GoalKind::Closest(_));
        let outcome = outcome.filter(|&outcome| {
            !settles_for_less || matches!(outcome, Outcome::Found | Outcome::StartBlocked)
        });
        path.outcome = outcome.unwrap_or_default();
        Ok(outcome)
    }

    fn search(
        &mut self,
        scene: &Scene<'_>,
        polygons: &Polygons,
        path: &mut Path,
    ) -> Result<Outcome> {
        let (start, goal) = (&self.start.anchor, &self.goal.anchor);
        let line = || {
            let [from, to] = [start, goal]
                .map(|end| scene.in_cells(scene.tiles.get(end.id.tile).origin, end.at));
            scene.least_multiplier * scene.units_per_cell * squared_distance(from, to).sqrt() as f32
        };
        let is_unbeatable =
            || scene.view.shortcuts.is_empty() || scene.shortcuts(goal).bound(line()) >= line();
        let mut last = NONE;
        if !(sweep::is_clear(scene, start, goal, scene.least_multiplier) && is_unbeatable()) {
            let landmarks = polygons.landmarks(scene.tiles.world);
            self.corridor.begin(scene, landmarks, start, goal);
            let mut budget = ENCLOSURE_CHECK;
            let mut progress = self.corridor.run(scene, landmarks, &mut budget);
            self.work += ENCLOSURE_CHECK - budget;
            if progress == Progress::Paused
                && !self.enclosure.excludes(scene, goal.id, start.id, ENCLOSURE_CHECK as usize)
            {
                budget = u64::MAX;
                progress = self.corridor.run(scene, landmarks, &mut budget);
                self.work += u64::MAX - budget;
            }
            match progress {
                Progress::Arrived(visit) => last = visit,
                Progress::Exhausted
                    if !self.corridor.missing.is_empty()
                        && !self.enclosure.excludes(scene, goal.id, start.id, usize::MAX) =>
                {
                    path.missing.extend(&self.corridor.missing);
                    let goal = scene.grid().place_at(self.goal.position)?;
                    sort_by_distance(&scene.view.walk(scene.walker)?, &mut path.missing, goal);
                    return Ok(Outcome::NotLoaded);
                }
                _ => return Ok(Outcome::Unreachable),
            }
        }
        if last == NONE && self.start.strip_node.or(self.goal.strip_node).is_none() {
            path.push(self.start.position);
            path.push(self.goal.position);
            return Ok(Outcome::Found);
        }
        self.funnel.set_corridor(scene, [start, goal], &self.corridor.visits, last);
        self.funnel.pull(scene);
        corners::write(scene, &self.funnel, [&self.start, &self.goal], path);
        Ok(Outcome::Found)
    }
}

/// Replaces `path` with the corners of a route.
pub(super) fn path_from_route(view: &View, route: &Route, path: &mut Path) -> Result<()> {
    path.clear();
    path.outcome = route.outcome();
    from_route::write(&view.walk(route.walker())?, route, path)
}
