//! Chooses a cluster's gates among its *crossings*: the short steps that leave the cluster, or
//! enter or leave a door.
//!
//! Crossings side by side form an *entrance*, as in HPA*, if their ends are connected in both
//! directions on both sides. Any one of them can then stand for the rest, so an entrance gets one
//! or two gates. Where the ground along it varies in cost, or it is long, it gets more, as in a
//! greedy spanner: until the way round by a gate adds at most [`MAX_DETOUR_STEPS`] to each crossing.
//! So the gates join whatever the nodes join, at a bounded extra cost for each border. On a steep
//! slope nearly every crossing is an entrance of its own, and so a gate.
//!
//! The choice reads only the nodes beside the border, in order of coordinates. So the clusters on
//! both sides choose the same gates without seeing each other's tables.

use super::rules::{Cost, Rules};
use super::surface::{OpenWays, Surface};
use crate::base::disjoint_sets::DisjointSets;
use crate::base::space::{Direction, Place, SHORT_DIRECTIONS};
use crate::navigation::graph::{DoorId, Moves, Slot, Spot, StackIndex};

/// An entrance that spans this many columns may get two gates.
const WIDE_ENTRANCE: u32 = 7;
/// The most that going by a gate may add to a crossing, in steps that cost as much as that
/// crossing. This is the round trip from a cluster's corner to the middle of a side.
const MAX_DETOUR_STEPS: Cost = 16;

/// A short step between a node of the cluster (`here`) and a node in another cluster or zone.
#[derive(Clone, Copy)]
pub(super) struct Crossing {
    pub here: Spot,
    pub there: Spot,
    pub direction: Direction,
    /// Whether it can be taken from `here` to `there`, and whether back.
    pub leaves: bool,
    pub arrives: bool,
    /// The two ends are not in the same doors.
    pub at_door: bool,
    beyond: FarSide,
    here_place: Place,
    there_place: Place,
    /// The weights of `here` and of `there`.
    weights: [u16; 2],
}

/// Where a crossing leads. Only crossings that agree on this can share an entrance.
#[derive(Clone, Copy, PartialEq, Eq)]
struct FarSide {
    stack: StackIndex,
    /// -1 for the region below, 1 for the one above, and otherwise 0.
    layer: i8,
    zone: u32,
}

/// A crossing's sort key, which is the same from both sides of the border.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct CrossingKey {
    entrance: usize,
    /// Its two ends as `[z, x, y]`, the lesser first.
    ends: [[i32; 3]; 2],
    /// Its position in `Crossings::all`.
    index: usize,
}

/// Two crossings side by side in one entrance, by their positions in `Crossings::all`.
#[derive(Clone, Copy)]
struct Neighbors {
    pair: [usize; 2],
    /// The cost of stepping from one to the other on one side of the border, and back on the other.
    detour: Cost,
}

#[derive(Default)]
pub(super) struct Crossings {
    all: Vec<Crossing>,
    /// Where each slot's crossings start in `all`, and one more for the end.
    starts: Vec<u32>,
    entrances: DisjointSets,
    neighbors: Vec<Neighbors>,
    /// For each crossing, the cost of the cheapest way across by a gate.
    by_gate: Vec<Cost>,
    members: Vec<CrossingKey>,
    /// The first crossing of each entrance.
    leaders: Vec<usize>,
    chosen: Vec<usize>,
}

impl Crossings {
    /// Groups the crossings that have been listed, and chooses the gates among them.
    pub(super) fn choose(&mut self, surface: Surface<'_>, zones: &[u32]) {
        self.group(surface, zones);
        let mut members = std::mem::take(&mut self.members);
        members.clear();
        for (index, crossing) in self.all.iter().enumerate() {
            let [a, b] = [crossing.here_place, crossing.there_place]
                .map(|place| [place.z, place.x, place.y]);
            let entrance = self.entrances.find(index);
            members.push(CrossingKey { entrance, ends: [a.min(b), a.max(b)], index });
        }
        members.sort_unstable();
        self.leaders.clear();
        self.chosen.clear();
        for entrance in members.chunk_by(|a, b| a.entrance == b.entrance) {
            self.leaders.push(entrance[0].index);
            self.choose_in_entrance(entrance);
        }
        self.bound_detours(surface, &members);
        self.members = members;
    }

