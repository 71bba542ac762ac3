//! The world and its tick.

use std::collections::BTreeSet;
use std::fmt;
use std::hash::{Hash, Hasher};
use std::ops::Deref;

use super::Event;
use super::actors::Actors;
use super::level_hash::LevelHasher;
use super::net::Client;
use super::panel::Panel;
use super::recording::{Call, Recorder, TickLog};
use super::rules::RunRules;
use super::save::Adjustment;
use super::sight::Sight;
use super::watchers::Watchers;
use crate::base::space::RegionKey;
use crate::base::space::hash::{checksum, mix};
use crate::crowd::{Crowd, TickHost};
use crate::interface::bridge::WorldFigures;
use crate::navigation::navigator::StreamInput;
use crate::scenery::props::Props;
use crate::stream::StreamEvent;
use crate::{LiveChange, Navigator, Result};

/// A whole world, which a game ticks at a fixed rate.
///
/// It dereferences to its [`Navigator`], and so has every query of that. Between ticks any number
/// of threads may query it, set doors and place blocks. A call that is given the id of something
/// that has been removed fails as [`Stale`](crate::ErrorKind::Stale).
///
/// ```
/// use wayworld::crowd::{Agent, AgentEventKind};
/// use wayworld::{World, bake::BakeSettings, terrain::TileMap, world::Event};
///
/// let level = TileMap::from_rows(&["......"])?;
/// let mut world = World::builder_for(level, &BakeSettings::default()).with_all_loaded().build()?;
/// let guard = world.spawn(Agent::at([0, 0, 0]))?;
/// world.go(guard, [5, 0, 0])?;
/// for _ in 0..100 {
///     world.tick();
///     for event in world.events().to_vec() {
///         if let Event::Agent(event) = event
///             && event.kind == AgentEventKind::Arrived
///         {
///             world.go(guard, [5 - event.place.x, 0, 0])?;
///         }
///     }
/// }
/// assert_eq!(world.crowd().stats().arrivals, 3);
/// # Ok::<(), wayworld::Error>(())
/// ```
pub struct World {
    pub(super) rules: RunRules,
    pub(super) tick: u64,
    pub(super) navigator: Navigator,
    pub(super) crowd: Crowd,
    pub(super) sight: Sight,
    pub(super) watchers: Watchers,
    pub(super) actors: Actors,
    pub(super) panel: Panel,
    pub(super) client: Client,
    pub(super) history: History,
    /// The inputs since the last tick, for the recording.
    pub(super) log: TickLog,
    pub(super) recorder: Option<Recorder>,
    /// The events of the last tick.
    pub(super) events: Vec<Event>,
    /// The events since the last tick ended.
    pub(super) pending: Vec<Event>,
    /// The changes to the land that the last tick took in.
    pub(super) land_changes: Vec<LiveChange>,
    pub(super) pending_land_changes: Vec<LiveChange>,
}

/// Where a world came from and what has become of its land, for saves and for clients.
pub(super) struct History {
    pub level_id: Option<String>,
    pub level_hasher: LevelHasher,
    /// The regions that the level has without edits.
    pub level_regions: BTreeSet<RegionKey>,
    /// Every region that has been in memory.
    pub visited_regions: BTreeSet<RegionKey>,
    pub adjustments: Vec<Adjustment>,
}

/// A part of a tick. They run in this order.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Phase {
    /// Commands from the bridge are carried out.
    Commands,
    /// Edits are baked, regions are installed and freed, and tables are repaired.
    Land,
    /// Agents search, while draw sets and props are brought up to date.
    SearchAndSight,
    /// Agents move; occupancy and interest follow.
    Movement,
    /// Characters act and escalate.
    Characters,
    /// Slots are published, and the tick is recorded.
    Bridge,
}

impl World {
    /// Advances the world by one tick. Whatever goes wrong in it is an [event](Event::Failed).
    pub fn tick(&mut self) {
        self.run_tick(None, &mut |_| {});
    }

    /// Like [`tick`](Self::tick), but calls `ended` after each phase. The world has no clock, so
    /// this is where a host reads its own.
    pub fn tick_in_phases(&mut self, mut ended: impl FnMut(Phase)) {
        self.run_tick(None, &mut ended);
    }

    /// A hash of the tick, the loaded regions, every change to the land, the agents and the
    /// characters. Equal worlds have equal hashes on every platform, within one release.
    /// What cameras see is no part of it.
    pub fn state_hash(&self) -> u64 {
        let mut hasher = PortableHasher(self.tick);
        for key in self.navigator.loaded_regions() {
            [key.x, key.y, key.z].into_iter().for_each(|number| hasher.write_u32(number as u32));
        }
        hasher.write_u64(self.navigator.changes_hash());
        hasher.write_u64(self.sight.props.as_ref().map_or(0, Props::state_hash));
        self.crowd.hash(&mut hasher);
        self.actors.characters.hash(&mut hasher);
        hasher.finish()
    }

