//! Digging and building: voxel edits, kept as an overlay on the level.

use std::collections::BTreeSet;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use crate::base::space::hash::FastMap;
use crate::base::space::{CHUNK_SIDE, Column, REGION_CHUNKS, RegionKey};
use crate::level::terrain::{
    Area, Extent, MaterialId, Patch, PatchKey, Span, Terrain, TerrainInfo, TileMap,
};
use crate::navigation::bake::{Layout, Window};
use crate::navigation::graph::{APRON, Volume};
use crate::{Error, Result};

/// A change to the voxels of a world.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Edit {
    voxels: Volume,
    material: MaterialId,
    whole_tiles: bool,
}

impl Edit {
    /// Sets the voxels of the box between two corners, both included. A side is at most 4,096.
    pub fn fill(corner: [i32; 3], other: [i32; 3], material: MaterialId) -> Self {
        Self { voxels: Volume::new(corner, other), material, whole_tiles: false }
    }

    /// Empties the voxels of a box.
    pub fn dig(corner: [i32; 3], other: [i32; 3]) -> Self {
        Self::fill(corner, other, MaterialId::AIR)
    }

    /// Replaces a tile of a tile map: a walkable material opens it, and another solid walls it.
    pub fn tile(column: impl Into<Column>, material: MaterialId) -> Self {
        let column = column.into();
        Self {
            voxels: Volume::new(column.at(-1), column.at(TileMap::WALL_HEIGHT)),
            material,
            whole_tiles: true,
        }
    }

    /// The least and the greatest voxel that it may change.
    pub(crate) fn corners(&self) -> [[i32; 3]; 2] {
        [self.voxels.min(), self.voxels.max()].map(|corner| [corner.x, corner.y, corner.z])
    }

    fn area(&self) -> Area {
        let [min, max] = [self.voxels.min(), self.voxels.max()].map(|corner| [corner.x, corner.z]);
        Area { min, max }
    }

    /// The height steps that it clears, and the span that it puts in.
    fn spans(&self, info: &TerrainInfo) -> Result<(Span, Span)> {
        info.palette().check_material(self.material)?;
        if self.whole_tiles && !info.is_tiled() {
            return Err(Error::invalid("only a tile map has tiles; edit this level's voxels"));
        }
        let steps = |y: i32| y.saturating_mul(info.steps_per_voxel().into());
        let cleared =
            Span::new(steps(self.voxels.min().y), steps(self.voxels.max().y + 1), self.material);
        Volume::new([0, cleared.bottom(), 0], [0, cleared.top(), 0]).checked()?;
        Ok((
            cleared,
            if self.whole_tiles { TileMap::span(info.palette(), self.material) } else { cleared },
        ))
    }

    fn apply(&self, key: PatchKey, patch: &Patch, (cleared, added): (Span, Span)) -> Patch {
        let mut edited = Patch::default();
        for [x, z] in key.columns() {
            let spans = patch.column(x, z).iter().copied();
            if self.area().contains([x, z]) {
                let below = |span: Span| Span::new(span.bottom, cleared.bottom, span.material);
                spans.clone().for_each(|span| {
                    edited.push(if span.top <= cleared.bottom { span } else { below(span) })
                });
                edited.push(added);
                spans.for_each(|span| {
                    edited.push(Span { bottom: span.bottom.max(cleared.top), ..span })
                });
            } else {
                spans.for_each(|span| edited.push(span));
            }
            edited.end_column();
        }
        edited
    }
}

#[derive(Clone, Debug, Default)]
struct Overlay {
    patches: FastMap<PatchKey, Arc<Patch>>,
    /// The columns of chunks whose nodes may differ from the level's own, as `[x, z]`.
    chunks: BTreeSet<[i32; 2]>,
}

/// A level with its edits. A clone is a snapshot.
#[derive(Clone)]
pub(crate) struct EditedTerrain {
    base: Arc<dyn Terrain>,
    overlay: Arc<Overlay>,
    /// Unedited patches around recent edits, read ahead so that baking them again can't fail.
    around: FastMap<PatchKey, Arc<Patch>>,
}

impl EditedTerrain {
    /// Patches kept in `around` once the edits beside them are baked.
    const KEPT_AROUND: usize = 64;

    pub(crate) fn new(base: Arc<dyn Terrain>) -> Self {
        Self { base, overlay: Arc::default(), around: FastMap::default() }
    }

