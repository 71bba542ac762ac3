//! Finds a tile's hops: its drops, one-way steps and links, and where those of any tile land on it.
//!
//! A ledge has a drop at every cell, so drops are thinned. A drop is left out if a kept one has the
//! same direction, and starts and ends within a step of it. The detour is at most two steps.

use std::collections::BTreeMap;
use std::sync::Arc;

use super::classes::Classes;
use super::ground::{Ground, GroundNode};
use super::patch::{Patch, State, direction_of};
use crate::base::space::hash::{FastMap, FastSet};
use crate::base::space::{Direction, Place, RegionKey, Volume};
use crate::navigation::graph::DoorCell;
use crate::navigation::polygons::tile::{HopKind, NONE};
use crate::navigation::tables::{Lookup, Rules, Tier};

pub(super) struct FoundHop {
    /// The patch node at which the hop starts.
    pub from: u32,
    pub to: Place,
    pub kind: HopKind,
    pub multiplier: f32,
    pub entered: Vec<Arc<DoorCell>>,
}

pub(super) struct Hops {
    pub hops: Vec<FoundHop>,
    /// Nodes of the patch, each with whether a hop of another tile may end on it.
    pub landings: BTreeMap<u32, bool>,
    /// The bounding box of the nodes that were read.
    pub source: Volume,
    /// No block, door, obstacle or paint affects the hops.
    pub is_bare: bool,
}

/// The totals of a hop's steps so far.
#[derive(Clone, Default)]
struct Way {
    steps: f32,
    /// In cells.
    cost: f32,
    entered: Vec<Arc<DoorCell>>,
}

struct Finder<'a> {
    ground: &'a Ground<'a>,
    patch: &'a Patch,
    classes: &'a Classes,
    /// For each node, the representative of its connected component within its door zone. It is
    /// filled on demand.
    pieces: Vec<u32>,
    /// Where each hop that enters no door lands, by its start and direction.
    kept: FastMap<(u32, Direction), u32>,
    /// The components that already have a hop into each unloaded region. One hop is enough for a
    /// search to report the region as missing.
    asking: FastSet<(u32, RegionKey)>,
    found: Hops,
}

/// `window` is the bounding box of the patch's columns.
pub(super) fn find(ground: &Ground<'_>, patch: &Patch, classes: &Classes, window: Volume) -> Hops {
    let found = Hops { hops: Vec::new(), landings: BTreeMap::new(), source: window, is_bare: true };
    let pieces = vec![NONE; patch.nodes.len()];
    let (kept, asking) = Default::default();
    let mut finder = Finder { ground, patch, classes, pieces, kept, asking, found };
    let mut from_outside = Vec::new();
    for (index, node) in (0..).zip(&patch.nodes).filter(|(_, node)| node.exits != node.joined) {
        match (node.state, patch.holds(patch.stance(index))) {
            (State::Open, true) => finder.add_steps(index),
            (State::Open | State::Passing, false) => from_outside.push(index),
            _ => {}
        }
    }
    finder.add_landings(from_outside);
    finder.add_links(window);
    finder.found
}

