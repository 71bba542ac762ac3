//! Carries a save's agents, with their orders, over to a changed level.

use std::collections::btree_map::{BTreeMap, Entry};
use std::iter::zip;

use super::adjustment::Adjusted;
use super::contents::SaveContents;
use super::floors::{Floor, Floors};
use super::relocation::{Displaced, Landing, Surroundings};
use super::translation::Translation;
use crate::base::space::hash::FastSet;
use crate::base::space::{Bounds, CHUNK_SIDE, Column, Location, Place, REGION_SIDE};
use crate::crowd::saved::SavedAgent;
use crate::crowd::{AgentId, Crowd, Order};
use crate::navigation::search::{
    Given, Goal, GoalKind, MAX_RANGE, Profile, ProfileId, Walker, Zone,
};
use crate::{Error, Result, World};

pub(super) struct AgentMover<'a, 'level> {
    pub translation: &'a mut Translation<'level>,
    pub floors: Floors,
    /// The new id of each of the save's profiles.
    pub profile_ids: Vec<ProfileId>,
}

impl AgentMover<'_, '_> {
    /// Gives `world` the saved crowd. The regions under its agents are loaded.
    pub(super) fn carry_over(mut self, save: &SaveContents, world: &mut World) -> Result<()> {
        let (mut crowd, mut taken) = (save.crowd.clone(), FastSet::default());
        let (mut starts, mut displaced) = (Vec::new(), Vec::new());
        let profiles = world.rules.profiles.clone();
        for (_, place) in &mut crowd.occupants {
            *place = self.snap(*place, None)?;
        }
        for (_, point) in &mut crowd.points {
            *point = self.translation.point(*point);
        }
        // Agents that still have their floor go first, so that none loses it to another.
        for (handle, saved) in save.crowd.agents.iter() {
            let agent = crowd.agents.get_mut(handle, "agent")?;
            *agent = self.translate(AgentId::new(handle), saved, world)?;
            starts.push(agent.place);
            let profile = &profiles[agent.walker.profile().index()];
            let is_own = |floor: &Floor| floor.place == agent.place && floor.suits(profile);
            let has_floor = self.floors.in_column(agent.place.column())?.iter().any(is_own);
            if !(has_floor && taken.insert(agent.place)) {
                displaced.push((handle, saved.place.column()));
            }
        }
        taken.extend(crowd.occupants.iter().map(|&(_, place)| place));
        let (mut behind_wall, mut far_floors) = (FastSet::default(), BTreeMap::new());
        for (handle, saved_column) in displaced {
            let agent = crowd.agents.get_mut(handle, "agent")?;
            let (start, profile) = (agent.place, &profiles[agent.walker.profile().index()]);
            let surroundings = save.surroundings.get(&handle.index).copied().unwrap_or_default();
            let translation = &*self.translation;
            let mut search = Displaced { start, profile, saved_column, surroundings, translation };
            let mut landing = search.land(&mut self.floors, &taken)?;
            if landing.is_none() {
                let chunk = [start.x, start.z].map(|v| v.div_euclid(CHUNK_SIDE));
                let far = match far_floors.entry((chunk, agent.walker.profile())) {
                    Entry::Occupied(known) => *known.get(),
                    Entry::Vacant(unknown) => *unknown.insert(far_floor(start, profile, world)?),
                };
                agent.place = far.unwrap_or(start);
                (search.start, search.surroundings) = (agent.place, Surroundings::default());
                landing = search.land(&mut self.floors, &taken)?;
            }
            if let Some(Landing { place, is_behind_wall }) = landing {
                agent.place = place;
                taken.insert(place);
                behind_wall.extend(is_behind_wall.then_some(AgentId::new(handle)));
            }
        }
        let grid = world.grid();
        world.navigator.load(crowd.agents.iter().map(|(_, agent)| grid.region_of(agent.place)))?;
        world.navigator.settle_tables()?;
        world.crowd = Crowd::restore(&world.navigator, world.rules.crowd.clone(), &crowd, None)?;
        for (agent, start) in world.crowd.agents().zip(starts) {
            let (id, place) = (agent.id(), agent.place());
            // On a new grid an agent's own spot may well lie in the next cell.
            let is_rounding = self.translation.moves_places()
                && grid.lattice.distance(start.column(), place.column()) < 2.0;
            let outcome = match world
                .node_id(profiles[agent.walker().profile().index()].body, place)?
            {
                None => format!("at {start} has no floor, and waits for one"),
                Some(_) if place == start || is_rounding => continue,
                Some(_) if behind_wall.contains(&id) => format!(
                    "was moved from {start} to {place}, as no floor is left on its side of the wall"
                ),
                Some(_) => format!("was moved from {start} to the nearest floor, at {place}"),
            };
            self.report(id, outcome);
        }
        Ok(())
    }

    fn report(&mut self, id: AgentId, outcome: String) {
        self.translation.report(Adjusted::Agent(id), format!("Agent {} {outcome}.", id.index()));
    }

