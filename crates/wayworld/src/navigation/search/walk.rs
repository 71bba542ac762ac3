//! The navigation graph as one walker sees it: which steps and links it may take, and at what cost.
//!
//! Every search reads nodes through a [`Walk`]. It combines the baked exits with each node's live
//! flags, which hold its blocked exits and say whether a door or link is near. A *ghost* is a
//! region's copy of a neighbouring region's border node. A step that ends on one is resolved to the
//! real node, or reports that region as unloaded.

use std::sync::Arc;

use super::request::Walker;
use super::view::View;
use crate::Result;
use crate::base::space::{Column, Direction, Lattice, Place};
use crate::navigation::graph::{
    DoorCell, DoorId, LinkEnd, Moves, NodeFlags, Passage, Room, Slot, Spot, StackIndex, Volume,
};
use crate::navigation::tables::{
    Cluster, Cost, District, DistrictIndex, Hierarchy, Lookup, Node, RegionTables, Rules, Tables,
    Tier, searchable,
};

/// A node, with the references that a step from it needs.
#[derive(Clone, Copy)]
pub(crate) struct Cursor<'a> {
    pub region: &'a RegionTables,
    pub cluster: &'a Cluster,
    pub node: Node,
    pub slot: Slot,
}

impl Cursor<'_> {
    #[inline(always)]
    pub(crate) fn place(&self) -> Place {
        self.cluster.place(self.slot)
    }

    #[inline(always)]
    pub(crate) fn column(&self) -> Column {
        self.place().column()
    }

    /// Where in the node's cell the body fits.
    #[inline]
    pub(crate) fn room(&self) -> Room {
        self.cluster.stack.room(self.node.spot.slot)
    }

    /// Another slot of the same stack.
    #[inline(always)]
    pub(super) fn at_slot(&self, slot: u16) -> Self {
        Self { node: self.node.at_slot(slot), slot: self.cluster.slot(slot), ..*self }
    }
}

#[derive(Clone, Copy)]
pub(crate) struct Walk<'a> {
    pub view: &'a View,
    pub tables: &'a Tables,
    pub rules: &'a Rules,
    pub moves: &'static Moves,
    pub walker: Walker,
    /// Whether a block, door or link has ever been added or may have been baked. If not, no flags
    /// need to be read.
    pub has_records: bool,
    /// Whether the tables know of every block, door and link.
    pub is_repaired: bool,
    /// Which hierarchy the walker's searches read: with or without blocks, doors and paint.
    pub tier: Tier,
}

impl View {
    /// The graph as `walker` sees it, or an error if its profile is of another world. It builds no
    /// search tables, so it may have only nodes: no portals, districts or islands.
    #[inline]
    pub(crate) fn walk(&self, walker: Walker) -> Result<Walk<'_>> {
        let (tables, writes) = (self.tables_for(walker)?, self.live.writes());
        Ok(Walk {
            view: self,
            tables,
            rules: &tables.rules,
            moves: Moves::of(self.layout.grid.lattice),
            walker,
            has_records: writes > 0 || tables.rules.has_baked_links,
            is_repaired: writes == self.repaired,
            tier: Tier::Live,
        })
    }

    /// A [`walk`](Self::walk) with all search tables, which are built now if they are missing.
    #[inline]
    pub(crate) fn walk_with_tables(&self, walker: Walker) -> Result<Walk<'_>> {
        let walk = self.walk(walker)?;
        Ok(Walk { tables: searchable(walk.tables)?, ..walk })
    }
}

impl<'a> Walk<'a> {
    /// The same graph without blocks, doors and paint, except for the doors that links enter.
    pub(super) fn on_base(self) -> Self {
        Self { tier: Tier::Base, has_records: false, ..self }
    }

