//! Tells which steps are jumps on to ledges, and which are drops off them.
//!
//! Hills of blocks have a ledge every few cells, which is too many for links. So in a world of
//! blocks a ledge that the body can jump on to is baked as a step. Searches take it like any other,
//! and it is marked afterwards.

use super::route::{Route, Usage, Used};
use super::walk::{Cursor, Walk};
use crate::base::space::Place;

impl<'a> Walk<'a> {
    /// Whether any of the body's steps may be a jump.
    #[inline]
    pub(super) fn jumps_by_steps(&self) -> bool {
        let fit = &self.view.layout.fits[self.rules.body];
        fit.climb > fit.step_up
    }

    /// Whether the step between two nodes is a jump on to a ledge.
    #[inline]
    pub(crate) fn is_ledge_jump(&self, from: &Cursor<'a>, to: &Cursor<'a>) -> bool {
        self.jumps_by_steps() && self.ledge(from, to) == Some(Used::Jump)
    }

    /// As `is_ledge_jump`, for two places.
    pub(crate) fn has_ledge_jump(&self, ends: [Place; 2]) -> bool {
        self.jumps_by_steps()
            && matches!(ends.map(|end| self.locate(end).found()),
                [Some(from), Some(to)] if self.is_ledge_jump(&from, &to))
    }

    /// [`Used::Jump`] or [`Used::Drop`], if a step joins two nodes over a ledge. A long step does
    /// so only if both ways round it do.
    pub(super) fn ledge(&self, from: &Cursor<'a>, to: &Cursor<'a>) -> Option<Used> {
        let way = self.lattice().direction(from.column(), to.column())?;
        if from.slot.exits() & way.bit() == 0 || self.follow(from, way).place() != to.place() {
            return None;
        }
        if !way.is_long() {
            return self.short_ledge(from, to);
        }
        let ways_round = self.lattice().flanks(way).map(|flank| {
            let middle = (from.slot.exits() & flank.bit() != 0).then(|| self.follow(from, flank));
            middle.map_or([None; 2], |it| [self.short_ledge(from, &it), self.short_ledge(&it, to)])
        });
        let is_on_both = |used: &Used| ways_round.iter().all(|round| round.contains(&Some(*used)));
        [Used::Jump, Used::Drop].into_iter().find(is_on_both)
    }

    /// As `ledge`, for two nodes whose cells share a side.
    pub(super) fn short_ledge(&self, from: &Cursor<'_>, to: &Cursor<'_>) -> Option<Used> {
        let rise = to.slot.floor - from.slot.floor;
        let (used, high, low) =
            if rise > 0 { (Used::Jump, to, from) } else { (Used::Drop, from, to) };
        let is_ledge = rise.abs() > self.view.layout.fits[self.rules.body].step_up;
        (is_ledge && !self.is_down_stair(high, low)).then_some(used)
    }

    /// Whether `high` is on a stair whose tread leads down to `low`.
    pub(super) fn is_down_stair(&self, high: &Cursor<'_>, low: &Cursor<'_>) -> bool {
        let ways = high.cluster.stack.ways_down_stair(high.slot);
        let way = || self.lattice().direction(high.column(), low.column());
        ways != 0 && way().is_some_and(|way| ways & way.bit() != 0)
    }
}

/// Fills in a route's `usages_with_ledges`.
pub(super) fn mark_route(walk: &Walk<'_>, route: &mut Route) {
    let mut others = route.usages.iter().copied().peekable();
    for (step, &ends) in (1..).zip(route.places.array_windows()) {
        let is_link = others.peek().is_some_and(|it| it.step == step) && route.link_at(step);
        if !is_link && walk.has_ledge_jump(ends) {
            route.usages_with_ledges.push(Usage { step, used: Used::Jump });
        }
        route
            .usages_with_ledges
            .extend(std::iter::from_fn(|| others.next_if(|it| it.step == step)));
    }
}
