//! Asking whether a box is seen, and what casts a shadow into view.

use std::array::from_fn;
use std::collections::BTreeSet;

use wayworld::terrain::{Generator, VoxelChunkKey, Voxels};
use wayworld::visibility::{Camera, ChunkMap, DrawSet, Occlusion, Opacity, SightSettings};

use crate::dice::{Dice, for_seeds};
use crate::host::Host;
use crate::levels::{AIR, Level, ROCK, materials, target_from, warren};
use crate::occlusion::{hills, level_of_hills, view_from_a_floor};
use crate::rays::{Matter, Ray, Vector, View};
use crate::streaming::plain;

fn random_level(seed: u64, dice: &mut Dice) -> (Voxels, Level) {
    let origin = dice.pick(&[[0; 3], [-1_000_000_000, 160, 1_000_000_000]]);
    let first = from_fn(|a| origin[a] / 16 - [3, 2, 3][a]);
    let voxels =
        if seed.is_multiple_of(2) { hills(dice, origin) } else { warren(dice, first, [6, 4, 6]) };
    let level = level_of_hills(&voxels, origin);
    (voxels, level)
}

/// From within the level, or from above, below or beside it.
fn random_view(level: &Level, dice: &mut Dice) -> View {
    let (mut eye, target) = (level.open_point(dice), level.open_point(dice).map(|v| v + 0.01));
    if dice.one_in(4) {
        eye[dice.below(3)] += dice.pick(&[-70.0, 70.0]);
    }
    let target = if dice.one_in(2) { target } else { target_from(eye, dice) };
    let view = View::new(eye, target, dice.pick(&[9.0, 70.0, 140.0]), dice.pick(&[3, 7]));
    View { is_parallel: dice.one_in(4), ..view }
}

/// Points in range that a view's rays come to: on the surfaces that they hit, and in the air.
fn seen_points(level: &Level, view: &View, rays: usize, dice: &mut Dice) -> Vec<Vector> {
    let mut points = Vec::new();
    for ray in view.rays(rays) {
        let free = ray.free_length(|voxel| level.at(voxel));
        let shares = [1.0, dice.below(1000) as f64 / 1000.0].into_iter().filter(|_| free > 0.0);
        points.extend(shares.map(|share| ray.at(free * share)).filter(|&at| view.is_in_range(at)));
    }
    points
}

#[test]
fn every_box_that_a_ray_comes_to_is_seen() {
    for_seeds(6, |seed| {
        let dice = &mut Dice(seed);
        let ((_, level), mut set, mut count) = (random_level(seed, dice), DrawSet::default(), 0);
        for _ in 0..30 {
            let view = random_view(&level, dice);
            let occlusion = dice.pick(&[Occlusion::Off, Occlusion::Coarse, Occlusion::Fine]);
            level.map.cull(&view.camera().with_occlusion(occlusion), &mut set).unwrap();
            for point in seen_points(&level, &view, 31, dice) {
                let most = dice.pick(&[0, 0, 2, 40]);
                let other = point.map(|v| v + f64::from(dice.range(-most..=most)));
                assert!(
                    set.sees(point, other),
                    "{view:?} {occlusion:?} misses {point:?} {other:?}"
                );
                count += 1;
            }
        }
        assert!(count > 10_000);
    });
}

#[test]
fn most_of_what_stands_behind_the_land_is_not_seen() {
    let (level, dice) = (Level::of(&Generator::new(7), [-6, -2, -6], [12, 16, 12]), &mut Dice(1));
    let (mut set, mut hidden, mut kept) = (DrawSet::default(), 0, 0);
    for _ in 0..40 {
        let view = view_from_a_floor(&level, dice);
        level.map.cull(&view.camera(), &mut set).unwrap();
        for ray in view.rays(15) {
            let point = ray.at(ray.free_length(|voxel| level.at(voxel)) + 20.0);
            if view.is_in_range(point) {
                hidden += 1;
                kept += usize::from(set.sees(point, point));
            }
        }
    }
    assert!(hidden > 2000 && 4 * kept < hidden, "{kept} of {hidden} hidden points count as seen");
}

#[test]
fn a_partition_hides_a_box_in_the_eyes_own_chunk_and_not_one_before_it() {
    // The back wall is the larger, and hides all that the partition does.
    let room = Opacity::from_fn(|[x, y, z]| x == 15 || x == 8 && y < 10 && (2..14).contains(&z));
    let (mut map, mut set) = (ChunkMap::new(0.5).unwrap(), DrawSet::default());
    map.insert([0, 0, 0].into(), room.into()).unwrap();
    assert!(!set.sees([0.0; 3], [9.0; 3]), "nothing is seen before the first cull");
    let agent = |set: &DrawSet, x: f64, y: f64| set.sees([x, y, 3.7], [x + 0.6, y + 1.8, 4.3]);
    let (eye, target) = ([0.5, 2.0, 4.0], [8.0, 2.0, 4.0]);
    for make in
        [Camera::perspective, |eye, target, _, _| Camera::orthographic(eye, target, 12.0, 1.0)]
    {
        map.cull(&make(eye, target, 90.0, 1.0), &mut set).unwrap();
        assert!(agent(&set, 3.0, 1.0) && !agent(&set, 5.0, 1.0) && agent(&set, 5.0, 5.5));
        assert!(!agent(&set, -3.0, 1.0), "it is behind the camera");
        assert!(!set.sees([200.0; 3], [-200.0, 300.0, 300.0]), "it is out of range");
        assert!(set.sees([f64::INFINITY; 3], [f64::NEG_INFINITY; 3]));
        assert!(set.sees([5.0, f64::NAN, 4.0], [5.0, 1.0, 4.0]));
    }
}

