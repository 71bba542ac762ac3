//! The level with everything above a height cut away. It has its own streamer, so that the caves
//! and rooms that the cut opens are loaded, and the rock that it passes through has a top face.

use std::collections::BTreeSet;
use std::time::Instant;

use wayworld::terrain::{
    Extent, MaterialId, Patch, PatchKey, Span, Terrain, TerrainInfo, VoxelChunkKey,
};
use wayworld::visibility::{
    Camera, ChunkEvent, ChunkOrder, ChunkReply, Observer, SightSettings, Streamer,
};
use wayworld::{Result, World};

/// Chunks that are loaded between two checks of the deadline.
const BATCH: u32 = 32;
/// Bounds the queue of a tab that is behind. Past this, the tab may miss an edit until its cut
/// moves.
const MAX_QUEUED_EDITS: usize = 1 << 14;

pub(super) struct Cutaway {
    height: i32,
    streamer: Streamer,
    observer: Observer,
    /// Chunks that the world has loaded or changed, to be compared with the cutaway's copies.
    maybe_edited: BTreeSet<VoxelChunkKey>,
}

/// The part of a level that is below a height in voxels.
struct Below<'a> {
    level: &'a dyn Terrain,
    height: i32,
}

impl Cutaway {
    pub(super) fn new(world: &World, height: i32, camera: &Camera) -> Result<Self> {
        let settings =
            SightSettings::default().with_chunks_in_flight(BATCH).with_tiles_in_flight(BATCH);
        let mut streamer = Streamer::new(world.terrain().info(), &settings)?;
        let observer = streamer.add_observer(camera)?;
        Ok(Self { height, streamer, observer, maybe_edited: BTreeSet::new() })
    }

    pub(super) fn height(&self) -> i32 {
        self.height
    }

    /// The cut level's streamer, and the chunks of it that the camera sees.
    pub(super) fn sight(&self) -> Result<(&Streamer, &[VoxelChunkKey])> {
        Ok((&self.streamer, self.streamer.visible(self.observer)?))
    }

    pub(super) fn note_possible_edit(&mut self, key: VoxelChunkKey) {
        if key.origin()[1] < self.height && self.maybe_edited.len() < MAX_QUEUED_EDITS {
            self.maybe_edited.insert(key);
        }
    }

    /// Loads until the deadline, and calls `changed` for each chunk whose mesh is out of date.
    pub(super) fn update(
        &mut self,
        world: &World,
        camera: &Camera,
        deadline: Instant,
        mut changed: impl FnMut(VoxelChunkKey),
    ) -> Result<()> {
        let level = Below { level: world.terrain(), height: self.height };
        self.streamer.set_camera(self.observer, camera)?;
        while let Some(key) = self.maybe_edited.pop_first() {
            if self.differs(world, key) {
                self.streamer.edit(key.origin(), key.origin().map(|v| v + 15), &level)?;
            }
            if Instant::now() > deadline {
                break;
            }
        }
        loop {
            self.streamer.update();
            let replies =
                Vec::from_iter(self.streamer.drain_orders().filter_map(|order| match order {
                    ChunkOrder::Fetch(request) => Some(ChunkReply::read(request, &level)),
                    _ => None,
                }));
            let is_done = replies.is_empty() || Instant::now() > deadline;
            replies.into_iter().for_each(|reply| self.streamer.receive(reply));
            if is_done {
                break;
            }
        }
        for event in self.streamer.drain_events() {
            use ChunkEvent::{BorderChanged, Changed, Loaded, Unloaded};
            if let Loaded(key) | Changed(key) | BorderChanged(key) | Unloaded(key) = event {
                changed(key);
            }
        }
        Ok(())
    }

    /// Whether the world's chunk differs from the cutaway's copy below the cut.
    fn differs(&self, world: &World, key: VoxelChunkKey) -> bool {
        let [theirs, ours] = [world.chunks(), &self.streamer].map(|sight| sight.map().get(key));
        let Some(theirs) = theirs.and_then(|chunk| chunk.voxels()) else { return false };
        let ours = ours.and_then(|chunk| chunk.voxels());
        let layers = self.height.saturating_sub(key.origin()[1]).clamp(0, 16);
        (0..layers * 256)
            .map(|at| [at & 15, at >> 8, at >> 4 & 15])
            .any(|voxel| theirs.get(voxel) != ours.map_or(MaterialId::AIR, |ours| ours.get(voxel)))
    }
}

impl Terrain for Below<'_> {
    fn info(&self) -> &TerrainInfo {
        self.level.info()
    }

    fn extent(&self) -> Extent {
        self.level.extent()
    }

    fn read(&self, key: PatchKey, patch: &mut Patch) -> Result<()> {
        let (mut whole, steps) = (Patch::default(), self.info().steps_per_voxel());
        self.level.read(key, &mut whole)?;
        let top = self.height.saturating_mul(steps.into());
        for [x, z] in key.columns() {
            for span in whole.column(x, z) {
                patch.push(Span::new(span.bottom(), span.top().min(top), span.material()));
            }
            patch.end_column();
        }
        Ok(())
    }
}
