//! Seeded levels of triangles, in metres with Y up. Each covers X and Z from 0 to its side.
//!
//! This file uses only `wayworld`, so that another program can include it by its path.

use std::f64::consts::TAU;

use wayworld::terrain::{MaterialId, Mesh, MeshSettings, Palette};

/// The seed of the levels that the library is tuned on.
pub(crate) const TUNING_SEED: u64 = 1;
/// The seed of the levels whose figures are published. Don't tune on these.
pub(crate) const REPORT_SEED: u64 = 2;

const HOUSES: usize = 150;
const PROPS: usize = 1000;
const WALL_THICKNESS: f64 = 0.25;
const WALL_HEIGHT: f64 = 3.5;
const DOORWAY_WIDTH: f64 = 1.2;
const DOORWAY_HEIGHT: f64 = 2.4;
/// How far walls and props reach below the ground at their centres, so that no slope shows a gap.
const FOOTING: f64 = 2.0;

/// Corners run anticlockwise, seen from the front.
pub(crate) type Triangle = [[f64; 3]; 3];

pub(crate) struct Generated {
    pub triangles: Vec<Triangle>,
    pub doorways: Vec<Doorway>,
}

/// A gap in a house's wall.
#[derive(Clone, Copy)]
pub(crate) struct Doorway {
    /// On the ground, in the middle of the gap.
    pub center: [f64; 3],
    /// The unit vector along the wall, as X and Z.
    pub along: [f64; 2],
    pub width: f64,
    pub height: f64,
}

/// Rolling ground, 100 m a side, all of which a human can walk.
pub(crate) fn open_hills(seed: u64) -> Generated {
    let ground = Ground::new(&mut Dice(seed), [25.0, 70.0], 0.13);
    Generated { triangles: ground.triangles(100.0, 100), doorways: Vec::new() }
}

/// Rolling ground, 300 m a side, with 150 turned houses and 1,000 props. Each house has a pitched
/// roof and one or two doorways.
pub(crate) fn town(seed: u64) -> Generated {
    const SIDE: f64 = 300.0;
    let mut dice = Dice(seed);
    let ground = Ground::new(&mut dice, [60.0, 160.0], 0.05);
    let mut town = Generated { triangles: ground.triangles(SIDE, 150), doorways: Vec::new() };
    let mut houses = Vec::<Plot>::new();
    while houses.len() < HOUSES {
        let house = Plot::random(&mut dice, SIDE, [6.0, 13.0]);
        if houses.iter().all(|other| other.gap_to(&house) > 1.0) {
            town.add_house(&house, &ground, dice.between([0.0, 1.0]) < 0.4);
            houses.push(house);
        }
    }
    let mut props = 0;
    while props < PROPS {
        let prop = Plot::random(&mut dice, SIDE, [0.5, 2.5]);
        let is_clear_of = |&Doorway { center: [x, _, z], .. }: &Doorway| {
            (x - prop.center[0]).hypot(z - prop.center[1]) > prop.radius() + 1.5
        };
        if town.doorways.iter().all(is_clear_of) {
            let (floor, height) = (ground.height(prop.center), dice.between([0.8, 2.5]));
            town.add_prop(&prop, [floor - FOOTING, floor + height]);
            props += 1;
        }
    }
    town
}

/// Flat ground, 1 km a side, with 20 turned boxes.
pub(crate) fn plane(seed: u64) -> Generated {
    const SIDE: f64 = 1000.0;
    let (mut dice, ground) = (Dice(seed), Ground { waves: Vec::new() });
    let mut plane = Generated { triangles: ground.triangles(SIDE, 1), doorways: Vec::new() };
    for _ in 0..20 {
        let plot = Plot::random(&mut dice, SIDE, [4.0, 20.0]);
        plane.add_prop(&plot, [-FOOTING, dice.between([2.0, 6.0])]);
    }
    plane
}

impl Generated {
    /// The triangles as a level that can be baked.
    pub(crate) fn mesh(&self, settings: &MeshSettings) -> wayworld::Result<Mesh> {
        let mut mesh = Mesh::new(Palette::default(), settings)?;
        mesh.add(self.triangles.iter().copied(), MaterialId::GROUND)?;
        Ok(mesh)
    }

    fn add_house(&mut self, plot: &Plot, ground: &Ground, has_back_door: bool) {
        let [x, z] = plot.half_size;
        let floor = ground.height(plot.center);
        let [bottom, eaves] = [floor - FOOTING, floor + WALL_HEIGHT];
        for left in [-x, x - WALL_THICKNESS] {
            self.add_box(plot, [left, bottom, -z], [left + WALL_THICKNESS, eaves, z]);
        }
        for (near, has_doorway) in [(-z, true), (z - WALL_THICKNESS, has_back_door)] {
            let (far, jamb) = (near + WALL_THICKNESS, DOORWAY_WIDTH / 2.0);
            if !has_doorway {
                self.add_box(plot, [-x, bottom, near], [x, eaves, far]);
                continue;
            }
            let [center_x, _, center_z] = plot.to_world([0.0, 0.0, near.midpoint(far)]);
            let sill = ground.height([center_x, center_z]);
            self.add_box(plot, [-x, bottom, near], [-jamb, eaves, far]);
            self.add_box(plot, [jamb, bottom, near], [x, eaves, far]);
            let lintel = (sill + DOORWAY_HEIGHT).min(eaves - 0.1);
            self.add_box(plot, [-jamb, lintel, near], [jamb, eaves, far]);
            self.doorways.push(Doorway {
                center: [center_x, sill, center_z],
                along: plot.along,
                width: DOORWAY_WIDTH,
                height: lintel - sill,
            });
        }
        let ridge = eaves + 0.6 * z;
        self.add_face(plot, &[[-x, eaves, -z], [-x, ridge, 0.0], [x, ridge, 0.0], [x, eaves, -z]]);
        self.add_face(plot, &[[x, eaves, z], [x, ridge, 0.0], [-x, ridge, 0.0], [-x, eaves, z]]);
        self.add_face(plot, &[[-x, eaves, z], [-x, ridge, 0.0], [-x, eaves, -z]]);
        self.add_face(plot, &[[x, eaves, -z], [x, ridge, 0.0], [x, eaves, z]]);
    }

