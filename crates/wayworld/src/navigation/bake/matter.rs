//! All that a bake reads of a window of the level: its solids, and its water and ladders if some body
//! has a use for those.

use super::sieve::{Kept, Sieve};
use super::solids::Solids;
use super::water::immerse;
use super::{Layout, Window};
use crate::Result;
use crate::base::job::Meter;
use crate::level::terrain::{MemoryGuard, Terrain};

pub(super) struct Matter {
    solids: Solids,
    /// For each body that wades or swims, its replacement for `solids`. Empty if the window has no
    /// water.
    immersed: Vec<Option<Solids>>,
    pub water: Option<Solids>,
    pub climbable: Option<Solids>,
}

impl Matter {
    /// Reads the level over `window`, which is in columns of the base grid.
    pub(super) async fn sample(
        level: &dyn Terrain,
        layout: &Layout,
        window: Window,
        memory: &mut MemoryGuard,
        meter: &Meter,
    ) -> Result<Self> {
        let solids = Solids::sample(level, layout, window, memory, meter).await?;
        let mut matter = Self { solids, immersed: Vec::new(), water: None, climbable: None };
        if layout.fits.iter().any(|fit| fit.climbs_ladders) {
            let sieve = Sieve { level, kept: Kept::Climbable };
            let climbable = Solids::sample(&sieve, layout, window, memory, meter).await?;
            matter.climbable = Some(climbable).filter(|it| !it.is_empty());
        }
        if layout.wet_kinds.is_some() {
            let sieve = Sieve { level, kept: Kept::Water };
            let water = Solids::sample(&sieve, layout, window, memory, meter).await?;
            matter.water = Some(water).filter(|it| !it.is_empty());
        }
        if let Some(water) = &matter.water {
            let sieve = Sieve { level, kept: Kept::AllButWater };
            let dry = Solids::sample(&sieve, layout, window, memory, meter).await?;
            for fit in &layout.fits {
                let own = fit.enters_water().then(|| immerse([water, &dry], layout, fit, memory));
                matter.immersed.push(own.transpose()?);
            }
        }
        Ok(matter)
    }

    /// The solids that the body with this index meets.
    pub(super) fn solids(&self, body: usize) -> &Solids {
        self.immersed.get(body).and_then(Option::as_ref).unwrap_or(&self.solids)
    }
}
