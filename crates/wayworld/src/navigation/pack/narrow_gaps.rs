//! Finds the gaps that are just too narrow for a body, and so separate two of its islands.
//!
//! The level is baked again for a body half as wide. Each slim node that lies on a node of the real
//! body takes that node's island. A breadth-first search spreads from those over the other slim
//! nodes, and wherever two islands' fronts meet is the middle of a gap.

use std::collections::{BTreeMap, VecDeque};

use super::islands::Islands;
use crate::Result;
use crate::base::space::hash::FastMap;
use crate::base::space::{Grid, Place};
use crate::level::terrain::{Extent, Terrain};
use crate::navigation::bake::{Baker, Body, Layout};
use crate::navigation::graph::{BodyGraph, Spot};

/// Meetings of two islands within this many of the body's widths are one gap.
const SAME_GAP_WIDTHS: f64 = 2.0;

/// A gap between two islands that is too narrow for a body, but would let one of half its width
/// through.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct NarrowGap {
    /// Its middle, in world units.
    pub position: [f64; 3],
    /// The nodes of the smaller of the two islands.
    pub nodes_cut_off: u64,
}

#[derive(Clone, Copy)]
struct Front {
    island: u32,
    steps: u32,
}

/// For each pair of islands, the places where their fronts meet, each with the total steps that the
/// two fronts took.
type Meetings = BTreeMap<[u32; 2], Vec<(u32, Place)>>;

#[derive(Default)]
struct Search {
    /// The two-way steps of the slim body, except those within one island.
    steps: FastMap<Place, Vec<Place>>,
    fronts: FastMap<Place, Front>,
    open: VecDeque<Place>,
}

/// Finds the gaps, sorted so that those that cut off the most nodes come first.
pub(super) fn find(
    level: &dyn Terrain,
    real: &Layout,
    body: &Body,
    islands: &Islands,
) -> Result<Vec<NarrowGap>> {
    let slim = body.clone().with_radius(body.radius() / 2.0).with_drop(body.climb());
    let mut settings = real.settings.clone().with_body(slim);
    if real.terrain.is_mesh() {
        settings.cell = Some(settings.cell_for_bodies().min(real.grid.cell));
    }
    let (layout, mut search) = (Layout::new(&settings, &real.terrain)?, Search::default());
    let (baker, climb) = (Baker { terrain: level, layout: &layout }, layout.fits[0].climb);
    let Extent::Areas(areas) = level.extent() else { return Ok(Vec::new()) };
    for (key, window) in baker.plan(&areas)? {
        baker.bake_column(key, window, |region| {
            let island_at =
                |place| islands.at(real.grid.place_at(layout.grid.position(place)).ok()?, climb);
            search.add(&region.bodies[0], island_at);
            Ok(())
        })?;
    }
    let mut gaps = Vec::new();
    let radius = body.radius();
    let is_speck = |island| islands.size(island) as f64 <= (radius / real.grid.cell).powi(2);
    let near = (radius / layout.grid.cell) as u32;
    for ([a, b], mut meetings) in absorb_specks(search.run(), islands, is_speck, near) {
        meetings.sort_unstable();
        let nodes_cut_off = islands.size(a).min(islands.size(b));
        let apart = SAME_GAP_WIDTHS * 2.0 * radius;
        let positions = spaced(&layout.grid, meetings.into_iter().map(|(_, place)| place), apart);
        gaps.extend(positions.into_iter().map(|position| NarrowGap { position, nodes_cut_off }));
    }
    gaps.sort_by_key(|gap| std::cmp::Reverse(gap.nodes_cut_off));
    Ok(gaps)
}

impl Search {
    fn add(&mut self, graph: &BodyGraph, island_at: impl Fn(Place) -> Option<u32>) {
        for from in graph.nodes() {
            let (place, island) = (graph.place(from), island_at(graph.place(from)));
            let ends = graph.two_way_neighbors(from).map(|to: Spot| graph.place(to));
            let ends =
                Vec::from_iter(ends.filter(|&to| island.is_none() || island_at(to) != island));
            if ends.is_empty() {
                continue;
            }
            self.steps.insert(place, ends);
            if let Some(island) = island {
                self.fronts.insert(place, Front { island, steps: 0 });
                self.open.push_back(place);
            }
        }
    }

    fn run(mut self) -> Meetings {
        let mut meetings = Meetings::new();
        while let Some(place) = self.open.pop_front() {
            let Front { island, steps } = self.fronts[&place];
            for &next in self.steps.get(&place).into_iter().flatten() {
                let other = *self.fronts.entry(next).or_insert_with(|| {
                    self.open.push_back(next);
                    Front { island, steps: steps + 1 }
                });
                if other.island < island {
                    meetings
                        .entry([other.island, island])
                        .or_default()
                        .push((steps + other.steps, place));
                }
            }
        }
        meetings
    }
}

/// Counts each speck as part of the nearest larger island, if that is within `near` steps.
///
/// The room in the mouth of a gap tapers to a point, where a stray node can be an island of its own.
/// That would split the gap in two, and hide how much it cuts off.
fn absorb_specks(
    meetings: Meetings,
    islands: &Islands,
    is_speck: impl Fn(u32) -> bool,
    near: u32,
) -> Meetings {
    let closest = meetings.iter().filter_map(|(&pair, all)| Some((all.iter().min()?.0, pair)));
    let mut touching = Vec::from_iter(closest.filter(|&(steps, _)| steps <= near));
    touching.sort_unstable();
    let mut hosts = FastMap::<u32, u32>::default();
    let host = |hosts: &FastMap<u32, u32>, mut island| {
        while let Some(&next) = hosts.get(&island) {
            island = next;
        }
        island
    };
    for (_, pair) in touching {
        let mut pair = pair.map(|island| host(&hosts, island));
        pair.sort_by_key(|&island| islands.size(island));
        if pair[0] != pair[1] && is_speck(pair[0]) {
            hosts.insert(pair[0], pair[1]);
        }
    }
    let mut merged = Meetings::new();
    for (pair, places) in meetings {
        let [a, b] = pair.map(|island| host(&hosts, island));
        if a != b {
            merged.entry([a.min(b), a.max(b)]).or_default().extend(places);
        }
    }
    merged
}

/// The positions of those places that are at least `apart` from every earlier one that is kept.
fn spaced(grid: &Grid, places: impl Iterator<Item = Place>, apart: f64) -> Vec<[f64; 3]> {
    let mut kept = Vec::<[f64; 3]>::new();
    for position in places.map(|place| grid.position(place)) {
        let squared =
            |other: &[f64; 3]| (0..3).map(|i| (other[i] - position[i]).powi(2)).sum::<f64>();
        if kept.iter().all(|other| squared(other) >= apart * apart) {
            kept.push(position);
        }
    }
    kept
}
