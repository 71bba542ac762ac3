//! What a page is sent to draw.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Instant;

use serde_json::{Value, json};
use wayworld::bake::{BakeSettings, Body};
use wayworld::crowd::Agent;
use wayworld::graph::{Door, DoorState, Obstacle, Volume};
use wayworld::search::Walker;
use wayworld::terrain::{Extent, MaterialId, Mesh, MeshSettings, Palette, Patch, PatchKey};
use wayworld::terrain::{Terrain, TerrainInfo, TileMap, Voxels};
use wayworld::world::Phase;
use wayworld::{Edit, Error, ErrorKind, Result, World};

use crate::game::{Game, Socket, overlays, send, world};

fn words<'a>(slice: &Value, arrays: &'a [u8]) -> &'a [[u8; 4]] {
    let [offset, length] = [0, 1].map(|at| slice[at].as_u64().unwrap() as usize);
    arrays[offset..][..length].as_chunks().0
}

/// The area of the next blocks' triangles.
fn drawn_area(game: &mut Game, socket: &mut Socket) -> f32 {
    game.wait_until(socket, |fields, arrays| {
        let blocks = fields.get("blocks")?.as_array()?.iter();
        let area = |part: &Value| {
            let positions = words(&part["positions"], arrays).as_chunks::<3>().0;
            let corner =
                |index| positions[u32::from_le_bytes(index) as usize].map(f32::from_le_bytes);
            let triangles = words(&part["indices"], arrays).as_chunks::<3>().0.iter();
            let areas = triangles.map(|triangle| {
                let [a, b, c] = triangle.map(corner);
                let across = |u: usize, v: usize| {
                    (b[u] - a[u]) * (c[v] - a[v]) - (b[v] - a[v]) * (c[u] - a[u])
                };
                across(0, 1).hypot(across(1, 2)).hypot(across(2, 0)) / 2.0
            });
            areas.sum::<f32>()
        };
        Some(blocks.flat_map(|block| block["parts"].as_array().unwrap()).map(area).sum())
    })
}

#[test]
fn a_mesh_is_drawn_as_its_triangles_but_for_what_is_dug_away() {
    let mut ramp = Mesh::new(Palette::default(), &MeshSettings::default()).unwrap();
    ramp.add([[[1.0, 0.0, 1.0], [1.0, 0.0, 7.0], [9.0, 6.0, 1.0]]], MaterialId::GROUND).unwrap();
    let world = World::builder_for(ramp, &BakeSettings::default()).with_all_loaded().build();
    let (mut game, mut socket) = Game::showing(world.unwrap());
    // A square metre is 25 square voxels.
    assert!((drawn_area(&mut game, &mut socket) - 30.0 * 25.0).abs() < 0.1);
    game.world.edit(Edit::dig([10, -9, 10], [13, 40, 13])).unwrap();
    assert!((drawn_area(&mut game, &mut socket) - (30.0 * 25.0 - 16.0 * 1.25)).abs() < 0.1);
}

#[test]
fn the_surface_covers_all_that_is_loaded_with_the_largest_island_first() {
    let row = format!("{}#{}", ".".repeat(20), ".".repeat(579));
    let (mut game, mut socket) = Game::showing(world(&[&row]));
    let mut look = crate::game::look();
    look["radius"] = 40.into();
    send(&mut socket, look);
    send(&mut socket, json!({ "type": "overlays", "wanted": overlays(), "body": "default" }));
    let mut areas = [0.0; 2];
    game.wait_until(&mut socket, |fields, arrays| {
        for block in fields.get("surface")?.as_array()? {
            for row in words(&block["rows"], arrays).as_chunks::<11>().0 {
                let [ax, _, az, bx, _, bz, cx, _, cz, rank, _] = row.map(f32::from_le_bytes);
                areas[rank as usize] += ((bx - ax) * (cz - az) - (cx - ax) * (bz - az)).abs() / 2.0;
            }
        }
        Some(())
    });
    // Polygons keep a sliver from the edges.
    assert!(
        (0.9..=1.0).contains(&(areas[0] / 579.0)) && (0.9..=1.0).contains(&(areas[1] / 20.0)),
        "{areas:?}"
    );
}

#[test]
fn a_door_is_placed_from_wall_to_wall() {
    let (mut game, mut socket) = Game::showing(world(&["...#...", ".......", "...#..."]));
    let click = json!({ "at": [1.5, 0, 1.5], "along_x": true });
    send(&mut socket, json!({ "type": "door", "click": click, "removes": false }));
    let slab = game.wait_until(&mut socket, |fields, _| fields["doors"][0].get("box").cloned());
    assert_eq!(slab, json!([[1.25, -1.0, 0.0], [1.75, 2.0, 3.0]]));
}

