//! Loads that commits carry out a slice at a time.

use wayworld::Navigator;
use wayworld::search::{Request, Route, Search};
use wayworld::stream::{RegionState, StreamSettings};

use crate::harness::{Blueprint, Dice, Mischief, Twin, any_agent, for_seeds};

const BUDGET: u32 = 300;

fn sliced(blueprint: Blueprint, packed: bool) -> Twin {
    let streaming = StreamSettings::default().with_loader_threads(0).with_load_budget(BUDGET);
    let world = blueprint.navigator_with(packed, streaming);
    let mut twin = Twin::new(blueprint, packed);
    twin.world = world;
    twin
}

fn request_all(world: &mut Navigator) {
    Vec::from_iter(world.regions()).into_iter().for_each(|key| world.request_load(key));
}

#[test]
fn a_sliced_load_gives_what_a_whole_one_does() {
    for_seeds(8, |seed| {
        let blueprint = [Blueprint::random, Blueprint::random_smooth][seed as usize % 2](seed, 80);
        let packed = seed.is_multiple_of(3);
        let mut whole = blueprint.navigator(packed);
        whole.load_all().unwrap();
        let mut twin = sliced(blueprint, packed);
        request_all(&mut twin.world);
        let mut commits = 0;
        while !twin.world.is_resting() {
            twin.commit();
            commits += 1;
        }
        assert!(commits > 3 + whole.regions().count(), "{commits}");
        twin.commit_by(Navigator::settle);
        twin.check_nodes();
        assert_eq!(twin.world.loaded_bytes(), whole.loaded_bytes());
        let dice = &mut Dice(seed);
        for _ in 0..20 {
            let request = Request::new(twin.any_place(dice, 0), twin.any_place(dice, 0));
            let [ours, theirs] = [&twin.world, &whole].map(|world| {
                let mut route = Route::default();
                let outcome = world.find_route(&request, &mut Search::default(), &mut route);
                (outcome, route.places().to_vec())
            });
            assert_eq!(ours, theirs);
        }
    });
}

#[test]
fn a_load_pauses_often_enough_to_follow_its_budget() {
    for (seed, packed) in [(1, false), (2, true)] {
        let blueprint = Blueprint::random(seed, 120);
        let [few, many] = [1, 8].map(|parts| {
            let budget = StreamSettings::LOAD_BUDGET / parts;
            let streaming =
                StreamSettings::default().with_loader_threads(0).with_load_budget(budget);
            let mut world = blueprint.navigator_with(packed, streaming);
            request_all(&mut world);
            (1..).find(|_| world.commit().map(|()| world.is_resting()).unwrap()).unwrap()
        });
        assert!(
            many >= 3 * few,
            "{many} commits with an eighth, and {few} with the default budget"
        );
    }
}

#[test]
fn changes_between_the_slices_of_a_load_reach_its_region() {
    for_seeds(8, |seed| {
        let mut twin = sliced(Blueprint::random(seed, 48), seed.is_multiple_of(2));
        let (mut mischief, dice) = (Mischief::new(&twin, seed), &mut Dice(seed));
        request_all(&mut twin.world);
        for _ in 0..dice.range(1..=40) {
            match dice.range(0..=5) {
                0 => mischief.door(&mut twin),
                1 => mischief.blocks(&mut twin),
                2 => mischief.edit(&mut twin),
                _ => {}
            }
            twin.commit();
        }
        request_all(&mut twin.world);
        twin.commit_by(Navigator::finish_loads);
        assert!(
            twin.world.regions().all(|key| twin.world.region_state(key) == RegionState::Loaded)
        );
        twin.check_nodes();
        for _ in 0..6 {
            let agent = any_agent(dice);
            let start = twin.any_place(dice, agent.body);
            let target = twin.any_target(dice, agent.body, start);
            twin.judge(agent, start).all(&target);
        }
    });
}
