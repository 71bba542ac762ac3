//! Levels of parts, parts that come and go, and obstacles that can be stood on.

mod random;

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use wayworld::bake::BakeSettings;
use wayworld::crowd::Agent;
use wayworld::graph::Obstacle;
use wayworld::pack::Pack;
use wayworld::pipeline::Bake;
use wayworld::search::{Reach, Request, Search, Walker};
use wayworld::space::{Lattice, Layers, Transform};
use wayworld::store::MemoryStore;
use wayworld::terrain::{DeclaredDoor, DeclaredLink, Extent, Generator, Heightmap, Material};
use wayworld::terrain::{MaterialId, Mesh, MeshSettings, Palette, Part, Patch, PatchKey, Scene};
use wayworld::terrain::{Terrain, TerrainInfo, TileMap, Voxels};
use wayworld::visibility::Camera;
use wayworld::world::{Adjusted, Event, Feed, Role, Watch, WorldBuilder};
use wayworld::{Edit, Error, ErrorKind, Navigator, Result, World};

use crate::through_bytes;

fn empty_scene() -> Scene {
    Scene::new(Palette::default(), &MeshSettings::default()).unwrap()
}

/// A level square with its corner at the origin.
fn sheet(side: f64) -> Part {
    let corners = [[0.0, 0.0, 0.0], [0.0, 0.0, side], [side, 0.0, side], [side, 0.0, 0.0]];
    Part::mesh(corners, [[0, 1, 2], [0, 2, 3]]).unwrap()
}

/// From 0 to 1 on each axis, and facing outward.
fn cube() -> Part {
    let corners = (0..8_u32).map(|bits| [0, 1, 2].map(|axis| bits >> axis & 1));
    let sides =
        [[0, 4, 6, 2], [1, 3, 7, 5], [0, 1, 5, 4], [2, 6, 7, 3], [0, 2, 3, 1], [4, 5, 7, 6]];
    Part::mesh(corners, sides.into_iter().flat_map(|[a, b, c, d]| [[a, b, c], [a, c, d]])).unwrap()
}

fn builder(level: Arc<dyn Terrain>, lattice: Lattice, is_packed: bool) -> WorldBuilder {
    let (settings, store) = (BakeSettings::default().with_lattice(lattice), MemoryStore::new());
    if !is_packed {
        return World::builder_for(level, &settings).with_all_loaded();
    }
    Bake::new(&level, &settings).write(&store).unwrap();
    World::builder(Pack::open(store).unwrap()).with_all_loaded()
}

fn tick(world: &mut World) {
    world.tick();
    assert_eq!(world.events().iter().find(|event| matches!(event, Event::Failed(_))), None);
}

fn joins(world: &Navigator, from: [f64; 3], to: [f64; 3]) -> bool {
    world.reach(&Request::new(from, to), &mut Search::default()).unwrap() == Reach::Reachable
}

/// The height at which a body stands for a point.
fn floor_at(world: &Navigator, point: [f64; 3]) -> Option<f64> {
    world.snap(Walker::default(), point).unwrap().map(|place| world.grid().position(place)[1])
}

#[test]
fn a_heightmap_a_mesh_and_voxels_make_one_level() {
    let mut palette = Palette::default();
    let mud = palette.add_kind("mud", Layers::GROUND, 3.0).unwrap();
    let mud = palette.add(Material::new("mud", [90, 60, 30]).with_kind(mud)).unwrap();
    let mut blocks = Voxels::new(TerrainInfo::new(palette).with_voxel_size(0.5));
    blocks.fill([0, 0, 0], [7, 3, 7], mud).unwrap();
    // It rises by 1 in 4 along X, out of a sea. A square of it is a hole.
    let materials = (0..25).map(|at| if at == 17 { MaterialId::AIR } else { MaterialId::GROUND });
    let hill = Heightmap::new(5, (0..25).map(|at| f64::from(at % 5) / 4.0)).unwrap();
    let hill = hill.with_materials(Palette::default(), materials).unwrap().with_voxel_size(2.0);
    let mut scene = empty_scene();
    scene.add_level(&hill.with_sea_level(0.25).unwrap(), [0.0; 3]).unwrap();
    scene.add(sheet(2.0).at([8.0, 2.0, 1.0])).unwrap();
    // It is mirrored, so that it lies from 10 to 14.
    scene.add_level(&blocks, Transform::at([14.0, 0.0, 0.0]).with_scale([-1.0, 1.0, 1.0])).unwrap();
    scene.add(sheet(4.0).at([10.0, -0.5, 0.0]).with_material("wall")).unwrap();
    for (lattice, is_packed) in [(Lattice::Square, true), (Lattice::Hex, false)] {
        let world = builder(Arc::new(scene.clone()), lattice, is_packed).build().unwrap();
        assert!(joins(&world, [3.0, 0.75, 3.0], [13.0, 2.0, 3.0]));
        assert!((floor_at(&world, [5.0, 1.3, 3.0]).unwrap() - 1.25).abs() < 0.06);
        assert_eq!(floor_at(&world, [12.0, 0.0, 2.0]), None, "the blocks are solid");
        let kind_at = |point| {
            let place = world.grid().place_at(point).unwrap();
            let node = world.node_id(Default::default(), place).unwrap()?;
            world.palette().kind_name(world.node(node).unwrap().kind)
        };
        assert_eq!(kind_at([12.0, 2.001, 2.0]), Some("mud"));
        assert_eq!(kind_at([1.0, 0.501, 4.0]), Some("water"));
        assert_eq!(world.terrain().voxel([25, 6, 35]), Ok(MaterialId::AIR));
        assert_eq!(world.terrain().voxel([25, 6, 25]), Ok(MaterialId::GROUND));
    }
}

