//! What can be read of a world.

use super::{Event, Role, World};
use crate::base::space::RegionKey;
use crate::crowd::Crowd;
use crate::level::terrain::Terrain;
use crate::navigation::graph::{Door, DoorId, Keys, Link, LinkId};
use crate::navigation::search::View;
use crate::scenery::props::Props;
use crate::stream::{RegionState, Ticket};
use crate::visibility::Streamer;
use crate::{LiveState, Result};

impl World {
    /// How many ticks there have been.
    pub fn ticks(&self) -> u64 {
        self.tick
    }

    /// How many ticks make a second.
    pub fn ticks_per_second(&self) -> u32 {
        self.rules.crowd.ticks_per_second()
    }

    /// Whether it decides or follows.
    pub fn role(&self) -> Role {
        self.rules.role
    }

    /// What happened in the last tick and in the calls before it, in order.
    pub fn events(&self) -> &[Event] {
        &self.events
    }

    /// The loaded land, for routes and every other query, from any number of threads.
    pub fn view(&self) -> &View {
        &self.navigator
    }

    /// The agents, and who stands where.
    pub fn crowd(&self) -> &Crowd {
        &self.crowd
    }

    /// The voxel chunks and map tiles that are in memory.
    pub fn chunks(&self) -> &Streamer {
        &self.sight.streamer
    }

    /// The props of those chunks, if the world has a scatter.
    pub fn props(&self) -> Option<&Props> {
        self.props.as_ref()
    }

    /// The world's voxels, with every edit so far.
    pub fn terrain(&self) -> &dyn Terrain {
        self.navigator.terrain()
    }

    /// A door as it is now.
    ///
    /// # Errors
    /// It has been removed.
    pub fn door(&self, id: DoorId) -> Result<Door> {
        self.navigator.door(id)
    }

    /// A link.
    ///
    /// # Errors
    /// It has been removed.
    pub fn link(&self, id: LinkId) -> Result<Link> {
        self.navigator.link(id)
    }

    /// The doors that the level declares, with their names. One that has been removed is stale.
    pub fn declared_doors(&self) -> impl Iterator<Item = (&str, DoorId)> {
        self.navigator.declared_doors()
    }

    /// The links that the level declares, with their names. One that has been removed is stale.
    pub fn declared_links(&self) -> impl Iterator<Item = (&str, LinkId)> {
        self.navigator.declared_links()
    }

    /// The level's first door with this name.
    pub fn door_named(&self, name: &str) -> Option<DoorId> {
        self.navigator.door_named(name)
    }

    /// The level's first link with this name.
    pub fn link_named(&self, name: &str) -> Option<LinkId> {
        self.navigator.link_named(name)
    }

    /// The key of this name that the level's doors need.
    pub fn key_named(&self, name: &str) -> Option<Keys> {
        self.navigator.key_named(name)
    }

    /// Every door, block, link and painted cost, loaded or not.
    pub fn live_state(&self) -> LiveState {
        self.navigator.live_state()
    }

    /// Where a region is in its life.
    pub fn region_state(&self, key: RegionKey) -> RegionState {
        self.navigator.region_state(key)
    }

    /// Every region of a world with an edge.
    pub fn regions(&self) -> impl Iterator<Item = RegionKey> {
        self.navigator.regions()
    }

    /// The regions in memory, in order.
    pub fn loaded_regions(&self) -> impl Iterator<Item = RegionKey> {
        self.navigator.loaded_regions()
    }

    /// The bytes that all loaded regions take.
    pub fn loaded_bytes(&self) -> u64 {
        self.navigator.loaded_bytes()
    }

    /// Whether the next tick can run without waiting for a load. Only in
    /// [lockstep](crate::stream::StreamSettings::with_lockstep_commits) would it ever wait.
    pub fn is_ready(&self) -> bool {
        self.navigator.is_ready()
    }

    /// The next load for the host to carry out, when there are no loader threads.
    pub fn take_ticket(&mut self) -> Option<Ticket> {
        self.navigator.take_ticket()
    }
}
