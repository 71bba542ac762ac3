//! Pulls a path taut through its corridor, by the funnel algorithm (Lee and Preparata, "Euclidean
//! shortest paths in the presence of rectilinear barriers", 1984).
//!
//! The path has a *stop* at both ends of each hop, and wherever the ground's cost or wetness
//! changes. The stretches between stops are pulled one by one. A bend at a corner that is on no
//! wall, such as a tile's, shows that the search went round it on the worse side. It is cut if the
//! line is clear, and otherwise the corridor is led round the other side.

use super::corridor::{Exit, Visit};
use super::scene::{Anchor, Scene};
use super::sweep::{is_clear, nudged};
use crate::navigation::polygons::{
    NONE, PolygonId, Portal, Tile, lerp, nearest_on_segment, squared_distance, unpack,
};
use crate::navigation::tables::Wetness;

/// How many times the stops between two costs are moved to their cheapest crossing points.
const REFRACTION_PASSES: usize = 2;
/// How many times a corridor is led round the other side of a corner that is on no wall.
const MAX_DETOURS: usize = 4;
/// Points this near in units are the same.
const TOUCHING: f64 = 0.01;

#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Spot {
    /// In units from the origin of the start's tile.
    pub at: [f64; 2],
    pub floor: i32,
    is_on_wall: bool,
}

impl Spot {
    #[inline(always)]
    fn of(tile: &Tile, origin: [i64; 2], vertex: u32) -> Self {
        let vertex = &tile.vertices[vertex as usize];
        Self {
            at: tile.seen_from(origin, unpack(vertex.at)),
            floor: vertex.floor,
            is_on_wall: vertex.is_on_wall,
        }
    }

