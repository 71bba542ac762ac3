//! The `WORLD` argument.

use std::path::{Path, PathBuf};

use clap::Args;
use wayworld::bake::BodyId;
use wayworld::pack::Pack;
use wayworld::search::Profile;
use wayworld::store::{Folder, Http, MemoryStore};
use wayworld::terrain::Area;
use wayworld::{Error, ErrorKind, Navigator, NavigatorSettings, Result};

use crate::console::Console;
use crate::level::{Level, areas, sides};
use crate::options::{BakeFlags, Options};

/// Lattice columns in a level that is baked in memory: as many as the largest map file has.
const MAX_COLUMNS_IN_MEMORY: f64 = 16_385.0 * 16_385.0;

#[derive(Args)]
pub(crate) struct WorldArguments {
    /// A baked world's folder or URL, or a level to bake in memory
    world: PathBuf,
    #[command(flatten)]
    flags: BakeFlags,
}

pub(crate) struct World {
    pub(crate) pack: Pack,
    /// The body that routes are for.
    pub(crate) body: BodyId,
    /// Warnings about how it was opened.
    pub(crate) notes: Vec<String>,
}

impl WorldArguments {
    /// Of a baked world, this reads only the manifest.
    pub(crate) fn open(&self, console: Console) -> Result<World> {
        self.open_with(console, |name, options| Ok((Level::open(name, options)?, None)))
    }

    /// The same through [`Level::preview`].
    pub(crate) fn preview(&self, console: Console) -> Result<World> {
        self.open_with(console, Level::preview)
    }

    pub(crate) fn is_url(&self) -> bool {
        as_url(&self.world).is_some()
    }

    fn open_with(
        &self,
        console: Console,
        read: impl FnOnce(&Path, &Options) -> Result<(Level, Option<f64>)>,
    ) -> Result<World> {
        let (name, options, mut notes) = (self.world.as_path(), self.flags.resolve()?, Vec::new());
        let pack = match open_baked(name)? {
            Some(pack) => options.check_against(&pack).map(|()| pack)?,
            None => {
                let (level, cell) = read(name, &options)?;
                notes.extend(
                    cell.map(|cell| format!("these figures are for a coarse cell of {cell}")),
                );
                bake_level(&level, console).map_err(|error| error.within(name.display()))?
            }
        };
        Ok(World { body: options.body_in(pack.settings())?, pack, notes })
    }
}

impl World {
    /// A navigator with nothing loaded, whose default walker has the chosen body.
    pub(crate) fn navigator(&self) -> Result<Navigator> {
        let settings = NavigatorSettings::default().with_profile(Profile::new(self.body));
        Navigator::open(self.pack.clone(), &settings)
    }
}

/// The voxel columns or tiles that hold all of a world, unless it is empty.
pub(crate) fn bounds(pack: &Pack) -> Option<Area> {
    areas(pack).into_iter().reduce(Area::union)
}

pub(crate) fn as_url(name: &Path) -> Option<&str> {
    name.to_str().filter(|name| name.contains("://"))
}

fn open_baked(name: &Path) -> Result<Option<Pack>> {
    if let Some(url) = as_url(name) {
        return Pack::open(Http::new(url)?).map(Some);
    }
    let folder = match name.ends_with("manifest.json") {
        true => name.parent(),
        false => Some(name).filter(|name| is_baked_folder(name)),
    };
    folder.map(|folder| Pack::open(Folder::new(folder))).transpose()
}

/// A folder that is neither a world nor a level counts, so that the error names its manifest.
fn is_baked_folder(name: &Path) -> bool {
    name.is_dir()
        && (name.join("manifest.json").exists() || !wayworld_import::is_level_folder(name))
}

fn bake_level(level: &Level, console: Console) -> Result<Pack> {
    let (info, areas) = (level.terrain.info(), areas(&*level.terrain));
    let cell = level.settings.grid_for(info)?.cell();
    let density = if info.is_tiled() { 1.0 } else { info.voxel_size() / cell };
    let columns =
        |&area: &Area| sides(area).map(|side| side as f64 * density).iter().product::<f64>();
    // Areas may overlap.
    let whole = areas.iter().copied().reduce(Area::union).map_or(0.0, |whole| columns(&whole));
    if areas.iter().map(columns).sum::<f64>().min(whole) > MAX_COLUMNS_IN_MEMORY {
        let advice = "over 16,385² cells is too large to bake in memory; use `wayworld bake`";
        return Err(Error::new(ErrorKind::Limit, advice));
    }
    let store = MemoryStore::new();
    level.bake(console, |bake| bake.write(&store))?;
    Pack::open(store)
}
