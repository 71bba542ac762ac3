//! From a level to the nodes and steps of a body without a radius, by the rules of
//! `wayworld::bake`. What a radius does is held against a continuous oracle, in `bodies`.

use rustc_hash::FxHashMap;
use wayworld::search::Used;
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
}

/// A body's ways to move besides stepping. Heights are in height steps, and `jump` is in world units.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct Ways {
    pub jump: f64,
    pub jump_height: i32,
    pub ladders: bool,
    pub wade: i32,
    pub swim: bool,
    pub four_way: bool,
}

/// A jump or a ladder to another node.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Leap {
    pub used: Used,
    pub to: usize,
    pub is_two_way: bool,
    /// The `[x, z]` that the library's body climbs in.
    pub shaft: Option<[i32; 2]>,
}

#[derive(Clone, Debug)]
pub(crate) struct Node {
    pub place: Place,
    pub surface: Stuff,
    /// The height up to which the body has room here.
    room: i32,
    pub short: [Option<usize>; 6],
    /// Where the body stands, in world units.
    pub stance: [f64; 3],
    /// Whether it only leads over a ledge.
    pub is_passing: bool,
    pub leaps: Vec<Leap>,
}

#[derive(Clone, Debug)]
pub(crate) struct Graph {
    pub geometry: Geometry,
    /// In world units, as is `height_step`.
    pub cell: f64,
    pub height_step: f64,
    pub body: BodySpec,
    pub ways: Ways,
    /// Whether the body's radius decides where it has nodes.
    pub is_measured: bool,
    pub nodes: Vec<Node>,
    columns: FxHashMap<[i32; 2], std::ops::Range<usize>>,
}

impl Graph {
    pub(crate) fn empty(level: &Level, geometry: &Geometry, cell: f64, body: BodySpec) -> Self {
        let (geometry, height_step) = (geometry.clone(), level.height_step());
        let is_measured = body.radius > if geometry.hex && !level.tiled { 0.0 } else { cell / 2.0 };
        Self {
            geometry,
            cell,
            height_step,
            body,
            ways: Ways::default(),
            is_measured,
            nodes: Vec::new(),
            columns: Default::default(),
        }
    }

    /// The body's radius is ignored.
    pub(crate) fn bake(level: &Level, geometry: &Geometry, cell: f64, body: BodySpec) -> Self {
        let mut graph = Self::empty(level, geometry, cell, body);
        let size = if level.tiled { 1.0 } else { cell / level.voxel_size };
        let [min, max] = level.bounds().map(|voxel| match level.tiled {
            true => voxel,
            false => geometry.cell_at(voxel.map(|v| f64::from(v) / size)),
        });
        let cells =
            (min[1] - 5..=max[1] + 5).flat_map(|z| (min[0] - 5..=max[0] + 5).map(move |x| [x, z]));
        if geometry.hex && !level.tiled {
            let side = if size < 1.0 { level.voxel_size / (1.0 / size).floor() } else { cell };
            graph.lay_over(&Self::bake(level, &Geometry::new(false), side, body), cells);
            return graph;
        }
        for at in cells {
            graph.stand(at, &solids(level, &voxels_under(at, size)));
        }
        graph.connect();
        graph
    }

    /// Adds a node without exits. A column's nodes come together, from the bottom up.
    pub(crate) fn push(&mut self, place: Place, surface: Stuff) -> &mut Node {
        let (count, stance) = (self.nodes.len(), self.position(place));
        self.columns.entry([place.x, place.z]).or_insert(count..count).end += 1;
        let short = [None; 6];
        self.nodes.push(Node {
            place,
            surface,
            room: i32::MAX,
            short,
            stance,
            is_passing: false,
            leaps: Vec::new(),
        });
        &mut self.nodes[count]
    }

    fn stand(&mut self, [x, z]: [i32; 2], solids: &[Slab]) {
        for (at, floor) in solids.iter().enumerate() {
            let room = solids.get(at + 1).map_or(i32::MAX, |above| above.bottom);
            if self.body.stands_on(floor) && room >= floor.top + self.body.height {
                self.push(Place::new(x, floor.top, z), floor.stuff).room = room;
            }
        }
    }

    /// Gives each hexagon the nodes of the square under its centre, and their steps.
    fn lay_over(&mut self, squares: &Self, hexagons: impl Iterator<Item = [i32; 2]>) {
        let (geometry, cell) = (self.geometry.clone(), self.cell);
        let under = |hexagon| {
            let [x, z] = geometry.center(hexagon).map(|v| v * cell / squares.cell);
            [(x - 1e-5).floor() as i32, z.floor() as i32]
        };
        for [x, z] in hexagons {
            for node in &squares.nodes[squares.column(under([x, z]))] {
                self.push(Place::new(x, node.place.y, z), node.surface).room = node.room;
            }
        }
        self.connect();
        for from in 0..self.nodes.len() {
            let square = |Place { x, y, z }| {
                let [x, z] = under([x, z]);
                ([x, z], squares.find(Place::new(x, y, z)).unwrap())
            };
            let (here, start) = square(self.nodes[from].place);
            self.nodes[from].short = self.nodes[from].short.map(|to| {
                let (there, end) = square(self.nodes[to?].place);
                let way = squares.geometry.direction(here, there);
                to.filter(|_| way.map_or(Some(start), |way| squares.step(start, way)) == Some(end))
            });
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
        } else if self.ways.four_way {
            return None;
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

/// The voxel columns that share area with a square cell of `size` voxels.
fn voxels_under(cell: [i32; 2], size: f64) -> Vec<[i32; 2]> {
    let [columns, rows] = cell.map(|v| {
        let [low, high] = [f64::from(v) * size + 1e-5, f64::from(v + 1) * size - 1e-5];
        low.floor() as i32..=high.floor() as i32
    });
    rows.flat_map(|z| columns.clone().map(move |x| [x, z])).collect()
}

/// The union of voxel columns. Of tops at one height, a wall's counts, or else the steepest, or
/// else that of the later kind of terrain.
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
        let surface =
            tops.max_by_key(|slab| (slab.stuff == Stuff::Wall, slab.slope, slab.stuff as u8));
        *solid = Slab { bottom: solid.bottom, ..*surface.unwrap() };
    }
    solids
}
