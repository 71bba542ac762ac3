//! Follows a line over open, level ground without reading its nodes.

use super::walk::Walk;
use crate::base::space::Line;
use crate::navigation::graph::Spot;
use crate::navigation::tables::Node;

/// How far a line has been followed by uniform steps.
pub(super) struct UniformRun {
    pub node: Node,
    pub steps: u64,
    /// The line's next step is known not to exist.
    pub is_barred: bool,
}

/// Follows a line for as long as its steps are uniform, reading only bitboards.
pub(super) fn follow_uniform(walk: &Walk<'_>, from: Node, paused: &mut Line) -> UniformRun {
    let (region, mut stack) = (walk.tables.region(from.region), from.spot.stack);
    let mut cluster = region.cluster(stack);
    let Some(mut cell) = u8::try_from(from.spot.slot).ok().filter(|_| walk.is_up_to_date(cluster))
    else {
        return UniformRun { node: from, steps: 0, is_barred: false };
    };
    let (mut line, mut steps, mut is_barred) = (*paused, 0, false);
    while let Some(side) = line.side() {
        if !cluster.uniform.has(cell, side.direction) {
            is_barred = cluster.uniform.is_all_uniform(cell);
            break;
        }
        line.pass(side);
        let step = walk.moves.get(cell, side.direction);
        (cell, steps) = (step.cell, steps + 1);
        if step.stack != 0 {
            stack = stack.moved(step.stack);
            cluster = region.cluster(stack);
            if !walk.is_up_to_date(cluster) {
                break;
            }
        }
    }
    *paused = line;
    UniformRun { node: Node { spot: Spot { stack, slot: cell.into() }, ..from }, steps, is_barred }
}
