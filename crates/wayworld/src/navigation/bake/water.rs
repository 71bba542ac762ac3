//! The floors in water of a body that wades or swims.
//!
//! To any other body, water is a solid whose top its profile keeps off. A body that enters water
//! stands on the bed where that is at most its wading depth down. In deeper water it floats at that
//! same depth, so the floor has no step where it begins to swim. On a tile map every floor stays at
//! the surface.

use super::solids::{Solid, Solids, UNWALKABLE, add_solid};
use super::{Fit, Layout};
use crate::Result;
use crate::level::terrain::MemoryGuard;

/// The solids that a body meets, given the level's water and its dry solids.
pub(super) fn immerse(
    [water, dry]: [&Solids; 2],
    layout: &Layout,
    fit: &Fit,
    memory: &mut MemoryGuard,
) -> Result<Solids> {
    dry.joined_with(water, memory, |solids, start, water| {
        add_water(solids, start, water, layout, fit)
    })
}

/// Adds water to the column that fills `solids` from `start` on.
fn add_water(solids: &mut Vec<Solid>, start: usize, water: Solid, layout: &Layout, fit: &Fit) {
    let (surface, own) = (water.top, &mut solids[start..]);
    let Some(kinds) = layout.wet_kinds.filter(|_| water.slope != UNWALKABLE) else {
        return add_solid(solids, start, water);
    };
    if own.iter().any(|solid| solid.bottom < surface && surface < solid.top) {
        return;
    }
    let bed = own.iter_mut().rfind(|solid| solid.top <= surface);
    let deep_kind = if fit.swims { kinds.swimming } else { water.kind };
    if layout.terrain.is_tiled() {
        let kind = if surface - water.bottom <= fit.wade { kinds.wading } else { deep_kind };
        return add_solid(solids, start, Solid { kind, ..water });
    }
    let top = if fit.swims { surface - fit.wade } else { surface };
    let bottom = match bed {
        Some(bed) if bed.top >= surface - fit.wade => {
            // A swimmer needs no footing on a steep bed.
            (bed.kind, bed.slope) = (kinds.wading, if fit.swims { 0 } else { bed.slope });
            return;
        }
        // A mesh draws only the surface.
        Some(bed) if layout.terrain.is_mesh() && bed.top >= surface - layout.region_height() => {
            bed.top
        }
        _ => water.bottom.min(top - 1),
    };
    add_solid(solids, start, Solid { bottom, top, kind: deep_kind, slope: 0 });
}
