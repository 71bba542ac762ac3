//! Spans against points of the triangles that they came from.

use std::collections::BTreeMap;

use wayworld::ErrorKind;
use wayworld::space::{Lattice, Layers};
use wayworld::terrain::{Extent, Material, MaterialId, Mesh, MeshSettings, Palette, Patch, Span};
use wayworld::terrain::{PatchKey, Terrain};

use crate::{dice, floor, mesh, wall};

fn spans(level: &Mesh) -> BTreeMap<[i32; 2], Vec<Span>> {
    let Extent::Areas(areas) = level.extent() else { panic!("a mesh has an edge") };
    let mut columns = BTreeMap::new();
    for key in areas.into_iter().flat_map(|area| area.patches()) {
        let mut patch = Patch::default();
        level.read(key, &mut patch).unwrap();
        columns.extend(key.columns().map(|[x, z]| ([x, z], patch.column(x, z).to_vec())));
    }
    columns.retain(|_, spans| !spans.is_empty());
    columns
}

#[test]
fn spans_hold_every_point_of_a_triangle_and_little_else() {
    const SAMPLES: u32 = 200;
    let mut roll = dice(1);
    for round in 0..60 {
        let (centre, size) = ([0.0, -77.7, 2e8][round % 3], [0.3, 4.0, 4.0, 18.0][round % 4]);
        let mut corner = || [centre, 0.0, -centre].map(|v| v + (roll() - 0.5) * size);
        let [a, b, mut c] = [corner(), corner(), corner()];
        if round % 5 == 0 {
            c = [a[0], c[1], a[2]];
        }
        let columns = spans(&mesh(Lattice::Square, [[a, b, c]]));
        let mut reached = BTreeMap::new();
        for (u, v) in (0..=SAMPLES).flat_map(|u| (0..=SAMPLES - u).map(move |v| (u, v))) {
            let [u, v] = [u, v].map(|t| f64::from(t) / f64::from(SAMPLES));
            let [x, y, z] = [0, 1, 2].map(|i| (a[i] + u * (b[i] - a[i]) + v * (c[i] - a[i])) / 0.2);
            let (column, y) = ([x, z].map(|v| v.floor() as i32), y * 16.0);
            let range = reached.entry(column).or_insert([y; 2]);
            *range = [range[0].min(y), range[1].max(y)];
            if [x, z].iter().all(|v| (v - v.round()).abs() > 0.002) {
                let span = columns[&column][0];
                assert!(f64::from(span.bottom()) < y + 0.02 && y - 0.02 < f64::from(span.top()));
            }
        }
        for (&[x, z], spans) in &columns {
            let around = (-1..=1).flat_map(|dx| (-1..=1).map(move |dz| [x + dx, z + dz]));
            let near = around.filter_map(|column| reached.get(&column));
            let [low, high] =
                near.fold([f64::MAX, f64::MIN], |r, s| [r[0].min(s[0]), r[1].max(s[1])]);
            let slack = 2.0 + size / f64::from(SAMPLES) * 160.0;
            assert!(f64::from(spans[0].bottom()) > low - slack, "{round}");
            assert!(f64::from(spans[0].top()) < high + slack, "{round}");
        }
    }
}

#[test]
fn faces_on_the_edges_of_voxels_do_not_spill_over() {
    let corners = [[1.0, 1.0], [1.0, 3.2], [2.2, 3.2], [2.2, 1.0], [1.0, 1.0]];
    let sides =
        corners.windows(2).flat_map(|p| wall([p[0][0], 0., p[0][1]], [p[1][0], 1., p[1][1]]));
    let crate_ = sides.chain(floor([1.0, 1.0, 1.0], [2.2, 1.0, 3.2]));
    let rounded = crate_.map(|t| t.map(|corner| corner.map(|v| f64::from(v as f32))));
    let columns = spans(&mesh(Lattice::Square, rounded));
    assert!(columns.keys().copied().eq((5..11).flat_map(|x| (5..16).map(move |z| [x, z]))));
    assert!(columns.values().all(|s| s.len() == 1 && (s[0].top(), s[0].slope()) == (80, 0)));
}

#[test]
fn a_marked_area_shows_over_the_floor_that_it_lies_on() {
    let mut palette = Palette::default();
    let kind = palette.add_kind("mud", Layers::GROUND, 3.0).unwrap();
    let mud = palette.add(Material::new("mud", [0; 3]).with_kind(kind)).unwrap();
    let tiles = palette.add(Material::new("tiles", [0; 3])).unwrap();
    let mut level = Mesh::new(palette, &MeshSettings::default().with_cell(1.0)).unwrap();
    for (to_x, material) in
        [(1.0, MaterialId::WALL), (2.0, mud), (3.0, tiles), (4.0, MaterialId::AIR)]
    {
        level.add(floor([0.0; 3], [to_x, 0.0, 1.0]), material).unwrap();
    }
    let tops = Vec::from_iter(spans(&level).values().map(|spans| spans[0].material()));
    assert_eq!(tops, [MaterialId::WALL, mud, tiles]);
}

#[test]
fn too_many_stacked_surfaces_are_refused() {
    let level = mesh(Lattice::Square, (0..17_000).flat_map(|_| floor([0.0; 3], [3.2, 0.0, 3.2])));
    let error = level.read(PatchKey::containing(0, 0), &mut Patch::default()).unwrap_err();
    assert_eq!(error.kind(), ErrorKind::Limit);
}

#[test]
fn bad_numbers_are_errors() {
    let mut level = mesh(Lattice::Square, []);
    for bad in [f64::NAN, f64::INFINITY, 1e9] {
        let error = level.add(floor([0.0; 3], [bad, 0.0, 1.0]), MaterialId::GROUND).unwrap_err();
        assert_eq!(error.kind(), ErrorKind::Limit);
        for settings in
            [MeshSettings::default().with_cell(bad), MeshSettings::default().with_kerb(bad)]
        {
            assert!(Mesh::new(Palette::default(), &settings).is_err());
        }
    }
    for indices in [&[0, 0][..], &[0, 0, 1]] {
        assert!(level.add_indexed(&[[0_f32; 3]], indices, MaterialId::GROUND).is_err());
    }
    assert!(spans(&level).is_empty());
}

#[test]
fn the_top_of_a_one_sided_ceiling_is_no_floor() {
    for (one_sided, slopes) in [(false, [0, 0]), (true, [0, 90])] {
        let settings = MeshSettings::default().with_one_sided(one_sided);
        let mut level = Mesh::new(Palette::default(), &settings).unwrap();
        let faces = [floor([0.0; 3], [1.0, 0.0, 1.0]), floor([1.0, 3.0, 0.0], [0.0, 3.0, 1.0])];
        level.add(faces.concat(), MaterialId::GROUND).unwrap();
        assert!(spans(&level)[&[2, 2]].iter().map(|span| span.slope()).eq(slopes));
    }
}
