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
    body: BodyId,
}

impl WorldArguments {
    /// Of a baked world, this reads only the manifest.
    pub(crate) fn open(&self, console: Console) -> Result<World> {
        let (name, options) = (self.world.as_path(), self.flags.resolve()?);
        let pack = match open_baked(name)? {
            Some(pack) => options.check_against(&pack).map(|()| pack)?,
            None => bake_in_memory(name, &options, console)?,
        };
        Ok(World { body: options.body_in(pack.settings())?, pack })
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

fn bake_in_memory(name: &Path, options: &Options, console: Console) -> Result<Pack> {
    let level = Level::open(name, options)?;
    let bake = || {
        let info = level.terrain.info();
        let cell = level.settings.grid_for(info)?.cell();
        let density = if info.is_tiled() { 1.0 } else { info.voxel_size() / cell };
        let columns = |area| sides(area).map(|side| side as f64 * density).iter().product::<f64>();
        if areas(&*level.terrain).into_iter().map(columns).sum::<f64>() > MAX_COLUMNS_IN_MEMORY {
            let advice = "over 16,385² cells is too large to bake in memory; use `wayworld bake`";
            return Err(Error::new(ErrorKind::Limit, advice));
        }
        let store = MemoryStore::new();
        level.bake(console, |bake| bake.write(&store))?;
        Pack::open(store)
    };
    bake().map_err(|error| error.within(name.display()))
}
