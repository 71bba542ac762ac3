//! Fills one layer's outlines with convex polygons.
//!
//! A constrained Delaunay triangulation is merged as by Hertel and Mehlhorn ("Fast triangulation of
//! simple polygons", 1983): edges are removed, longest first, if the polygons on their two sides
//! form a convex one.

use spade::handles::FixedDirectedEdgeHandle;
use spade::{ConstrainedDelaunayTriangulation, Point2, Triangulation};

use super::classes::ClassId;
use super::outline::{Across, Chain, Corner};
use crate::base::space::hash::FastMap;
use crate::navigation::polygons::frame::turn;
use crate::navigation::polygons::tile::{NONE, Vertex, pack};

/// What a polygon's edge leads to.
#[derive(Clone, Copy)]
pub(super) enum Neighbor {
    /// The edge with this id, in the same layer.
    Edge(u32),
    /// What is across the chain with this index: a wall, a border or another layer.
    Chain(u32),
    Wall,
}

pub(super) struct ConvexEdge {
    pub id: u32,
    /// The vertex at which the edge starts.
    pub vertex: u32,
    pub neighbor: Neighbor,
}

pub(super) struct ConvexPolygon {
    pub class: ClassId,
    pub edges: Vec<ConvexEdge>,
}

pub(super) struct ConvexLayer {
    pub vertices: Vec<Vertex>,
    pub polygons: Vec<ConvexPolygon>,
    /// An exclusive upper bound on the ids of edges.
    pub id_count: usize,
}

/// One side of an edge. Its twin's index differs in the lowest bit.
#[derive(Clone, Copy)]
struct HalfEdge {
    from: u32,
    next: usize,
    previous: usize,
    /// The class of the face on its left, or `None` if that face is not free space.
    class: Option<ClassId>,
    /// The chain that it is part of, or [`NONE`].
    chain: u32,
    is_constraint: bool,
}

pub(super) fn fill(chains: &[Chain]) -> ConvexLayer {
    let (mut vertices, mut by_position) = (Vec::<Vertex>::new(), FastMap::default());
    let (mut constraints, mut chain_of) = (Vec::new(), FastMap::default());
    for (index, chain) in (0..).zip(chains) {
        let mut add_vertex = |&Corner { at, floor }: &Corner| {
            let vertex = *by_position.entry(at).or_insert_with(|| {
                vertices.push(Vertex { at: pack(at), floor, is_on_wall: false });
                vertices.len() - 1
            });
            vertices[vertex].is_on_wall |= chain.across == Across::Wall;
            vertex
        };
        let closing = chain.corners.first().filter(|_| chain.is_closed);
        let along = Vec::from_iter(chain.corners.iter().chain(closing).map(&mut add_vertex));
        for pair in along.windows(2) {
            constraints.push([pair[0], pair[1]]);
            chain_of.insert([pair[0], pair[1]], index);
        }
    }
    let mut half_edges = triangulate(&vertices, constraints, &chain_of);
    classify(&mut half_edges, chains);
    merge(&mut half_edges, &vertices);
    ConvexLayer { vertices, id_count: half_edges.len(), polygons: polygons(half_edges) }
}

fn triangulate(
    vertices: &[Vertex],
    constraints: Vec<[usize; 2]>,
    chain_of: &FastMap<[usize; 2], u32>,
) -> Vec<HalfEdge> {
    let points =
        vertices.iter().map(|vertex| Point2::new(vertex.at[0].into(), vertex.at[1].into()));
    let triangles = ConstrainedDelaunayTriangulation::<Point2<f64>>::bulk_load_cdt(
        points.collect(),
        constraints,
    )
    .expect("small whole numbers are valid coordinates");
    let index = |edge: FixedDirectedEdgeHandle| edge.index();
    let half_edges = triangles.directed_edges().map(|edge| {
        let (ends, is_constraint) =
            (edge.vertices().map(|end| end.fix().index()), edge.is_constraint_edge());
        HalfEdge {
            from: ends[0] as u32,
            next: index(edge.next().fix()),
            previous: index(edge.prev().fix()),
            class: None,
            chain: is_constraint.then(|| chain_of.get(&ends).copied()).flatten().unwrap_or(NONE),
            is_constraint,
        }
    });
    half_edges.collect()
}

