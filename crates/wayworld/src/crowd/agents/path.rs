//! The nodes that an agent has yet to walk.

use serde::{Deserialize, Serialize};

use crate::base::space::{Lattice, Place};
use crate::navigation::graph::Volume;
use crate::navigation::search::Waypoint;
use crate::navigation::tables::prefetch;

/// The most that a step changes a column's x or z.
const MAX_STEP_COLUMNS: u32 = 2;

/// A stack with the next node on top, so that a change near the agent copies little.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(from = "Vec<i32>", into = "Vec<i32>")]
pub(crate) struct Path {
    nodes: Vec<Waypoint>,
    /// Contains every node, and perhaps some that have been walked.
    bounds: Option<Volume>,
    /// Two consecutive nodes are more than a step apart, as at a link.
    has_gaps: bool,
}

impl Path {
    #[inline]
    pub(crate) fn len(&self) -> usize {
        self.nodes.len()
    }

    #[inline]
    pub(crate) fn is_empty(&self) -> bool {
        self.nodes.is_empty()
    }

    /// The node after `skipped` others.
    #[inline]
    pub(crate) fn ahead(&self, skipped: usize) -> Option<Waypoint> {
        self.nodes.get(self.nodes.len().wrapping_sub(skipped.wrapping_add(1))).copied()
    }

    /// Prefetches the next few nodes.
    #[inline]
    pub(crate) fn prefetch(&self) {
        self.iter().step_by(3).take(2).for_each(prefetch);
    }

    /// From the next node on.
    #[inline]
    pub(crate) fn iter(&self) -> impl ExactSizeIterator<Item = &Waypoint> + Clone {
        self.nodes.iter().rev()
    }

    #[inline]
    pub(crate) fn places(&self) -> impl ExactSizeIterator<Item = Place> {
        self.iter().map(|node| node.place)
    }

    #[inline]
    pub(crate) fn next_place(&self) -> Option<Place> {
        self.nodes.last().map(|next| next.place)
    }

    /// The horizontal distance in cells of each move, for an agent that is on `from`.
    pub(crate) fn move_lengths(
        &self,
        lattice: Lattice,
        mut from: Place,
    ) -> impl Iterator<Item = f64> {
        self.places()
            .map(move |to| lattice.distance(std::mem::replace(&mut from, to).column(), to.column()))
    }

    pub(crate) fn end(&self) -> Option<Place> {
        self.nodes.first().map(|end| end.place)
    }

    pub(crate) fn may_touch(&self, volume: Volume) -> bool {
        !self.is_empty() && self.bounds.is_some_and(|bounds| bounds.intersects(volume))
    }

    #[inline]
    pub(crate) fn skip(&mut self, count: usize) {
        self.nodes.truncate(self.nodes.len().saturating_sub(count));
    }

    pub(crate) fn clear(&mut self) {
        self.nodes.clear();
        self.measure();
    }

    /// Puts a node before the next.
    pub(crate) fn prepend(&mut self, node: impl Into<Waypoint>) {
        let node = node.into();
        let volume = Volume::from(node.place);
        self.bounds = Some(self.bounds.map_or(volume, |bounds| bounds.union(volume)));
        self.has_gaps |= self.next_place().is_some_and(|next| is_jump(node.place, next));
        self.nodes.push(node);
    }

    /// Replaces all nodes with `nodes`, which has the last first.
    pub(crate) fn replace(&mut self, nodes: &[Waypoint]) {
        self.nodes.clear();
        self.nodes.extend_from_slice(nodes);
        self.measure();
    }

    /// Recomputes `bounds` and `has_gaps` from the nodes that are left, as loading a save does.
    pub(crate) fn measure(&mut self) {
        self.bounds = self.nodes.iter().map(|node| Volume::from(node.place)).reduce(Volume::union);
        self.has_gaps = self.nodes.windows(2).any(|pair| is_jump(pair[0].place, pair[1].place));
    }

    /// How many nodes after the path's node at `place` are certainly outside `volume`, and so can
    /// be skipped by a check.
    pub(crate) fn nodes_clear_of(&self, place: Place, volume: Volume) -> usize {
        let gap = if self.has_gaps { 0 } else { columns_between(place, volume) };
        (gap.saturating_sub(1) / MAX_STEP_COLUMNS) as usize
    }
}

fn is_jump(from: Place, to: Place) -> bool {
    columns_between(from, to.into()) > MAX_STEP_COLUMNS
}

/// The Chebyshev distance in columns from a place to a volume.
fn columns_between(place: Place, volume: Volume) -> u32 {
    let (min, max) = (volume.min(), volume.max());
    let gap = |at: i32, min, max| at.abs_diff(at.clamp(min, max));
    gap(place.x, min.x, max.x).max(gap(place.z, min.z, max.z))
}

/// The stored form, which compresses well. It has six numbers a node:
/// its place as a difference from the one before, its offset and its weight.
impl From<Path> for Vec<i32> {
    fn from(path: Path) -> Self {
        let mut before = Place::default();
        let numbers = |&Waypoint { place, offset, weight }: &Waypoint| {
            let Place { x, y, z } = std::mem::replace(&mut before, place);
            let [x, y, z] =
                [(place.x, x), (place.y, y), (place.z, z)].map(|(a, b)| a.wrapping_sub(b));
            [x, y, z, offset[0].into(), offset[1].into(), weight.into()]
        };
        path.nodes.iter().flat_map(numbers).collect()
    }
}

impl From<Vec<i32>> for Path {
    fn from(numbers: Vec<i32>) -> Self {
        let (mut path, mut place) = (Self::default(), Place::default());
        for &[x, y, z, offset_x, offset_z, weight] in numbers.as_chunks().0 {
            place = Place::new(
                place.x.wrapping_add(x),
                place.y.wrapping_add(y),
                place.z.wrapping_add(z),
            );
            path.prepend(Waypoint {
                place,
                offset: [offset_x as i8, offset_z as i8],
                weight: weight as u16,
            });
        }
        path
    }
}
