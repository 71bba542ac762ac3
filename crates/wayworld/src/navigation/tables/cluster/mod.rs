//! The lowest level of the hierarchy: one stack's portals, with a shortest-path tree to and from
//! each.
//!
//! A tree holds a direction for each node, so finding a path to a portal takes no search. The trees
//! are stored in *planes* of one byte a node. Portals that can't reach each other, as on separate
//! floors, share a plane. No tree leaves the cluster or passes a door.

mod builder;
mod portal_costs;
mod steps;
mod uniform;

pub(super) use builder::{ClusterBuilder, bare_cluster};
pub(crate) use portal_costs::each_portal_cost;

use std::num::NonZeroU16;
use std::sync::Arc;

use self::uniform::UniformSteps;
use super::bellman_ford::SinkGroup;
use super::components::Components;
use super::cpu::prefetch;
use super::doors::Doors;
use super::rules::Rules;
use crate::base::space::{Column, Direction, Place};
use crate::navigation::graph::{CELLS, LinkEnd, Moves, Slot, Stack, StackIndex};

/// In a tree: this node is the portal.
pub(crate) const ARRIVED: u8 = 14;
/// In a tree: there is no path between this node and the portal.
pub(super) const NO_PATH: u8 = 15;

/// A node that has a gate.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Portal {
    pub slot: u16,
    /// The portals that it may have a path to. Its position among them is the plane of its tree.
    pub group: SinkGroup,
    /// Where its costs to those portals start in `Cluster::costs`.
    row: u32,
}

/// A step or a link by which routes leave a portal, arrive at it, or both.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Gate {
    /// Its portal's index in `Cluster::portals`.
    pub portal: u16,
    /// `None` for a link.
    pub direction: Option<Direction>,
    /// The far end.
    pub there: Place,
    /// The far end's stack, if it is one step away and of the same region.
    pub near: Option<StackIndex>,
    /// For a link that enters no door and whose own end is not blocked: the far end's stack, if it
    /// is of the same region.
    pub free_link_to: Option<StackIndex>,
    /// The cost in cells of leaving. Infinite if routes only arrive.
    pub cost: f32,
    /// The cost of arriving. Infinite if routes only leave.
    pub cost_back: f32,
    /// It is a step into or out of a door.
    pub at_door: bool,
    /// The doors that leaving enters.
    pub doors: Doors,
}

impl Gate {
    pub(crate) fn is_link(&self) -> bool {
        self.direction.is_none()
    }
}

/// A node's predecessor in a tree, where its direction alone doesn't identify it.
#[derive(Debug)]
pub(super) struct LowerOrigin {
    /// The node's index in `Cluster::trees`.
    index: u32,
    slot: u16,
}

/// Every cluster of a region, by stack.
pub(super) type Clusters<'a> = &'a [Option<Arc<Cluster>>];

/// The fields that every step reads come first, to share cache lines.
#[derive(Debug)]
#[repr(C)]
pub(crate) struct Cluster {
    /// The stack's slots, without the nodes and exits that the profile may not use.
    pub slots: Arc<[Slot]>,
    /// Its first column.
    pub origin: Column,
    /// Planes of one byte a slot. The low four bits are the direction of the next step towards the
    /// plane's portal. The high four point at the previous node on the path from that portal.
    pub trees: Box<[u8]>,
    /// The height of its nodes, if they are all at the same one.
    pub floor: Option<i32>,
    /// The weight of its nodes, if they form one layer and differ in nothing that affects a step's
    /// cost.
    pub uniform_weight: Option<NonZeroU16>,
    /// Every step inside can be taken back at the same cost, except for steps off blocked nodes.
    pub symmetric: bool,
    /// Each slot's weight if any is painted; otherwise empty.
    painted: Box<[u16]>,
    pub stack: Arc<Stack>,
    /// Whether each slot is in a door or its margin. Empty if none is near one.
    in_door: Box<[bool]>,
    pub uniform: UniformSteps,
    /// The predecessors that are not the highest floor with a step to their node. Sorted.
    lower_origins: Box<[LowerOrigin]>,
    pub portals: Box<[Portal]>,
    /// The costs between portals, a row for each.
    costs: Box<[f32]>,
    /// In order of portal.
    pub gates: Box<[Gate]>,
    pub components: Components,
    /// The stack's jumps and ladders.
    pub links: Box<[LinkEnd]>,
}

impl Cluster {
    #[inline(always)]
    pub(crate) fn slot(&self, index: u16) -> Slot {
        self.slots[usize::from(index)]
    }

    /// Prefetches the fields that every step reads.
    #[inline]
    pub(crate) fn ask_for(&self) {
        prefetch(&self.slots);
        prefetch(&self.stack);
    }

