//! What a game calls on a world between ticks. Each call goes to the part that does the work, and
//! is noted for the recording. Changes to the land are noted by the navigator's journal.

use super::net::{Delta, Proposal, RemoteAgent};
use super::recording::{Call, Recording};
use super::save::Adjustment;
use super::{Event, Role, Watch, WatcherId, World};
use crate::base::space::{Bounds, Place, Placement, RegionKey};
use crate::crowd::{Agent, AgentId, Clock, Crowd, GroupOrder, Occupant, Order};
use crate::interface::bridge::{CommandSender, Reader, Schema, Slot, SlotValue, Source, Value};
use crate::interface::character::{Character, CharacterChange, CharacterId, Characters};
use crate::level::terrain::{Part, PartId, VoxelChunkKey};
use crate::navigation::graph::{Door, DoorId, Link, LinkId, Obstacle, ObstacleId, PaintId};
use crate::navigation::search::{Goal, Outcome, Profile, ProfileId, Route, Search, View};
use crate::scenery::collection::{Pick, Transform};
use crate::scenery::props::Props;
use crate::scenery::scatter::{Instance, InstanceId};
use crate::stream::Ticket;
use crate::visibility::{Chunk, ChunkOrder, ChunkReply, DrawSet, Streamer};
use crate::{Edit, Error, Estimate, LiveChange, Result, Trip};

/// The world's state.
impl World {
    /// How many ticks there have been.
    pub fn ticks(&self) -> u64 {
        self.tick
    }

    /// How many ticks make a second.
    pub fn ticks_per_second(&self) -> u32 {
        self.rules.crowd.ticks_per_second()
    }

    /// Whether it is a server or a client.
    pub fn role(&self) -> Role {
        self.rules.role
    }

    /// What happened in the last tick and in the calls before it, in order.
    pub fn events(&self) -> &[Event] {
        &self.events
    }

    /// Each change to the land that the last tick applied, in order, whether the game or a server
    /// made it. The handles are this world's, so that a plugin can keep an object for each.
    pub fn land_changes(&self) -> &[LiveChange] {
        &self.land_changes
    }

    /// What had to change or be dropped when this world was restored on a changed level.
    pub fn adjustments(&self) -> &[Adjustment] {
        &self.history.adjustments
    }

    /// The run so far, if it is [being recorded](super::WorldBuilder::with_recording) in memory.
    pub fn recording(&self) -> Option<&Recording> {
        self.recorder.as_ref()?.in_memory()
    }

    /// The loaded land, for paths, routes and every other query, from any number of threads.
    pub fn view(&self) -> &View {
        &self.navigator
    }

    /// The agents, and who stands where.
    pub fn crowd(&self) -> &Crowd {
        &self.crowd
    }

    /// The characters.
    pub fn characters(&self) -> &Characters {
        &self.actors.characters
    }

    /// The voxel chunks and map tiles that are in memory.
    pub fn chunks(&self) -> &Streamer {
        &self.sight.streamer
    }

    /// The props of those chunks, if the world has a scatter.
    pub fn props(&self) -> Option<&Props> {
        self.sight.props.as_ref()
    }
}

/// The land. Each of these is like the [`Navigator`](crate::Navigator) method of its name, and is
/// in force by the end of the next tick.
impl World {
    /// Adds a door.
    pub fn add_door(&mut self, door: Door) -> Result<DoorId> {
        self.navigator.add_door(door)
    }

    /// Takes a door away.
    pub fn remove_door(&mut self, id: DoorId) -> Result<()> {
        self.navigator.remove_door(id)
    }

    /// Adds a link.
    pub fn add_link(&mut self, link: Link) -> Result<LinkId> {
        self.navigator.add_link(link)
    }

    /// Takes a link away.
    pub fn remove_link(&mut self, id: LinkId) -> Result<()> {
        self.navigator.remove_link(id)
    }

    /// Multiplies the cost of the nodes in a box.
    pub fn paint(&mut self, bounds: impl Into<Bounds>, factor: f64) -> Result<PaintId> {
        self.navigator.paint(bounds, factor)
    }

    /// Takes a painted cost away.
    pub fn remove_paint(&mut self, id: PaintId) -> Result<()> {
        self.navigator.remove_paint(id)
    }

    /// Adds an obstacle.
    pub fn add_obstacle(&mut self, obstacle: Obstacle) -> Result<ObstacleId> {
        self.navigator.add_obstacle(obstacle)
    }

    /// Gives an obstacle another position, or a whole transform.
    pub fn move_obstacle(&mut self, id: ObstacleId, to: impl Placement) -> Result<()> {
        self.navigator.move_obstacle(id, to)
    }