    /// The crossings that become gates.
    pub(super) fn chosen(&self) -> impl Iterator<Item = &Crossing> {
        self.chosen.iter().map(|&index| &self.all[index])
    }

    /// The first crossing of every entrance.
    pub(super) fn each_entrance(&self) -> impl Iterator<Item = &Crossing> {
        self.leaders.iter().map(|&index| &self.all[index])
    }

    /// Short routes hug obstacles, so a wide entrance gets a gate at each end that an obstacle
    /// bounds. One that is open from corner to corner needs only its middle.
    fn choose_in_entrance(&mut self, entrance: &[CrossingKey]) {
        let (first, last) = (entrance[0].ends[0], entrance[entrance.len() - 1].ends[0]);
        let axis = usize::from(first[0].abs_diff(last[0]) < first[1].abs_diff(last[1]));
        let (wall_before, wall_after) = (first[axis] & 15 != 0, last[axis] & 15 != 15);
        // Picks the crossing on the cheapest terrain, breaking ties by distance from a wanted
        // index. That index is doubled, since it may lie between two crossings.
        let cheapest = |part: &[CrossingKey], twice_wanted: usize| {
            let weight = |at: usize| self.all[part[at].index].weight();
            let best =
                (0..part.len()).min_by_key(|&at| (weight(at), (2 * at).abs_diff(twice_wanted)));
            best.map(|at| part[at].index)
        };
        if span(entrance) < WIDE_ENTRANCE || !(wall_before || wall_after) {
            self.chosen.extend(cheapest(entrance, entrance.len() - 1));
            return;
        }
        let (low, high) = entrance.split_at(entrance.len() / 2);
        let low = cheapest(low, if wall_before { 0 } else { low.len() });
        let high = cheapest(high, if wall_after { 2 * high.len() } else { high.len() - 1 });
        self.chosen.extend(low.into_iter().chain(high));
    }

    /// Adds gates until no detour exceeds `MAX_DETOUR_STEPS`. Each round gives an entrance one more
    /// gate, at the crossing that is furthest over the limit.
    fn bound_detours(&mut self, surface: Surface<'_>, members: &[CrossingKey]) {
        let Self { all, neighbors, by_gate, chosen, .. } = self;
        let own_cost = |index: usize| {
            let Crossing { direction, weights, .. } = all[index];
            surface.rules.step(direction, weights, 0)
        };
        by_gate.clear();
        by_gate.resize(all.len(), Cost::MAX);
        let mut known = 0;
        while known < chosen.len() {
            chosen[known..].iter().for_each(|&gate| by_gate[gate] = own_cost(gate));
            known = chosen.len();
            let mut relax = |&Neighbors { pair: [a, b], detour }: &Neighbors| {
                let (cheaper, dearer) = if by_gate[a] < by_gate[b] { (a, b) } else { (b, a) };
                let (old, new) = (by_gate[dearer], by_gate[cheaper].saturating_add(detour));
                by_gate[dearer] = old.min(new);
                new < old
            };
            let mut has_improved = true;
            while std::mem::take(&mut has_improved) {
                neighbors
                    .iter()
                    .chain(neighbors.iter().rev())
                    .for_each(|it| has_improved |= relax(it));
            }
            for entrance in members.chunk_by(|a, b| a.entrance == b.entrance) {
                let excess = |index: usize| {
                    by_gate[index].saturating_sub((1 + MAX_DETOUR_STEPS) * own_cost(index))
                };
                let worst = entrance.iter().map(|member| member.index).max_by_key(|&at| excess(at));
                chosen.extend(worst.filter(|&index| excess(index) > 0));
            }
        }
    }

