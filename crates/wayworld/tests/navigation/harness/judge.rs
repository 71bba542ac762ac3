//! Holds the answers to route queries from one start against the oracle's.

use std::cell::RefCell;

use wayworld::graph::DoorState;
use wayworld::search::{Goal, Outcome, Reach, Request, Route, Search, Used, View, Walker};
use wayworld::space::{Place, RegionKey};

use crate::oracle::{Map, Records, Stuff, Target};

thread_local! {
    /// One scratch for every world and query of a test, so that anything left in it shows.
    pub(super) static SEARCH: RefCell<Search> = RefCell::default();
}

#[track_caller]
pub(crate) fn assert_close(found: f64, expected: f64, what: impl std::fmt::Debug) {
    assert!(
        (found - expected).abs() <= 1e-6 * (1.0 + expected),
        "{what:?}: {found}, not {expected}"
    );
}

pub(super) fn is_link(used: &Used) -> bool {
    matches!(used, Used::Link(_) | Used::Jump | Used::Ladder)
}

pub(crate) fn goal(target: &Target) -> Goal {
    match target {
        Target::At(place) => Goal::at(*place),
        Target::Adjacent(place) => Goal::adjacent(*place),
        Target::Within(place, range) => Goal::within(*place, *range),
        Target::Nearest(places) => Goal::nearest(places.iter().copied()),
        Target::Closest(place) => Goal::closest(*place),
        Target::Zone(goal, _) => goal.clone(),
    }
}

pub(crate) struct Judge<'a> {
    pub view: &'a View,
    pub map: Map<'a>,
    pub(super) records: &'a Records,
    pub walker: Walker,
    pub start: Place,
    /// Each node's cost from the start.
    pub costs: Vec<f64>,
    /// Whether every region is loaded.
    pub whole: bool,
}

/// The oracle's answer.
pub(super) struct Verdict {
    outcome: Outcome,
    pub ends: Vec<usize>,
    pub cost: f64,
}

impl<'a> Judge<'a> {
    pub(crate) fn new(
        view: &'a View,
        map: Map<'a>,
        records: &'a Records,
        walker: Walker,
        start: Place,
        whole: bool,
    ) -> Self {
        let nowhere = || vec![f64::INFINITY; map.graph.nodes.len()];
        let costs = map.find(start).map_or_else(nowhere, |start| map.costs_from(start));
        Self { view, map, records, walker, start, costs, whole }
    }

    pub(crate) fn request(&self, target: &Target, exact: bool) -> Request {
        Request::new(self.start, goal(target)).with_walker(self.walker).with_exact(exact)
    }

    /// Checks both searches, the path and reachability, and gives the least cost.
    pub(crate) fn all(&self, target: &Target) -> Option<f64> {
        self.route(target, false);
        self.route(target, true);
        self.reach(target);
        self.path(target);
        Some(self.verdict(target).cost).filter(|cost| cost.is_finite())
    }

    pub(crate) fn route(&self, target: &Target, exact: bool) -> Route {
        let (request, mut route) = (self.request(target, exact), Route::default());
        let outcome =
            SEARCH.with_borrow_mut(|search| self.view.find_route(&request, search, &mut route));
        assert_eq!(outcome, Ok(route.outcome()));
        self.check_answer(target, exact, &route);
        route
    }

    pub(super) fn check_outcome(
        &self,
        target: &Target,
        outcome: Outcome,
        missing: &[RegionKey],
    ) -> Verdict {
        let (verdict, query) = (self.verdict(target), (self.start, target, self.map.agent));
        // Whether a goal in unloaded land is blocked doesn't matter to one who can't get there.
        let is_cut_off = !self.whole
            && (outcome, verdict.outcome) == (Outcome::Unreachable, Outcome::GoalBlocked);
        match outcome {
            Outcome::NotLoaded => self.check_missing(missing),
            _ => assert!(
                is_cut_off || outcome == verdict.outcome,
                "{outcome:?}, not {:?}: {query:?}",
                verdict.outcome
            ),
        }
        verdict
    }

    pub(crate) fn check_answer(&self, target: &Target, exact: bool, route: &Route) {
        let verdict = self.check_outcome(target, route.outcome(), route.missing());
        let query = (self.start, target, exact, self.map.agent);
        let Some(&last) = route.places().last() else {
            return assert_ne!(route.outcome(), Outcome::Found);
        };
        assert_eq!(route.places()[0], self.start);
        assert!(
            verdict.ends.iter().any(|&end| self.map.place(end) == last),
            "it ends on {last}: {query:?}"
        );
        assert_close(route.cost(), self.check_moves(route), ("the sum of its moves", query));
        if exact {
            assert_close(route.cost(), verdict.cost, query);
        }
        let checked = self.view.check_route(self.walker, route.places()).unwrap().unwrap();
        assert_close(checked, self.map.walk(route.places()).unwrap(), ("the checked cost", query));
    }

