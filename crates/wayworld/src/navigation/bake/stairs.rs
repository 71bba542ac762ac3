//! Stairs: voxels that fill only some [quarters](crate::level::terrain::Material::with_quarters) of
//! their column.
//!
//! Where the grid's columns are the level's own, a stair has one floor, on its top. The solid that
//! it lies on shows in the other quarters as a *tread*, so a step from that side rises in two parts.
//! A finer grid has the stair's true shape, and needs none of this.

use crate::base::space::Column;
use crate::base::space::hash::FastMap;
use crate::level::terrain::{Material, Palette, Span};

#[derive(Clone, Copy)]
struct Stair {
    tread: i32,
    top: i32,
    quarters: [bool; 4],
}

/// The stairs of the base grid, by column.
#[derive(Clone, Default)]
pub(super) struct Stairs(FastMap<Column, Vec<Stair>>);

impl Stairs {
    pub(super) fn add(&mut self, column: Column, spans: &[Span], palette: &Palette) {
        let is_tread = |material: &Material| material.is_walkable() && material.fills_column();
        for [under, span] in spans.array_windows() {
            if let Some(material) = palette.material(span.material).filter(|it| !it.fills_column())
                && under.top == span.bottom
                && palette.material(under.material).is_some_and(is_tread)
            {
                let stair =
                    Stair { tread: under.top, top: span.top, quarters: material.quarters() };
                self.0.entry(column).or_default().push(stair);
            }
        }
    }

    /// The tread of the stair whose top is a floor of `column`, if that lies along the whole side
    /// or corner that `beside` shares with it.
    pub(super) fn tread(&self, column: Column, floor: i32, beside: Column) -> Option<i32> {
        let stair = self.0.get(&column)?.iter().find(|stair| stair.top == floor)?;
        let offset = [beside.x - column.x, beside.z - column.z];
        let is_met = |quarter: usize| {
            let is_far = |axis: usize| quarter >> axis & 1 == 1;
            (0..2).all(|axis| offset[axis] == 0 || is_far(axis) == (offset[axis] > 0))
        };
        (!(0..4).any(|quarter| stair.quarters[quarter] && is_met(quarter))).then_some(stair.tread)
    }

    pub(super) fn columns(&self) -> impl Iterator<Item = Column> {
        self.0.keys().copied()
    }

    pub(super) fn has_column(&self, column: Column) -> bool {
        self.0.contains_key(&column)
    }
}
