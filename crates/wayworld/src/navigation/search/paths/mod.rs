//! Finds a path between two points on [polygons](crate::navigation::polygons), without listing
//! nodes.
//!
//! | Step | Module |
//! |---|---|
//! | Choose among a goal's targets | `goals`, `nearest`, `exits` |
//! | Find the polygon of each end | `ends`, `locate`, `strip` |
//! | Try the straight line | `sweep` |
//! | Find the polygons between them, or show that there are none | `corridor`, `enclosure` |
//! | Pull the path taut, and write it | `funnel`, `corners`, `ledge_legs` |
//!
//! The first search for a corridor is *hasty*: it inflates its heuristic. If its path costs far
//! more than the lower bound, a *careful* search tries to beat it, without the landmarks, which can
//! overestimate. The result comes with an estimate of the cheapest route over the nodes, from which
//! the caller decides whether to check it (`path_bound`).

mod corners;
mod corridor;
mod drape;
mod enclosure;
mod ends;
mod exits;
mod from_route;
mod funnel;
mod goals;
mod ledge_legs;
mod locate;
mod nearest;
mod result;
mod scene;
mod strip;
mod surface;
mod sweep;

use corridor::{Care, CorridorSearch, Progress};
use enclosure::Enclosure;
use ends::{End, Stranded};
use funnel::Funnel;
pub(super) use goals::GoalSearch;
pub(super) use ledge_legs::cut_at_ledges;
pub use result::Path;
use scene::Scene;
pub(super) use surface::PolygonSurface;

use super::closest::sort_by_distance;
use super::request::{GoalKind, Request};
use super::route::{Outcome, Route};
use super::view::View;
use crate::Result;
use crate::navigation::polygons::{BusyTiles, Landmarks, NONE, Polygons, squared_distance};

/// After expanding this many labels, a search checks whether the goal is enclosed in at most as
/// many polygons.
const ENCLOSURE_CHECK: u64 = 256;
/// A hasty search is trusted if its path costs at most this many times a lower bound, plus some
/// cells.
const TRUSTED_RATIO: f32 = 1.15;
const TRUSTED_CELLS: f32 = 1.0;
/// A careful search looks only for estimates below this share of the cost to beat.
const RIVAL_SHARE: f32 = 0.92;
/// How much more a path on polygons can cost than a route over the nodes, in cells of the costliest
/// ground that the search has met. This is the loss at straightened walls.
const WALL_LOSS_CELLS: f32 = 2.0;
/// The loss at each hop that is a single step.
const STEP_LOSS_CELLS: f32 = 1.0;
/// The greatest loss, as where a path crosses between two costs.
const MAX_LOSS_CELLS: f32 = 16.0;

#[derive(Debug, Default)]
pub(super) struct PathSearch {
    pub busy: BusyTiles,
    start: End,
    goal: End,
    corridor: CorridorSearch,
    enclosure: Enclosure,
    funnel: Funnel,
    rival: Funnel,
    /// What the last path costs, in cells.
    pub cost: f64,
    /// An estimate of the least that a route over the nodes could cost between the same ends.
    pub least: f64,
    /// The labels expanded since the caller last reset this count.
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
            (&request.goal.kind, request.exact || request.walker.needs_nodes(rules))
        else {
            return Ok(None);
        };
        Scene::with(view, request.walker, self.busy, |scene, polygons| {
            self.join(scene, polygons, request, path)
        })
    }

    /// Lowers `least`, since another target may be cheaper than the one that the last path leads
    /// to.
    pub(super) fn doubt_target(&mut self) {
        let dearest = self.funnel.gates.iter().map(|gate| gate.multiplier).fold(1.0, f32::max);
        self.least = self.least.min(self.cost - f64::from(MAX_LOSS_CELLS * dearest));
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
        let [from, to] = [&self.start, &self.goal].map(|end| end.in_cells(scene));
        let line = scene.least_multiplier
            * scene.units_per_cell
            * squared_distance(from, to).sqrt() as f32;
        let least =
            if scene.view.shortcuts.is_empty() { line } else { scene.shortcuts(goal).bound(line) };
        let (mut last, mut landmarks) = (NONE, None);
        if !(sweep::is_clear(scene, start, goal, scene.least_multiplier) && least >= line) {
            landmarks = polygons.landmarks(scene.tiles.world);
            self.corridor.begin(scene, landmarks, [start, goal], Care::Hasty);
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
            [self.cost, self.least] = [(line / scene.units_per_cell).into(); 2];
            self.funnel.gates.clear();
            return Ok(Outcome::Found);
        }
        self.funnel.set_corridor(scene, [start, goal], &self.corridor.visits, last);
        self.funnel.pull(scene);
        let (mut cost, mut least) = (self.funnel.cost(scene), least);
        if !is_trusted(scene, cost, least) && last != NONE {
            let loss;
            (cost, loss) = self.reconsider(scene, landmarks, cost);
            least = least.max(cost - loss);
        }
        cost += self.start.strip_cost(scene) + self.goal.strip_cost(scene);
        [self.cost, self.least] = [cost, least].map(|units| (units / scene.units_per_cell).into());
        corners::write(scene, &self.funnel, [&self.start, &self.goal], path);
        Ok(Outcome::Found)
    }

    /// Runs a careful search for a path that beats the funnel's, unless the landmarks' bound shows
    /// that the funnel's is good enough. Returns the better path's cost, and how much less a route
    /// over the nodes might cost.
    fn reconsider(
        &mut self,
        scene: &Scene<'_>,
        landmarks: Option<&Landmarks>,
        mut cost: f32,
    ) -> (f32, f32) {
        let ends = [&self.start.anchor, &self.goal.anchor];
        let by_landmarks = landmarks.map_or(0.0, |it| self.corridor.bound(scene, it, ends[0]));
        if !is_trusted(scene, cost, by_landmarks) {
            self.corridor.begin(scene, None, ends, Care::Careful { limit: cost * RIVAL_SHARE });
            let mut budget = u64::MAX;
            if let Progress::Arrived(last) = self.corridor.run(scene, None, &mut budget) {
                self.rival.set_corridor(scene, ends, &self.corridor.visits, last);
                self.rival.pull(scene);
                let rival = self.rival.cost(scene);
                if rival < cost {
                    std::mem::swap(&mut self.funnel, &mut self.rival);
                    cost = rival;
                }
            }
            self.work += u64::MAX - budget;
        }
        let met = self.corridor.ground_met(scene);
        let on_path = self.funnel.gates.iter().map(|gate| gate.multiplier);
        let [cheapest, dearest] =
            on_path.fold(met.multipliers, |[low, high], it| [low.min(it), high.max(it)]);
        let cells = match cheapest == dearest {
            true => (WALL_LOSS_CELLS + STEP_LOSS_CELLS * met.steps as f32).min(MAX_LOSS_CELLS),
            false => MAX_LOSS_CELLS,
        };
        (cost, cells * dearest * scene.units_per_cell)
    }
}

fn is_trusted(scene: &Scene<'_>, cost: f32, least: f32) -> bool {
    cost <= TRUSTED_RATIO * least + TRUSTED_CELLS * scene.units_per_cell
}

/// Replaces `path` with the corners of a route.
pub(super) fn path_from_route(view: &View, route: &Route, path: &mut Path) -> Result<()> {
    path.clear();
    path.outcome = route.outcome();
    from_route::write(&view.walk(route.walker())?, route, path)
}