    /// Takes an obstacle away.
    pub fn remove_obstacle(&mut self, id: ObstacleId) -> Result<()> {
        self.navigator.remove_obstacle(id)
    }

    /// Adds a part to the level.
    pub fn add_part(&mut self, part: Part) -> Result<PartId> {
        self.navigator.add_part(part)
    }

    /// Gives a part another position, or a whole transform.
    pub fn move_part(&mut self, id: PartId, to: impl Placement) -> Result<()> {
        self.navigator.move_part(id, to)
    }

    /// Takes a part away.
    pub fn remove_part(&mut self, id: PartId) -> Result<()> {
        self.navigator.remove_part(id)
    }

    /// Changes voxels. Routes, reachability, agents, draw sets and props all follow in one tick.
    pub fn edit(&mut self, edit: Edit) -> Result<()> {
        self.navigator.edit(edit)
    }

    /// Builds tables for another profile.
    pub fn add_profile(&mut self, profile: &Profile) -> Result<ProfileId> {
        let id = self.navigator.add_profile(profile)?;
        if id.index() == self.rules.profiles.len() {
            self.rules.profiles.push(profile.clone());
            self.record(|| Call::AddProfile(profile.clone()));
        }
        Ok(id)
    }

    /// Builds the tables that make a profile's exact searches quick. Agents don't use them, so a
    /// save doesn't hold them. Like saving, it first finishes repairs.
    pub fn prepare_exact(&mut self, profile: ProfileId) -> Result<()> {
        self.settle(false)?;
        self.navigator.prepare_exact(profile)
    }

    /// Builds the polygons and landmarks of a profile's paths now, as
    /// [`Navigator::prepare_paths`](crate::Navigator::prepare_paths) does. No save holds the
    /// choice.
    pub fn prepare_paths(&mut self, profile: ProfileId) -> Result<()> {
        self.settle(false)?;
        self.navigator.prepare_paths(profile)
    }

    /// Loads regions now and waits, as behind a loading screen. In a world that streams, they are
    /// unloaded again unless a watcher or an agent comes to need them.
    pub fn load(&mut self, keys: impl IntoIterator<Item = RegionKey>) -> Result<()> {
        let mut keys = Vec::from_iter(keys);
        let result = self.prepare_commit().and_then(|()| {
            self.navigator.load(keys.iter().copied()).and(self.navigator.settle_tables())
        });
        self.pass_on_region_events(false);
        keys.retain(|&key| self.navigator.is_loaded(key));
        self.record(|| Call::Load(keys));
        result
    }

    /// Asks for a region, such as one that a trip wants. In a world that streams, it is unloaded
    /// again unless a watcher or an agent comes to need it.
    pub fn request_load(&mut self, key: RegionKey) {
        self.navigator.request_load(key);
    }

    /// Asks for a region to be freed now, without the interest's delay. It comes back if a watcher
    /// or an agent needs it, or if the world keeps all regions loaded.
    pub fn request_unload(&mut self, key: RegionKey) {
        self.navigator.request_unload(key);
    }

    /// The next load for the host to carry out, when there are no loader threads.
    pub fn take_ticket(&mut self) -> Option<Ticket> {
        self.navigator.take_ticket()
    }

    /// Plans a trip across land that need not be loaded.
    pub fn plan_trip(
        &mut self,
        trip: &mut Trip,
        search: &mut Search,
        route: &mut Route,
    ) -> Result<Outcome> {
        self.repair()?;
        self.navigator.plan_trip(trip, search, route)
    }

    /// Writes the next leg of a trip to `route`.
    pub fn next_leg(
        &mut self,
        trip: &mut Trip,
        search: &mut Search,
        route: &mut Route,
    ) -> Result<Outcome> {
        self.repair()?;
        self.navigator.next_leg(trip, search, route)
    }

    /// Gives a trip's cost and time, as [`Navigator::estimate`](crate::Navigator::estimate) does.
    pub fn estimate(
        &mut self,
        trip: &mut Trip,
        speed: f64,
        search: &mut Search,
    ) -> Result<Result<Estimate, Outcome>> {
        self.repair()?;
        self.navigator.estimate(trip, speed, search)
    }

    /// Repairs the tables now instead of in the next tick, because planning a trip needs them.
    pub(super) fn repair(&mut self) -> Result<()> {
        self.prepare_commit()?;
        if !self.navigator.is_repaired() {
            self.record(|| Call::Repair);
        }
        self.navigator.catch_up()
    }
}

