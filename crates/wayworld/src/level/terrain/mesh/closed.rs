//! Finds the triangles that form closed surfaces, such as boxes and rocks.
//!
//! In a closed surface every half-edge has a twin that runs the other way, in a neighbouring
//! triangle. Triangles with an edge that lacks a twin are peeled off, which may expose more such
//! edges, until none is left. So open ground peels away even where a closed box shares its corners.

use crate::Result;
use crate::base::space::hash::mix;
use crate::level::terrain::MemoryGuard;

/// The most triangles on one edge that are looked at, which keeps the work linear.
const MAX_USES: usize = 256;

/// One triangle's use of an edge.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct HalfEdge {
    /// A hash of the two ends, whichever comes first.
    edge: u64,
    is_forward: bool,
    triangle: u32,
}

/// For each triangle, whether it is part of a closed surface. Corners must be rounded already, and
/// equal ones are welded.
pub(crate) fn find_closed(
    triangles: impl ExactSizeIterator<Item = [[i64; 3]; 3]>,
) -> Result<Vec<bool>> {
    let count = triangles.len();
    MemoryGuard::default().claim(count * 3 * (size_of::<HalfEdge>() + 2 * size_of::<u32>()))?;
    let mut halves = Vec::with_capacity(count * 3);
    for (triangle, corners) in (0..).zip(triangles) {
        let hash = |corner: [i64; 3]| corner.iter().fold(0, |hash, &v| mix(hash ^ v as u64));
        let [a, b, c] = corners.map(hash);
        halves.extend([[a, b], [b, c], [c, a]].map(|[from, to]| HalfEdge {
            edge: mix(from.min(to)) ^ from.max(to),
            is_forward: from < to,
            triangle,
        }));
        // A sliver whose corners round together has no area, and its neighbours meet without it.
        if a == b || b == c || c == a {
            halves.truncate(halves.len() - 3);
        }
    }
    halves.sort_unstable();

    // For each triangle, where the uses of each of its edges start in `halves`.
    let (mut edges_of, mut filled) = (vec![[0_u32; 3]; count], vec![0_u8; count]);
    let (mut to_check, mut start) = (Vec::new(), 0);
    for uses in halves.chunk_by(|a, b| a.edge == b.edge) {
        for half in uses {
            let triangle = half.triangle as usize;
            edges_of[triangle][usize::from(filled[triangle])] = start;
            filled[triangle] += 1;
        }
        if uses[0].is_forward == uses[uses.len() - 1].is_forward {
            to_check.push(start);
        }
        start += uses.len() as u32;
    }
    let mut is_closed = Vec::from_iter(filled.iter().map(|&edges| edges == 3));
    while let Some(start) = to_check.pop() {
        let rest = &halves[start as usize..];
        let uses = rest.iter().take_while(|half| half.edge == rest[0].edge).take(MAX_USES);
        let mut kept = uses.clone().filter(|half| is_closed[half.triangle as usize]);
        let first = kept.next();
        if kept.all(|half| Some(half.is_forward) == first.map(|first| first.is_forward)) {
            for triangle in uses.map(|half| half.triangle as usize) {
                if std::mem::take(&mut is_closed[triangle]) {
                    to_check.extend(edges_of[triangle]);
                }
            }
        }
    }
    Ok(is_closed)
}
