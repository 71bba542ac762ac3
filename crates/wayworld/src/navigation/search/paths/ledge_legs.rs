//! Cuts a path's legs at the [ledges](crate::navigation::search::ledges) that they cross, so that
//! each jump and each drop is a marked leg from one cell to the next.

use super::result::Path;
use crate::base::space::{Column, Volume};
use crate::navigation::polygons::lerp;
use crate::navigation::search::Used;
use crate::navigation::search::snap::stance;
use crate::navigation::search::walk::{Cursor, Walk};

/// `uncut` is scratch memory.
pub(in crate::navigation::search) fn cut_at_ledges(
    walk: &Walk<'_>,
    path: &mut Path,
    uncut: &mut Path,
) {
    uncut.corners.clone_from(&path.corners);
    uncut.usages.clone_from(&path.usages);
    path.corners.truncate(1);
    path.usages.clear();
    let mut usages = uncut.usages.iter().peekable();
    for (step, &leg) in (1..).zip(uncut.corners.array_windows()) {
        let mut is_walked = true;
        while let Some(usage) = usages.next_if(|usage| usage.step == step) {
            is_walked &= !usage.used.is_link() && usage.used != Used::Drop;
            path.mark(usage.used);
        }
        if is_walked {
            add_ledges(walk, leg, path);
        }
        path.corners.push(leg[1]);
    }
}

/// Follows a leg from sample to sample. In each cell beside a ledge it adds a corner, halfway
/// through that cell, unless the leg starts or ends there.
fn add_ledges(walk: &Walk<'_>, leg: [[f64; 3]; 2], path: &mut Path) {
    let (grid, samples) = (walk.view.grid(), walk.view.layout.samples());
    let line @ [from, to] = leg.map(|[x, _, z]| [x / grid.cell, z / grid.cell]);
    let count = ((to[0] - from[0]).abs().max((to[1] - from[1]).abs()) / samples.spacing).ceil();
    let column_at = |point| samples.owner(samples.nearest(point));
    let floor = (leg[0][1] / grid.height_step).round() as i32;
    let Some(mut at) = nearest_floor(walk, column_at(from), floor) else { return };
    // The first sample in the cell of `at`, and whether a ledge led there.
    let (mut entered, mut is_landing) = (0, false);
    for index in 1..=count as u32 {
        let column = column_at(lerp(line, f64::from(index) / count));
        if column == at.column() {
            continue;
        }
        let Some(Crossing { ledge, by_way_of, to: next }) = cross(walk, &at, column) else {
            continue;
        };
        let has_ledge = ledge.is_some() || by_way_of.is_some();
        if entered > 0 && (is_landing || has_ledge) {
            let [x, z] = lerp(line, f64::from(entered + index - 1) / 2.0 / count);
            path.corners.push([x * grid.cell, grid.position(at.place())[1], z * grid.cell]);
        }
        ledge.into_iter().for_each(|used| path.mark(used));
        if let Some(middle) = by_way_of {
            path.corners.push(stance(walk, middle.place()));
            walk.short_ledge(&middle, &next).into_iter().for_each(|used| path.mark(used));
        }
        (at, entered, is_landing) = (next, index, has_ledge);
    }
}

/// How a leg gets from one cell into the next.
struct Crossing<'a> {
    /// The jump or drop on the first step, if any.
    ledge: Option<Used>,
    /// The node to go through, if the cells meet only at a corner and a ledge is on the way.
    by_way_of: Option<Cursor<'a>>,
    to: Cursor<'a>,
}

fn cross<'a>(walk: &Walk<'a>, from: &Cursor<'a>, column: Column) -> Option<Crossing<'a>> {
    let (lattice, climb) = (walk.lattice(), walk.view.layout.fits[walk.rules.body].climb);
    let step = |from: &Cursor<'a>, column| {
        let way = lattice.direction(from.column(), column);
        let way = way.filter(|way| from.slot.exits() & way.bit() != 0)?;
        walk.resolve_ghost(walk.follow(from, way)).found()
    };
    let long = lattice.direction(from.column(), column).filter(|way| way.is_long());
    // A long step may rise by two jumps.
    let is_one_move = |to: &Cursor<'_>| long.is_none() || to.slot.floor - from.slot.floor <= climb;
    if let Some(to) = step(from, column).filter(is_one_move) {
        return Some(Crossing { ledge: walk.ledge(from, &to), by_way_of: None, to });
    }
    let round_corner = long.into_iter().flat_map(|way| lattice.flanks(way)).find_map(|flank| {
        let middle = step(from, lattice.neighbor(from.column(), flank))?;
        let to = step(&middle, column)?;
        let (ledge, second) = (walk.short_ledge(from, &middle), walk.short_ledge(&middle, &to));
        Some(Crossing { ledge, by_way_of: ledge.or(second).map(|_| middle), to })
    });
    // A leg may graze a cell to which no step leads. It is then taken to be on the nearest floor
    // there.
    round_corner.or_else(|| {
        let to = nearest_floor(walk, column, from.slot.floor)?;
        Some(Crossing { ledge: walk.short_ledge(from, &to), by_way_of: None, to })
    })
}

fn nearest_floor<'a>(walk: &Walk<'a>, column: Column, floor: i32) -> Option<Cursor<'a>> {
    let (climb, mut nearest) = (walk.view.layout.fits[walk.rules.body].climb, None);
    walk.each_in(Volume::from(column.at(floor)).grown(0, climb), |node| {
        let both = nearest.into_iter().chain(node.found());
        nearest = both.min_by_key(|at: &Cursor<'_>| at.slot.floor.abs_diff(floor));
    });
    nearest
}
