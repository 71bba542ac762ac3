//! Each vertex's distance from a few far-flung landmarks, for the ALT heuristic (Goldberg and
//! Harrelson, "Computing the shortest path: A* search meets graph theory", 2005).
//!
//! Distances are measured on the bare tiles, with every hop taken as two-way. So no door, block,
//! obstacle or paint can make them overestimate. Each island has landmarks of its own. Distances
//! run from vertex to vertex, so on open ground they are a few percent more than a path's.

use std::ops::ControlFlow;
use std::sync::{Arc, OnceLock};

use super::mesh::{TileIndex, Tiles};
use super::tile::{Tile, slice, squared_distance, unpack};
use crate::base::best_first::{DenseSearch, Expansion, priority_of};
use crate::base::space::Place;
use crate::navigation::tables::Tier;

const LANDMARKS: usize = 8;
/// A survey counts its work in vertices visited. Building a tile takes about as long as this many.
const TILE_WORK: u64 = 4096;
/// In a polygon with more hop ends than this, they are joined only to its corners, and not to each
/// other.
const MAX_JOINED_ENDS: usize = 16;

/// A vertex's distance from each landmark, in steps of [`Landmarks::units_per_step`].
pub(crate) type Row = [i16; LANDMARKS];

/// Lower and upper bounds on the landmark distances of a point that is not a vertex.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct RowRange {
    least: Row,
    most: Row,
}

impl RowRange {
    /// The least that a path between the point and a vertex can cost, in steps.
    #[inline(always)]
    pub(crate) fn bound(&self, row: &Row) -> i16 {
        let gaps: Row = std::array::from_fn(|at| {
            self.least[at].wrapping_sub(row[at]).max(row[at].wrapping_sub(self.most[at]))
        });
        gaps.into_iter().fold(0, i16::max)
    }

    /// A lower bound on the cost between two points, in steps.
    #[inline]
    pub(crate) fn bound_from(&self, other: &Self) -> i16 {
        let gaps: Row = std::array::from_fn(|at| {
            (self.least[at] - other.most[at]).max(other.least[at] - self.most[at])
        });
        gaps.into_iter().fold(0, i16::max)
    }
}

#[derive(Clone, Debug)]
pub(crate) struct Landmarks {
    /// For each vertex of the bare tiles.
    rows: Arc<[Row]>,
    /// Where each tile starts in `rows`.
    starts: Arc<[u32]>,
    /// For each live tile that is not bare, the rows of its own vertices.
    derived: Box<[OnceLock<Box<[Row]>>]>,
    pub units_per_step: f32,
}

impl Landmarks {
    /// The rows of a live tile's vertices.
    #[inline]
    pub(crate) fn rows(&self, tiles: &Tiles<'_>, index: TileIndex, tile: &Tile) -> &[Row] {
        if tile.is_bare {
            return &self.rows[self.starts[index as usize] as usize..];
        }
        self.derived[index as usize].get_or_init(|| self.derive(tiles, index, tile))
    }

    pub(super) fn forget_derived(&mut self, index: TileIndex) {
        self.derived[index as usize].take();
    }

    /// The distances of a point in a polygon, from those of its corners.
    #[inline]
    pub(crate) fn range(
        &self,
        tile: &Tile,
        rows: &[Row],
        polygon: u32,
        point: [f64; 2],
    ) -> RowRange {
        let mut range = RowRange { least: [0; LANDMARKS], most: [i16::MAX; LANDMARKS] };
        let steps_per_unit = tile.polygon(polygon).multiplier / self.units_per_step;
        for edge in tile.edges_of(polygon) {
            let distance = (squared_distance(unpack(edge.from), point) as f32).sqrt();
            let (row, steps) =
                (rows[edge.vertex as usize], (distance * steps_per_unit + 2.0) as i16);
            range.least =
                std::array::from_fn(|at| range.least[at].max(row[at].saturating_sub(steps)));
            range.most =
                std::array::from_fn(|at| range.most[at].min(row[at].saturating_add(steps)));
        }
        range
    }

    /// Estimates the rows of a live tile's vertices from their positions in the bare tile.
    #[cold]
    fn derive(&self, tiles: &Tiles<'_>, index: TileIndex, tile: &Tile) -> Box<[Row]> {
        let bare = Tiles { tier: Tier::Base, ..*tiles }.get(index);
        let (rows, frame) = (&self.rows[self.starts[index as usize] as usize..], tiles.frame());
        let derive = |at: [f64; 2], floor: i32| {
            let in_cells =
                [0, 1].map(|axis| (tile.origin[axis] as f64 + at[axis]) / frame.units_per_cell);
            let place: Place = frame.owner(frame.pixel_at(in_cells)).at(floor);
            let polygon = bare.nearest_polygon(place, at, frame.near_reach)?;
            let RowRange { least, most } = self.range(bare, rows, polygon, at);
            Some(std::array::from_fn(|at| least[at].midpoint(most[at])))
        };
        tile.vertices
            .iter()
            .map(|vertex| derive(vertex.at.map(f64::from), vertex.floor).unwrap_or_default())
            .collect()
    }

