//! Converts places to world units, chunks and regions.

use std::collections::BTreeSet;
use std::ops::Range;

use super::{CHUNK_SIDE, Lattice, MAX_COORDINATE, NavChunkKey, Place};
use super::{REGION_LAYERS, REGION_SIDE, RegionKey};
use crate::base::setters::getters;
use crate::{Error, Result};

/// The lattice of a baked world, with its scale.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Grid {
    pub(crate) lattice: Lattice,
    pub(crate) cell: f64,
    pub(crate) height_step: f64,
    pub(crate) chunk_height: i32,
}

impl Grid {
    /// The grid that a voxel level gets when baked on `lattice` with otherwise default settings.
    pub fn new(lattice: Lattice) -> Self {
        Self { lattice, cell: 1.0, height_step: 1.0, chunk_height: 64 }
    }

    getters! {
        /// How nodes are laid out.
        lattice() -> Lattice;
        /// The distance between neighbouring nodes, in world units.
        cell() -> f64;
        /// The world units in one step of [`Place::y`]: a voxel, or less on a smooth level.
        height_step() -> f64;
        /// The height of a chunk, in height steps.
        chunk_height() -> i32;
    }

    /// The middle of a place's floor, in world units.
    pub fn position(&self, place: Place) -> [f64; 3] {
        let [x, z] = self.lattice.center(place.column());
        [x * self.cell, f64::from(place.y) * self.height_step, z * self.cell]
    }

    /// The column and nearest height step of a point, whether or not a floor is there.
    ///
    /// # Errors
    /// The point is not finite, or is beyond [`MAX_COORDINATE`].
    pub fn place_at(&self, position: [f64; 3]) -> Result<Place> {
        let [x, y, z] = position;
        if !position.iter().all(|v| v.is_finite()) {
            return Err(Error::invalid(format!("({x}, {y}, {z}) is not a finite position")));
        }
        let column = self.lattice.column_at([x / self.cell, z / self.cell]);
        column.at((y / self.height_step).round() as i32).checked().map_err(|_| {
            Error::limit(format!("({x}, {y}, {z}) is over {MAX_COORDINATE} cells from the origin"))
        })
    }

    /// The chunk that holds a place.
    pub(crate) fn chunk_of(&self, place: Place) -> NavChunkKey {
        NavChunkKey {
            x: place.x.div_euclid(CHUNK_SIDE),
            y: place.y.div_euclid(self.chunk_height),
            z: place.z.div_euclid(CHUNK_SIDE),
        }
    }

    /// The region that holds a place.
    #[inline]
    pub fn region_of(&self, place: Place) -> RegionKey {
        let height = self.chunk_height * REGION_LAYERS;
        // Most worlds lie in one layer of regions, and a division is slow.
        let y = if (0..height).contains(&place.y) { 0 } else { place.y.div_euclid(height) };
        RegionKey { x: place.x.div_euclid(REGION_SIDE), y, z: place.z.div_euclid(REGION_SIDE) }
    }

    /// The floors that belong to regions whose key has this `y`.
    pub(crate) fn region_floors(&self, y: i32) -> Range<i32> {
        let height = self.chunk_height * REGION_LAYERS;
        y * height..(y + 1) * height
    }

    /// The `y` of the regions that hold these floors.
    pub(crate) fn layers_of(&self, floors: impl Iterator<Item = i32>) -> BTreeSet<i32> {
        // Neighbouring floors are mostly in the same region, which spares a division.
        let (mut layers, mut last_layer) = (BTreeSet::new(), 0..0);
        floors.for_each(|floor| {
            if !last_layer.contains(&floor) {
                let y = self.region_of(Place::new(0, floor, 0)).y;
                last_layer = self.region_floors(y);
                layers.insert(y);
            }
        });
        layers
    }

    /// Whether a region has any place within `MAX_COORDINATE` of the origin.
    pub(crate) fn is_in_range(&self, key: RegionKey) -> bool {
        let [min, max] = [-MAX_COORDINATE, MAX_COORDINATE].map(|v| self.region_of([v; 3].into()));
        (min.x..=max.x).contains(&key.x)
            && (min.y..=max.y).contains(&key.y)
            && (min.z..=max.z).contains(&key.z)
    }
}
