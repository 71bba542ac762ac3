//! From the records of blocks, doors and links to nodes' words.

use super::{APRON, Block, BlockBook, BodyGraph, Fixtures, Live, Spot, Volume, Word};
use crate::base::space::{Column, Direction, MAX_DIRECTIONS, Place, SHORT_DIRECTIONS};

/// How many columns from a record a word can depend on it: one long step.
pub(crate) const WORD_MARGIN: i32 = 2;

/// Makes the words of every node and ghost that a record in `volume` can bear on agree with the
/// records, and with the places that props `seal`. Safe beside searches and other writers.
pub(crate) fn derive_words(
    graph: &BodyGraph,
    volume: Volume,
    fixtures: &Fixtures,
    live: &Live,
    seal: &impl Fn(Place) -> bool,
) {
    let stored = Volume::of_region(&graph.grid, graph.key).grown(APRON, i32::MAX);
    let Some(reach) = volume.grown(WORD_MARGIN, 0).clipped(stored) else { return };
    reach.columns().for_each(|column| graph.derive_column(column, fixtures, live, seal));
}

impl BodyGraph {
    /// As [`derive_words`], for the nodes and ghosts of one column.
    pub(crate) fn derive_column(
        &self,
        column: Column,
        fixtures: &Fixtures,
        live: &Live,
        seal: &impl Fn(Place) -> bool,
    ) {
        for spot in self.column(column) {
            let derive = || derive(self, spot, fixtures, &live.blocks(), seal);
            self.stack(spot.stack).rewrite_word(spot.slot, derive);
        }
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
    fn at(place: Place, fixtures: &Fixtures, blocks: &BlockBook, is_sealed: bool) -> Self {
        let in_door = fixtures.doors_at(place).next().is_some();
        let blocks = blocks.at(place).chain(is_sealed.then(|| Block::node(place)));
        blocks.fold(Self { place, in_door, ..Self::default() }, |sum, block| Self {
            exits: sum.exits | block.exits(),
            entries: sum.entries | block.entries(),
            sealed: sum.sealed || block.seals(),
            ..sum
        })
    }
}

fn derive(
    graph: &BodyGraph,
    spot: Spot,
    fixtures: &Fixtures,
    blocks: &BlockBook,
    seal: &impl Fn(Place) -> bool,
) -> Word {
    let lattice = graph.grid.lattice;
    let exits = graph.slot(spot).exits();
    let guarded = |place| Guarded::at(place, fixtures, blocks, seal(place));
    let here = guarded(graph.place(spot));
    let mut ends = [Guarded::default(); MAX_DIRECTIONS];
    for direction in Direction::each(exits) {
        ends[direction.index()] = guarded(graph.place(graph.follow(spot, direction)));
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
