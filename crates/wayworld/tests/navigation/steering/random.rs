//! Discs on random worlds, with their doors, links, drops and stacked floors.

use wayworld::crowd::{Agent, Crowd, CrowdSettings, Movement, Status};
use wayworld::search::{Outcome, Request, Route, Search};

use crate::harness::{Dice, Mischief, Twin, any_agent, for_seeds};

#[test]
fn a_disc_of_any_body_gets_wherever_a_route_leads() {
    for_seeds(24, walk_routes);
}

#[test]
fn a_disc_that_cuts_a_corner_and_passes_over_its_link_gets_there() {
    [45, 67, 70].into_iter().for_each(walk_routes);
}

fn walk_routes(seed: u64) {
    let (mut twin, dice) = (Twin::random(seed, 44), &mut Dice(seed));
    let mut mischief = Mischief::new(&twin, seed);
    for _ in 0..6 {
        mischief.door(&mut twin);
        mischief.link(&mut twin, 4);
        mischief.paint(&mut twin);
    }
    twin.commit();
    for _ in 0..24 {
        let walker = twin.walker(any_agent(dice));
        let settings = CrowdSettings::default().with_movement(Movement::Steering);
        let mut crowd = Crowd::new(&twin.world, settings);
        let speed = f64::from(dice.range(2..=12)) * twin.blueprint.cell;
        let agent = Agent::at(mischief.place(&twin)).with_walker(walker).with_speed(speed);
        let id = crowd.spawn(&twin.world, agent).unwrap();
        let from = crowd.agent(id).unwrap().place();
        let (to, mut route) = (twin.place_near(dice, from, 24), Route::default());
        let request = Request::new(from, to).with_walker(walker);
        let outcome = twin.world.find_route(&request, &mut Search::default(), &mut route);
        if outcome != Ok(Outcome::Found) {
            continue;
        }
        crowd.go(&twin.world, id, to).unwrap();
        let has_arrived = (0..400 + 80 * route.places().len()).any(|_| {
            crowd.tick(&mut twin.world).unwrap();
            crowd.agent(id).unwrap().status() == Status::Idle
        });
        let agent = crowd.agent(id).unwrap();
        assert!(
            has_arrived && agent.place() == to,
            "from {from} to {to}, it is {:?} at {}",
            agent.status(),
            agent.place()
        );
    }
}
