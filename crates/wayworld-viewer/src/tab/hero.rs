//! What the controlled character is doing, and what became of its last order.

use serde_json::{Value, json};
use wayworld::World;
use wayworld::character::{CharacterEvent, Refusal};
use wayworld::crowd::Status;
use wayworld::world::Event;

use super::context::body_of;
use super::crowd;
use crate::space::{PageSpace, distance};
use crate::words;

/// How long a refusal is shown.
const REFUSAL_SECONDS: u64 = 4;

#[derive(Default)]
pub(super) struct Hero {
    /// Where it was last told to go, in world units.
    ordered_to: Option<[f64; 3]>,
    /// It has come to rest since that order.
    has_stopped: bool,
    /// Why its last command was refused, and in which tick.
    refusal: Option<(Refusal, u64)>,
}

impl Hero {
    pub(super) fn note_events(&mut self, world: &World) {
        let hero = world.characters().controlled();
        for event in world.events() {
            match event {
                Event::Character(CharacterEvent::MoveOrdered { character, to, .. })
                    if Some(*character) == hero =>
                {
                    *self = Self { ordered_to: Some(*to), ..Self::default() };
                }
                Event::Character(CharacterEvent::Attacked { attacker, .. })
                    if Some(*attacker) == hero =>
                {
                    self.refusal = None;
                }
                Event::Character(CharacterEvent::Refused { command, reason, .. })
                    if command.command().subject().is_none() =>
                {
                    self.refusal = Some((*reason, world.ticks()));
                }
                _ => {}
            }
        }
        let shown_ticks = REFUSAL_SECONDS * u64::from(world.ticks_per_second());
        self.refusal.take_if(|&mut (_, tick)| world.ticks() > tick + shown_ticks);
    }

    pub(super) fn describe(&mut self, world: &World, space: &PageSpace) -> Value {
        let Some(hero) = world.characters().controlled() else { return Value::Null };
        let lacks_target =
            world.characters().manual_attack_refusal(hero) == Ok(Some(Refusal::NoTarget));
        let (mut status, mut unreached) = ("Has no body in the world".into(), None);
        if let Some(agent) = crowd::hero(world).and_then(|id| world.crowd().agent(id).ok()) {
            let (position, is_idle) = (agent.pose(1.0).position, agent.status() == Status::Idle);
            // If it sets out again, the game has given it another order.
            self.ordered_to.take_if(|_| self.has_stopped && agent.goal().is_some());
            self.has_stopped |= is_idle;
            let near_enough =
                1.5 * space.grid.cell() + 3.0 * body_of(world, agent.walker()).radius();
            let short_by = self.ordered_to.map_or(0.0, |to| distance(position, to));
            let is_stuck = matches!(agent.status(), Status::Stuck(_));
            status = words::status(world, &agent);
            if is_idle && short_by > near_enough {
                status = format!("Stopped {} units short of its goal", words::number(short_by));
            }
            let goal = self.ordered_to.filter(|_| is_stuck || is_idle && short_by > near_enough);
            unreached = goal.map(|goal| [space.feet(position), space.local(goal)]);
        }
        // A game may answer a refusal by giving the order again, which takes a tick or two.
        if let Some((reason, _)) = self.refusal.filter(|&(_, tick)| world.ticks() > tick + 2) {
            status = format!("Refused: {}", words::refusal(reason));
        }
        let agent = crowd::hero(world).map(|id| id.index());
        json!({ "agent": agent, "status": status, "unreached": unreached, "lacksTarget": lacks_target })
    }
}
