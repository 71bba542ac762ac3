//! Finds which of many targets is the cheapest to reach, by one A* over portals.
//!
//! A label keeps the last corner that its path bends round, and its *window*: the portal by which
//! the path enters the polygon from there. So its cost is nearly that of the taut path, however
//! large the polygons are.

use std::ops::ControlFlow;

use super::exits::each_exit;
use super::scene::{Anchor, Scene};
use crate::base::best_first::{Expansion, SparseSearch, priority_of};
use crate::base::space::Place;
use crate::navigation::polygons::{NONE, PolygonId, nearest_on_segment, squared_distance};

/// With up to this many targets the heuristic looks at each, and with more at a box round all.
const FEW_TARGETS: usize = 8;

/// A node on which a path may end.
#[derive(Clone, Copy, Debug)]
pub(super) struct Target {
    pub id: PolygonId,
    /// In cells.
    pub at: [f64; 2],
    pub place: Place,
}

/// How a path enters a polygon. Points are in cells.
#[derive(Clone, Copy, Debug)]
struct Approach {
    corner: [f64; 2],
    /// The cost up to the corner.
    cost: f64,
    multiplier: f64,
    window: [[f64; 2]; 2],
}

impl Approach {
    fn at(corner: [f64; 2], cost: f64, multiplier: f64) -> Self {
        Self { corner, cost, multiplier, window: [corner; 2] }
    }

    fn straight_cost(&self, to: [f64; 2]) -> f64 {
        self.cost + self.multiplier * squared_distance(self.corner, to).sqrt()
    }

    /// The same path on its way to a point of the polygon. If the point can't be seen through the
    /// window, the path has bent round one of the window's ends.
    fn toward(self, point: [f64; 2]) -> Self {
        let [x, z] = self.corner;
        let side = |end: [f64; 2]| (point[0] - x) * (end[1] - z) - (point[1] - z) * (end[0] - x);
        if side(self.window[0]) * side(self.window[1]) <= 0.0 {
            return self;
        }
        let [one, other] =
            self.window.map(|end| Self::at(end, self.straight_cost(end), self.multiplier));
        if one.straight_cost(point) <= other.straight_cost(point) { one } else { other }
    }
}

#[derive(Debug, Default)]
pub(super) struct NearestSearch {
    /// A vertex is a polygon and the portal or landing by which it is entered.
    search: SparseSearch<(PolygonId, u32), f64, Approach>,
}

impl NearestSearch {
    /// `targets` are sorted by polygon. The labels that it expands are added to `work`.
    pub(super) fn run(
        &mut self,
        scene: &Scene<'_>,
        start: &Anchor,
        targets: &[Target],
        work: &mut u64,
    ) -> Option<Place> {
        let multiplier_of =
            |id: PolygonId| f64::from(scene.tiles.get(id.tile).polygon(id.polygon).multiplier);
        let heuristic = heuristic(scene, targets);
        let from = scene.in_cells(scene.tiles.get(start.id.tile).origin, start.at);
        self.search.clear();
        let first = Approach::at(from, 0.0, multiplier_of(start.id));
        self.search.relax((start.id, NONE), 0.0, first, || 0);
        let mut best = None::<(f64, Place)>;
        self.search.run(|search, Expansion { vertex: vertex @ (id, _), priority, .. }| {
            let is_worthwhile = best.is_none_or(|(cost, _)| priority < priority_of(cost as f32));
            let Some(approach) = search.label(vertex).filter(|_| is_worthwhile).map(|it| it.via)
            else {
                return ControlFlow::Break(());
            };
            *work += 1;
            let own = &targets[targets.partition_point(|target| target.id < id)..];
            for target in own.iter().take_while(|target| target.id == id) {
                let cost = approach.toward(target.at).straight_cost(target.at);
                best = best.filter(|&(least, _)| least <= cost).or(Some((cost, target.place)));
            }
            each_exit(scene, id, |exit| {
                let next = (exit.to, exit.entry);
                if exit.refusal.is_some() || search.label(next).is_some_and(|it| !it.is_open) {
                    return;
                }
                let bent = approach.toward(nearest_on_segment(exit.window, approach.corner));
                let crossing = nearest_on_segment(exit.window, bent.corner);
                let (cost, multiplier) =
                    (bent.straight_cost(crossing) + exit.cost, multiplier_of(exit.to));
                let (onward, window) = match exit.landing {
                    Some(foot) => (Approach::at(foot, cost, multiplier), [foot; 2]),
                    None if multiplier != bent.multiplier || exit.cost > 0.0 => {
                        (Approach::at(crossing, cost, multiplier), exit.window)
                    }
                    None => (Approach { window: exit.window, ..bent }, exit.window),
                };
                search.relax(next, cost, onward, || priority_of((cost + heuristic(window)) as f32));
            });
            ControlFlow::Continue(())
        });
        best.map(|(_, place)| place)
    }
}

/// Gives a lower bound on the cost from a window to any target.
fn heuristic(scene: &Scene<'_>, targets: &[Target]) -> impl Fn([[f64; 2]; 2]) -> f64 + use<> {
    let union = |[min, max]: [[f64; 2]; 2], [other_min, other_max]: [[f64; 2]; 2]| {
        [[0, 1].map(|i| min[i].min(other_min[i])), [0, 1].map(|i| max[i].max(other_max[i]))]
    };
    let points = targets.iter().map(|target| [target.at; 2]);
    let boxes: Vec<_> = match targets.len() {
        ..=FEW_TARGETS => points.collect(),
        _ => points.reduce(union).into_iter().collect(),
    };
    // A link may cost less than the line that it spans.
    let scale = if scene.view.shortcuts.is_empty() { scene.least_multiplier.into() } else { 0.0 };
    move |[one, other]| {
        let [low, high] = union([one; 2], [other; 2]);
        let squared_gap = |[min, max]: &[[f64; 2]; 2]| {
            (0..2).map(|i| (min[i] - high[i]).max(low[i] - max[i]).max(0.0).powi(2)).sum::<f64>()
        };
        scale * boxes.iter().map(squared_gap).fold(f64::INFINITY, f64::min).sqrt()
    }
}
