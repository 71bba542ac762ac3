use std::array::from_fn;

use wayworld::ErrorKind;
use wayworld::terrain::Voxels;
use wayworld::visibility::{Camera, DepthRange, DrawSet};

use crate::dice::{Dice, for_seeds};
use crate::levels::{AIR, Level, ROCK, target_from, warren};
use crate::rays::View;

/// Rock from -48 to 47 across and from -32 to -1 high, with a tower, a shaft and a cave.
fn quarry() -> Level {
    quarry_at([0; 3])
}

/// `origin` is a corner of chunks.
fn quarry_at(origin: [i32; 3]) -> Level {
    let (mut voxels, at) = (Voxels::default(), |v: [i32; 3]| from_fn(|a| origin[a] + v[a]));
    voxels.fill(at([-48, -32, -48]), at([47, -1, 47]), ROCK).unwrap();
    voxels.fill(at([20, 0, 20]), at([24, 25, 24]), ROCK).unwrap();
    voxels.fill(at([-1, -28, -1]), at([0, -1, 0]), AIR).unwrap();
    voxels.fill(at([-40, -28, -30]), at([40, -24, -27]), AIR).unwrap();
    Level::of(&voxels, at([-48, -32, -48]).map(|v| v / 16), [6, 4, 6])
}

/// The view-projection matrix of a view, column by column, from the textbook.
fn matrix(view: &View, depth: DepthRange, far: f64) -> [f64; 16] {
    let near = if view.is_parallel { 0.0 } else { 0.1 };
    let along = |axis: [f64; 3]| -> [f64; 4] {
        [axis[0], axis[1], axis[2], -(0..3).map(|a| axis[a] * view.eye[a]).sum::<f64>()]
    };
    let [x, y, ahead] = view.axes().map(along);
    let [at_near, at_far] = match depth {
        DepthRange::ZeroToOne => [0.0, 1.0],
        DepthRange::MinusOneToOne => [-1.0, 1.0],
        _ => [1.0, 0.0],
    };
    let one = [0.0, 0.0, 0.0, 1.0];
    let (half, w, slope, offset) = if view.is_parallel {
        (view.size / 2.0, one, (at_far - at_near) / far, at_near)
    } else {
        let offset = (at_near - at_far) / (1.0 / near - 1.0 / far);
        ((view.size / 2.0).to_radians().tan(), ahead, at_near - offset / near, offset)
    };
    let z = from_fn(|i| slope * ahead[i] + offset * one[i]);
    let rows = [x.map(|v| v / half / view.aspect), y.map(|v| v / half), z, w];
    from_fn(|at| rows[at % 4][at / 4])
}

#[test]
fn odd_cameras_miss_nothing() {
    let (level, origin) = (quarry(), [1_000_000_000, 0, -1_000_000_000]);
    let far = quarry_at(origin);
    let moved = |v: [f64; 3]| from_fn(|a| f64::from(origin[a]) + v[a]);
    let parallel = |eye, target| View { is_parallel: true, ..View::new(eye, target, 70.0, 6) };
    for view in [
        parallel([0.0, 900.0, 0.0], [0.0; 3]),
        parallel([500.0, 500.0, 500.0], [0.0; 3]),
        parallel([-200.0, -8.0, 0.0], [0.0, -8.0, 0.0]),
        parallel([0.0, -25.5, 0.0], [0.0, -99.0, 0.0]),
        View::new([-90.0, 40.0, 70.0], [0.0; 3], 70.0, 12),
        View::new([3.0, -70.0, 3.0], [0.0; 3], 70.0, 8),
        View::new([9.5, -9.5, 9.5], [0.0; 3], 70.0, 8),
        View::new([0.0; 3], [-1.0, -1.0, -1.0], 70.0, 8),
        View::new([0.0, -16.0, 0.0], [0.0, -17.0, 0.0], 70.0, 8),
        View::new([16.0, 16.0, 16.0], [16.0, 0.0, 16.0], 120.0, 8),
        View::new([5.0, 2.0, 5.0], [9.0, 2.0, 5.0], 170.0, 8),
    ] {
        assert!(level.assert_whole(&view, 81, &level.cull(&view)) > 0, "{view:?} sees nothing");
        let view = View { eye: moved(view.eye), target: moved(view.target), ..view };
        assert!(far.assert_whole(&view, 41, &far.cull(&view)) > 0, "{view:?} sees nothing");
    }
    let from_above = level.cull(&parallel([0.0, 900.0, 0.0], [0.0; 3]));
    let deep = from_above
        .iter()
        .filter(|key| key.y == -2 && [key.x, key.z].iter().all(|v| (-2..2).contains(v)));
    assert_eq!(deep.count(), 4, "within the rim, only the shaft is deep");
}

#[test]
fn a_buried_eye_keeps_the_view_from_where_it_last_was() {
    let (level, mut set) = (quarry(), DrawSet::default());
    let in_cave = View::new([-38.0, -24.5, -28.0], [40.0, -24.5, -28.0], 70.0, 8);
    let in_roof = View::new([-38.0, -12.0, -28.0], [40.0, -12.0, -28.0], 70.0, 8);
    let far_end = [2, -2, -2].into();
    assert!(level.cull(&in_roof).contains(&[-2, -1, -2].into()), "its own chunk counts as open");
    assert!(!level.cull(&in_roof).contains(&far_end));
    for view in [in_cave, in_roof, in_roof] {
        level.map.cull(&view.camera(), &mut set).unwrap();
        assert!(set.chunks().contains(&far_end));
    }
    level.assert_whole(&in_cave, 41, set.chunks());
}

