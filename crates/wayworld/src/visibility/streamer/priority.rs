//! Chooses which of the missing chunks and tiles to request first.

use super::SightSettings;
use super::requests::RequestTracker;
use crate::visibility::Subject;

/// As many candidates as can ever be in flight. A large radius has millions more behind them.
const MAX_CANDIDATES: usize = 1 << 16;

/// The most urgent comes first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Urgency {
    /// A column that `find_ground` waits for.
    Ground,
    /// An observer's own chunk, or a held one.
    Underfoot,
    InView,
    OutOfView,
    Tile,
}

/// Something that is missing. The least is requested first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Missing {
    pub(super) urgency: Urgency,
    /// From the observer, in chunks.
    pub(super) distance_squared: i64,
    pub(super) subject: Subject,
}

/// What one update may request. Chunks and tiles have separate limits on requests in flight.
#[derive(Debug, Default)]
pub(super) struct RequestCandidates {
    chunks: Vec<Missing>,
    tiles: Vec<Missing>,
    /// How many subjects were added, counting those in flight or backing off.
    pub(super) missing: usize,
}

impl RequestCandidates {
    pub(super) fn clear(&mut self) {
        self.chunks.clear();
        self.tiles.clear();
        self.missing = 0;
    }

    pub(super) fn add(&mut self, missing: Missing, requests: &mut RequestTracker) {
        self.missing += 1;
        if requests.want(missing.subject) {
            let list =
                if missing.urgency == Urgency::Tile { &mut self.tiles } else { &mut self.chunks };
            list.push(missing);
            if list.len() == 2 * MAX_CANDIDATES {
                list.select_nth_unstable(MAX_CANDIDATES);
                list.truncate(MAX_CANDIDATES);
            }
        }
    }

    /// Requests as many candidates as the settings leave room for.
    pub(super) fn request(&mut self, requests: &mut RequestTracker, settings: &SightSettings) {
        let tiles = requests.in_flight().filter(|it| matches!(it, Subject::Tile(_))).count();
        let chunks = requests.in_flight().len() - tiles;
        request_first(&mut self.chunks, settings.chunks_in_flight as usize - chunks, requests);
        request_first(&mut self.tiles, settings.tiles_in_flight as usize - tiles, requests);
    }
}

/// Requests the `room` most urgent subjects, without sorting the thousands behind them.
fn request_first(mut candidates: &mut [Missing], mut room: usize, requests: &mut RequestTracker) {
    while room > 0 && !candidates.is_empty() {
        if room < candidates.len() {
            candidates.select_nth_unstable(room);
        }
        let (first, rest) = candidates.split_at_mut(room.min(candidates.len()));
        first.sort_unstable();
        // Several observers may miss one subject, so this may leave room for another round.
        room -= first.iter().filter(|missing| requests.request(missing.subject)).count();
        candidates = rest;
    }
}
