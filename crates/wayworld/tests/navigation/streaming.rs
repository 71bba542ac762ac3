//! Region states, tickets, pins, failed loads and dangling links.

use std::collections::BTreeSet;

use wayworld::bake::BakeSettings;
use wayworld::graph::{Link, LinkId, LinkKind};
use wayworld::pack::Pack;
use wayworld::search::{Outcome, Request, Route, Search, View};
use wayworld::space::{Place, RegionKey};
use wayworld::store::{Store, WritableStore};
use wayworld::stream::{DeferReason, RegionState, StreamEvent, StreamSettings};
use wayworld::terrain::{DeclaredLink, MaterialId, TerrainInfo, Voxels};
use wayworld::world::Event;
use wayworld::{Edit, Error, ErrorKind, Navigator, NavigatorSettings, World};

use crate::harness::{Blueprint, Dice, Mischief, Twin, any_agent, for_seeds};
use crate::oracle::{Agent, Level, Stuff, Target};

const WEST: RegionKey = RegionKey::new(0, 0, 0);
const EAST: RegionKey = RegionKey::new(1, 0, 0);

fn causeway() -> Blueprint {
    let mut level = Level::new(0, false);
    level.fill([500, 0, 100], [524, 0, 104], Stuff::Ground);
    Blueprint::new(level, false)
}

fn cross(view: &View) -> (Outcome, Vec<RegionKey>) {
    let (request, mut route) = (Request::new([500, 1, 100], [524, 1, 100]), Route::default());
    (
        view.find_route(&request, &mut Search::default(), &mut route).unwrap(),
        route.missing().to_vec(),
    )
}

fn events(world: &mut Navigator) -> Vec<StreamEvent> {
    world.drain_events().collect()
}

#[test]
fn a_region_goes_through_every_state() {
    let mut world = causeway().navigator(true);
    world.request_load(RegionKey::new(5, 0, 5));
    assert_eq!(world.region_state(RegionKey::new(5, 0, 5)), RegionState::NeverExisted);
    assert_eq!(world.region_state(EAST), RegionState::NotLoaded);
    assert_eq!(cross(&world), (Outcome::NotLoaded, vec![WEST]));
    world.load([WEST]).unwrap();
    assert_eq!(cross(&world), (Outcome::NotLoaded, vec![EAST]));

    world.request_load(EAST);
    world.request_load(EAST);
    assert_eq!(world.region_state(EAST), RegionState::RequestedLoad);
    world.commit().unwrap();
    let ticket = world.take_ticket().unwrap();
    assert!(ticket.key() == EAST && world.take_ticket().is_none());
    assert_eq!(world.settle().unwrap_err().kind(), ErrorKind::NotLoaded);
    ticket.run();
    assert_eq!(world.region_state(EAST), RegionState::Loading);
    world.commit().unwrap();
    assert_eq!((world.region_state(EAST), cross(&world).0), (RegionState::Loaded, Outcome::Found));
    assert_eq!(events(&mut world), [WEST, EAST].map(|key| StreamEvent::Loaded { key }));

    let pinned = world.pin([WEST, EAST]).unwrap();
    assert_eq!(cross(&world.pin([WEST]).unwrap()), (Outcome::NotLoaded, vec![EAST]));
    world.request_unload(EAST);
    assert_eq!(world.region_state(EAST), RegionState::RequestedUnload);
    world.commit().unwrap();
    world.commit().unwrap();
    assert_eq!(world.region_state(EAST), RegionState::Unloading);
    assert_eq!(
        events(&mut world),
        [StreamEvent::UnloadDeferred { key: EAST, reason: DeferReason::Pinned }]
    );
    assert_eq!(world.pin([WEST, EAST]).unwrap_err().kind(), ErrorKind::NotLoaded);
    assert_eq!((cross(&pinned).0, world.pin_count()), (Outcome::Found, 2));

    drop(pinned);
    world.commit().unwrap();
    assert_eq!(events(&mut world), [StreamEvent::Unloaded { key: EAST }]);
    assert!(
        world.region_state(EAST) == RegionState::NotLoaded
            && world.is_resting()
            && world.pin_count() == 0
    );
    assert_eq!(cross(&world), (Outcome::NotLoaded, vec![EAST]));
}

#[test]
fn a_failed_load_is_reported_and_retried() {
    let store = causeway().store();
    let streaming = StreamSettings::default().with_loader_threads(0).with_back_off_commits(1, 1);
    let settings = NavigatorSettings::default().with_streaming(streaming);
    let mut world = Navigator::open(Pack::open(store.clone()).unwrap(), &settings).unwrap();
    world.load([WEST]).unwrap();
    world.request_load(EAST);
    for attempt in 1..=4 {
        let next = |_| {
            world.commit().unwrap();
            world.take_ticket()
        };
        let ticket = (0..3).find_map(next).unwrap();
        let bytes = store.read(ticket.file().unwrap(), u64::MAX).unwrap();
        match attempt {
            1 => ticket.fail(Error::new(ErrorKind::Io, "the line is down")),
            2 => drop(ticket),
            3 => ticket.deliver(bytes[1..].to_vec()),
            _ => ticket.deliver(bytes),
        }
        world.commit().unwrap();
        match events(&mut world).pop().unwrap() {
            StreamEvent::LoadFailed { attempts, retry_in, .. } => {
                assert_eq!((attempts, retry_in), (attempt, Some(1)))
            }
            event => assert_eq!((attempt, event), (4, StreamEvent::Loaded { key: EAST })),
        }
        assert_eq!(cross(&world).0, if attempt == 4 { Outcome::Found } else { Outcome::NotLoaded });
    }
}

