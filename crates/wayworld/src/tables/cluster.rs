//! The tables of one stack: its portals, and a tree of directions to and from each.

use std::sync::Arc;

use super::crossings::{Crossing, Crossings};
use super::digraph::{Digraph, Sets};
use super::parts::Parts;
use super::spread::{self, Group, Hop, LANES, NO_EDGE, Spread};
use super::surface::Surface;
use super::{Doors, Rules, Tier};
use crate::graph::{CELLS, DoorId, LinkEnd, Moves, Slot, Spot, Stack, StackIndex, Word};
use crate::space::{Column, Direction, Place};

/// In a tree: this node is the portal.
pub(crate) const ARRIVED: u8 = 14;
/// In a tree: there is no way between this node and the portal.
const NO_WAY: u8 = 15;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Portal {
    pub slot: u16,
    /// The portals that it may have a way to. Its tree is the plane of its position among them.
    pub group: Group,
    /// Where its costs to them start.
    row: u32,
}

/// A step or a link by which routes leave a portal, arrive at it, or both.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Gate {
    pub portal: u16,
    /// `None` for a link.
    pub direction: Option<Direction>,
    pub there: Place,
    /// The far end's stack, if it is one step away and of the same region.
    pub near: Option<StackIndex>,
    /// Infinite if routes only arrive.
    pub cost: f32,
    /// Infinite if routes only leave.
    pub cost_back: f32,
    /// The two ends are not in the same doors.
    pub guarded: bool,
    /// The doors that leaving enters.
    pub doors: Doors,
}

/// What each step reads comes first.
#[derive(Debug)]
#[repr(C)]
pub(crate) struct Cluster {
    /// The stack's slots, less what the profile may not use.
    pub slots: Arc<[Slot]>,
    pub origin: Column,
    /// Each slot's weight if any is painted; otherwise empty.
    painted: Box<[u16]>,
    /// Planes of one byte a slot. The low half is the direction to walk towards the plane's
    /// portal; the high half points at the node before this one on the way from it.
    pub trees: Box<[u8]>,
    pub stack: Arc<Stack>,
    /// `(index in trees, slot)` where the node before is not the highest that could be.
    lower_origins: Box<[(u32, u16)]>,
    pub portals: Box<[Portal]>,
    costs: Box<[f32]>,
    /// In order of portal.
    pub gates: Box<[Gate]>,
    /// Every step inside can be taken back at the same cost.
    pub symmetric: bool,
    pub parts: Parts,
}

impl Cluster {
    #[inline]
    pub(crate) fn weight(&self, index: u16, slot: Slot, rules: &Rules) -> u16 {
        self.painted.get(usize::from(index)).copied().unwrap_or_else(|| rules.weight(slot.kind))
    }

    #[inline]
    pub(crate) fn place(&self, slot: Slot) -> Place {
        let (x, z) = (i32::from(slot.cell & 15), i32::from(slot.cell >> 4));
        Place::new(self.origin.x + x, slot.floor, self.origin.z + z)
    }

    #[inline]
    pub(crate) fn plane(&self, plane: usize) -> &[u8] {
        &self.trees[plane * self.slots.len()..][..self.slots.len()]
    }

    /// The plane that holds a portal's tree.
    #[inline]
    pub(crate) fn plane_of(&self, portal: usize) -> usize {
        portal - usize::from(self.portals[portal].group.first)
    }

    pub(crate) fn portal_at(&self, slot: u16) -> Option<usize> {
        self.portals.iter().position(|portal| portal.slot == slot)
    }

    /// The slot of a place in this stack.
    pub(crate) fn find(&self, place: Place) -> Option<u16> {
        self.stack.find(((place.z & 15) << 4 | place.x & 15) as u8, place.y)
    }

    /// The costs from a portal to each of its group.
    pub(crate) fn costs_from(&self, portal: usize) -> &[f32] {
        let Portal { row, group, .. } = self.portals[portal];
        &self.costs[row as usize..][..group.len.into()]
    }

    /// The end of an exit that stays inside the stack.
    #[inline]
    pub(crate) fn after(&self, moves: &Moves, index: u16, slot: Slot, direction: Direction) -> u16 {
        // On the top sheet a slot's index is its cell, so the next one need not wait for this one.
        if usize::from(index) < CELLS && !slot.is_sheeted() {
            return moves.get(index as u8, direction).cell.into();
        }
        let cell = moves.get(slot.cell, direction).cell;
        if !slot.is_sheeted() {
            return cell.into();
        }
        self.stack.slot_at(cell, self.stack.target_sheet(index, direction))
    }

