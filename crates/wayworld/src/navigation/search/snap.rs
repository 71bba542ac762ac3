//! Finds the node that a point in world units stands for, and where on that node a body stands.
//!
//! The nodes within reach are ranked by how far the body is from the point on each. A floor well
//! above the point ranks late, since the point is then most likely in the room under it. The first
//! node that no wall separates from the point wins. A point that lies on a node's own floor needs no
//! ranking.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use super::questions::floor_height;
use super::walk::{Cursor, Walk};
use crate::Result;
use crate::base::space::{Column, Grid, Place, RegionKey};
use crate::navigation::bake::{Layout, Width};
use crate::navigation::graph::{Room, StackIndex, Volume};
use crate::navigation::tables::Lookup;

/// How far a wide body's snap looks to the side, in radii.
const REACH_RADII: f64 = 3.0;
/// How many times farther a floor counts for being above the point, beyond the first voxel.
const RISE_FACTOR: f64 = 8.0;
/// A point this many cells behind a wall's face is still on it.
const ON_WALL: f64 = 0.05;
/// No point of a cell is further than this from its centre.
const CELL_REACH: f64 = 0.71;

/// The node for a point, or the unloaded region that could hold it. Everything that takes a point
/// comes here; [`View::snap`](super::View::snap) states the contract.
pub(crate) fn snap(walk: &Walk<'_>, point: [f64; 3]) -> Result<Lookup<Place>> {
    let column = walk.view.grid().place_at(point)?.column();
    if let Some(place) = under_foot(walk, column, point).or_else(|| on_slope(walk, column, point)) {
        return Ok(Lookup::Found(place));
    }
    // Most other points are beside a wall, within a cell of where the body fits.
    let (reach, cell) = (reach_cells(&walk.view.layout, walk.rules.body), walk.view.grid().cell);
    let near = (reach > 1.0)
        .then(|| nearest(walk, column, point, 1.0))
        .filter(|&(gap, _)| gap <= cell * cell);
    Ok(near.unwrap_or_else(|| nearest(walk, column, point, reach)).1)
}

#[derive(Clone, Copy)]
struct Candidate<'a> {
    at: Cursor<'a>,
    /// The squared distance from the point in world units. Until `stance` is set, it is a lower
    /// bound.
    gap: f64,
    /// The difference in height, weighted as it counts towards `gap`.
    rise: f64,
    /// Where on the node the body is nearest to the point.
    stance: Option<[f64; 2]>,
}

/// The squared distance of the best node within `reach` cells to the side, and that node.
fn nearest(walk: &Walk<'_>, column: Column, point: [f64; 3], reach: f64) -> (f64, Lookup<Place>) {
    let (layout, grid) = (&walk.view.layout, walk.view.grid());
    let (fit, is_mesh) = (&layout.fits[walk.rules.body], layout.terrain.is_mesh());
    let highest = if is_mesh { f64::from(fit.height) * grid.height_step / 2.0 } else { f64::MAX };
    let height_gap = |floor: i32| {
        let rise = f64::from(floor) * grid.height_step - point[1];
        let beyond_slab = (rise - layout.terrain.voxel_size()).max(0.0);
        (rise <= highest).then_some(rise.abs() + (RISE_FACTOR - 1.0) * beyond_slab)
    };
    let cells_away = |column: Column| {
        let [x, z] = grid.lattice.center(column);
        ((x - point[0] / grid.cell).powi(2) + (z - point[2] / grid.cell).powi(2)).sqrt()
    };
    let (mut found, mut unloaded) = (Vec::new(), None::<(f64, RegionKey)>);
    let columns =
        Volume::from(column.at(0)).grown((reach / grid.lattice.row_spacing()).ceil() as i32, 0);
    for key in regions_over(walk, columns) {
        let floors = grid.region_floors(key.y);
        if !walk.view.is_loaded(key) {
            let nearest =
                ((point[1] / grid.height_step) as i32).clamp(floors.start, floors.end - 1);
            let least = height_gap(nearest).map(|gap| (gap * gap, key));
            unloaded = [unloaded, least].into_iter().flatten().min_by(|a, b| a.0.total_cmp(&b.0));
            continue;
        }
        let part = columns.grown(0, i32::MAX).clipped(Volume::of_region(&grid, key));
        walk.each_in(part.unwrap_or(columns), |node| {
            let Some(at) = node.found().filter(|at| !at.slot.is_passing()) else { return };
            let Some(rise) = height_gap(at.slot.floor) else { return };
            let least_aside = (cells_away(at.column()) - CELL_REACH).max(0.0) * grid.cell;
            if least_aside <= reach * grid.cell {
                found.push(Candidate {
                    gap: least_aside * least_aside + rise * rise,
                    rise,
                    at,
                    stance: None,
                });
            }
        });
    }
    // Fitting the body on a node is slow, so it waits until the node is the best that is left.
    let rank = |it: &Candidate<'_>, index| {
        Reverse((it.gap.to_bits(), it.stance.is_some(), it.at.slot.floor, it.at.place(), index))
    };
    let (mut ranked, mut best) =
        (BinaryHeap::from_iter(found.iter().zip(0..).map(|(it, index)| rank(it, index))), None);
    while best.is_none()
        && let Some(Reverse((.., index))) = ranked.pop()
    {
        let Candidate { gap, rise, at, stance } = found[index];
        let Some([x, z]) = stance else {
            let [x, _, z] = point_on(walk, &at, point);
            let aside = (x - point[0]).powi(2) + (z - point[2]).powi(2);
            if at.column() == column || aside <= (reach * grid.cell).powi(2) {
                found[index] =
                    Candidate { gap: aside + rise * rise, rise, at, stance: Some([x, z]) };
                ranked.push(rank(&found[index], index));
            }
            continue;
        };
        let line = [[point[0], point[2]], [x, z]].map(|end| end.map(|v| v / grid.cell));
        let is_seen = line[0] == line[1]
            || !crosses_wall(walk, Volume::new(at.place(), column.at(at.slot.floor)), line);
        best = is_seen.then(|| (gap, at.place()));
    }
    let nearer = unloaded.filter(|&(least, _)| best.is_none_or(|(gap, ..)| least <= gap));
    match (nearer, best) {
        (Some((gap, key)), _) => (gap, Lookup::Unloaded(key)),
        (None, Some((gap, place))) => (gap, Lookup::Found(place)),
        (None, None) => (f64::INFINITY, Lookup::Nothing),
    }
}

