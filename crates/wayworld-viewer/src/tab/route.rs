//! The route between two clicks, exact beside fast, kept up to date as the world changes.

use std::collections::BTreeMap;
use std::time::Instant;

use serde_json::{Value, json};
use wayworld::search::{Outcome, Request, Route, Search};
use wayworld::space::{Place, REGION_LAYERS, REGION_SIDE, RegionKey};
use wayworld::world::{Watch, WatcherId};
use wayworld::{Result, World};

use crate::frame::{Floats, Frame};
use crate::pace::Pace;
use crate::space::Space;

/// Nodes that a search may expand, as the game waits for it.
const BUDGET: u64 = 1_000_000;
/// Regions that a route may have loaded.
const MAX_REGIONS: usize = 16;

#[derive(Default)]
pub(super) struct Routing {
    pub(super) pace: Pace,
    ends: Option<[Place; 2]>,
    /// What keeps the regions that it has asked for loaded.
    watchers: BTreeMap<RegionKey, WatcherId>,
    search: Search,
}

impl Routing {
    pub(super) fn set(&mut self, world: &mut World, ends: Option<[Place; 2]>) {
        // The game may have removed them.
        self.watchers.values().for_each(|&watcher| _ = world.unwatch(watcher));
        *self = Self { ends, ..Self::default() };
    }

    pub(super) fn write(&mut self, world: &mut World, space: &Space, frame: &mut Frame) {
        let Some([from, to]) = self.ends else { return };
        let mut pace = std::mem::take(&mut self.pace);
        pace.run(|| {
            let [fast, exact] = [false, true].map(|exact| {
                let found =
                    self.find(world, space, Request::new(from, to).with_exact(exact), frame);
                found.unwrap_or_else(|error| json!({ "outcome": error.to_string() }))
            });
            frame.set("route", json!({ "fast": fast, "exact": exact }));
        });
        self.pace = pace;
    }

    fn find(
        &mut self,
        world: &mut World,
        space: &Space,
        request: Request,
        frame: &mut Frame,
    ) -> Result<Value> {
        let (mut route, started) = (Route::default(), Instant::now());
        self.search.start(request);
        let outcome = world.view().advance(&mut self.search, BUDGET, &mut route)?;
        let micros = started.elapsed().as_secs_f64() * 1e6;
        let excuse = match outcome {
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
        Ok(json!({ "outcome": excuse }))
    }

    fn load(&mut self, world: &mut World, space: &Space, keys: &[RegionKey]) -> Result<()> {
        let sides = [REGION_SIDE, space.grid.chunk_height() * REGION_LAYERS, REGION_SIDE];
        for &key in keys {
            if self.watchers.len() < MAX_REGIONS && !self.watchers.contains_key(&key) {
                let middle = [0, 1, 2].map(|i| [key.x, key.y, key.z][i] * sides[i] + sides[i] / 2);
                let watch = Watch::Focus(space.grid.position(middle.into()), 1);
                self.watchers.insert(key, world.watch(watch)?);
            }
        }
        Ok(())
    }
}
