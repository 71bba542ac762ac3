//! `wayworld run`.

mod events;
mod file;
mod names;
mod playback;
mod setup;
mod trace;

use std::path::PathBuf;

use clap::{Args, value_parser};
use serde_json::json;
use wayworld::bake::BodyId;
use wayworld::crowd::{AgentId, CrowdSettings, Status};
use wayworld::pack::Pack;
use wayworld::stream::{InterestSettings, StreamSettings};
use wayworld::world::{Save, WorldBuilder};
use wayworld::{Error, Navigator, NavigatorSettings, Result, World};

use self::file::{MAX_TICKS, Scenario, ScenarioFile};
use self::names::{Names, PlaceFinder};
pub(super) use self::playback::tick;
use self::playback::{Playback, Played};
use self::setup::Setup;
use super::pick::{is_preset, open_recipe};
use crate::console::{Console, Report, counted};
use crate::error::invalid;
use crate::files::overwrite::Outputs;
use crate::files::recording::RecordingFile;
use crate::files::{inputs, output};
use crate::level::DEFAULT_SEED;
use crate::memory;

/// A world with more nodes than this is streamed instead of being loaded whole.
const MAX_NODES_LOADED: u64 = 20_000_000;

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
pub(crate) struct RunCommand {
    /// The scenario's TOML file
    scenario: PathBuf,
    /// Stop after this tick [default: the scenario's `ticks`]
    #[arg(long, value_name = "N", value_parser = value_parser!(u64).range(..=MAX_TICKS))]
    ticks: Option<u64>,
    /// Write a line of JSON for each tick, with every agent's node and position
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

impl RunCommand {
    pub(crate) fn run(&self, console: Console) -> Result<Report> {
        let (file, scenario) = ScenarioFile::read(&self.scenario)?;
        let last_tick = self.ticks.unwrap_or(*scenario.ticks.get_ref());
        if last_tick > MAX_TICKS {
            return Err(
                file.error(scenario.ticks.span(), format!("a run has at most {MAX_TICKS} ticks"))
            );
        }
        let (origin, span) = file.origin(&scenario)?;
        let blame_level = |error| file.blame(span.clone(), error);
        let options = origin.options().map_err(blame_level)?;
        self.check_outputs(|| {
            let props = recipe_path(&file, &scenario).map(|path| inputs::of_collections(&path));
            [origin.inputs(&options), props.unwrap_or_default(), vec![self.scenario.clone()]]
                .concat()
        })?;
        let pack = origin.open(options, console).map_err(blame_level)?;
        let mut builder = builder(&file, &scenario, &pack)?;
        let recording = self.record.as_deref().map(RecordingFile::create).transpose()?;
        if let Some(recording) = &recording {
            builder = recording.attach(builder, origin.label(&pack, recording.path())?);
        }
        let (places, names) = (PlaceFinder::new(&file, &pack)?, Names::default());
        let mut setup = Setup { file: &file, agents: &scenario.agents, places, names };
        let mut world = self.begin(builder, &mut setup, &scenario)?;
        let events = events::schedule(&mut setup, &world, &scenario.events)?;
        let Setup { names, .. } = setup;

        let playback = Playback { file: &file, events, last_tick, console };
        let played = match &self.trace {
            Some(path) => output::write(path, |trace| {
                playback.play(&mut world, |world| {
                    trace::write_line(trace, world, &pack, &names.all_agents)
                })
            })?,
            None => playback.play(&mut world, |_| Ok::<_, Error>(()))?,
        };
        let mut report = report(&world, &names, &played);
        if self.resume.is_some() {
            let adjusted = Vec::from_iter(world.adjustments().iter().map(ToString::to_string));
            report = report.list("Adjusted", &adjusted).key("adjusted", adjusted);
        }
        recording.map(RecordingFile::finish).transpose()?;
        if let Some(path) = &self.save {
            let save = world.save()?.with_note(json!(names).to_string());
            output::write(path, |file| Ok(file.write_all(&save.to_bytes()?)?))?;
        }
        Ok(report)
    }

    fn check_outputs(&self, inputs: impl FnOnce() -> Vec<PathBuf>) -> Result<()> {
        let (trace, record) =
            (("--trace", self.trace.as_deref()), ("--record", self.record.as_deref()));
        // Only `--save` may replace the save that is resumed.
        Outputs::new([trace, record]).check_inputs(|| Vec::from_iter(self.resume.clone()))?;
        Outputs::new([trace, record, ("--save", self.save.as_deref())]).check(inputs)
    }