/// How far a body's snap looks to the side.
pub(super) fn reach_cells(layout: &Layout, body: usize) -> f64 {
    match layout.fits[body].width {
        Width::Wide => (REACH_RADII * layout.fits[body].radius).max(1.0),
        _ if layout.terrain.is_mesh() || layout.has_overlay() => 1.0,
        _ => 0.0,
    }
}

/// The range of heights above a point, in height steps, in which a floor is certainly the nearest.
#[inline]
pub(super) fn sure_rises(layout: &Layout, body: usize) -> [f64; 2] {
    let most = f64::from(layout.fits[body].height) / 4.0;
    [-most, most.min(layout.terrain.steps_per_voxel().into())]
}

/// The node of a point that is just above its floor, where the body fits.
fn under_foot(walk: &Walk<'_>, column: Column, point: [f64; 3]) -> Option<Place> {
    let (layout, mut found) = (&walk.view.layout, None);
    let steps = point[1] / layout.grid.height_step;
    let [low, high] = sure_rises(layout, walk.rules.body).map(|rise| steps + rise);
    walk.each_in(Volume::new(column.at(low as i32), column.at(high as i32)), |node| {
        let is_near = |at: &Cursor<'_>| (low..=high).contains(&at.slot.floor.into());
        found = found.or(node.found().filter(|at| !at.slot.is_passing() && is_near(at)));
    });
    found.filter(|at| fits_at(walk, at, point)).map(|at| at.place())
}

/// The node on whose sloping floor a point lies, where the body fits. On a steep slope the next node
/// can be nearer, and a body that went by that one would be pulled back at each small move.
fn on_slope(walk: &Walk<'_>, column: Column, point: [f64; 3]) -> Option<Place> {
    let (layout, grid, mut found) = (&walk.view.layout, walk.view.grid(), None);
    if !layout.terrain.is_smooth() {
        return None;
    }
    let (cells, level) = ([point[0], point[2]].map(|v| v / grid.cell), point[1] / grid.height_step);
    let near = Volume::from(column.at(level as i32)).grown(0, layout.fits[walk.rules.body].height);
    walk.each_in(near, |node| {
        let Some(at) = node.found().filter(|at| !at.slot.is_passing()) else { return };
        if fits_at(walk, &at, point)
            && (floor_height(walk, &at, cells) - point[1]).abs() <= grid.height_step
        {
            found = Some(at.place());
        }
    });
    found
}

fn fits_at(walk: &Walk<'_>, at: &Cursor<'_>, point: [f64; 3]) -> bool {
    matches!(point_on(walk, at, point), [x, _, z] if [x, z] == [point[0], point[2]])
}

/// Every region that may hold a floor of some columns, loaded or not.
fn regions_over<'a>(walk: &Walk<'a>, columns: Volume) -> impl Iterator<Item = RegionKey> + 'a {
    let catalog = walk.view.catalog();
    columns.regions(&walk.view.grid()).flat_map(move |key| catalog.column(key.x, key.z))
}

