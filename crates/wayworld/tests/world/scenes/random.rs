//! Random parts come, move and go, and the world is held against a fresh bake.

use std::collections::BTreeMap;
use std::sync::Arc;

use wayworld::bake::BakeSettings;
use wayworld::graph::Obstacle;
use wayworld::search::Walker;
use wayworld::space::{Lattice, Place, Transform};
use wayworld::terrain::{Area, Extent, Heightmap, MaterialId, Part, Patch, PatchKey, Terrain};
use wayworld::terrain::{TerrainInfo, Voxels};
use wayworld::world::{Delta, Feed, Recording, Replayed, Role};
use wayworld::{Edit, Navigator, Result, World};

use super::{banks, builder, cube, empty_scene, sheet, tick};
use crate::dice::{Dice, for_seeds};
use crate::through_bytes;

/// Each node with its exits, and where the body stands on it.
fn nodes(world: &Navigator) -> BTreeMap<Place, String> {
    let ids = world.regions().flat_map(|key| world.nodes(Default::default(), key).unwrap());
    let describe = |id| {
        let node = world.node(id).unwrap();
        let stance = world.position(Walker::default(), node.place).unwrap();
        (node.place, format!("{:?} {:?} {stance:?}", node.open_exits, node.kind))
    };
    ids.map(describe).collect()
}

#[track_caller]
fn assert_same_nodes(found: &Navigator, expected: &Navigator) {
    let (found, expected) = (nodes(found), nodes(expected));
    let place = found.keys().chain(expected.keys()).find(|at| found.get(at) != expected.get(at));
    assert_eq!(place.map(|at| (at, found.get(at), expected.get(at))), None);
}

fn between(dice: &mut Dice, low: f64, high: f64) -> f64 {
    low + (high - low) * f64::from(dice.range(0..=1000)) / 1000.0
}

/// Near the origin, where eight regions meet.
fn transform(dice: &mut Dice) -> Transform {
    let position = [between(dice, -3.0, 7.0), between(dice, -1.0, 1.5), between(dice, -3.0, 7.0)];
    let tilt = if dice.one_in(3) { between(dice, -50.0, 50.0) } else { 0.0 };
    let scale = [0; 3].map(|_| between(dice, 0.2, 2.5) * if dice.one_in(8) { -1.0 } else { 1.0 });
    Transform::at(position).with_degrees([tilt, between(dice, 0.0, 360.0), 0.0]).with_scale(scale)
}

fn hills(dice: &mut Dice, side: u32) -> Part {
    let heights = Vec::from_iter((0..side * side).map(|_| between(dice, -0.3, 0.3)));
    Heightmap::new(side, heights).unwrap().to_part().unwrap()
}

fn part(dice: &mut Dice) -> Part {
    let mut blocks = Voxels::new(TerrainInfo::default().with_voxel_size(0.5));
    for _ in 0..9 {
        let material = dice.pick(&[MaterialId::GROUND, MaterialId::WALL]);
        blocks.set([0; 3].map(|_| dice.range(0..=2)), material).unwrap();
    }
    let shapes = [
        cube(),
        cube().with_material("wall"),
        sheet(2.0),
        hills(dice, 3),
        blocks.to_part().unwrap(),
    ];
    shapes[dice.below(shapes.len())].clone().with_transform(transform(dice))
}

fn change_a_part(world: &mut World, dice: &mut Dice) {
    let ids = Vec::from_iter(world.live_state().parts().map(|(id, _)| id));
    match if ids.is_empty() { 0 } else { dice.below(5) } {
        0..=2 => world.add_part(part(dice)).map(drop),
        3 => world.move_part(dice.pick(&ids), transform(dice)),
        _ => world.remove_part(dice.pick(&ids)),
    }
    .unwrap();
}

#[test]
fn a_world_after_random_adds_and_removes_equals_a_fresh_bake_of_the_same_scene() {
    for_seeds(8, |seed| {
        let (dice, lattice) = (&mut Dice(seed), [Lattice::Square, Lattice::Hex][seed as usize % 2]);
        let (mut level, settings) = (empty_scene(), BakeSettings::default().with_lattice(lattice));
        level.add(hills(dice, 7).at([0.5, 0.4, 0.5])).and(level.add(part(dice))).unwrap();
        let builder = builder(Arc::new(level.clone()), lattice, seed % 4 < 2);
        let mut world = builder.clone().build().unwrap();
        for _ in 0..4 {
            (0..dice.range(1..=4)).for_each(|_| change_a_part(&mut world, dice));
            tick(&mut world);
            let mut scene = level.clone();
            world.live_state().parts().for_each(|(_, part)| scene.add(part.clone()).unwrap());
            let fresh = Navigator::bake(scene, &settings).unwrap();
            assert_same_nodes(&world, &fresh);
            // A restored world loads its regions with the parts already there.
            if dice.one_in(2) {
                world = builder.clone().restore(&through_bytes(&mut world)).unwrap();
                assert_same_nodes(&world, &fresh);
            }
        }
        world.live_state().parts().for_each(|(id, _)| world.remove_part(id).unwrap());
        tick(&mut world);
        assert_same_nodes(&world, &Navigator::bake(level, &settings).unwrap());
    });
}

