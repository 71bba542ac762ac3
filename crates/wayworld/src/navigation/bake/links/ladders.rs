//! Finds the climbs up ladders, vines and scaffolding.
//!
//! The body climbs in a *shaft*: the ladder's own column, or one in front of it. The *landings* are
//! the nearest nodes around the shaft from which it can move level into it. Each landing is linked to
//! those of the next floor down, so a ladder through several storeys has a link for each.

use std::cmp::Reverse;

use super::site::{Candidate, End, Footing, Rank, Site, TOUCH};
use crate::base::space::{Column, Direction};
use crate::navigation::bake::solids::{Solid, Solids};
use crate::navigation::bake::{Fit, Layout, Width};

/// How far a ladder on a mesh may lean, as a share of the body's height, and at most in cells.
const LEAN_PER_HEIGHT: f64 = 0.4;
const MAX_LEAN_CELLS: f64 = 8.0;

fn lean_cells(layout: &Layout, fit: &Fit) -> usize {
    let height = f64::from(fit.height) * layout.grid.height_step / layout.grid.cell;
    let cells = (LEAN_PER_HEIGHT * height).ceil().min(MAX_LEAN_CELLS);
    if layout.terrain.is_mesh() { cells as usize } else { 0 }
}

/// The most steps from a ladder to its shaft.
fn arm_steps(fit: &Fit) -> usize {
    if fit.width == Width::Wide { fit.radius.ceil() as usize + 2 } else { 1 }
}

/// The greatest distance from a shaft to a landing, in cells.
fn landing_cells(layout: &Layout, fit: &Fit) -> f64 {
    let radii = if fit.width == Width::Wide { 2.0 * fit.radius + 3.0 } else { 1.0 };
    radii + lean_cells(layout, fit) as f64
}

/// The greatest distance, in cells, from one end of a link to the other end or to the ladder.
pub(super) fn reach_cells(layout: &Layout, fit: &Fit) -> f64 {
    let landing = landing_cells(layout, fit);
    landing + landing.max((arm_steps(fit) + lean_cells(layout, fit)) as f64)
}

pub(super) fn find(site: &Site<'_>, climbable: &Solids, found: &mut Vec<Candidate>) {
    let (open, mut finder) = (site.open, Finder { site, climbable, found });
    let has_ladder = |&column: &Column| !climbable.column(site.base(column)).is_empty();
    for ladder in open.window.volume().columns().filter(has_ladder) {
        for (index, way) in open.short_directions().enumerate() {
            for heights in finder.runs(ladder, open.lattice.opposite(way)) {
                // A body that fits in one cell climbs in the ladder's own column if that is open.
                let is_inside = finder.is_open_inside(ladder, heights);
                let steps = match is_inside {
                    true => 0..usize::from(index == 0),
                    false => 1..arm_steps(&site.fit) + 1,
                };
                let shafts = finder.line(ladder, way).take(steps.end).skip(steps.start);
                let front = finder.line(ladder, way).nth(steps.start).unwrap_or(ladder);
                shafts.for_each(|shaft| finder.climb([ladder, front, shaft], heights));
            }
        }
    }
}

struct Finder<'a> {
    site: &'a Site<'a>,
    climbable: &'a Solids,
    found: &'a mut Vec<Candidate>,
}