    /// Gives the route's cost, having checked each move and what it is said to use.
    fn check_moves(&self, route: &Route) -> f64 {
        let mut total = 0.0;
        for (step, pair) in (1..).zip(route.places().windows(2)) {
            let [from, to] = [0, 1].map(|i| {
                self.map.find(pair[i]).unwrap_or_else(|| panic!("{} is no node", pair[i]))
            });
            let mut used: Vec<_> = route
                .usages()
                .iter()
                .filter(|usage| usage.step == step)
                .map(|usage| usage.used)
                .collect();
            let link = used.iter().copied().find(is_link);
            let taken = self.map.moves(from).filter(|&(by, end, _)| (by, end) == (link, to));
            let taken = taken.min_by(|a, b| a.2.total_cmp(&b.2));
            total += taken
                .unwrap_or_else(|| panic!("{} to {} by {link:?} is illegal", pair[0], pair[1]))
                .2;
            used.retain(|used| !is_link(used));
            let [before, now] = [from, to].map(|node| match self.map.graph.nodes[node].surface {
                Stuff::Wading => Used::Wade,
                Stuff::Swimming => Used::Swim,
                _ => Used::Ashore,
            });
            let entered: Vec<_> = (self.map.doors_entered(from, to))
                .chain(link.map_or_else(
                    || self.map.doors_stepped_over(from, to),
                    |by| self.map.doors_passed(from, by, to),
                ))
                .map(|(id, door)| {
                    if door.admits(self.map.agent.keys) {
                        Used::Door(*id)
                    } else {
                        Used::ForcedDoor(*id)
                    }
                })
                .chain((before != now).then_some(now))
                .collect();
            assert!(
                used.len() == entered.len() && entered.iter().all(|door| used.contains(door)),
                "{used:?}, not {entered:?}, into {}",
                pair[1]
            );
        }
        total
    }

    pub(crate) fn reach(&self, target: &Target) -> Reach {
        let reach = SEARCH
            .with_borrow_mut(|search| self.view.reach(&self.request(target, false), search))
            .unwrap();
        let (verdict, query) = (self.verdict(target), (self.start, target, self.map.agent));
        match &reach {
            Reach::NotLoaded(keys) => self.check_missing(keys),
            Reach::Reachable => assert_eq!(verdict.outcome, Outcome::Found, "{query:?}"),
            Reach::BehindDoor(id) => {
                assert_eq!(verdict.outcome, Outcome::Unreachable, "{query:?}");
                assert!(self.opens_by_doors(&verdict.ends), "no door would help: {query:?}");
                let door = &self
                    .records
                    .doors
                    .iter()
                    .find(|door| door.0 == *id)
                    .expect("the door exists")
                    .1;
                let is_forced = self.map.agent.forces && door.force_cost.is_some();
                assert!(
                    !door.admits(self.map.agent.keys) && !is_forced,
                    "{door:?} is no obstacle: {query:?}"
                );
            }
            _ => {
                assert_ne!(verdict.outcome, Outcome::Found, "{query:?}");
                assert!(
                    !(self.whole && self.opens_by_doors(&verdict.ends)),
                    "a door would help: {query:?}"
                );
            }
        }
        reach
    }

    fn opens_by_doors(&self, ends: &[usize]) -> bool {
        let Some(start) = self
            .map
            .find(self.start)
            .filter(|_| !ends.is_empty() && !self.records.doors.is_empty())
        else {
            return false;
        };
        let mut opened = self.records.clone();
        opened.doors.iter_mut().for_each(|door| door.1.state = DoorState::Open);
        let costs = Map::new(self.map.graph, &opened, self.map.agent).costs_from(start);
        ends.iter().any(|&end| costs[end].is_finite())
    }

    pub(super) fn check_missing(&self, keys: &[RegionKey]) {
        assert!(!self.whole && !keys.is_empty(), "it asks for {keys:?}");
        assert!(!keys.iter().any(|&key| self.view.is_loaded(key)), "one of {keys:?} is loaded");
    }

    fn verdict(&self, target: &Target) -> Verdict {
        let start = self.map.find(self.start);
        let ends = match target {
            Target::Closest(goal) => self.map.closest(*goal, start, &self.costs),
            _ => self.map.ends(target, start),
        };
        let cost = ends.iter().map(|&end| self.costs[end]).fold(f64::INFINITY, f64::min);
        let outcome = match (start, ends.is_empty(), cost.is_finite()) {
            (None, ..) => Outcome::StartBlocked,
            (_, true, _) => Outcome::GoalBlocked,
            (.., false) => Outcome::Unreachable,
            _ => Outcome::Found,
        };
        Verdict { outcome, ends, cost }
    }
}