    /// In a replay, `replayed` supplies the commands, region arrivals and chunk replies.
    pub(super) fn run_tick(&mut self, replayed: Option<&TickLog>, ended: &mut dyn FnMut(Phase)) {
        self.tick += 1;
        self.read_journal(true);
        self.obey_commands(replayed);
        ended(Phase::Commands);
        let moved = CrowdHost { world: self, replayed, ended }.run_tick();
        self.report(moved);
        self.follow_agents(replayed.is_none());
        ended(Phase::Movement);
        self.actors.update(self.rules.has_own_combat);
        self.actors.pass_on_events(&mut self.crowd, &self.navigator, &mut self.pending);
        ended(Phase::Characters);
        self.publish();
        self.end_tick();
        ended(Phase::Bridge);
    }

    fn obey_commands(&mut self, replayed: Option<&TickLog>) {
        if replayed.is_none() {
            self.actors.queue.drain(self.tick, &mut self.log.commands);
        }
        self.actors.obey(&replayed.unwrap_or(&self.log).commands);
        self.crowd.is_paused = self.actors.characters.is_paused();
        self.actors.pass_on_events(&mut self.crowd, &self.navigator, &mut self.pending);
    }

    /// Passes on the crowd's events and loads the land that is wanted. In a replay nothing is asked
    /// for: the recording says what arrives.
    fn follow_agents(&mut self, asks_for_regions: bool) {
        let Self { navigator, crowd, watchers, client, pending, .. } = self;
        pending.extend(crowd.drain_events().filter(|it| client.passes_on(it)).map(Event::Agent));
        if let Some(interest) = watchers.interest.as_mut().filter(|_| asks_for_regions) {
            interest.update(navigator);
            pending.extend(interest.drain_events().map(Event::Memory));
        } else if asks_for_regions {
            navigator.request_all();
        }
    }

    fn publish(&mut self) {
        let Self { tick, navigator, crowd, sight, actors, panel, .. } = self;
        let published = panel.publish(*tick, &actors.characters, || {
            let (agents, chunks) = (crowd.stats(), sight.streamer.stats());
            WorldFigures {
                tick: *tick,
                regions_loaded: navigator.loaded_regions().count() as u64,
                regions_loading: navigator.pending_loads() as u64,
                region_bytes: navigator.loaded_bytes(),
                agents: agents.agents as u64,
                agents_walking: agents.walking as u64,
                agents_waiting: agents.waiting as u64,
                agents_stuck: agents.stuck as u64,
                arrivals: agents.arrivals,
                searches: agents.searches,
                searches_pending: agents.searching as u64,
                chunks_loaded: chunks.chunks as u64,
                chunks_drawn: chunks.drawn as u64,
                chunks_requested: chunks.in_flight as u64,
                props: sight.props_in_memory as u64,
            }
        });
        self.report(published);
    }

    fn end_tick(&mut self) {
        self.log.hash = self.recorder.as_ref().map_or(0, |_| self.state_hash());
        let recorded = self.recorder.as_mut().map_or(Ok(()), |recorder| recorder.add(&self.log));
        self.report(recorded);
        self.log.clear();
        self.events.clear();
        std::mem::swap(&mut self.events, &mut self.pending);
        self.land_changes = std::mem::take(&mut self.pending_land_changes);
    }

    /// Tells the navigator of props, and has the crowd remember the land that edits will replace.
    pub(super) fn prepare_commit(&mut self) -> Result<()> {
        self.crowd.remember_land(&self.navigator);
        self.sight.props.as_mut().map_or(Ok(()), |props| props.block_routes(&mut self.navigator))
    }

    /// Finishes repairs and drops the caches that a save doesn't hold, so that this world and one
    /// restored from its save go on alike. With `restarts_loads`, loads that are under way also
    /// start again. That helps only if loads take a deterministic time.
    pub(super) fn settle(&mut self, restarts_loads: bool) -> Result<()> {
        self.record(|| Call::Settle { restarts_loads });
        self.prepare_commit()?;
        let settled = self.navigator.settle_tables();
        self.pass_on_region_events(false);
        if restarts_loads {
            self.navigator.forget_streaming();
        }
        self.crowd.settle(&self.navigator);
        let released = self.sight.release_ground();
        settled.and(released).and(self.watchers.renew_interest(&self.navigator))
    }

