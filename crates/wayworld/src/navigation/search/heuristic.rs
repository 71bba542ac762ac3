//! The distance heuristic: a lower bound on the cost from any column to a search's targets.
//!
//! It is the cost of walking straight to the nearest target over the cheapest terrain (the octile
//! distance, on squares). A cheap link such as a teleporter can beat that, so it also takes the
//! minimum over the links that might. With hundreds of such links, it instead scales the whole
//! estimate down to their cost per cell. It never overestimates.

use super::shortcuts::ShortcutList;
use crate::base::space::Column;
use crate::navigation::graph::Link;
use crate::navigation::tables::{Cost, Rules};

/// More targets than this are treated as one disc that holds them all.
const MAX_TARGETS: usize = 8;
/// How many links are considered one by one. The rest only cap the estimate.
const MAX_LINKS: usize = 12;
/// The denominator of [`Heuristic::share`].
const WHOLE: Cost = 1024;

#[derive(Debug, Default)]
pub(crate) struct Heuristic {
    targets: Vec<Column>,
    /// The radius of the disc, if the targets have been merged into one.
    radius: Cost,
    links: Vec<LinkBound>,
    /// The factor on walking estimates, out of `WHOLE`, that allows for the cheap links which are
    /// not in `links`.
    share: Cost,
    /// No estimate is higher than this.
    cap: Cost,
    /// The target, if there is only one and no link matters.
    pub(super) single_target: Option<Column>,
}

/// Estimates 0 everywhere, which turns A* into Dijkstra's algorithm.
pub(super) static NO_HEURISTIC: Heuristic = Heuristic {
    targets: Vec::new(),
    radius: 0,
    links: Vec::new(),
    share: WHOLE,
    cap: 0,
    single_target: None,
};

/// A link that may be on a shortest route.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
struct LinkBound {
    /// The least that a route can cost from the link's start, if it takes the link.
    rest: Cost,
    start: Column,
}

impl Heuristic {
    /// Sets the targets. `shortcuts` are the links that may cost less than walking.
    pub(crate) fn set(
        &mut self,
        rules: &Rules,
        targets: impl Iterator<Item = Column> + Clone,
        shortcuts: &ShortcutList,
    ) {
        self.targets.clear();
        self.links.clear();
        (self.radius, self.share, self.cap) = (0, WHOLE, Cost::MAX);
        self.targets.extend(targets.clone().take(MAX_TARGETS + 1));
        if self.targets.len() > MAX_TARGETS {
            let middle = |axis: fn(Column) -> i32| {
                let values = targets.clone().map(axis);
                values.clone().min().unwrap_or(0).midpoint(values.max().unwrap_or(0))
            };
            let center = Column::new(middle(|column| column.x), middle(|column| column.z));
            self.radius = targets.map(|target| rules.min_cost(center, target)).max().unwrap_or(0);
            self.targets.splice(.., [center]);
        }
        if !shortcuts.is_empty() {
            let (listed, cost_per_cell) = shortcuts.digest(rules.grid.lattice);
            // Without diagonals, a walk is up to √2 times as long as the digest takes it to be.
            let cost_per_cell = cost_per_cell / if rules.is_four_way { 1.5 } else { 1.0 };
            // The margin covers the rounding of a link's cost.
            let share = cost_per_cell / rules.cells(rules.least_step()) * (WHOLE as f64 - 0.01);
            self.share = (share as Cost).min(WHOLE);
            self.add_links(rules, listed);
        }
        let is_single = self.targets.len() == 1
            && self.radius == 0
            && self.links.is_empty()
            && self.share == WHOLE;
        self.single_target = is_single.then(|| self.targets[0]);
    }

    #[inline(always)]
    pub(crate) fn estimate(&self, rules: &Rules, from: Column) -> Cost {
        match self.single_target {
            Some(target) => rules.min_cost(from, target),
            None if self.cap == 0 => 0,
            None => self.estimate_with_links(rules, from),
        }
    }

    fn estimate_with_links(&self, rules: &Rules, from: Column) -> Cost {
        let by_link = |link: &LinkBound| {
            self.discounted(rules.min_cost(from, link.start)).saturating_add(link.rest)
        };
        self.links.iter().map(by_link).fold(self.on_foot(rules, from), Cost::min).min(self.cap)
    }

    #[inline]
    fn on_foot(&self, rules: &Rules, from: Column) -> Cost {
        let nearest = self.targets.iter().map(|&target| rules.min_cost(from, target));
        self.discounted(nearest.fold(Cost::MAX, Cost::min).saturating_sub(self.radius))
    }

    #[inline]
    fn discounted(&self, walk: Cost) -> Cost {
        if self.share == WHOLE { walk } else { walk / WHOLE * self.share }
    }

    fn add_links(&mut self, rules: &Rules, shortcuts: &[Link]) {
        let usable = shortcuts.iter().filter(|link| link.layers().intersects(rules.layers));
        let links = usable.flat_map(|link| {
            let (from, to) = (link.from().column(), link.to().column());
            let cost = rules.cost(link.cost());
            [(from, to, cost)].into_iter().chain(link.is_two_way().then_some((to, from, cost)))
        });
        let links = links.filter(|&(from, to, cost)| cost < rules.min_cost(from, to));
        // After one link a route may take others. It then costs at least as much as its last one.
        let last_leg =
            links.clone().map(|(_, to, cost)| cost.saturating_add(self.on_foot(rules, to))).min();
        for (from, to, cost) in links {
            let rest =
                cost.saturating_add(self.on_foot(rules, to).min(last_leg.unwrap_or(Cost::MAX)));
            if rest < self.on_foot(rules, from) {
                self.links.push(LinkBound { rest, start: from });
            }
        }
        self.links.sort_unstable();
        self.cap = self.links.get(MAX_LINKS).map_or(Cost::MAX, |link| link.rest);
        self.links.truncate(MAX_LINKS);
    }
}
