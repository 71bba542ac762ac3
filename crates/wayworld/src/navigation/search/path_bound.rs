//! Holds paths on rough ground to the bound of routes.
//!
//! Polygons keep only some of a ledge's drops, and a search over them crosses between two costs at
//! a few points. So there a path can cost several times the cheapest, and a fast route is the check.

use super::node_flood::NodeFlood;
use super::path::{NodePath, PathStep, total_cost};
use super::path_nodes;
use super::paths::Path;
use super::walk::Walk;
use crate::navigation::tables::Cost;

/// A path may cost one part in this many more than a fast route, plus a cell.
const TOLERANCE: Cost = 12;

/// Whether a path that has been found starts or ends in a rough region, and a route would be quick
/// to find.
pub(super) fn is_doubtful(walk: &Walk<'_>, path: &Path) -> bool {
    let (tables, grid) = (walk.tables, &walk.rules.grid);
    let is_rough = |&point: &[f64; 3]| {
        let region =
            grid.place_at(point).ok().and_then(|at| tables.slot_of(grid.region_of(at)).found());
        region.is_some_and(|region| tables.region(region).is_rough)
    };
    !tables.is_on_demand
        && walk.is_repaired
        && path.corners().first().into_iter().chain(path.corners().last()).any(is_rough)
}

#[derive(Debug, Default)]
pub(super) struct PathBound {
    flood: NodeFlood,
    /// The nodes under the path.
    nodes: NodePath,
}

impl PathBound {
    /// Whether a route between a path's ends costs clearly less.
    pub(super) fn is_beaten(&mut self, walk: &Walk<'_>, path: &Path, route: &[PathStep]) -> bool {
        let (Some(first), Some(last)) = (route.first(), route.last()) else { return false };
        self.nodes.clear();
        self.nodes.push(*first);
        let end = (walk.place(last.node), usize::MAX);
        let is_traced = path_nodes::append(walk, path, end, &mut self.flood, &mut self.nodes);
        let cost = total_cost(route);
        let limit = cost.saturating_add(cost / TOLERANCE + walk.rules.cost(1.0));
        // Paths obey paint at once, and routes only from its commit.
        let knows_paint = |step: &PathStep| {
            let at = walk.at(step.node);
            let weight = f64::from(walk.rules.weight(at.slot.kind));
            weight * walk.view.fixtures.paint_at(at.place()) < f64::from(walk.weight(&at)) + 1.0
        };
        // The path costs as much for its length as the nodes under it, but cuts their corners.
        let span = |pair: &[PathStep]| {
            walk.lattice().distance(walk.column(pair[0].node), walk.column(pair[1].node))
        };
        let cells = self.nodes.windows(2).map(span).sum::<f64>().max(1.0);
        let share = (path.length() / walk.rules.grid.cell / cells).min(1.0);
        is_traced.is_some()
            && total_cost(&self.nodes) as f64 * share > limit as f64
            && route.iter().all(knows_paint)
    }
}
