//! What one walker may do at what cost, and Dijkstra's search over that.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BinaryHeap};

use wayworld::graph::{DoorId, DoorState};
use wayworld::search::{Goal, Used};
use wayworld::space::Place;

use super::{BlockSpec, Cuboid, DoorSpec, Graph, Passed, Records, Stuff};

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
    /// Any goal, with the places that are known to meet it.
    Zone(Goal, Vec<Place>),
}

/// What the records say of one node.
#[derive(Clone, Default)]
struct Notes {
    /// A bit for each door that covers it.
    doors: u64,
    /// A bit for each door that a wide body overlaps from here.
    margins: u64,
    /// A bit for each direction.
    no_exit: u16,
    no_entry: u16,
    /// If a block closes it, how many half cells it is from the nearest that does.
    clearance: Option<i32>,
    paint: f64,
    /// Each with its far end, its cost and what it passes through.
    links: Vec<(Used, usize, f64, Passed)>,
}

pub(crate) struct Map<'a> {
    pub graph: &'a Graph,
    pub agent: Agent,
    records: &'a Records,
    notes: Vec<Notes>,
}

/// The columns, as offsets, that a cell on a row of this parity closes to the body, with their
/// clearance. With `side`, those that this side of the cell closes.
fn closed_offsets(graph: &Graph, parity: i32, side: Option<usize>) -> Vec<([i32; 2], i32)> {
    let (geometry, radius) = (&graph.geometry, graph.body.radius / graph.cell);
    let closed = |offset @ [dx, dz]: [i32; 2]| {
        if side.is_none() && offset == [0, 0] {
            return Some((offset, 0));
        }
        // Across a side, and along it beyond its nearer end.
        let from_side = |side| {
            let [x, z] = geometry.between([0, parity], [dx, parity + dz]);
            let (sin, cos) = geometry.angle(side).sin_cos();
            [x * cos + z * sin - 0.5, (z * cos - x * sin).abs() - 0.5 * geometry.angle(1).tan()]
        };
        let sides =
            (0..geometry.directions()).step_by(2).filter(|&it| side.is_none_or(|side| side == it));
        let distances = sides.map(from_side).map(|[across, along]| across.hypot(along.max(0.0)));
        let distance = distances.fold(f64::INFINITY, f64::min);
        // The end of a side could be grazed in the middle of a step.
        let is_grazed = side
            .map(from_side)
            .is_some_and(|[across, along]| across.hypot(along) < radius.hypot(0.5) - 1e-5);
        (distance < radius - 1e-5 || is_grazed).then_some((offset, (2.0 * distance + 1e-5) as i32))
    };
    let reach = (1.2 * radius) as i32 + 2;
    (-reach..=reach)
        .flat_map(|dx| (-reach..=reach).map(move |dz| [dx, dz]))
        .filter_map(closed)
        .collect()
}

