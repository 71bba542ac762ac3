//! Everything that a walker can reach within a cost.

use super::fine::Bounds;
use super::ray::not_loaded;
use super::walk::Walk;
use super::{Search, View, Walker};
use crate::base::space::Place;
use crate::base::space::hash::{mix, mix_at};
use crate::navigation::tables::{Cost, Lookup};
use crate::{Error, Result};

impl View {
    /// Replaces `reached` with every node that the walker can reach for at most `cost` cells,
    /// each with its cost, cheapest first and then by place. It is empty if the walker can't
    /// stand at `from`.
    ///
    /// # Errors
    /// That reaches into a region that is not loaded (`reached` then has the loaded part), or an
    /// argument is out of range.
    pub fn within_cost(
        &self,
        walker: Walker,
        from: Place,
        cost: f64,
        search: &mut Search,
        reached: &mut Vec<(Place, f64)>,
    ) -> Result<()> {
        reached.clear();
        let result =
            self.flood(walker, from, cost, search, |place, cost| reached.push((place, cost)));
        if !self.fixtures.is_empty() {
            // A link that costs next to nothing can improve a node that has been listed.
            reached.sort_unstable_by_key(|&(place, cost)| (place, cost.to_bits()));
            reached.dedup_by_key(|entry| entry.0);
        }
        reached.sort_unstable_by_key(|&(place, cost)| (cost.to_bits(), place));
        result
    }

    /// One of the nodes that [`within_cost`](Self::within_cost) would give, each as likely as any
    /// other. The same seed picks the same node.
    ///
    /// # Errors
    /// As [`within_cost`](Self::within_cost).
    pub fn random_place(
        &self,
        walker: Walker,
        from: Place,
        cost: f64,
        seed: u64,
        search: &mut Search,
    ) -> Result<Option<Place>> {
        let mut pick = None;
        self.flood(walker, from, cost, search, |place, _| {
            pick = pick.max(Some((mix(mix_at(seed, place.x, place.z) ^ place.y as u64), place)));
        })?;
        Ok(pick.map(|pick| pick.1))
    }

    fn flood(
        &self,
        walker: Walker,
        from: Place,
        cost: f64,
        search: &mut Search,
        mut visit: impl FnMut(Place, f64),
    ) -> Result<()> {
        let walk = self.walk(walker)?;
        let bounds = walk.cost_bounds(cost)?;
        let start = match walk.locate(from.checked()?) {
            Lookup::Found(start) => start,
            Lookup::Unloaded(key) => return Err(not_loaded(key)),
            Lookup::Nothing => return Ok(()),
        };
        search.cancel();
        let Search { fine, aim, .. } = search;
        aim.nowhere();
        fine.begin(&walk, bounds);
        fine.seed(&walk, &start, aim);
        while let Some((at, cost)) = fine.next(&walk) {
            visit(at.place(), walk.rules.cells(cost));
            fine.expand(&walk, aim, &at, cost);
        }
        fine.missing().next().map_or(Ok(()), |key| Err(not_loaded(key)))
    }
}

impl Walk<'_> {
    /// Bounds that take in routes of up to `cells`, with room for the rounding of long steps.
    pub(super) fn cost_bounds(&self, cells: f64) -> Result<Bounds> {
        if cells.is_nan() || cells < 0.0 {
            return Err(Error::invalid(format!("a cost of {cells} is not 0 or more")));
        }
        let limit: Cost = self.rules.cost(cells * (1.0 + 1e-8));
        Ok(Bounds::below(limit.saturating_add(1)))
    }
}
