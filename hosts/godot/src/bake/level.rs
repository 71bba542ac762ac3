//! A scene's shapes or tiles, and the terrain that they make.

use godot::prelude::*;
use wayworld::Result;
use wayworld::bake::{BakeSettings, Body};
use wayworld::space::{Column, Grid, Layers};
use wayworld::terrain::{Material, MaterialId, Mesh, MeshSettings, Palette, Terrain, TileMap};

use crate::convert::invalid;
use crate::space::{lift, point_of};

/// The most tiles in the rectangle round a 2D level, which take 2 bytes each.
const MAX_TILES: u64 = 1 << 28;

/// Corners that go anticlockwise as seen from the front.
pub(super) type Triangle = [Vector3; 3];

#[derive(Clone, Copy)]
pub(super) struct Surface {
    pub(super) cost: f64,
    pub(super) is_ladder: bool,
}

impl Surface {
    /// Its material, which is added to the palette if it is new.
    fn material(self, palette: &mut Palette) -> Result<MaterialId> {
        let Self { cost, is_ladder } = self;
        if !is_ladder && cost == 1.0 {
            return Ok(MaterialId::GROUND);
        }
        if !is_ladder && cost == f64::INFINITY {
            return Ok(MaterialId::WALL);
        }
        let name = if is_ladder { "ladder".into() } else { format!("cost{cost}") };
        if let Some(known) = palette.material_named(&name) {
            return Ok(known);
        }
        let material = Material::new(&name, [160, 140, 110]);
        if is_ladder {
            return palette.add(material.with_climbable(true));
        }
        let kind = palette.add_kind(&name, Layers::GROUND, cost)?;
        palette.add(material.with_kind(kind))
    }
}

/// What a cell with no tile is.
#[derive(Clone, Copy)]
pub(super) enum EmptyCells {
    Auto,
    Floor,
    Hole,
}

impl EmptyCells {
    /// In the order of the scripts' enum.
    pub(super) const ALL: [Self; 3] = [Self::Auto, Self::Floor, Self::Hole];

    fn are_floor(self, materials: &[MaterialId], width: usize) -> bool {
        match self {
            Self::Auto => is_mostly_bare_walls(materials, width),
            Self::Floor => true,
            Self::Hole => false,
        }
    }
}

/// Whether a map's ground is drawn some other way, so that its few floor tiles are decoration.
///
/// Walls round a tiled floor face that floor on about half of their open sides. Counting sides
/// works for rooms with open exits too, which enclose nothing.
fn is_mostly_bare_walls(materials: &[MaterialId], width: usize) -> bool {
    let across = materials.chunks(width).flat_map(|row| row.iter().zip(&row[1..]));
    let down = materials.iter().zip(&materials[width..]);
    let faced = across.chain(down).filter_map(|(&a, &b)| match (a, b) {
        (MaterialId::WALL, other) | (other, MaterialId::WALL) => Some(other),
        _ => None,
    });
    let (all, faced) = (OpenCells::count(materials.iter().copied()), OpenCells::count(faced));
    all.floors == 0 || (all.empty > all.floors && faced.empty > 3 * faced.floors)
}

#[derive(Default)]
struct OpenCells {
    empty: usize,
    floors: usize,
}

impl OpenCells {
    fn count(materials: impl Iterator<Item = MaterialId>) -> Self {
        let mut counts = Self::default();
        for material in materials {
            match material {
                MaterialId::WALL => {}
                MaterialId::AIR => counts.empty += 1,
                _ => counts.floors += 1,
            }
        }
        counts
    }
}

struct Instance {
    shape: u32,
    transform: Transform3D,
    surface: Surface,
}

struct Tile {
    center: Vector2,
    cost: f64,
}

#[derive(Default)]
pub(super) struct Level {
    shapes: Vec<Vec<Triangle>>,
    instances: Vec<Instance>,
    tiles: Vec<Tile>,
}

impl Level {
    pub(super) fn add_shape(&mut self, triangles: Vec<Triangle>) -> u32 {
        self.shapes.push(triangles);
        self.shapes.len() as u32 - 1
    }

    pub(super) fn place_shape(&mut self, shape: u32, transform: Transform3D, surface: Surface) {
        self.instances.push(Instance { shape, transform, surface });
    }

    pub(super) fn place_tile(&mut self, center: Vector2, cost: f64) {
        self.tiles.push(Tile { center, cost });
    }

