use std::sync::Arc;

use wayworld::terrain::{Extent, Generator, Patch, PatchKey, Span, Terrain, TerrainInfo};
use wayworld::visibility::{
    Camera, ChunkEvent, ChunkLoader, ChunkOrder, ChunkReply, ChunkRequest, SightSettings, Streamer,
};
use wayworld::{Error, ErrorKind, Result};

use crate::levels::{AIR, ROCK};
use crate::streaming::plain;

fn watching(terrain: &dyn Terrain, eye: [f64; 3]) -> Streamer {
    let mut streamer = Streamer::new(terrain.info(), &SightSettings::default()).unwrap();
    streamer.add_observer(&Camera::all_round(eye).with_radius(3)).unwrap();
    streamer
}

#[test]
fn a_run_on_threads_replays_from_the_log_of_its_replies() {
    let terrain: Arc<dyn Terrain> = Arc::new(Generator::new(2));
    let mut streamer = watching(&*terrain, [0.0, 70.0, 0.0]);
    let mut loader = ChunkLoader::new(Arc::clone(&terrain), 2).unwrap();
    let (mut log, mut events) = (Vec::new(), Vec::new());
    while log.is_empty() || streamer.stats().missing > 0 {
        let replies = if log.len() % 3 == 0 { loader.finish() } else { loader.poll() };
        log.push(Vec::from_iter(replies.iter().map(ChunkReply::request)));
        replies.into_iter().for_each(|reply| streamer.receive(reply));
        streamer.update();
        loader.submit(streamer.drain_orders());
        events.extend(streamer.drain_events());
    }
    drop(loader);
    assert_eq!(Arc::strong_count(&terrain), 1, "a thread outlives its loader");

    let log: Vec<Vec<ChunkRequest>> =
        serde_json::from_str(&serde_json::to_string(&log).unwrap()).unwrap();
    let mut again = watching(&*terrain, [0.0, 70.0, 0.0]);
    let loader = ChunkLoader::new(terrain, 0).unwrap();
    for requests in log {
        requests.into_iter().for_each(|request| again.receive(loader.answer(request)));
        again.update();
    }
    assert!(again.drain_events().eq(events) && again.stats().drawn > 10);
}

#[test]
fn without_threads_a_poll_keeps_to_its_budget_and_skips_what_is_cancelled() {
    let mut voxels = plain();
    let mut streamer = watching(&voxels, [8.0; 3]);
    let mut loader = ChunkLoader::new(Arc::new(voxels.clone()), 0).unwrap().with_budget(3);
    streamer.update();
    let orders = Vec::from_iter(streamer.drain_orders());
    let request =
        |at: usize| if let ChunkOrder::Fetch(request) = orders[at] { request } else { panic!() };
    loader.submit(orders.iter().copied().chain([ChunkOrder::Cancel(request(1))]));
    let replies = loader.poll();
    assert!(replies.iter().map(ChunkReply::request).eq([0, 2, 3].map(request)));

    // Patches that it has read are not used after the level changes.
    voxels.set([0, -1, 0], AIR).unwrap();
    loader.set_terrain(Arc::new(voxels.clone()));
    let mut streamer = watching(&voxels, [8.0; 3]);
    (0..200).for_each(|_| loader.serve(&mut streamer));
    assert_eq!([0, 1].map(|x| streamer.map().voxel([x, -1, 0])), [Some(AIR), Some(ROCK)]);
}

#[test]
fn a_level_of_any_scale_is_streamed_in_world_units() {
    let ground = |patch: &mut Patch| {
        for _ in 0..256 {
            patch.push(Span::new(0, 165, ROCK));
            patch.end_column();
        }
        Ok(())
    };
    let hill =
        Scripted(TerrainInfo::default().with_voxel_size(2.0).with_steps_per_voxel(8), ground);
    let mut streamer = Streamer::new(hill.info(), &SightSettings::default()).unwrap();
    let mut loader = ChunkLoader::new(Arc::new(hill), 0).unwrap();
    let observer = streamer.find_ground([20, 20]).unwrap();
    loader.settle(&mut streamer).unwrap();
    assert_eq!(
        streamer.drain_events().last(),
        Some(ChunkEvent::GroundFound(observer, Some([41.0, 41.25, 41.0])))
    );
    let camera = Camera::perspective([41.0, 50.0, 41.0], [41.0, 0.0, 41.0], 20.0, 1.0);
    streamer.set_camera(observer, &camera).unwrap();
    loader.settle(&mut streamer).unwrap();
    assert_eq!(streamer.visible(observer).unwrap(), [[1, 1, 1].into()]);
}

struct Scripted(TerrainInfo, fn(&mut Patch) -> Result<()>);

impl Terrain for Scripted {
    fn info(&self) -> &TerrainInfo {
        &self.0
    }

    fn extent(&self) -> Extent {
        Extent::Endless(0..=9)
    }

    fn read(&self, _: PatchKey, patch: &mut Patch) -> Result<()> {
        self.1(patch)
    }
}

#[test]
fn a_level_that_fails_panics_or_lies_gives_errors() {
    let overlap = |patch: &mut Patch| {
        [Span::new(0, 5, ROCK), Span::new(2, 3, ROCK)].into_iter().for_each(|s| patch.push(s));
        patch.end_column();
        Ok(())
    };
    let faults: [(fn(&mut Patch) -> _, _); 4] = [
        (|_| Err(Error::new(ErrorKind::Io, "no disk")), "no disk"),
        (|_| std::panic::resume_unwind(Box::new(())), "panicked"),
        (|_| std::panic::resume_unwind(Box::new("bad sector")), "panicked: bad sector"),
        (overlap, "overlap"),
    ];
    for (fault, words) in faults {
        let terrain = Arc::new(Scripted(TerrainInfo::default(), fault));
        let mut streamer = watching(&terrain, [0.0; 3]);
        let error = ChunkLoader::new(terrain, 1).unwrap().settle(&mut streamer).unwrap_err();
        assert!(error.to_string().contains(words) && streamer.map().is_empty(), "{error}");
    }
}
