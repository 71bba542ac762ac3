//! Agents with a wide body, which plan on polygons, beside exact searches over the nodes.

use std::collections::HashSet;
use std::mem::discriminant;
use std::sync::Mutex;

use wayworld::Navigator;
use wayworld::crowd::{Agent, Crowd, CrowdSettings, Movement, Status, StuckReason};
use wayworld::graph::{Door, DoorState, Link, LinkKind, Obstacle};
use wayworld::search::{Goal, Outcome, Path, Reach, Request, Route, Search};
use wayworld::space::Place;

use super::estate;
use super::scene::{LATTICES, Scene, Solid, between, human};
use crate::harness::{Dice, for_seeds};

fn any_point(dice: &mut Dice, scene: &Scene) -> [f64; 3] {
    let [x, z] = [0; 2].map(|_| between(dice, 0.3, 9.7));
    let tops = scene.solids.iter().filter_map(|solid| solid.top_at([x, z]));
    scene.to_world([x, tops.filter(|&top| top < 2.0).fold(0.0, f64::max), z])
}

fn any_goal(dice: &mut Dice, scene: &Scene) -> Goal {
    let point = any_point(dice, scene);
    match dice.below(6) {
        0 => Goal::adjacent(point),
        1 => Goal::within(point, between(dice, 0.0, 3.0)),
        2 => Goal::nearest(Vec::from_iter((0..dice.range(2..=20)).map(|_| any_point(dice, scene)))),
        3 => Goal::closest(point),
        _ => Goal::at(point),
    }
}

fn furnish(world: &mut Navigator, dice: &mut Dice, scene: &Scene) {
    let around =
        |[x, y, z]: [f64; 3], by: f64| [[x - by, y - 0.5, z - by], [x + by, y + 2.0, z + by]];
    for _ in 0..3 {
        let state = dice.pick(&[DoorState::Closed, DoorState::Closed, DoorState::Open]);
        world.add_door(Door::at(around(any_point(dice, scene), 0.6)).with_state(state)).unwrap();
    }
    world.paint(around(any_point(dice, scene), 1.5), 3.0).unwrap();
    let [from, to] = [0; 2].map(|_| any_point(dice, scene));
    // Walks are measured by their time, so the jump must last as long as a walk of its cost.
    let jump = Link::new(LinkKind::Jump, from, to).with_cost(12.0).with_seconds(12.0 * 0.2 / 8.0);
    // A point in a wall has no node, and the estate then goes without a link.
    _ = world.add_link(jump);
    world.commit().unwrap();
}

/// Where an agent comes to rest, with its status and the metres that it has walked.
fn walk(
    world: &mut Navigator,
    from: Place,
    goal: &Goal,
    crate_at: [f64; 3],
) -> (Place, Status, f64) {
    let mut crowd = Crowd::new(world, CrowdSettings::default().with_movement(Movement::Stepping));
    let id = crowd.spawn(world, Agent::at(from).with_speed(8.0)).unwrap();
    let barrel = world.add_obstacle(Obstacle::cylinder(0.3, 1.5).at(crate_at)).unwrap();
    crowd.go(world, id, goal.clone()).unwrap();
    let is_busy = |status| matches!(status, Status::Walking | Status::Searching);
    let mut ticks = 0;
    while ticks == 0 || is_busy(crowd.agent(id).unwrap().status()) {
        crowd.tick(world).unwrap();
        ticks += 1;
        assert!(ticks < 1000, "it never rests on its way from {from} to {goal:?}");
    }
    world.remove_obstacle(barrel).unwrap();
    let agent = crowd.agent(id).unwrap();
    (agent.place(), agent.status(), f64::from(ticks) * 8.0 / 20.0)
}

