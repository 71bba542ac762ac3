//! Bakes a column of regions, or a few stacks of one region.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use super::field::Field;
use super::solids::Solids;
use super::{Fit, Layout, Window};
use crate::base::space::{CHUNK_SIDE, Direction, Place, REGION_SIDE, RegionKey, SHORT_DIRECTIONS};
use crate::level::terrain::{Area, Material, Patch, Terrain};
use crate::navigation::graph::{
    APRON, MAX_FLOORS, Region, Sheets, Slot, Stack, StackBuilder, StackIndex, Volume,
};
use crate::{Error, Result};

/// Columns of regions in one bake: a level 500,000 cells square.
const MAX_REGION_COLUMNS: u64 = 1 << 20;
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
        plan.retain(|&[x, z], part| part.clipped(own_columns(RegionKey::new(x, 0, z))).is_some());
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
        let fields = self.fields(window)?;
        for y in self.layers(&fields, RegionKey::new(x, 0, z), window) {
            baked(self.extract(RegionKey::new(x, y, z), &fields, window)?)?;
        }
        Ok(())
    }

    /// Bakes one region, which may turn out empty. `window` is as for a column, if it is known.
    pub(crate) fn bake_region(&self, key: RegionKey, window: Option<Window>) -> Result<Region> {
        let window = window.unwrap_or_else(|| stored_columns(key));
        self.extract(key, &self.fields(window)?, window)
    }

    /// The regions of a column that have a walkable top in them, which takes no baking. That is
    /// every region with a node, and seldom another.
    pub(crate) fn possible_regions(
        &self,
        [x, z]: [i32; 2],
        window: Window,
    ) -> Result<BTreeSet<RegionKey>> {
        let (mut keys, mut patch, mut known) = (BTreeSet::new(), Patch::default(), 0..0);
        let own = window.clipped(own_columns(RegionKey::new(x, 0, z)));
        for key in own.iter().flat_map(|&own| self.layout.voxels_under(own).patches()) {
            patch.clear();
            self.terrain.read(key, &mut patch)?;
            patch.validate(key, &self.layout.terrain)?;
            for span in patch.spans() {
                let material = self.layout.terrain.palette().material(span.material);
                if !known.contains(&span.top) && material.is_some_and(Material::is_walkable) {
                    let y = self.layout.grid.region_of(Place::new(0, span.top, 0)).y;
                    known = self.layout.grid.region_floors(y);
                    keys.insert(RegionKey { x, y, z });
                }
            }
        }
        Ok(keys)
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
        for ((graph, field), fit) in
            region.bodies.iter_mut().zip(&self.fields(window)?).zip(&self.layout.fits)
        {
            let mut band = Band::new(self.layout, fit, key, field, window)?;
            for index in StackIndex::touching(key, volume) {
                let (old, new) = (&mut graph.stacks[index.get()], band.stack(index)?);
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

    fn fields(&self, window: Window) -> Result<Vec<Field>> {
        let solids = Solids::sample(self.terrain, self.layout, window.grown(self.layout.margin()))?;
        let lattice = self.layout.grid.lattice;
        Ok(self.layout.fits.iter().map(|fit| Field::new(&solids, lattice, fit, window)).collect())
    }

    /// The `y` of each region of a column that has a node of its own.
    fn layers(&self, fields: &[Field], key: RegionKey, window: Window) -> BTreeSet<i32> {
        let mut layers = BTreeSet::new();
        let mut known = 0..0;
        for column in window.clipped(own_columns(key)).iter().flat_map(|own| own.volume().columns())
        {
            for stand in fields.iter().flat_map(|field| &field.stands[field.column(column)]) {
                if !known.contains(&stand.floor) {
                    let y = self.layout.grid.region_of(column.at(stand.floor)).y;
                    known = self.layout.grid.region_floors(y);
                    layers.insert(y);
                }
            }
        }
        layers
    }

    fn extract(&self, key: RegionKey, fields: &[Field], window: Window) -> Result<Region> {
        let mut region = Region::empty(key, self.layout.grid, fields.len());
        for ((graph, field), fit) in region.bodies.iter_mut().zip(fields).zip(&self.layout.fits) {
            let mut band = Band::new(self.layout, fit, key, field, window)?;
            for index in StackIndex::touching(key, window.volume()) {
                graph.stacks[index.get()] = band.stack(index)?.map(Arc::new);
            }
        }
        Ok(region)
    }
}

fn own_columns(key: RegionKey) -> Window {
    Window::square(key.origin(), REGION_SIDE)
}

fn stored_columns(key: RegionKey) -> Window {
    own_columns(key).grown(APRON)
}

/// The stands of a field that one region stores, as nodes or ghosts.
struct Band<'a> {
    layout: &'a Layout,
    key: RegionKey,
    field: &'a Field,
    /// Each stand's sheet.
    sheets: Vec<u8>,
    builder: StackBuilder,
}

impl<'a> Band<'a> {
    fn new(
        layout: &'a Layout,
        fit: &Fit,
        key: RegionKey,
        field: &'a Field,
        window: Window,
    ) -> Result<Self> {
        let own = layout.grid.region_floors(key.y);
        let stored = own.start - fit.reach()..own.end + fit.reach();
        let mut sheets = vec![NOT_STORED; field.stands.len()];
        for column in window.volume().columns() {
            let kept = field.column(column).filter(|&i| stored.contains(&field.stands[i].floor));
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
        Ok(Self { layout, key, field, sheets, builder: StackBuilder::default() })
    }

    fn stack(&mut self, index: StackIndex) -> Result<Option<Stack>> {
        let own_floors = self.layout.grid.region_floors(self.key.y);
        let (all_exits, inner) = (self.layout.grid.lattice.all_exits(), index.is_inner());
        let columns = Window::square(index.origin(self.key), CHUNK_SIDE).volume().columns();
        for (cell, column) in (0..=u8::MAX).zip(columns) {
            for from in self.field.column(column).filter(|&i| self.sheets[i] != NOT_STORED) {
                let stand = self.field.stands[from];
                let ghost = !inner || !own_floors.contains(&stand.floor);
                let (mut exits, mut sheets) = (0, Sheets::default());
                // Ghosts are there to show which border nodes join, and short steps show that.
                for direction in
                    Direction::each(all_exits & if ghost { SHORT_DIRECTIONS } else { !0 })
                {
                    let sheet =
                        self.field.step(from, direction).map_or(NOT_STORED, |to| self.sheets[to]);
                    if sheet != NOT_STORED {
                        exits |= direction.bit();
                        sheets[direction.index()] = sheet;
                    }
                }
                self.builder.push(Slot::new(cell, stand.floor, stand.kind, exits, ghost), sheets);
            }
        }
        self.builder.finish().map_err(|error| error.within(self.key))
    }
}