    fn begin(
        &self,
        builder: WorldBuilder,
        setup: &mut Setup<'_>,
        scenario: &Scenario,
    ) -> Result<World> {
        let Some(path) = &self.resume else {
            let mut world =
                builder.build().map_err(|error| error.within(self.scenario.display()))?;
            return setup.set_up(&mut world, scenario).map(|()| world);
        };
        let save = Save::read(path)?;
        let world = builder.restore(&save).map_err(|error| error.within(path.display()))?;
        let names = serde_json::from_str::<Names>(save.note()).ok();
        let names = names.filter(|names| names.all_agents.len() == scenario.agents.len());
        setup.names = names
            .ok_or_else(|| invalid("it is not a save of this scenario").within(path.display()))?;
        Ok(world)
    }
}

/// The scenario's file of scatter layers, or its preset.
fn recipe_path(file: &ScenarioFile, scenario: &Scenario) -> Option<PathBuf> {
    let name = scenario.scatter.as_ref()?.get_ref();
    Some(if is_preset(name) { name.clone() } else { file.beside(name) })
}

fn builder(file: &ScenarioFile, scenario: &Scenario, pack: &Pack) -> Result<WorldBuilder> {
    // Lockstep makes a region arrive on the same tick in every run. Fixing the world's mark, which
    // is part of every handle, makes equal runs write identical saves and recordings.
    let streaming = StreamSettings::default().with_lockstep_commits(Some(1));
    let mut builder = World::builder(pack.clone())
        .with_mark(0)
        .with_navigator(NavigatorSettings::default().with_streaming(streaming))
        .with_crowd(CrowdSettings::default().with_swapping(scenario.swapping));
    if let Some((name, path)) = scenario.scatter.as_ref().zip(recipe_path(file, scenario)) {
        let (recipe, _) = open_recipe(&path).map_err(|error| file.blame(name.span(), error))?;
        builder = builder.with_scatter(recipe, scenario.seed.unwrap_or(DEFAULT_SEED));
    }
    Ok(match scenario.memory {
        Some(mebibytes) => builder.with_interest(
            InterestSettings::server().with_budget_bytes(u64::from(mebibytes) << 20),
        ),
        None if pack.node_count(BodyId::default()) > MAX_NODES_LOADED => builder,
        None => {
            let navigator = Navigator::open(pack.clone(), &NavigatorSettings::default())?;
            let task = "without a `memory` key, loading the whole world";
            memory::require(memory::bytes_to_load(&navigator, navigator.regions()), task)
                .map_err(|error| error.within(file.path.display()))?;
            builder.with_all_loaded()
        }
    })
}

fn report(world: &World, names: &Names, played: &Played) -> Report {
    let (stats, hash) = (world.crowd().stats(), format!("{:016x}", world.state_hash()));
    let stuck = world.crowd().agents().filter_map(|agent| match agent.status() {
        Status::Stuck(reason) => Some((agent.id(), reason)),
        _ => None,
    });
    let describe = |(id, reason): (AgentId, _)| {
        let (agent, (reason, message)) = (id.index(), names.explain(reason));
        let entry = json!({ "agent": agent, "reason": reason, "message": message });
        (format!("agent {agent}: {message}"), entry)
    };
    let (stuck_rows, stuck): (Vec<_>, Vec<_>) = stuck.map(describe).unzip();
    let report = Report::default()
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
    let health = |(name, &id): (&String, _)| {
        let character = world.characters().get(id).ok()?;
        Some((name.clone(), json!(character.vital(wayworld::character::Vital::Health).current())))
    };
    let (mean, worst) = (played.mean_tick, played.worst_tick);
    let warnings = Vec::from_iter(played.warnings.iter().cloned());
    report
        .list("Stuck", &stuck_rows)
        .list("Warning", &warnings)
        .row("Tick", format_args!("{mean:.2?} on average, {worst:.2?} at worst"))
        .row("Hash", &hash)
        .key("mean_tick_ms", mean.as_secs_f64() * 1e3)
        .key("worst_tick_ms", worst.as_secs_f64() * 1e3)
        .key("ticks", world.ticks())
        .key("agents", stats.agents)
        .key("arrivals", stats.arrivals)
        .key("hash", hash)
        .key("searches", stats.searches)
        .key("stuck", stuck.len())
        .key("stuck_agents", stuck)
        .key("warnings", warnings)
        .key("health", serde_json::Map::from_iter(names.characters.iter().filter_map(health)))
}