    /// Turns the navigator's region events into the world's. `is_recorded` is true only for a
    /// tick's own commit. Elsewhere the recording holds the call that caused the events.
    pub(super) fn pass_on_region_events(&mut self, is_recorded: bool) {
        for event in self.navigator.drain_events() {
            if let StreamEvent::Loaded { key } = event {
                self.history.visited_regions.insert(key);
            }
            self.watchers.interest.iter_mut().for_each(|interest| interest.notice(&event));
            self.log.arrivals.extend(StreamInput::of(&event).filter(|_| is_recorded));
            self.pending.push(Event::Region(event));
        }
    }

    /// Takes in the changes that have been made to the land, from any thread, since the last call.
    pub(super) fn read_journal(&mut self, is_recorded: bool) {
        self.sight.edited.extend(self.navigator.take_changed_voxels());
        for change in self.navigator.take_journal() {
            if let LiveChange::DoorSet(door, state) = change {
                self.pending.push(Event::Door(door, state));
            }
            if is_recorded && self.recorder.is_some() {
                self.log.calls.push(Call::Change(change.clone()));
            }
            self.pending_land_changes.push(change);
        }
    }

    /// Notes a call for the recording, after the changes to the land that came before it.
    pub(super) fn record(&mut self, call: impl FnOnce() -> Call) {
        if self.recorder.is_some() {
            self.read_journal(true);
            self.log.calls.push(call());
        }
    }

    fn report(&mut self, result: Result<()>) {
        self.pending.extend(result.err().map(Event::Failed));
    }
}

impl Deref for World {
    type Target = Navigator;

    fn deref(&self) -> &Navigator {
        &self.navigator
    }
}

impl fmt::Debug for World {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut world = f.debug_struct("World");
        world.field("tick", &self.tick).field("navigator", &self.navigator).finish_non_exhaustive()
    }
}

/// The same on every platform, as long as it is given only `u32`s and `u64`s.
struct PortableHasher(u64);

impl Hasher for PortableHasher {
    fn write(&mut self, bytes: &[u8]) {
        self.write_u64(checksum(bytes));
    }

    fn write_u32(&mut self, number: u32) {
        self.write_u64(number.into());
    }

    fn write_u64(&mut self, number: u64) {
        self.0 = (self.0.rotate_left(27) ^ number).wrapping_mul(0x9e37_79b9_7f4a_7c15);
    }

    fn finish(&self) -> u64 {
        mix(self.0)
    }
}

/// What a world does in each step of its crowd's tick.
struct CrowdHost<'a> {
    world: &'a mut World,
    replayed: Option<&'a TickLog>,
    ended: &'a mut dyn FnMut(Phase),
}

impl TickHost for CrowdHost<'_> {
    fn parts(&mut self) -> (&mut Crowd, &mut Navigator) {
        (&mut self.world.crowd, &mut self.world.navigator)
    }

    /// Bakes edits, installs and frees regions, and repairs the tables.
    fn commit_land(&mut self) -> Vec<RegionKey> {
        let world = &mut *self.world;
        let prepared = world.prepare_commit();
        world.report(prepared);
        let arrivals = &mut world.log.arrivals;
        let committed = match self.replayed {
            Some(replayed) => world.navigator.commit_as(&replayed.arrivals),
            None => world.navigator.commit_noting(&mut |arrival| arrivals.push(arrival)),
        };
        world.report(committed);
        world.pass_on_region_events(true);
        (self.ended)(Phase::Land);
        let failed =
            |&arrival| if let StreamInput::RegionFailed(key) = arrival { Some(key) } else { None };
        self.replayed.unwrap_or(&world.log).arrivals.iter().filter_map(failed).collect()
    }

    /// Runs the crowd's searches, and updates draw sets and props in parallel.
    fn search(&mut self) {
        let World { navigator, crowd, sight, log, pending, watchers, .. } = self.world;
        sight.take_edits(navigator, pending);
        if let Some(update) = sight.update {
            let replies = self.replayed.map(|replayed| &replayed.replies[..]);
            crate::base::parallel::join(
                || crowd.search(navigator),
                || update(sight, replies, &mut log.replies, pending),
            );
            // A watcher that has found its ground loads regions at that height from now on.
            for at in 0..pending.len() {
                if let Event::GroundFound(id, Some(ground)) = pending[at] {
                    pending.extend(watchers.load_around(id, ground).err().map(Event::Failed));
                }
            }
        } else {
            crowd.search(navigator);
        }
        (self.ended)(Phase::SearchAndSight);
    }

    /// Commits the occupancy, and meanwhile passes the moves to the chunk holds and the interest.
    fn commit_moves(&mut self) {
        let World { navigator, crowd, sight, watchers, pending, .. } = self.world;
        let interest = watchers.interest.as_mut().filter(|_| self.replayed.is_none());
        crowd.commit_beside(navigator, |crowd, moves| {
            pending.extend(sight.hold_ground(crowd, moves).err().map(Event::Failed));
            interest.into_iter().for_each(|interest| crowd.feed(interest));
        });
    }
}
