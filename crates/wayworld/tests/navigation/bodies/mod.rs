//! Bodies with a radius, on levels that are drawn in metres at any angle.

mod agents;
mod continuous;
mod paths;
mod questions;
mod scenarios;
pub(crate) mod scene;
mod snaps;

use wayworld::bake::{BakeSettings, Body};
use wayworld::crowd::{Agent, Crowd, CrowdSettings, Order};
use wayworld::pack::Pack;
use wayworld::pipeline::Bake;
use wayworld::search::{Outcome, Request, Route, Search, Walker};
use wayworld::space::Lattice;
use wayworld::store::MemoryStore;
use wayworld::terrain::{MaterialId, TerrainInfo, Voxels};
use wayworld::{Edit, Navigator, NavigatorSettings};

use self::continuous::{Ground, SPACING};
use self::scene::{Baked, LATTICES, Scene, Solid, along, between, human};
use crate::harness::{Dice, for_seeds};

/// How much nearer than its radius a body may come to an edge between two waypoints.
const LEG_SLACK: f64 = 0.07;

/// Two rooms, on either side of a wall with one gap. It runs along X from 0 to `thickness`.
pub(crate) fn doorway(gap: f64, thickness: f64) -> Vec<Solid> {
    let (x, side) = ([0.0, thickness], gap + 1.0);
    vec![
        Solid::new([-2.0 * side, thickness + 2.0 * side], [-side, side], [-0.2, 0.0]),
        Solid::new(x, [-side, -gap / 2.0], [0.0, 2.5]),
        Solid::new(x, [gap / 2.0, side], [0.0, 2.5]),
    ]
}

/// Two floors, and a bridge between them without railings.
fn bridge(gap: f64, length: f64) -> Vec<Solid> {
    let (side, slab) = (gap + 1.0, [-0.2, 0.0]);
    vec![
        Solid::new([-2.0 * side, 0.0], [-side, side], slab),
        Solid::new([0.0, length], [-gap / 2.0, gap / 2.0], slab),
        Solid::new([length, length + 2.0 * side], [-side, side], slab),
    ]
}

#[test]
fn a_gap_is_open_if_it_is_a_tenth_wider_than_the_body_and_shut_if_it_is_narrower() {
    for_seeds(80, |seed| {
        let dice = &mut Dice(seed);
        let radius = dice.pick(&[0.3, 0.3, 0.3, 0.15, 0.24, 0.45, 0.9]);
        let body = human().with_radius(radius);
        let mut settings =
            BakeSettings::default().with_lattice(LATTICES[seed as usize % 2]).with_body(body);
        if dice.one_in(4) {
            settings = settings.with_cell(radius.min(0.3) * between(dice, 0.3, 0.5));
        }
        let (build, length): (fn(_, _) -> _, _) = match dice.below(4) {
            0 => (bridge, 2.0),
            _ => (doorway, dice.pick(&[0.0, 0.1, 3.0])),
        };
        for (spare, is_open) in [(0.1, true), (-0.002, false)] {
            let gap = 2.0 * radius + spare;
            let mut scene = Scene::new(dice, build(gap, length));
            scene.is_of_parts = seed % 80 >= 64;
            let baked = scene.bake_with(&settings);
            let ends = [-gap - 1.0, length + gap + 1.0].map(|x| [x, 0.0, 0.3]);
            assert!(ends.iter().all(|&end| baked.snap(end).is_some()));
            for path in [baked.ways(ends[0], ends[1]), baked.ways(ends[1], ends[0])] {
                assert_eq!(
                    path.is_some(),
                    is_open,
                    "a gap of {gap}, {length} long, with {settings:?}"
                );
                for [x, _, z] in along(&path.unwrap_or_default()) {
                    let outside = (-x).max(x - length).max(0.0);
                    let room = (gap / 2.0 - z.abs()).max(0.0).hypot(outside);
                    assert!(room > radius - LEG_SLACK, "the path comes within {room} at {x}, {z}");
                }
            }
        }
    });
}

