//! A level with its bake settings, in the oracle's terms and in the library's.

use std::sync::Arc;

use wayworld::bake::{BakeSettings, Body};
use wayworld::pack::Pack;
use wayworld::pipeline::Bake;
use wayworld::space::{Lattice, Layers};
use wayworld::store::MemoryStore;
use wayworld::stream::StreamSettings;
use wayworld::terrain::{Material, MaterialId, Palette, Terrain, TerrainInfo, TileMap, Voxels};
use wayworld::{Navigator, NavigatorSettings};

use super::{Dice, landscape};
use crate::oracle::{BodySpec, Geometry, Graph, HEIGHT, Level, Stuff};

/// Also a corner of regions.
pub(crate) const BILLION: i32 = 1_000_000_000;

/// Columns that random worlds are put around. All but the last two are corners of regions.
const SITES: [[i32; 2]; 7] = [
    [0, 0],
    [512, 1024],
    [BILLION, -BILLION],
    [-2048, 2048],
    [-BILLION, BILLION + 200],
    [-700, -300],
    [140, 140],
];

#[derive(Clone, Debug)]
pub(crate) struct Blueprint {
    pub level: Level,
    pub geometry: Geometry,
    pub cell: f64,
    /// In voxels.
    pub chunk_height: i32,
    pub bodies: Vec<BodySpec>,
    /// Whether the library is given a [`TileMap`].
    pub flat: bool,
}

impl Blueprint {
    pub(crate) fn new(level: Level, hex: bool) -> Self {
        let (geometry, bodies) = (Geometry::new(hex), vec![BodySpec::PERSON]);
        Self { level, geometry, cell: 1.0, chunk_height: 64, bodies, flat: false }
    }

    /// Consecutive seeds go through both lattices and every site. `most` is in columns across.
    pub(crate) fn random(seed: u64, most: i32) -> Self {
        let dice = &mut Dice(seed);
        let (geometry, site) = (Geometry::new(seed % 2 == 1), SITES[seed as usize % SITES.len()]);
        let flat = seed % 5 == 4;
        let cell = if flat { 1.0 } else { dice.pick(&[1.0, 1.0, 1.0, 0.5, 0.7, 1.5, 1.9]) };
        let scale = [cell, if flat { 1.0 } else { cell * geometry.row_spacing() }];
        let size = [0, 1].map(|axis| (f64::from(dice.range(40..=most)) * scale[axis]) as i32);
        // One in five stops just short of the site, so that building there makes new regions.
        let corner = [0, 1].map(|axis| {
            let before = if dice.one_in(5) { size[axis] + 2 } else { dice.range(0..=size[axis]) };
            (f64::from(site[axis]) * scale[axis]) as i32 - before
        });
        let base = dice.pick(&[-14, -11, -30, 5, 11, -BILLION]);
        let level = match flat {
            true => landscape::tiles(dice, corner, size),
            false => landscape::voxels(dice, [corner[0], base, corner[1]], size),
        };
        let radius = cell * dice.pick(&[0.5, 0.55, 0.8, 1.1, 1.5]);
        let other = match dice.below(3) {
            0 => BodySpec { height: 1, climb: 0, drop: dice.range(0..=2), radius: 0.0 },
            1 => BodySpec { radius, ..BodySpec::PERSON },
            _ => BodySpec { height: 3, climb: 2, drop: dice.range(1..=3), radius },
        };
        let (chunk_height, bodies) = (dice.pick(&[7, 8, 64]), vec![BodySpec::PERSON, other]);
        Self { level, geometry, cell, chunk_height, bodies, flat }
    }

    pub(crate) fn lattice(&self) -> Lattice {
        if self.geometry.hex { Lattice::Hex } else { Lattice::Square }
    }

    pub(crate) fn graphs(&self) -> Vec<Graph> {
        Graph::bake(&self.level, &self.geometry, self.cell, &self.bodies)
    }

    pub(crate) fn settings(&self) -> BakeSettings {
        let body = |(index, body): (usize, &BodySpec)| {
            let sized = Body::new(index.to_string())
                .with_height(body.height.into())
                .with_radius(body.radius);
            sized.with_climb(body.climb.into()).with_drop(body.drop.into())
        };
        BakeSettings::default()
            .with_lattice(self.lattice())
            .with_cell(self.cell)
            .with_chunk_height(f64::from(self.chunk_height) / self.cell)
            .with_bodies(self.bodies.iter().enumerate().map(body))
    }

    pub(crate) fn terrain(&self) -> Arc<dyn Terrain> {
        let (level, (palette, ids)) = (&self.level, palette());
        if self.flat {
            let [min, max] = level.bounds();
            let tile = |at| {
                level
                    .columns
                    .get(&at)
                    .map_or(Stuff::Air, |column| column[(-1 - level.base) as usize])
            };
            let tiles = (min[1]..=max[1])
                .flat_map(|z| (min[0]..=max[0]).map(move |x| ids[tile([x, z]) as usize]));
            let map = TileMap::new(palette, (max[0] - min[0] + 1) as u32, tiles.collect());
            return Arc::new(map.unwrap().with_origin(min).unwrap());
        }
        let mut voxels = Voxels::new(TerrainInfo::new(palette).with_tiled(level.tiled));
        for (&[x, z], column) in &level.columns {
            for (y, &stuff) in
                (level.base..level.base + HEIGHT).zip(column).filter(|v| *v.1 != Stuff::Air)
            {
                voxels.set([x, y, z], ids[stuff as usize]).unwrap();
            }
        }
        Arc::new(voxels)
    }

    pub(crate) fn material(stuff: Stuff) -> MaterialId {
        palette().1[stuff as usize]
    }

    pub(crate) fn store(&self) -> MemoryStore {
        let store = MemoryStore::new();
        Bake::new(&*self.terrain(), &self.settings()).write(&store).unwrap();
        store
    }

    /// Nothing is loaded, and loads are tickets.
    pub(crate) fn navigator(&self, packed: bool) -> Navigator {
        let settings = NavigatorSettings::default()
            .with_streaming(StreamSettings::default().with_loader_threads(0));
        match packed {
            true => Navigator::open(Pack::open(self.store()).unwrap(), &settings).unwrap(),
            false => Navigator::generate(self.terrain(), &self.settings(), &settings).unwrap(),
        }
    }
}

/// With each [`Stuff`]'s material.
fn palette() -> (Palette, [MaterialId; 7]) {
    let mut palette = Palette::default();
    let [road, mud, water] = [Stuff::Road, Stuff::Mud, Stuff::Water].map(|stuff| {
        let name = format!("{stuff:?}").to_lowercase();
        let kind =
            palette.add_kind(&name, Layers::from_bits(stuff.layers()), stuff.cost()).unwrap();
        palette.add(Material::new(name, [0; 3]).with_kind(kind)).unwrap()
    });
    let grass = palette.add(Material::new("grass", [0; 3]).with_solid(false)).unwrap();
    (palette, [MaterialId::AIR, MaterialId::GROUND, MaterialId::WALL, road, mud, water, grass])
}
