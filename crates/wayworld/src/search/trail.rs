//! A route while it is being put together.

use super::walk::{Cursor, Walk};
use super::{Outcome, Route, Usage, Used};
use crate::graph::Passage;
use crate::space::{Direction, Place};
use crate::tables::{Cost, Node};

/// A node of a trail, and the move that reached it.
#[derive(Clone, Copy, Debug)]
pub(super) struct Stride {
    pub cost: Cost,
    pub place: Place,
    pub node: Node,
    /// `None` for the start, and for a link.
    pub direction: Option<Direction>,
}

impl Stride {
    #[inline]
    pub(super) fn new(at: &Cursor<'_>, direction: Option<Direction>, cost: Cost) -> Self {
        Self { cost, place: at.place(), node: at.node, direction }
    }
}

pub(super) type Trail = Vec<Stride>;

pub(super) fn total(trail: &[Stride]) -> Cost {
    trail.iter().fold(0, |sum, stride| sum.saturating_add(stride.cost))
}

impl<'a> Walk<'a> {
    /// Takes a step, if the walker may, and adds it to a trail.
    #[inline(always)]
    pub(super) fn extend(
        &self,
        trail: &mut Trail,
        at: &mut Cursor<'a>,
        direction: Direction,
    ) -> Option<Cost> {
        let (to, cost) = self.step(at, direction).found()?;
        trail.push(Stride::new(&to, Some(direction), cost));
        *at = to;
        Some(cost)
    }

    /// Takes the cheapest link to a place, if the walker may, and adds it to a trail.
    pub(super) fn extend_by_link(
        &self,
        trail: &mut Trail,
        at: &mut Cursor<'a>,
        to: Place,
    ) -> Option<Cost> {
        let (_, to, cost) = self.best_link(at.place(), to)?;
        trail.push(Stride::new(&to, None, cost));
        *at = to;
        Some(cost)
    }

    pub(super) fn write_route(&self, trail: &[Stride], route: &mut Route) {
        route.outcome = Outcome::Found;
        route.cost = self.rules.cells(total(trail));
        route.places.extend(trail.iter().map(|stride| stride.place));
        if self.view.fixtures.is_empty() {
            return;
        }
        for (step, (from, to)) in (1..).zip(trail.iter().zip(&trail[1..])) {
            if to.direction.is_none() {
                let between =
                    self.links(from.place).filter(|end| end.there == to.place && end.leaves());
                let link = between.min_by(|a, b| a.link.cost().total_cmp(&b.link.cost()));
                route.usages.extend(link.map(|end| Usage { step, used: Used::Link(end.id) }));
            }
            if self.word(&self.at(to.node)).is_near_door() {
                route.usages.extend(self.view.fixtures.doors_entered(from.place, to.place).map(
                    |door| {
                        let forced = matches!(
                            door.passage(self.walker.keys, self.walker.forces_doors),
                            Passage::Forced(_)
                        );
                        Usage {
                            step,
                            used: if forced {
                                Used::ForcedDoor(door.id)
                            } else {
                                Used::Door(door.id)
                            },
                        }
                    },
                ));
            }
        }
    }
}
