//! Blocks, doors, links, painted costs, edits and profiles.
//!
//! All are keyed by place: they hold for every body, and can be set while a region is away.

use std::sync::Arc;

use super::Navigator;
use crate::navigation::edit::Edit;
use crate::navigation::graph::{
    Block, BlockId, Change, ChangeKind, Door, DoorCell, DoorId, DoorState,
};
use crate::navigation::graph::{Link, LinkId, PaintId, Volume};
use crate::navigation::search::{Profile, ProfileId};
use crate::{Error, Result};

impl Navigator {
    /// Closes exits, from any thread. No search that starts after this returns will use them.
    /// Blocks that overlap don't undo each other.
    ///
    /// # Errors
    /// The place is out of range, or the direction is not of this lattice.
    pub fn block(&self, block: Block) -> Result<BlockId> {
        let (place, lattice) = (block.place().checked()?, self.grid().lattice());
        if block.direction().is_some_and(|direction| direction.0 >= lattice.direction_count()) {
            return Err(Error::invalid(format!(
                "the {lattice} lattice lacks the block's direction"
            )));
        }
        let id = self.live.blocks_mut().insert(block);
        self.land.write(Change { kind: ChangeKind::Records, volume: place.into() });
        Ok(id)
    }

    /// Lifts a block, from any thread.
    ///
    /// # Errors
    /// It has been lifted already.
    pub fn unblock(&self, id: BlockId) -> Result<()> {
        let block = self.live.blocks_mut().remove(id)?;
        self.land.write(Change { kind: ChangeKind::Records, volume: block.place().into() });
        Ok(())
    }

    /// Adds a door, which holds at once.
    ///
    /// # Errors
    /// A place, its size, its direction or its cost is out of range.
    pub fn add_door(&mut self, door: Door) -> Result<DoorId> {
        let lattice = self.grid().lattice();
        let cell = Arc::make_mut(&mut self.land.view.fixtures).add_door(door, lattice)?;
        self.door_changed(&cell);
        Ok(cell.id)
    }

    /// Takes a door away.
    ///
    /// # Errors
    /// It has been removed already.
    pub fn remove_door(&mut self, id: DoorId) -> Result<()> {
        let cell = Arc::make_mut(&mut self.land.view.fixtures).remove_door(id)?;
        // Tables point at it until they are repaired.
        cell.set_state(DoorState::Open);
        self.door_changed(&cell);
        Ok(())
    }

    /// Opens, closes or locks a door, from any thread. It holds at once and needs no repair.
    ///
    /// # Errors
    /// The door has been removed.
    pub fn set_door(&self, id: DoorId, state: DoorState) -> Result<()> {
        let cell = self.fixtures.door(id)?;
        if cell.set_state(state) {
            self.door_reach(cell).for_each(|volume| self.live.touch(volume));
        }
        Ok(())
    }

    /// A door as it is now.
    ///
    /// # Errors
    /// It has been removed.
    pub fn door(&self, id: DoorId) -> Result<Door> {
        self.fixtures.door(id).map(DoorCell::door)
    }

    /// Adds a link. Exact searches use it at once, and fast ones prefer it from the next commit.
    ///
    /// # Errors
    /// A place or its cost is out of range, or it ends where it starts.
    pub fn add_link(&mut self, link: Link) -> Result<LinkId> {
        let id = Arc::make_mut(&mut self.land.view.fixtures).add_link(link)?;
        self.land.view.add_shortcut(link);
        self.link_changed(link);
        Ok(id)
    }

    /// Takes a link away, at once.
    ///
    /// # Errors
    /// It has been removed already.
    pub fn remove_link(&mut self, id: LinkId) -> Result<()> {
        let link = Arc::make_mut(&mut self.land.view.fixtures).remove_link(id)?;
        self.land.view.remove_shortcut(link);
        self.link_changed(link);
        Ok(())
    }

    /// A link.
    ///
    /// # Errors
    /// It has been removed.
    pub fn link(&self, id: LinkId) -> Result<Link> {
        self.fixtures.link(id)
    }

    /// Multiplies the cost of the nodes in a box by `factor`, from the next commit. Where paints
    /// overlap, the greatest holds. A node's multiplier stops at 327.
    ///
    /// # Errors
    /// The factor is not from 1 to 250, or the box is out of range.
    pub fn paint(&mut self, places: impl Into<Volume>, factor: f64) -> Result<PaintId> {
        let volume = places.into().checked()?;
        let id = Arc::make_mut(&mut self.land.view.fixtures).add_paint(volume, factor)?;
        self.land.write(Change { kind: ChangeKind::Costs, volume });
        Ok(id)
    }

    /// Takes a painted cost away, from the next commit.
    ///
    /// # Errors
    /// It has been removed already.
    pub fn remove_paint(&mut self, id: PaintId) -> Result<()> {
        let volume = Arc::make_mut(&mut self.land.view.fixtures).remove_paint(id)?;
        self.land.write(Change { kind: ChangeKind::Costs, volume });
        Ok(())
    }

    /// Changes voxels. The chunks that this touches are baked again at the next commit, or when
    /// their region is loaded. This call reads the voxels around the edit, and waits for that.
    ///
    /// # Errors
    /// The box or the material is out of range, or the voxels can't be read. Nothing has changed.
    pub fn edit(&mut self, edit: Edit) -> Result<()> {
        let land = &mut self.land;
        let (layout, catalog) = (&land.origin.layout, &land.origin.catalog);
        let volume = land.terrain.apply(&edit, layout)?;
        if !volume.regions(&layout.grid).all(|key| catalog.contains(key)) {
            for key in land.terrain.regions_with_floors(volume, layout) {
                if !catalog.contains(key) && !land.created.contains(&key) {
                    land.created.push(key);
                }
            }
        }
        land.write(Change { kind: ChangeKind::Voxels, volume });
        land.ground_changed(volume);
        Ok(())
    }

    /// Reads the voxels that an edit needs, so that it can't fail for want of a file.
    pub(crate) fn prepare_edit(&mut self, edit: &Edit) -> Result<()> {
        self.land.terrain.read_around(edit, &self.land.origin.layout).map(drop)
    }

    /// Builds tables for another profile over all loaded land, now and with each later load.
    /// A profile that the world already has gets the same id.
    ///
    /// # Errors
    /// A cost is out of range, it names a body or a terrain of another world, or there are 256.
    pub fn add_profile(&mut self, profile: &Profile) -> Result<ProfileId> {
        self.land.add_profile(profile)
    }

    /// A door's places, and the far ends of the links that lead into it.
    fn door_reach<'a>(&'a self, door: &'a DoorCell) -> impl Iterator<Item = Volume> {
        let links = door.volumes().iter().flat_map(|&volume| self.fixtures.links_in(volume));
        door.volumes().iter().copied().chain(links.map(|end| end.there.into()))
    }

    fn door_changed(&self, door: &DoorCell) {
        self.door_reach(door)
            .for_each(|volume| self.land.write(Change { kind: ChangeKind::Records, volume }));
    }

    fn link_changed(&self, link: Link) {
        for end in [link.from(), link.to()] {
            self.land.write(Change { kind: ChangeKind::Links, volume: end.into() });
        }
    }
}
