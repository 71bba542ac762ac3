//! Walks each leg of a path over the oracle's nodes.

use wayworld::graph::DoorId;
use wayworld::search::{Outcome, Path, Used};

use super::Judge;
use super::judge::{SEARCH, is_link};
use crate::oracle::Target;

/// The cells between the points at which a leg is tested.
const STRIDE: f64 = 0.1;

/// A node that the walker may be on, and how it got there.
#[derive(Clone, Debug)]
struct Footing {
    node: usize,
    cost: f64,
    doors: Vec<DoorId>,
}

impl Judge<'_> {
    /// Checks the outcome, the ends, each leg and each mark. Gives the path's cost in cells with the
    /// least that a route costs.
    pub(crate) fn path(&self, target: &Target) -> Option<[f64; 2]> {
        let (request, mut path) = (self.request(target, false), Path::default());
        let outcome =
            SEARCH.with_borrow_mut(|search| self.view.find_path(&request, search, &mut path));
        assert_eq!(outcome, Ok(path.outcome()));
        let verdict = self.check_outcome(target, path.outcome(), path.missing());
        assert_eq!(path.corners().is_empty(), path.outcome() != Outcome::Found);
        let (&first, start) = (path.corners().first()?, self.map.find(self.start)?);
        let story = (self.start, target, self.map.agent, &path);
        let is_at = |node: usize, [x, y, z]: [f64; 3]| {
            let stance = self.map.graph.nodes[node].stance;
            (x - stance[0]).hypot(z - stance[2]) <= self.slack() * self.map.graph.cell
                && y == stance[1]
        };
        assert!(is_at(start, first), "{story:?}");
        let is_marked = |&door: &DoorId| {
            path.usages()
                .iter()
                .any(|it| [Used::Door(door), Used::ForcedDoor(door)].contains(&it.used))
        };
        let mut footings = vec![Footing { node: start, cost: 0.0, doors: Vec::new() }];
        for (step, leg) in (1..).zip(path.corners().windows(2)) {
            let used =
                path.usages().iter().filter(|usage| usage.step == step).map(|usage| usage.used);
            footings = match used.clone().find(|used| is_link(used) || *used == Used::Drop) {
                Some(hop) => self.hop(footings, hop),
                None => self.walk(footings, [leg[0], leg[1]], is_marked),
            };
            let seen = Vec::from_iter(footings.iter().map(|it| self.map.place(it.node)));
            footings.retain(|footing| {
                self.holds(footing.node, leg[1]) && self.is_on_floor(footing.node, leg[1])
            });
            assert!(!footings.is_empty(), "leg {step} is illegal, and ends on {seen:?}: {story:?}");
        }
        let last = path.corners()[path.corners().len() - 1];
        let arrivals =
            footings.iter().filter(|it| verdict.ends.contains(&it.node) && is_at(it.node, last));
        let arrival = arrivals.min_by(|a, b| a.cost.total_cmp(&b.cost));
        let arrival = arrival.unwrap_or_else(|| panic!("it ends elsewhere: {story:?}"));
        assert!(path.usages().is_sorted_by_key(|usage| usage.step));
        assert!(
            path.usages().iter().all(|usage| (1..path.corners().len()).contains(&usage.step)),
            "{story:?}"
        );
        assert!(
            arrival.doors.iter().all(is_marked),
            "{:?} are not all marked: {story:?}",
            arrival.doors
        );
        for usage in path.usages() {
            if let Used::Door(id) | Used::ForcedDoor(id) = usage.used {
                let door = &self.records.doors.iter().find(|door| door.0 == id).unwrap().1;
                assert_eq!(
                    door.admits(self.map.agent.keys),
                    usage.used == Used::Door(id),
                    "{story:?}"
                );
            }
        }
        // A route runs between the centres of its ends, and a path between where the body stands.
        let off_center = |node: usize| {
            let (graph, [x, _, z]) = (self.map.graph, self.map.graph.nodes[node].stance);
            let center = graph.position(self.map.place(node));
            (x - center[0]).hypot(z - center[2]) / graph.cell * self.map.multiplier(node)
        };
        Some([arrival.cost - off_center(start) - off_center(arrival.node), verdict.cost])
    }

    /// How far outside its cell a body on a node may be. Where a body fits is known at samples,
    /// and those don't line up with the sides of cells.
    fn slack(&self) -> f64 {
        match (self.map.graph.geometry.hex, self.map.graph.body.radius > 0.0) {
            (true, _) => 0.25,
            (false, true) => 0.13,
            (false, false) => 1e-4,
        }
    }

    fn holds(&self, node: usize, point: [f64; 3]) -> bool {
        self.meets(node, [point; 2])
    }

    /// Whether any point of a line is in a node's cell, or within the slack.
    fn meets(&self, node: usize, line: [[f64; 3]; 2]) -> bool {
        let (graph, center) = (self.map.graph, self.map.graph.position(self.map.place(node)));
        let [from, to] = line.map(|end| [0, 2].map(|i| (end[i] - center[i]) / graph.cell));
        // A door's ground reaches up to the first samples outside it, or to corners that just clear it.
        let door_margin = if graph.body.radius > 0.0 { 0.125 } else { 1.0 / 64.0 };
        let reach =
            0.5 + self.slack() + if self.map.is_in_barrier(node) { door_margin } else { 0.0 };
        let rows = graph.geometry.row_spacing();
        let normals: &[_] = match graph.geometry.hex {
            true => &[[1.0, 0.0], [0.5, rows], [-0.5, rows]],
            false => &[[1.0, 0.0], [0.0, 1.0]],
        };
        let (mut first, mut last) = (0.0_f64, 1.0_f64);
        for [x, z] in normals.iter().flat_map(|&[x, z]| [[x, z], [-x, -z]]) {
            match [from, to].map(|end| end[0] * x + end[1] * z - reach) {
                [a, b] if a > 0.0 && b > 0.0 => return false,
                [a, b] if a > 0.0 => first = first.max(a / (a - b)),
                [a, b] if b > 0.0 => last = last.min(a / (a - b)),
                _ => {}
            }
        }
        first <= last
    }

    /// A corner may take its height from a node beside its own.
    fn is_on_floor(&self, node: usize, [_, y, _]: [f64; 3]) -> bool {
        let graph = self.map.graph;
        (y / graph.height_step - f64::from(self.map.place(node).y)).abs()
            <= f64::from(graph.body.climb) + 1e-6
    }

    fn moved(&self, from: &Footing, to: usize, cost: f64) -> Footing {
        let entered = self.map.doors_entered(from.node, to).map(|door| door.0);
        Footing {
            node: to,
            cost: from.cost + cost,
            doors: from.doors.iter().copied().chain(entered).collect(),
        }
    }

    /// Adds every node that a chain of steps leads to, each of which passes a test, at the least
    /// cost. A leg pays for its length as it goes, so its steps don't.
    fn spread(
        &self,
        footings: &mut Vec<Footing>,
        pays_length: bool,
        allows: impl Fn(usize, usize) -> bool,
    ) {
        let mut next = 0;
        while let Some(from) = footings.get(next).cloned() {
            let all = 0..self.map.graph.geometry.directions();
            for direction in all.clone().step_by(2).chain(all.skip(1).step_by(2)) {
                let end = self.map.graph.step(from.node, direction);
                let is_no_dearer = |to: usize, cost: f64| {
                    footings.iter().any(|it| it.node == to && it.cost <= cost + 1e-6)
                };
                let end = end.filter(|&to| !is_no_dearer(to, from.cost) && allows(from.node, to));
                if let Some((to, cost)) =
                    end.and_then(|_| self.map.step(from.node, direction, self.map.agent.forces))
                {
                    let length = self.map.graph.geometry.length(direction)
                        * self.map.multiplier(from.node).midpoint(self.map.multiplier(to));
                    let moved =
                        self.moved(&from, to, if pays_length { cost } else { cost - length });
                    if !is_no_dearer(to, moved.cost) {
                        footings.push(moved);
                    }
                }
            }
            next += 1;
        }
    }

    fn hop(&self, footings: Vec<Footing>, hop: Used) -> Vec<Footing> {
        if hop == Used::Drop {
            // One at a time, since the first node of a chute can be both a footing and the end.
            let beyond = |lip: Footing| {
                let (first, mut reached) = (lip.node, vec![lip]);
                self.spread(&mut reached, true, |from, _| {
                    from == first || self.map.graph.nodes[from].is_passing
                });
                reached.into_iter().skip(1)
            };
            return footings.into_iter().flat_map(beyond).collect();
        }
        let taken = footings.iter().flat_map(|from| {
            let moves = self.map.moves(from.node).filter(|&(by, ..)| by == Some(hop));
            moves.map(move |(_, to, cost)| {
                let mut moved = self.moved(from, to, cost);
                moved.doors.extend(self.map.doors_passed(from.node, hop, to).iter().map(|it| it.0));
                moved
            })
        });
        taken.collect()
    }

    /// A leg that needs a door that is not marked has no footing at its end.
    fn walk(
        &self,
        mut footings: Vec<Footing>,
        [from, to]: [[f64; 3]; 2],
        is_marked: impl Fn(&DoorId) -> bool,
    ) -> Vec<Footing> {
        let cells = (to[0] - from[0]).hypot(to[2] - from[2]) / self.map.graph.cell;
        let count = (cells / STRIDE).ceil().max(1.0);
        let point =
            |index: u32| [0, 1, 2].map(|i| from[i] + (to[i] - from[i]) * f64::from(index) / count);
        let is_level = |from: usize, to: usize| {
            self.map.place(from).y - self.map.place(to).y <= self.map.graph.body.climb
        };
        for index in 1..=count as u32 {
            let (before, here) = (point(index - 1), point(index));
            self.spread(&mut footings, false, |from, to| {
                is_level(from, to)
                    && self.meets(to, [before, here])
                    && self.map.doors_entered(from, to).all(|door| is_marked(&door.0))
            });
            footings.retain(|it| self.holds(it.node, here));
            footings.sort_by(|a, b| a.node.cmp(&b.node).then(a.cost.total_cmp(&b.cost)));
            footings.dedup_by_key(|it| it.node);
            footings
                .iter_mut()
                .for_each(|it| it.cost += cells / count * self.map.multiplier(it.node));
        }
        footings
    }
}
