//! Moves discs along their paths, round each other and along walls.
//!
//! | Pass | Each disc | Modules |
//! |---|---|---|
//! | Prepare | Finds the velocity that it would have alone | `prepare`, `course`, `walls` |
//! | Decide | Five times a second, chooses how to pass its neighbours. Then accelerates | `decide`, `avoidance`, `right_of_way` |
//! | Relax | Corrects that velocity, so that it overlaps nobody | `contacts` |
//! | Finish | Moves, and keeps its node and path up to date | `finish`, `ground`, `course`, `tracing` |
//!
//! The passes run in batches on all threads. Each writes only a disc's own state, and reads that of
//! others as an earlier pass left it. Anything that needs shared state becomes a `Report`. One
//! thread then serves the reports in a fixed order, so no result depends on the threads.

mod arrival;
mod avoidance;
mod contacts;
mod course;
mod crossing;
mod decide;
mod detour;
mod finish;
mod ground;
mod guests;
mod plain;
mod prepare;
mod reports;
mod right_of_way;
mod step;
mod tracing;
mod walls;

use decide::Scratch;
pub(crate) use guests::Guests;
use reports::ReportContext;
use step::{Member, Report, Step};

use super::agents::{AgentState, Agents};
use super::discs::{Activity, Body, Disc, Vector};
use super::nearby::Nearby;
use super::{Occupancy, Occupant};
use crate::base::parallel;
use crate::base::space::CHUNK_SIDE;
use crate::navigation::graph::{Stamp, Volume};
use crate::navigation::search::View;
use crate::navigation::tables::prefetch;

const BATCH: usize = 512;
/// How many discs ahead an agent's state is prefetched. Its path is prefetched half as far ahead.
const LOOK_AHEAD: usize = 12;
/// A longer tick is split into steps.
const MAX_STEP_SECONDS: f64 = 1.0 / 15.0;
/// About how often a disc chooses how to avoid its neighbours.
const DECISION_SECONDS: f64 = 0.2;
/// Fewer contacts than this take less time to relax than another thread does to wake.
const MIN_PARALLEL_CONTACTS: usize = 4096;
/// A disc caches the land up to this many columns away, in its footroom or its plain area.
const REMEMBERED_COLUMNS: i32 = 2 * CHUNK_SIDE;

#[derive(Debug, Default)]
pub(crate) struct Steering {
    pub guests: Guests,
    /// One for each batch.
    scratch: Vec<Scratch>,
    /// Every body's velocity, double-buffered for the rounds of the contact solver.
    velocities: [Vec<Vector>; 2],
    nearby: Nearby,
    seen_changes: Stamp,
    changes: Vec<Volume>,
}

impl Steering {
    /// The work of the searches that the last tick's moves took.
    pub(crate) fn work(&self) -> u64 {
        self.nearby.work
    }

    /// Moves the discs for one tick.
    pub(crate) fn advance(&mut self, agents: &mut Agents, occupancy: &mut Occupancy, world: &View) {
        self.nearby.work = 0;
        if agents.discs.count == 0 {
            return;
        }
        world.live.list_changes(&mut self.seen_changes, &mut self.changes);
        if !self.changes.is_empty() {
            self.changes.iter_mut().for_each(|it| *it = it.grown(REMEMBERED_COLUMNS, i32::MAX));
            agents.discs.forget_land(&self.changes);
        }
        let clock = agents.clock;
        let steps = (1.0 / (clock.ticks_per_second * MAX_STEP_SECONDS) - 1e-9).ceil();
        let steps_per_second = clock.ticks_per_second * steps;
        let first = Step {
            world,
            grid: agents.grid,
            tick: clock.tick,
            number: clock.tick * steps as u64,
            is_first_of_tick: true,
            seconds: (1.0 / steps_per_second) as f32,
            decision_steps: 1 << ((1.4 * DECISION_SECONDS * steps_per_second) as u64).ilog2(),
            ticks_per_second: clock.ticks_per_second as f32,
            moments_per_second: clock.moments_per_second(),
        };
        crossing::advance_all(agents, occupancy);
        self.guests.list(agents, occupancy, &first);
        self.scratch.resize_with(agents.discs.all.len().div_ceil(BATCH), Scratch::default);
        for part in 0..steps as u64 {
            let step = Step { number: first.number + part, is_first_of_tick: part == 0, ..first };
            parallel::on_workers(self.scratch.len() > 1, || self.run_passes(agents, &step));
            self.serve_reports(agents, occupancy, world);
        }
        crossing::check_landings(agents);
    }

