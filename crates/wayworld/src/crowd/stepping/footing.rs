//! Puts agents on free nodes: when they appear, and when their own node goes.

use std::collections::BTreeSet;

use super::claims::Claims;
use crate::base::space::{Layers, Location, Place};
use crate::crowd::agents::Agents;
use crate::crowd::discs::{Activity, Size};
use crate::crowd::motion::{CENTERED, Offset, offset_toward, point};
use crate::crowd::nearby::{Nearby, Query};
use crate::crowd::{AgentEventKind, Occupancy, Occupant, StuckReason};
use crate::level::terrain::{Patch, Span, Terrain};
use crate::navigation::bake::Window;
use crate::navigation::search::{View, Walk, fit_point, fitted_offset, resolve};
use crate::navigation::tables::Lookup;
use crate::{Error, ErrorKind, Result};

/// The nodes that a search for a free one may visit.
const SEARCH_NODES: usize = 1 << 14;
/// How far an agent that is put inside a wall may be moved.
const SNAP_CELLS: f64 = 16.0;

/// What is known of an edit that may have taken an agent's node away.
#[derive(Clone, Copy, Default)]
pub(crate) struct Aftermath<'a> {
    /// The level as it is now, to find where an agent lands.
    pub terrain: Option<&'a dyn Terrain>,
    /// The land as it was, to find a way out that was open.
    pub before: Option<&'a View>,
}

/// Where an agent is to appear.
#[derive(Clone, Copy)]
pub(crate) struct Landing {
    place: Place,
    /// Where it stands on that node, if it was given a point.
    offset: Option<Offset>,
    /// The same in world units, which is exact.
    spot: Option<[f64; 3]>,
}

impl Landing {
    /// A point with no node, or over unloaded land, is taken as its own cell.
    pub(crate) fn new(walk: &Walk<'_>, location: Location) -> Result<Self> {
        let node = resolve(walk, location)?.found();
        let offset = node.zip(location.point()).map(|(at, point)| offset_toward(walk, at, point));
        let spot = node.zip(location.point()).map(|(at, point)| fit_point(walk, at, point));
        Ok(Self { place: node.unwrap_or(location.cell(&walk.rules.grid)?), offset, spot })
    }
}

pub(crate) struct Footing<'a> {
    pub agents: &'a mut Agents,
    pub(super) occupancy: &'a mut Occupancy,
    pub(super) claims: &'a mut Claims,
    pub(super) unplaced: &'a mut BTreeSet<u32>,
    pub(super) nearby: &'a mut Nearby,
}