    /// The hierarchy of the region in a slot.
    #[inline(always)]
    pub(super) fn hierarchy(&self, region: u16) -> &'a Hierarchy {
        self.tables.region(region).tier(self.tier)
    }

    #[inline(always)]
    pub(crate) fn lattice(&self) -> Lattice {
        self.rules.grid.lattice
    }

    #[inline(always)]
    pub(super) fn at(&self, node: Node) -> Cursor<'a> {
        let region = self.tables.region(node.region);
        let cluster = region.tier(self.tier).cluster(node.spot.stack);
        Cursor { region, cluster, node, slot: cluster.slot(node.spot.slot) }
    }

    #[inline(always)]
    pub(super) fn cluster(&self, node: Node) -> &'a Cluster {
        self.hierarchy(node.region).cluster(node.spot.stack)
    }

    #[inline(always)]
    pub(super) fn column(&self, node: Node) -> Column {
        let cluster = self.cluster(node);
        cluster.column_of(cluster.cell_at(node.spot.slot))
    }

    #[inline(always)]
    pub(super) fn place(&self, node: Node) -> Place {
        self.cluster(node).place_at(node.spot.slot)
    }

    #[inline]
    pub(super) fn district(&self, node: Node) -> &'a District {
        &self.hierarchy(node.region).districts[DistrictIndex::of(node.spot.stack).get()]
    }

    #[inline]
    pub(super) fn island(&self, at: &Cursor<'_>) -> u32 {
        self.tables.islands.label(at.region, at.cluster, at.node)
    }

    /// Whether a cluster's uniform steps are known to be still open.
    #[inline(always)]
    pub(super) fn is_up_to_date(&self, cluster: &Cluster) -> bool {
        self.is_repaired || !cluster.stack.is_marked()
    }

    /// False if a node is known to be in no door or margin, which spares a look at the fixtures.
    #[inline]
    pub(super) fn may_be_in_door(&self, cluster: &Cluster, slot: u16) -> bool {
        match self.is_repaired {
            true => cluster.is_in_door(slot),
            false => cluster.stack.word(slot).is_near_door(),
        }
    }

    /// The node at a place, if the walker may stand on it.
    pub(crate) fn locate(&self, place: Place) -> Lookup<Cursor<'a>> {
        self.tables.locate(place).and_then(|node| Some(self.at(node)).filter(|at| at.slot.is_own()))
    }

    #[inline(always)]
    pub(crate) fn word(&self, at: &Cursor<'_>) -> NodeFlags {
        if self.has_records {
            at.cluster.stack.word(at.node.spot.slot)
        } else {
            NodeFlags::default()
        }
    }

    #[inline(always)]
    pub(crate) fn weight(&self, at: &Cursor<'_>) -> u16 {
        at.cluster.weight(at.node.spot.slot, at.slot, self.rules)
    }

    /// What the terrain multiplies the walker's speed by on a node.
    #[inline]
    pub(crate) fn speed_factor(&self, at: &Cursor<'_>) -> f32 {
        self.rules.speed_factor(at.slot.kind, || self.weight(at))
    }

    /// The end of an exit that `from` has, which may be a ghost.
    #[inline(always)]
    pub(crate) fn follow(&self, from: &Cursor<'a>, direction: Direction) -> Cursor<'a> {
        let step = self.moves.get(from.slot.cell, direction);
        let mut end = *from;
        if step.stack != 0 {
            end.node.spot.stack = from.node.spot.stack.moved(step.stack);
            end.cluster = from.region.tier(self.tier).cluster(end.node.spot.stack);
        }
        let sheet = || from.cluster.stack.target_sheet(from.node.spot.slot, direction);
        end.at_slot(match from.slot.is_sheeted() {
            false => step.cell.into(),
            true => end.cluster.stack.slot_at(step.cell, sheet()),
        })
    }

    /// The node itself, or the one that a ghost stands for.
    #[inline(always)]
    pub(super) fn resolve_ghost(&self, at: Cursor<'a>) -> Lookup<Cursor<'a>> {
        if at.slot.is_ghost() { self.locate(at.place()) } else { Lookup::Found(at) }
    }

    /// The cost of a step, doors aside.
    #[inline(always)]
    pub(super) fn cost(&self, from: &Cursor<'_>, direction: Direction, to: &Cursor<'_>) -> Cost {
        let weights = [self.weight(from), self.weight(to)];
        self.rules.step(direction, weights, to.slot.floor - from.slot.floor)
    }

    /// Takes a step if the walker may, and gives its end and full cost.
    #[inline(always)]
    pub(crate) fn step(
        &self,
        from: &Cursor<'a>,
        direction: Direction,
    ) -> Lookup<(Cursor<'a>, Cost)> {
        self.step_under(self.word(from), from, direction)
    }

    /// [`step`](Self::step), with the flags of `from` already read.
    #[inline(always)]
    pub(super) fn step_under(
        &self,
        word: NodeFlags,
        from: &Cursor<'a>,
        direction: Direction,
    ) -> Lookup<(Cursor<'a>, Cost)> {
        if from.slot.exits() & !word.blocked() & direction.bit() == 0 {
            return Lookup::Nothing;
        }
        let to = self.follow(from, direction);
        if word.is_near_door() || to.slot.is_ghost() {
            let end = self.step_slowly(from.node, direction, word);
            return end.and_then(|(to, cost)| Some((self.at(to), cost)));
        }
        Lookup::Found((to, self.cost(from, direction, &to)))
    }

    /// Whether a move leads into or out of water, or between wading and swimming.
    #[inline]
    pub(crate) fn changes_wetness(&self, from: &Cursor<'_>, to: &Cursor<'_>) -> bool {
        self.rules.wet_kinds.is_some()
            && self.rules.wetness(from.slot.kind) != self.rules.wetness(to.slot.kind)
    }

    /// Whether the walker can undo a step from one node to another.
    #[inline]
    pub(crate) fn is_two_way(&self, from: Node, direction: Direction, to: &Cursor<'a>) -> bool {
        self.step(to, self.lattice().opposite(direction))
            .found()
            .is_some_and(|(back, _)| back.node == from)
    }

    /// A step near a door or into another region. It takes and gives a [`Node`] rather than a
    /// cursor, so that the caller's cursor can stay in registers.
    #[cold]
    #[inline(never)]
    fn step_slowly(
        &self,
        from: Node,
        direction: Direction,
        word: NodeFlags,
    ) -> Lookup<(Node, Cost)> {
        let from = self.at(from);
        let toll = if word.is_near_door() { self.step_toll(from, direction) } else { Ok(0) };
        let Ok(toll) = toll else { return Lookup::Nothing };
        self.resolve_ghost(self.follow(&from, direction))
            .and_then(|to| Some((to.node, self.cost(&from, direction, &to) + toll)))
    }

    /// What doors add to the cost of an exit, or the door that refuses it. A long step can't force
    /// a door, and needs both pairs of short steps round it to be free.
    #[cold]
    pub(super) fn step_toll(&self, from: Cursor<'a>, direction: Direction) -> Result<Cost, DoorId> {
        let toll = |from: &Cursor<'_>, to: &Cursor<'_>, may_force: bool| {
            let is_free = self.is_repaired && !to.cluster.is_in_door(to.node.spot.slot);
            if is_free { Ok(0) } else { self.toll(from.place(), to.place(), may_force) }
        };
        let end = self.follow(&from, direction);
        if !direction.is_long() {
            return toll(&from, &end, self.walker.forces_doors);
        }
        for flank in self.lattice().flanks(direction) {
            let middle = self.follow(&from, flank);
            toll(&from, &middle, false).and(toll(&middle, &end, false))?;
        }
        Ok(0)
    }

    /// The cost of forcing the doors that a move enters, or the first door that refuses it.
    pub(super) fn toll(&self, from: Place, to: Place, may_force: bool) -> Result<Cost, DoorId> {
        let fixtures = &self.view.fixtures;
        if fixtures.doors_around(to).all(|door| door.lets_in(self.walker.keys)) {
            return Ok(0);
        }
        self.toll_of(fixtures.barriers_entered(self.rules.body, from, to), may_force)
    }

    /// As `toll`, for a link, which may pass doors on its way.
    pub(super) fn link_toll(&self, end: &LinkEnd) -> Result<Cost, DoorId> {
        let barriers = self.view.fixtures.barriers_on_link(self.rules.body, end);
        self.toll_of(barriers, self.walker.forces_doors)
    }

    fn toll_of<'d>(
        &self,
        mut barriers: impl Iterator<Item = &'d Arc<DoorCell>>,
        may_force: bool,
    ) -> Result<Cost, DoorId> {
        barriers.try_fold(0, |toll, door| match door.passage(self.walker.keys, may_force) {
            Passage::Free => Ok(toll),
            Passage::Forced(cells) => Ok(toll + self.rules.cost(cells)),
            Passage::Refused => Err(door.id),
        })
    }

    /// The ends at a place of the links that the walker's profile may use, and that no obstacle
    /// obstructs.
    pub(crate) fn links(&self, place: Place) -> impl Iterator<Item = &'a LinkEnd> + use<'a> {
        let (layers, has_records) = (self.rules.layers, self.has_records);
        let baked = self.cluster_with_links(place).into_iter().flat_map(move |cluster| {
            let is_open = move |at| !(has_records && cluster.stack.is_obstructed(at));
            let ends = cluster.links.iter().enumerate();
            ends.filter(move |&(at, end)| end.here == place && is_open(at)).map(|(_, end)| end)
        });
        let added = self.view.fixtures.links_at(place);
        added.filter(move |end| end.link.layers().intersects(layers)).chain(baked)
    }

    fn cluster_with_links(&self, place: Place) -> Option<&'a Cluster> {
        self.rules.has_baked_links.then(|| self.tables.cluster_at(place)).flatten()
    }

    /// The ends at a place of every added link, and of the body's jumps and ladders.
    pub(crate) fn all_links(&self, place: Place) -> impl Iterator<Item = &'a LinkEnd> + use<'a> {
        let baked = self.cluster_with_links(place).map_or(&[][..], |cluster| &cluster.links);
        self.view.fixtures.links_at(place).chain(baked.iter().filter(move |end| end.here == place))
    }

    /// Whether the body has baked links or the world has fixtures. If not, no move is a link or
    /// enters a door or water, since a body that enters water counts as having baked links.
    pub(super) fn may_have_usages(&self) -> bool {
        self.rules.has_baked_links || !self.view.fixtures.is_empty()
    }

    /// Whether a link leads from its end `end.here`, and no one-way door forbids that direction.
    pub(super) fn may_leave_by(&self, end: &LinkEnd) -> bool {
        end.leaves() && !self.view.fixtures.opposes_link(self.rules.body, end)
    }

    /// Takes a link from its end `end.here` if the walker may, and gives where it ends and its
    /// cost.
    pub(crate) fn take_link(&self, end: &LinkEnd) -> Lookup<(Cursor<'a>, Cost)> {
        let Some(Ok(toll)) = self.may_leave_by(end).then(|| self.link_toll(end)) else {
            return Lookup::Nothing;
        };
        let cost = self.rules.cost(end.link.cost()) + toll;
        self.locate(end.there).and_then(|to| (!self.word(&to).is_sealed()).then_some((to, cost)))
    }

    /// The cheapest link that the walker may take between two places.
    pub(crate) fn best_link(
        &self,
        from: Place,
        to: Place,
    ) -> Option<(&'a LinkEnd, Cursor<'a>, Cost)> {
        let links = self.links(from).filter(|end| end.there == to);
        links
            .filter_map(|end| self.take_link(end).found().map(|(to, cost)| (end, to, cost)))
            .min_by_key(|&(.., cost)| cost)
    }

    /// Calls `visit` with each node in a box that the walker may stand on, and with each unloaded
    /// region that the box touches.
    pub(crate) fn each_in(&self, volume: Volume, mut visit: impl FnMut(Lookup<Cursor<'a>>)) {
        let grid = &self.rules.grid;
        for key in volume.regions(grid) {
            let found = self.tables.slot_of(key);
            let Lookup::Found(region) = found else {
                visit(found.and_then(|_| None));
                continue;
            };
            let clusters = &self.tables.region(region).live;
            let inside = volume.clipped(Volume::of_region(grid, key));
            for column in inside.into_iter().flat_map(Volume::columns) {
                let Some((stack, cell)) = StackIndex::locate(key, column) else { continue };
                let Some(cluster) = clusters.get(stack) else { continue };
                for slot in cluster.stack.column(cell) {
                    let at = self.at(Node { region, spot: Spot { stack, slot } });
                    if at.slot.is_own() && volume.contains(at.place()) {
                        visit(Lookup::Found(at));
                    }
                }
            }
        }
    }

    /// Visits the slots in the column one step from `at`, from the top down.
    #[inline(always)]
    pub(crate) fn each_beside(
        &self,
        at: &Cursor<'a>,
        direction: Direction,
        mut visit: impl FnMut(Cursor<'a>),
    ) {
        let step = self.moves.get(at.slot.cell, direction);
        let stack = at.node.spot.stack.moved(step.stack);
        let Some(cluster) = at.region.live.get(stack) else { return };
        let beside =
            Cursor { cluster, node: Node { spot: Spot { stack, slot: 0 }, ..at.node }, ..*at };
        cluster.stack.column(step.cell).for_each(|slot| visit(beside.at_slot(slot)));
    }
}
