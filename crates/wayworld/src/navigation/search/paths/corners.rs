//! Writes a taut path's corners in world units, and marks its doors, drops, links and shores.

use std::sync::Arc;

use super::ends::End;
use super::funnel::{Bend, Funnel, Gate, GateKind, Spot};
use super::result::Path;
use super::scene::{Scene, entered};
use crate::base::space::Lattice;
use crate::navigation::graph::{DoorCell, Passage};
use crate::navigation::polygons::{HopKind, nearest_on_segment, squared_distance};
use crate::navigation::search::Used;

/// The widest notch in the edge of a door on hexagons, in cells.
const DOOR_NOTCH_CELLS: f64 = 2.0;

pub(super) fn write(scene: &Scene<'_>, funnel: &Funnel, [start, goal]: [&End; 2], path: &mut Path) {
    let (bends, last) = (&funnel.bends[..], funnel.bends.len() - 1);
    let is_plain = |leg: usize| {
        funnel.gates[bends[leg].gate..bends[leg + 1].gate].iter().all(|gate| !gate.is_in_zone)
    };
    let skips_first = start.strip_node.is_some()
        && is_plain(0)
        && start.sees(scene, &funnel.reaching(scene, bends[1])).is_some();
    let skips_last = goal.strip_node.is_some()
        && !(skips_first && last == 1)
        && is_plain(last - 1)
        && goal.sees(scene, &funnel.leaving(scene, bends[last - 1])).is_some();
    path.push(start.position);
    start.corners.iter().for_each(|&corner| path.push(corner));
    if start.strip_node.is_some() && !skips_first {
        path.push(position(scene, funnel, bends[0].spot));
    }
    let has_marks =
        funnel.gates.iter().any(|gate| gate.is_in_zone || gate.kind == GateKind::Landing);
    let mut wetness = funnel.gates[0].wetness;
    for (index, leg) in (1..).zip(bends.windows(2)) {
        let now = funnel.gates[leg[0].gate].wetness;
        if std::mem::replace(&mut wetness, now) != now {
            path.mark(Used::of_wetness(now));
        }
        if has_marks {
            mark_leg(scene, funnel, [leg[0], leg[1]], path);
        }
        match funnel.gates[leg[1].gate].kind {
            GateKind::CostChange(_) => {
                path.push(on_floor(scene, funnel, &funnel.gates[leg[1].gate - 1..], leg[1].spot))
            }
            _ if index < last || goal.strip_node.is_some() && !skips_last => {
                path.push(position(scene, funnel, leg[1].spot))
            }
            _ => {}
        }
    }
    goal.corners.iter().rev().for_each(|&corner| path.push(corner));
    path.end_at(goal.position);
    if path.usages.last().is_some_and(|usage| usage.step == path.corners.len()) {
        // The goal is on the very edge of a door or of water.
        path.corners.push(goal.position);
    }
}

#[inline]
fn position(scene: &Scene<'_>, funnel: &Funnel, spot: Spot) -> [f64; 3] {
    scene.position(scene.in_cells(funnel.origin, spot.at), spot.floor)
}

/// The world position of a spot on `gates[1]`. The ground may rise or fall between a gate's ends,
/// so the floor is looked up in the layers of the polygons on both sides.
fn on_floor(scene: &Scene<'_>, funnel: &Funnel, gates: &[Gate], spot: Spot) -> [f64; 3] {
    let (cells, frame) = (scene.in_cells(funnel.origin, spot.at), scene.tiles.frame());
    let column = frame.owner(frame.pixel_at(cells));
    let sides @ [_, (tile, layer)] = [gates[0].to, gates[1].to].map(|id| {
        let tile = scene.tiles.get(id.tile);
        (tile, tile.polygon(id.polygon).layer)
    });
    // Where a layer ends, its plane may be that of ground further on.
    let climb = scene.view.layout.fits[scene.tiles.world.rules.body].climb;
    let smooth =
        tile.smooth_floor(layer, column).filter(|floor| (floor - spot.floor).abs() <= climb / 2);
    let rank = |&floor: &i32| {
        let is_beside = sides.iter().any(|(tile, layer)| tile.layer_of(column.at(floor)) == *layer);
        (!is_beside, floor.abs_diff(spot.floor))
    };
    let floor = smooth.or_else(|| scene.tiles.floors(column).min_by_key(rank));
    scene.position(cells, floor.unwrap_or(spot.floor))
}

