//! Flow fields: one search backwards from a goal, which any number of walkers then share.

use super::request::GoalKind;
use super::targets::ball;
use super::{Goal, Search, View, Walker};
use crate::Result;
use crate::base::space::hash::FastMap;
use crate::base::space::{Place, RegionKey};
use crate::navigation::graph::{CELLS, Stamp, Volume, WORD_MARGIN};
use crate::navigation::tables::Node;

const END: u32 = u32::MAX;

#[derive(Clone, Copy, Debug)]
struct Entry {
    cost: f64,
    floor: i32,
    next: Place,
    /// Another floor of the same column.
    sibling: u32,
}

/// For each node near enough to a goal, the cost of getting there and the next node on the
/// cheapest way. It names nodes by place, so it can be kept while regions come and go.
#[derive(Clone, Debug, Default)]
pub struct FlowField {
    /// For each column of chunks, where its cells start in `heads`.
    pages: FastMap<[i32; 2], usize>,
    heads: Vec<u32>,
    entries: Vec<Entry>,
    missing: Vec<RegionKey>,
    bounds: Option<Volume>,
    stamp: Stamp,
}

impl FlowField {
    /// The next node on the way to the goal, or the place itself if it meets the goal. `None`
    /// outside the field.
    pub fn next(&self, place: Place) -> Option<Place> {
        self.entry(place).map(|entry| entry.next)
    }

    /// The cost in cells from a place to the goal. `None` outside the field.
    pub fn cost(&self, place: Place) -> Option<f64> {
        self.entry(place).map(|entry| entry.cost)
    }

    /// How many nodes the field covers.
    pub fn len(&self) -> usize {
        self.entries.len()
    }

    /// Whether it covers none, as when the goal is blocked.
    pub fn is_empty(&self) -> bool {
        self.entries.is_empty()
    }

    /// The regions that it would have spread into had they been loaded.
    pub fn missing(&self) -> &[RegionKey] {
        &self.missing
    }

    fn entry(&self, place: Place) -> Option<&Entry> {
        self.position(place).map(|at| &self.entries[at])
    }

    fn position(&self, place: Place) -> Option<usize> {
        let mut at =
            self.heads[self.pages.get(&[place.x >> 4, place.z >> 4])? + cell(place)] as usize;
        while self.entries.get(at)?.floor != place.y {
            at = self.entries[at].sibling as usize;
        }
        Some(at)
    }

    fn insert(&mut self, place: Place, next: Place, cost: f64) {
        if let Some(at) = self.position(place) {
            (self.entries[at].next, self.entries[at].cost) = (next, cost);
            return;
        }
        let page = *self.pages.entry([place.x >> 4, place.z >> 4]).or_insert(self.heads.len());
        self.heads.resize(self.heads.len().max(page + CELLS), END);
        let sibling =
            std::mem::replace(&mut self.heads[page + cell(place)], self.entries.len() as u32);
        self.entries.push(Entry { cost, floor: place.y, next, sibling });
        self.bounds = Some(self.bounds.map_or(place.into(), |bounds| bounds.union(place.into())));
    }
}

fn cell(place: Place) -> usize {
    ((place.z & 15) << 4 | place.x & 15) as usize
}

impl View {
    /// Fills `field` for every loaded node from which the walker can meet the goal for at most
    /// `cost` cells, which may be infinite. A [closest](Goal::closest) goal is taken as its place.
    ///
    /// # Errors
    /// An argument is out of range, or the profile is of another world.
    pub fn flow_field(
        &self,
        walker: Walker,
        goal: &Goal,
        cost: f64,
        search: &mut Search,
        field: &mut FlowField,
    ) -> Result<()> {
        let walk = self.walk(walker)?;
        let bounds = walk.cost_bounds(cost)?;
        search.cancel();
        let Search { fine, aim, targets, .. } = search;
        targets.gather(&walk, &goal.0, Node::NOWHERE)?;
        field.pages.clear();
        field.heads.clear();
        field.entries.clear();
        // A target that is blocked now, or a link that starts nowhere, may come to count.
        field.bounds = match goal.0 {
            GoalKind::Within(place, range) => Some(ball(&self.layout.grid, place, range)?),
            _ => goal.places().iter().map(|&place| Volume::from(place)).reduce(Volume::union),
        };
        field.stamp = self.live.stamp();
        aim.nowhere();
        fine.begin(&walk, bounds);
        targets.nodes.iter().for_each(|&node| fine.seed(&walk, &walk.at(node), aim));
        while let Some((at, cost)) = fine.next(&walk) {
            field.insert(
                at.place(),
                walk.at(fine.arrival(at.node).0).place(),
                walk.rules.cells(cost),
            );
            fine.expand_backwards(&walk, aim, &at, cost);
            if walk.word(&at).has_link() {
                let starts = walk
                    .links(at.place())
                    .filter(|end| end.arrives())
                    .map(|end| Volume::from(end.there));
                field.bounds = starts.chain(field.bounds).reduce(Volume::union);
            }
        }
        field.missing.clear();
        field.missing.extend(fine.missing().chain(targets.missing.iter().copied()));
        field.missing.sort_unstable();
        field.missing.dedup();
        Ok(())
    }

    /// Whether nothing has changed, loaded or unloaded near a field since it was filled.
    pub fn is_current(&self, field: &FlowField) -> bool {
        let everywhere = Volume::new([i32::MIN; 3], [i32::MAX; 3]);
        let near = field
            .bounds
            .map_or(everywhere, |bounds| bounds.grown(WORD_MARGIN, self.layout.reach()));
        !self.live.changed(field.stamp, near)
            && !field.missing.iter().any(|&key| self.is_loaded(key))
    }
}
