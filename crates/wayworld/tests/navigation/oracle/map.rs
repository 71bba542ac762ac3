//! What one walker may do at what cost, and Dijkstra's search over that.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use wayworld::graph::{DoorId, DoorState, LinkId};
use wayworld::space::Place;

use super::{BlockSpec, DoorSpec, Graph, Records, Stuff};

#[derive(Clone, Copy, Debug)]
pub(crate) struct Agent {
    pub body: usize,
    pub layers: u32,
    pub mud_cost: Option<f64>,
    pub rise_cost: f64,
    pub fall_cost: f64,
    pub keys: u64,
    pub forces: bool,
}

impl Agent {
    pub(crate) const PLAIN: Self = Self {
        body: 0,
        layers: !2,
        mud_cost: None,
        rise_cost: 0.0,
        fall_cost: 0.0,
        keys: 0,
        forces: false,
    };
}

#[derive(Clone, Debug)]
pub(crate) enum Target {
    At(Place),
    Adjacent(Place),
    Within(Place, f64),
    Nearest(Vec<Place>),
    Closest(Place),
}

/// What the records say of one node.
#[derive(Clone, Default)]
struct Notes {
    /// A bit for each door that covers it.
    doors: u64,
    /// A bit for each direction.
    no_exit: u16,
    no_entry: u16,
    sealed: bool,
    paint: f64,
    /// Each with its far end and its cost.
    links: Vec<(LinkId, usize, f64)>,
}

pub(crate) struct Map<'a> {
    pub graph: &'a Graph,
    pub agent: Agent,
    records: &'a Records,
    notes: Vec<Notes>,
}

impl<'a> Map<'a> {
    pub(crate) fn new(graph: &'a Graph, records: &'a Records, agent: Agent) -> Self {
        let mut notes = vec![Notes { paint: 1.0, ..Notes::default() }; graph.nodes.len()];
        for (bit, (_, door)) in records.doors.iter().enumerate() {
            for node in door.parts.iter().flat_map(|&part| graph.nodes_in(part)) {
                notes[node].doors |= 1 << bit;
            }
        }
        for &(_, cuboid, factor) in &records.paints {
            for node in graph.nodes_in(cuboid) {
                notes[node].paint = notes[node].paint.max(factor);
            }
        }
        for &(_, block) in &records.blocks {
            let (BlockSpec::Node(place) | BlockSpec::Exit(place, _) | BlockSpec::Edge(place, _)) =
                block;
            let Some(notes) = graph.find(place).map(|node| &mut notes[node]) else { continue };
            let count = graph.geometry.directions();
            match block {
                BlockSpec::Node(_) => notes.sealed = true,
                BlockSpec::Exit(_, direction) => notes.no_exit |= 1 << direction,
                BlockSpec::Edge(_, direction) => {
                    notes.no_exit |= 1 << direction;
                    notes.no_entry |= 1 << ((direction + count / 2) % count);
                }
            }
        }
        for &(id, link) in records.links.iter().filter(|link| link.1.layers & agent.layers != 0) {
            let Some((from, to)) = graph.find(link.from).zip(graph.find(link.to)) else { continue };
            notes[from].links.push((id, to, link.cost));
            notes[to].links.extend(link.two_way.then_some((id, from, link.cost)));
        }
        Self { graph, agent, records, notes }
    }

    pub(crate) fn place(&self, node: usize) -> Place {
        self.graph.nodes[node].place
    }

    pub(crate) fn may_stand(&self, node: usize) -> bool {
        self.graph.nodes[node].surface.layers() & self.agent.layers != 0
    }

    pub(crate) fn find(&self, place: Place) -> Option<usize> {
        self.graph.find(place).filter(|&node| self.may_stand(node))
    }

    fn multiplier(&self, node: usize) -> f64 {
        let surface = self.graph.nodes[node].surface;
        let own = self.agent.mud_cost.filter(|_| surface == Stuff::Mud);
        own.unwrap_or(surface.cost()) * self.notes[node].paint
    }

