//! One world: streaming, routes, crowds, visibility, props, characters and the bridge in one tick.
//!
//! A [`World`] changes only through its own methods, so a run can be [saved](World::save),
//! [recorded](WorldBuilder::with_recording) and [replayed](Replay), and a client can follow it
//! through a [`Feed`].

mod agents;
mod builder;
mod cast;
mod event;
mod land;
mod net;
mod panel;
mod phases;
mod props;
mod queries;
mod save;
mod sight;
mod watchers;

use std::fmt;

pub use builder::{Role, WorldBuilder};
pub use event::Event;
pub use net::{Delta, Feed, Proposal, RemoteAgent};
pub use phases::Phase;
pub use save::{Recording, Replay, Replayed, Save};
pub use watchers::{Watch, WatcherId};

use crate::crowd::Crowd;
use crate::navigation::navigator::Arrival;
use crate::scenery::props::Props;
use crate::stream::{Interest, InterestSettings};
use crate::{Navigator, Result};
use save::{Inputs, Op};

/// A whole world, which a game ticks at a fixed rate.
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
    /// What decides the course of a run, and so goes in a save.
    rules: builder::Rules,
    tick: u64,
    navigator: Navigator,
    land: land::Land,
    /// With the settings to make it again. There is none if all of the world stays loaded.
    interest: Option<(Interest, InterestSettings)>,
    crowd: Crowd,
    sight: sight::Sight,
    watchers: watchers::Watchers,
    props: Option<Props>,
    cast: cast::Cast,
    panel: panel::Panel,
    client: net::Client,
    /// What has come from outside since the last tick.
    inputs: Inputs,
    recording: Option<Recording>,
    /// Those of the last tick, and those that calls since then have caused.
    events: Vec<Event>,
    pending: Vec<Event>,
}

impl World {
    /// Advances the world by one tick. Whatever goes wrong in it is an [event](Event::Failed).
    pub fn tick(&mut self) {
        self.tick_with(None);
    }

    /// In a replay, `logged` stands in for all that would come from outside.
    fn tick_with(&mut self, logged: Option<&Inputs>) {
        self.run_phases(logged, &mut |_| {});
    }

    fn run_phases(&mut self, logged: Option<&Inputs>, ended: &mut dyn FnMut(Phase)) {
        self.tick += 1;
        self.obey_commands(logged);
        ended(Phase::Commands);
        self.commit(logged);
        ended(Phase::Land);
        self.search_and_look(logged);
        ended(Phase::SearchAndSight);
        self.move_agents(logged.is_none());
        ended(Phase::Movement);
        self.act();
        ended(Phase::Characters);
        self.publish();
        self.end_tick();
        ended(Phase::Bridge);
    }

    /// Bakes edits, installs and frees regions, and repairs the tables.
    fn commit(&mut self, logged: Option<&Inputs>) {
        let blocked = self.block_routes();
        self.report(blocked);
        self.crowd.remember_land(&self.navigator);
        let arrivals = &mut self.inputs.arrivals;
        let committed = match logged {
            Some(logged) => self.navigator.commit_as(&logged.arrivals),
            None => self.navigator.commit_noting(&mut |arrival| arrivals.push(arrival)),
        };
        self.report(committed);
        self.note_regions(true);
        let arrivals = &logged.unwrap_or(&self.inputs).arrivals;
        self.crowd.note_failures(arrivals.iter().filter_map(|&arrival| match arrival {
            Arrival::RegionFailed(key) => Some(key),
            _ => None,
        }));
    }

    fn search_and_look(&mut self, logged: Option<&Inputs>) {
        let Self { navigator, crowd, sight, props, inputs, pending, .. } = self;
        sight.take_edits(navigator, props.as_mut(), pending);
        if sight.is_idle() {
            return crowd.search(navigator);
        }
        let logged = logged.map(|logged| &logged.replies[..]);
        crate::base::parallel::join(
            || crowd.search(navigator),
            || sight.update(logged, &mut inputs.replies, props.as_mut(), pending),
        );
        self.note_spawns();
    }

    fn move_agents(&mut self, is_live: bool) {
        let Self { navigator, crowd, sight, interest, .. } = self;
        navigator.survey_beside(|view| crowd.walk(view));
        let grid = navigator.grid();
        crowd.commit_beside(navigator, |crowd, moves| {
            sight.hold_ground(crowd, moves, grid);
            interest.iter_mut().filter(|_| is_live).for_each(|(interest, _)| crowd.feed(interest));
        });
        let events = self.crowd.drain_events().filter(|event| self.client.passes_on(event));
        self.pending.extend(events.map(Event::Agent));
        if let Some((interest, _)) = self.interest.as_mut().filter(|_| is_live) {
            interest.update(&mut self.navigator);
            self.pending.extend(interest.drain_events().map(Event::Memory));
        } else if is_live {
            self.navigator.request_all();
        }
    }

    fn end_tick(&mut self) {
        self.events.clear();
        std::mem::swap(&mut self.events, &mut self.pending);
        if self.recording.is_some() {
            let (inputs, hash) = (std::mem::take(&mut self.inputs), self.state_hash());
            if let Some(recording) = &mut self.recording {
                recording.push(inputs, hash);
            }
        }
        self.inputs.clear();
    }

    /// Passes on what has happened to regions. Only that of a tick's own commit is logged.
    fn note_regions(&mut self, is_logged: bool) {
        for event in self.navigator.drain_events() {
            self.interest.iter_mut().for_each(|(interest, _)| interest.notice(&event));
            self.inputs.arrivals.extend(Arrival::of(&event).filter(|_| is_logged));
            self.pending.push(Event::Region(event));
        }
    }

    fn report(&mut self, result: Result<()>) {
        self.pending.extend(result.err().map(Event::Failed));
    }

    /// Notes a call that has succeeded, if the run is being recorded.
    fn log(&mut self, op: impl FnOnce() -> Op) {
        if self.recording.is_some() {
            self.inputs.ops.push(op());
        }
    }
}

impl fmt::Debug for World {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut world = f.debug_struct("World");
        world.field("tick", &self.tick).field("navigator", &self.navigator).finish_non_exhaustive()
    }
}
