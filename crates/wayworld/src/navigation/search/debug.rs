//! What searches see, for tools that draw it.

use super::request::Walker;
use super::view::View;
use super::walk::{Cursor, Walk};
use crate::base::space::{Direction, Place, REGION_SIDE};
use crate::navigation::graph::Volume;
use crate::{Error, Result};

const MAX_LAYERS: u32 = 16;

/// A node as one walker's searches see it.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct InspectedNode {
    /// Where it is.
    pub place: Place,
    /// A bit for each [direction](Direction::index) in which the walker's profile has an exit.
    pub exits: u16,
    /// Those of them that the walker can take now, past blocks and doors, into loaded land.
    pub open_exits: u16,
    /// Nodes with the same number can reach each other without passing a door. Any tick may
    /// renumber them.
    pub island: u32,
    /// Whether a block or a prop closes the node itself.
    pub is_blocked: bool,
}

/// See [`View::inspect_nodes`].
pub(super) fn inspect_nodes(
    view: &View,
    walker: Walker,
    places: Volume,
    nodes: &mut Vec<InspectedNode>,
) -> Result<()> {
    nodes.clear();
    inspect(view, walker, places, |walk, at| {
        let exits = at.slot.exits();
        let open =
            Direction::each(exits).filter(|&direction| walk.step(at, direction).found().is_some());
        nodes.push(InspectedNode {
            place: at.place(),
            exits,
            open_exits: open.fold(0, |mask, direction| mask | direction.bit()),
            island: walk.island(at),
            is_blocked: walk.word(at).is_sealed(),
        });
    })
}

/// See [`View::inspect_portals`].
pub(super) fn inspect_portals(
    view: &View,
    walker: Walker,
    places: Volume,
    gates: &mut Vec<[Place; 2]>,
) -> Result<()> {
    gates.clear();
    inspect(view, walker, places, |_, at| {
        let Some(portal) = at.cluster.portal_at(at.node.spot.slot) else { return };
        let own = at.cluster.gates.iter().filter(|gate| usize::from(gate.portal) == portal);
        gates.extend(own.map(|gate| [at.place(), gate.there]));
    })
}

fn inspect(
    view: &View,
    walker: Walker,
    places: Volume,
    mut visit: impl FnMut(&Walk<'_>, &Cursor<'_>),
) -> Result<()> {
    let (walk, min, max) = (view.walk(walker)?, places.min().checked()?, places.max().checked()?);
    let layers = view.grid().region_of(max).y.abs_diff(view.grid().region_of(min).y);
    if min.x.abs_diff(max.x).max(min.z.abs_diff(max.z)) >= REGION_SIDE as u32
        || layers >= MAX_LAYERS
    {
        return Err(Error::limit(format!(
            "a box to inspect is at most {REGION_SIDE} columns wide and {MAX_LAYERS} regions high"
        )));
    }
    walk.each_in(places, |found| found.found().iter().for_each(|at| visit(&walk, at)));
    Ok(())
}
