//! Puts agents on free nodes: when they appear, and when their own node goes.

use super::{AgentEventKind, Crowd, Occupant, StuckReason};
use crate::base::space::Place;
use crate::level::terrain::{Patch, Terrain};
use crate::navigation::bake::Window;
use crate::navigation::search::{View, Walk};
use crate::navigation::tables::Lookup;

/// Nodes to look at for a free one.
const REFUGE_BUDGET: usize = 1 << 14;
/// How far an agent that is put inside a wall may be moved, in cells.
const SNAP_CELLS: f64 = 16.0;

impl Crowd {
    /// Ends a member's claims.
    pub(super) fn lift(&mut self, index: u32) {
        let member = self.member_mut(index);
        let (motion, was_placed) = (member.motion, std::mem::take(&mut member.is_placed));
        if was_placed {
            self.claims.release(motion.from, index);
            self.claims.release(motion.to, index);
            self.occupancy.stage(Occupant::Agent(self.id(index)), None);
        }
    }

    /// Puts a member that holds no node on a place, or as near to it as can be.
    pub(super) fn put(&mut self, world: &View, index: u32, place: Place) {
        let found = self.find_room(world, index, place);
        self.stand(index, found.found().unwrap_or(place), found.found().is_some());
        match found {
            Lookup::Found(found) if found != place => {
                self.emit(index, AgentEventKind::Displaced(place))
            }
            Lookup::Nothing => self.set_stuck(index, Some(StuckReason::NoFooting)),
            _ => {}
        }
    }

    /// Tries again for those who have no node.
    pub(super) fn find_footings(&mut self, world: &View) {
        for index in std::mem::take(&mut self.unplaced) {
            self.put(world, index, self.member(index).place());
        }
    }

    /// Moves a member whose node has gone: down if its floor was dug away, or else out by a way
    /// that was open before.
    pub(super) fn check_footing(
        &mut self,
        world: &View,
        terrain: Option<&dyn Terrain>,
        index: u32,
    ) {
        let (place, walker) = (self.member(index).place(), self.member(index).walker);
        let Ok(walk) = world.walk(walker) else { return };
        let is_entombed = self.member(index).is_entombed;
        match walk.locate(place) {
            Lookup::Found(_) if is_entombed => return self.stand(index, place, true),
            Lookup::Nothing if self.member(index).is_placed => {}
            _ => return,
        }
        let landing = terrain.and_then(|terrain| landing(world, terrain, place));
        if let Some(landing) =
            landing.filter(|&landing| !matches!(walk.locate(landing), Lookup::Nothing))
        {
            self.lift(index);
            let found = self.find_room(world, index, landing).found();
            self.stand(index, found.unwrap_or(landing), found.is_some());
            return self.emit(index, AgentEventKind::Fell(place));
        }
        if is_entombed {
            return;
        }
        self.lift(index);
        let before = self.before_edits.take();
        let old = before.as_ref().and_then(|before| before.walk(walker).ok());
        match old.filter(|old| old.locate(place).found().is_some()) {
            Some(old) => {
                // A fill that is low enough to have stepped onto lifts the agent.
                let climb = world.layout.fits[walk.rules.body].climb;
                let room = |crowd: &Self, place: Place| {
                    let mut floors = (0..=climb).map(|rise| place.column().at(place.y + rise));
                    floors.find(|&floor| crowd.has_room(&walk, floor))
                };
                let mut nearby = std::mem::take(&mut self.nearby);
                let is_end = |at: &crate::navigation::search::Cursor<'_>, _| {
                    room(self, at.place()).is_some()
                };
                let end = nearby.search(&old, (place, None), REFUGE_BUDGET, |_| Some(0), is_end);
                let end = end.and_then(|end| room(self, end));
                self.nearby = nearby;
                match end {
                    Some(end) => {
                        self.stand(index, end, true);
                        self.emit(index, AgentEventKind::Displaced(place));
                    }
                    None => self.entomb(index),
                }
            }
            None => self.put(world, index, place),
        }
        self.before_edits = before;
    }

    /// Leaves a member where it is, with no way out but through a wall, until its node is dug
    /// free or it is teleported.
    fn entomb(&mut self, index: u32) {
        self.stand(index, self.member(index).place(), true);
        self.set_stuck(index, Some(StuckReason::NoFooting));
        self.member_mut(index).is_entombed = true;
    }

    fn stand(&mut self, index: u32, place: Place, is_placed: bool) {
        let member = self.member_mut(index);
        (member.motion, member.is_placed) = (member.motion.rest(place), is_placed);
        (member.is_entombed, member.is_stepping) = (false, false);
        if is_placed {
            self.claims.hold(place, index);
            self.occupancy.stage(Occupant::Agent(self.id(index)), Some(place));
            self.unplaced.remove(&index);
            if self.member(index).stuck == Some(StuckReason::NoFooting) {
                self.set_stuck(index, None);
            }
        } else {
            self.unplaced.insert(index);
        }
        self.lose_sight(index);
        self.search_again(index);
        self.mark_for_feed(index);
    }

    pub(super) fn has_room(&self, walk: &Walk<'_>, place: Place) -> bool {
        self.claims.holder(place).is_none()
            && walk.locate(place).found().is_some_and(|at| !walk.word(&at).is_sealed())
    }

    /// The free node that is nearest by walking to the node that is nearest to a place.
    fn find_room(&mut self, world: &View, index: u32, place: Place) -> Lookup<Place> {
        let (walker, position) = (self.member(index).walker, self.grid.position(place));
        let Ok(walk) = world.walk(walker) else { return Lookup::Nothing };
        let start = match walk.locate(place) {
            Lookup::Found(_) if self.has_room(&walk, place) => return Lookup::Found(place),
            Lookup::Found(_) => Ok(Some(place)),
            Lookup::Unloaded(key) => return Lookup::Unloaded(key),
            Lookup::Nothing => world.snap(walker, position).and_then(|floor| match floor {
                None => world.snap_within(walker, position, SNAP_CELLS * self.grid.cell),
                floor => Ok(floor),
            }),
        };
        let Ok(start) = start else { return Lookup::Unloaded(self.grid.region_of(place)) };
        let mut nearby = std::mem::take(&mut self.nearby);
        let is_end =
            |at: &crate::navigation::search::Cursor<'_>, _| self.has_room(&walk, at.place());
        let end = start.and_then(|start| {
            nearby.search(&walk, (start, None), REFUGE_BUDGET, |_| Some(0), is_end)
        });
        self.nearby = nearby;
        end.map_or(Lookup::Nothing, Lookup::Found)
    }
}

/// The top of the first solid under a place whose feet are in the open and whose floor has gone.
fn landing(world: &View, terrain: &dyn Terrain, place: Place) -> Option<Place> {
    let area = world.layout.voxels_under(Window::square(place.column(), 1));
    let (mut patch, mut top) = (Patch::default(), None);
    for key in area.patches() {
        patch.clear();
        terrain.read(key, &mut patch).ok()?;
        let spans =
            key.columns().filter(|&at| area.contains(at)).flat_map(|[x, z]| patch.column(x, z));
        let is_solid = |span: &&crate::level::terrain::Span| {
            world.palette().material(span.material).is_some_and(|m| m.is_solid())
        };
        top = spans
            .filter(is_solid)
            .filter(|span| span.bottom <= place.y)
            .map(|span| span.top)
            .chain(top)
            .max();
    }
    top.filter(|&top| top < place.y).map(|top| place.column().at(top))
}
