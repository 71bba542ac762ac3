//! Snapshots of live state, the difference between two, and following another world by them.

use std::collections::BTreeMap;

use super::{LiveChange, Navigator, Records};
use crate::level::edit::EditSet;
use crate::navigation::graph::{
    Block, BlockId, Door, DoorId, Link, LinkId, Paint, PaintId, Volume,
};
use crate::{Error, Result};

/// A world's doors, blocks, links, painted costs and edits at one moment. The default has none.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct LiveState {
    doors: BTreeMap<DoorId, Door>,
    blocks: BTreeMap<BlockId, Block>,
    links: BTreeMap<LinkId, Link>,
    paints: BTreeMap<PaintId, Paint>,
    edits: EditSet,
}

impl LiveState {
    /// The state in which a level starts, under the handles that its doors and links have in `records`.
    pub(crate) fn of_level(records: &Records) -> Self {
        let doors = records.level_doors.iter().map(|it| (DoorId(it.handle), it.original.clone()));
        let links = records.level_links.iter().map(|it| (LinkId(it.handle), it.original));
        Self { doors: doors.collect(), links: links.collect(), ..Self::default() }
    }

    /// The edits that make this state's voxels out of the level's own.
    pub(crate) fn edits(&self) -> Vec<crate::Edit> {
        self.edits.edits_since(&EditSet::default())
    }

    pub(super) fn without_edits(self) -> Self {
        Self { edits: EditSet::default(), ..self }
    }

    /// The doors, in order of id.
    pub fn doors(&self) -> impl Iterator<Item = (DoorId, &Door)> {
        self.doors.iter().map(|(&id, door)| (id, door))
    }

    /// The blocks, in order of id.
    pub fn blocks(&self) -> impl Iterator<Item = (BlockId, Block)> {
        self.blocks.iter().map(|(&id, &block)| (id, block))
    }

    /// The links, in order of id.
    pub fn links(&self) -> impl Iterator<Item = (LinkId, Link)> {
        self.links.iter().map(|(&id, &link)| (id, link))
    }

    /// The painted boxes and their factors, in order of id.
    pub fn paints(&self) -> impl Iterator<Item = (PaintId, Volume, f64)> {
        self.paints.iter().map(|(&id, paint)| (id, paint.volume, paint.factor))
    }

    /// What turns an `earlier` state of the same world into this one.
    pub fn changes_since(&self, earlier: &Self) -> Vec<LiveChange> {
        use LiveChange::*;
        let set = self.doors().filter(|(id, door)| {
            earlier.doors.get(id).is_some_and(|old| old.state() != door.state())
        });
        (only_in(&earlier.doors, &self.doors).map(|(id, _)| DoorRemoved(id)))
            .chain(only_in(&earlier.blocks, &self.blocks).map(|(id, _)| Unblocked(id)))
            .chain(only_in(&earlier.links, &self.links).map(|(id, _)| LinkRemoved(id)))
            .chain(only_in(&earlier.paints, &self.paints).map(|(id, _)| PaintRemoved(id)))
            .chain(set.map(|(id, door)| DoorSet(id, door.state())))
            .chain(
                only_in(&self.doors, &earlier.doors).map(|(id, door)| DoorAdded(id, door.clone())),
            )
            .chain(only_in(&self.blocks, &earlier.blocks).map(|(id, &block)| Blocked(id, block)))
            .chain(only_in(&self.links, &earlier.links).map(|(id, &link)| LinkAdded(id, link)))
            .chain(
                only_in(&self.paints, &earlier.paints)
                    .map(|(id, paint)| Painted(id, paint.volume, paint.factor)),
            )
            .chain(self.edits.edits_since(&earlier.edits).into_iter().map(Edited))
            .collect()
    }
}

fn only_in<'a, K: Ord + Copy, V>(
    map: &'a BTreeMap<K, V>,
    other: &BTreeMap<K, V>,
) -> impl Iterator<Item = (K, &'a V)> {
    map.iter().filter(|(id, _)| !other.contains_key(id)).map(|(&id, value)| (id, value))
}

