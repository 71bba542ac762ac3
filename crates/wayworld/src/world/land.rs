//! Calls that change the land: doors, links, blocks, costs, voxels and profiles.

use std::collections::BTreeMap;
use std::sync::OnceLock;

use super::World;
use super::save::Op;
use crate::base::space::RegionKey;
use crate::base::space::hash::FastMap;
use crate::navigation::graph::{
    Block, BlockId, Door, DoorId, DoorState, Link, LinkId, PaintId, Volume,
};
use crate::navigation::search::{Profile, ProfileId};
use crate::{Edit, LiveState, Navigator, Result};

/// What the world keeps about its land, beside the navigator.
pub(super) struct Land {
    pub fingerprint: u64,
    /// The doors and links that came with the level.
    pub declared: LiveState,
    /// By serial number. An edit goes once a later one has covered the same box.
    pub edits: BTreeMap<u64, Edit>,
    boxes: FastMap<[[i32; 3]; 2], u64>,
    /// How often the records have changed, and the props.
    pub editions: [u64; 2],
    /// Of the records, and of the edits.
    pub hashes: [OnceLock<u64>; 2],
}

impl Land {
    pub(super) fn new(navigator: &Navigator) -> Result<Self> {
        let (edits, boxes, editions, hashes) = Default::default();
        let (fingerprint, declared) = (navigator.fingerprint()?, navigator.live_state());
        Ok(Self { fingerprint, declared, edits, boxes, editions, hashes })
    }
}

/// Each of these is like the [`Navigator`] method of its name, and is in force by the end of the
/// next tick.
impl World {
    /// Builds the tables that make a profile's exact searches quick. Agents don't use them, so a
    /// save doesn't hold them. Like saving, it first finishes repairs.
    pub fn prepare_exact(&mut self, profile: ProfileId) -> Result<()> {
        self.settle(false)?;
        self.navigator.prepare_exact(profile)
    }

    /// Adds a door.
    pub fn add_door(&mut self, door: Door) -> Result<DoorId> {
        let id = self.navigator.add_door(door.clone())?;
        Ok(self.recorded(Op::AddDoor(door), id))
    }

    /// Opens, closes or locks a door.
    pub fn set_door(&mut self, id: DoorId, state: DoorState) -> Result<()> {
        self.navigator.set_door(id, state).map(|()| self.recorded(Op::SetDoor(id, state), ()))
    }

    /// Takes a door away.
    pub fn remove_door(&mut self, id: DoorId) -> Result<()> {
        self.navigator.remove_door(id).map(|()| self.recorded(Op::RemoveDoor(id), ()))
    }

    /// Adds a link.
    pub fn add_link(&mut self, link: Link) -> Result<LinkId> {
        self.navigator.add_link(link).map(|id| self.recorded(Op::AddLink(link), id))
    }

    /// Takes a link away.
    pub fn remove_link(&mut self, id: LinkId) -> Result<()> {
        self.navigator.remove_link(id).map(|()| self.recorded(Op::RemoveLink(id), ()))
    }

    /// Closes exits.
    pub fn block(&mut self, block: Block) -> Result<BlockId> {
        self.navigator.block(block).map(|id| self.recorded(Op::Block(block), id))
    }

    /// Lifts a block.
    pub fn unblock(&mut self, id: BlockId) -> Result<()> {
        self.navigator.unblock(id).map(|()| self.recorded(Op::Unblock(id), ()))
    }

    /// Multiplies the cost of the nodes in a box.
    pub fn paint(&mut self, places: impl Into<Volume>, factor: f64) -> Result<PaintId> {
        let places = places.into();
        self.navigator.paint(places, factor).map(|id| self.recorded(Op::Paint(places, factor), id))
    }

    /// Takes a painted cost away.
    pub fn remove_paint(&mut self, id: PaintId) -> Result<()> {
        self.navigator.remove_paint(id).map(|()| self.recorded(Op::RemovePaint(id), ()))
    }

    /// Changes voxels. Routes, reachability, agents, draw sets and props all follow in one tick.
    pub fn edit(&mut self, edit: Edit) -> Result<()> {
        self.apply_edit(edit).map(|()| self.log(|| Op::Edit(edit)))
    }

    /// Builds tables for another profile.
    pub fn add_profile(&mut self, profile: &Profile) -> Result<ProfileId> {
        self.apply_profile(profile).inspect(|_| self.log(|| Op::AddProfile(profile.clone())))
    }

    /// Loads regions now, as behind a loading screen. They go again if nothing comes to want them.
    pub fn load(&mut self, keys: impl IntoIterator<Item = RegionKey>) -> Result<()> {
        let keys = Vec::from_iter(keys);
        let result = self.block_routes().and_then(|()| {
            self.crowd.remember_land(&self.navigator);
            self.navigator.load(keys.iter().copied()).and(self.navigator.settle_tables())
        });
        self.note_regions(false);
        let loaded = keys.into_iter().filter(|&key| self.navigator.is_loaded(key)).collect();
        self.log(|| Op::Load(loaded));
        result
    }

    pub(super) fn apply_edit(&mut self, edit: Edit) -> Result<()> {
        let regions = self.navigator.regions_to_make();
        self.navigator.edit(edit)?;
        let Land { edits, boxes, hashes, .. } = &mut self.land;
        let serial = edits.last_key_value().map_or(0, |(&last, _)| last + 1);
        boxes.remove(&edit.corners()).and_then(|covered| edits.remove(&covered));
        // One that has made a region is needed to make it again.
        boxes.extend(
            (self.navigator.regions_to_make() == regions).then_some((edit.corners(), serial)),
        );
        edits.insert(serial, edit);
        hashes[1].take();
        self.sight.note_edit(edit.corners());
        Ok(())
    }

    pub(super) fn apply_profile(&mut self, profile: &Profile) -> Result<ProfileId> {
        let id = self.navigator.add_profile(profile)?;
        if usize::from(id.0) == self.rules.profiles.len() {
            self.rules.profiles.push(profile.clone());
        }
        Ok(id)
    }

    pub(super) fn note_records(&mut self) {
        self.land.editions[0] += 1;
        self.land.hashes[0].take();
    }

    fn recorded<T>(&mut self, op: Op, made: T) -> T {
        self.note_records();
        self.log(|| op);
        made
    }
}
