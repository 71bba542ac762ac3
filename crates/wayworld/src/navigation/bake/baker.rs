//! Bakes a column of regions, or a few stacks of one region.
//!
//! The open spans of a column of regions are found once, at every height, and each region then
//! takes those within its own heights. A region also stores *ghosts*: copies of the nodes just
//! outside it, in its *apron*. So a region is the same whether it is baked alone or with its
//! neighbours.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use super::open_spans::OpenSpans;
use super::solids::{Solids, read_checked};
use super::{Layout, Window};
use crate::base::space::{CHUNK_SIDE, Direction, Grid, REGION_SIDE, RegionKey, SHORT_DIRECTIONS};
use crate::level::terrain::{Area, MemoryGuard, Patch, Terrain};
use crate::navigation::graph::{APRON, MAX_FLOORS, Region, Sheets, Slot, Stack, StackBuilder};
use crate::navigation::graph::{StackIndex, Volume};
use crate::{Error, Result};

/// Columns of regions in one bake: a level 500,000 cells square.
const MAX_REGION_COLUMNS: u64 = 1 << 20;
/// About the most that a node takes beyond its stack, while its region's search tables are built
/// and its file is written.
const WORKING_BYTES_PER_NODE: usize = 48;
/// The sheet of an open span that is not in the region.
const NOT_STORED: u8 = u8::MAX;

pub(crate) struct Baker<'a> {
    pub terrain: &'a dyn Terrain,
    pub layout: &'a Layout,
}

impl Baker<'_> {
    /// Each column of regions that `areas` reach, as `[x, z]`, with the part of it to bake.
    pub(crate) fn plan(&self, areas: &[Area]) -> Result<BTreeMap<[i32; 2], Window>> {
        let mut plan = BTreeMap::<[i32; 2], Window>::new();
        let too_large =
            || Error::limit(format!("a level has at most {MAX_REGION_COLUMNS} columns of regions"));
        for area in areas {
            let window = self.layout.columns_over(area.checked()?)?;
            let reach = window.grown(APRON).volume();
            let [min, max] = [reach.min(), reach.max()].map(|p| self.layout.grid.region_of(p));
            if (max.x - min.x + 1) as u64 * (max.z - min.z + 1) as u64 > MAX_REGION_COLUMNS {
                return Err(too_large());
            }
            for key in reach.regions(&self.layout.grid) {
                let Some(part) = window.clipped(stored_columns(key)) else { continue };
                plan.entry([key.x, key.z]).and_modify(|w| *w = w.union(part)).or_insert(part);
            }
            if plan.len() as u64 > MAX_REGION_COLUMNS {
                return Err(too_large());
            }
        }
        plan.retain(|&xz, part| part.clipped(own_columns(xz)).is_some());
        Ok(plan)
    }

    /// Bakes every region of a column that has a node, from the bottom up. All of the level that
    /// lies in the column or its apron must be inside `window`.
    pub(crate) fn bake_column(
        &self,
        [x, z]: [i32; 2],
        window: Window,
        mut baked: impl FnMut(Region) -> Result<()>,
    ) -> Result<()> {
        let open_by_body = self.open_spans(window)?;
        let own = window.clipped(own_columns([x, z]));
        let spans = own.iter().flat_map(|own| own.volume().columns()).flat_map(|column| {
            open_by_body.iter().flat_map(move |open| &open.spans[open.column(column)])
        });
        for y in self.layout.grid.layers_of(spans.map(|span| span.floor)) {
            baked(self.extract(RegionKey::new(x, y, z), &open_by_body)?)?;
        }
        Ok(())
    }

    /// Bakes one region, which may turn out empty. `window` is as for a column, if it is known.
    pub(crate) fn bake_region(&self, key: RegionKey, window: Option<Window>) -> Result<Region> {
        self.extract(key, &self.open_spans(window.unwrap_or_else(|| stored_columns(key)))?)
    }

    /// The `y` of the regions of a column that have a walkable top in them, which takes no baking.
    /// That is every region with a node, and seldom another.
    pub(crate) fn possible_layers(&self, xz: [i32; 2], window: Window) -> Result<BTreeSet<i32>> {
        let (mut layers, mut patch) = (BTreeSet::new(), Patch::default());
        let own = window.clipped(own_columns(xz));
        for key in own.iter().flat_map(|&own| self.layout.voxels_under(own).patches()) {
            read_checked(self.terrain, key, &mut patch)?;
            let floors = patch.spans().iter().filter(|span| self.layout.is_walkable(span));
            layers.extend(self.layout.grid.layers_of(floors.map(|span| span.top)));
        }
        Ok(layers)
    }

    /// Bakes again the stacks of a region that hold any column of `volume`, and gives those that
    /// came out different. The others are replaced too: their exits may end on other floors now,
    /// so they can't share words with a graph from before.
    pub(crate) fn rebake(&self, region: &mut Region, volume: Volume) -> Result<Vec<StackIndex>> {
        let key = region.key;
        let windows = StackIndex::touching(key, volume)
            .map(|stack| Window::square(stack.origin(key), CHUNK_SIDE));
        let needed = windows.reduce(Window::union).map(|window| window.grown(APRON));
        let mut changed = Vec::new();
        let Some(window) = needed.and_then(|window| window.clipped(stored_columns(key))) else {
            return Ok(changed);
        };
        for (graph, open) in region.bodies.iter_mut().zip(&self.open_spans(window)?) {
            let mut slice = RegionSlice::new(self.layout.grid, key, open)?;
            for index in StackIndex::touching(key, volume) {
                let (old, new) = (&mut graph.stacks[index.get()], slice.stack(index)?);
                let is_same = match (&old, &new) {
                    (Some(old), Some(new)) => old.same_nodes(new),
                    (old, new) => old.is_none() && new.is_none(),
                };
                changed.extend((!is_same).then_some(index));
                *old = new.map(Arc::new);
            }
        }
        Ok(changed)
    }

    /// The open spans of each body.
    fn open_spans(&self, window: Window) -> Result<Vec<OpenSpans>> {
        let (mut memory, lattice) = (MemoryGuard::default(), self.layout.grid.lattice);
        let with_margin = window.grown(self.layout.margin());
        let solids = Solids::sample(self.terrain, self.layout, with_margin, &mut memory)?;
        let of_body = |&fit| OpenSpans::new(&solids, lattice, fit, window, &mut memory);
        self.layout.fits.iter().map(of_body).collect()
    }

    /// Makes a region of the open spans within its heights.
    fn extract(&self, key: RegionKey, open_by_body: &[OpenSpans]) -> Result<Region> {
        let mut region = Region::empty(key, self.layout.grid, open_by_body.len());
        let (mut memory, mut nodes) = (MemoryGuard::default(), 0);
        for (graph, open) in region.bodies.iter_mut().zip(open_by_body) {
            let mut slice = RegionSlice::new(self.layout.grid, key, open)?;
            for index in StackIndex::touching(key, open.window.volume()) {
                if let Some(stack) = slice.stack(index)? {
                    memory.claim(stack.bytes()).map_err(|error| error.within(key))?;
                    nodes += stack.slots.len();
                    graph.stacks[index.get()] = Some(Arc::new(stack));
                }
            }
        }
        memory.claim(nodes * WORKING_BYTES_PER_NODE).map_err(|error| error.within(key))?;
        Ok(region)
    }
}

