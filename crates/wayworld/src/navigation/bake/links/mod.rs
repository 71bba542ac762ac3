//! Finds the jumps and ladders of one body, which searches and crowds then take as links.
//!
//! | Module | Job |
//! |---|---|
//! | `site` | The nodes and solids that the others read, and whether the body clears those |
//! | `jumps`, `ladders` | Every candidate |
//! | `lips` | The true width of a gap on a mesh |
//! | `thinning` | The few that are worth keeping |
//!
//! Whether a link exists depends only on what lies within [`reach_cells`] and the thinning radius
//! of either end. So the stacks of its two ends agree on it, however they are baked.

mod jumps;
mod ladders;
mod lips;
mod site;
mod thinning;

pub(super) use site::Site;

use super::solids::Solids;
use super::{Fit, Layout};
use crate::base::space::hash::FastMap;
use crate::base::space::{CHUNK_SIDE, Column, REGION_LAYERS};
use crate::navigation::graph::BakedLink;

/// The ends of links by the `[x, z]` of their stack, each with its column.
pub(super) type LinksByStack = FastMap<[i32; 2], Vec<(Column, BakedLink)>>;

impl Layout {
    /// The most columns, and the most height steps, between the ends of any baked link.
    pub(crate) fn link_reach(&self) -> [i32; 2] {
        let fits = self.fits.iter().filter(|fit| fit.has_links());
        fits.fold([0; 2], |[columns, steps], fit| {
            let rows = (reach_cells(self, fit) / self.grid.lattice.row_spacing()).ceil() as i32;
            // An end of a wide body's jump may lie up or down a slope from its lip.
            let jump = jumps::max_fall(fit).saturating_add(rows.saturating_mul(fit.climb));
            let ladder = if fit.climbs_ladders { self.region_height() } else { 0 };
            [columns.max(rows), steps.max(jump.max(ladder).min(1 << 26))]
        })
    }

    /// A region's height in height steps. It also limits the height of a ladder between two floors,
    /// and the depth of water on a mesh.
    pub(crate) fn region_height(&self) -> i32 {
        self.grid.chunk_height * REGION_LAYERS
    }
}

/// How many cells a body's links add to its margin: the distance at which a solid can change the
/// bake's result.
pub(super) fn margin(layout: &Layout, fit: &Fit) -> f64 {
    match fit.has_links() {
        true => reach_cells(layout, fit) + f64::from(thinning::radius(fit)) + 2.0,
        false => 0.0,
    }
}

fn reach_cells(layout: &Layout, fit: &Fit) -> f64 {
    let ladder = if fit.climbs_ladders { ladders::reach_cells(layout, fit) } else { 0.0 };
    jumps::reach_cells(layout, fit).max(ladder)
}

/// Finds and thins a body's links. `climbable` holds the climbable solids on the base grid.
pub(super) fn find(site: &Site<'_>, climbable: Option<&Solids>) -> LinksByStack {
    let mut candidates = Vec::new();
    if site.fit.jumps() || site.fit.enters_water() {
        jumps::find(site, &mut candidates);
    }
    if let Some(climbable) = climbable.filter(|_| site.fit.climbs_ladders) {
        ladders::find(site, climbable, &mut candidates);
    }
    let mut by_stack = LinksByStack::default();
    for link in thinning::thin(site, candidates) {
        for (own, other) in [(0, 1), (1, 0)] {
            let [here, there] = [own, other].map(|end| site.place(link.ends[end]));
            let end = BakedLink {
                cell: ((here.z & 15) << 4 | here.x & 15) as u8,
                floor: here.y,
                offset: [there.x - here.x, there.y - here.y, there.z - here.z],
                shaft: link.shaft.map(|shaft| [shaft.x - here.x, shaft.z - here.z]),
                leaves: link.leaves[own],
                arrives: link.leaves[other],
            };
            let stack = [here.x, here.z].map(|v| v.div_euclid(CHUNK_SIDE));
            by_stack.entry(stack).or_default().push((here.column(), end));
        }
    }
    by_stack
}
