//! *Plain* stacks: those that are flat, open and of one kind throughout. A disc crosses those
//! without reading nodes.

use super::step::Member;
use crate::base::space::{CHUNK_SIDE, Column, Grid, Lattice};
use crate::crowd::discs::PlainArea;
use crate::level::terrain::TerrainKind;
use crate::navigation::search::{Cursor, Walk};

/// The stack of a node, if it is plain.
#[inline]
pub(super) fn stack_of(walk: &Walk<'_>, at: &Cursor<'_>) -> Option<PlainArea> {
    let (stack, place) = (&at.cluster.stack, at.place());
    let is_plain = stack.plain_exits == walk.lattice().all_exits()
        && !(walk.has_records && (stack.is_marked() || walk.view.fixtures.has_paint_near(place)));
    is_plain.then(|| around(place.column(), 0, at.slot.kind))
}

/// The box of stacks that covers every column within `margin` of the given one.
#[inline]
fn around(Column { x, z, .. }: Column, margin: i32, kind: TerrainKind) -> PlainArea {
    let min = [x, z].map(|it| (it - margin) & -CHUNK_SIDE);
    PlainArea { min, max: [x, z].map(|it| (it + margin) | (CHUNK_SIDE - 1)), kind }
}

/// The most columns that one step spans.
#[inline]
fn step_columns(grid: &Grid) -> i32 {
    if grid.lattice == Lattice::Square { 1 } else { 2 }
}

#[inline]
fn holds(area: PlainArea, [x, z]: [i32; 2], margin: i32) -> bool {
    (area.min[0] + margin..=area.max[0] - margin).contains(&x)
        && (area.min[1] + margin..=area.max[1] - margin).contains(&z)
}

/// Whether every step from a column stays in an area.
#[inline]
pub(super) fn is_well_inside(grid: &Grid, area: PlainArea, column: Column) -> bool {
    holds(area, [column.x, column.z], step_columns(grid))
}

/// Moves a disc's plain area so that `column` is well inside it. `None` unless the stacks there are
/// plain too, with the same height and terrain kind.
pub(super) fn extend(member: &mut Member<'_, '_>, area: PlainArea, column: Column) -> Option<()> {
    let (walk, floor) = (member.walk()?, member.disc.floor.place.y);
    let needed = around(column, step_columns(&member.step.grid), area.kind);
    let starts = |axis: usize| (needed.min[axis]..needed.max[axis]).step_by(CHUNK_SIDE as usize);
    let corners = starts(1).flat_map(|z| starts(0).map(move |x| [x, z]));
    for [x, z] in corners.filter(|&corner| !holds(area, corner, 0)) {
        let at = walk.locate(Column::new(x, z).at(floor)).found()?;
        stack_of(&walk, &at).filter(|it| it.kind == area.kind)?;
    }
    member.disc.floor.plain = Some(needed);
    Some(())
}