#[test]
fn a_load_that_was_given_up_can_be_asked_for_again() {
    let store = causeway().store();
    let mut world =
        Navigator::open(Pack::open(store.clone()).unwrap(), &NavigatorSettings::default()).unwrap();
    let name = store
        .list()
        .unwrap()
        .into_iter()
        .find(|name| name.starts_with("r1_0_0.") && name.ends_with(".wnav"))
        .unwrap();
    let bytes = store.read(&name, u64::MAX).unwrap();
    store.remove(&name).unwrap();
    world.request_load(EAST);
    assert_eq!(world.settle().unwrap_err().kind(), ErrorKind::Missing);
    assert_eq!(world.region_state(EAST), RegionState::NotLoaded);

    store.write(&name, &bytes).unwrap();
    world.request_load(WEST);
    world.request_load(EAST);
    world.settle().unwrap();
    assert_eq!(cross(&world).0, Outcome::Found);
}

#[test]
fn a_region_that_an_edit_takes_past_a_limit_goes_and_can_come_back() {
    for is_pinned in [false, true] {
        let (blueprint, ground) =
            (Blueprint { chunk_height: 256, ..causeway() }, MaterialId::GROUND);
        let mut world = blueprint.navigator(true);
        world.load_all().unwrap();
        let pinned = is_pinned.then(|| world.pin([EAST]).unwrap());
        for floor in 1..=260 {
            world.edit(Edit::fill([520, 3 * floor, 104], [520, 3 * floor, 104], ground)).unwrap();
        }
        assert_eq!(world.commit().unwrap_err().kind(), ErrorKind::Limit);
        assert_eq!(cross(&world), (Outcome::NotLoaded, vec![EAST]));

        world.edit(Edit::dig([520, 1, 104], [520, 800, 104])).unwrap();
        if let Some(pinned) = pinned {
            world.request_load(EAST);
            assert_eq!(world.load([EAST]).unwrap_err().kind(), ErrorKind::NotLoaded);
            drop(pinned);
            world.commit().unwrap();
        }
        assert_eq!(world.region_state(EAST), RegionState::NotLoaded);
        world.load([EAST]).unwrap();
        assert_eq!(cross(&world).0, Outcome::Found);
    }
}

#[test]
fn building_calls_new_regions_into_being() {
    for (hex, packed, loaded) in (0..8).map(|bits| (bits & 1 == 1, bits & 2 == 2, bits & 4 == 4)) {
        let mut level = Level::new(-8, false);
        level.fill([500, 0, 100], [508, 0, 104], Stuff::Ground);
        let mut twin = Twin::new(Blueprint::new(level, hex), packed);
        if !loaded {
            twin.world.request_unload(WEST);
            twin.commit();
        }
        // A pier into the next region, which ends in a step down into the one below that.
        twin.fill([509, 0, 100], [520, 0, 104], Stuff::Ground);
        twin.fill([521, -3, 100], [526, -3, 104], Stuff::Ground);
        twin.commit();
        twin.check_nodes();
        let [start, end] = [[501.0, 1.0, 102.0], [524.0, -2.0, 102.0]]
            .map(|at| twin.world.grid().place_at(at).unwrap());
        twin.judge(Agent::PLAIN, start).all(&Target::At(end));
        twin.commit_by(|world| world.load_all());
        assert_eq!(
            twin.world.loaded_regions().collect::<Vec<_>>(),
            [WEST, RegionKey::new(1, -1, 0), EAST]
        );
        twin.check_nodes();
        twin.expect(Agent::PLAIN, start, Target::At(end), Some(23.0));
    }
}

#[test]
fn loading_what_a_search_asks_for_leads_to_the_answer() {
    for_seeds(12, |seed| {
        let (mut twin, dice) = (Twin::random(seed + 500, 70), &mut Dice(seed));
        for _ in 0..8 {
            let agent = any_agent(dice);
            let (start, exact) = (twin.any_place(dice, agent.body), dice.one_in(2));
            let target = twin.any_target(dice, agent.body, start);
            let loaded: Vec<_> = twin.world.loaded_regions().collect();
            loaded
                .into_iter()
                .filter(|_| dice.one_in(2))
                .for_each(|key| twin.world.request_unload(key));
            twin.commit();
            // The judge refuses a region that is loaded already, so this ends.
            while let Some(&key) = twin.judge(agent, start).route(&target, exact).missing().first()
            {
                twin.judge(agent, start).reach(&target);
                twin.commit_by(|world| world.load([key]));
                assert!(twin.world.is_loaded(key));
            }
        }
    });
}

