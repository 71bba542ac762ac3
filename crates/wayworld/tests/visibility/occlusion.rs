//! The second stage of culling, against far more rays than its picture has pixels.

use std::array::from_fn;
use std::collections::BTreeSet;

use wayworld::terrain::{Generator, VoxelChunkKey, Voxels};
use wayworld::visibility::{DrawSet, Occlusion, SightSettings};

use crate::dice::{Dice, for_seeds};
use crate::host::Host;
use crate::levels::{AIR, Level, ROCK, materials, target_from, warren};
use crate::rays::{Matter, View};

/// Rays along each side of a picture, for 100,489 in all.
const DENSE: usize = 317;
const SETTINGS: [Occlusion; 3] = [Occlusion::Off, Occlusion::Coarse, Occlusion::Fine];

fn cull(level: &Level, view: &View, occlusion: Occlusion) -> BTreeSet<[i32; 3]> {
    let mut set = DrawSet::default();
    level.map.cull(&view.camera().with_occlusion(occlusion), &mut set).unwrap();
    set.chunks().iter().map(|&key| key.into()).collect()
}

/// Asserts that no setting leaves a hole, and gives the size of each one's draw set.
fn assert_whole(level: &Level, view: &View, rays: usize) -> [usize; 3] {
    let hits = view.hits(rays, |voxel| level.at(voxel));
    SETTINGS.map(|occlusion| {
        let drawn = cull(level, view, occlusion);
        let holes = Vec::from_iter(hits.difference(&drawn));
        assert!(holes.is_empty(), "{view:?} misses {holes:?} with {occlusion:?}");
        drawn.len()
    })
}

/// Stepped hills 96 across around `origin`, over a layer of pillars and a floor.
pub(crate) fn hills(dice: &mut Dice, origin: [i32; 3]) -> Voxels {
    let (mut voxels, at) =
        (Voxels::new(materials().0), |v: [i32; 3]| from_fn(|a| origin[a] + v[a]));
    voxels.fill(at([-48, -32, -48]), at([47, -25, 47]), ROCK).unwrap();
    voxels.fill(at([-48, -12, -48]), at([47, -1, 47]), ROCK).unwrap();
    for count in 0..90 {
        let [x, z] = [(); 2].map(|()| dice.range(-42..=41));
        let [wide, deep] = [(); 2].map(|()| dice.range(0..=6));
        let (bottom, top, material) = match count % 9 {
            0 => (-20, 20, AIR),
            1..4 => (-24, -13, ROCK),
            _ => (0, dice.range(0..=24), ROCK),
        };
        voxels
            .fill(at([x - wide, bottom, z - deep]), at([x + wide, top, z + deep]), material)
            .unwrap();
    }
    // Leaves room for cameras at the origin.
    voxels.fill(at([-3, -20, -3]), at([6, 30, 6]), AIR).unwrap();
    voxels
}

pub(crate) fn level_of_hills(voxels: &Voxels, origin: [i32; 3]) -> Level {
    Level::of(voxels, from_fn(|a| origin[a] / 16 - [3, 2, 3][a]), [6, 4, 6])
}

/// On a floor of the generated world: of a cave or a house, if a random point was in one.
pub(crate) fn view_from_a_floor(level: &Level, dice: &mut Dice) -> View {
    let mut eye = level.open_point(dice);
    let under = |[x, y, z]: [f64; 3]| level.at([x, y - 2.0, z].map(|v| v.floor() as i32));
    while eye[1] > 0.0 && under(eye) == Matter::Air {
        eye[1] -= 1.0;
    }
    let target = target_from(eye, dice);
    View::new(eye, [target[0] + 0.5, eye[1] + (target[1] - eye[1]) / 4.0, target[2]], 70.0, 6)
}

