//! Levels of triangles.
//!
//! Triangles are kept as they are, with an index by position. Reading a patch rasterises those near
//! it into *pieces*, one for each column that a triangle touches, and merges the pieces of each
//! column into spans. The result does not depend on the order of the triangles.

mod index;
mod raster;
mod settings;

use std::collections::BTreeMap;

pub use self::settings::MeshSettings;

use self::index::TriangleIndex;
use self::raster::{STEPS_PER_VOXEL, Triangle, area_under, rasterize};
use super::{Area, DeclaredDoor, Extent, MaterialId, PATCH_SIDE, Palette, Patch, PatchKey, Span};
use super::{MemoryGuard, Terrain, TerrainInfo, column_index};
use crate::base::space::MAX_COORDINATE;
use crate::{Error, Result};

const MAX_TRIANGLES: usize = 1 << 24;
/// Pieces in one patch, beyond one for each triangle: 16,384 surfaces, one above the other.
const MAX_PIECES: usize = 1 << 22;
/// Voxel columns under one door.
const MAX_DOOR_SIDE: u32 = 1024;

/// Triangles in world units with Y up, such as an engine's colliders.
///
/// They are turned into spans a patch at a time, as they are read. A triangle is solid in every
/// voxel column that it touches, however thin a wall it makes.
///
/// ```
/// use wayworld::terrain::{MaterialId, Mesh, MeshSettings, Palette, Terrain};
/// use wayworld::{Navigator, bake::BakeSettings, search::Walker};
///
/// let mut level = Mesh::new(Palette::default(), &MeshSettings::default())?;
/// let corners = [[0.0, 1.5, 0.0], [0.0, 1.5, 8.0], [8.0, 1.5, 8.0], [8.0, 1.5, 0.0]];
/// level.add_indexed(&corners, &[0, 1, 2, 0, 2, 3], MaterialId::GROUND)?;
///
/// let settings = BakeSettings::for_level(level.info());
/// let world = Navigator::bake(level, &settings)?;
/// let floor = world.snap(Walker::default(), [4.0, 2.0, 4.0])?.unwrap();
/// assert_eq!(world.grid().position(floor)[1], 1.5);
/// # Ok::<(), wayworld::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Mesh {
    info: TerrainInfo,
    /// [`MeshSettings::with_kerb`], in height steps.
    kerb: i32,
    one_sided: bool,
    triangles: Vec<(Triangle, MaterialId)>,
    index: TriangleIndex,
    memory: MemoryGuard,
}

impl Mesh {
    /// A level with no triangles yet.
    ///
    /// # Errors
    /// A setting is out of range.
    pub fn new(palette: Palette, settings: &MeshSettings) -> Result<Self> {
        let mut info = TerrainInfo::new(palette)
            .with_voxel_size(settings.voxel_size()?)
            .with_steps_per_voxel(STEPS_PER_VOXEL);
        info.mesh_grid = Some((settings.lattice, settings.cell()));
        info.validate()?;
        Ok(Self {
            kerb: (settings.kerb / info.height_step() + 1e-6) as i32,
            info,
            one_sided: settings.one_sided,
            triangles: Vec::new(),
            index: TriangleIndex::default(),
            memory: MemoryGuard::default(),
        })
    }

    /// Gives the level the id by which saves know it, as [`TerrainInfo::with_id`] does.
    #[must_use]
    pub fn with_id(self, id: impl Into<String>) -> Self {
        Self { info: self.info.with_id(id), ..self }
    }

