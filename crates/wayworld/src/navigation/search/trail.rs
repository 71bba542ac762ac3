//! A route while it is being put together.

use super::walk::{Cursor, Walk};
use super::{Outcome, Route, Usage, Used};
use crate::base::space::{Direction, Place};
use crate::navigation::graph::Passage;
use crate::navigation::tables::{Cluster, Cost, Node};

/// A node of a trail, and the move that reached it.
#[derive(Clone, Copy, Debug)]
pub(super) struct Stride {
    pub cost: Cost,
    pub node: Node,
    /// `None` for the start, and for a link.
    pub direction: Option<Direction>,
}

impl Stride {
    #[inline]
    pub(super) fn new(at: &Cursor<'_>, direction: Option<Direction>, cost: Cost) -> Self {
        Self { cost, node: at.node, direction }
    }

    /// The first of a trail.
    pub(super) fn start(node: Node) -> Self {
        Self { cost: 0, node, direction: None }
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

    /// Whether each move of a trail can still be made, at the cost that it has.
    pub(super) fn holds(&self, trail: &[Stride]) -> bool {
        trail.iter().zip(&trail[1..]).all(|(from, to)| {
            let at = self.at(from.node);
            let cost = match to.direction {
                Some(direction) => self.step(&at, direction).found().map(|step| step.1),
                None => self.best_link(at.place(), self.place(to.node)).map(|link| link.2),
            };
            cost == Some(to.cost)
        })
    }

    /// Each stride with its cluster.
    #[inline]
    pub(super) fn with_clusters<'t>(
        &self,
        trail: &'t [Stride],
    ) -> impl Iterator<Item = (&'t Stride, &'a Cluster)> {
        let mut last = None::<(Node, &'a Cluster)>;
        trail.iter().map(move |stride| match last {
            Some((node, cluster)) if node.shares_stack(stride.node) => (stride, cluster),
            _ => (stride, last.insert((stride.node, self.cluster(stride.node))).1),
        })
    }

    pub(super) fn write_route(&self, trail: &[Stride], route: &mut Route) {
        route.outcome = Outcome::Found;
        let place =
            |(stride, cluster): (&Stride, &Cluster)| cluster.place_at(stride.node.spot.slot);
        route.places.extend(self.with_clusters(trail).map(place));
        let mut spent: Cost = 0;
        route.spent.extend(trail.iter().map(|stride| {
            spent = spent.saturating_add(stride.cost);
            spent
        }));
        route.cost = self.rules.cells(spent);
        if self.view.fixtures.is_empty() {
            return;
        }
        for (step, (stride, cluster)) in self.with_clusters(trail).enumerate().skip(1) {
            let (from, to) = (route.places[step - 1], route.places[step]);
            if stride.direction.is_none() {
                let between = self.links(from).filter(|end| end.there == to && end.leaves());
                let link = between.min_by(|a, b| a.link.cost().total_cmp(&b.link.cost()));
                route.usages.extend(link.map(|end| Usage { step, used: Used::Link(end.id) }));
            }
            if cluster.stack.word(stride.node.spot.slot).is_near_door() {
                route.usages.extend(self.view.fixtures.doors_entered(from, to).map(|door| {
                    let forced = matches!(
                        door.passage(self.walker.keys, self.walker.forces_doors),
                        Passage::Forced(_)
                    );
                    Usage {
                        step,
                        used: if forced { Used::ForcedDoor(door.id) } else { Used::Door(door.id) },
                    }
                }));
            }
        }
    }
}
