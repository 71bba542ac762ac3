//! Where a played world's level comes from, in a form that a recording can hold.

use std::path::PathBuf;
use std::sync::Arc;

use clap::Parser;
use serde::{Deserialize, Serialize};
use wayworld::Result;
use wayworld::pack::Pack;
use wayworld::store::MemoryStore;

use crate::console::Console;
use crate::invalid;
use crate::level::Level;
use crate::options::BakeFlags;
use crate::world::WorldArguments;

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Source {
    /// As the `WORLD` argument.
    World(PathBuf),
    /// The rows of a text map.
    Map(String),
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Origin {
    pub(crate) source: Source,
    /// Bake options, as on the command line.
    pub(crate) flags: Vec<String>,
}

#[derive(Parser)]
#[command(no_binary_name = true, disable_help_flag = true)]
struct WorldLine {
    #[command(flatten)]
    world: WorldArguments,
}

#[derive(Parser)]
#[command(no_binary_name = true, disable_help_flag = true)]
struct FlagsLine {
    #[command(flatten)]
    flags: BakeFlags,
}

impl Origin {
    pub(crate) fn label(&self) -> Result<String> {
        serde_json::to_string(self).map_err(|error| invalid(error.to_string()))
    }

    pub(crate) fn from_label(label: &str) -> Option<Self> {
        serde_json::from_str(label).ok()
    }

    pub(crate) fn open(&self, console: Console) -> Result<Pack> {
        let refuse = |error: clap::Error| {
            let text = error.to_string();
            invalid(text.trim_start_matches("error: ").lines().next().unwrap_or_default())
        };
        let flags = self.flags.iter().map(std::ffi::OsString::from);
        match &self.source {
            Source::World(name) => {
                let line = WorldLine::try_parse_from(flags.chain(["--".into(), name.into()]));
                Ok(line.map_err(refuse)?.world.open(console)?.pack)
            }
            Source::Map(rows) => {
                let options = FlagsLine::try_parse_from(flags).map_err(refuse)?.flags.resolve()?;
                let rows = Vec::from_iter(rows.lines().map(str::trim)).join("\n");
                let terrain: Arc<dyn wayworld::terrain::Terrain> =
                    Arc::new(wayworld_import::text_map::parse(&rows)?);
                let (level, store) = (
                    Level { settings: options.settings(terrain.info())?, terrain },
                    MemoryStore::new(),
                );
                level.bake(console, |bake| bake.write(&store))?;
                Pack::open(store)
            }
        }
    }
}
