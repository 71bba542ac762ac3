//! A* over portals, which finds the *corridor*: the polygons that a path passes through.
//!
//! Each portal has one label, placed at whichever of a few points along it has the least cost plus
//! heuristic. So costs are close to those of the final path, even through large polygons. The
//! heuristic is the straight line or the landmarks' bound, whichever is more, and the first,
//! *hasty* search inflates it slightly, as in weighted A*. No label is expanded twice.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use super::scene::{Anchor, Scene, Shortcuts};
use crate::base::space::RegionKey;
use crate::navigation::bake::Width;
use crate::navigation::polygons::{CELL_UNITS, RowRange, Tile, TileIndex};
use crate::navigation::polygons::{HopKind, Landmarks, NONE, PolygonId, Portal, PortalKind, Row};
use crate::navigation::polygons::{squared_distance, unpack};

/// How much a hasty search inflates each heuristic. More would expand fewer labels, for longer
/// paths.
const LINE_WEIGHT: f32 = 1.1;
const LANDMARK_WEIGHT: f32 = 1.05;
/// The longest portal that a hasty search always crosses in its middle.
const SHORT_PORTAL_UNITS: f32 = 8.0 * CELL_UNITS as f32;
/// A label's estimate once it has been expanded, which no other can beat.
const CLOSED: f32 = -1.0;

/// How a visit's polygon was reached from its parent's.
#[derive(Clone, Copy, Debug)]
pub(super) enum Exit {
    Start,
    Portal(u32),
    Hop { hop: u32, landing: u32 },
}

/// An arrival in a polygon.
#[derive(Clone, Copy, Debug)]
pub(super) struct Visit {
    pub id: PolygonId,
    /// In units from its tile's origin.
    pub at: [f32; 2],
    cost: f32,
    label: u32,
    /// The portal that leads back, or [`NONE`].
    pub entry: u32,
    pub parent: u32,
    pub exit: Exit,
}

/// Where a tile's labels are, if `search` is the current one.
#[derive(Clone, Copy, Debug, Default)]
struct Page {
    search: u64,
    first_label: u32,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Progress {
    /// This visit is in the goal's polygon.
    Arrived(u32),
    Exhausted,
    Paused,
}

#[derive(Clone, Copy, Debug)]
pub(super) enum Care {
    Hasty,
    /// Looks for a better path, and gives up at estimates over `limit`.
    Careful {
        limit: f32,
    },
}

/// A summary of the ground that a search has covered, for bounding the error of its cost.
pub(super) struct GroundMet {
    /// The least and the greatest cost multiplier.
    pub multipliers: [f32; 2],
    /// How many of its hops were single steps. Those are thinned, so each may hide a cheaper step
    /// beside it.
    pub steps: u32,
}

/// What the heuristic knows of the goal.
#[derive(Clone, Copy, Debug, Default)]
struct Target {
    id: PolygonId,
    /// In units from the world's origin.
    origin: [i64; 2],
    at: [f32; 2],
    range: RowRange,
    /// The cost of a step of the landmarks' distances, inflated.
    landmark_scale: f32,
    /// The least cost of a unit of length, inflated.
    line_scale: f32,
    shortcuts: Shortcuts,
    /// The square of the longest portal that is crossed in its middle.
    short_portal: f32,
}

#[derive(Debug, Default)]
pub(super) struct CorridorSearch {
    pub visits: Vec<Visit>,
    /// Each entry has an estimate's bits in the high half, and a visit's index in the low.
    open: BinaryHeap<Reverse<u64>>,
    /// The least entry, kept out of `open` because it is usually the next to be taken.
    held: Option<u64>,
    /// For each portal and then each landing of the tiles reached, its best estimate.
    labels: Vec<f32>,
    pages: Vec<Page>,
    searches: u64,
    /// The initial value of every label, and so the estimate to beat.
    limit: f32,
    target: Target,
    /// The unloaded regions that the search has run into.
    pub missing: Vec<RegionKey>,
}

/// The polygon that is being left.
struct Departure<'a> {
    index: u32,
    visit: Visit,
    multiplier: f32,
    /// This and the following fields are the same throughout a tile.
    tile: &'a Tile,
    rows: &'a [Row],
    first_label: u32,
    /// In units from the tile's origin.
    goal: [f32; 2],
}