#[test]
fn a_levels_doors_and_links_turn_with_it() {
    let door = DeclaredDoor::new("gate").with_box([5, 1, 0], [5, 1, 2]).with_closed(true);
    let link = DeclaredLink::new("hop", [9, 1, 1], [14, 1, 1]);
    let mut level = Voxels::new(TerrainInfo::default().with_door(door).with_link(link));
    level.fill([0, 0, 0], [10, 0, 2], MaterialId::GROUND).unwrap();
    level.fill([13, 0, 0], [15, 0, 2], MaterialId::GROUND).unwrap();
    let (mut scene, at) =
        (empty_scene(), Transform::at([-3.0, 0.37, 2.0]).with_degrees([0.0, 33.0, 0.0]));
    scene.add_level(&level, at).unwrap();
    let mut world = Navigator::bake(scene, &BakeSettings::default()).unwrap();
    let [before, beyond, island] = [2.0, 8.0, 14.5].map(|x| at.apply([x, 1.0, 1.5]));
    assert!(!joins(&world, before, beyond) && joins(&world, beyond, island));
    world.remove_door(world.door_named("gate").unwrap()).and(world.commit()).unwrap();
    assert!(joins(&world, before, island));
}

#[test]
fn an_empty_scene_takes_parts_anywhere() {
    let mut world = Navigator::bake(empty_scene(), &BakeSettings::default()).unwrap();
    for at @ [x, y, z] in [[0.0; 3], [-5000.0, -300.0, 1.0e6]] {
        let id = world.add_part(sheet(4.0).at(at)).unwrap();
        world.commit().unwrap();
        assert!(joins(&world, [x + 1.0, y, z + 1.0], [x + 3.0, y, z + 3.0]));
        world.remove_part(id).and(world.commit()).unwrap();
        assert_eq!(floor_at(&world, [x + 1.0, y, z + 1.0]), None);
    }
}

#[test]
fn only_the_chunks_near_a_part_are_baked_again() {
    let mut scene = empty_scene();
    scene.add(sheet(40.0)).unwrap();
    let mut world = Navigator::bake(scene, &BakeSettings::default()).unwrap();
    let id_at = |world: &Navigator, point| {
        world.node_id(Default::default(), world.snap(Walker::default(), point).unwrap()?).unwrap()
    };
    let [near, far] = [21.5, 30.0].map(|x| id_at(&world, [x, 0.0, 20.5]).unwrap());
    world.add_part(cube().at([20.0, 0.0, 20.0])).and(world.commit()).unwrap();
    assert!(world.node(near).is_err() && world.node(far).is_ok());
}

