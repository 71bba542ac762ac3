//! The nodes of a region that the footprints of props close.

use crate::Result;
use crate::base::space::{CHUNK_SIDE, Column, Grid, Place, RegionKey};
use crate::level::terrain::Terrain;
use crate::navigation::bake::Layout;
use crate::navigation::graph::{Fixtures, Live, Region, STACKS, StackIndex, Volume, WORD_MARGIN};
use crate::navigation::tables::Repair;
use crate::scenery::collection::Footprint;
use crate::scenery::scatter::Standing;

/// A footprint's line is followed in steps of this many cells, so that no cell on it is missed
/// that a walker could slip through.
const STRIDE: f64 = 0.25;

/// One bit for each column of a stack.
#[derive(Clone, Copy, Default)]
struct Cells([u64; 4]);

impl Cells {
    fn insert(&mut self, cell: u8) -> bool {
        let is_new = !self.contains(cell);
        self.0[usize::from(cell / 64)] |= 1 << (cell % 64);
        is_new
    }

    #[inline]
    fn contains(&self, cell: u8) -> bool {
        self.0[usize::from(cell / 64)] >> (cell % 64) & 1 == 1
    }
}

#[derive(Clone, Default)]
struct Sealed {
    cells: Cells,
    /// The cell and floor of each, in order.
    feet: Vec<(u8, i32)>,
}

#[derive(Default)]
pub(in crate::navigation::navigator) struct Seals {
    key: RegionKey,
    /// A node is closed if it is within this many steps of a prop's foot: a body's height, which
    /// takes in sloping ground and never another floor.
    slack: i32,
    /// By stack; empty until there is a seal.
    stacks: Vec<Sealed>,
}

impl Seals {
    /// The seals that a region has in the columns of `volume`.
    pub(in crate::navigation::navigator) fn find(
        props: Option<&Standing>,
        terrain: &dyn Terrain,
        layout: &Layout,
        key: RegionKey,
        volume: Volume,
    ) -> Result<Self> {
        let slack = layout.fits.iter().map(|fit| fit.height).min().unwrap_or(0);
        let (mut seals, grid) = (Self { key, slack, stacks: Vec::new() }, &layout.grid);
        let Some(props) = props else { return Ok(seals) };
        for (footprint, height) in props.footprints(terrain, layout.voxels_under(volume.into()))? {
            let floor = (height / grid.height_step).round() as i32;
            let columns = covered(grid, footprint).filter(|column| volume.contains(column.at(0)));
            columns.for_each(|column| seals.insert(column.at(floor)));
        }
        for stack in &mut seals.stacks {
            stack.feet.sort_unstable();
            stack.feet.dedup();
        }
        Ok(seals)
    }

    #[inline]
    pub(in crate::navigation::navigator) fn contains(&self, place: Place) -> bool {
        let find = || {
            let (stack, cell) = StackIndex::locate(self.key, place.column())?;
            let Sealed { cells, feet } = &self.stacks[stack.get()];
            let is_at = |&(at, floor): &(u8, i32)| {
                at == cell && floor.abs_diff(place.y) <= self.slack as u32
            };
            Some(cells.contains(cell) && feet.iter().any(is_at))
        };
        !self.stacks.is_empty() && find() == Some(true)
    }

    /// Derives the words that the seals in the stacks of `volume` bear on, each once.
    pub(in crate::navigation::navigator) fn apply(
        &self,
        graph: &Region,
        volume: Volume,
        (fixtures, live): (&Fixtures, &Live),
        repair: &mut Repair,
    ) {
        if self.stacks.is_empty() {
            return;
        }
        let (lattice, mut done) = (graph.bodies[0].grid.lattice, vec![Cells::default(); STACKS]);
        let mut is_new = |column: &Column| {
            StackIndex::locate(self.key, *column)
                .is_some_and(|(stack, cell)| done[stack.get()].insert(cell))
        };
        let near = Volume::new(volume.min().column().at(0), volume.max().column().at(0));
        let near = whole_chunks(near).grown(WORD_MARGIN, i32::MAX);
        for stack in StackIndex::touching(self.key, near) {
            let places = || {
                self.stacks[stack.get()]
                    .feet
                    .iter()
                    .map(|&foot| self.place(stack, foot))
                    .filter(|&place| near.contains(place))
            };
            let around = places().map(Place::column).flat_map(|column| {
                lattice.directions().map(move |way| lattice.neighbor(column, way)).chain([column])
            });
            for column in around.filter(&mut is_new) {
                graph.bodies.iter().for_each(|body| {
                    body.derive_column(column, fixtures, live, &|place| self.contains(place))
                });
            }
            if let Some(all) = places().map(Volume::from).reduce(Volume::union) {
                repair.add_live(all);
            }
        }
    }

