//! Traces the outlines of a tile's free space.
//!
//! Free space is made of *subpixels*, on a grid twice as fine as the pixels: the core of each free
//! pixel, a bridge between two cores that are joined, and a square between four. So a wall always
//! has a thickness and never meets another in a point. A subpixel belongs to the node, layer and
//! tile of the pixel at its low corner, and is in the doors of every pixel that it touches.
//!
//! The tracer follows joins rather than looking at an image, so floors above one another don't
//! disturb it. Its work is in proportion to the outlines' length.

use super::classes::{ClassId, Classes};
use super::patch::Patch;
use crate::navigation::polygons::frame::{CELL_UNITS, TilePoint};
use crate::navigation::polygons::tile::BorderRun;

/// Sides 0 to 3, each a quarter turn to the left of the last.
const OFFSETS: [[i32; 2]; 4] = [[1, 0], [0, 1], [-1, 0], [0, -1]];
const LOW_Z: usize = 3;
/// A boundary between classes has a corner every so many units, to give the search a choice of
/// where to cross.
pub(super) const CLASS_EDGE_UNITS: i32 = 8 * CELL_UNITS;

#[derive(Clone, Copy, PartialEq, Eq)]
struct Subpixel {
    node: u32,
    at: [i32; 2],
}

/// Ground can share a polygon only if it has the same layer and class.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Area {
    pub layer: u32,
    pub class: ClassId,
}

/// What is on the right of an outline.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Across {
    Wall,
    Area(Area),
    /// The next tile on this side.
    Border(u8),
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Corner {
    pub at: TilePoint,
    pub floor: i32,
}

/// A stretch of outline with one `Area` on its left and one `Across` on its right.
pub(super) struct Chain {
    pub corners: Vec<Corner>,
    /// Its last corner leads back to its first.
    pub is_closed: bool,
    pub area: Area,
    pub across: Across,
    /// Only for a chain along the border.
    pub run: BorderRun,
}

/// A straight piece of an outline, with the subpixels that it starts and ends beside.
struct Segment {
    from: Corner,
    side: usize,
    across: Across,
    first: Subpixel,
    last: Subpixel,
}

struct Tracer<'a> {
    patch: &'a Patch,
    classes: &'a mut Classes,
    layers: &'a [u32],
    /// For each node and each of a pixel's four subpixels, a bit for each pixel of the node whose
    /// -Z side has been traced. Every outline has such a side.
    traced: Vec<[u32; 4]>,
    segments: Vec<Segment>,
    chains: Vec<Chain>,
}

/// Every outline of the tile. A boundary between two classes of one layer is listed once.
pub(super) fn trace(patch: &Patch, classes: &mut Classes, layers: &[u32]) -> Vec<Chain> {
    let area = |node: u32| (patch.node(node).class, layers[node as usize]);
    let is_plain = |node: u32| {
        patch.is_whole_and_joined(node)
            && patch.neighbors(node).all(|other| area(other) == area(node))
    };
    let is_plain = Vec::from_iter((0..patch.nodes.len() as u32).map(is_plain));
    let is_inland = |node: u32| {
        is_plain[node as usize] && patch.neighbors(node).all(|other| is_plain[other as usize])
    };
    // With one class, the -Z side of a subpixel in an odd row is never on an outline.
    let has_classes = classes.len() > 1;
    let parts = &[[0, 0], [1, 0], [0, 1], [1, 1]][..if has_classes { 4 } else { 2 }];
    let traced = vec![[0; 4]; patch.nodes.len()];
    let mut tracer =
        Tracer { patch, classes, layers, traced, segments: Vec::new(), chains: Vec::new() };
    for node in patch.open_nodes().filter(|&node| patch.is_in_first_row(node) || !is_inland(node)) {
        for pixel in patch.rim_pixels(node, has_classes) {
            for part in parts {
                tracer.trace_from(Subpixel {
                    node,
                    at: [2 * pixel[0] + part[0], 2 * pixel[1] + part[1]],
                });
            }
        }
    }
    tracer.chains
}

