//! Agents that steer, beside DetourCrowd: how well they do in hard scenes, and what a tick costs.
//!
//! Each scene is a mesh, rotated at random and baked with default settings. People of radius 0.3 m
//! walk at 1.4 m/s, at 20 ticks a second, for two minutes at most. DetourCrowd plays at
//! RecastDemo's highest quality, with and without separation. Its row has whichever of those
//! arrives more, or else overlaps less.
//!
//! A walker has arrived within 0.5 m of its goal, or 2.5 m where 20 gather. In corridors and at
//! doors it is then removed. Overlap is each walker's deepest in each tick, as a share of the two
//! radii. Overlap, depth in a wall and acceleration are those of the worst seed.
//!
//! A seed passes if everyone arrives within the scene's limit and comes to rest, overlap is at most
//! 8% at p99 and 35% at worst, nobody is over 8 cm into a wall, and acceleration is under 9 m/s² at
//! p99.

mod peer;
mod plot;
#[path = "../../../crates/wayworld/tests/navigation/steering/scenes.rs"]
mod scenes;
mod speed;

use peer::run_detour;
pub(crate) use plot::plot;
use rayon::prelude::*;
use scenes::{Bound, Frame, MAX_SECONDS, Scene, TICKS_PER_SECOND, Verdict};

use crate::external::Program;
use crate::measure::{heading, least, mean, on_threads, worst};
use crate::section::{Outcome, Section};

pub(crate) const SECTIONS: &[Section] =
    &[("steering-scenes", in_scenes), ("steering", speed::against_detour)];

const SEEDS: u64 = 100;
const DETOUR_SEEDS: u64 = 3;
/// Fine enough for Recast to keep every door of the scenes open.
const DETOUR_CELL: &str = "0.05";

fn detour_frames(program: &Program, scene: &Scene, quality: &str) -> Outcome<Vec<Frame>> {
    let trips = scene
        .trips
        .iter()
        .map(|it| ([it.from, it.to].map(|end| scene.to_world(end, 0.0)), it.radius));
    let reach = if scene.removes_arrivals { -scene.reach } else { scene.reach };
    let [ticks, reach] = [MAX_SECONDS * TICKS_PER_SECOND, reach].map(|it| it.to_string());
    let numbers =
        run_detour(program, &scene.triangles(), trips, [DETOUR_CELL, quality, &ticks, &reach])?;
    let point = |&[x, z]: &[f64; 2]| (!x.is_nan()).then(|| scene.to_scene([x, 0.0, z]));
    Ok(numbers
        .as_chunks()
        .0
        .chunks(scene.trips.len())
        .map(|frame| frame.iter().map(point).collect())
        .collect())
}

/// Our verdict on one seed, and for the first few DetourCrowd's, without separation and with it.
fn play(program: &Program, number: usize, seed: u64) -> Outcome<(Verdict, Vec<Verdict>)> {
    let scene = Scene::new(number, seed);
    let ours = scene.play(MAX_SECONDS)?;
    let judge = |frames: &[Frame]| scene.judge(frames, &ours.lone_seconds);
    let qualities = ["best", "separating"].into_iter().filter(|_| seed < DETOUR_SEEDS);
    let theirs = qualities.map(|quality| Ok(judge(&detour_frames(program, &scene, quality)?)));
    Ok((judge(&ours.frames), theirs.collect::<Outcome<_>>()?))
}

fn in_scenes() -> Outcome {
    let program = Program::in_cpp("steering")?;
    heading(&[
        "Scene",
        "Limit",
        "",
        "Arrived",
        "Time or flow",
        "Overlap, p99 / worst",
        "In a wall, cm",
        "m/s², p99",
        "Seeds passed",
    ]);
    for number in 0..Scene::COUNT {
        let play = |seed| play(&program, number, seed).map_err(|error| error.to_string());
        let plays =
            on_threads(2, || (0..SEEDS).into_par_iter().map(play).collect::<Result<Vec<_>, _>>())?;
        let ours = Vec::from_iter(plays.iter().map(|play| play.0));
        let [plain, separating] =
            [0, 1].map(|at| Vec::from_iter(plays.iter().filter_map(|it| it.1.get(at).copied())));
        let column = |verdicts: &[Verdict], figure: fn(&Verdict) -> f64| {
            Vec::from_iter(verdicts.iter().map(figure))
        };
        let merit = |verdicts: &[Verdict]| {
            (
                mean(&column(verdicts, |it| it.arrived)),
                -mean(&column(verdicts, |it| it.overlap_p99)),
            )
        };
        let theirs = if merit(&separating) > merit(&plain) { separating } else { plain };
        let scene = Scene::new(number, 0);
        let bound = match scene.bound {
            Bound::Time(most) => format!("{most}"),
            Bound::Flow { least, most, .. } => format!("{least}–{most}"),
        };
        let passed = ours.iter().filter(|it| it.is_within(scene.bound)).count().to_string();
        for (name, bound, who, verdicts, passed) in
            [(scene.name, &*bound, "Wayworld", ours, &*passed), ("", "", "DetourCrowd", theirs, "")]
        {
            let [arrived, scores, overlaps, deepest, trespass, accelerations] = [
                (|it| it.arrived) as fn(&Verdict) -> f64,
                |it| it.score,
                |it| it.overlap_p99,
                |it| it.worst_overlap,
                |it| it.trespass,
                |it| it.acceleration_p99,
            ]
            .map(|figure| column(&verdicts, figure));
            println!(
                "| {name} | {bound} | {who} | {:.1}% | {:.2}–{:.2} | {:.0}% / {:.0}% | {:.0} | {:.1} | {passed} |",
                100.0 * mean(&arrived),
                least(&scores),
                worst(&scores),
                100.0 * worst(&overlaps),
                100.0 * worst(&deepest),
                100.0 * worst(&trespass),
                worst(&accelerations),
            );
        }
    }
    Ok(())
}
