//! Finds the polygon that each end of a path lies in.
//!
//! Most points need only their tile (`locate`). Any other is snapped on the lattice. If it is then
//! outside the polygons, the lattice is walked until one is met (`strip`).

use std::collections::VecDeque;

use super::locate::locate_in_tile;
use super::scene::{Anchor, Scene};
use super::strip::{Foot, LatticeWalk};
use super::sweep::is_clear;
use crate::Result;
use crate::base::space::hash::FastSet;
use crate::base::space::{Direction, Location, Place, RegionKey, SHORT_DIRECTIONS};
use crate::navigation::bake::Width;
use crate::navigation::polygons::{lerp, squared_distance};
use crate::navigation::search::points::locate;
use crate::navigation::search::snap::{fit_point, reach_cells, stance};
use crate::navigation::search::{Cursor, Walk};
use crate::navigation::tables::Lookup;

/// How many cells of a leg from a strip are checked on the lattice, before polygons take over.
const LATTICE_LEG_CELLS: f64 = 8.0;
/// How far a start inside an obstacle is moved, at most. A goal is moved only as far as a snap.
const MAX_WAY_OUT_CELLS: f64 = 128.0;

#[derive(Debug, Default)]
pub(super) struct End {
    /// In world units.
    pub position: [f64; 3],
    pub anchor: Anchor,
    /// Its node, if it lies in a strip. The anchor is then not at its position.
    pub strip_node: Option<Place>,
    /// The corners between its position and its anchor, in that order.
    pub corners: Vec<[f64; 3]>,
}

/// Why an end has no polygon.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Stranded {
    NoNode,
    Unloaded(RegionKey),
    /// It is inside a block or an obstacle.
    Sealed,
    /// Only a search over nodes can start or end there.
    OffPolygons,
}

impl End {
    #[inline]
    pub(super) fn find(
        &mut self,
        scene: &Scene<'_>,
        location: Location,
        is_start: bool,
    ) -> Result<Result<(), Stranded>> {
        self.strip_node = None;
        self.corners.clear();
        let Some((anchor, position)) = locate_in_tile(scene, location) else {
            return self.find_on_lattice(scene, location, is_start);
        };
        (self.anchor, self.position) = (anchor, position);
        Ok(Ok(()))
    }

    #[inline(never)]
    fn find_on_lattice(
        &mut self,
        scene: &Scene<'_>,
        location: Location,
        is_start: bool,
    ) -> Result<Result<(), Stranded>> {
        let walk = scene.view.walk(scene.walker)?;
        let mut node = match locate(&walk, location)? {
            Lookup::Found(node) if node.slot.is_passing() => return Ok(Err(Stranded::OffPolygons)),
            Lookup::Found(node) => node,
            Lookup::Unloaded(key) => return Ok(Err(Stranded::Unloaded(key))),
            Lookup::Nothing => return Ok(Err(Stranded::NoNode)),
        };
        let mut point = location.point();
        if walk.word(&node).is_sealed() {
            let reach = if is_start {
                MAX_WAY_OUT_CELLS
            } else {
                reach_cells(&walk.view.layout, walk.rules.body)
            };
            let Some(open) = point.take().and_then(|point| way_out(&walk, node, point, reach))
            else {
                return Ok(Err(Stranded::Sealed));
            };
            node = open;
        }
        let place = node.place();
        if scene.tiles.frame().stands_outside(place.column(), node.room()) {
            return Ok(Err(Stranded::OffPolygons));
        }
        self.position =
            point.map_or_else(|| stance(&walk, place), |point| fit_point(&walk, place, point));
        let lattice = LatticeWalk { scene, walk };
        let mut start = Foot { node, at: self.in_cells(scene) };
        if let Some(at) = lattice.moved_to_free_pixel(start) {
            (start.at, self.position) = (at, scene.position(at, place.y));
        }
        if let Some(anchor) = lattice.polygon_under(start) {
            self.anchor = anchor;
            return Ok(Ok(()));
        }
        self.strip_node = Some(place);
        let anchor = lattice
            .step_onto_polygon(start)
            .or_else(|| lattice.walk_to_polygon(start, &mut self.corners));
        Ok(anchor.map(|anchor| self.anchor = anchor).ok_or(Stranded::OffPolygons))
    }

    /// The cost of the legs between the end's position and its anchor.
    #[inline]
    pub(super) fn strip_cost(&self, scene: &Scene<'_>) -> f32 {
        if self.strip_node.is_none() {
            return 0.0;
        }
        let tile = scene.tiles.get(self.anchor.id.tile);
        let corners = self.corners.iter().map(|&[x, _, z]| [x, z].map(|v| v / scene.grid().cell));
        let (mut from, mut cells) = (self.in_cells(scene), 0.0);
        for to in corners.chain([scene.in_cells(tile.origin, self.anchor.at)]) {
            cells += squared_distance(std::mem::replace(&mut from, to), to).sqrt() as f32;
        }
        cells * scene.units_per_cell * tile.polygon(self.anchor.id.polygon).multiplier
    }

    #[inline]
    pub(super) fn in_cells(&self, scene: &Scene<'_>) -> [f64; 2] {
        [self.position[0], self.position[2]].map(|v| v / scene.grid().cell)
    }

    /// Whether a leg from an end in a strip can lead straight to a point, past the end's anchor.
    pub(super) fn sees(&self, scene: &Scene<'_>, to: &Anchor) -> Option<()> {
        let (walk, frame) = (scene.view.walk(scene.walker).ok()?, scene.tiles.frame());
        let fit = scene.view.layout.fits[walk.rules.body];
        // The lattice doesn't know how far a small body on squares keeps from walls.
        let node = self
            .strip_node
            .filter(|_| self.corners.is_empty() && (frame.is_sampled || fit.radius == 0.0))?;
        let (lattice, tile) = (LatticeWalk { scene, walk }, scene.tiles.get(to.id.tile));
        let line = [self.in_cells(scene), scene.in_cells(tile.origin, to.at)];
        let part = (LATTICE_LEG_CELLS / squared_distance(line[0], line[1]).sqrt()).min(1.0);
        let foot = lattice
            .follow(Foot { node: walk.locate(node).found()?, at: line[0] }, lerp(line, part))?;
        let multiplier =
            scene.tiles.get(self.anchor.id.tile).polygon(self.anchor.id.polygon).multiplier;
        is_clear(scene, &lattice.polygon_under(foot)?, to, multiplier).then_some(())
    }
}

/// For a wide body's point on a sealed node, the nearest open node within `reach` cells that the
/// body can walk out to.
fn way_out<'a>(
    walk: &Walk<'a>,
    sealed: Cursor<'a>,
    point: [f64; 3],
    reach: f64,
) -> Option<Cursor<'a>> {
    let (layout, lattice) = (&walk.view.layout, walk.lattice());
    let cells = [point[0], point[2]].map(|v| v / layout.grid.cell);
    let mut to_visit =
        VecDeque::from_iter((layout.fits[walk.rules.body].width == Width::Wide).then_some(sealed));
    let (mut reached, mut least, mut best) = (FastSet::default(), reach * reach, None);
    while let Some(at) = to_visit.pop_front() {
        for (next, _) in Direction::each(at.slot.exits() & SHORT_DIRECTIONS)
            .filter_map(|way| walk.step(&at, way).found())
        {
            let gap = squared_distance(lattice.center(next.column()), cells);
            if gap < least && !next.slot.is_passing() && reached.insert(next.node) {
                match walk.word(&next).is_sealed() {
                    true => to_visit.push_back(next),
                    false => (least, best) = (gap, Some(next)),
                }
            }
        }
    }
    best
}