/// Gives each free triangle its class, by a flood fill from the free side of each chain.
fn classify(half_edges: &mut [HalfEdge], chains: &[Chain]) {
    let mut to_visit = Vec::new();
    for (index, edge) in half_edges.iter().enumerate() {
        let Some(chain) = chains.get(edge.chain as usize) else { continue };
        to_visit.push((index, chain.area.class));
        if let Across::Area(other) = chain.across
            && other.layer == chain.area.layer
        {
            to_visit.push((index ^ 1, other.class));
        }
    }
    while let Some((index, class)) = to_visit.pop() {
        let edge = &mut half_edges[index];
        if edge.class.is_none() {
            edge.class = Some(class);
            to_visit.push((edge.next, class));
            to_visit.extend((!edge.is_constraint).then_some((index ^ 1, class)));
        }
    }
    let is_wall = |edge: &HalfEdge| {
        chains.get(edge.chain as usize).is_some_and(|chain| chain.across == Across::Wall)
    };
    let has_leaked = |at: usize| is_wall(&half_edges[at]) && half_edges[at ^ 1].class.is_some();
    // The nodes of a damaged pack can give outlines that overlap. No polygon is then safe to use.
    if (0..half_edges.len()).any(has_leaked) {
        half_edges.iter_mut().for_each(|edge| edge.class = None);
    }
}

/// Merges triangles into convex polygons. A removed half edge is marked by having no class.
fn merge(half_edges: &mut [HalfEdge], vertices: &[Vertex]) {
    let start =
        |edges: &[HalfEdge], index: usize| vertices[edges[index].from as usize].at.map(i32::from);
    let is_inner =
        |&index: &usize| half_edges[index].class.is_some() && !half_edges[index].is_constraint;
    let mut inner =
        Vec::from_iter((0..half_edges.len()).step_by(2).filter(is_inner).map(|index| {
            let (from, to) = (start(half_edges, index), start(half_edges, index ^ 1));
            (-(to[0] - from[0]).pow(2) - (to[1] - from[1]).pow(2), index)
        }));
    inner.sort_unstable();
    for (_, index) in inner {
        // Without the edge, these lead into and out of each of its ends.
        let joints =
            [index, index ^ 1].map(|side| (half_edges[side].previous, half_edges[side ^ 1].next));
        let is_convex = |&(into, out): &(usize, usize)| {
            turn(start(half_edges, into), start(half_edges, out), start(half_edges, out ^ 1)) >= 0
        };
        if joints.iter().all(is_convex) {
            for (into, out) in joints {
                (half_edges[into].next, half_edges[out].previous) = (out, into);
            }
            (half_edges[index].class, half_edges[index ^ 1].class) = (None, None);
        }
    }
}

fn polygons(half_edges: Vec<HalfEdge>) -> Vec<ConvexPolygon> {
    let (mut polygons, mut is_listed) = (Vec::new(), vec![false; half_edges.len()]);
    for (first, edge) in half_edges.iter().enumerate() {
        let Some(class) = edge.class.filter(|_| !is_listed[first]) else { continue };
        let (mut edges, mut index) = (Vec::new(), first);
        while !std::mem::replace(&mut is_listed[index], true) {
            let HalfEdge { from, next, chain, .. } = half_edges[index];
            let neighbor = match half_edges[index ^ 1].class {
                Some(_) => Neighbor::Edge(index as u32 ^ 1),
                None if chain == NONE => Neighbor::Wall,
                None => Neighbor::Chain(chain),
            };
            edges.push(ConvexEdge { id: index as u32, vertex: from, neighbor });
            index = next;
        }
        polygons.push(ConvexPolygon { class, edges });
    }
    polygons
}

#[cfg(test)]
mod tests {
    use super::super::outline::Area;
    use super::{Across, Chain, Corner, fill};

    fn square(min: i32, max: i32) -> Chain {
        let corners = [[min, min], [max, min], [max, max], [min, max]];
        Chain {
            corners: corners.map(|at| Corner { at, floor: 0 }).into(),
            is_closed: true,
            area: Area { layer: 0, class: Default::default() },
            across: Across::Wall,
            run: Default::default(),
        }
    }

    #[test]
    fn outlines_that_overlap_give_no_polygons() {
        assert_eq!(fill(&[square(0, 100), square(110, 120)]).polygons.len(), 2);
        assert_eq!(fill(&[square(0, 100), square(10, 20)]).polygons.len(), 0);
    }
}
