//! The rules of layers.

use wayworld::collection::TagSources;
use wayworld::scatter::{Exclusion, Instance, Mask, ScatterLayer};
use wayworld::space::Layers;
use wayworld::terrain::{
    Area, Heightmap, Material, MaterialId, Palette, Terrain, TerrainInfo, Voxels,
};

use crate::grammar::kit;
use crate::{CORNERS, assert_near, distance, flat, plain, scatter, set};

fn layer() -> ScatterLayer {
    ScatterLayer::new("trees", "all", 1.0)
}

fn place(land: &dyn Terrain, area: Area, layer: ScatterLayer) -> Vec<Instance> {
    scatter(set("all", &[("a", 1)]), [layer], land).place(land, area).unwrap()
}

/// A layer has just those instances of the plain one that `keeps`: some, and not all.
#[track_caller]
fn assert_keeps(
    land: &dyn Terrain,
    area: Area,
    ruled: ScatterLayer,
    keeps: impl Fn([f64; 3]) -> bool,
) {
    let (mut all, kept) = (place(land, area, layer()), place(land, area, ruled));
    assert!(!kept.is_empty() && kept.len() < all.len(), "{} of {}", kept.len(), all.len());
    all.retain(|instance| keeps(instance.transform().position));
    assert!(kept == all, "{} are kept, not {}", kept.len(), all.len());
}

/// Plain ground with a lawn from 8 to 19 by 8 to 15, and a pond from x = 24.
fn garden() -> (Voxels, Area) {
    let mut palette = Palette::default();
    let wet = palette.add_kind("wet", Layers::WATER, 1.0).unwrap();
    let materials = [
        Material::new("lawn", [0; 3]),
        Material::new("pond", [0; 3]).with_solid(false).with_kind(wet),
    ];
    let [lawn, pond] = materials.map(|material| palette.add(material).unwrap());
    let mut land = Voxels::new(TerrainInfo::new(palette));
    for (min, max, material) in [
        ([0; 3], [39, 3, 39], MaterialId::GROUND),
        ([8, 3, 8], [19, 3, 15], lawn),
        ([24, 4, 0], [39, 4, 39], pond),
    ] {
        land.fill(min, max, material).unwrap();
    }
    (land, Area::new([0, 0], [40; 2]).unwrap())
}

#[test]
fn materials_and_clearance() {
    let (land, area) = garden();
    let inside = |by: f64| {
        move |[x, _, z]: [f64; 3]| {
            (8.0 + by..20.0 - by).contains(&x) && (8.0 + by..16.0 - by).contains(&z)
        }
    };
    assert_keeps(&land, area, layer().with_material("lawn"), inside(0.0));
    assert_keeps(&land, area, layer().with_material("lawn").with_clearance(1.5), inside(1.5));
    assert!(
        place(&land, area, layer())
            .iter()
            .all(|dry| flat(dry)[0] < 24.0 && dry.transform().position[1] == 4.0)
    );
    let reeds = place(&land, area, layer().with_material("wet"));
    assert!(reeds.len() > 300 && reeds.iter().all(|reed| flat(reed)[0] >= 24.0));
}

#[test]
fn exclusions_and_masks() {
    let (land, area) = plain([0, 0], 40);
    let without = |shape| layer().with_exclusion(shape);
    assert_keeps(&land, area, without(Exclusion::Circle([9.0, 9.0], 7.0)), |[x, _, z]| {
        distance([x, z], [9.0; 2]) > 7.0
    });
    assert_keeps(
        &land,
        area,
        without(Exclusion::Rectangle([-5.0, 3.0], [9.0, 99.0])),
        |[x, _, z]| x > 9.0 || z < 3.0,
    );
    assert_keeps(
        &land,
        area,
        without(Exclusion::Polygon(vec![[0.0; 2], [30.0, 0.0], [0.0, 30.0]])),
        |[x, _, z]| x + z > 30.0,
    );
    let image = Mask::image([0.0; 2], [20.0; 2], 2, vec![0, 255, 0, 0]);
    let is_white = |[x, _, z]: [f64; 3]| (10.0..20.0).contains(&x) && z < 10.0;
    assert_keeps(&land, area, layer().with_mask(image.clone()), is_white);
    assert_keeps(&land, area, layer().with_mask(image.with_ramp(1.0, 0.0)), |at| !is_white(at));
    let grey = Mask::image([0.0; 2], [40.0; 2], 1, vec![128]);
    let [all, quarter] = [layer(), layer().with_mask(grey).with_density(0.5)]
        .map(|layer| place(&land, area, layer).len() as f64);
    assert!((quarter / all - 0.25).abs() < 0.05);
    // Noise makes patches: nearly every point's neighbours share its fate.
    let woods = place(&land, area, layer().with_mask(Mask::noise(20.0, 1).with_ramp(0.5, 0.5)));
    let near = |tree: &Instance| {
        woods.iter().filter(|other| distance(flat(other), flat(tree)) < 2.0).count()
    };
    assert!(
        (0.1..0.9).contains(&(woods.len() as f64 / all))
            && woods.iter().map(near).sum::<usize>() > 5 * woods.len()
    );
}