    /// Adds a box over a whole plot.
    fn add_prop(&mut self, plot: &Plot, [bottom, top]: [f64; 2]) {
        let [x, z] = plot.half_size;
        self.add_box(plot, [-x, bottom, -z], [x, top, z]);
    }

    /// Adds a closed box between two corners, which are in the plot's axes.
    fn add_box(&mut self, plot: &Plot, min: [f64; 3], max: [f64; 3]) {
        // Bits 0, 1 and 2 of a corner's number choose `max` on X, Y and Z.
        const FACES: [[usize; 4]; 6] =
            [[0, 4, 6, 2], [1, 3, 7, 5], [0, 1, 5, 4], [2, 6, 7, 3], [0, 2, 3, 1], [4, 5, 7, 6]];
        let corner = |number: usize| [0, 1, 2].map(|axis| [min, max][number >> axis & 1][axis]);
        for face in FACES {
            self.add_face(plot, &face.map(corner));
        }
    }

    /// Adds a convex face whose corners are in the plot's axes.
    fn add_face(&mut self, plot: &Plot, corners: &[[f64; 3]]) {
        let fan = corners[1..].windows(2).map(|edge| [corners[0], edge[0], edge[1]]);
        self.triangles.extend(fan.map(|triangle| triangle.map(|corner| plot.to_world(corner))));
    }
}

/// A turned rectangle on the map, with axes of its own through its centre.
struct Plot {
    center: [f64; 2],
    half_size: [f64; 2],
    /// Its X axis, as the world's X and Z.
    along: [f64; 2],
}

impl Plot {
    /// A plot that lies wholly in a level, and whose sides are within `lengths`.
    fn random(dice: &mut Dice, level_side: f64, lengths: [f64; 2]) -> Self {
        let margin = lengths[1];
        Self {
            center: [(); 2].map(|()| dice.between([margin, level_side - margin])),
            half_size: [(); 2].map(|()| dice.between(lengths) / 2.0),
            along: dice.direction(),
        }
    }

    fn radius(&self) -> f64 {
        self.half_size[0].hypot(self.half_size[1])
    }

    /// The distance between the circles round two plots.
    fn gap_to(&self, other: &Self) -> f64 {
        let [x, z] = [0, 1].map(|axis| self.center[axis] - other.center[axis]);
        x.hypot(z) - self.radius() - other.radius()
    }

    fn to_world(&self, [x, y, z]: [f64; 3]) -> [f64; 3] {
        let [cos, sin] = self.along;
        [self.center[0] + x * cos - z * sin, y, self.center[1] + x * sin + z * cos]
    }
}

/// Heights as a sum of sine waves.
struct Ground {
    waves: Vec<Wave>,
}

struct Wave {
    direction: [f64; 2],
    radians_per_metre: f64,
    phase: f64,
    amplitude: f64,
}

impl Ground {
    /// Four waves, each of which rises by at most `slope` metres in a metre.
    fn new(dice: &mut Dice, wavelengths: [f64; 2], slope: f64) -> Self {
        let wave = |_| {
            let radians_per_metre = TAU / dice.between(wavelengths);
            let (direction, phase) = (dice.direction(), dice.between([0.0, TAU]));
            Wave { direction, radians_per_metre, phase, amplitude: slope / radians_per_metre }
        };
        Self { waves: (0..4).map(wave).collect() }
    }

    fn height(&self, [x, z]: [f64; 2]) -> f64 {
        let height = |wave: &Wave| {
            let along = x * wave.direction[0] + z * wave.direction[1];
            wave.amplitude * (along * wave.radians_per_metre + wave.phase).sin()
        };
        self.waves.iter().map(height).sum()
    }

    /// Two triangles for each square of a grid with `squares` along each side.
    fn triangles(&self, side: f64, squares: u32) -> Vec<Triangle> {
        let corner = |column: [u32; 2]| {
            let [x, z] = column.map(|at| side * f64::from(at) / f64::from(squares));
            [x, self.height([x, z]), z]
        };
        let square = |number: u32| {
            let [x, z] = [number % squares, number / squares];
            let [a, b, c, d] = [[x, z], [x, z + 1], [x + 1, z + 1], [x + 1, z]].map(corner);
            [[a, b, c], [a, c, d]]
        };
        (0..squares * squares).flat_map(square).collect()
    }
}

/// The SplitMix64 generator.
struct Dice(u64);

impl Dice {
    fn between(&mut self, [low, high]: [f64; 2]) -> f64 {
        self.0 = self.0.wrapping_add(0x9e37_79b9_7f4a_7c15);
        let mut bits = (self.0 ^ self.0 >> 30).wrapping_mul(0xbf58_476d_1ce4_e5b9);
        bits = (bits ^ bits >> 27).wrapping_mul(0x94d0_49bb_1331_11eb);
        low + (high - low) * (bits ^ bits >> 31) as f64 / u64::MAX as f64
    }

    /// A unit vector, as X and Z.
    fn direction(&mut self) -> [f64; 2] {
        let (sin, cos) = self.between([0.0, TAU]).sin_cos();
        [cos, sin]
    }
}
