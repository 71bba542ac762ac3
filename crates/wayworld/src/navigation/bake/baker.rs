//! Bakes a column of regions, or a few stacks of one region.
//!
//! The open spans of a column of regions are found once, at every height, and each region then
//! takes those within its own heights. A region also stores *ghosts*: copies of the nodes just
//! outside it, in its *apron*. So a region is the same whether it is baked alone or with its
//! neighbours.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;

use super::matter::Matter;
use super::nodes::{Nodes, base_window};
use super::solids::read_checked;
use super::{Layout, Window};
use crate::base::job::{Meter, UNMETERED, at_once};
use crate::base::space::{CHUNK_SIDE, Grid, REGION_SIDE, RegionKey, SHORT_DIRECTIONS};
use crate::level::terrain::{Area, MemoryGuard, Patch, Terrain};
use crate::navigation::graph::{APRON, MAX_FLOORS, Region, Sheets, Slot, Stack, StackBuilder};
use crate::navigation::graph::{Room, StackIndex, StairTop, Volume};
use crate::{Error, Result};

/// The most columns of regions in one bake: enough for a level 500,000 cells square.
const MAX_REGION_COLUMNS: u64 = 1 << 20;
/// Estimated peak bytes for each node, on top of its stack, while its region's search tables are
/// built and its file is written.
const WORKING_BYTES_PER_NODE: usize = 48;
/// A single region of a mesh is baked in bands of this many rows, about a quarter of the region.
/// That keeps the working memory of a load near 6 MB.
const BAND_ROWS: i32 = 9 * CHUNK_SIDE;
/// A time-sliced bake works in squares this many columns wide, and can pause after each.
const SLICE_SIDE: i32 = 2 * CHUNK_SIDE;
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
            let window = self.layout.columns_over(area.checked()?)?.grown(self.layout.spill());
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
        let nodes_by_body = self.nodes(window)?;
        let own = window.clipped(own_columns([x, z]));
        let floors = own.iter().flat_map(|own| own.volume().columns()).flat_map(|column| {
            nodes_by_body.iter().flat_map(move |nodes| {
                let spans =
                    nodes.open.column(column).filter(|&span| nodes.room(span) != Room::NONE);
                spans.map(|span| nodes.open.spans[span].floor)
            })
        });
        for y in self.layout.grid.layers_of(floors) {
            let mut region = self.empty_region(RegionKey::new(x, y, z));
            self.extract(&mut region, window, &nodes_by_body, window, &mut MemoryGuard::default())?;
            baked(region)?;
        }
        Ok(())
    }

    /// Bakes one region, which may turn out empty. `window` bounds the level as in `bake_column`;
    /// with `None`, the whole region and its apron are read.
    pub(crate) async fn bake_region(
        &self,
        key: RegionKey,
        window: Option<Window>,
        meter: &Meter,
    ) -> Result<Region> {
        let (window, whole) = (window.unwrap_or_else(|| stored_columns(key)), 2 * REGION_SIDE);
        let rows = if self.layout.terrain.is_mesh() { BAND_ROWS } else { whole };
        let side = if meter.is_sliced() { SLICE_SIDE } else { whole };
        let with_apron = |part: Window| part.grown(APRON).clipped(window).unwrap_or(window);
        let mut region = self.empty_region(key);
        for band in window.tiles(whole, rows) {
            let mut memory = MemoryGuard::default();
            let matter = self.matter(with_apron(band), &mut memory, meter).await?;
            for part in band.tiles(side, side) {
                let nodes = self.nodes_on(&matter, with_apron(part), &mut memory)?;
                self.extract(&mut region, part, &nodes, with_apron(part), &mut memory)?;
                meter.spend(nodes.iter().map(Nodes::work).sum()).await;
            }
        }
        Ok(region)
    }

    /// The `y` of each region of a column that contains a walkable surface, found without baking.
    /// This includes every region with a node, and seldom any other.
    pub(crate) fn possible_layers(&self, xz: [i32; 2], window: Window) -> Result<BTreeSet<i32>> {
        let (mut layers, mut patch) = (BTreeSet::new(), Patch::default());
        let own = window.clipped(own_columns(xz)).map(|own| own.grown(self.layout.spill()));
        for key in own.iter().flat_map(|&own| self.layout.voxels_under(own).patches()) {
            read_checked(self.terrain, key, &mut patch)?;
            let floors = patch.spans().iter().flat_map(|span| self.layout.floors_on(span));
            layers.extend(self.layout.grid.layers_of(floors));
        }
        Ok(layers)
    }

    /// Rebakes the stacks of a region that hold any column of `volume`, and returns those that
    /// changed. Unchanged stacks are replaced too: their exits may now end on other floors, so they
    /// can't share node flags with an older copy of the graph.
    pub(crate) fn rebake(&self, region: &mut Region, volume: Volume) -> Result<Vec<StackIndex>> {
        let key = region.key;
        let windows = StackIndex::touching(key, volume)
            .map(|stack| Window::square(stack.origin(key), CHUNK_SIDE));
        let needed = windows.reduce(Window::union).map(|window| window.grown(APRON));
        let mut changed = Vec::new();
        let Some(window) = needed.and_then(|window| window.clipped(stored_columns(key))) else {
            return Ok(changed);
        };
        for (graph, nodes) in region.bodies.iter_mut().zip(&self.nodes(window)?) {
            let mut slice = RegionSlice::new(self.layout.grid, key, nodes, window)?;
            for index in StackIndex::touching(key, volume) {
                let (old, new) = (graph.stacks.get(index), slice.stack(index)?);
                let is_same = match (&old, &new) {
                    (Some(old), Some(new)) => old.same_nodes(new),
                    (old, new) => old.is_none() && new.is_none(),
                };
                changed.extend((!is_same).then_some(index));
                graph.stacks.set(index, new);
            }
        }
        Ok(changed)
    }

    /// Bakes the nodes of each body, with enough margin that they are correct throughout `window`.
    fn nodes(&self, window: Window) -> Result<Vec<Nodes>> {
        let mut memory = MemoryGuard::default();
        let matter = at_once(self.matter(window, &mut memory, &UNMETERED))?;
        self.nodes_on(&matter, window, &mut memory)
    }

    /// Reads all the geometry that can affect the nodes of `window`.
    async fn matter(
        &self,
        window: Window,
        memory: &mut MemoryGuard,
        meter: &Meter,
    ) -> Result<Matter> {
        let base = base_window(self.layout, window.grown(self.layout.margin()));
        Matter::sample(self.terrain, self.layout, base, memory, meter).await
    }

    fn nodes_on(
        &self,
        matter: &Matter,
        window: Window,
        memory: &mut MemoryGuard,
    ) -> Result<Vec<Nodes>> {
        let (layout, window) = (self.layout, window.grown(self.layout.margin()));
        (0..layout.fits.len())
            .map(|body| Nodes::new(matter, layout, body, window, memory))
            .collect()
    }

    fn empty_region(&self, key: RegionKey) -> Region {
        Region::empty(key, self.layout.grid, self.layout.fits.len())
    }

    /// Fills the stacks of a region that hold `part`, from the nodes of a `window` around that.
    fn extract(
        &self,
        region: &mut Region,
        part: Window,
        nodes_by_body: &[Nodes],
        window: Window,
        memory: &mut MemoryGuard,
    ) -> Result<()> {
        let (key, mut nodes) = (region.key, 0);
        for (graph, of_body) in region.bodies.iter_mut().zip(nodes_by_body) {
            let mut slice = RegionSlice::new(self.layout.grid, key, of_body, window)?;
            for index in StackIndex::touching(key, part.volume()) {
                if let Some(stack) = slice.stack(index)? {
                    memory.claim(stack.bytes()).map_err(|error| error.within(key))?;
                    nodes += stack.slots.len();
                    graph.stacks.set(index, Some(stack));
                }
            }
        }
        memory.claim(nodes * WORKING_BYTES_PER_NODE).map_err(|error| error.within(key))
    }
}

