//! How much memory a region takes, for the budget of an interest.

use super::land::Land;
use crate::base::space::RegionKey;

/// For estimates, each a little above what hilly land takes.
const GRAPH_BYTES_PER_NODE: u64 = 20;
const TABLE_BYTES_PER_NODE: u64 = 24;
const EMPTY_REGION_BYTES: u64 = 64 << 10;
/// For a region that has yet to be generated, while there is none to compare it with.
const GUESSED_NODES: u64 = 300_000;

/// The bytes that a region's nodes and tables take, or else an estimate.
pub(super) fn region_bytes(land: &Land, key: RegionKey) -> u64 {
    let tables = land.view.tables.iter();
    if let Some(resident) = land.residents.get(key) {
        let bytes = tables.map(|tables| tables.region(resident.slot).bytes());
        let measure = || (resident.graph.bytes() + bytes.sum::<usize>()) as u64;
        return *resident.bytes.get_or_init(measure);
    }
    let counts = land.source.entry(key).map(|entry| &entry.nodes);
    // A guess far above this world's regions would keep every one out of a budget that fits.
    let samples = land.residents.keys().take(if counts.is_none() { 4 } else { 0 });
    if let Some(largest) = samples.map(|key| region_bytes(land, key)).max() {
        return largest;
    }
    // The cap keeps a damaged manifest from overflowing the sum.
    let nodes = |body: usize| {
        counts.and_then(|counts| counts.get(body)).map_or(GUESSED_NODES, |&n| n.min(1 << 32))
    };
    let graphs = (0..land.view.layout.fits.len()).map(|body| nodes(body) * GRAPH_BYTES_PER_NODE);
    let tables = tables.map(|tables| {
        nodes(tables.rules.body) * (TABLE_BYTES_PER_NODE + tables.exact_bytes_per_node())
    });
    EMPTY_REGION_BYTES + graphs.chain(tables).sum::<u64>()
}