impl Footing<'_> {
    /// Takes an agent off the land.
    pub(crate) fn lift(&mut self, index: u32) {
        self.agents.leave_link(index);
        self.claims.resize(index, None);
        self.agents
            .discs
            .get_mut(index)
            .into_iter()
            .for_each(|disc| disc.activity = Activity::Unplaced);
        let agent = &mut self.agents[index];
        self.unplaced.remove(&index);
        if std::mem::take(&mut agent.is_placed) {
            self.claims.release(agent.motion.from, index);
            self.claims.release(agent.motion.to, index);
            self.occupancy.stage(Occupant::Agent(self.agents.id(index)), None);
        }
    }

    /// Whether an agent could be put on exactly this place.
    pub(crate) fn has_room(&self, walk: &Walk<'_>, place: Place) -> bool {
        has_room(self.claims, walk, place)
    }

    /// Puts an agent that holds no node on a place, or as near to it as can be. If there is no room
    /// or the region is not loaded, the agent waits there without a node.
    pub(crate) fn put(&mut self, world: &View, index: u32, place: Place) {
        let room = self.find_room(world, index, place);
        self.stand(world, index, room.found().unwrap_or(place), room.found().is_some());
        match room {
            Lookup::Found(found) if found != place => {
                self.agents.emit(index, AgentEventKind::Displaced(place))
            }
            Lookup::Nothing => self.agents.set_stuck(index, Some(StuckReason::NoFooting)),
            _ => {}
        }
    }

    /// As [`put`](Self::put), and on the landing's own spot if its node is free.
    pub(crate) fn land(
        &mut self,
        world: &View,
        index: u32,
        Landing { place, offset, spot }: Landing,
    ) {
        self.put(world, index, place);
        let agent = &mut self.agents[index];
        if let Some(offset) = offset.filter(|_| agent.place() == place) {
            (agent.motion, agent.is_on_point) = (agent.motion.standing_at(offset), true);
            let (grid, is_placed) = (self.agents.grid, self.agents[index].is_placed);
            spot.inspect(|&spot| self.agents.discs.put(&grid, index, (place, spot), is_placed));
        }
    }

    /// Puts an agent back on a free node where it stood. A disc may touch others there.
    pub(crate) fn put_back(
        &mut self,
        world: &View,
        index: u32,
        place: Place,
        offset: Option<Offset>,
    ) {
        self.stand(world, index, place, true);
        if let (Some(offset), Ok(walk)) = (offset, world.walk(self.agents[index].walker)) {
            let (grid, spot) = (self.agents.grid, point(&self.agents.grid, place, offset));
            self.agents.discs.put(&grid, index, (place, fit_point(&walk, place, spot)), true);
        }
    }

    /// Makes the claims of a restored agent again, from its motion.
    pub(crate) fn restore_claims(&mut self, world: &View, index: u32) -> Result<()> {
        self.resize(world, index);
        let (agent, motion) = (&self.agents[index], self.agents[index].motion);
        if !agent.is_placed {
            self.unplaced.insert(index);
            return Ok(());
        }
        if !agent.awaits_node && self.agents.discs.get(index).is_none() {
            if self.claims.holder(motion.to).is_some() {
                return Err(Error::damaged("another agent holds its node"));
            }
            self.claims.hold(motion.to, index);
        }
        self.occupancy.stage(Occupant::Agent(self.agents.id(index)), Some(motion.to));
        let left_earlier = |other: u32| self.agents[other].motion.start < motion.start;
        if agent.is_stepping && self.claims.get(motion.from).leaver().is_none_or(left_earlier) {
            self.claims.leave(motion.from, index);
        }
        Ok(())
    }

    /// Updates an agent's footprint for its walker, and moves the agent if it then overlaps
    /// another.
    pub(crate) fn refit(&mut self, world: &View, index: u32) {
        self.resize(world, index);
        let (agent, lattice) = (&self.agents[index], self.agents.grid.lattice);
        let (place, holds_node) = (agent.place(), self.claims.holder(agent.place()) == Some(index));
        if holds_node && !self.claims.is_clear(index, place, lattice) {
            self.lift(index);
            self.put(world, index, place);
        }
    }

    fn resize(&mut self, world: &View, index: u32) {
        let steps = self.agents.discs.get(index).is_none();
        let walk = world.walk(self.agents[index].walker).ok().filter(|_| steps);
        self.claims.resize(index, walk.as_ref());
    }

    /// Tries again for the agents that have no node.
    pub(crate) fn retry_unplaced(&mut self, world: &View) {
        for index in std::mem::take(self.unplaced) {
            self.put(world, index, self.agents[index].place());
        }
    }

    /// Moves an agent whose node has gone: down if its floor was dug away, or else out by a way
    /// that was open before. With no such way it is buried, rather than moved through a wall.
    pub(crate) fn check(&mut self, world: &View, aftermath: Aftermath<'_>, index: u32) {
        let Some(walk) = self.agents.walk(world, index) else { return };
        let agent = &self.agents[index];
        let (place, walker, is_buried) = (agent.place(), agent.walker, agent.is_buried);
        match walk.locate(place) {
            Lookup::Found(_) if is_buried => return self.stand(world, index, place, true),
            Lookup::Nothing if agent.is_placed => {}
            _ => return,
        }
        match aftermath.terrain.map_or(Ok(None), |terrain| landing(&walk, terrain, place)) {
            Ok(Some(landing)) if !matches!(walk.locate(landing), Lookup::Nothing) => {
                self.lift(index);
                let room = self.find_room(world, index, landing).found();
                self.stand(world, index, room.unwrap_or(landing), room.is_some());
                let kind = if landing.y < place.y {
                    AgentEventKind::Fell
                } else {
                    AgentEventKind::Displaced
                };
                return self.agents.emit(index, kind(place));
            }
            Err(error) if error.kind() != ErrorKind::NotLoaded => self.agents.fail(index, error),
            _ => {}
        }
        if is_buried {
            return;
        }
        self.lift(index);
        // The land before the edit lacks any profile that has been added since.
        let old_walk = aftermath.before.and_then(|before| before.walk(walker).ok());
        let Some(old_walk) = old_walk.filter(|old| old.locate(place).found().is_some()) else {
            return self.put(world, index, place);
        };
        // A fill that is low enough to step onto lifts the agent.
        let climb = world.layout.fits[walk.rules.body].climb;
        self.resize(world, index);
        let room_at = |place: Place| {
            let mut floors = (0..=climb).map(|rise| place.column().at(place.y + rise));
            floors.find(|&floor| has_room_for(self.claims, &walk, index, floor))
        };
        let exit = nearest(self.nearby, &old_walk, place, |place| room_at(place).is_some());
        let exit = exit.and_then(room_at);
        self.stand(world, index, exit.unwrap_or(place), true);
        self.agents[index].is_buried = exit.is_none();
        match exit {
            Some(_) => self.agents.emit(index, AgentEventKind::Displaced(place)),
            None => self.agents.set_stuck(index, Some(StuckReason::NoFooting)),
        }
    }

    /// Stands an agent on a place, which it holds if `is_placed`, and has it search from there.
    fn stand(&mut self, world: &View, index: u32, place: Place, is_placed: bool) {
        let walk = world.walk(self.agents[index].walker);
        self.resize(world, index);
        let offset = walk.map_or(CENTERED, |walk| fitted_offset(&walk, place, CENTERED));
        let agent = &mut self.agents[index];
        (agent.motion, agent.is_placed) = (agent.motion.rest(place).standing_at(offset), is_placed);
        (agent.is_buried, agent.is_stepping, agent.is_on_point) = (false, false, false);
        agent.forget_whereabouts();
        let grid = self.agents.grid;
        self.agents.discs.put(&grid, index, (place, point(&grid, place, offset)), is_placed);
        if is_placed {
            if self.agents.discs.get(index).is_none() {
                self.claims.hold(place, index);
            }
            self.occupancy.stage(Occupant::Agent(self.agents.id(index)), Some(place));
            if self.agents[index].stuck == Some(StuckReason::NoFooting) {
                self.agents.set_stuck(index, None);
            }
        } else {
            self.unplaced.insert(index);
        }
        self.agents.search_again(index);
        self.agents.note_new_needs(index);
    }

    /// Snaps a place to a node, and finds the free node that is nearest to that by walking.
    fn find_room(&mut self, world: &View, index: u32, place: Place) -> Lookup<Place> {
        let Some(walk) = self.agents.walk(world, index) else { return Lookup::Nothing };
        self.resize(world, index);
        let (grid, walker, size) = (self.agents.grid, walk.walker, Size::of(&walk));
        let start = match walk.locate(place) {
            Lookup::Found(_)
                if has_room_for(self.claims, &walk, index, place)
                    && is_clear(self.agents, size.core(), place) =>
            {
                return Lookup::Found(place);
            }
            Lookup::Found(_) => Ok(Some(place)),
            Lookup::Unloaded(key) => return Lookup::Unloaded(key),
            Lookup::Nothing => match world.snap(walker, grid.position(place)) {
                Ok(None) => world.snap_within(walker, grid.position(place), SNAP_CELLS * grid.cell),
                floor => floor,
            },
        };
        match start {
            Ok(Some(start)) => {
                let is_free = |place| {
                    has_room_for(self.claims, &walk, index, place)
                        && is_clear(self.agents, size, place)
                };
                nearest(self.nearby, &walk, start, is_free).map_or(Lookup::Nothing, Lookup::Found)
            }
            Err(error) if error.kind() == ErrorKind::NotLoaded => {
                Lookup::Unloaded(grid.region_of(place))
            }
            // The only other error is a place at the edge of the coordinates' range.
            Ok(None) | Err(_) => Lookup::Nothing,
        }
    }
}