    /// The node before `index` on the way from a plane's portal, which lies in direction `back`
    /// and steps in direction `forth`.
    #[inline]
    pub(crate) fn before(
        &self,
        moves: &Moves,
        plane: usize,
        index: u16,
        [back, forth]: [Direction; 2],
    ) -> u16 {
        let cell = moves.get(self.slots[usize::from(index)].cell, back).cell;
        if self.slots.len() == CELLS {
            return cell.into();
        }
        let key = (plane * self.slots.len()) as u32 + u32::from(index);
        if let Ok(at) = self.lower_origins.binary_search_by_key(&key, |entry| entry.0) {
            return self.lower_origins[at].1;
        }
        let leads_here = |&from: &u16| {
            let slot = self.slots[usize::from(from)];
            slot.exits() & forth.bit() != 0 && self.after(moves, from, slot, forth) == index
        };
        self.stack.column(cell).find(leads_here).unwrap_or(cell.into())
    }

    /// Calls `found` with each portal that has a way from the node (`outward`) or to it, and the cost.
    pub(crate) fn join(
        &self,
        rules: &Rules,
        node: u16,
        outward: bool,
        mut found: impl FnMut(usize, f32),
    ) {
        let (lattice, mut group) = (rules.grid.lattice, None::<Group>);
        let moves = Moves::of(lattice);
        let forwards = outward || self.symmetric;
        for (plane, tree) in self.trees.chunks_exact(self.slots.len()).enumerate() {
            let (mut index, mut cost) = (node, 0);
            let mut slot = self.slots[usize::from(index)];
            let mut way = tree[usize::from(index)] >> if forwards { 0 } else { 4 } & 15;
            while way < ARRIVED {
                let direction = Direction(way);
                let next = match forwards {
                    true => self.after(moves, index, slot, direction),
                    false => {
                        self.before(moves, plane, index, [direction, lattice.opposite(direction)])
                    }
                };
                let end = self.slots[usize::from(next)];
                let weights = [self.weight(index, slot, rules), self.weight(next, end, rules)];
                let rise = if forwards { end.floor - slot.floor } else { slot.floor - end.floor };
                cost += rules.step(direction, weights, rise);
                (index, slot) = (next, end);
                way = tree[usize::from(index)] >> if forwards { 0 } else { 4 } & 15;
            }
            if way == ARRIVED {
                group = group.or_else(|| Some(self.portals[self.portal_at(index)?].group));
                group.inspect(|group| found(usize::from(group.first) + plane, rules.rough(cost)));
            }
        }
    }

    /// Whether a district would be built the same from either.
    pub(super) fn same_routes(&self, other: &Self) -> bool {
        let floors = |cluster: &Self| {
            cluster
                .portals
                .iter()
                .map(|p| cluster.slots[usize::from(p.slot)])
                .map(|s| (s.cell, s.floor))
                .collect::<Vec<_>>()
        };
        (&self.portals, &self.costs, &self.gates, self.symmetric, self.slots.len())
            == (&other.portals, &other.costs, &other.gates, other.symmetric, other.slots.len())
            && floors(self) == floors(other)
    }

    /// Whether islands would be labelled the same from either.
    pub(super) fn same_islands(&self, other: &Self) -> bool {
        let is_special = |gate: &Gate| gate.guarded || gate.direction.is_none();
        let floors = |cluster: &Self| {
            cluster
                .parts
                .borders
                .iter()
                .map(|b| cluster.slots[usize::from(b.slot)])
                .map(|s| (s.cell, s.floor))
                .collect::<Vec<_>>()
        };
        !self.gates.iter().chain(&other.gates).any(is_special)
            && self.parts.is_like(&other.parts)
            && floors(self) == floors(other)
    }

    /// What it holds beside the stack.
    pub(crate) fn bytes(&self) -> usize {
        let shares_slots = Arc::ptr_eq(&self.slots, &self.stack.slots);
        size_of::<Self>()
            + if shares_slots { 0 } else { size_of_val(&*self.slots) }
            + size_of_val(&*self.painted)
            + size_of_val(&*self.trees)
            + size_of_val(&*self.lower_origins)
            + size_of_val(&*self.portals)
            + size_of_val(&*self.costs)
            + size_of_val(&*self.gates)
            + self.parts.bytes()
    }
}

/// Buffers for building clusters.
#[derive(Default)]
pub(super) struct ClusterBuilder {
    zones: Vec<u32>,
    known_zones: Vec<Vec<DoorId>>,
    crossings: Crossings,
    /// An edge's tag is its direction, then from bit 16 the slot that it leaves.
    steps: Digraph<Hop>,
    reversed: Digraph<Hop>,
    parts: Sets,
    groups: Vec<Group>,
    spread: Spread,
}

