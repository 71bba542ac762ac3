//! The solid spans over each column of the base grid, as in Recast's heightfield.
//!
//! A column takes in all that touches it, so no wall is lost however thin it is. Solids that overlap
//! or touch are merged, which leaves air between any two. Where the grid's columns are not the
//! level's own, a mesh is rasterised again from its faces, so that walls don't grow twice.

use std::collections::VecDeque;
use std::sync::Arc;

use super::layout::SLIVER;
use super::panels::Panels;
use super::stairs::Stairs;
use super::{Layout, Window};
use crate::Result;
use crate::base::job::Meter;
use crate::base::space::Column;
use crate::base::space::rounding::floor;
use crate::level::terrain::{Area, Faces, MemoryGuard, PATCH_SIDE, Patch, PatchKey, Span};
use crate::level::terrain::{Terrain, TerrainKind, column_index, draw_faces};

/// The slope of a top that nobody stands on.
pub(super) const UNWALKABLE: u8 = u8::MAX;
const PATCH_COLUMNS: usize = (PATCH_SIDE * PATCH_SIDE) as usize;
/// How many of the level's patches to cache, since neighbouring patches of the base grid overlap
/// the same ones.
const CACHED_PATCHES: usize = 8;
/// A mesh's patches are slow to read, so enough are kept for the next row of a region too.
const CACHED_MESH_PATCHES: usize = 64;

/// The work charged for each solid and each face that is read from a level.
const SOLID_WORK: usize = 2;
const FACE_WORK: usize = 16;

/// Solid from `bottom` up to `top`, with air on both ends.
#[derive(Clone, Copy, Debug)]
pub(super) struct Solid {
    pub bottom: i32,
    pub top: i32,
    pub kind: TerrainKind,
    pub slope: u8,
}

/// The grid is stored in patches of 16×16 columns, as levels are.
pub(super) struct Solids {
    /// In patches.
    pub patches: Window,
    /// Where each column's solids start, patch by patch, and one more for the end.
    starts: Vec<u32>,
    /// In each column from the bottom up.
    solids: Vec<Solid>,
    /// The mesh faces of each patch, kept only if some body has a radius or jumps gaps. Their
    /// corners are in the level's units.
    faces: Arc<Vec<Faces>>,
    /// Empty unless the grid's columns are the level's own. On any other grid a panel is a solid.
    pub panels: Panels,
    /// Like `panels`, empty unless the grid's columns are the level's own. On any other grid a
    /// stair fills the columns that its quarters touch.
    pub stairs: Stairs,
}

impl Solids {
    pub(super) async fn sample(
        terrain: &dyn Terrain,
        layout: &Layout,
        window: Window,
        memory: &mut MemoryGuard,
        meter: &Meter,
    ) -> Result<Self> {
        let [min, max] = [window.min, window.max].map(patch_of);
        let patches = Window { min, max };
        let (solids, faces, panels, stairs) = Default::default();
        let mut all = Self { patches, starts: vec![0], solids, faces, panels, stairs };
        let palette = layout.terrain.palette();
        let has_panels = palette.materials().any(|(_, it)| it.panels().contains(&true));
        let (mut patch, has_stairs) = (Patch::default(), palette.has_stairs());
        let mut regridder = Regridder { has_stairs, ..Regridder::default() };
        let keeps_faces = layout.fits.iter().any(|fit| fit.radius > 0.0 || fit.jump > 0.0);
        for (done, Column { x, z }) in patches.volume().columns().enumerate() {
            memory.set_progress(done + 1, patches.len());
            let (key, solids_before) = (PatchKey { x, z }, all.solids.len());
            if layout.base_scale == 1.0 {
                read_checked(terrain, key, &mut patch)?;
            } else {
                regridder.read(terrain, layout, key, window, &mut patch)?;
            }
            for (index, column) in key.columns().enumerate() {
                if window.index(column.into()).is_none() {
                    all.starts.push(all.solids.len() as u32);
                    continue;
                }
                let (spans, start) = (patch.nth_column(index), all.solids.len());
                let merged = regridder.columns.get(index).map_or(&[][..], Vec::as_slice);
                memory.reserve(&mut all.solids, spans.len() + merged.len())?;
                all.solids.extend_from_slice(merged);
                if merged.is_empty() {
                    add_spans(&mut all.solids, start, spans, layout);
                }
                if has_panels {
                    all.panels.add(column.into(), spans, palette);
                }
                if has_stairs {
                    all.stairs.add(column.into(), spans, palette);
                }
                all.starts.push(all.solids.len() as u32);
            }
            let (solids, faces) = (all.solids.len() - solids_before, patch.faces.list.len());
            meter.spend(PATCH_COLUMNS + solids * SOLID_WORK + faces * FACE_WORK).await;
            if keeps_faces {
                memory.claim(size_of_val(patch.faces.list.as_slice()))?;
                Arc::make_mut(&mut all.faces).push(std::mem::take(&mut patch.faces));
            }
        }
        Ok(all)
    }

