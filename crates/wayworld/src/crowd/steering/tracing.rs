//! The last resort of a disc that keeps losing its path: it walks from node to node.
//!
//! Walls are estimated, and a corner that is cut may lead to another floor, so steering alone can
//! go round in circles. A path's own steps are always legal. Tracing them needs no walls, and so a
//! disc that is alone gets wherever its path leads.

use super::reports::stance;
use super::step::{Member, Report};
use super::{course, ground};
use crate::crowd::discs::{Disc, PathLosses, Vector};
use crate::crowd::moves::Move;

/// A disc that traces its path walks at this share of its speed.
const SPEED_SHARE: f32 = 0.6;
/// A path that is shorter by this many nodes is clear progress.
const PROGRESS_NODES: u32 = 8;
/// It traces this many nodes after its second loss, and twice as many after each further one.
const FIRST_NODES: u32 = 3;
const MAX_DOUBLINGS: u8 = 6;

/// Records that a disc has lost its path. The path had `nodes` then, and rejoining it has added
/// `added`.
pub(super) fn note_loss(disc: &mut Disc, nodes: u32, added: u32) {
    let PathLosses { losses, fewest_nodes, .. } = disc.caution;
    if losses == 0 || nodes.saturating_add(PROGRESS_NODES) < fewest_nodes {
        disc.caution = PathLosses { losses: 1, fewest_nodes: nodes, nodes_to_trace: 0 };
    } else if !disc.is_driven {
        disc.caution = PathLosses {
            losses: losses.saturating_add(1),
            fewest_nodes: fewest_nodes.min(nodes),
            nodes_to_trace: added + (FIRST_NODES << (losses - 1).min(MAX_DOUBLINGS)),
        };
    }
}

/// The velocity straight towards the next node.
pub(super) fn velocity(member: &Member<'_, '_>) -> Option<Vector> {
    let (disc, point) = (&*member.disc, stance(&member.walk()?, member.agent.path.next_place()?));
    let speed = disc.speed_limit.map_or(disc.speed, |limit| limit.min(disc.speed));
    let left = (member.agent.path.len() as f32 - 0.5) * member.step.grid.cell as f32;
    let speed = (SPEED_SHARE * speed).min(course::entry_speed(disc, left, 0.0, 0.0));
    Some(Vector::between(disc.position, point).unit() * speed)
}

/// Moves a disc for a step. Whatever pushes it aside is held to the walls, as usual.
pub(super) fn travel(member: &mut Member<'_, '_>) {
    let (velocity, direction) = (member.disc.velocity, member.disc.preferred.unit());
    let speed = velocity.dot(direction).max(0.0);
    let goes_on = trace(member, speed * member.step.seconds).is_some();
    let aside = velocity - direction * speed;
    member.disc.velocity = if aside.length() < 0.01 * speed { Vector::ZERO } else { aside };
    ground::travel(member);
    let disc = &mut *member.disc;
    disc.velocity += direction * speed;
    if !goes_on {
        (disc.caution.nodes_to_trace, disc.is_disturbed) = (0, true);
    }
}

/// Moves a disc `distance` along its path. `None` when tracing is over: enough nodes have been
/// traced, or the path ends, takes a link or is closed.
fn trace(member: &mut Member<'_, '_>, mut distance: f32) -> Option<()> {
    let walk = member.walk()?;
    loop {
        let (next, from) = (member.agent.path.next_place()?, member.disc.floor.place);
        let at = walk.locate(from).found()?;
        let step = match Move::between(&walk, &at, next).found() {
            _ if next == from => None,
            Some(step) => step.direction().map(|_| Some(step))?,
            None => {
                member.report(Report::Lost);
                return None;
            }
        };
        let offset = Vector::between(member.disc.position, stance(&walk, next));
        member.disc.position = offset.at_most(distance).added_to(member.disc.position);
        distance -= offset.length();
        let is_over_next = ground::column_under(member, member.disc.position) == next.column();
        if let Some(step) = step.filter(|_| is_over_next || distance >= 0.0) {
            ground::note_step(member, &walk, &at, &step.to);
            ground::stand_on(member, &walk, &step.to);
        }
        if distance < 0.0 {
            return Some(());
        }
        (member.agent.path.len() > 1).then_some(())?;
        member.agent.path.skip(1);
        member.disc.caution.nodes_to_trace -= 1;
        member.disc.is_tracing().then_some(())?;
    }
}