/// Ground of 10 m with walls, doorways, and platforms that stairs or ramps lead up to.
pub(crate) fn estate(dice: &mut Dice) -> Vec<Solid> {
    let mut solids = vec![Solid::new([0.2, 9.8], [0.2, 9.8], [-0.2, 0.0])];
    for _ in 0..2 {
        let [x, z] = [between(dice, 3.5, 7.0), between(dice, 0.3, 7.0)];
        solids.push(Solid::new([x, x + 2.5], [z, z + 2.5], [0.0, 1.26]));
        let way = [z + 0.5, z + 0.5 + between(dice, 0.45, 1.2)];
        if dice.one_in(2) {
            solids.push(Solid { x: [x - 3.0, x], z: way, bottom: -0.1, top: [0.0, 1.26] });
        } else {
            let step = |n: f64| Solid::new([x - 0.28 * (8.0 - n), x], way, [0.0, 0.18 * n]);
            solids.extend((1..=7).map(|n| step(f64::from(n))));
        }
    }
    for along_x in [true, false, dice.one_in(2)] {
        let (at, door) = (between(dice, 1.0, 9.0), between(dice, 1.0, 8.0));
        let across = [at, at + dice.pick(&[0.05, 0.2, 0.6])];
        for run in [[0.2, door], [door + between(dice, 0.45, 1.1), 9.8]] {
            let [x, z] = if along_x { [run, across] } else { [across, run] };
            solids.push(Solid::new(x, z, [0.0, 4.0]));
        }
    }
    solids
}

#[test]
fn what_can_be_reached_agrees_with_a_continuous_oracle() {
    let answers = std::sync::Mutex::new([0, 0]);
    let check = |seed| {
        let dice = &mut Dice(seed);
        let (solids, radius) = (estate(dice), dice.pick(&[0.3, 0.3, 0.2, 0.4]));
        let (ground, mut scene) = (Ground::new(&solids, 10.0), Scene::new(dice, solids));
        scene.is_of_parts = seed % 14 >= 12;
        let baked =
            scene.bake(LATTICES[seed as usize % 2], &human().with_radius(radius).with_drop(0.45));
        // A step within 0.2 of the body's climb may count either way: the side of a ramp has all.
        let surely = ground.islands(&ground.fits(radius + 0.05 + SPACING, 0.25));
        // So may a slot of up to two cells: a solid counts as being in every cell that it touches.
        let bridged = ground.bridged(2.0 * baked.world.grid().cell());
        let may_fit = |radius| {
            let [drawn, bridged] = [&ground, &bridged].map(|it| it.fits(radius, 0.65));
            Vec::from_iter(drawn.into_iter().zip(bridged).map(|(a, b)| a || b))
        };
        let perhaps = ground.islands(&may_fit(radius - SPACING));
        let may_pass = may_fit(radius - LEG_SLACK - SPACING);
        let roomy = Vec::from_iter((0..surely.len()).filter(|&at| surely[at].is_some()));
        for _ in 0..150 {
            let [a, b] = [0; 2].map(|_| dice.pick(&roomy));
            let path = baked.ways(ground.point(a), ground.point(b));
            let ends = [a, b].map(|end| ground.point(end));
            assert!(path.is_some() || surely[a] != surely[b], "there is a way between {ends:?}");
            assert!(path.is_none() || perhaps[a] == perhaps[b], "there is no way between {ends:?}");
            answers.lock().unwrap()[usize::from(path.is_some())] += 1;
            for point in along(&path.unwrap_or_default()) {
                assert!(may_pass[ground.index(point)], "{point:?} is too near an edge");
            }
        }
    };
    for_seeds(14, check);
    // A way passes an inside corner of a ledge, which points along the grid.
    check(20);
    let [shut, open] = *answers.lock().unwrap();
    assert!(shut > open / 10 && open > shut / 10, "{shut} pairs have no way, and {open} have one");
}

/// A dock of 3 by 3 on open ground.
pub(crate) fn dock(height: f64) -> Vec<Solid> {
    let ground = Solid::new([-3.0, 6.0], [-3.0, 6.0], [-0.2, 0.0]);
    vec![ground, Solid::new([0.0, 3.0], [0.0, 3.0], [0.0, height])]
}

#[test]
fn a_body_drops_off_a_ledge_within_its_drop_and_never_climbs_back() {
    for_seeds(24, |seed| {
        let dice = &mut Dice(seed);
        let body = human().with_radius(dice.pick(&[0.3, 0.3, 0.15, 0.6]));
        for (height, drops) in [(0.5, true), (0.97, true), (1.03, false)] {
            let scene = Scene::new(dice, dock(height));
            let baked = scene.bake(LATTICES[seed as usize % 2], &body);
            let (top, ground) = ([1.5, height, 1.5], [5.0, 0.0, 1.5]);
            let path = baked.ways(top, ground);
            assert_eq!(path.is_some(), drops, "from {height}");
            for way in path.unwrap_or_default() {
                let count = along(std::slice::from_ref(&way)).count();
                assert!(count < 500, "it goes a long way round: {way:.2?}");
            }
            assert_eq!(baked.ways(ground, top), None);
        }
    });
}

