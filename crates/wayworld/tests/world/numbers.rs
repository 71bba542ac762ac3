//! Numbers that are not finite, or are far out of range, at each call that takes one.

use wayworld::bake::{BakeSettings, Body};
use wayworld::bridge::{Command, Source};
use wayworld::character::action;
use wayworld::collection::{Collection, Entry, Footprint, Library, Transform};
use wayworld::crowd::{Agent, Occupant, Order};
use wayworld::graph::{Block, Door, Link, LinkKind, Volume};
use wayworld::scatter::{Exclusion, Mask, Recipe, Scatter, ScatterLayer};
use wayworld::search::{FlowField, Goal, Profile, Request, Route, Search, Walker};
use wayworld::space::{Column, Place, RegionKey};
use wayworld::terrain::{Area, MaterialId, Terrain, TerrainInfo, TerrainKind, Voxels};
use wayworld::visibility::Camera;
use wayworld::world::{Event, Feed, Save, Watch};
use wayworld::{Edit, Navigator, Result, World};

use crate::hamlet;

const NOT_FINITE: [f64; 3] = [f64::NAN, f64::INFINITY, f64::NEG_INFINITY];
const HOME: Place = Place::new(2, 1, 2);

#[track_caller]
fn assert_all_refused(what: impl std::fmt::Debug, results: impl IntoIterator<Item = Result<()>>) {
    let taken = results.into_iter().enumerate().filter(|(_, result)| result.is_ok());
    assert_eq!(Vec::from_iter(taken.map(|(call, _)| call)), [0; 0], "these calls took {what:?}");
}

/// Refused calls have changed nothing, and what is left can be saved.
fn assert_unharmed(mut world: World) {
    let mut twin = hamlet::builder().build().unwrap();
    hamlet::furnish(&mut twin);
    for _ in 0..3 {
        world.tick();
        twin.tick();
        assert!(!world.events().iter().any(|event| matches!(event, Event::Failed(_))));
    }
    assert_eq!(world.state_hash(), twin.state_hash());
    Save::from_bytes(&world.save().unwrap().to_bytes().unwrap()).unwrap();
}

