//! From the records of blocks, doors and links to nodes' words.

use super::{APRON, BlockBook, BodyGraph, Fixtures, Live, Spot, Volume, Word};
use crate::space::{Direction, MAX_DIRECTIONS, Place, SHORT_DIRECTIONS};

/// How many columns from a record a word can depend on it: one long step.
pub(crate) const WORD_MARGIN: i32 = 2;

/// Makes the words of every node and ghost that a record in `volume` can bear on agree with the
/// records. Safe beside searches and other writers.
pub(crate) fn derive_words(graph: &BodyGraph, volume: Volume, fixtures: &Fixtures, live: &Live) {
    let stored = Volume::of_region(&graph.grid, graph.key).grown(APRON, i32::MAX);
    let Some(reach) = volume.grown(WORD_MARGIN, 0).clipped(stored) else { return };
    for spot in reach.columns().flat_map(|column| graph.column(column)) {
        let derive = || derive(graph, spot, fixtures, &live.blocks());
        graph.stack(spot.stack).rewrite_word(spot.slot, derive);
    }
}

/// A place, and what its blocks forbid.
#[derive(Clone, Copy, Default)]
struct Guarded {
    place: Place,
    exits: u16,
    entries: u16,
    sealed: bool,
    in_door: bool,
}

impl Guarded {
    fn at(place: Place, fixtures: &Fixtures, blocks: &BlockBook) -> Self {
        let in_door = fixtures.doors_at(place).next().is_some();
        blocks.at(place).fold(Self { place, in_door, ..Self::default() }, |sum, block| Self {
            exits: sum.exits | block.exits(),
            entries: sum.entries | block.entries(),
            sealed: sum.sealed || block.seals(),
            ..sum
        })
    }
}

fn derive(graph: &BodyGraph, spot: Spot, fixtures: &Fixtures, blocks: &BlockBook) -> Word {
    let lattice = graph.grid.lattice;
    let exits = graph.slot(spot).exits();
    let here = Guarded::at(graph.place(spot), fixtures, blocks);
    let mut ends = [Guarded::default(); MAX_DIRECTIONS];
    for direction in Direction::each(exits) {
        let place = graph.place(graph.follow(spot, direction));
        ends[direction.index()] = Guarded::at(place, fixtures, blocks);
    }
    let shut = |from: &Guarded, direction: Direction, to: &Guarded| {
        let mut doors = fixtures.doors_entered(from.place, to.place);
        from.exits & direction.bit() != 0
            || to.entries & lattice.opposite(direction).bit() != 0
            || to.in_door && doors.any(|door| door.opposes(lattice, direction))
    };
    let mut blocked = 0;
    for direction in Direction::each(exits & SHORT_DIRECTIONS) {
        blocked |= u16::from(shut(&here, direction, &ends[direction.index()])) << direction.0;
    }
    for direction in Direction::each(exits & !SHORT_DIRECTIONS) {
        let ([left, right], end) = (lattice.flanks(direction), &ends[direction.index()]);
        let closed = blocked & (left.bit() | right.bit()) != 0
            || shut(&ends[left.index()], right, end)
            || shut(&ends[right.index()], left, end)
            || here.exits & direction.bit() != 0
            || end.entries & lattice.opposite(direction).bit() != 0;
        blocked |= u16::from(closed) << direction.0;
    }
    let near_door = here.in_door || ends.iter().any(|end| end.in_door);
    Word::new(blocked, near_door, fixtures.links_at(here.place).next().is_some(), here.sealed)
}
