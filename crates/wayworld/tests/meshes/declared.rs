//! Doors and links that come with a level, tile layouts and islands.

use wayworld::bake::{BakeSettings, BodyId};
use wayworld::graph::{DoorState, LinkKind};
use wayworld::pack::Pack;
use wayworld::pipeline::Bake;
use wayworld::search::Walker;
use wayworld::space::Lattice;
use wayworld::store::MemoryStore;
use wayworld::terrain::{DeclaredDoor, DeclaredLink, MaterialId, Terrain, TerrainInfo, Voxels};
use wayworld::{Navigator, NavigatorSettings};

use crate::{LATTICES, bake, cost, dice, floor, mesh, wall};

fn write(level: &dyn Terrain, store: &MemoryStore) -> wayworld::Result<usize> {
    Ok(Bake::new(level, &BakeSettings::for_level(level.info())).write(store)?.baked)
}

fn pack(level: &dyn Terrain) -> Pack {
    let store = MemoryStore::new();
    write(level, &store).unwrap();
    Pack::open(store).unwrap()
}

fn load(pack: Pack) -> Navigator {
    let mut world = Navigator::open(pack, &NavigatorSettings::default()).unwrap();
    world.load_all().unwrap();
    world
}

#[test]
fn a_slanted_door_shuts_its_own_storey_in_memory_and_in_a_pack() {
    for lattice in LATTICES {
        let mut level =
            mesh(lattice, [0.0, 2.2].into_iter().flat_map(|y| floor([0., y, 0.], [6., y, 2.])));
        let leaf = wall([2.0, 0.05, 0.0], [4.0, 2.2, 2.1]);
        level.add_door(DeclaredDoor::new("gate").with_key("red"), leaf).unwrap();
        for world in [load(pack(&level)), bake(level)] {
            let passes = |walker, y| cost(&world, walker, [[1.0, y, 1.0], [5.0, y, 1.0]]).is_some();
            let visitor = Walker::default();
            let guard = visitor.with_keys(world.key_named("red").unwrap());
            assert!(!passes(visitor, 0.0) && passes(guard, 0.0) && passes(visitor, 2.2));
            world.set_door(world.door_named("gate").unwrap(), DoorState::Open).unwrap();
            assert!(passes(visitor, 0.0) && world.door_named("other").is_none());
        }
    }
}

/// Two platforms in different regions.
fn platforms(info: TerrainInfo) -> Voxels {
    let mut level = Voxels::new(info);
    level.fill([-3, 0, 0], [2, 0, 0], MaterialId::GROUND).unwrap();
    level.fill([600, 4, 0], [603, 4, 0], MaterialId::GROUND).unwrap();
    level
}

#[test]
fn a_link_is_stored_and_changing_it_bakes_nothing_again() {
    let lift = DeclaredLink::new("up", [2, 1, 0], [600, 5, 0]).with_kind("lift").with_cost(7.0);
    let with = |link: &DeclaredLink| platforms(TerrainInfo::default().with_link(link.clone()));
    let world = load(pack(&with(&lift)));
    assert_eq!(cost(&world, Walker::default(), [[0.5, 1.0, 0.5], [601.5, 5.0, 0.5]]), Some(10.0));
    assert_eq!(world.link(world.link_named("up").unwrap()).unwrap().kind(), LinkKind::Lift);

    let sizes = |level| {
        Vec::from_iter(pack(&level).islands(BodyId::default()).unwrap().iter().map(|i| i.nodes))
    };
    let one_way = lift.clone().with_two_way(false);
    assert_eq!([sizes(with(&lift)), sizes(with(&one_way))], [vec![10], vec![6, 4]]);

    let store = MemoryStore::new();
    assert_eq!([&lift, &one_way].map(|link| write(&with(link), &store).unwrap()), [3, 0]);
}

#[test]
fn bad_declarations_stop_the_bake() {
    let door = |key: u32| DeclaredDoor::new("d").with_box([0; 3], [0; 3]).with_key(key.to_string());
    let (info, link) = (TerrainInfo::default, |to| DeclaredLink::new("l", [0; 3], to));
    for (info, words) in [
        (info().with_door(DeclaredDoor::new("d")), "door `d`: it covers nothing"),
        (info().with_door(door(0).with_box([0; 3], [i32::MAX; 3])), "door `d`"),
        ((0..65).map(door).fold(info(), TerrainInfo::with_door), "64 keys"),
        (info().with_link(link([0; 3])), "link `l`: the link starts and ends"),
        (info().with_link(link([1; 3]).with_cost(f64::NAN)), "link `l`: a link costs NaN"),
    ] {
        let error = write(&platforms(info), &MemoryStore::new()).unwrap_err();
        assert!(error.to_string().contains(words), "{error}");
    }
}

#[test]
fn islands_match_a_flood_across_regions() {
    let mut roll = dice(3);
    for _ in 0..5 {
        let mut heights = std::collections::BTreeMap::new();
        let mut level = Voxels::default();
        for (x, z) in (-12..12).flat_map(|x| (-12..12).map(move |z| (x, z))) {
            let y = (roll() * 5.0) as i32 - 3;
            level.fill([x, -9, z], [x, y, z], MaterialId::GROUND).unwrap();
            heights.insert([x, z], y);
        }
        let mut sizes = Vec::new();
        while let Some(first) = heights.pop_first() {
            let (mut pending, mut size) = (vec![first], 0);
            while let Some(([x, z], y)) = pending.pop() {
                size += 1;
                for next in [[x + 1, z], [x - 1, z], [x, z + 1], [x, z - 1]] {
                    if heights.get(&next).is_some_and(|other| (other - y).abs() <= 1) {
                        pending.extend(heights.remove_entry(&next));
                    }
                }
            }
            sizes.push(size);
        }
        sizes.sort_by_key(|&size| std::cmp::Reverse(size));
        let pack = pack(&level);
        assert_eq!(pack.grid().lattice(), Lattice::Square);
        assert!(pack.islands(BodyId::default()).unwrap().iter().map(|i| i.nodes).eq(sizes));
    }
}
