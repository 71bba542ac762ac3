//! A lower bound on the cost from any column to a search's targets.

use crate::base::space::Column;
use crate::navigation::graph::Link;
use crate::navigation::tables::{Cost, Rules};

/// Targets that are aimed at one by one; more are taken as one disc.
const MAX_TARGETS: usize = 8;
/// Links that are aimed at one by one; the rest only cap the bound.
const MAX_LINKS: usize = 12;

/// The least, over a few columns, of the straight walk there plus what is left from there.
#[derive(Debug, Default)]
pub(crate) struct Aim {
    targets: Vec<Column>,
    /// How far short of the targets a walk may end.
    radius: Cost,
    /// The least that is left from the start of each useful link.
    links: Vec<(Cost, Column)>,
    cap: Cost,
    /// The one target, if nothing else counts.
    only: Option<Column>,
}

impl Aim {
    /// No bound at all, which makes A* into Dijkstra's search.
    pub(super) fn nowhere(&mut self) {
        self.targets.clear();
        self.links.clear();
        (self.radius, self.cap, self.only) = (0, 0, None);
    }

    pub(crate) fn set(
        &mut self,
        rules: &Rules,
        targets: impl Iterator<Item = Column> + Clone,
        shortcuts: &[Link],
    ) {
        self.nowhere();
        self.cap = Cost::MAX;
        self.targets.extend(targets.clone().take(MAX_TARGETS + 1));
        if self.targets.len() > MAX_TARGETS {
            let middle = |axis: fn(Column) -> i32| {
                let values = targets.clone().map(axis);
                values.clone().min().unwrap_or(0).midpoint(values.max().unwrap_or(0))
            };
            let center = Column::new(middle(|column| column.x), middle(|column| column.z));
            self.radius = targets.map(|target| rules.bound(center, target)).max().unwrap_or(0);
            self.targets.splice(.., [center]);
        }
        if !shortcuts.is_empty() {
            self.add_links(rules, shortcuts);
        }
        let is_plain = self.targets.len() == 1 && self.radius == 0 && self.links.is_empty();
        self.only = is_plain.then(|| self.targets[0]);
    }

    /// The one target, if the bound is just the straight walk there.
    pub(super) fn only(&self) -> Option<Column> {
        self.only
    }

    #[inline(always)]
    pub(crate) fn bound(&self, rules: &Rules, from: Column) -> Cost {
        match self.only {
            Some(target) => rules.bound(from, target),
            None if self.cap == 0 => 0,
            None => self.least_of_all(rules, from),
        }
    }

    fn least_of_all(&self, rules: &Rules, from: Column) -> Cost {
        let by_link =
            self.links.iter().map(|&(rest, start)| rules.bound(from, start).saturating_add(rest));
        by_link.fold(self.on_foot(rules, from), Cost::min).min(self.cap)
    }

    #[inline]
    fn on_foot(&self, rules: &Rules, from: Column) -> Cost {
        let nearest = self.targets.iter().map(|&target| rules.bound(from, target));
        nearest.fold(Cost::MAX, Cost::min).saturating_sub(self.radius)
    }

    fn add_links(&mut self, rules: &Rules, shortcuts: &[Link]) {
        let usable = shortcuts.iter().filter(|link| link.layers().intersects(rules.layers));
        let ways = usable.flat_map(|link| {
            let (from, to, cost) =
                (link.from().column(), link.to().column(), rules.cost(link.cost()));
            [(from, to, cost), (to, from, cost)]
                .into_iter()
                .take(1 + usize::from(link.is_two_way()))
        });
        let ways = ways.filter(|&(from, to, cost)| cost < rules.bound(from, to));
        let last_leg =
            ways.clone().map(|(_, to, cost)| cost.saturating_add(self.on_foot(rules, to))).min();
        for (from, to, cost) in ways {
            let rest =
                cost.saturating_add(self.on_foot(rules, to).min(last_leg.unwrap_or(Cost::MAX)));
            if rest < self.on_foot(rules, from) {
                self.links.push((rest, from));
            }
        }
        self.links.sort_unstable();
        self.cap = self.links.get(MAX_LINKS).map_or(Cost::MAX, |link| link.0);
        self.links.truncate(MAX_LINKS);
    }
}