#[test]
fn a_drop_needs_room_past_a_railing_and_a_clear_shaft() {
    let check = |seed| {
        let dice = &mut Dice(seed);
        let railed = |gap: f64| {
            let rail = |x, z| Solid::new(x, z, [0.9, 2.0]);
            let sides = [
                rail([0.0, 0.05], [0.0, 3.0]),
                rail([0.0, 3.0], [0.0, 0.05]),
                rail([0.0, 3.0], [2.95, 3.0]),
            ];
            let front =
                [[0.0, 1.5 - gap / 2.0], [1.5 + gap / 2.0, 3.0]].map(|z| rail([2.95, 3.0], z));
            [&dock(0.9)[..], &sides, &front].concat()
        };
        let with = |solid| [railed(1.4), vec![solid]].concat();
        for (solids, drops) in [
            (railed(1.4), true),
            (railed(0.55), false),
            // One could walk under it, but not fall past it.
            (with(Solid::new([3.4, 6.0], [-1.0, 4.0], [2.2, 2.4])), false),
            (with(Solid::new([3.5, 3.6], [-1.0, 4.0], [0.0, 3.0])), false),
        ] {
            let scene = Scene::new(dice, solids);
            let baked = scene.bake(LATTICES[seed as usize % 2], &human());
            let path = baked.ways([1.5, 0.9, 1.5], [5.0, 0.0, 1.5]);
            assert_eq!(path.is_some(), drops, "{:?}", scene.solids.last());
        }
    };
    for_seeds(16, check);
    // The railing stands at the far side of the last cell.
    check(22);
}

#[test]
fn an_agent_is_drawn_clear_of_the_walls_of_a_narrow_corridor() {
    for_seeds(6, |seed| {
        let scene = Scene::new(&mut Dice(seed), doorway(0.72, 3.0));
        let Baked { mut world, .. } = scene.bake(LATTICES[seed as usize % 2], &human());
        let place =
            |x| world.snap(Walker::default(), scene.to_world([x, 0.0, 0.0])).unwrap().unwrap();
        let (start, goal) = (place(0.3), place(2.7));
        let mut crowd = Crowd::new(&world, CrowdSettings::default());
        let agent = crowd.spawn(&world, Agent::at(start)).unwrap();
        crowd.order(&world, agent, Order::Go(goal.into())).unwrap();
        for _ in 0..150 {
            let [x, _, z] = scene.to_scene(crowd.agent(agent).unwrap().pose(0.5).position);
            assert!(0.36 - z.abs() > 0.3 - LEG_SLACK, "it is drawn at {x}, {z}");
            crowd.tick(&mut world).unwrap();
        }
        assert_eq!(crowd.agent(agent).unwrap().place(), goal);
    });
}

#[test]
fn a_pack_keeps_the_level_as_it_is_drawn_through_an_edit_beside_a_doorway() {
    for_seeds(8, |seed| {
        let (scene, store) = (Scene::new(&mut Dice(seed), doorway(0.7, 0.1)), MemoryStore::new());
        let settings = BakeSettings::default().with_lattice(LATTICES[seed as usize % 2]);
        Bake::new(&scene.mesh(), &settings).write(&store).unwrap();
        let mut world =
            Navigator::open(Pack::open(store).unwrap(), &NavigatorSettings::default()).unwrap();
        world.load_all().unwrap();
        let mut baked = Baked { scene: &scene, world };
        let voxel = |point| scene.to_world(point).map(|v| (v / 0.2).floor() as i32);
        let (beside, inside) = (voxel([-1.5, 1.0, 1.2]), voxel([0.05, 1.0, 0.0]));
        for (edit, is_open) in [
            (Edit::fill(beside, beside, MaterialId::GROUND), true),
            (Edit::fill(inside, inside, MaterialId::GROUND), false),
            (Edit::revert(inside, inside), true),
        ] {
            baked.world.edit(edit).and_then(|()| baked.world.commit()).unwrap();
            assert_eq!(
                baked.ways([-1.5, 0.0, -0.5], [1.5, 0.0, 0.0]).is_some(),
                is_open,
                "{edit:?}"
            );
        }
    });
}