    /// Lists a stack's crossings. `zones` has each slot's zone, as [`Surface::zone`] numbers them
    /// with `known`.
    pub(super) fn list(
        &mut self,
        surface: Surface<'_>,
        stack: StackIndex,
        slots: &[Slot],
        zones: &[u32],
        known: &mut Vec<Vec<DoorId>>,
    ) {
        let graph = surface.graph;
        let (lattice, floors) = (graph.grid.lattice, graph.grid.region_floors(graph.key.y));
        let one_zone =
            zones.iter().all(|&zone| zone == 0) && !slots.iter().any(|slot| slot.is_ghost());
        self.all.clear();
        self.starts.clear();
        for (at, &slot) in (0..).zip(slots) {
            self.starts.push(self.all.len() as u32);
            let on_border = [slot.cell & 15, slot.cell >> 4].iter().any(|v| matches!(v, 0 | 15));
            if !slot.is_own() || one_zone && !on_border {
                continue;
            }
            let (here, zone) = (Spot { stack, slot: at }, zones[usize::from(at)]);
            for direction in Direction::each(lattice.all_exits() & SHORT_DIRECTIONS) {
                let step = Moves::of(lattice).get(slot.cell, direction);
                let far = stack.moved(step.stack);
                let nodes = graph.stacks.get(far).filter(|_| far != stack || !one_zone);
                let Some(nodes) = nodes else { continue };
                for there in nodes.column(step.cell).map(|slot| Spot { stack: far, slot }) {
                    let OpenWays { forth: leaves, back: arrives } =
                        surface.ways_between(here, direction, there);
                    let end = graph.slot(there);
                    if !(leaves || arrives) || !surface.allows(end) {
                        continue;
                    }
                    let layer =
                        i8::from(end.floor >= floors.end) - i8::from(end.floor < floors.start);
                    let beyond = FarSide { stack: far, layer, zone: surface.zone(there, known) };
                    if beyond != (FarSide { stack, layer: 0, zone }) {
                        self.all.push(Crossing {
                            here,
                            there,
                            direction,
                            leaves,
                            arrives,
                            at_door: beyond.zone != zone,
                            beyond,
                            here_place: graph.place(here),
                            there_place: graph.place(there),
                            weights: [here, there].map(|spot| surface.weight(spot)),
                        });
                    }
                }
            }
        }
        self.starts.push(self.all.len() as u32);
    }

    /// Merges crossings that lie side by side into entrances, and lists those pairs.
    fn group(&mut self, surface: Surface<'_>, zones: &[u32]) {
        let (graph, lattice) = (surface.graph, surface.graph.grid.lattice);
        let are_joined = |a: &Crossing, b: &Crossing| {
            let direction = lattice.direction(a.there_place.column(), b.there_place.column());
            a.there == b.there
                || direction.is_some_and(|short| {
                    !short.is_long()
                        && surface.ways_between(a.there, short, b.there) == OpenWays::BOTH
                })
        };
        self.entrances.reset(self.all.len());
        self.neighbors.clear();
        for (index, a) in self.all.iter().enumerate() {
            let steps = Direction::each(graph.slot(a.here).exits() & SHORT_DIRECTIONS);
            let beside = steps.map(|d| (graph.follow(a.here, d), Some(d)));
            for (near, direction) in beside.chain([(a.here, None)]) {
                let slot = usize::from(near.slot);
                if near.stack != a.here.stack || zones[slot] != zones[usize::from(a.here.slot)] {
                    continue;
                }
                for other in index.max(self.starts[slot] as usize)..self.starts[slot + 1] as usize {
                    let b = &self.all[other];
                    if other != index
                        && (a.beyond, a.leaves, a.arrives) == (b.beyond, b.leaves, b.arrives)
                        && direction
                            .is_none_or(|d| surface.ways_between(a.here, d, near) == OpenWays::BOTH)
                        && are_joined(a, b)
                    {
                        self.entrances.union(index, other);
                        let detour = a.detour_by(b, surface.rules);
                        self.neighbors.push(Neighbors { pair: [index, other], detour });
                    }
                }
            }
        }
    }
}

impl Crossing {
    fn weight(&self) -> u32 {
        u32::from(self.weights[0]) + u32::from(self.weights[1])
    }

    /// [`Neighbors::detour`], with each step taken in its dearer direction.
    fn detour_by(&self, other: &Self, rules: &Rules) -> Cost {
        let places = [[self.here_place, other.here_place], [self.there_place, other.there_place]];
        let step = |side: usize| {
            let [from, to] = places[side];
            let weights = [self.weights[side], other.weights[side]];
            let cost = |rise| rules.step(self.direction, weights, rise);
            if from == to { 0 } else { cost(to.y - from.y).max(cost(from.y - to.y)) }
        };
        step(0) + step(1)
    }
}

/// The columns from the first of some crossings to the last.
fn span(members: &[CrossingKey]) -> u32 {
    let (first, last) = (members[0].ends[0], members[members.len() - 1].ends[0]);
    first[0].abs_diff(last[0]).max(first[1].abs_diff(last[1])) + 1
}
