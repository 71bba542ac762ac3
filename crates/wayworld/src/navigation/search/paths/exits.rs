//! The ways out of a polygon, for searches that need no corridor.

use super::scene::{Scene, entered};
use crate::navigation::graph::{DoorCell, DoorId, Passage};
use crate::navigation::polygons::{PolygonId, slice, squared_distance, unpack};

/// A portal or a hop. Points are in cells.
#[derive(Clone, Copy, Debug)]
pub(super) struct Exit {
    pub to: PolygonId,
    /// Distinguishes this exit from the other ways into `to`.
    pub entry: u32,
    /// The two ends of the portal, or the hop's start twice.
    pub window: [[f64; 2]; 2],
    /// Where a hop ends.
    pub landing: Option<[f64; 2]>,
    /// The cost in cells of the hop and of forcing doors.
    pub cost: f64,
    /// The first door that refuses the walker.
    pub refusal: Option<DoorId>,
}

pub(super) fn each_exit(scene: &Scene<'_>, id: PolygonId, mut visit: impl FnMut(Exit)) {
    let (tiles, tile) = (&scene.tiles, scene.tiles.get(id.tile));
    let polygon = tile.polygon(id.polygon);
    let pass = |mut exit: Exit, door: &DoorCell| {
        match door.passage(scene.walker.keys, scene.walker.forces_doors) {
            Passage::Free => {}
            Passage::Forced(cells) => exit.cost += cells,
            Passage::Refused => exit.refusal = exit.refusal.or(Some(door.id)),
        }
        exit
    };
    for portal in slice(&tile.portals, &polygon.portals) {
        tiles.each_beyond(id.tile, tile, portal, |passage| {
            let (to, entry) = (passage.to, passage.entry);
            let window = passage.ends.map(|end| scene.in_cells(tile.origin, unpack(end)));
            let exit = Exit { to, entry, window, landing: None, cost: 0.0, refusal: None };
            let beyond = passage.tile.barriers(passage.tile.polygon(to.polygon));
            visit(
                entered(tile.barriers(polygon), beyond).fold(exit, |exit, door| pass(exit, door)),
            );
        });
    }
    for hop in if polygon.has_hops { slice(&tile.hops, &tile.hops_of(id.polygon)) } else { &[] } {
        let Some((index, landing)) = tiles.landing_of(id.tile, hop) else { continue };
        let (other, end) = (tiles.get(index), tiles.get(index).landings[landing as usize]);
        let [lip, foot] = [(tile, hop.vertex), (other, end.vertex)]
            .map(|(tile, at)| scene.in_cells(tile.origin, unpack(tile.vertices[at as usize].at)));
        let cost = hop.cost(squared_distance(lip, foot).sqrt() as f32, 1.0).into();
        let exit = Exit {
            to: PolygonId { tile: index, polygon: end.polygon },
            entry: other.portals.len() as u32 + landing,
            window: [lip; 2],
            landing: Some(foot),
            cost,
            refusal: None,
        };
        visit(hop.entered.iter().fold(exit, |exit, door| pass(exit, door)));
    }
}