impl CorridorSearch {
    pub(super) fn begin(
        &mut self,
        scene: &Scene<'_>,
        landmarks: Option<&Landmarks>,
        [start, goal]: [&Anchor; 2],
        care: Care,
    ) {
        let (line_weight, short_portal, limit) = match care {
            Care::Hasty => (LINE_WEIGHT, SHORT_PORTAL_UNITS, f32::INFINITY),
            Care::Careful { limit } => (1.0, 0.0, limit),
        };
        self.limit = limit;
        let (tiles, tile) = (&scene.tiles, scene.tiles.get(goal.id.tile));
        let range = landmarks
            .map(|it| it.range(tile, it.rows(tiles, goal.id.tile, tile), goal.id.polygon, goal.at));
        self.target = Target {
            id: goal.id,
            origin: tile.origin,
            at: goal.at.map(|v| v as f32),
            range: range.unwrap_or_default(),
            landmark_scale: landmarks.map_or(0.0, |it| LANDMARK_WEIGHT * it.units_per_step),
            line_scale: line_weight * scene.least_multiplier,
            shortcuts: scene.shortcuts(goal),
            short_portal: short_portal * short_portal,
        };
        self.pages.resize(self.pages.len().max(tiles.len()), Page::default());
        (self.searches, self.held) = (self.searches + 1, Some(0));
        self.open.clear();
        self.missing.clear();
        self.labels.clear();
        self.labels.push(0.0);
        self.visits.clear();
        let at = [start.at[0] as f32, start.at[1] as f32];
        let first = Visit {
            id: start.id,
            at,
            cost: 0.0,
            label: 0,
            entry: NONE,
            parent: NONE,
            exit: Exit::Start,
        };
        self.visits.push(first);
        if start.id == goal.id {
            // Going straight has to compete with leaving the polygon.
            let cost = tile.polygon(goal.id.polygon).multiplier * distance(at, self.target.at);
            self.push(Visit { parent: 0, ..first }, cost);
        }
    }

    /// The landmarks' bound on the cost from a point to the goal. Their distances run through the
    /// ends of portals, so it subtracts half the longest portal that the search has reached.
    pub(super) fn bound(&self, scene: &Scene<'_>, landmarks: &Landmarks, from: &Anchor) -> f32 {
        let tile = scene.tiles.get(from.id.tile);
        let rows = landmarks.rows(&scene.tiles, from.id.tile, tile);
        let range = landmarks.range(tile, rows, from.id.polygon, from.at);
        let squared_cost = |visit: &Visit| {
            let tile = scene.tiles.get(visit.id.tile);
            let portal = tile.portals.get(visit.entry as usize)?;
            let along = minus(widen(portal.left), widen(portal.right));
            Some(dot(along, along) * tile.polygon(visit.id.polygon).multiplier.powi(2))
        };
        let longest = self.visits.iter().filter_map(squared_cost).fold(0.0, max).sqrt();
        f32::from(self.target.range.bound_from(&range)) * landmarks.units_per_step - 0.5 * longest
    }

    pub(super) fn ground_met(&self, scene: &Scene<'_>) -> GroundMet {
        let has_chutes = scene.view.layout.fits[scene.tiles.world.rules.body].width == Width::Wide;
        let mut met = GroundMet { multipliers: [f32::INFINITY, 0.0], steps: 0 };
        let is_taken =
            |it: &&Visit| self.labels[it.label as usize] == CLOSED || it.id == self.target.id;
        for visit in self.visits.iter().filter(is_taken) {
            let multiplier = scene.tiles.get(visit.id.tile).polygon(visit.id.polygon).multiplier;
            met.multipliers =
                [min(met.multipliers[0], multiplier), max(met.multipliers[1], multiplier)];
            if let Exit::Hop { hop, .. } = visit.exit {
                let lip = scene.tiles.get(self.visits[visit.parent as usize].id.tile);
                let hop = &lip.hops[hop as usize];
                // Over a drop of one cell, nodes may have a diagonal step that the hops lack.
                let is_one_cell = || {
                    let from = unpack(lip.vertices[hop.vertex as usize].at);
                    let to = scene.grid().lattice.center(hop.to.column());
                    squared_distance(scene.in_cells(lip.origin, from), to) < 2.25
                };
                met.steps += u32::from(match hop.kind {
                    HopKind::Step => true,
                    HopKind::Drop => !has_chutes || is_one_cell(),
                    HopKind::Link(..) => false,
                });
            }
        }
        met
    }

