//! The demo's game, with the hero controlled from the viewer.

use std::collections::BTreeMap;

use wayworld::character::CharacterId;
use wayworld::crowd::{Agent, Occupant, Order};
use wayworld::graph::DoorId;
use wayworld::{Result, World};
use wayworld_viewer::Viewer;

use super::fight::Fight;
use crate::commands::demo::Play;
use crate::invalid;

/// How near the troll keeps to the hero, in world units.
const TROLL_DISTANCE: f64 = 3.0;

pub(super) struct Demo {
    play: Play,
    hero: CharacterId,
    troll: CharacterId,
    fight: Fight,
}

impl Demo {
    /// Spawns an agent for the troll beside the hero. The troll doesn't fight until attacked.
    pub(super) fn new(world: &mut World, play: Play) -> Result<Self> {
        let characters = world.characters();
        let pair = characters
            .controlled()
            .and_then(|hero| Some((hero, characters.get(hero).ok()?.target()?)));
        let (hero, troll) = pair.ok_or_else(|| invalid("the demo has no hero with a foe"))?;
        if let Some(agent) = world.agent_of(hero) {
            let [x, y, z] = world.crowd().agent(agent)?.pose(1.0).position;
            let sides = [[1.0, 0.0], [-1.0, 0.0], [0.0, 1.0], [0.0, -1.0]];
            let homes =
                sides.map(|[dx, dz]| [x + dx * TROLL_DISTANCE, y + 1.0, z + dz * TROLL_DISTANCE]);
            let body = homes.into_iter().find_map(|home| world.spawn(Agent::at(home)).ok());
            world.set_agent(troll, body)?;
        }
        Ok(Self { play, hero, troll, fight: Fight::new(world, hero, troll)? })
    }

    /// Ticks the world. Once the user has toggled a door, the demo stops toggling it.
    pub(super) fn tick(&mut self, world: &mut World, viewer: &mut Viewer) {
        let state = |world: &World, door: DoorId| world.door(door).ok().map(|door| door.state());
        let doors = BTreeMap::from_iter(self.play.doors.iter().map(|&it| (it, state(world, it))));
        viewer.tick(world);
        self.play.doors.retain(|&door| doors[&door] == state(world, door));
    }

    pub(super) fn prepare(&mut self, world: &mut World) -> Result<()> {
        // After a bake for another body, a traveller may reject its order. `Play` drops that
        // traveller when it fails, and the others go on.
        let _ = self.play.prepare(world);
        // `Play` mistakes a stuck troll for a traveller and gives it a goal, so restore its order.
        if let [Some(hero), Some(troll)] = [self.hero, self.troll].map(|it| world.agent_of(it))
            && world.crowd().agent(troll)?.followed().is_none()
        {
            world.order(troll, Order::Follow(Occupant::Agent(hero), TROLL_DISTANCE))?;
        }
        self.fight.prepare(world)
    }
}
