//! Answers on polygons what one path between two points can't: which of a goal's targets to go to,
//! how near one can get to a place that is cut off, and which door is in the way.
//!
//! Each gives `None` if only a search over nodes can tell.

use std::cell::Cell;

use super::ends::End;
use super::exits::each_exit;
use super::nearest::{NearestSearch, Target};
use super::scene::{Anchor, Scene};
use super::sweep::nudged;
use crate::Result;
use crate::base::space::hash::FastSet;
use crate::base::space::{Location, Place};
use crate::navigation::graph::DoorId;
use crate::navigation::polygons::{self, BusyTiles, PolygonId};
use crate::navigation::search::node_flood::NodeFlood;
use crate::navigation::search::reach::first_refusal;
use crate::navigation::search::{Cursor, Walk, squared_distance};
use crate::navigation::tables::Node;

/// Polygons end short of walls, so the nodes within this many cells of their nearest point count
/// too.
const STRIP_CELLS: f64 = 3.0;
const MAX_STRIP_NODES: usize = 1024;

#[derive(Debug, Default)]
pub(crate) struct GoalSearch {
    pub busy: BusyTiles,
    end: End,
    /// Sorted by polygon.
    targets: Vec<Target>,
    nearest: NearestSearch,
    flood: NodeFlood,
    /// The polygons and targets visited since the caller last reset this count.
    pub work: u64,
}

impl GoalSearch {
    /// The cheapest of `targets` to reach, or `Some(None)` if none can be reached.
    pub(crate) fn nearest(
        &mut self,
        walk: &Walk<'_>,
        from: Location,
        targets: &[Node],
    ) -> Result<Option<Option<Place>>> {
        Scene::with(walk.view, walk.walker, self.busy, |scene, _| {
            let Some(start) = self.anchor(scene, from, true)? else { return Ok(None) };
            let has_all = self.anchor_targets(scene, walk, targets)?;
            let nearest = self.nearest.run(scene, &start, &self.targets, &mut self.work);
            Ok((has_all || nearest.is_some()).then_some(nearest))
        })
    }

    /// The first door that refuses the walker, on the way to a target that passes the fewest such
    /// doors.
    pub(crate) fn door_in_the_way(
        &mut self,
        walk: &Walk<'_>,
        from: Location,
        targets: &[Node],
    ) -> Result<Option<DoorId>> {
        Scene::with(walk.view, walk.walker, self.busy, |scene, _| {
            let Some(start) = self.anchor(scene, from, true)? else { return Ok(None) };
            self.anchor_targets(scene, walk, targets)?;
            let goals = Vec::from_iter(self.targets.iter().map(|target| target.id));
            let work = Cell::from_mut(&mut self.work);
            Ok(first_refusal(start.id, &goals, |id| {
                let mut exits = Vec::new();
                each_exit(scene, id, |exit| exits.push((exit.to, exit.refusal)));
                work.set(work.get() + 1);
                exits.into_iter()
            }))
        })
    }

    /// The node nearest to `goal` in a straight line, of those that can be reached and have a way
    /// back.
    pub(crate) fn closest(
        &mut self,
        walk: &Walk<'_>,
        from: Location,
        goal: Place,
    ) -> Result<Option<Place>> {
        let grid = walk.view.grid();
        let gap = |place: Place| squared_distance(&grid, place, goal).sqrt() / grid.cell;
        Scene::with(walk.view, walk.walker, self.busy, |scene, _| {
            let Some(start) = self.anchor(scene, from, true)? else { return Ok(None) };
            let center = grid.lattice.center(goal.column());
            let approach = |id| nearest_point(scene, id, center);
            let mut points = Vec::from_iter(reachable(scene, start.id).into_iter().map(approach));
            points.sort_unstable_by_key(|&(cells, anchor)| (cells.to_bits(), anchor.id));
            self.work += points.len() as u64;
            let mut best = None::<(u64, Place)>;
            for (cells, anchor) in points {
                let limit = best.map_or(f64::INFINITY, |(_, place)| gap(place) + STRIP_CELLS);
                if cells > limit {
                    break;
                }
                let Some(first) = node_under(scene, walk, &anchor) else { continue };
                let limit = limit.min(gap(first.place()) + STRIP_CELLS);
                let is_near = |at: &Cursor<'_>| gap(at.place()) <= limit;
                self.flood.run(walk, first.node, MAX_STRIP_NODES, is_near, |_| false);
                for at in self.flood.two_way_nodes(walk).map(|node| walk.at(node)) {
                    let found =
                        (!at.slot.is_passing()).then(|| (gap(at.place()).to_bits(), at.place()));
                    best = [best, found].into_iter().flatten().min();
                    self.work += 1;
                }
            }
            Ok(best.map(|(_, place)| place))
        })
    }

