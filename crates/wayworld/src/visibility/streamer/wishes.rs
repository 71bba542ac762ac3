//! What to ask for next.

use super::Streamer;
use super::ledger::Ledger;
use super::observers::Watcher;
use crate::base::space::hash::FastMap;
use crate::level::terrain::{PatchKey, VoxelChunkKey};
use crate::visibility::zone::chunks_around;
use crate::visibility::{ChunkMap, MapTile, Subject};
use crate::{Error, ErrorKind};

/// As many as can be in flight. A great radius has millions of wishes behind them.
const SHORTLIST: usize = 1 << 16;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Urgency {
    Spawn,
    /// Under an observer's feet, or held.
    Underfoot,
    InView,
    OutOfView,
    Tile,
}

/// The least is asked for first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Wish {
    urgency: Urgency,
    distance_squared: i64,
    subject: Subject,
}

struct Wishes<'a> {
    ledger: &'a mut Ledger,
    /// The chunks and the tiles that may be asked for.
    due: &'a mut [Vec<Wish>; 2],
    count: usize,
}

impl Wishes<'_> {
    fn add(&mut self, urgency: Urgency, distance_squared: i64, subject: Subject) {
        self.count += 1;
        if self.ledger.want(subject) {
            let due = &mut self.due[usize::from(urgency == Urgency::Tile)];
            due.push(Wish { urgency, distance_squared, subject });
            if due.len() == 2 * SHORTLIST {
                due.select_nth_unstable(SHORTLIST);
                due.truncate(SHORTLIST);
            }
        }
    }

    fn add_chunks(&mut self, watcher: &Watcher, map: &ChunkMap, shell: i32) {
        if let (Some((_, false)), Some(patch)) = (watcher.spawn, watcher.spawn_patch()) {
            self.add(Urgency::Spawn, 0, Subject::Column(patch));
        }
        let Some((_, frustum)) = &watcher.view else { return };
        let zone = frustum.zone;
        let is_near = |key: VoxelChunkKey| {
            let VoxelChunkKey { x, y, z } = zone.center;
            [key.x - x, key.y - y, key.z - z].iter().all(|v| v.abs() <= shell)
        };
        let near = chunks_around(zone.center, shell).filter(|&k| zone.contains(k) && !map.knows(k));
        for key in near.chain(watcher.load.chunks().iter().copied().filter(|&key| !is_near(key))) {
            let urgency = match key {
                _ if key == zone.center => Urgency::Underfoot,
                _ if frustum.touches(key) => Urgency::InView,
                _ => Urgency::OutOfView,
            };
            self.add(urgency, zone.distance_squared(key), Subject::Chunk(key));
        }
    }

    fn add_tiles(&mut self, watcher: &mut Watcher, held: &FastMap<PatchKey, MapTile>) {
        let Some(zone) = watcher.zone() else { return };
        watcher.tiles.take_if(|(listed, _)| *listed != zone);
        let (_, missing) = watcher.tiles.get_or_insert_with(|| (zone, zone.patches().collect()));
        missing.retain(|patch| !held.contains_key(patch));
        for &patch in &*missing {
            let level = VoxelChunkKey { x: patch.x, y: zone.center.y, z: patch.z };
            self.add(Urgency::Tile, zone.distance_squared(level), Subject::Tile(patch));
        }
    }
}

impl Streamer {
    pub(super) fn ask(&mut self) {
        let timeout = self.settings.timeout;
        for request in self.ledger.advance(timeout) {
            let cause = format!("no reply came in {timeout} updates");
            self.fail(request.subject, Error::new(ErrorKind::Io, cause));
        }
        let Self { ledger, wishes: due, map, holds, settings, .. } = self;
        due.iter_mut().for_each(Vec::clear);
        let mut wishes = Wishes { ledger, due, count: 0 };
        holds.missing.retain(|&key| !map.knows(key));
        holds
            .missing
            .iter()
            .for_each(|&key| wishes.add(Urgency::Underfoot, 1, Subject::Chunk(key)));
        for watcher in self.watchers.values() {
            wishes.add_chunks(watcher, map, settings.near_shell as i32);
        }
        for watcher in self.watchers.values_mut().filter(|_| settings.tiles_in_flight > 0) {
            wishes.add_tiles(watcher, &self.tiles);
        }
        self.counts.missing = wishes.count;
        ledger.drop_unwanted();
        let tiles_out = ledger.tiles_in_flight();
        let chunks_out = ledger.in_flight() - tiles_out;
        let [chunks, tiles] = due;
        grant(ledger, chunks, settings.chunks_in_flight as usize - chunks_out);
        grant(ledger, tiles, settings.tiles_in_flight as usize - tiles_out);
    }
}

/// Asks for the `room` most urgent subjects, without sorting the thousands behind them.
fn grant(ledger: &mut Ledger, mut wishes: &mut [Wish], mut room: usize) {
    while room > 0 && !wishes.is_empty() {
        if room < wishes.len() {
            wishes.select_nth_unstable(room);
        }
        let (first, rest) = wishes.split_at_mut(room.min(wishes.len()));
        first.sort_unstable();
        for wish in first {
            // Several observers may wish for one subject.
            if !ledger.is_out(wish.subject) {
                ledger.ask(wish.subject);
                room -= 1;
            }
        }
        wishes = rest;
    }
}
