//! Dense crowds in random worlds that keep changing.

use wayworld::crowd::{
    Agent, AgentEventKind, AgentId, Crowd, CrowdSettings, Movement, Occupant, Order, Status,
    StuckReason,
};
use wayworld::space::Place;

use super::{drawn, rows};
use crate::harness::{Dice, Mischief, Twin, any_agent, for_seeds, goal};
use crate::oracle;
use crate::scenarios::Stage;

/// Whether two moves on about one level cross between their ends, seen from above.
fn cross(twin: &Twin, [a, b]: [Place; 2], [c, d]: [Place; 2]) -> bool {
    let grid = twin.world.grid();
    let is_step =
        |from: Place, to: Place| grid.lattice().direction(from.column(), to.column()).is_some();
    let side = |from, to, point| {
        let [from, to, point] = [from, to, point].map(|place| grid.position(place));
        let area =
            (to[0] - from[0]) * (point[2] - from[2]) - (to[2] - from[2]) * (point[0] - from[0]);
        if area.abs() < 0.01 { 0.0 } else { area }
    };
    [b, c, d].iter().all(|place| place.y == a.y)
        && is_step(a, b)
        && is_step(c, d)
        && side(a, b, c) * side(a, b, d) < 0.0
        && side(c, d, a) * side(c, d, b) < 0.0
}

fn change(twin: &mut Twin, mischief: &mut Mischief) {
    match mischief.dice.below(10) {
        0..4 => mischief.door(twin),
        4 | 5 => mischief.blocks(twin),
        6 => mischief.link(twin, 4),
        7 => mischief.paint(twin),
        _ => mischief.edit(twin),
    }
}

fn any_order(
    twin: &Twin,
    dice: &mut Dice,
    agents: &[(AgentId, oracle::Agent)],
    from: Place,
    body: usize,
) -> Order {
    match dice.below(20) {
        0 => Order::Hold,
        1 => Order::Stop,
        2 => Order::Follow(Occupant::Agent(dice.pick(agents).0), 2.0),
        3 => Order::SetSpeed(f64::from(dice.range(1..=19)) * twin.blueprint.cell),
        4..12 => Order::Go(twin.place_near(dice, from, 8).into()),
        _ => Order::Go(goal(&twin.any_target(dice, body, from))),
    }
}

#[test]
fn no_two_share_a_node_or_pass_through_each_other_and_every_step_is_legal() {
    for_seeds(8, |seed| {
        let (mut twin, dice) = (Twin::random(seed, 44), &mut Dice(seed));
        let (mut mischief, mut crowd) = (
            Mischief::new(&twin, seed),
            Crowd::new(&twin.world, CrowdSettings::default().with_movement(Movement::Stepping)),
        );
        let (kinds, center) = ([any_agent(dice), any_agent(dice)], mischief.place(&twin));
        let mut agents = Vec::new();
        for kind in kinds.into_iter().cycle().take(120) {
            let agent = Agent::at(twin.place_near(dice, center, 9)).with_walker(twin.walker(kind));
            agents.push((
                crowd
                    .spawn(
                        &twin.world,
                        agent.with_speed(f64::from(dice.range(2..=12)) * twin.blueprint.cell),
                    )
                    .unwrap(),
                kind,
            ));
        }
        let (mut moves, mut steps) = (vec![None; agents.len()], 0);
        for tick in 0..240 {
            for _ in 0..if tick == 0 { 100 } else { 1 } {
                let (id, kind) = dice.pick(&agents);
                let order =
                    any_order(&twin, dice, &agents, crowd.agent(id).unwrap().place(), kind.body);
                let is_void = order == Order::Follow(Occupant::Agent(id), 2.0)
                    || matches!(&order, Order::Go(goal) if goal.places().is_empty());
                assert_eq!(crowd.order(&twin.world, id, order).is_err(), is_void);
            }
            if dice.one_in(12) {
                change(&mut twin, &mut mischief);
            }
            crowd.drain_events().for_each(drop);
            let mut before: Vec<_> = crowd.agents().map(|agent| agent.place()).collect();
            twin.commit_by(|world| crowd.tick(world));
            for event in crowd.drain_events() {
                if let AgentEventKind::Displaced(_) | AgentEventKind::Fell(_) = event.kind {
                    (before[event.agent.index()], moves[event.agent.index()]) = (event.place, None);
                }
            }
            let maps = kinds.map(|kind| twin.map(kind));
            for (index, agent) in crowd.agents().enumerate() {
                let (step, map) = ([before[index], agent.place()], &maps[index % 2]);
                if agent.status() == Status::Stuck(StuckReason::NoFooting) {
                    continue;
                }
                assert!(
                    crowd.occupancy().at(step[1]).eq([Occupant::Agent(agent.id())]),
                    "{step:?}"
                );
                assert!(map.find(step[1]).is_some(), "it stands on nothing at {}", step[1]);
                if step[0] != step[1] {
                    assert!(map.walk(&step).is_ok(), "{step:?} at tick {tick}");
                    moves[index] = (!twin
                        .records
                        .links
                        .iter()
                        .any(|(_, link)| step.contains(&link.from) && step.contains(&link.to)))
                    .then_some(step);
                    steps += 1;
                }
            }
            let moving = crowd.agents().zip(&moves).filter(|(agent, _)| agent.pose(1.0).is_moving);
            let moving: Vec<_> = moving.filter_map(|(_, step)| *step).collect();
            for (at, &step) in moving.iter().enumerate() {
                let clash = moving[..at]
                    .iter()
                    .find(|&&other| other == [step[1], step[0]] || cross(&twin, step, other));
                assert_eq!(clash, None, "{step:?} at tick {tick}");
            }
        }
        assert!(steps > 100, "only {steps} steps");
    });
}

#[test]
fn the_result_is_the_same_at_any_number_of_threads() {
    let play = |threads: usize| {
        let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
        pool.install(|| {
            let (stage, dice) = (Stage::nth(true, 2), &mut Dice(5));
            let mut scene = drawn(stage, &rows(80, 80, |x, z| x % 10 == 5 && z % 10 > 2));
            let mut place = || stage.tile(dice.range(0..=79), dice.range(0..=79));
            (0..500).for_each(|_| _ = scene.send(place(), place()));
            scene.run(200);
            assert!(scene.arrivals() > 50);
            (scene.trails, scene.events, scene.crowd.stats())
        })
    };
    let alone = play(1);
    assert!(play(2) == alone && play(8) == alone);
}
