//! Lays out a formation's slots, fits them to the land, and gives each member one.

use serde::{Deserialize, Serialize};

use crate::Result;
use crate::base::space::hash::FastMap;
use crate::crowd::discs::Vector;
use crate::crowd::nearby::{Nearby, Query};
use crate::navigation::search::{Cursor, Ray, Walk, fit_point, resolve};

/// A slot that has to be moved stays at least this fraction of the spacing from any other.
const MIN_SPACING: f64 = 0.85;
/// The nodes that the search for one such slot may visit, and the work of all those searches.
const SEARCH_NODES: usize = 1 << 14;
const MAX_WORK: u64 = 1 << 23;
/// When slots are swapped, each member is compared with this many of those after it.
const SWAP_WINDOW: usize = 256;
/// The most passes of swaps over the members.
const SWAP_ROUNDS: usize = 8;

/// The shape in which a group stands.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Formation {
    /// A round cluster about the point.
    #[default]
    Cluster,
    /// Side by side, with the point in the middle.
    Line,
    /// About as many ranks as files, with the point in the middle.
    Box,
    /// A solid triangle, with its tip on the point.
    Wedge,
}

/// The offset of each slot from the group's goal.
pub(super) fn lay_out(
    formation: Formation,
    count: usize,
    spacing: f32,
    facing: Vector,
) -> Vec<Vector> {
    let in_ranks = |first: f32, files_in: &dyn Fn(usize) -> usize| {
        let mut slots = Vec::new();
        for rank in 0.. {
            let files = files_in(rank).min(count - slots.len());
            if files == 0 {
                break;
            }
            let aside = |file: usize| file as f32 - (files - 1) as f32 / 2.0;
            slots.extend((0..files).map(|file| (first - rank as f32, aside(file))));
        }
        slots
    };
    let side = count.isqrt() + usize::from(count.isqrt().pow(2) < count);
    let slots = match formation {
        Formation::Line => in_ranks(0.0, &|_| count),
        Formation::Box => in_ranks((count.div_ceil(side) - 1) as f32 / 2.0, &|_| side),
        Formation::Wedge => in_ranks(0.0, &|rank| rank + 1),
        Formation::Cluster => {
            let span = || -(side as i32)..=side as i32;
            let on_hexagons = |row: i32| {
                span().map(move |at| (row as f32 * 0.866_025_4, at as f32 + (row & 1) as f32 / 2.0))
            };
            let mut all = Vec::from_iter(span().flat_map(on_hexagons));
            all.sort_by_key(|&(ahead, aside)| (ahead * ahead + aside * aside).to_bits());
            all.truncate(count);
            all
        }
    };
    slots.into_iter().map(|(ahead, aside)| facing.turned(ahead, aside) * spacing).collect()
}

/// A spatial hash of the slots placed so far, with buckets as wide as the spacing.
struct Taken {
    spacing: f64,
    points: FastMap<[i64; 2], Vec<[f64; 3]>>,
}

impl Taken {
    fn square(&self, [x, _, z]: [f64; 3]) -> [i64; 2] {
        [x, z].map(|it| (it / self.spacing).floor() as i64)
    }

    fn add(&mut self, point: [f64; 3]) {
        self.points.entry(self.square(point)).or_default().push(point);
    }

    fn is_free(&self, point: [f64; 3]) -> bool {
        let [x, z] = self.square(point);
        let squares = (-1..=1).flat_map(|row| (-1..=1).map(move |column| [x + column, z + row]));
        let mut near = squares.filter_map(|square| self.points.get(&square)).flatten();
        near.all(|&other| {
            f64::from(Vector::between(point, other).length()) >= MIN_SPACING * self.spacing
        })
    }
}

/// The slots as points on the ground. One that can't be walked to straight from `goal` goes to the
/// nearest free spot on this side of whatever is in the way.
pub(super) fn fit(
    walk: &Walk<'_>,
    goal: [f64; 3],
    offsets: &[Vector],
    spacing: f64,
) -> Result<Vec<[f64; 3]>> {
    let mut points = Vec::from_iter(offsets.iter().map(|offset| offset.added_to(goal)));
    let Some(center) = resolve(walk, goal.into())?.found() else { return Ok(points) };
    let (grid, goal) = (walk.rules.grid, fit_point(walk, center, goal));
    // Stepping agents rest on nodes, so slots that are about a cell apart must be on different
    // ones.
    let on_node =
        |place, point| if spacing < 1.5 * grid.cell { grid.position(place) } else { point };
    let (mut taken, mut blocked) = (Taken { spacing, points: FastMap::default() }, Vec::new());
    for (slot, offset) in offsets.iter().enumerate() {
        match walk.view.cast_ray(walk.walker, goal, offset.added_to(goal))? {
            Ray::Clear { place, point } if taken.is_free(on_node(place, point)) => {
                points[slot] = on_node(place, point);
                taken.add(points[slot]);
            }
            Ray::Clear { place, .. } | Ray::Stopped { place, .. } => blocked.push((slot, place)),
            Ray::NotLoaded(_) => {}
        }
    }
    let mut nearby = Nearby::default();
    for (slot, start) in blocked {
        let stance = |place| fit_point(walk, place, grid.position(place));
        let is_end =
            |at: &Cursor<'_>, _| !at.slot.is_passing() && taken.is_free(stance(at.place()));
        let max_nodes = if nearby.work < MAX_WORK { SEARCH_NODES } else { 0 };
        let found =
            nearby.search(walk, Query { start, toward: None, max_nodes }, |_| Some(0), is_end);
        points[slot] = stance(found.unwrap_or(start));
        taken.add(points[slot]);
    }
    Ok(points)
}

/// Assigns a slot to each member so that their paths don't cross. Both lists are relative to the
/// route, with `x` ahead. Sorting by ranks and files gives a first assignment, and pairs then swap
/// while that lowers the sum of the squared distances.
pub(super) fn assign(members: &[Vector], slots: &[Vector]) -> Vec<usize> {
    let spread =
        |along: fn(&Vector) -> f32| slots.iter().map(|it| along(it).abs()).fold(1e-6, f32::max);
    let files = (slots.len() as f32 * spread(|it| it.z) / spread(|it| it.x)).sqrt().round().max(1.0)
        as usize;
    let in_order = |points: &[Vector]| {
        let mut order = Vec::from_iter(0..points.len());
        order.sort_by(|&a, &b| points[a].x.total_cmp(&points[b].x));
        order
            .chunks_mut(files)
            .for_each(|rank| rank.sort_by(|&a, &b| points[a].z.total_cmp(&points[b].z)));
        order
    };
    let (order, mut chosen) = (in_order(members), in_order(slots));
    for _ in 0..SWAP_ROUNDS {
        let mut has_swapped = false;
        for one in 0..order.len() {
            for other in (one + 1..order.len()).take(SWAP_WINDOW) {
                let apart = members[order[one]] - members[order[other]];
                if apart.dot(slots[chosen[one]] - slots[chosen[other]]) < 0.0 {
                    chosen.swap(one, other);
                    has_swapped = true;
                }
            }
        }
        if !has_swapped {
            break;
        }
    }
    let mut by_member = vec![0; members.len()];
    order.into_iter().zip(chosen).for_each(|(member, slot)| by_member[member] = slot);
    by_member
}