/// Each has ground at height 1 from 0 to 4 and from 9 to 13 along X, and nothing between.
fn banks() -> [Arc<dyn Terrain>; 5] {
    let (mut voxels, mut scene) = (Voxels::default(), empty_scene());
    let mut mesh = Mesh::new(Palette::default(), &MeshSettings::default()).unwrap();
    for x in [0, 9] {
        voxels.fill([x, 0, 0], [x + 3, 0, 7], MaterialId::GROUND).unwrap();
        let corners = [[x, 1, 0], [x, 1, 8], [x + 4, 1, 8], [x + 4, 1, 0]];
        mesh.add_indexed(&corners, &[0, 1, 2, 0, 2, 3], MaterialId::GROUND).unwrap();
    }
    scene.add_level(&mesh, [0.0; 3]).unwrap();
    let is_bank = |at: i32| !(4..9).contains(&(at % 13));
    let material = |at| if is_bank(at) { MaterialId::GROUND } else { MaterialId::AIR };
    let heights = Heightmap::new(13, [1.0; 104]).unwrap();
    let heights = heights.with_materials(Palette::default(), (0..104).map(material)).unwrap();
    let tiles = TileMap::new(Palette::default(), 13, (0..130).map(material).collect()).unwrap();
    [Arc::new(voxels), Arc::new(mesh), Arc::new(scene), Arc::new(heights), Arc::new(tiles)]
}

#[test]
fn a_walkable_obstacle_bridges_a_gap_on_every_kind_of_level() {
    let slab = (0..8)
        .map(|bits| [0, 1, 2].map(|i| [3.0, 0.1, 1.0][i] * f64::from((bits >> i & 1) * 2 - 1)));
    let deck = [[-3.0, 0.1, -1.0], [-3.0, 0.1, 1.0], [3.0, 0.1, 1.0], [3.0, 0.1, -1.0]];
    let shapes = [
        Obstacle::cuboid([6.0, 0.2, 2.0]),
        Obstacle::cylinder(3.0, 0.2),
        Obstacle::convex(slab),
        Obstacle::convex(deck),
        Obstacle::mesh(deck, [[0, 1, 2], [0, 2, 3]]),
    ];
    for (case, level) in (0..4).flat_map(|_| banks()).enumerate() {
        let y = if level.info().is_tiled() { 0.0 } else { 1.0 };
        let builder = builder(level, [Lattice::Square, Lattice::Hex][case % 2], case >= 10);
        let mut world = builder.clone().build().unwrap();
        let ([west, east], middle) = ([1.6, 11.4].map(|x| [x, y, 3.6]), [6.5, y - 0.1, 3.6]);
        let bridge = shapes[(case + case / 5) % 5].clone().at(middle);
        let plain = world.add_obstacle(bridge.clone()).unwrap();
        tick(&mut world);
        assert!(!joins(&world, west, east), "{case}");
        world.remove_obstacle(plain).unwrap();
        let id = world.add_obstacle(bridge.with_walkable(true)).unwrap();
        tick(&mut world);
        assert!(joins(&world, west, east) && joins(&world, east, west), "{case}");
        assert_eq!(floor_at(&world, middle), Some(y), "{case}");

        let mut world = builder.restore(&through_bytes(&mut world)).unwrap();
        assert!(joins(&world, west, east), "{case}");
        let across = Transform::at([6.5, y - 0.1, 14.0]).with_degrees([0.0, 90.0, 0.0]);
        for (to, is_open) in [(across, false), (middle.into(), true)] {
            world.move_obstacle(id, to).unwrap();
            tick(&mut world);
            assert_eq!(joins(&world, west, east), is_open, "{case}");
        }
        world.remove_obstacle(id).unwrap();
        tick(&mut world);
        assert!(!joins(&world, west, east), "{case}");
    }
}

#[test]
fn a_part_fills_the_hexagonal_tiles_that_it_lies_on() {
    let level = Arc::new(TileMap::from_rows(&["........"; 8]).unwrap());
    let settings = BakeSettings::default().with_lattice(Lattice::Hex).with_cell(3.0);
    let mut world = Navigator::bake(level, &settings).unwrap();
    for row in [2, 5] {
        let [x, _, z] = world.grid().position([4, 0, row].into());
        let post = Transform::at([x - 1.2, 0.0, z - 0.5]).with_scale([2.4, 2.0, 1.0]);
        world.add_part(cube().with_transform(post)).and(world.commit()).unwrap();
        let top = |x| world.top_floor(Walker::default(), [x, row]).unwrap().unwrap().y;
        assert_eq!([3, 4, 5].map(top), [0, 2, 0]);
    }
}

