//! Removing and adding instances for good.

use super::{AddedProp, PropChange, PropState, Props};
use crate::level::terrain::Terrain;
use crate::scenery::collection::{Pick, Transform, content_hash};
use crate::scenery::scatter::{Instance, InstanceId};
use crate::{Error, Result};

impl Props {
    /// The instance of an id as it stands now, whether or not its chunk is loaded.
    ///
    /// # Errors
    /// The terrain is of another level or can't be read.
    pub fn find(&self, terrain: &dyn Terrain, id: InstanceId) -> Result<Option<Instance>> {
        match self.standing.added(id) {
            Some(added) => Ok(Some(*added)),
            None if self.standing.is_removed(id) => Ok(None),
            None => self.scatter().find(terrain, id),
        }
    }

    /// Removes an instance, whether or not its chunk is loaded, and gives the change to send on.
    ///
    /// # Errors
    /// As [`find`](Self::find), or there is no such instance.
    pub fn remove(&mut self, terrain: &dyn Terrain, id: InstanceId) -> Result<PropChange> {
        self.find(terrain, id)?
            .ok_or_else(|| Error::stale(format!("there is no instance {id}")))?;
        let change = PropChange::Removed(id);
        self.apply(&change).map(|()| change)
    }

    /// Adds an instance, and gives its id and the change to send on. It stays where it is put,
    /// whatever becomes of the ground.
    ///
    /// # Errors
    /// The pick is not an asset of the recipe's library, or the transform is out of range.
    pub fn add(&mut self, pick: Pick, transform: Transform) -> Result<(InstanceId, PropChange)> {
        let instance = loop {
            let instance = self.standing.make(pick, transform, self.serial as u32)?;
            self.serial = self.serial.wrapping_add(1);
            if self.standing.added(instance.id()).is_none() {
                break instance;
            }
        };
        self.set_added(instance.id(), Some(instance));
        Ok((instance.id(), PropChange::Added(instance.id(), self.describe(&instance))))
    }

    /// Applies a change of another world with the same scatter, as a client does its server's.
    /// Applying it again changes nothing.
    ///
    /// # Errors
    /// It adds an asset that the recipe lacks, or one that does not fit its id.
    pub fn apply(&mut self, change: &PropChange) -> Result<()> {
        match *change {
            PropChange::Removed(id) if id.tag() == InstanceId::ADDED => self.set_added(id, None),
            PropChange::Removed(id) => self.set_removed(id, true),
            PropChange::Restored(id) => self.set_removed(id, false),
            PropChange::Added(id, ref prop) => self.set_added(id, Some(self.revive(id, prop)?)),
        }
        Ok(())
    }

    /// All that differs from the scatter.
    pub fn state(&self) -> PropState {
        let added =
            self.standing.all_added().map(|instance| (instance.id(), self.describe(instance)));
        PropState {
            removed: self.standing.all_removed().collect(),
            added: added.collect(),
            serial: self.serial,
        }
    }

    /// Makes what differs from the scatter be `state`.
    ///
    /// # Errors
    /// As [`apply`](Self::apply). Nothing has changed.
    pub fn restore(&mut self, state: &PropState) -> Result<()> {
        state.added().try_for_each(|(id, prop)| self.revive(id, prop).map(drop))?;
        self.serial = state.serial;
        state.changes_since(&self.state()).iter().try_for_each(|change| self.apply(change))
    }

    /// A hash of which instances have been removed and added. It takes no time.
    pub fn state_hash(&self) -> u64 {
        self.hash
    }

    fn describe(&self, instance: &Instance) -> AddedProp {
        AddedProp::new(instance, self.scatter().recipe().library())
    }

    fn revive(&self, id: InstanceId, prop: &AddedProp) -> Result<Instance> {
        let made =
            self.standing.make(prop.pick(self.scatter().recipe().library())?, prop.transform, 0)?;
        match (id.tag(), id.coordinates()) == (made.id.tag(), made.id.coordinates()) {
            true => Ok(Instance { id, ..made }),
            false => Err(Error::invalid(format!("{id} is not the id of an instance added there"))),
        }
    }

    fn set_removed(&mut self, id: InstanceId, is_removed: bool) {
        if self.standing.set_removed(id, is_removed) {
            self.hash ^= id.point_id();
            self.note(id);
        }
    }

    fn set_added(&mut self, id: InstanceId, instance: Option<Instance>) {
        // Before and after, for the footprint that goes and the one that comes.
        self.note(id);
        let old = self.standing.set_added(id, instance);
        self.note(id);
        for changed in old.iter().chain(&instance) {
            self.hash ^= content_hash(&(id, self.describe(changed)));
        }
    }

    /// Has the next update and the navigator look at an id's place again.
    fn note(&mut self, id: InstanceId) {
        if let Some(area) = self.scatter().area_of(id) {
            self.invalidate(area);
        }
        if let Some((_, changed)) = &mut self.shared {
            changed.extend(self.standing.blocked_by(id));
        }
    }
}
