//! A call on a world, as a recording holds it.

use serde::{Deserialize, Serialize};

use crate::base::space::{Place, RegionKey};
use crate::crowd::{Agent, AgentId, Occupant, Order};
use crate::interface::character::{CharacterChange, CharacterId};
use crate::navigation::graph::{
    Block, BlockId, Door, DoorId, DoorState, Link, LinkId, PaintId, Volume,
};
use crate::navigation::search::{Goal, Profile};
use crate::scenery::props::PropChange;
use crate::scenery::scatter::InstanceId;
use crate::world::props::with_props;
use crate::world::{Delta, Watch, WatcherId};
use crate::{Edit, Error, Result, World};

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(in crate::world) enum Op {
    AddDoor(Door),
    SetDoor(DoorId, DoorState),
    RemoveDoor(DoorId),
    AddLink(Link),
    RemoveLink(LinkId),
    Block(Block),
    Unblock(BlockId),
    Paint(Volume, f64),
    RemovePaint(PaintId),
    Edit(Edit),
    AddProfile(Profile),
    Load(Vec<RegionKey>),
    RemoveProp(InstanceId),
    AddProp(PropChange),
    Spawn(Agent),
    Despawn(AgentId),
    Order(AgentId, Order),
    SetOccupant(Occupant, Option<Place>),
    ClearEntities,
    Character(CharacterChange),
    SetAgent(CharacterId, Option<AgentId>),
    Watch(Watch),
    SetWatch(WatcherId, Watch),
    Unwatch(WatcherId),
    Settle { thorough: bool },
    ApplyDelta(Box<Delta>),
    Predict(Goal),
}

impl Op {
    pub(super) fn repeat(self, world: &mut World) -> Result<()> {
        match self {
            Self::AddDoor(door) => world.add_door(door).map(drop),
            Self::SetDoor(id, state) => world.set_door(id, state),
            Self::RemoveDoor(id) => world.remove_door(id),
            Self::AddLink(link) => world.add_link(link).map(drop),
            Self::RemoveLink(id) => world.remove_link(id),
            Self::Block(block) => world.block(block).map(drop),
            Self::Unblock(id) => world.unblock(id),
            Self::Paint(places, factor) => world.paint(places, factor).map(drop),
            Self::RemovePaint(id) => world.remove_paint(id),
            Self::Edit(edit) => world.edit(edit),
            Self::AddProfile(profile) => world.add_profile(&profile).map(drop),
            Self::Load(keys) => world.load(keys),
            Self::RemoveProp(id) => world.remove_prop(id),
            Self::AddProp(PropChange::Added(_, prop)) => {
                let pick = prop.pick(with_props(&mut world.props)?.scatter().recipe().library())?;
                world.add_prop(pick, *prop.transform()).map(drop)
            }
            Self::AddProp(_) => Err(Error::damaged("it adds no prop")),
            Self::Spawn(agent) => world.spawn(agent).map(drop),
            Self::Despawn(id) => world.despawn(id),
            Self::Order(id, order) => world.order(id, order),
            Self::SetOccupant(occupant, place) => world.set_occupant(occupant, place),
            Self::ClearEntities => {
                world.clear_entities();
                Ok(())
            }
            Self::Character(change) => world.change_characters(change).map(drop),
            Self::SetAgent(character, agent) => world.set_agent(character, agent),
            Self::Watch(watch) => world.watch(watch).map(drop),
            Self::SetWatch(id, watch) => world.set_watch(id, watch),
            Self::Unwatch(id) => world.unwatch(id),
            Self::Settle { thorough } => world.settle(thorough),
            Self::ApplyDelta(delta) => world.apply_delta(&delta),
            Self::Predict(goal) => world.predict(goal).map(drop),
        }
    }
}
