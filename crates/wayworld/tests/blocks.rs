//! Stairs and jumps in random worlds of blocks, held against the heights of the blocks' quarters.

use wayworld::bake::{BakeSettings, Body};
use wayworld::crowd::{Agent, AgentEventKind, Crowd, CrowdSettings, Movement};
use wayworld::pack::Pack;
use wayworld::pipeline::Bake;
use wayworld::search::{Outcome, Path, Request, Route, Search, Used, Walker};
use wayworld::space::Place;
use wayworld::store::MemoryStore;
use wayworld::terrain::{Area, Extent, Material, MaterialId, MeshSettings, Palette, Patch};
use wayworld::terrain::{PatchKey, Scene, Span, Terrain, TerrainInfo};
use wayworld::{Navigator, NavigatorSettings, Result};

/// In sixteenths of a block.
const STEP_UP: i32 = 9;
const JUMP: i32 = 20;
const DROP: i32 = 48;
/// It lies across a border of regions.
const AREA: Area = Area { min: [-6, -6], max: [5, 5] };

/// `block` gives a column's top, and a bit for each quarter that is half a block lower than that.
struct Hills<F> {
    info: TerrainInfo,
    stairs: Vec<MaterialId>,
    block: F,
}

impl<F: Fn([i32; 2]) -> (i32, usize)> Hills<F> {
    fn new(block: F) -> Self {
        let mut palette = Palette::default();
        let stairs = Vec::from_iter((0..15).map(|empty| {
            let quarters = std::array::from_fn(|at| empty >> at & 1 == 0);
            palette.add(Material::new("stair", [0; 3]).with_quarters(quarters)).unwrap()
        }));
        let info = TerrainInfo::new(palette).with_steps_per_voxel(16).with_blocky(true);
        Self { info, stairs, block }
    }

    fn top(&self, [x, z]: [i32; 2]) -> Place {
        Place::new(x, (self.block)([x, z]).0, z)
    }

    /// The rises from the top of one column to the top of the next: to its nearer half, and on.
    fn rises(&self, from: [i32; 2], to: [i32; 2]) -> [i32; 2] {
        let near_half = match [to[0] - from[0], to[1] - from[1]] {
            [1, 0] => 0b0101,
            [-1, 0] => 0b1010,
            [0, 1] => 0b0011,
            _ => 0b1100,
        };
        let (top, empty) = (self.block)(to);
        let tread = if empty & near_half == near_half { top - 8 } else { top };
        [tread - self.top(from).y, top - tread]
    }
}

impl<F: Fn([i32; 2]) -> (i32, usize) + Send + Sync> Terrain for Hills<F> {
    fn info(&self) -> &TerrainInfo {
        &self.info
    }

    fn extent(&self) -> Extent {
        Extent::Areas(vec![AREA])
    }

    fn read(&self, key: PatchKey, patch: &mut Patch) -> Result<()> {
        for column in key.columns() {
            if column.iter().all(|v| (AREA.min[0]..=AREA.max[0]).contains(v)) {
                let (top, empty) = (self.block)(column);
                patch.push(Span::new(-16, top - 8, MaterialId::GROUND));
                patch.push(Span::new(top - 8, top, self.stairs[empty]));
            }
            patch.end_column();
        }
        Ok(())
    }
}

fn random_hills(seed: u64) -> Hills<impl Fn([i32; 2]) -> (i32, usize) + Send + Sync> {
    Hills::new(move |[x, z]| {
        let mut bits = seed << 16 | ((x + 8) << 8 | (z + 8)) as u64;
        for _ in 0..3 {
            bits = (bits ^ bits >> 31).wrapping_mul(0x9e37_79b9_7f4a_7c15);
        }
        (8 * ((bits >> 40) % 5) as i32, ((bits >> 50) % 24).saturating_sub(9) as usize)
    })
}

fn through_a_pack(level: &dyn Terrain, body: Body) -> Navigator {
    let store = MemoryStore::new();
    Bake::new(level, &BakeSettings::default().with_body(body)).write(&store).unwrap();
    let mut world =
        Navigator::open(Pack::open(store).unwrap(), &NavigatorSettings::default()).unwrap();
    world.load_all().unwrap();
    world
}

#[test]
fn each_rise_is_walked_jumped_or_refused_as_its_quarters_say() {
    let (mut search, mut route, mut counts) = (Search::default(), Route::default(), [0; 3]);
    for (seed, jumps) in (0..6).zip([false, true].into_iter().cycle()) {
        let (hills, player) = (random_hills(seed), Body::player("player"));
        let world =
            through_a_pack(&hills, if jumps { player } else { player.with_jump_height(0.0) });
        for from in (-5..5).flat_map(|z| (-5..5).map(move |x| [x, z])) {
            for to in [[1, 0], [0, 1], [-1, 0], [0, -1]].map(|[x, z]| [from[0] + x, from[1] + z]) {
                let ([first, second], places) =
                    (hills.rises(from, to), [from, to].map(|it| hills.top(it)));
                let is_step = (-DROP..=if jumps { JUMP } else { STEP_UP }).contains(&first);
                let checked = world.check_route(Walker::default(), &places).unwrap();
                assert_eq!(checked.is_ok(), is_step, "seed {seed}: {places:?}");
                if is_step {
                    let request = Request::new(places[0], places[1]).with_exact(true);
                    world.find_route(&request, &mut search, &mut route).unwrap();
                    let marks = Vec::from_iter(route.usages().iter().map(|it| (it.step, it.used)));
                    let expected = (first > STEP_UP).then_some((1, Used::Jump));
                    assert_eq!(marks, expected.as_slice(), "seed {seed}: {places:?}");
                }
                counts[0] += i32::from(is_step && first > STEP_UP);
                counts[1] += i32::from(first <= STEP_UP && first + second > STEP_UP);
                counts[2] += i32::from(!is_step);
            }
        }
    }
    assert!(counts.iter().all(|&count| count > 20), "jumps, stairs and refusals: {counts:?}");
}