#[test]
fn instances_share_their_shape_in_saves_recordings_and_deltas() {
    let heights = (0..900).map(|at| f64::from(at * at % 251) / 256.0);
    let rock = Heightmap::new(30, heights).unwrap().with_voxel_size(0.05).to_part().unwrap();
    let sizes = |count: u32| {
        let builder = World::builder_for(empty_scene(), &BakeSettings::default());
        let mut world = builder.with_recording("").build().unwrap();
        for x in 0..count {
            world.add_part(rock.clone().at([x.into(), 0.0, 0.0])).unwrap();
        }
        tick(&mut world);
        let delta = Feed::new(&world, None).next(&world, [0, 0, 0], 1.0).unwrap();
        let json = [serde_json::to_vec(&delta).unwrap(), world.save().unwrap().to_bytes().unwrap()];
        let [delta, save] = json.map(|bytes| bytes.len());
        [delta, save, world.recording().unwrap().to_bytes().unwrap().len()]
    };
    let (one, many) = (sizes(1), sizes(20));
    assert!((0..3).all(|at| many[at] < one[at] * 3 / 2), "{many:?} against {one:?}");
}

#[test]
fn an_agent_stays_on_its_part_when_the_level_is_patched() {
    let mut palette = Palette::default();
    let kind = palette.add_kind("mud", Layers::GROUND, 3.0).unwrap();
    palette.add(Material::new("mud", [0; 3]).with_kind(kind)).unwrap();
    let mut puddle = Voxels::new(TerrainInfo::new(palette.clone()));
    puddle.set([0; 3], palette.material_named("mud").unwrap()).unwrap();
    let level = |palette, side| {
        let mut scene = Scene::new(palette, &MeshSettings::default()).unwrap();
        scene.add(sheet(side)).unwrap();
        builder(Arc::new(scene), Lattice::Square, false)
    };
    let mut world = level(palette, 8.0).build().unwrap();
    let deck = world.add_part(sheet(3.0).at([1.0, 4.0, 1.0])).unwrap();
    let puddle = world.add_part(puddle.to_part().unwrap()).unwrap();
    tick(&mut world);
    let agent = world.spawn(Agent::at([2.5, 4.0, 2.5])).unwrap();
    tick(&mut world);
    let place = world.crowd().agent(agent).unwrap().place();

    let world = level(Palette::default(), 9.0).restore(&through_bytes(&mut world)).unwrap();
    assert_eq!(world.crowd().agent(agent).unwrap().place(), place);
    assert!(world.part(deck).is_ok() && world.part(puddle).is_err());
    let [dropped] = world.adjustments() else { panic!("{:?}", world.adjustments()) };
    assert!(dropped.subject() == Adjusted::Part(puddle) && dropped.to_string().contains("`mud`"));
}

#[test]
fn cameras_see_a_part_come_and_go_and_edits_leave_it_whole() {
    let [voxels, ..] = banks();
    let mut world = builder(voxels, Lattice::Square, false).build().unwrap();
    let camera = Camera::perspective([2.0, 4.0, 2.0], [9.0, 1.0, 2.0], 70.0, 1.0).with_radius(1);
    world.watch(Watch::Camera(camera)).unwrap();
    while world.chunks().stats().chunks == 0 || world.chunks().stats().in_flight > 0 {
        tick(&mut world);
    }
    let is_redrawn = |world: &mut World| {
        tick(world);
        world.events().contains(&Event::ChunkChanged([0; 3].into()))
    };
    let id = world.add_part(cube().at([2.0, 1.0, 2.0]).with_material("wall")).unwrap();
    assert!(is_redrawn(&mut world));
    world.edit(Edit::dig([2, 0, 2], [2, 5, 2])).unwrap();
    let column = |world: &World| [0, 1].map(|y| world.terrain().voxel([2, y, 2]).unwrap());
    assert_eq!(column(&world), [MaterialId::AIR, MaterialId::WALL]);
    tick(&mut world);
    world.remove_part(id).unwrap();
    assert!(is_redrawn(&mut world));
    assert_eq!(column(&world), [MaterialId::AIR; 2]);
}

/// A level that can't be read far along X while it is `away`.
struct Patchy {
    level: Voxels,
    is_away: AtomicBool,
}

impl Terrain for Patchy {
    fn info(&self) -> &TerrainInfo {
        self.level.info()
    }

    fn extent(&self) -> Extent {
        self.level.extent()
    }

    fn read(&self, key: PatchKey, patch: &mut Patch) -> Result<()> {
        if key.x > 4 && self.is_away.load(Ordering::Relaxed) {
            return Err(Error::new(ErrorKind::NotLoaded, "it has yet to come"));
        }
        self.level.read(key, patch)
    }
}