    fn doors(&self, bits: u64) -> impl Iterator<Item = &'a (DoorId, DoorSpec)> {
        let doors = self.records.doors.iter().take(64 - bits.leading_zeros() as usize);
        doors.enumerate().filter(move |(bit, _)| bits >> bit & 1 == 1).map(|(_, door)| door)
    }

    pub(crate) fn doors_entered(
        &self,
        from: usize,
        to: usize,
    ) -> impl Iterator<Item = &'a (DoorId, DoorSpec)> {
        self.doors(self.notes[to].doors & !self.notes[from].doors)
    }

    /// What the doors that a move enters add to it; `None` if one refuses.
    fn toll(&self, from: usize, to: usize, forces: bool) -> Option<f64> {
        let shut = self.doors_entered(from, to).filter(|door| !door.1.admits(self.agent.keys));
        shut.map(|door| door.1.force_cost.filter(|_| forces)).sum()
    }

    fn is_blocked(&self, from: usize, direction: usize, to: usize) -> bool {
        let (start, end) = (&self.notes[from], &self.notes[to]);
        end.sealed || (start.no_exit | end.no_entry) >> direction & 1 == 1
    }

    /// Whether no block and no one-way door stops a short step.
    fn is_open(&self, from: usize, direction: usize, to: usize) -> bool {
        let angle = |direction| self.graph.geometry.angle(direction);
        let mut ways = self.doors_entered(from, to).filter_map(|door| door.1.one_way);
        !self.is_blocked(from, direction, to)
            && ways.all(|way| (angle(way) - angle(direction)).cos() > 0.01)
    }

    /// Where a step ends for a walker that no door or terrain stops.
    pub(crate) fn open_step(&self, from: usize, direction: usize) -> Option<usize> {
        let to = self
            .graph
            .step_if(from, direction, |from, direction, to| self.is_open(from, direction, to));
        to.filter(|&to| !self.is_blocked(from, direction, to))
    }

    pub(crate) fn step(&self, from: usize, direction: usize, forces: bool) -> Option<(usize, f64)> {
        let forces = forces && direction.is_multiple_of(2);
        let to = self.graph.step_if(from, direction, |from, direction, to| {
            self.may_stand(to)
                && self.is_open(from, direction, to)
                && self.toll(from, to, forces).is_some()
        })?;
        let rise = f64::from(self.place(to).y - self.place(from).y) * self.graph.height_step;
        let cost = self.graph.geometry.length(direction)
            * (self.multiplier(from) + self.multiplier(to))
            / 2.0
            + (rise * self.agent.rise_cost).max(-rise * self.agent.fall_cost)
            + self.toll(from, to, forces)?;
        (!self.is_blocked(from, direction, to)).then_some((to, cost))
    }

    /// Every step and link from a node, with its end and its cost.
    pub(crate) fn moves(&self, from: usize) -> impl Iterator<Item = (Option<LinkId>, usize, f64)> {
        let steps = (0..self.graph.geometry.directions())
            .filter_map(move |d| self.step(from, d, self.agent.forces));
        let links = self.notes[from].links.iter().filter_map(move |&(id, to, cost)| {
            let toll = self.toll(from, to, self.agent.forces)?;
            (self.may_stand(to) && !self.notes[to].sealed).then_some((Some(id), to, cost + toll))
        });
        steps.map(|(to, cost)| (None, to, cost)).chain(links)
    }

    /// The cost of a list of places by the cheapest moves, or the first that can't be reached.
    pub(crate) fn walk(&self, places: &[Place]) -> Result<f64, usize> {
        let (mut cost, mut at) = (0.0, self.find(places[0]).ok_or(0usize)?);
        for (step, &place) in places.iter().enumerate().skip(1) {
            let moves = self.moves(at).filter(|&(_, to, _)| self.place(to) == place);
            let (_, to, more) = moves.min_by(|a, b| a.2.total_cmp(&b.2)).ok_or(step)?;
            (cost, at) = (cost + more, to);
        }
        Ok(cost)
    }

    /// Each node's cost from `start`; infinite if it can't be reached.
    pub(crate) fn costs_from(&self, start: usize) -> Vec<f64> {
        dijkstra(self.notes.len(), &[start], |from| {
            self.moves(from).map(|(_, to, cost)| (to, cost))
        })
    }

    /// Each node's cost to the nearest of `ends`.
    pub(crate) fn costs_to(&self, ends: &[usize]) -> Vec<f64> {
        let mut arriving = vec![Vec::new(); self.notes.len()];
        for from in (0..self.notes.len()).filter(|&from| self.may_stand(from)) {
            self.moves(from).for_each(|(_, to, cost)| arriving[to].push((from, cost)));
        }
        dijkstra(self.notes.len(), ends, |to| arriving[to].iter().copied())
    }

    /// The nodes that meet a goal. A closest one is taken as its place.
    pub(crate) fn ends(&self, target: &Target, start: Option<usize>) -> Vec<usize> {
        let meets = |place: Place| match target {
            Target::At(goal) | Target::Closest(goal) => place == *goal,
            Target::Nearest(goals) => goals.contains(&place),
            Target::Within(goal, range) => self.graph.distance(place, *goal) <= range + 1e-9,
            Target::Adjacent(goal) => {
                (place.y - goal.y).abs() <= self.graph.body.climb
                    && (self.graph.distance(Place { y: goal.y, ..place }, *goal) - self.graph.cell)
                        .abs()
                        < 1e-9
            }
        };
        let is_free = |&node: &usize| {
            self.may_stand(node) && (!self.notes[node].sealed || start == Some(node))
        };
        (0..self.notes.len()).filter(|&node| meets(self.place(node))).filter(is_free).collect()
    }

    /// The nodes with a finite cost that are nearest to a place in a straight line.
    pub(crate) fn closest(&self, goal: Place, costs: &[f64]) -> Vec<usize> {
        let reached = (0..costs.len()).filter(|&node| costs[node].is_finite());
        let distance = |node| self.graph.distance(self.place(node), goal);
        let least = reached.clone().map(distance).fold(f64::INFINITY, f64::min);
        reached.filter(|&node| distance(node) <= least + 1e-9).collect()
    }

    /// The node that a straight walk ends on if `step` allows it on both sides of the line, or
    /// else the nodes that it got to.
    fn trace(
        &self,
        from: usize,
        to: [i32; 2],
        step: impl Fn(usize, usize) -> Option<usize>,
    ) -> Result<usize, Vec<usize>> {
        let (start, mut passed) = (self.place(from), vec![from]);
        let ends = [1.0, -1.0].map(|side| {
            let mut line = self.graph.geometry.line([start.x, start.z], to, side).into_iter();
            line.try_fold(from, |at, direction| {
                step(at, direction).inspect(|&next| passed.push(next))
            })
        });
        ends[0].filter(|_| ends[0] == ends[1]).ok_or(passed)
    }

    pub(crate) fn ray(&self, from: usize, to: [i32; 2]) -> Result<usize, Vec<usize>> {
        self.trace(from, to, |at, direction| self.step(at, direction, false).map(|step| step.0))
    }

    pub(crate) fn sees(&self, a: usize, b: usize) -> bool {
        let is_clear = |&node: &usize| {
            node == a
                || node == b
                || self.doors(self.notes[node].doors).all(|door| door.1.state == DoorState::Open)
        };
        [(a, b), (b, a)].into_iter().any(|(from, to)| {
            let column = [self.place(to).x, self.place(to).z];
            self.trace(from, column, |at, direction| self.open_step(at, direction).filter(is_clear))
                == Ok(to)
        })
    }
}

fn dijkstra<I: Iterator<Item = (usize, f64)>>(
    count: usize,
    sources: &[usize],
    edges: impl Fn(usize) -> I,
) -> Vec<f64> {
    let mut costs = vec![f64::INFINITY; count];
    sources.iter().for_each(|&source| costs[source] = 0.0);
    let mut open: BinaryHeap<_> = sources.iter().map(|&source| Reverse((0, source))).collect();
    while let Some(Reverse((bits, from))) = open.pop() {
        if bits != costs[from].to_bits() {
            continue;
        }
        for (to, cost) in edges(from) {
            if costs[from] + cost < costs[to] {
                costs[to] = costs[from] + cost;
                open.push(Reverse((costs[to].to_bits(), to)));
            }
        }
    }
    costs
}
