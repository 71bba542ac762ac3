//! The minimap's tiles and regions.

use std::collections::BTreeSet;

use serde_json::{Value, json};
use wayworld::World;
use wayworld::space::{Column, REGION_SIDE};
use wayworld::stream::RegionState;
use wayworld::terrain::PatchKey;
use wayworld::world::Event;

use crate::frame::{Frame, LastSent};
use crate::request::Look;
use crate::space::{LevelKind, PageSpace};
use crate::throttle::Throttle;

const TILES_PER_FRAME: usize = 48;
/// The minimap shows the state of the regions up to this many regions from the camera.
const REGION_REACH: i32 = 4;

#[derive(Default)]
pub(super) struct Minimap {
    /// Map tiles that the world has loaded and the page lacks.
    unsent: BTreeSet<PatchKey>,
    regions: LastSent,
    throttle: Throttle,
}

impl Minimap {
    pub(super) fn begin(&mut self, world: &World) {
        self.unsent.extend(world.chunks().tile_keys());
    }

    pub(super) fn note_events(&mut self, events: &[Event]) {
        for event in events {
            match event {
                Event::TileLoaded(key) => self.unsent.insert(*key),
                Event::TileUnloaded(key) => self.unsent.remove(key),
                _ => false,
            };
        }
    }

    pub(super) fn write(
        &mut self,
        world: &World,
        space: &PageSpace,
        look: &Look,
        frame: &mut Frame,
    ) {
        for key in std::iter::from_fn(|| self.unsent.pop_first()).take(TILES_PER_FRAME) {
            // Other kinds of level send their minimap tiles with their blocks.
            let tile = world.chunks().tile(key).filter(|_| space.kind == LevelKind::Voxels);
            let Some(tile) = tile else { continue };
            // A colour, and a height that wraps within 1 to 255. 0 is an empty column.
            let top = |[x, z]: [i32; 2]| {
                let ([r, g, b], height) = tile.color(x, z).zip(tile.height(x, z))?;
                Some([r, g, b, 1 + (height / space.voxel_size).rem_euclid(255.0) as u8])
            };
            let tops = Vec::from_iter(key.columns().flat_map(|at| top(at).unwrap_or_default()));
            let [x, _, z] = space.corner([key.x, 0, key.z].into());
            let tile = json!({ "corner": [x, z], "tops": frame.array(&tops) });
            frame.push("tiles", tile);
        }
        self.throttle.run(|| {
            let regions = regions(world, space, look);
            if self.regions.is_new(&regions) {
                frame.set("regions", regions);
            }
        });
    }
}

/// Each column of regions near the camera, with the state that ranks highest in it.
fn regions(world: &World, space: &PageSpace, look: &Look) -> Vec<Value> {
    // A camera beyond the range of coordinates has no regions near it.
    let Ok(middle) = space.place(look.focus).map(|place| space.grid.region_of(place)) else {
        return Vec::new();
    };
    let around = |at: i32| (at - REGION_REACH..=at + REGION_REACH).map(|v| v * REGION_SIDE);
    let corners = around(middle.z).flat_map(|z| around(middle.x).map(move |x| Column::new(x, z)));
    let describe = |corner: Column| {
        let keys = world.view().regions_of_column(corner);
        let (_, state) = keys.filter_map(|key| ranked(world.region_state(key))).max()?;
        let far = Column::new(corner.x + REGION_SIDE, corner.z + REGION_SIDE);
        let [min, max] = [corner, far].map(|column| space.node(column.at(0)));
        Some(json!({ "min": [min[0], min[2]], "max": [max[0], max[2]], "state": state }))
    };
    corners.filter_map(describe).collect()
}

/// A state's rank and its name on the page. Loading outranks leaving, and that outranks the rest.
fn ranked(state: RegionState) -> Option<(u8, &'static str)> {
    match state {
        RegionState::NotLoaded => Some((0, "away")),
        RegionState::Loaded => Some((1, "loaded")),
        RegionState::RequestedUnload | RegionState::Unloading => Some((2, "leaving")),
        RegionState::RequestedLoad | RegionState::Loading => Some((3, "loading")),
        _ => None,
    }
}
