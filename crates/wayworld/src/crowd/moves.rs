//! One legal move between two nodes, whoever may be standing there.

use crate::base::space::{Direction, Place};
use crate::navigation::graph::LinkEnd;
use crate::navigation::search::{Cursor, Walk};
use crate::navigation::tables::Lookup;

#[derive(Clone, Copy)]
pub(crate) struct Move<'w> {
    pub to: Cursor<'w>,
    pub by: By<'w>,
}

#[derive(Clone, Copy)]
pub(crate) enum By<'w> {
    Step(Direction),
    Link(&'w LinkEnd),
}

impl<'w> Move<'w> {
    /// The step from `at` to `to`, or else the cheapest link.
    #[inline]
    pub(crate) fn between(walk: &Walk<'w>, at: &Cursor<'w>, to: Place) -> Lookup<Self> {
        let stepped = match walk.lattice().direction(at.column(), to.column()) {
            Some(direction) => Self::step(walk, at, direction)
                .and_then(|step| (step.place() == to).then_some(step)),
            None => Lookup::Nothing,
        };
        if stepped.found().is_some() || !walk.word(at).has_link() {
            return stepped;
        }
        match walk.best_link(at.place(), to) {
            Some((end, to, _)) => Lookup::Found(Self { to, by: By::Link(end) }),
            None => walk.locate(to).and_then(|_| None),
        }
    }

    #[inline]
    pub(crate) fn step(walk: &Walk<'w>, at: &Cursor<'w>, direction: Direction) -> Lookup<Self> {
        walk.step(at, direction).and_then(|(to, _)| Some(Self { to, by: By::Step(direction) }))
    }

    /// Where it ends.
    #[inline]
    pub(crate) fn place(&self) -> Place {
        self.to.place()
    }

    /// `None` for a link.
    #[inline]
    pub(crate) fn direction(&self) -> Option<Direction> {
        if let By::Step(direction) = self.by { Some(direction) } else { None }
    }
}
