//! A* over the portals of one district. It finds routes that need never leave the district, which
//! the search over terminals can't see.

use std::ops::ControlFlow;

use super::connections::{Connection, Connections};
use super::problem::Problem;
use crate::base::best_first::{DenseSearch, Expansion, priority_of};
use crate::navigation::tables::Node;

#[derive(Debug, Default)]
pub(super) struct PortalSearch {
    /// A label holds its parent vertex.
    search: DenseSearch<usize, f32, Option<u16>>,
    /// For each vertex, its cheapest connection to a target.
    to_target: Vec<Option<Connection>>,
    /// The best route's vertices, from the start on.
    pub vertices: Vec<usize>,
}

impl PortalSearch {
    /// Gives the nearest target that can be reached through the portals of the start's district.
    pub(super) fn run(&mut self, problem: Problem<'_>, connections: &Connections) -> Option<Node> {
        let walk = problem.walk;
        let start = connections.from_start.first()?;
        let is_near = |last_leg: &&Connection| last_leg.district_key() == start.district_key();
        let mut near = connections.to_targets.iter().filter(is_near).peekable();
        near.peek()?;
        let (district, key) = (walk.district(start.end), walk.tables.region(start.end.region).key);
        let edges = district.edges.as_ref()?;
        self.to_target.clear();
        self.to_target.resize(district.vertices.len(), None);
        for &last_leg in near {
            let known = &mut self.to_target[last_leg.vertex];
            if known.is_none_or(|known| last_leg.cost < known.cost) {
                *known = Some(last_leg);
            }
        }
        let estimate = |vertex: usize| {
            let vertex = district.vertices[vertex];
            let column = vertex.stack.column(key, vertex.cell);
            walk.rules.approx_cells(problem.estimate(column))
        };
        self.search.clear();
        for &Connection { vertex, cost, .. } in &connections.from_start {
            self.search.relax(vertex, cost, None, || priority_of(cost + estimate(vertex)));
        }
        let (mut best, mut last) = (f32::INFINITY, None);
        self.search.run(|search, Expansion { vertex, cost, priority }| {
            if priority >= priority_of(best) {
                return ControlFlow::Break(());
            }
            if let Some(last_leg) = self.to_target[vertex]
                && cost + last_leg.cost < best
            {
                (best, last) = (cost + last_leg.cost, Some(last_leg));
            }
            for edge in edges.from(vertex) {
                let (to, cost) = (edge.to as usize, cost + edge.data);
                search.relax(to, cost, Some(vertex as u16), || priority_of(cost + estimate(to)));
            }
            ControlFlow::Continue(())
        });
        let Connection { end, vertex, .. } = last?;
        let before = |&vertex: &usize| self.search.label(vertex)?.via.map(usize::from);
        self.vertices.clear();
        self.vertices.extend(std::iter::successors(Some(vertex), before));
        self.vertices.reverse();
        Some(end)
    }
}
