//! Stepping round another agent: one step off the path, and a straight way back further along.

use super::traffic::{Mover, Obstacle, Traffic};
use crate::base::space::Direction;
use crate::crowd::motion::CENTERED;
use crate::crowd::moves::Move;

/// A sidestep is judged by the distance that it leaves to the node this far ahead.
const LOOK_AHEAD_NODES: usize = 4;
/// The distance that a sidestep may add. Wider swerves block the other lanes, and cost a dense
/// crowd more than they gain.
const MAX_LOSS_CELLS: f64 = 1.05;
/// An agent is held up after this long without progress.
const HELD_UP_SECONDS: f64 = 0.75;
/// A step to the left counts as this much longer, so that two who meet both keep right.
const LEFT_PENALTY_CELLS: f64 = 0.7;

#[derive(Clone, Copy)]
struct Choice {
    cells: f64,
    direction: Direction,
}

const NO_CHOICE: Choice = Choice { cells: f64::INFINITY, direction: Direction(0) };

/// Takes the free step that adds least distance, if that is little. Returns whether it moved.
pub(super) fn sidestep(traffic: &mut Traffic<'_>, mover: &Mover<'_>, obstacle: Obstacle) -> bool {
    let (agent, clock, lattice) =
        (&traffic.agents[mover.index], traffic.clock, mover.walk.lattice());
    let held_up = clock.ticks(HELD_UP_SECONDS);
    let stands_still = || match obstacle {
        Obstacle::Agent(other) | Obstacle::Beside(other) | Obstacle::Body(other) => {
            traffic.agents[other].progress.moved_at + held_up < clock.tick
        }
        Obstacle::Fixed(_) => true,
    };
    // Round someone who stands still, steps that each add little could go in circles for ever.
    if agent.delay(clock) > 2 * held_up && stands_still() || agent.path.len() <= 1 {
        return false;
    }
    let ahead = agent.path.places().take(agent.replaceable(lattice, LOOK_AHEAD_NODES));
    let Some(target) = ahead.last().map(|place| place.column()) else { return false };
    let here = mover.at.column();
    let limit = lattice.distance(here, target) + MAX_LOSS_CELLS;
    let [forward_q, forward_z] = lattice.between(here, target);
    let mut choices = [NO_CHOICE; 12];
    for (choice, direction) in choices.iter_mut().zip(Direction::each(mover.at.slot.exits())) {
        let [q, z] = lattice.axial_offsets()[direction.index()].map(i64::from);
        let penalty = if forward_q * z < forward_z * q { LEFT_PENALTY_CELLS } else { 0.0 };
        let onward = lattice.distance(lattice.neighbor(here, direction), target);
        *choice = Choice { cells: lattice.step_length(direction) + onward + penalty, direction };
    }
    loop {
        let allowed = choices.iter_mut().filter(|choice| choice.cells <= limit);
        let Some(best) = allowed.min_by(|a, b| a.cells.total_cmp(&b.cells)) else { return false };
        let direction = std::mem::replace(best, NO_CHOICE).direction;
        if let Some(step) = Move::step(&mover.walk, &mover.at, direction).found()
            && traffic.obstacle(mover, &step).is_none()
            && traffic.rejoin(mover, &step.to)
        {
            traffic.make_move(mover, &step, CENTERED);
            return true;
        }
    }
}
