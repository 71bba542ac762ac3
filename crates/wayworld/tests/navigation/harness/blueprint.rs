//! A level with its bake settings, in the oracle's terms and in the library's.

use std::sync::Arc;

use wayworld::bake::{BakeSettings, Body, BodyId};
use wayworld::graph::LinkKind;
use wayworld::pack::Pack;
use wayworld::pipeline::Bake;
use wayworld::search::{Profile, Used, Walker};
use wayworld::space::{Lattice, Layers};
use wayworld::store::MemoryStore;
use wayworld::stream::StreamSettings;
use wayworld::terrain::{MaterialId, Terrain, TerrainInfo, TileMap, Voxels};
use wayworld::{Edit, Navigator, NavigatorSettings};

use super::palette::palette;
use super::smooth::SmoothLevel;
use super::ways::baked_links;
use super::{Dice, direction, landscape};
use crate::oracle::{BodySpec, Geometry, Graph, Leap, Level, Stuff, Ways};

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
    /// In world units.
    pub cell: f64,
    /// In height steps.
    pub chunk_height: i32,
    pub bodies: Vec<BodySpec>,
    /// Those of every body.
    pub ways: Ways,
    /// Whether the library is given a [`TileMap`].
    pub flat: bool,
    /// The heightmap or mesh that the library is given.
    pub source: Option<SmoothLevel>,
    /// What has been done to `level` since it was read from `source`.
    pub edits: Vec<Edit>,
}

impl Blueprint {
    pub(crate) fn new(level: Level, hex: bool) -> Self {
        let (geometry, bodies) = (Geometry::new(hex), vec![BodySpec::PERSON]);
        Self {
            level,
            geometry,
            cell: 1.0,
            chunk_height: 64,
            bodies,
            ways: Ways::default(),
            flat: false,
            source: None,
            edits: Vec::new(),
        }
    }

    /// Consecutive seeds go through both lattices and every site. `most` is in columns across.
    pub(crate) fn random(seed: u64, most: i32) -> Self {
        Self::random_at(seed, most, SITES[seed as usize % SITES.len()], false)
    }

    /// A random level with a column in its middle.
    pub(crate) fn random_around(seed: u64, most: i32, middle: [i32; 2]) -> Self {
        Self::random_at(seed, most, middle, true)
    }

    fn random_at(seed: u64, most: i32, site: [i32; 2], is_centered: bool) -> Self {
        let (dice, geometry) = (&mut Dice(seed), Geometry::new(seed % 2 == 1));
        let flat = seed % 5 == 4;
        let cell = if flat { 1.0 } else { dice.pick(&[1.0, 1.0, 1.0, 0.5, 0.7, 1.5, 1.9]) };
        let scale = [cell, if flat { 1.0 } else { cell * geometry.row_spacing() }];
        let size = [0, 1].map(|axis| (f64::from(dice.range(40..=most)) * scale[axis]) as i32);
        // One in five stops just short of the site, so that building there makes new regions.
        let corner = [0, 1].map(|axis| {
            let before = if dice.one_in(5) { size[axis] + 2 } else { dice.range(0..=size[axis]) };
            (f64::from(site[axis]) * scale[axis]) as i32
                - if is_centered { size[axis] / 2 } else { before }
        });
        let base = dice.pick(&[-14, -11, -30, 5, 11, -BILLION]);
        let level = match flat {
            true => landscape::tiles(dice, corner, size),
            false => landscape::voxels(dice, [corner[0], base, corner[1]], size),
        };
        let radius = cell * dice.pick(&[0.5, 0.55, 0.8, 1.1, 1.5]);
        let other = match dice.below(3) {
            0 => BodySpec { height: 1, climb: 0, drop: dice.range(0..=2), ..BodySpec::PERSON },
            1 => BodySpec { radius, ..BodySpec::PERSON },
            _ => BodySpec { height: 3, climb: 2, drop: dice.range(1..=3), radius, slope: 90 },
        };
        let (chunk_height, bodies) = (dice.pick(&[7, 8, 64]), vec![BodySpec::PERSON, other]);
        Self { cell, chunk_height, bodies, flat, ..Self::new(level, geometry.hex) }
    }

    /// A heightmap or a mesh with slopes of every steepness, and bodies that mind them.
    /// Consecutive seeds go through both lattices and both kinds of level.
    pub(crate) fn random_smooth(seed: u64, most: i32) -> Self {
        let (dice, geometry) = (&mut Dice(seed), Geometry::new(seed % 2 == 1));
        let size = [0; 2].map(|_| dice.range(32..=most));
        let (source, cell) = match seed % 4 < 2 {
            true => SmoothLevel::heightmap(dice, size),
            false => SmoothLevel::mesh(dice, size, geometry.hex),
        };
        let level = source.read();
        let steps = |cells: f64| (cells * cell / level.height_step()) as i32;
        let mut body = |[height, climb, drop]: [f64; 3], radii: &[f64], slopes: &[u8]| BodySpec {
            height: steps(height),
            climb: steps(climb),
            drop: steps(drop),
            radius: cell * dice.pick(radii),
            slope: dice.pick(slopes),
        };
        let bodies = vec![
            body([2.5, 0.9, 2.0], &[0.0, 0.8], &[40, 45]),
            body([3.0, 1.3, 1.0], &[1.1, 1.6, 2.7], &[25, 35, 60, 90]),
        ];
        let chunk_height = steps(dice.pick(&[5.0, 8.0, 64.0]));
        Self { cell, chunk_height, bodies, source: Some(source), ..Self::new(level, geometry.hex) }
    }