#[test]
fn a_gap_that_is_a_little_too_narrow_is_listed() {
    let check = |seed| {
        for (gap, is_listed) in [(0.25, false), (0.38, true), (0.58, true), (0.7, false)] {
            let (scene, store) =
                (Scene::new(&mut Dice(seed), doorway(gap, 0.1)), MemoryStore::new());
            let settings = BakeSettings::default().with_lattice(LATTICES[seed as usize % 2]);
            Bake::new(&scene.mesh(), &settings).write(&store).unwrap();
            let gaps = Pack::open(store).unwrap().narrow_gaps(Default::default()).unwrap();
            assert_eq!(gaps.len(), usize::from(is_listed), "a gap of {gap}: {gaps:?}");
            assert!(gaps.iter().all(|gap| gap.nodes_cut_off > 100), "a gap of {gap}: {gaps:?}");
            for [x, y, z] in gaps.iter().map(|gap| scene.to_scene(gap.position)) {
                assert!(x.hypot(z) < 0.35 && y.abs() < 0.02, "it is at {x}, {y}, {z}");
            }
        }
    };
    for_seeds(6, check);
    // One node in the mouth of the gap is an island of its own.
    check(18);
}

/// Whether there is a route between the tops of two voxels.
fn connects(level: &Voxels, settings: &BakeSettings, ends: [[f64; 3]; 2]) -> bool {
    let world = Navigator::bake(level.clone(), settings).unwrap();
    let [Some(from), Some(to)] = ends.map(|end| world.snap(Walker::default(), end).unwrap()) else {
        return false;
    };
    let outcome =
        world.find_route(&Request::new(from, to), &mut Search::default(), &mut Route::default());
    outcome == Ok(Outcome::Found)
}

#[test]
fn a_winding_corridor_of_voxels_is_open_to_a_body_that_fits_it() {
    for_seeds(24, |seed| {
        let dice = &mut Dice(seed);
        let (width, corner) = (dice.range(1..=3), [0; 2].map(|_| dice.range(-40..=40)));
        let mut level = Voxels::new(TerrainInfo::default());
        level
            .fill(
                [corner[0] - 1, -1, corner[1] - 1],
                [corner[0] + 36, 3, corner[1] + 36],
                MaterialId::WALL,
            )
            .unwrap();
        let mut at = corner;
        for leg in 0..8 {
            let mut end = at;
            end[leg % 2] += dice.range(1..=8);
            let [x, z] = end.map(|v| v + width - 1);
            level.fill([at[0], 0, at[1]], [x, 2, z], MaterialId::AIR).unwrap();
            level.fill([at[0], -1, at[1]], [x, -1, z], MaterialId::GROUND).unwrap();
            at = end;
        }
        let half = f64::from(width) / 2.0;
        let ends = [corner, at].map(|[x, z]| [f64::from(x) + half, 0.0, f64::from(z) + half]);
        for (lattice, cell) in
            [(Lattice::Square, 1.0), (Lattice::Hex, 1.0), (Lattice::Hex, 0.7), (Lattice::Hex, 0.4)]
        {
            for (radius, fits) in
                [(0.0, true), (0.3, true), (half - 0.05, true), (half + 0.05, false)]
            {
                let body = Body::default().with_radius(radius);
                let settings =
                    BakeSettings::default().with_lattice(lattice).with_cell(cell).with_body(body);
                assert_eq!(
                    connects(&level, &settings, ends),
                    fits,
                    "{width} wide, with {settings:?}"
                );
            }
        }
    });
}

#[test]
fn a_wide_body_keeps_back_from_a_ledge_of_voxels_and_drops_off_it() {
    for lattice in LATTICES {
        let mut level = Voxels::new(TerrainInfo::default());
        level.fill([-10, -1, -10], [20, -1, 20], MaterialId::GROUND).unwrap();
        level.fill([0, 0, 0], [7, 2, 7], MaterialId::GROUND).unwrap();
        let body = Body::default().with_radius(1.4);
        let settings = |drop| {
            BakeSettings::default().with_lattice(lattice).with_body(body.clone().with_drop(drop))
        };
        let (top, ground) = ([4.0, 3.0, 4.0], [15.0, 0.0, 4.0]);
        assert!(connects(&level, &settings(3.0), [top, ground]));
        assert!(!connects(&level, &settings(2.0), [top, ground]));
        assert!(!connects(&level, &settings(3.0), [ground, top]));
        let world = Navigator::bake(level, &settings(3.0)).unwrap();
        let place = world.snap(Walker::default(), [7.9, 3.0, 4.0]).unwrap().unwrap();
        let [x, y, _] = world.position(Walker::default(), place).unwrap();
        assert!(y == 3.0 && (5.9..=6.6).contains(&x), "it stands at {x}, {y}");
    }
}
