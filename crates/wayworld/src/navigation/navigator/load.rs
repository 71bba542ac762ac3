//! The work of loading a region, which any thread can do.

use std::sync::Arc;

use super::obstacles::Shapes;
use super::source::RegionSource;
use crate::base::space::{CHUNK_SIDE, RegionKey};
use crate::navigation::edited_terrain::EditedTerrain;
use crate::navigation::graph::{Block, FLAG_MARGIN, Fixtures, FlagWriter, ObstacleMask};
use crate::navigation::graph::{Region, SharedState, Volume};
use crate::navigation::tables::{RegionTables, Repair, Rules, Workshop};
use crate::stream::Fetched;
use crate::{Error, Result};

/// A region that is ready to be installed.
pub(super) struct LoadedRegion {
    pub graph: Region,
    pub obstacles: ObstacleMask,
    /// For each profile that there was when the load began, unless its tables were not built.
    pub tables: Vec<Option<RegionTables>>,
    /// Why the pack's file could not be used, if the region was baked in its place.
    pub pack_fault: Option<Error>,
}

/// The world as it was when a load began. The commit that installs the region applies what has
/// changed since.
pub(super) struct RegionLoad {
    pub key: RegionKey,
    pub source: RegionSource,
    pub terrain: EditedTerrain,
    pub fixtures: Arc<Fixtures>,
    pub shared: Arc<SharedState>,
    pub shapes: Shapes,
    /// For each profile, its rules if it needs tables.
    pub profiles: Vec<Option<Arc<Rules>>>,
}

impl RegionLoad {
    pub(super) fn run(&self, fetched: Fetched) -> Result<LoadedRegion> {
        let Self { key, source, terrain, fixtures, shared, .. } = self;
        let (mut graph, pack_fault) = source.region(*key, terrain, fetched)?;
        let all = graph.stored_columns();
        let closed =
            self.shapes.rasterize(terrain, &source.layout, &fixtures.bodies, &graph, all)?;
        let mut obstacles = ObstacleMask::default();
        obstacles.replace(*key, &[all], None, closed);
        let flagged =
            flag_new_stacks(&graph, all, FlagWriter { fixtures, shared, obstacles: &obstacles });
        let mut workshop = Workshop::default();
        let mut build = |rules: &Arc<Rules>| {
            RegionTables::build(&graph.bodies[rules.body], rules, fixtures, &flagged, &mut workshop)
        };
        let tables = self.profiles.iter().map(|rules| rules.as_ref().map(&mut build).transpose());
        let tables = tables.collect::<Result<_>>()?;
        for (index, body) in graph.bodies.iter_mut().enumerate() {
            if self.profiles.iter().flatten().all(|rules| rules.body != index) {
                body.stacks.close();
            }
        }
        Ok(LoadedRegion { graph, obstacles, tables, pack_fault })
    }
}

/// Sets the flags of the stacks that hold `volume`, which start with none. Returns where blocks,
/// doors, links, obstacles and paints make the search tables differ from those of the bare level.
pub(super) fn flag_new_stacks(graph: &Region, volume: Volume, writer: FlagWriter<'_>) -> Repair {
    let near = volume.grown(CHUNK_SIDE + FLAG_MARGIN, i32::MAX);
    let mut records = Vec::from_iter(writer.fixtures.doors_and_links_in(near));
    let with_margin = |block: Block| writer.fixtures.with_margin(block.volume());
    let blocks = writer.shared.blocks();
    records.extend(blocks.in_columns(writer.fixtures.with_margin(near)).map(with_margin));
    // The writer takes this lock for each tile.
    drop(blocks);
    let mut repair = Repair::default();
    writer.update_obstacles(graph, volume).into_iter().for_each(|covered| repair.add_live(covered));
    for record in distinct_within(records, near) {
        writer.update(graph, record);
        repair.add_live(record);
    }
    let paints = writer.fixtures.paints_in(near).collect();
    distinct_within(paints, near).for_each(|paint| repair.add_live(paint));
    repair
}

fn distinct_within(mut volumes: Vec<Volume>, bounds: Volume) -> impl Iterator<Item = Volume> {
    volumes.sort_unstable();
    volumes.dedup();
    volumes.into_iter().filter_map(move |volume| volume.clipped(bounds))
}