    pub(crate) fn lattice(&self) -> Lattice {
        if self.geometry.hex { Lattice::Hex } else { Lattice::Square }
    }

    pub(crate) fn graphs(&self) -> Vec<Graph> {
        let graph = |(index, &body): (usize, &BodySpec)| match body.radius > 0.0
            || self.ways != Ways::default()
        {
            true => self.fresh_graph(index),
            false => Graph::bake(&self.level, &self.geometry, self.cell, body),
        };
        self.bodies.iter().enumerate().map(graph).collect()
    }

    /// What the library bakes for a body in one go. Packs, edits and searches are held against it.
    fn fresh_graph(&self, index: usize) -> Graph {
        let mut world = Self { bodies: vec![self.bodies[index]], ..self.clone() }.navigator(false);
        world.commit().and_then(|()| world.load_all()).unwrap();
        let (body, mut nodes) = (BodyId::default(), Vec::new());
        for key in world.loaded_regions() {
            nodes.extend(world.nodes(body, key).unwrap().map(|id| (world.node(id).unwrap(), id)));
        }
        nodes.sort_by_key(|(node, _)| (node.place.z, node.place.x, node.place.y));
        let mut graph = Graph::empty(&self.level, &self.geometry, self.cell, self.bodies[index]);
        graph.ways = self.ways;
        let walker =
            Walker::new(world.add_profile(&Profile::new(body).with_layers(Layers::ALL)).unwrap());
        for (info, _) in &nodes {
            let kind_of = |stuff| world.palette().material(Self::material(stuff)).unwrap().kind();
            let is_surface = |&stuff: &Stuff| stuff.is_walkable() && kind_of(stuff) == info.kind;
            let is_swum = world.palette().kind_named("swimming") == Some(info.kind);
            let wet = if is_swum { Stuff::Swimming } else { Stuff::Wading };
            let node =
                graph.push(info.place, Stuff::ALL.into_iter().find(is_surface).unwrap_or(wet));
            node.stance = world.position(walker, info.place).unwrap();
            node.is_passing = info.is_passing;
        }
        for (from, &(_, id)) in nodes.iter().enumerate() {
            for way in (0..self.geometry.directions()).step_by(2) {
                let end = world.neighbor(id, direction(way)).unwrap();
                graph.nodes[from].short[way / 2] = end.map(|end| graph.find(end).unwrap());
            }
            for link in baked_links(&world, walker, graph.nodes[from].place) {
                let used = if link.kind() == LinkKind::Jump { Used::Jump } else { Used::Ladder };
                let (to, is_two_way) = (graph.find(link.to()).unwrap(), link.is_two_way());
                let shaft = link.shaft().map(|it| [it.x, it.z]);
                graph.nodes[from].leaps.push(Leap { used, to, is_two_way, shaft });
                graph.nodes[to].leaps.extend(is_two_way.then_some(Leap {
                    used,
                    to: from,
                    is_two_way,
                    shaft,
                }));
            }
        }
        graph
    }

    pub(crate) fn settings(&self) -> BakeSettings {
        let units = |steps: i32| f64::from(steps) * self.level.height_step();
        let body = |(index, body): (usize, &BodySpec)| {
            Body::new(index.to_string())
                .with_height(units(body.height))
                .with_radius(body.radius)
                .with_climb(units(body.climb))
                .with_drop(units(body.drop))
                .with_slope(body.slope.into())
                .with_jump(self.ways.jump)
                .with_jump_height(units(self.ways.jump_height))
                .with_ladders(self.ways.ladders)
                .with_wade(units(self.ways.wade))
                .with_swim(self.ways.swim)
                .with_four_way(self.ways.four_way)
        };
        BakeSettings::default()
            .with_lattice(self.lattice())
            .with_cell(self.cell)
            .with_chunk_height(units(self.chunk_height) / self.cell)
            .with_bodies(self.bodies.iter().enumerate().map(body))
    }

    pub(crate) fn terrain(&self) -> Arc<dyn Terrain> {
        let (level, (palette, ids)) = (&self.level, palette());
        if let Some(source) = &self.source {
            return source.terrain();
        }
        if self.flat {
            let [min, max] = level.bounds();
            let tile = |at| {
                let mut slabs = level.columns.get(&at).into_iter().flatten();
                slabs
                    .find(|slab| (slab.bottom..slab.top).contains(&-1))
                    .map_or(Stuff::Air, |slab| slab.stuff)
            };
            let tiles = (min[1]..=max[1])
                .flat_map(|z| (min[0]..=max[0]).map(move |x| ids[tile([x, z]) as usize]));
            let map = TileMap::new(palette, (max[0] - min[0] + 1) as u32, tiles.collect());
            return Arc::new(map.unwrap().with_origin(min).unwrap());
        }
        let mut voxels = Voxels::new(TerrainInfo::new(palette).with_tiled(level.tiled));
        for (&[x, z], column) in &level.columns {
            for slab in column {
                let material = ids[slab.stuff as usize];
                voxels.fill([x, slab.bottom, z], [x, slab.top - 1, z], material).unwrap();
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
        self.navigator_with(packed, StreamSettings::default().with_loader_threads(0))
    }

    pub(crate) fn navigator_with(&self, packed: bool, streaming: StreamSettings) -> Navigator {
        let settings = NavigatorSettings::default().with_streaming(streaming);
        let mut world = match packed {
            true => Navigator::open(Pack::open(self.store()).unwrap(), &settings).unwrap(),
            false => Navigator::generate(self.terrain(), &self.settings(), &settings).unwrap(),
        };
        self.edits.iter().for_each(|&edit| world.edit(edit).unwrap());
        world
    }
}