fn dangling_end(event: &StreamEvent) -> Option<(LinkId, Place)> {
    match *event {
        StreamEvent::LinkDangling { link, place, .. } => Some((link, place)),
        _ => None,
    }
}

/// Commits, and gives the dangling ends that have been reported since the last call.
fn reported(world: &mut Navigator) -> Vec<(LinkId, Place)> {
    world.commit().unwrap();
    events(world).iter().filter_map(dangling_end).collect()
}

#[test]
fn a_dangling_link_is_reported_once_as_soon_as_its_land_is_known() {
    for packed in [false, true] {
        let mut world = causeway().navigator(packed);
        world.load([WEST]).unwrap();
        let [west, east, nowhere] = [[502, 5, 102], [520, 5, 102], [9000, 1, 102]].map(Place::from);
        let floating = world.add_link(Link::new(LinkKind::Jump, west, east)).unwrap();
        let lost = world.add_link(Link::new(LinkKind::Lift, [501, 1, 101], nowhere)).unwrap();
        world.add_link(Link::new(LinkKind::Jump, [501, 1, 101], [520, 1, 101])).unwrap();
        assert_eq!(reported(&mut world), [(floating, west), (lost, nowhere)]);

        world.load([EAST]).unwrap();
        assert_eq!(reported(&mut world), [(floating, east)]);
        world.request_unload(EAST);
        assert_eq!(reported(&mut world), []);
        world.load([EAST]).unwrap();
        assert_eq!(reported(&mut world), []);

        world.remove_link(lost).unwrap();
        assert_eq!(Vec::from_iter(world.dangling_links()), [(floating, west), (floating, east)]);
    }
}

#[test]
fn edits_mend_a_dangling_link_and_break_it_again() {
    let mut world = causeway().navigator(true);
    world.load_all().unwrap();
    let (top, platform) = (Place::new(502, 6, 102), [502, 5, 102]);
    let ladder = world.add_link(Link::new(LinkKind::Ladder, [503, 1, 102], top)).unwrap();
    for _ in 0..2 {
        world.edit(Edit::fill(platform, platform, MaterialId::GROUND)).unwrap();
        assert_eq!((reported(&mut world), world.dangling_links().count()), (vec![], 0));
        world.edit(Edit::dig(platform, platform)).unwrap();
        assert_eq!(reported(&mut world), [(ladder, top)]);
        assert_eq!(Vec::from_iter(world.dangling_links()), [(ladder, top)]);
    }
}

#[test]
fn a_world_hears_of_a_dangling_link_that_its_level_declares() {
    let ladder = DeclaredLink::new("loft", [1, 1, 1], [1, 7, 1]);
    let mut level = Voxels::new(TerrainInfo::default().with_link(ladder));
    level.fill([0, 0, 0], [4, 0, 4], MaterialId::GROUND).unwrap();
    let builder = World::builder_for(level, &BakeSettings::default());
    let (mut world, mut heard) = (builder.with_all_loaded().build().unwrap(), Vec::new());
    for _ in 0..3 {
        world.tick();
        heard.extend(world.events().iter().filter_map(|event| match event {
            Event::Region(event) => dangling_end(event),
            _ => None,
        }));
    }
    assert_eq!(heard, [(world.link_named("loft").unwrap(), Place::new(1, 7, 1))]);
}

#[test]
fn the_dangling_ends_in_loaded_land_are_those_where_no_body_has_a_node() {
    for_seeds(6, |seed| {
        let mut twin = Twin::random(seed + 900, 50);
        let (mut mischief, mut told) = (Mischief::new(&twin, seed), BTreeSet::new());
        let bodies = ["0", "1"].map(|name| twin.world.bake_settings().body_named(name).unwrap());
        for _ in 0..12 {
            let ends = [(); 2].map(|()| mischief.place(&twin));
            let beside = Place { x: ends[1].x + 1, y: ends[1].y + 1, ..ends[1] };
            for end in [ends[1], beside].into_iter().filter(|&end| end != ends[0]) {
                twin.world.add_link(Link::new(LinkKind::Jump, ends[0], end)).unwrap();
            }
            mischief.edit(&mut twin);
            mischief.stream(&mut twin);
            let world = &mut twin.world;
            told.extend(reported(world));

            let is_loaded =
                |&(_, end): &(LinkId, Place)| world.is_loaded(world.grid().region_of(end));
            let lacks_node = |&(_, end): &(LinkId, Place)| {
                bodies.iter().all(|&body| world.node_id(body, end).unwrap().is_none())
            };
            let state = world.live_state();
            let all = state.links().flat_map(|(id, link)| [(id, link.from()), (id, link.to())]);
            let expected = BTreeSet::from_iter(all.filter(is_loaded).filter(lacks_node));
            assert_eq!(BTreeSet::from_iter(world.dangling_links().filter(is_loaded)), expected);
            assert!(expected.is_subset(&told));
        }
        assert!(!told.is_empty());
    });
}