#[test]
fn overlays_see_doors_islands_and_portals() {
    let (mut world, mut phases) = (world(&["..#..", ".....", "..#.."]), Vec::new());
    world.add_door(Door::at([2, 0, 1]).with_state(DoorState::Closed)).unwrap();
    world.tick_in_phases(|phase| phases.push(phase));
    assert_eq!((phases.len(), phases[0], phases[5]), (6, Phase::Commands, Phase::Bridge));

    let (row, mut nodes, mut gates) = (Volume::new([0, 0, 1], [4, 0, 1]), Vec::new(), Vec::new());
    world.view().inspect_nodes(Walker::default(), row, &mut nodes).unwrap();
    assert_eq!(nodes[0].island, nodes[1].island);
    assert_ne!(nodes[1].island, nodes[3].island);
    assert_eq!(
        nodes[1].exits.directions() ^ nodes[1].open_exits.directions(),
        1,
        "only the step into the door is closed"
    );
    world.view().inspect_portals(Walker::default(), row, &mut gates).unwrap();
    assert!(gates.contains(&[[1, 0, 1].into(), [2, 0, 1].into()]));
    let wide = Volume::new([0; 3], [512, 0, 0]);
    assert!(world.view().inspect_nodes(Walker::default(), wide, &mut nodes).is_err());
}

#[test]
fn an_agent_is_sent_with_its_size_and_velocity() {
    let mut level = Voxels::default();
    level.fill([0; 3], [39, 0, 6], MaterialId::GROUND).unwrap();
    let ogre = Body::new("ogre").with_radius(1.2).with_height(3.0);
    let settings = BakeSettings::default().with_body(ogre);
    let mut world = World::builder_for(level, &settings).with_all_loaded().build().unwrap();
    let agent = world.spawn(Agent::at([3, 1, 3]).with_speed(0.5)).unwrap();
    world.go(agent, [36, 1, 3]).unwrap();
    (0..40).for_each(|_| world.tick());
    let (mut game, mut socket) = Game::showing(world);
    let row = game.wait_until(&mut socket, |fields, arrays| {
        Some(words(fields.get("agents")?, arrays).first_chunk::<10>()?.map(f32::from_le_bytes))
    });
    let [.., radius, height, along_x, along_z] = row;
    assert_eq!([radius, height], [1.2, 3.0]);
    assert!((along_x - 0.5).hypot(along_z) < 0.05, "{row:?}");
}

#[test]
fn dragging_an_obstacle_searches_no_more_often_than_at_rest() {
    let mut world = world(&["..........."; 7]);
    let id = world.add_obstacle(Obstacle::cylinder(0.8, 2.0).at([5.5, 1.0, 0.5])).unwrap();
    let ((mut game, mut socket), started) = (Game::showing(world), Instant::now());
    send(&mut socket, json!({ "type": "route", "ends": [[0.5, 0, 3.5], [10.5, 0, 3.5]] }));
    game.wait_for(&mut socket, "obstacles");
    let mut routes = 0;
    for z in [3.5, 0.5].repeat(10) {
        let to = [5.5, 1.0, z];
        send(
            &mut socket,
            json!({ "type": "move_obstacle", "id": id, "to": to, "is_dragging": true }),
        );
        game.wait_until(&mut socket, |fields, _| {
            routes += u128::from(fields.get("route").is_some());
            fields.get("obstacles").map(drop)
        });
    }
    // Searches are 200 ms apart at least, however slow the machine.
    assert!(routes <= 1 + started.elapsed().as_millis() / 200, "{routes}");
}

/// A level of which one patch can't be read for a while.
struct Flaky {
    level: TileMap,
    is_broken: Arc<AtomicBool>,
}

impl Terrain for Flaky {
    fn info(&self) -> &TerrainInfo {
        self.level.info()
    }

    fn extent(&self) -> Extent {
        self.level.extent()
    }

    fn read(&self, key: PatchKey, patch: &mut Patch) -> Result<()> {
        match self.is_broken.load(Ordering::Relaxed) && key == PatchKey::containing(200, 0) {
            true => Err(Error::new(ErrorKind::Io, "the disk is away")),
            false => self.level.read(key, patch),
        }
    }
}

#[test]
fn a_block_that_fails_spares_the_others_and_is_read_again() {
    let (level, is_broken) = (TileMap::from_rows(&[&*".".repeat(300)]).unwrap(), Arc::default());
    let level = Flaky { level, is_broken: Arc::clone(&is_broken) };
    let world = World::builder_for(level, &BakeSettings::default()).with_all_loaded().build();
    is_broken.store(true, Ordering::Relaxed);
    let (mut game, mut socket) = Game::showing(world.unwrap());
    let mut look = crate::game::look();
    look["radius"] = 40.into();
    send(&mut socket, look);
    let has_block = |fields: &Value, x: i32| {
        let mut blocks = fields["blocks"].as_array().into_iter().flatten();
        blocks.any(|block| block["corner"] == json!([x, 0]))
    };
    let (mut is_told, mut has_first) = (false, false);
    game.wait_until(&mut socket, |fields, _| {
        assert!(!has_block(fields, 192));
        is_told |= fields["notices"].to_string().contains("the disk is away");
        has_first |= has_block(fields, 0);
        (is_told && has_first && fields["sight"]["loading"] != 0).then_some(())
    });
    is_broken.store(false, Ordering::Relaxed);
    game.wait_until(&mut socket, |fields, _| has_block(fields, 192).then_some(()));
}