#[test]
fn a_path_has_a_leg_for_each_jump_and_each_drop() {
    // Terraces that rise towards +X by a block, a slab, a stair and a block, and then fall by one.
    let terraces = Hills::new(|[x, _]| match x {
        ..=-5 => (0, 0),
        -4..=-3 => (16, 0),
        -2..=-1 => (24, 0),
        0 => (40, 0b0101),
        1..=2 => (56, 0),
        _ => (40, 0),
    });
    let (world, mut path) = (through_a_pack(&terraces, Body::player("player")), Path::default());
    for (z, is_exact) in [(0.5, false), (0.5, true), (-4.3, false), (4.8, true), (5.5, false)] {
        let request = Request::new([-5.5, 0.0, 0.5], [5.5, 2.5, z]).with_exact(is_exact);
        assert_eq!(
            world.find_path(&request, &mut Search::default(), &mut path),
            Ok(Outcome::Found)
        );
        let marks = path.usages().iter().map(|usage| {
            let [from, to] = [usage.step - 1, usage.step].map(|step| path.corners()[step]);
            assert!((to[0] - from[0]).hypot(to[2] - from[2]) < 2.0, "{path:?}");
            (usage.used, from[1], to[1])
        });
        let expected = [(Used::Jump, 0.0, 1.0), (Used::Jump, 2.5, 3.5), (Used::Drop, 3.5, 2.5)];
        assert_eq!(Vec::from_iter(marks), expected, "{path:?}");
        assert!(path.length() < 1.05 * (z - 0.5).hypot(11.0), "{path:?}");
    }
}

#[test]
fn on_rough_ground_every_leg_without_a_mark_is_level() {
    let (mut search, mut path, mut jumps) = (Search::default(), Path::default(), 0);
    for seed in 0..4 {
        let random = random_hills(seed);
        let hills = Hills::new(|column| (random.top(column).y / 16 * 16, 0));
        let world = through_a_pack(&hills, Body::player("player"));
        for (from, to) in (-6..6).flat_map(|from| (-6..6).map(move |to| (from, to))) {
            let request = Request::new(hills.top([-6, from]), hills.top([5, to]));
            world.find_path(&request.with_exact(to % 3 == 0), &mut search, &mut path).unwrap();
            for (step, leg) in (1..).zip(path.corners().windows(2)) {
                let mark = path.usages().iter().find(|usage| usage.step == step);
                let rises = match mark.map(|usage| usage.used) {
                    Some(Used::Jump) => -1.0..=1.0,
                    Some(Used::Drop) => -2.0..=-1.0,
                    _ => 0.0..=0.0,
                };
                assert!(
                    rises.contains(&(leg[1][1] - leg[0][1])),
                    "seed {seed}, leg {step}: {path:?}"
                );
            }
            jumps += path.usages().iter().filter(|usage| usage.used == Used::Jump).count();
        }
    }
    assert!(jumps > 500, "{jumps}");
}

#[test]
fn no_leg_of_a_path_rises_by_more_than_one_jump() {
    let slope = Hills::new(|[x, z]| (16 * (x + z + 12), 0));
    let (world, mut path) = (through_a_pack(&slope, Body::player("player")), Path::default());
    let request = Request::new(slope.top([-4, -4]), slope.top([4, 4]));
    world.find_path(&request, &mut Search::default(), &mut path).unwrap();
    let rise = |step: usize| (path.corners()[step][1] - path.corners()[step - 1][1]).round();
    let marks = Vec::from_iter(path.usages().iter().map(|usage| (usage.used, rise(usage.step))));
    assert_eq!(marks, [(Used::Jump, 1.0); 16], "{path:?}");
}

#[test]
fn agents_report_their_jumps_and_not_their_stairs() {
    for movement in [Movement::Stepping, Movement::Steering] {
        let level =
            Hills::new(|[x, _]| (16 * x.clamp(-2, 1) + 32, if x == 0 { 0b0101 } else { 0 }));
        let mut world = through_a_pack(&level, Body::player("player"));
        let mut crowd = Crowd::new(&world, CrowdSettings::default());
        let agent =
            crowd.spawn(&world, Agent::at([-4.5, 0.0, 0.5]).with_movement(movement)).unwrap();
        crowd.go(&world, agent, [4.5, 3.0, 0.5]).unwrap();
        (0..300).for_each(|_| crowd.tick(&mut world).unwrap());
        let jumps = crowd.drain_events().filter_map(|event| match event.kind {
            AgentEventKind::Jumped { from, .. } => Some(from.x),
            _ => None,
        });
        assert_eq!(Vec::from_iter(jumps), [-2, 0], "{movement:?}");
    }
}

#[test]
fn a_stair_in_a_scene_has_its_true_shape() {
    let level = Hills::new(|column| if column == [0, 0] { (16, 0b0101) } else { (0, 0) });
    let mut scene = Scene::new(Palette::default(), &MeshSettings::default()).unwrap();
    scene.add(level.to_part().unwrap()).unwrap();
    let point = BakeSettings::default().with_body(Body::human("point").with_radius(0.0));
    let world = Navigator::bake(scene, &point).unwrap();
    for (x, height) in [(0.3, 0.5), (0.7, 1.0)] {
        let place = world.snap(Walker::default(), [x, height, 0.5]).unwrap().unwrap();
        let found = world.grid().position(place);
        assert!((found[1] - height).abs() < 0.02, "{found:?}");
    }
}
