//! Builds a cluster: its parts, gates and trees.

use std::sync::Arc;

use super::steps::Steps;
use super::{ARRIVED, Cluster, EvenSteps, Gate, NO_WAY, Portal};
use crate::base::space::Direction;
use crate::navigation::graph::{LinkEnd, Moves, Spot, StackIndex};
use crate::navigation::tables::crossings::{Crossing, Crossings};
use crate::navigation::tables::parts::Parts;
use crate::navigation::tables::spread::{self, Group, LANES, NO_EDGE, Spread};
use crate::navigation::tables::surface::Surface;
use crate::navigation::tables::{Doors, Rules, Tier};

/// Buffers for building clusters.
#[derive(Default)]
pub(in crate::navigation::tables) struct ClusterBuilder {
    steps: Steps,
    crossings: Crossings,
    groups: Vec<Group>,
    spread: Spread,
}

impl ClusterBuilder {
    pub(in crate::navigation::tables) fn build(
        &mut self,
        surface: Surface<'_>,
        index: StackIndex,
    ) -> Option<Cluster> {
        let stack = Arc::clone(surface.graph.stacks[index.get()].as_ref()?);
        let origin = index.origin(surface.graph.key);
        let spots = (0..stack.slots.len() as u16).map(|slot| Spot { stack: index, slot });
        let is_painted =
            surface.tier == Tier::Live && surface.fixtures.has_paint_near(origin.at(0));
        let mut cluster = Cluster {
            slots: surface.filter(index, &stack),
            painted: if is_painted {
                spots.map(|s| surface.weight(s)).collect()
            } else {
                [].into()
            },
            stack,
            origin,
            trees: [].into(),
            lower_origins: [].into(),
            portals: [].into(),
            costs: [].into(),
            gates: [].into(),
            floor: None,
            even_weight: None,
            symmetric: true,
            even: EvenSteps::default(),
            parts: Parts::default(),
        };
        if index.is_inner() {
            self.steps.list(surface, index, &mut cluster);
            let Steps { zones, known_zones, forth, parts, are_mutual, .. } = &mut self.steps;
            self.crossings.choose(surface, index, &cluster.slots, zones, known_zones);
            cluster.parts = Parts::new(&cluster.slots, forth, parts, *are_mutual);
            cluster
                .parts
                .add_borders(&cluster.slots, &self.crossings, |spot| surface.graph.slot(spot));
            self.connect(surface, &mut cluster);
        }
        Some(cluster)
    }

    fn connect(&mut self, surface: Surface<'_>, cluster: &mut Cluster) {
        let steps = self.crossings.chosen().map(|crossing| step_gate(surface, crossing));
        let links = surface.fixtures.links_near(cluster.origin.at(0)).iter();
        let mut gates: Vec<_> =
            steps.chain(links.filter_map(|end| link_gate(surface, cluster, end))).collect();
        // Until the portals are numbered, a gate's `portal` is its slot.
        let mut sinks: Vec<_> = gates.iter().map(|gate| gate.portal).collect();
        sinks.sort_unstable();
        sinks.dedup();
        spread::group(&mut self.steps.parts, cluster.slots.len(), &mut sinks, &mut self.groups);
        let mut rows = 0;
        let portal = |&slot: &u16| {
            let group = self.groups[usize::from(slot)];
            rows += u32::from(group.len);
            Portal { slot, group, row: rows - u32::from(group.len) }
        };
        cluster.portals = sinks.iter().map(portal).collect();
        cluster.costs = vec![f32::INFINITY; rows as usize].into();
        for gate in &mut gates {
            gate.portal = cluster.portal_at(gate.portal).unwrap_or_default() as u16;
        }
        gates.sort_by_key(|gate| gate.portal);
        cluster.gates = gates.into();
        self.grow_trees(surface.rules, cluster, &sinks);
    }