/// Agents. Each of these is like the method of its name on a [`Crowd`] or its
/// [`Occupancy`](crate::crowd::Occupancy).
impl World {
    /// Adds an idle agent, as [`Crowd::spawn`] does. In a streamed world, an idle or holding agent
    /// keeps no land in memory, and its next goal loads what it needs.
    pub fn spawn(&mut self, agent: Agent) -> Result<AgentId> {
        self.crowd.spawn(&self.navigator, agent).inspect(|_| self.record(|| Call::Spawn(agent)))
    }

    /// Takes an agent out of the world.
    pub fn despawn(&mut self, id: AgentId) -> Result<()> {
        self.crowd.despawn(id).map(|()| self.record(|| Call::Despawn(id)))
    }

    /// Sends an agent to a goal.
    pub fn go(&mut self, id: AgentId, goal: impl Into<Goal>) -> Result<()> {
        self.order(id, Order::Go(goal.into()))
    }

    /// Gives an agent an order.
    pub fn order(&mut self, id: AgentId, order: Order) -> Result<()> {
        let call = self.recorder.is_some().then(|| Call::Order(id, order.clone()));
        self.crowd.order(&self.navigator, id, order)?;
        call.into_iter().for_each(|call| self.record(|| call));
        Ok(())
    }

    /// Sends many agents to one point, in a formation.
    pub fn order_group(&mut self, ids: &[AgentId], order: GroupOrder) -> Result<()> {
        self.crowd.order_group(&self.navigator, ids, order)?;
        self.record(|| Call::OrderGroup(ids.to_vec(), order));
        Ok(())
    }

    /// Puts an entity or a static of the game's own on a place, or with `None` takes it away.
    pub fn set_occupant(&mut self, occupant: Occupant, place: Option<Place>) -> Result<()> {
        let occupancy = self.crowd.occupancy_mut();
        match place {
            Some(place) => occupancy.set(occupant, place),
            None => occupancy.remove(occupant),
        }
        .map(|()| self.record(|| Call::SetOccupant(occupant, place)))
    }

    /// Puts an entity or a static of the game's own at a point, as
    /// [`Occupancy::set_at`](crate::crowd::Occupancy::set_at) does.
    pub fn set_occupant_at(&mut self, occupant: Occupant, point: [f64; 3]) -> Result<()> {
        self.crowd.occupancy_mut().set_at(&self.navigator, occupant, point)?;
        self.record(|| Call::SetOccupantAt(occupant, point));
        Ok(())
    }

    /// Removes every [`Occupant::Entity`], as a client does before it lists those that it sees.
    /// Statics and agents stay.
    pub fn clear_entities(&mut self) {
        self.crowd.occupancy_mut().clear_entities();
        self.record(|| Call::ClearEntities);
    }
}

/// Watchers and props.
impl World {
    /// Adds a watcher, from the next tick.
    ///
    /// # Errors
    /// The camera makes no sense, or a position is out of range.
    pub fn watch(&mut self, watch: Watch) -> Result<WatcherId> {
        let serial = self.watchers.next_serial;
        let id = self.watchers.set(serial, watch, &self.navigator, &mut self.sight)?;
        self.watchers.next_serial += 1;
        self.record(|| Call::Watch(watch));
        Ok(id)
    }

    /// Moves a watcher, or makes it another kind.
    ///
    /// # Errors
    /// As [`watch`](Self::watch), or it has been removed.
    pub fn set_watch(&mut self, id: WatcherId, watch: Watch) -> Result<()> {
        if self.watchers.get(id)? != watch {
            self.watchers.set(id.serial, watch, &self.navigator, &mut self.sight)?;
            self.record(|| Call::SetWatch(id, watch));
        }
        Ok(())
    }

    /// Removes a watcher. All that it saw is reported as hidden.
    pub fn unwatch(&mut self, id: WatcherId) -> Result<()> {
        self.watchers.remove(id, &mut self.sight).map(|()| self.record(|| Call::Unwatch(id)))
    }

    /// The chunks that a watcher is to draw as of the last tick, from front to back.
    pub fn visible(&self, id: WatcherId) -> Result<&[VoxelChunkKey]> {
        self.draw_set(id).map(DrawSet::chunks)
    }

    /// All that a watcher sees as of the last tick, to ask about boxes and shadows.
    pub fn draw_set(&self, id: WatcherId) -> Result<&DrawSet> {
        self.watchers.get(id).and_then(|_| self.sight.draw_set(id))
    }

