//! The route between two clicks, exact beside fast, kept up to date as the world changes.

use std::collections::BTreeMap;
use std::time::Instant;

use serde_json::{Value, json};
use wayworld::search::{Outcome, Request, Route, Search};
use wayworld::space::{REGION_LAYERS, REGION_SIDE, RegionKey};
use wayworld::world::{Watch, WatcherId};
use wayworld::{Result, World};

use crate::frame::{Floats, Frame};
use crate::space::PageSpace;
use crate::throttle::Throttle;

/// Nodes that a search may expand. The game's tick waits for the search.
const BUDGET: u64 = 1_000_000;
/// The most regions that are loaded for one route.
const MAX_REGIONS: usize = 16;

#[derive(Default)]
pub(super) struct RouteTool {
    pub(super) throttle: Throttle,
    request: Option<Request>,
    /// A watcher for each region that the route has needed, to keep that region loaded.
    watchers: BTreeMap<RegionKey, WatcherId>,
    search: Search,
}

impl RouteTool {
    pub(super) fn set(&mut self, world: &mut World, request: Option<Request>) {
        // This fails only for a watcher that the game has already removed.
        self.watchers.values().for_each(|&watcher| _ = world.unwatch(watcher));
        *self = Self { request, ..Self::default() };
    }

    pub(super) fn write(&mut self, world: &mut World, space: &PageSpace, frame: &mut Frame) {
        let Some(request) = self.request.clone() else { return };
        let mut throttle = std::mem::take(&mut self.throttle);
        throttle.run(|| {
            let [fast, exact] = [false, true].map(|exact| {
                let found = self.find(world, space, request.clone().with_exact(exact), frame);
                found.unwrap_or_else(|error| json!({ "outcome": error.to_string() }))
            });
            frame.set("route", json!({ "fast": fast, "exact": exact }));
        });
        self.throttle = throttle;
    }

    fn find(
        &mut self,
        world: &mut World,
        space: &PageSpace,
        request: Request,
        frame: &mut Frame,
    ) -> Result<Value> {
        let (mut route, started) = (Route::default(), Instant::now());
        self.search.start(request);
        let outcome = world.view().advance(&mut self.search, BUDGET, &mut route)?;
        let micros = started.elapsed().as_secs_f64() * 1e6;
        let failure = match outcome {
            Outcome::Found => {
                let mut points = Floats::default();
                route.places().iter().for_each(|&place| _ = points.add(space.node(place)));
                let found = json!({ "cost": route.cost(), "micros": micros, "points": frame.array(&points.0) });
                return Ok(json!({ "outcome": "found", "found": found }));
            }
            Outcome::StartBlocked => "start blocked",
            Outcome::GoalBlocked => "goal blocked",
            Outcome::OutOfBudget => "too long a search",
            Outcome::NotLoaded if self.watchers.len() >= MAX_REGIONS => "past loaded land",
            Outcome::NotLoaded => {
                self.load(world, space, route.missing()).map(|()| "loading land")?
            }
            _ => "unreachable",
        };
        Ok(json!({ "outcome": failure }))
    }

    fn load(&mut self, world: &mut World, space: &PageSpace, keys: &[RegionKey]) -> Result<()> {
        let sides = [REGION_SIDE, space.grid.chunk_height() * REGION_LAYERS, REGION_SIDE];
        for &key in keys {
            if self.watchers.len() < MAX_REGIONS && !self.watchers.contains_key(&key) {
                let middle = [0, 1, 2].map(|i| [key.x, key.y, key.z][i] * sides[i] + sides[i] / 2);
                let watch = Watch::Focus(space.grid.position(middle.into()), 0);
                self.watchers.insert(key, world.watch(watch)?);
            }
        }
        Ok(())
    }
}
