//! Leads out of a *strip*: walkable ground that straightening a wall has left outside the polygons.

use std::sync::Arc;

use super::scene::{Anchor, Scene};
use crate::base::space::hash::FastSet;
use crate::navigation::graph::around;
use crate::navigation::polygons::{Pixel, Polygon, PolygonId, squared_distance};
use crate::navigation::search::{Cursor, Walk};

/// The most pixels that a walk out of a strip visits.
const MAX_STRIP_PIXELS: usize = 4096;

/// A point on a node.
#[derive(Clone, Copy)]
pub(super) struct Foot<'a> {
    pub node: Cursor<'a>,
    /// In cells.
    pub at: [f64; 2],
}

/// Moves over free pixels, by steps that lead both ways and cross no door's edge.
pub(super) struct LatticeWalk<'a> {
    pub scene: &'a Scene<'a>,
    pub walk: Walk<'a>,
}

impl<'a> LatticeWalk<'a> {
    /// The node of a free pixel that is in a node's cell or just beside it.
    fn step(&self, from: Cursor<'a>, pixel: Pixel) -> Option<Cursor<'a>> {
        let (walk, frame) = (&self.walk, self.scene.tiles.frame());
        let (column, mut to) = (frame.owner(pixel), from);
        if column != from.column() {
            let direction = walk.lattice().direction(from.column(), column)?;
            (to, _) = walk.step(&from, direction).found()?;
            walk.step(&to, walk.lattice().opposite(direction))
                .found()
                .filter(|(back, _)| back.node == from.node)?;
            let enters = |from: &Cursor<'_>, to: &Cursor<'_>| {
                walk.view
                    .fixtures
                    .barriers_entered(walk.rules.body, from.place(), to.place())
                    .next()
                    .is_some()
            };
            if to.slot.is_passing()
                || walk.word(&from).is_near_door() && (enters(&from, &to) || enters(&to, &from))
            {
                return None;
            }
        }
        frame.is_free(column, to.room(), pixel).then_some(to)
    }

    /// Goes straight to a point, through every pixel that the line touches.
    pub(super) fn follow(&self, from: Foot<'a>, to: [f64; 2]) -> Option<Foot<'a>> {
        let frame = self.scene.tiles.frame();
        let (mut pixel, last) = (frame.pixel_at(from.at), frame.pixel_at(to));
        let mut node = self.step(from.node, pixel)?;
        while pixel != last {
            // How far along the line it leaves the pixel on one axis.
            let leaves = |axis: usize| match (last[axis] - pixel[axis]).signum() as f64 {
                0.0 => f64::INFINITY,
                way => {
                    (frame.pixel_center(pixel)[axis] + way * frame.pixel_width() / 2.0
                        - from.at[axis])
                        / (to[axis] - from.at[axis])
                }
            };
            let (along_x, along_z) = (leaves(0), leaves(1));
            let moved = |axis: usize| {
                std::array::from_fn(|own| {
                    pixel[own] + i64::from(own == axis) * (last[own] - pixel[own]).signum()
                })
            };
            if (along_x - along_z).abs() < 1e-6 {
                // Through a corner, both ways round must be free.
                self.step(node, moved(usize::from(along_x <= along_z)))?;
            }
            pixel = moved(usize::from(along_x > along_z));
            node = self.step(node, pixel)?;
        }
        Some(Foot { node, at: to })
    }

    /// For each polygon within `reach` units of a foot, its nearest point. Only polygons in the
    /// foot's tile, with its node's layer and doors, count.
    fn nearby(&self, Foot { node, at }: Foot<'a>, reach: i32) -> impl Iterator<Item = Anchor> {
        let (scene, fixtures, place) = (self.scene, &self.walk.view.fixtures, node.place());
        let (body, is_near_door) = (self.walk.rules.body, self.walk.word(&node).is_near_door());
        scene.tile_at(at).into_iter().flat_map(move |(index, tile)| {
            let (at, layer) = (scene.in_units(tile.origin, at), tile.layer_of(place));
            let has_own_doors = move |polygon: &Polygon| match is_near_door {
                true => tile
                    .barriers(polygon)
                    .iter()
                    .map(Arc::as_ptr)
                    .eq(fixtures.barriers_at(body, place).map(Arc::as_ptr)),
                false => polygon.zone == 0,
            };
            let near = tile
                .polygons_near(at, reach)
                .filter(move |(_, it)| it.layer == layer && has_own_doors(it));
            near.map(move |(polygon, _)| Anchor {
                id: PolygonId { tile: index, polygon },
                at: tile.nearest_point(polygon, at),
                floor: place.y,
            })
        })
    }

    /// The nearest free pixel of a foot's node, unless its own is free. The edge of a cell can lie
    /// in a pixel of the next.
    pub(super) fn moved_to_free_pixel(&self, Foot { node, at }: Foot<'a>) -> Option<[f64; 2]> {
        let frame = self.scene.tiles.frame();
        let is_off = frame.is_sampled && self.step(node, frame.pixel_at(at)).is_none();
        let own = is_off.then(|| frame.samples.of_node(node.column(), node.room()))?;
        let points = own.samples().map(|sample| frame.samples.point(sample));
        points.min_by_key(|&point| squared_distance(point, at).to_bits())
    }

    fn in_cells(&self, anchor: &Anchor) -> [f64; 2] {
        self.scene.in_cells(self.scene.tiles.get(anchor.id.tile).origin, anchor.at)
    }

    pub(super) fn polygon_under(&self, foot: Foot<'a>) -> Option<Anchor> {
        self.nearby(foot, 0).find(|anchor| squared_distance(self.in_cells(anchor), foot.at) < 1e-12)
    }

    /// The nearest point of the nearest polygon, if the line there is free.
    pub(super) fn step_onto_polygon(&self, from: Foot<'a>) -> Option<Anchor> {
        let gap = |anchor: &Anchor| squared_distance(self.in_cells(anchor), from.at);
        let anchor = self
            .nearby(from, self.scene.tiles.frame().near_reach)
            .min_by(|a, b| gap(a).total_cmp(&gap(b)))?;
        let (end, tile) = (
            self.follow(from, self.in_cells(&anchor))?.node.place(),
            self.scene.tiles.get(anchor.id.tile),
        );
        (tile.layer_of(end) == tile.polygon(anchor.id.polygon).layer)
            .then_some(Anchor { floor: end.y, ..anchor })
    }

    /// A breadth-first search over pixels, for the first that a polygon reaches into.
    #[cold]
    pub(super) fn walk_to_polygon(
        &self,
        start: Foot<'a>,
        corners: &mut Vec<[f64; 3]>,
    ) -> Option<Anchor> {
        let frame = self.scene.tiles.frame();
        let center = |node, pixel| Foot { node, at: frame.pixel_center(pixel) };
        let first = frame.pixel_at(start.at);
        // Each foot is stored with the index of its parent.
        let (mut feet, mut reached) =
            (vec![(center(self.step(start.node, first)?, first), 0)], FastSet::default());
        let (mut last, anchor) = (0..MAX_STRIP_PIXELS).find_map(|index| {
            let &(foot, _) = feet.get(index)?;
            let pixel = frame.pixel_at(foot.at);
            let beside = around(pixel)
                .into_iter()
                .filter_map(|next| Some((self.step(foot.node, next)?, next)));
            let new = beside.filter(|(node, next)| reached.insert((node.node, *next)));
            feet.extend(new.map(|(node, next)| (center(node, next), index)));
            let mut near = self.nearby(foot, (frame.pixel_width() * frame.units_per_cell) as i32);
            Some((index, near.find(|anchor| frame.pixel_at(self.in_cells(anchor)) == pixel)?))
        })?;
        let mut way = vec![Foot { at: self.in_cells(&anchor), ..feet[last].0 }, feet[last].0];
        while last > 0 {
            last = feet[last].1;
            way.push(feet[last].0);
        }
        let mut from = start;
        while way.len() > 1 {
            let is_seen = |to: &Foot<'a>| {
                self.follow(from, to.at).is_some_and(|end| end.node.node == to.node.node)
            };
            way.truncate(way.iter().position(is_seen).unwrap_or(way.len() - 1) + 1);
            if way.len() > 1 {
                from = way.pop()?;
                corners.push(self.scene.position(from.at, from.node.slot.floor));
            }
        }
        Some(anchor)
    }
}
