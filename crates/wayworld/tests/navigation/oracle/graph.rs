//! From a level to one body's nodes and steps, by the rules of `docs/baking.md`.

use std::cmp::Reverse;

use rustc_hash::FxHashMap;
use wayworld::space::Place;

use super::{Cuboid, Geometry, Level, Slab, Stuff};

/// Heights are in the level's height steps.
#[derive(Clone, Copy, Debug)]
pub(crate) struct BodySpec {
    pub height: i32,
    pub climb: i32,
    pub drop: i32,
    /// In world units.
    pub radius: f64,
    /// The steepest floor that the body stands on, in degrees.
    pub slope: u8,
}

impl BodySpec {
    pub(crate) const PERSON: Self = Self { height: 2, climb: 1, drop: 3, radius: 0.0, slope: 90 };

    fn stands_on(&self, solid: &Slab) -> bool {
        solid.stuff.is_walkable() && solid.slope <= self.slope
    }

    /// Whether a solid keeps the body off ground of this height beside it.
    fn is_stopped_by(&self, solid: &Slab, ground: i32) -> bool {
        solid.top > ground + if self.stands_on(solid) { self.climb } else { 0 }
    }
}

/// The solids of each cell from the bottom up, with air between them.
type Solids = FxHashMap<[i32; 2], Vec<Slab>>;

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
    /// In world units, as is `height_step`.
    pub cell: f64,
    pub height_step: f64,
    is_smooth: bool,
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
        let (cell_in_voxels, height_step) = (cell / level.voxel_size, level.height_step());
        let [min, max] = level.bounds().map(|voxel| match level.tiled {
            true => voxel,
            false => geometry.cell_at(voxel.map(|v| f64::from(v) / cell_in_voxels)),
        });
        let cells =
            (min[1] - 4..=max[1] + 4).flat_map(|z| (min[0] - 4..=max[0] + 4).map(move |x| [x, z]));
        let under =
            |at| if level.tiled { vec![at] } else { geometry.voxels_under(at, cell_in_voxels) };
        let solids: Solids = cells.clone().map(|at| (at, solids(level, &under(at)))).collect();
        let bake = |&body: &BodySpec| {
            let (nodes, columns) = Default::default();
            let is_smooth = level.steps_per_voxel > 1;
            let mut graph = Self {
                geometry: geometry.clone(),
                cell,
                height_step,
                is_smooth,
                body,
                nodes,
                columns,
            };
            let discs = [0, 1].map(|parity| geometry.disc(body.radius / cell, parity));
            cells.clone().for_each(|at| graph.stand(at, &discs[(at[1] & 1) as usize], &solids));
            graph.connect();
            graph
        };
        bodies.iter().map(bake).collect()
    }

    fn stand(&mut self, [x, z]: [i32; 2], disc: &[[i32; 2]], solids: &Solids) {
        let first = self.nodes.len();
        for floor in solids[&[x, z]].iter().filter(|solid| self.body.stands_on(solid)) {
            let obstacles = disc.iter().flat_map(|[dx, dz]| {
                let cell = [x + dx, z + dz];
                let ground = self.ground_before(cell, Place::new(x, floor.top, z), solids);
                let body = self.body;
                solids
                    .get(&cell)
                    .into_iter()
                    .flatten()
                    .filter(move |s| body.is_stopped_by(s, ground))
            });
            let overhead = solids[&[x, z]].iter().filter(|solid| solid.top > floor.top);
            let room = obstacles.chain(overhead).map(|s| s.bottom).min().unwrap_or(i32::MAX);
            if room >= floor.top + self.body.height {
                let place = Place::new(x, floor.top, z);
                self.nodes.push(Node { place, surface: floor.stuff, room, short: [None; 6] });
            }
        }
        self.columns.insert([x, z], first..self.nodes.len());
    }

    /// The height that the solids of a cell near a node are measured from. On whole voxels that is
    /// the node's own. On a smooth level it is the ground's, one cell nearer to the node.
    fn ground_before(&self, cell: [i32; 2], node: Place, solids: &Solids) -> i32 {
        let center = [node.x, node.z];
        if !self.is_smooth || cell == center {
            return node.y;
        }
        let nearer = self.geometry.step_toward(cell, center);
        if nearer == center {
            return node.y;
        }
        let ground = self.ground_before(nearer, node, solids);
        let column = solids.get(&nearer).into_iter().flatten();
        match column.take_while(|solid| !self.body.is_stopped_by(solid, ground)).last() {
            Some(top) if self.body.stands_on(top) => top.top.max(node.y),
            Some(_) => ground,
            None => node.y,
        }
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

    pub(crate) fn nodes_in(&self, Cuboid(min, max): Cuboid) -> impl Iterator<Item = usize> {
        let columns = (min.z..=max.z).flat_map(move |z| (min.x..=max.x).map(move |x| [x, z]));
        let nodes = columns.flat_map(|column| self.column(column));
        nodes.filter(move |&node| (min.y..=max.y).contains(&self.nodes[node].place.y))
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
        (x * x + z * z + (f64::from(a.y - b.y) * self.height_step).powi(2)).sqrt()
    }

    pub(crate) fn position(&self, place: Place) -> [f64; 3] {
        let [x, z] = self.geometry.center([place.x, place.z]);
        [x * self.cell, f64::from(place.y) * self.height_step, z * self.cell]
    }
}

/// The union of voxel columns. Of tops at one height, a wall's counts, or else the steepest, or
/// else the first.
fn solids(level: &Level, under: &[[i32; 2]]) -> Vec<Slab> {
    let slabs = under.iter().filter_map(|at| level.columns.get(at)).flatten();
    let slabs = Vec::from_iter(slabs.copied().filter(|slab| slab.stuff.is_solid()));
    let (mut by_bottom, mut solids) = (slabs.clone(), Vec::<Slab>::new());
    by_bottom.sort_by_key(|slab| slab.bottom);
    for slab in by_bottom {
        match solids.last_mut() {
            Some(solid) if slab.bottom <= solid.top => solid.top = solid.top.max(slab.top),
            _ => solids.push(slab),
        }
    }
    for solid in &mut solids {
        let tops = slabs.iter().filter(|slab| slab.top == solid.top);
        let surface = tops.min_by_key(|slab| Reverse((slab.stuff == Stuff::Wall, slab.slope)));
        *solid = Slab { bottom: solid.bottom, ..*surface.unwrap() };
    }
    solids
}
