//! Which stepping agents are near a node, for crowds in which some are wider than a cell.
//!
//! A wide agent's *footprint* is the circle of its radius round the node that it holds. Bodies of
//! different widths have different nodes, so footprints are compared as circles and not node by
//! node.

use crate::base::space::hash::FastMap;
use crate::base::space::{Column, Lattice, Place};
use crate::navigation::search::Walk;

/// Agents are listed by squares of 8×8 columns.
const SQUARE_SHIFT: u32 = 3;
/// The radius of an agent that is no wider than a cell.
const NARROW_RADIUS_CELLS: f64 = 0.5;
/// Forgives the rounding in a radius such as 0.3 / 0.2.
const SLACK_CELLS: f64 = 1e-5;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Footprint {
    pub radius_cells: f64,
    /// In height steps.
    height: i32,
}

impl Footprint {
    /// The footprint that all narrow bodies share, so that it needn't be stored for each agent.
    pub(super) fn narrow(walk: &Walk<'_>) -> Self {
        let height = walk.view.layout.fits.iter().map(|fit| fit.height).min().unwrap_or(1);
        Self { radius_cells: NARROW_RADIUS_CELLS, height }
    }

    pub(super) fn of(walk: &Walk<'_>) -> Self {
        let fit = &walk.view.layout.fits[walk.rules.body];
        let own = Self { radius_cells: fit.radius, height: fit.height };
        if own.is_wide() { own } else { Self::narrow(walk) }
    }

    pub(super) fn is_wide(self) -> bool {
        self.radius_cells > NARROW_RADIUS_CELLS + SLACK_CELLS
    }
}

/// An agent's footprint on a node.
#[derive(Clone, Copy, Debug)]
pub(super) struct Stand {
    pub place: Place,
    pub footprint: Footprint,
}

impl Stand {
    pub(super) fn on(self, place: Place) -> Self {
        Self { place, ..self }
    }

    pub(super) fn overlaps(self, other: Self, lattice: Lattice) -> bool {
        let rise = i64::from(other.place.y) - i64::from(self.place.y);
        let apart = self.footprint.radius_cells + other.footprint.radius_cells - SLACK_CELLS;
        rise < self.footprint.height.into()
            && -rise < other.footprint.height.into()
            && lattice.distance(self.place.column(), other.place.column()) < apart
    }
}

type Squares = FastMap<Column, Vec<u32>>;

#[derive(Debug)]
pub(super) struct Footprints {
    narrow: Footprint,
    /// Of the wide agents, by index.
    wide: FastMap<u32, Footprint>,
    /// The largest radius that any agent has had.
    max_radius_cells: f64,
    /// The node that each agent holds, by index.
    places: Vec<Option<Place>>,
    narrow_squares: Squares,
    wide_squares: Squares,
}

impl Footprints {
    pub(super) fn new(narrow: Footprint) -> Self {
        let (wide, places, narrow_squares, wide_squares) = Default::default();
        Self { narrow, wide, max_radius_cells: 0.0, places, narrow_squares, wide_squares }
    }

    pub(super) fn has_wide(&self) -> bool {
        !self.wide.is_empty()
    }

    pub(super) fn narrow_on(&self, place: Place) -> Stand {
        Stand { place, footprint: self.narrow }
    }

    /// An agent as it would be on a node.
    pub(super) fn stand(&self, index: u32, place: Place) -> Stand {
        Stand { place, footprint: self.wide.get(&index).copied().unwrap_or(self.narrow) }
    }

    /// With `None` the agent is narrow.
    pub(super) fn resize(&mut self, index: u32, footprint: Option<Footprint>) {
        let place = self.places.get(index as usize).copied().flatten();
        self.set(index, None);
        self.wide.remove(&index);
        if let Some(footprint) = footprint.filter(|it| it.is_wide()) {
            self.wide.insert(index, footprint);
            self.max_radius_cells = self.max_radius_cells.max(footprint.radius_cells);
        }
        self.set(index, place);
    }

    /// Lists an agent on a node, or on none.
    pub(super) fn set(&mut self, index: u32, place: Option<Place>) {
        self.places.resize(self.places.len().max(index as usize + 1), None);
        let old = std::mem::replace(&mut self.places[index as usize], place);
        let is_wide = self.wide.contains_key(&index);
        let squares = if is_wide { &mut self.wide_squares } else { &mut self.narrow_squares };
        let [old, new] = [old, place].map(|place| place.map(|it| square_of(it, 0)));
        if old == new {
            return;
        }
        if let Some((old, list)) = old.and_then(|old| Some((old, squares.get_mut(&old)?))) {
            list.retain(|&other| other != index);
            if list.is_empty() {
                squares.remove(&old);
            }
        }
        new.inspect(|&new| squares.entry(new).or_default().push(index));
    }

    /// Every agent that could overlap `own` if either moved by `margin_cells`, and some others, in
    /// no order. Two narrow agents are kept apart by their claims, and are not listed for each
    /// other.
    pub(super) fn near(&self, own: Stand, margin_cells: f64) -> impl Iterator<Item = (u32, Stand)> {
        let narrow = own.footprint.is_wide().then_some((&self.narrow_squares, NARROW_RADIUS_CELLS));
        let lists = narrow.into_iter().chain([(&self.wide_squares, self.max_radius_cells)]);
        let indices = lists.flat_map(move |(squares, radius)| {
            // Rows of hexagons are closer than a cell, and every other one is shifted.
            let columns = ((own.footprint.radius_cells + radius + margin_cells) * 1.16) as i32 + 1;
            let [min, max] = [-columns, columns].map(|shift| square_of(own.place, shift));
            let all =
                (min.z..=max.z).flat_map(move |z| (min.x..=max.x).map(move |x| Column::new(x, z)));
            all.filter_map(|square| squares.get(&square)).flatten()
        });
        indices.filter_map(|&index| Some((index, self.stand(index, self.places[index as usize]?))))
    }
}

fn square_of(place: Place, shift: i32) -> Column {
    Column::new((place.x + shift) >> SQUARE_SHIFT, (place.z + shift) >> SQUARE_SHIFT)
}
