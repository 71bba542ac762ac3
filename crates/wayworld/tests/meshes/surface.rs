//! The walkable surface as it is drawn.

use wayworld::graph::Obstacle;

use super::*;

fn surface(world: &Navigator) -> Vec<Triangle> {
    let mut triangles = vec![[[9.0; 3]; 3]];
    world.surface(Walker::default(), &mut triangles).unwrap();
    triangles
}

/// As seen from above. It is negative if the triangle faces down.
fn area(&[a, b, c]: &Triangle) -> f64 {
    ((b[2] - a[2]) * (c[0] - a[0]) - (b[0] - a[0]) * (c[2] - a[2])) / 2.0
}

#[test]
fn a_flat_floor_is_a_few_triangles_that_leave_out_edges_and_obstacles() {
    for lattice in LATTICES {
        let mut world = bake(mesh(lattice, floor([-20.0, 2.0, -5.0], [20.0, 2.0, 5.0])));
        let open = surface(&world);
        let whole = open.iter().map(area).sum::<f64>();
        assert!(open.len() < 200, "{} triangles", open.len());
        assert!(open.as_flattened().iter().all(|corner| (corner[1] - 2.0).abs() < 0.02));
        assert!((39.0 * 9.0..39.6 * 9.6).contains(&whole), "{whole}");

        world.add_obstacle(Obstacle::cuboid([4.0; 3]).at([0.0, 3.0, 0.0])).unwrap();
        let hole = whole - surface(&world).iter().map(area).sum::<f64>();
        assert!((4.4 * 4.4..5.2 * 5.2).contains(&hole), "{hole}");
    }
}

#[test]
fn it_lies_on_hills_and_on_a_deck_above_them() {
    let hill = |x: f64, z: f64| (x * 0.5).sin() * (z * 0.4).cos();
    let corner = |x: i32, z: i32| {
        let [x, z] = [x, z].map(|v| f64::from(v) / 2.0);
        [x, hill(x, z), z]
    };
    let ground = (-30..30).flat_map(|x| {
        (-10..10).flat_map(move |z| {
            quad([corner(x, z), corner(x, z + 1), corner(x + 1, z + 1), corner(x + 1, z)])
        })
    });
    for lattice in LATTICES {
        let deck = floor([-5.0, 6.0, -3.0], [5.0, 6.0, 3.0]);
        let (mut on_deck, mut on_ground) = (0.0, 0.0);
        for triangle in surface(&bake(mesh(lattice, ground.clone().chain(deck)))) {
            assert!(area(&triangle) > -1e-9, "{triangle:?} faces down");
            let is_deck = triangle[0][1] > 3.0;
            let middle = [0, 1, 2].map(|axis| triangle.iter().map(|it| it[axis] / 3.0).sum());
            for [x, y, z] in triangle.into_iter().chain([middle]) {
                let expected = if is_deck { 6.0 } else { hill(x, z) };
                assert!((y - expected).abs() < 0.2, "{y} for {expected} at {x}, {z}");
            }
            *(if is_deck { &mut on_deck } else { &mut on_ground }) += area(&triangle);
        }
        assert!((9.0 * 5.0..9.6 * 5.6).contains(&on_deck), "{on_deck}");
        assert!((29.0 * 9.0..29.6 * 9.6).contains(&on_ground), "{on_ground}");
    }
}
