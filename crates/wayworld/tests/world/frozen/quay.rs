//! What version 2 of the formats added: jumps, stairs, walls and doors on a mesh, obstacles, parts,
//! steering, groups, and a recording that was streamed to its file.

use std::path::Path as FilePath;

use wayworld::bake::{BakeSettings, Body};
use wayworld::crowd::{Agent, GroupOrder, Movement, Status};
use wayworld::graph::Obstacle;
use wayworld::pack::Pack;
use wayworld::pipeline::Bake;
use wayworld::search::{Outcome, Path, Request, Search, Used, Walker};
use wayworld::store::{Folder, MemoryStore};
use wayworld::terrain::{Area, Extent, Patch, PatchKey, Span, Terrain, TerrainInfo};
use wayworld::terrain::{DeclaredDoor, Material, MaterialId, Mesh, MeshSettings, Palette, Part};
use wayworld::world::Save;
use wayworld::{Result, World};

use super::{RECORDED, SAVED_AT, builder, frozen, play};

const GOAL: [f64; 3] = [14.0, 0.0, 3.0];

fn quad([a, b, c, d]: [[f64; 3]; 4]) -> [[[f64; 3]; 3]; 2] {
    [[a, b, c], [a, c, d]]
}

/// A quay 10 m long with a gate across it at x = 6, and a barge beyond a gap of 1 m.
fn quay() -> Mesh {
    let floor = |x, end| quad([[x, 0.0, 0.0], [x, 0.0, 6.0], [end, 0.0, 6.0], [end, 0.0, 0.0]]);
    let across = |z, end| quad([[6.0, 0.0, z], [6.0, 3.0, z], [6.0, 3.0, end], [6.0, 0.0, end]]);
    let mut level = Mesh::new(Palette::default(), &MeshSettings::default()).unwrap();
    level.add([floor(0.0, 10.0), floor(11.0, 17.0)].concat(), MaterialId::GROUND).unwrap();
    level.add([across(0.0, 2.0), across(4.0, 6.0)].concat(), MaterialId::WALL).unwrap();
    level.add_door(DeclaredDoor::new("gate"), across(2.0, 4.0)).unwrap();
    level.with_id("quay")
}

fn settings() -> BakeSettings {
    BakeSettings::default().with_body(Body::human("docker").with_jump(1.5))
}

/// Three blocks in a row: ground, a stair that rises towards +X, and ground one block higher.
struct Steps {
    info: TerrainInfo,
    stair: MaterialId,
}

impl Steps {
    fn new() -> Self {
        let mut palette = Palette::default();
        let stair = Material::new("stair", [0; 3]).with_quarters([false, true, false, true]);
        let stair = palette.add(stair).unwrap();
        Self { info: TerrainInfo::new(palette).with_steps_per_voxel(16).with_blocky(true), stair }
    }
}

impl Terrain for Steps {
    fn info(&self) -> &TerrainInfo {
        &self.info
    }

    fn extent(&self) -> Extent {
        Extent::Areas(vec![Area { min: [0, 0], max: [2, 0] }])
    }

    fn read(&self, key: PatchKey, patch: &mut Patch) -> Result<()> {
        for column in key.columns() {
            match column {
                [0, 0] => patch.push(Span::new(0, 16, MaterialId::GROUND)),
                [1, 0] => {
                    patch.push(Span::new(0, 24, MaterialId::GROUND));
                    patch.push(Span::new(24, 32, self.stair));
                }
                [2, 0] => patch.push(Span::new(0, 32, MaterialId::GROUND)),
                _ => {}
            }
            patch.end_column();
        }
        Ok(())
    }
}

