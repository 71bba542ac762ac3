//! The solid spans over each lattice column, as in Recast's heightfield.
//!
//! A cell takes in every voxel column that it touches, so no wall is lost however thin it is.
//! Solids that overlap or touch are merged, which leaves air between any two in a column.

use std::collections::BTreeMap;

use super::footprint::RowFootprint;
use super::{Layout, Window};
use crate::Result;
use crate::base::space::{Column, Lattice};
use crate::level::terrain::{Area, MemoryGuard, PATCH_SIDE, Patch, PatchKey, Span};
use crate::level::terrain::{Terrain, TerrainKind};

/// The slope of a top that nobody stands on.
const UNWALKABLE: u8 = u8::MAX;

/// Solid from `bottom` up to `top`, with air on both ends.
#[derive(Clone, Copy, Debug)]
pub(super) struct Solid {
    pub bottom: i32,
    pub top: i32,
    pub kind: TerrainKind,
    pub slope: u8,
}

/// A list of solids for each of a series of columns, from the bottom up.
#[derive(Default)]
struct Columns {
    /// For each finished column, where its solids end in `solids`.
    ends: Vec<u32>,
    solids: Vec<Solid>,
}

impl Columns {
    #[inline]
    fn get(&self, index: usize) -> &[Solid] {
        let start = if index == 0 { 0 } else { self.ends[index - 1] };
        &self.solids[start as usize..self.ends[index] as usize]
    }

    /// Adds a solid to the unfinished column, joined with all that it touches. Of two equal tops
    /// the steeper one stays, and otherwise the earlier.
    #[inline]
    fn add(&mut self, mut solid: Solid, memory: &mut MemoryGuard) -> Result<()> {
        let start = self.ends.last().map_or(0, |&end| end as usize);
        let column = &self.solids[start..];
        let first = start + column.iter().take_while(|s| s.top < solid.bottom).count();
        let mut end = first;
        while let Some(&other) = self.solids.get(end).filter(|other| other.bottom <= solid.top) {
            let on_top =
                if (other.top, other.slope) >= (solid.top, solid.slope) { other } else { solid };
            solid = Solid { bottom: solid.bottom.min(other.bottom), ..on_top };
            end += 1;
        }
        if first == end {
            memory.reserve(&mut self.solids, 1)?;
            self.solids.insert(first, solid);
        } else {
            self.solids[first] = solid;
            if end > first + 1 {
                self.solids.drain(first + 1..end);
            }
        }
        Ok(())
    }

    #[inline]
    fn end_column(&mut self) {
        self.ends.push(self.solids.len() as u32);
    }
}

pub(super) struct Solids {
    window: Window,
    columns: Columns,
}

impl Solids {
    /// Reads each patch once, and keeps only the few rows of voxels that are in use.
    pub(super) fn sample(
        terrain: &dyn Terrain,
        layout: &Layout,
        window: Window,
        memory: &mut MemoryGuard,
    ) -> Result<Self> {
        let (area, patch) = (layout.voxels_under(window), Patch::default());
        let mut rows = VoxelRows { terrain, layout, area, rows: BTreeMap::new(), patch };
        let (mut columns, (lattice, scale)) = (Columns::default(), layout.sampling());
        let is_one_to_one = (lattice, scale) == (Lattice::Square, 1.0);
        for z in window.min.z..=window.max.z {
            let footprint = RowFootprint::new(lattice, scale, z);
            // Voxel rows are read a patch ahead.
            let rows_read = (z - window.min.z + PATCH_SIDE) as usize;
            memory.set_progress(rows_read, (window.max.z - window.min.z + 1) as usize);
            rows.advance(&footprint, memory)?;
            let under: Vec<_> = footprint.voxel_rows().map(|z| rows.rows.get(&z)).collect();
            if let (true, [Some(row)]) = (is_one_to_one, under.as_slice())
                && row.ends.len() == window.width()
            {
                let base = columns.solids.len() as u32;
                columns.ends.extend(row.ends.iter().map(|end| base + end));
                memory.reserve(&mut columns.solids, row.solids.len())?;
                columns.solids.extend_from_slice(&row.solids);
                continue;
            }
            for x in window.min.x..=window.max.x {
                for (row, range) in under.iter().zip(footprint.voxel_columns(x)) {
                    let Some(row) = row else { continue };
                    let (min, max) = (area.min[0], area.max[0]);
                    for voxel in *range.start().max(&min)..range.end().min(&max) + 1 {
                        for &solid in row.get((voxel - min) as usize) {
                            columns.add(solid, memory)?;
                        }
                    }
                }
                columns.end_column();
            }
        }
        Ok(Self { window, columns })
    }

    #[inline]
    pub(super) fn column(&self, column: Column) -> &[Solid] {
        self.window.index(column).map_or(&[], |index| self.columns.get(index))
    }
}

/// The solids of an area's voxel columns, read a row of patches at a time.
struct VoxelRows<'a> {
    terrain: &'a dyn Terrain,
    layout: &'a Layout,
    area: Area,
    rows: BTreeMap<i32, Columns>,
    patch: Patch,
}

impl VoxelRows<'_> {
    /// Reads the voxel rows of a footprint, and drops those before it.
    fn advance(&mut self, footprint: &RowFootprint, memory: &mut MemoryGuard) -> Result<()> {
        let first = footprint.voxel_rows().min().unwrap_or(i32::MIN);
        self.rows.retain(|&z, _| z >= first);
        for z in footprint.voxel_rows() {
            if (self.area.min[1]..=self.area.max[1]).contains(&z) && !self.rows.contains_key(&z) {
                self.read_patch_row(z, memory)?;
            }
        }
        Ok(())
    }

    /// Reads the row of patches that the voxel row `through` is in.
    fn read_patch_row(&mut self, through: i32, memory: &mut MemoryGuard) -> Result<()> {
        let Area { min, max } = self.area;
        let inside = |axis: usize, patch: i32| {
            (patch * PATCH_SIDE).max(min[axis])
                ..=(patch * PATCH_SIDE + PATCH_SIDE - 1).min(max[axis])
        };
        let voxel_rows = inside(1, PatchKey::containing(0, through).z);
        let mut rows: Vec<_> = voxel_rows.map(|z| (z, Columns::default())).collect();
        for key in (Area { min: [min[0], through], max: [max[0], through] }).patches() {
            read_checked(self.terrain, key, &mut self.patch)?;
            for (z, row) in &mut rows {
                for x in inside(0, key.x) {
                    let spans = self.patch.column(x, *z).iter();
                    for solid in spans.filter_map(|&span| self.solid(span)) {
                        row.add(solid, memory)?;
                    }
                    row.end_column();
                }
            }
        }
        self.rows.extend(rows);
        Ok(())
    }

    #[inline]
    fn solid(&self, span: Span) -> Option<Solid> {
        let material = self.layout.terrain.palette().material(span.material)?;
        let slope = if material.is_walkable() { span.slope.min(90) } else { UNWALKABLE };
        let solid = Solid { bottom: span.bottom, top: span.top, kind: material.kind(), slope };
        material.is_solid().then_some(solid)
    }
}

/// Reads a patch in place of what `patch` held, and checks what the terrain gave.
pub(crate) fn read_checked(terrain: &dyn Terrain, key: PatchKey, patch: &mut Patch) -> Result<()> {
    patch.clear();
    terrain.read(key, patch)?;
    patch.validate(key, terrain.info())
}
