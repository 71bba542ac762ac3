//! Levels that are put together from parts, as an engine's scene is.
//!
//! Every part comes down to triangles: a heightmap has two for each square, and voxels are merged
//! into boxes. Instances share the triangles, which are transformed only as a patch is read. From
//! there on they are treated as a mesh's are, so no seam shows where two parts meet.

mod declarations;
mod geometry;
mod hull;
mod part;
mod placed;
mod set;
mod tree;
mod voxel_boxes;

pub(super) use self::geometry::{Geometry, Surface};
pub use self::hull::convex_hull;
pub use self::part::{Part, PartId};
pub(crate) use self::placed::{Frame, PlacedPart};
pub(crate) use self::set::{PartKey, PartSet};
pub(super) use self::voxel_boxes::VoxelBoxes;

use super::{Area, Extent, MemoryGuard, MeshSettings, Palette, Patch, PatchKey};
use super::{Terrain, TerrainInfo};
use crate::Result;
use crate::base::space::Transform;

/// The estimated memory of one instance, including its entries in the index.
const BYTES_PER_INSTANCE: usize = 512;

/// A level of heightmaps, meshes and voxels, each with a transform. It bakes as a
/// [`Mesh`](super::Mesh) of all their triangles would.
///
/// ```
/// use wayworld::terrain::{Heightmap, MeshSettings, Palette, Part, Scene};
/// use wayworld::{Navigator, bake::BakeSettings, search::Walker};
///
/// let mut scene = Scene::new(Palette::default(), &MeshSettings::default())?;
/// scene.add_level(&Heightmap::new(9, [1.0; 81])?, [0.0; 3])?;
/// let corners = [[0.0, 0.0, 0.0], [0.0, 0.0, 2.0], [2.0, 0.0, 2.0], [2.0, 0.0, 0.0]];
/// let deck = Part::mesh(corners, [[0, 1, 2], [0, 2, 3]])?;
/// scene.add(deck.clone().at([1.0, 4.0, 1.0]))?;
/// scene.add(deck.at([5.0, 6.0, 5.0]))?;
///
/// let world = Navigator::bake(scene, &BakeSettings::default())?;
/// let floor = world.snap(Walker::default(), [6.0, 6.0, 6.0])?.unwrap();
/// assert_eq!(world.grid().position(floor)[1], 6.0);
/// # Ok::<(), wayworld::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Scene {
    info: TerrainInfo,
    parts: PartSet,
    memory: MemoryGuard,
}

impl Scene {
    /// A level with no parts yet. Its palette gains the materials of those that are added.
    ///
    /// # Errors
    /// A setting is out of range.
    pub fn new(palette: Palette, settings: &MeshSettings) -> Result<Self> {
        let info = settings.info(palette)?;
        Ok(Self { parts: PartSet::new(Frame::of(&info)), info, memory: MemoryGuard::default() })
    }

    /// Gives the level the id by which saves know it, as [`TerrainInfo::with_id`] does.
    #[must_use]
    pub fn with_id(self, id: impl Into<String>) -> Self {
        Self { info: self.info.with_id(id), ..self }
    }

    /// Adds a part for good. One that is to come and go is
    /// [added to the running world](crate::Navigator::add_part) instead.
    ///
    /// # Errors
    /// Its transform makes no sense or puts it out of range, the palette is full or lacks the
    /// material that it [names](Part::with_material), or memory runs out.
    pub fn add(&mut self, part: Part) -> Result<()> {
        self.memory.claim(BYTES_PER_INSTANCE)?;
        let mut materials = part.shape().geometry.materials.iter();
        materials.try_for_each(|material| self.info.palette.adopt(material))?;
        let placed = PlacedPart::new(&part, self.parts.frame(), &self.info)?;
        self.parts.replace(PartKey::Part(self.parts.len() as u64), Some(placed));
        Ok(())
    }

    /// Adds another level as [a part](Terrain::to_part), with its doors, links and warnings.
    ///
    /// # Errors
    /// As [`to_part`](Terrain::to_part) and [`add`](Self::add), or a door comes out over 1,024
    /// voxels across.
    pub fn add_level(&mut self, level: &dyn Terrain, at: impl Into<Transform>) -> Result<()> {
        let transform = at.into();
        let part = level.to_part()?.with_transform(transform);
        let mut declared = self.info.declared.clone();
        transform.validate()?;
        declarations::carry_over(level.info(), transform, self.parts.frame(), &mut declared)?;
        self.add(part)?;
        self.info.declared = declared;
        Ok(())
    }
}

impl Terrain for Scene {
    fn info(&self) -> &TerrainInfo {
        &self.info
    }

    fn extent(&self) -> Extent {
        Extent::Areas(self.parts.areas_near(Area::ALL))
    }

    fn read(&self, key: PatchKey, patch: &mut Patch) -> Result<()> {
        self.parts.lay_over(key, &self.info, patch)
    }
}