impl Finder<'_> {
    fn is_own(&self, node: u32) -> bool {
        self.patch.node(node).state == State::Open && self.patch.holds(self.patch.stance(node))
    }

    /// The sides on which a node can be left but is not joined.
    fn loose_sides(&self, node: u32) -> impl Iterator<Item = usize> + use<> {
        let loose = self.patch.node(node).exits & !self.patch.node(node).joined;
        (0..self.patch.sides).filter(move |side| loose >> side & 1 == 1)
    }

    /// Adds a hop for each step of a node that is not a join. It follows the step over any ledge to
    /// where a body can stand.
    fn add_steps(&mut self, from: u32) {
        let Some(start) = self.ground.locate(self.patch.node(from).place).found() else { return };
        let first_steps =
            self.loose_sides(from).map(|side| (start, direction_of(side), Way::default()));
        let (mut to_follow, mut passed) = (Vec::from_iter(first_steps), Vec::new());
        while let Some((at, direction, mut way)) = to_follow.pop() {
            let to = at.end_of(direction);
            self.found.source = self.found.source.union(to.into());
            self.enter(at.place, to, &mut way.entered);
            let next = self.ground.locate(to);
            if let Lookup::Found(next) = next {
                way.cost += self.multiplier(at).midpoint(self.multiplier(next));
                way.steps += 1.0;
            }
            match next {
                Lookup::Found(end) if !end.slot.is_passing() => {
                    self.add_step(from, direction, end, way)
                }
                Lookup::Found(next) if !passed.contains(&to) => {
                    passed.push(to);
                    self.found.is_bare &= next.flags.blocked() == 0;
                    let exits = Direction::each(next.open_exits());
                    to_follow.extend(exits.map(|exit| (next, exit, way.clone())));
                }
                Lookup::Unloaded(region) => {
                    let key = (self.piece(from), region);
                    if !way.entered.is_empty() || self.asking.insert(key) {
                        let (kind, entered) = (HopKind::Step, way.entered);
                        self.found.hops.push(FoundHop { from, to, kind, multiplier: 1.0, entered });
                    }
                }
                _ => {}
            }
        }
    }

    fn multiplier(&mut self, node: GroundNode<'_>) -> f32 {
        let world = self.ground.world;
        let has_paint = self.ground.tier == Tier::Live && world.fixtures.has_paint_near(node.place);
        let paint = if has_paint { world.fixtures.paint_at(node.place) } else { 1.0 };
        self.found.is_bare &= paint == 1.0;
        Rules::multiplier(world.rules.weight(node.slot.kind)) * paint as f32
    }

    fn add_step(&mut self, from: u32, direction: Direction, end: GroundNode<'_>, way: Way) {
        let (start, landing) = (self.patch.node(from).place, self.patch.find(end.place));
        let (multiplier, entered) = (way.cost / way.steps, way.entered);
        if let Some(landing) = landing.filter(|_| entered.is_empty()) {
            if self.has_stand_in(from, direction, landing) {
                return;
            }
            self.kept.insert((from, direction), landing);
        }
        if let Some(landing) = landing.filter(|&node| self.is_own(node)) {
            self.found.landings.entry(landing).or_default();
        }
        let world = self.ground.world;
        // Beyond the foot of a ledge the ground may rise again.
        let is_drop = start.y - end.place.y > world.layout.fits[world.rules.body].climb
            || world.rules.grid.lattice.neighbor(start.column(), direction) != end.place.column();
        let kind = if is_drop { HopKind::Drop } else { HopKind::Step };
        self.found.hops.push(FoundHop { from, to: end.place, kind, multiplier, entered });
    }

    fn has_stand_in(&self, from: u32, direction: Direction, landing: u32) -> bool {
        let patch = self.patch;
        let alike = |node: u32| {
            let class = patch.node(node).class;
            patch.neighbors(node).filter(move |&other| patch.node(other).class == class)
        };
        let mut ends = alike(from).filter_map(|beside| self.kept.get(&(beside, direction)));
        ends.any(|&end| end == landing || alike(landing).any(|beside| beside == end))
    }

    /// Adds the barriers that a move enters.
    fn enter(&mut self, from: Place, to: Place, entered: &mut Vec<Arc<DoorCell>>) {
        let world = self.ground.world;
        if self.ground.tier == Tier::Live && !world.fixtures.is_empty() {
            entered.extend(world.fixtures.barriers_entered(world.rules.body, from, to).cloned());
            self.found.is_bare &= entered.is_empty();
        }
    }

    /// Adds a landing for every step that enters from another tile, since that tile may keep any of
    /// them as a hop.
    fn add_landings(&mut self, mut to_follow: Vec<u32>) {
        let mut passed = FastSet::from_iter(to_follow.iter().copied());
        while let Some(node) = to_follow.pop() {
            let ends = self.loose_sides(node).map(|side| self.patch.node(node).steps[side]);
            for end in ends.filter(|&end| end != NONE) {
                if self.is_own(end) {
                    self.found.landings.insert(end, true);
                } else if self.patch.node(end).state == State::Passing && passed.insert(end) {
                    to_follow.push(end);
                }
            }
        }
    }

    fn add_links(&mut self, window: Volume) {
        let (ground, world) = (self.ground, self.ground.world);
        let added = world.fixtures.links_in(window).map(|&end| (end, false));
        let links = added.chain(ground.baked_links(window));
        for (end, is_obstructed) in
            links.filter(|it| it.0.link.layers().intersects(world.rules.layers))
        {
            let Some(node) = self.patch.find(end.here).filter(|&node| self.is_own(node)) else {
                continue;
            };
            self.found.landings.extend(end.arrives().then_some((node, true)));
            let is_closed = is_obstructed
                || ground.tier == Tier::Live && world.fixtures.opposes_link(world.rules.body, &end);
            self.found.is_bare &= !is_closed;
            if end.leaves() && !is_closed {
                let (kind, mut entered) =
                    (HopKind::Link(end.id, end.link.cost() as f32), Vec::new());
                if ground.tier == Tier::Live {
                    entered
                        .extend(world.fixtures.barriers_on_link(world.rules.body, &end).cloned());
                    self.found.is_bare &= entered.is_empty();
                }
                let (from, to) = (node, end.there);
                self.found.hops.push(FoundHop { from, to, kind, multiplier: 1.0, entered });
            }
        }
    }

    fn piece(&mut self, node: u32) -> u32 {
        let (patch, mut to_visit) = (self.patch, Vec::new());
        to_visit.extend((self.pieces[node as usize] == NONE).then_some(node));
        while let Some(at) = to_visit.pop() {
            for other in patch.neighbors(at).chain([at]) {
                let is_in_zone =
                    || self.classes.same_doors(patch.node(other).class, patch.node(node).class);
                if self.pieces[other as usize] == NONE && is_in_zone() {
                    self.pieces[other as usize] = node;
                    to_visit.push(other);
                }
            }
        }
        self.pieces[node as usize]
    }
}