impl<'a> Map<'a> {
    pub(crate) fn new(graph: &'a Graph, records: &'a Records, agent: Agent) -> Self {
        let mut notes = vec![Notes { paint: 1.0, ..Notes::default() }; graph.nodes.len()];
        let is_wide = graph.body.radius / graph.cell > 0.500_01;
        let storey = if is_wide { graph.body.height - 1 } else { 0 };
        let mut offsets = BTreeMap::new();
        // The nodes on a range of floors that a cell or one of its sides closes.
        let mut overlapping = |[x, z]: [i32; 2], side, [low, high]: [i32; 2]| {
            let offsets =
                offsets.entry((z & 1, side)).or_insert_with(|| closed_offsets(graph, z & 1, side));
            let nodes = offsets.iter().flat_map(|&([dx, dz], clearance)| {
                graph.column([x + dx, z + dz]).map(move |node| (node, clearance))
            });
            Vec::from_iter(nodes.filter(|it| (low..=high).contains(&graph.nodes[it.0].place.y)))
        };
        for (bit, (_, door)) in records.doors.iter().enumerate() {
            for node in door.parts.iter().flat_map(|&part| graph.nodes_in(part)) {
                notes[node].doors |= 1 << bit;
            }
            for &Cuboid(min, max) in door.parts.iter().filter(|_| is_wide) {
                let floors = [min.y - storey, max.y.max(min.y + storey)];
                for cell in (min.x..=max.x).flat_map(|x| (min.z..=max.z).map(move |z| [x, z])) {
                    let near = overlapping(cell, None, floors);
                    near.into_iter().for_each(|(node, _)| notes[node].margins |= 1 << bit);
                }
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
            let (cell, floors) = ([place.x, place.z], [place.y - storey, place.y + storey]);
            let closed = match block {
                BlockSpec::Node(_) => overlapping(cell, None, floors),
                BlockSpec::Edge(_, side) if is_wide && side % 2 == 0 => {
                    overlapping(cell, Some(side), floors)
                }
                _ => Vec::new(),
            };
            for (node, clearance) in closed {
                let least = notes[node].clearance.get_or_insert(clearance);
                *least = clearance.min(*least);
            }
            let Some(notes) = graph.find(place).map(|node| &mut notes[node]) else { continue };
            let count = graph.geometry.directions();
            match block {
                BlockSpec::Node(_) => {}
                BlockSpec::Exit(_, direction) => notes.no_exit |= 1 << direction,
                BlockSpec::Edge(_, direction) => {
                    notes.no_exit |= 1 << direction;
                    notes.no_entry |= 1 << ((direction + count / 2) % count);
                }
            }
        }
        for &(id, link) in records.links.iter().filter(|link| link.1.layers & agent.layers != 0) {
            let Some((from, to)) = graph.find(link.from).zip(graph.find(link.to)) else { continue };
            notes[from].links.push((Used::Link(id), to, link.cost, Passed::default()));
            notes[to].links.extend(link.two_way.then_some((
                Used::Link(id),
                from,
                link.cost,
                Passed::default(),
            )));
        }
        for (node, notes) in graph.nodes.iter().zip(&mut notes) {
            notes.links.extend(node.leaps.iter().map(|leap| {
                let (from, to) = (node.place, graph.nodes[leap.to].place);
                let rise = f64::from(to.y - from.y) * graph.height_step;
                let cells =
                    graph.geometry.walked([from.x, from.z], [to.x, to.z]) + rise.abs() / graph.cell;
                let for_height = match leap.is_two_way {
                    true => rise.abs() * agent.rise_cost.midpoint(agent.fall_cost),
                    false => (rise * agent.rise_cost).max(-rise * agent.fall_cost),
                };
                (
                    leap.used,
                    leap.to,
                    2.0 * cells + for_height,
                    graph.passed(records, leap, [from, to]),
                )
            }));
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

    pub(crate) fn multiplier(&self, node: usize) -> f64 {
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

    /// The doors that a move by a link passes right through.
    pub(crate) fn doors_passed(
        &self,
        from: usize,
        by: Used,
        to: usize,
    ) -> Vec<&'a (DoorId, DoorSpec)> {
        let link = self.notes[from].links.iter().find(|link| (link.0, link.1) == (by, to));
        self.doors(link.unwrap().3.doors & !self.notes[from].doors & !self.notes[to].doors)
            .collect()
    }

    /// Whether a node is in a door, or in the margin of one.
    pub(crate) fn is_in_barrier(&self, node: usize) -> bool {
        self.notes[node].doors | self.notes[node].margins != 0
    }

    /// For a long step that passes between two cells in doors, those of the doors that hold neither end.
    pub(crate) fn doors_stepped_over(&self, from: usize, to: usize) -> Vec<&'a (DoorId, DoorSpec)> {
        let count = self.graph.geometry.directions();
        let mut longs = (1..count).step_by(2);
        let Some(long) = longs.find(|&way| self.graph.step(from, way) == Some(to)) else {
            return Vec::new();
        };
        let [left, right] = [long - 1, (long + 1) % count].map(|flank| {
            let middle = self.graph.step(from, flank).unwrap();
            self.notes[middle].doors & !self.notes[from].doors & !self.notes[to].doors
        });
        self.doors(if left == 0 || right == 0 { 0 } else { left | right }).collect()
    }

    /// What the doors that a move enters add to it; `None` if one refuses.
    fn toll(&self, from: usize, passed: Passed, to: usize, forces: bool) -> Option<f64> {
        let is_shut = |door: &&(DoorId, DoorSpec)| !door.1.admits(self.agent.keys);
        let force_cost = |door: &(DoorId, DoorSpec)| door.1.force_cost.filter(|_| forces);
        // Coming near a door costs nothing, but only those who could pass it may.
        let neared =
            self.doors((self.notes[to].margins | passed.margins) & !self.notes[from].margins);
        let neared = neared.filter(is_shut).map(|door| force_cost(door).map(|_| 0.0));
        self.doors((self.notes[to].doors | passed.doors) & !self.notes[from].doors)
            .filter(is_shut)
            .map(force_cost)
            .chain(neared)
            .sum()
    }

    fn is_blocked(&self, from: usize, direction: usize, to: usize) -> bool {
        let (start, end) = (&self.notes[from], &self.notes[to]);
        let leads_out = start.clearance.is_some_and(|own| Some(own) < end.clearance);
        end.clearance.is_some() && !leads_out
            || (start.no_exit | end.no_entry) >> direction & 1 == 1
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
                && self.toll(from, Passed::default(), to, forces).is_some()
        })?;
        let rise = f64::from(self.place(to).y - self.place(from).y) * self.graph.height_step;
        let cost = self.graph.geometry.length(direction)
            * (self.multiplier(from) + self.multiplier(to))
            / 2.0
            + (rise * self.agent.rise_cost).max(-rise * self.agent.fall_cost)
            + self.toll(from, Passed::default(), to, forces)?;
        (!self.is_blocked(from, direction, to)).then_some((to, cost))
    }

