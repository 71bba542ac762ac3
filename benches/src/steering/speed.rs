//! The tick of 10,000 people who cross each other's ways on a square floor.
//!
//! Both sides have their paths beforehand. Our tick includes path following and occupancy, and
//! DetourCrowd has its lowest quality of avoidance. For the last column, each of our arrivals gets
//! a new goal, so the tick includes searches.

use wayworld::Navigator;
use wayworld::bake::BakeSettings;
use wayworld::crowd::{Agent, AgentEventKind, Crowd, CrowdSettings};
use wayworld::terrain::{MaterialId, Mesh, MeshSettings, Palette};

use super::peer::run_detour;
use crate::external::Program;
use crate::measure::{Random, heading, mean, on_threads, timed};
use crate::report::{bar, headline, quicker_with_range};
use crate::section::Outcome;

const ROWS: usize = 100;
/// The first ticks, in which everyone sets out, are not timed.
const WARM_UP_TICKS: usize = 40;
const TICKS: usize = 200;
/// A trip's length in metres. None ends within those ticks.
const SHORTEST_TRIP: f64 = 20.0;
const LONGEST_TRIP: f64 = 36.0;
/// With new goals, the ticks before the timed ones. Arrivals have spread out by then.
const LONG_WARM_UP_TICKS: usize = 1000;

struct Plaza {
    side: f64,
    triangles: Vec<[[f64; 3]; 3]>,
    trips: Vec<[[f64; 3]; 2]>,
}

impl Plaza {
    fn new(density: f64) -> Self {
        let (side, random) = (ROWS as f64 / density.sqrt(), &mut Random(1));
        let [low, high] = [-1.0, side + 1.0];
        let [a, b, c, d] =
            [[low, low], [low, high], [high, high], [high, low]].map(|[x, z]| [x, 0.0, z]);
        let mut plaza = Self { side, triangles: vec![[a, b, c], [a, c, d]], trips: Vec::new() };
        for at in 0..ROWS * ROWS {
            let [x, z] = [at / ROWS, at % ROWS]
                .map(|it| (it as f64 + 0.35 + 0.3 * random.fraction()) * side / ROWS as f64);
            plaza.trips.push([[x, 0.0, z], plaza.goal_from([x, 0.0, z], random)]);
        }
        random.shuffle(&mut plaza.trips);
        plaza
    }

    fn goal_from(&self, [x, y, z]: [f64; 3], random: &mut Random) -> [f64; 3] {
        loop {
            let (sine, cosine) = (random.fraction() * std::f64::consts::TAU).sin_cos();
            let length = SHORTEST_TRIP + (LONGEST_TRIP - SHORTEST_TRIP) * random.fraction();
            let [x, z] = [x + length * cosine, z + length * sine];
            if [x, z].iter().all(|it| (0.0..self.side).contains(it)) {
                return [x, y, z];
            }
        }
    }

    /// The mean microseconds of a tick. Without `has_new_goals`, all searches are done in the first.
    fn play(&self, world: &mut Navigator, has_new_goals: bool) -> wayworld::Result<f64> {
        let settings = CrowdSettings::default();
        let mut crowd = Crowd::new(
            world,
            if has_new_goals { settings } else { settings.with_search_budget(u32::MAX) },
        );
        for &[from, to] in &self.trips {
            let id = crowd.spawn(world, Agent::at(from))?;
            crowd.go(world, id, to)?;
        }
        let (mut times, random) = (Vec::new(), &mut Random(2));
        let warm_up = if has_new_goals { LONG_WARM_UP_TICKS } else { WARM_UP_TICKS };
        for _ in 0..warm_up + TICKS {
            let (ticked, time) = timed(|| crowd.tick(world));
            times.push(ticked.map(|()| time)?);
            for event in
                Vec::from_iter(crowd.drain_events().filter(|it| it.kind == AgentEventKind::Arrived))
            {
                crowd.go(
                    world,
                    event.agent,
                    self.goal_from(world.grid().position(event.place), random),
                )?;
            }
        }
        Ok(mean(&times[warm_up..]))
    }
}

pub(super) fn against_detour() -> Outcome {
    let program = Program::in_cpp("steering")?;
    heading(&[
        "Agents per m²",
        "DetourCrowd, ms",
        "Wayworld, ms",
        "×",
        "Two threads, ms",
        "With searches, ms",
    ]);
    let (mut ratios, mut times) = (Vec::new(), Vec::new());
    for density in [0.1, 1.0] {
        let (plaza, mut mesh) =
            (Plaza::new(density), Mesh::new(Palette::default(), &MeshSettings::default())?);
        mesh.add(plaza.triangles.clone(), MaterialId::GROUND)?;
        let mut world = Navigator::bake(mesh, &BakeSettings::default())?;
        let (trips, ticks) =
            (plaza.trips.iter().map(|&trip| (trip, 0.3)), (WARM_UP_TICKS + TICKS).to_string());
        let peer = mean(
            &run_detour(&program, &plaza.triangles, trips, ["0.2", "lowest", &ticks, "0"])?
                [WARM_UP_TICKS..],
        );
        let [one, two, searching] =
            [(1, false), (2, false), (1, true)].map(|(threads, has_new_goals)| {
                on_threads(threads, || plaza.play(&mut world, has_new_goals))
            });
        let [peer, one, two, searching] = [peer, one?, two?, searching?].map(|it| it / 1e3);
        println!(
            "| {density} | {peer:.1} | {one:.2} | {:.1} | {two:.2} | {searching:.2} |",
            peer / one
        );
        ratios.push(peer / one);
        times.push(one);
    }
    bar("Tick of 10,000 who steer", "DetourCrowd", crate::measure::geometric_mean(&ratios));
    let ours = format!("{:.1} to {:.1} ms", times[0], times[1]);
    headline("A tick of 10,000 steering agents", &ours, &quicker_with_range(ratios, "DetourCrowd"));
    Ok(())
}
