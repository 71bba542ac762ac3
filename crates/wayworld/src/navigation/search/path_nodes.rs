//! Lists the nodes under a path, for an agent that steps from node to node.
//!
//! Polygons cover only samples at which the body fits, so a leg is followed from sample to sample.
//! Wherever that leads into another cell, a step does too.

use super::node_flood::NodeFlood;
use super::path::{NodePath, PathStep, push_link, push_step};
use super::paths::Path;
use super::route::Used;
use super::walk::{Cursor, Walk};
use crate::base::space::{Column, Place};
use crate::navigation::polygons::lerp;

/// The most nodes that are searched for the way over a ledge, and round the corner of a cell.
const MAX_BRIDGE_NODES: usize = 4096;
const MAX_CORNER_NODES: usize = 128;

/// Adds the steps along `path` and on to `end`. `nodes` must end where the path starts. `None` if
/// the land has changed since the path was found. It may stop at `max_nodes`, short of `end`.
pub(super) fn append(
    walk: &Walk<'_>,
    path: &Path,
    (end, max_nodes): (Place, usize),
    flood: &mut NodeFlood,
    nodes: &mut NodePath,
) -> Option<()> {
    let (grid, samples) = (walk.view.grid(), walk.view.layout.samples());
    let in_cells = |[x, _, z]: [f64; 3]| [x / grid.cell, z / grid.cell];
    let mut tracer = Tracer { walk, at: walk.at(nodes.last()?.node), flood, nodes, max_nodes };
    let mut hops = path.usages().iter().filter(|it| it.used.is_link() || it.used == Used::Drop);
    let mut next_hop = hops.next();
    for (step, leg) in (1..).zip(path.corners().windows(2)) {
        let Some(hop) = next_hop.filter(|hop| hop.step == step) else {
            tracer.follow([in_cells(leg[0]), in_cells(leg[1])]);
            if tracer.nodes.len() >= max_nodes {
                return Some(());
            }
            continue;
        };
        let floor = (leg[1][1] / grid.height_step).round() as i32;
        let landing = samples.owner(samples.nearest(in_cells(leg[1]))).at(floor);
        match hop.used {
            Used::Drop => tracer.bridge(MAX_BRIDGE_NODES, |at| at.place() == landing)?,
            _ => push_link(walk, tracer.nodes, &mut tracer.at, landing).map(drop)?,
        }
        next_hop = hops.next();
    }
    tracer.bridge(MAX_BRIDGE_NODES, |at| at.place() == end)
}

struct Tracer<'a, 'b> {
    walk: &'b Walk<'a>,
    /// The last of `nodes`.
    at: Cursor<'a>,
    flood: &'b mut NodeFlood,
    nodes: &'b mut NodePath,
    max_nodes: usize,
}

impl<'a> Tracer<'a, '_> {
    /// The ends of `leg` are in cells.
    fn follow(&mut self, leg @ [from, to]: [[f64; 2]; 2]) {
        let samples = self.walk.view.layout.samples();
        let count = ((to[0] - from[0]).abs().max((to[1] - from[1]).abs()) / samples.spacing).ceil();
        for index in 1..=count as u32 {
            let column = samples.owner(samples.nearest(lerp(leg, f64::from(index) / count)));
            if self.nodes.len() >= self.max_nodes {
                return;
            } else if column != self.at.column() {
                self.enter(column);
            }
        }
    }

    /// Steps into a column, by a short detour if need be. A column that can't be entered is
    /// skipped, since a leg that leaves a shut door may graze its cells again.
    fn enter(&mut self, column: Column) {
        let direction = self.walk.lattice().direction(self.at.column(), column);
        match direction.and_then(|way| push_step(self.walk, self.nodes, &mut self.at, way)) {
            Some(_) => self.cut_corner(),
            None => _ = self.bridge(MAX_CORNER_NODES, |at| at.column() == column),
        }
    }

    /// Replaces the last two steps with one, if that is cheaper.
    fn cut_corner(&mut self) {
        let [.., first, middle, last] = self.nodes[..] else { return };
        let from = self.walk.at(first.node);
        if let Some(direction) = self.walk.lattice().direction(from.column(), self.at.column())
            && middle.direction.is_some()
            && let Some((to, cost)) = self.walk.step(&from, direction).found()
            && to.node == last.node
            && cost < middle.cost + last.cost
        {
            self.nodes.truncate(self.nodes.len() - 2);
            self.nodes.push(PathStep::new(&to, Some(direction), cost));
        }
    }

    /// Takes the fewest steps to a node that `is_end`, if one is among the nearest `limit`.
    fn bridge(&mut self, limit: usize, is_end: impl Fn(&Cursor<'a>) -> bool) -> Option<()> {
        let end = self.flood.run(self.walk, self.at.node, limit, |_| true, is_end)?;
        self.flood.trace(end, self.nodes);
        self.at = self.walk.at(self.nodes.last()?.node);
        Some(())
    }
}
