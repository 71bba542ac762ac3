//! The demo's game, with a user in it.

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
    /// Gives the troll a body beside the hero's, and has it wait to be attacked.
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

    /// Ticks the world. The demo stops swinging a door once the user has swung it.
    pub(super) fn tick(&mut self, world: &mut World, viewer: &mut Viewer) {
        let state = |world: &World, door: DoorId| world.door(door).ok().map(|door| door.state());
        let doors = BTreeMap::from_iter(self.play.doors.iter().map(|&it| (it, state(world, it))));
        viewer.tick(world);
        self.play.doors.retain(|&door| doors[&door] == state(world, door));
    }

    pub(super) fn prepare(&mut self, world: &mut World) -> Result<()> {
        // A bake for another body can leave a traveller that takes no order. The play drops that one
        // as it fails, and the others go on.
        let _ = self.play.prepare(world);
        // The play takes a troll that is stuck for a traveller, and gives it a goal.
        if let [Some(hero), Some(troll)] = [self.hero, self.troll].map(|it| world.agent_of(it))
            && world.crowd().agent(troll)?.followed().is_none()
        {
            world.order(troll, Order::Follow(Occupant::Agent(hero), TROLL_DISTANCE))?;
        }
        self.fight.prepare(world)
    }
}
