use std::array::from_fn;
use std::collections::BTreeMap;

use wayworld::terrain::{Terrain, VoxelChunk};
use wayworld::visibility::{Camera, Chunk, ChunkEvent, ChunkMesh, SightSettings};

use crate::dice::{Dice, for_seeds};
use crate::host::Host;
use crate::levels::{AIR, ROCK, materials, warren};
use crate::streaming::plain;

#[test]
fn an_edit_shows_in_the_same_frame() {
    let mut voxels = plain();
    let mut host = Host::new(voxels.clone(), &SightSettings::default());
    let camera = Camera::perspective([8.0, 40.0, 8.0], [8.0, 0.0, 8.0], 60.0, 1.0);
    let observer = host.streamer.add_observer(&camera).unwrap();
    host.settle();
    host.delay = 1000;
    let sees =
        |host: &Host, y| host.streamer.visible(observer).unwrap().contains(&[0, y, 0].into());
    assert!(host.streamer.map().get([0, -4, 0].into()).is_none());
    // The shaft's floor is the top of a chunk that the edit only touches.
    host.edit(&mut voxels, [[6, -48, 6], [9, -1, 9]], AIR);
    host.frame();
    assert!(sees(&host, -4) && host.events.contains(&ChunkEvent::Changed([0, -1, 0].into())));
    assert_eq!(
        host.streamer.tile(wayworld::terrain::PatchKey { x: 0, z: 0 }).unwrap().height(7, 7),
        Some(-48.0)
    );
    // A lid in what was known to be air.
    host.edit(&mut voxels, [[0, 5, 0], [15, 5, 15]], ROCK);
    host.frame();
    assert!(sees(&host, 0) && !sees(&host, -4));
}

#[test]
fn an_edit_of_any_size_costs_only_what_is_kept() {
    let mut host = Host::new(plain(), &SightSettings::default());
    let observer = host.streamer.add_observer(&Camera::all_round([8.0; 3]).with_radius(2)).unwrap();
    host.settle();
    assert_eq!(host.streamer.visible(observer).unwrap().len(), 25);
    let nothing = wayworld::terrain::Voxels::new(materials().0);
    host.streamer.edit([-2_000_000_000; 3], [2_000_000_000; 3], &nothing).unwrap();
    host.frame();
    assert_eq!(host.streamer.visible(observer).unwrap(), []);
}

#[test]
fn steady_digging_starves_no_request() {
    let mut voxels = plain();
    let mut host = Host::new(voxels.clone(), &SightSettings::default());
    host.delay = 1000;
    host.streamer.hold([0, -90, 0], [0, -90, 0]).unwrap();
    host.frame();
    host.edit(&mut voxels, [[3, -1, 3]; 2], AIR);
    assert_eq!(host.streamer.map().voxel([0, -90, 0]), Some(ROCK));
}

#[test]
fn a_late_reply_does_not_undo_a_replaced_chunk() {
    let mut host = Host::new(plain(), &SightSettings::default());
    host.delay = 20;
    host.streamer.add_observer(&Camera::all_round([8.0; 3]).with_radius(2)).unwrap();
    host.frame();
    let glass = materials().1[0];
    let chunk = Chunk::new(VoxelChunk::filled(glass), host.terrain.info().palette()).unwrap();
    for key in [[0, -1, 0], [0, 1, 0], [99, 0, 0]] {
        host.streamer.replace(key.into(), chunk.clone()).unwrap();
    }
    host.settle();
    let found = [[0, -1, 0], [0, 16, 0], [99 * 16, 0, 0]].map(|at| host.streamer.map().voxel(at));
    assert_eq!(found, [Some(glass), Some(glass), None]);
}

/// Plays a game of edits and moves, and checks on every frame all that is in memory.
fn play(seed: u64) -> Host {
    let dice = &mut Dice(seed);
    let mut voxels = warren(dice, [-2, -1, -2], [4, 2, 4]);
    let settings = SightSettings::default().with_unload_buffer(1).with_timeout_updates(10);
    let mut host = Host::new(voxels.clone(), &settings);
    (host.delay, host.trouble) = (15, 5);
    let place = |dice: &mut Dice| [40, 30, 40].map(|most| dice.range(-most..=most));
    let camera = |dice: &mut Dice| Camera::all_round(place(dice).map(f64::from)).with_radius(1);
    let observers = [(); 2].map(|()| host.streamer.add_observer(&camera(dice)).unwrap());
    let hold = host.streamer.hold([0; 3], [0; 3]).unwrap();
    let (mut meshes, mut mesh) = (BTreeMap::new(), ChunkMesh::default());
    for _ in 0..120 {
        let (at, told) = (place(dice), host.events.len());
        match dice.below(8) {
            0 => host.streamer.set_camera(dice.pick(&observers), &camera(dice)).unwrap(),
            1 => host.streamer.move_hold(hold, at, at).unwrap(),
            2..5 => {
                let other = from_fn(|a| at[a] + dice.range(-9..=9));
                host.edit(&mut voxels, [at, other], dice.pick(&[AIR, ROCK, materials().1[0]]));
            }
            _ => {}
        }
        host.frame();
        for event in &host.events[told..] {
            match *event {
                ChunkEvent::Loaded(key)
                | ChunkEvent::Changed(key)
                | ChunkEvent::BorderChanged(key) => {
                    let _ = host.streamer.map().mesh(key, &mut mesh);
                    meshes.insert(key, mesh.positions().len());
                }
                ChunkEvent::Unloaded(key) => drop(meshes.remove(&key)),
                _ => {}
            }
        }
        for key in host.streamer.map().keys() {
            let truth = voxels.chunk(key).cloned().unwrap_or_default();
            assert!(host.streamer.map().get(key).unwrap().voxels() == Some(&truth), "{key}");
        }
        for patch in host.streamer.tile_keys() {
            let [x, z] = [patch.x * 16 + (at[0] & 15), patch.z * 16 + (at[2] & 15)];
            let top = (-40..40).rev().find(|&y| voxels.get([x, y, z]) != AIR);
            assert_eq!(
                host.streamer.tile(patch).unwrap().height(x, z),
                top.map(|y| f64::from(y + 1))
            );
        }
    }
    host.streamer.set_camera(observers[0], &camera(dice).with_radius(7)).unwrap();
    host.streamer.hold([-64; 3], [63; 3]).unwrap();
    host.trouble = 0;
    let told = host.events.len();
    host.settle();
    for key in (0..512).map(|at| [at % 8 - 4, at / 8 % 8 - 4, at / 64 - 4].into()) {
        let found = host.streamer.map().get(key).and_then(Chunk::voxels);
        assert!(
            found.cloned().unwrap_or_default() == voxels.chunk(key).cloned().unwrap_or_default()
        );
        let is_told = host.events[told..].contains(&ChunkEvent::BorderChanged(key));
        if let Some(&vertices) = meshes.get(&key).filter(|_| !is_told) {
            host.streamer.map().mesh(key, &mut mesh).unwrap();
            assert_eq!(mesh.positions().len(), vertices, "nobody was told to mesh {key} again");
        }
    }
    host
}

#[test]
fn memory_matches_the_level_whatever_the_order_of_edits_and_replies() {
    for_seeds(3, |seed| drop(play(seed)));
}

#[test]
fn the_same_calls_give_the_same_orders_and_events() {
    let [first, second] = [play(77), play(77)];
    assert!(first.orders == second.orders && first.events == second.events);
}