fn own_columns([x, z]: [i32; 2]) -> Window {
    Window::square(RegionKey::new(x, 0, z).origin(), REGION_SIDE)
}

/// A region's own columns and its apron.
fn stored_columns(key: RegionKey) -> Window {
    own_columns([key.x, key.z]).grown(APRON)
}

/// The open spans that one region stores, as nodes or ghosts.
struct RegionSlice<'a> {
    grid: Grid,
    key: RegionKey,
    open: &'a OpenSpans,
    /// Each open span's sheet: its position among those that its column stores, from the top.
    sheets: Vec<u8>,
    builder: StackBuilder,
}

impl<'a> RegionSlice<'a> {
    fn new(grid: Grid, key: RegionKey, open: &'a OpenSpans) -> Result<Self> {
        let own = grid.region_floors(key.y);
        let stored = own.start - open.fit.reach()..own.end + open.fit.reach();
        let mut sheets = vec![NOT_STORED; open.spans.len()];
        for column in open.window.volume().columns() {
            let kept = open.column(column).filter(|&i| stored.contains(&open.spans[i].floor));
            for (sheet, index) in kept.enumerate() {
                if sheet == MAX_FLOORS {
                    return Err(Error::limit(format!(
                        "column ({}, {}) has over {MAX_FLOORS} floors in one region; lower the chunk height",
                        column.x, column.z
                    )));
                }
                sheets[index] = sheet as u8;
            }
        }
        Ok(Self { grid, key, open, sheets, builder: StackBuilder::default() })
    }

    fn stack(&mut self, index: StackIndex) -> Result<Option<Stack>> {
        let own_floors = self.grid.region_floors(self.key.y);
        let (all_exits, inner) = (self.grid.lattice.all_exits(), index.is_inner());
        let columns = Window::square(index.origin(self.key), CHUNK_SIDE).volume().columns();
        for (cell, column) in (0..=u8::MAX).zip(columns) {
            for from in self.open.column(column).filter(|&i| self.sheets[i] != NOT_STORED) {
                let span = self.open.spans[from];
                let ghost = !inner || !own_floors.contains(&span.floor);
                let (mut exits, mut sheets) = (0, Sheets::default());
                // Ghosts are there to show which border nodes join, and short steps show that.
                let directions = if ghost { all_exits & SHORT_DIRECTIONS } else { all_exits };
                for direction in Direction::each(directions) {
                    let to = self.open.step(from, direction);
                    let sheet = to.map_or(NOT_STORED, |to| self.sheets[to]);
                    if sheet != NOT_STORED {
                        exits |= direction.bit();
                        sheets[direction.index()] = sheet;
                    }
                }
                self.builder.push(Slot::new(cell, span.floor, span.kind, exits, ghost), sheets);
            }
        }
        self.builder.finish().map_err(|error| error.within(self.key))
    }
}
