//! Lists the steps between clusters, and into and out of doors, and chooses gates among them.
//!
//! Crossings form a *run* when their ends are joined both ways on both sides, so one of a run can
//! stand for the rest. On a steep slope nearly every crossing is a run of its own; runs whose ends
//! are joined at least one way form a *family*, and a large family gets only a few gates.
//!
//! The choice reads only the nodes beside the border and is ordered by coordinates, so the two
//! sides agree without seeing each other's tables.

use std::cmp::Reverse;

use super::digraph::Sets;
use super::surface::Surface;
use crate::base::space::{Direction, Place, SHORT_DIRECTIONS};
use crate::navigation::graph::{DoorId, Moves, Slot, Spot, StackIndex};

/// Crossings that span this many columns or more get two gates.
const WIDE: u32 = 7;
/// A family of more runs than this is thinned.
const MAX_RUNS: usize = 2;

/// A short step, one way or both, between a cluster's node and a node outside its zone.
#[derive(Clone, Copy)]
pub(super) struct Crossing {
    pub here: Spot,
    pub there: Spot,
    pub direction: Direction,
    pub leaves: bool,
    pub arrives: bool,
    /// The two ends are not in the same doors.
    pub guarded: bool,
    /// The far end's stack, layer of regions and doors.
    beyond: (StackIndex, i8, u32),
    pub places: [Place; 2],
}

/// A crossing's place in the order that both sides share.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Member {
    family: usize,
    /// Its two ends as `[z, x, y]`, the lesser first.
    ends: [[i32; 3]; 2],
    run: usize,
    index: usize,
}

#[derive(Default)]
pub(super) struct Crossings {
    all: Vec<Crossing>,
    /// Where each slot's crossings start in `all`, and one more for the end.
    starts: Vec<u32>,
    runs: Sets,
    families: Sets,
    /// Each run's length, at the run's number.
    lengths: Vec<u32>,
    members: Vec<Member>,
    leaders: Vec<usize>,
    chosen: Vec<usize>,
    /// Some run got no gate, so routes over the gates may miss a way that exists.
    pub thinned: bool,
}

impl Crossings {
    /// `zones` has each slot's, as [`Surface::zone`] numbers them with `known`.
    pub(super) fn choose(
        &mut self,
        surface: Surface<'_>,
        stack: StackIndex,
        slots: &[Slot],
        zones: &[u32],
        known: &mut Vec<Vec<DoorId>>,
    ) {
        self.collect(surface, stack, slots, zones, known);
        self.group(surface, zones);
        let mut members = std::mem::take(&mut self.members);
        members.clear();
        self.lengths.clear();
        self.lengths.resize(self.all.len(), 0);
        for (index, crossing) in self.all.iter().enumerate() {
            let [a, b] = crossing.places.map(|place| [place.z, place.x, place.y]);
            let (family, run) = (self.families.find(index), self.runs.find(index));
            members.push(Member { family, ends: [a.min(b), a.max(b)], run, index });
            self.lengths[run] += 1;
        }
        members.sort_unstable_by_key(|member| (member.run, member.ends));
        self.leaders.clear();
        self.leaders.extend(members.chunk_by(|a, b| a.run == b.run).map(|run| run[0].index));
        members.sort_unstable();
        self.chosen.clear();
        self.thinned = false;
        for family in members.chunk_by_mut(|a, b| a.family == b.family) {
            if family.iter().filter(|member| member.run == member.index).count() > MAX_RUNS {
                self.thinned = true;
                self.choose_in_family(surface, family);
            } else {
                family.sort_unstable_by_key(|member| (member.run, member.ends));
                family
                    .chunk_by(|a, b| a.run == b.run)
                    .for_each(|run| self.choose_in_run(surface, run));
            }
        }
        self.members = members;
    }

    /// The crossings that become gates.
    pub(super) fn chosen(&self) -> impl Iterator<Item = &Crossing> {
        self.chosen.iter().map(|&index| &self.all[index])
    }

    /// The first crossing of every run.
    pub(super) fn each_run(&self) -> impl Iterator<Item = &Crossing> {
        self.leaders.iter().map(|&index| &self.all[index])
    }

    /// Cheap routes hug what is in their way, so a wide run has gates where an obstacle ends it.
    /// One that is open from corner to corner needs only its middle.
    fn choose_in_run(&mut self, surface: Surface<'_>, run: &[Member]) {
        let (first, last) = (run[0].ends[0], run[run.len() - 1].ends[0]);
        let axis = usize::from(first[0].abs_diff(last[0]) < first[1].abs_diff(last[1]));
        let bounded = [first[axis] & 15 != 0, last[axis] & 15 != 15];
        let weight = |member: &Member| self.all[member.index].weight(surface);
        let cheapest = |part: &[Member], twice_wanted: usize| {
            let ranked = part
                .iter()
                .enumerate()
                .map(|(at, m)| (weight(m), (2 * at).abs_diff(twice_wanted), at, m.index));
            ranked.min().map(|best| best.3)
        };
        if span(run) < WIDE || bounded == [false; 2] {
            self.chosen.extend(cheapest(run, run.len() - 1));
            return;
        }
        let (low, high) = run.split_at(run.len() / 2);
        let low = cheapest(low, if bounded[0] { 0 } else { low.len() });
        let high = cheapest(high, if bounded[1] { 2 * high.len() } else { high.len() - 1 });
        self.chosen.extend(low.into_iter().chain(high));
    }

