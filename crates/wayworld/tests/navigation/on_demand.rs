//! Search tables that are built on demand, and nodes that stay packed until they are read.

use wayworld::bake::{BakeSettings, BodyId};
use wayworld::graph::Block;
use wayworld::search::{Outcome, Reach, Request, Route, RouteBatch, Search, View, Walker};
use wayworld::space::{Lattice, Place};
use wayworld::stream::StreamSettings;
use wayworld::terrain::{MaterialId, Mesh, MeshSettings, Palette};
use wayworld::{Navigator, NavigatorSettings};

use crate::harness::{Mischief, Twin, any_agent, for_seeds};
use crate::oracle::Target;

const TURNS: usize = 70;

/// Plays a seed's changes, and asks for routes only from the turn `first_route` on. Gives what each
/// turn's queries answered, after the oracle has checked them.
fn play(seed: u64, first_route: usize) -> Vec<String> {
    let mut twin =
        if seed % 4 == 3 { Twin::random_smooth(seed, 44) } else { Twin::random(seed, 90) };
    // Landmarks are then missing after one commit, and back after a few.
    let settings = NavigatorSettings::default()
        .with_streaming(StreamSettings::default().with_loader_threads(0))
        .with_landmark_budget(150_000)
        .with_tables_ahead(false);
    twin.world =
        Navigator::generate(twin.blueprint.terrain(), &twin.blueprint.settings(), &settings)
            .unwrap();
    twin.world.load_all().unwrap();
    let mut mischief = Mischief::new(&twin, seed);
    let agents = [(); 2].map(|()| any_agent(&mut mischief.dice));
    let walkers = agents.map(|agent| twin.walker(agent));
    let mut answers = Vec::new();
    for turn in 0..TURNS {
        match mischief.dice.below(20) {
            0..3 => mischief.door(&mut twin),
            3..7 => mischief.blocks(&mut twin),
            7 | 8 => mischief.link(&mut twin, 6),
            9 => mischief.paint(&mut twin),
            10 => mischief.edit(&mut twin),
            11 => mischief.stream(&mut twin),
            12 | 13 => mischief.calm(&mut twin),
            _ => twin.commit(),
        }
        let [start, end] = [(); 2].map(|()| mischief.place(&twin));
        let (far, walker) = (twin.any_place(&mut mischief.dice, 0), walkers[turn % 2]);
        let judge = twin.judge(agents[turn % 2], start);
        judge.ray(end);
        judge.sight(end);
        judge.within_cost(6.0, seed);
        let routes = (turn >= first_route).then(|| judge.route(&Target::At(far), false));
        let world = &twin.world;
        let snapped = world.snap(walker, world.grid().position(end));
        let mut answer = format!("{snapped:?} {:?}", world.cast_ray(walker, start, far));
        if let Some(route) = routes {
            let request = Request::new(start, far).with_walker(walker);
            let pinned = world.pin(world.loaded_regions().skip(turn % 2));
            let in_pin = pinned.ok().map(|view| search(&view, &request));
            answer += &format!("{:?} {:?} {in_pin:?}", route.places(), search(world, &request));
        }
        answers.push(answer);
    }
    answers
}

/// The work shows whether landmarks were used, even where the route doesn't.
fn search(world: &View, request: &Request) -> (Outcome, Vec<Place>, u64) {
    let (mut search, mut route) = (Search::default(), Route::default());
    let outcome = world.find_route(request, &mut search, &mut route).unwrap();
    (outcome, route.places().to_vec(), search.work())
}

#[test]
fn answers_are_the_same_whenever_the_tables_were_built() {
    for_seeds(4, |seed| {
        let always = play(seed, 0);
        for first_route in [20, 41, 62] {
            for (turn, late) in play(seed, first_route).iter().enumerate() {
                let (early, context) = (&always[turn], format!("turn {turn} of {first_route}"));
                match turn < first_route {
                    true => assert!(early.starts_with(late), "{context}: {early} and {late}"),
                    false => assert_eq!(early, late, "{context}"),
                }
            }
        }
    });
}

/// A slope of 120 m a side, over four regions, with a wall across most of its middle.
fn walled_slope() -> Mesh {
    let mut level = Mesh::new(Palette::default(), &MeshSettings::default()).unwrap();
    let ground = [[0.0, 1.0, 0.0], [0.0, 8.0, 120.0], [120.0, 13.0, 120.0], [120.0, 6.0, 0.0]];
    let wall = [[60.0, 0.0, 9.0], [60.0, 20.0, 9.0], [60.0, 20.0, 120.0], [60.0, 0.0, 120.0]];
    for corners in [ground, wall] {
        level.add_indexed(&corners, &[0, 1, 2, 0, 2, 3], MaterialId::GROUND).unwrap();
    }
    level
}

