//! Levels of triangles.
//!
//! Triangles are kept as they are, with an index by position. Reading a patch rasterises the nearby
//! triangles into spans, and also lists them as the patch's faces. The result does not depend on
//! the order of the triangles.

mod closed;
mod door;
mod index;
pub(crate) mod raster;
mod settings;
mod spans;
mod triangles;

use std::collections::BTreeMap;
use std::sync::OnceLock;

pub(crate) use self::closed::find_closed;
pub(crate) use self::door::DoorFootprint;
pub use self::settings::MeshSettings;
pub(crate) use self::spans::draw_faces;

use self::index::TriangleIndex;
use self::raster::area_under;
use self::spans::SpanBuilder;
use self::triangles::TriangleList;
use super::{Area, DeclaredDoor, Extent, Face, MAX_FACES, MaterialId, MemoryGuard, Palette};
use super::{Geometry, Part, Patch, PatchKey, Surface, Terrain, TerrainInfo, Triangle};
use crate::base::space::MAX_COORDINATE;
use crate::base::space::hash::FastMap;
use crate::{Error, Result};

const MAX_TRIANGLES: usize = 1 << 24;
/// The level's extent has one area for each square of 2⁹ columns in which a triangle starts.
const AREA_BITS: u32 = 9;

/// Triangles in world units with Y up, such as an engine's colliders.
///
/// They are turned into spans a patch at a time, as they are read. A triangle is solid in every
/// voxel column that it touches, however thin a wall it makes. So is the inside of a closed surface
/// that faces outward.
///
/// ```
/// use wayworld::terrain::{MaterialId, Mesh, MeshSettings, Palette};
/// use wayworld::{Navigator, bake::BakeSettings, search::Walker};
///
/// let mut level = Mesh::new(Palette::default(), &MeshSettings::default())?;
/// let corners = [[0.0, 1.5, 0.0], [0.0, 1.5, 8.0], [8.0, 1.5, 8.0], [8.0, 1.5, 0.0]];
/// level.add_indexed(&corners, &[0, 1, 2, 0, 2, 3], MaterialId::GROUND)?;
///
/// let world = Navigator::bake(level, &BakeSettings::default())?;
/// let floor = world.snap(Walker::default(), [4.0, 2.0, 4.0])?.unwrap();
/// assert_eq!(world.grid().position(floor)[1], 1.5);
/// # Ok::<(), wayworld::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Mesh {
    info: TerrainInfo,
    triangles: TriangleList,
    areas: BTreeMap<[i32; 2], Area>,
    prepared: OnceLock<Result<Prepared>>,
    memory: MemoryGuard,
}

/// Data that is built on the first read, and dropped when triangles are added.
#[derive(Clone, Debug)]
struct Prepared {
    /// For each triangle, whether it is part of a closed surface.
    is_closed: Vec<bool>,
    index: TriangleIndex,
}

