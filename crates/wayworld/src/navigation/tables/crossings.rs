//! Chooses a cluster's gates among its *crossings*: the short steps that leave the cluster, or
//! enter or leave a door.
//!
//! Crossings side by side form an *entrance*, as in HPA*, if their ends are connected in both
//! directions on both sides. Any one of them can then stand for the rest, so an entrance gets one
//! or two gates. On a steep slope nearly every crossing is an entrance of its own. So entrances
//! whose ends are connected in at least one direction form a *family*, and a large family is
//! *thinned* to a few gates.
//!
//! The choice reads only the nodes beside the border, in order of coordinates. So the clusters on
//! both sides choose the same gates without seeing each other's tables.

use std::cmp::Reverse;

use super::digraph::DisjointSets;
use super::surface::{OpenWays, Surface};
use crate::base::space::{Direction, Place, SHORT_DIRECTIONS};
use crate::navigation::graph::{DoorId, Moves, Slot, Spot, StackIndex};

/// An entrance that spans this many columns may get two gates.
const WIDE_ENTRANCE: u32 = 7;
/// A family of more entrances than this is thinned.
const MAX_ENTRANCES: usize = 2;
/// A thinned family with no more two-way entrances than this keeps a gate in each.
const MAX_TERRACES: usize = 4;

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
    family: usize,
    /// Its two ends as `[z, x, y]`, the lesser first.
    ends: [[i32; 3]; 2],
    entrance: usize,
    /// Its position in `Crossings::all`.
    index: usize,
}

#[derive(Default)]
pub(super) struct Crossings {
    all: Vec<Crossing>,
    /// Where each slot's crossings start in `all`, and one more for the end.
    starts: Vec<u32>,
    entrances: DisjointSets,
    families: DisjointSets,
    /// The number of crossings in each entrance.
    lengths: Vec<u32>,
    members: Vec<CrossingKey>,
    /// The first crossing of each entrance.
    leaders: Vec<usize>,
    chosen: Vec<usize>,
    /// Some entrance got no gate, so a search over the gates may miss a route that exists.
    pub thinned: bool,
}

