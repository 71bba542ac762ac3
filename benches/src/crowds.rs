//! Crowds that walk to a new goal on each arrival, beside DetourCrowd.
//!
//! Our agents walk on hexagons at 4 cells a second, and our tick includes searches and occupancy.
//! DetourCrowd has the same starts and first goals on the square map. It is given its paths, and
//! uses its lowest quality of avoidance. *Throughput* is the arrivals as a share of [`free_flow`].

use std::collections::HashSet;

use wayworld::Navigator;
use wayworld::bake::BakeSettings;
use wayworld::crowd::{Agent, AgentEventKind, AgentId, Crowd, CrowdSettings};
use wayworld::search::{Outcome as Answer, Reach, Request, Route, Search, Walker};
use wayworld::space::{Lattice, Place};

use crate::external::{Program, write_rows};
use crate::levels::{Level, places, public};
use crate::measure::{Random, geometric_mean, heading, least, mean, timed, worst};
use crate::report::{bar, headline, quicker_with_range};
use crate::section::Outcome;

const MAPS: [&str; 3] = ["Berlin_0_1024", "Aftershock", "16room_000"];
const TICKS: usize = 6000;
/// Its first ticks are its cheapest, as jams have yet to form.
const DETOUR_TICKS: usize = 200;
const GOAL_CELLS: usize = 200;
const TICKS_A_CELL: f64 = 5.0;
/// An agent is stuck if for this long its path has not been shorter than before.
const STUCK_TICKS: usize = 1000;

/// Each agent's start and its goals, which don't depend on how the others fare.
struct Itinerary {
    random: Random,
    last: Place,
}

impl Itinerary {
    fn all(world: &Navigator, count: usize) -> Outcome<Vec<Self>> {
        let (places, mut random, mut taken) = (places(world)?, Random(1), HashSet::new());
        let (mut all, mut search) = (Vec::new(), Search::default());
        while all.len() < count {
            let (last, other) = (random.pick(&places), random.pick(&places));
            let is_mainland =
                world.reach(&Request::new(last, other), &mut search)? == Reach::Reachable;
            if is_mainland && taken.insert(last) {
                all.push(Self { random: Random(random.below(1 << 31) as u64), last });
            }
        }
        Ok(all)
    }

    fn next(&mut self, world: &Navigator, search: &mut Search) -> Outcome<Place> {
        loop {
            let [x, z] = [self.last.x, self.last.z]
                .map(|at| at + self.random.below(2 * GOAL_CELLS + 1) as i32 - GOAL_CELLS as i32);
            let Some(goal) = world.top_floor(Walker::default(), [x, z])? else { continue };
            if (x - self.last.x).pow(2) + (z - self.last.z).pow(2) <= (GOAL_CELLS as i32).pow(2)
                && world.reach(&Request::new(self.last, goal), search)? == Reach::Reachable
            {
                self.last = goal;
                return Ok(goal);
            }
        }
    }
}

/// The arrivals that there would be if each agent were alone, and walked the routes that it finds.
fn free_flow(world: &Navigator, agents: usize, ticks: usize) -> Outcome<f64> {
    let (mut search, mut route, mut arrivals) = (Search::default(), Route::default(), 0.0);
    for mut itinerary in Itinerary::all(world, agents)? {
        let mut spent = 0.0;
        loop {
            let request = Request::new(itinerary.last, itinerary.next(world, &mut search)?);
            if world.find_route(&request, &mut search, &mut route)? != Answer::Found {
                return Err("a goal has no route".into());
            }
            spent += route.cost() * TICKS_A_CELL;
            if spent > ticks as f64 {
                break;
            }
            arrivals += 1.0;
        }
    }
    Ok(arrivals)
}

struct Run {
    /// The microseconds of each tick, sorted.
    times: Vec<f64>,
    arrivals: f64,
    stuck: f64,
}

fn play(world: &mut Navigator, agents: usize, ticks: usize) -> Outcome<Run> {
    let (mut crowd, mut search) = (Crowd::new(world, CrowdSettings::default()), Search::default());
    let mut itineraries = Itinerary::all(world, agents)?;
    for itinerary in &mut itineraries {
        let agent = crowd.spawn(world, Agent::at(itinerary.last))?;
        crowd.go(world, agent, itinerary.next(world, &mut search)?)?;
    }
    let (mut times, mut arrived) = (Vec::new(), Vec::<AgentId>::new());
    // For each agent, the fewest nodes that it has had left, and when.
    let mut nearest = vec![(usize::MAX, 0); agents];
    for tick in 0..ticks {
        let (ticked, time) = timed(|| crowd.tick(world));
        times.push(ticked.map(|()| time)?);
        let arrivals = crowd.drain_events().filter(|event| event.kind == AgentEventKind::Arrived);
        arrived.extend(arrivals.map(|event| event.agent));
        for agent in arrived.drain(..) {
            crowd.go(world, agent, itineraries[agent.index()].next(world, &mut search)?)?;
            nearest[agent.index()] = (usize::MAX, tick);
        }
        for agent in crowd.agents().take(if tick % 50 == 0 { agents } else { 0 }) {
            let (left, best) = (agent.path().len(), &mut nearest[agent.id().index()]);
            // A first leg is short, but says nothing of how far there is to go.
            let goal = itineraries[agent.id().index()].last;
            if left < best.0 && agent.path().last() == Some(goal) {
                *best = (left, tick);
            }
        }
    }
    times.sort_by(f64::total_cmp);
    let stuck = nearest.iter().filter(|best| best.1 + STUCK_TICKS <= ticks).count();
    Ok(Run { times, arrivals: crowd.stats().arrivals as f64, stuck: stuck as f64 / agents as f64 })
}

