//! The tables of one stack: its portals, and a tree of directions to and from each.

mod builder;

use std::sync::Arc;

pub(super) use builder::ClusterBuilder;

use super::parts::Parts;
use super::spread::Group;
use super::{Doors, Rules};
use crate::graph::{CELLS, Moves, Slot, Stack, StackIndex};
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
