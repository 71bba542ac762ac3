//! Carries a save's agents, with their orders, over to a changed level.

use std::collections::BTreeMap;

use super::adjustment::{Adjusted, Report};
use super::contents::SaveContents;
use super::floors::{Floor, Floors};
use super::relocation::{Displaced, Landing, Surroundings};
use super::translation::Translation;
use crate::base::space::hash::FastSet;
use crate::base::space::{CHUNK_SIDE, Column, Place, REGION_SIDE};
use crate::crowd::saved::{SavedAgent, SavedCrowd};
use crate::crowd::{AgentId, Crowd, Order};
use crate::navigation::search::{Goal, GoalKind, Profile, ProfileId, Walker};
use crate::{Error, Result, World};

pub(super) struct AgentMover<'a> {
    pub translation: &'a Translation<'a>,
    pub floors: &'a mut Floors,
    pub report: &'a mut Report,
    /// Today's id for each of the save's profiles.
    pub profile_ids: &'a [ProfileId],
}

impl AgentMover<'_> {
    /// Gives `world` the saved crowd. The regions under its agents are loaded.
    pub(super) fn carry_over(mut self, save: &SaveContents, world: &mut World) -> Result<()> {
        let (mut crowd, mut taken) = (save.crowd.clone(), FastSet::default());
        let (profiles, mut starts, mut displaced) =
            (world.rules.profiles.clone(), Vec::new(), Vec::new());
        for occupant in &mut crowd.occupants {
            occupant.place = self.snap(occupant.place, None)?;
        }
        // Agents that still have their floor go first, so that none loses it to another.
        for (handle, saved) in save.crowd.agents.iter() {
            let agent = crowd.agents.get_mut(handle, "agent")?;
            *agent = self.translate(AgentId::from_bits(handle.to_bits()), saved, world)?;
            starts.push(agent.place);
            let profile = &profiles[agent.walker.profile().index()];
            let is_own = |floor: &Floor| floor.place == agent.place && suits(floor, profile);
            let has_floor = self.floors.in_column(agent.place.column())?.iter().any(is_own);
            if !(has_floor && taken.insert(agent.place)) {
                displaced.push((handle, saved.place.column()));
            }
        }
        taken.extend(crowd.occupants.iter().map(|occupant| occupant.place));
        let (mut behind_wall, mut far_floors) = (FastSet::default(), BTreeMap::new());
        for (handle, saved_column) in displaced {
            let agent = crowd.agents.get_mut(handle, "agent")?;
            let profile = &profiles[agent.walker.profile().index()];
            let mut search = Displaced {
                start: agent.place,
                body: profile.body,
                layers: profile.layers,
                saved_column,
                surroundings: save.surroundings.get(&handle.index).copied().unwrap_or_default(),
                translation: self.translation,
            };
            let mut landing = search.land(self.floors, &taken)?;
            if landing.is_none() {
                let chunk = [agent.place.x, agent.place.z].map(|v| v.div_euclid(CHUNK_SIDE));
                let key = (chunk, agent.walker.profile());
                let far = match far_floors.get(&key) {
                    Some(&known) => known,
                    None => self.far_floor(agent.place, profile, world)?,
                };
                far_floors.insert(key, far);
                (search.start, search.surroundings) =
                    (far.unwrap_or(agent.place), Surroundings::default());
                landing = search.land(self.floors, &taken)?;
                agent.place = search.start;
            }
            if let Some(Landing { place, is_behind_wall }) = landing {
                agent.place = place;
                taken.insert(place);
                behind_wall.extend(is_behind_wall.then_some(handle.index));
            }
        }
        self.install(&crowd, world)?;
        for (agent, start) in world.crowd.agents().zip(starts) {
            let (id, place) = (agent.id(), agent.place());
            let (index, lattice) = (id.index(), world.grid().lattice);
            // On a new grid an agent's own spot may well lie in the next cell.
            let is_rounding = self.translation.moves_places()
                && lattice.distance(start.column(), place.column()) < 2.0;
            let sentence = match world
                .node_id(profiles[agent.walker().profile().index()].body, place)?
            {
                None => format!("Agent {index} at {start} has no floor, and waits for one."),
                Some(_) if place == start || is_rounding => continue,
                Some(_) if behind_wall.contains(&(index as u32)) => format!(
                    "Agent {index} was moved from {start} to {place}, as no floor is left on its side of the wall."
                ),
                Some(_) => format!(
                    "Agent {index} was moved from {start} to the nearest floor, at {place}."
                ),
            };
            self.report.add(Adjusted::Agent(id), sentence);
        }
        Ok(())
    }

    fn install(&self, crowd: &SavedCrowd, world: &mut World) -> Result<()> {
        let grid = world.grid();
        world.navigator.load(crowd.agents.iter().map(|(_, agent)| grid.region_of(agent.place)))?;
        world.navigator.settle_tables()?;
        world.crowd = Crowd::from_saved(&world.navigator, world.rules.crowd.clone(), crowd)?;
        Ok(())
    }

    /// The agent in today's coordinates and ids, whether or not it has a floor there.
    fn translate(&mut self, id: AgentId, saved: &SavedAgent, world: &World) -> Result<SavedAgent> {
        let translation = self.translation;
        let profile = self.profile_ids.get(saved.walker.profile().index());
        let profile = *profile.ok_or_else(|| Error::damaged("an agent's profile is missing"))?;
        let walker = Walker { profile, keys: translation.keys(saved.walker.keys), ..saved.walker };
        let (speed, allowed) = (
            saved.speed * translation.cell_ratio(),
            0.01..=8.0 * f64::from(world.ticks_per_second()),
        );
        if !allowed.contains(&speed) && translation.moves_places() {
            let sentence =
                format!("Agent {}'s speed was cut to what the new grid allows.", id.index());
            self.report.add(Adjusted::Agent(id), sentence);
        }
        let order = self.order(&saved.order, &world.rules.profiles[profile.index()])?;
        if let (Order::Go(old), Order::Go(new), false) =
            (&saved.order, &order, translation.moves_places())
            && let Some((old, new)) =
                old.places().iter().zip(new.places()).find(|(old, new)| old != new)
        {
            let sentence =
                format!("Agent {}'s goal has followed its floor from {old} to {new}.", id.index());
            self.report.add(Adjusted::Agent(id), sentence);
        }
        let speed = speed.clamp(*allowed.start(), *allowed.end());
        Ok(SavedAgent { place: translation.place(saved.place)?, walker, speed, order })
    }

    fn order(&mut self, order: &Order, profile: &Profile) -> Result<Order> {
        let (translation, cell) = (self.translation, self.floors.layout.grid.cell);
        let range = |range: f64| translation.length(range).min(512.0 * cell);
        Ok(match order {
            Order::Go(Goal(kind)) => Order::Go(match *kind {
                GoalKind::At(place) => Goal::at(self.snap(place, Some(profile))?),
                GoalKind::Nearest(ref places) => {
                    let snapped = places.iter().map(|&place| self.snap(place, Some(profile)));
                    Goal::nearest(snapped.collect::<Result<Vec<_>>>()?)
                }
                // These three may well be in a wall.
                GoalKind::Adjacent(place) => Goal::adjacent(translation.place(place)?),
                GoalKind::Closest(place) => Goal::closest(translation.place(place)?),
                GoalKind::Within(place, within) => {
                    Goal::within(translation.place(place)?, range(within))
                }
            }),
            Order::Walk(places) => match places.last() {
                Some(&end) => match self.snap(end, Some(profile))? {
                    same if same == end && !translation.moves_places() => order.clone(),
                    moved => Order::Go(Goal::at(moved)),
                },
                None => Order::Stop,
            },
            &Order::Follow(target, within) => Order::Follow(target, range(within)),
            other => other.clone(),
        })
    }

    /// A saved place on today's grid, and on its floor if that has risen or sunk a little.
    fn snap(&mut self, place: Place, profile: Option<&Profile>) -> Result<Place> {
        let place = self.translation.place(place)?;
        if !self.translation.is_of_changed_level() {
            return Ok(place);
        }
        let reach = self.translation.moves_places().into();
        Ok(self.floors.nearest(place, profile.map(Profile::body), reach)?.unwrap_or(place))
    }

    /// The nearest floor in the nearest region that has one, for an agent whose land has gone.
    fn far_floor(
        &self,
        from: Place,
        profile: &Profile,
        world: &mut World,
    ) -> Result<Option<Place>> {
        let lattice = world.grid().lattice;
        let distance = |column: Column| lattice.distance(from.column(), column).to_bits();
        let mut regions = Vec::from_iter(world.regions());
        regions.sort_by_key(|key| {
            let Column { x, z } = key.origin();
            distance(Column::new(
                from.x.clamp(x, x + REGION_SIDE),
                from.z.clamp(z, z + REGION_SIDE),
            ))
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
}

fn suits(floor: &Floor, profile: &Profile) -> bool {
    floor.body == profile.body && floor.layers.intersects(profile.layers)
}
