//! Works out the flags of nodes from the blocks, doors, links and obstacles around them.
//!
//! Flags are always computed afresh from those records, never adjusted. So overlapping blocks
//! don't undo each other, and it doesn't matter in which order changes or loads come.
//!
//! The writer works one tile at a time. Each record near the tile is first rasterized into a dense
//! *window* of nodes, and a node's flags then follow from its own entry there and its neighbours'.
//!
//! Writing is safe beside searches and other writers. Only blocks can change meanwhile, and they
//! are locked for the whole of a tile, so two writers at once store the same flags.

use super::body_shape::Clearance;
use super::window::{Window, WindowNode};
use super::{BlockBook, BodyGraph, CELLS, Fixtures, NodeFlags, ObstacleMask, Region};
use super::{SharedState, Slot, StackIndex, Volume};
use crate::base::space::{Direction, Lattice, MAX_DIRECTIONS, SHORT_DIRECTIONS};

/// How many columns away a record can affect a node's flags: one long step.
pub(crate) const FLAG_MARGIN: i32 = 2;
const TILE_COLUMNS: i32 = 32;

/// All that flags depend on.
#[derive(Clone, Copy)]
pub(crate) struct FlagWriter<'a> {
    pub fixtures: &'a Fixtures,
    pub shared: &'a SharedState,
    /// The obstacle mask of the region whose flags are being written.
    pub obstacles: &'a ObstacleMask,
}

impl FlagWriter<'_> {
    /// Updates every node and ghost that a record in `volume` can affect.
    pub(crate) fn update(self, region: &Region, volume: Volume) {
        let step = if region.bodies[0].grid.lattice == Lattice::Hex { FLAG_MARGIN } else { 1 };
        let near = volume.grown(step, i32::MAX).clipped(region.stored_columns());
        for tile in near.into_iter().flat_map(tiles) {
            let blocks = self.shared.blocks();
            for (body, graph) in region.bodies.iter().enumerate() {
                let mut window = Window::new(graph, tile.grown(step, 0));
                self.draw_records(&mut window, &blocks, body, graph);
                self.write_flags(&window, graph, tile);
                for index in StackIndex::touching(graph.key, tile) {
                    if let Some(stack) = graph.stacks.get(index) {
                        self.obstacles.mark_links(index, body as u8, stack);
                    }
                }
            }
        }
    }

    /// For each stack, a box around the nodes that obstacles close, limited to those that can
    /// affect the stacks that hold `volume`.
    pub(crate) fn under_obstacles(self, region: &Region, volume: Volume) -> Vec<Volume> {
        let near = volume.whole_chunks().grown(FLAG_MARGIN, i32::MAX);
        Vec::from_iter(StackIndex::touching(region.key, near).filter_map(|stack| {
            let places = self.obstacles.in_stack(stack).iter().map(|it| it.place(region.key));
            places.filter(|&place| near.contains(place)).map(Volume::from).reduce(Volume::union)
        }))
    }

    /// Rasterizes obstacles, blocks, doors and links into `window`. `graph` must belong to `body`.
    fn draw_records(self, window: &mut Window, blocks: &BlockBook, body: usize, graph: &BodyGraph) {
        let (area, shape) = (window.area, &self.fixtures.bodies[body]);
        for stack in StackIndex::touching(graph.key, area) {
            for closed in self.obstacles.in_stack(stack).iter().filter(|it| it.closes_node_of(body))
            {
                if let Some(node) = window.find(closed.place(graph.key)) {
                    node.clearance = node.clearance.min(closed.clearance);
                }
            }
        }
        for block in blocks.in_columns(shape.around(area)) {
            window.each_in(shape.around(block.volume()), |node| {
                node.restrict(block, shape, graph.grid.lattice);
            });
        }
        if self.fixtures.has_any_near(area) {
            window.each_in(area, |node| {
                node.is_in_door = self.fixtures.barriers_at(body, node.place).next().is_some();
                node.has_link = self.fixtures.links_at(node.place).next().is_some();
            });
        }
    }

    fn write_flags(self, window: &Window, graph: &BodyGraph, tile: Volume) {
        let lattice = graph.grid.lattice;
        // The window index offset to each neighbour, for a node on an even row and on an odd one.
        let mut offsets = [[0; MAX_DIRECTIONS]; 2];
        for (row, direction) in lattice.directions().flat_map(|it| [(0, it), (1, it)]) {
            let [x, z] = lattice.offset(row, direction);
            offsets[row as usize][direction.index()] = (z * window.width + x) as isize;
        }
        graph.each_node_in(tile, |stack, slot, place| {
            let (column, baked) = (window.index(place), stack.slots[usize::from(slot)]);
            let offsets = &offsets[(place.z & 1) as usize];
            let general = || {
                let here = window.floor(column, stack.sheet_of(slot));
                let mut ends = [here; MAX_DIRECTIONS];
                for direction in Direction::each(baked.exits()) {
                    let column = column.wrapping_add_signed(offsets[direction.index()]);
                    ends[direction.index()] =
                        window.floor(column, stack.target_sheet(slot, direction));
                }
                self.flags_of(lattice, baked, here, &ends)
            };
            if !window.has_only_obstacles || baked.is_sheeted() || usize::from(slot) >= CELLS {
                return stack.set_flags(slot, general());
            }
            let flags = match lattice {
                Lattice::Square => flags_on_top_floor::<8>(window, column, offsets, baked),
                Lattice::Hex => flags_on_top_floor::<12>(window, column, offsets, baked),
            };
            debug_assert_eq!(flags, general());
            stack.set_flags(slot, flags);
        });
    }

    /// `ends` has the node that each exit leads to.
    #[inline]
    fn flags_of(
        self,
        lattice: Lattice,
        baked: Slot,
        here: &WindowNode,
        ends: &[&WindowNode; MAX_DIRECTIONS],
    ) -> NodeFlags {
        let is_blocked = |from: &WindowNode, direction: Direction, to: &WindowNode| {
            (from.closed_exits & direction.bit() != 0)
                | (to.closed_entries & direction.bit() != 0)
                | !to.clearance.admits(from.clearance)
                | (to.box_clearance < from.box_clearance)
        };
        let is_closed = |from: &WindowNode, direction: Direction, to: &WindowNode| {
            let doors = || self.fixtures.doors_entered(from.place, to.place);
            is_blocked(from, direction, to)
                || to.is_in_door && doors().any(|door| door.opposes(lattice, direction))
        };
        let (mut closed, mut is_near_door) = (0, here.is_in_door);
        for direction in Direction::each(baked.exits() & SHORT_DIRECTIONS) {
            let end = ends[direction.index()];
            closed |= u16::from(is_closed(here, direction, end)) << direction.0;
            is_near_door |= end.is_in_door;
        }
        // A long step cuts the corner between two short ones, so both ways round must be open.
        for direction in Direction::each(baked.exits() & !SHORT_DIRECTIONS) {
            let ([left, right], end) = (lattice.flanks(direction), ends[direction.index()]);
            let is_cut_off = closed & (left.bit() | right.bit()) != 0
                || is_closed(ends[left.index()], right, end)
                || is_closed(ends[right.index()], left, end)
                || is_blocked(here, direction, end);
            closed |= u16::from(is_cut_off) << direction.0;
            is_near_door |= end.is_in_door;
        }
        let is_sealed = here.clearance.min(here.box_clearance) < Clearance::OPEN;
        NodeFlags::new(closed, is_near_door, here.has_link, is_sealed)
    }
}