    /// The agent in the new level's coordinates and ids, whether or not it has a floor there.
    fn translate(&mut self, id: AgentId, saved: &SavedAgent, world: &World) -> Result<SavedAgent> {
        let profile = self.profile_ids.get(saved.walker.profile().index());
        let profile = *profile.ok_or_else(|| Error::damaged("an agent's profile is missing"))?;
        let keys = self.translation.keys(saved.walker.keys);
        let (least, most) = world.crowd.clock().speeds().into_inner();
        let wanted_speed = saved.speed * self.translation.cell_ratio();
        let (speed, moves_places) =
            (wanted_speed.clamp(least, most), self.translation.moves_places());
        if speed != wanted_speed && moves_places {
            self.report(id, "has the nearest speed that the new grid allows".into());
        }
        let order = self.order(&saved.order, &world.rules.profiles[profile.index()])?;
        if let (Order::Go(old), Order::Go(new), false) = (&saved.order, &order, moves_places)
            && let Some((old, new)) = zip(old.places(), new.places()).find(|(old, new)| old != new)
        {
            self.report(id, format!("has a goal that has followed its floor from {old} to {new}"));
        }
        let walker = Walker { profile, keys, ..saved.walker };
        let handling = saved.handling.scaled(self.translation.length(1.0), world.grid().cell);
        Ok(SavedAgent {
            place: self.translation.place(saved.place)?,
            walker,
            speed,
            order,
            handling,
            offset: saved.offset.filter(|_| !moves_places),
            ..*saved
        })
    }

    fn order(&mut self, order: &Order, profile: &Profile) -> Result<Order> {
        Ok(match order {
            Order::Go(goal) => Order::Go(self.goal(goal, profile)?),
            Order::Walk(places) => match places.last() {
                Some(&end) => match self.snap(end, Some(profile))? {
                    same if same == end && !self.translation.moves_places() => order.clone(),
                    moved => Order::Go(Goal::at(moved)),
                },
                None => Order::Stop,
            },
            &Order::Follow(target, cells) => {
                Order::Follow(target, (cells * self.translation.cell_ratio()).min(MAX_RANGE))
            }
            &Order::Move(velocity) => Order::Move(self.translation.point(velocity)),
            other => other.clone(),
        })
    }

    fn goal(&mut self, goal: &Goal, profile: &Profile) -> Result<Goal> {
        let Goal { kind, .. } = match goal.kind {
            GoalKind::At(place) => Goal::at(self.snap(place, Some(profile))?),
            GoalKind::Nearest(ref places) => {
                let snapped = places.iter().map(|&place| self.snap(place, Some(profile)));
                Goal::nearest(snapped.collect::<Result<Vec<_>>>()?)
            }
            // The other kinds of goal may lie in a wall, so they are not snapped to a floor.
            GoalKind::Adjacent(place) => Goal::adjacent(self.translation.place(place)?),
            GoalKind::Closest(place) => Goal::closest(self.translation.place(place)?),
            GoalKind::Within(place, range) => {
                Goal::within(self.translation.place(place)?, self.range(range))
            }
            GoalKind::Zone(place, ref zone) => {
                Goal::of_zone(self.translation.place(place)?.into(), self.zone(**zone)?)
            }
        };
        let given = goal.given.as_ref().map(|given| self.points(given)).transpose()?;
        Ok(Goal { kind, given, snap: goal.snap })
    }

    fn zone(&self, zone: Zone) -> Result<Zone> {
        Ok(match zone {
            Zone::Column => zone,
            Zone::Beside(Bounds::Corners(corners)) => {
                Zone::Beside(corners.map(|it| self.translation.point(it)).into())
            }
            Zone::Beside(Bounds::Point(point)) => {
                Zone::Beside(self.translation.point(point).into())
            }
            Zone::Beside(Bounds::Places(volume)) => {
                Zone::Beside(self.translation.volume(volume)?.into())
            }
            Zone::Reach { target, range } => {
                Zone::Reach { target: self.location(target)?, range: self.range(range) }
            }
            Zone::Sight { target, range } => {
                Zone::Sight { target: self.location(target)?, range: self.range(range) }
            }
        })
    }

    fn range(&self, range: f64) -> f64 {
        self.translation.length(range).min(MAX_RANGE * self.floors.layout.grid.cell)
    }

    fn location(&self, location: Location) -> Result<Location> {
        match location {
            Location::Point(point) => Ok(self.translation.point(point).into()),
            Location::Place(place) => self.translation.place(place).map(Location::Place),
        }
    }

    fn points(&self, given: &Given) -> Result<Given> {
        let translate = |location| self.location(location);
        Ok(match *given {
            Given::Point(point) => Given::Point(self.translation.point(point)),
            Given::List(_) => Given::List(given.locations().map(translate).collect::<Result<_>>()?),
        })
    }

    /// A saved place on the new grid, and on its floor if that has risen or sunk a little.
    fn snap(&mut self, place: Place, profile: Option<&Profile>) -> Result<Place> {
        let place = self.translation.place(place)?;
        if !self.translation.is_of_changed_level() {
            return Ok(place);
        }
        let reach = self.translation.moves_places().into();
        Ok(self.floors.nearest(place, profile.map(Profile::body), reach)?.unwrap_or(place))
    }
}

/// The nearest floor in the nearest region that has one, for an agent whose land has gone.
fn far_floor(from: Place, profile: &Profile, world: &mut World) -> Result<Option<Place>> {
    let lattice = world.grid().lattice;
    let distance = |column: Column| lattice.distance(from.column(), column).to_bits();
    let mut regions = Vec::from_iter(world.regions());
    regions.sort_by_key(|key| {
        let Column { x, z } = key.origin();
        distance(Column::new(from.x.clamp(x, x + REGION_SIDE), from.z.clamp(z, z + REGION_SIDE)))
    });
    for key in regions {
        world.navigator.load([key])?;
        let nodes = world.nodes(profile.body, key)?.map(|id| world.node(id));
        let mut nodes = nodes.collect::<Result<Vec<_>>>()?;
        let layers = |kind| world.palette().kind_layers(kind);
        nodes.retain(|node| layers(node.kind).is_some_and(|it| it.intersects(profile.layers)));
        let places = nodes.iter().map(|node| node.place);
        let nearest = places.min_by_key(|at| (distance(at.column()), at.y.abs_diff(from.y)));
        if nearest.is_some() {
            return Ok(nearest);
        }
    }
    Ok(None)
}
