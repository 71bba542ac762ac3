//! Plays a recording again.

use super::version_1::convert_to_world_units;
use super::{Call, RECORDING, Recording, TickLog, take_block};
use crate::scenery::props::PropChange;
use crate::world::calls::no_scatter;
use crate::world::save::restore_world;
use crate::world::{Event, WorldBuilder};
use crate::{Error, LiveChange, Result, World};

/// A recorded run that is being played again.
#[derive(Debug)]
pub struct Replay {
    world: World,
    frames: Vec<u8>,
    played_bytes: usize,
    /// The world units in one unit of the recorded radii and speeds.
    unit: f64,
}

/// How a tick of a [`Replay`] went.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Replayed {
    /// The world's hash is the recorded one.
    Same,
    /// The world's hash differs from the recorded one. This holds the recorded hash.
    Differs(u64),
    /// There was no tick left.
    Ended,
}

impl WorldBuilder {
    /// Sets up a recorded run to be played again, on the very same level.
    ///
    /// # Errors
    /// As [`restore`](Self::restore), or the level has changed since the run.
    pub fn replay(self, recording: Recording) -> Result<Replay> {
        let Recording { run, frames, .. } = recording;
        let world = restore_world(&self.with_sight(run.sight), &run.start)?;
        if run.start.has_level_changed(&world.history.level_hasher)? {
            return Err(Error::invalid(
                "it was recorded on another version of this level, or with other bake settings",
            ));
        }
        let unit = run.start.unit_of_radii_and_speeds(world.grid());
        Ok(Replay { world, frames, played_bytes: 0, unit })
    }
}

impl Replay {
    /// Plays the next tick. It waits for whatever arrived in that tick, however long it takes now.
    ///
    /// # Errors
    /// A recorded call fails, or a region that arrived can't be read.
    pub fn tick(&mut self) -> Result<Replayed> {
        let (number, mut rest) = (self.world.ticks() + 1, &self.frames[self.played_bytes..]);
        let at_tick = |error: Error| error.within(format_args!("tick {number}"));
        let Some(block) = take_block(&mut rest).map_err(at_tick)? else {
            return Ok(Replayed::Ended);
        };
        self.played_bytes = self.frames.len() - rest.len();
        let mut tick: TickLog = RECORDING.read_block(block).map_err(at_tick)?;
        tick.calls.iter_mut().for_each(|call| convert_to_world_units(call, self.unit));
        tick.calls.drain(..).try_for_each(|call| repeat(call, &mut self.world)).map_err(at_tick)?;
        self.world.run_tick(Some(&tick), &mut |_| {});
        if self.world.state_hash() == tick.hash {
            return Ok(Replayed::Same);
        }
        let failure = self.world.events().iter().find_map(|event| match event {
            Event::Failed(error) => Some(at_tick(error.clone())),
            _ => None,
        });
        failure.map_or(Ok(Replayed::Differs(tick.hash)), Err)
    }

    /// The world as it now is.
    pub fn world(&self) -> &World {
        &self.world
    }
}

fn repeat(call: Call, world: &mut World) -> Result<()> {
    match call {
        Call::Change(change) => repeat_change(change, world),
        Call::AddProfile(profile) => world.add_profile(&profile).map(drop),
        Call::Load(keys) => world.load(keys),
        Call::Repair => world.repair(),
        Call::Settle { restarts_loads } => world.settle(restarts_loads),
        Call::RemoveProp(id) => world.remove_prop(id),
        Call::AddProp(PropChange::Added(_, prop)) => {
            let library = world.props().ok_or_else(no_scatter)?.scatter().recipe().library();
            world.add_prop(prop.pick(library)?, *prop.transform()).map(drop)
        }
        Call::AddProp(_) => Err(Error::damaged("it adds no prop")),
        Call::Spawn(agent) => world.spawn(agent).map(drop),
        Call::Despawn(id) => world.despawn(id),
        Call::Order(id, order) => world.order(id, order),
        Call::SetOccupant(occupant, place) => world.set_occupant(occupant, place),
        Call::OrderGroup(ref ids, order) => world.order_group(ids, order),
        Call::SetOccupantAt(occupant, point) => world.set_occupant_at(occupant, point),
        Call::ClearEntities => {
            world.clear_entities();
            Ok(())
        }
        Call::Character(change) => world.change_characters(change).map(drop),
        Call::SetAgent(character, agent) => world.set_agent(character, agent),
        Call::Watch(watch) => world.watch(watch).map(drop),
        Call::SetWatch(id, watch) => world.set_watch(id, watch),
        Call::Unwatch(id) => world.unwatch(id),
        Call::ApplyDelta(delta) => world.follow_delta(&delta),
        Call::Predict(goal) => world.predict(goal).map(drop),
    }
}

/// The same changes in the same order get the same handles, so none needs translating.
fn repeat_change(change: LiveChange, world: &mut World) -> Result<()> {
    match change {
        LiveChange::DoorAdded(_, door) => world.add_door(door).map(drop),
        LiveChange::DoorSet(id, state) => world.set_door(id, state),
        LiveChange::DoorRemoved(id) => world.remove_door(id),
        LiveChange::Blocked(_, block) => world.block(block).map(drop),
        LiveChange::Unblocked(id) => world.unblock(id),
        LiveChange::LinkAdded(_, link) => world.add_link(link).map(drop),
        LiveChange::LinkRemoved(id) => world.remove_link(id),
        LiveChange::Painted(_, places, factor) => world.paint(places, factor).map(drop),
        LiveChange::PaintRemoved(id) => world.remove_paint(id),
        LiveChange::ObstacleAdded(_, obstacle) => world.add_obstacle(obstacle).map(drop),
        LiveChange::ObstacleMoved(id, to) => world.move_obstacle(id, to),
        LiveChange::ObstacleRemoved(id) => world.remove_obstacle(id),
        LiveChange::Edited(edit) => world.edit(edit),
        LiveChange::PartAdded(_, part) => world.add_part(part).map(drop),
        LiveChange::PartInstanced(_, original, transform) => {
            world.add_part(world.part(original)?.clone().with_transform(transform)).map(drop)
        }
        LiveChange::PartMoved(id, to) => world.move_part(id, to),
        LiveChange::PartRemoved(id) => world.remove_part(id),
    }
}
