//! Which requests would lose their routes if some obstacles were added.
//!
//! The obstacles *close* some nodes, and every route through those enters and leaves by the *rim*
//! of nodes around them. Floods spread from all of the rim in step, by two-way moves, and merge
//! where they meet. If those around each group of closed nodes merge, no route is lost. That is the
//! usual case, so it is tried first, with floods that cross whole clusters where nothing is closed.
//!
//! Otherwise the floods start again, node by node, until all but one are exhausted. The exhausted
//! ones are *pockets*. If no one-way move enters or leaves a pocket and the goal is outside them
//! all, exactly the starts in a pocket are cut off. In any other case a flood back from the goal
//! decides.
//!
//! The two ends of a jump or a ladder that the obstacles obstruct count as a rim too.

use std::collections::VecDeque;
use std::sync::Arc;

use super::meter::Meter;
use super::round_trip::RoundTrips;
use super::trial_graph::{CLOSED, Labels, UNSEEN};
use super::trial_graph::{each_across_cluster, each_arrival, each_move, each_neighbor};
use crate::Result;
use crate::base::space::{CHUNK_SIDE, Column, RegionKey, Volume};
use crate::navigation::graph::{LinkId, Solid};
use crate::navigation::search::walk::{Cursor, Walk};
use crate::navigation::tables::{Lookup, Node};

/// The flood from one node of the rim, as an element of a union-find forest.
#[derive(Clone, Copy, Debug)]
struct Flood {
    parent: u32,
    /// For a root, how many nodes it has in the queue.
    queued: u32,
}

#[derive(Debug, Default)]
pub(super) struct CutOffSearch {
    /// The flood that has reached each node.
    labels: Labels,
    closed: Vec<Node>,
    /// One of the closed nodes of each cluster that has any.
    closed_clusters: Vec<Node>,
    /// The jumps and ladders that the obstacles obstruct without closing either end. `severed_ends`
    /// has their ends.
    severed: Arc<[LinkId]>,
    severed_ends: Vec<[Node; 2]>,
    /// The closed nodes that have been put in a group. `group` holds those whose neighbours are yet
    /// to be visited.
    grouped: Labels,
    group: Vec<Node>,
    floods: Vec<Flood>,
    /// Every node that the floods have reached, in order.
    reached: Vec<Node>,
    /// The position in `reached` of the next to spread from.
    next: usize,
    /// How many floods have neither merged into another nor been exhausted.
    running: usize,
    /// The root of the one flood that is not a pocket.
    outside: u32,
    /// Only the obstacles' nodes join the pockets to other land.
    are_pockets_sealed: bool,
    /// The flood back from a goal, which is extended on demand.
    leads_to_goal: Labels,
    to_visit: VecDeque<Node>,
    unloaded: Vec<RegionKey>,
    round_trips: RoundTrips,
}

impl CutOffSearch {
    /// Finds the nodes that the solids close to a walker.
    pub(super) fn place(
        &mut self,
        walk: &Walk<'_>,
        solids: &[Solid],
        meter: &mut Meter,
    ) -> Result<()> {
        self.labels.clear();
        self.closed.clear();
        self.closed_clusters.clear();
        self.reached.clear();
        let (body, everywhere) = (
            &walk.view.fixtures.bodies[walk.rules.body],
            Volume::new([i32::MIN; 3], [i32::MAX; 3]),
        );
        for (near, mut closes) in
            solids.iter().filter_map(|it| it.closes(&walk.rules.grid, body, everywhere))
        {
            let [x, z] = [near.max().x - near.min().x, near.max().z - near.min().z];
            meter.spend((x as u64 + 1) * (z as u64 + 1))?;
            meter.need_all_of(walk.view, near.grown(1, walk.view.layout.reach()))?;
            walk.each_in(near, |found| {
                if let Lookup::Found(at) = found
                    && self.labels.get(at.node) != CLOSED
                    && closes(at.place(), at.room())
                {
                    self.labels.set(&at, CLOSED);
                    self.closed.push(at.node);
                    if !self.has_closed_nodes(at.node) {
                        self.closed_clusters.push(at.node);
                    }
                }
            });
        }
        self.are_pockets_sealed = true;
        self.round_trips.clear();
        self.sever_links(walk, solids, meter)
    }

