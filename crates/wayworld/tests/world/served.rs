//! A world that takes its chunks from the game's server.

use std::array::from_fn;

use wayworld::bake::BakeSettings;
use wayworld::terrain::{Material, MaterialId, Palette, Terrain, TerrainInfo, VoxelChunk, Voxels};
use wayworld::visibility::{
    Camera, Chunk, ChunkOrder, ChunkReply, Opacity, SightSettings, Subject,
};
use wayworld::world::{Event, Replayed, Watch, WorldBuilder};
use wayworld::{Edit, Error, ErrorKind, World};

use crate::dice::{Dice, for_seeds};
use crate::through_bytes;

const ROCK: MaterialId = MaterialId::GROUND;

/// Flat rock, and the server's version of it, which has ore.
fn levels() -> (Voxels, Voxels, MaterialId) {
    let mut palette = Palette::default();
    let ore = palette.add(Material::new("ore", [200, 160, 0])).unwrap();
    let mut level = Voxels::new(TerrainInfo::new(palette));
    level.fill([-32, -16, -32], [31, -1, 31], ROCK).unwrap();
    let mut served = level.clone();
    served.fill([-32, -2, -32], [31, -1, 31], ore).unwrap();
    (level, served, ore)
}

fn builder(level: &Voxels) -> WorldBuilder {
    let sight = SightSettings::default().with_timeout_updates(20).with_back_off_updates(1, 2);
    World::builder_for(level.clone(), &BakeSettings::default()).with_all_loaded().with_sight(sight)
}

fn camera() -> Watch {
    Watch::Camera(Camera::all_round([0.5, 30.0, 0.5]).with_radius(3))
}

/// It answers from its voxels as they were when it was asked, late, twice, wrongly or never.
struct Server {
    voxels: Voxels,
    underway: Vec<(i32, ChunkReply)>,
    dice: Dice,
}

impl Server {
    fn new(voxels: Voxels, seed: u64) -> Self {
        Self { voxels, underway: Vec::new(), dice: Dice(seed) }
    }

    fn tick(&mut self, world: &mut World) {
        self.underway.iter_mut().for_each(|(ticks, _)| *ticks -= 1);
        for (_, reply) in self.underway.extract_if(.., |(ticks, _)| *ticks <= 0) {
            world.receive_chunk(reply).unwrap();
        }
        world.tick();
        for order in world.drain_chunk_orders() {
            let ChunkOrder::Fetch(request) = order else { continue };
            for _ in 0..self.dice.pick(&[0, 1, 1, 1, 1, 1, 2]) {
                let reply = match self.dice.one_in(10) {
                    true => ChunkReply::failed(request, Error::new(ErrorKind::Io, "it is down")),
                    false => ChunkReply::read(request, &self.voxels),
                };
                self.underway.push((self.dice.range(1..=30), reply));
            }
        }
    }

    fn settle(&mut self, world: &mut World) {
        for _ in 0..3000 {
            self.tick(world);
            if world.chunks().stats().missing == 0 && self.underway.is_empty() {
                return;
            }
        }
        panic!("chunks keep coming");
    }
}

fn assert_chunks_are(world: &World, expected: &Voxels) {
    let map = world.chunks().map();
    for key in map.keys() {
        let expected = expected.chunk(key).cloned().unwrap_or_default();
        assert!(map.get(key).unwrap().voxels() == Some(&expected), "{key}");
    }
}

#[test]
fn chunks_are_the_servers_with_the_worlds_edits_whatever_the_order_of_replies() {
    for_seeds(3, |seed| {
        let (level, served, _) = levels();
        let mut world = builder(&level).with_served_chunks().with_recording("").build().unwrap();
        let (mut expected, dice) = (served.clone(), &mut Dice(seed + 99));
        let (mut server, eye) = (Server::new(served, seed), world.watch(camera()).unwrap());
        for _ in 0..60 {
            // Pits, and towers that reach into chunks which the server says are air.
            let corner = [dice.range(-30..=26), dice.pick(&[-4, 0]), dice.range(-30..=26)];
            let (size, material) = if corner[1] < 0 { (3, MaterialId::AIR) } else { (19, ROCK) };
            let other = from_fn(|a| corner[a] + [1, size, 1][a]);
            world.edit(Edit::fill(corner, other, material)).unwrap();
            expected.fill(corner, other, material).unwrap();
            server.tick(&mut world);
            assert_chunks_are(&world, &expected);
        }
        server.settle(&mut world);
        assert_chunks_are(&world, &expected);
        for [x, z] in (0..64 * 64).map(|at| [at % 64 - 32, at / 64 - 32]) {
            let top =
                (-16..20).rev().find(|&y| expected.get([x, y, z]) != MaterialId::AIR).unwrap();
            let tile = world.chunks().tile(wayworld::terrain::PatchKey::containing(x, z)).unwrap();
            assert_eq!(tile.height(x, z), Some(f64::from(top + 1)));
            assert_eq!(tile.material(x, z), Some(expected.get([x, top, z])));
        }
        let mut local = builder(&expected).build().unwrap();
        let local_eye = local.watch(camera()).unwrap();
        crate::ticks::let_chunks_in(&mut local);
        assert_eq!(world.visible(eye).unwrap(), local.visible(local_eye).unwrap());

        let mut replay = builder(&level).replay(world.recording().unwrap().clone()).unwrap();
        assert!((0..world.ticks()).all(|_| replay.tick() == Ok(Replayed::Same)));
    });
}

