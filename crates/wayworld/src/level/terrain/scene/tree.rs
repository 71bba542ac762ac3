//! A bounding volume hierarchy over the items of a part.
//!
//! Each node's items are halved along its longest side. Nodes are stored in the order of a
//! depth-first walk, so a search needs no stack: it either goes on to the next node, or skips past
//! the node's subtree.

use std::ops::Range;

use crate::Result;
use crate::level::terrain::MemoryGuard;

const MAX_LEAF_ITEMS: usize = 4;

/// An axis-aligned bounding box.
#[derive(Clone, Copy, Debug)]
pub(super) struct Aabb {
    pub min: [f64; 3],
    pub max: [f64; 3],
}

impl Aabb {
    pub(super) const EMPTY: Self = Self { min: [f64::MAX; 3], max: [f64::MIN; 3] };

    #[inline]
    pub(super) fn around(points: impl IntoIterator<Item = [f64; 3]>) -> Self {
        points.into_iter().map(|min| Self { min, max: min }).fold(Self::EMPTY, Self::union)
    }

    #[inline]
    pub(super) fn union(self, other: Self) -> Self {
        Self {
            min: [0, 1, 2].map(|axis| self.min[axis].min(other.min[axis])),
            max: [0, 1, 2].map(|axis| self.max[axis].max(other.max[axis])),
        }
    }

    pub(super) fn side(self, axis: usize) -> f64 {
        self.max[axis] - self.min[axis]
    }

    pub(super) fn longest_axis(self) -> usize {
        (0..3).max_by(|&a, &b| self.side(a).total_cmp(&self.side(b))).unwrap_or(0)
    }
}

struct Node {
    bounds: Aabb,
    /// The first node after its subtree.
    skip_to: u32,
    /// Where a leaf's items are in [`Tree::items`]. It is empty for other nodes.
    items: Range<u32>,
}

pub(super) struct Tree {
    nodes: Vec<Node>,
    items: Vec<u32>,
}

impl Tree {
    /// `count` must be at least 1.
    pub(super) fn new(count: usize, bounds_of: impl Fn(usize) -> Aabb) -> Result<Self> {
        MemoryGuard::default().claim(count * (size_of::<(u32, Aabb)>() + size_of::<Node>()))?;
        let mut items = Vec::from_iter((0..count).map(|item| (item as u32, bounds_of(item))));
        let mut tree = Self { nodes: Vec::new(), items: Vec::with_capacity(count) };
        tree.add_subtree(&mut items);
        tree.nodes.shrink_to_fit();
        Ok(tree)
    }

    pub(super) fn bounds(&self) -> Aabb {
        self.nodes[0].bounds
    }

    /// Goes down into each node that `enters` accepts, and calls `found` with the items of such
    /// leaves. `enters` is given a node's bounds and whether it is a leaf.
    #[inline]
    pub(super) fn search(
        &self,
        mut enters: impl FnMut(Aabb, bool) -> bool,
        mut found: impl FnMut(usize),
    ) {
        let mut next = 0;
        while let Some(Node { bounds, skip_to, items }) = self.nodes.get(next) {
            if enters(*bounds, !items.is_empty()) {
                items.clone().for_each(|at| found(self.items[at as usize] as usize));
                next += 1;
            } else {
                next = *skip_to as usize;
            }
        }
    }

    fn add_subtree(&mut self, items: &mut [(u32, Aabb)]) {
        let bounds = items.iter().map(|&(_, bounds)| bounds).fold(Aabb::EMPTY, Aabb::union);
        let (own, first_item) = (self.nodes.len(), self.items.len() as u32);
        self.nodes.push(Node { bounds, skip_to: 0, items: first_item..first_item });
        if items.len() <= MAX_LEAF_ITEMS {
            self.items.extend(items.iter().map(|&(item, _)| item));
            self.nodes[own].items.end = self.items.len() as u32;
        } else {
            let (axis, half) = (bounds.longest_axis(), items.len() / 2);
            let middle = |(_, bounds): &(u32, Aabb)| bounds.min[axis] + bounds.max[axis];
            items.select_nth_unstable_by(half, |a, b| middle(a).total_cmp(&middle(b)));
            self.add_subtree(&mut items[..half]);
            self.add_subtree(&mut items[half..]);
        }
        self.nodes[own].skip_to = self.nodes.len() as u32;
    }
}
