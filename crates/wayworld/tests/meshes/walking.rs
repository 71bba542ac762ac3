//! Walls, doorways, ramps, stairs and storeys, on both lattices and at any angle.

use wayworld::Navigator;
use wayworld::bake::{BakeSettings, Body};
use wayworld::search::Walker;
use wayworld::terrain::Terrain;

use crate::{LATTICES, Point, Triangle, cost, dice, floor, mesh, wall};

/// The cost between two points of a level on each lattice, as it is and then turned and moved.
fn costs(level: &[Triangle], body: &Body, ends: [Point; 2]) -> Vec<Option<f64>> {
    let mut roll = dice(level.len() as u64);
    let mut costs = Vec::new();
    for (lattice, round) in LATTICES.into_iter().flat_map(|l| (0..5).map(move |round| (l, round))) {
        let angle = [0.0, std::f64::consts::FRAC_PI_4].get(round).copied().unwrap_or(roll() * 7.0);
        let ((sin, cos), shift) = (angle.sin_cos(), [0.0, 0.0, -31.37, 1e8, roll()][round]);
        let moved = |[x, y, z]: Point| [x * cos - z * sin + shift, y, x * sin + z * cos - shift];
        let level = mesh(lattice, level.iter().map(|triangle| triangle.map(moved)));
        let settings = BakeSettings::for_level(level.info()).with_body(body.clone());
        let world = Navigator::bake(level, &settings).unwrap();
        costs.push(cost(&world, Walker::default(), ends.map(moved)));
    }
    costs
}

#[track_caller]
fn assert_walk(level: &[Triangle], body: &Body, ends: [Point; 2], length: Option<f64>) {
    let costs = costs(level, body, ends);
    let is_right = |cost: &Option<f64>| match (*cost, length) {
        (Some(cost), Some(length)) => (length - 0.4..length * 1.09 + 0.6).contains(&cost),
        (cost, length) => cost == length,
    };
    assert!(costs.iter().all(is_right), "{costs:?}");
}

fn human() -> Body {
    Body::human("human")
}

/// A room of 6×4 with a wall across it, which has a gap of this width and height in the middle.
fn rooms(width: f64, height: f64) -> Vec<Triangle> {
    let [near, far] = [2.0 - width / 2.0, 2.0 + width / 2.0];
    [
        floor([0.0; 3], [6.0, 0.0, 4.0]),
        wall([3.0, 0.0, -0.5], [3.0, 3.0, near]),
        wall([3.0, 0.0, far], [3.0, 3.0, 4.5]),
        wall([3.0, height, near], [3.0, 3.0, far]),
    ]
    .concat()
}

const ACROSS: [Point; 2] = [[1.0, 0.0, 2.0], [5.0, 0.0, 2.0]];

#[test]
fn nobody_passes_a_wall_of_no_thickness() {
    assert_walk(&rooms(0.0, 2.0), &human().with_radius(0.0), ACROSS, None);
}

#[test]
fn a_doorway_admits_only_those_who_fit() {
    assert_walk(&rooms(1.1, 2.0), &human(), ACROSS, Some(4.0));
    assert_walk(&rooms(0.55, 2.0), &human(), ACROSS, None);
    assert_walk(&rooms(2.0, 1.75), &human(), ACROSS, None);
}

#[test]
fn a_low_lip_is_stepped_over() {
    for (height, length) in [(0.4, Some(4.0)), (0.5, None)] {
        let level = [floor([0.0; 3], [6.0, 0.0, 4.0]), wall([3.0, 0.0, -0.5], [3.0, height, 4.5])];
        assert_walk(&level.concat(), &human(), ACROSS, length);
    }
}

/// Two floors of 2×2, with 3 between them along X and the second at a height.
fn landings(height: f64) -> (Vec<Triangle>, [Point; 2]) {
    let floors = [floor([0.0; 3], [2.0, 0.0, 2.0]), floor([5.0, height, 0.0], [7.0, height, 2.0])];
    (floors.concat(), [[1.0, 0.0, 1.0], [6.0, height, 1.0]])
}

#[test]
fn a_ramp_is_climbed_up_to_the_slope() {
    for (degrees, radius, length) in
        [(44.0, 0.3, Some(5.0)), (35.0, 0.9, Some(5.0)), (47.0, 0.3, None)]
    {
        let height = 3.0 * f64::to_radians(degrees).tan();
        let (mut level, ends) = landings(height);
        level.extend(floor([2.0, 0.0, 0.0], [5.0, height, 2.0]));
        assert_walk(&level, &human().with_radius(radius), ends, length);
    }
}

#[test]
fn stairs_are_climbed_with_or_without_risers() {
    for (has_risers, radius) in [(true, 0.3), (false, 0.3), (true, 0.9)] {
        let (mut level, ends) = landings(12.0 * 0.18);
        for step in 0..12 {
            let (x, y) = (2.0 + 0.25 * f64::from(step), 0.18 * f64::from(step + 1));
            level.extend(floor([x, y, 0.0], [x + 0.25, y, 2.0]));
            level.extend(wall([x, y - 0.18, 0.0], [x, y, 2.0]).into_iter().filter(|_| has_risers));
        }
        assert_walk(&level, &human().with_radius(radius), ends, Some(5.0));
    }
}

#[test]
fn the_way_to_the_floor_above_is_round_by_the_ramp() {
    let storeys = [floor([0.0; 3], [9.0, 0.0, 2.0]), floor([0.0, 3.0, 0.0], [2.0, 3.0, 2.0])];
    let ends = [[1.0, 0.0, 1.0], [1.0, 3.0, 1.0]];
    assert_walk(&storeys.concat(), &human(), ends, None);
    let ramp = [floor([0.0, 3.0, 2.0], [2.0, 3.0, 4.0]), floor([2.0, 3.0, 2.0], [8.0, 0.0, 4.0])];
    let costs = costs(&[storeys.concat(), ramp.concat()].concat(), &human(), ends);
    assert!(costs.iter().all(|cost| cost.is_some_and(|c| (12.0..15.0).contains(&c))), "{costs:?}");
}
