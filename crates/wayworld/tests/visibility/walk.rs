use std::array::from_fn;
use std::collections::BTreeSet;

use wayworld::terrain::{Generator, Palette, VoxelChunk, VoxelChunkKey, Voxels};
use wayworld::visibility::{Camera, Chunk, ChunkMap, DrawSet, Opacity};

use crate::dice::{Dice, for_seeds};
use crate::levels::{AIR, Level, ROCK, target_from, warren};
use crate::rays::{Matter, View};

/// Around the origin, or near a corner of the world.
fn random_level(dice: &mut Dice) -> Level {
    let first = dice.pick(&[[-3, -2, -3], [-3, -2, -3], [120_000_000, -100_000_000, -90_000_000]]);
    Level::of(&warren(dice, first, [6, 4, 6]), first, [6, 4, 6])
}

fn rock() -> Chunk {
    Chunk::new(VoxelChunk::filled(ROCK), &Palette::default()).unwrap()
}

#[test]
fn no_ray_hits_a_chunk_that_is_not_drawn() {
    for_seeds(12, |seed| {
        let dice = &mut Dice(seed);
        let (level, mut set) = (random_level(dice), DrawSet::default());
        for _ in 0..40 {
            let mut eye = level.open_point(dice);
            if dice.one_in(5) {
                eye[dice.below(3)] += dice.pick(&[-64.0, 64.0]);
            }
            let degrees = dice.pick(&[2.0, 40.0, 90.0, 170.0]);
            let mut view = View::new(eye, target_from(eye, dice), degrees, dice.pick(&[1, 3, 7]));
            if dice.one_in(3) {
                view.target = if dice.one_in(2) { level.open_point(dice) } else { view.target };
                view.target[0] += f64::from(view.target == eye);
                (view.is_parallel, view.size) = (true, dice.pick(&[3.0, 32.0, 90.0]));
            }
            level.map.cull(&view.camera(), &mut set).unwrap();
            level.assert_whole(&view, 25, set.chunks());
            assert_eq!(BTreeSet::from_iter(set.chunks()).len(), set.chunks().len());
            if level.at(eye.map(|v| v.floor() as i32)) != Matter::Opaque {
                assert_eq!(set.chunks(), level.cull(&view), "a used set differs from a new one");
            }
        }
    });
}

#[test]
fn a_thousand_cameras_in_the_generated_world_see_no_hole_and_little_else() {
    let level = Level::of(&Generator::new(7), [-6, -2, -6], [12, 16, 12]);
    let (dice, mut hit, mut drawn) = (&mut Dice(1), 0, 0);
    for _ in 0..1000 {
        // On a floor: of a cave or a house, if the point was in one.
        let mut eye = level.open_point(dice);
        while eye[1] > 0.0
            && level.at([eye[0], eye[1] - 2.0, eye[2]].map(|v| v.floor() as i32)) == Matter::Air
        {
            eye[1] -= 1.0;
        }
        let view = View::new(eye, target_from(eye, dice), 70.0, 6);
        let set = level.cull(&view);
        hit += level.assert_whole(&view, 15, &set);
        drawn += set.len();
    }
    assert!(hit > 5000 && drawn < 4 * hit, "{drawn} chunks drawn for {hit} hit");
}

#[test]
fn chunks_come_from_front_to_back() {
    let level = random_level(&mut Dice(3));
    let (dice, mut pairs) = (&mut Dice(4), 0);
    for _ in 0..50 {
        let eye = level.open_point(dice);
        let view = View::new(eye, target_from(eye, dice), 100.0, 8);
        let own = eye.map(|v| (v / 16.0).floor() as i32);
        let steps = |key: &VoxelChunkKey| {
            (key.x - own[0]).abs() + (key.y - own[1]).abs() + (key.z - own[2]).abs()
        };
        assert!(level.cull(&view).iter().map(steps).is_sorted());
        let depth = |key: &VoxelChunkKey| {
            let from_eye = [key.x - own[0], key.y - own[1], key.z - own[2]];
            (0..3).map(|a| f64::from(from_eye[a]) * (view.target[a] - eye[a]).round()).sum::<f64>()
        };
        let parallel = level.cull(&View { is_parallel: true, ..view });
        assert!(parallel.iter().map(depth).is_sorted());
        pairs += parallel.len();
    }
    assert!(pairs > 200);
}