    /// Adds triangles of one material. Those that are not solid, or have no area, are left out.
    ///
    /// # Errors
    /// The material is not in the palette, a corner is not finite or is out of range, there are
    /// over 2²⁴ triangles, or memory runs out. The triangles before that one have been added.
    pub fn add(
        &mut self,
        triangles: impl IntoIterator<Item = [[f64; 3]; 3]>,
        material: MaterialId,
    ) -> Result<()> {
        let is_solid = self.info.palette().check_material(material)?.is_solid();
        for corners in triangles {
            let Some(triangle) = self.in_voxels(corners)?.filter(|_| is_solid) else { continue };
            if self.triangles.len() == MAX_TRIANGLES {
                return Err(Error::limit(format!("a mesh has at most {MAX_TRIANGLES} triangles")));
            }
            self.memory.reserve(&mut self.triangles, 1)?;
            let number = self.triangles.len() as u32;
            self.index.insert(number, area_under(&triangle), &mut self.memory)?;
            self.triangles.push((triangle, material));
        }
        Ok(())
    }

    /// Adds a triangle for each three `indices` into `positions`, which may be `f32` or `f64`.
    ///
    /// # Errors
    /// As [`add`](Self::add), or the indices are not whole triangles of these positions.
    pub fn add_indexed<T: Copy + Into<f64>>(
        &mut self,
        positions: &[[T; 3]],
        indices: &[u32],
        material: MaterialId,
    ) -> Result<()> {
        let ((triangles, rest), count) = (indices.as_chunks::<3>(), positions.len());
        if !rest.is_empty() || indices.iter().any(|&index| index as usize >= count) {
            return Err(Error::invalid(format!("the indices are not triangles of {count} points")));
        }
        let corner = |index: u32| positions[index as usize].map(Into::into);
        self.add(triangles.iter().map(|triangle| triangle.map(corner)), material)
    }

    /// Declares a door on the floors that some triangles stand on or lie on. They are not added
    /// as solids. Triangles with no area declare nothing.
    ///
    /// # Errors
    /// A corner is not finite or is out of range, or the door is over 1,024 voxels across.
    pub fn add_door(
        &mut self,
        door: DeclaredDoor,
        triangles: impl IntoIterator<Item = [[f64; 3]; 3]>,
    ) -> Result<()> {
        // For each row, the first and last column under the door.
        let mut rows = BTreeMap::<i32, [i32; 2]>::new();
        let (mut bottom, mut top, mut whole) = (i32::MAX, i32::MIN, None::<Area>);
        for corners in triangles {
            let Some(triangle) = self.in_voxels(corners)? else { continue };
            let area = area_under(&triangle);
            let Area { min, max } = *whole.insert(whole.map_or(area, |whole| whole.union(area)));
            if (0..2).any(|axis| max[axis].abs_diff(min[axis]) >= MAX_DOOR_SIDE) {
                let name = door.name();
                return Err(Error::limit(format!(
                    "door `{name}` is over {MAX_DOOR_SIDE} voxels across"
                )));
            }
            rasterize(&triangle, area, |[x, z], span| {
                let row = rows.entry(z).or_insert([x; 2]);
                *row = [row[0].min(x), row[1].max(x)];
                (bottom, top) = (bottom.min(span.start), top.max(span.end));
            });
        }
        self.memory.claim(door.name().len() + 2 * rows.len() * size_of::<[[i32; 3]; 2]>())?;
        // An upright door may touch the floor above, which it must not cover, so its top is lowered.
        // A door that lies flat still covers the floor that it lies on.
        let top = top.saturating_sub(self.kerb).max(bottom.saturating_add(self.kerb.max(1)));
        let bottom = bottom.saturating_sub(self.kerb);
        let door =
            rows.iter().fold(door, |d, (&z, x)| d.with_box([x[0], bottom, z], [x[1], top, z]));
        if !rows.is_empty() {
            self.info.declared.add_door(door);
        }
        Ok(())
    }

    /// Notes something that looks wrong with the level, as [`TerrainInfo::with_warning`] does.
    pub fn add_warning(&mut self, warning: impl Into<String>) {
        self.info.declared.warnings.push(warning.into());
    }

