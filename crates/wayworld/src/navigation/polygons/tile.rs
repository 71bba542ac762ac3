//! The polygons of one tile, over all of its loaded floors.
//!
//! Polygons are convex, and their corners run anticlockwise as seen with +X right and +Z up. A
//! tile names nothing in another tile by index, so each can be rebuilt alone.

use std::ops::Range;
use std::sync::Arc;

use super::frame::{PackedPoint, TilePoint};
use super::grid::{Bounds, PolygonGrid};
use super::heights::Heights;
use crate::base::space::{Column, Place, Volume};
use crate::navigation::graph::{DoorCell, LinkId};
use crate::navigation::tables::Wetness;

/// Marks a missing index.
pub(crate) const NONE: u32 = u32::MAX;

pub(super) fn pack(point: TilePoint) -> PackedPoint {
    point.map(|v| v as i16)
}

#[inline(always)]
pub(crate) fn unpack([x, z]: PackedPoint) -> [f64; 2] {
    [x.into(), z.into()]
}

/// The doors, and margins of doors, that a body is in or enters.
pub(crate) type Barriers = Box<[Arc<DoorCell>]>;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Vertex {
    pub at: PackedPoint,
    pub floor: i32,
    /// It is on a wall, so a path may have to bend round it.
    pub is_on_wall: bool,
}

/// A polygon's edge, which runs to the start of the next.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Edge {
    pub from: PackedPoint,
    pub vertex: u32,
    /// [`NONE`] for a wall.
    pub portal: u32,
}

/// An edge through which a polygon can be left. Left and right are as seen on the way out.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Portal {
    pub right: PackedPoint,
    pub left: PackedPoint,
    pub right_vertex: u32,
    pub left_vertex: u32,
    /// The polygon that it leads to, or [`NONE`] on the tile's border.
    pub beyond: u32,
    /// The portal that leads back. On the border, its own entry in [`Tile::borders`].
    pub twin: u32,
    pub kind: PortalKind,
}

/// What a search has to look at beyond a portal.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum PortalKind {
    /// Nothing: the polygon is in the same tile, and outside all doors.
    Plain,
    /// The polygon can be left only by the same portal.
    DeadEnd,
    /// It leads into a door's zone, or is on the tile's border.
    Other,
}

/// Identifies a stretch of border that can be crossed all along. Both tiles give it the same key.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct BorderRun {
    pub start: i32,
    pub floor: i32,
}