const COLUMNS: u64 = 600 * 600;

fn top(world: &View, column: [i32; 2]) -> Place {
    world.top_floor(Walker::default(), column).unwrap().unwrap()
}

#[test]
fn a_mesh_stays_small_until_it_is_asked_for_a_route() {
    let mut world = Navigator::bake(walled_slope(), &BakeSettings::default()).unwrap();
    let at_rest = world.heap_bytes();
    assert!(at_rest < COLUMNS, "{at_rest} bytes");
    let (west, east) = (top(&world, [100, 550]), top(&world, [550, 550]));
    let block = world.block(Block::node(east)).unwrap();
    let pinned = world.pin(world.loaded_regions()).unwrap();

    // Reading every stack opens them all, and the next commit closes all but the block's.
    for column in (0..37 * 37).map(|at| [at % 37, at / 37].map(|stack| stack * 16 + 8)) {
        top(&world, column);
    }
    assert!(world.heap_bytes() > 10 * COLUMNS && world.loaded_bytes() < COLUMNS);
    world.commit().unwrap();
    assert!(world.heap_bytes() < at_rest + 50_000, "{} bytes", world.heap_bytes());

    // A view from before that still sees blocks come and go.
    let late = top(&world, [200, 200]);
    let is_open = |view: &View, place: Place| {
        let from = top(view, [place.x - 1, place.z]);
        view.check_route(Walker::default(), &[from, place]).unwrap().is_ok()
    };
    world.block(Block::node(late)).unwrap();
    assert!([&*world, &*pinned].iter().all(|view| !is_open(view, east) && !is_open(view, late)));
    world.unblock(block).unwrap();
    assert!([&*world, &*pinned].iter().all(|view| is_open(view, east)));

    let reach = world.reach(&Request::new(west, east), &mut Search::default());
    assert_eq!(reach, Ok(Reach::Reachable));
    assert!(world.loaded_bytes() > 12 * COLUMNS);
}

#[test]
fn threads_that_all_need_the_tables_get_the_routes_of_tables_built_ahead() {
    let [late, ahead] = [false, true].map(|is_ahead| {
        let settings = NavigatorSettings::default().with_tables_ahead(is_ahead);
        let mut world =
            Navigator::generate(walled_slope(), &BakeSettings::default(), &settings).unwrap();
        world.load_all().unwrap();
        assert_eq!(world.loaded_bytes() > 12 * COLUMNS, is_ahead);
        let request = |z: i32| Request::new(top(&world, [90, 8 * z]), top(&world, [580, 9 * z]));
        let (requests, mut batch) = (Vec::from_iter((1..65).map(request)), RouteBatch::default());
        world.find_routes(&requests, &mut batch).unwrap();
        assert!(batch.routes().iter().all(|route| route.outcome() == Outcome::Found));
        Vec::from_iter(batch.routes().iter().map(|route| route.places().to_vec()))
    });
    assert!(late == ahead);
}

/// A load bakes a mesh's region in bands, where a bake of the whole level takes it in one piece.
#[test]
fn a_region_that_is_baked_as_it_loads_has_the_nodes_of_a_whole_bake() {
    for lattice in [Lattice::Square, Lattice::Hex] {
        let grid = MeshSettings::default().with_lattice(lattice);
        let mut level = Mesh::new(Palette::default(), &grid).unwrap();
        // A long strip of ground, with a slanting shelf to drop from every few metres.
        let ground = [[0.0, 1.0, -2.0], [0.0, 5.0, 104.0], [4.0, 5.0, 104.0], [4.0, 1.0, -2.0]];
        let shelf = |number: i32| {
            let z = 2.3 * f64::from(number);
            let y = 1.9 + z / 26.5;
            [[0.5, y, z], [0.9, y, z + 1.6], [2.4, y, z + 1.9], [2.1, y, z + 0.2]]
        };
        for corners in (0..44).map(shelf).chain([ground]) {
            level.add_indexed(&corners, &[0, 1, 2, 0, 2, 3], MaterialId::GROUND).unwrap();
        }
        let settings = BakeSettings::default();
        let whole = Navigator::bake(level.clone(), &settings).unwrap();
        let mut loaded = Navigator::generate(level, &settings, &Default::default()).unwrap();
        loaded.load_all().unwrap();
        let [whole, loaded] = [whole, loaded].map(|world| {
            let ids = world.regions().flat_map(|key| world.nodes(BodyId::default(), key).unwrap());
            let nodes = ids.map(|id| world.node(id).unwrap());
            Vec::from_iter(nodes.map(|node| (node, world.position(Walker::default(), node.place))))
        });
        assert!(whole.len() > 3000 && whole == loaded, "{} nodes on {lattice}", whole.len());
    }
}