    /// Takes over the stacks of `volume` from `fresh`, and gives what has changed in each.
    pub(super) fn replace(&mut self, volume: Volume, mut fresh: Self) -> Vec<Volume> {
        if self.stacks.is_empty() && fresh.stacks.is_empty() {
            return Vec::new();
        }
        self.stacks.resize(STACKS, Sealed::default());
        let replace = |stack: StackIndex| {
            let new = fresh.stacks.get_mut(stack.get()).map(std::mem::take).unwrap_or_default();
            let old = std::mem::replace(&mut self.stacks[stack.get()], new);
            let (old, new) = (&old.feet, &self.stacks[stack.get()].feet);
            let gone = old.iter().filter(|foot| new.binary_search(foot).is_err());
            let changed = gone.chain(new.iter().filter(|foot| old.binary_search(foot).is_err()));
            let all = changed.map(|&foot| self.place(stack, foot).into()).reduce(Volume::union)?;
            Some(all.grown(0, self.slack))
        };
        StackIndex::touching(fresh.key, volume).filter_map(replace).collect()
    }

    fn insert(&mut self, place: Place) {
        let Some((stack, cell)) = StackIndex::locate(self.key, place.column()) else { return };
        self.stacks.resize(STACKS, Sealed::default());
        let sealed = &mut self.stacks[stack.get()];
        sealed.cells.insert(cell);
        sealed.feet.push((cell, place.y));
    }

    fn place(&self, stack: StackIndex, (cell, floor): (u8, i32)) -> Place {
        let (origin, cell) = (stack.origin(self.key), i32::from(cell));
        Place::new(origin.x + cell % CHUNK_SIDE, floor, origin.z + cell / CHUNK_SIDE)
    }
}

/// Grown to the edges of the columns of chunks that it touches.
pub(super) fn whole_chunks(volume: Volume) -> Volume {
    let (min, max, low_bits) = (volume.min(), volume.max(), CHUNK_SIDE - 1);
    Volume::new(
        [min.x & !low_bits, min.y, min.z & !low_bits],
        [max.x | low_bits, max.y, max.z | low_bits],
    )
}

/// The columns whose centres a footprint holds, and those that its line runs through.
fn covered(grid: &Grid, footprint: Footprint) -> impl Iterator<Item = Column> {
    let (lattice, radius) = (grid.lattice, footprint.radius() / grid.cell);
    let [from, to] = footprint.ends().map(|end| end.map(|v| v / grid.cell));
    let along = [to[0] - from[0], to[1] - from[1]];
    let squared = along[0] * along[0] + along[1] * along[1];
    let at = move |part: f64| [0, 1].map(|axis| from[axis] + along[axis] * part);
    let is_inside = move |column: &Column| {
        let [x, z] = lattice.center(*column);
        let part =
            ((x - from[0]) * along[0] + (z - from[1]) * along[1]) / squared.max(f64::MIN_POSITIVE);
        let [near_x, near_z] = at(part.clamp(0.0, 1.0));
        (x - near_x) * (x - near_x) + (z - near_z) * (z - near_z) <= radius * radius
    };
    let min = lattice.column_at([0, 1].map(|axis| from[axis].min(to[axis]) - radius));
    let max = lattice.column_at([0, 1].map(|axis| from[axis].max(to[axis]) + radius));
    let around = Volume::new(min.at(0), max.at(0)).grown(1, 0);
    let strides = (squared.sqrt() / STRIDE).ceil() as u32;
    let line =
        (0..=strides).map(move |i| lattice.column_at(at(f64::from(i) / f64::from(strides.max(1)))));
    line.chain(around.columns().filter(is_inside))
}
