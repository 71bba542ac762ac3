//! A person on levels that are drawn in metres, at any angle.

use std::cell::Cell;

use wayworld::Navigator;
use wayworld::bake::{BakeSettings, Body};
use wayworld::crowd::{Agent, AgentEventKind, Crowd, CrowdSettings, Order};
use wayworld::graph::{Obstacle, Volume};
use wayworld::search::{Outcome, Path, Request, Route, Search, Usage, Used, Walker};
use wayworld::space::Layers;
use wayworld::terrain::{Material, MaterialId, Mesh, MeshSettings, Palette};

use crate::bodies::scene::{LATTICES, Scene, Solid, between, human};
use crate::harness::{Dice, for_seeds};

pub(super) fn platform(x: [f64; 2], top: f64) -> Solid {
    Solid::new(x, [-1.5, 1.5], [-3.0, top])
}

#[test]
fn a_jump_needs_a_narrow_enough_gap_a_low_enough_ledge_and_room_for_the_arc() {
    for_seeds(16, |seed| {
        let dice = &mut Dice(seed);
        let (jump, rise) = (between(dice, 1.0, 4.0), between(dice, 0.8, 1.4));
        let body = human().with_jump(jump).with_jump_height(rise);
        let over_gap = |heights| Some(Solid::new([0.4 * jump, 0.6 * jump], [-3.0, 3.0], heights));
        for (gap, top, extra, is_open) in [
            (jump - 0.02, 0.0, None, true),
            (jump + 0.02, 0.0, None, false),
            (0.0, rise - 0.05, None, true),
            (0.0, rise + 0.05, None, false),
            (jump - 0.02, rise - 0.05, None, true),
            (jump - 0.02, 0.0, over_gap([1.85 + jump / 4.0, 6.0]), true),
            (jump - 0.02, 0.0, over_gap([1.85, 6.0]), false),
        ] {
            let platforms = [platform([-2.5, 0.0], 0.0), platform([gap, gap + 2.5], top)];
            let scene = Scene::new(dice, platforms.into_iter().chain(extra).collect());
            let baked = scene.bake(LATTICES[seed as usize % 2], &body);
            let way = baked.ways([-1.5, 0.0, 0.0], [gap + 1.5, top, 0.0]);
            assert_eq!(
                way.is_some(),
                is_open,
                "{gap} wide and {top} high under {extra:?}: {body:?}"
            );
        }
    });
}

#[test]
fn the_whole_body_clears_every_arc() {
    let count = Cell::new(0);
    for_seeds(12, |seed| {
        let (dice, mut solids) = (&mut Dice(seed), Vec::new());
        for index in 0..40 {
            let (sides, heights) = match index % 4 {
                0 | 1 => ([1.0, 2.5], [-3.0, between(dice, 0.0, 1.5)]),
                2 => ([0.0, 0.6], [-3.0, 6.0]),
                _ => ([0.1, 1.5], [between(dice, 2.0, 3.5), 6.0]),
            };
            let [x, z] = [0; 2]
                .map(|_| between(dice, 0.0, 11.0))
                .map(|v| [v, v + between(dice, sides[0], sides[1])]);
            solids.push(Solid::new(x, z, heights));
        }
        let (scene, body) = (
            Scene::new(dice, solids),
            human().with_climb(0.1).with_jump(2.0).with_jump_height(1.2),
        );
        let (world, mut links) = (scene.bake(LATTICES[seed as usize % 2], &body).world, Vec::new());
        let middle = world.grid().place_at(scene.to_world([6.0, 0.0, 6.0])).unwrap();
        let [min, max] = [-1, 1]
            .map(|sign| [middle.x + 120 * sign, middle.y + 900 * sign, middle.z + 120 * sign]);
        world.inspect_baked_links(Walker::default(), Volume::new(min, max), &mut links).unwrap();
        for link in &links {
            let [from, to] = [link.from(), link.to()]
                .map(|end| scene.to_scene(world.position(Walker::default(), end).unwrap()));
            let top = from[1].max(to[1]);
            let level = (0..=100)
                .map(|at| [0, 2].map(|i| from[i] + (to[i] - from[i]) * f64::from(at) / 100.0));
            let shafts = [from, to].map(|[x, feet, z]| ([x, z], feet));
            for (point, feet) in level.map(|point| (point, top)).chain(shafts) {
                // The feet are tucked over a step, and a lip may be a step above its node.
                for solid in scene
                    .solids
                    .iter()
                    .filter(|it| it.top[0] > feet + 0.25 && it.bottom < top + 1.65)
                {
                    let [x, z] = [(solid.x, point[0]), (solid.z, point[1])]
                        .map(|([low, high], v)| v - v.clamp(low, high));
                    assert!(x.hypot(z) > 0.28, "from {from:?} to {to:?}, it meets {solid:?}");
                }
            }
        }
        count.update(|count| count + links.len());
    });
    assert!(count.get() > 200, "{count:?}");
}