#[test]
fn the_sky_is_seen_only_if_sight_gets_out() {
    let (mut voxels, mut set) = (plain(), DrawSet::default());
    voxels.fill([4, -40, 4], [11, -36, 11], AIR).unwrap();
    let camera = Camera::perspective([8.5, -38.0, 8.5], [8.5, 0.0, 8.5], 70.0, 1.0);
    for has_shaft in [false, true] {
        voxels.fill([8, -35, 8], [8, -1, 8], if has_shaft { AIR } else { ROCK }).unwrap();
        let level = Level::of(&voxels, [-1, -6, -1], [3, 6, 3]);
        level.map.cull(&camera.with_occlusion(Occlusion::Off), &mut set).unwrap();
        assert_eq!(set.sees([8.0, 40.0, 8.0], [9.0, 41.0, 9.0]), has_shaft);
    }
}

/// Asserts that the casters hold all that is between a light and what a view's rays come to.
fn assert_casters(level: &Level, view: &View, light: Vector, set: &DrawSet, dice: &mut Dice) {
    let casters = BTreeSet::from_iter(set.shadow_casters());
    assert_eq!(casters.len(), set.shadow_casters().len());
    for point in seen_points(level, view, 15, dice) {
        // The nudge keeps a ray from running exactly through the edges of chunks.
        let from = point.map(|v| v + (dice.below(999) as f64 - 499.5) * 1e-6);
        let ray = Ray::new(from, light.map(|v| -v), 250.0);
        if !set.sees(from, from) {
            continue;
        }
        ray.cast(|voxel, distance| {
            let at = ray.at(distance);
            if level.at(voxel) != Matter::Air && view.is_in_range(at) && distance > 0.01 {
                let key = VoxelChunkKey::containing(voxel);
                assert!(casters.contains(&key), "{view:?} {light:?}: {key} shades {from:?}");
            }
            true
        });
        let at = ray.at(dice.below(100) as f64);
        assert!(!view.is_in_range(at) || set.sees_shadow_of(at, at), "{view:?} {light:?}: {at:?}");
    }
}

#[test]
fn all_that_can_shade_the_view_is_a_caster() {
    for_seeds(6, |seed| {
        let dice = &mut Dice(seed);
        let ((_, level), mut set) = (random_level(seed, dice), DrawSet::default());
        for _ in 0..20 {
            let (view, light) = (random_view(&level, dice), target_from([0.0; 3], dice));
            level.map.cull(&view.camera().with_light(light), &mut set).unwrap();
            assert_casters(&level, &view, light, &set, dice);
        }
    });
}

#[test]
fn a_streamer_loads_every_caster() {
    for_seeds(4, |seed| {
        let dice = &mut Dice(seed);
        let (voxels, level) = random_level(seed, dice);
        let mut host = Host::new(voxels, &SightSettings::default().with_timeout_updates(9));
        (host.delay, host.trouble) = (6, 5);
        let observer = host.streamer.add_observer(&Camera::all_round([0.0; 3])).unwrap();
        for _ in 0..3 {
            let (eye, light) = (level.open_point(dice), target_from([0.0; 3], dice));
            let view = View::new(eye, target_from(eye, dice), 70.0, 4);
            host.streamer.set_camera(observer, &view.camera().with_light(light)).unwrap();
            host.settle();
            assert_casters(&level, &view, light, host.streamer.draw_set(observer).unwrap(), dice);
        }
    });
}

#[test]
fn a_hill_behind_a_wall_behind_the_camera_casts_its_shadow() {
    let mut voxels = plain();
    voxels.fill([-4, 0, -160], [-1, 15, 159], ROCK).unwrap();
    let [hill, downwind, aside] = [[-4, 2, 0], [-4, 2, 6], [2, -3, 0]].map(VoxelChunkKey::from);
    for peak in [hill, downwind] {
        voxels.fill(peak.origin(), peak.origin().map(|v| v + 15), ROCK).unwrap();
    }
    let mut host = Host::new(voxels.clone(), &SightSettings::default());
    let camera = Camera::perspective([1.0, 1.7, 8.0], [30.0, 0.0, 8.0], 40.0, 1.0);
    let observer = host.streamer.add_observer(&camera).unwrap();
    host.settle();
    let casters = |host: &Host| host.streamer.draw_set(observer).unwrap().shadow_casters().to_vec();
    assert!(casters(&host).is_empty() && host.streamer.map().get(hill).is_none());

    host.streamer.set_camera(observer, &camera.with_light([2.0, -1.0, 0.0])).unwrap();
    host.settle();
    assert!(
        casters(&host).contains(&hill) && !host.streamer.visible(observer).unwrap().contains(&hill)
    );
    assert!([downwind, aside].iter().all(|&key| host.streamer.map().get(key).is_none()));
    // No ray of the camera comes near these edits.
    for (material, is_caster) in [(AIR, false), (materials().1[0], true)] {
        host.edit(&mut voxels, [hill.origin(), hill.origin().map(|v| v + 15)], material);
        host.frame();
        assert_eq!(casters(&host).contains(&hill), is_caster);
    }
}