#[test]
fn odd_cameras_have_no_hole_at_100_000_rays() {
    for origin in [[0; 3], [1_000_000_000, -64, -1_000_000_000]] {
        let level = level_of_hills(&hills(&mut Dice(origin[1] as u64), origin), origin);
        let at = |v: [f64; 3]| from_fn(|a| f64::from(origin[a]) + v[a]);
        let view = |eye, target, degrees| View::new(at(eye), at(target), degrees, 5);
        let parallel = |eye, target| View { is_parallel: true, ..view(eye, target, 60.0) };
        let mut dropped = 0;
        for view in [
            parallel([0.0, 60.0, 0.0], [0.0; 3]),
            parallel([60.0, 50.0, 60.0], [0.0; 3]),
            parallel([-60.0, 14.0, 25.0], [0.0; 3]),
            // The near plane cuts through the rock, as in a cutaway.
            parallel([0.0, -6.0, 0.0], [9.0, -15.0, 2.0]),
            view([-60.0, 6.0, 52.0], [0.0; 3], 70.0),
            view([20.5, -28.5, 20.5], [0.0; 3], 70.0),
            view([0.0; 3], [-9.0, 0.0, -9.0], 70.0),
            view([0.0, -16.0, 0.0], [9.0, -16.0, 0.0], 70.0),
            view([16.0, 32.0, 16.0], [16.0, 0.0, 16.0], 120.0),
            view([5.0, 2.0, 5.0], [9.0, 2.0, 5.0], 170.0),
        ] {
            let [all, _, fewest] = assert_whole(&level, &view, DENSE);
            dropped += all - fewest;
        }
        assert!(dropped > 50, "the stage drops only {dropped} chunks");
    }
}

#[test]
fn random_cameras_have_no_hole_at_any_setting() {
    for_seeds(6, |seed| {
        let dice = &mut Dice(seed);
        let level = match seed % 2 {
            0 => level_of_hills(&hills(dice, [0; 3]), [0; 3]),
            _ => Level::of(&warren(dice, [-3, -2, -3], [6, 4, 6]), [-3, -2, -3], [6, 4, 6]),
        };
        for _ in 0..20 {
            let eye = level.open_point(dice);
            let size = dice.pick(&[0.01, 5.0, 70.0, 70.0, 150.0]);
            let view = View::new(eye, target_from(eye, dice), size, dice.pick(&[2, 7]));
            assert_whole(&level, &View { is_parallel: dice.one_in(3), ..view }, 61);
        }
    });
}

#[test]
fn edits_leave_no_hole_at_100_000_rays() {
    let dice = &mut Dice(1);
    let mut voxels = hills(dice, [0; 3]);
    let mut host = Host::new(voxels.clone(), &SightSettings::default());
    let view = View::new([1.5, 1.7, 1.5], [40.0, 1.0, 30.0], 70.0, 4);
    let cameras = [Occlusion::Coarse, Occlusion::Fine].map(|it| view.camera().with_occlusion(it));
    let observers = cameras.map(|camera| host.streamer.add_observer(&camera).unwrap());
    let mut counts = Vec::new();
    for (corners, material) in [
        ([[8, 0, -20], [9, 12, 12]], ROCK),
        ([[-20, 0, 8], [9, 12, 9]], ROCK),
        // A peephole, and then a slit, through everything.
        ([[7, 1, 1], [47, 1, 1]], AIR),
        ([[2, 2, 2], [47, 2, 47]], AIR),
        ([[2, 0, 2], [47, 9, 47]], materials().1[0]),
    ] {
        host.edit(&mut voxels, corners, material);
        host.settle();
        let level = level_of_hills(&voxels, [0; 3]);
        let hits = view.hits(DENSE, |voxel| level.at(voxel));
        for drawn in observers.map(|observer| host.streamer.visible(observer).unwrap()) {
            assert!(hits.iter().all(|&hit| drawn.contains(&hit.into())), "after {corners:?}");
        }
        counts.push(host.streamer.visible(observers[0]).unwrap().len());
    }
    assert!(counts[1] < counts[3], "the set follows the edits: {counts:?}");
}

