//! The input of the link search: one body's nodes on the lattice, and the solids on the base grid.
//!
//! Points and lengths are in cells of the base grid. A solid fills the whole of its column, so the
//! tests here can refuse a tight fit, but never pass a body through a wall.

use std::cmp::Reverse;

use crate::base::space::{Column, Lattice, Layers, Place};
use crate::navigation::bake::hexagons::Overlay;
use crate::navigation::bake::open_spans::OpenSpans;
use crate::navigation::bake::solids::{Solid, Solids};
use crate::navigation::bake::{Fit, Layout, Width};
use crate::navigation::graph::Room;

/// Overlaps thinner than this many cells are rounding. It is also the radius of a body that fits a cell.
pub(super) const TOUCH: f64 = 1e-4;

/// An open span, with its column.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct End {
    pub column: Column,
    pub span: usize,
}

/// What is underfoot on an open span.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Footing {
    Dry,
    /// Water that the body wades or swims in.
    Wet,
    /// The surface of any other water. No link ends on it.
    Afloat,
}

/// Which of two links that serve the same purpose is kept: the one with the lesser rank.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Rank {
    /// The link's length, rounded so that a ragged edge doesn't decide the rank.
    pub length: u32,
    pub is_slanting: bool,
    /// The trailing zero bits in the number of the link's line of columns. Preferring more of them
    /// spaces links evenly.
    pub alignment: Reverse<u32>,
}

/// A link that the body could take.
#[derive(Clone, Copy, Debug)]
pub(super) struct Candidate {
    pub ends: [End; 2],
    /// Whether it can be taken from each end.
    pub leaves: [bool; 2],
    /// For a ladder, the column that the body climbs in.
    pub shaft: Option<Column>,
    pub rank: Rank,
}

pub(in crate::navigation::bake) struct Site<'a> {
    pub layout: &'a Layout,
    pub fit: Fit,
    pub open: &'a OpenSpans,
    /// For each open span. Empty if the body fits everywhere in all of them.
    pub rooms: &'a [Room],
    /// For each open span, whether it is a node of a chute. Empty if none can be.
    pub passing: &'a [bool],
    pub solids: &'a Solids,
    pub water: Option<&'a Solids>,
    pub overlay: Option<Overlay>,
}

