//! Blue noise, and the same forest in any order.

use rayon::prelude::*;
use wayworld::scatter::{BlueNoise, Instance, Recipe, Scatter, ScatterLayer};
use wayworld::space::{Grid, Lattice};
use wayworld::terrain::{Area, Generator, Terrain};

use crate::odds::assert_odds;
use crate::{BILLION, CORNERS, digest, distance, flat, plain, scatter, set};

fn points(seed: u64, spacing: f64, min: [f64; 2], side: f64) -> Vec<[f64; 2]> {
    let mut points = Vec::new();
    BlueNoise::new(seed, spacing).unwrap().points(min, min.map(|v| v + side), &mut points).unwrap();
    points
}

#[track_caller]
pub(crate) fn assert_spaced(mut points: Vec<[f64; 2]>, spacing: f64) {
    points.sort_by(|a, b| a[0].total_cmp(&b[0]));
    for (at, &point) in points.iter().enumerate() {
        let mut near = points[at + 1..].iter().take_while(|other| other[0] - point[0] < spacing);
        assert!(near.all(|&other| distance(point, other) >= spacing), "{point:?}");
    }
}

#[test]
fn points_are_dense_spaced_and_even_across_tiles() {
    for (spacing, min) in [(1.0, [-150.0; 2]), (0.07, [2e9, -2e9]), (13.7, [5.0; 2])] {
        let points = points(3, spacing, min, 300.0 * spacing);
        assert!(points.len() as f64 / 90_000.0 > 0.53, "{}", points.len());
        // No class of cells, and no part of a cell, is favoured.
        let class =
            |point: &[f64; 2]| point.map(|v| ((v / spacing * 2.0).floor() as i64).rem_euclid(4));
        assert_odds(points.iter().map(class), (0..16).map(|i| ([i / 4, i % 4], 1.0)));
        assert_spaced(points, spacing);
    }
}

#[test]
fn golden_points_and_countryside() {
    let bits = points(7, 2.5, [-40.0, 1e9], 80.0).into_iter().flatten().map(f64::to_bits);
    let land = Generator::new(1);
    let scatter = Scatter::new(&Recipe::countryside(), land.info(), 1).unwrap();
    let placed = scatter.place(&land, Area::new([0, 0], [512; 2]).unwrap()).unwrap();
    let numbers = placed.iter().flat_map(|instance| {
        let (at, entry) = (instance.transform(), instance.pick().entry_index() as u64);
        let floats = at.position.into_iter().chain(at.rotation).chain(at.scale);
        floats.map(f64::to_bits).chain([instance.id().point_id(), entry])
    });
    assert_eq!(
        format!("{:x} {} {:x}", digest(bits), placed.len(), digest(numbers)),
        "73b24ccbf8cdb811 3925 38876edb6b1527a9"
    );
}

#[test]
fn the_same_forest_forwards_backwards_and_in_parallel() {
    let land = Generator::new(1);
    let saved = serde_json::to_string(&Recipe::countryside()).unwrap();
    let recipes = [Recipe::countryside(), serde_json::from_str(&saved).unwrap()];
    assert_eq!(recipes[0].content_hash(), recipes[1].content_hash());
    let mut layers = std::collections::BTreeSet::new();
    for (lattice, [x, z]) in [
        (Lattice::Square, [0, 0]),
        (Lattice::Hex, [-300, -170]),
        (Lattice::Square, [BILLION, -BILLION]),
    ] {
        let fit = |recipe| Scatter::on_grid(recipe, land.info(), Grid::new(lattice), 4).unwrap();
        let [scatter, other] = recipes.each_ref().map(fit);
        let whole = scatter.place(&land, Area::new([x, z], [290; 2]).unwrap()).unwrap();
        let tiles = Vec::from_iter(
            (0..100).map(|i| Area::new([x + i % 10 * 29, z + i / 10 * 29], [29; 2]).unwrap()),
        );
        let place = |&tile: &Area| other.place(&land, tile).unwrap();
        let orders: [Vec<Instance>; 2] = [
            tiles.iter().rev().flat_map(place).collect(),
            tiles.par_iter().flat_map(place).collect(),
        ];
        for mut parts in orders {
            parts.sort_by_key(Instance::id);
            assert!(parts == whole && whole.is_sorted_by(|a, b| a.id() < b.id()));
        }
        for instance in whole.iter().step_by(23) {
            assert_eq!(
                scatter.find(&land, instance.id().to_string().parse().unwrap()).unwrap(),
                Some(*instance)
            );
            layers.insert(scatter.layer_of(instance.id()).unwrap().name().to_owned());
        }
    }
    assert_eq!(layers.len(), 5, "{layers:?}");
}

#[test]
fn spacing_holds_across_seams_and_an_unused_entry_or_layer_changes_nothing() {
    for corner in CORNERS {
        let ((land, area), trees) = (plain(corner, 64), ScatterLayer::new("trees", "all", 3.0));
        let before = scatter(set("all", &[("a", 2), ("b", 1)]), [trees.clone()], &land);
        let after = scatter(
            set("all", &[("x", 0), ("a", 2), ("b", 1)]),
            [ScatterLayer::new("more", "all", 2.0), trees],
            &land,
        );
        let [before, after] = [before, after].map(|scatter| {
            let chunks =
                area.patches().map(|key| Area::new([key.x * 16, key.z * 16], [16; 2]).unwrap());
            let placed = chunks.flat_map(|chunk| scatter.place(&land, chunk).unwrap());
            let trees =
                placed.filter(|tree| scatter.layer_of(tree.id()).unwrap().name() == "trees");
            let asset = |tree: &Instance| {
                scatter.recipe().library().get(tree.pick()).unwrap().asset().to_owned()
            };
            Vec::from_iter(trees.map(|tree| (tree.id(), flat(&tree), asset(&tree))))
        });
        assert!(before == after && before.len() > 220);
        assert_spaced(before.iter().map(|tree| tree.1).collect(), 3.0);
    }
}