impl Navigator {
    /// A snapshot of every door, block, link, painted cost and edit, loaded or not.
    pub fn live_state(&self) -> LiveState {
        LiveState {
            doors: self.fixtures.doors().map(|cell| (cell.id, cell.door())).collect(),
            blocks: self.live.blocks().iter().collect(),
            links: self.fixtures.links().map(|(id, &link)| (id, link)).collect(),
            paints: self
                .fixtures
                .paints()
                .map(|(id, volume, factor)| (id, Paint { volume, factor }))
                .collect(),
            edits: self.land.terrain.edits().clone(),
        }
    }
}

/// Makes one world follow the [`LiveChange`]s of another, as a client follows its server. It maps
/// the other world's handles to this one's, which may also have records of its own.
#[derive(Clone, Debug, Default)]
pub struct Mirror {
    doors: BTreeMap<DoorId, DoorId>,
    blocks: BTreeMap<BlockId, BlockId>,
    links: BTreeMap<LinkId, LinkId>,
    paints: BTreeMap<PaintId, PaintId>,
}

impl Mirror {
    /// A mirror of a world on the same level, in which the level's doors and links have these handles.
    pub(crate) fn of_level(navigator: &Navigator, doors: &[DoorId], links: &[LinkId]) -> Self {
        let own_doors = navigator.declared_doors().map(|(_, id)| id);
        let own_links = navigator.declared_links().map(|(_, id)| id);
        Self {
            doors: doors.iter().copied().zip(own_doors).collect(),
            links: links.iter().copied().zip(own_links).collect(),
            ..Self::default()
        }
    }

    /// Applies one change. Adding what is there already replaces it.
    ///
    /// # Errors
    /// It names something that was never added, or is out of range.
    pub fn apply(&mut self, navigator: &mut Navigator, change: &LiveChange) -> Result<()> {
        let unknown = || Error::stale("the change names something that was never added");
        match *change {
            LiveChange::DoorAdded(id, ref door) => self
                .doors
                .insert(id, navigator.add_door(door.clone())?)
                .map_or(Ok(()), |old| navigator.remove_door(old)),
            LiveChange::DoorSet(id, state) => {
                navigator.set_door(self.door(id).ok_or_else(unknown)?, state)
            }
            LiveChange::DoorRemoved(id) => {
                navigator.remove_door(self.doors.remove(&id).ok_or_else(unknown)?)
            }
            LiveChange::Blocked(id, block) => self
                .blocks
                .insert(id, navigator.block(block)?)
                .map_or(Ok(()), |old| navigator.unblock(old)),
            LiveChange::Unblocked(id) => {
                navigator.unblock(self.blocks.remove(&id).ok_or_else(unknown)?)
            }
            LiveChange::LinkAdded(id, link) => self
                .links
                .insert(id, navigator.add_link(link)?)
                .map_or(Ok(()), |old| navigator.remove_link(old)),
            LiveChange::LinkRemoved(id) => {
                navigator.remove_link(self.links.remove(&id).ok_or_else(unknown)?)
            }
            LiveChange::Painted(id, volume, factor) => self
                .paints
                .insert(id, navigator.paint(volume, factor)?)
                .map_or(Ok(()), |old| navigator.remove_paint(old)),
            LiveChange::PaintRemoved(id) => {
                navigator.remove_paint(self.paints.remove(&id).ok_or_else(unknown)?)
            }
            LiveChange::Edited(edit) => navigator.edit(edit),
        }
    }

    /// This world's handle for a door of the other.
    pub fn door(&self, id: DoorId) -> Option<DoorId> {
        self.doors.get(&id).copied()
    }

    /// This world's handle for a link of the other.
    pub fn link(&self, id: LinkId) -> Option<LinkId> {
        self.links.get(&id).copied()
    }
}
