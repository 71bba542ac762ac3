//! The nodes around a tile, as its build reads them.

use std::collections::BTreeMap;
use std::sync::Arc;

use crate::base::space::{Direction, Place, REGION_SIDE, RegionKey, SHORT_DIRECTIONS, Volume};
use crate::navigation::bake::Layout;
use crate::navigation::graph::{BodyGraph, Catalog, Fixtures, LinkEnd, NodeFlags, Region};
use crate::navigation::graph::{Slot, Spot, StackIndex};
use crate::navigation::tables::{Lookup, Rules, Tier};

/// The loaded regions by `[x, z, y]`, so that those of a column are together.
pub(in crate::navigation::polygons) type Regions = BTreeMap<[i32; 3], Arc<Region>>;

/// What tiles are built from, beside the regions' nodes.
#[derive(Clone, Copy)]
pub(crate) struct Surroundings<'a> {
    pub layout: &'a Layout,
    pub rules: &'a Rules,
    pub catalog: &'a Catalog,
    pub fixtures: &'a Fixtures,
}

pub(super) struct Ground<'a> {
    pub world: Surroundings<'a>,
    pub tier: Tier,
    /// Clones, so that the stacks that the build unpacks are freed with it.
    pub graphs: Vec<BodyGraph>,
}

#[derive(Clone, Copy)]
pub(super) struct GroundNode<'a> {
    graph: &'a BodyGraph,
    spot: Spot,
    pub slot: Slot,
    pub place: Place,
    pub flags: NodeFlags,
}

impl GroundNode<'_> {
    /// A mask of the node's short steps that are not blocked.
    pub(super) fn open_exits(&self) -> u16 {
        self.slot.exits() & SHORT_DIRECTIONS & !self.flags.blocked()
    }

    /// Where one of its exits leads.
    pub(super) fn end_of(&self, direction: Direction) -> Place {
        self.graph.place(self.graph.follow(self.spot, direction))
    }
}

impl<'a> Ground<'a> {
    /// Collects the loaded regions over the columns of `volume`.
    pub(super) fn new(
        world: Surroundings<'a>,
        regions: &Regions,
        volume: Volume,
        tier: Tier,
    ) -> Self {
        let over = |[x, z]: [i32; 2]| regions.range([x, z, i32::MIN]..=[x, z, i32::MAX]).rev();
        let graphs = region_columns(volume)
            .flat_map(over)
            .map(|(_, region)| region.bodies[world.rules.body].clone());
        Self { world, tier, graphs: graphs.collect() }
    }

    fn graph(&self, key: RegionKey) -> Option<&BodyGraph> {
        self.graphs.iter().find(|graph| graph.key == key)
    }

    /// Whether a region over any column of `volume` is not loaded.
    pub(super) fn lacks_any(&self, volume: Volume) -> bool {
        let mut keys = region_columns(volume).flat_map(|[x, z]| self.world.catalog.column(x, z));
        keys.any(|key| self.graph(key).is_none())
    }

    /// The ends of the jumps and ladders in the stacks that hold `volume`, each with whether it is
    /// obstructed.
    pub(super) fn baked_links(&self, volume: Volume) -> impl Iterator<Item = (LinkEnd, bool)> {
        let (rules, is_live) = (self.world.rules, self.tier == Tier::Live);
        let graphs = self.graphs.iter().filter(|_| rules.has_baked_links);
        graphs.flat_map(move |graph| {
            StackIndex::touching(graph.key, volume).flat_map(move |index| {
                graph.stacks.get(index).into_iter().flat_map(move |stack| {
                    stack.links.iter().enumerate().map(move |(at, link)| {
                        let end = rules.link_end(index.origin(graph.key), link);
                        (end, is_live && stack.is_obstructed(at))
                    })
                })
            })
        })
    }

    /// The node at a place, if the profile may use it.
    pub(super) fn locate(&self, place: Place) -> Lookup<GroundNode<'_>> {
        let key = self.world.rules.grid.region_of(place);
        let Some(graph) = self.graph(key) else {
            return if self.world.catalog.contains(key) {
                Lookup::Unloaded(key)
            } else {
                Lookup::Nothing
            };
        };
        Lookup::Found(graph).and_then(|graph| {
            let spot = graph.find(place)?;
            let (slot, is_live) = (graph.slot(spot), self.tier == Tier::Live);
            let flags = if is_live {
                graph.stack(spot.stack).word(spot.slot)
            } else {
                NodeFlags::default()
            };
            (self.world.rules.weight(slot.kind) > 0).then_some(GroundNode {
                graph,
                spot,
                slot,
                place,
                flags,
            })
        })
    }
}

/// The `[x, z]` of the regions over a box.
fn region_columns(volume: Volume) -> impl Iterator<Item = [i32; 2]> {
    let (min, max) = (volume.min(), volume.max());
    let regions = |min: i32, max: i32| min.div_euclid(REGION_SIDE)..=max.div_euclid(REGION_SIDE);
    regions(min.z, max.z).flat_map(move |z| regions(min.x, max.x).map(move |x| [x, z]))
}
