//! Single nodes by id, for tools and for games with searches of their own.

use super::residents::{Resident, Residents};
use crate::base::space::{CHUNK_SIDE, Column, NodeId};
use crate::navigation::graph::{BodyGraph, Spot, StackIndex};
use crate::navigation::search::NodeInfo;
use crate::{Error, Result};

/// The id of a node of the body with this index.
pub(super) fn id_of(resident: &Resident, body: usize, spot: Spot) -> NodeId {
    id_in(&resident.graph.bodies[body], resident, body, spot)
}

/// The id of every node of a body. It reads a clone of the graph, so as to leave no stack open.
pub(super) fn all_ids(resident: &Resident, body: usize) -> Vec<NodeId> {
    let graph = resident.graph.bodies[body].clone();
    graph.nodes().map(|spot| id_in(&graph, resident, body, spot)).collect()
}

fn id_in(graph: &BodyGraph, resident: &Resident, body: usize, spot: Spot) -> NodeId {
    let morton = graph.grid.chunk_of(graph.place(spot)).morton();
    let sheet = graph.stack(spot.stack).sheet_of(spot.slot);
    let id = NodeId::new(resident.slot.into(), morton, graph.slot(spot).cell, sheet);
    id.stamped(body, resident.generation(spot.stack))
}

/// The inverse of [`id_of`].
pub(super) fn resolve(residents: &Residents, id: NodeId) -> Result<(&BodyGraph, Spot)> {
    let find = || {
        let resident = residents.in_slot(id.slot())?;
        let graph = resident.graph.bodies.get(id.body())?;
        let chunk = graph.key.chunk(id.morton());
        let corner = Column::new(chunk.x * CHUNK_SIDE, chunk.z * CHUNK_SIDE);
        let (stack, _) = StackIndex::locate(graph.key, corner)?;
        let slot = graph.stacks.get(stack)?.column(id.cell()).nth(id.sheet().into())?;
        let spot = Spot { stack, slot };
        (graph.slot(spot).is_own() && id_of(resident, id.body(), spot) == id)
            .then_some((graph, spot))
    };
    let stale = || Error::stale("that node's region has been unloaded, or its chunk baked again");
    find().ok_or_else(stale)
}

pub(super) fn describe(graph: &BodyGraph, spot: Spot) -> NodeInfo {
    let (slot, stack, place) = (graph.slot(spot), graph.stack(spot.stack), graph.place(spot));
    let exits = stack.walk_mask(&graph.grid, spot.slot, slot.exits(), place, |direction| {
        graph.place(graph.follow(spot, direction))
    });
    let word = stack.word(spot.slot);
    NodeInfo {
        place,
        kind: slot.kind,
        exits,
        open_exits: exits.only(!word.blocked()),
        island: None,
        is_blocked: word.is_sealed(),
        is_passing: slot.is_passing(),
    }
}
