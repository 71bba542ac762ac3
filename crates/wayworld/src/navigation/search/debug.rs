//! What searches see, for tools that draw it.

use super::walk::{Cursor, Walk};
use crate::base::space::{Place, REGION_SIDE, WalkMask};
use crate::level::terrain::TerrainKind;
use crate::navigation::graph::Volume;
use crate::navigation::tables::exits_where;
use crate::{Error, Result};

const MAX_LAYERS: u32 = 16;

/// One node: as it was baked, from [`Navigator::node`](crate::Navigator::node), or as one walker's
/// searches see it, from [`inspect_nodes`](super::View::inspect_nodes).
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct NodeInfo {
    /// Where it is.
    pub place: Place,
    /// What it is like to walk on.
    pub kind: TerrainKind,
    /// Its exits. A walker has only those that its profile allows.
    pub exits: WalkMask,
    /// The exits that no block closes. For a walker, only those that its doors let it take and that
    /// lead to loaded land.
    pub open_exits: WalkMask,
    /// The node's island: a walker can go between nodes with the same number without passing a
    /// door. Any tick may renumber islands. It is `None` from
    /// [`Navigator::node`](crate::Navigator::node).
    pub island: Option<u32>,
    /// Whether a block, an obstacle or a prop closes the node itself.
    pub is_blocked: bool,
    /// Whether the node is only part of a drop over a ledge. The body may pass it, but can't stand
    /// there.
    pub is_passing: bool,
}

impl NodeInfo {
    pub(super) fn for_walker<'a>(walk: &Walk<'a>, at: &Cursor<'a>) -> Self {
        let (place, allowed) = (at.place(), at.slot.exits());
        let end_of = |exit| walk.follow(at, exit).place();
        let exits = at.cluster.stack.walk_mask(
            &walk.view.grid(),
            at.node.spot.slot,
            allowed,
            place,
            end_of,
        );
        Self {
            place,
            kind: at.slot.kind,
            exits,
            open_exits: exits
                .only(exits_where(allowed, |exit| walk.step(at, exit).found().is_some())),
            island: Some(walk.island(at)),
            is_blocked: walk.word(at).is_sealed(),
            is_passing: at.slot.is_passing(),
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
