//! Modules, and rules that fill a length with them.

mod fill;
mod module;
mod parse;

use std::array::from_fn;

pub use module::{Module, ModuleInfo, ModuleSize};

use self::parse::Node;
use super::draw::{Draw, Purpose};
use super::transform::{product, turn};
use super::{Library, Pick, Transform, check_numbers};
use crate::{Error, Result};

/// One module that a rule has laid.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Piece {
    /// Its asset. A gap has none.
    pub pick: Option<Pick>,
    /// Which segment of a polyline it is on.
    pub segment: usize,
    /// How far along that it starts.
    pub start: f64,
    /// How much of it it takes up.
    pub length: f64,
    /// The middle of that stretch.
    pub middle: [f64; 3],
    /// What stretches and turns the asset to lie there.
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
#[derive(Clone, Debug)]
pub struct Rule {
    library: Library,
    modules: Vec<ModuleInfo>,
    root: Node,
}

impl Library {
    /// Reads a rule, whose symbols are those of a collection's [modules](Self::modules).
    ///
    /// # Errors
    /// As [`modules`](Self::modules), or the rule is wrong at the position that the message gives.
    pub fn rule(&self, collection: &str, rule: &str) -> Result<Rule> {
        let modules = self.modules(collection)?;
        Ok(Rule { library: self.clone(), root: parse::parse(rule, &modules)?, modules })
    }
}

impl Rule {
    /// The shortest length that it can fill.
    pub fn least_length(&self) -> f64 {
        self.root.least
    }

    /// Whether the seed has a say in which modules it lays.
    pub(crate) fn has_choices(&self) -> bool {
        self.root.has_choices()
    }

    /// Fills a length along +X from the origin. The mandatory parts are reserved, repeats grow in
    /// turn, and flexible modules share what is left.
    ///
    /// # Errors
    /// The length is too short for the mandatory parts, or would take over 65,536 of them.
    pub fn fill(&self, length: f64, seed: u64) -> Result<Vec<Piece>> {
        if length < 0.0 {
            return Err(Error::invalid(format!("a length of {length} is negative")));
        }
        self.fill_segment([[0.0; 3], [length, 0.0, 0.0]], Draw::seed(seed))
    }

    /// Fills each segment of a polyline by itself, so that no module bends round a corner.
    ///
    /// # Errors
    /// As [`fill`](Self::fill), for the segment that the message names.
    pub fn fill_polyline(&self, points: &[[f64; 3]], seed: u64) -> Result<Vec<Piece>> {
        let mut pieces = Vec::new();
        for (segment, &ends) in points.array_windows().enumerate().filter(|(_, [a, b])| a != b) {
            let filled = self
                .fill_segment(ends, Draw::seed(seed).of(Purpose::Segment, segment as u64))
                .map_err(|error| error.within(format!("segment {}", segment + 1)))?;
            pieces.extend(filled.into_iter().map(|piece| Piece { segment, ..piece }));
        }
        Ok(pieces)
    }

    pub(crate) fn fill_segment(&self, [from, to]: [[f64; 3]; 2], draw: Draw) -> Result<Vec<Piece>> {
        check_numbers("the line", [from, to].as_flattened())?;
        let along: [f64; 3] = from_fn(|axis| to[axis] - from[axis]);
        let level = libm::hypot(along[0], along[2]);
        let length = libm::hypot(level, along[1]);
        let heading = product(
            turn([0.0, 1.0, 0.0], libm::atan2(-along[2], along[0])),
            turn([0.0, 0.0, 1.0], libm::atan2(along[1], level)),
        );
        let (mut end, mut pieces) = (0.0, Vec::new());
        for (module, stretch) in fill::fill(&self.root, &self.modules, length, draw)? {
            let (start, taken) = (end, module.size * stretch);
            end += taken;
            let middle =
                from_fn(|axis| from[axis] + along[axis] * ((start + taken / 2.0) / length));
            let (entry, draw) = (module.pick, draw.of(Purpose::Piece, pieces.len() as u64));
            let pick = self.library.descend(entry.collection(), entry.entry_index() as u16, draw);
            let bounds = pick.and_then(|pick| self.library.own(pick).entry().bounds());
            let frame = Transform { rotation: heading, ..Transform::at(middle) };
            let transform = frame.of_child(&module.laid(bounds, stretch));
            pieces.push(Piece { pick, segment: 0, start, length: taken, middle, transform });
        }
        Ok(pieces)
    }
}
