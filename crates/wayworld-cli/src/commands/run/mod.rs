//! `wayworld run`.

mod cues;
mod file;
mod names;
mod setup;
mod trace;

use std::path::PathBuf;

use clap::{Args, value_parser};
use serde_json::json;
use wayworld::bake::BodyId;
use wayworld::crowd::{CrowdSettings, Status};
use wayworld::pack::Pack;
use wayworld::stream::{InterestSettings, StreamEvent, StreamSettings};
use wayworld::world::{Event, Save, WorldBuilder};
use wayworld::{NavigatorSettings, Result, World};

use self::file::{File, MAX_TICKS, Scenario};
use self::names::{Atlas, Names};
use self::setup::Stage;
use self::trace::Trace;
use super::pick::{is_preset, open_recipe};
use crate::console::{Console, Report, counted};
use crate::invalid;
use crate::level::DEFAULT_SEED;

/// A world with more nodes than this is streamed.
const MAX_NODES_LOADED: u64 = 20_000_000;
/// Stuck agents that the report names.
const NAMED: usize = 5;

const EXAMPLES: &str = "\
Examples:
  wayworld run siege.toml --trace siege.jsonl
  wayworld run siege.toml --ticks 200 --save half.wsav
  wayworld run siege.toml --resume half.wsav --json

A small scenario:
  world = \"castle.vox\"
  ticks = 400
  [[agents]]
  from = [3, 4]
  to = [90, 71]";

/// Play a scenario of agents, doors and events, without a window
#[derive(Args)]
#[command(after_help = EXAMPLES)]
pub(crate) struct Run {
    /// The scenario's TOML file
    scenario: PathBuf,
    /// Stop after this tick [default: the scenario's `ticks`]
    #[arg(long, value_name = "N", value_parser = value_parser!(u64).range(..=MAX_TICKS))]
    ticks: Option<u64>,
    /// Write a line of JSON for each tick, with every agent's node
    #[arg(long, value_name = "FILE")]
    trace: Option<PathBuf>,
    /// Write a recording for `replay`
    #[arg(long, value_name = "FILE")]
    record: Option<PathBuf>,
    /// Save the world after the last tick
    #[arg(long, value_name = "FILE")]
    save: Option<PathBuf>,
    /// Go on from a save of this scenario
    #[arg(long, value_name = "FILE")]
    resume: Option<PathBuf>,
}

impl Run {
    pub(crate) fn run(&self, console: Console) -> Result<Report> {
        let (file, scenario) = File::read(&self.scenario)?;
        let last = self.ticks.unwrap_or(*scenario.ticks.get_ref());
        if last > MAX_TICKS {
            return Err(
                file.error(scenario.ticks.span(), format!("a run has at most {MAX_TICKS} ticks"))
            );
        }
        let (origin, span) = file.origin(&scenario)?;
        let pack = origin.open(console).map_err(|error| file.blame(span, error))?;
        let mut builder = builder(&file, &scenario, &pack)?;
        if self.record.is_some() {
            builder = builder.with_recording(origin.label()?);
        }
        let mut stage =
            Stage { file: &file, atlas: Atlas::new(&file, &pack)?, names: Names::default() };
        let mut world = self.begin(builder, &mut stage, &scenario)?;
        let cues = stage.cues(&world, &scenario.events)?;
        let (Stage { names, .. }, first) = (stage, world.ticks());

        let mut cues = cues.into_iter().skip_while(|cue| cue.tick <= first).peekable();
        let mut trace = self.trace.as_deref().map(Trace::create).transpose()?;
        let bar = console.progress("Playing", last.saturating_sub(first));
        loop {
            trace.iter_mut().try_for_each(|trace| trace.add(&world, &pack, &names.all_agents))?;
            if world.ticks() >= last {
                break;
            }
            while let Some(cue) = cues.next_if(|cue| cue.tick == world.ticks() + 1) {
                cue.deed.carry_out(&mut world).map_err(|error| file.blame(cue.span, error))?;
            }
            tick(&mut world)?;
            bar.inc(1);
        }
        trace.map(Trace::finish).transpose()?;
        let report = report(&world, &names);
        self.record
            .iter()
            .zip(world.recording())
            .try_for_each(|(path, recording)| recording.write(path))?;
        if let Some(path) = &self.save {
            world.save()?.with_note(json!(names).to_string()).write(path)?;
        }
        Ok(report)
    }

