//! Builds a cluster: lists its steps, chooses its gates, and grows a shortest-path tree for each
//! portal.

use std::sync::Arc;

use super::steps::ClusterSteps;
use super::uniform::UniformSteps;
use super::{ARRIVED, Cluster, Gate, LowerOrigin, NO_PATH, Portal};
use crate::base::space::Direction;
use crate::navigation::graph::{LinkEnd, Moves, Spot, StackIndex};
use crate::navigation::tables::bellman_ford::{NO_EDGE, Sinks};
use crate::navigation::tables::components::Components;
use crate::navigation::tables::crossings::{Crossing, Crossings};
use crate::navigation::tables::surface::Surface;
use crate::navigation::tables::{BellmanFord, Doors, LANES, Rules, Tier};

/// Buffers for building clusters.
#[derive(Default)]
pub(crate) struct ClusterBuilder {
    steps: ClusterSteps,
    crossings: Crossings,
    /// The portals' slots.
    sinks: Sinks,
    bellman_ford: BellmanFord,
}

impl ClusterBuilder {
    /// `None` if the stack has no nodes. A stack of the ring around the region gets no portals.
    pub(crate) fn build(&mut self, surface: Surface<'_>, index: StackIndex) -> Option<Cluster> {
        let mut cluster = bare_cluster(surface, index)?;
        if index.is_inner() {
            self.steps.list(surface, index, &mut cluster);
            let ClusterSteps { zones, known_zones, forth, components, are_mutual, .. } =
                &mut self.steps;
            self.crossings.list(surface, index, &cluster.slots, zones, known_zones);
            self.crossings.choose(surface, zones);
            cluster.components = Components::new(&cluster.slots, forth, components, *are_mutual);
            cluster.components.add_borders(&self.crossings, surface.graph);
            self.connect(surface, index, &mut cluster);
        }
        Some(cluster)
    }

    /// Fills in the gates, portals and trees.
    fn connect(&mut self, surface: Surface<'_>, index: StackIndex, cluster: &mut Cluster) {
        let steps = self.crossings.chosen().map(|crossing| step_gate(surface, crossing));
        let baked = cluster.links.iter().enumerate();
        let baked = baked.filter(|&(at, _)| !surface.is_obstructed(index, at)).map(|(_, end)| end);
        let links = surface.fixtures.links_near(cluster.origin.at(0)).iter().chain(baked);
        let mut gates: Vec<_> =
            steps.chain(links.filter_map(|end| link_gate(surface, cluster, end))).collect();
        // Until the portals are numbered, a gate's `portal` is its slot.
        self.sinks.set(gates.iter().map(|gate| gate.portal), &mut self.steps.components);
        let mut rows = 0;
        let portal = |&slot: &u16| {
            let group = self.sinks.groups[usize::from(slot)];
            rows += u32::from(group.len);
            Portal { slot, group, row: rows - u32::from(group.len) }
        };
        cluster.portals = self.sinks.vertices.iter().map(portal).collect();
        cluster.costs = vec![f32::INFINITY; rows as usize].into();
        for gate in &mut gates {
            gate.portal =
                cluster.portal_at(gate.portal).expect("every gate's node is a portal") as u16;
        }
        gates.sort_by_key(|gate| gate.portal);
        cluster.gates = gates.into();
        self.grow_trees(surface.rules, cluster);
    }

    /// Fills in the trees and the costs between portals, eight planes at a time.
    fn grow_trees(&mut self, rules: &Rules, cluster: &mut Cluster) {
        let (lattice, count, planes) =
            (rules.grid.lattice, cluster.slots.len(), self.sinks.widest());
        let mut trees = vec![0; planes * count];
        let mut lower_origins = Vec::new();
        for base in (0..planes).step_by(LANES) {
            let lanes = LANES.min(planes - base);
            let (forth, back) = (&self.steps.forth, self.steps.back());
            self.bellman_ford.run(forth, back, self.sinks.batch(base));
            for portal in &cluster.portals {
                let row = &mut cluster.costs[portal.row as usize..][..portal.group.len.into()];
                let found = &self.bellman_ford.costs[usize::from(portal.slot)];
                row.iter_mut().skip(base).zip(found).for_each(|(cost, &found)| *cost = found);
            }
            // Both halves of a byte get the direction, which is right if the cluster is symmetric.
            let batch = trees[base * count..].chunks_exact_mut(count).take(lanes);
            for (lane, tree) in batch.enumerate() {
                for (byte, via) in tree.iter_mut().zip(&self.bellman_ford.via) {
                    *byte = (via[lane] as u8 & 15) * 0x11;
                }
            }
            if cluster.symmetric {
                continue;
            }
            self.bellman_ford.run(back, forth, self.sinks.batch(base));
            for lane in 0..lanes {
                for (index, via) in (0..).zip(&self.bellman_ford.via) {
                    let at = (base + lane) * count + usize::from(index);
                    let forth = Direction(via[lane] as u8 & 15);
                    let back =
                        if via[lane] == NO_EDGE { NO_PATH } else { lattice.opposite(forth).0 };
                    trees[at] = trees[at] & 15 | back << 4;
                    let origin = (via[lane] >> 16) as u16;
                    let (moves, plane) = (Moves::of(lattice), base + lane);
                    if back != NO_PATH
                        && cluster.before(moves, plane, index, Direction(back), forth) != origin
                    {
                        lower_origins.push(LowerOrigin { index: at as u32, slot: origin });
                    }
                }
            }
        }
        for (portal, &slot) in self.sinks.vertices.iter().enumerate() {
            trees[cluster.plane_of(portal) * count + usize::from(slot)] = ARRIVED * 0x11;
        }
        (cluster.trees, cluster.lower_origins) = (trees.into(), lower_origins.into());
    }
}