    fn sever_links(&mut self, walk: &Walk<'_>, solids: &[Solid], meter: &mut Meter) -> Result<()> {
        let (body, mut severed) = (&walk.view.fixtures.bodies[walk.rules.body], Vec::new());
        self.severed_ends.clear();
        for (near, mut obstructs) in
            solids.iter().filter_map(|it| it.obstructs(&walk.rules.grid, body))
        {
            let mut unloaded = Vec::new();
            for [x, z] in near.chunk_columns() {
                let origin = Column::new(x * CHUNK_SIDE, z * CHUNK_SIDE);
                let layers = Volume::new(origin.at(near.min().y), origin.at(near.max().y));
                let regions = layers.regions(&walk.rules.grid);
                let floors = regions.map(|key| walk.rules.grid.region_floors(key.y).start);
                let clusters = floors.filter_map(|floor| walk.tables.cluster_at(origin.at(floor)));
                for link in clusters.flat_map(|cluster| &cluster.links) {
                    meter.spend(1)?;
                    if severed.contains(&link.id) || !link.course().is_some_and(&mut obstructs) {
                        continue;
                    }
                    let is_open = |at: &Cursor<'_>| {
                        self.labels.get(at.node) != CLOSED && !walk.word(at).is_sealed()
                    };
                    match [link.here, link.there].map(|end| walk.locate(end)) {
                        [Lookup::Found(here), Lookup::Found(there)]
                            if is_open(&here) && is_open(&there) =>
                        {
                            severed.push(link.id);
                            self.severed_ends.push([here.node, there.node]);
                        }
                        [_, Lookup::Unloaded(key)] => unloaded.push(key),
                        _ => {}
                    }
                }
            }
            meter.need(unloaded)?;
        }
        self.severed = severed.into();
        Ok(())
    }

    /// Whether a node's cluster has any closed node.
    #[inline]
    fn has_closed_nodes(&self, node: Node) -> bool {
        self.closed_clusters.iter().rev().any(|closed| closed.shares_stack(node))
    }

    /// Whether there is a way round each group of closed nodes, within `max_nodes`. An obstacle
    /// that lies across a wall has a group on each side. If there is no way round, this starts the
    /// floods for [`spread`](Self::spread).
    pub(super) fn find_ways_round(
        &mut self,
        walk: &Walk<'_>,
        max_nodes: usize,
        meter: &mut Meter,
    ) -> Result<bool> {
        self.grouped.clear();
        for index in 0..self.closed.len() {
            let first = self.closed[index];
            if self.grouped.get(first) != UNSEEN {
                continue;
            }
            self.clear_floods(walk);
            self.grouped.set(&walk.at(first), 0);
            self.group.push(first);
            while let Some(node) = self.group.pop() {
                self.start_floods_beside(walk, node);
            }
            if !self.have_way_round(walk, max_nodes, meter)? {
                return Ok(false);
            }
        }
        for index in 0..self.severed_ends.len() {
            self.clear_floods(walk);
            self.severed_ends[index].into_iter().for_each(|end| self.start_flood(&walk.at(end)));
            if !self.have_way_round(walk, max_nodes, meter)? {
                return Ok(false);
            }
        }
        self.clear_floods(walk);
        Ok(true)
    }

    /// Whether the floods that have been started all merge. If not, it starts those of the whole
    /// rim.
    fn have_way_round(
        &mut self,
        walk: &Walk<'_>,
        max_nodes: usize,
        meter: &mut Meter,
    ) -> Result<bool> {
        if self.flood(walk, max_nodes, walk.is_repaired, meter)? && self.have_all_merged() {
            return Ok(true);
        }
        self.clear_floods(walk);
        (0..self.closed.len()).for_each(|index| self.start_floods_beside(walk, self.closed[index]));
        self.group.clear();
        for end in self.severed_ends.concat() {
            self.start_flood(&walk.at(end));
        }
        Ok(false)
    }

    fn start_flood(&mut self, at: &Cursor<'_>) {
        if self.labels.get(at.node) == UNSEEN {
            let flood = self.floods.len() as u32;
            self.labels.set(at, flood);
            self.floods.push(Flood { parent: flood, queued: 1 });
            self.reached.push(at.node);
            self.running += 1;
        }
    }

    fn clear_floods(&mut self, walk: &Walk<'_>) {
        self.reached.drain(..).for_each(|node| self.labels.set(&walk.at(node), UNSEEN));
        self.floods.clear();
        (self.running, self.next, self.outside) = (0, 0, 0);
    }

    /// Starts a flood from each open neighbour of a closed node, and adds its closed neighbours to
    /// `group`.
    fn start_floods_beside(&mut self, walk: &Walk<'_>, closed: Node) {
        // Nobody comes from outside into a node that is closed already.
        let at = walk.at(closed);
        if walk.word(&at).is_sealed() {
            return;
        }
        each_neighbor(walk, &[], &at, |found| match found {
            Lookup::Found(other) => match self.labels.get(other.node) {
                UNSEEN => self.start_flood(&other),
                CLOSED if self.grouped.get(other.node) == UNSEEN => {
                    self.grouped.set(&other, 0);
                    self.group.push(other.node);
                }
                _ => {}
            },
            _ => self.are_pockets_sealed = false,
        });
    }

    fn have_all_merged(&self) -> bool {
        self.floods.iter().all(|flood| flood.parent == self.outside)
    }

    /// A box that holds the closed nodes, the ends of the severed links, and every node with a step
    /// that passes one.
    pub(super) fn bounds(&self, walk: &Walk<'_>) -> Option<Volume> {
        let closed = self
            .closed
            .iter()
            .chain(self.severed_ends.as_flattened())
            .map(|&node| Volume::from(walk.place(node)));
        closed.reduce(Volume::union).map(|it| it.grown(1, walk.view.layout.reach()))
    }

    /// Spreads the floods until at most one is still running, and then finds the pockets. False if
    /// it has paused instead, after `max_nodes` in all.
    pub(super) fn spread(
        &mut self,
        walk: &Walk<'_>,
        max_nodes: usize,
        meter: &mut Meter,
    ) -> Result<bool> {
        let is_done = self.flood(walk, max_nodes, false, meter)?;
        if is_done && !self.have_all_merged() {
            self.check_pockets(walk, meter)?;
        }
        Ok(is_done)
    }

    /// Spreads the floods until at most one is running, or returns false after `max_nodes`. With
    /// `crosses_clusters` they merge sooner, but an exhausted flood need not be a pocket.
    fn flood(
        &mut self,
        walk: &Walk<'_>,
        max_nodes: usize,
        crosses_clusters: bool,
        meter: &mut Meter,
    ) -> Result<bool> {
        let severed = Arc::clone(&self.severed);
        while self.running > 1 {
            if self.next >= max_nodes {
                return Ok(false);
            }
            let at = walk.at(self.reached[self.next]);
            let own = self.root(self.labels.get(at.node));
            if crosses_clusters
                && at.cluster.components.count > 0
                && !self.has_closed_nodes(at.node)
            {
                each_across_cluster(walk, &at, |to| self.reach(own, &to, || true));
            } else {
                each_move(walk, &severed, &at, |to, direction| {
                    let Lookup::Found(to) = to else { return };
                    self.reach(own, &to, || match direction {
                        Some(direction) => walk.is_two_way(at.node, direction, &to),
                        None => walk.best_link(to.place(), at.place()).is_some(),
                    });
                });
            }
            self.floods[own as usize].queued -= 1;
            self.running -= usize::from(self.floods[own as usize].queued == 0);
            (self.next, self.outside) = (self.next + 1, own);
            meter.spend(1)?;
        }
        if let Some(&queued) = self.reached.get(self.next) {
            self.outside = self.root(self.labels.get(queued));
        }
        for flood in 0..self.floods.len() {
            self.floods[flood].parent = self.root(flood as u32);
        }
        Ok(true)
    }

    /// Adds a node to the flood `own`, or merges in the flood that has the node, if the move there
    /// is two-way.
    #[inline]
    fn reach(&mut self, own: u32, to: &Cursor<'_>, leads_back: impl FnOnce() -> bool) {
        let label = self.labels.get(to.node);
        let other = if label < CLOSED { self.root(label) } else { label };
        if other == own || other == CLOSED || !leads_back() {
            return;
        }
        self.floods[own as usize].queued += if other == UNSEEN {
            self.labels.set(to, own);
            self.reached.push(to.node);
            1
        } else {
            let other = &mut self.floods[other as usize];
            self.running -= usize::from(other.queued > 0);
            other.parent = own;
            other.queued
        };
    }

    fn check_pockets(&mut self, walk: &Walk<'_>, meter: &mut Meter) -> Result<()> {
        let mut are_sealed = self.are_pockets_sealed;
        for &node in self.reached.iter().filter(|&&node| self.is_shut_in(node)) {
            each_neighbor(walk, &self.severed, &walk.at(node), |found| match found {
                Lookup::Found(other) => are_sealed &= self.is_shut_in(other.node),
                _ => are_sealed = false,
            });
            meter.spend(2)?;
        }
        self.are_pockets_sealed = are_sealed;
        Ok(())
    }

    fn root(&mut self, mut flood: u32) -> u32 {
        while self.floods[flood as usize].parent != flood {
            let grandparent = self.floods[self.floods[flood as usize].parent as usize].parent;
            self.floods[flood as usize].parent = grandparent;
            flood = grandparent;
        }
        flood
    }

    /// Whether a node is closed or in a pocket.
    fn is_shut_in(&self, node: Node) -> bool {
        match self.labels.get(node) {
            UNSEEN => false,
            CLOSED => true,
            flood => self.floods[flood as usize].parent != self.outside,
        }
    }

    /// Sets the goal. Returns whether a start outside the pockets could also be cut off from it.
    pub(super) fn set_goal(
        &mut self,
        walk: &Walk<'_>,
        targets: &[Node],
        missing: &[RegionKey],
    ) -> bool {
        self.leads_to_goal.clear();
        self.to_visit.clear();
        self.unloaded.clear();
        self.unloaded.extend(missing);
        for &node in targets.iter().filter(|&&node| self.labels.get(node) != CLOSED) {
            self.leads_to_goal.set(&walk.at(node), 0);
            self.to_visit.push_back(node);
        }
        !self.are_pockets_sealed || targets.iter().any(|&node| self.is_shut_in(node))
    }

    /// Whether a start that has a route to the goal would lose it. `is_exposed` is what `set_goal`
    /// gave.
    pub(super) fn would_lose_route(
        &mut self,
        walk: &Walk<'_>,
        start: &Cursor<'_>,
        targets: &[Node],
        is_exposed: bool,
        meter: &mut Meter,
    ) -> Result<bool> {
        if self.labels.get(start.node) == CLOSED {
            return Ok(true);
        }
        if walk.walker.needs_way_back && (is_exposed || walk.word(start).is_sealed()) {
            let trial = (&self.labels, &*self.severed);
            return self.round_trips.exist(walk, trial, start, targets, meter).map(|exist| !exist);
        }
        while self.leads_to_goal.get(start.node) == UNSEEN {
            // A walker that is caught in another obstacle may have to leave it through a pocket.
            if !is_exposed && !walk.word(start).is_sealed() {
                return Ok(self.is_shut_in(start.node));
            }
            let Some(node) = self.to_visit.pop_front() else {
                return meter.need(self.unloaded.iter().copied()).map(|()| true);
            };
            each_arrival(walk, &self.severed, &walk.at(node), |found| match found {
                Lookup::Found(from)
                    if self.labels.get(from.node) != CLOSED
                        && self.leads_to_goal.get(from.node) == UNSEEN =>
                {
                    self.leads_to_goal.set(&from, 0);
                    self.to_visit.push_back(from.node);
                }
                Lookup::Unloaded(key) if !self.unloaded.contains(&key) => self.unloaded.push(key),
                _ => {}
            });
            meter.spend(1)?;
        }
        Ok(false)
    }

    /// Whether [`would_lose_route`](Self::would_lose_route) has to be asked.
    pub(super) fn is_at_risk(&self, walk: &Walk<'_>, start: &Cursor<'_>, is_exposed: bool) -> bool {
        is_exposed || self.is_shut_in(start.node) || walk.word(start).is_sealed()
    }
}
