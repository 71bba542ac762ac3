//! A game on a bad line, which follows a streamer by its events alone and checks each of them.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use wayworld::terrain::{MaterialId, PatchKey, Terrain, VoxelChunkKey, Voxels};
use wayworld::visibility::{
    ChunkEvent, ChunkOrder, ChunkReply, ChunkRequest, Observer, SightSettings, Streamer,
};
use wayworld::{Error, ErrorKind};

use crate::dice::Dice;

pub(crate) struct Host {
    pub(crate) streamer: Streamer,
    pub(crate) terrain: Arc<dyn Terrain>,
    pub(crate) dice: Dice,
    /// The most frames that a reply takes, and the percentage that are lost or fail.
    pub(crate) delay: i32,
    pub(crate) trouble: i32,
    /// Each is read when it is asked for, and comes even if it is cancelled.
    underway: Vec<(i32, ChunkReply)>,
    open: BTreeSet<ChunkRequest>,
    loaded: BTreeSet<VoxelChunkKey>,
    tiles: BTreeSet<PatchKey>,
    shown: BTreeMap<Observer, BTreeSet<VoxelChunkKey>>,
    pub(crate) events: Vec<ChunkEvent>,
    pub(crate) orders: Vec<ChunkOrder>,
}

impl Host {
    pub(crate) fn new(terrain: impl Terrain + 'static, settings: &SightSettings) -> Self {
        Self {
            streamer: Streamer::new(terrain.info(), settings).unwrap(),
            terrain: Arc::new(terrain),
            dice: Dice(0),
            delay: 1,
            trouble: 0,
            underway: Vec::new(),
            open: BTreeSet::new(),
            loaded: BTreeSet::new(),
            tiles: BTreeSet::new(),
            shown: BTreeMap::new(),
            events: Vec::new(),
            orders: Vec::new(),
        }
    }

    pub(crate) fn frame(&mut self) {
        self.underway.iter_mut().for_each(|(frames, _)| *frames -= 1);
        for (_, reply) in self.underway.extract_if(.., |(frames, _)| *frames <= 0) {
            self.open.remove(&reply.request());
            self.streamer.receive(reply);
        }
        self.streamer.update();
        Vec::from_iter(self.streamer.drain_events())
            .into_iter()
            .for_each(|event| self.follow(event));
        Vec::from_iter(self.streamer.drain_orders()).into_iter().for_each(|order| self.obey(order));
        for observer in self.streamer.observers() {
            let visible = BTreeSet::from_iter(self.streamer.visible(observer).unwrap().to_vec());
            assert_eq!(self.shown.entry(observer).or_default(), &visible);
        }
        let counts = self.streamer.stats();
        assert_eq!([counts.chunks, counts.tiles], [self.loaded.len(), self.tiles.len()]);
        assert_eq!(counts.in_flight, self.open.len());
    }

    pub(crate) fn settle(&mut self) {
        for _ in 0..5000 {
            self.frame();
            if self.streamer.stats().missing == 0 && self.underway.is_empty() {
                return assert!(self.streamer.map().keys().iter().eq(&self.loaded));
            }
        }
        panic!("loading never settles: {:?}", self.streamer.stats());
    }

    pub(crate) fn edit(&mut self, voxels: &mut Voxels, [a, b]: [[i32; 3]; 2], with: MaterialId) {
        voxels.fill(a, b, with).unwrap();
        self.terrain = Arc::new(voxels.clone());
        self.streamer.edit(a, b, voxels).unwrap();
    }

    fn obey(&mut self, order: ChunkOrder) {
        self.orders.push(order);
        match order {
            ChunkOrder::Fetch(request) => {
                assert!(self.open.iter().all(|open| open.subject() != request.subject()), "twice");
                self.open.insert(request);
                let reply = match self.dice.range(1..=100) <= self.trouble {
                    true if self.dice.one_in(2) => return,
                    true => {
                        ChunkReply::failed(request, Error::new(ErrorKind::Io, "the line is down"))
                    }
                    false => ChunkReply::read(request, &*self.terrain),
                };
                self.underway.push((self.dice.range(1..=self.delay), reply));
            }
            ChunkOrder::Cancel(request) => drop(self.open.remove(&request)),
            _ => panic!("{order:?}"),
        }
    }

    fn follow(&mut self, event: ChunkEvent) {
        let is_sound = match event {
            ChunkEvent::Loaded(key) => self.loaded.insert(key),
            ChunkEvent::Changed(key) | ChunkEvent::BorderChanged(key) => self.loaded.contains(&key),
            ChunkEvent::Unloaded(key) => {
                self.loaded.remove(&key) && self.shown.values().all(|shown| !shown.contains(&key))
            }
            ChunkEvent::Shown(observer, key) => {
                self.loaded.contains(&key) && self.shown.entry(observer).or_default().insert(key)
            }
            ChunkEvent::Hidden(observer, key) => {
                self.shown.entry(observer).or_default().remove(&key)
            }
            ChunkEvent::TileLoaded(patch) => {
                self.tiles.insert(patch);
                true
            }
            ChunkEvent::TileUnloaded(patch) => self.tiles.remove(&patch),
            _ => true,
        };
        assert!(is_sound, "{event:?}");
        self.events.push(event);
    }
}