#[test]
fn slope_height_and_alignment() {
    let land = Heightmap::new(40, (0..1600).map(|i| f64::from((i % 40 - 20).max(0)))).unwrap();
    let area = Area::new([0, 0], [40; 2]).unwrap();
    assert_keeps(&land, area, layer().with_slope(0.0, 10.0), |[x, ..]| x < 20.0);
    assert_keeps(&land, area, layer().with_slope(30.0, 45.0), |[x, ..]| x >= 21.0);
    assert_keeps(&land, area, layer().with_height(3.0, 5.0), |[x, ..]| (23.0..26.0).contains(&x));
    for (align, degrees) in [(0.0, 0.0), (0.5, 22.5), (1.0, 45f64)] {
        let tree = place(&land, area, layer().with_slope(44.0, 46.0).with_align(align))[0];
        let ([x, y, z], (sin, cos)) = (tree.transform().position, degrees.to_radians().sin_cos());
        assert_near(tree.transform().apply([0.0, 1.0, 0.0]), [x - sin, y + cos, z]);
    }
}

#[test]
fn cave_floors_count_if_asked_and_high_enough() {
    let (mut land, area) = plain([0, 0], 32);
    land.fill([0, 7, 0], [15, 8, 31], MaterialId::GROUND).unwrap();
    let heights = |layer| {
        let placed = place(&land, area, layer);
        let count = |y| {
            placed
                .iter()
                .filter(|tree| flat(tree)[0] < 16.0 && tree.transform().position[1] == y)
                .count()
        };
        assert!(placed.is_sorted_by(|a, b| a.id() < b.id()));
        [count(4.0), count(9.0)]
    };
    let [below, above] = heights(layer());
    assert!(below == 0 && above > 200);
    assert_eq!(
        [3.0, 3.5].map(|headroom| heights(layer().with_caves(headroom))),
        [[above; 2], [0, above]]
    );
    // The roof's edge is a ledge, and makes no slope.
    assert_eq!(heights(layer().with_caves(2.0).with_slope(0.0, 0.0)), [above; 2]);
}

#[test]
fn layers_keep_from_earlier_ones() {
    for corner in CORNERS {
        let (land, area) = plain(corner, 48);
        let (oaks, ferns) =
            (ScatterLayer::new("oaks", "all", 7.0), layer().with_distance_from("oaks", 2.5));
        let both = scatter(set("all", &[("a", 1)]).with_tag("wood"), [oaks.clone(), ferns], &land);
        let (oaks, mut wanted) = (place(&land, area, oaks), place(&land, area, layer()));
        wanted.retain(|fern| oaks.iter().all(|oak| distance(flat(oak), flat(fern)) >= 2.5));
        let mut ferns = both.place(&land, area).unwrap();
        ferns.retain(|fern| both.layer_of(fern.id()).unwrap().name() == "trees");
        assert!(ferns.iter().map(flat).eq(wanted.iter().map(flat)) && ferns.len() > 500);
        let trace = both.trace(&ferns[0]).unwrap();
        assert_eq!((trace.pick(), trace.tags(TagSources::ALL)), (ferns[0].pick(), ["wood"].into()));
    }
}

#[test]
fn modules_follow_lines_and_borders() {
    let (land, area) = garden();
    let middles = |layer| {
        let placed = scatter(kit(), [layer], &land).place(&land, area).unwrap();
        assert!(placed.iter().all(|piece| piece.transform().position[1] == 4.0));
        Vec::from_iter(placed.iter().map(flat))
    };
    let line = vec![[1.0, 1.0], [9.0, 1.0], [9.0, 6.0]];
    assert_near::<10>(
        middles(ScatterLayer::along("wall", "all", "A,F+", vec![line.clone()]))[..5]
            .as_flattened()
            .try_into()
            .unwrap(),
        [1.5, 1.0, 2.0 + 7.0 / 6.0, 1.0, 5.5, 1.0, 9.0 - 7.0 / 6.0, 1.0, 9.0, 1.5],
    );
    let sides = [[14.0, 8.5], [8.5, 12.0], [19.5, 12.0], [14.0, 15.5]];
    assert_eq!(middles(ScatterLayer::border("hedge", "all", "F").with_material("lawn")), sides);
    assert_eq!(middles(ScatterLayer::border("hedge", "all", "C,C").with_material("lawn")).len(), 4);
    // An edge of 40 is cut at column 32, and its parts meet there.
    let bank = middles(ScatterLayer::border("bank", "all", "F").with_material("pond"));
    assert!(bank.contains(&[24.5, 16.25]) && bank.contains(&[24.5, 35.75]), "{bank:?}");
}