    /// A triangle in voxels and height steps, or `None` if it has no area.
    fn in_voxels(&self, corners: [[f64; 3]; 3]) -> Result<Option<Triangle>> {
        let [side, step] = [self.info.voxel_size(), self.info.height_step()];
        let triangle = corners.map(|[x, y, z]| [x / side, y / step, z / side]);
        let limit = f64::from(MAX_COORDINATE - 2);
        match triangle.iter().position(|corner| !corner.iter().all(|v| v.abs() < limit)) {
            Some(at) => Err(Error::limit(format!(
                "the corner {:?} is not within {} units of the origin, and {} in height",
                corners[at],
                (limit * side).floor(),
                (limit * step).floor()
            ))),
            None => Ok(Some(triangle).filter(|triangle| raster::normal(triangle) != [0.0; 3])),
        }
    }

    /// Joins pieces that overlap or touch, which must be in order of their bottoms.
    fn merge(&self, mut pieces: &[Span], patch: &mut Patch) {
        let palette = self.info.palette();
        // Of two tops at one height, a marked area shows over plain ground.
        let rank = |span: &&Span| {
            let material = palette.material(span.material);
            (material.map(|material| (!material.is_walkable(), material.kind())), span.material)
        };
        while let Some(first) = pieces.first() {
            let mut top = first.top;
            let touches =
                |span: &&Span| (span.bottom <= top).then(|| top = top.max(span.top)).is_some();
            let joined;
            (joined, pieces) = pieces.split_at(pieces.iter().take_while(touches).count());
            let at_top = joined.iter().filter(|span| span.top == top);
            let material = at_top.max_by_key(rank).unwrap_or(first).material;
            // The slope is the gentlest within a kerb of the top, so that the riser of a stair does
            // not make its tread steep.
            let near_top = joined.iter().filter(|span| span.top >= top.saturating_sub(self.kerb));
            let slope = near_top.map(|span| span.slope).min().unwrap_or(90);
            patch.push(Span::new(first.bottom, top, material).with_slope(slope));
        }
    }
}

impl Terrain for Mesh {
    fn info(&self) -> &TerrainInfo {
        &self.info
    }

    fn extent(&self) -> Extent {
        Extent::Areas(self.index.areas())
    }

    fn read(&self, key: PatchKey, patch: &mut Patch) -> Result<()> {
        let area @ Area { min, .. } = Area::of_patch(key);
        let (mut pieces, mut memory) = (Vec::with_capacity(1024), MemoryGuard::default());
        for (count, number) in (1..).zip(self.index.near(min)) {
            let (triangle, material) = &self.triangles[number as usize];
            let mut slope = None;
            memory.reserve(&mut pieces, (PATCH_SIDE * PATCH_SIDE) as usize)?;
            rasterize(triangle, area, |[x, z], span| {
                let slope = *slope.get_or_insert_with(|| raster::slope(triangle, self.one_sided));
                let column = column_index(x, z) as u8;
                pieces.push((column, Span::new(span.start, span.end, *material).with_slope(slope)));
            });
            if pieces.len() > MAX_PIECES + count {
                let [x, z] = min.map(|v| f64::from(v) * self.info.voxel_size());
                return Err(Error::limit(format!(
                    "too many triangles are stacked near ({x}, {z})"
                )));
            }
        }
        memory.claim(pieces.len() * size_of::<Span>())?;
        let (mut spans, starts) = by_column(&pieces);
        for ends in starts.windows(2) {
            let own = &mut spans[ends[0]..ends[1]];
            own.sort_unstable_by_key(|span| span.bottom);
            self.merge(own, patch);
            patch.end_column();
        }
        Ok(())
    }
}

/// A counting sort: the spans in order of column, and where each column starts.
fn by_column(pieces: &[(u8, Span)]) -> (Vec<Span>, [usize; 257]) {
    let mut starts = [0; 257];
    pieces.iter().for_each(|&(column, _)| starts[usize::from(column)] += 1);
    (1..starts.len()).for_each(|column| starts[column] += starts[column - 1]);
    let mut spans = vec![Span::new(0, 0, MaterialId::AIR); pieces.len()];
    for &(column, span) in pieces {
        starts[usize::from(column)] -= 1;
        spans[starts[usize::from(column)]] = span;
    }
    (spans, starts)
}
