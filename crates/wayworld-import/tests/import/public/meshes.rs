//! Routes on the public meshes, against rays cast at their triangles.

use std::path::Path;

use wayworld::space::Lattice;
use wayworld::terrain::MeshSettings;
use wayworld_import::ImportOptions;

use super::files;
use super::routes::routes;

type Point = [f64; 3];

fn triangles(path: &Path) -> Vec<[Point; 3]> {
    let bytes = std::fs::read(path).unwrap();
    let (positions, faces): (Vec<f64>, Vec<Vec<usize>>) = match str::from_utf8(&bytes) {
        Ok(obj) => {
            let after = |key| {
                obj.lines()
                    .filter_map(move |line| line.strip_prefix(key))
                    .map(str::split_whitespace)
            };
            let index =
                |corner: &str| corner.split('/').next().unwrap().parse::<usize>().unwrap() - 1;
            (
                after("v ").flatten().map(|v| v.parse().unwrap()).collect(),
                after("f ").map(|f| f.map(index).collect()).collect(),
            )
        }
        // The one GLB has a single mesh: 884 positions at the start, and 4,836 indices at the end.
        Err(_) => {
            let data = &bytes[bytes.len() - 27_352..];
            let positions =
                data[..884 * 12].as_chunks().0.iter().map(|&v| f32::from_le_bytes(v).into());
            let indices = data[17_680..].as_chunks().0.chunks(3);
            (
                positions.collect(),
                indices
                    .map(|t| t.iter().map(|&v| u16::from_le_bytes(v).into()).collect())
                    .collect(),
            )
        }
    };
    let fan = |face: &Vec<usize>| {
        Vec::from_iter(face[1..].windows(2).map(|pair| [face[0], pair[0], pair[1]]))
    };
    faces.iter().flat_map(fan).map(|t| t.map(|at| positions.as_chunks().0[at])).collect()
}

/// Whether a segment passes through a triangle, by the signs of five volumes.
fn hits([p, q]: [Point; 2], &[a, b, c]: &[Point; 3]) -> bool {
    let volume = |origin: Point, corners: [Point; 3]| {
        let [u, v, w] = corners.map(|corner| [0, 1, 2].map(|i| corner[i] - origin[i]));
        (0..3)
            .map(|i| u[i] * (v[(i + 1) % 3] * w[(i + 2) % 3] - v[(i + 2) % 3] * w[(i + 1) % 3]))
            .sum::<f64>()
            > 0.0
    };
    volume(p, [a, b, c]) != volume(q, [a, b, c])
        && volume(p, [q, a, b]) == volume(p, [q, b, c])
        && volume(p, [q, a, b]) == volume(p, [q, c, a])
}

#[test]
#[ignore = "needs WAYWORLD_DATA"]
fn a_human_has_a_floor_and_room_on_every_leg() {
    let paths = [files("mesh", "obj"), files("mesh", "glb")].concat();
    for (path, lattice) in
        paths.iter().flat_map(|path| [(path, Lattice::Square), (path, Lattice::Hex)])
    {
        let triangles = triangles(path);
        let options =
            ImportOptions::default().with_mesh(MeshSettings::default().with_lattice(lattice));
        let (world, routes) = routes(path, &options);
        for step in routes.iter().flat_map(|route| route.places().windows(2)) {
            let [a, b] =
                [step[0], step[1]].map(|place| world.position(Default::default(), place).unwrap());
            let end = world.node_id(Default::default(), step[1]).unwrap().unwrap();
            let is_at_ledge = world.node(end).unwrap().is_passing;
            let is_near = |t: &&[Point; 3]| {
                [0, 2].iter().all(|&i| {
                    t.iter().any(|p| p[i] < b[i] + 0.6) && t.iter().any(|p| p[i] > b[i] - 0.6)
                })
            };
            let near = Vec::from_iter(triangles.iter().filter(is_near));
            let is_hit = |segment| near.iter().any(|triangle| hits(segment, triangle));
            let moved = |p: Point, by: Point| [0, 1, 2].map(|i| p[i] + by[i]);
            let around =
                (-8..=8).flat_map(|x| (-8..=8).map(move |z| [x, z].map(|v| f64::from(v) * 0.021)));
            let has_floor =
                around.into_iter().any(|[x, z]| is_hit([0.01, -0.6].map(|y| moved(b, [x, y, z]))));
            assert!(
                has_floor && !is_hit([0.01, 1.79].map(|y| moved(b, [0.0, y, 0.0]))),
                "{path:?} {lattice}: {b:?}"
            );
            let high = a[1].max(b[1]);
            for y in [0.5, 1.0, 1.5, 1.75] {
                assert!(
                    !is_hit([a, b].map(|p| [p[0], high + y, p[2]])),
                    "{path:?} {lattice}: {a:?} to {b:?}"
                );
            }
            for [x, z] in
                [[0.29, 0.0], [-0.29, 0.0], [0.0, 0.29], [0.0, -0.29], [0.2, 0.2], [-0.2, 0.2]]
            {
                assert!(
                    is_at_ledge || !is_hit([moved(b, [0.0, 1.4, 0.0]), moved(b, [x, 1.4, z])]),
                    "{path:?} {lattice}: beside {b:?}"
                );
            }
        }
    }
}
