//! Reads a pack's manifest or a level file.

use std::sync::Arc;

use bevy_app::App;
use bevy_asset::io::Reader;
use bevy_asset::{Asset, AssetLoader, AssetPath, AssetServer, LoadContext};
use bevy_reflect::TypePath;
use serde::{Deserialize, Serialize};
use wayworld::bake::BakeSettings;
use wayworld::pack::Pack;
use wayworld::terrain::Terrain;
use wayworld::world::WorldBuilder;
use wayworld::{Error, Result, World};

use super::store::{AssetStore, MANIFEST};

/// A pack, by the path of its `manifest.json`, or with the `import` feature a level file. A pack's
/// other files are read from the same asset source as they are needed.
///
/// For level files, also depend on `wayworld-import`, whose features choose the formats. The files
/// that a level names, such as a `.gltf`'s buffers, are read from the assets folder on disk and are
/// not watched. A pack can't be an asset on the web, nor a Minecraft world anywhere.
#[derive(Asset, TypePath, Clone)]
pub struct LevelAsset(pub(super) Arc<Source>);

pub(super) enum Source {
    Packed(Pack),
    Unpacked(Arc<dyn Terrain>),
}

impl LevelAsset {
    /// Starts to set up a world of this level. A pack ignores `bake`, since it has its own
    /// settings.
    pub fn builder(&self, bake: &BakeSettings) -> WorldBuilder {
        match &*self.0 {
            Source::Packed(pack) => World::builder(pack.clone()),
            Source::Unpacked(level) => World::builder_for(Arc::clone(level), bake),
        }
    }
}

/// How a [`LevelAsset`] is read. Set it in code, with `LoadBuilder::with_settings`.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[non_exhaustive]
pub struct LevelLoaderSettings {
    /// A level file's scale, rules and so on.
    #[cfg(feature = "import")]
    #[serde(skip)]
    pub import: wayworld_import::ImportOptions,
}

/// It claims no extension, which leaves `.glb` and `.png` to Bevy's own loaders. A load picks it by
/// the asset's type.
#[derive(TypePath)]
pub(super) struct LevelLoader {
    server: AssetServer,
    /// The default source's folder, in which the importers find the files that a level names.
    #[cfg(feature = "import")]
    folder: std::path::PathBuf,
}

impl LevelLoader {
    pub(super) fn new(app: &App) -> Self {
        Self {
            server: app.world().resource::<AssetServer>().clone(),
            #[cfg(feature = "import")]
            folder: asset_folder(app),
        }
    }

    #[cfg(feature = "import")]
    fn import(
        &self,
        bytes: &[u8],
        path: &AssetPath,
        settings: &LevelLoaderSettings,
    ) -> Result<Arc<dyn Terrain>> {
        wayworld_import::parse(bytes, self.folder.join(path.path()), &settings.import)
    }

    #[cfg(not(feature = "import"))]
    fn import(&self, _: &[u8], _: &AssetPath, _: &LevelLoaderSettings) -> Result<Arc<dyn Terrain>> {
        let cause = "it is no pack's manifest.json, and level files need the `import` feature";
        Err(Error::new(wayworld::ErrorKind::Invalid, cause))
    }
}

#[cfg(feature = "import")]
fn asset_folder(app: &App) -> std::path::PathBuf {
    let plugins = app.get_added_plugins::<bevy_asset::AssetPlugin>();
    let folder = std::path::PathBuf::from_iter(plugins.first().map(|plugin| &plugin.file_path));
    #[cfg(not(target_arch = "wasm32"))]
    let folder = bevy_asset::io::file::FileAssetReader::get_base_path().join(folder);
    folder
}

impl AssetLoader for LevelLoader {
    type Asset = LevelAsset;
    type Settings = LevelLoaderSettings;
    type Error = Error;

    async fn load(
        &self,
        reader: &mut dyn Reader,
        settings: &LevelLoaderSettings,
        context: &mut LoadContext<'_>,
    ) -> Result<LevelAsset> {
        let (mut bytes, path) = (Vec::new(), context.path().clone());
        reader.read_to_end(&mut bytes).await?;
        let source = match path.path().ends_with(MANIFEST) {
            true => Source::Packed(Pack::open(AssetStore::new(self.server.clone(), path, bytes)?)?),
            false => Source::Unpacked(self.import(&bytes, &path, settings)?),
        };
        Ok(LevelAsset(Arc::new(source)))
    }
}
