//! How much memory regions take, for statistics and for the budget of an interest.

use super::land::Land;
use super::residents::Resident;
use crate::base::space::RegionKey;
use crate::navigation::tables::Tables;

/// Sizes for estimating unloaded regions, each a little above what hilly land takes.
const GRAPH_BYTES_PER_NODE: u64 = 20;
const PACKED_BYTES_PER_NODE: u64 = 2;
const TABLE_BYTES_PER_NODE: u64 = 24;
const EMPTY_REGION_BYTES: u64 = 64 << 10;
/// The node count assumed for a region that is yet to be generated, when no loaded region gives a
/// better guess.
const GUESSED_NODES: u64 = 300_000;

/// The bytes that a region's nodes and tables take, or else an estimate. Stacks that are open
/// only because a query has read them are left out, so that those don't decide what is loaded.
pub(super) fn region_bytes(land: &Land, key: RegionKey) -> u64 {
    if let Some(resident) = land.residents.get(key) {
        let measure = || resident_bytes(land, resident, false);
        // A search can't reset the cached sizes when it builds tables. The next commit does.
        let is_new = |tables: &Tables| tables.most_built().is_built() != tables.is_built();
        let is_outdated = land.view.tables.iter().any(is_new);
        return if is_outdated { measure() } else { *resident.bytes.get_or_init(measure) };
    }
    let counts = land.source.entry(key).map(|entry| &entry.nodes);
    // Prefer the size of loaded regions: too high a guess would keep every region out of the
    // budget.
    let samples = land.residents.keys().take(if counts.is_none() { 4 } else { 0 });
    if let Some(largest) = samples.map(|key| region_bytes(land, key)).max() {
        return largest;
    }
    // The cap keeps a damaged manifest from overflowing the sum.
    let nodes = |body: usize| {
        counts.and_then(|counts| counts.get(body)).map_or(GUESSED_NODES, |&n| n.min(1 << 32))
    };
    let graphs = (0..land.view.layout.fits.len()).map(|body| {
        nodes(body)
            * if land.has_tables_on(body) { GRAPH_BYTES_PER_NODE } else { PACKED_BYTES_PER_NODE }
    });
    let tables = land.view.tables.iter().filter(|tables| tables.most_built().is_built());
    let tables = tables.map(|tables| {
        nodes(tables.rules.body) * (TABLE_BYTES_PER_NODE + tables.exact_bytes_per_node())
    });
    EMPTY_REGION_BYTES + graphs.chain(tables).sum::<u64>()
}

pub(super) fn heap_bytes(land: &Land) -> u64 {
    let regions = land.residents.iter().map(|resident| resident_bytes(land, resident, true));
    let polygons = land.view.polygons.iter().map(|cache| cache.bytes() as u64);
    let sight = land.view.level.bytes() as u64;
    regions.chain(polygons).sum::<u64>()
        + sight
        + land.outlines.bytes()
        + land.source.terrain.heap_bytes()
}

fn resident_bytes(land: &Land, resident: &Resident, with_cache: bool) -> u64 {
    let bodies = resident.graph.bodies.iter().enumerate();
    let graphs =
        bodies.map(|(index, body)| body.stacks.bytes(with_cache || land.has_tables_on(index)));
    let tables = land.view.tables.iter().map(|tables| {
        let cache = if with_cache { tables.region(resident.slot).cache_bytes() } else { 0 };
        cache + tables.most_built().region(resident.slot).bytes()
    });
    graphs.chain(tables).sum::<usize>() as u64
}