/// A gap, a shelf that is waded, a pool with a high bank, and a cliff that may have a ladder.
fn course(dice: &mut Dice, seed: u64, has_ladder: bool) -> (Scene, Navigator) {
    let grounds = [
        ([-3.0, 0.0], 0.0),
        ([1.2, 4.0], 0.0),
        ([4.0, 6.0], -0.4),
        ([6.0, 9.0], -2.5),
        ([9.0, 12.0], 0.2),
        ([12.0, 15.0], 3.2),
    ];
    let (scene, mut palette) =
        (Scene::new(dice, grounds.map(|(x, top)| platform(x, top)).to_vec()), Palette::default());
    let kind = palette.add_kind("water", Layers::WATER, 1.0).unwrap();
    let water = palette.add(Material::new("water", [0; 3]).with_kind(kind)).unwrap();
    let ladder = palette.add(Material::new("ladder", [0; 3]).with_climbable(true)).unwrap();
    let mut mesh = Mesh::new(palette, &MeshSettings::default()).unwrap();
    let extras = [
        (Solid::new([4.0, 9.0], [-1.5, 1.5], [-0.05; 2]), water),
        (Solid::new([11.9, 12.0], [-0.25, 0.25], [0.2, 3.2]), ladder),
    ];
    let grounds = scene.solids.iter().map(|&solid| (solid, MaterialId::GROUND));
    for (solid, material) in grounds.chain(extras.into_iter().take(1 + usize::from(has_ladder))) {
        mesh.add(solid.triangles().map(|it| it.map(|corner| scene.to_world(corner))), material)
            .unwrap();
    }
    let body = Body::human("hero").with_jump(1.5).with_ladders(true).with_wade(0.8).with_swim(true);
    let settings =
        BakeSettings::default().with_lattice(LATTICES[seed as usize % 2]).with_body(body);
    (scene, Navigator::bake(mesh, &settings).unwrap())
}

const ENDS: [[f64; 3]; 2] = [[-2.0, 0.0, 0.0], [14.0, 3.2, 0.0]];

#[test]
fn routes_paths_and_steering_agents_go_over_a_course_and_say_how() {
    use Used::{Ashore, Jump, Ladder, Swim, Wade};
    for_seeds(8, |seed| {
        let (scene, mut world) = course(&mut Dice(seed), seed, true);
        let [start, end] = ENDS.map(|point| scene.to_world(point));
        let expected = [Jump, Wade, Swim, Jump, Ashore, Ladder];
        let marks = |usages: &[Usage]| {
            Vec::from_iter(usages.iter().map(|it| it.used).filter(|&it| it != Used::Drop))
        };
        let (mut search, mut route, mut path) = <(Search, Route, Path)>::default();
        world.find_route(&Request::new(start, end), &mut search, &mut route).unwrap();
        world.find_path(&Request::new(start, end), &mut search, &mut path).unwrap();
        assert_eq!(marks(route.usages()), expected);
        assert_eq!(marks(path.usages()), expected, "{path:?}");

        let (mut crowd, mut events) = (Crowd::new(&world, CrowdSettings::default()), Vec::new());
        let hero = crowd.spawn(&world, Agent::at(start)).unwrap();
        crowd.order(&world, hero, Order::Go(end.into())).unwrap();
        for _ in 0..900 {
            crowd.tick(&mut world).unwrap();
            events.extend(crowd.drain_events().map(|event| match event.kind {
                AgentEventKind::Jumped { .. } => Some(Jump),
                AgentEventKind::Climbed { .. } => Some(Ladder),
                AgentEventKind::Waded => Some(Wade),
                AgentEventKind::Swam => Some(Swim),
                AgentEventKind::CameAshore => Some(Ashore),
                AgentEventKind::Arrived => None,
                other => panic!("{other:?}"),
            }));
        }
        assert_eq!(events, Vec::from_iter(expected.map(Some).into_iter().chain([None])));
    });
}

#[test]
fn a_ladder_can_be_put_up_and_taken_away() {
    for_seeds(6, |seed| {
        let (scene, mut world) = course(&mut Dice(seed), seed, false);
        let request = Request::new(scene.to_world(ENDS[0]), scene.to_world(ENDS[1]));
        let outcome = |world: &mut Navigator| {
            world.commit().unwrap();
            world.find_path(&request, &mut Search::default(), &mut Path::default()).unwrap()
        };
        assert_eq!(outcome(&mut world), Outcome::Unreachable);
        let ladder = Obstacle::cuboid([0.4, 3.0, 0.4]).at(scene.to_world([11.8, 1.7, 0.0]));
        let ladder = world.add_obstacle(ladder.with_climbable(true)).unwrap();
        assert_eq!(outcome(&mut world), Outcome::Found);
        world.remove_obstacle(ladder).unwrap();
        assert_eq!(outcome(&mut world), Outcome::Unreachable);
    });
}
