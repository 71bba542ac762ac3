//! Stairs: voxels that fill only some [quarters](crate::level::terrain::Material::with_quarters) of
//! their column.
//!
//! Where the grid's columns are the level's own, a stair has one floor, on its top. The solid that
//! it lies on shows in the other quarters as a *tread*, so a step from that side rises in two parts.
//! A finer grid has the stair's true shape, and needs none of this.

use super::open_spans::OpenSpans;
use crate::base::space::hash::FastMap;
use crate::base::space::{Column, Direction};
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
    fn tread(&self, column: Column, floor: i32, beside: Column) -> Option<i32> {
        let stair = self.0.get(&column)?.iter().find(|stair| stair.top == floor)?;
        let offset = [beside.x - column.x, beside.z - column.z];
        let is_met = |quarter: usize| {
            let is_far = |axis: usize| quarter >> axis & 1 == 1;
            (0..2).all(|axis| offset[axis] == 0 || is_far(axis) == (offset[axis] > 0))
        };
        (!(0..4).any(|quarter| stair.quarters[quarter] && is_met(quarter))).then_some(stair.tread)
    }

    /// Adds the steps that only a tread puts within the body's reach. `open` is on the base grid.
    pub(super) fn add_steps(&self, open: &mut OpenSpans) {
        let (fit, ways) = (open.fit, Vec::from_iter(open.short_directions()));
        let tops = self.0.keys().flat_map(|&own| open.column(own).map(move |span| (own, span)));
        for (column, high) in Vec::from_iter(tops) {
            for &way in &ways {
                let (beside, top) = (open.lattice.neighbor(column, way), open.spans[high].floor);
                let tread = self.tread(column, top, beside);
                let Some(tread) = tread.filter(|tread| top - tread <= fit.stair) else { continue };
                let foot = open.column(beside).find(|&low| {
                    (tread - fit.climb..top).contains(&open.spans[low].floor)
                        && open.spans[low].ceiling >= top + fit.height
                });
                let Some(low) = foot else { continue };
                open.set_step(low, open.lattice.opposite(way), Some(high));
                if (top - tread).max(tread - open.spans[low].floor) <= fit.drop {
                    open.set_step(high, way, Some(low));
                }
            }
        }
    }

    /// For each open span on top of a stair, the short directions in which the body walks between
    /// it and a lower floor, with no jump. `base` gives the base grid's column under one of `open`.
    pub(super) fn ways_down(
        &self,
        open: &OpenSpans,
        base: impl Fn(Column) -> Column,
    ) -> FastMap<usize, u16> {
        let mut found = FastMap::default();
        if self.0.is_empty() {
            return found;
        }
        open.each(|column, high| {
            let (own, top) = (base(column), open.spans[high].floor);
            let is_walked = |&way: &Direction| {
                let beside = open.lattice.neighbor(column, way);
                let Some(tread) = self.tread(own, top, base(beside)) else { return false };
                open.column(beside).any(|low| {
                    open.short_step(low, open.lattice.opposite(way)) == Some(high)
                        && (top - tread).max(tread - open.spans[low].floor) <= open.fit.step_up
                })
            };
            if self.0.contains_key(&own) {
                let ways: u16 = open.short_directions().filter(is_walked).map(Direction::bit).sum();
                found.extend((ways != 0).then_some((high, ways)));
            }
        });
        found
    }
}