    pub(super) fn bytes(&self) -> usize {
        let derived =
            self.derived.iter().filter_map(OnceLock::get).map(|rows| size_of_val(&**rows));
        size_of_val(&*self.rows)
            + size_of_val(&*self.starts)
            + size_of_val(&*self.derived)
            + derived.sum::<usize>()
    }
}

#[derive(Clone, Copy, Debug)]
struct Join {
    ends: [u32; 2],
    cost: f32,
}

#[derive(Clone, Copy, Debug, Default)]
struct Step {
    to: u32,
    cost: f32,
}

/// A resumable measurement of the landmarks. It lists the tiles, joins their vertices into a graph,
/// and floods that graph once to find its islands and once for each landmark.
#[derive(Debug, Default)]
pub(super) struct Survey {
    /// Where each listed tile starts among the vertices, and one more for the end.
    starts: Vec<u32>,
    joined_tiles: usize,
    joins: Vec<Join>,
    /// Where each vertex starts in `arcs`, and one more for the end.
    arc_starts: Vec<u32>,
    arcs: Vec<Step>,
    /// How many floods are complete.
    floods: usize,
    /// A label's `via` is its island.
    flood: DenseSearch<usize, f32, u32>,
    /// In the first flood, the vertices before this have an island.
    next_seed: usize,
    island_count: u32,
    /// For each vertex, its distance from the nearest landmark so far.
    nearest: Vec<f32>,
    rows: Vec<Row>,
    units_per_step: f32,
}

impl Survey {
    /// Works until `budget` is spent, and gives the landmarks once they are measured. `tiles` are
    /// the bare ones, and must not change between calls.
    pub(super) fn advance(&mut self, tiles: &Tiles<'_>, budget: &mut u64) -> Option<Landmarks> {
        while *budget > 0 {
            if self.starts.len() <= tiles.len() {
                self.list_tile(tiles, budget);
            } else if self.joined_tiles < tiles.len() {
                self.join_tile(tiles, budget);
            } else if self.arc_starts.is_empty() {
                self.sort_arcs();
            } else if self.floods <= LANDMARKS {
                self.spread(budget);
            } else {
                let Self { rows, starts, units_per_step, .. } = std::mem::take(self);
                let derived = (0..tiles.len()).map(|_| OnceLock::new()).collect();
                return Some(Landmarks {
                    rows: rows.into(),
                    starts: starts.into(),
                    derived,
                    units_per_step,
                });
            }
        }
        None
    }

    fn list_tile(&mut self, tiles: &Tiles<'_>, budget: &mut u64) {
        let Some(&start) = self.starts.last() else { return self.starts.push(0) };
        let index = self.starts.len() as TileIndex - 1;
        // The charge ignores whether a query has built the tile, so that queries can't change the
        // commit at which the landmarks are ready.
        *budget = budget.saturating_sub(if tiles.is_fresh(index) { TILE_WORK } else { 1 });
        self.starts.push(start + tiles.get(index).vertices.len() as u32);
    }

    fn join_tile(&mut self, tiles: &Tiles<'_>, budget: &mut u64) {
        let index = self.joined_tiles as TileIndex;
        let (tile, starts, joins) = (tiles.get(index), &self.starts, &mut self.joins);
        let position = |index: TileIndex, vertex: u32| {
            let tile = tiles.get(index);
            [0, 1].map(|axis| {
                tile.origin[axis] as f64 + f64::from(tile.vertices[vertex as usize].at[axis])
            })
        };
        let distance = |from: u32, other: TileIndex, to: u32| {
            squared_distance(position(index, from), position(other, to)).sqrt() as f32
        };
        let mut join = |from: u32, other: TileIndex, to: u32, cost: f32| {
            joins.push(Join {
                ends: [starts[index as usize] + from, starts[other as usize] + to],
                cost,
            });
        };
        let mut ends = vec![Vec::new(); tile.polygons.len()];
        tile.hops.iter().for_each(|hop| ends[hop.polygon as usize].push(hop.vertex));
        tile.landings
            .iter()
            .for_each(|landing| ends[landing.polygon as usize].push(landing.vertex));
        for (polygon, ends) in tile.polygons.iter().zip(ends) {
            let corners = slice(&tile.edges, &polygon.edges).iter().map(|edge| edge.vertex);
            let joined =
                polygon.edges.len() + if ends.len() <= MAX_JOINED_ENDS { ends.len() } else { 0 };
            let members = Vec::from_iter(corners.chain(ends));
            for (at, &from) in members[..joined].iter().enumerate() {
                members[at + 1..].iter().for_each(|&to| {
                    join(from, index, to, polygon.multiplier * distance(from, index, to))
                });
            }
            for portal in slice(&tile.portals, &polygon.portals) {
                tiles.each_beyond(index, tile, portal, |passage| {
                    let back = &passage.tile.portals[passage.entry as usize];
                    for (from, to) in [
                        (portal.right_vertex, back.left_vertex),
                        (portal.left_vertex, back.right_vertex),
                    ] {
                        if (index, from) < (passage.to.tile, to) {
                            join(
                                from,
                                passage.to.tile,
                                to,
                                polygon.multiplier * distance(from, passage.to.tile, to),
                            );
                        }
                    }
                });
            }
        }
        for hop in &tile.hops {
            let Some((other, landing)) = tiles.landing_of(index, hop) else { continue };
            let to = tiles.get(other).landings[landing as usize].vertex;
            let cost =
                hop.cost(distance(hop.vertex, other, to), tiles.frame().units_per_cell as f32);
            join(hop.vertex, other, to, cost);
        }
        *budget = budget.saturating_sub(1 + tile.vertices.len() as u64);
        self.joined_tiles += 1;
    }

