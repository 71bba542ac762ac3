//! The page's coordinates: voxels, from an origin near the start so that 32-bit floats are enough.

use wayworld::graph::Volume;
use wayworld::search::Walker;
use wayworld::space::{Grid, Lattice, Place, REGION_LAYERS};
use wayworld::terrain::{Area, Extent, VoxelChunkKey};
use wayworld::visibility::Camera;
use wayworld::{Error, ErrorKind, Result, World};

use crate::request::{Look, PagePoint};

/// The origin is a multiple of this many voxels, so it is 0 in all but huge worlds.
const ORIGIN_STEP: i32 = 16_384;

#[derive(Clone, Copy)]
pub(crate) struct PageSpace {
    pub(crate) grid: Grid,
    /// The level's voxel that is the page's (0, 0, 0).
    pub(crate) origin: [i32; 3],
    /// The voxel column that cameras start at.
    pub(crate) start: [i32; 2],
    pub(crate) voxel_size: f64,
    /// The world units that a voxel spans along each axis. A tile is a voxel wide whatever the
    /// lattice, so this is not always the voxel's size.
    pub(crate) scale: [f64; 3],
    /// Centres the rows of a hex tile map, which are shifted in turn, on their square voxels.
    shift: f64,
}

impl PageSpace {
    pub(crate) fn new(world: &World, start: Option<[i32; 2]>) -> Self {
        let (grid, info) = (world.view().grid(), world.terrain().info());
        let (voxel_size, cell) = (info.voxel_size(), grid.cell());
        let scale = match info.is_tiled() {
            true => [cell, voxel_size, cell * grid.lattice().row_spacing()],
            false => [voxel_size; 3],
        };
        let shift = if info.is_tiled() && grid.lattice() == Lattice::Hex { 0.25 } else { 0.0 };
        let space = Self { grid, origin: [0; 3], start: [0; 2], voxel_size, scale, shift };
        let hero = world.characters().controlled().and_then(|hero| world.agent_of(hero));
        let hero = hero.and_then(|body| world.crowd().agent(body).ok());
        let hero = hero.map(|hero| space.voxel(space.node(hero.place()))).map(|[x, _, z]| [x, z]);
        let start = start.or(hero).unwrap_or_else(|| middle(world));
        let [x, z] = start.map(|v| v / ORIGIN_STEP * ORIGIN_STEP);
        Self { origin: [x, 0, z], start, ..space }
    }

    /// Converts from world units.
    pub(crate) fn local(&self, position: [f64; 3]) -> PagePoint {
        let [x, y, z] = [0, 1, 2].map(|i| position[i] / self.scale[i] - f64::from(self.origin[i]));
        [x - self.shift, y, z]
    }

    /// Converts to world units.
    pub(crate) fn position(&self, [x, y, z]: PagePoint) -> [f64; 3] {
        let point = [x + self.shift, y, z];
        [0, 1, 2].map(|i| (point[i] + f64::from(self.origin[i])) * self.scale[i])
    }

    /// The page's camera, as the visibility code wants it: in world units, with cubic voxels.
    pub(crate) fn camera(&self, look: &Look) -> Camera {
        let [eye, focus] = [look.eye, look.focus].map(|point| {
            [0, 1, 2].map(|i| (point[i] + f64::from(self.origin[i])) * self.voxel_size)
        });
        Camera::perspective(eye, focus, look.fov, look.aspect)
            .with_radius(look.radius)
            .with_focus(focus)
    }

    /// Where a node is drawn.
    pub(crate) fn node(&self, place: Place) -> PagePoint {
        self.feet(self.grid.position(place))
    }

    /// Converts a point on a floor from world units. Meshes and heightmaps are drawn in whole
    /// voxels, so on those the point is lifted to the top of its voxel.
    pub(crate) fn feet(&self, position: [f64; 3]) -> PagePoint {
        let [x, y, z] = self.local(position);
        let is_smooth = self.grid.height_step() < self.voxel_size;
        [x, if is_smooth { (y - 1e-6).ceil() } else { y }, z]
    }

    pub(crate) fn voxel(&self, point: PagePoint) -> [i32; 3] {
        [0, 1, 2].map(|i| (point[i].floor() as i32).saturating_add(self.origin[i]))
    }

    /// A chunk's corner with the lowest coordinates.
    pub(crate) fn corner(&self, key: VoxelChunkKey) -> [i64; 3] {
        [0, 1, 2].map(|i| i64::from(key.origin()[i]) - i64::from(self.origin[i]))
    }

    pub(crate) fn place(&self, point: PagePoint) -> Result<Place> {
        self.grid.place_at(self.position(point))
    }

    /// The nearest node to a point, if there is one close by.
    pub(crate) fn floor_near(&self, world: &World, point: PagePoint) -> Result<Option<Place>> {
        world.view().snap(Walker::default(), self.position(point))
    }

    /// The node that a click means.
    pub(crate) fn floor(&self, world: &World, click: PagePoint) -> Result<Place> {
        let floor = self.floor_near(world, click)?;
        floor.ok_or_else(|| Error::new(ErrorKind::Invalid, "there is no floor to stand on there"))
    }
}

/// The places within `reach` columns of one, and a region's height above and below it.
pub(crate) fn around(grid: &Grid, Place { x, y, z }: Place, reach: i32) -> Volume {
    let height = grid.chunk_height() * REGION_LAYERS;
    Volume::new(
        [x - reach, y.saturating_sub(height), z - reach],
        [x + reach, y.saturating_add(height), z + reach],
    )
}

/// The voxel column in the middle of the level, or the origin of an endless one.
fn middle(world: &World) -> [i32; 2] {
    let Extent::Areas(areas) = world.terrain().extent() else { return [0; 2] };
    let whole = areas.into_iter().reduce(Area::union);
    whole.map_or([0; 2], |area| [0, 1].map(|i| area.min[i].midpoint(area.max[i])))
}
