//! Turns a route over portals into steps by walking the tables.

use super::coarse::Visit;
use super::joins::Join;
use super::trail::{Stride, Trail};
use super::walk::Walk;
use crate::base::space::{Column, Direction};
use crate::navigation::graph::Spot;
use crate::navigation::tables::{ARRIVED, Cluster, Cost, District, Node, prefetch};

/// How many stops ahead a tree is asked for.
const LOOK_AHEAD: usize = 4;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Way {
    /// Inside a cluster.
    Tree,
    Step,
    StepIntoDoor,
    Link,
}

/// A portal of a route, and how it is reached.
#[derive(Clone, Copy, Debug)]
struct Stop {
    node: Node,
    plane: u16,
    way: Way,
}

/// The portals are listed first, so that their tables can be on their way from memory.
#[derive(Debug, Default)]
pub(super) struct Unpacker {
    stops: Vec<Stop>,
    /// The part of a route that the tables give backwards.
    vertices: Vec<usize>,
}

/// Each of these replaces `trail`, and gives `None` if the tables are behind.
impl Unpacker {
    /// Follows vertices of the start's district, and goes on to a target in the last one's cluster.
    pub(super) fn by_vertices(
        &mut self,
        walk: &Walk<'_>,
        [start, target]: [Node; 2],
        vertices: &[usize],
        trail: &mut Trail,
    ) -> Option<()> {
        let district = walk.district(start);
        self.stops.clear();
        vertices.iter().for_each(|&vertex| self.add(walk, start.region, district, vertex, None));
        self.walk(walk, [start, target], trail)
    }

    /// Follows terminals from one join to another, or with no `last` one to the last terminal.
    pub(super) fn by_terminals(
        &mut self,
        walk: &Walk<'_>,
        (first, last): (Join, Option<Join>),
        chain: &[Visit],
        trail: &mut Trail,
    ) -> Option<()> {
        let (mut vertex, mut before) = (first.vertex, chain.first()?.id);
        let mut district = walk.district(first.end);
        self.stops.clear();
        self.add(walk, before.slot, district, vertex, None);
        for &Visit { id, gate } in chain {
            if let Some(gate) = gate {
                let wires = &walk.tables.region(before.slot).live.wires[before.district.get()];
                let way = match wires[gate as usize] {
                    wire if wire.is_link => Way::Link,
                    wire if wire.has_doors => Way::StepIntoDoor,
                    _ => Way::Step,
                };
                district = &walk.tables.region(id.slot).live.districts[id.district.get()];
                vertex = district.terminals[usize::from(id.terminal)].vertex.into();
                self.add(walk, id.slot, district, vertex, Some(way));
            }
            while vertex != usize::from(district.terminals[usize::from(id.terminal)].vertex) {
                vertex = district.hop(vertex, id.terminal, true);
                self.add(walk, id.slot, district, vertex, None);
            }
            before = id;
        }
        let Some(last) = last else {
            return self.walk(walk, [first.end, self.stops.last()?.node], trail);
        };
        self.vertices.clear();
        let mut back = last.vertex;
        while back != vertex {
            self.vertices.push(back);
            back = district.hop(back, before.terminal, false);
        }
        while let Some(vertex) = self.vertices.pop() {
            self.add(walk, before.slot, district, vertex, None);
        }
        self.walk(walk, [first.end, last.end], trail)
    }

    /// Without a `way`, the vertex is one edge of the district on.
    #[inline]
    fn add(
        &mut self,
        walk: &Walk<'_>,
        region: u16,
        district: &District,
        at: usize,
        way: Option<Way>,
    ) {
        let vertex = district.vertices[at];
        let node = Node { region, spot: Spot { stack: vertex.stack, slot: vertex.slot } };
        let is_inside = self.stops.last().is_none_or(|last| last.node.shares_stack(node));
        let way = way.unwrap_or(if is_inside { Way::Tree } else { Way::Step });
        walk.cluster(node).ask_for();
        self.stops.push(Stop { node, plane: vertex.plane, way });
    }

