use std::collections::BTreeMap;

use super::*;
use crate::base::space::hash::{FastSet, mix};
use crate::base::space::{Column, Lattice, Layers, MAX_COORDINATE};
use crate::level::terrain::Span;

fn read(world: &Generator, key: PatchKey) -> Patch {
    let mut patch = Patch::default();
    world.read(key, &mut patch).unwrap();
    patch.validate(key, world.info()).unwrap();
    patch
}

/// A dry floor of a hex cell, and the solid above it.
#[derive(Clone, Copy)]
struct Floor {
    top: Span,
    ceiling: i32,
}

/// The floors of a world on the hex lattice, by the standing rules in their plainest form.
struct Hexes {
    floors: BTreeMap<Column, Vec<Floor>>,
}

impl Hexes {
    fn new(world: &Generator, area: Area) -> Self {
        let patches: BTreeMap<_, _> = area.patches().map(|key| (key, read(world, key))).collect();
        let palette = world.info().palette();
        let is_dry = |span: Span| {
            let material = palette.material(span.material).unwrap();
            material.is_walkable() && palette.kind_layers(material.kind()) != Some(Layers::WATER)
        };
        let rows = (f64::from(area.max[1]) / Lattice::Hex.row_spacing()) as i32;
        let mut floors = BTreeMap::new();
        for column in (1..rows).flat_map(|z| (0..area.max[0]).map(move |x| Column::new(x, z))) {
            // The box around the cell, which touches at least the voxels that the cell does.
            let [x, z] = Lattice::Hex.center(column);
            let mut spans = vec![];
            for z in (z - 0.578) as i32..=(z + 0.578) as i32 {
                for x in (x - 0.499) as i32..=(x + 0.499) as i32 {
                    spans.extend(patches[&PatchKey::containing(x, z)].column(x, z));
                }
            }
            let floor = |&top: &Span| {
                let above = spans.iter().filter(|span: &&Span| span.top > top.top);
                let ceiling = above.map(|span| span.bottom).min().unwrap_or(i32::MAX);
                (ceiling >= top.top + 2 && is_dry(top)).then_some(Floor { top, ceiling })
            };
            let mut found: Vec<_> = spans.iter().filter_map(floor).collect();
            found.sort_by_key(|floor| floor.top.top);
            found.dedup_by_key(|floor| floor.top.top);
            floors.insert(column, found);
        }
        Self { floors }
    }

    fn all(&self) -> impl Iterator<Item = (Column, Floor)> {
        self.floors.iter().flat_map(|(&column, floors)| floors.iter().map(move |&f| (column, f)))
    }

    /// The largest set of floors that are joined by steps of at most one voxel.
    fn mainland(&self) -> FastSet<(Column, i32)> {
        let (mut seen, mut largest) = (FastSet::default(), vec![]);
        for start in self.all() {
            let mut island =
                Vec::from_iter(seen.insert((start.0, start.1.top.top)).then_some(start));
            let mut next = 0;
            while let Some(&(column, from)) = island.get(next) {
                next += 1;
                for direction in Lattice::Hex.directions().filter(|d| !d.is_long()) {
                    let beside = Lattice::Hex.neighbor(column, direction);
                    for &to in self.floors.get(&beside).into_iter().flatten() {
                        let fits = from.ceiling.min(to.ceiling) >= from.top.top.max(to.top.top) + 2;
                        let is_step = fits && (from.top.top - to.top.top).abs() <= 1;
                        if is_step && seen.insert((beside, to.top.top)) {
                            island.push((beside, to));
                        }
                    }
                }
            }
            if island.len() > largest.len() {
                largest = island;
            }
        }
        largest.into_iter().map(|(column, floor)| (column, floor.top.top)).collect()
    }
}