#[test]
fn a_world_refuses_wild_floats() {
    let mut world = hamlet::builder().build().unwrap();
    let hamlet::Handles { agent, watcher, .. } = hamlet::furnish(&mut world);
    let pick = world.props().unwrap().scatter().recipe().library().raw("trees", 1, None).unwrap();
    let (walker, search, mut feed) =
        (Walker::default(), &mut Search::default(), Feed::new(&world, None));
    for wild in NOT_FINITE.into_iter().chain([1e300, -1e300]) {
        let (point, within) = ([1.0, wild, 1.0], Goal::within(HOME, wild));
        let results = [
            world.view().grid().place_at(point).map(drop),
            world.view().snap(walker, point).map(drop),
            world.view().reach(&Request::new(point, HOME), search).map(drop),
            world.view().reach(&Request::new(HOME, Goal::closest(point)), search).map(drop),
            world.view().line_of_sight(walker, HOME, point).map(drop),
            world.view().cast_ray(walker, HOME, point).map(drop),
            world.view().move_along_surface(walker, [1.0; 3], [wild; 3], search).map(drop),
            world.view().move_along_surface(walker, point, [1.0; 3], search).map(drop),
            world.view().nearest_wall(walker, HOME, wild, search).map(drop),
            world.view().floor_height(walker, point).map(drop),
            world.view().can_see(walker, point, [1.0; 3], search).map(drop),
            world
                .view()
                .flee(walker, HOME, &[point], 3.0, search, &mut Default::default())
                .map(drop),
            world
                .view()
                .find_best(&[(Request::new(HOME, HOME), wild)], search, &mut Default::default())
                .map(drop),
            world.go(agent, Goal::beside([point, [1.0; 3]])),
            world.go(agent, Goal::column(point)),
            world.go(agent, Goal::within_reach(HOME, wild)),
            world.go(agent, Goal::in_sight(point, 2.0)),
            world.spawn(Agent::at(point)).map(drop),
            world.go(agent, point),
            world.go(agent, Goal::nearest([point])),
            world.go(agent, Goal::adjacent(point)),
            world.order(agent, Order::TeleportTo(point)),
            world.add_door(Door::at([point, [1.0; 3]])).map(drop),
            world.add_link(Link::new(LinkKind::Jump, HOME, point)).map(drop),
            world.paint([[1.0; 3], point], 2.0).map(drop),
            world.view().snap_within(walker, point, 2.0).map(drop),
            world.view().snap_within(walker, [1.0; 3], wild).map(drop),
            world.view().reach(&Request::new(HOME, within.clone()), search).map(drop),
            world.crowd().occupancy().within(HOME, wild, &mut Vec::new()),
            feed.next(&world, HOME, wild).map(drop),
            world.spawn(Agent::at(HOME).with_speed(wild)).map(drop),
            world.go(agent, within),
            world.order(agent, Order::SetSpeed(wild)),
            world.order(agent, Order::Follow(Occupant::Entity(1), wild)),
            world.add_door(Door::at(HOME).with_force_cost(wild)).map(drop),
            world.add_link(Link::new(LinkKind::Jump, HOME, [9, 1, 2]).with_cost(wild)).map(drop),
            world.paint(HOME, wild).map(drop),
            world.add_profile(&Profile::default().with_rise_cost(wild)).map(drop),
            world.add_profile(&Profile::default().with_fall_cost(wild)).map(drop),
            world.add_profile(&Profile::default().with_cost(TerrainKind::GROUND, wild)).map(drop),
            world.add_prop(pick, Transform::at(point)).map(drop),
            world.watch(Watch::Focus(point, 1)).map(drop),
            world.watch(Watch::Camera(Camera::all_round(point))).map(drop),
            world.set_watch(watcher, Watch::Camera(Camera::all_round([0.0; 3]).with_focus(point))),
            world.set_watch(watcher, Watch::Camera(Camera::all_round([0.0; 3]).with_origin(point))),
            world.set_watch(
                watcher,
                Watch::Camera(Camera::perspective([0.0; 3], [1.0; 3], wild, 1.0)),
            ),
        ];
        assert_all_refused(wild, results);
    }
    for wild in NOT_FINITE {
        let point = [1.0, wild, 1.0];
        let results = [
            world.watch(Watch::Camera(Camera::all_round([0.0; 3]).with_up(point))).map(drop),
            world.add_prop(pick, Transform::at([1.0; 3]).with_scale(point)).map(drop),
            world.add_prop(pick, Transform::at([1.0; 3]).with_degrees(point)).map(drop),
            world.sender(Source::Ui).send(Command::new(action::MOVE_TO).with_payload(point)),
        ];
        assert_all_refused(wild, results);
        let pose = world.crowd().agent(agent).unwrap().pose(wild);
        assert!(pose.position.iter().all(|v| v.is_finite()));
    }
    // An infinite cost is no limit.
    for wild in [f64::NAN, -1.0] {
        let (view, field) = (world.view(), &mut FlowField::default());
        let results = [
            view.within_cost(walker, HOME, wild, search, &mut Vec::new()),
            view.random_place(walker, HOME, wild, 1, search).map(drop),
            view.flow_field(walker, &HOME.into(), wild, search, field),
        ];
        assert_all_refused(wild, results);
    }
    assert_unharmed(world);
}

