//! The page's coordinates: voxels, from an origin near the start so that 32-bit floats are enough.

use serde::Serialize;
use wayworld::graph::Volume;
use wayworld::search::Walker;
use wayworld::space::{Column, Grid, Lattice, MAX_COORDINATE, Place, REGION_LAYERS};
use wayworld::terrain::{Area, Extent, Terrain, VoxelChunkKey};
use wayworld::visibility::Camera;
use wayworld::{Result, World};

use crate::request::{Look, PagePoint};

/// The origin is a multiple of this many voxels, so it is 0 in all but huge worlds.
const ORIGIN_STEP: i32 = 16_384;
/// The farthest that a camera loads voxel chunks, in chunks.
const MAX_CHUNK_RADIUS: u32 = 48;

/// How a level is drawn.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum LevelKind {
    Voxels,
    Mesh,
    Heightmap,
    SquareTiles,
    HexTiles,
}

impl LevelKind {
    /// The farthest that a page may see, in chunks.
    pub(crate) fn max_radius(self) -> u32 {
        match self {
            Self::Voxels | Self::HexTiles => MAX_CHUNK_RADIUS,
            _ => 128,
        }
    }

    pub(crate) fn is_tiled(self) -> bool {
        matches!(self, Self::SquareTiles | Self::HexTiles)
    }
}

#[derive(Clone, Copy)]
pub(crate) struct PageSpace {
    pub(crate) grid: Grid,
    pub(crate) kind: LevelKind,
    /// The level's voxel that is at the page's (0, 0, 0).
    pub(crate) origin: [i32; 3],
    /// The voxel column that cameras start at.
    pub(crate) start: [i32; 2],
    pub(crate) voxel_size: f64,
    /// The world units in one page unit, along each axis. A tile is one unit wide at any cell size.
    pub(crate) scale: [f64; 3],
}

impl PageSpace {
    pub(crate) fn new(world: &World, start: Option<[i32; 2]>) -> Self {
        let (grid, info) = (world.view().grid(), world.terrain().info());
        let kind = match info.is_tiled() {
            true if grid.lattice() == Lattice::Hex => LevelKind::HexTiles,
            true => LevelKind::SquareTiles,
            false if info.is_mesh() => LevelKind::Mesh,
            false if info.steps_per_voxel() > 1 && !info.is_blocky() => LevelKind::Heightmap,
            false => LevelKind::Voxels,
        };
        let voxel_size = info.voxel_size();
        let width = if info.is_tiled() { grid.cell() } else { voxel_size };
        let scale = [width, voxel_size, width];
        let space = Self { grid, kind, origin: [0; 3], start: [0; 2], voxel_size, scale };
        let hero = world.characters().controlled().and_then(|hero| world.agent_of(hero));
        let hero = hero.and_then(|body| world.crowd().agent(body).ok());
        let hero = hero.map(|hero| space.voxel(space.node(hero.place()))).map(|[x, _, z]| [x, z]);
        let middle = |area: Area| [0, 1].map(|i| area.min[i].midpoint(area.max[i]));
        let start = start.or(hero).or_else(|| bounds(world.terrain()).map(middle));
        let start = start.unwrap_or_default();
        let [x, z] = start.map(|v| v / ORIGIN_STEP * ORIGIN_STEP);
        Self { origin: [x, 0, z], start, ..space }
    }

    /// The distance between two rows of voxel columns.
    pub(crate) fn row_spacing(&self) -> f64 {
        if self.kind == LevelKind::HexTiles { Lattice::Hex.row_spacing() } else { 1.0 }
    }

    /// The page's origin relative to the world's, in page units.
    pub(crate) fn offset(&self) -> [f64; 3] {
        let [x, y, z] = self.origin.map(f64::from);
        [x, y, z * self.row_spacing()]
    }

    /// Converts from world units.
    pub(crate) fn local(&self, position: [f64; 3]) -> PagePoint {
        [0, 1, 2].map(|i| position[i] / self.scale[i] - self.offset()[i])
    }

    /// Converts to world units.
    pub(crate) fn position(&self, point: PagePoint) -> [f64; 3] {
        [0, 1, 2].map(|i| (point[i] + self.offset()[i]) * self.scale[i])
    }

