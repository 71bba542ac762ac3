//! Single nodes and chunks, for tools and for games with searches of their own.

use super::Navigator;
use super::land::Resident;
use crate::base::space::{
    CHUNK_SIDE, Column, Direction, Layers, Level, NavChunkKey, NodeId, Place, RegionKey, WalkMask,
};
use crate::level::terrain::TerrainKind;
use crate::navigation::bake::BodyId;
use crate::navigation::graph::{BodyGraph, Spot, StackIndex};
use crate::navigation::search::not_loaded;
use crate::{Error, Result};

/// One node of one body.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct NodeInfo {
    /// Where it is.
    pub place: Place,
    /// What it is like to walk on.
    pub kind: TerrainKind,
    /// Its exits as they were baked.
    pub exits: WalkMask,
    /// Those of them that no block closes. Doors depend on the walker, and are not counted.
    pub open_exits: WalkMask,
}

impl Navigator {
    /// The id of the node at a place, if the body can stand there.
    ///
    /// # Errors
    /// Its region is not loaded, or the place or the body is out of range.
    pub fn node_id(&self, body: BodyId, place: Place) -> Result<Option<NodeId>> {
        let Some((resident, graph)) = self.graph(body, self.grid().region_of(place.checked()?))?
        else {
            return Ok(None);
        };
        Ok(graph.find(place).map(|spot| id_of(resident, body.index(), spot)))
    }

    /// The node that an id names.
    ///
    /// # Errors
    /// Its region has been unloaded, or its chunk baked again, since the id was given.
    pub fn node(&self, id: NodeId) -> Result<NodeInfo> {
        self.resolve(id).map(|(graph, spot)| describe(graph, spot))
    }

    /// Where a node's baked exit leads, even if that is not loaded.
    ///
    /// # Errors
    /// As [`node`](Self::node).
    pub fn neighbor(&self, id: NodeId, direction: Direction) -> Result<Option<Place>> {
        let (graph, spot) = self.resolve(id)?;
        Ok((graph.slot(spot).exits() & direction.bit() != 0)
            .then(|| graph.place(graph.follow(spot, direction))))
    }

    /// Every node of a body in a region.
    ///
    /// # Errors
    /// The region is not loaded, or the body is of another world.
    pub fn nodes(&self, body: BodyId, key: RegionKey) -> Result<impl Iterator<Item = NodeId>> {
        let found = self.graph(body, key)?.into_iter();
        Ok(found.flat_map(move |(resident, graph)| {
            graph.nodes().map(move |spot| id_of(resident, body.index(), spot))
        }))
    }

    /// The layers of all of a body's nodes in a chunk; none if it has no nodes.
    ///
    /// # Errors
    /// As [`nodes`](Self::nodes).
    pub fn chunk_layers(&self, body: BodyId, chunk: NavChunkKey) -> Result<Layers> {
        let Some((_, graph)) = self.graph(body, chunk.region())? else { return Ok(Layers::NONE) };
        let stack = StackIndex::locate(graph.key, corner(chunk))
            .and_then(|(index, _)| graph.stacks[index.get()].as_ref());
        let slots = stack.iter().flat_map(|stack| stack.slots.iter());
        let inside = slots.filter(|slot| {
            slot.is_own() && slot.floor.div_euclid(graph.grid.chunk_height) == chunk.y
        });
        Ok(inside
            .filter_map(|slot| self.palette().kind_layers(slot.kind))
            .fold(Layers::NONE, |all, layers| all | layers))
    }

    /// `None` for a region that does not exist.
    fn graph(&self, body: BodyId, key: RegionKey) -> Result<Option<(&Resident, &BodyGraph)>> {
        if body.index() >= self.layout.fits.len() {
            return Err(Error::stale("that body is of another world"));
        }
        match self.land.residents.get(&key) {
            Some(resident) => Ok(Some((resident, &resident.graph.bodies[body.index()]))),
            None if self.catalog().contains(key) => Err(not_loaded(key)),
            None => Ok(None),
        }
    }

    fn resolve(&self, id: NodeId) -> Result<(&BodyGraph, Spot)> {
        let find = || {
            let key = self.land.slots.get(id.slot())?.0?;
            let resident = self.land.residents.get(&key)?;
            let graph = resident.graph.bodies.get(id.body())?;
            let (stack, _) = StackIndex::locate(key, corner(key.chunk(id.morton())))?;
            let slot =
                graph.stacks[stack.get()].as_ref()?.column(id.cell()).nth(id.sheet().into())?;
            let spot = Spot { stack, slot };
            (graph.slot(spot).is_own() && id_of(resident, id.body(), spot) == id)
                .then_some((graph, spot))
        };
        find().ok_or_else(|| {
            Error::stale("that node's region has been unloaded, or its chunk baked again")
        })
    }
}

fn corner(chunk: NavChunkKey) -> Column {
    Column::new(chunk.x * CHUNK_SIDE, chunk.z * CHUNK_SIDE)
}

fn id_of(resident: &Resident, body: usize, spot: Spot) -> NodeId {
    let graph = &resident.graph.bodies[body];
    let morton = graph.grid.chunk_of(graph.place(spot)).morton();
    let id = NodeId::new(
        resident.slot.into(),
        morton,
        graph.slot(spot).cell,
        graph.stack(spot.stack).sheet_of(spot.slot),
    );
    id.stamped(body, resident.generations[spot.stack.get()])
}

fn describe(graph: &BodyGraph, spot: Spot) -> NodeInfo {
    let (slot, stack, place) = (graph.slot(spot), graph.stack(spot.stack), graph.place(spot));
    let mask = |exits: u16| {
        Direction::each(exits).fold(WalkMask::default(), |mask, direction| {
            let end = graph.place(graph.follow(spot, direction));
            let level = match graph.grid.chunk_of(end).y - graph.grid.chunk_of(place).y {
                0 => Level::Same,
                1.. => Level::Up,
                _ => Level::Down,
            };
            mask.with_exit(
                direction,
                level,
                stack.target_sheet(spot.slot, direction) != stack.sheet_of(spot.slot),
            )
        })
    };
    NodeInfo {
        place,
        kind: slot.kind,
        exits: mask(slot.exits()),
        open_exits: mask(slot.exits() & !stack.word(spot.slot).blocked()),
    }
}