    /// A node's weight, including paint. `slot` must be the slot at `index`.
    #[inline]
    pub(crate) fn weight(&self, index: u16, slot: Slot, rules: &Rules) -> u16 {
        self.painted.get(usize::from(index)).copied().unwrap_or_else(|| rules.weight(slot.kind))
    }

    #[inline]
    pub(crate) fn is_in_door(&self, index: u16) -> bool {
        self.in_door.get(usize::from(index)).is_some_and(|&is_inside| is_inside)
    }

    #[inline]
    pub(crate) fn place(&self, slot: Slot) -> Place {
        self.column_of(slot.cell).at(slot.floor)
    }

    /// The weight of one of its own nodes.
    #[inline]
    pub(crate) fn weight_at(&self, index: u16, rules: &Rules) -> u16 {
        match self.uniform_weight {
            Some(weight) => weight.get(),
            None => self.weight(index, self.slot(index), rules),
        }
    }

    #[inline]
    pub(crate) fn cell_at(&self, index: u16) -> u8 {
        u8::try_from(index).unwrap_or_else(|_| self.slot(index).cell)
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
            None => self.place(self.slot(index)),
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
        &self.slots[usize::from(cell_of(place.column()))]
    }

    /// The costs from a portal to each of its group.
    pub(crate) fn costs_from(&self, portal: usize) -> &[f32] {
        let Portal { row, group, .. } = self.portals[portal];
        &self.costs[row as usize..][..group.len.into()]
    }

    /// The slot at which an exit ends, for an exit that stays inside the stack.
    #[inline]
    pub(crate) fn after(&self, moves: &Moves, index: u16, slot: Slot, direction: Direction) -> u16 {
        // On the top floor a slot's index is its cell. Using the index lets the processor find the
        // next node before `slot` has been loaded.
        if usize::from(index) < CELLS && !slot.is_sheeted() {
            return moves.get(index as u8, direction).cell.into();
        }
        let cell = moves.get(slot.cell, direction).cell;
        if !slot.is_sheeted() {
            return cell.into();
        }
        self.stack.slot_at(cell, self.stack.target_sheet(index, direction))
    }

    /// The previous node on the path from a plane's portal to slot `index`. That node lies in
    /// direction `back`, and `forth` is the opposite direction.
    #[inline]
    pub(crate) fn before(
        &self,
        moves: &Moves,
        plane: usize,
        index: u16,
        back: Direction,
        forth: Direction,
    ) -> u16 {
        let cell = moves.get(self.slot(index).cell, back).cell;
        if self.slots.len() == CELLS {
            return cell.into();
        }
        let key = (plane * self.slots.len()) as u32 + u32::from(index);
        if let Ok(at) = self.lower_origins.binary_search_by_key(&key, |entry| entry.index) {
            return self.lower_origins[at].slot;
        }
        let leads_here = |&from: &u16| {
            let slot = self.slot(from);
            slot.exits() & forth.bit() != 0 && self.after(moves, from, slot, forth) == index
        };
        self.stack.column(cell).find(leads_here).unwrap_or(cell.into())
    }

    /// Whether a district would be built the same from either cluster.
    pub(super) fn same_routes(&self, other: &Self) -> bool {
        (&self.portals, &self.costs, &self.gates, self.symmetric, self.slots.len())
            == (&other.portals, &other.costs, &other.gates, other.symmetric, other.slots.len())
            && self.portals.iter().all(|portal| self.same_position(other, portal.slot))
    }

    /// Whether islands would be labelled the same from either cluster.
    pub(super) fn same_islands(&self, other: &Self) -> bool {
        !self.gates.iter().chain(&other.gates).any(|gate| gate.at_door || gate.is_link())
            && self.components.is_like(&other.components)
            && self.components.borders.iter().all(|border| self.same_position(other, border.slot))
    }

    fn same_position(&self, other: &Self, slot: u16) -> bool {
        let [own, other] = [self, other].map(|cluster| cluster.slot(slot));
        (own.cell, own.floor) == (other.cell, other.floor)
    }

    /// Its memory, not counting the stack.
    pub(crate) fn bytes(&self) -> usize {
        let shares_slots = Arc::ptr_eq(&self.slots, &self.stack.slots);
        size_of::<Self>()
            + if shares_slots { 0 } else { size_of_val(&*self.slots) }
            + size_of_val(&*self.painted)
            + size_of_val(&*self.in_door)
            + size_of_val(&*self.trees)
            + size_of_val(&*self.lower_origins)
            + size_of_val(&*self.portals)
            + size_of_val(&*self.costs)
            + size_of_val(&*self.gates)
            + size_of_val(&*self.links)
            + self.components.bytes()
    }
}

/// A column's cell: its position among the 16×16 columns of its stack.
#[inline(always)]
pub(crate) fn cell_of(column: Column) -> u8 {
    ((column.z & 15) << 4 | column.x & 15) as u8
}