    fn grow_trees(&mut self, rules: &Rules, cluster: &mut Cluster, sinks: &[u16]) {
        let (lattice, count) = (rules.grid.lattice, cluster.slots.len());
        let planes =
            cluster.portals.iter().map(|portal| usize::from(portal.group.len)).max().unwrap_or(0);
        let mut trees = vec![0; planes * count];
        let mut lower_origins = Vec::new();
        for base in (0..planes).step_by(LANES) {
            let lanes = LANES.min(planes - base);
            let (forth, back) = (&self.steps.forth, self.steps.back());
            self.spread.run(forth, back, spread::batch(sinks, &self.groups, base));
            for portal in &cluster.portals {
                let row = &mut cluster.costs[portal.row as usize..][..portal.group.len.into()];
                let found = &self.spread.costs[usize::from(portal.slot)];
                row.iter_mut().skip(base).zip(found).for_each(|(cost, &found)| *cost = found);
            }
            for (lane, tree) in
                trees[base * count..].chunks_exact_mut(count).take(lanes).enumerate()
            {
                for (byte, via) in tree.iter_mut().zip(&self.spread.via) {
                    *byte = (via[lane] as u8 & 15) * 0x11;
                }
            }
            if !cluster.symmetric {
                self.spread.run(back, forth, spread::batch(sinks, &self.groups, base));
            }
            for lane in (0..lanes).filter(|_| !cluster.symmetric) {
                for (index, via) in (0..).zip(&self.spread.via) {
                    let at = (base + lane) * count + usize::from(index);
                    let forth = Direction(via[lane] as u8 & 15);
                    let back =
                        if via[lane] == NO_EDGE { NO_WAY } else { lattice.opposite(forth).0 };
                    trees[at] = trees[at] & 15 | back << 4;
                    let origin = (via[lane] >> 16) as u16;
                    if back != NO_WAY
                        && cluster.before(
                            Moves::of(lattice),
                            base + lane,
                            index,
                            [Direction(back), forth],
                        ) != origin
                    {
                        lower_origins.push((at as u32, origin));
                    }
                }
            }
        }
        for (portal, &slot) in sinks.iter().enumerate() {
            trees[cluster.plane_of(portal) * count + usize::from(slot)] = ARRIVED * 0x11;
        }
        (cluster.trees, cluster.lower_origins) = (trees.into(), lower_origins.into());
    }
}

fn step_gate(surface: Surface<'_>, crossing: &Crossing) -> Gate {
    let &Crossing { here, there, direction, leaves, arrives, guarded, .. } = crossing;
    let cost = |open: bool, from, to| match open {
        true => surface.rules.edge(surface.step_cost(from, direction, to)),
        false => f32::INFINITY,
    };
    let [from, to] = [here, there].map(|spot| surface.graph.place(spot));
    Gate {
        portal: here.slot,
        direction: Some(direction),
        there: to,
        near: surface.graph.slot(there).is_own().then_some(there.stack),
        cost: cost(leaves, here, there),
        cost_back: cost(arrives, there, here),
        guarded,
        doors: if guarded { Doors::entered(surface.fixtures, from, to) } else { Doors::default() },
    }
}

fn link_gate(surface: Surface<'_>, cluster: &Cluster, end: &LinkEnd) -> Option<Gate> {
    let slot = surface.graph.find(end.here)?.slot;
    let usable = cluster.slots[usize::from(slot)].is_own()
        && end.link.layers().intersects(surface.rules.layers);
    let cost = |open: bool| if open { end.link.cost() as f32 } else { f32::INFINITY };
    usable.then(|| Gate {
        portal: slot,
        direction: None,
        there: end.there,
        near: None,
        cost: cost(end.leaves()),
        cost_back: cost(end.arrives()),
        guarded: false,
        doors: match surface.tier {
            Tier::Live => Doors::entered(surface.fixtures, end.here, end.there),
            Tier::Plain => Doors::default(),
        },
    })
}
