//! What searches see, for tools that draw it.

use super::walk::{Cursor, Walk};
use super::{View, Walker};
use crate::base::space::{Direction, Place, REGION_SIDE};
use crate::navigation::graph::Volume;
use crate::{Error, Result};

const MAX_LAYERS: u32 = 16;

/// A node as one walker's searches see it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct InspectedNode {
    /// Where it is.
    pub place: Place,
    /// A bit for each [direction](Direction::index) in which the walker's profile has an exit.
    pub exits: u16,
    /// Those of them that the walker can take now, past blocks and doors, into loaded land.
    pub open_exits: u16,
    /// Nodes with the same number reach each other through no door. Any tick may renumber them.
    pub island: u32,
    /// Whether a block or a prop closes the node itself.
    pub is_blocked: bool,
}

impl View {
    /// Fills `nodes` with those in a box that are loaded.
    ///
    /// # Errors
    /// The box is out of range, over 512 columns wide or over 16 regions high, or the profile is of
    /// another world.
    pub fn inspect_nodes(
        &self,
        walker: Walker,
        places: Volume,
        nodes: &mut Vec<InspectedNode>,
    ) -> Result<()> {
        nodes.clear();
        self.inspect(walker, places, |walk, at| {
            let exits = at.slot.exits();
            let open = Direction::each(exits).filter(|&way| walk.step(at, way).found().is_some());
            nodes.push(InspectedNode {
                place: at.place(),
                exits,
                open_exits: open.fold(0, |mask, way| mask | way.bit()),
                island: walk.island(at),
                is_blocked: walk.word(at).is_sealed(),
            });
        })
    }

    /// Fills `gates` with the portals in a box, where fast routes cross between clusters of 16×16
    /// columns, enter doors or take links. Each is listed with every node that it is joined to.
    ///
    /// # Errors
    /// As [`inspect_nodes`](Self::inspect_nodes).
    ///
    /// It is for the viewer of the same release, and may change.
    #[doc(hidden)]
    pub fn inspect_portals(
        &self,
        walker: Walker,
        places: Volume,
        gates: &mut Vec<[Place; 2]>,
    ) -> Result<()> {
        gates.clear();
        self.inspect(walker, places, |_, at| {
            let Some(portal) = at.cluster.portal_at(at.node.spot.slot) else { return };
            let own = at.cluster.gates.iter().filter(|gate| usize::from(gate.portal) == portal);
            gates.extend(own.map(|gate| [at.place(), gate.there]));
        })
    }

    fn inspect<'a>(
        &'a self,
        walker: Walker,
        places: Volume,
        mut visit: impl FnMut(&Walk<'a>, &Cursor<'a>),
    ) -> Result<()> {
        let (walk, min, max) =
            (self.walk(walker)?, places.min().checked()?, places.max().checked()?);
        let layers = self.grid().region_of(max).y.abs_diff(self.grid().region_of(min).y);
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
}