/// [`FlagWriter::flags_of`] without a branch, for the common case of a moving obstacle: the window
/// has nothing else, and the node and the ends of its exits are top floors.
#[inline]
fn flags_on_top_floor<const DIRECTIONS: usize>(
    window: &Window,
    column: usize,
    offsets: &[isize; MAX_DIRECTIONS],
    baked: Slot,
) -> NodeFlags {
    let clearance = |offset| window.floor(column.wrapping_add_signed(offset), 0).clearance;
    let (here, mut closed) = (clearance(0), 0);
    for long in (1..DIRECTIONS).step_by(2) {
        let (left, right) =
            (clearance(offsets[long - 1]), clearance(offsets[(long + 1) % DIRECTIONS]));
        let end = clearance(offsets[long]);
        let is_long_open =
            left.admits(here) & right.admits(here) & end.admits(left.max(right).max(here));
        closed |= u16::from(!left.admits(here)) << (long - 1) | u16::from(!is_long_open) << long;
    }
    NodeFlags::new(closed & baked.exits(), false, false, here < Clearance::OPEN)
}

fn tiles(volume: Volume) -> impl Iterator<Item = Volume> {
    let (min, max) = (volume.min(), volume.max());
    let spans = |from: i32, to: i32| {
        let starts = (from..=to).step_by(TILE_COLUMNS as usize);
        starts.map(move |start| [start, to.min(start + TILE_COLUMNS - 1)])
    };
    spans(min.z, max.z).flat_map(move |[z0, z1]| {
        spans(min.x, max.x).map(move |[x0, x1]| Volume::new([x0, min.y, z0], [x1, max.y, z1]))
    })
}
