//! The work of loading a region, which any thread can do, at once or in slices.

use std::sync::Arc;

use super::obstacles::Shapes;
use super::source::RegionSource;
use crate::base::job::Meter;
use crate::base::space::{CHUNK_SIDE, REGION_SIDE, RegionKey};
use crate::navigation::bake::Window;
use crate::navigation::edited_terrain::EditedTerrain;
use crate::navigation::graph::{Block, FLAG_MARGIN, Fixtures, FlagWriter, ObstacleMask};
use crate::navigation::graph::{Region, SharedState, StackIndex, Volume};
use crate::navigation::tables::{RegionTables, Repair, Rules, Workshop};
use crate::stream::Fetched;
use crate::{Error, Result};

/// A time-sliced load rasterizes obstacles in squares this many columns wide.
const SLICE_SIDE: i32 = 4 * CHUNK_SIDE;
/// The work of scattering props, for each column, and of writing the flags around one record.
const SCATTER_WORK: usize = 5;
const FLAG_WORK: usize = 128;

/// A region that is ready to be installed.
pub(super) struct LoadedRegion {
    pub graph: Region,
    pub obstacles: ObstacleMask,
    /// An entry for each profile that existed when the load began. `None` if that profile's tables
    /// were not built.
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
    pub(super) async fn run(&self, fetched: Fetched, meter: &Meter) -> Result<LoadedRegion> {
        let Self { key, source, terrain, fixtures, shared, .. } = self;
        let (mut graph, pack_fault) = source.region(*key, terrain, fetched, meter).await?;
        let obstacles = self.obstacles(&graph, meter).await?;
        let writer = FlagWriter { fixtures, shared, obstacles: &obstacles };
        let flagged = flag_new_stacks(&graph, graph.stored_columns(), writer, meter).await;
        let (mut tables, workshop) = (Vec::new(), &mut Workshop::default());
        for rules in &self.profiles {
            tables.push(match rules {
                Some(rules) => {
                    let body = &graph.bodies[rules.body];
                    Some(
                        RegionTables::build(body, rules, fixtures, &flagged, workshop, meter)
                            .await?,
                    )
                }
                None => None,
            });
        }
        for (index, body) in graph.bodies.iter_mut().enumerate() {
            if self.profiles.iter().flatten().all(|rules| rules.body != index) {
                body.stacks.close_metered(meter).await;
            }
        }
        Ok(LoadedRegion { graph, obstacles, tables, pack_fault })
    }

    /// The nodes that obstacles and the footprints of props close.
    async fn obstacles(&self, graph: &Region, meter: &Meter) -> Result<ObstacleMask> {
        let Self { key, source, terrain, fixtures, shapes, .. } = self;
        let mut mask = ObstacleMask::default();
        let side = if meter.is_sliced() { SLICE_SIDE } else { 2 * REGION_SIDE };
        let tiles = Window::from(graph.stored_columns()).tiles(side, side);
        for tile in tiles.into_iter().filter(|_| !shapes.is_empty()) {
            let part = tile.volume().grown(0, i32::MAX);
            let is_present = |at| graph.bodies.iter().any(|body| body.stacks.get(at).is_some());
            if !StackIndex::touching(*key, part).any(is_present) {
                continue;
            }
            let closed =
                shapes.rasterize(terrain, &source.layout, &fixtures.bodies, graph, part)?;
            let changed = mask.replace(*key, &[part], None, closed).len();
            let scattering = shapes.props.as_ref().map_or(0, |_| tile.len() * SCATTER_WORK);
            meter.spend(shapes.obstacles.len() / 8 + scattering + changed * FLAG_WORK).await;
        }
        Ok(mask)
    }
}

/// Sets the flags of the stacks that hold `volume`, which start with none. Returns where blocks,
/// doors, links, obstacles and paints make the search tables differ from those of the bare level.
pub(super) async fn flag_new_stacks(
    graph: &Region,
    volume: Volume,
    writer: FlagWriter<'_>,
    meter: &Meter,
) -> Repair {
    let near = volume.grown(CHUNK_SIDE + FLAG_MARGIN, i32::MAX);
    let mut records = Vec::from_iter(writer.fixtures.doors_and_links_in(near));
    let with_margin = |block: Block| writer.fixtures.with_margin(block.volume());
    let near_blocks = writer.fixtures.with_margin(near);
    records.extend(writer.shared.blocks().in_columns(near_blocks).map(with_margin));
    let mut repair = Repair::default();
    let covered = writer.under_obstacles(graph, volume);
    for record in covered.into_iter().chain(distinct_within(records, near)) {
        writer.update(graph, record);
        repair.add_live(record);
        meter.spend(FLAG_WORK + Window::from(record).len()).await;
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
