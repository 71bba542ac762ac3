//! Puts a scenario's doors, links, obstacles, agents and characters into a new world.

use toml::Spanned;
use wayworld::bake::BodyId;
use wayworld::character::{Attack, Character, CharacterChange, Pool, Vital};
use wayworld::crowd::{Agent, Movement, Occupant, Order};
use wayworld::graph::{Door, DoorState, Keys, Link, LinkKind, Obstacle, Volume};
use wayworld::search::{Goal, Profile, Walker};
use wayworld::space::Transform;
use wayworld::{Result, World};

use super::file::{self, Name, PlaceValue, Scenario, ScenarioFile};
use super::names::{Names, PlaceFinder};

pub(super) const DOOR_STATES: [(&str, DoorState); 3] =
    [("open", DoorState::Open), ("closed", DoorState::Closed), ("locked", DoorState::Locked)];
const MOVEMENTS: [(&str, Movement); 2] =
    [("stepping", Movement::Stepping), ("steering", Movement::Steering)];
const LINK_KINDS: [(&str, LinkKind); 4] = [
    ("jump", LinkKind::Jump),
    ("ladder", LinkKind::Ladder),
    ("lift", LinkKind::Lift),
    ("teleport", LinkKind::Teleport),
];

/// What is needed to turn the tables of a scenario into calls on a world.
pub(super) struct Setup<'a> {
    pub file: &'a ScenarioFile,
    pub agents: &'a [Spanned<file::AgentTable>],
    pub places: PlaceFinder<'a>,
    pub names: Names,
}

