//! Steering round others: a step off the path, and a straight way back onto it further along.

use super::step::{Move, Obstacle};
use crate::base::space::Direction;
use crate::crowd::Crowd;
use crate::navigation::search::{Cursor, Lane, Walk, Waypoint};

/// How many nodes ahead an agent aims, and how many a step off its path may lay again.
const AIM: usize = 4;
const RELAID: usize = 12;
/// The cells that a step may lose, usually and after `PATIENCE` ticks without headway.
const LOSS: [f64; 2] = [1.05, 1.5];
const PATIENCE: u64 = 15;
/// What a step to the left counts as losing besides.
const LEFT_LOSS: f64 = 0.7;

/// The memory in which a path's first nodes are laid again.
#[derive(Debug, Default)]
pub(in crate::crowd) struct Relay {
    lane: Lane,
    nodes: Vec<Waypoint>,
}

impl Crowd {
    /// Takes the free step that loses least towards a node some way ahead, if it loses little. One
    /// who has been held up accepts more. The right is preferred, so that two who meet keep right.
    pub(super) fn veer<'a>(
        &mut self,
        walk: &Walk<'a>,
        index: u32,
        at: &Cursor<'a>,
        obstacle: Obstacle,
    ) -> bool {
        let (member, lattice) = (self.member(index), walk.lattice());
        // Round someone who stands still, steps that each lose little can go in circles.
        let stands = || match obstacle {
            Obstacle::Agent(other) | Obstacle::Beside(other) => {
                self.member(other).standing.moved + PATIENCE < self.tick
            }
            Obstacle::Fixed(_) => true,
        };
        if self.tick - member.standing.headway > 2 * PATIENCE && stands() {
            return false;
        }
        let Some(aim) = member
            .path
            .iter()
            .take(member.replaceable(lattice, AIM))
            .last()
            .filter(|_| member.path.len() > 1)
        else {
            return false;
        };
        let (here, aim) = (at.column(), aim.place.column());
        let is_held_up = self.tick - member.standing.headway > PATIENCE;
        let most = lattice.distance(here, aim) + if is_held_up { LOSS[1] } else { LOSS[0] };
        let ahead = lattice.between(here, aim);
        let mut ways = [(f64::INFINITY, Direction(0)); 12];
        for (way, direction) in ways.iter_mut().zip(Direction::each(at.slot.exits())) {
            let [q, z] = lattice.axial_offsets()[direction.index()].map(i64::from);
            let cells = lattice.step_length(direction)
                + lattice.distance(lattice.neighbor(here, direction), aim);
            *way = (cells + if ahead[0] * z < ahead[1] * q { LEFT_LOSS } else { 0.0 }, direction);
        }
        while let Some(best) =
            ways.iter_mut().filter(|way| way.0 <= most).min_by(|a, b| a.0.total_cmp(&b.0))
        {
            let direction = std::mem::replace(best, (f64::INFINITY, Direction(0))).1;
            if let Some(step) = Move::step(walk, at, direction).found()
                && self.obstacle(walk, index, at, &step).is_none()
                && self.rejoin(walk, index, &step.to)
            {
                self.take(walk, index, at, &step, [0; 2]);
                self.note_headway(index);
                return true;
            }
        }
        false
    }

    /// Makes a member's path start beside `from`, by a straight walk to as far along it as can be.
    pub(super) fn rejoin<'a>(&mut self, walk: &Walk<'a>, index: u32, from: &Cursor<'a>) -> bool {
        let mut count = self.member(index).replaceable(walk.lattice(), RELAID);
        let (path, Relay { lane, nodes }) =
            (&mut self.members[index as usize].path, &mut self.relay);
        let weights = path.iter().take(count).map(|node| node.weight);
        let weight = weights.max().filter(|&weight| weight > 0).unwrap_or(walk.weight(from));
        while let Some(end) =
            path.ahead(count.wrapping_sub(1)).filter(|_| count > 0 && walk.weight(from) <= weight)
        {
            // A node that is farther than steps could take it lies beyond a link.
            if walk.lattice().distance(from.column(), end.place.column())
                <= 2.0 * count as f64 + 2.0
                && let Some(to) = walk.locate(end.place).found()
                && lane.lay_straight(walk, from, &to, weight, nodes)
            {
                path.skip(count);
                nodes.iter().for_each(|&node| path.prepend(node));
                return true;
            }
            count = if count > 4 { count / 3 } else { count - 1 };
        }
        false
    }
}
