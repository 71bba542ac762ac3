//! Triangles in memory, and the doors, links and islands of a baked level.

mod declared;
mod raster;
mod surface;
mod walking;

use wayworld::Navigator;
use wayworld::bake::BakeSettings;
use wayworld::search::{Outcome, Request, Route, Search, Walker};
use wayworld::space::Lattice;
use wayworld::terrain::{MaterialId, Mesh, MeshSettings, Palette, Terrain};

type Point = [f64; 3];
type Triangle = [Point; 3];

const LATTICES: [Lattice; 2] = [Lattice::Square, Lattice::Hex];

fn quad([a, b, c, d]: [Point; 4]) -> Vec<Triangle> {
    vec![[a, b, c], [a, c, d]]
}

/// It rises along X from the first corner to the second.
fn floor([x, y, z]: Point, [to_x, to_y, to_z]: Point) -> Vec<Triangle> {
    quad([[x, y, z], [x, y, to_z], [to_x, to_y, to_z], [to_x, to_y, z]])
}

/// Of no thickness, from one corner to the opposite one.
fn wall([x, y, z]: Point, [to_x, to_y, to_z]: Point) -> Vec<Triangle> {
    quad([[x, y, z], [to_x, y, to_z], [to_x, to_y, to_z], [x, to_y, z]])
}

fn mesh(lattice: Lattice, triangles: impl IntoIterator<Item = Triangle>) -> Mesh {
    let settings = MeshSettings::default().with_lattice(lattice);
    let mut mesh = Mesh::new(Palette::default(), &settings).unwrap();
    mesh.add(triangles, MaterialId::GROUND).unwrap();
    mesh
}

fn bake(level: impl Terrain + 'static) -> Navigator {
    let settings = BakeSettings::for_level(level.info());
    Navigator::bake(level, &settings).unwrap()
}

/// The cheapest route's cost in world units.
#[track_caller]
fn cost(world: &Navigator, walker: Walker, ends: [Point; 2]) -> Option<f64> {
    let [from, to] = ends.map(|end| {
        let place = world.snap(walker, end).unwrap().expect("a floor");
        assert!((world.grid().position(place)[1] - end[1]).abs() < 0.3, "no floor at {end:?}");
        place
    });
    let (request, mut route) = (Request::new(from, to).with_walker(walker), Route::default());
    let outcome = world.find_route(&request.with_exact(true), &mut Search::default(), &mut route);
    (outcome.unwrap() == Outcome::Found).then(|| route.cost() * world.grid().cell())
}

/// Seeded numbers from 0 to 1.
fn dice(mut state: u64) -> impl FnMut() -> f64 {
    move || {
        state =
            state.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1_442_695_040_888_963_407);
        (state >> 11) as f64 / (1_u64 << 53) as f64
    }
}
