//! Refines a route over portals into single steps, by walking the districts' hop tables and the
//! clusters' trees. It needs no search.

use super::path::{NodePath, PathStep, is_walkable, push_link, push_step};
use super::terminal_search::{RouteEnds, RouteTerminal};
use super::walk::Walk;
use crate::base::space::{Column, Direction};
use crate::navigation::graph::Spot;
use crate::navigation::tables::{ARRIVED, Cluster, Cost, District, Node, prefetch};

/// How many portals ahead a tree is prefetched.
const LOOK_AHEAD: usize = 4;

/// How a portal is reached from the one before.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Approach {
    /// Along the portal's shortest-path tree, inside a cluster.
    Tree,
    Step,
    StepIntoDoor,
    Link,
}

/// A portal of a route, and how it is reached.
#[derive(Clone, Copy, Debug)]
struct RoutePortal {
    node: Node,
    /// Its vertex in its district.
    vertex: u16,
    plane: u16,
    approach: Approach,
}

/// Lists all of a route's portals before it walks any tree, so that the trees can be prefetched.
#[derive(Debug, Default)]
pub(super) struct Unpacker {
    portals: Vec<RoutePortal>,
    /// The part of a route that the tables give backwards.
    vertices: Vec<usize>,
}

/// Both entry points replace `path`, and give `None` if the tables are out of date.
impl Unpacker {
    /// Follows vertices of the start's district, and goes on to a target in the last one's cluster.
    pub(super) fn by_vertices(
        &mut self,
        walk: &Walk<'_>,
        start: Node,
        target: Node,
        vertices: &[usize],
        path: &mut NodePath,
    ) -> Option<()> {
        let district = walk.district(start);
        self.portals.clear();
        vertices.iter().for_each(|&vertex| self.add(walk, start.region, district, vertex, None));
        self.write_steps(walk, start, target, path)
    }

    /// Follows a chain of terminals from the start to the target.
    pub(super) fn by_terminals(
        &mut self,
        walk: &Walk<'_>,
        RouteEnds { first, last }: RouteEnds,
        chain: &[RouteTerminal],
        path: &mut NodePath,
    ) -> Option<()> {
        let (mut vertex, mut before) = (first.vertex, chain.first()?.id);
        let mut district = walk.district(first.end);
        self.portals.clear();
        self.add(walk, before.region, district, vertex, None);
        for &RouteTerminal { id, gate } in chain {
            if let Some(gate) = gate {
                let resolved_gates =
                    &walk.hierarchy(before.region).resolved_gates[before.district.get()];
                let approach = match resolved_gates[gate as usize] {
                    resolved if resolved.is_link => Approach::Link,
                    resolved if resolved.has_doors => Approach::StepIntoDoor,
                    _ => Approach::Step,
                };
                district = &walk.hierarchy(id.region).districts[id.district.get()];
                vertex = district.terminals[usize::from(id.terminal)].vertex.into();
                self.add(walk, id.region, district, vertex, Some(approach));
            }
            while vertex != usize::from(district.terminals[usize::from(id.terminal)].vertex) {
                vertex = district.hop(vertex, id.terminal, true);
                self.add(walk, id.region, district, vertex, None);
            }
            before = id;
        }
        self.vertices.clear();
        let mut back = last.vertex;
        while back != vertex {
            self.vertices.push(back);
            back = district.hop(back, before.terminal, false);
        }
        while let Some(vertex) = self.vertices.pop() {
            self.add(walk, before.region, district, vertex, None);
        }
        self.write_steps(walk, first.end, last.end, path)
    }

    /// Lists vertex `at` as the next portal. With no `approach`, it is reached by one edge of the
    /// district.
    #[inline]
    fn add(
        &mut self,
        walk: &Walk<'_>,
        region: u16,
        district: &District,
        at: usize,
        approach: Option<Approach>,
    ) {
        let vertex = district.vertices[at];
        let node = Node { region, spot: Spot { stack: vertex.stack, slot: vertex.slot } };
        let approach = approach.unwrap_or_else(|| match self.portals.last() {
            Some(last) if district.is_link([last.vertex, at as u16]) => Approach::Link,
            Some(last) if !last.node.shares_stack(node) => Approach::Step,
            _ => Approach::Tree,
        });
        walk.cluster(node).ask_for();
        self.portals.push(RoutePortal { node, vertex: at as u16, plane: vertex.plane, approach });
    }

