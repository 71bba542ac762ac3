//! *Guests*: the bodies that discs avoid but can't move. They are stepping agents, and the host's
//! entities and statics.

use serde::{Deserialize, Serialize};

use super::contacts::max_closing;
use super::right_of_way::{FIXED_CLAIM, claim_over, is_in_way_of};
use super::step::Step;
use crate::crowd::agents::Agents;
use crate::crowd::discs::{Body, Discs, Role, Size, Vector};
use crate::crowd::{Occupancy, Occupant};
use crate::navigation::search::Walker;

/// An entity that moves farther than this in a tick has been teleported, in cells.
const MAX_CELLS_PER_TICK: f32 = 8.0;

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(crate) struct Guests {
    /// Where each of the host's occupants was in the last tick, sorted by occupant.
    last_points: Vec<(Occupant, [f64; 3])>,
    #[serde(skip)]
    spare_points: Vec<(Occupant, [f64; 3])>,
    #[serde(skip)]
    pub(super) bodies: Vec<Body>,
    #[serde(skip)]
    pub(super) occupants: Vec<Occupant>,
    /// The indices in `bodies` of the new or moving guests, which may wake a sleeping disc.
    #[serde(skip)]
    restless: Vec<u32>,
}

impl Guests {
    /// Collects the guests' bodies at the start of a tick.
    pub(super) fn list(&mut self, agents: &Agents, occupancy: &Occupancy, step: &Step<'_>) {
        self.bodies.clear();
        self.occupants.clear();
        self.restless.clear();
        if agents.discs.count < agents.len() {
            self.add_stepping_agents(agents, step);
        }
        let mut points = std::mem::take(&mut self.spare_points);
        points.clear();
        points.extend(occupancy.host_points().filter(|_| agents.settings.avoids_entities));
        points.sort_unstable_by_key(|&(occupant, _)| occupant);
        let size = step
            .world
            .walk(Walker::default())
            .map_or_else(|_| Size::default(), |walk| Size::of(&walk));
        for &(occupant, point) in &points {
            let known = self.last_points.binary_search_by_key(&occupant, |it| it.0).ok();
            let shift = known.map(|at| Vector::between(self.last_points[at].1, point));
            let shift =
                shift.filter(|it| it.length() <= MAX_CELLS_PER_TICK * step.grid.cell as f32);
            let velocity = shift.unwrap_or_default() * step.ticks_per_second;
            self.add(occupant, body(point, size, velocity, velocity.unit(), step), shift.is_none());
        }
        self.spare_points = std::mem::replace(&mut self.last_points, points);
    }

    fn add_stepping_agents(&mut self, agents: &Agents, step: &Step<'_>) {
        for index in agents.indices().filter(|&index| agents.discs.get(index).is_none()) {
            let agent = &agents[index];
            let Some(walk) = step.world.walk(agent.walker).ok().filter(|_| agent.is_placed) else {
                continue;
            };
            let [point, next] =
                [0.0, 1.0].map(|part| agent.motion.point_at(&step.grid, agents.clock, part));
            let next_place = agent.path.next_place().filter(|_| !agent.is_resigned());
            let toward = next_place.map_or(next, |place| step.grid.position(place));
            let velocity = Vector::between(point, next) * step.ticks_per_second;
            let mut body =
                body(point, Size::of(&walk), velocity, Vector::between(point, toward).unit(), step);
            // A stepping agent goes round discs where it can. Once it has to wait, they make way.
            body.claim =
                if velocity == Vector::ZERO && next_place.is_some() { FIXED_CLAIM } else { 0 };
            self.add(Occupant::Agent(agents.id(index)), body, agent.motion.end == 0);
        }
    }

    fn add(&mut self, occupant: Occupant, body: Body, is_new: bool) {
        self.restless
            .extend((is_new || body.intent != Vector::ZERO).then_some(self.bodies.len() as u32));
        self.bodies.push(body);
        self.occupants.push(occupant);
    }

    /// Lists the sleeping discs that a guest pushes or waits for.
    pub(super) fn find_sleepers(
        &self,
        discs: &Discs,
        seconds: f32,
        found: &mut Vec<u32>,
        woken: &mut Vec<u32>,
    ) {
        for id in self.restless.iter().map(|at| discs.all.len() as u32 + at) {
            let own = &discs.bodies.all[id as usize];
            discs.bodies.each_neighbor(
                id,
                (Vector::ZERO, own.reach + 2.0 * own.radius),
                found,
                |id, other, offset| {
                    let gap = offset.length() - own.radius - other.radius;
                    let is_pushed = own.velocity.dot(offset.unit())
                        > 0.5 * max_closing(own, other, gap, seconds);
                    let is_awaited =
                        claim_over(own, other) > 0 && is_in_way_of(own, other, offset, gap);
                    woken.extend(
                        (other.role == Role::Asleep && (is_pushed || is_awaited)).then_some(id),
                    );
                },
            );
        }
    }
}

fn body(
    [x, y, z]: [f64; 3],
    size: Size,
    velocity: Vector,
    intent: Vector,
    step: &Step<'_>,
) -> Body {
    let Size { radius, height } = size;
    let reach = radius + velocity.length() * step.reach_seconds();
    Body {
        x,
        z,
        foot: y as f32,
        height,
        radius,
        reach,
        velocity,
        intent,
        role: Role::Fixed,
        ..Body::default()
    }
}
