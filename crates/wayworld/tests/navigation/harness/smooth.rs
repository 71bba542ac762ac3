//! Random heightmaps and meshes.
//!
//! The oracle starts from the spans that the library reads from them; `tests/meshes` checks how
//! triangles become spans. Standing, stepping and editing are then the oracle's own.

use std::sync::Arc;

use wayworld::space::Lattice;
use wayworld::terrain::{Area, Extent, Heightmap, Mesh, MeshSettings, Patch, Span, Terrain};

use super::Dice;
use super::palette::palette;
use crate::oracle::{Level, Slab, Stuff};

const SURFACES: [Stuff; 6] =
    [Stuff::Ground, Stuff::Ground, Stuff::Ground, Stuff::Road, Stuff::Mud, Stuff::Water];
/// The cells between the corners of the random ground's triangles.
const PERIOD: i32 = 8;

#[derive(Clone, Debug)]
pub(crate) enum SmoothLevel {
    Heightmap(Heightmap),
    Mesh(Mesh),
}

/// Hills around height 0, where regions meet. Lengths are in cells.
struct Hills(u64);

impl Hills {
    fn dice_at(&self, [x, z]: [i32; 2]) -> Dice {
        Dice(self.0 ^ (x * 1000 + z) as u64)
    }

    /// Most corners are low, so that there is gentle ground between the peaks.
    fn corner_height(&self, corner: [i32; 2]) -> f64 {
        let mut dice = self.dice_at(corner);
        let relief = dice.pick(&[100, 300, 1200]);
        f64::from(dice.range(-relief / 2..=relief)) / 100.0
    }

    fn height(&self, at: [i32; 2]) -> f64 {
        let ([x, z], [u, v]) =
            (at.map(|v| v / PERIOD), at.map(|v| f64::from(v % PERIOD) / f64::from(PERIOD)));
        let row = |z| self.corner_height([x, z]) * (1.0 - u) + self.corner_height([x + 1, z]) * u;
        row(z) * (1.0 - v) + row(z + 1) * v
    }

    fn surface(&self, at: [i32; 2]) -> Stuff {
        self.dice_at(at.map(|v| !(v / PERIOD))).pick(&SURFACES)
    }
}

impl SmoothLevel {
    /// Hills with spikes, walls and holes, and the cell to bake them at.
    pub(super) fn heightmap(dice: &mut Dice, [width, depth]: [i32; 2]) -> (Self, f64) {
        let (hills, (palette, materials)) = (Hills(dice.next()), palette());
        let columns = (0..depth).flat_map(|z| (0..width).map(move |x| [x, z]));
        let (heights, surfaces): (Vec<_>, Vec<_>) = columns
            .map(|at| {
                let spike =
                    if dice.one_in(60) { f64::from(dice.range(-20..=20)) / 10.0 } else { 0.0 };
                let flaw = dice.one_in(80).then(|| dice.pick(&[Stuff::Air, Stuff::Wall]));
                (hills.height(at) + spike, materials[flaw.unwrap_or(hills.surface(at)) as usize])
            })
            .unzip();
        let voxel_size = dice.pick(&[1.0, 0.5]);
        let map = Heightmap::new(width as u32, heights).unwrap().with_voxel_size(voxel_size);
        let cell = voxel_size * dice.pick(&[1.0, 1.0, 0.7, 1.5]);
        (Self::Heightmap(map.with_materials(palette, surfaces).unwrap()), cell)
    }

    /// Hills with ramps, roofs and thin walls over them, across a corner of regions, and the cell
    /// to bake them at.
    pub(super) fn mesh(dice: &mut Dice, size: [i32; 2], hex: bool) -> (Self, f64) {
        const CELL: f64 = 0.25;
        let (hills, (palette, materials)) = (Hills(dice.next()), palette());
        let lattice = if hex { Lattice::Hex } else { Lattice::Square };
        let settings = MeshSettings::default().with_lattice(lattice).with_cell(CELL);
        let mut mesh = Mesh::new(palette, &settings.with_kerb(0.9 * CELL)).unwrap();
        let origin = size.map(|side| f64::from(dice.range(0..=side * 10)) / 10.0);
        let mut add_quad = |corners: [([i32; 2], f64); 4], stuff: Stuff| {
            let [a, b, c, d] = corners.map(|([x, z], y)| {
                [f64::from(x) - origin[0], y, f64::from(z) - origin[1]].map(|v| v * CELL)
            });
            mesh.add([[a, b, c], [a, c, d]], materials[stuff as usize]).unwrap();
        };
        for z in (0..size[1]).step_by(PERIOD as usize) {
            for x in (0..size[0]).step_by(PERIOD as usize) {
                let corners = [[x, z], [x, z + PERIOD], [x + PERIOD, z + PERIOD], [x + PERIOD, z]];
                add_quad(corners.map(|at| (at, hills.height(at))), hills.surface([x, z]));
            }
        }
        for _ in 0..10 {
            let [from, to] = [0; 2].map(|_| size.map(|side| dice.range(0..=side)));
            let to = [0, 1].map(|axis| from[axis] + (to[axis] - from[axis]) / 2);
            let (y, rise) = (hills.height(from), f64::from(dice.range(0..=80)) / 10.0);
            if dice.one_in(3) {
                let wall = [(from, y - 2.0), (to, y - 2.0), (to, y + rise), (from, y + rise)];
                add_quad(wall, dice.pick(&[Stuff::Wall, Stuff::Ground]));
            } else {
                let (y, beside) =
                    (y + dice.pick(&[0.0, 0.0, 3.2]), |[x, z]: [i32; 2]| [x + 4, z + 3]);
                let ramp = [(from, y), (beside(from), y), (beside(to), y + rise), (to, y + rise)];
                add_quad(ramp, dice.pick(&SURFACES));
            }
        }
        (Self::Mesh(mesh), CELL)
    }

    pub(super) fn terrain(&self) -> Arc<dyn Terrain> {
        match self {
            Self::Heightmap(map) => Arc::new(map.clone()),
            Self::Mesh(mesh) => Arc::new(mesh.clone()),
        }
    }

    /// The level in the oracle's terms.
    pub(super) fn read(&self) -> Level {
        let (terrain, materials) = (self.terrain(), palette().1);
        let (voxel_size, steps_per_voxel) =
            (terrain.info().voxel_size(), terrain.info().steps_per_voxel().into());
        let mut level = Level { voxel_size, steps_per_voxel, ..Level::new(-16, false) };
        let slab = |span: &Span| {
            let stuff = Stuff::ALL[materials.iter().position(|&id| id == span.material()).unwrap()];
            Slab { bottom: span.bottom(), top: span.top(), stuff, slope: span.slope() }
        };
        let Extent::Areas(areas) = terrain.extent() else { panic!("the level has no edge") };
        for key in areas.into_iter().reduce(Area::union).unwrap().patches() {
            let mut patch = Patch::default();
            terrain.read(key, &mut patch).unwrap();
            for [x, z] in key.columns().filter(|&[x, z]| !patch.column(x, z).is_empty()) {
                level.columns.insert([x, z], patch.column(x, z).iter().map(slab).collect());
            }
        }
        level
    }
}