/// A portal on the tile's border.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct BorderPortal {
    /// 0 for +X, 1 for +Z, 2 for -X and 3 for -Z.
    pub side: u8,
    /// A portal of another floor overlaps it, so only `run` tells them apart.
    pub is_stacked: bool,
    /// Along the border, in units.
    pub start: i16,
    pub end: i16,
    pub run: BorderRun,
    pub portal: u32,
    pub polygon: u32,
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Polygon {
    pub edges: Range<u32>,
    pub portals: Range<u32>,
    /// The cost of a unit of length on it.
    pub multiplier: f32,
    /// Its entry in [`Tile::zones`].
    pub zone: u32,
    pub(super) bounds: Bounds,
    /// No polygon of a layer lies over another of it.
    pub layer: u16,
    pub has_hops: bool,
    pub wetness: Wetness,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum HopKind {
    /// A step that can't be taken back, or that the polygons are too coarse for.
    Step,
    Drop,
    /// With its cost in cells.
    Link(LinkId, f32),
}

/// A one-way move that leaves a polygon from a point inside it, as Detour's off-mesh connections
/// do.
#[derive(Clone, Debug)]
pub(crate) struct Hop {
    pub polygon: u32,
    pub vertex: u32,
    /// The hop ends on the [`Landing`] at this place, if that is loaded and open.
    pub to: Place,
    /// That landing, if it is in the same tile.
    pub landing: Option<u32>,
    pub kind: HopKind,
    /// The mean cost multiplier of the nodes that the hop passes.
    pub(super) multiplier: f32,
    pub entered: Barriers,
}

impl Hop {
    /// Its cost without doors, given the length between its ends.
    #[inline]
    pub(crate) fn cost(&self, length: f32, units_per_cell: f32) -> f32 {
        match self.kind {
            HopKind::Link(_, cells) => cells * units_per_cell,
            HopKind::Step | HopKind::Drop => self.multiplier * length,
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Landing {
    pub place: Place,
    pub polygon: u32,
    pub vertex: u32,
    /// A hop of another tile may end on it.
    pub is_from_outside: bool,
}

/// Nodes in a row that belong to one layer. No column has two floors within `floors`.
#[derive(Clone, Debug, PartialEq)]
pub(super) struct LayerRun {
    pub row: i32,
    pub columns: Range<i32>,
    pub floors: Range<i32>,
    pub layer: u16,
}

#[derive(Debug)]
pub(crate) struct Tile {
    /// In units from the world's origin.
    pub origin: [i64; 2],
    pub(super) first_column: Column,
    /// The corners of polygons, and the ends of hops.
    pub vertices: Box<[Vertex]>,
    pub edges: Box<[Edge]>,
    pub portals: Box<[Portal]>,
    pub polygons: Box<[Polygon]>,
    pub(super) grid: PolygonGrid,
    /// Sorted by side.
    pub borders: Box<[BorderPortal]>,
    /// Where each side starts in `borders`, and one more for the end.
    pub(super) sides: [u32; 5],
    /// The sets of barriers that its polygons lie in, but for zone 0, which has none.
    pub(super) zones: Box<[Barriers]>,
    /// Sorted by polygon.
    pub hops: Box<[Hop]>,
    /// Sorted by place.
    pub landings: Box<[Landing]>,
    /// Sorted by row. They leave out the first layer.
    pub(super) layer_runs: Box<[LayerRun]>,
    pub(super) heights: Heights,
    /// The bounding box of the nodes that the tile was built from.
    pub(super) source: Volume,
    /// No block, door, obstacle or paint affects the tile.
    pub(super) is_bare: bool,
    pub is_beside_unloaded: bool,
}

#[inline]
pub(crate) fn slice<'a, T>(items: &'a [T], range: &Range<u32>) -> &'a [T] {
    &items[range.start as usize..range.end as usize]
}

impl Tile {
    #[inline]
    pub(crate) fn polygon(&self, index: u32) -> &Polygon {
        &self.polygons[index as usize]
    }

    /// Converts a point of this tile to coordinates relative to `origin`.
    #[inline(always)]
    pub(crate) fn seen_from(&self, origin: [i64; 2], [x, z]: [f64; 2]) -> [f64; 2] {
        [x + (self.origin[0] - origin[0]) as f64, z + (self.origin[1] - origin[1]) as f64]
    }

    #[inline]
    pub(crate) fn edges_of(&self, polygon: u32) -> &[Edge] {
        slice(&self.edges, &self.polygon(polygon).edges)
    }

    #[inline]
    pub(crate) fn barriers(&self, polygon: &Polygon) -> &[Arc<DoorCell>] {
        polygon.zone.checked_sub(1).map_or(&[], |zone| &self.zones[zone as usize])
    }

    /// The indices of a polygon's hops.
    pub(crate) fn hops_of(&self, polygon: u32) -> Range<u32> {
        let before = |polygon: u32| self.hops.partition_point(|hop| hop.polygon < polygon) as u32;
        before(polygon)..before(polygon + 1)
    }

    /// The portals of this tile that face one on its neighbour's border.
    #[inline]
    pub(crate) fn facing(&self, other: BorderPortal) -> impl Iterator<Item = &BorderPortal> {
        let side = usize::from(other.side ^ 2);
        let own = &self.borders[self.sides[side] as usize..self.sides[side + 1] as usize];
        own.iter().filter(move |own| {
            own.start < other.end
                && other.start < own.end
                && (!own.is_stacked || own.run == other.run)
        })
    }

    /// The layer that a node belongs to.
    #[inline]
    pub(crate) fn layer_of(&self, place: Place) -> u16 {
        let row = &self.layer_runs[self.layer_runs.partition_point(|run| run.row < place.z)..];
        let mut row = row.iter().take_while(|run| run.row == place.z);
        let run = row.find(|run| run.columns.contains(&place.x) && run.floors.contains(&place.y));
        run.map_or(0, |run| run.layer)
    }

    /// The floor of a layer in a column, if the layer has a height plane there. The plane may
    /// extend past the layer's polygons.
    #[inline(always)]
    pub(crate) fn smooth_floor(&self, layer: u16, column: Column) -> Option<i32> {
        let Column { x, z } = self.first_column;
        self.heights.floor_at(layer.into(), [column.x.wrapping_sub(x), column.z.wrapping_sub(z)])
    }

    /// The polygons whose bounds are within `reach` units of a point. `reach` is at most
    /// [`Frame::near_reach`](super::frame::Frame::near_reach).
    #[inline(always)]
    pub(crate) fn polygons_near(
        &self,
        [x, z]: [f64; 2],
        reach: i32,
    ) -> impl Iterator<Item = (u32, &Polygon)> {
        let point = [x as i32, z as i32];
        let near = self.grid.near(point).iter().map(|&index| (index, self.polygon(index)));
        near.filter(move |(_, polygon)| polygon.bounds.is_within(point, reach))
    }

    /// The polygon of a layer that holds a point.
    pub(super) fn polygon_at(&self, layer: u16, point: [f64; 2]) -> Option<u32> {
        let mut near = self.polygons_near(point, 0);
        near.find(|&(index, polygon)| polygon.layer == layer && self.contains(index, point))
            .map(|it| it.0)
    }

    #[inline(always)]
    pub(crate) fn contains(&self, polygon: u32, [x, z]: [f64; 2]) -> bool {
        // Accepts a corner of an earlier path, which was rounded in its conversion to world units.
        const ROUNDING: f64 = 1e-3;
        self.sides_of(polygon).fold(true, |is_inside, [from, to]| {
            let left = (to[0] - from[0]) * (z - from[1]) - (to[1] - from[1]) * (x - from[0]);
            is_inside & (left >= -ROUNDING)
        })
    }

    /// The polygon within `reach` units that is nearest to a point on or beside a node. Those of
    /// the node's own layer go first.
    pub(super) fn nearest_polygon(&self, place: Place, point: [f64; 2], reach: i32) -> Option<u32> {
        let layer = self.layer_of(place);
        let gap = |index: u32| squared_distance(self.nearest_point(index, point), point).to_bits();
        self.polygon_at(layer, point).or_else(|| {
            let near = self.polygons_near(point, reach);
            near.min_by_key(|&(index, polygon)| (polygon.layer != layer, gap(index))).map(|it| it.0)
        })
    }

    /// The point of a polygon that is nearest to another.
    pub(crate) fn nearest_point(&self, polygon: u32, point: [f64; 2]) -> [f64; 2] {
        if self.contains(polygon, point) {
            return point;
        }
        let nearest = self.sides_of(polygon).map(|side| nearest_on_segment(side, point));
        let gap = |&other: &[f64; 2]| squared_distance(point, other);
        nearest.min_by(|a, b| gap(a).total_cmp(&gap(b))).unwrap_or(point)
    }

    /// The two ends of each of a polygon's edges.
    #[inline]
    fn sides_of(&self, polygon: u32) -> impl Iterator<Item = [[f64; 2]; 2]> {
        let edges = self.edges_of(polygon);
        let mut from = unpack(edges[edges.len() - 1].from);
        edges.iter().map(move |edge| {
            let to = unpack(edge.from);
            [std::mem::replace(&mut from, to), to]
        })
    }

    pub(super) fn bytes(&self) -> usize {
        size_of::<Self>()
            + size_of_val(&*self.vertices)
            + size_of_val(&*self.edges)
            + size_of_val(&*self.portals)
            + size_of_val(&*self.polygons)
            + self.grid.bytes()
            + size_of_val(&*self.borders)
            + size_of_val(&*self.zones)
            + size_of_val(&*self.hops)
            + size_of_val(&*self.landings)
            + size_of_val(&*self.layer_runs)
            + self.heights.bytes()
    }
}

#[inline]
pub(crate) fn squared_distance(from: [f64; 2], to: [f64; 2]) -> f64 {
    (to[0] - from[0]) * (to[0] - from[0]) + (to[1] - from[1]) * (to[1] - from[1])
}

/// The point that is `part` of the way along a line.
#[inline]
pub(crate) fn lerp([from, to]: [[f64; 2]; 2], part: f64) -> [f64; 2] {
    [from[0] + (to[0] - from[0]) * part, from[1] + (to[1] - from[1]) * part]
}

#[inline]
pub(crate) fn nearest_on_segment(ends @ [from, to]: [[f64; 2]; 2], [x, z]: [f64; 2]) -> [f64; 2] {
    let along = (x - from[0]) * (to[0] - from[0]) + (z - from[1]) * (to[1] - from[1]);
    lerp(ends, (along / squared_distance(from, to).max(f64::MIN_POSITIVE)).clamp(0.0, 1.0))
}