    fn sort_arcs(&mut self) {
        let (count, joins) =
            (self.starts[self.starts.len() - 1] as usize, std::mem::take(&mut self.joins));
        (self.arc_starts, self.arcs) = (vec![0; count + 1], vec![Step::default(); 2 * joins.len()]);
        joins.iter().flat_map(|join| join.ends).for_each(|end| self.arc_starts[end as usize] += 1);
        (0..count).for_each(|vertex| self.arc_starts[vertex + 1] += self.arc_starts[vertex]);
        for Join { ends: [one, other], cost } in joins {
            for (from, to) in [(one, other), (other, one)] {
                self.arc_starts[from as usize] -= 1;
                self.arcs[self.arc_starts[from as usize] as usize] = Step { to, cost };
            }
        }
        (self.nearest, self.rows) = (vec![f32::INFINITY; count], vec![Row::default(); count]);
    }

    /// Continues the current flood, and starts the next when it ends.
    fn spread(&mut self, budget: &mut u64) {
        let Self { flood, arc_starts, arcs, .. } = self;
        let paused = flood.run(|flood, Expansion { vertex, cost, .. }| {
            let Some(left) = budget.checked_sub(1) else { return ControlFlow::Break(()) };
            *budget = left;
            let island = flood.label(vertex).map_or(0, |label| label.via);
            for arc in slice(arcs, &(arc_starts[vertex]..arc_starts[vertex + 1])) {
                flood.relax(arc.to as usize, cost + arc.cost, island, || {
                    priority_of(cost + arc.cost)
                });
            }
            ControlFlow::Continue(())
        });
        if paused.is_some() {
            return;
        }
        match (self.next_seed..self.rows.len()).find(|&vertex| self.flood.label(vertex).is_none()) {
            Some(seed) => {
                self.flood.relax(seed, 0.0, self.island_count, || 0);
                (self.next_seed, self.island_count) = (seed, self.island_count + 1);
            }
            None => self.finish_flood(),
        }
    }

    /// Stores the flood's distances, and starts one from the vertex of each island that is farthest
    /// from its landmarks.
    fn finish_flood(&mut self) {
        let labels = || (0..self.rows.len()).filter_map(|vertex| self.flood.label(vertex).copied());
        let (labels, mut farthest) =
            (Vec::from_iter(labels()), vec![(-1.0, 0); self.island_count as usize]);
        if self.floods == 0 {
            // No two vertices of an island are further apart than twice its radius.
            let radius = labels.iter().map(|label| label.cost).fold(1.0, f32::max);
            self.units_per_step = 2.0 * radius / f32::from(i16::MAX);
        }
        for (vertex, label) in labels.into_iter().enumerate() {
            let mut distance = label.cost;
            if let Some(landmark) = self.floods.checked_sub(1) {
                self.rows[vertex][landmark] = (label.cost / self.units_per_step) as i16;
                self.nearest[vertex] = self.nearest[vertex].min(label.cost);
                distance = self.nearest[vertex];
            }
            let best = &mut farthest[label.via as usize];
            *best = if distance > best.0 { (distance, vertex) } else { *best };
        }
        (self.floods, self.next_seed) = (self.floods + 1, self.rows.len());
        self.flood.clear();
        (0..)
            .zip(farthest)
            .for_each(|(island, (_, vertex))| _ = self.flood.relax(vertex, 0.0, island, || 0));
    }
}
