//! Finds the jumps across gaps, up on to ledges and out of water.
//!
//! Each jump is searched for from its higher end. From a node at the edge of a floor, a line is
//! followed in one of the lattice's directions: to the *lip*, over the gap, and on each floor
//! beyond to the first node. The body must clear a box-shaped arc, which holds any curve that a
//! game would draw: straight up from the lower end, and level above the higher lip, with headroom
//! for a quarter of the gap.

use std::cmp::Reverse;

use super::lips;
use super::site::{Candidate, End, Footing, Rank, Site, support};
use crate::base::space::{Column, Direction};
use crate::navigation::bake::shapes::Shapes;
use crate::navigation::bake::{Fit, Layout, Width};
use crate::navigation::graph::RISE_PER_GAP;

/// Tolerance for rounding error in a gap's width, in cells.
const SLACK: f64 = 1e-6;
/// The tolerance on a mesh, whose corners are stored less exactly.
const MESH_SLACK: f64 = 0.01;

/// Whether a jump can be taken from its higher end, and whether from its lower.
type Ways = [bool; 2];

/// The farthest that a node is from its lip, in cells. A ledge may be met at 45°.
fn run_up_cells(fit: &Fit) -> f64 {
    if fit.width == Width::Wide { 1.5 * fit.radius + 3.0 } else { 0.0 }
}

/// The width in cells of a ledge's face, which on a smooth level may slope.
fn face_cells(layout: &Layout, fit: &Fit) -> f64 {
    let tallest = fit.jump_height.max(if fit.enters_water() { fit.wade + fit.climb } else { 0 });
    let cells = f64::from(tallest) * layout.grid.height_step / layout.grid.cell;
    if layout.terrain.is_smooth() { (cells / 2.0).min(16.0) } else { 0.0 }
}

/// The widest gap along a direction of the lattice, in cells. On a mesh this exceeds the body's
/// jump, because the direction may cross the gap at an angle.
fn gap_cells(layout: &Layout, fit: &Fit) -> f64 {
    let is_mesh = layout.terrain.is_mesh();
    if is_mesh { fit.jump / lips::least_cosine(layout.grid.lattice) } else { fit.jump }
}

/// The greatest height difference of a jump from lip to lip, in height steps.
pub(super) fn max_fall(fit: &Fit) -> i32 {
    fit.drop.max(fit.jump_height).max(fit.wade + fit.climb)
}

/// The longest jump from node to node, in cells.
pub(super) fn reach_cells(layout: &Layout, fit: &Fit) -> f64 {
    gap_cells(layout, fit).max(face_cells(layout, fit)) + 2.0 * run_up_cells(fit) + 2.0
}

pub(super) fn find(site: &Site<'_>, found: &mut Vec<Candidate>) {
    let (open, fit) = (site.open, &site.fit);
    let face = face_cells(site.layout, fit);
    let widest = gap_cells(site.layout, fit);
    let shapes = site.layout.terrain.is_mesh().then(|| Shapes::new(site.solids, site.layout, *fit));
    let mut finder = Finder { site, shapes, face, widest, found, floors: Default::default() };
    open.each(|column, span| {
        let footing = site.footing(span);
        if !site.is_node(span) || footing == Footing::Afloat {
            return;
        }
        let goes_on = |next: usize| {
            site.is_node(next) && [footing, Footing::Dry].contains(&site.footing(next))
        };
        if open.is_surrounded(span, goes_on) {
            return;
        }
        for way in open.lattice.directions().filter(|way| !(fit.is_four_way && way.is_long())) {
            let is_level = |next| site.floor(span) - site.floor(next) <= fit.climb;
            if !open.step(span, way).is_some_and(|next| goes_on(next) && is_level(next)) {
                finder.follow(End { column, span }, way);
            }
        }
    });
}

struct Finder<'a> {
    site: &'a Site<'a>,
    /// `None` unless the level is a mesh.
    shapes: Option<Shapes<'a>>,
    face: f64,
    widest: f64,
    found: &'a mut Vec<Candidate>,
    /// For the previous column and the current one: the height of each floor that already has a
    /// jump on this line, and the ways in which those jumps can be taken.
    floors: [Vec<(i32, Ways)>; 2],
}

