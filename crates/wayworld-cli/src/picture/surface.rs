//! The walkable surface as a `.glb`, to lay over the level in an editor.

use std::collections::BTreeMap;
use std::path::Path;

use wayworld::bake::BodyId;
use wayworld::graph::Volume;
use wayworld::search::NodeInfo;
use wayworld::space::{Grid, Lattice, Layers, RegionKey};
use wayworld::{Error, ErrorKind, Navigator, Result};

use crate::glb::{Glb, GlbMesh};

/// This keeps the file to about 2 GiB.
const MAX_NODES: u64 = 1 << 23;
/// How far tiles are raised, in cells, so that they show over the floor that they lie on.
const LIFT: f64 = 0.05;
/// From the middle of a hexagon to a corner, in cells.
const TIP: f32 = 0.577_350_3;
/// Anticlockwise from above.
const SQUARE: &[[f32; 2]] = &[[0.5, 0.5], [0.5, -0.5], [-0.5, -0.5], [-0.5, 0.5]];
const HEXAGON: &[[f32; 2]] = &[
    [0.0, TIP],
    [0.5, TIP / 2.0],
    [0.5, -TIP / 2.0],
    [0.0, -TIP],
    [-0.5, -TIP / 2.0],
    [-0.5, TIP / 2.0],
];

const PLAIN: [u8; 3] = [72, 200, 120];
const CHEAP: [u8; 3] = [190, 235, 150];
const DEAR: [u8; 3] = [235, 170, 60];
const WATER: [u8; 3] = [72, 140, 230];
const DOOR: [u8; 3] = [225, 70, 160];

type DoorsByRow = BTreeMap<i32, Vec<Volume>>;

/// Writes a flat tile for each of a body's nodes, in a mesh for each region. `nodes` is their
/// count.
pub(crate) fn save(mut world: Navigator, body: BodyId, nodes: u64, path: &Path) -> Result<()> {
    if nodes > MAX_NODES {
        let advice = format!("a surface has at most {MAX_NODES} nodes; use a larger cell");
        return Err(Error::new(ErrorKind::Limit, advice).within(path.display()));
    }
    let (mut glb, mut doors) = (Glb::new(), DoorsByRow::new());
    for &volume in world.live_state().doors().flat_map(|(_, door)| door.volumes()) {
        (volume.min().z..=volume.max().z).for_each(|z| doors.entry(z).or_default().push(volume));
    }
    for key in world.regions().collect::<Vec<_>>() {
        world.load([key])?;
        let (mesh, origin) = region_mesh(&world, body, key, &doors)?;
        if let Some(mesh) = glb.add_mesh(&key.to_string(), &mesh)? {
            glb.add_node(&key.to_string(), mesh, origin);
        }
        world.request_unload(key);
        world.commit()?;
    }
    glb.write(path)
}

/// A region's mesh, and its origin: the position of its first node. Vertices are relative to the
/// origin, so that `f32` is precise enough in a large world.
fn region_mesh(
    world: &Navigator,
    body: BodyId,
    key: RegionKey,
    doors: &DoorsByRow,
) -> Result<(GlbMesh, [f64; 3])> {
    let (grid, mut mesh, mut origin) = (world.grid(), GlbMesh::default(), None);
    for id in world.nodes(body, key)? {
        let node = world.node(id)?;
        let position = grid.position(node.place);
        let origin = origin.get_or_insert(position);
        let is_door =
            doors.get(&node.place.z).is_some_and(|row| row.iter().any(|v| v.contains(node.place)));
        let color = if is_door { DOOR } else { color(world, &node) };
        add_tile(&mut mesh, grid, [0, 1, 2].map(|axis| position[axis] - origin[axis]), color);
    }
    Ok((mesh, origin.unwrap_or_default()))
}

fn color(world: &Navigator, node: &NodeInfo) -> [u8; 3] {
    match (world.palette().kind_layers(node.kind), world.palette().kind_cost(node.kind)) {
        (Some(Layers::WATER), _) => WATER,
        (_, Some(cost)) if cost > 1.0 => DEAR,
        (_, Some(cost)) if cost < 1.0 => CHEAP,
        _ => PLAIN,
    }
}

fn add_tile(mesh: &mut GlbMesh, grid: Grid, [x, y, z]: [f64; 3], color: [u8; 3]) {
    let corners = if grid.lattice() == Lattice::Hex { HEXAGON } else { SQUARE };
    let (first, cell) = (mesh.positions.len() as u32, grid.cell() as f32);
    let [x, y, z] = [x, y + LIFT * grid.cell(), z].map(|v| v as f32);
    mesh.positions.extend(corners.iter().map(|[dx, dz]| [x + dx * cell, y, z + dz * cell]));
    mesh.colors.extend(corners.iter().map(|_| color));
    let fan = (2..corners.len() as u32).flat_map(|last| [0, last - 1, last]);
    mesh.indices.extend(fan.map(|corner| first + corner));
}