/// Whether a wall beside the floors of `places` lies across a line, which is in cells.
fn crosses_wall(walk: &Walk<'_>, places: Volume, [from, to]: [[f64; 2]; 2]) -> bool {
    let (grid, fit) = (walk.view.grid(), &walk.view.layout.fits[walk.rules.body]);
    // A wall is stored with a floor that is at most this many columns from it.
    let near = places.grown(3, fit.height / 2);
    let side = |[a, b]: [[f64; 2]; 2], p: [f64; 2]| {
        (b[0] - a[0]) * (p[1] - a[1]) - (b[1] - a[1]) * (p[0] - a[0])
    };
    let lies_across = |wall @ [a, b]: [[f64; 2]; 2]| {
        let slack = ON_WALL * ((b[0] - a[0]).powi(2) + (b[1] - a[1]).powi(2)).sqrt();
        side([from, to], a) * side([from, to], b) <= 0.0
            && side(wall, from) * side(wall, to) < 0.0
            && side(wall, from).abs() > slack
    };
    near.regions(&grid).any(|key| {
        let Some(region) = walk.tables.slot_of(key).found() else { return false };
        StackIndex::touching(key, near).any(|index| {
            let Some(cluster) = walk.tables.region(region).live.get(index) else {
                return false;
            };
            let origin = grid.lattice.center(index.origin(key));
            let mut walls = cluster
                .stack
                .walls
                .iter()
                .filter(|wall| (near.min().y..=near.max().y).contains(&wall.floor));
            walls.any(|wall| lies_across(wall.ends_from(origin)))
        })
    })
}

/// Where the walker stands on a node to be nearest to a point: on its floor, where its body fits.
pub(crate) fn fit_point(walk: &Walk<'_>, place: Place, point: [f64; 3]) -> [f64; 3] {
    match walk.locate(place).found() {
        Some(at) => point_on(walk, &at, point),
        None => point_in_cell(&walk.view.grid(), place, point),
    }
}

/// Where the walker stands on a node, in world units.
pub(super) fn stance(walk: &Walk<'_>, place: Place) -> [f64; 3] {
    let grid = walk.view.grid();
    let room = match walk.view.layout.fits[walk.rules.body].width {
        Width::Point => Room::ALL,
        _ => walk.locate(place).found().map_or(Room::ALL, |at| at.room()),
    };
    let [x, z] = walk.view.layout.samples().stance(place.column(), room);
    [x * grid.cell, f64::from(place.y) * grid.height_step, z * grid.cell]
}

fn point_on(walk: &Walk<'_>, at: &Cursor<'_>, point: [f64; 3]) -> [f64; 3] {
    let grid = walk.view.grid();
    if at.room() == Room::ALL {
        return point_in_cell(&grid, at.place(), point);
    }
    let wanted = [point[0] / grid.cell, point[2] / grid.cell];
    let [x, z] = walk.view.layout.samples().fit(at.column(), at.room(), wanted);
    let y = f64::from(at.slot.floor) * grid.height_step;
    if [x, z] == wanted { [point[0], y, point[2]] } else { [x * grid.cell, y, z * grid.cell] }
}

fn point_in_cell(grid: &Grid, place: Place, point: [f64; 3]) -> [f64; 3] {
    let [x, y, z] = grid.position(place);
    if grid.lattice.column_at([point[0] / grid.cell, point[2] / grid.cell]) == place.column() {
        return [point[0], y, point[2]];
    }
    let (wanted, corners) = ([point[0] - x, point[2] - z], grid.lattice.corners());
    let on_side = |side: usize| {
        let [a, b] =
            [side, (side + 1) % corners.len()].map(|at| corners[at].map(|v| v * grid.cell));
        let along = [b[0] - a[0], b[1] - a[1]];
        let part = ((wanted[0] - a[0]) * along[0] + (wanted[1] - a[1]) * along[1])
            / (along[0] * along[0] + along[1] * along[1]);
        [0, 1].map(|axis| a[axis] + along[axis] * part.clamp(0.0, 1.0))
    };
    let gap = |at: &[f64; 2]| (at[0] - wanted[0]).powi(2) + (at[1] - wanted[1]).powi(2);
    let nearest = (0..corners.len()).map(on_side).min_by(|a, b| gap(a).total_cmp(&gap(b)));
    // Just short of the side, so that the result lies in this cell and not the next.
    let [dx, dz] = nearest.unwrap_or_default().map(|v| v * 0.999);
    [x + dx, y, z + dz]
}

/// Calls `visit` with the floors of a column in one loaded region, from the top down.
pub(super) fn floors_in(
    walk: &Walk<'_>,
    key: RegionKey,
    column: Column,
    mut visit: impl FnMut(Place),
) {
    let floors = walk.view.grid().region_floors(key.y);
    let volume = Volume::new(column.at(floors.start), column.at(floors.end - 1));
    walk.each_in(volume, |found| {
        found
            .found()
            .filter(|at| !at.slot.is_passing())
            .into_iter()
            .for_each(|at| visit(at.place()));
    });
}