pub(super) fn freeze(folder: &FilePath) {
    let walker = BakeSettings::default().with_body(Body::player("walker").with_jump_height(0.0));
    Bake::new(&Steps::new(), &walker).write(&Folder::new(folder.join("steps"))).unwrap();
    Bake::new(&quay(), &settings()).write(&Folder::new(folder.join("quay"))).unwrap();

    let recorded = builder(folder.join("quay")).with_recording_to("quay", folder.join("quay.wrec"));
    let mut world = recorded.build().unwrap();
    let barrel = world.add_obstacle(Obstacle::cuboid([1.0; 3]).at([4.0, 0.5, 3.0])).unwrap();
    let deck = [[0.0, 0.0, 0.0], [0.0, 0.0, 2.0], [2.0, 0.0, 2.0], [2.0, 0.0, 0.0]];
    world.add_part(Part::mesh(deck, [[0, 1, 2], [0, 2, 3]]).unwrap().at([0.0, 4.0, 0.0])).unwrap();
    let dockers = [2.0, 3.0, 4.0].map(|z| world.spawn(Agent::at([1.0, 0.0, z])).unwrap());
    world.order_group(&dockers, GroupOrder::to(GOAL)).unwrap();
    (0..SAVED_AT).for_each(|_| world.tick());
    world.save().unwrap().write(folder.join("quay.wsav")).unwrap();
    world.move_obstacle(barrel, [8.0, 0.5, 5.0]).unwrap();
    (SAVED_AT..RECORDED).for_each(|_| world.tick());
}

fn path_in(pack: &str, from: [f64; 3], to: [f64; 3]) -> Path {
    let (world, mut path) = (builder(frozen("2", pack)).build().unwrap(), Path::default());
    assert_eq!(Pack::open(Folder::new(frozen("2", pack))).unwrap().check(|| {}), []);
    let outcome = world.find_path(&Request::new(from, to), &mut Search::default(), &mut path);
    assert_eq!(outcome, Ok(Outcome::Found), "{pack}");
    path
}

#[test]
fn a_mesh_pack_keeps_its_door_and_its_jump() {
    let path = path_in("quay", [1.0, 0.0, 3.0], GOAL);
    let used = Vec::from_iter(path.usages().iter().map(|usage| usage.used));
    assert!(matches!(used[..], [Used::Door(_), Used::Jump]), "{used:?}");
    assert!((13.0..15.0).contains(&path.length()), "{}", path.length());
}

#[test]
fn a_pack_of_blocks_keeps_its_stairs() {
    let path = path_in("steps", [0.5, 1.0, 0.5], [2.5, 2.0, 0.5]);
    assert_eq!(path.corners().last(), Some(&[2.5, 2.0, 0.5]));
}

#[test]
fn a_save_keeps_its_obstacle_its_part_and_its_steering_group() {
    let store = MemoryStore::new();
    Bake::new(&quay(), &settings()).write(&store).unwrap();
    let rebaked = World::builder(Pack::open(store).unwrap()).with_all_loaded();
    for builder in [builder(frozen("2", "quay")), rebaked, World::builder_for(quay(), &settings())]
    {
        let mut world = builder.restore(&Save::read(frozen("2", "quay.wsav")).unwrap()).unwrap();
        assert!(world.adjustments().is_empty(), "{:?}", world.adjustments());
        assert_eq!(world.live_state().obstacles().count(), 1);
        assert_eq!(world.floor_height(Walker::default(), [1.0, 4.0, 1.0]), Ok(Some(4.0)));
        (0..600).for_each(|_| world.tick());
        assert_eq!(world.crowd().agents().count(), 3);
        for agent in world.crowd().agents() {
            let [x, _, z] = agent.pose(1.0).position;
            assert_eq!((agent.movement(), agent.status()), (Movement::Steering, Status::Idle));
            assert!((x - GOAL[0]).hypot(z - GOAL[2]) < 1.5, "{x}, {z}");
        }
    }
}

#[test]
fn a_streamed_recording_plays_to_its_end() {
    let replay = play(frozen("2", "quay"), frozen("2", "quay.wrec"), "quay");
    assert_eq!(replay.world().crowd().stats().walking, 3);
}