    fn run_passes(&mut self, agents: &mut Agents, step: &Step<'_>) {
        let (states, discs) = agents.with_discs();
        let (count, [old, new]) = (discs.all.len(), &mut self.velocities);
        discs.bodies.all.resize(count, Body::default());
        let parts = discs.bodies.all.chunks_mut(BATCH);
        each_member(
            states,
            &mut discs.all,
            &mut self.scratch,
            parts,
            (step, false),
            |member, body| match member {
                Some(member) => prepare::prepare(member, body),
                None => *body = Body::default(),
            },
        );
        discs.bodies.all.extend(&self.guests.bodies);
        discs.index_bodies(&step.grid);
        let Scratch { found, output, .. } = &mut self.scratch[0];
        self.guests.find_sleepers(discs, step.seconds, found, &mut output.woken);

        for velocities in [&mut *old, &mut *new] {
            velocities.resize(count, Vector::ZERO);
            velocities.extend(self.guests.bodies.iter().map(|body| body.velocity));
        }
        let velocities = old.chunks_mut(BATCH).zip(new.chunks_mut(BATCH));
        let batches = batches(&mut discs.all, &mut self.scratch).zip(velocities);
        parallel::for_each_of(batches, |((first, own, scratch), (old, new))| {
            scratch.contacts.clear();
            for (at, disc) in own.iter_mut().enumerate() {
                let Some(disc) = disc else { continue };
                old[at] = decide::decide(disc, first + at as u32, &discs.bodies, step, scratch);
                new[at] = old[at];
            }
        });

        let contacts: usize = self.scratch.iter().map(|scratch| scratch.contacts.len()).sum();
        for _ in 0..contacts::ROUNDS {
            let batches = self.scratch.iter().zip((0..).step_by(BATCH).zip(new.chunks_mut(BATCH)));
            let relax =
                |(scratch, batch): (&Scratch, _)| scratch.contacts.relax(old, batch, step.seconds);
            match contacts {
                ..MIN_PARALLEL_CONTACTS => batches.for_each(relax),
                _ => parallel::for_each_of(batches, relax),
            }
            std::mem::swap(old, new);
        }

        let parts = old.chunks_mut(BATCH);
        each_member(
            states,
            &mut discs.all,
            &mut self.scratch,
            parts,
            (step, true),
            |member, velocity| {
                member.into_iter().for_each(|member| finish::finish(member, *velocity));
            },
        );
    }

    fn serve_reports(&mut self, agents: &mut Agents, occupancy: &mut Occupancy, world: &View) {
        for output in self.scratch.iter_mut().map(|scratch| &mut scratch.output) {
            for (index, generation, place) in output.moves.drain(..) {
                occupancy.stage(Occupant::Agent(agents.id_of(index, generation)), Some(place));
            }
            for index in output.woken.drain(..) {
                agents.discs.get_mut(index).into_iter().for_each(Disc::wake);
            }
        }
        let mut context = ReportContext {
            agents,
            occupancy,
            world,
            guests: &self.guests,
            nearby: &mut self.nearby,
        };
        for scratch in &mut self.scratch {
            for (index, report) in scratch.output.reports.drain(..) {
                serve(&mut context, index, report);
            }
        }
    }
}

fn serve(context: &mut ReportContext<'_>, index: u32, report: Report) {
    let Some(walk) = context.agents.walk(context.world, index) else { return };
    // An earlier report of this step may have changed its path.
    let is_outdated = context
        .agents
        .discs
        .get(index)
        .is_none_or(|disc| disc.is_disturbed || disc.activity != Activity::Awake);
    match report {
        Report::Entered { from, to } => context.note_entry(&walk, index, from, to),
        Report::Resumed => context.agents.set_stuck(index, None),
        Report::NeedsLand(key) => context.wait_for_land(index, key),
        _ if is_outdated => {}
        Report::NeedsLeg => context.agents.request_search(index),
        Report::Reached => arrival::end_path(context, &walk, index),
        Report::NearLink => crossing::approach(context, &walk, index),
        Report::Lost => detour::rejoin(context, &walk, index),
        Report::Blocked(by) if arrival::stop_or_choose_other_end(context, &walk, index, by) => {}
        Report::Blocked(by) => detour::get_past(context, &walk, index, by),
        Report::Trapped => detour::escape(context, &walk, index),
        Report::Homesick => arrival::go_home(context, &walk, index),
        Report::GivesUp => arrival::give_up(context, index),
    }
}

/// Each batch of discs, with the index of its first disc and its scratch memory.
fn batches<'a>(
    discs: &'a mut [Option<Disc>],
    scratch: &'a mut [Scratch],
) -> impl Iterator<Item = (u32, &'a mut [Option<Disc>], &'a mut Scratch)> + Send {
    let batches = (0..).step_by(BATCH).zip(discs.chunks_mut(BATCH)).zip(scratch);
    batches.map(|((first, discs), scratch)| (first, discs, scratch))
}

/// Runs a pass over every index, with its disc if it has one, and its own item of `parts`.
fn each_member<'a, 'w, T: Send + 'a>(
    states: &mut [AgentState],
    discs: &mut [Option<Disc>],
    scratch: &mut [Scratch],
    parts: impl Iterator<Item = &'a mut [T]> + Send,
    (step, reads_paths): (&Step<'w>, bool),
    pass: impl Fn(Option<&mut Member<'_, 'w>>, &mut T) + Send + Sync,
) {
    let batches = batches(discs, scratch).zip(states.chunks_mut(BATCH)).zip(parts);
    parallel::for_each_of(batches, |(((first, discs, scratch), states), parts)| {
        for (at, (disc, part)) in discs.iter_mut().zip(parts).enumerate() {
            let index = first + at as u32;
            if reads_paths {
                let is_due = step.is_turn_of(index + LOOK_AHEAD as u32);
                states.get(at + LOOK_AHEAD).inspect(|agent| {
                    if is_due { agent.prefetch() } else { prefetch(&agent.motion) }
                });
                states
                    .get(at + LOOK_AHEAD / 2)
                    .filter(|_| step.is_turn_of(index + LOOK_AHEAD as u32 / 2))
                    .inspect(|agent| agent.path.prefetch());
            }
            let (agent, output) = (&mut states[at], &mut scratch.output);
            pass(
                disc.as_mut().map(|disc| Member { index, disc, agent, step, output }).as_mut(),
                part,
            );
        }
    });
}
