//! What searches see, for tools that draw it.

use super::walk::{Cursor, Walk};
use crate::base::space::{Place, REGION_SIDE};
use crate::navigation::graph::Volume;
use crate::navigation::tables::exits_where;
use crate::{Error, Result};

const MAX_LAYERS: u32 = 16;

/// A node as one walker's searches see it.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct InspectedNode {
    /// Where it is.
    pub place: Place,
    /// A bit for each [direction](crate::space::Direction::index) in which the walker's
    /// profile has an exit.
    pub exits: u16,
    /// Those of them that the walker can take now, past blocks and doors, into loaded land.
    pub open_exits: u16,
    /// Nodes with the same number can reach each other without passing a door. Any tick may
    /// renumber them.
    pub island: u32,
    /// Whether a block or a prop closes the node itself.
    pub is_blocked: bool,
}

impl InspectedNode {
    pub(super) fn new<'a>(walk: &Walk<'a>, at: &Cursor<'a>) -> Self {
        Self {
            place: at.place(),
            exits: at.slot.exits(),
            open_exits: exits_where(at.slot.exits(), |exit| walk.step(at, exit).found().is_some()),
            island: walk.island(at),
            is_blocked: walk.word(at).is_sealed(),
        }
    }
}

/// Calls `visit` with each loaded node of a box, unless the box is too large.
pub(super) fn inspect<'a>(
    walk: &Walk<'a>,
    places: Volume,
    mut visit: impl FnMut(Cursor<'a>),
) -> Result<()> {
    let (grid, min, max) = (walk.rules.grid, places.min().checked()?, places.max().checked()?);
    let width = min.x.abs_diff(max.x).max(min.z.abs_diff(max.z));
    let layers = grid.region_of(max).y.abs_diff(grid.region_of(min).y);
    if width >= REGION_SIDE as u32 || layers >= MAX_LAYERS {
        return Err(Error::limit(format!(
            "a box to inspect is at most {REGION_SIDE} columns wide and {MAX_LAYERS} regions high"
        )));
    }
    walk.each_in(places, |found| found.found().into_iter().for_each(&mut visit));
    Ok(())
}
