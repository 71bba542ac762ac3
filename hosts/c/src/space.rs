//! Coordinates. These structs never grow.

use wayworld::graph::Volume;
use wayworld::space::{Bounds, Direction, Lattice, Location, Place, RegionKey, Transform};
use wayworld::terrain::VoxelChunkKey;

use crate::boundary::*;

/// A node of the lattice, or a voxel.
#[repr(C)]
#[derive(Clone, Copy, Default)]
pub struct WwPlace {
    /// The column.
    pub x: i32,
    /// The floor, in height steps.
    pub y: i32,
    /// The row.
    pub z: i32,
}

/// A point or a direction in world units, with Y up.
#[repr(C)]
#[derive(Clone, Copy, Default)]
pub struct WwVector {
    pub x: f64,
    pub y: f64,
    pub z: f64,
}

/// A unit quaternion.
#[repr(C)]
#[derive(Clone, Copy, Default)]
pub struct WwRotation {
    pub x: f64,
    pub y: f64,
    pub z: f64,
    pub w: f64,
}

/// Scales, then rotates, then moves. Where one is passed in, a rotation or a scale of all zeros is none.
#[repr(C)]
#[derive(Clone, Copy, Default)]
pub struct WwTransform {
    /// In world units.
    pub position: WwVector,
    /// About the position.
    pub rotation: WwRotation,
    /// Along its own axes.
    pub scale: WwVector,
}

impl From<&Transform> for WwTransform {
    fn from(&Transform { position, rotation: [x, y, z, w], scale, .. }: &Transform) -> Self {
        Self { position: position.into(), rotation: WwRotation { x, y, z, w }, scale: scale.into() }
    }
}

impl WwTransform {
    /// A rotation or a scale of all zeros is taken from `old`.
    pub(crate) fn or(self, old: Transform) -> Transform {
        let WwRotation { x, y, z, w } = self.rotation;
        let (rotation, scale) = ([x, y, z, w], <[f64; 3]>::from(self.scale));
        Transform {
            position: self.position.into(),
            rotation: if rotation == [0.0; 4] { old.rotation } else { rotation },
            scale: if scale == [0.0; 3] { old.scale } else { scale },
        }
    }
}

impl From<WwTransform> for Transform {
    fn from(transform: WwTransform) -> Self {
        transform.or(Self::at([0.0; 3]))
    }
}

/// A region of 512 by 512 columns, which is loaded as one.
#[repr(C)]
#[derive(Clone, Copy, Default)]
pub struct WwRegionKey {
    pub x: i32,
    pub y: i32,
    pub z: i32,
}

/// A cube of 16 voxels a side, whose least voxel is 16 times these coordinates.
#[repr(C)]
#[derive(Clone, Copy, Default)]
pub struct WwChunkKey {
    pub x: i32,
    pub y: i32,
    pub z: i32,
}

/// A box of places or of voxels, with both corners inside.
#[repr(C)]
#[derive(Clone, Copy, Default)]
pub struct WwVolume {
    pub min: WwPlace,
    pub max: WwPlace,
}

/// A box with its sides along the axes.
#[repr(C)]
#[derive(Clone, Copy, Default)]
pub struct WwBounds {
    /// The corner with the least coordinates.
    pub min: WwVector,
    /// The corner with the greatest.
    pub max: WwVector,
}

impl From<wayworld::collection::Bounds> for WwBounds {
    fn from(bounds: wayworld::collection::Bounds) -> Self {
        Self { min: bounds.min.into(), max: bounds.max.into() }
    }
}

impl WwVector {
    pub(crate) fn xz(self) -> [f64; 2] {
        [self.x, self.z]
    }
}

/// How nodes are laid out.
#[repr(C)]
#[derive(Clone, Copy)]
pub enum WwLattice {
    /// 8 directions, numbered from +X towards +Z.
    Square,
    /// 12 directions, numbered likewise. Odd rows are half a cell further along X.
    Hex,
}
codes!(WwLattice::Hex);

macro_rules! triples {
    ($($raw:ident: $number:ty $(= $core:ident)?),+) => {$(
        impl From<$raw> for [$number; 3] {
            fn from($raw { x, y, z }: $raw) -> Self {
                [x, y, z]
            }
        }

        impl From<[$number; 3]> for $raw {
            fn from([x, y, z]: [$number; 3]) -> Self {
                Self { x, y, z }
            }
        }

        $(impl From<$raw> for $core {
            fn from($raw { x, y, z }: $raw) -> Self {
                Self { x, y, z }
            }
        }

        impl From<$core> for $raw {
            fn from($core { x, y, z }: $core) -> Self {
                Self { x, y, z }
            }
        })?
    )+};
}
triples!(WwVector: f64, WwPlace: i32 = Place, WwRegionKey: i32 = RegionKey);
triples!(WwChunkKey: i32 = VoxelChunkKey);

impl From<WwVolume> for Volume {
    fn from(volume: WwVolume) -> Self {
        Self::new(volume.min, volume.max)
    }
}

impl From<Volume> for WwVolume {
    fn from(volume: Volume) -> Self {
        Self { min: volume.min().into(), max: volume.max().into() }
    }
}

impl From<WwVolume> for Bounds {
    fn from(volume: WwVolume) -> Self {
        Self::Places(volume.into())
    }
}

pub(crate) fn corners(corner: WwVector, other: WwVector) -> Bounds {
    Bounds::Corners([corner.into(), other.into()])
}

impl From<WwPlace> for Location {
    fn from(place: WwPlace) -> Self {
        Self::Place(place.into())
    }
}

impl From<WwVector> for Location {
    fn from(point: WwVector) -> Self {
        Self::Point(point.into())
    }
}

impl From<WwLattice> for Lattice {
    fn from(lattice: WwLattice) -> Self {
        match lattice {
            WwLattice::Square => Lattice::Square,
            WwLattice::Hex => Lattice::Hex,
        }
    }
}

/// A list that has three numbers for each `item`.
pub(crate) fn triples_of<'a, T>(numbers: &'a [T], item: &str) -> Result<&'a [[T; 3]]> {
    match numbers.as_chunks() {
        (triples, []) => Ok(triples),
        _ => Err(invalid(format!("{} numbers are not three for each {item}", numbers.len()))),
    }
}

pub(crate) fn arrays(points: &[WwVector]) -> Vec<[f64; 3]> {
    points.iter().map(|&point| point.into()).collect()
}

pub(crate) fn direction(lattice: Lattice, index: i32) -> Result<Direction> {
    let found = lattice.directions().find(|direction| direction.index() as i32 == index);
    found.ok_or_else(|| invalid(format!("this lattice has no direction {index}")))
}