/// A copy of what a terrain has now.
#[derive(PartialEq)]
struct Copied {
    info: TerrainInfo,
    patches: BTreeMap<PatchKey, Patch>,
}

impl Copied {
    fn of(terrain: &dyn Terrain) -> Self {
        let Extent::Areas(areas) = terrain.extent() else { panic!("it is endless") };
        let read = |key| {
            let mut patch = Patch::default();
            terrain.read(key, &mut patch).unwrap();
            (!patch.is_empty()).then_some((key, patch))
        };
        let patches = areas.into_iter().flat_map(Area::patches).filter_map(read).collect();
        Self { info: terrain.info().clone(), patches }
    }
}

impl Terrain for Copied {
    fn info(&self) -> &TerrainInfo {
        &self.info
    }

    fn extent(&self) -> Extent {
        let area = |key: &PatchKey| Area::new([key.x * 16, key.z * 16], [16; 2]).unwrap();
        Extent::Areas(self.patches.keys().map(area).collect())
    }

    fn read(&self, key: PatchKey, patch: &mut Patch) -> Result<()> {
        *patch = self.patches.get(&key).cloned().unwrap_or_default();
        Ok(())
    }
}

#[test]
fn parts_edits_and_walkable_obstacles_mix_on_any_level_and_reach_clients_saves_and_replays() {
    for_seeds(10, |seed| {
        let (dice, lattice) = (&mut Dice(seed), [Lattice::Square, Lattice::Hex][seed as usize % 2]);
        let level = banks()[seed as usize % 5].clone();
        let voxel = level.info().voxel_size();
        let builder = builder(level, lattice, dice.one_in(2));
        let mut world = builder.clone().with_recording("").build().unwrap();
        let mut client = builder.clone().with_role(Role::Client).build().unwrap();
        let (mut only_edited, mut feed) =
            (builder.clone().build().unwrap(), Feed::new(&world, None));
        for _ in 0..16 {
            let obstacle = world.live_state().obstacles().last().map(|(id, _)| id);
            match (dice.below(8), obstacle) {
                (0 | 1, _) => {
                    let corner = transform(dice).position.map(|v| (v / voxel) as i32);
                    let material =
                        dice.pick(&[MaterialId::AIR, MaterialId::AIR, MaterialId::GROUND]);
                    let edit =
                        Edit::fill(corner, corner.map(|v| v + (2.0 / voxel) as i32), material);
                    world.edit(edit).and(only_edited.edit(edit)).unwrap();
                }
                (2, _) => {
                    let floor = Obstacle::cuboid([2.0, 0.2, 2.0]).with_walkable(true);
                    world.add_obstacle(floor.with_transform(transform(dice))).unwrap();
                }
                (3, Some(id)) => world.move_obstacle(id, transform(dice)).unwrap(),
                _ => change_a_part(&mut world, dice),
            }
            if dice.one_in(4) {
                tick(&mut world);
                let delta = feed.next(&world, [0, 0, 0], 1.0).unwrap().to_bytes().unwrap();
                client.apply_delta(&Delta::from_bytes(&delta).unwrap()).unwrap();
                assert!(Copied::of(client.terrain()) == Copied::of(world.terrain()));
            }
        }
        (0..2).for_each(|_| tick(&mut world));
        let fresh = Navigator::bake(Copied::of(world.terrain()), world.bake_settings()).unwrap();
        assert_same_nodes(&world, &fresh);

        let recording = Recording::from_bytes(&world.recording().unwrap().to_bytes().unwrap());
        let mut replay = builder.clone().replay(recording.unwrap()).unwrap();
        (0..world.ticks()).for_each(|_| assert_eq!(replay.tick(), Ok(Replayed::Same)));
        let mut restored = builder.restore(&through_bytes(&mut world)).unwrap();
        assert_eq!(restored.state_hash(), world.state_hash());
        assert_same_nodes(&restored, &fresh);

        let state = world.live_state();
        state.parts().for_each(|(id, _)| restored.remove_part(id).unwrap());
        state.obstacles().for_each(|(id, _)| restored.remove_obstacle(id).unwrap());
        (0..2).for_each(|_| [&mut restored, &mut only_edited].into_iter().for_each(tick));
        assert!(Copied::of(restored.terrain()) == Copied::of(only_edited.terrain()));
        assert_same_nodes(&restored, &only_edited);
    });
}