impl Tracer<'_> {
    /// A subpixel's area, or `None` if it is not free. The pixel at its low corner must be free.
    #[inline(always)]
    fn area(&mut self, Subpixel { node, at: [x, z] }: Subpixel) -> Option<Area> {
        let (patch, pixel) = (self.patch, [x >> 1, z >> 1]);
        let mut class = patch.node(node).class;
        let mut include = |other: u32| class = self.classes.union(class, patch.node(other).class);
        match (x & 1, z & 1) {
            (0, 0) => {}
            (_, 0) => include(patch.step(node, pixel, 0)?),
            (0, _) => include(patch.step(node, pixel, 1)?),
            _ => {
                let (along_x, along_z) = (patch.step(node, pixel, 0)?, patch.step(node, pixel, 1)?);
                let far = patch.step(along_x, [pixel[0] + 1, pixel[1]], 1)?;
                if patch.step(along_z, [pixel[0], pixel[1] + 1], 0)? != far {
                    return None;
                }
                [along_x, along_z, far].into_iter().for_each(include);
            }
        }
        Some(Area { layer: self.layers[node as usize], class })
    }

    /// The free subpixel on one side of another, in this tile or not.
    #[inline(always)]
    fn beside(&mut self, Subpixel { node, at }: Subpixel, side: usize) -> Option<(Subpixel, Area)> {
        let (to, pixel) =
            ([at[0] + OFFSETS[side][0], at[1] + OFFSETS[side][1]], at.map(|v| v >> 1));
        let node =
            if to.map(|v| v >> 1) == pixel { node } else { self.patch.step(node, pixel, side)? };
        Some((Subpixel { node, at: to }, self.area(Subpixel { node, at: to })?))
    }

    /// The next subpixel if it is of the same area and tile, or else what is there.
    #[inline(always)]
    fn step(&mut self, from: Subpixel, side: usize, area: Area) -> Result<Subpixel, Across> {
        match self.beside(from, side) {
            None => Err(Across::Wall),
            Some((to, _)) if !self.patch.holds(to.at.map(|v| v >> 1)) => {
                Err(Across::Border(side as u8))
            }
            Some((to, other)) if other == area => Ok(to),
            Some((_, other)) => Err(Across::Area(other)),
        }
    }

    /// Marks a subpixel's -Z side as traced, and says whether it had been.
    #[inline]
    fn mark(&mut self, Subpixel { node, at: [x, z] }: Subpixel) -> bool {
        let bit = self.patch.pixel_bit(node, [x >> 1, z >> 1]);
        let traced = &mut self.traced[node as usize][(x & 1 | (z & 1) << 1) as usize];
        std::mem::replace(traced, *traced | bit) & bit != 0
    }

    /// Follows the outline along a subpixel's -Z side, if there is one and it is new.
    #[inline]
    fn trace_from(&mut self, start: Subpixel) {
        if self.mark(start) {
            return;
        }
        let Some(area) = self.area(start).filter(|&area| self.step(start, LOW_Z, area).is_err())
        else {
            return;
        };
        let (mut at, mut side) = (start, LOW_Z);
        self.segments.clear();
        loop {
            match self.step(at, side, area) {
                Ok(round_corner) => (at, side) = (round_corner, (side + 3) % 4),
                Err(across) => {
                    self.extend(at, side, across);
                    let ahead = (side + 1) % 4;
                    (at, side) =
                        self.step(at, ahead, area).map_or((at, ahead), |next| (next, side));
                }
            }
            if (at, side) == (start, LOW_Z) {
                return self.split_into_chains(area);
            }
        }
    }

    /// Adds one side of a subpixel to the outline.
    #[inline]
    fn extend(&mut self, subpixel: Subpixel, side: usize, across: Across) {
        if side == LOW_Z {
            self.mark(subpixel);
        }
        let [x, z] = [[1, 0], [1, 1], [0, 1], [0, 0]][side];
        let corner = [subpixel.at[0] + x, subpixel.at[1] + z];
        let frame = &self.patch.frame;
        let is_stop = matches!(across, Across::Area(_))
            && corner[(side + 1) % 2] % (2 * CLASS_EDGE_UNITS / frame.pixel_units) == 0;
        match self.segments.last_mut() {
            Some(last) if (last.side, last.across) == (side, across) && !is_stop => {
                last.last = subpixel
            }
            _ => {
                let floor = self.patch.node(subpixel.node).place.y;
                let from = Corner { at: corner.map(|v| frame.subpixel_start(v)), floor };
                self.segments.push(Segment { from, side, across, first: subpixel, last: subpixel });
            }
        }
    }

    fn split_into_chains(&mut self, area: Area) {
        let mut segments = std::mem::take(&mut self.segments);
        if let [first, .., last] = &mut segments[..]
            && (first.side, first.across) == (last.side, last.across)
            && !self.is_stop(first)
        {
            last.last = first.last;
            segments.remove(0);
        }
        let last_across = segments[segments.len() - 1].across;
        let change = segments.iter().position(|segment| segment.across != last_across);
        segments.rotate_left(change.unwrap_or(0));
        let mut end = 0;
        for part in segments.chunk_by(|a, b| a.across == b.across) {
            end += part.len();
            let (across, is_closed) = (part[0].across, change.is_none());
            let run = match across {
                Across::Area(other) if other.layer == area.layer && other.class < area.class => {
                    continue;
                }
                Across::Border(_) => self.border_run(&part[0]),
                _ => BorderRun::default(),
            };
            let next = (!is_closed).then(|| &segments[end % segments.len()]);
            let corners = part.iter().chain(next).map(|segment| segment.from).collect();
            self.chains.push(Chain { corners, is_closed, area, across, run });
        }
        self.segments = segments;
    }

    /// Whether a segment starts where a boundary between areas always has a corner.
    fn is_stop(&self, segment: &Segment) -> bool {
        let along = segment.from.at[(segment.side + 1) % 2] - self.patch.frame.subpixel_start(0);
        matches!(segment.across, Across::Area(_)) && along % CLASS_EDGE_UNITS == 0
    }

    /// Identifies the crossable stretch of border that holds a segment, by walking to its low end.
    fn border_run(&mut self, segment: &Segment) -> BorderRun {
        let (side, axis) = (segment.side, (segment.side + 1) % 2);
        let mut inside = [segment.first, segment.last]
            [usize::from(segment.last.at[axis] < segment.first.at[axis])];
        let mut outside = self.beside(inside, side).map_or(inside, |(outside, _)| outside);
        while inside.at[axis] > 0
            && let Some((next_inside, _)) = self.beside(inside, 2 + axis)
            && let Some((next_outside, _)) = self.beside(outside, 2 + axis)
            && self.beside(next_inside, side).is_some_and(|(across, _)| across == next_outside)
        {
            (inside, outside) = (next_inside, next_outside);
        }
        let low = if side < 2 { inside } else { outside };
        BorderRun { start: inside.at[axis], floor: self.patch.node(low.node).place.y }
    }
}
