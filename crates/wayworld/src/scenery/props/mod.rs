//! The live props of a world: they come and go with chunks, follow edits, can be removed or added
//! for good, and block routes.
//!
//! ```
//! use wayworld::props::{PropEvent, Props};
//! use wayworld::scatter::{Recipe, Scatter};
//! use wayworld::terrain::{Generator, Terrain, VoxelChunkKey};
//!
//! let land = Generator::new(7);
//! let mut props = Props::new(Scatter::new(&Recipe::countryside(), land.info(), 7)?);
//! for i in 0..512 {
//!     props.chunk_loaded(VoxelChunkKey { x: i % 8, y: i / 8 % 8, z: i / 64 });
//! }
//! props.update(&land)?;
//! let first = props.instances().next().expect("something grows here").id();
//! props.drain_events().for_each(drop);
//!
//! props.remove(&land, first)?;
//! props.update(&land)?;
//! assert!(props.drain_events().eq([PropEvent::Vanished(first)]));
//! # Ok::<(), wayworld::Error>(())
//! ```

mod shown;
mod state;

use std::sync::Arc;

pub use shown::PropEvent;
use shown::ShownProps;
pub use state::{AddedProp, PropChange, PropState};

use crate::level::terrain::{Area, Terrain, VoxelChunkKey};
use crate::scenery::collection::{Bounds, Pick, Transform, content_hash};
use crate::scenery::scatter::{Instance, InstanceBatch, InstanceId, PropSet, Scatter, batches};
use crate::{Error, Navigator, Result};

/// The props of one world.
///
/// Report chunks, edits, removals and additions at any time. Then, once a tick, call
/// [`block_routes`](Self::block_routes) before the navigator's commit if there is one, call
/// [`update`](Self::update), and [drain the events](Self::drain_events).
#[derive(Debug)]
pub struct Props {
    set: PropSet,
    /// How many instances have ever been added, which keeps their ids apart.
    serial: u64,
    /// The XOR of a hash for each removed and each added instance.
    hash: u64,
    shown: ShownProps,
    /// The snapshot that a navigator was last given as its obstacles.
    obstacles: Option<Arc<PropSet>>,
    /// Where footprints have changed since that snapshot.
    changed_footprints: Vec<Area>,
}

impl Props {
    /// The props of a scatter, with no chunk loaded.
    pub fn new(scatter: Scatter) -> Self {
        let set = PropSet::new(scatter);
        let (shown, obstacles, changed_footprints) = Default::default();
        Self { set, serial: 0, hash: 0, shown, obstacles, changed_footprints }
    }

    /// The scatter.
    pub fn scatter(&self) -> &Scatter {
        &self.set.scatter
    }

    /// Makes blocking props close their footprints in a navigator, whether or not their chunks are
    /// loaded. Call it before the first region is loaded, and again after props have been removed
    /// or added; the call costs nothing if none have. The navigator follows its own edits.
    ///
    /// A footprint closes the nodes that are within a body's radius of it or that its line crosses,
    /// within a body's height of its foot. Footprints are found on the loader's thread as each
    /// region loads, which then reads the region's voxels too. A pack's outlines know nothing of
    /// props, so trips load each region that they have not seen.
    ///
    /// # Errors
    /// The scatter was fitted to another level or grid, a layer that blocks has a spacing under
    /// about 0.4 cells, or voxels can't be read.
    pub fn block_routes(&mut self, navigator: &mut Navigator) -> Result<()> {
        let is_current = self.obstacles.as_deref().is_some_and(|given| navigator.has_props(given));
        if !is_current {
            self.scatter().check_level(navigator.terrain().info())?;
            self.scatter().check_grid(navigator.grid())?;
        } else if self.changed_footprints.is_empty() {
            return Ok(());
        }
        let changed = std::mem::take(&mut self.changed_footprints);
        let snapshot = Arc::clone(self.obstacles.insert(Arc::new(self.set.clone())));
        navigator.set_props(snapshot, is_current.then_some(changed))
    }

    /// Says that a chunk is wanted. Its instances appear at the next update.
    pub fn chunk_loaded(&mut self, key: VoxelChunkKey) {
        self.shown.chunk_loaded(key);
    }

    /// Says that a chunk is no longer wanted. Its instances vanish at the next update.
    pub fn chunk_unloaded(&mut self, key: VoxelChunkKey) {
        self.shown.chunk_unloaded(key);
    }

    /// Says that the voxels of the box between two corners have changed. At the next update,
    /// scattered instances follow the new ground: they move up or down, vanish or appear.
    pub fn voxels_changed(&mut self, corner: [i32; 3], other: [i32; 3]) {
        let [a, b] = [corner, other].map(|[x, _, z]| Area { min: [x, z], max: [x, z] });
        self.shown.invalidate(self.scatter().affected_by(a.union(b)));
    }