impl Site<'_> {
    pub(super) fn is_wide(&self) -> bool {
        self.fit.width == Width::Wide
    }

    pub(super) fn floor(&self, span: usize) -> i32 {
        self.open.spans[span].floor
    }

    pub(super) fn place(&self, end: End) -> Place {
        end.column.at(self.floor(end.span))
    }

    fn room(&self, span: usize) -> Room {
        self.rooms.get(span).copied().unwrap_or(Room::ALL)
    }

    /// Whether the body can stand on an open span.
    pub(super) fn is_node(&self, span: usize) -> bool {
        self.room(span) != Room::NONE && self.passing.get(span) != Some(&true)
    }

    /// The layers of an open span's terrain, which decide the profiles that may use it.
    #[inline]
    pub(super) fn layers(&self, span: usize) -> Layers {
        self.layout.terrain.palette().kind_layers(self.open.spans[span].kind).unwrap_or_default()
    }

    #[inline]
    pub(super) fn footing(&self, span: usize) -> Footing {
        match self.layout.wet_kinds {
            _ if !self.layers(span).intersects(Layers::WATER) => Footing::Dry,
            Some(kinds) if kinds.contains(self.open.spans[span].kind) => Footing::Wet,
            _ => Footing::Afloat,
        }
    }

    /// The height of the water over an open span, or else of its floor.
    pub(super) fn surface(&self, End { column, span }: End) -> i32 {
        let (floor, water) = (self.floor(span), self.water.map(|it| it.column(self.base(column))));
        let tops = water.into_iter().flatten().map(|water| water.top);
        tops.filter(|top| (floor..=floor + self.fit.wade).contains(top)).max().unwrap_or(floor)
    }

    /// The column of the base grid under a column's centre.
    pub(super) fn base(&self, column: Column) -> Column {
        self.overlay.as_ref().map_or(column, |overlay| overlay.square_under(column))
    }

    fn base_lattice(&self) -> Lattice {
        if self.overlay.is_some() { Lattice::Square } else { self.open.lattice }
    }

    /// Where the body stands in a column that is not tight.
    pub(super) fn center(&self, column: Column) -> [f64; 2] {
        match self.is_wide() {
            true => self.open.lattice.center(column).map(|v| v / self.layout.base_cells()),
            false => self.base_lattice().center(self.base(column)),
        }
    }

    /// Where the body stands on a node.
    pub(super) fn stance(&self, End { column, span }: End) -> [f64; 2] {
        match self.is_wide() {
            true => (self.layout.samples().stance(column, self.room(span)))
                .map(|v| v / self.layout.base_cells()),
            false => self.center(column),
        }
    }

    pub(super) fn radius(&self) -> f64 {
        if self.is_wide() { self.fit.radius / self.layout.base_cells() - TOUCH } else { TOUCH }
    }

    /// The heights that the body sweeps as its feet go from `lowest` to `highest`. A wide body
    /// overhangs neighbouring floors, so anything within its climb is left out.
    pub(super) fn heights(&self, lowest: i32, highest: i32) -> [i32; 2] {
        [lowest + if self.is_wide() { self.fit.climb } else { 0 }, highest + self.fit.height]
    }

    /// The solids of a column of the base grid that reach between two heights.
    pub(super) fn solids_in(
        &self,
        column: Column,
        [bottom, top]: [i32; 2],
    ) -> impl Iterator<Item = &Solid> {
        self.solids.column(column).iter().filter(move |it| it.top > bottom && it.bottom < top)
    }

    pub(super) fn is_free(&self, column: Column, heights: [i32; 2]) -> bool {
        self.solids_in(column, heights).next().is_none()
    }

    /// Whether the body meets no solid between two heights at a point.
    pub(super) fn is_shaft_free(&self, point: [f64; 2], heights: [i32; 2]) -> bool {
        let (radius, is_square) = (self.radius(), self.base_lattice() == Lattice::Square);
        self.columns_near([point; 2], radius).all(|(column, [x, z])| {
            let gap = match (is_square, (x * x + z * z).sqrt()) {
                (true, _) => {
                    let [x, z] = [x, z].map(|v| (v.abs() - 0.5).max(0.0));
                    (x * x + z * z).sqrt()
                }
                (false, 0.0) => 0.0,
                (false, length) => length - self.support([x / length, z / length]),
            };
            gap >= radius || self.is_free(column, heights)
        })
    }

    /// Whether `is_clear` holds for every column that a strip between two points overlaps. The
    /// strip has square ends, and reaches `radius` to each side.
    pub(super) fn is_strip_clear(
        &self,
        ends @ [from, to]: [[f64; 2]; 2],
        radius: f64,
        is_clear: impl Fn(Column) -> bool,
    ) -> bool {
        let [x, z] = [to[0] - from[0], to[1] - from[1]];
        let length = (x * x + z * z).sqrt();
        if length < TOUCH {
            return true;
        }
        let [dx, dz] = [x / length, z / length];
        let (ahead, aside) = (self.support([dx, dz]) - TOUCH, self.support([-dz, dx]) + radius);
        self.columns_near(ends, radius).all(|(column, [x, z])| {
            let is_overlapped = (z * dx - x * dz).abs() < aside
                && (-ahead..length + ahead).contains(&(x * dx + z * dz));
            !is_overlapped || is_clear(column)
        })
    }

    /// How far a cell of the base grid reaches from its centre along a unit vector.
    pub(super) fn support(&self, direction: [f64; 2]) -> f64 {
        support(self.base_lattice(), direction)
    }

    /// The columns of the base grid around a segment, each with its centre as seen from the first end.
    fn columns_near(
        &self,
        [from, to]: [[f64; 2]; 2],
        radius: f64,
    ) -> impl Iterator<Item = (Column, [f64; 2])> {
        let lattice = self.base_lattice();
        let reach = radius + if lattice == Lattice::Hex { 1.0 } else { 0.0 };
        let min = lattice.column_at([0, 1].map(|axis| from[axis].min(to[axis]) - reach));
        let max = lattice.column_at([0, 1].map(|axis| from[axis].max(to[axis]) + reach));
        let columns =
            (min.z..=max.z).flat_map(move |z| (min.x..=max.x).map(move |x| Column::new(x, z)));
        columns.map(move |column| {
            let [x, z] = lattice.center(column);
            (column, [x - from[0], z - from[1]])
        })
    }
}

/// How far a cell reaches from its centre along a unit vector.
pub(super) fn support(lattice: Lattice, [dx, dz]: [f64; 2]) -> f64 {
    lattice.corners().iter().map(|[x, z]| x * dx + z * dz).fold(0.0, f64::max)
}
