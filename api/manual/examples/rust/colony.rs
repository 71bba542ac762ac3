//! 5,000 miners dig outcrops of rock away, and carry each load to the nearest stockpile.
//!
//! `cargo run --release --example colony`

use std::collections::{BTreeSet, VecDeque};
use std::time::{Duration, Instant};

use wayworld::crowd::{Agent, AgentEventKind, AgentId, Order};
use wayworld::search::Goal;
use wayworld::space::Place;
use wayworld::terrain::{MaterialId, Voxels};
use wayworld::{Edit, Result, World, bake::BakeSettings, world::Event};

const SIDE: i32 = 384;
const MINERS: i32 = 5_000;
const DIG_TICKS: u64 = 20;
const REPORTS: u32 = 5;
const REPORT_TICKS: u32 = 200;

#[derive(Clone, Copy)]
enum Task {
    Dig(Place),
    Haul,
}

/// The rock that nobody has been sent to, by the lower of each column's two voxels.
struct Quarry {
    buried: BTreeSet<Place>,
    exposed: Vec<Place>,
}

impl Quarry {
    fn expose_around(&mut self, open: Place) {
        let sides = [[1, 0], [0, 1], [-1, 0], [0, -1]];
        let sides = sides.map(|[x, z]| Place::new(open.x + x, open.y, open.z + z));
        self.exposed.extend(sides.into_iter().filter(|side| self.buried.remove(side)));
    }

    fn claim_near(&mut self, miner: Place) -> Option<Place> {
        nearest(&self.exposed, miner).map(|index| self.exposed.swap_remove(index))
    }
}

fn nearest(places: &[Place], to: Place) -> Option<usize> {
    (0..places.len()).min_by_key(|&i| (places[i].x - to.x).pow(2) + (places[i].z - to.z).pow(2))
}

/// A plain with a square of rock in every 32×32 columns, but for those that hold a stockpile.
fn survey() -> Result<(Voxels, Quarry, Vec<Place>)> {
    let mut level = Voxels::default();
    level.fill([0, 0, 0], [SIDE - 1, 0, SIDE - 1], MaterialId::GROUND)?;
    let mut quarry = Quarry { buried: BTreeSet::new(), exposed: Vec::new() };
    let (mut stockpiles, mut open) = (Vec::new(), Vec::new());
    for place in (0..SIDE * SIDE).map(|i| Place::new(i % SIDE, 1, i / SIDE)) {
        let Place { x, z, .. } = place;
        let is_rock = |at: i32| (8..24).contains(&(at % 32));
        if x % 96 == 48 && z % 96 == 48 {
            stockpiles.push(place);
        } else if is_rock(x) && is_rock(z) && (x / 32 % 3, z / 32 % 3) != (1, 1) {
            level.fill([x, 1, z], [x, 2, z], MaterialId::WALL)?;
            quarry.buried.insert(place);
        } else {
            open.push(place);
        }
    }
    open.into_iter().for_each(|place| quarry.expose_around(place));
    Ok((level, quarry, stockpiles))
}

fn main() -> Result<()> {
    let (level, mut quarry, stockpiles) = survey()?;
    let mut world =
        World::builder_for(level, &BakeSettings::default()).with_all_loaded().build()?;
    let homes = (0..MINERS).map(|i| Agent::at([i % SIDE, 1, i / SIDE % 12 * 32 + i / SIDE / 12]));
    let mut idle = homes.map(|miner| world.spawn(miner)).collect::<Result<Vec<_>>>()?;
    let mut tasks = vec![Task::Haul; idle.len()];
    let mut digging = VecDeque::<(u64, AgentId, Place)>::new();
    let (mut dug, mut stocked) = (0, 0);

    for _ in 0..REPORTS {
        let (mut total, mut worst) = (Duration::ZERO, Duration::ZERO);
        for _ in 0..REPORT_TICKS {
            while let Some(&miner) = idle.last()
                && let Some(rock) = quarry.claim_near(world.crowd().agent(miner)?.place())
            {
                idle.pop();
                tasks[miner.index()] = Task::Dig(rock);
                world.go(miner, Goal::adjacent(rock))?;
            }
            while let Some((_, miner, rock)) = digging.pop_front_if(|dig| dig.0 <= world.ticks()) {
                world.edit(Edit::dig(rock.into(), [rock.x, rock.y + 1, rock.z]))?;
                quarry.expose_around(rock);
                dug += 1;
                tasks[miner.index()] = Task::Haul;
                let stockpile = stockpiles[nearest(&stockpiles, rock).expect("there are some")];
                world.go(miner, Goal::within(stockpile, 6.0))?;
            }

            let start = Instant::now();
            world.tick();
            let spent = start.elapsed();
            (total, worst) = (total + spent, worst.max(spent));

            // A copy, since an order needs the world that the events borrow.
            for event in world.events().to_vec() {
                let Event::Agent(event) = event else { continue };
                match (event.kind, tasks[event.agent.index()]) {
                    (AgentEventKind::Arrived, Task::Dig(rock)) => {
                        world.order(event.agent, Order::Hold)?;
                        digging.push_back((world.ticks() + DIG_TICKS, event.agent, rock));
                    }
                    (AgentEventKind::Arrived, Task::Haul) => {
                        stocked += 1;
                        idle.push(event.agent);
                    }
                    _ => {}
                }
            }
        }
        let (tick, crowd, mean) = (world.ticks(), world.crowd().stats(), total / REPORT_TICKS);
        println!(
            "tick {tick}: {dug} dug, {stocked} stocked; {} walk, {} search, {} stuck; \
             {mean:.1?} a tick, {worst:.1?} at worst",
            crowd.walking, crowd.searching, crowd.stuck
        );
    }
    Ok(())
}