impl Crossings {
    /// Groups the crossings that have been listed, and chooses the gates among them.
    pub(super) fn choose(&mut self, surface: Surface<'_>, zones: &[u32]) {
        self.group(surface, zones);
        let mut members = std::mem::take(&mut self.members);
        members.clear();
        self.lengths.clear();
        self.lengths.resize(self.all.len(), 0);
        for (index, crossing) in self.all.iter().enumerate() {
            let [a, b] = [crossing.here_place, crossing.there_place]
                .map(|place| [place.z, place.x, place.y]);
            let (family, entrance) = (self.families.find(index), self.entrances.find(index));
            members.push(CrossingKey { family, ends: [a.min(b), a.max(b)], entrance, index });
            self.lengths[entrance] += 1;
        }
        members.sort_unstable_by_key(|member| (member.entrance, member.ends));
        self.leaders.clear();
        let entrances = members.chunk_by(|a, b| a.entrance == b.entrance);
        self.leaders.extend(entrances.map(|entrance| entrance[0].index));
        members.sort_unstable();
        self.chosen.clear();
        self.thinned = false;
        for family in members.chunk_by_mut(|a, b| a.family == b.family) {
            let entrances = family.iter().filter(|member| member.entrance == member.index).count();
            if entrances > MAX_ENTRANCES {
                self.thinned = true;
                let first = self.chosen.len();
                self.choose_in_family(surface, family);
                self.choose_on_terraces(family, first);
            } else {
                family.sort_unstable_by_key(|member| (member.entrance, member.ends));
                family
                    .chunk_by(|a, b| a.entrance == b.entrance)
                    .for_each(|entrance| self.choose_in_entrance(surface, entrance));
            }
        }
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
    fn choose_in_entrance(&mut self, surface: Surface<'_>, entrance: &[CrossingKey]) {
        let (first, last) = (entrance[0].ends[0], entrance[entrance.len() - 1].ends[0]);
        let axis = usize::from(first[0].abs_diff(last[0]) < first[1].abs_diff(last[1]));
        let (wall_before, wall_after) = (first[axis] & 15 != 0, last[axis] & 15 != 15);
        // The crossing on the cheapest terrain, and of those the nearest to a position. That is
        // given doubled, since it may lie between two crossings.
        let cheapest = |part: &[CrossingKey], twice_wanted: usize| {
            let weight = |at: usize| self.all[part[at].index].weight(surface);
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

    /// Keeps a gate out and a gate in for every 8 columns. It prefers two-way steps, and then the
    /// widest entrance.
    fn choose_in_family(&mut self, surface: Surface<'_>, family: &[CrossingKey]) {
        let exits = |spot: Spot| (surface.graph.slot(spot).exits() & SHORT_DIRECTIONS).count_ones();
        for part in family.chunks(family.len().div_ceil(span(family).div_ceil(8) as usize)) {
            let rank = |&at: &usize| {
                let crossing @ &Crossing { here, there, leaves, arrives, .. } =
                    &self.all[part[at].index];
                let breadth = (self.lengths[part[at].entrance], exits(here) + exits(there));
                let off_center = (2 * at + 1).abs_diff(part.len());
                (leaves != arrives, Reverse(breadth), crossing.weight(surface), off_center)
            };
            let best = |goes: fn(&Crossing) -> bool| {
                let candidates = (0..part.len()).filter(|&at| goes(&self.all[part[at].index]));
                candidates.min_by_key(rank).map(|at| part[at].index)
            };
            let (out, back) = (best(|crossing| crossing.leaves), best(|crossing| crossing.arrives));
            self.chosen.extend(out.into_iter().chain(back.filter(|_| back != out)));
        }
    }

    /// Drops join the ground above and below a cliff into one family, though a walker can't get up
    /// from one to the other. The family's gates are those of `chosen` from `first` on.
    fn choose_on_terraces(&mut self, family: &mut [CrossingKey], first: usize) {
        family.sort_unstable_by_key(|member| (member.entrance, member.ends));
        let is_two_way = |entrance: &&[CrossingKey]| {
            self.all[entrance[0].index].leaves && self.all[entrance[0].index].arrives
        };
        let terraces = family.chunk_by(|a, b| a.entrance == b.entrance).filter(is_two_way);
        if terraces.clone().count() > MAX_TERRACES {
            return;
        }
        for entrance in terraces {
            if !entrance.iter().any(|member| self.chosen[first..].contains(&member.index)) {
                self.chosen.push(entrance[entrance.len() / 2].index);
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
                        });
                    }
                }
            }
        }
        self.starts.push(self.all.len() as u32);
    }

    /// Merges neighbouring crossings into entrances and families. Those at a door form no larger
    /// family, so every path through a door has a gate.
    fn group(&mut self, surface: Surface<'_>, zones: &[u32]) {
        let (graph, lattice) = (surface.graph, surface.graph.grid.lattice);
        let far_ways = |a: &Crossing, b: &Crossing| {
            if a.there == b.there {
                return OpenWays::BOTH;
            }
            match lattice.direction(a.there_place.column(), b.there_place.column()) {
                Some(short) if !short.is_long() => surface.ways_between(a.there, short, b.there),
                _ => OpenWays::NEITHER,
            }
        };
        let Self { entrances, families, .. } = self;
        entrances.reset(self.all.len());
        families.reset(self.all.len());
        for (index, a) in self.all.iter().enumerate() {
            let steps = Direction::each(graph.slot(a.here).exits() & SHORT_DIRECTIONS);
            let neighbors = steps.map(|d| (graph.follow(a.here, d), Some(d)));
            for (near, direction) in neighbors.chain([(a.here, None)]) {
                let slot = usize::from(near.slot);
                if near.stack != a.here.stack || zones[slot] != zones[usize::from(a.here.slot)] {
                    continue;
                }
                for other in self.starts[slot] as usize..self.starts[slot + 1] as usize {
                    let b = &self.all[other];
                    if a.beyond != b.beyond || entrances.find(index) == entrances.find(other) {
                        continue;
                    }
                    let near_ways = direction.map(|d| surface.ways_between(a.here, d, near));
                    let ways = [near_ways.unwrap_or(OpenWays::BOTH), far_ways(a, b)];
                    let same_entrance = ways == [OpenWays::BOTH; 2]
                        && (a.leaves, a.arrives) == (b.leaves, b.arrives);
                    if same_entrance {
                        entrances.union(index, other);
                    }
                    if same_entrance || !a.at_door && !ways.contains(&OpenWays::NEITHER) {
                        families.union(index, other);
                    }
                }
            }
        }
    }
}

impl Crossing {
    fn weight(&self, surface: Surface<'_>) -> u32 {
        u32::from(surface.weight(self.here)) + u32::from(surface.weight(self.there))
    }
}

/// The columns from the first of some crossings to the last.
fn span(members: &[CrossingKey]) -> u32 {
    let (first, last) = (members[0].ends[0], members[members.len() - 1].ends[0]);
    first[0].abs_diff(last[0]).max(first[1].abs_diff(last[1])) + 1
}