impl Mesh {
    /// A level with no triangles yet.
    ///
    /// # Errors
    /// A setting is out of range.
    pub fn new(palette: Palette, settings: &MeshSettings) -> Result<Self> {
        Ok(Self {
            info: settings.info(palette)?,
            triangles: TriangleList::default(),
            areas: BTreeMap::new(),
            prepared: OnceLock::new(),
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
        self.prepared.take();
        for corners in triangles {
            let Some(triangle) = self.in_voxels(corners)?.filter(|_| is_solid) else { continue };
            if self.triangles.len() == MAX_TRIANGLES {
                return Err(Error::limit(format!("a mesh has at most {MAX_TRIANGLES} triangles")));
            }
            let area = area_under(&triangle);
            let square = area.min.map(|v| v >> AREA_BITS);
            if !self.areas.contains_key(&square) {
                self.memory.claim(4 * size_of::<Area>())?;
            }
            self.triangles.push(triangle, material, &mut self.memory)?;
            self.areas.entry(square).and_modify(|all| *all = all.union(area)).or_insert(area);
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
        let mut footprint = DoorFootprint::new(door);
        for corners in triangles {
            self.in_voxels(corners)?.iter().try_for_each(|triangle| footprint.add(triangle))?;
        }
        let box_bytes = 2 * footprint.rows.len() * size_of::<[[i32; 3]; 2]>();
        self.memory.claim(footprint.door.name().len() + box_bytes)?;
        // An upright door may touch the floor above, which it must not cover, so its top is
        // lowered. A door that lies flat still covers the floor that it lies on.
        let kerb = self.info.kerb(1);
        let door = footprint.finish(|[bottom, top]| {
            let top = top.saturating_sub(kerb).max(bottom.saturating_add(kerb.max(1)));
            [bottom.saturating_sub(kerb), top]
        });
        door.into_iter().for_each(|door| self.info.declared.add_door(door));
        Ok(())
    }

    /// Notes something that looks wrong with the level, as [`TerrainInfo::with_warning`] does.
    pub fn add_warning(&mut self, warning: impl Into<String>) {
        self.info.declared.warnings.push(warning.into());
    }

    /// Adds to the level's [notes](TerrainInfo::notes). A pack stores them.
    pub fn add_note(&mut self, note: impl Into<String>) {
        self.info.declared.notes.push(note.into());
    }

    fn prepare(&self) -> Result<Prepared> {
        let triangles = || self.triangles.iter().map(|(triangle, _)| triangle);
        let is_closed = find_closed(triangles().map(|it| it.map(Face::round)))?;
        Ok(Prepared {
            is_closed,
            index: TriangleIndex::new(triangles().map(|it| area_under(&it)))?,
        })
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
}

impl Terrain for Mesh {
    fn info(&self) -> &TerrainInfo {
        &self.info
    }

    fn extent(&self) -> Extent {
        Extent::Areas(self.areas.values().copied().collect())
    }

    fn heap_bytes(&self) -> u64 {
        let prepared = self.prepared.get().into_iter().flatten();
        let prepared = prepared.map(|it| it.is_closed.len() + it.index.bytes());
        (self.triangles.bytes() + prepared.sum::<usize>()) as u64
    }

    fn read(&self, key: PatchKey, patch: &mut Patch) -> Result<()> {
        let Prepared { is_closed, index } =
            self.prepared.get_or_init(|| self.prepare()).as_ref().map_err(Error::clone)?;
        let (mut builder, area) = (SpanBuilder::new(key), Area::of_patch(key));
        for number in index.near(area.min) {
            let (triangle, material) = &self.triangles.get(number as usize);
            if !raster::may_touch(triangle, area) {
                continue;
            }
            let face = Face {
                corners: triangle.map(Face::round),
                material: *material,
                slope: raster::slope(raster::normal(triangle), self.info.floor_rules.is_one_sided),
                is_closed: is_closed[number as usize],
            };
            let touches = builder.add(triangle, &face).map_err(|error| {
                let [x, z] = area.min.map(|v| f64::from(v) * self.info.voxel_size());
                error.within(format_args!("near ({x}, {z})"))
            })?;
            if touches && patch.faces.list.len() <= MAX_FACES {
                patch.faces.list.push(face);
            }
        }
        if patch.faces.list.len() > MAX_FACES {
            patch.faces.list = Vec::new();
        }
        patch.faces.list.sort_unstable();
        builder.finish(self.info.palette(), self.info.kerb(1), patch)
    }

    fn to_part(&self) -> Result<Part> {
        MemoryGuard::default().claim(self.triangles.len() * 2 * size_of::<Triangle>())?;
        let [side, step] = [self.info.voxel_size(), self.info.height_step()];
        let (mut vertices, mut indices) = (Vec::new(), FastMap::default());
        let mut index_of = |corner @ [x, y, z]: [f64; 3]| {
            *indices.entry(corner.map(f64::to_bits)).or_insert_with(|| {
                vertices.push([x * side, y * step, z * side]);
                vertices.len() as u32 - 1
            })
        };
        let triangles = self.triangles.iter().map(|(it, _)| it.map(&mut index_of)).collect();
        let surface = Surface::Triangles { vertices, triangles };
        let materials = self.triangles.iter().map(|(_, material)| material);
        Part::of(Geometry::new(surface, self.info.palette(), materials)?)
    }
}