fn has_room(claims: &Claims, walk: &Walk<'_>, place: Place) -> bool {
    claims.holder(place).is_none()
        && walk.locate(place).found().is_some_and(|at| !walk.word(&at).is_sealed())
}

/// As `has_room`, but for an agent's whole footprint.
fn has_room_for(claims: &Claims, walk: &Walk<'_>, index: u32, place: Place) -> bool {
    has_room(claims, walk, place) && claims.is_clear(index, place, walk.lattice())
}

/// Whether a body on a node would overlap no disc.
fn is_clear(agents: &Agents, size: Size, place: Place) -> bool {
    let (grid, discs) = (&agents.grid, &agents.discs);
    discs.count == 0 || discs.overlapping(grid, (grid.position(place), size), |_, _| true).is_none()
}

/// The nearest node by walking from `start` that `accepts` takes. Other agents are ignored.
fn nearest(
    nearby: &mut Nearby,
    walk: &Walk<'_>,
    start: Place,
    accepts: impl Fn(Place) -> bool,
) -> Option<Place> {
    let query = Query { start, toward: None, max_nodes: SEARCH_NODES };
    nearby.search_with(walk, query, true, |_| Some(0), |at, _| accepts(at.place()))
}

/// Where an agent lands: the top of the first solid under `place`, or `None` if it is not in
/// mid-air. For a body that can enter water, its floor in the water that `place` is in or over.
fn landing(walk: &Walk<'_>, terrain: &dyn Terrain, place: Place) -> Result<Option<Place>> {
    let world = walk.view;
    let area = world.layout.voxels_under(Window::square(place.column(), 1));
    let is_solid_below = |span: &&Span| {
        span.bottom <= place.y
            && world.palette().material(span.material).is_some_and(|m| m.is_solid())
    };
    let (mut patch, mut top) = (Patch::default(), None);
    for key in area.patches() {
        patch.clear();
        terrain.read(key, &mut patch)?;
        let spans =
            key.columns().filter(|&at| area.contains(at)).flat_map(|[x, z]| patch.column(x, z));
        top = spans.filter(is_solid_below).copied().chain(top).max_by_key(|span| span.top);
    }
    let Some(Span { top, material, .. }) = top else { return Ok(None) };
    let layers =
        world.palette().material(material).and_then(|it| world.palette().kind_layers(it.kind()));
    if walk.rules.wet_kinds.is_some() && layers == Some(Layers::WATER) {
        let depths = 0..=world.layout.fits[walk.rules.body].wade;
        let mut floors = depths.map(|depth| place.column().at(top - depth));
        return Ok(floors.find(|&floor| walk.locate(floor).found().is_some()));
    }
    Ok((top < place.y).then(|| place.column().at(top)))
}