    /// Applies every change since the last update, and lists the differences as events, with the
    /// vanished instances first.
    ///
    /// # Errors
    /// The terrain has other materials or scale, or can't be read. The next update tries again.
    pub fn update(&mut self, terrain: &dyn Terrain) -> Result<()> {
        self.shown.update(&self.set, terrain)
    }

    /// What has happened since the last call, in order.
    pub fn drain_events(&mut self) -> impl Iterator<Item = PropEvent> {
        self.shown.drain_events()
    }

    /// The instances of all loaded chunks, as of the last update.
    pub fn instances(&self) -> impl Iterator<Item = &Instance> {
        self.shown.instances()
    }

    /// The instances of one loaded chunk.
    pub fn in_chunk(&self, key: VoxelChunkKey) -> impl Iterator<Item = &Instance> {
        self.shown.in_chunk(key)
    }

    /// An instance of a loaded chunk, by its id.
    pub fn get(&self, id: InstanceId) -> Option<&Instance> {
        self.shown.get(id, self.scatter().area_of(id)?)
    }

    /// The box around an instance in world units, to cull it by, if its entry has bounds.
    pub fn bounds(&self, instance: &Instance) -> Option<Bounds> {
        let picked = self.scatter().recipe().library().get(instance.pick()).ok()?;
        Some(picked.entry().bounds()?.placed(instance.transform()))
    }

    /// The instances of some chunks, in batches.
    pub fn batches(&self, chunks: impl IntoIterator<Item = VoxelChunkKey>) -> Vec<InstanceBatch> {
        batches(chunks.into_iter().flat_map(|key| self.in_chunk(key)))
    }

    /// The instance of an id as it stands now, whether or not its chunk is loaded.
    ///
    /// # Errors
    /// The terrain has other materials or scale, or can't be read.
    pub fn find(&self, terrain: &dyn Terrain, id: InstanceId) -> Result<Option<Instance>> {
        match self.set.added(id) {
            Some(added) => Ok(Some(*added)),
            None if self.set.is_removed(id) => Ok(None),
            None => self.scatter().find(terrain, id),
        }
    }

    /// Removes an instance and everything on its sockets, whether or not its chunk is loaded, and
    /// gives the change to send on.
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
            let instance = self.set.new_instance(pick, transform, self.serial as u32)?;
            self.serial = self.serial.wrapping_add(1);
            if self.set.added(instance.id()).is_none() {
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
            PropChange::Added(id, ref prop) => {
                self.set_added(id, Some(self.instantiate(id, prop)?))
            }
        }
        Ok(())
    }

    /// The instances that have been removed and added.
    pub fn state(&self) -> PropState {
        let added = self.set.all_added().map(|instance| (instance.id(), self.describe(instance)));
        let (added, removed) = (added.collect(), self.set.all_removed().collect());
        PropState { removed, added, serial: self.serial }
    }

    /// Replaces the removals and additions with those of `state`.
    ///
    /// # Errors
    /// As [`apply`](Self::apply). Nothing has changed.
    pub fn restore(&mut self, state: &PropState) -> Result<()> {
        state.added().try_for_each(|(id, prop)| self.instantiate(id, prop).map(drop))?;
        self.serial = state.serial;
        state.changes_since(&self.state()).iter().try_for_each(|change| self.apply(change))
    }

    /// A hash of which instances have been removed and added. It is kept up to date, so the call is
    /// O(1).
    pub fn state_hash(&self) -> u64 {
        self.hash
    }

    /// An added instance in the form that is saved and sent.
    fn describe(&self, instance: &Instance) -> AddedProp {
        AddedProp::new(instance, self.scatter().recipe().library())
    }

    /// The inverse of [`describe`](Self::describe).
    fn instantiate(&self, id: InstanceId, prop: &AddedProp) -> Result<Instance> {
        let pick = prop.pick(self.scatter().recipe().library())?;
        let made = self.set.new_instance(pick, prop.transform, 0)?;
        match (id.tag(), id.coordinates()) == (made.id.tag(), made.id.coordinates()) {
            true => Ok(Instance { id, ..made }),
            false => Err(Error::invalid(format!("{id} is not the id of an instance added there"))),
        }
    }

    fn set_removed(&mut self, id: InstanceId, is_removed: bool) {
        if self.set.set_removed(id, is_removed) {
            self.hash ^= id.point_id();
            self.mark_changed(id);
        }
    }

    fn set_added(&mut self, id: InstanceId, instance: Option<Instance>) {
        // Before and after, for the footprint that goes and the one that comes.
        self.mark_changed(id);
        let old = self.set.set_added(id, instance);
        self.mark_changed(id);
        for changed in old.iter().chain(&instance) {
            self.hash ^= content_hash(&(id, self.describe(changed)));
        }
    }

    /// Marks an id's area as dirty, for the next update and for the navigator.
    fn mark_changed(&mut self, id: InstanceId) {
        if let Some(area) = self.scatter().area_of(id) {
            self.shown.invalidate(area);
        }
        if self.obstacles.is_some() {
            self.changed_footprints.extend(self.set.blocked_by(id));
        }
    }
}