    fn anchor(
        &mut self,
        scene: &Scene<'_>,
        at: Location,
        is_start: bool,
    ) -> Result<Option<Anchor>> {
        Ok(self.end.find(scene, at, is_start)?.ok().map(|()| self.end.anchor))
    }

    /// Fills `targets`, and says whether each of `nodes` has a polygon.
    fn anchor_targets(
        &mut self,
        scene: &Scene<'_>,
        walk: &Walk<'_>,
        nodes: &[Node],
    ) -> Result<bool> {
        self.targets.clear();
        for place in nodes.iter().map(|&node| walk.place(node)) {
            let at = walk.lattice().center(place.column());
            let anchor = self.anchor(scene, place.into(), false)?;
            self.targets.extend(anchor.map(|anchor| Target { id: anchor.id, at, place }));
        }
        self.targets.sort_unstable_by_key(|target| (target.id, target.place));
        self.work += nodes.len() as u64;
        Ok(self.targets.len() == nodes.len())
    }
}

/// Every polygon that the walker can get to from `start` and come back from. If `start` is in a
/// door, it need only come back to one just outside.
fn reachable(scene: &Scene<'_>, start: PolygonId) -> Vec<PolygonId> {
    let (mut reached, mut seen, mut next) = (vec![start], FastSet::from_iter([start]), 0);
    // Each move, as the polygon that it enters and the one that it leaves.
    let mut moves = Vec::new();
    while let Some(&id) = reached.get(next) {
        each_exit(scene, id, |exit| {
            moves.extend(exit.refusal.is_none().then_some((exit.to, id)));
            reached.extend((exit.refusal.is_none() && seen.insert(exit.to)).then_some(exit.to));
        });
        next += 1;
    }
    let is_in_door = |id: PolygonId| scene.tiles.get(id.tile).polygon(id.polygon).zone != 0;
    (reached, seen, next) = (vec![start], FastSet::from_iter([start]), 0);
    // The moves are in breadth-first order, so one pass finds the ways out of the door.
    for &(to, from) in moves.iter().filter(|it| is_in_door(it.1)) {
        reached.extend((seen.contains(&from) && seen.insert(to)).then_some(to));
    }
    moves.sort_unstable();
    while let Some(&id) = reached.get(next) {
        let arrivals =
            moves[moves.partition_point(|it| it.0 < id)..].iter().take_while(|it| it.0 == id);
        reached.extend(arrivals.map(|it| it.1).filter(|&from| seen.insert(from)));
        next += 1;
    }
    reached
}

/// The distance in cells from `point` to a polygon, and the polygon's nearest point.
fn nearest_point(scene: &Scene<'_>, id: PolygonId, point: [f64; 2]) -> (f64, Anchor) {
    let tile = scene.tiles.get(id.tile);
    let at = tile.nearest_point(id.polygon, scene.in_units(tile.origin, point));
    let cells = polygons::squared_distance(scene.in_cells(tile.origin, at), point).sqrt();
    (cells, Anchor { id, at, floor: 0 })
}

pub(super) fn node_under<'a>(
    scene: &Scene<'_>,
    walk: &Walk<'a>,
    anchor: &Anchor,
) -> Option<Cursor<'a>> {
    let (tile, frame) = (scene.tiles.get(anchor.id.tile), scene.tiles.frame());
    let inside = nudged(scene, anchor.id, anchor.at).at;
    let column = frame.owner(frame.pixel_at(scene.in_cells(tile.origin, inside)));
    let mut places = scene.tiles.floors(column).map(|floor| column.at(floor));
    let layer = tile.polygon(anchor.id.polygon).layer;
    walk.locate(places.find(|&place| tile.layer_of(place) == layer)?).found()
}