    pub(super) fn into_terrain(
        self,
        settings: &BakeSettings,
        cell: Option<f64>,
        empty_cells: EmptyCells,
    ) -> Result<Box<dyn Terrain>> {
        if !self.tiles.is_empty() {
            Ok(Box::new(self.tile_map(Grid::new(settings.lattice()), empty_cells)?))
        } else if !self.instances.is_empty() {
            Ok(Box::new(self.mesh(settings, cell)?))
        } else {
            Err(invalid("there is nothing to bake: make the level's nodes children of the world"))
        }
    }

    fn mesh(&self, bake: &BakeSettings, cell: Option<f64>) -> Result<Mesh> {
        let least_climb = bake.bodies().iter().map(Body::climb).fold(f64::MAX, f64::min);
        let settings = MeshSettings::default().with_lattice(bake.lattice()).with_kerb(least_climb);
        let settings = cell.map_or(settings, |cell| settings.with_cell(cell));

        let mut palette = Palette::default();
        let materials = self.instances.iter().map(|it| it.surface.material(&mut palette));
        let materials = materials.collect::<Result<Vec<_>>>()?;
        let mut mesh = Mesh::new(palette, &settings)?;
        for (&Instance { shape, transform, .. }, material) in self.instances.iter().zip(materials) {
            let triangles = self.shapes.get(shape as usize);
            let triangles =
                triangles.ok_or_else(|| invalid(format!("there is no shape {shape}")))?;
            let is_mirrored = transform.basis.determinant() < 0.0;
            let place = |&[a, b, c]: &Triangle| {
                let corners = if is_mirrored { [a, c, b] } else { [a, b, c] };
                corners.map(|corner| point_of(transform * corner))
            };
            mesh.add(triangles.iter().map(place), material)?;
        }
        Ok(mesh)
    }

    fn tile_map(&self, grid: Grid, empty_cells: EmptyCells) -> Result<TileMap> {
        let column = |tile: &Tile| Ok(grid.place_at(point_of(lift(tile.center)))?.column());
        let columns = self.tiles.iter().map(column).collect::<Result<Vec<Column>>>()?;
        let (mut min, mut max) = (columns[0], columns[0]);
        for column in &columns {
            min = Column::new(min.x.min(column.x), min.z.min(column.z));
            max = Column::new(max.x.max(column.x), max.z.max(column.z));
        }
        let (width, height) = (max.x.abs_diff(min.x) + 1, max.z.abs_diff(min.z) + 1);
        if u64::from(width) * u64::from(height) > MAX_TILES {
            let size = format!("the tiles span {width}×{height}");
            return Err(invalid(format!("{size}, and the limit is {MAX_TILES} in all")));
        }

        let mut materials = vec![MaterialId::AIR; width as usize * height as usize];
        let mut palette = Palette::default();
        for (&Tile { cost, .. }, column) in self.tiles.iter().zip(columns) {
            let row = column.z.abs_diff(min.z) as usize;
            let material = &mut materials[row * width as usize + column.x.abs_diff(min.x) as usize];
            // A wall's collision shape stops bodies whatever is drawn over it.
            if *material != MaterialId::WALL {
                *material = Surface { cost, is_ladder: false }.material(&mut palette)?;
            }
        }
        if empty_cells.are_floor(&materials, width as usize) {
            let empty = materials.iter_mut().filter(|material| **material == MaterialId::AIR);
            empty.for_each(|material| *material = MaterialId::GROUND);
        }
        TileMap::new(palette, width, materials)?.with_origin([min.x, min.z])
    }
}

/// Heights are a unit apart and centred on the origin, and NaN is a hole, as in Godot's physics.
pub(super) fn height_map_triangles(heights: &[f32], width: usize) -> Vec<Triangle> {
    let depth = heights.len().checked_div(width).unwrap_or(0);
    let center = Vector3::new(width as f32 - 1.0, 0.0, depth as f32 - 1.0) / 2.0;
    let at = |x: usize, z: usize| Vector3::new(x as f32, heights[z * width + x], z as f32) - center;
    let squares = (1..depth).flat_map(|z| (1..width).map(move |x| (x, z)));
    let halves = |(x, z)| {
        [[at(x - 1, z - 1), at(x - 1, z), at(x, z - 1)], [at(x, z - 1), at(x - 1, z), at(x, z)]]
    };
    squares.flat_map(halves).filter(|corners| corners.iter().all(|it| !it.y.is_nan())).collect()
}