impl ClusterBuilder {
    pub(super) fn build(&mut self, surface: Surface<'_>, index: StackIndex) -> Option<Cluster> {
        let stack = Arc::clone(surface.graph.stacks[index.get()].as_ref()?);
        let origin = index.origin(surface.graph.key);
        let spots = (0..stack.slots.len() as u16).map(|slot| Spot { stack: index, slot });
        let is_painted =
            surface.tier == Tier::Live && surface.fixtures.has_paint_near(origin.at(0));
        let mut cluster = Cluster {
            slots: surface.filter(index, &stack),
            painted: if is_painted {
                spots.clone().map(|s| surface.weight(s)).collect()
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
            symmetric: true,
            parts: Parts::default(),
        };
        if index.is_inner() {
            self.known_zones.clear();
            self.zones.clear();
            self.zones.extend(spots.map(|spot| surface.zone(spot, &mut self.known_zones)));
            self.crossings.choose(
                surface,
                index,
                &cluster.slots,
                &self.zones,
                &mut self.known_zones,
            );
            cluster.symmetric = self.list_steps(surface, index, &cluster);
            cluster.parts =
                Parts::new(&cluster.slots, &self.steps, &mut self.parts, cluster.symmetric);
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
        spread::group(&mut self.parts, cluster.slots.len(), &mut sinks, &mut self.groups);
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

    /// Lists the steps that stay inside one zone of the cluster, and says if they are symmetric.
    /// Only if they are not does it list them turned round too.
    fn list_steps(&mut self, surface: Surface<'_>, stack: StackIndex, cluster: &Cluster) -> bool {
        let (rules, lattice) = (surface.rules, surface.rules.grid.lattice);
        let (moves, is_live) = (Moves::of(lattice), surface.tier == Tier::Live);
        let word = |index: u16| if is_live { cluster.stack.word(index) } else { Word::default() };
        let opposites: [u16; 16] =
            std::array::from_fn(|d| lattice.opposite(Direction(d as u8)).bit());
        let mut symmetric = true;
        self.steps.clear();
        self.parts.reset(cluster.slots.len());
        for (index, &slot) in (0..).zip(cluster.slots.iter()) {
            let mut exits = if slot.is_own() {
                slot.exits() & !word(index).blocked() & moves.inside(slot.cell)
            } else {
                0
            };
            if word(index).is_near_door() {
                exits &= !self.exits_past_doors(surface, Spot { stack, slot: index }, exits);
                symmetric = false;
            }
            let weight = cluster.weight(index, slot, rules);
            for direction in Direction::each(exits) {
                let to = cluster.after(moves, index, slot, direction);
                let end = cluster.slots[usize::from(to)];
                if end.is_ghost() {
                    continue;
                }
                let (weights, rise) =
                    ([weight, cluster.weight(to, end, rules)], end.floor - slot.floor);
                let cost = rules.step(direction, weights, rise);
                symmetric &= end.exits() & !word(to).blocked() & opposites[direction.index() & 15]
                    != 0
                    && (cluster.slots.len() == CELLS
                        || cluster.after(moves, to, end, lattice.opposite(direction)) == index)
                    && cost == rules.step(direction, weights, -rise);
                let tag = u32::from(index) << 16 | u32::from(direction.0);
                self.steps.push(to.into(), Hop { cost: rules.edge(cost), tag });
                self.parts.join(index.into(), to.into());
            }
            self.steps.end_vertex();
        }
        if !symmetric {
            self.reversed.reverse(&self.steps);
        }
        symmetric
    }

    /// Those of a node's `exits` that end in another zone, or pass one.
    fn exits_past_doors(&mut self, surface: Surface<'_>, spot: Spot, exits: u16) -> u16 {
        let (lattice, zone) = (surface.rules.grid.lattice, self.zones[usize::from(spot.slot)]);
        let mut leaves =
            |d| surface.zone(surface.graph.follow(spot, d), &mut self.known_zones) != zone;
        let past = Direction::each(exits).filter(|&d| {
            leaves(d) || d.is_long() && lattice.flanks(d).into_iter().any(&mut leaves)
        });
        past.fold(0, |mask, direction| mask | direction.bit())
    }

    fn grow_trees(&mut self, rules: &Rules, cluster: &mut Cluster, sinks: &[u16]) {
        let (lattice, count) = (rules.grid.lattice, cluster.slots.len());
        let planes =
            cluster.portals.iter().map(|portal| usize::from(portal.group.len)).max().unwrap_or(0);
        let mut trees = vec![0; planes * count];
        let mut lower_origins = Vec::new();
        for base in (0..planes).step_by(LANES) {
            let lanes = LANES.min(planes - base);
            let reversed = if cluster.symmetric { &self.steps } else { &self.reversed };
            self.spread.run(&self.steps, reversed, spread::batch(sinks, &self.groups, base));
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
                self.spread.run(
                    &self.reversed,
                    &self.steps,
                    spread::batch(sinks, &self.groups, base),
                );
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
