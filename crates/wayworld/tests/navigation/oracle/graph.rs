//! From voxels to one body's nodes and steps.

use rustc_hash::FxHashMap;
use wayworld::space::Place;

use super::{Geometry, HEIGHT, Level, Stuff};

/// In voxels.
#[derive(Clone, Copy, Debug)]
pub(crate) struct BodySpec {
    pub height: i32,
    pub climb: i32,
    pub drop: i32,
    pub radius: f64,
}

impl BodySpec {
    pub(crate) const PERSON: Self = Self { height: 2, climb: 1, drop: 3, radius: 0.0 };
}

/// Solid from `bottom` to just below `top`, with air on both ends.
#[derive(Clone, Copy)]
struct Solid {
    bottom: i32,
    top: i32,
    surface: Stuff,
}

#[derive(Clone, Debug)]
pub(crate) struct Node {
    pub place: Place,
    pub surface: Stuff,
    /// The height up to which the body has room here.
    room: i32,
    short: [Option<usize>; 6],
}

#[derive(Clone, Debug)]
pub(crate) struct Graph {
    pub geometry: Geometry,
    pub cell: f64,
    pub body: BodySpec,
    pub nodes: Vec<Node>,
    columns: FxHashMap<[i32; 2], std::ops::Range<usize>>,
}

impl Graph {
    /// A graph for each body.
    pub(crate) fn bake(
        level: &Level,
        geometry: &Geometry,
        cell: f64,
        bodies: &[BodySpec],
    ) -> Vec<Self> {
        let [min, max] = level.bounds().map(|voxel| match level.tiled {
            true => voxel,
            false => geometry.cell_at(voxel.map(|v| f64::from(v) / cell)),
        });
        let cells =
            (min[1] - 4..=max[1] + 4).flat_map(|z| (min[0] - 4..=max[0] + 4).map(move |x| [x, z]));
        let under = |at| if level.tiled { vec![at] } else { geometry.voxels_under(at, cell) };
        let solids: FxHashMap<_, _> =
            cells.clone().map(|at| (at, solids(level, &under(at)))).collect();
        let bake = |&body: &BodySpec| {
            let (nodes, columns) = Default::default();
            let mut graph = Self { geometry: geometry.clone(), cell, body, nodes, columns };
            let discs = [0, 1].map(|parity| geometry.disc(body.radius / cell, parity));
            cells.clone().for_each(|at| graph.stand(at, &discs[(at[1] & 1) as usize], &solids));
            graph.connect();
            graph
        };
        bodies.iter().map(bake).collect()
    }

    fn stand(
        &mut self,
        [x, z]: [i32; 2],
        disc: &[[i32; 2]],
        solids: &FxHashMap<[i32; 2], Vec<Solid>>,
    ) {
        let first = self.nodes.len();
        for ground in solids[&[x, z]].iter().filter(|solid| solid.surface.is_walkable()) {
            let is_obstacle = |solid: &&Solid| {
                let is_step =
                    solid.surface.is_walkable() && solid.top <= ground.top + self.body.climb;
                solid.top > ground.top && !is_step
            };
            let near = disc.iter().filter_map(|[dx, dz]| solids.get(&[x + dx, z + dz])).flatten();
            let overhead = solids[&[x, z]].iter().filter(|solid| solid.top > ground.top);
            let room = near
                .filter(is_obstacle)
                .chain(overhead)
                .map(|solid| solid.bottom)
                .min()
                .unwrap_or(i32::MAX);
            if room >= ground.top + self.body.height {
                let place = Place::new(x, ground.top, z);
                self.nodes.push(Node { place, surface: ground.surface, room, short: [None; 6] });
            }
        }
        self.columns.insert([x, z], first..self.nodes.len());
    }

    fn connect(&mut self) {
        for from in 0..self.nodes.len() {
            for direction in (0..self.geometry.directions()).step_by(2) {
                let start = &self.nodes[from];
                let beside = self.geometry.neighbor([start.place.x, start.place.z], direction);
                let mut ends = self.column(beside).filter(|&to| {
                    let end = &self.nodes[to];
                    let head = start.place.y.max(end.place.y) + self.body.height;
                    (-self.body.drop..=self.body.climb).contains(&(end.place.y - start.place.y))
                        && start.room >= head
                        && end.room >= head
                });
                let end = ends.next();
                assert_eq!(ends.next(), None, "a direction has one exit at most");
                self.nodes[from].short[direction / 2] = end;
            }
        }
    }

    /// From the bottom up.
    pub(crate) fn column(&self, at: [i32; 2]) -> std::ops::Range<usize> {
        self.columns.get(&at).cloned().unwrap_or_default()
    }

    pub(crate) fn find(&self, place: Place) -> Option<usize> {
        self.column([place.x, place.z]).find(|&node| self.nodes[node].place == place)
    }

    pub(crate) fn step(&self, from: usize, direction: usize) -> Option<usize> {
        self.step_if(from, direction, |_, _, _| true)
    }

    /// Where a step ends if `allows(from, direction, to)` holds for it or, if it is long, for the
    /// four short steps around it.
    pub(crate) fn step_if(
        &self,
        from: usize,
        direction: usize,
        allows: impl Fn(usize, usize, usize) -> bool,
    ) -> Option<usize> {
        let short =
            |from: usize, d: usize| self.nodes[from].short[d / 2].filter(|&to| allows(from, d, to));
        if direction.is_multiple_of(2) {
            return short(from, direction);
        }
        let (left, right) = (direction - 1, (direction + 1) % self.geometry.directions());
        let (one, other) = (short(short(from, left)?, right)?, short(short(from, right)?, left)?);
        (one == other).then_some(one)
    }

    /// In world units.
    pub(crate) fn distance(&self, a: Place, b: Place) -> f64 {
        let [x, z] = self.geometry.between([a.x, a.z], [b.x, b.z]).map(|cells| cells * self.cell);
        (x * x + z * z + f64::from(a.y - b.y).powi(2)).sqrt()
    }

    pub(crate) fn position(&self, place: Place) -> [f64; 3] {
        let [x, z] = self.geometry.center([place.x, place.z]);
        [x * self.cell, place.y.into(), z * self.cell]
    }
}

/// The union of voxel columns. Where tops are level, a wall wins, and otherwise the first.
fn solids(level: &Level, under: &[[i32; 2]]) -> Vec<Solid> {
    let mut union = [Stuff::Air; HEIGHT as usize];
    for column in under.iter().filter_map(|at| level.columns.get(at)) {
        for (kept, &stuff) in union.iter_mut().zip(column) {
            if !kept.is_solid() || stuff == Stuff::Wall {
                *kept = stuff;
            }
        }
    }
    let (mut solids, mut top) = (Vec::new(), level.base);
    for run in union.chunk_by(|a, b| a.is_solid() == b.is_solid()) {
        let (bottom, surface) = (top, run[run.len() - 1]);
        top += run.len() as i32;
        solids.extend(surface.is_solid().then_some(Solid { bottom, top, surface }));
    }
    solids
}