    fn walk(&self, walk: &Walk<'_>, [start, target]: [Node; 2], trail: &mut Trail) -> Option<()> {
        let ask_for = |stop: &Stop| {
            if stop.way == Way::Tree {
                let tree = walk.cluster(stop.node).plane(stop.plane.into());
                [0, 64, 128, 192, 255].into_iter().for_each(|at| prefetch(&tree[at]));
            }
        };
        self.stops.iter().take(LOOK_AHEAD).for_each(ask_for);
        trail.clear();
        trail.push(Stride::start(start));
        let mut node = start;
        for (at, stop) in self.stops.iter().enumerate() {
            self.stops.get(at + LOOK_AHEAD).inspect(|stop| ask_for(stop));
            node = match stop.way {
                Way::Tree => approach_portal(walk, node, stop.plane.into(), trail),
                _ => take_gate(walk, node, stop, trail)?,
            };
            (node == stop.node).then_some(())?;
        }
        leave_portal(walk, self.stops.last()?, target, trail)?;
        (walk.is_repaired || walk.holds(trail)).then_some(())
    }
}

/// Walks a tree, and gives where it ends.
#[inline]
fn approach_portal(walk: &Walk<'_>, mut node: Node, plane: usize, trail: &mut Trail) -> Node {
    let cluster = walk.cluster(node);
    let tree = cluster.plane(plane);
    if let Some((weight, tree)) = cluster.even_weight.zip(tree.first_chunk::<256>()) {
        let (costs, mut cell) = (walk.rules.flat(weight.get()), node.spot.slot as u8);
        while let way @ ..ARRIVED = tree[usize::from(cell)] & 15 {
            cell = walk.moves.get(cell, Direction(way)).cell;
            let (cost, direction) = (costs[usize::from(way & 1)], Some(Direction(way)));
            trail.push(Stride { cost, node: node.at_slot(cell.into()), direction });
        }
        return node.at_slot(cell.into());
    }
    while let way @ ..ARRIVED = tree[usize::from(node.spot.slot)] & 15 {
        let (from, direction) = (node.spot.slot, Direction(way));
        let to = cluster.after(walk.moves, from, cluster.slots[usize::from(from)], direction);
        node = node.at_slot(to);
        let cost = step_cost(walk, [(cluster, from), (cluster, to)], direction);
        trail.push(Stride { cost, node, direction: Some(direction) });
    }
    node
}

#[inline]
fn take_gate(walk: &Walk<'_>, from: Node, stop: &Stop, trail: &mut Trail) -> Option<Node> {
    if stop.way == Way::Link {
        let mut at = walk.at(from);
        return walk.extend_by_link(trail, &mut at, walk.place(stop.node)).map(|_| at.node);
    }
    let ends = [from, stop.node].map(|node| (walk.cluster(node), node.spot.slot));
    let [start, end]: [Column; 2] =
        ends.map(|(cluster, slot)| cluster.column_of(cluster.cell_at(slot)));
    let direction = walk.lattice().direction(start, end)?;
    if stop.way == Way::StepIntoDoor {
        let mut at = walk.at(from);
        return walk.extend(trail, &mut at, direction).map(|_| at.node);
    }
    let cost = step_cost(walk, ends, direction);
    trail.push(Stride { cost, node: stop.node, direction: Some(direction) });
    Some(stop.node)
}

/// Walks from a portal to a node of the same cluster.
fn leave_portal(walk: &Walk<'_>, portal: &Stop, target: Node, trail: &mut Trail) -> Option<()> {
    let (cluster, plane) = (walk.cluster(target), usize::from(portal.plane));
    let (first, mut node) = (trail.len(), target);
    while let way @ ..ARRIVED = cluster.plane(plane)[usize::from(node.spot.slot)] >> 4 {
        let (to, back) = (node.spot.slot, Direction(way));
        let forth = walk.lattice().opposite(back);
        let from = match (cluster.even_weight, cluster.symmetric) {
            (Some(_), _) => walk.moves.get(to as u8, back).cell.into(),
            (_, true) => cluster.after(walk.moves, to, cluster.slots[usize::from(to)], back),
            (_, false) => cluster.before(walk.moves, plane, to, [back, forth]),
        };
        let cost = step_cost(walk, [(cluster, from), (cluster, to)], forth);
        trail.push(Stride { cost, node, direction: Some(forth) });
        node = node.at_slot(from);
    }
    trail[first..].reverse();
    (node == portal.node).then_some(())
}

#[inline(always)]
fn step_cost(walk: &Walk<'_>, [from, to]: [(&Cluster, u16); 2], direction: Direction) -> Cost {
    let weights = [from.0.weight_at(from.1, walk.rules), to.0.weight_at(to.1, walk.rules)];
    let floor = |(cluster, index): (&Cluster, u16)| cluster.slots[usize::from(index)].floor;
    let rise = if walk.rules.has_height_costs() { floor(to) - floor(from) } else { 0 };
    walk.rules.step(direction, weights, rise)
}