#[test]
fn a_delta_whose_voxels_are_away_changes_nothing_and_can_be_given_again() {
    let mut level = Voxels::default();
    level.fill([0; 3], [120, 0, 7], MaterialId::GROUND).unwrap();
    let level = Arc::new(Patchy { level, is_away: false.into() });
    let builder = builder(level.clone(), Lattice::Square, false);
    let [mut server, mut client] =
        [Role::Server, Role::Client].map(|role| builder.clone().with_role(role).build().unwrap());
    let mut feed = Feed::new(&server, None);
    client.apply_delta(&feed.next(&server, [0, 1, 0], 1.0).unwrap()).unwrap();
    for x in [2.0, 100.0] {
        server.add_part(cube().at([x, 1.0, 2.0])).unwrap();
    }
    let (delta, before) = (feed.next(&server, [0, 1, 0], 1.0).unwrap(), client.state_hash());
    level.is_away.store(true, Ordering::Relaxed);
    assert_eq!(client.apply_delta(&delta).unwrap_err().kind(), ErrorKind::NotLoaded);
    assert!(client.add_part(cube().at([100.0; 3])).is_err());
    assert_eq!(client.state_hash(), before);
    level.is_away.store(false, Ordering::Relaxed);
    client.apply_delta(&delta).unwrap();
    assert_eq!(client.live_state(), server.live_state());
}

#[test]
fn an_edit_that_cannot_find_its_new_floors_is_not_made() {
    let mut level = Voxels::default();
    level.fill([0; 3], [7, 0, 7], MaterialId::GROUND).unwrap();
    let level = Arc::new(Patchy { level, is_away: false.into() });
    let mut world = builder(level.clone(), Lattice::Square, false).build().unwrap();
    // This fills the cache of patches, so the next edit reads nothing ahead.
    world.edit(Edit::dig([-2048, 5, 0], [-1025, 5, 1023])).unwrap();
    level.is_away.store(true, Ordering::Relaxed);
    // Its own voxels can be read, but not those beside them.
    let (ledge, before) =
        (Edit::fill([79, 0, -9], [79, 0, -9], MaterialId::GROUND), world.live_state());
    assert_eq!(world.edit(ledge).unwrap_err().kind(), ErrorKind::NotLoaded);
    assert_eq!(world.live_state(), before);
}

#[test]
fn parts_that_make_no_sense_are_refused_and_handles_go_stale() {
    let refusal = |result: Result<()>| result.unwrap_err().to_string();
    let mesh = |corner: f64, index| Part::mesh([[corner; 3]; 3], [[0, 1, index]]).map(drop);
    assert!(refusal(mesh(0.0, 3)).contains("no vertex 3"));
    assert!(refusal(mesh(f64::NAN, 2)).contains("a vertex"));
    assert!(refusal(Voxels::default().to_part().map(drop)).contains("empty"));
    assert!(refusal(Generator::new(1).to_part().map(drop)).contains("endless"));
    assert!(refusal(Heightmap::new(1, [0.0; 4]).unwrap().to_part().map(drop)).contains("rows"));

    let [mut world, mut other] =
        [0; 2].map(|_| builder(Arc::new(empty_scene()), Lattice::Square, false).build().unwrap());
    let (id, _) = (world.add_part(cube()).unwrap(), other.add_part(cube()));
    let (before, origin) = (world.state_hash(), Transform::at([0.0; 3]));
    for (transform, cause) in [
        (Transform::at([f64::NAN; 3]), "position"),
        (Transform::at([0.0, 1e8, 0.0]), "of the origin"),
        (Transform { rotation: [0.0; 4], ..origin }, "quaternion"),
        (origin.with_scale([2000.0; 3]), "8192 voxels wide"),
    ] {
        assert!(
            refusal(world.add_part(cube().with_transform(transform)).map(drop)).contains(cause)
        );
        assert!(refusal(world.move_part(id, transform)).contains(cause));
    }
    assert!(refusal(world.add_part(cube().with_material("jam")).map(drop)).contains("`jam`"));
    let line = Obstacle::convex([[0.0; 3], [1.0; 3]]).with_walkable(true);
    assert!(refusal(world.add_obstacle(line).map(drop)).contains("walkable obstacle"));
    assert_eq!(world.state_hash(), before);

    assert_eq!(other.remove_part(id).unwrap_err().kind(), ErrorKind::Stale);
    world.remove_part(id).and(world.add_part(cube())).unwrap();
    for result in [world.move_part(id, [1.0; 3]), world.remove_part(id)] {
        assert_eq!(result.unwrap_err().kind(), ErrorKind::Stale);
    }
}
