//! Levels of boxes in metres, turned and shifted as a whole.

use wayworld::Navigator;
use wayworld::bake::{BakeSettings, Body};
use wayworld::search::{Outcome, Path, Request, Route, Search, Walker};
use wayworld::space::{Lattice, Transform};
use wayworld::terrain::{self, MaterialId, Mesh, MeshSettings, Palette, Part};

use crate::harness::Dice;

pub(crate) const LATTICES: [Lattice; 2] = [Lattice::Square, Lattice::Hex];

/// A closed box whose top may slope along X. It may be as thin as a sheet.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Solid {
    pub x: [f64; 2],
    pub z: [f64; 2],
    pub bottom: f64,
    /// At each end of `x`.
    pub top: [f64; 2],
}

impl Solid {
    pub(crate) fn new(x: [f64; 2], z: [f64; 2], [bottom, top]: [f64; 2]) -> Self {
        Self { x, z, bottom, top: [top; 2] }
    }

    pub(crate) fn top_at(&self, [x, z]: [f64; 2]) -> Option<f64> {
        let part = (x - self.x[0]) / (self.x[1] - self.x[0]);
        let is_over = (0.0..=1.0).contains(&part) && (self.z[0]..=self.z[1]).contains(&z);
        is_over.then(|| self.top[0] + (self.top[1] - self.top[0]) * part)
    }

    /// They face outward.
    pub(crate) fn triangles(&self) -> impl Iterator<Item = [[f64; 3]; 3]> {
        let corner = |bits: usize| {
            let y = if bits & 2 == 0 { self.bottom } else { self.top[bits & 1] };
            [self.x[bits & 1], y, self.z[bits >> 2]]
        };
        let sides =
            [[0, 4, 6, 2], [1, 3, 7, 5], [0, 1, 5, 4], [2, 6, 7, 3], [0, 2, 3, 1], [4, 5, 7, 6]];
        let sides = sides.map(|side| side.map(corner));
        sides.into_iter().flat_map(|[a, b, c, d]| [[a, b, c], [a, c, d]])
    }
}

pub(crate) struct Scene {
    pub solids: Vec<Solid>,
    angle: f64,
    shift: [f64; 3],
    /// Whether it is baked from a part for each solid, and not from one mesh.
    pub is_of_parts: bool,
}

impl Scene {
    /// One in four is not turned, and some lie across a corner of regions or far from the origin.
    pub(crate) fn new(dice: &mut Dice, solids: Vec<Solid>) -> Self {
        let angle = if dice.one_in(4) { 0.0 } else { between(dice, 0.0, std::f64::consts::TAU) };
        let site = dice.pick(&[0.0, 0.0, -40.0, 1.0e6]);
        let shift = [site, 0.0, -site].map(|v| v + between(dice, -1.0, 1.0));
        Self { solids, angle, shift, is_of_parts: false }
    }

    pub(crate) fn to_world(&self, [x, y, z]: [f64; 3]) -> [f64; 3] {
        let (sin, cos) = self.angle.sin_cos();
        let turned = [x * cos - z * sin, y, x * sin + z * cos];
        [0, 1, 2].map(|axis| turned[axis] + self.shift[axis])
    }

    pub(crate) fn to_scene(&self, point: [f64; 3]) -> [f64; 3] {
        let ([x, y, z], (sin, cos)) =
            ([0, 1, 2].map(|i| point[i] - self.shift[i]), self.angle.sin_cos());
        [x * cos + z * sin, y, z * cos - x * sin]
    }

    /// With default settings.
    pub(crate) fn mesh(&self) -> Mesh {
        let mut mesh = Mesh::new(Palette::default(), &MeshSettings::default()).unwrap();
        let triangles = self.solids.iter().flat_map(Solid::triangles);
        mesh.add(triangles.map(|it| it.map(|corner| self.to_world(corner))), MaterialId::GROUND)
            .unwrap();
        mesh
    }

    fn parts(&self) -> terrain::Scene {
        let mut scene = terrain::Scene::new(Palette::default(), &MeshSettings::default()).unwrap();
        let transform =
            Transform::at(self.shift).with_degrees([0.0, -self.angle.to_degrees(), 0.0]);
        for solid in &self.solids {
            let triangles = (0..12).map(|first| [0, 1, 2].map(|corner| 3 * first + corner));
            let part = Part::mesh(solid.triangles().flatten(), triangles).unwrap();
            scene.add(part.with_transform(transform)).unwrap();
        }
        scene
    }

    pub(crate) fn bake(&self, lattice: Lattice, body: &Body) -> Baked<'_> {
        self.bake_with(&BakeSettings::default().with_lattice(lattice).with_body(body.clone()))
    }

    pub(crate) fn bake_with(&self, settings: &BakeSettings) -> Baked<'_> {
        let world = match self.is_of_parts {
            true => Navigator::bake(self.parts(), settings),
            false => Navigator::bake(self.mesh(), settings),
        };
        Baked { scene: self, world: world.unwrap() }
    }
}

/// Its points are the scene's own.
pub(crate) struct Baked<'a> {
    pub scene: &'a Scene,
    pub world: Navigator,
}

impl Baked<'_> {
    /// Where the body stands for a point.
    pub(crate) fn snap(&self, point: [f64; 3]) -> Option<[f64; 3]> {
        let place = self.world.snap(Walker::default(), self.scene.to_world(point)).unwrap()?;
        Some(self.scene.to_scene(self.world.position(Walker::default(), place).unwrap()))
    }

    /// The ways between two points, if there are any: a route's waypoints and a path's corners.
    pub(crate) fn ways(&self, from: [f64; 3], to: [f64; 3]) -> Option<Vec<Vec<[f64; 3]>>> {
        let request = Request::new(self.scene.to_world(from), self.scene.to_world(to));
        let (mut search, mut route, mut path) =
            (Search::default(), Route::default(), Path::default());
        let outcome = self.world.find_route(&request, &mut search, &mut route).unwrap();
        assert_eq!(
            self.world.find_path(&request, &mut search, &mut path),
            Ok(outcome),
            "{from:?} to {to:?}"
        );
        let mut waypoints = Vec::new();
        self.world.waypoints(&route, &mut waypoints).unwrap();
        let in_scene =
            |way: &[[f64; 3]]| way.iter().map(|&point| self.scene.to_scene(point)).collect();
        (outcome == Outcome::Found).then(|| vec![in_scene(&waypoints), in_scene(path.corners())])
    }
}

pub(crate) fn between(dice: &mut Dice, low: f64, high: f64) -> f64 {
    low + (high - low) * f64::from(dice.range(0..=100_000)) / 100_000.0
}

pub(crate) fn human() -> Body {
    Body::human("person")
}

/// Points along some ways, a centimetre apart.
pub(crate) fn along(ways: &[Vec<[f64; 3]>]) -> impl Iterator<Item = [f64; 3]> {
    ways.iter().flat_map(|way| way.windows(2)).flat_map(|leg| {
        let count = ((leg[1][0] - leg[0][0]).hypot(leg[1][2] - leg[0][2]) * 100.0).ceil().max(1.0);
        let point = move |part: f64| [0, 1, 2].map(|i| leg[0][i] + (leg[1][i] - leg[0][i]) * part);
        (0..=count as u32).map(move |step| point(f64::from(step) / count))
    })
}
