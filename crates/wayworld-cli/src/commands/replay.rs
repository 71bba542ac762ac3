//! `wayworld replay`.

use std::path::PathBuf;

use clap::Args;
use wayworld::world::{Recording, Replayed, WorldBuilder};
use wayworld::{Result, World};

use crate::console::{Console, Report, counted};
use crate::error::invalid;
use crate::origin::{LevelOrigin, LevelSource};

const EXAMPLES: &str = "\
Examples:
  wayworld run siege.toml --record siege.wrec
  wayworld replay siege.wrec --threads 1

A recording names its level by a path from its own folder, so move the two together.

The exit code is 1 if a tick's hash is not the recorded one. With --json, `differs_at` is the first
such tick, and `release` names the release that made the recording, if that is not this one.";

/// Play a recording, and name the first tick whose hash differs
#[derive(Args)]
#[command(after_help = EXAMPLES)]
pub(crate) struct ReplayCommand {
    /// A recording made by `run`, by `demo` or by a game
    recording: PathBuf,
    /// The world that it was made on [default: the one that it names]
    #[arg(long, value_name = "WORLD")]
    world: Option<PathBuf>,
}

impl ReplayCommand {
    pub(crate) fn run(&self, console: Console) -> Result<Report> {
        let (recording, name) = (Recording::read(&self.recording)?, self.recording.display());
        let named = LevelOrigin::from_label(recording.label(), &self.recording);
        let origin = match (named, self.world.clone().map(LevelSource::World)) {
            (Some(named), Some(source)) => LevelOrigin { source, ..named },
            (Some(named), None) => named,
            (None, Some(source)) => LevelOrigin::new(source),
            (None, None) => {
                return Err(invalid(format!("{name}: it names no world; give one with --world")));
            }
        };
        let (release, bar) = (
            recording.other_release().map(str::to_owned),
            console.progress("Playing", recording.ticks()),
        );
        let pack = origin
            .options()
            .and_then(|options| origin.open(options.allowing_ignored(), console))
            .map_err(|error| error.within(format_args!("the world of {name}")))?;
        // The level's file may have been renamed. Its hash still shows whether it is the right one.
        let builder =
            origin.level_id.into_iter().fold(World::builder(pack), WorldBuilder::with_level_id);
        let mut replay = builder.replay(recording).map_err(|error| error.within(&name))?;
        let mut played = 0_u64;
        let recorded = loop {
            match replay.tick().map_err(|error| error.within(&name))? {
                Replayed::Same => bar.inc(1),
                Replayed::Differs(recorded) => break Some(recorded),
                _ => break None,
            }
            played += 1;
        };
        let (tick, hash) =
            (replay.world().ticks(), format!("{:016x}", replay.world().state_hash()));
        let mut report = Report::default()
            .negative_if(recorded.is_some())
            .key("ticks", tick)
            .key("hash", hash.clone());
        report = match recorded {
            None => report.row(
                "Played",
                format_args!("{}, each with the recorded hash", counted(played, "tick")),
            ),
            Some(recorded) => report
                .row(
                    "Differs",
                    format_args!("at tick {tick}, whose recorded hash is {recorded:016x}"),
                )
                .key("differs_at", tick),
        };
        if let Some(release) = release {
            let note =
                format!("it was made by Wayworld {release:?}; hashes hold only within one release");
            report = report.row("Note", note).key("release", release);
        }
        Ok(report.row("Hash", hash))
    }
}
