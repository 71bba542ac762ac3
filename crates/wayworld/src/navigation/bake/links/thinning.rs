//! Prunes redundant links, since each link makes searches slower.
//!
//! One direction of a link is dropped if a better-ranked link goes the same way between nodes a few
//! steps from its ends, or if walking round takes only a few extra steps. Ranks are strictly
//! ordered, so some link or walk always remains: whatever the candidates connect stays connected.
//!
//! Those steps keep to the layers of the link's ends, so this holds for every profile.

use super::site::{Candidate, End, Site};
use crate::base::space::hash::{FastMap, mix, mix_at};
use crate::navigation::bake::Fit;

/// Most candidates have a better one right beside them, so this small radius is tried first.
const FIRST_RADIUS: u32 = 2;

/// The distance in steps within which one link can replace another. Along a ledge, the links that
/// remain are about twice this far apart.
pub(super) fn radius(fit: &Fit) -> u32 {
    ((6.0 * fit.radius) as u32).clamp(4, 24)
}

pub(super) fn thin(site: &Site<'_>, mut candidates: Vec<Candidate>) -> Vec<Candidate> {
    if candidates.is_empty() {
        return candidates;
    }
    // The order of open spans is the same in every window, and the hash breaks long runs of ties.
    for link in candidates.iter_mut().filter(|link| link.ends[0].span > link.ends[1].span) {
        link.ends.reverse();
        link.leaves.reverse();
    }
    let identity =
        |link: &Candidate| (link.ends.map(|end| end.span), link.leaves, link.shaft.is_some());
    candidates.sort_unstable_by_key(|link| {
        (identity(link), link.rank, link.shaft.map(|it| [it.z, it.x]))
    });
    candidates.dedup_by_key(|link| identity(link));
    candidates.sort_by_cached_key(|link| {
        let places = link.ends.map(|end| site.place(end));
        (link.rank, places.iter().fold(0, |hash, at| mix(mix_at(hash, at.x, at.z) ^ at.y as u64)))
    });
    let mut by_span = FastMap::<usize, Vec<_>>::default();
    for (index, link) in candidates.iter().enumerate() {
        (0..2).for_each(|end| by_span.entry(link.ends[end].span).or_default().push((index, end)));
    }
    let mut flood =
        Flood { site, marks: vec![0; site.open.spans.len()], mark: 0, reached: Vec::new() };
    let (mut kept, mut rivals) = (Vec::new(), Vec::new());
    for (index, &(mut link)) in candidates.iter().enumerate() {
        for steps in [FIRST_RADIUS, radius(&site.fit)] {
            if link.leaves == [false; 2] {
                break;
            }
            flood.surround(link.ends[0], steps);
            let ends = flood.reached.iter().filter_map(|(at, _)| by_span.get(&at.span)).flatten();
            rivals.clear();
            rivals.extend(ends.filter(|&&(other, _)| other < index).copied());
            if !rivals.is_empty() {
                flood.surround(link.ends[1], steps);
            }
            for (rival, near) in rivals.iter().map(|&(other, near)| (&candidates[other], near)) {
                if flood.has_reached(rival.ends[1 - near].span) {
                    link.leaves[0] &= !rival.leaves[near];
                    link.leaves[1] &= !rival.leaves[1 - near];
                }
            }
        }
        for from in 0..2 {
            link.leaves[from] =
                link.leaves[from] && !flood.walks_round(link.ends[from], link.ends[1 - from]);
        }
        kept.extend((link.leaves != [false; 2]).then_some(link));
    }
    kept
}

/// A breadth-first search over short steps.
struct Flood<'a> {
    site: &'a Site<'a>,
    /// For each open span, the `mark` of the last search that reached it.
    marks: Vec<u32>,
    mark: u32,
    /// The nodes that the last search reached, each with its distance in steps.
    reached: Vec<(End, u32)>,
}

impl Flood<'_> {
    fn has_reached(&self, span: usize) -> bool {
        self.marks[span] == self.mark
    }

    /// Floods up to `most` steps from `start`, by two-way steps on the same layers as `start`.
    fn surround(&mut self, start: End, most: u32) {
        let (site, layers) = (self.site, self.site.layers(start.span));
        self.run(start, |to, steps, leads_back| {
            steps <= most && leads_back && site.layers(to.span) == layers
        });
    }

    /// Whether a walk leads from one node to another in few more steps than the straight line.
    fn walks_round(&mut self, from: End, goal: End) -> bool {
        let (site, lattice) = (self.site, self.site.open.lattice);
        let least_steps = |from: End| {
            let [short, long] = lattice.step_counts(lattice.between(from.column, goal.column));
            (short + 2 * long) as u32
        };
        let most = least_steps(from) + 2 * radius(&site.fit);
        let layers = [from, goal].map(|end| site.layers(end.span));
        self.run(from, |to, steps, _| {
            steps + least_steps(to) <= most && layers.contains(&site.layers(to.span))
        });
        self.has_reached(goal.span)
    }

    /// Floods from `start`. `enters` decides whether to take a step, given its end, the number of
    /// steps to there, and whether the step is two-way.
    #[inline]
    fn run(&mut self, start: End, enters: impl Fn(End, u32, bool) -> bool) {
        let (open, mut next) = (self.site.open, 0);
        self.mark += 1;
        self.marks[start.span] = self.mark;
        self.reached.clear();
        self.reached.push((start, 0));
        while let Some(&(from, steps)) = self.reached.get(next) {
            for way in open.short_directions() {
                let Some(span) = open.short_step(from.span, way) else { continue };
                if self.has_reached(span) {
                    continue;
                }
                let to = End { column: open.lattice.neighbor(from.column, way), span };
                let back = open.short_step(span, open.lattice.opposite(way));
                if enters(to, steps + 1, back == Some(from.span)) {
                    self.marks[span] = self.mark;
                    self.reached.push((to, steps + 1));
                }
            }
            next += 1;
        }
    }
}