#[test]
fn a_world_refuses_places_out_of_range() {
    let mut world = hamlet::builder().build().unwrap();
    let agent = hamlet::furnish(&mut world).agent;
    let (walker, search, route) =
        (Walker::default(), &mut Search::default(), &mut Route::default());
    for wild in [i32::MIN, i32::MAX, 2_000_000_001] {
        for numbers in [[wild, 1, 1], [1, wild, 1], [1, 1, wild]] {
            let (far, view) = (Place::from(numbers), world.view());
            let goals = [
                Goal::at(far),
                Goal::adjacent(far),
                Goal::closest(far),
                Goal::within(far, 3.0),
                Goal::nearest([HOME, far]),
            ];
            let key = RegionKey::from(numbers);
            assert!(!view.is_loaded(key) && view.occupant_count(far) == 0);
            assert_eq!(world.crowd().occupancy().at(far).count(), 0);
            assert_all_refused(
                far,
                goals.clone().map(|goal| {
                    view.find_route(&Request::new(HOME, goal), search, route).map(drop)
                }),
            );
            let results = [
                view.find_route(&Request::new(far, HOME), search, route).map(drop),
                view.check_route(walker, &[HOME, far]).map(drop),
                view.line_of_sight(walker, HOME, far).map(drop),
                view.cast_ray(walker, far, HOME.column()).map(drop),
                view.within_cost(walker, far, 3.0, search, &mut Vec::new()),
                view.flow_field(walker, &far.into(), 3.0, search, &mut FlowField::default()),
                view.inspect_nodes(walker, Volume::new(HOME, far), &mut Vec::new()),
                world.crowd().occupancy().within(far, 1.0, &mut Vec::new()),
                world.spawn(Agent::at(far)).map(drop),
                world.order(agent, Order::Teleport(far)),
                world.order(agent, Order::Walk(vec![[0, 1, 0].into(), far])),
                world.set_occupant(Occupant::Entity(1), Some(far)),
                world.add_door(Door::at(far)).map(drop),
                world.add_link(Link::new(LinkKind::Jump, HOME, far)).map(drop),
                world.block(Block::node(far)).map(drop),
                world.paint(Volume::new(HOME, far), 2.0).map(drop),
                world.edit(Edit::dig(numbers, numbers)),
                world.edit(Edit::fill([0; 3], numbers, MaterialId::GROUND)),
                Voxels::default().fill([0; 3], numbers, MaterialId::GROUND),
            ];
            assert_all_refused(far, results);
            assert_all_refused(far, goals.map(|goal| world.go(agent, goal)));
        }
        let results = [
            world.view().top_floor(walker, [wild, 0]).map(drop),
            world.view().cast_ray(walker, HOME, Column::new(0, wild)).map(drop),
            world.watch(Watch::Ground([wild, 0])).map(drop),
            world.watch(Watch::Camera(Camera::all_round([0.0; 3]).with_radius(u32::MAX))).map(drop),
            Area::new([wild, 0], [1, 1]).map(drop),
            Area::new([0, 0], [u32::MAX, 1]).map(drop),
        ];
        assert_all_refused(wild, results);
    }
    assert_unharmed(world);
}

#[test]
fn settings_refuse_wild_floats() {
    let (level, usual) = (hamlet::level(), BakeSettings::default);
    let bake = |settings: BakeSettings| Navigator::bake(level.clone(), &settings).map(drop);
    let scatter = |entry: Entry, layer: ScatterLayer| {
        let library = Library::new([Collection::new("all").with_entry(entry)])?;
        Scatter::new(&Recipe::new(library, [layer])?, level.info(), 1).map(drop)
    };
    let (oak, trees) = (|| Entry::asset("oak"), || ScatterLayer::new("trees", "all", 3.0));
    for wild in NOT_FINITE {
        let setters = [
            Body::with_height,
            Body::with_radius,
            Body::with_climb,
            Body::with_drop,
            Body::with_slope,
        ];
        assert_all_refused(
            wild,
            setters.map(|set| bake(usual().with_body(set(Body::default(), wild)))),
        );
        let scaled = Voxels::new(TerrainInfo::default().with_voxel_size(wild));
        let results = [
            bake(usual().with_cell(wild)),
            bake(usual().with_chunk_height(wild)),
            Navigator::bake(scaled, &usual()).map(drop),
            scatter(oak().with_footprint(Footprint::round(wild)), trees()),
            scatter(oak().with_property("wood", wild), trees()),
            scatter(oak(), ScatterLayer::new("trees", "all", wild)),
            scatter(oak(), trees().with_density(wild)),
            scatter(oak(), trees().with_slope(wild, wild)),
            scatter(oak(), trees().with_height(wild, wild)),
            scatter(oak(), trees().with_clearance(wild)),
            scatter(oak(), trees().with_align(wild)),
            scatter(oak(), trees().with_caves(wild)),
            scatter(oak(), trees().with_mask(Mask::noise(wild, 0))),
            scatter(oak(), trees().with_mask(Mask::noise(9.0, 0).with_ramp(0.0, wild))),
            scatter(oak(), trees().with_exclusion(Exclusion::Circle([wild, 0.0], 1.0))),
        ];
        assert_all_refused(wild, results);
    }
    scatter(oak(), trees()).and(bake(usual())).unwrap();
}

#[test]
fn a_shaft_through_thousands_of_regions_makes_only_those_with_a_floor() {
    let mut world = Navigator::bake(hamlet::level(), &BakeSettings::default()).unwrap();
    world.edit(Edit::fill([600, 0, 0], [700, 4_000_000, 100], MaterialId::GROUND)).unwrap();
    world.commit().unwrap();
    assert!(world.regions().eq([RegionKey::new(0, 0, 0), RegionKey::new(1, 15_625, 0)]));
}
