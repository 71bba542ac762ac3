//! Bakes the level that is shown, and notices when its files change.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::SystemTime;

use wayworld::Result;
use wayworld::bake::{BakeSettings, Body};
use wayworld::pack::Pack;
use wayworld::terrain::Terrain;
use wayworld_import::tiled::pictures;
use wayworld_viewer::{BodyEdit, TileArt};

use crate::console::Console;
use crate::files::inputs::extension;
use crate::level::Level;
use crate::world::{BakedWorld, WorldArguments, WorldName};

pub(super) enum Source<'a> {
    /// A level that is made in code.
    Made(Level),
    Named(&'a WorldArguments),
}

pub(super) struct Baked {
    pub(super) world: BakedWorld,
    pub(super) tile_art: Option<Arc<TileArt>>,
    /// Why a Tiled map's tile images could not be read.
    pub(super) warning: Option<String>,
}

impl Source<'_> {
    /// Bakes with the page's `edits` applied to the bodies. `files` is refreshed first, so that a
    /// change during the bake triggers another.
    pub(super) fn bake(
        &self,
        edits: &[BodyEdit],
        files: &mut Files,
        console: Console,
    ) -> Result<Baked> {
        let plain = |world| Baked { world, tile_art: None, warning: None };
        let bake_again = |terrain: Arc<dyn Terrain>, settings: &BakeSettings| {
            let edit = |own: &Body| {
                edits.iter().find(|it| it.is_of(own)).map_or(own.clone(), |it| it.apply(own))
            };
            let settings = settings.clone().with_bodies(settings.bodies().iter().map(edit));
            Level { terrain, settings }.bake_temporary(console)
        };
        let arguments = match self {
            Self::Made(Level { terrain, settings }) => {
                let pack = bake_again(Arc::clone(terrain), settings)?;
                return Ok(plain(BakedWorld { pack, body: Default::default() }));
            }
            Self::Named(arguments) => arguments,
        };
        *files = files.now();
        let name = arguments.resolve()?;
        files.add(&name);
        if let Some(mut pack) = name.open_pack()? {
            if !edits.is_empty() {
                pack = bake_again(Arc::new(pack.clone()), pack.settings())?;
            }
            return Ok(plain(BakedWorld { body: name.options.body_in(pack.settings())?, pack }));
        }
        let options =
            edits.iter().fold(name.options, |all, edit| all.with_edit(&edit.body, &edit.fields));
        let name = WorldName { options, ..name };
        let world = name.open(console)?;
        Ok(match tile_art(&name.name, &world.pack).transpose() {
            Ok(art) => Baked { tile_art: art.map(Arc::new), ..plain(world) },
            Err(error) => {
                Baked { warning: Some(format!("Tiles are drawn plain: {error}")), ..plain(world) }
            }
        })
    }
}

fn tile_art(path: &Path, pack: &Pack) -> Option<Result<TileArt>> {
    let is_tiled_map = ["tmx", "tmj", "json"].contains(&extension(path).as_str());
    (is_tiled_map && pack.info().is_tiled()).then(|| {
        let pictures::TilePictures { pictures, columns } = pictures::read(path)?;
        Ok(TileArt { side: pictures::SIDE, pictures, columns, level: Arc::new(pack.clone()) })
    })
}

/// The files of a level, each with its modification time and length, or `None` if it is missing.
#[derive(Clone, Default, PartialEq)]
pub(super) struct Files(BTreeMap<PathBuf, Option<(SystemTime, u64)>>);

impl Files {
    /// The same files as they are now.
    pub(super) fn now(&self) -> Self {
        Self(self.0.keys().map(|path| (path.clone(), stamp(path))).collect())
    }

    fn add(&mut self, name: &WorldName) {
        let mut inputs = name.inputs();
        // A bake replaces a pack's manifest last, and in one write.
        if inputs.iter().any(|path| path.ends_with("manifest.json")) {
            inputs.retain(|path| path.ends_with("manifest.json"));
        }
        self.0.extend(inputs.into_iter().map(|path| (path.clone(), stamp(&path))));
    }
}

fn stamp(path: &Path) -> Option<(SystemTime, u64)> {
    let metadata = path.metadata().ok()?;
    Some((metadata.modified().ok()?, metadata.len()))
}