    /// Merges `other`, which covers the same window, into a copy of these solids. `add` gets the
    /// output so far, the index at which the current column starts, and one solid of `other`.
    pub(super) fn joined_with(
        &self,
        other: &Self,
        memory: &mut MemoryGuard,
        add: impl Fn(&mut Vec<Solid>, usize, Solid),
    ) -> Result<Self> {
        let (mut starts, mut solids) = (vec![0], Vec::new());
        memory.reserve(&mut starts, self.starts.len())?;
        memory.reserve(&mut solids, self.solids.len() + other.solids.len())?;
        for (own, others) in self.starts.windows(2).zip(other.starts.windows(2)) {
            let start = solids.len();
            solids.extend_from_slice(&self.solids[own[0] as usize..own[1] as usize]);
            for &solid in &other.solids[others[0] as usize..others[1] as usize] {
                add(&mut solids, start, solid);
            }
            starts.push(solids.len() as u32);
        }
        let (faces, panels) = (Arc::clone(&self.faces), self.panels.clone());
        Ok(Self {
            patches: self.patches,
            starts,
            solids,
            faces,
            panels,
            stairs: self.stairs.clone(),
        })
    }

    pub(super) fn is_empty(&self) -> bool {
        self.solids.is_empty()
    }

    #[inline]
    pub(super) fn column(&self, column: Column) -> &[Solid] {
        let Some(patch) = self.patches.index(patch_of(column)) else { return &[] };
        let index = patch * PATCH_COLUMNS + column_index(column.x, column.z);
        &self.solids[self.starts[index] as usize..self.starts[index + 1] as usize]
    }

    /// The faces of the patch that holds a column.
    pub(super) fn faces(&self, column: Column) -> Option<&Faces> {
        self.faces.get(self.patches.index(patch_of(column))?)
    }
}

/// The patch that holds a column, as a column of the grid of patches.
#[inline]
pub(super) fn patch_of(column: Column) -> Column {
    Column::new(column.x >> PATCH_SIDE.ilog2(), column.z >> PATCH_SIDE.ilog2())
}

/// Adds spans to the column that fills `solids` from `start` on.
#[inline]
fn add_spans<'a>(
    solids: &mut Vec<Solid>,
    start: usize,
    spans: impl IntoIterator<Item = &'a Span>,
    layout: &Layout,
) {
    for span in spans {
        let material = layout.terrain.palette().material(span.material);
        if let Some(material) = material.filter(|material| material.is_solid()) {
            let slope = if material.is_walkable() { span.slope.min(90) } else { UNWALKABLE };
            let (bottom, top, kind) = (span.bottom, span.top, material.kind());
            add_solid(solids, start, Solid { bottom, top, kind, slope });
        }
    }
}

/// Whether a column of the grid overlaps a quarter of a voxel column that a span fills.
fn touches_quarters(span: &Span, layout: &Layout, own: Column, voxel: [i32; 2]) -> bool {
    let overlaps = |quarter: usize, axis: usize| {
        let start = f64::from([own.x, own.z][axis]) * layout.base_scale;
        let half = f64::from(voxel[axis]) + (quarter >> axis & 1) as f64 / 2.0;
        start + SLIVER < half + 0.5 && half < start + layout.base_scale - SLIVER
    };
    let material = layout.terrain.palette().material(span.material);
    material.filter(|it| !it.fills_column()).is_none_or(|material| {
        (0..4).any(|at| material.quarters()[at] && overlaps(at, 0) && overlaps(at, 1))
    })
}

/// Makes a wall of each panel of a voxel column that touches a column of the grid.
fn add_panels(
    solids: &mut Vec<Solid>,
    spans: &[Span],
    layout: &Layout,
    own: Column,
    voxel: [i32; 2],
) {
    let touches = |side: usize| {
        let (axis, far) = (side / 2, side as i32 % 2);
        let start = f64::from([own.x, own.z][axis]) * layout.base_scale;
        (start - SLIVER..start + layout.base_scale + SLIVER).contains(&f64::from(voxel[axis] + far))
    };
    for &Span { bottom, top, material, .. } in spans {
        let sides = layout.terrain.palette().material(material).map(|it| it.panels());
        if sides.is_some_and(|sides| (0..sides.len()).any(|side| sides[side] && touches(side))) {
            add_solid(
                solids,
                0,
                Solid { bottom, top, kind: TerrainKind::GROUND, slope: UNWALKABLE },
            );
        }
    }
}

/// Adds a solid to the column that starts at `start`, merging it with every solid that it touches.
/// Between tops of equal height the steeper wins, and then the greater terrain kind.
#[inline]
pub(super) fn add_solid(solids: &mut Vec<Solid>, start: usize, mut solid: Solid) {
    let first = start + solids[start..].iter().take_while(|s| s.top < solid.bottom).count();
    if first == solids.len() {
        return solids.push(solid);
    }
    let (mut end, rank) = (first, |solid: &Solid| (solid.top, solid.slope, solid.kind));
    while let Some(&other) = solids.get(end).filter(|other| other.bottom <= solid.top) {
        let on_top = std::cmp::max_by_key(solid, other, rank);
        solid = Solid { bottom: solid.bottom.min(other.bottom), ..on_top };
        end += 1;
    }
    if end == first + 1 {
        solids[first] = solid;
    } else {
        solids.splice(first..end, [solid]);
    }
}

