//! Builds a tile from the lattice.
//!
//! | Step | Module |
//! |---|---|
//! | Copy the nodes in and around the tile | `ground`, `patch`, `classes` |
//! | Find drops, one-way steps and links | `hops` |
//! | Separate floors that lie over one another | `layers` |
//! | Trace free space, and straighten its outlines | `outline`, `simplify` |
//! | Fill it with convex polygons, and link those | `convex`, `assembly` |

mod assembly;
mod classes;
mod convex;
mod ground;
mod hops;
mod layers;
mod outline;
mod patch;
mod simplify;

use assembly::Assembly;
use classes::Classes;
use ground::Ground;
pub(super) use ground::Regions;
pub(crate) use ground::Surroundings;
use hops::Hops;
pub(super) use patch::MARGIN;
use patch::Patch;

use super::frame::{Frame, TileKey};
use super::grid::PolygonGrid;
use super::heights::{Floor, Heights};
use super::tile::{Hop, Landing, PortalKind, Tile, Vertex, pack};
use crate::navigation::tables::Tier;

/// How far the height of a path's end may be from that of its node, in cells.
const HEIGHT_TOLERANCE: f64 = 0.125;

/// Builds a tile. Only the live `tier` includes blocks, doors, obstacles and paint.
pub(super) fn build_tile(
    world: Surroundings<'_>,
    regions: &Regions,
    frame: Frame,
    key: TileKey,
    tier: Tier,
) -> Tile {
    let window = Patch::window(key);
    let ground = Ground::new(world, regions, window.grown(world.layout.margin(), 0), tier);
    let mut classes = Classes::default();
    let patch = Patch::new(&ground, frame, key, &mut classes);
    let hops = hops::find(&ground, &patch, &classes, window);
    let layers = layers::assign(&patch);
    let layer_count = patch.open_nodes().map(|node| layers[node as usize] + 1).max().unwrap_or(1);
    let mut chains = outline::trace(&patch, &mut classes, &layers);
    chains.sort_by_key(|chain| chain.area.layer);

    let (mut assembly, mut rest) = (Assembly::default(), &mut chains[..]);
    for layer in 0..layer_count {
        let own;
        (own, rest) = rest.split_at_mut(rest.partition_point(|chain| chain.area.layer == layer));
        let ends = hops.hops.iter().map(|hop| hop.from).chain(hops.landings.keys().copied());
        let ends = ends.filter(|&node| layers[node as usize] == layer);
        simplify::simplify(
            own,
            &Vec::from_iter(ends.map(|node| frame.core_center(patch.stance(node)))),
            &classes,
            &frame,
        );
        // Straightening may have moved a corner onto another node.
        for corner in own.iter_mut().flat_map(|chain| &mut chain.corners) {
            let node = patch.nodes_at(corner.at).find(|&node| layers[node as usize] == layer);
            corner.floor = node.map_or(corner.floor, |node| patch.node(node).place.y);
        }
        assembly.add_layer(convex::fill(own), own, &classes);
    }

    let first = Frame::columns(key).min();
    let floors = Vec::from_iter(patch.open_nodes().map(|node| {
        let place = patch.node(node).place;
        Floor {
            layer: layers[node as usize],
            column: [place.x - first.x, place.z - first.z],
            height: place.y,
        }
    }));
    let tolerance = HEIGHT_TOLERANCE * world.layout.grid.cell / world.layout.grid.height_step;
    let mut tile = Tile {
        origin: patch.first_pixel.map(|v| v * i64::from(frame.pixel_units)),
        first_column: first.column(),
        grid: PolygonGrid::new(assembly.polygons.iter().map(|it| it.bounds), frame.near_reach),
        sides: assembly.sort_borders(),
        vertices: assembly.vertices.into(),
        edges: assembly.edges.into(),
        portals: assembly.portals.into(),
        polygons: assembly.polygons.into(),
        borders: assembly.borders.into(),
        zones: classes.zones.into(),
        hops: Box::default(),
        landings: Box::default(),
        layer_runs: layers::runs(&patch, &layers).into(),
        heights: Heights::fit(&floors, layer_count as usize, tolerance as u32),
        source: hops.source,
        is_bare: patch.is_bare && hops.is_bare,
        is_beside_unloaded: ground.lacks_any(window),
    };
    attach_hops(&mut tile, &patch, hops);
    for portal in &mut tile.portals {
        portal.kind = match tile.polygons.get(portal.beyond as usize) {
            Some(next) if next.portals.len() == 1 && !next.has_hops => PortalKind::DeadEnd,
            Some(next) if next.zone == 0 => PortalKind::Plain,
            _ => PortalKind::Other,
        };
    }
    tile
}

/// Gives each end of a hop a vertex, in the polygon that holds it.
fn attach_hops(tile: &mut Tile, patch: &Patch, found: Hops) {
    let mut vertices = std::mem::take(&mut tile.vertices).into_vec();
    let mut attach = |(node, is_from_outside): (u32, bool)| {
        let (place, at) = (patch.node(node).place, patch.frame.core_center(patch.stance(node)));
        let polygon = tile.polygon_at(tile.layer_of(place), at.map(f64::from))?;
        vertices.push(Vertex { at: pack(at), floor: place.y, is_on_wall: false });
        Some(Landing { place, polygon, vertex: vertices.len() as u32 - 1, is_from_outside })
    };
    let mut landings = Vec::from_iter(found.landings.into_iter().filter_map(&mut attach));
    landings.sort_unstable_by_key(|landing| landing.place);
    let mut hops = Vec::from_iter(found.hops.into_iter().filter_map(|hop| {
        let Landing { polygon, vertex, .. } = attach((hop.from, false))?;
        let landing =
            landings.binary_search_by_key(&hop.to, |it| it.place).ok().map(|at| at as u32);
        Some(Hop {
            polygon,
            vertex,
            to: hop.to,
            landing,
            kind: hop.kind,
            multiplier: hop.multiplier,
            entered: hop.entered.into(),
        })
    }));
    hops.sort_by_key(|hop| hop.polygon);
    hops.iter().for_each(|hop| tile.polygons[hop.polygon as usize].has_hops = true);
    (tile.vertices, tile.hops, tile.landings) = (vertices.into(), hops.into(), landings.into());
}
