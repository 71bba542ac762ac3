//! The tables of one stack: its portals, and a tree of directions to and from each.

mod builder;
mod even;
mod join;
mod steps;

use std::num::NonZeroU16;
use std::sync::Arc;

pub(super) use builder::ClusterBuilder;
use even::EvenSteps;

use super::parts::Parts;
use super::spread::Group;
use super::{Doors, Rules, prefetch};
use crate::base::space::{Column, Direction, Place};
use crate::navigation::graph::{CELLS, Moves, Slot, Stack, StackIndex};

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
    /// Planes of one byte a slot. The low half is the direction to walk towards the plane's
    /// portal; the high half points at the node before this one on the way from it.
    pub trees: Box<[u8]>,
    /// The floor of all its nodes, if they have one.
    pub floor: Option<i32>,
    /// The weight of all its nodes, if every step inside is even.
    pub even_weight: Option<NonZeroU16>,
    /// Every step inside can be taken back at the same cost, but for those off blocked nodes.
    pub symmetric: bool,
    /// Each slot's weight if any is painted; otherwise empty.
    painted: Box<[u16]>,
    pub stack: Arc<Stack>,
    pub even: EvenSteps,
    /// `(index in trees, slot)` where the node before is not the highest that could be.
    lower_origins: Box<[(u32, u16)]>,
    pub portals: Box<[Portal]>,
    costs: Box<[f32]>,
    /// In order of portal.
    pub gates: Box<[Gate]>,
    pub parts: Parts,
}

impl Cluster {
    /// Has the fields that each step reads fetched from memory.
    #[inline]
    pub(crate) fn ask_for(&self) {
        prefetch(&self.slots);
        prefetch(&self.stack);
    }

    #[inline]
    pub(crate) fn weight(&self, index: u16, slot: Slot, rules: &Rules) -> u16 {
        self.painted.get(usize::from(index)).copied().unwrap_or_else(|| rules.weight(slot.kind))
    }

    #[inline]
    pub(crate) fn place(&self, slot: Slot) -> Place {
        self.column_of(slot.cell).at(slot.floor)
    }

    /// The weight of one of its own nodes.
    #[inline]
    pub(crate) fn weight_at(&self, index: u16, rules: &Rules) -> u16 {
        match self.even_weight {
            Some(weight) => weight.get(),
            None => self.weight(index, self.slots[usize::from(index)], rules),
        }
    }

    #[inline]
    pub(crate) fn cell_at(&self, index: u16) -> u8 {
        u8::try_from(index).unwrap_or_else(|_| self.slots[usize::from(index)].cell)
    }

    #[inline]
    pub(crate) fn column_of(&self, cell: u8) -> Column {
        Column::new(self.origin.x + i32::from(cell & 15), self.origin.z + i32::from(cell >> 4))
    }

    /// The place of one of its own nodes.
    #[inline]
    pub(crate) fn place_at(&self, index: u16) -> Place {
        match self.floor {
            Some(floor) => self.column_of(index as u8).at(floor),
            None => self.place(self.slots[usize::from(index)]),
        }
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
    #[inline]
    pub(crate) fn find(&self, place: Place) -> Option<u16> {
        // Most nodes are the top of their column, which spares a look at the stack.
        let top = self.top(place);
        match top.is_present() && top.floor == place.y {
            true => Some(top.cell.into()),
            false => self.stack.find(top.cell, place.y),
        }
    }

    /// The slot for the top floor of a place's column.
    #[inline]
    pub(crate) fn top(&self, place: Place) -> &Slot {
        &self.slots[((place.z & 15) << 4 | place.x & 15) as usize]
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