/// A cluster with its nodes and their costs, and nothing else. `None` if the stack has no nodes.
pub(crate) fn bare_cluster(surface: Surface<'_>, index: StackIndex) -> Option<Cluster> {
    let stack = Arc::clone(surface.graph.stacks.get(index)?);
    let origin = index.origin(surface.graph.key);
    let spots = (0..stack.slots.len() as u16).map(|slot| Spot { stack: index, slot });
    let is_painted = surface.tier == Tier::Live && surface.fixtures.has_paint_near(origin.at(0));
    let painted = is_painted.then(|| spots.clone().map(|spot| surface.weight(spot)).collect());
    let has_doors = spots.clone().any(|spot| surface.word(spot).is_near_door());
    let in_door = has_doors.then(|| spots.map(|spot| surface.is_in_door(spot)).collect());
    Some(Cluster {
        slots: surface.filter(index, &stack),
        painted: painted.unwrap_or_default(),
        in_door: in_door.unwrap_or_default(),
        links: stack.links.iter().map(|link| surface.rules.link_end(origin, link)).collect(),
        stack,
        origin,
        trees: [].into(),
        lower_origins: [].into(),
        portals: [].into(),
        costs: [].into(),
        gates: [].into(),
        floor: None,
        uniform_weight: None,
        symmetric: true,
        uniform: UniformSteps::UNKNOWN,
        components: Components::default(),
    })
}

fn step_gate(surface: Surface<'_>, crossing: &Crossing) -> Gate {
    let &Crossing { here, there, direction, leaves, arrives, at_door, .. } = crossing;
    let cost = |open: bool, from, to| match open {
        true => surface.rules.edge_cells(surface.step_cost(from, direction, to)),
        false => f32::INFINITY,
    };
    let [from, to] = [here, there].map(|spot| surface.graph.place(spot));
    Gate {
        portal: here.slot,
        direction: Some(direction),
        there: to,
        near: surface.graph.slot(there).is_own().then_some(there.stack),
        free_link_to: None,
        cost: cost(leaves, here, there),
        cost_back: cost(arrives, there, here),
        at_door,
        doors: if at_door {
            surface.fixtures.barriers_entered(surface.rules.body, from, to).collect()
        } else {
            Doors::default()
        },
    }
}

fn link_gate(surface: Surface<'_>, cluster: &Cluster, end: &LinkEnd) -> Option<Gate> {
    let spot @ Spot { slot, .. } = surface.graph.find(end.here)?;
    let usable = cluster.slot(slot).is_own() && end.link.layers().intersects(surface.rules.layers);
    let cost = |from: &LinkEnd| {
        let is_opposed =
            surface.tier == Tier::Live && surface.fixtures.opposes_link(surface.rules.body, from);
        if from.leaves() && !is_opposed { end.link.cost() as f32 } else { f32::INFINITY }
    };
    let doors = match surface.tier {
        Tier::Live => surface.fixtures.barriers_on_link(surface.rules.body, end).collect(),
        Tier::Base => Doors::default(),
    };
    let (key, is_free) = (surface.graph.key, doors.is_empty() && !surface.word(spot).is_sealed());
    let far = StackIndex::locate(key, end.there.column())
        .filter(|_| is_free && surface.rules.grid.region_of(end.there) == key);
    usable.then(|| Gate {
        portal: slot,
        direction: None,
        there: end.there,
        near: None,
        free_link_to: far.map(|(stack, _)| stack),
        cost: cost(end),
        cost_back: cost(&end.reversed()),
        at_door: false,
        doors,
    })
}