    /// Gives the places whose nodes or exits may change. After an error nothing has changed.
    pub(crate) fn apply(&mut self, edit: &Edit, layout: &Layout) -> Result<Volume> {
        let (window, spans) = (self.read_around(edit, layout)?, edit.spans(self.info())?);
        let tallest = layout.fits.iter().map(|fit| fit.height).max().unwrap_or(0);
        let changed = Volume::new(window.min.at(spans.0.bottom), window.max.at(spans.0.top));
        let mut edited = Vec::new();
        for key in edit.area().patches() {
            let patch = edit.apply(key, self.held(key).unwrap_or(&Patch::default()), spans);
            patch.validate(key, self.info())?;
            edited.push((key, Arc::new(patch)));
        }
        let overlay = Arc::make_mut(&mut self.overlay);
        overlay.patches.extend(edited);
        overlay.chunks.extend(changed.chunk_columns());
        Ok(changed.grown(0, tallest + 2 * layout.reach()))
    }

    /// Checks an edit, and reads all that applying it needs. Gives the columns that it bears on.
    pub(crate) fn read_around(&mut self, edit: &Edit, layout: &Layout) -> Result<Window> {
        edit.voxels.checked()?;
        edit.spans(self.info())?;
        let window = layout.columns_over(edit.area())?.grown(layout.margin() + APRON);
        for key in
            layout.voxels_under(whole_chunks(window).grown(APRON + layout.margin())).patches()
        {
            if self.held(key).is_none() {
                let mut patch = Patch::default();
                self.base.read(key, &mut patch)?;
                self.around.insert(key, Arc::new(patch));
            }
        }
        Ok(window)
    }

    /// Frees what was read ahead, unless it is little: the next edit is likely to be nearby.
    pub(crate) fn trim(&mut self) {
        if self.around.len() > Self::KEPT_AROUND {
            self.around = FastMap::default();
        }
    }

    /// The columns of chunks that edits bear on in a region and the ring around it.
    pub(crate) fn edited_chunks(&self, key: RegionKey) -> impl Iterator<Item = Volume> {
        let [x, z] = [key.x, key.z].map(|v| v * REGION_CHUNKS);
        let rows = (x - 1..=x + REGION_CHUNKS)
            .flat_map(move |x| self.overlay.chunks.range([x, z - 1]..=[x, z + REGION_CHUNKS]));
        rows.map(|&[x, z]| Column::new(x * CHUNK_SIDE, z * CHUNK_SIDE).at(0).into())
    }

    /// The regions in which the voxels that were read for an edit have a walkable top in `volume`.
    pub(crate) fn regions_with_floors(&self, volume: Volume, layout: &Layout) -> Vec<RegionKey> {
        let (grid, palette) = (&layout.grid, self.info().palette());
        let (min, max) = (grid.region_of(volume.min()), grid.region_of(volume.max()));
        let is_floor = |span: &&Span| {
            (volume.min().y..=volume.max().y).contains(&span.top)
                && palette.material(span.material).is_some_and(|m| m.is_walkable())
        };
        let mut found = Vec::new();
        for (x, z) in (min.x..=max.x).flat_map(|x| (min.z..=max.z).map(move |z| (x, z))) {
            let part = volume.clipped(Volume::of_region(grid, RegionKey { x, y: min.y, z }));
            let area = layout.voxels_under(part.unwrap_or(volume).into());
            let mut layers = BTreeSet::new();
            for (key, patch) in area.patches().filter_map(|key| Some((key, self.held(key)?))) {
                let columns = key.columns().filter(|&at| area.contains(at));
                let floors = columns.flat_map(|[x, z]| patch.column(x, z)).filter(is_floor);
                layers.extend(floors.map(|span| grid.region_of([0, span.top, 0].into()).y));
            }
            found.extend(layers.into_iter().map(|y| RegionKey { x, y, z }));
        }
        found
    }

    fn held(&self, key: PatchKey) -> Option<&Patch> {
        self.overlay.patches.get(&key).or_else(|| self.around.get(&key)).map(Arc::as_ref)
    }
}

fn whole_chunks(Window { min, max }: Window) -> Window {
    Window { min: Column::new(min.x & !15, min.z & !15), max: Column::new(max.x | 15, max.z | 15) }
}

impl Terrain for EditedTerrain {
    fn info(&self) -> &TerrainInfo {
        self.base.info()
    }

    fn extent(&self) -> Extent {
        let mut extent = self.base.extent();
        if let Extent::Areas(areas) = &mut extent {
            let keys: BTreeSet<_> = self.overlay.patches.keys().collect();
            areas.extend(keys.into_iter().filter_map(|key| {
                key.columns().map(|at| Area { min: at, max: at }).reduce(Area::union)
            }));
        }
        extent
    }

    fn read(&self, key: PatchKey, patch: &mut Patch) -> Result<()> {
        let Some(held) = self.held(key) else { return self.base.read(key, patch) };
        patch.copy_from(held);
        Ok(())
    }
}