#[test]
fn most_land_and_its_houses_bridges_and_caves_can_be_walked_to() {
    let area = Area::new([0, 0], [1024, 1024]).unwrap();
    let world = Generator::new(1);
    let hexes = Hexes::new(&world, area);
    let mainland = hexes.mainland();
    let share = |wanted: &dyn Fn(Floor) -> bool| {
        let floors: Vec<_> = hexes.all().filter(|&(_, floor)| wanted(floor)).collect();
        assert!(floors.len() > 200, "only {} such floors", floors.len());
        let reached = floors.iter().filter(|(at, floor)| mainland.contains(&(*at, floor.top.top)));
        reached.count() as f64 / floors.len() as f64
    };
    let Materials { boards, bridge, gravel, road, .. } = world.materials;
    let shares = [
        share(&|_| true),
        share(&|floor| floor.top.material == boards),
        share(&|floor| floor.top.material == bridge),
        share(&|floor| floor.top.material == road),
        share(&|floor| floor.top.material == gravel && floor.ceiling < i32::MAX),
    ];
    assert!(shares.iter().all(|&share| share > 0.95), "{shares:?}");
}

#[test]
fn doorways_are_openings_in_walls() {
    let area = Area::new([-1000, -1000], [2000, 2000]).unwrap();
    let world = Generator::new(2);
    let is_solid = |[x, y, z]: [i32; 3]| {
        let patch = read(&world, PatchKey::containing(x, z));
        patch.column(x, z).iter().any(|span| (span.bottom..span.top).contains(&y))
    };
    let doorways = Vec::from_iter(world.doorways(area));
    assert!(doorways.len() > 50);
    for Doorway { min, max } in doorways.iter().copied() {
        let along = if min[0] == max[0] { 2 } else { 0 };
        assert_eq!([max[along] - min[along], max[1] - min[1]], [3, 3]);
        for (step, y) in (-1..=4).flat_map(|step| (-1..=4).map(move |y| (step, y))) {
            let mut voxel = [min[0], min[1] + y, min[2]];
            voxel[along] += step;
            assert_eq!(is_solid(voxel), !(0..4).contains(&step) || !(0..4).contains(&y));
        }
    }
    let west = Area { max: [0, 999], ..area };
    let expected: Vec<_> = doorways.into_iter().filter(|door| door.max[0] <= 0).collect();
    assert_eq!(Vec::from_iter(world.with_area(west).doorways(Area::ALL)), expected);
}

#[test]
fn the_id_depends_on_the_seed_and_not_on_the_area() {
    let bounded = Generator::new(7).with_area(Area::new([0, 0], [64, 64]).unwrap());
    assert_eq!(bounded.info().id(), Some("generator-7"));
    assert_eq!(Generator::new(8).info().id(), Some("generator-8"));
}

#[test]
fn an_area_only_leaves_columns_out() {
    let area = Area::new([-21, 5], [40, 30]).unwrap();
    let (endless, bounded) = (Generator::new(3), Generator::new(3).with_area(area));
    for key in Area::new([-64, -32], [128, 128]).unwrap().patches() {
        let (all, some) = (read(&endless, key), read(&bounded, key));
        for [x, z] in key.columns() {
            assert_eq!(
                some.column(x, z),
                if area.contains([x, z]) { all.column(x, z) } else { &[] }
            );
        }
    }
    assert!(read(&endless, PatchKey { x: i32::MAX, z: i32::MIN }).is_empty());
}

#[test]
fn a_seed_gives_the_same_world_everywhere() {
    let mut hash = 0;
    for (seed, origin) in
        [(0, -512), (1, 0), (u64::MAX, MAX_COORDINATE - 1023), (9, -MAX_COORDINATE)]
    {
        let world = Generator::new(seed);
        for key in Area::new([origin; 2], [1024; 2]).unwrap().patches() {
            let patch = read(&world, key);
            for span in key.columns().flat_map(|[x, z]| patch.column(x, z)) {
                assert!(span.bottom >= 0 && span.top <= HIGHEST_FLOOR);
                let packed = span.bottom << 20 | span.top << 10 | i32::from(span.material.0);
                hash = mix(hash ^ packed as u64);
            }
        }
    }
    assert_eq!(hash, 0xdc7c_4702_48f8_6cce);
}
