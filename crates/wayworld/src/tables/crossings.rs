//! Chooses where routes cross between clusters, and into and out of doors.
//!
//! Crossings form a run when their ends are joined both ways on both sides, so any one of a run
//! can stand for the rest and no route is lost. The choice reads only the nodes beside the border
//! and is ordered by coordinates, so the two sides agree without seeing each other's tables.

use super::digraph::Sets;
use super::surface::Surface;
use crate::graph::{DoorId, Moves, Slot, Spot, StackIndex};
use crate::space::{Direction, Place, SHORT_DIRECTIONS};

/// A run whose ends are at least this many columns apart gets two gates.
const LONG_RUN: u32 = 9;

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
    places: [Place; 2],
}

impl Crossing {
    /// The same from both sides.
    fn order(&self) -> [[i32; 3]; 2] {
        let [a, b] = self.places.map(|place| [place.z, place.x, place.y]);
        [a.min(b), a.max(b)]
    }
}

#[derive(Default)]
pub(super) struct Crossings {
    all: Vec<Crossing>,
    /// Where each slot's crossings start in `all`, and one more for the end.
    starts: Vec<u32>,
    runs: Sets,
    /// One-way crossings beside a two-way one, which serves in their stead.
    covered: Vec<usize>,
    by_run: Vec<(usize, [[i32; 3]; 2], usize)>,
    pub chosen: Vec<Crossing>,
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
        self.join_runs(surface, zones);
        for index in &mut self.covered {
            *index = self.runs.find(*index);
        }
        self.covered.sort_unstable();
        self.by_run.clear();
        for (index, crossing) in self.all.iter().enumerate() {
            let run = self.runs.find(index);
            if self.covered.binary_search(&run).is_err() {
                self.by_run.push((run, crossing.order(), index));
            }
        }
        self.by_run.sort_unstable();
        self.chosen.clear();
        for run in self.by_run.chunk_by(|a, b| a.0 == b.0) {
            let (first, last) = (run[0].1[0], run[run.len() - 1].1[0]);
            let is_long = first[0].abs_diff(last[0]).max(first[1].abs_diff(last[1])) >= LONG_RUN;
            for part in run.chunks(if is_long { run.len().div_ceil(2) } else { run.len() }) {
                let rank = |(at, &(.., index)): (usize, &(usize, _, usize))| {
                    let Crossing { here, there, .. } = self.all[index];
                    let weight = u32::from(surface.weight(here)) + u32::from(surface.weight(there));
                    ((weight, (2 * at + 1).abs_diff(part.len()), at), index)
                };
                self.chosen
                    .extend(part.iter().enumerate().map(rank).min().map(|(_, i)| self.all[i]));
            }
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
                    let leaves = surface.steps_to(here, direction, there);
                    let arrives = surface.steps_to(there, lattice.opposite(direction), here);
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

    fn join_runs(&mut self, surface: Surface<'_>, zones: &[u32]) {
        let (graph, lattice) = (surface.graph, surface.graph.grid.lattice);
        let joined = |from: Spot, to: Spot, places: [Place; 2]| {
            from == to
                || lattice.direction(places[0].column(), places[1].column()).is_some_and(
                    |direction| {
                        !direction.is_long()
                            && surface.steps_to(from, direction, to)
                            && surface.steps_to(to, lattice.opposite(direction), from)
                    },
                )
        };
        self.runs.reset(self.all.len());
        self.covered.clear();
        for (index, a) in self.all.iter().enumerate() {
            let steps = Direction::each(graph.slot(a.here).exits() & SHORT_DIRECTIONS);
            for near in steps.map(|direction| graph.follow(a.here, direction)).chain([a.here]) {
                let slot = usize::from(near.slot);
                if near.stack != a.here.stack || zones[slot] != zones[usize::from(a.here.slot)] {
                    continue;
                }
                for other in self.starts[slot] as usize..index.min(self.starts[slot + 1] as usize) {
                    let b = &self.all[other];
                    if a.beyond != b.beyond
                        || !joined(a.here, b.here, [a.places[0], b.places[0]])
                        || !joined(a.there, b.there, [a.places[1], b.places[1]])
                    {
                        continue;
                    }
                    match ((a.leaves, a.arrives), (b.leaves, b.arrives)) {
                        (ours, theirs) if ours == theirs => self.runs.join(index, other),
                        ((true, true), _) => self.covered.push(other),
                        (_, (true, true)) => self.covered.push(index),
                        _ => {}
                    }
                }
            }
        }
    }
}