    /// Expands at most `budget` labels.
    pub(super) fn run(
        &mut self,
        scene: &Scene<'_>,
        landmarks: Option<&Landmarks>,
        budget: &mut u64,
    ) -> Progress {
        let mut last = None::<Departure<'_>>;
        while *budget > 0 {
            let Some(index) = self.pop() else { return Progress::Exhausted };
            let visit = self.visits[index as usize];
            if visit.id == self.target.id && visit.parent != NONE {
                return Progress::Arrived(index);
            }
            if std::mem::replace(&mut self.labels[visit.label as usize], CLOSED) == CLOSED {
                continue;
            }
            let from = match &mut last {
                Some(from) if from.visit.id.tile == visit.id.tile => from,
                _ => {
                    let tile = scene.tiles.get(visit.id.tile);
                    let rows =
                        landmarks.map_or(&[][..], |it| it.rows(&scene.tiles, visit.id.tile, tile));
                    let (first_label, goal) =
                        (self.first_label(visit.id.tile, tile), self.target.seen_from(tile));
                    last.insert(Departure {
                        index,
                        visit,
                        multiplier: 0.0,
                        tile,
                        rows,
                        first_label,
                        goal,
                    })
                }
            };
            (from.index, from.visit, from.multiplier) =
                (index, visit, from.tile.polygon(visit.id.polygon).multiplier);
            *budget -= 1;
            self.expand(scene, landmarks, from);
        }
        Progress::Paused
    }

    #[inline(always)]
    fn pop(&mut self) -> Option<u32> {
        let entry = match (self.held.take(), self.open.peek_mut()) {
            (Some(held), Some(mut first)) if first.0 < held => {
                std::mem::replace(&mut first.0, held)
            }
            (Some(held), _) => held,
            (None, first) => std::collections::binary_heap::PeekMut::pop(first?).0,
        };
        Some(entry as u32)
    }

    #[inline(always)]
    fn push(&mut self, visit: Visit, estimate: f32) {
        let entry = u64::from(estimate.to_bits()) << 32 | self.visits.len() as u64;
        self.labels[visit.label as usize] = estimate;
        self.visits.push(visit);
        match self.held {
            Some(held) => {
                self.open.push(Reverse(held.max(entry)));
                self.held = Some(held.min(entry));
            }
            None => self.held = Some(entry),
        }
    }

    #[inline(always)]
    fn first_label(&mut self, index: TileIndex, tile: &Tile) -> u32 {
        let page = &mut self.pages[index as usize];
        if page.search != self.searches {
            *page = Page { search: self.searches, first_label: self.labels.len() as u32 };
            self.labels
                .resize(self.labels.len() + tile.portals.len() + tile.landings.len(), self.limit);
        }
        page.first_label
    }

    #[inline(always)]
    fn expand(&mut self, scene: &Scene<'_>, landmarks: Option<&Landmarks>, from: &Departure<'_>) {
        let (tile, visit) = (from.tile, &from.visit);
        let polygon = tile.polygon(visit.id.polygon);
        let goal = if visit.id.tile == self.target.id.tile { self.target.id.polygon } else { NONE };
        let (first, count) = (polygon.portals.start, polygon.portals.end - polygon.portals.start);
        // Starting just after the entry portal skips it without a branch.
        let (start, exits) =
            if visit.entry == NONE { (first, count) } else { (visit.entry + 1, count - 1) };
        for exit in (start..start + exits)
            .map(|exit| if exit >= first + count { exit - count } else { exit })
        {
            let portal = &tile.portals[exit as usize];
            if portal.kind == PortalKind::Other || portal.beyond == goal && goal != NONE {
                self.cross_slowly(scene, from, exit);
            } else if portal.kind == PortalKind::Plain
                && self.labels[(from.first_label + portal.twin) as usize] != CLOSED
            {
                let label = from.first_label + portal.twin;
                let best = from.crossing(&self.target, portal, [portal.right, portal.left]);
                if best.estimate < self.labels[label as usize] {
                    let (id, exit) =
                        (PolygonId { polygon: portal.beyond, ..visit.id }, Exit::Portal(exit));
                    self.push(
                        Visit {
                            id,
                            at: best.at,
                            cost: best.cost,
                            label,
                            entry: portal.twin,
                            parent: from.index,
                            exit,
                        },
                        best.estimate,
                    );
                }
            }
        }
        if polygon.has_hops {
            self.take_hops(scene, landmarks, from);
        }
    }