    /// The props that a watcher may see as of the last tick, even if the ground under them is
    /// hidden. Those whose entries have no bounds are all listed.
    pub fn visible_props(&self, id: WatcherId) -> Result<impl Iterator<Item = &Instance>> {
        let seen = self.draw_set(id)?;
        Ok(self.sight.props.iter().flat_map(move |props| {
            let is_seen = move |instance: &&Instance| {
                props.bounds(instance).is_none_or(|bounds| seen.sees(bounds.min, bounds.max))
            };
            props.instances().filter(is_seen)
        }))
    }

    /// Takes the requests and cancellations of [served
    /// chunks](super::WorldBuilder::with_served_chunks) that are yet to be passed on, most urgent
    /// first. Take them after each tick.
    pub fn drain_chunk_orders(&mut self) -> impl Iterator<Item = ChunkOrder> {
        self.sight.streamer.drain_orders()
    }

    /// Answers a request from [`drain_chunk_orders`](Self::drain_chunk_orders), however late. The
    /// next tick takes the reply, and lays the world's edits and parts over it.
    ///
    /// # Errors
    /// The world's chunks are not served.
    pub fn receive_chunk(&mut self, reply: ChunkReply) -> Result<()> {
        self.sight.source.receive(reply)
    }

    /// Takes a served chunk that has changed at its source. No earlier request's reply undoes it.
    /// Only what cameras see changes: routes follow [edits](Self::edit).
    ///
    /// # Errors
    /// The world's chunks are not served, the key is out of range, or the level can't be read.
    pub fn replace_chunk(&mut self, key: VoxelChunkKey, chunk: Chunk) -> Result<()> {
        self.sight.source.replace(&mut self.sight.streamer, key, chunk)
    }

    /// Every watcher, oldest first.
    pub fn watchers(&self) -> impl Iterator<Item = (WatcherId, Watch)> {
        self.watchers.iter()
    }

    /// Removes a prop for good. Its footprint opens to routes in the next tick.
    ///
    /// # Errors
    /// There is no such prop, or the voxels under it can't be read.
    pub fn remove_prop(&mut self, id: InstanceId) -> Result<()> {
        self.sight.props.as_mut().ok_or_else(no_scatter)?.remove(self.navigator.terrain(), id)?;
        self.record(|| Call::RemoveProp(id));
        Ok(())
    }

    /// Adds a prop for good.
    ///
    /// # Errors
    /// The world has no scatter, the pick is not of its library, or the transform is out of range.
    pub fn add_prop(&mut self, pick: Pick, transform: Transform) -> Result<InstanceId> {
        let (id, change) =
            self.sight.props.as_mut().ok_or_else(no_scatter)?.add(pick, transform)?;
        self.record(|| Call::AddProp(change));
        Ok(id)
    }
}

/// Characters and the bridge.
impl World {
    /// Adds a character, which may be an agent: a command to move then sends that agent.
    ///
    /// # Errors
    /// The character makes no sense, or the agent has been removed.
    pub fn spawn_character(
        &mut self,
        character: Character,
        agent: Option<AgentId>,
    ) -> Result<CharacterId> {
        agent.map(|agent| self.crowd.agent(agent)).transpose()?;
        let id = self.actors.characters.spawn(character.clone())?;
        self.record(|| Call::Character(CharacterChange::Spawn(character)));
        self.set_agent(id, agent).map(|()| id)
    }

    /// Changes a character or all of them, as [`Characters::apply`] does. The agent of a character
    /// that is despawned stays.
    pub fn change_characters(&mut self, change: CharacterChange) -> Result<Option<CharacterId>> {
        let spawned = self.actors.characters.apply(&change)?;
        if let CharacterChange::Despawn(id) = change {
            self.actors.agents.remove(&id);
        }
        self.record(|| Call::Character(change));
        Ok(spawned)
    }

    /// Sets the agent that moves a character, if any.
    pub fn set_agent(&mut self, character: CharacterId, agent: Option<AgentId>) -> Result<()> {
        self.actors.characters.get(character)?;
        match agent {
            Some(agent) => self.actors.agents.insert(character, self.crowd.agent(agent)?.id()),
            None => self.actors.agents.remove(&character),
        };
        self.record(|| Call::SetAgent(character, agent));
        Ok(())
    }

    /// The agent that moves a character, if it has one.
    pub fn agent_of(&self, character: CharacterId) -> Option<AgentId> {
        self.actors.agent_of(character, &self.crowd)
    }