    #[inline(always)]
    fn or_nearer(self, other: Self, to: Self) -> Self {
        if squared_distance(other.at, to.at) < squared_distance(self.at, to.at) {
            other
        } else {
            self
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum GateKind {
    Portal,
    /// A portal at which cost or wetness changes. The path crosses it at this fraction from its
    /// right end to its left.
    CostChange(f32),
    /// An end of the path.
    End,
    /// The start of a hop of the tile that the path is in.
    Lip {
        hop: u32,
    },
    Landing,
}

/// A portal or a point that the path passes.
#[derive(Clone, Copy, Debug)]
pub(super) struct Gate {
    pub right: Spot,
    pub left: Spot,
    pub kind: GateKind,
    /// The polygon that the path is in after it.
    pub to: PolygonId,
    pub multiplier: f32,
    pub is_in_zone: bool,
    pub wetness: Wetness,
}

impl Gate {
    #[inline(always)]
    fn new([right, left]: [Spot; 2], kind: GateKind, tile: &Tile, to: PolygonId) -> Self {
        let polygon = tile.polygon(to.polygon);
        Self {
            right,
            left,
            kind,
            to,
            multiplier: polygon.multiplier,
            is_in_zone: polygon.zone != 0,
            wetness: polygon.wetness,
        }
    }

    /// The gate of a portal of `before`. `entry` is the portal of `after` that leads back.
    #[inline(always)]
    fn across(
        [before, after]: [&Tile; 2],
        origin: [i64; 2],
        portal: &Portal,
        entry: u32,
        to: PolygonId,
    ) -> Self {
        let mut right = Spot::of(before, origin, portal.right_vertex);
        let mut left = Spot::of(before, origin, portal.left_vertex);
        if portal.beyond == NONE {
            // The next tile may have cut the border into shorter portals.
            let back = &after.portals[entry as usize];
            right = right.or_nearer(Spot::of(after, origin, back.left_vertex), left);
            left = left.or_nearer(Spot::of(after, origin, back.right_vertex), right);
        }
        Self::new([right, left], GateKind::Portal, after, to)
    }

    #[inline(always)]
    fn end(tile: &Tile, origin: [i64; 2], &Anchor { id, at, floor }: &Anchor) -> Self {
        Self::new(
            [Spot { at: tile.seen_from(origin, at), floor, is_on_wall: true }; 2],
            GateKind::End,
            tile,
            id,
        )
    }

    pub(super) fn at_part(&self, part: f64) -> Spot {
        let rise = (f64::from(self.left.floor) - f64::from(self.right.floor)) * part;
        Spot {
            at: lerp([self.right.at, self.left.at], part),
            floor: self.right.floor + rise as i32,
            is_on_wall: true,
        }
    }

    /// The gate's nearest point to `point`, from 0 at its right end to 1 at its left.
    pub(super) fn part_nearest(&self, point: [f64; 2]) -> f64 {
        let ends @ [right, left] = [self.right.at, self.left.at];
        (squared_distance(right, nearest_on_segment(ends, point))
            / squared_distance(right, left).max(TOUCHING))
        .sqrt()
    }

    /// Where the path must cross the gate, if the gate is a stop.
    #[inline]
    fn stop(&self) -> Option<Spot> {
        match self.kind {
            GateKind::Portal => None,
            GateKind::CostChange(part) => Some(self.at_part(part.into())),
            _ => Some(self.right),
        }
    }
}

/// A corner of the path.
#[derive(Clone, Copy, Debug)]
pub(super) struct Bend {
    pub spot: Spot,
    /// The last gate that it lies on.
    pub gate: usize,
}

#[derive(Debug, Default)]
pub(super) struct Funnel {
    /// The origin of the start's tile, in units from the world's origin.
    pub origin: [i64; 2],
    pub gates: Vec<Gate>,
    pub bends: Vec<Bend>,
    /// The corridor's visits, from the goal back.
    visited: Vec<u32>,
}

impl Funnel {
    /// Lists the gates from `start` to the visit `last`, and on to `goal`. Without a visit, the
    /// path is the straight line.
    pub(super) fn set_corridor(
        &mut self,
        scene: &Scene<'_>,
        [start, goal]: [&Anchor; 2],
        visits: &[Visit],
        mut last: u32,
    ) {
        self.visited.clear();
        while let Some(visit) = visits.get(last as usize) {
            self.visited.push(std::mem::replace(&mut last, visit.parent));
        }
        let (tiles, mut id) = (&scene.tiles, start.id);
        let mut before = tiles.get(id.tile);
        let origin = before.origin;
        self.origin = origin;
        self.gates.clear();
        self.gates.push(Gate::end(before, origin, start));
        for visit in self.visited.iter().rev().map(|&index| &visits[index as usize]) {
            let after = if visit.id.tile == id.tile { before } else { tiles.get(visit.id.tile) };
            match visit.exit {
                Exit::Start => {}
                Exit::Portal(exit) => {
                    let portal = &before.portals[exit as usize];
                    let mut gate =
                        Gate::across([before, after], origin, portal, visit.entry, visit.id);
                    let last = &self.gates[self.gates.len() - 1];
                    if (gate.multiplier, gate.wetness) != (last.multiplier, last.wetness) {
                        gate.kind = GateKind::CostChange(
                            gate.part_nearest(after.seen_from(origin, visit.at.map(f64::from)))
                                as f32,
                        );
                    }
                    self.gates.push(gate);
                }
                Exit::Hop { hop, landing } => {
                    let lip = Spot::of(before, origin, before.hops[hop as usize].vertex);
                    let foot = Spot::of(after, origin, after.landings[landing as usize].vertex);
                    self.gates.push(Gate::new([lip; 2], GateKind::Lip { hop }, before, id));
                    self.gates.push(Gate::new([foot; 2], GateKind::Landing, after, visit.id));
                }
            }
            (id, before) = (visit.id, after);
        }
        self.gates.push(Gate::end(tiles.get(goal.id.tile), origin, goal));
    }

    /// Fills `bends`.
    pub(super) fn pull(&mut self, scene: &Scene<'_>) {
        self.pull_in_corridor(scene);
        for _ in 0..MAX_DETOURS {
            if !(1..self.bends.len() - 1).any(|at| self.lead_round(scene, self.bends[at])) {
                break;
            }
            self.pull_in_corridor(scene);
        }
    }

    fn pull_in_corridor(&mut self, scene: &Scene<'_>) {
        self.pull_stretches();
        for _ in 0..REFRACTION_PASSES {
            if !self.refract() {
                break;
            }
            self.pull_stretches();
        }
        self.cut_open_corners(scene);
    }

    /// What the path costs, with its links and forced doors.
    pub(super) fn cost(&self, scene: &Scene<'_>) -> f32 {
        let leg = |leg: &[Bend]| {
            let (gate, length) =
                (&self.gates[leg[0].gate], squared_distance(leg[0].spot.at, leg[1].spot.at).sqrt());
            let GateKind::Lip { hop } = gate.kind else { return gate.multiplier * length as f32 };
            let hop = &scene.tiles.get(gate.to.tile).hops[hop as usize];
            scene.toll(&hop.entered).unwrap_or(0.0) + hop.cost(length as f32, scene.units_per_cell)
        };
        let toll = |pair: &[Gate]| {
            let [from, to] = [0, 1].map(|at| scene.tiles.get(pair[at].to.tile));
            let polygons = [from.polygon(pair[0].to.polygon), to.polygon(pair[1].to.polygon)];
            scene.toll_between(from, polygons[0], to, polygons[1])
        };
        let forcing =
            self.gates.windows(2).take(if scene.walker.forces_doors { usize::MAX } else { 0 });
        let doors = forcing.filter(|pair| pair[1].is_in_zone && pair[1].kind != GateKind::Landing);
        self.bends.windows(2).map(leg).chain(doors.filter_map(toll)).sum()
    }

    fn pull_stretches(&mut self) {
        self.bends.clear();
        let mut apex = Bend { spot: self.gates[0].right, gate: 0 };
        while apex.gate + 1 < self.gates.len() {
            self.bends.push(apex);
            apex = self.next_bend(apex);
        }
        self.bends.push(apex);
    }

    /// Narrows the view from `apex` gate by gate, until one side crosses the other or it meets a
    /// stop.
    #[inline]
    fn next_bend(&self, apex: Bend) -> Bend {
        let (gates, from) = (&self.gates[..], apex.spot.at);
        let toward = |spot: &Spot| [spot.at[0] - from[0], spot.at[1] - from[1]];
        let turn = |one: [f64; 2], other: [f64; 2]| one[0] * other[1] - one[1] * other[0];
        let touches = |gate: &&Gate| {
            gate.kind == GateKind::Portal
                && squared_distance(from, nearest_on_segment([gate.right.at, gate.left.at], from))
                    < TOUCHING * TOUCHING
        };
        // Rounding may have put a stop just beyond a portal that it lies on.
        let is_stop = gates[apex.gate].kind != GateKind::Portal;
        let first = apex.gate
            + 1
            + if is_stop { gates[apex.gate + 1..].iter().take_while(touches).count() } else { 0 };
        let (mut right, mut left, mut right_gate, mut left_gate) =
            ([0.0; 2], [0.0; 2], first, first);
        for (index, gate) in (first..).zip(&gates[first..]) {
            let stop = gate.stop();
            let (to_right, to_left) = match &stop {
                Some(stop) => (toward(stop), toward(stop)),
                None => (toward(&gate.right), toward(&gate.left)),
            };
            if turn(left, to_right) > 0.0 && turn(right, to_right) >= 0.0 {
                return Bend { spot: gates[left_gate].left, gate: left_gate };
            }
            if turn(right, to_left) < 0.0 && turn(left, to_left) <= 0.0 {
                return Bend { spot: gates[right_gate].right, gate: right_gate };
            }
            if let Some(spot) = stop {
                return Bend { spot, gate: index };
            }
            (right, right_gate) =
                if turn(right, to_right) >= 0.0 { (to_right, index) } else { (right, right_gate) };
            (left, left_gate) =
                if turn(left, to_left) <= 0.0 { (to_left, index) } else { (left, left_gate) };
        }
        unreachable!("the last gate is a stop")
    }

    /// Moves each stop between two costs to where its two legs cost least. Says whether there is
    /// one.
    fn refract(&mut self) -> bool {
        let mut has_any = false;
        for at in 1..self.bends.len() - 1 {
            let index = self.bends[at].gate;
            let (gate, GateKind::CostChange(_)) = (self.gates[index], self.gates[index].kind)
            else {
                continue;
            };
            let legs = [
                (self.bends[at - 1], self.gates[index - 1].multiplier),
                (self.bends[at + 1], gate.multiplier),
            ];
            let cost = |part: f64| -> f64 {
                let leg = |&(bend, multiplier): &(Bend, f32)| {
                    f64::from(multiplier)
                        * squared_distance(bend.spot.at, gate.at_part(part).at).sqrt()
                };
                legs.iter().map(leg).sum()
            };
            // The cost is convex, so halving towards its downhill side finds the least.
            let (mut part, mut step) = (0.5_f64, 0.5);
            for _ in 0..8 {
                part = [part, (part - step).max(0.0), (part + step).min(1.0)]
                    .into_iter()
                    .min_by(|&a, &b| cost(a).total_cmp(&cost(b)))
                    .unwrap_or(part);
                step /= 2.0;
            }
            (self.gates[index].kind, self.bends[at].spot, has_any) =
                (GateKind::CostChange(part as f32), gate.at_part(part), true);
        }
        has_any
    }

    /// Removes the bends that are on no wall, where the line past them is clear. The new leg leaves
    /// the corridor, so it may pass no door and no stop.
    fn cut_open_corners(&mut self, scene: &Scene<'_>) {
        let (mut at, mut has_cut) = (1, false);
        while at + 1 < self.bends.len() {
            let [before, bend, after] = [at - 1, at, at + 1].map(|at| self.bends[at]);
            let is_suspect = (has_cut || !bend.spot.is_on_wall)
                && self.gates[bend.gate].kind == GateKind::Portal;
            has_cut = is_suspect
                && self.gates[before.gate..after.gate].iter().all(|gate| !gate.is_in_zone)
                && is_clear(
                    scene,
                    &self.leaving(scene, before),
                    &self.reaching(scene, after),
                    self.gates[bend.gate].multiplier,
                );
            if has_cut {
                self.bends.remove(at);
                at = (at - 1).max(1);
            } else {
                at += 1;
            }
        }
    }

    /// Leads the corridor round the other side of a bend that is on no wall, and says whether it
    /// did. All the ground around the bend must be alike, and outside doors.
    fn lead_round(&mut self, scene: &Scene<'_>, Bend { spot, gate: index }: Bend) -> bool {
        let (gates, origin) = (&mut self.gates, self.origin);
        if spot.is_on_wall || gates[index].kind != GateKind::Portal {
            return false;
        }
        let pivots = |gate: &Gate| [gate.right.at == spot.at, gate.left.at == spot.at];
        let (side, count) = (pivots(&gates[index]), gates.len());
        let is_in_fan = |gate: &&Gate| gate.kind == GateKind::Portal && pivots(gate) == side;
        let first = index - gates[..index].iter().rev().take_while(is_in_fan).count();
        let end = index + gates[index..].iter().take_while(is_in_fan).count();
        let (before, after) = (gates[first - 1], gates[end - 1].to);
        let is_alike = |gate: &Gate| {
            !gate.is_in_zone
                && (gate.multiplier, gate.wetness) == (before.multiplier, before.wetness)
        };
        if !gates[first - 1..end].iter().all(is_alike) {
            return false;
        }
        // The new gates are gathered behind the old ones, so that nothing is allocated.
        let mut id = before.to;
        while id != after {
            let (tile, mut next) = (scene.tiles.get(id.tile), None);
            for exit in tile.polygon(id.polygon).portals.clone() {
                let portal = &tile.portals[exit as usize];
                scene.tiles.each_beyond(id.tile, tile, portal, |passage| {
                    let gate = Gate::across(
                        [tile, passage.tile],
                        origin,
                        portal,
                        passage.entry,
                        passage.to,
                    );
                    next = next.or((pivots(&gate) == [side[1], side[0]]).then_some(gate));
                });
            }
            let is_new = |gate: &Gate| gates[count..].iter().all(|it| it.to != gate.to);
            let Some(gate) = next.filter(is_alike).filter(is_new) else {
                gates.truncate(count);
                return false;
            };
            gates.push(gate);
            id = gate.to;
        }
        gates[end..].rotate_left(count - end);
        gates.drain(first..end);
        true
    }

    /// A bend as an anchor in the polygon after it.
    pub(super) fn leaving(&self, scene: &Scene<'_>, bend: Bend) -> Anchor {
        self.anchor(scene, self.gates[bend.gate].to, bend)
    }

    /// A bend as an anchor in the polygon before it.
    pub(super) fn reaching(&self, scene: &Scene<'_>, bend: Bend) -> Anchor {
        let lies_on = |gate: &&Gate| {
            gate.kind == GateKind::Portal && [gate.right.at, gate.left.at].contains(&bend.spot.at)
        };
        let fan = self.gates[..bend.gate].iter().rev().take_while(lies_on).count();
        let to = if bend.gate + 1 == self.gates.len() { bend.gate } else { bend.gate - fan - 1 };
        self.anchor(scene, self.gates[to].to, bend)
    }

    fn anchor(&self, scene: &Scene<'_>, id: PolygonId, bend: Bend) -> Anchor {
        let origin = scene.tiles.get(id.tile).origin;
        nudged(
            scene,
            id,
            [0, 1].map(|axis| bend.spot.at[axis] + (self.origin[axis] - origin[axis]) as f64),
        )
    }
}