    fn begin(
        &self,
        builder: WorldBuilder,
        stage: &mut Stage<'_>,
        scenario: &Scenario,
    ) -> Result<World> {
        let Some(path) = &self.resume else {
            let mut world =
                builder.build().map_err(|error| error.within(self.scenario.display()))?;
            return stage.set_up(&mut world, scenario).map(|()| world);
        };
        let save = Save::read(path)?;
        let world = builder.restore(&save).map_err(|error| error.within(path.display()))?;
        let names = serde_json::from_str::<Names>(save.note()).ok();
        let names = names.filter(|names| names.all_agents.len() == scenario.agents.len());
        stage.names = names
            .ok_or_else(|| invalid("it is not a save of this scenario").within(path.display()))?;
        Ok(world)
    }
}

/// Ticks a world whose loads must not fail.
pub(crate) fn tick(world: &mut World) -> Result<()> {
    world.tick();
    world.events().iter().try_for_each(|event| match event {
        Event::Failed(error)
        | Event::Region(StreamEvent::LoadFailed { error, retry_in: None, .. }) => {
            Err(error.clone())
        }
        _ => Ok(()),
    })
}

fn builder(file: &File, scenario: &Scenario, pack: &Pack) -> Result<WorldBuilder> {
    // In lockstep, a region arrives on the same tick in every run. With no mark, the
    // files of equal runs are equal.
    let streaming = StreamSettings::default().with_lockstep_commits(Some(1));
    let mut builder = World::builder(pack.clone())
        .with_mark(0)
        .with_navigator(NavigatorSettings::default().with_streaming(streaming))
        .with_crowd(CrowdSettings::default().with_swapping(scenario.swapping));
    if let Some(name) = &scenario.scatter {
        let path = name.get_ref();
        let path = if is_preset(path) { path.clone() } else { file.beside(path)? };
        let (recipe, _) = open_recipe(&path).map_err(|error| file.blame(name.span(), error))?;
        builder = builder.with_scatter(recipe, scenario.seed.unwrap_or(DEFAULT_SEED));
    }
    Ok(match scenario.memory {
        Some(mebibytes) => builder.with_interest(
            InterestSettings::server().with_budget_bytes(u64::from(mebibytes) << 20),
        ),
        None if pack.node_count(BodyId::default()) > MAX_NODES_LOADED => builder,
        None => builder.with_all_loaded(),
    })
}

fn report(world: &World, names: &Names) -> Report {
    let (stats, hash) = (world.crowd().stats(), format!("{:016x}", world.state_hash()));
    let stuck = world.crowd().agents().filter_map(|agent| match agent.status() {
        Status::Stuck(reason) => Some((agent.id(), reason)),
        _ => None,
    });
    let stuck = Vec::from_iter(stuck.map(|(id, reason)| (id.index(), names.explain(reason))));
    let mut report = Report::default()
        .row(
            "Played",
            format_args!(
                "{} with {}",
                counted(world.ticks(), "tick"),
                counted(stats.agents, "agent")
            ),
        )
        .row(
            "Agents",
            format_args!(
                "{}; {} still walking, {} stuck",
                counted(stats.arrivals, "arrival"),
                stats.walking,
                stats.stuck
            ),
        );
    for (index, (_, message)) in stuck.iter().take(NAMED) {
        report = report.row("Stuck", format_args!("agent {index}: {message}"));
    }
    let entry = |(agent, (reason, message)): &(usize, (&str, String))| json!({ "agent": agent, "reason": reason, "message": message });
    let health = |(name, &id): (&String, _)| {
        let character = world.characters().get(id).ok()?;
        Some((name.clone(), json!(character.vital(wayworld::character::Vital::Health).current())))
    };
    report
        .row("Hash", &hash)
        .key("ticks", world.ticks())
        .key("agents", stats.agents)
        .key("arrivals", stats.arrivals)
        .key("hash", hash)
        .key("searches", stats.searches)
        .key("stuck", stuck.len())
        .key("stuck_agents", Vec::from_iter(stuck.iter().map(entry)))
        .key("health", serde_json::Map::from_iter(names.characters.iter().filter_map(health)))
}