/// Reads a level on a grid whose columns are not its voxels.
#[derive(Default)]
struct Regridder {
    /// For each column of the last patch read, the solids of the voxels that it touches. An entry
    /// is empty where the column was rasterized from faces instead.
    columns: Vec<Vec<Solid>>,
    cache: VecDeque<(PatchKey, Patch)>,
    has_stairs: bool,
}

impl Regridder {
    /// Reads those columns of the grid's patch at `key` that are in `window`.
    fn read(
        &mut self,
        terrain: &dyn Terrain,
        layout: &Layout,
        key: PatchKey,
        window: Window,
        patch: &mut Patch,
    ) -> Result<()> {
        let scale = layout.base_scale;
        let whole = Window::square(key.origin().into(), PATCH_SIDE);
        let wanted = whole.clipped(window).unwrap_or(whole);
        let voxels_under = |Window { min, max }| Area {
            min: [min.x, min.z].map(|v| floor(f64::from(v) * scale + SLIVER)),
            max: [max.x, max.z].map(|v| floor(f64::from(v + 1) * scale - SLIVER)),
        };
        let mut faces = Faces::default();
        self.columns.resize_with(PATCH_COLUMNS, Vec::new);
        self.columns.iter_mut().for_each(Vec::clear);
        let sources = || voxels_under(wanted).overlap(Area::ALL).patches();
        // Where faces describe every column, the spans are of no use.
        let mut is_drawn = layout.terrain.is_mesh();
        for source_key in sources() {
            is_drawn = is_drawn && cached(&mut self.cache, terrain, source_key)?.is_wholly_drawn();
        }
        for source_key in sources() {
            let source = cached(&mut self.cache, terrain, source_key)?;
            faces.list.extend_from_slice(&source.faces.list);
            for column in wanted.volume().columns().take_while(|_| !is_drawn) {
                let under = voxels_under(Window::square(column, 1));
                let Area { min, max } = under.overlap(Area::of_patch(source_key));
                let solids = &mut self.columns[column_index(column.x, column.z)];
                for [x, z] in (min[1]..=max[1]).flat_map(|z| (min[0]..=max[0]).map(move |x| [x, z]))
                {
                    let spans = source.column(x, z);
                    let is_met = |span: &&Span| {
                        !self.has_stairs || touches_quarters(span, layout, column, [x, z])
                    };
                    add_spans(solids, 0, spans.iter().filter(is_met), layout);
                    add_panels(solids, spans, layout, column, [x, z]);
                    if source.faces.is_edited([x, z])
                        || source.faces.list.is_empty() && !spans.is_empty()
                    {
                        faces.mark_edited([column.x, column.z]);
                    }
                }
            }
        }
        patch.clear();
        if !faces.list.is_empty() {
            self.rasterize(layout, key, faces, patch)?;
        }
        Ok(())
    }

    fn rasterize(
        &mut self,
        layout: &Layout,
        key: PatchKey,
        mut faces: Faces,
        patch: &mut Patch,
    ) -> Result<()> {
        let mut near = std::mem::take(&mut faces.list);
        near.sort_unstable();
        near.dedup();
        let kerb = layout.fits.iter().map(|fit| fit.climb).min().unwrap_or(0);
        let mut drawn = draw_faces(key, near, layout.base_scale, layout.terrain.palette(), kerb)?;
        faces.list = std::mem::take(&mut drawn.faces.list);
        for (index, column) in key.columns().enumerate() {
            if !faces.is_edited(column) {
                self.columns[index].clear();
                drawn.nth_column(index).iter().for_each(|&span| patch.push(span));
            }
            patch.end_column();
        }
        patch.faces = faces;
        Ok(())
    }
}

fn cached<'a>(
    cache: &'a mut VecDeque<(PatchKey, Patch)>,
    terrain: &dyn Terrain,
    key: PatchKey,
) -> Result<&'a Patch> {
    if let Some(index) = cache.iter().position(|(held, _)| *held == key) {
        return Ok(&cache[index].1);
    }
    let room = if terrain.info().is_mesh() { CACHED_MESH_PATCHES } else { CACHED_PATCHES };
    let oldest = (cache.len() == room).then(|| cache.pop_back()).flatten();
    let mut patch = oldest.map(|(_, patch)| patch).unwrap_or_default();
    read_checked(terrain, key, &mut patch)?;
    cache.push_front((key, patch));
    Ok(&cache[0].1)
}

/// Replaces `patch` with the level's at `key`, and checks it.
pub(crate) fn read_checked(terrain: &dyn Terrain, key: PatchKey, patch: &mut Patch) -> Result<()> {
    patch.clear();
    terrain.read(key, patch)?;
    patch.validate(key, terrain.info())
}