#[test]
fn nothing_is_loaded_until_the_game_answers() {
    let (level, served, _) = levels();
    let mut world = builder(&level).with_served_chunks().build().unwrap();
    let eye = world.watch(Watch::Ground([3, 3])).unwrap();
    world.edit(Edit::fill([3, 0, 3], [3, 4, 3], ROCK)).unwrap();
    (0..5).for_each(|_| world.tick());
    let orders = Vec::from_iter(world.drain_chunk_orders());
    let [ChunkOrder::Fetch(request)] = orders[..] else { panic!("{orders:?}") };
    assert!(matches!(request.subject(), Subject::Column(_)) && world.chunks().map().is_empty());
    world.receive_chunk(ChunkReply::read(request, &served)).unwrap();
    world.tick();
    assert!(world.events().contains(&Event::GroundFound(eye, Some([3.5, 5.0, 3.5]))));

    let mut plain = builder(&level).build().unwrap();
    let error = plain.receive_chunk(ChunkReply::read(request, &served)).unwrap_err();
    assert!(error.to_string().contains("with_served_chunks"));
}

#[test]
fn a_chunk_that_the_server_has_changed_outlasts_older_replies() {
    let (level, served, ore) = levels();
    let mut world = builder(&level).with_served_chunks().build().unwrap();
    let mut server = Server::new(served, 1);
    world.watch(camera()).unwrap();
    world.edit(Edit::dig([1, -1, 1], [1, -1, 1])).unwrap();
    server.tick(&mut world);
    server.voxels.fill([0, -16, 0], [15, -1, 15], ore).unwrap();
    let chunk = Chunk::new(VoxelChunk::filled(ore), level.info().palette()).unwrap();
    world.replace_chunk([0, -1, 0].into(), chunk).unwrap();
    server.settle(&mut world);
    let found = [[1, -9, 1], [1, -1, 1]].map(|voxel| world.chunks().map().voxel(voxel));
    assert_eq!(found, [Some(ore), Some(MaterialId::AIR)]);

    // A game that keeps its own voxels gives only their opacity.
    world.replace_chunk([0, -1, 0].into(), Opacity::from_fn(|[x, ..]| x < 9).into()).unwrap();
    let opacity = world.chunks().map().get([0, -1, 0].into()).unwrap().opacity();
    assert_eq!(
        [[1, 15, 1], [2, 15, 1], [9, 15, 1]].map(|at| opacity.get(at)),
        [false, true, false]
    );
}

#[test]
fn a_restored_world_shows_its_edits_wherever_its_chunks_come_from() {
    let (level, mut served, _) = levels();
    let mut world = builder(&level).build().unwrap();
    world.watch(camera()).unwrap();
    world.edit(Edit::dig([0, -3, 0], [2, -1, 2])).unwrap();
    world.tick();
    let save = through_bytes(&mut world);

    let mut restored = builder(&level).restore(&save).unwrap();
    crate::ticks::let_chunks_in(&mut restored);
    assert_eq!(restored.chunks().map().voxel([1, -1, 1]), Some(MaterialId::AIR));

    let mut restored = builder(&level).with_served_chunks().restore(&save).unwrap();
    Server::new(served.clone(), 2).settle(&mut restored);
    served.fill([0, -3, 0], [2, -1, 2], MaterialId::AIR).unwrap();
    assert!(restored.chunks().map().len() >= 16);
    assert_chunks_are(&restored, &served);
}
