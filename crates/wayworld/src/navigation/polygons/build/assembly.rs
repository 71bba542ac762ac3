//! Gathers the polygons of a tile's layers into its arrays, and links their portals.

use super::classes::Classes;
use super::convex::{ConvexLayer, Neighbor};
use super::outline::{Across, Chain};
use crate::base::space::hash::FastMap;
use crate::navigation::polygons::frame::PackedPoint;
use crate::navigation::polygons::grid::Bounds;
use crate::navigation::polygons::tile::{
    BorderPortal, Edge, NONE, Polygon, Portal, PortalKind, Vertex,
};
use crate::navigation::tables::Rules;

/// One side of an edge between two layers.
#[derive(PartialEq, Eq, Hash)]
struct Seam {
    ends: [PackedPoint; 2],
    from_layer: u32,
    to_layer: u32,
}

#[derive(Default)]
pub(super) struct Assembly {
    pub vertices: Vec<Vertex>,
    pub edges: Vec<Edge>,
    pub portals: Vec<Portal>,
    pub polygons: Vec<Polygon>,
    pub borders: Vec<BorderPortal>,
    /// The portals on seams that are still waiting for their twins.
    seams: FastMap<Seam, Unlinked>,
}

/// A portal that has no twin yet.
#[derive(Clone, Copy)]
struct Unlinked {
    portal: u32,
    polygon: u32,
}

impl Assembly {
    /// Appends a layer's polygons. `chains` are the outlines that it was triangulated from.
    pub(super) fn add_layer(&mut self, layer: ConvexLayer, chains: &[Chain], classes: &Classes) {
        let (first_vertex, mut by_id) = (self.vertices.len() as u32, vec![None; layer.id_count]);
        for convex in &layer.polygons {
            let (polygon, first_edge, first_portal) =
                (self.polygons.len() as u32, self.edges.len() as u32, self.portals.len() as u32);
            for (edge, next) in convex.edges.iter().zip(convex.edges.iter().cycle().skip(1)) {
                let ends @ [right, left] =
                    [edge, next].map(|edge| layer.vertices[edge.vertex as usize].at);
                let [right_vertex, left_vertex] =
                    [edge, next].map(|edge| first_vertex + edge.vertex);
                let own = Unlinked { portal: self.portals.len() as u32, polygon };
                let chain = if let Neighbor::Chain(chain) = edge.neighbor {
                    Some(&chains[chain as usize])
                } else {
                    None
                };
                let is_wall = matches!(edge.neighbor, Neighbor::Wall)
                    || chain.is_some_and(|chain| chain.across == Across::Wall);
                self.edges.push(Edge {
                    from: right,
                    vertex: right_vertex,
                    portal: if is_wall { NONE } else { own.portal },
                });
                if is_wall {
                    continue;
                }
                self.portals.push(Portal {
                    right,
                    left,
                    right_vertex,
                    left_vertex,
                    beyond: NONE,
                    twin: NONE,
                    kind: PortalKind::Other,
                });
                by_id[edge.id as usize] = Some(own);
                let twin = match (edge.neighbor, chain) {
                    (Neighbor::Edge(id), _) => by_id[id as usize],
                    (_, chain) => chain.and_then(|chain| self.cross_chain(chain, ends, own)),
                };
                if let Some(twin) = twin {
                    for (from, to) in [(own, twin), (twin, own)] {
                        let portal = &mut self.portals[from.portal as usize];
                        (portal.beyond, portal.twin) = (to.polygon, to.portal);
                    }
                }
            }
            let class = classes.get(convex.class);
            let bounds = Bounds::of(self.edges[first_edge as usize..].iter().map(|edge| edge.from));
            self.polygons.push(Polygon {
                edges: first_edge..self.edges.len() as u32,
                portals: first_portal..self.portals.len() as u32,
                multiplier: Rules::multiplier(class.weight),
                zone: class.zone,
                wetness: class.wetness,
                bounds,
                layer: chains[0].area.layer as u16,
                has_hops: false,
            });
        }
        self.vertices.extend(layer.vertices);
    }

    /// Records a portal on a tile border or a seam. Returns its twin, if that is already recorded.
    fn cross_chain(
        &mut self,
        chain: &Chain,
        ends @ [right, left]: [PackedPoint; 2],
        own: Unlinked,
    ) -> Option<Unlinked> {
        match chain.across {
            Across::Border(side) => {
                let [one, other] = ends.map(|end| end[usize::from(side + 1) % 2]);
                let (start, end, Unlinked { portal, polygon }) =
                    (one.min(other), one.max(other), own);
                self.borders.push(BorderPortal {
                    side,
                    is_stacked: false,
                    start,
                    end,
                    run: chain.run,
                    portal,
                    polygon,
                });
                None
            }
            Across::Area(other) => {
                let (from_layer, to_layer) = (chain.area.layer, other.layer);
                self.seams.insert(Seam { ends, from_layer, to_layer }, own);
                self.seams.remove(&Seam {
                    ends: [left, right],
                    from_layer: to_layer,
                    to_layer: from_layer,
                })
            }
            Across::Wall => None,
        }
    }

    /// Sorts the border portals and marks those that overlap. Returns the index at which each side
    /// starts, and one more for the end.
    pub(super) fn sort_borders(&mut self) -> [u32; 5] {
        self.borders.sort_by_key(|border| (border.side, border.start));
        for index in 0..self.borders.len() {
            let own = self.borders[index];
            let overlapping = self.borders[index + 1..]
                .iter_mut()
                .take_while(|it| it.side == own.side && it.start < own.end);
            let count = overlapping.map(|other| other.is_stacked = true).count();
            self.borders[index].is_stacked |= count > 0;
            self.portals[own.portal as usize].twin = index as u32;
        }
        std::array::from_fn(|side| {
            self.borders.partition_point(|border| usize::from(border.side) < side) as u32
        })
    }
}
