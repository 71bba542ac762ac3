//! A* over outlines. It stops where it lacks one, and goes on once that is there.

use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::sync::Arc;

use super::Outline;
use super::ports::join;
use crate::base::space::hash::FastMap;
use crate::base::space::{Place, RegionKey};
use crate::navigation::graph::Stamp;
use crate::navigation::search::{Aim, View, Walker};
use crate::navigation::tables::{Doors, Node, Tables};

const NONE: u32 = u32::MAX;

/// A place that a plan passes, and the doors that the move to it enters.
#[derive(Clone, Debug)]
pub(crate) struct Step {
    pub place: Place,
    pub doors: Doors,
}

/// A vertex of one of the outlines in use.
#[derive(Clone, Debug)]
struct Visit {
    outline: u32,
    cost: f32,
    parent: u32,
    doors: Doors,
    /// The cost from here to the goal without leaving the region.
    finish: f32,
    closed: bool,
}

/// A move whose far outline is not needed until the search gets to it.
#[derive(Debug)]
struct Arrival {
    parent: u32,
    cost: f32,
    is_link: bool,
    step: Step,
}

#[derive(Debug)]
pub(crate) struct Planner {
    walker: Walker,
    aim: Aim,
    /// Each with its first visit.
    outlines: Vec<(Arc<Outline>, u32)>,
    numbers: FastMap<RegionKey, u32>,
    visits: Vec<Visit>,
    arrivals: Vec<Arrival>,
    /// An estimate's bits, whether it is of an arrival, and the arrival or visit.
    open: BinaryHeap<Reverse<(u32, bool, u32)>>,
    /// The cost of the best plan so far, or the bound.
    pub below: f32,
    last: u32,
    /// The state of the world that planning began in.
    pub stamp: Stamp,
}

impl Planner {
    /// Joins loaded nodes to the outlines of their regions, which `outline` must have.
    pub(crate) fn new(
        view: &View,
        tables: &Tables,
        walker: Walker,
        (start, targets): (Node, &[Node]),
        below: f32,
        outline: impl Fn(RegionKey) -> Option<Arc<Outline>>,
    ) -> Option<Self> {
        let mut planner = Self {
            walker,
            aim: Aim::default(),
            outlines: Vec::new(),
            numbers: FastMap::default(),
            visits: Vec::new(),
            arrivals: Vec::new(),
            open: BinaryHeap::new(),
            below,
            last: NONE,
            stamp: view.live.stamp(),
        };
        planner.aim.set(
            &tables.rules,
            targets.iter().filter_map(|&node| Some(tables.place(node)?.column())),
            &view.shortcuts,
        );
        let groups = targets.chunk_by(|a, b| a.region == b.region).map(|nodes| (nodes, false));
        for (nodes, outward) in groups.chain([(std::slice::from_ref(&start), true)]) {
            let region = tables.region(nodes[0].region);
            let (outline, base) = planner.enter(region.key, &outline)?;
            let spots: Vec<_> = nodes.iter().map(|node| node.spot).collect();
            for (at, cost) in
                (base..).zip(join(region, &tables.rules, &outline, &spots, walker, outward))
            {
                match outward {
                    true => planner.reach(tables, at, cost, NONE, &Doors::default()),
                    false => planner.visits[at as usize].finish = cost,
                }
            }
        }
        Some(planner)
    }

    /// The regions whose outlines it has used.
    pub(crate) fn regions(&self) -> usize {
        self.outlines.len()
    }

    /// Searches until it is done, or gives the region whose outline it must have to go on.
    pub(crate) fn run(
        &mut self,
        tables: &Tables,
        outline: impl Fn(RegionKey) -> Option<Arc<Outline>>,
    ) -> Result<(), RegionKey> {
        while let Some(&Reverse((_, is_arrival, at))) =
            self.open.peek().filter(|top| f32::from_bits(top.0.0) < self.below)
        {
            if !is_arrival {
                self.open.pop();
                self.expand(tables, at);
                continue;
            }
            let Arrival { parent, cost, is_link, ref step } = self.arrivals[at as usize];
            let (Step { place, doors }, key) =
                (step.clone(), tables.rules.grid.region_of(step.place));
            let far = if tables.catalog.contains(key) {
                Some(self.enter(key, &outline).ok_or(key)?)
            } else {
                None
            };
            self.open.pop();
            let Some((port, (outline, base))) =
                far.and_then(|far| Some((far.0.port_at(place)?, far)))
            else {
                continue;
            };
            if !(is_link && outline.ports[port as usize].sealed) {
                self.reach(tables, base + port, cost, parent, &doors);
            }
        }
        Ok(())
    }