fn own_columns([x, z]: [i32; 2]) -> Window {
    Window::square(RegionKey::new(x, 0, z).origin(), REGION_SIDE)
}

/// A region's own columns and its apron.
pub(crate) fn stored_columns(key: RegionKey) -> Window {
    own_columns([key.x, key.z]).grown(APRON)
}

/// The part of a baked window that one region stores, as nodes or ghosts.
struct RegionSlice<'a> {
    grid: Grid,
    key: RegionKey,
    nodes: &'a Nodes,
    window: Window,
    /// The heights of the floors that are stored, including ghosts above and below the region.
    heights: Range<i32>,
    /// Each open span's sheet: its position among those that its column stores, from the top.
    sheets: Vec<u8>,
    builder: StackBuilder,
}

impl<'a> RegionSlice<'a> {
    fn new(grid: Grid, key: RegionKey, nodes: &'a Nodes, window: Window) -> Result<Self> {
        let (own, open) = (grid.region_floors(key.y), &nodes.open);
        let heights = own.start - open.fit.reach()..own.end + open.fit.reach();
        let mut sheets = vec![NOT_STORED; open.spans.len()];
        let is_stored =
            |&i: &usize| heights.contains(&open.spans[i].floor) && nodes.room(i) != Room::NONE;
        for column in window.volume().columns() {
            for (sheet, index) in open.column(column).filter(is_stored).enumerate() {
                if sheet == MAX_FLOORS {
                    return Err(Error::limit(format!(
                        "column ({}, {}) has over {MAX_FLOORS} floors in one region; lower the chunk height",
                        column.x, column.z
                    )));
                }
                sheets[index] = sheet as u8;
            }
        }
        Ok(Self { grid, key, nodes, window, heights, sheets, builder: StackBuilder::default() })
    }

