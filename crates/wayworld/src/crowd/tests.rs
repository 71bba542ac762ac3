//! What the public interface can't reach: the lasting part of a save, and a search that fails.

use serde_json::json;

use super::agents::{Agents, orders::go};
use super::planning::Planner;
use super::saved::{SavedAgent, SavedCrowd};
use super::{
    Agent, Crowd, CrowdSettings, Occupancy, Occupant, Order, Status, Strategy, StuckReason,
};
use crate::Navigator;
use crate::base::space::{Mark, Place};
use crate::level::terrain::TileMap;
use crate::navigation::bake::BakeSettings;
use crate::navigation::search::{Goal, Walker};

const OPEN: [&str; 3] = ["........", "........", "........"];

fn level(rows: &[&str]) -> Navigator {
    Navigator::bake(TileMap::from_rows(rows).unwrap(), &BakeSettings::default()).unwrap()
}

fn at(x: i32, z: i32) -> Place {
    Place::new(x, 0, z)
}

/// A walker, a goer, a holder, a follower of a removed agent, and that agent's vacant entry.
fn busy_crowd(world: &mut Navigator) -> Crowd {
    let mut crowd = Crowd::new(world, CrowdSettings::default());
    let ids = [at(0, 0), at(0, 2), at(7, 1), at(0, 1), at(1, 1)]
        .map(|place| crowd.spawn(world, Agent::at(place).with_speed(5.0)).unwrap());
    let orders = [
        Order::Walk((0..8).map(|x| at(x, 0)).collect()),
        Order::Go(Goal::at(at(7, 2))),
        Order::Hold,
        Order::Follow(Occupant::Agent(ids[4]), 2.0),
    ];
    ids.into_iter().zip(orders).for_each(|(id, order)| crowd.order(world, id, order).unwrap());
    crowd.despawn(ids[4]).unwrap();
    crowd.occupancy_mut().set(Occupant::Static(3), at(5, 1)).unwrap();
    (0..6).for_each(|_| crowd.tick(world).unwrap());
    crowd
}

#[test]
fn a_saved_crowd_comes_back_with_its_orders_and_its_future_ids() {
    let mut world = level(&OPEN);
    let mut crowd = busy_crowd(&mut world);
    let saved: SavedCrowd = serde_json::from_value(json!(crowd.saved())).unwrap();
    let rest = Order::Walk((2..8).map(|x| at(x, 0)).collect());
    assert_eq!(saved.agents.iter().next().unwrap().1.order, rest);
    let mut restored = Crowd::restore(&world, CrowdSettings::default(), &saved, None).unwrap();
    assert_eq!(restored.saved(), saved);
    for _ in 0..2 {
        let agent = Agent::at(at(3, 1));
        assert_eq!(restored.spawn(&world, agent), crowd.spawn(&world, agent));
    }
}

#[test]
fn on_a_patched_level_a_closed_walk_goes_on_to_its_end() {
    let saved = busy_crowd(&mut level(&OPEN)).saved();
    let mut world = level(&["....#...", "........", "........"]);
    let mut crowd = Crowd::restore(&world, CrowdSettings::default(), &saved, None).unwrap();
    (0..200).for_each(|_| crowd.tick(&mut world).unwrap());
    let ends = Vec::from_iter(crowd.agents().map(|agent| (agent.place(), agent.status())));
    assert_eq!(ends[..2], [(at(7, 0), Status::Idle), (at(7, 2), Status::Idle)]);
    assert_eq!([ends[2].1, ends[3].1], [Status::Holding, Status::Stuck(StuckReason::TargetGone)]);
}

#[test]
fn a_saved_agent_that_makes_no_sense_is_refused_by_name() {
    let mut world = level(&OPEN);
    let saved = busy_crowd(&mut world).saved();
    let faults: [fn(&mut SavedAgent); 6] = [
        |agent| agent.speed = f64::NAN,
        |agent| agent.place.x = i32::MAX,
        |agent| agent.walker.profile.0 = 9,
        |agent| agent.order = Order::Walk(Vec::new()),
        |agent| agent.order = Order::Follow(Occupant::Entity(1), -1.0),
        |agent| agent.order = Order::SetSpeed(1.0),
    ];
    for fault in faults {
        let mut saved = saved.clone();
        fault(saved.agents.get_mut(saved.agents.handle_at(1), "agent").unwrap());
        let error = Crowd::restore(&world, CrowdSettings::default(), &saved, None).unwrap_err();
        assert!(error.to_string().starts_with("agent 1: "), "{error}");
    }
}

#[test]
fn a_search_that_fails_is_a_status_and_an_error() {
    let (world, mut planner, mut walker) = (level(&OPEN), Planner::default(), Walker::default());
    let agents = &mut Agents::new(world.grid(), CrowdSettings::default(), Mark::NONE);
    walker.profile.0 = 9;
    let index = agents.insert(walker, 1).unwrap();
    agents[index].is_placed = true;
    go(agents, &world, index, Goal::at(at(3, 0))).unwrap();
    planner.begin_tick(agents, &Occupancy::new(&world, Strategy::Incremental), &world);
    assert!(planner.run(agents, &world).is_none());
    assert_eq!(agents[index].status(), Status::Stuck(StuckReason::SearchFailed));
    assert!(agents.take_failure().unwrap_err().to_string().starts_with("agent 0: that profile"));
}