    /// Keeps a way out and a way in for each 8 columns: two-way if it can be, and on the gentlest ground.
    fn choose_in_family(&mut self, surface: Surface<'_>, family: &[Member]) {
        for part in family.chunks(family.len().div_ceil(span(family).div_ceil(8) as usize)) {
            let best = |goes: fn(&Crossing) -> bool| {
                let rank = |(at, member): (usize, &Member)| {
                    let crossing = &self.all[member.index];
                    let (one_way, off_center) =
                        (crossing.leaves != crossing.arrives, (2 * at + 1).abs_diff(part.len()));
                    let exits = |spot: Spot| {
                        (surface.graph.slot(spot).exits() & SHORT_DIRECTIONS).count_ones()
                    };
                    let breadth =
                        (self.lengths[member.run], exits(crossing.here) + exits(crossing.there));
                    let rank =
                        (one_way, Reverse(breadth), crossing.weight(surface), off_center, at);
                    goes(crossing).then_some((rank, member.index))
                };
                part.iter().enumerate().filter_map(rank).min().map(|best| best.1)
            };
            let (out, back) = (best(|crossing| crossing.leaves), best(|crossing| crossing.arrives));
            self.chosen.extend(out.into_iter().chain(back.filter(|_| back != out)));
        }
    }

    fn collect(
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
                let Some(nodes) =
                    graph.stacks[far.get()].as_ref().filter(|_| far != stack || !one_zone)
                else {
                    continue;
                };
                for there in nodes.column(step.cell).map(|slot| Spot { stack: far, slot }) {
                    let [leaves, arrives] = surface.ways_between(here, direction, there);
                    let end = graph.slot(there);
                    if !(leaves || arrives) || !surface.allows(end) {
                        continue;
                    }
                    let layer =
                        i8::from(end.floor >= floors.end) - i8::from(end.floor < floors.start);
                    let beyond = (far, layer, surface.zone(there, known));
                    if beyond != (stack, 0, zone) {
                        let (guarded, places) =
                            (beyond.2 != zone, [graph.place(here), graph.place(there)]);
                        self.all.push(Crossing {
                            here,
                            there,
                            direction,
                            leaves,
                            arrives,
                            guarded,
                            beyond,
                            places,
                        });
                    }
                }
            }
        }
        self.starts.push(self.all.len() as u32);
    }

    /// Joins neighbouring crossings into runs and families. Those at a door form no family, so
    /// that every way through a door has a gate.
    fn group(&mut self, surface: Surface<'_>, zones: &[u32]) {
        let (graph, lattice) = (surface.graph, surface.graph.grid.lattice);
        let far_ways = |a: &Crossing, b: &Crossing| {
            let direction = || {
                lattice
                    .direction(a.places[1].column(), b.places[1].column())
                    .filter(|d| !d.is_long())
            };
            match a.there == b.there {
                true => [true; 2],
                false => direction().map_or([false; 2], |direction| {
                    surface.ways_between(a.there, direction, b.there)
                }),
            }
        };
        self.runs.reset(self.all.len());
        self.families.reset(self.all.len());
        for (index, a) in self.all.iter().enumerate() {
            let steps = Direction::each(graph.slot(a.here).exits() & SHORT_DIRECTIONS);
            for (near, direction) in
                steps.map(|d| (graph.follow(a.here, d), Some(d))).chain([(a.here, None)])
            {
                let slot = usize::from(near.slot);
                if near.stack != a.here.stack || zones[slot] != zones[usize::from(a.here.slot)] {
                    continue;
                }
                for other in self.starts[slot] as usize..self.starts[slot + 1] as usize {
                    let b = &self.all[other];
                    if a.beyond != b.beyond || self.runs.find(index) == self.runs.find(other) {
                        continue;
                    }
                    let ways = [
                        direction.map_or([true; 2], |d| surface.ways_between(a.here, d, near)),
                        far_ways(a, b),
                    ];
                    let same_run =
                        ways == [[true; 2]; 2] && (a.leaves, a.arrives) == (b.leaves, b.arrives);
                    if same_run {
                        self.runs.join(index, other);
                    }
                    if same_run || !a.guarded && !ways.contains(&[false; 2]) {
                        self.families.join(index, other);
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
fn span(members: &[Member]) -> u32 {
    let (first, last) = (members[0].ends[0], members[members.len() - 1].ends[0]);
    first[0].abs_diff(last[0]).max(first[1].abs_diff(last[1])) + 1
}