    /// Every step and link from a node, with its end and its cost.
    pub(crate) fn moves(&self, from: usize) -> impl Iterator<Item = (Option<Used>, usize, f64)> {
        let steps = (0..self.graph.geometry.directions())
            .filter_map(move |d| self.step(from, d, self.agent.forces));
        let links =
            self.notes[from].links.iter().filter_map(move |&(id, to, cost, passed)| {
                let toll = self.toll(from, passed, to, self.agent.forces)?;
                let [start, end] = [from, to].map(|node| [self.place(node).x, self.place(node).z]);
                let [x, z] = self.graph.geometry.between(start, end);
                let entered =
                    self.doors((self.notes[to].doors | passed.doors) & !self.notes[from].doors);
                let mut ways = entered
                    .filter_map(|door| door.1.one_way)
                    .map(|way| self.graph.geometry.angle(way));
                let is_opposed =
                    id == Used::Jump && ways.any(|angle| x * angle.cos() + z * angle.sin() < 0.01);
                (!is_opposed && self.may_stand(to) && self.notes[to].clearance.is_none())
                    .then_some((Some(id), to, cost + toll))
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
            Target::Adjacent(goal) => self.is_beside(place, Cuboid(*goal, *goal)),
            Target::Zone(_, places) => places.contains(&place),
        };
        let is_free = |&node: &usize| {
            self.may_stand(node) && (self.notes[node].clearance.is_none() || start == Some(node))
        };
        let is_named =
            !matches!(target, Target::Within(..) | Target::Adjacent(_) | Target::Zone(..));
        let may_end = |&node: &usize| is_named || !self.graph.nodes[node].is_passing;
        let ends = (0..self.notes.len()).filter(|&node| meets(self.place(node)));
        ends.filter(is_free).filter(may_end).collect()
    }

    pub(crate) fn is_beside(&self, place: Place, Cuboid(min, max): Cuboid) -> bool {
        let (graph, radius) = (self.graph, self.graph.body.radius / self.graph.cell);
        let (floors, least, most) = match graph.is_measured {
            true => (graph.body.height - 1, radius - 0.5, radius + 1.0),
            false => (graph.body.climb, 0.0, 0.5),
        };
        let is_near = (min.x - 8..=max.x + 8).contains(&place.x)
            && (min.z - 8..=max.z + 8).contains(&place.z);
        let cells = (min.x..=max.x).flat_map(|x| (min.z..=max.z).map(move |z| [x, z]));
        let gaps = cells.map(|cell| graph.geometry.gap([place.x, place.z], cell));
        is_near
            && (min.y - floors..=max.y + floors).contains(&place.y)
            && ((least - 1e-9).max(1e-6)..=most + 1e-9)
                .contains(&gaps.fold(f64::INFINITY, f64::min))
    }

    /// Whether a walker may rest on a node.
    pub(crate) fn is_free(&self, node: usize) -> bool {
        self.notes[node].clearance.is_none() && !self.graph.nodes[node].is_passing
    }

    /// For each node, whether it leads back to `start`. If that is closed or in a door, it need only
    /// lead back to one of the first nodes outside.
    pub(crate) fn leads_back(&self, start: usize) -> Vec<bool> {
        let is_caught = |node: usize| {
            !self.is_free(node) || self.notes[node].doors | self.notes[node].margins != 0
        };
        let ways_out = dijkstra(self.notes.len(), &[start], |from| {
            let steps =
                self.moves(from).filter(move |&(link, ..)| link.is_none() && is_caught(from));
            steps.map(|(_, to, cost)| (to, cost))
        });
        let is_home =
            |&node: &usize| node == start || ways_out[node].is_finite() && !is_caught(node);
        let homes = Vec::from_iter((0..ways_out.len()).filter(is_home));
        self.costs_to(&homes).into_iter().map(f64::is_finite).collect()
    }

    /// The place itself if it has a finite cost. Otherwise the nodes that are nearest to it in a
    /// straight line, of those that have a finite cost and a way back.
    pub(crate) fn closest(&self, goal: Place, start: Option<usize>, costs: &[f64]) -> Vec<usize> {
        // Closed nodes are only passed on the way out, unless the start is one.
        let leads_back = start.map_or(Vec::new(), |start| self.leads_back(start));
        let is_end = |&node: &usize| {
            self.is_free(node) && leads_back[node]
                || self.place(node) == goal && self.notes[node].clearance.is_none()
                || Some(node) == start
        };
        let reached = (0..costs.len()).filter(|&node| costs[node].is_finite()).filter(is_end);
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

pub(crate) fn dijkstra<I: Iterator<Item = (usize, f64)>>(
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