    /// Crosses a portal into another tile, a door's zone or the goal's polygon.
    #[inline(never)]
    fn cross_slowly(&mut self, scene: &Scene<'_>, from: &Departure<'_>, exit: u32) {
        let (tile, id, portal) = (from.tile, from.visit.id, &from.tile.portals[exit as usize]);
        scene.tiles.each_beyond(
            id.tile,
            tile,
            portal,
            #[inline(always)]
            |passage| {
                let (label, next) = (
                    self.first_label(passage.to.tile, passage.tile) + passage.entry,
                    passage.tile.polygon(passage.to.polygon),
                );
                let toll = scene.toll_between(tile, tile.polygon(id.polygon), passage.tile, next);
                let Some(toll) = toll.filter(|_| self.labels[label as usize] != CLOSED) else {
                    return;
                };
                let best = match passage.to == self.target.id {
                    true => from.best_crossing(passage.ends, |_, line| next.multiplier * line),
                    false => from.crossing(&self.target, portal, passage.ends),
                };
                if best.estimate + toll < self.labels[label as usize] {
                    let at = minus(best.at, offset(tile.origin, passage.tile.origin));
                    let (id, entry, exit) = (passage.to, passage.entry, Exit::Portal(exit));
                    self.push(
                        Visit {
                            id,
                            at,
                            cost: best.cost + toll,
                            label,
                            entry,
                            parent: from.index,
                            exit,
                        },
                        best.estimate + toll,
                    );
                }
            },
        );
    }

    #[inline(never)]
    fn take_hops(
        &mut self,
        scene: &Scene<'_>,
        landmarks: Option<&Landmarks>,
        from: &Departure<'_>,
    ) {
        let tiles = &scene.tiles;
        for index in from.tile.hops_of(from.visit.id.polygon) {
            let hop = &from.tile.hops[index as usize];
            let Some(toll) = scene.toll(&hop.entered) else { continue };
            let Some((other, landing)) = tiles.landing_of(from.visit.id.tile, hop) else {
                let unloaded =
                    scene.unloaded_region(hop.to).filter(|key| !self.missing.contains(key));
                self.missing.extend(unloaded);
                continue;
            };
            let tile = tiles.get(other);
            let label = self.first_label(other, tile) + tile.portals.len() as u32 + landing;
            if self.labels[label as usize] == CLOSED {
                continue;
            }
            let end = tile.landings[landing as usize];
            let lip = from.tile.vertices[hop.vertex as usize].at.map(f32::from);
            let (id, at) = (
                PolygonId { tile: other, polygon: end.polygon },
                tile.vertices[end.vertex as usize].at.map(f32::from),
            );
            let multiplier = tile.polygon(end.polygon).multiplier;
            let length = distance(minus(lip, offset(from.tile.origin, tile.origin)), at);
            let across = hop.cost(length, scene.units_per_cell);
            let cost =
                from.visit.cost + from.multiplier * distance(from.visit.at, lip) + across + toll;
            let line = distance(at, self.target.seen_from(tile));
            let rest = if id == self.target.id {
                multiplier * line
            } else {
                let rows = landmarks.map_or(&[][..], |it| it.rows(tiles, other, tile));
                self.target.estimate(line, self.target.landmark_bound(rows, end.vertex))
            };
            if cost + rest < self.labels[label as usize] {
                let exit = Exit::Hop { hop: index, landing };
                self.push(
                    Visit { id, at, cost, label, entry: NONE, parent: from.index, exit },
                    cost + rest,
                );
            }
        }
    }
}

/// A point on a portal.
struct Crossing {
    at: [f32; 2],
    cost: f32,
    estimate: f32,
}