fn levels() -> Outcome<Vec<Level>> {
    let mut levels = public("grid", "map")?;
    levels.retain(|level| MAPS.contains(&level.name.as_str()));
    let hex = BakeSettings::default().with_lattice(Lattice::Hex);
    Ok(levels.into_iter().rev().map(|level| Level { settings: hex.clone(), ..level }).collect())
}

/// DetourCrowd's microseconds a tick on the same starts and first goals, and the share that moved.
fn detour(
    program: &Program,
    level: &Level,
    world: &Navigator,
    agents: usize,
) -> Outcome<(f64, f64)> {
    let mut search = Search::default();
    let first =
        |mut itinerary: Itinerary| Ok((itinerary.last, itinerary.next(world, &mut search)?));
    let trips =
        Itinerary::all(world, agents)?.into_iter().map(first).collect::<Outcome<Vec<_>>>()?;
    let file = write_rows(trips.iter().map(|(from, to)| [from.x, from.z, to.x, to.z]))?;
    let (map, ticks) =
        (level.path.as_ref().ok_or("the level has no file")?, DETOUR_TICKS.to_string());
    let printed = program.run([map.as_os_str(), file.path().as_os_str(), ticks.as_ref()])?;
    let (time, moved) = printed.trim().split_once(' ').ok_or("DetourCrowd printed no time")?;
    Ok((time.parse()?, moved.parse()?))
}

pub(crate) fn against_detour() -> Outcome {
    let program = Program::in_cpp("crowd")?;
    heading(&[
        "Map",
        "DetourCrowd, ms",
        "Wayworld, ms, mean / p99",
        "×",
        "Throughput",
        "Stuck",
        "Stuck of 1,000",
    ]);
    let (mut ratios, mut times) = (Vec::new(), Vec::new());
    for level in levels()? {
        let mut world = level.load()?;
        let (peer, moved) = detour(&program, &level, &world, 10_000)?;
        let (run, few) = (play(&mut world, 10_000, TICKS)?, play(&mut world, 1000, TICKS)?);
        let (ours, flow) = (mean(&run.times), run.arrivals / free_flow(&world, 10_000, TICKS)?);
        println!(
            "| {} | {:.1} ({:.0}% moved) | {:.2} / {:.2} | {:.0} | {:.1}% | {:.2}% | {:.1}% |",
            level.name,
            peer / 1e3,
            moved * 100.0,
            ours / 1e3,
            run.times[TICKS * 99 / 100] / 1e3,
            peer / ours,
            flow * 100.0,
            run.stuck * 100.0,
            few.stuck * 100.0,
        );
        ratios.push(peer / ours);
        times.push(ours / 1e3);
    }
    bar("Tick of 10,000 agents", "DetourCrowd", geometric_mean(&ratios));
    let ours = format!("{:.1} to {:.1} ms", least(&times), worst(&times));
    let beside = quicker_with_range(ratios, "DetourCrowd");
    headline("A tick of 10,000 agents on a grid, search included", &ours, &beside);
    Ok(())
}

/// Arrivals an agent fall as a crowd grows, and in the end so do the arrivals of all together.
pub(crate) fn density() -> Outcome {
    const TICKS: usize = 2000;
    heading(&["Map", "1,000 agents", "3,000", "10,000", "15,000"]);
    for level in levels()? {
        let (mut world, mut cells) = (level.load()?, Vec::new());
        for agents in [1000, 3000, 10_000, 15_000] {
            let run = play(&mut world, agents, TICKS)?;
            let flow = run.arrivals / free_flow(&world, agents, TICKS)?;
            cells.push(format!("{:.1}% / {:.2}%", flow * 100.0, run.stuck * 100.0));
        }
        println!("| {} | {} |", level.name, cells.join(" | "));
    }
    Ok(())
}

pub(crate) fn sizes() -> Outcome {
    const TICKS: usize = 2000;
    let Some(level) = levels()?.into_iter().find(|level| level.name == MAPS[0]) else {
        return Ok(());
    };
    let mut world = level.load()?;
    heading(&["Agents", "ms a tick", "ns an agent", "Arrivals an agent"]);
    for agents in [1000, 10_000, 100_000] {
        let (run, count) = (play(&mut world, agents, TICKS)?, agents as f64);
        let time = mean(&run.times);
        println!(
            "| {agents} | {:.2} | {:.0} | {:.2} |",
            time / 1e3,
            time * 1e3 / count,
            run.arrivals / count
        );
    }
    Ok(())
}