    /// The ports of the best plan, from the goal's end back to the start's.
    pub(crate) fn steps(&self) -> Option<Vec<Step>> {
        let before =
            |&at: &u32| Some(self.visits[at as usize].parent).filter(|&parent| parent != NONE);
        let step = |at: u32| {
            Some(Step { place: self.place(at)?, doors: self.visits[at as usize].doors.clone() })
        };
        (self.last != NONE)
            .then(|| std::iter::successors(Some(self.last), before).filter_map(step).collect())
    }

    fn enter(
        &mut self,
        key: RegionKey,
        fetch: impl Fn(RegionKey) -> Option<Arc<Outline>>,
    ) -> Option<(Arc<Outline>, u32)> {
        if !self.numbers.contains_key(&key) {
            let (outline, number, base) =
                (fetch(key)?, self.outlines.len() as u32, self.visits.len());
            let far = f32::INFINITY;
            let unseen = Visit {
                outline: number,
                cost: far,
                parent: NONE,
                doors: Doors::default(),
                finish: far,
                closed: false,
            };
            self.visits.resize(base + outline.edges.len(), unseen);
            self.outlines.push((outline, base as u32));
            self.numbers.insert(key, number);
        }
        Some(self.outlines[self.numbers[&key] as usize].clone())
    }

    /// `None` for a hub.
    fn place(&self, at: u32) -> Option<Place> {
        let (outline, base) = &self.outlines[self.visits[at as usize].outline as usize];
        outline.ports.get((at - base) as usize).map(|port| port.place)
    }

    fn expand(&mut self, tables: &Tables, at: u32) {
        let visit = &mut self.visits[at as usize];
        if std::mem::replace(&mut visit.closed, true) {
            return;
        }
        let (cost, (outline, base)) = (visit.cost, self.outlines[visit.outline as usize].clone());
        let walker = self.walker;
        let toll = |doors: &Doors| {
            doors.toll(walker.keys, walker.forces_doors).ok().map(|toll| toll as f32)
        };
        for edge in outline.edges.from((at - base) as usize) {
            self.reach(tables, base + edge.to, cost + edge.data, at, &Doors::default());
        }
        for (_, to, doors) in outline.doorways_from(at - base) {
            toll(doors).inspect(|toll| self.reach(tables, base + to, cost + toll, at, doors));
        }
        for (way, toll) in
            outline.ways_from(at - base).filter_map(|way| Some((way, toll(&way.doors)?)))
        {
            let cost = cost + way.cost + toll;
            self.open.push(Reverse((
                (cost + self.bound(tables, way.to)).to_bits(),
                true,
                self.arrivals.len() as u32,
            )));
            self.arrivals.push(Arrival {
                parent: at,
                cost,
                is_link: way.is_link,
                step: Step { place: way.to, doors: way.doors.clone() },
            });
        }
    }

    fn reach(&mut self, tables: &Tables, at: u32, cost: f32, parent: u32, doors: &Doors) {
        let visit = &mut self.visits[at as usize];
        if visit.closed || cost >= visit.cost {
            return;
        }
        (visit.cost, visit.parent, visit.doors) = (cost, parent, doors.clone());
        if cost + visit.finish < self.below {
            (self.below, self.last) = (cost + visit.finish, at);
        }
        // A hub is as far from the goal as the nearest port that led to it.
        let nearest = std::iter::successors(Some(at), |&at| {
            Some(self.visits[at as usize].parent).filter(|&p| p != NONE)
        })
        .find_map(|at| self.place(at));
        self.open.push(Reverse((
            (cost + nearest.map_or(0.0, |place| self.bound(tables, place))).to_bits(),
            false,
            at,
        )));
    }

    fn bound(&self, tables: &Tables, place: Place) -> f32 {
        tables.rules.rough(self.aim.bound(&tables.rules, place.column()))
    }
}