/// The eye's chunk is open to two neighbours, and both open into a third. One way in is a dead end,
/// and the other is a tunnel to a fourth.
#[test]
fn a_chunk_is_seen_through_by_its_second_entry_face_in_every_orientation() {
    let orders = [[0, 1, 2], [0, 2, 1], [1, 0, 2], [1, 2, 0], [2, 0, 1], [2, 1, 0]];
    for (order, mirror) in orders.into_iter().flat_map(|order| (0..8).map(move |m| (order, m))) {
        let far = [0, 1_000_000_000, -1_000_000_000][mirror % 3];
        let (origin, is_mirrored) = ([far, 0, -far], |axis: usize| mirror >> axis & 1 == 1);
        let turn = |v: [i32; 3]| {
            from_fn(|a| origin[a] + if is_mirrored(a) { 15 - v[order[a]] } else { v[order[a]] })
        };
        let point = |v: [f64; 3]| {
            from_fn(|a| {
                f64::from(origin[a]) + if is_mirrored(a) { 16.0 - v[order[a]] } else { v[order[a]] }
            })
        };
        let mut voxels = Voxels::default();
        voxels.fill(turn([0; 3]), turn([63, 15, 31]), ROCK).unwrap();
        for [from, to] in
            [[[0, 0, 0], [31, 15, 15]], [[0, 0, 16], [17, 15, 19]], [[24, 6, 16], [40, 9, 22]]]
        {
            voxels.fill(turn(from), turn(to), AIR).unwrap();
        }
        // Parts the dead end from the hall.
        voxels.fill(turn([16, 0, 15]), turn([19, 15, 15]), ROCK).unwrap();
        let [tunnel, beyond] =
            [[24, 8, 20], [40, 8, 20]].map(|v| VoxelChunkKey::containing(turn(v)));
        let mut map = ChunkMap::default();
        let put = |map: &mut ChunkMap, voxels: &Voxels, key| {
            let chunk = Chunk::new(voxels.chunk(key).unwrap().clone(), &Palette::default());
            map.insert(key, chunk.unwrap()).unwrap();
        };
        for at in 0..8 {
            put(&mut map, &voxels, VoxelChunkKey::containing(turn([at % 4 * 16, 0, at / 4 * 16])));
        }
        let camera =
            Camera::perspective(point([2.0, 8.0, 8.0]), point([40.0, 8.0, 20.0]), 90.0, 1.0);
        let mut set = DrawSet::default();
        for material in [AIR, ROCK, AIR] {
            voxels.fill(turn([30, 6, 16]), turn([31, 9, 22]), material).unwrap();
            put(&mut map, &voxels, tunnel);
            assert!(map.cull(&camera, &mut set).unwrap());
            assert_eq!(set.chunks().contains(&beyond), material == AIR, "{order:?} {mirror}");
        }
    }
}

#[test]
fn a_result_is_kept_until_the_camera_or_a_chunk_that_it_reaches_changes() {
    let (mut map, mut set) = (ChunkMap::default(), DrawSet::default());
    let camera = Camera::perspective([8.0; 3], [99.0, 8.0, 8.0], 20.0, 1.0);
    let mut is_walked = |map: &ChunkMap, camera: &Camera| map.cull(camera, &mut set).unwrap();
    map.insert([2, 0, 0].into(), rock()).unwrap();
    assert!(is_walked(&map, &camera) && !is_walked(&map, &camera));
    for hidden in [[4, 0, 0], [-3, 0, 0], [2, 0, 0], [50, 0, 0]] {
        map.insert(hidden.into(), rock()).unwrap();
        assert!(!is_walked(&map, &camera), "{hidden:?}");
    }
    map.remove([2, 0, 0].into());
    assert!(is_walked(&map, &camera));
    assert!(is_walked(&map, &camera.with_radius(7)));
    assert_eq!(set.chunks(), [[4, 0, 0].into()]);

    // Another map with as many changes is not mistaken for this one.
    let mut other = ChunkMap::default();
    (0..5).for_each(|x| drop(other.insert([-x - 9, 0, 0].into(), rock())));
    assert!(other.cull(&camera.with_radius(7), &mut set).unwrap() && set.chunks().is_empty());
}

#[test]
fn a_kept_result_equals_a_fresh_one_whatever_changes() {
    for_seeds(6, |seed| {
        let dice = &mut Dice(seed);
        let (mut level, mut set) = (random_level(dice), DrawSet::default());
        let (eye, keys) = (level.open_point(dice), level.map.keys());
        let view = View::new(eye, target_from(eye, dice), 80.0, 5);
        let view = View { is_parallel: seed % 3 == 0, ..view };
        for _ in 0..100 {
            for _ in 0..dice.pick(&[1, 1, 1, 3, 200]) {
                let key = dice.pick(&keys);
                match level.map.get(dice.pick(&keys)).cloned().filter(|_| !dice.one_in(30)) {
                    Some(chunk) => drop(level.map.insert(key, chunk)),
                    None => drop(level.map.remove(key)),
                }
            }
            level.map.cull(&view.camera(), &mut set).unwrap();
            assert_eq!(set.chunks(), level.cull(&view));
        }
    });
}

#[test]
fn a_game_may_give_only_opacity() {
    let (mut map, mut set) = (ChunkMap::new(0.5).unwrap(), DrawSet::default());
    let wall = |has_window: bool| Opacity::from_fn(|[x, y, _]| x == 4 && !(has_window && y == 8));
    map.insert([3, 0, 0].into(), wall(false).into()).unwrap();
    let camera = Camera::perspective([1.0, 4.2, 4.0], [9.0, 4.2, 4.0], 5.0, 1.0);
    for (has_window, count) in [(false, 1), (true, 2)] {
        map.insert([1, 0, 0].into(), wall(has_window).into()).unwrap();
        map.cull(&camera, &mut set).unwrap();
        assert_eq!(set.chunks().len(), count);
    }
    assert!(map.insert([i32::MAX, 0, 0].into(), rock()).is_err() && ChunkMap::new(0.0).is_err());
}

#[test]
fn a_warm_set_allocates_nothing() {
    let (level, mut set) = (random_level(&mut Dice(5)), DrawSet::default());
    let dice = &mut Dice(6);
    let cameras = [(); 20].map(|()| Camera::all_round(level.open_point(dice)).with_light([1.0; 3]));
    let mut look = || cameras.iter().for_each(|c| assert!(level.map.cull(c, &mut set).unwrap()));
    look();
    assert_eq!(allocation_counter::measure(look).count_total, 0);
}
