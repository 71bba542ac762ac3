//! Goals that a trip can't plan for in one go, because the node that meets them may be in any of
//! many regions. Each is tried as a series of plain goals, the most promising first, with no more
//! than the start's region and one other in memory.

use std::collections::BTreeMap;

use super::planner::Step;
use crate::Result;
use crate::base::space::{Location, Place, RegionKey, Volume};
use crate::navigation::graph::DoorId;
use crate::navigation::search::{Goal, GoalKind, LeastCosts, Request, View};
use crate::navigation::search::{squared_distance, squared_gap};

/// The targets of a further region are tried if they could cost less than this share of the best.
const WORTHWHILE_SHARE: f64 = 0.97;

/// How far a trip has got in choosing the goal that it plans for.
#[derive(Debug, Default)]
pub(crate) enum Stage {
    #[default]
    Undecided,
    /// It plans for the goal as it was given, with a closest goal taken as its place.
    Given,
    Closest(ClosestNodes),
    Nearest(NearestGroups),
    /// The walker needs a way back from where its plan enters the goal's region, which is `trying`.
    WayBack(ClosestNodes),
    /// Loaded land shows no way back from the last leg's end, so one is planned from `trying`.
    WayBackFromEnd(ClosestNodes),
}

/// The search for the reachable node that is closest to a place which can't be reached.
#[derive(Debug)]
pub(crate) struct ClosestNodes {
    center: Place,
    /// For each region that has been looked at, its closest node that may be reachable.
    examined: BTreeMap<RegionKey, Option<Place>>,
    /// One node of each island that has proved unreachable.
    pub refused: Vec<Place>,
    /// All regions that can be reached, once a plan that failed has found that out.
    pub reachable: Option<Vec<RegionKey>>,
    /// The node that is being planned for.
    pub trying: Option<Place>,
    /// The goal that the walker must reach to have come back to the trip's start.
    pub home: Goal,
    /// The plan to that node, while a way back from it is being planned.
    pub outward: Option<PlannedGoal>,
    pub has_way_back: bool,
}

impl ClosestNodes {
    pub(crate) fn new(center: Place, home: Goal) -> Self {
        let (examined, refused, reachable, trying, outward, has_way_back) = Default::default();
        Self { center, examined, refused, reachable, trying, home, outward, has_way_back }
    }

    /// The closest node that may be reachable, or a region that must be loaded to tell.
    pub(crate) fn next(
        &mut self,
        view: &View,
        request: &Request,
    ) -> Result<Result<Place, RegionKey>> {
        let (grid, center) = (view.grid(), self.center);
        let distance = |place| squared_distance(&grid, place, center);
        let gap = |key| squared_gap(&grid, Volume::of_region(&grid, key), center);
        loop {
            let nodes = self.examined.values().flatten().copied().chain([request.from]);
            let best = nodes.min_by_key(|&place| distance(place).to_bits()).unwrap_or(request.from);
            let unexamined =
                self.regions(view).into_iter().filter(|it| !self.examined.contains_key(it));
            let next = unexamined.min_by_key(|&key| (gap(key).to_bits(), key));
            let Some(key) = next.filter(|&key| gap(key) < distance(best)) else {
                return Ok(Ok(best));
            };
            if !view.is_loaded(key) || !view.is_loaded(grid.region_of(request.from)) {
                return Ok(Err(key));
            }
            self.examined.insert(key, view.closest_in(request, key, center, &self.refused)?);
        }
    }

    /// The node that was being planned for can't be reached, or has no way back.
    pub(crate) fn refuse(&mut self, view: &View) {
        (self.outward, self.has_way_back) = (None, false);
        if let Some(place) = self.trying.take() {
            self.examined.remove(&view.grid().region_of(place));
            self.refused.push(place);
        }
    }

    /// Candidate regions, which include the nearest one that is yet to be examined.
    fn regions(&self, view: &View) -> Vec<RegionKey> {
        let catalog = view.catalog();
        match &self.reachable {
            Some(reachable) => reachable.clone(),
            None if catalog.is_endless() => {
                let known =
                    self.examined.keys().copied().chain([view.grid().region_of(self.center)]);
                let around =
                    |key: RegionKey| (0..9).map(move |at| [key.x + at % 3 - 1, key.z + at / 3 - 1]);
                known.flat_map(around).flat_map(|[x, z]| catalog.column(x, z)).collect()
            }
            None => catalog.listed().collect(),
        }
    }
}

/// A plan for one of a goal's parts.
#[derive(Debug)]
pub(crate) struct PlannedGoal {
    pub goal: Goal,
    pub plan: Vec<Step>,
    pub estimate: f64,
}

/// The search for the cheapest of many places, one region at a time.
#[derive(Debug, Default)]
pub(crate) struct NearestGroups {
    /// The groups that are left, each with a lower bound on its cost in cells. The cheapest is
    /// last.
    groups: Vec<(f64, Goal)>,
    /// Whether the trip's request has the goal of a group that is being planned for.
    pub is_trying: bool,
    pub best: Option<PlannedGoal>,
    /// Whether the walker can stand on any of the places tried so far.
    pub has_target: bool,
    /// The first door that was in the way of a group.
    pub door: Option<DoorId>,
}

impl NearestGroups {
    /// `None` for any other goal, and if the places are all in one region or all loaded.
    pub(crate) fn new(view: &View, request: &Request) -> Result<Option<Self>> {
        let GoalKind::Nearest(_) = request.goal.kind else { return Ok(None) };
        let (grid, mut by_region) = (view.grid(), BTreeMap::<_, (f64, Vec<Location>)>::new());
        let costs =
            LeastCosts::new(view.walk(request.walker)?, request.start().cell(&grid)?.column());
        for location in request.goal.locations() {
            let cell = location.cell(&grid)?;
            let (least, group) =
                by_region.entry(grid.region_of(cell)).or_insert((f64::MAX, vec![]));
            *least = least.min(costs.to(cell.column()));
            group.push(location);
        }
        if by_region.len() < 2 || by_region.keys().all(|&key| view.is_loaded(key)) {
            return Ok(None);
        }
        let groups = by_region.into_values().map(|(least, group)| (least, Goal::nearest(group)));
        let mut groups = Vec::from_iter(groups);
        groups.sort_by(|a, b| b.0.total_cmp(&a.0));
        Ok(Some(Self { groups, ..Self::default() }))
    }

    /// The next group that could beat the best plan.
    pub(crate) fn next(&mut self) -> Option<Goal> {
        let limit = self.best.as_ref().map_or(f64::INFINITY, |it| it.estimate * WORTHWHILE_SHARE);
        self.groups.pop_if(|(least, _)| *least < limit).map(|(_, goal)| goal)
    }
}
