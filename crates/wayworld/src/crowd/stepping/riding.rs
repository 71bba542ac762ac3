//! Stepping agents on links.
//!
//! One that enters an empty link claims the far end as for a step. One that enters behind another
//! holds no node until it is the foremost and the end is free; nobody else may step there
//! meanwhile.

use super::push::push_off;
use super::traffic::{Mover, Obstacle, Traffic};
use super::wide::evict_all;
use crate::crowd::Occupant;
use crate::crowd::agents::Stay;
use crate::crowd::links::Crossing;
use crate::crowd::moves::{By, Move};
use crate::navigation::search::View;

/// The turn of an agent that is on a link.
pub(super) fn ride(traffic: &mut Traffic<'_>, world: &View, index: u32) {
    let end = traffic.agents[index].place();
    if traffic.agents[index].awaits_node && traffic.agents.links.is_foremost(index) {
        if let Some(Obstacle::Agent(other)) = traffic.obstacle_at(end) {
            push_off(traffic, world, index, other);
        }
        let body = traffic.footprint_obstacle(index, traffic.agents[index].motion.from, end);
        if let Some(Obstacle::Body(other)) = body.filter(|_| traffic.may_seek_detour(index)) {
            evict_all(traffic, world, index, other);
        }
        if body.or(traffic.obstacle_at(end)).is_none() {
            traffic.claims.hold(end, index);
            traffic.agents[index].awaits_node = false;
        }
    }
    let crossing = traffic.agents.advance_crossing(index, !traffic.agents[index].awaits_node);
    if crossing == Crossing::TurnedBack {
        let (id, place) = (traffic.agents.id(index), traffic.agents[index].place());
        traffic.claims.release(end, index);
        traffic.agents[index].awaits_node = true;
        traffic.occupancy.stage(Occupant::Agent(id), Some(place));
    }
    if crossing != Crossing::Over {
        traffic.agents[index].stay = Stay { tick: traffic.clock.tick, is_cornered: false };
    }
}

/// Has an agent that can't take `step` ask for its turn, if that step is a link or leads to one.
/// Returns whether it is either.
pub(super) fn ask_for_turn<'w>(
    traffic: &mut Traffic<'_>,
    mover: &Mover<'w>,
    step: &Move<'w>,
) -> bool {
    let (index, walk) = (mover.index, &mover.walk);
    let link = match step.by {
        By::Link(link) => Some(link),
        By::Step(_) if !walk.word(&step.to).has_link() => None,
        By::Step(_) => (traffic.agents[index].path.ahead(1))
            .and_then(|after| walk.best_link(step.place(), after.place))
            .map(|(link, ..)| link),
    };
    link.inspect(|link| traffic.agents.links.ask_for_turn(index, link, traffic.clock)).is_some()
}