#[test]
fn a_focus_lets_a_distant_eye_see() {
    let (level, mut set) = (quarry(), DrawSet::default());
    let view = View::new([300.0, 400.0, -200.0], [0.0; 3], 8.0, 40);
    level.map.cull(&view.camera().with_radius(5), &mut set).unwrap();
    assert_eq!(set.chunks(), []);
    level.map.cull(&view.camera().with_radius(5).with_focus([0.0; 3]), &mut set).unwrap();
    assert!(level.assert_whole(&view, 31, set.chunks()) > 20);
}

#[test]
fn a_matrix_sees_what_its_pose_sees() {
    for_seeds(3, |seed| {
        let dice = &mut Dice(seed);
        let first = [60_000_000, -2, -3];
        let level = Level::of(&warren(dice, first, [5, 4, 5]), first, [5, 4, 5]);
        let origin = level.min.map(f64::from);
        for _ in 0..40 {
            let eye = level.open_point(dice).map(|v| v + 0.004);
            let view = View::new(eye, target_from(eye, dice), 60.0, 6);
            let view = View { is_parallel: dice.one_in(2), ..view };
            let [eye, target] = [eye, view.target].map(|point| from_fn(|a| point[a] - origin[a]));
            let depth = dice.pick(&[
                DepthRange::ZeroToOne,
                DepthRange::MinusOneToOne,
                DepthRange::OneToZero,
            ]);
            let far = if view.is_parallel || dice.one_in(2) { 900.0 } else { f64::INFINITY };
            let matrix = matrix(&View { eye, target, ..view }, depth, far).map(|v| v as f32);
            let camera = Camera::from_matrix(matrix, depth).with_origin(origin).with_radius(6);
            let camera = if view.is_parallel { camera.with_focus(target) } else { camera };
            let mut set = DrawSet::default();
            level.map.cull(&camera, &mut set).unwrap();
            level.assert_whole(&view, 21, set.chunks());
            assert!(set.chunks().len() <= level.cull(&view).len() + 2, "{view:?} {depth:?}");
        }
    });
}

#[test]
fn a_matrix_draws_nothing_far_past_its_far_plane() {
    let (level, mut set) = (quarry(), DrawSet::default());
    let view = View::new([-47.0, 5.0, 0.5], [0.0, 5.0, 0.5], 60.0, 8);
    for view in [view, View { is_parallel: true, ..view }] {
        let depth = DepthRange::MinusOneToOne;
        level.map.cull(&Camera::from_matrix(matrix(&view, depth, 40.0), depth), &mut set).unwrap();
        assert_eq!(set.chunks().iter().map(|key| key.x).max(), Some(-1));
    }
}

#[test]
fn senseless_cameras_are_refused_and_change_nothing() {
    let (level, mut set) = (quarry(), DrawSet::default());
    let (eye, target) = ([0.0, 5.0, 0.0], [9.0, 0.0, 0.0]);
    let good = Camera::perspective(eye, target, 70.0, 1.0);
    level.map.cull(&good, &mut set).unwrap();
    let (invalid, limit) = (ErrorKind::Invalid, ErrorKind::Limit);
    for (camera, kind, words) in [
        (Camera::perspective(eye, eye, 70.0, 1.0), invalid, "finite and apart"),
        (Camera::perspective([f64::NAN; 3], target, 70.0, 1.0), invalid, "finite"),
        (Camera::perspective(eye, target, 180.0, 1.0), invalid, "field of view"),
        (Camera::perspective(eye, target, f64::NAN, 1.0), invalid, "field of view"),
        (Camera::perspective(eye, target, 70.0, 0.0), invalid, "aspect"),
        (Camera::orthographic(eye, target, f64::INFINITY, 1.0), invalid, "height"),
        (Camera::all_round([3e9, 0.0, 0.0]), limit, "from the origin"),
        (Camera::from_matrix([0.0; 16], DepthRange::ZeroToOne), invalid, "matrix"),
        (Camera::from_matrix([f32::NAN; 16], DepthRange::ZeroToOne), invalid, "matrix"),
        (good.with_up([0.0; 3]), invalid, "way up"),
        (good.with_focus([f64::INFINITY; 3]), invalid, "focus"),
        (good.with_origin([f64::NAN; 3]), invalid, "eye"),
        (good.with_light([0.0; 3]), invalid, "light"),
        (good.with_light([0.0, f64::NAN, 1.0]), invalid, "light"),
        (good.with_radius(0), limit, "radius"),
        (good.with_radius(129), limit, "radius"),
    ] {
        let error = level.map.cull(&camera, &mut set).unwrap_err();
        assert!(error.kind() == kind && error.to_string().contains(words), "{camera:?}: {error}");
    }
    let restored = serde_json::from_str(&serde_json::to_string(&good).unwrap()).unwrap();
    assert!(!level.map.cull(&restored, &mut set).unwrap() && !set.chunks().is_empty());
}