impl Finder<'_> {
    /// The columns in one direction, from `first` on.
    fn line(&self, first: Column, way: Direction) -> impl Iterator<Item = Column> + use<> {
        let lattice = self.site.open.lattice;
        std::iter::successors(Some(first), move |&column| Some(lattice.neighbor(column, way)))
    }

    /// The `[bottom, top]` of each climbable stretch in a column, including the parts of a leaning
    /// ladder in the columns `behind` it. Gaps between rungs are ignored.
    fn runs(&self, ladder: Column, behind: Direction) -> Vec<[i32; 2]> {
        let (site, fit) = (self.site, &self.site.fit);
        let columns = self.line(ladder, behind).take(1 + lean_cells(site.layout, fit));
        let pieces = columns.map(|column| self.climbable.column(site.base(column)));
        let pieces = pieces.take_while(|own| !own.is_empty()).flatten();
        let mut runs = Vec::from_iter(pieces.map(|piece| [piece.bottom, piece.top]));
        runs.sort_unstable();
        runs.dedup_by(|[bottom, top], [_, reached]| {
            let goes_on = *bottom <= *reached + fit.height / 4;
            *reached = if goes_on { (*reached).max(*top) } else { *reached };
            goes_on
        });
        runs
    }

    /// Whether a body that fits a cell can climb inside a column between two heights. It passes through
    /// a climbable solid on top of a stretch that is mostly open, such as the deck of scaffolding.
    fn is_open_inside(&self, column: Column, heights: [i32; 2]) -> bool {
        let (site, base) = (self.site, self.site.base(column));
        let is_deck = |solid: &Solid| {
            let mut pieces = self.climbable.column(base).iter();
            pieces.any(|it| {
                it.top == solid.top && solid.bottom - it.bottom > solid.top - solid.bottom
            })
        };
        !site.is_wide() && site.solids_in(base, heights).all(is_deck)
    }

    /// Links the landings around a shaft. `front` is the first column from the ladder towards it.
    fn climb(&mut self, [ladder, front, shaft]: [Column; 3], heights: [i32; 2]) {
        let (site, climb) = (self.site, self.site.fit.climb);
        let (landings, center) = (self.landings(shaft, heights), site.center(shaft));
        for (index, &upper) in landings.iter().enumerate() {
            let top = site.floor(upper.span);
            let mut lowest = top - site.layout.region_height();
            for &lower in landings[index..].iter().filter(|it| top - site.floor(it.span) > climb) {
                let bottom = site.floor(lower.span);
                if bottom < lowest {
                    break;
                }
                // No wall may stand between the body and the ladder.
                let is_in_reach = |column| site.is_free(column, [bottom + climb, top]);
                let heights = site.heights(bottom, top);
                if shaft == ladder && self.is_open_inside(ladder, heights)
                    || site.is_shaft_free(center, heights)
                        && site.is_strip_clear([site.center(front), center], TOUCH, is_in_reach)
                {
                    lowest = lowest.max(bottom - climb);
                    let cells = |end: End| site.open.lattice.distance(end.column, ladder);
                    let length = (cells(upper) + cells(lower)).round() as u32;
                    let (ends, rank) = ([upper, lower], Rank { length, ..Rank::default() });
                    self.found.push(Candidate {
                        ends,
                        leaves: [true; 2],
                        shaft: Some(shaft),
                        rank,
                    });
                }
            }
        }
    }

    /// The landings around a shaft, from the top down. They range from three quarters of the body's
    /// height below the ladder to the body's climb above it.
    fn landings(&self, shaft: Column, [bottom, top]: [i32; 2]) -> Vec<End> {
        let (site, fit, lattice) = (self.site, &self.site.fit, self.site.open.lattice);
        let floors = bottom - fit.height * 3 / 4..=top + fit.climb;
        let mut landings = Vec::<End>::new();
        for way in lattice.directions().filter(|way| !(fit.is_four_way && way.is_long())) {
            let steps = (landing_cells(site.layout, fit) / lattice.step_length(way)) as usize;
            let first = landings.len();
            for column in self.line(shaft, way).take(1 + steps) {
                for end in site.open.column(column).map(|span| End { column, span }) {
                    let floor = site.floor(end.span);
                    let is_level =
                        |other: &End| (site.floor(other.span) - floor).abs() <= fit.climb;
                    if floors.contains(&floor)
                        && site.is_node(end.span)
                        && site.footing(end.span) != Footing::Afloat
                        && !landings[first..].iter().any(is_level)
                        && self.can_step_off(shaft, end)
                    {
                        landings.push(end);
                    }
                }
            }
        }
        landings.sort_unstable_by_key(|end| (Reverse(site.floor(end.span)), end.span));
        landings.dedup();
        landings
    }

    /// Whether the body can move level between the shaft and a landing. On a mesh it may squeeze
    /// between ladder rails that rise above the landing.
    fn can_step_off(&self, shaft: Column, landing: End) -> bool {
        let (site, floor) = (self.site, self.site.floor(landing.span));
        let heights @ [_, head] = site.heights(floor, floor);
        let ends = [site.center(shaft), site.stance(landing)];
        !site.solids.panels.stop(ends, heights)
            && site.is_strip_clear(ends, site.radius(), |column| {
                let is_rail = |top: i32| {
                    site.layout.terrain.is_mesh()
                        && top <= head
                        && self.climbable.column(column).iter().any(|piece| piece.top >= top)
                };
                site.solids_in(column, heights).all(|solid| is_rail(solid.top))
            })
    }
}
