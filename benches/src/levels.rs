//! The worlds that are measured, each baked into a pack and loaded as a game would.

use std::path::PathBuf;
use std::sync::Arc;

use wayworld::bake::{BakeSettings, BodyId};
use wayworld::pack::Pack;
use wayworld::pipeline::Bake;
use wayworld::search::{Reach, Request, Search};
use wayworld::space::{Lattice, Layers, Place};
use wayworld::store::MemoryStore;
use wayworld::terrain::{Area, Generator, Terrain};
use wayworld::{Navigator, NavigatorSettings};
use wayworld_import::{ImportOptions, moving_ai};

use crate::measure::Random;
use crate::section::Outcome;

pub(crate) const QUERIES: usize = 300;

pub(crate) type Trip = (Place, Place);

pub(crate) struct Level {
    pub name: String,
    pub path: Option<PathBuf>,
    pub terrain: Arc<dyn Terrain>,
    pub settings: BakeSettings,
}

pub(crate) fn data_folder() -> Option<PathBuf> {
    std::env::var_os("WAYWORLD_DATA").map(PathBuf::from)
}

/// Whether `WAYWORLD_TUNE` asks for other queries and generated levels than the published ones.
pub(crate) fn is_tuning() -> bool {
    std::env::var_os("WAYWORLD_TUNE").is_some()
}

/// Whether a level's name starts with `WAYWORLD_LEVEL`, or that is not set.
pub(crate) fn is_chosen(name: &str) -> bool {
    std::env::var("WAYWORLD_LEVEL").map_or(true, |start| name.starts_with(&start))
}

/// The files of one kind in a folder of the public data, by name.
pub(crate) fn public(folder: &str, extension: &str) -> Outcome<Vec<Level>> {
    let Some(data) = data_folder() else { return Ok(Vec::new()) };
    let mut paths = std::fs::read_dir(data.join(folder))?
        .map(|entry| Ok(entry?.path()))
        .collect::<Outcome<Vec<_>>>()?;
    paths.retain(|path| path.extension().is_some_and(|found| found == extension));
    paths.retain(|path| is_chosen(&path.file_name().unwrap_or_default().to_string_lossy()));
    paths.sort();
    let level = |path: PathBuf| {
        Ok(Level {
            name: path.file_stem().unwrap_or_default().to_string_lossy().into(),
            terrain: wayworld_import::open(&path, &ImportOptions::default())?,
            path: Some(path),
            settings: BakeSettings::default(),
        })
    };
    paths.into_iter().map(level).collect()
}

/// A region of a real Minecraft world, if the public files are at hand.
pub(crate) fn minecraft() -> Outcome<Option<Level>> {
    let Some(data) = data_folder() else { return Ok(None) };
    let terrain = wayworld_import::open(data.join("anvil/1.19.4"), &ImportOptions::default())?;
    // A body that only walks, to which each other way of moving can be compared.
    let settings = BakeSettings::default().with_body(wayworld::bake::Body::default());
    Ok(Some(Level { name: "Minecraft".into(), path: None, terrain, settings }))
}

/// Hills, caves, bridges and houses of several floors, with terrain costs from 1 to 4, on hex.
pub(crate) fn hills(side: u32) -> Outcome<Level> {
    Ok(Level {
        name: format!("hills {side}², hex"),
        path: None,
        terrain: Arc::new(Generator::new(1).with_area(Area::new([0, 0], [side, side])?)),
        settings: BakeSettings::default().with_lattice(Lattice::Hex),
    })
}

impl Level {
    pub(crate) fn side(&self) -> i32 {
        let wayworld::terrain::Extent::Areas(areas) = self.terrain.extent() else {
            return i32::MAX;
        };
        areas.into_iter().reduce(Area::union).map_or(0, |area| area.max[0].max(area.max[1]) + 1)
    }

    pub(crate) fn pack(&self) -> Outcome<Pack> {
        let store = MemoryStore::default();
        Bake::new(&*self.terrain, &self.settings).write(&store)?;
        Ok(Pack::open(store)?)
    }

    pub(crate) fn load(&self) -> Outcome<Navigator> {
        load(&self.pack()?)
    }

    /// A sample of the queries of the map's own scenario file that are shorter than `below`.
    pub(crate) fn published(&self, below: f64, count: usize) -> Outcome<Vec<Trip>> {
        let path = self.path.as_ref().ok_or("the level has no file")?;
        let mut queries = moving_ai::open_scenario(path.with_extension("map.scen"))?;
        Random(1).shuffle(&mut queries);
        if is_tuning() {
            queries.reverse();
        }
        let kept = queries.iter().filter(|query| query.length < below).take(count);
        Ok(kept.map(|query| (query.start.at(0), query.goal.at(0))).collect())
    }

    /// Published queries, or else random pairs that have a route.
    pub(crate) fn trips(&self, world: &Navigator, count: usize) -> Outcome<Vec<Trip>> {
        if self.path.is_some() && self.terrain.info().is_tiled() {
            return self.published(f64::INFINITY, count);
        }
        let mut random = Random(1);
        let (places, mut search, mut trips) = (places(world)?, Search::default(), Vec::new());
        while trips.len() < count {
            let (from, to) = (random.pick(&places), random.pick(&places));
            if world.reach(&Request::new(from, to), &mut search)? == Reach::Reachable {
                trips.push((from, to));
            }
        }
        Ok(trips)
    }
}

pub(crate) fn load(pack: &Pack) -> Outcome<Navigator> {
    let mut world = Navigator::open(pack.clone(), &NavigatorSettings::default())?;
    world.load_all()?;
    Ok(world)
}

/// Every loaded node that the default profile may use.
pub(crate) fn places(world: &Navigator) -> Outcome<Vec<Place>> {
    let mut places = Vec::new();
    for key in world.loaded_regions() {
        for id in world.nodes(BodyId::default(), key)? {
            let node = world.node(id)?;
            if world.palette().kind_layers(node.kind) != Some(Layers::WATER) {
                places.push(node.place);
            }
        }
    }
    Ok(places)
}