    fn stack(&mut self, index: StackIndex) -> Result<Option<Stack>> {
        let own_floors = self.grid.region_floors(self.key.y);
        let (all_exits, inner) = (self.grid.lattice.all_exits(), index.is_inner());
        let (square, open) = (Window::square(index.origin(self.key), CHUNK_SIDE), &self.nodes.open);
        let walls = square.clipped(self.window).into_iter().flat_map(|part| self.nodes.walls(part));
        self.builder.walls.extend(walls.filter(|wall| inner && self.heights.contains(&wall.floor)));
        let links = square.clipped(self.window).into_iter().flat_map(|part| self.nodes.links(part));
        self.builder.links.extend(links.filter(|link| inner && own_floors.contains(&link.floor)));
        for (cell, column) in (0..=u8::MAX).zip(square.volume().columns()) {
            for from in open.column(column).filter(|&i| self.sheets[i] != NOT_STORED) {
                let span = open.spans[from];
                let ghost = !inner || !own_floors.contains(&span.floor);
                let (mut exits, mut sheets) = (0, Sheets::default());
                // Ghosts only need to show which border nodes connect, so short steps are enough.
                let directions = if ghost || open.fit.is_four_way {
                    all_exits & SHORT_DIRECTIONS
                } else {
                    all_exits
                };
                open.each_step(from, |direction, to| {
                    if self.sheets[to] != NOT_STORED && directions & direction.bit() != 0 {
                        exits |= direction.bit();
                        sheets[direction.index()] = self.sheets[to];
                    }
                });
                if let Some(&ways_down) = self.nodes.stairs.get(&from) {
                    self.builder.stairs.push(StairTop { cell, floor: span.floor, ways_down });
                }
                let slot = Slot::new(cell, span.floor, span.kind, exits, ghost);
                self.builder.push(
                    slot.with_passing(self.nodes.is_passing(from)),
                    sheets,
                    self.nodes.room(from),
                );
            }
        }
        self.builder.finish().map_err(|error| error.within(self.key))
    }
}