    /// The page's camera, as the visibility code wants it: in world units, with cubic voxels.
    pub(crate) fn camera(&self, look: &Look) -> Camera {
        let [eye, focus] = [look.eye, look.focus].map(|[x, y, z]| {
            let point = [x, y, z / self.row_spacing()];
            [0, 1, 2].map(|i| (point[i] + f64::from(self.origin[i])) * self.voxel_size)
        });
        Camera::perspective(eye, focus, look.fov, look.aspect)
            .with_radius(look.radius.min(MAX_CHUNK_RADIUS))
            .with_focus(focus)
    }

    /// Where a node is drawn.
    pub(crate) fn node(&self, place: Place) -> PagePoint {
        self.feet(self.grid.position(place))
    }

    /// Converts a point on a floor from world units. A slab is drawn as a whole voxel, so a point
    /// on one is lifted to the top of that.
    pub(crate) fn feet(&self, position: [f64; 3]) -> PagePoint {
        let [x, y, z] = self.local(position);
        let has_slabs = self.kind == LevelKind::Voxels && self.grid.height_step() < self.voxel_size;
        [x, if has_slabs { (y - 1e-6).ceil() } else { y }, z]
    }

    pub(crate) fn voxel(&self, point: PagePoint) -> [i32; 3] {
        let [x, y, z] = [0, 1, 2].map(|i| (point[i].floor() as i32).saturating_add(self.origin[i]));
        match self.place(point) {
            Ok(tile) if self.kind == LevelKind::HexTiles => [tile.x, y, tile.z],
            _ => [x, y, z],
        }
    }

    /// The middle of a voxel column, at a height in height steps.
    pub(crate) fn column_middle(&self, [x, z]: [i32; 2], steps: i32) -> PagePoint {
        if self.kind == LevelKind::HexTiles {
            return self.local(self.grid.position(Column::new(x, z).at(steps)));
        }
        let middle = |at: i32, origin: i32| f64::from(at) - f64::from(origin) + 0.5;
        [middle(x, self.origin[0]), self.height(steps.into()), middle(z, self.origin[2])]
    }

    /// Converts height steps to page units.
    pub(crate) fn height(&self, steps: f64) -> f64 {
        steps * self.grid.height_step() / self.voxel_size
    }

    /// A chunk's corner with the lowest coordinates, in voxels from the origin.
    pub(crate) fn corner(&self, key: VoxelChunkKey) -> [i64; 3] {
        [0, 1, 2].map(|i| i64::from(key.origin()[i]) - i64::from(self.origin[i]))
    }

    pub(crate) fn place(&self, point: PagePoint) -> Result<Place> {
        self.grid.place_at(self.position(point))
    }

    /// The node at a click, if any. A click just past the edge of a floor snaps to that floor.
    pub(crate) fn floor(
        &self,
        world: &World,
        walker: Walker,
        click: PagePoint,
    ) -> Result<Option<Place>> {
        match world.view().snap(walker, self.position(click))? {
            None => world.view().snap_within(walker, self.position(click), 0.75 * self.grid.cell()),
            found => Ok(found),
        }
    }

    /// How far a camera sees, in cells of the lattice.
    pub(crate) fn reach_cells(&self, look: &Look) -> f64 {
        look.reach() * self.scale[0] / self.grid.cell()
    }
}

/// The places within `reach` columns of a place, and a region's height above and below it.
pub(crate) fn around(grid: &Grid, Place { x, y, z }: Place, reach: i32) -> Volume {
    let height = grid.chunk_height() * REGION_LAYERS;
    Volume::new(
        [x - reach, y.saturating_sub(height), z - reach],
        [x + reach, y.saturating_add(height), z + reach],
    )
}

/// The voxel columns that hold a level, unless it is endless or empty.
pub(crate) fn bounds(terrain: &dyn Terrain) -> Option<Area> {
    let Extent::Areas(areas) = terrain.extent() else { return None };
    areas.into_iter().reduce(Area::union)
}

/// The columns within `reach` of `column`, clamped to `bounds`. The area is never empty.
pub(crate) fn area_around(column: [i32; 2], reach: i32, bounds: Option<Area>) -> Area {
    let Area { min, max } =
        bounds.unwrap_or(Area { min: [-MAX_COORDINATE; 2], max: [MAX_COORDINATE; 2] });
    let moved = |by: i32| [0, 1].map(|i| column[i].saturating_add(by).clamp(min[i], max[i]));
    Area { min: moved(-reach), max: moved(reach) }
}

pub(crate) fn distance(a: [f64; 3], b: [f64; 3]) -> f64 {
    (0..3).map(|axis| (a[axis] - b[axis]).powi(2)).sum::<f64>().sqrt()
}