impl Finder<'_> {
    fn follow(&mut self, start: End, way: Direction) {
        let (site, fit, lattice) = (self.site, &self.site.fit, self.site.open.lattice);
        let Some(lip) = self.lip(start, way) else { return };
        let (step, height) = (lattice.step_length(way), site.floor(lip.span));
        let along = lattice.displacement(lip.column, lattice.neighbor(lip.column, way));
        let mut gap = step - 2.0 * support(lattice, along.map(|v| v / step));
        let mut column = lip.column;
        self.floors[0].clear();
        while gap <= self.widest.max(self.face) + SLACK {
            column = lattice.neighbor(column, way);
            if !site.is_free(site.base(column), [height + fit.climb, height + fit.height]) {
                return;
            }
            self.floors[1].clear();
            for span in site.open.column(column) {
                let (far_lip, floor) = (End { column, span }, site.floor(span));
                if !(-fit.climb..=max_fall(fit)).contains(&(height - floor)) {
                    continue;
                }
                // A floor that already has a jump on this line only needs one that adds a way.
                let before = self.floors[0].iter().find(|it| (it.0 - floor).abs() <= fit.climb);
                let (mut had, lips) = (before.map_or([false; 2], |it| it.1), [lip, far_lip]);
                let is_new = |ways: Ways| ways[0] && !had[0] || ways[1] && !had[1];
                let mut ways = self.ways(lips, gap, gap <= self.widest + SLACK);
                if is_new(ways)
                    && let Some(end) = self.landing([start, lip, far_lip], way, gap)
                {
                    if let Some(shapes) = &self.shapes {
                        let width = lips::width(site, shapes, [start, end], lips);
                        ways = self.ways(lips, gap, width <= fit.jump + MESH_SLACK);
                    }
                    if is_new(ways) {
                        self.add([start, end], way, ways);
                        had = [had[0] | ways[0], had[1] | ways[1]];
                    }
                }
                self.floors[1].extend((had != [false; 2]).then_some((floor, had)));
            }
            self.floors.swap(0, 1);
            gap += step;
        }
    }

    /// The next open span in a direction, if it is level with `from` and has the same footing. The
    /// body's radius is ignored.
    fn onward(&self, from: End, way: Direction) -> Option<End> {
        let (site, here) = (self.site, self.site.open.spans[from.span]);
        let column = site.open.lattice.neighbor(from.column, way);
        let span = site.open.column(column).find(|&span| {
            let next = site.open.spans[span];
            (next.floor - here.floor).abs() <= site.fit.climb
                && next.ceiling.min(here.ceiling) >= next.floor.max(here.floor) + site.fit.height
        })?;
        (site.footing(span) == site.footing(from.span)).then_some(End { column, span })
    }

    fn run_up_steps(&self, way: Direction) -> usize {
        (run_up_cells(&self.site.fit) / self.site.open.lattice.step_length(way)) as usize
    }

    /// Follows a direction to the last open span before the floor ends. `None` if the line reaches
    /// another node first, or runs along the edge.
    fn lip(&self, start: End, way: Direction) -> Option<End> {
        let mut lip = start;
        for _ in 0..=self.run_up_steps(way) {
            match self.onward(lip, way).filter(|_| self.site.is_wide()) {
                Some(next) if self.site.is_node(next.span) => break,
                Some(next) => lip = next,
                None => return Some(lip),
            }
        }
        None
    }

    fn ways(&self, [lip, far_lip]: [End; 2], gap: f64, is_in_range: bool) -> Ways {
        let (site, fit) = (self.site, &self.site.fit);
        let rise = site.floor(lip.span) - site.floor(far_lip.span);
        let is_ledge = gap <= self.face + SLACK && rise > fit.climb;
        match [lip, far_lip].map(|end| site.footing(end.span)) {
            [Footing::Dry, Footing::Dry] => {
                let is_gap = fit.jump > 0.0 && is_in_range;
                let goes_up = (is_gap || is_ledge) && rise <= fit.jump_height.max(fit.climb);
                [goes_up || is_gap && rise <= fit.drop, goes_up]
            }
            [_, Footing::Wet] => {
                let bank = site.floor(lip.span) - site.surface(far_lip);
                [is_ledge && (bank <= fit.climb || rise <= fit.jump_height); 2]
            }
            _ => [false; 2],
        }
    }

    /// The first node at or beyond the far lip for which the jump's arc is clear.
    fn landing(&self, [start, lip, far_lip]: [End; 3], way: Direction, gap: f64) -> Option<End> {
        let (site, grid) = (self.site, &self.site.layout.grid);
        let lift = (gap * RISE_PER_GAP * grid.cell / grid.height_step + SLACK).round() as i32;
        let line = std::iter::successors(Some(far_lip), |&end| self.onward(end, way));
        line.take(1 + self.run_up_steps(way)).filter(|end| site.is_node(end.span)).find(|&end| {
            let floors = [start, lip, far_lip, end].map(|it| site.floor(it.span));
            let highest = floors.into_iter().fold(i32::MIN, i32::max);
            let rises_freely = |&from: &End| {
                let floor = site.floor(from.span);
                highest - floor <= site.fit.climb
                    || site.is_shaft_free(site.stance(from), site.heights(floor, highest))
            };
            let arc = site.heights(highest, highest + lift);
            [start, end].iter().all(rises_freely)
                && !site.solids.panels.stop([start, end].map(|it| site.stance(it)), arc)
                && site.is_strip_clear(
                    [start, end].map(|it| site.stance(it)),
                    site.radius(),
                    |at| site.is_free(at, arc),
                )
        })
    }

    fn add(&mut self, ends: [End; 2], way: Direction, leaves: Ways) {
        let lattice = self.site.open.lattice;
        let [q, z] = lattice.between(Column::default(), ends[0].column);
        let [dq, dz] = lattice.axial_offsets()[way.index()].map(i64::from);
        let cells = lattice.distance(ends[0].column, ends[1].column);
        let rank = Rank {
            length: (cells / self.site.fit.radius.max(1.0)).round() as u32,
            is_slanting: way.is_long(),
            alignment: Reverse((q * dz - z * dq).trailing_zeros()),
        };
        self.found.push(Candidate { ends, leaves, shaft: None, rank });
    }
}