/// Marks a leg that is a hop. On any other, it adds a corner wherever the leg enters a door.
fn mark_leg(scene: &Scene<'_>, funnel: &Funnel, [from, to]: [Bend; 2], path: &mut Path) {
    let first = &funnel.gates[from.gate];
    if let GateKind::Lip { hop } = first.kind {
        let hop = &scene.tiles.get(first.to.tile).hops[hop as usize];
        uses(scene, &hop.entered).for_each(|used| path.mark(used));
        return match hop.kind {
            HopKind::Step => {}
            HopKind::Drop => path.mark(Used::Drop),
            HopKind::Link(link, _) => path.mark(Used::of_link(link)),
        };
    }
    for index in (from.gate + 1..=to.gate).filter(|&index| funnel.gates[index].is_in_zone) {
        let pair = &funnel.gates[index - 1..=index];
        let spot = pair[1].at_part(crossing(&pair[1], from.spot.at, to.spot.at));
        for used in uses(scene, entered(barriers(scene, &pair[0]), barriers(scene, &pair[1]))) {
            let is_marked = path.usages.iter().any(|usage| usage.used == used);
            if !(is_marked && has_crossed_notch(scene, &funnel.gates[..index], used, spot)) {
                path.push(on_floor(scene, funnel, pair, spot));
                path.mark(used);
            }
        }
    }
}

/// The barriers that the path is in after a gate.
fn barriers<'a>(scene: &Scene<'a>, gate: &Gate) -> &'a [Arc<DoorCell>] {
    let tile = scene.tiles.get(gate.to.tile);
    tile.barriers(tile.polygon(gate.to.polygon))
}

/// Whether a path that enters a door at `spot`, after `gates`, has only just left it. On hexagons a
/// door's edge is jagged, so a path along it goes in and out.
fn has_crossed_notch(scene: &Scene<'_>, gates: &[Gate], door: Used, spot: Spot) -> bool {
    let is_inside = |gate: &Gate| uses(scene, barriers(scene, gate)).any(|used| used == door);
    let is_near = |gate: &Gate| {
        let nearest = nearest_on_segment([gate.right.at, gate.left.at], spot.at);
        squared_distance(nearest, spot.at).sqrt()
            <= DOOR_NOTCH_CELLS * f64::from(scene.units_per_cell)
    };
    let mut just_passed = gates
        .windows(2)
        .rev()
        .take_while(|pair| pair[1].kind != GateKind::Landing && is_near(&pair[1]));
    scene.grid().lattice == Lattice::Hex && just_passed.any(|pair| is_inside(&pair[0]))
}

/// Where a leg crosses a gate, from 0 at the gate's right end to 1 at its left.
fn crossing(gate: &Gate, from: [f64; 2], to: [f64; 2]) -> f64 {
    let off_line = |[x, z]: [f64; 2]| {
        ((to[0] - from[0]) * (z - from[1]) - (to[1] - from[1]) * (x - from[0])).abs()
    };
    let (right, left) = (off_line(gate.right.at), off_line(gate.left.at));
    match gate.kind {
        GateKind::CostChange(part) => part.into(),
        _ if right + left > 1e-6 => right / (right + left),
        // The leg runs along the gate, or has no length.
        _ => gate.part_nearest(from),
    }
}

fn uses<'d>(
    scene: &Scene<'_>,
    barriers: impl IntoIterator<Item = &'d Arc<DoorCell>>,
) -> impl Iterator<Item = Used> {
    let walker = scene.walker;
    barriers.into_iter().filter(|door| !door.is_margin()).map(move |door| {
        match door.passage(walker.keys, walker.forces_doors) {
            Passage::Forced(_) => Used::ForcedDoor(door.id),
            _ => Used::Door(door.id),
        }
    })
}
