//! A world that has settled loads and unloads nothing, however late and out of order replies come.

use std::time::Duration;

use wayworld::bake::BakeSettings;
use wayworld::crowd::Agent;
use wayworld::pack::Pack;
use wayworld::pipeline::Bake;
use wayworld::search::Walker;
use wayworld::space::Lattice;
use wayworld::store::MemoryStore;
use wayworld::stream::{InterestSettings, ObserverKind, RegionState, StreamSettings};
use wayworld::terrain::{MaterialId, VoxelChunkKey, Voxels};
use wayworld::visibility::Camera;
use wayworld::world::{Event, Watch};
use wayworld::{Edit, NavigatorSettings, World};

use crate::busy::Moody;

/// The first columns of three islands, from a corner of regions. That corner is on the first.
const ISLANDS: [i32; 3] = [-24, 2000, 4000];
/// Frames in which a camera turns round once, and steps over the border and back.
const LAP: u32 = 12;

fn islands(lattice: Lattice, west: i32) -> World {
    let (mut level, files) = (Voxels::default(), MemoryStore::new());
    for x in ISLANDS.map(|x| west + x) {
        level.fill([x, 0, -24], [x + 47, 3, 23], MaterialId::GROUND).unwrap();
    }
    Bake::new(&level, &BakeSettings::default().with_lattice(lattice)).write(&files).unwrap();
    let streaming = StreamSettings::default().with_loader_threads(3).with_batch_size(1);
    // With no radius, each step over the border changes what is wanted.
    let interest = InterestSettings::client().with_radius(ObserverKind::Camera, 0);
    World::builder(Pack::open(Moody { files, seed: 1.into(), fails: false }).unwrap())
        .with_navigator(NavigatorSettings::default().with_streaming(streaming))
        .with_interest(interest.with_unload_delay_ticks(2))
        .build()
        .unwrap()
}

fn pacing(x: i32, frame: u32) -> Watch {
    let angle = f64::from(frame % LAP) / f64::from(LAP) * std::f64::consts::TAU;
    let eye = [f64::from(x) + if frame % LAP < LAP / 2 { -2.0 } else { 2.0 }, 6.0, 8.0];
    let target = [eye[0] + angle.cos(), 5.5, eye[2] + angle.sin()];
    Watch::Camera(Camera::perspective(eye, target, 70.0, 1.5).with_radius(2))
}

fn is_churn(event: &Event) -> bool {
    use Event::*;
    matches!(
        event,
        Region(_) | ChunkLoaded(_) | ChunkUnloaded(_) | TileLoaded(_) | TileUnloaded(_) | Failed(_)
    )
}

fn is_waiting(world: &World) -> bool {
    let is_resting =
        |key| matches!(world.region_state(key), RegionState::Loaded | RegionState::NotLoaded);
    world.chunks().stats().in_flight > 0 || !world.regions().all(is_resting)
}

#[test]
fn pacing_and_spinning_at_a_border_loads_nothing_and_late_replies_undo_no_edit() {
    for (lattice, west) in [Lattice::Square, Lattice::Hex]
        .into_iter()
        .flat_map(|lattice| [0, -8192, 1_000_000_000].map(|west| (lattice, west)))
    {
        let mut world = islands(lattice, west);
        let (grid, [_, second, third]) = (world.view().grid(), ISLANDS.map(|x| west + x + 24));
        let near = world.watch(pacing(west, 0)).unwrap();
        world.watch(pacing(second, 0)).unwrap();
        let home = grid.place_at([f64::from(third), 4.0, 8.0]).unwrap();
        world.spawn(Agent::at(home)).unwrap();
        // An idle agent holds the voxels under it, but no region.
        world.watch(Watch::Focus(grid.position(home), 0)).unwrap();
        world.tick();
        assert!(is_waiting(&world));
        world.edit(Edit::dig([west - 6, 2, 4], [west - 2, 3, 12])).unwrap();

        let (mut frame, mut calm) = (0, 0);
        while calm < 2 * LAP {
            frame += 1;
            assert!(frame < 5000, "{lattice} at {west} never settles");
            world.set_watch(near, pacing(west, frame)).unwrap();
            world.tick();
            let is_busy = is_waiting(&world) || world.events().iter().any(is_churn);
            calm = if is_busy { 0 } else { calm + 1 };
            std::thread::sleep(Duration::from_millis(is_busy.into()));
        }
        for frame in frame..frame + 600 {
            world.set_watch(near, pacing(west, frame)).unwrap();
            world.tick();
            assert_eq!(world.events().iter().find(|event| is_churn(event)), None);
        }

        let floor =
            |x: i32| world.view().snap(Walker::default(), [f64::from(x), 3.0, 8.0]).unwrap();
        assert_eq!([west - 4, second, third].map(|x| floor(x).map(|at| at.y)), [2, 4, 4].map(Some));
        let voxel = |x: i32| {
            let chunk = world.chunks().map().get(VoxelChunkKey::containing([x, 3, 8]))?;
            Some(chunk.voxels()?.get([x & 15, 3, 8]))
        };
        assert_eq!([west - 4, third].map(voxel), [MaterialId::AIR, MaterialId::GROUND].map(Some));
    }
}