impl Setup<'_> {
    pub(super) fn set_up(&mut self, world: &mut World, scenario: &Scenario) -> Result<()> {
        scenario.doors.iter().try_for_each(|door| self.add_door(world, door))?;
        scenario.links.iter().try_for_each(|link| self.add_link(world, link))?;
        scenario.obstacles.iter().try_for_each(|obstacle| self.add_obstacle(world, obstacle))?;
        scenario.agents.iter().try_for_each(|agent| self.spawn(world, agent))?;
        for (index, entry) in scenario.agents.iter().enumerate() {
            let agent = entry.get_ref();
            let order = self.order(
                entry.span(),
                self.places.body(agent.body.as_ref())?,
                (&agent.to, &agent.goal),
                &agent.follow,
                agent.hold.then_some(true),
                agent.range,
            )?;
            let ordered =
                order.map_or(Ok(()), |order| world.order(self.names.all_agents[index], order));
            ordered.map_err(|error| self.file.blame(entry.span(), error))?;
        }
        scenario
            .characters
            .iter()
            .try_for_each(|character| self.spawn_character(world, character))?;
        for character in scenario.characters.iter().map(Spanned::get_ref) {
            let Some(name) = &character.target else { continue };
            let [own, target] = [&character.name, name]
                .map(|name| self.file.look_up(&self.names.characters, "character", name));
            let change = CharacterChange::SetTarget(own?, Some(target?));
            world.change_characters(change).map_err(|error| self.file.blame(name.span(), error))?;
        }
        Ok(())
    }

    /// The body of the agent with this name.
    pub(super) fn body_of(&self, name: &Name) -> Result<BodyId> {
        let mut agents = self.agents.iter().map(Spanned::get_ref);
        let agent = agents.find(|agent| agent.name.as_ref() == Some(name));
        self.places.body(agent.and_then(|agent| agent.body.as_ref()))
    }

    /// The order described by the `to`, `goal`, `follow`, `hold` and `range` keys of an agent or an
    /// event, or `None` if they are all absent.
    pub(super) fn order(
        &mut self,
        span: std::ops::Range<usize>,
        body: BodyId,
        (to, goal): (&Option<PlaceValue>, &Option<Name>),
        follow: &Option<Name>,
        hold: Option<bool>,
        range: Option<f64>,
    ) -> Result<Option<Order>> {
        if let Some(kind) = goal {
            let (Some(to), None, None) = (to, follow, hold) else {
                return Err(self.file.error(kind.span(), "`goal` goes only with `to`"));
            };
            return self.goal(kind, to, body, range).map(|goal| Some(Order::Go(goal)));
        }
        Ok(Some(match (to, follow, hold, range) {
            (Some(to), None, None, None) => Order::Go(self.places.goal(to, body)?.into()),
            (Some(to), None, None, Some(range)) => {
                Order::Go(Goal::within(self.places.center(to, body)?, range))
            }
            (None, Some(name), None, _) => {
                let leader = self.file.look_up(&self.names.agents, "agent", name)?;
                Order::Follow(Occupant::Agent(leader), range.unwrap_or(0.0))
            }
            (None, None, Some(hold), None) => {
                if hold {
                    Order::Hold
                } else {
                    Order::Stop
                }
            }
            (None, None, None, None) => return Ok(None),
            _ => {
                return Err(self.file.error(
                    span,
                    "give only one of `to`, `follow` and `hold`; `range` goes with the first two",
                ));
            }
        }))
    }

    /// The goal at `to`, of the kind that the `goal` key names.
    fn goal(
        &mut self,
        kind: &Name,
        to: &PlaceValue,
        body: BodyId,
        range: Option<f64>,
    ) -> Result<Goal> {
        let to = self.places.goal(to, body)?;
        let goals = [
            ("beside", range.is_none().then(|| Goal::adjacent(to))),
            ("closest", range.is_none().then(|| Goal::closest(to))),
            ("column", range.is_none().then(|| Goal::column(to))),
            ("reach", range.map(|range| Goal::within_reach(to, range))),
            ("sight", range.map(|range| Goal::in_sight(to, range))),
        ];
        let goal = self.file.choose(kind, &goals.each_ref().map(|(name, goal)| (*name, goal)))?;
        goal.clone().ok_or_else(|| {
            self.file
                .error(kind.span(), "`reach` and `sight` need a `range`, and no other goal has one")
        })
    }

    fn add_door(&mut self, world: &mut World, entry: &Spanned<file::DoorTable>) -> Result<()> {
        let file::DoorTable { name, at, to, state, key } = entry.get_ref();
        let mut floor = |spot| self.places.floor(spot, BodyId::default());
        let corner = floor(at)?;
        let door = Door::at(Volume::new(corner, to.as_ref().map_or(Ok(corner), floor)?));
        // The corners snap to nodes, which stop short of the walls. Add the box between the raw
        // points too, so that the door reaches the walls.
        let point = |spot: &PlaceValue| <[f64; 3]>::try_from(&spot.get_ref()[..]).ok();
        let corners = point(at).zip(to.as_ref().and_then(point));
        let door = corners.map(<[_; 2]>::from).into_iter().fold(door, Door::and);
        let default_state = if key.is_some() { DoorState::Locked } else { DoorState::Open };
        let state = state
            .as_ref()
            .map_or(Ok(default_state), |state| self.file.choose(state, &DOOR_STATES))?;
        // A door without a `key` needs all 64 keys, so that locking it keeps everyone out.
        let keys =
            key.as_ref().map_or(Ok(Keys::from_bits(u64::MAX)), |key| self.places.key(key))?;
        let id = world
            .add_door(door.needs(keys).with_state(state))
            .map_err(|error| self.file.blame(entry.span(), error))?;
        self.file.define(&mut self.names.doors, name.as_ref(), id)
    }

    fn add_link(&mut self, world: &mut World, entry: &Spanned<file::LinkTable>) -> Result<()> {
        let file::LinkTable { name, from, to, kind, cost, two_way, seconds, capacity } =
            entry.get_ref();
        let kind = kind
            .as_ref()
            .map_or(Ok(LinkKind::Ladder), |kind| self.file.choose(kind, &LINK_KINDS))?;
        let mut floor = |spot| self.places.floor(spot, BodyId::default());
        let link = Link::new(kind, floor(from)?, floor(to)?);
        let link = two_way
            .iter()
            .copied()
            .fold(cost.iter().copied().fold(link, Link::with_cost), Link::with_two_way);
        let link = seconds.iter().copied().fold(link, Link::with_seconds);
        let link = capacity.iter().copied().fold(link, Link::with_capacity);
        let id = world.add_link(link).map_err(|error| self.file.blame(entry.span(), error))?;
        self.file.define(&mut self.names.links, name.as_ref(), id)
    }

    fn add_obstacle(
        &mut self,
        world: &mut World,
        entry: &Spanned<file::ObstacleTable>,
    ) -> Result<()> {
        let &file::ObstacleTable { ref name, center, size, yaw, walkable, climbable } =
            entry.get_ref();
        let transform = Transform::at(center).with_degrees([0.0, yaw, 0.0]);
        let obstacle = Obstacle::cuboid(size).with_transform(transform).with_walkable(walkable);
        let id = world.add_obstacle(obstacle.with_climbable(climbable));
        let id = id.map_err(|error| self.file.blame(entry.span(), error))?;
        self.file.define(&mut self.names.obstacles, name.as_ref(), id)
    }

    fn spawn(&mut self, world: &mut World, entry: &Spanned<file::AgentTable>) -> Result<()> {
        let file::AgentTable { name, from, speed, keys, body, .. } = entry.get_ref();
        let keys =
            keys.iter().try_fold(0, |all, key| self.places.key(key).map(|key| all | key.bits()))?;
        let body = self.places.body(body.as_ref())?;
        let mut profile = Profile::new(body).with_speed_by_cost(entry.get_ref().speed_by_cost);
        for (name, &factor) in &entry.get_ref().terrain_speeds {
            let cause = || format!("the level has no kind of terrain {name:?}");
            let kind = world.view().palette().kind_named(name);
            let kind = kind.ok_or_else(|| self.file.error(entry.span(), cause()))?;
            profile = profile.with_speed(kind, factor);
        }
        let profile = world.add_profile(&profile);
        let walker = Walker::new(profile.map_err(|error| self.file.blame(entry.span(), error))?);
        let agent = Agent::at(self.places.start(from, body)?).with_walker(
            walker.with_keys(Keys::from_bits(keys)).with_way_back(entry.get_ref().way_back),
        );
        let file::AgentTable { movement, acceleration, turn_rate, .. } = entry.get_ref();
        let movement =
            movement.as_ref().map_or(Ok(Movement::Auto), |it| self.file.choose(it, &MOVEMENTS))?;
        let agent = acceleration
            .iter()
            .copied()
            .fold(agent.with_movement(movement), Agent::with_acceleration);
        let agent = turn_rate.map(f64::to_radians).into_iter().fold(agent, Agent::with_turn_rate);
        let id = world.spawn(speed.iter().copied().fold(agent, Agent::with_speed));
        let id = id.map_err(|error| self.file.blame(entry.span(), error))?;
        self.names.all_agents.push(id);
        self.file.define(&mut self.names.agents, name.as_ref(), id)
    }

    /// The first character to be spawned is the one that the player controls.
    fn spawn_character(
        &mut self,
        world: &mut World,
        entry: &Spanned<file::CharacterTable>,
    ) -> Result<()> {
        let (sheet, blame) = (entry.get_ref(), |error| self.file.blame(entry.span(), error));
        let parts = [
            (sheet.damage, Attack::with_damage as fn(Attack, u32) -> Attack),
            (sheet.cooldown_ticks, Attack::with_cooldown_ticks),
            (sheet.stamina_cost, Attack::with_stamina_cost),
            (sheet.mana_cost, Attack::with_mana_cost),
        ];
        let attack = parts
            .into_iter()
            .fold(Attack::default(), |attack, (value, set)| value.into_iter().fold(attack, set));
        let mut character = Character::default()
            .with_attack(attack)
            .with_boss(sheet.boss)
            .with_automation(sheet.automation);
        for (vital, max) in [
            (Vital::Health, sheet.health),
            (Vital::Stamina, sheet.stamina),
            (Vital::Mana, sheet.mana),
        ] {
            character = max
                .into_iter()
                .fold(character, |character, max| character.with_vital(vital, Pool::full(max)));
        }
        let body = sheet
            .agent
            .as_ref()
            .map(|name| self.file.look_up(&self.names.agents, "agent", name))
            .transpose()?;
        let id = world.spawn_character(character, body).map_err(blame)?;
        if self.names.characters.is_empty() {
            world.change_characters(CharacterChange::SetControlled(Some(id)))?;
        }
        self.file.define(&mut self.names.characters, Some(&sheet.name), id)
    }
}
