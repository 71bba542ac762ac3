//! Lays a rule's modules along lines in the world.

use std::array::from_fn;
use std::sync::Arc;

use super::ModuleInfo;
use super::fill::{fill, spare_length};
use super::parse::{Pattern, parse};
use crate::base::space::transform::{axis_angle, quaternion_product};
use crate::scenery::collection::catalog::Catalog;
use crate::scenery::collection::picker::descend;
use crate::scenery::collection::random::{Purpose, RandomBits};
use crate::scenery::collection::{Pick, PickSettings, Transform, check_numbers};
use crate::{Error, Result};

/// One module that a rule has laid.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Piece {
    /// The asset, or `None` for a gap.
    pub pick: Option<Pick>,
    /// The index of the polyline's segment that the piece is on.
    pub segment: usize,
    /// The distance from the start of the segment to the start of the piece.
    pub start: f64,
    /// The piece's length, after stretching.
    pub length: f64,
    /// The point of the line at the piece's middle.
    pub middle: [f64; 3],
    /// Stretches, turns and moves the asset into place.
    pub transform: Transform,
}

/// A pattern of modules, for fences and walls.
///
/// | Syntax | Meaning |
/// |---|---|
/// | `A,B` | One after the other |
/// | `[A,B]` | The same, as a unit |
/// | `A*`, `A+` | While there is room; at least once |
/// | `[A,B]3` | Three times |
/// | `{A:2,B:1}` | A choice by weight, among those that fit |
/// | `<A,B>` | The first that fits |
///
/// Digits right after a symbol are part of it, so write `[A]3` rather than `A3`.
///
/// ```
/// use wayworld::collection::{Collection, Entry, Library, Module, ModuleSize};
///
/// let module = |symbol, length| Module::new(symbol).with_size(ModuleSize::Length(length));
/// let library = Library::new([Collection::new("fence").with_entries([
///     Entry::asset("post.glb").with_module(module("Post", 0.5)),
///     Entry::asset("rail.glb").with_module(module("Rail", 2.0).with_flexible(true)),
/// ])])?;
/// let pieces = library.rule("fence", "Post,[Rail,Post]+")?.fill(6.5, 1)?;
/// assert!(pieces.iter().map(|piece| piece.length).eq([0.5, 2.5, 0.5, 2.5, 0.5]));
/// # Ok::<(), wayworld::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Rule {
    catalog: Arc<Catalog>,
    modules: Vec<ModuleInfo>,
    pattern: Pattern,
}

impl Rule {
    pub(in crate::scenery::collection) fn new(
        catalog: Arc<Catalog>,
        modules: Vec<ModuleInfo>,
        text: &str,
    ) -> Result<Self> {
        Ok(Self { catalog, pattern: parse(text, &modules)?, modules })
    }

    /// The shortest length that the rule can fill.
    pub fn least_length(&self) -> f64 {
        self.pattern.min_length
    }

    /// Fills a length along +X from the origin. Room is reserved for the mandatory parts, repeats
    /// then grow in turn, and flexible modules stretch to share what is left.
    ///
    /// # Errors
    /// The length is too short for the mandatory parts, or would take over 65,536 parts.
    pub fn fill(&self, length: f64, seed: u64) -> Result<Vec<Piece>> {
        if length < 0.0 {
            return Err(Error::invalid(format!("a length of {length} is negative")));
        }
        self.fill_segment([0.0; 3], [length, 0.0, 0.0], RandomBits::new(seed))
    }

    /// Fills each segment of a polyline by itself, so that no module bends round a corner.
    ///
    /// # Errors
    /// As [`fill`](Self::fill), for the segment that the message names.
    pub fn fill_polyline(&self, points: &[[f64; 3]], seed: u64) -> Result<Vec<Piece>> {
        let mut pieces = Vec::new();
        for (segment, &[from, to]) in
            points.array_windows().enumerate().filter(|(_, [a, b])| a != b)
        {
            let random = RandomBits::new(seed).for_purpose(Purpose::Segment, segment as u64);
            let filled = self.fill_segment(from, to, random);
            let filled =
                filled.map_err(|error| error.within(format!("segment {}", segment + 1)))?;
            pieces.extend(filled.into_iter().map(|piece| Piece { segment, ..piece }));
        }
        Ok(pieces)
    }

    /// Whether the mandatory parts fit in a length.
    pub(crate) fn fits(&self, length: f64) -> bool {
        spare_length(&self.pattern, length) >= 0.0
    }

    /// Whether the seed affects which modules are laid.
    pub(crate) fn is_random(&self) -> bool {
        self.pattern.is_random()
    }

    pub(crate) fn fill_segment(
        &self,
        from: [f64; 3],
        to: [f64; 3],
        random: RandomBits,
    ) -> Result<Vec<Piece>> {
        check_numbers("the line", [from, to].as_flattened())?;
        let along: [f64; 3] = from_fn(|axis| to[axis] - from[axis]);
        let horizontal = libm::hypot(along[0], along[2]);
        let total = libm::hypot(horizontal, along[1]);
        let yaw = axis_angle([0.0, 1.0, 0.0], libm::atan2(-along[2], along[0]));
        let pitch = axis_angle([0.0, 0.0, 1.0], libm::atan2(along[1], horizontal));
        let (rotation, by_weight) = (quaternion_product(yaw, pitch), PickSettings::default());
        let (mut start, mut pieces) = (0.0, Vec::new());
        for (module, stretch) in fill(&self.pattern, &self.modules, total, random)? {
            let length = module.size * stretch;
            let middle = from_fn(|i| from[i] + along[i] * ((start + length / 2.0) / total));
            let (collection, entry) = (module.pick.collection(), module.pick.entry_index() as u16);
            let random = random.for_purpose(Purpose::Piece, pieces.len() as u64);
            let pick = descend(&self.catalog, collection, entry, &by_weight, random, 0.0, |_| {});
            let bounds = pick.and_then(|pick| self.catalog.get(pick)?.entry().bounds());
            let on_line = Transform { rotation, ..Transform::at(middle) };
            let transform = on_line.of_child(&module.along_x(bounds, stretch));
            pieces.push(Piece { pick, segment: 0, start, length, middle, transform });
            start += length;
        }
        Ok(pieces)
    }
}
