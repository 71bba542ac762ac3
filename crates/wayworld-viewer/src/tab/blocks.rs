//! Keeps the page's blocks of a mesh, a heightmap or a tile map current, the nearest first.

use std::collections::BTreeMap;
use std::time::{Duration, Instant};

use serde_json::json;
use wayworld::terrain::Area;
use wayworld::world::Event;
use wayworld::{Error, Result, World};

use super::context::TickContext;
use crate::background::Background;
use crate::frame::{Frame, LastSent};
use crate::level::{Block, BlockKey};
use crate::request::Look;
use crate::space::{LevelKind, PageSpace, area_around, bounds, distance};

const BLOCKS_PER_JOB: usize = 12;
/// A heightmap is drawn in full detail within this many voxels of the focus. Its detail halves each
/// time that the distance doubles.
const FULL_DETAIL_REACH: f64 = 320.0;
/// How long a block that could not be read waits for its next try.
const RETRY_PAUSE: Duration = Duration::from_secs(2);

#[derive(Default)]
struct SentBlock {
    content: LastSent,
    /// The value of `Editions::shape` that it was read at, or `None` if it is known to be stale.
    edition: Option<u64>,
    stride: i32,
    /// When its last read failed, if that did.
    failed_at: Option<Instant>,
}

#[derive(Default)]
pub(super) struct Blocks {
    on_page: BTreeMap<BlockKey, SentBlock>,
    /// The level's bounds, cached with the value of `Editions::shape` that they were read at.
    bounds: Option<(u64, Option<Area>)>,
    reading: Background<Vec<Result<Block>>>,
    /// The blocks that are being read, in the order of their results.
    in_flight: Vec<BlockKey>,
}

impl Blocks {
    /// Marks every block as stale, because the world has been replaced.
    pub(super) fn outdate(&mut self) {
        self.on_page.values_mut().for_each(|block| block.edition = None);
        (self.bounds, self.reading, self.in_flight) = Default::default();
    }

    /// Moves the blocks that these events have changed to the front of the queue.
    pub(super) fn note_events(&mut self, events: &[Event]) {
        for event in events {
            if let Event::ChunkChanged(key) = event {
                let [x, _, z] = key.origin();
                self.note_edit([x, z]);
            }
        }
    }

    pub(super) fn note_edit(&mut self, column: [i32; 2]) {
        self.on_page.entry(BlockKey::containing(column)).and_modify(|block| block.edition = None);
    }

    pub(super) fn write(
        &mut self,
        world: &World,
        context: &TickContext<'_>,
        look: &Look,
        frame: &mut Frame,
    ) -> Result<()> {
        let (space, edition) = (context.space, context.editions.shape);
        let outcome = self.write_finished(&space, frame).map_or(Ok(()), Err);
        if self.bounds.is_none_or(|(known, _)| known != edition) {
            self.bounds = Some((edition, bounds(world.terrain())));
        }
        let wanted = in_reach(&space, look, self.bounds.and_then(|(_, bounds)| bounds));
        for (key, _) in self.on_page.extract_if(.., |key, _| !wanted.contains_key(key)) {
            frame.push("droppedBlocks", key.corner(&space).to_vec());
        }
        let mut due = Vec::from_iter(wanted.iter().filter_map(|(&key, &away)| {
            let (sent, stride) = (self.on_page.get(&key), stride(&space, away));
            let shown = sent.and_then(|sent| sent.edition.filter(|_| sent.stride == stride));
            let failed_at = sent.and_then(|sent| sent.failed_at);
            (shown != Some(edition)).then_some((failed_at, shown, away as u32, key, stride))
        }));
        let loading = due.len() + self.in_flight.len();
        frame.set("sight", json!({ "drawn": wanted.len(), "loading": loading }));
        due.retain(|(failed_at, ..)| failed_at.is_none_or(|at| at.elapsed() >= RETRY_PAUSE));
        if due.is_empty() || self.reading.is_running() {
            return outcome;
        }
        due.sort_unstable();
        due.truncate(BLOCKS_PER_JOB);
        for &(.., key, stride) in &due {
            let sent = self.on_page.entry(key).or_default();
            (sent.edition, sent.stride) = (Some(edition), stride);
            self.in_flight.push(key);
        }
        let (terrain, art) = (world.view().inspect_terrain(), context.workbench.tile_art.clone());
        self.reading.start(context.threads, move |_| {
            let read = |(_, _, _, key, stride)| {
                Block::read(&*terrain, art.as_deref(), &space, key, stride)
            };
            Ok(due.into_iter().map(read).collect())
        });
        outcome
    }

    /// Sends the blocks that have been read. Returns the error of any that failed for the first
    /// time.
    fn write_finished(&mut self, space: &PageSpace, frame: &mut Frame) -> Option<Error> {
        let (results, mut new_error) = (self.reading.poll()?, None);
        let keys = std::mem::take(&mut self.in_flight);
        let results =
            results.unwrap_or_else(|error| keys.iter().map(|_| Err(error.clone())).collect());
        for (key, result) in keys.into_iter().zip(results) {
            let Some(sent) = self.on_page.get_mut(&key) else { continue };
            match result {
                Ok(block) => {
                    sent.failed_at = None;
                    if sent.content.is_new(&block) {
                        block.write(key.corner(space), frame);
                    }
                }
                Err(error) => {
                    sent.edition = None;
                    if sent.failed_at.replace(Instant::now()).is_none() {
                        new_error = Some(error);
                    }
                }
            }
        }
        new_error
    }
}

/// The blocks that a camera sees, with the distance of each from its focus.
fn in_reach(space: &PageSpace, look: &Look, bounds: Option<Area>) -> BTreeMap<BlockKey, f64> {
    let ([x, _, z], reach) = (space.voxel(look.focus), look.reach() + 48.0);
    let area = area_around([x, z], (reach / space.row_spacing()) as i32, bounds);
    let [min, max] = [area.min, area.max].map(BlockKey::containing);
    let keys = (min.z..=max.z).flat_map(|z| (min.x..=max.x).map(move |x| BlockKey { x, z }));
    let focus = [look.focus[0], 0.0, look.focus[2]];
    let away = |key: BlockKey| (key, distance(space.column_middle(key.middle(), 0), focus));
    keys.map(away).filter(|&(_, away)| away <= reach).collect()
}

fn stride(space: &PageSpace, away: f64) -> i32 {
    match space.kind {
        LevelKind::Heightmap => {
            ((away / FULL_DETAIL_REACH) as u32 + 1).next_power_of_two().min(8) as i32
        }
        _ => 1,
    }
}