/// Growing the culler's occluders is the same as shrinking the voxels that stop the rays.
#[test]
fn the_check_finds_holes_when_occluders_are_too_large_by_an_eighth_of_a_voxel() {
    let mut voxels = Voxels::new(materials().0);
    voxels.fill([6, 3, 3], [6, 12, 12], ROCK).unwrap();
    voxels.fill([20, 0, 0], [20, 15, 15], ROCK).unwrap();
    let level = Level::of(&voxels, [0; 3], [2, 1, 1]);
    // In eighths of a voxel.
    let matter = |at: [i32; 3], growth: i32| {
        let corner = |n: usize| from_fn(|a| (at[a] + growth * [-1, 1][n >> a & 1]) >> 3);
        match level.at(at.map(|v| v >> 3)) {
            Matter::Opaque if (0..8).any(|n| level.at(corner(n)) != Matter::Opaque) => {
                Matter::Clear
            }
            matter => matter,
        }
    };
    let mut holes = [0; 2];
    // The camera slides past the top of the screen, and then past its side.
    for (axis, step) in [1, 2].into_iter().flat_map(|axis| (-8..8).map(move |step| (axis, step))) {
        let mut eye = [2.0, 8.0, 8.0];
        eye[axis] = 13.0 + f64::from(step) / 32.0;
        let view = View::new(eye, [9.0, eye[1], eye[2]], 1.0, 4);
        // Only the second stage's decisions count.
        let dropped =
            &cull(&level, &view, Occlusion::Off) - &cull(&level, &view, Occlusion::Coarse);
        let [eye, target] = [view.eye, view.target].map(|point| point.map(|v| v * 8.0));
        for (growth, holes) in (0..).zip(&mut holes) {
            let hits = View { eye, target, radius: 32, ..view }.hits(21, |at| matter(at, growth));
            *holes += hits.iter().filter(|hit| dropped.contains(&hit.map(|v| v >> 3))).count();
        }
    }
    assert!(holes[0] == 0 && holes[1] > 0, "{holes:?}");
}

#[test]
fn a_small_winding_cave_draws_a_fifth_less() {
    let (mut sums, dice) = ([0; 3], &mut Dice(4));
    for _ in 0..4 {
        let mut voxels = Voxels::new(materials().0);
        voxels.fill([0; 3], [63, 31, 63], ROCK).unwrap();
        let (mut at, mut trail) = ([30, 12, 30], Vec::new());
        for turn in 0..40 {
            let (mut to, axis) = (at, turn % 2 * 2);
            to[axis] = (at[axis] + dice.range(6..=18) * dice.pick(&[-1, 1])).clamp(2, 58);
            to[1] = (at[1] + dice.range(-2..=2)).clamp(2, 26);
            let [min, max] = [i32::min, i32::max].map(|end| from_fn(|a| end(at[a], to[a])));
            voxels.fill(min, max.map(|v: i32| v + 2), AIR).unwrap();
            trail.push([at, to].map(|point: [i32; 3]| point.map(|v| f64::from(v) + 1.5)));
            at = to;
        }
        let level = Level::of(&voxels, [0; 3], [4, 2, 4]);
        for [eye, target] in trail.into_iter().filter(|[eye, target]| eye != target) {
            let sizes = assert_whole(&level, &View::new(eye, target, 70.0, 8), 41);
            sums = from_fn(|at| sums[at] + sizes[at]);
        }
    }
    let [off, coarse, fine] = sums;
    assert!(5 * coarse <= 4 * off && fine <= coarse, "{sums:?}");
}

#[test]
fn finer_settings_draw_less_of_the_generated_world() {
    let (level, dice, mut sums) =
        (Level::of(&Generator::new(7), [-6, -2, -6], [12, 16, 12]), &mut Dice(5), [0; 3]);
    for _ in 0..60 {
        let sizes = assert_whole(&level, &view_from_a_floor(&level, dice), 41);
        sums = from_fn(|at| sums[at] + sizes[at]);
    }
    let [off, coarse, fine] = sums;
    assert!(10 * coarse < 9 * off && fine < coarse, "{sums:?}");
}

#[test]
fn glass_hides_nothing_behind_it() {
    let view = View::new([2.0, 8.0, 8.0], [60.0, 8.0, 8.0], 30.0, 8);
    for (pane, is_seen) in [(ROCK, false), (materials().1[0], true)] {
        let mut voxels = Voxels::new(materials().0);
        // Sight passes round the pane, so only the second stage can tell that it fills the view.
        voxels.fill([6, 3, 3], [6, 12, 12], pane).unwrap();
        voxels.fill([40, 0, 0], [40, 15, 15], ROCK).unwrap();
        let (level, wall) = (Level::of(&voxels, [0; 3], [3, 1, 1]), VoxelChunkKey::from([2, 0, 0]));
        assert!(cull(&level, &view, Occlusion::Off).contains(&[2, 0, 0]));
        assert_eq!(level.cull(&view).contains(&wall), is_seen);
    }
}