    fn write_steps(
        &self,
        walk: &Walk<'_>,
        start: Node,
        target: Node,
        path: &mut NodePath,
    ) -> Option<()> {
        let prefetch_tree = |portal: &RoutePortal| {
            if portal.approach == Approach::Tree {
                let tree = walk.cluster(portal.node).plane(portal.plane.into());
                [0, 64, 128, 192, 255].into_iter().for_each(|at| prefetch(&tree[at]));
            }
        };
        self.portals.iter().take(LOOK_AHEAD).for_each(prefetch_tree);
        path.clear();
        path.push(PathStep::start(start));
        let mut node = start;
        for (at, portal) in self.portals.iter().enumerate() {
            self.portals.get(at + LOOK_AHEAD).inspect(|portal| prefetch_tree(portal));
            node = match portal.approach {
                Approach::Tree => approach_portal(walk, node, portal.plane.into(), path),
                _ => take_gate(walk, node, *portal, path)?,
            };
            (node == portal.node).then_some(())?;
        }
        leave_portal(walk, self.portals.last()?, target, path)?;
        (walk.is_repaired || is_walkable(walk, path)).then_some(())
    }
}

/// Walks a tree to its portal, and gives the node at which it ends.
#[inline]
fn approach_portal(walk: &Walk<'_>, mut node: Node, plane: usize, path: &mut NodePath) -> Node {
    let cluster = walk.cluster(node);
    let tree = cluster.plane(plane);
    if let Some((weight, tree)) = cluster.uniform_weight.zip(tree.first_chunk::<256>()) {
        let (costs, mut cell) = (walk.rules.flat_costs(weight.get()), node.spot.slot as u8);
        while let code @ ..ARRIVED = tree[usize::from(cell)] & 15 {
            cell = walk.moves.get(cell, Direction(code)).cell;
            let (cost, direction) = (costs.get(Direction(code).is_long()), Some(Direction(code)));
            path.push(PathStep { cost, node: node.at_slot(cell.into()), direction });
        }
        return node.at_slot(cell.into());
    }
    while let code @ ..ARRIVED = tree[usize::from(node.spot.slot)] & 15 {
        let (from, direction) = (node.spot.slot, Direction(code));
        let to = cluster.after(walk.moves, from, cluster.slot(from), direction);
        node = node.at_slot(to);
        let cost = step_cost(walk, [(cluster, from), (cluster, to)], direction);
        path.push(PathStep { cost, node, direction: Some(direction) });
    }
    node
}

#[inline]
fn take_gate(
    walk: &Walk<'_>,
    from: Node,
    portal: RoutePortal,
    path: &mut NodePath,
) -> Option<Node> {
    if portal.approach == Approach::Link {
        let mut at = walk.at(from);
        return push_link(walk, path, &mut at, walk.place(portal.node)).map(|_| at.node);
    }
    let ends = [from, portal.node].map(|node| (walk.cluster(node), node.spot.slot));
    let [start, end]: [Column; 2] =
        ends.map(|(cluster, slot)| cluster.column_of(cluster.cell_at(slot)));
    let direction = walk.lattice().direction(start, end)?;
    if portal.approach == Approach::StepIntoDoor {
        let mut at = walk.at(from);
        return push_step(walk, path, &mut at, direction).map(|_| at.node);
    }
    let cost = step_cost(walk, ends, direction);
    path.push(PathStep { cost, node: portal.node, direction: Some(direction) });
    Some(portal.node)
}

/// Walks from a portal to a node of the same cluster. The tree gives those steps last first.
fn leave_portal(
    walk: &Walk<'_>,
    portal: &RoutePortal,
    target: Node,
    path: &mut NodePath,
) -> Option<()> {
    let (cluster, plane) = (walk.cluster(target), usize::from(portal.plane));
    let (first, mut node) = (path.len(), target);
    while let code @ ..ARRIVED = cluster.plane(plane)[usize::from(node.spot.slot)] >> 4 {
        let (to, back) = (node.spot.slot, Direction(code));
        let forth = walk.lattice().opposite(back);
        let from = match (cluster.uniform_weight, cluster.symmetric) {
            (Some(_), _) => walk.moves.get(to as u8, back).cell.into(),
            (_, true) => cluster.after(walk.moves, to, cluster.slot(to), back),
            (_, false) => cluster.before(walk.moves, plane, to, back, forth),
        };
        let cost = step_cost(walk, [(cluster, from), (cluster, to)], forth);
        path.push(PathStep { cost, node, direction: Some(forth) });
        node = node.at_slot(from);
    }
    path[first..].reverse();
    (node == portal.node).then_some(())
}

/// The cost of a step between two nodes, each given as its cluster and slot.
#[inline(always)]
fn step_cost(walk: &Walk<'_>, ends: [(&Cluster, u16); 2], direction: Direction) -> Cost {
    let [(near, from), (far, to)] = ends;
    let weights = [near.weight_at(from, walk.rules), far.weight_at(to, walk.rules)];
    let rise = || far.slot(to).floor - near.slot(from).floor;
    walk.rules.step(direction, weights, if walk.rules.has_height_costs() { rise() } else { 0 })
}