#[test]
fn a_wide_agent_meets_every_kind_of_goal_or_gives_the_true_reason_without_search_tables() {
    let answers = Mutex::new(HashSet::new());
    for_seeds(10, |seed| {
        let dice = &mut Dice(seed);
        let solids = estate(dice);
        let scene = Scene::new(dice, solids);
        let body = human().with_drop(dice.pick(&[0.45, 1.5]));
        let [mut world, mut twin] = [0; 2].map(|_| {
            let mut world = scene.bake(LATTICES[seed as usize % 2], &body).world;
            furnish(&mut world, &mut Dice(!seed), &scene);
            world
        });
        let (mut search, mut route, mut path) = <(Search, Route, Path)>::default();
        for _ in 0..40 {
            let (start, goal) = (any_point(dice, &scene), any_goal(dice, &scene));
            let Some(from) = twin.snap(Default::default(), start).unwrap() else { continue };
            let crate_at = any_point(dice, &scene);
            let barrel = twin.add_obstacle(Obstacle::cylinder(0.3, 1.5).at(crate_at)).unwrap();
            twin.commit().unwrap();
            let request = Request::new(from, goal.clone());
            let story = format!("from {from} to {goal:?}");
            let reach = twin.reach(&request, &mut search).unwrap();
            let best = twin.find_route(&request.clone().with_exact(true), &mut search, &mut route);
            let (cost, best_end) = (route.cost(), route.places().last().copied());
            // A path's end moves out of an obstacle, where a route's doesn't.
            if reach != Reach::GoalBlocked {
                assert_eq!(twin.find_path(&request, &mut search, &mut path), best, "{story}");
            }

            let (end, status, metres) = walk(&mut world, from, &goal, crate_at);
            let kind = discriminant(&reach);
            match (reach, status) {
                (Reach::Reachable, Status::Idle) => {
                    twin.find_route(&Request::new(end, goal), &mut search, &mut route).unwrap();
                    assert_eq!(route.outcome(), Outcome::Found, "{story}");
                    assert_eq!(route.places(), [end], "{story}, which is met at {best_end:?}");
                    assert!(metres < 1.2 * 0.2 * cost + 2.0, "{metres} m for {cost} cells {story}");
                }
                (Reach::BehindDoor(_), Status::Stuck(StuckReason::Door(_)))
                | (Reach::Unreachable, Status::Stuck(StuckReason::Unreachable))
                | (Reach::GoalBlocked, Status::Stuck(StuckReason::GoalBlocked)) => {}
                (reach, _) => panic!("it is {status:?} {story}, which is {reach:?}"),
            }
            answers.lock().unwrap().insert(kind);
            twin.remove_obstacle(barrel).unwrap();
        }
        world.settle().unwrap();
        twin.settle().unwrap();
        assert!(world.loaded_bytes() < twin.loaded_bytes() / 2, "it has built search tables");
    });
    assert_eq!(answers.into_inner().unwrap().len(), 4, "one of the answers was never given");
}

#[test]
fn wide_agents_that_are_all_sent_far_set_out_at_once_and_arrive() {
    let floor = Solid::new([-40.0, 40.0], [-12.0, 12.0], [-0.2, 0.0]);
    let wall = Solid::new([-1.0, 1.0], [-12.0, 0.0], [0.0, 3.0]);
    let scene = Scene::new(&mut Dice(2), vec![floor, wall]);
    let mut world = scene.bake(LATTICES[0], &human()).world;
    let mut crowd = Crowd::new(&world, CrowdSettings::default());
    for number in 0..200 {
        let [x, z] = [number / 20, number % 20].map(f64::from);
        let [from, to] = [-38.0, 28.0].map(|side| scene.to_world([side + x, 0.0, z - 10.0]));
        let id = crowd.spawn(&world, Agent::at(from).with_speed(4.0)).unwrap();
        crowd.go(&world, id, to).unwrap();
    }
    for tick in 0..900 {
        crowd.tick(&mut world).unwrap();
        assert!(tick != 5 || crowd.stats().walking == 200, "{:?}", crowd.stats());
    }
    assert_eq!(crowd.stats().arrivals, 200);
}
