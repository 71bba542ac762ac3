//! The work of loading a region, which any thread can do.

use std::sync::Arc;

use super::land::Seals;
use super::origin::Origin;
use crate::Result;
use crate::base::space::{CHUNK_SIDE, RegionKey};
use crate::navigation::edited_terrain::EditedTerrain;
use crate::navigation::graph::{APRON, Fixtures, Live, Region, Volume, WORD_MARGIN, derive_words};
use crate::navigation::tables::{RegionTables, Repair, Rules, Workshop};
use crate::scenery::scatter::Standing;

/// A region that is ready to be installed.
pub(super) struct Loaded {
    pub graph: Region,
    pub seals: Seals,
    /// For each profile that there was when the load began.
    pub tables: Vec<RegionTables>,
}

/// The world as it was when a load began. What changes later is caught up at the commit.
pub(super) struct Load {
    pub key: RegionKey,
    pub origin: Origin,
    pub terrain: EditedTerrain,
    pub fixtures: Arc<Fixtures>,
    pub live: Arc<Live>,
    pub props: Option<Arc<Standing>>,
    pub rules: Vec<Arc<Rules>>,
}

impl Load {
    pub(super) fn run(&self, fetched: Option<Vec<u8>>) -> Result<Loaded> {
        let graph = self.origin.region(self.key, &self.terrain, fetched)?;
        let (props, layout) = (self.props.as_deref(), &self.origin.layout);
        let seals = Seals::find(props, &self.terrain, layout, self.key, whole(&graph))?;
        let records = apply_records(&graph, whole(&graph), &self.fixtures, &self.live, &seals);
        let mut workshop = Workshop::default();
        let build = |rules: &Arc<Rules>| {
            RegionTables::build(
                &graph.bodies[rules.body],
                rules,
                &self.fixtures,
                &records,
                &mut workshop,
            )
        };
        Ok(Loaded { tables: self.rules.iter().map(build).collect::<Result<_>>()?, graph, seals })
    }
}

/// The columns that a region stores, at every height.
pub(super) fn whole(graph: &Region) -> Volume {
    Volume::of_region(&graph.bodies[0].grid, graph.key).grown(APRON, i32::MAX)
}

/// Derives the words of new stacks, which hold the columns of `volume`, from the records. Returns
/// the clusters that those records bear on.
pub(super) fn apply_records(
    graph: &Region,
    volume: Volume,
    fixtures: &Fixtures,
    live: &Live,
    seals: &Seals,
) -> Repair {
    let near = volume.grown(CHUNK_SIDE + WORD_MARGIN, i32::MAX);
    let mut records: Vec<Volume> = live
        .blocks()
        .around(graph.key)
        .filter(|&place| near.contains(place))
        .map(Volume::from)
        .collect();
    records.extend(fixtures.doors_and_links_in(near));
    records.sort_unstable();
    records.dedup();
    let mut repair = Repair::default();
    seals.apply(graph, volume, (fixtures, live), &mut repair);
    let seal = |place| seals.contains(place);
    for record in records.into_iter().filter_map(|record| record.clipped(near)) {
        graph.bodies.iter().for_each(|body| derive_words(body, record, fixtures, live, &seal));
        repair.add_live(record);
    }
    let mut paints: Vec<_> =
        fixtures.paints_in(near).filter_map(|paint| paint.clipped(near)).collect();
    paints.sort_unstable();
    paints.dedup();
    paints.into_iter().for_each(|paint| repair.add_live(paint));
    repair
}
