//! The graph as it would be with some obstacles, for the floods of [`cut_off`](super::cut_off).
//!
//! Long steps lead nowhere that short ones don't, and are left out. So are the *severed* links: the
//! jumps and ladders that the obstacles would obstruct.

use crate::base::space::{Direction, Place, SHORT_DIRECTIONS};
use crate::navigation::graph::{LinkId, STACKS};
use crate::navigation::search::pages::Pages;
use crate::navigation::search::walk::{Cursor, Walk};
use crate::navigation::tables::{Lookup, Node};

/// The label of a node that no flood has reached, and of one that the obstacles close.
pub(super) const UNSEEN: u32 = u32::MAX;
pub(super) const CLOSED: u32 = u32::MAX - 1;

/// A number for each node that has been given one.
#[derive(Debug, Default)]
pub(super) struct Labels {
    pages: Pages<STACKS>,
    labels: Vec<u32>,
}

impl Labels {
    pub(super) fn clear(&mut self) {
        self.pages.clear();
        self.labels.clear();
    }

    #[inline]
    pub(super) fn get(&self, node: Node) -> u32 {
        let page = self.pages.get(node.region, node.spot.stack.get());
        page.map_or(UNSEEN, |page| self.labels[page + usize::from(node.spot.slot)])
    }

    #[inline]
    pub(super) fn set(&mut self, at: &Cursor<'_>, label: u32) {
        let Node { region, spot } = at.node;
        let page = self.pages.get(region, spot.stack.get()).unwrap_or_else(|| {
            let page = self.pages.add(region, spot.stack.get(), at.cluster.slots.len());
            self.labels.resize(self.pages.len(), UNSEEN);
            page
        });
        self.labels[page + usize::from(spot.slot)] = label;
    }
}

/// Visits the end of each short step, with its direction, and of each link.
#[inline]
pub(super) fn each_move<'a>(
    walk: &Walk<'a>,
    severed: &[LinkId],
    at: &Cursor<'a>,
    mut visit: impl FnMut(Lookup<Cursor<'a>>, Option<Direction>),
) {
    let (flags, end) = (walk.word(at), |(to, _)| Some(to));
    for direction in Direction::each(at.slot.exits() & SHORT_DIRECTIONS) {
        visit(walk.step_under(flags, at, direction).and_then(end), Some(direction));
    }
    if flags.has_link() {
        walk.links(at.place())
            .filter(|link| !severed.contains(&link.id))
            .for_each(|link| visit(walk.take_link(link).and_then(end), None));
    }
}

/// Uses the tables to visit some nodes that are connected to `at` both ways. Each node of a
/// cluster's component visits the component's first border node, and that node visits the far end
/// of each two-way step out of the cluster.
pub(super) fn each_across_cluster<'a>(
    walk: &Walk<'a>,
    at: &Cursor<'a>,
    mut visit: impl FnMut(Cursor<'a>),
) {
    let (components, slot) = (&at.cluster.components, at.node.spot.slot);
    let is_own = |other: u16| components.of(other) == components.of(slot);
    let borders = components.borders.iter().filter(|it| it.leaves && it.arrives && is_own(it.slot));
    if let Some(first) = borders.clone().next().filter(|first| first.slot != slot) {
        return visit(at.at_slot(first.slot));
    }
    let key = walk.rules.grid.region_of(at.place());
    for border in borders {
        let (origin, cell) = (border.stack.origin(key), i32::from(border.cell));
        let there = Place::new(origin.x + (cell & 15), border.floor, origin.z + (cell >> 4));
        walk.locate(there).found().into_iter().for_each(&mut visit);
    }
}

/// Visits each node from which a short step or a link leads to `at`.
#[inline]
pub(super) fn each_arrival<'a>(
    walk: &Walk<'a>,
    severed: &[LinkId],
    at: &Cursor<'a>,
    mut visit: impl FnMut(Lookup<Cursor<'a>>),
) {
    for back in Direction::each(walk.lattice().all_exits() & SHORT_DIRECTIONS) {
        let leads_here = |from: &Cursor<'a>| walk.is_two_way(at.node, back, from);
        walk.each_beside(at, back, |from| {
            visit(walk.resolve_ghost(from).and_then(|from| Some(from).filter(leads_here)))
        });
    }
    if walk.word(at).has_link() {
        let leads_here = |from: &Cursor<'a>| walk.best_link(from.place(), at.place()).is_some();
        for link in
            walk.links(at.place()).filter(|link| link.arrives() && !severed.contains(&link.id))
        {
            visit(walk.locate(link.there).and_then(|from| Some(from).filter(leads_here)));
        }
    }
}

/// Visits each unloaded region and each open node that has a move from or to `at`.
pub(super) fn each_neighbor<'a>(
    walk: &Walk<'a>,
    severed: &[LinkId],
    at: &Cursor<'a>,
    mut visit: impl FnMut(Lookup<Cursor<'a>>),
) {
    let mut visit_open = |found: Lookup<Cursor<'a>>| match found {
        Lookup::Found(other) if walk.word(&other).is_sealed() => {}
        Lookup::Nothing => {}
        _ => visit(found),
    };
    each_move(walk, severed, at, |found, _| visit_open(found));
    each_arrival(walk, severed, at, visit_open);
}
