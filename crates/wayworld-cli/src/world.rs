//! The `WORLD` argument: a pack in a folder or at a URL, or a level that is baked as needed.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use clap::Args;
use wayworld::bake::{BakeSettings, BodyId};
use wayworld::pack::Pack;
use wayworld::search::Profile;
use wayworld::store::{Folder, Http};
use wayworld::terrain::{Area, Terrain};
use wayworld::{Navigator, NavigatorSettings, Result};

use crate::areas;
use crate::console::Console;
use crate::files::inputs;
use crate::files::output::folder_of;
use crate::level::Level;
use crate::options::{BakeFlags, Options};

#[derive(Args)]
pub(crate) struct WorldArguments {
    /// A baked world's folder or URL, or a level to bake for this command
    world: PathBuf,
    #[command(flatten)]
    flags: BakeFlags,
}

impl WorldArguments {
    /// Reads the option files, but not yet the world.
    pub(crate) fn resolve(&self) -> Result<WorldName> {
        Ok(WorldName { name: self.world.clone(), options: self.flags.resolve()? })
    }

    pub(crate) fn open(&self, console: Console) -> Result<BakedWorld> {
        self.resolve()?.open(console)
    }
}

/// A world that has not been opened yet.
pub(crate) struct WorldName {
    pub(crate) name: PathBuf,
    pub(crate) options: Options,
}

impl WorldName {
    /// Every file that the world and its options come from.
    pub(crate) fn inputs(&self) -> Vec<PathBuf> {
        let own =
            pack_folder(&self.name).map_or_else(|| inputs::of_level(&self.name), inputs::of_pack);
        [own, self.options.files()].concat()
    }

    /// Opens a pack, reading only its manifest, or else bakes the whole level.
    pub(crate) fn open(&self, console: Console) -> Result<BakedWorld> {
        match self.open_pack()? {
            Some(pack) => self.with_body(pack),
            None => self.bake(&Level::open(&self.name, &self.options)?, console),
        }
    }

    /// As `open`, but through [`Level::preview`]. Also returns the coarse cell that it chose, if
    /// any.
    pub(crate) fn preview(&self, console: Console) -> Result<(BakedWorld, Option<f64>)> {
        if let Some(pack) = self.open_pack()? {
            return Ok((self.with_body(pack)?, None));
        }
        let (level, coarse_cell) = Level::preview(&self.name, &self.options)?;
        Ok((self.bake(&level, console)?, coarse_cell))
    }

    /// Opens the world without baking it, for commands that need only voxels or a few regions.
    pub(crate) fn open_lazily(&self) -> Result<LazyWorld> {
        let pack = self.open_pack()?;
        let Level { terrain, settings } = match &pack {
            Some(pack) => {
                Level { terrain: Arc::new(pack.clone()), settings: pack.settings().clone() }
            }
            None => Level::open(&self.name, &self.options)?,
        };
        Ok(LazyWorld { body: self.options.body_in(&settings)?, terrain, settings, pack })
    }

    /// Opens the pack, or returns `None` if the name is that of an unbaked level.
    pub(crate) fn open_pack(&self) -> Result<Option<Pack>> {
        let pack = match (as_url(&self.name), pack_folder(&self.name)) {
            (Some(url), _) => Pack::open(Http::new(url)?)?,
            (None, Some(folder)) => Pack::open(Folder::new(folder))?,
            (None, None) => return Ok(None),
        };
        self.options.check_against(&pack).map(|()| Some(pack))
    }

    fn bake(&self, level: &Level, console: Console) -> Result<BakedWorld> {
        let pack = level.bake_temporary(console);
        self.with_body(pack.map_err(|error| error.within(self.name.display()))?)
    }

    fn with_body(&self, pack: Pack) -> Result<BakedWorld> {
        Ok(BakedWorld { body: self.options.body_in(pack.settings())?, pack })
    }
}

pub(crate) struct BakedWorld {
    pub(crate) pack: Pack,
    /// The body that routes are for.
    pub(crate) body: BodyId,
}

impl BakedWorld {
    /// A navigator with nothing loaded, whose default walker has the chosen body.
    pub(crate) fn navigator(&self) -> Result<Navigator> {
        Navigator::open(self.pack.clone(), &navigator_settings(self.body))
    }
}

/// A pack, or a level whose regions are baked only when they are loaded.
pub(crate) struct LazyWorld {
    pub(crate) terrain: Arc<dyn Terrain>,
    pub(crate) settings: BakeSettings,
    /// `None` for a level.
    pub(crate) pack: Option<Pack>,
    body: BodyId,
}

impl LazyWorld {
    /// A navigator with nothing loaded, whose default walker has the chosen body.
    pub(crate) fn navigator(&self) -> Result<Navigator> {
        let settings = navigator_settings(self.body);
        if let Some(pack) = &self.pack {
            return Navigator::open(pack.clone(), &settings);
        }
        Level { terrain: Arc::clone(&self.terrain), settings: self.settings.clone() }
            .check_size()?;
        Navigator::generate(Arc::clone(&self.terrain), &self.settings, &settings)
    }

    /// The smallest area that holds every voxel. A pack knows it; a level is read for it.
    pub(crate) fn filled_bounds(&self) -> Result<Option<Area>> {
        match &self.pack {
            Some(pack) => Ok(areas::bounds(pack)),
            None => areas::filled_bounds(&*self.terrain),
        }
    }
}

fn navigator_settings(body: BodyId) -> NavigatorSettings {
    NavigatorSettings::default().with_profile(Profile::new(body))
}

pub(crate) fn as_url(name: &Path) -> Option<&str> {
    name.to_str().filter(|name| name.contains("://"))
}

/// The folder of the pack that a name stands for. A folder that is neither a pack nor a level
/// counts as a pack, so that the error names its missing manifest.
fn pack_folder(name: &Path) -> Option<&Path> {
    if name.ends_with("manifest.json") {
        return Some(folder_of(name));
    }
    let is_pack = name.is_dir()
        && (name.join("manifest.json").exists() || !wayworld_import::is_level_folder(name));
    is_pack.then_some(name)
}
