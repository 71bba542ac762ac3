//! Where the level of a played world comes from, in the form that a recording's label holds.
//!
//! Paths in a label are relative to the recording's folder, so that the two can move together.
//! Release 0.1 wrote absolute ones, which are used as they are.

use std::path::{Path, PathBuf};

use clap::Parser;
use serde::{Deserialize, Serialize};
use wayworld::pack::Pack;
use wayworld::terrain::Terrain;
use wayworld::{Error, Result};

use crate::console::Console;
use crate::error::invalid;
use crate::files::output::{destination, folder_of, is_stream};
use crate::level::{Level, generator_recipe};
use crate::options::{BakeFlags, Options};
use crate::world::{WorldName, as_url};

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum LevelSource {
    /// As the `WORLD` argument.
    World(PathBuf),
    /// The rows of a text map.
    Map(String),
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct LevelOrigin {
    pub(crate) source: LevelSource,
    /// Bake options as on the command line, apart from `config`.
    pub(crate) flags: Vec<String>,
    /// A file of bake options.
    pub(crate) config: Option<PathBuf>,
    /// The id for an inline map, which has no file name. In a label, the level's id when recorded.
    pub(crate) level_id: Option<String>,
}

#[derive(Parser)]
#[command(no_binary_name = true, disable_help_flag = true)]
struct FlagsLine {
    #[command(flatten)]
    flags: BakeFlags,
}

impl LevelOrigin {
    pub(crate) fn new(source: LevelSource) -> Self {
        Self { source, flags: Vec::new(), config: None, level_id: None }
    }

    /// The label for a recording of `pack` that will be written to `recording`.
    pub(crate) fn label(&self, pack: &Pack, recording: &Path) -> Result<String> {
        let mut origin = Self { level_id: pack.info().id().map(String::from), ..self.clone() };
        for path in origin.paths() {
            *path = relative_to_recording(path, recording)?;
        }
        serde_json::to_string(&origin).map_err(|error| invalid(error.to_string()))
    }

    /// Parses a recording's label. Returns `None` if a game wrote it, and not this command.
    pub(crate) fn from_label(label: &str, recording: &Path) -> Option<Self> {
        let mut origin: Self = serde_json::from_str(label).ok()?;
        let folder = recording_folder(recording);
        origin.paths().for_each(|path| *path = folder.join(&*path));
        Some(origin)
    }

    /// Parses the flags and reads the option file.
    pub(crate) fn options(&self) -> Result<Options> {
        let flags = self.flags.iter().map(PathBuf::from);
        let config = self.config.iter().flat_map(|path| ["--config".into(), path.clone()]);
        let line = FlagsLine::try_parse_from(flags.chain(config)).map_err(|error| {
            let text = error.to_string();
            invalid(text.trim_start_matches("error: ").lines().next().unwrap_or_default())
        })?;
        line.flags.resolve()
    }

    /// Every file that the level and its options come from.
    pub(crate) fn inputs(&self, options: &Options) -> Vec<PathBuf> {
        match &self.source {
            LevelSource::World(name) => {
                WorldName { name: name.clone(), options: options.clone() }.inputs()
            }
            LevelSource::Map(_) => options.files(),
        }
    }

    pub(crate) fn open(&self, options: Options, console: Console) -> Result<Pack> {
        match &self.source {
            LevelSource::World(name) => {
                Ok(WorldName { name: name.clone(), options }.open(console)?.pack)
            }
            LevelSource::Map(rows) => {
                Level::from_rows(rows, self.level_id.as_deref(), &options)?.bake_temporary(console)
            }
        }
    }

    fn paths(&mut self) -> impl Iterator<Item = &mut PathBuf> {
        let world = match &mut self.source {
            LevelSource::World(name) if is_path(name) => Some(name),
            _ => None,
        };
        world.into_iter().chain(&mut self.config)
    }
}

/// Whether a world's name is that of a file or folder.
pub(crate) fn is_path(name: &Path) -> bool {
    as_url(name).is_none() && generator_recipe(name).is_none()
}

/// The folder that a label's paths are relative to. For a pipe, that is the working folder.
fn recording_folder(recording: &Path) -> PathBuf {
    if is_stream(recording) { ".".into() } else { folder_of(&destination(recording)).into() }
}

fn relative_to_recording(path: &Path, recording: &Path) -> Result<PathBuf> {
    let canonical =
        |path: &Path| path.canonicalize().map_err(|e| Error::from(e).within(path.display()));
    let folder = canonical(&recording_folder(recording))?;
    let (absolute, target) = (std::path::absolute(path)?, canonical(path)?);
    // A symbolic link to shared assets moves with the recording, but its target does not. So links
    // are resolved only where that gives a shorter path.
    let mut spellings = vec![absolute.clone()];
    for ancestor in Vec::from_iter(absolute.ancestors().skip(1)).into_iter().rev() {
        let rest = absolute.strip_prefix(ancestor).unwrap_or(&absolute);
        spellings.push(canonical(ancestor)?.join(rest));
    }
    let relative = spellings
        .iter()
        .filter_map(|spelling| pathdiff::diff_paths(spelling, &folder))
        .filter(|relative| folder.join(relative).canonicalize().is_ok_and(|found| found == target))
        .min_by_key(|relative| relative.components().count());
    // There is no relative path to another drive.
    let Some(relative) = relative.filter(|path| path.is_relative()) else { return Ok(absolute) };
    // Forward slashes work on every system. The `./` keeps a name from being read as `generated:`.
    let parts = Vec::from_iter(relative.iter().map(|part| part.to_string_lossy()));
    Ok(format!("./{}", parts.join("/")).into())
}