    /// Has every tick publish a character, such as a party member, in a further block of slots.
    ///
    /// # Errors
    /// The character has been despawned, or the builder was given no
    /// [provider](crate::character::CharacterSlots::provider_in) with this namespace.
    pub fn show_character(&mut self, namespace: &str, id: Option<CharacterId>) -> Result<()> {
        id.map(|id| self.actors.characters.get(id)).transpose()?;
        self.panel.show(namespace, id)
    }

    /// A new reader of the bridge's slots, for any thread.
    pub fn reader(&mut self) -> Reader {
        self.panel.reader()
    }

    /// Sends commands from any thread. The next tick stamps them and carries them out.
    pub fn sender(&self, source: Source) -> CommandSender {
        self.actors.queue.sender(source)
    }

    /// The bridge's slots: those of the controlled character, of the world and of the game.
    pub fn schema(&self) -> &Schema {
        self.panel.bridge.schema()
    }

    /// Writes a slot of the game's own, to be published by the next tick. No save holds it.
    ///
    /// # Errors
    /// The slot is of another schema, or the value is not finite.
    pub fn set_slot<T: SlotValue>(&mut self, slot: Slot<T>, value: T) -> Result<()> {
        self.panel.bridge.set(slot, value)
    }

    /// As [`set_slot`](Self::set_slot), by the slot's id, for callers that learn its type at run
    /// time.
    ///
    /// # Errors
    /// There is no such slot, or the value is of another type or not finite.
    pub fn set_slot_value(&mut self, id: u32, value: Value) -> Result<()> {
        self.panel.bridge.set_value(id, value)
    }
}

/// A client's calls.
impl World {
    /// Takes in a server's next delta. It is in force by the end of the next tick.
    ///
    /// Doors and links that the server added have other handles on the client, and the two worlds'
    /// [`state_hash`](Self::state_hash) differ.
    ///
    /// # Errors
    /// The world is no client, the delta is out of order or of another level, or it makes no sense.
    /// After a delta that makes no sense, the client must connect again.
    pub fn apply_delta(&mut self, delta: &Delta) -> Result<()> {
        if self.role() != Role::Client {
            return Err(Error::invalid("only a client follows deltas"));
        }
        self.client.check(delta, &self.history.level_hasher, &self.rules)?;
        self.follow_delta(delta)
    }

    pub(super) fn follow_delta(&mut self, delta: &Delta) -> Result<()> {
        self.read_journal(true);
        // Read files first, so that a failed read changes nothing and the delta can be given again.
        self.client.read_ahead(delta, &mut self.navigator)?;
        self.navigator.edit_all(&delta.edits())?;
        // The recording holds the delta in place of the changes that it makes.
        self.read_journal(false);
        delta.profiles.iter().try_for_each(|profile| self.add_profile(profile).map(drop))?;
        let Self { tick, navigator, crowd, sight, client, pending, .. } = self;
        for change in &delta.props {
            sight.props.as_mut().ok_or_else(no_scatter)?.apply(change)?;
        }
        let followed = client.follow(delta, *tick, navigator, crowd, pending);
        self.read_journal(false);
        self.record(|| Call::ApplyDelta(Box::new(delta.clone())));
        followed
    }

    /// The server's agents that are near, except this client's own.
    pub fn remote_agents(&self) -> impl Iterator<Item = RemoteAgent> {
        let clock = Clock::new(self.tick, self.ticks_per_second());
        self.client.remote_agents(self.navigator.grid(), clock)
    }

    /// This client's own agent, in its own [crowd](Self::crowd), once the server has named one.
    pub fn own_agent(&self) -> Option<AgentId> {
        self.client.own.as_ref().map(|own| own.id)
    }

    /// Starts this client's own agent walking at once, and gives the route to send to the server.
    /// If there is none through loaded land, it gives the reason instead.
    ///
    /// A client doesn't predict traffic. If the server's agent stops somewhere else, the client's
    /// walks there if that is within four cells, and is otherwise put there with
    /// [`Event::Corrected`](super::Event::Corrected). From then on its `Stuck`, `Resumed` and
    /// `Arrived` events are the server's.
    ///
    /// # Errors
    /// The client has no agent, or the goal is out of range.
    pub fn predict(&mut self, goal: impl Into<Goal>) -> Result<Result<Proposal, Outcome>> {
        let (goal, no_agent) =
            (goal.into(), || Error::invalid("this world has no agent of its own"));
        let own = self.client.own.as_mut().ok_or_else(no_agent)?;
        let predicted = own.predict(&goal, &self.navigator, &mut self.crowd)?;
        Ok(predicted.inspect(|_| self.record(|| Call::Predict(goal))))
    }
}

pub(super) fn no_scatter() -> Error {
    Error::invalid("this world was built with no scatter")
}