impl Departure<'_> {
    /// Where to cross the part of a portal between `ends`.
    ///
    /// A short portal is crossed in its middle. That point doesn't depend on the previous one, so
    /// the processor can work on several expansions at once.
    #[inline(always)]
    fn crossing(&self, target: &Target, portal: &Portal, ends: [[i16; 2]; 2]) -> Crossing {
        let (right, left, bounds) =
            (widen(ends[0]), widen(ends[1]), target.landmark_bounds(self.rows, portal));
        if dot(minus(left, right), minus(left, right)) > target.short_portal {
            // A goal that is near the middle of a portal is far from both its ends. So what is
            // interpolated is only the detour that the landmarks add to the straight line.
            let detour = |at, bound| bound - target.line_scale * distance(at, self.goal);
            let detours = [detour(right, bounds[0]), detour(left, bounds[1])];
            return self.best_crossing(ends, |part, line| {
                let detour = detours[0] + (detours[1] - detours[0]) * part;
                target.estimate(line, target.line_scale * line + detour)
            });
        }
        let at = [0.5 * (right[0] + left[0]), 0.5 * (right[1] + left[1])];
        let cost = self.visit.cost + self.multiplier * distance(self.visit.at, at);
        Crossing {
            at,
            cost,
            estimate: cost
                + target.estimate(distance(at, self.goal), 0.5 * (bounds[0] + bounds[1])),
        }
    }

    /// The best of four points of a portal: its ends, its middle, and where the line to the goal
    /// meets it. `heuristic` takes a point's place along the portal and its distance from the goal.
    /// The four are worked out side by side, so that the compiler can use one vector for them.
    #[inline(always)]
    fn best_crossing(
        &self,
        [right, left]: [[i16; 2]; 2],
        heuristic: impl Fn(f32, f32) -> f32,
    ) -> Crossing {
        let (right, along) = (widen(right), minus(widen(left), widen(right)));
        let (here, goal) = (minus(self.visit.at, right), minus(self.goal, right));
        let off_portal = |[x, z]: [f32; 2]| (x * along[1] - z * along[0]).abs();
        let (near, far) = (off_portal(here) + 1e-3, off_portal(goal));
        // A goal on this side of the portal counts as its mirror image.
        let meeting =
            (dot(here, along) * far + dot(goal, along) * near) / ((near + far) * dot(along, along));
        let parts = [max(min(meeting, 1.0), 0.0), 0.0, 1.0, 0.5];
        let (mut costs, mut estimates) = ([0.0; 4], [0.0; 4]);
        for lane in 0..4 {
            let at = [along[0] * parts[lane], along[1] * parts[lane]];
            costs[lane] = self.visit.cost + self.multiplier * distance(here, at);
            let estimate = costs[lane] + heuristic(parts[lane], distance(at, goal));
            // The lowest two bits say which lane has won.
            estimates[lane] = f32::from_bits(estimate.to_bits() & !3 | lane as u32);
        }
        let estimate = min(min(estimates[0], estimates[2]), min(estimates[1], estimates[3]));
        let lane = (estimate.to_bits() & 3) as usize;
        Crossing {
            at: [right[0] + along[0] * parts[lane], right[1] + along[1] * parts[lane]],
            cost: costs[lane],
            estimate,
        }
    }
}

impl Target {
    #[inline(always)]
    fn seen_from(&self, tile: &Tile) -> [f32; 2] {
        minus(self.at, offset(self.origin, tile.origin))
    }

    /// `rows` are empty without landmarks.
    #[inline(always)]
    fn landmark_bound(&self, rows: &[Row], vertex: u32) -> f32 {
        rows.get(vertex as usize)
            .map_or(0.0, |row| f32::from(self.range.bound(row)) * self.landmark_scale)
    }

    /// At a portal's right and left end.
    #[inline(always)]
    fn landmark_bounds(&self, rows: &[Row], portal: &Portal) -> [f32; 2] {
        [
            self.landmark_bound(rows, portal.right_vertex),
            self.landmark_bound(rows, portal.left_vertex),
        ]
    }

    #[inline(always)]
    fn estimate(&self, line: f32, landmark_bound: f32) -> f32 {
        max(self.shortcuts.bound(line * self.line_scale), landmark_bound)
    }
}

#[inline(always)]
fn widen([x, z]: [i16; 2]) -> [f32; 2] {
    [x.into(), z.into()]
}

#[inline(always)]
fn offset(from: [i64; 2], to: [i64; 2]) -> [f32; 2] {
    [(to[0] - from[0]) as f32, (to[1] - from[1]) as f32]
}

#[inline(always)]
fn minus(a: [f32; 2], b: [f32; 2]) -> [f32; 2] {
    [a[0] - b[0], a[1] - b[1]]
}

#[inline(always)]
fn dot(a: [f32; 2], b: [f32; 2]) -> f32 {
    a[0] * b[0] + a[1] * b[1]
}

#[inline(always)]
fn distance(a: [f32; 2], b: [f32; 2]) -> f32 {
    dot(minus(a, b), minus(a, b)).sqrt()
}

/// One instruction, where `f32::min` takes several to handle NaN.
#[inline(always)]
fn min(a: f32, b: f32) -> f32 {
    if a < b { a } else { b }
}

#[inline(always)]
fn max(a: f32, b: f32) -> f32 {
    if a > b { a } else { b }
}
