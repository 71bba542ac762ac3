//! The world graph: owns the regions, streams them, and keeps their tables in step with changes.

mod arrivals;
mod changes;
mod declared;
mod journal;
mod land;
mod load;
mod nodes;
mod origin;
mod outlines;
mod pinned;
mod records;
mod settings;
mod state;
mod streaming;
mod trips;

use std::fmt;
use std::ops::Deref;
use std::sync::{Arc, Mutex};

pub(crate) use arrivals::Arrival;
pub use journal::LiveChange;
pub use nodes::NodeInfo;
pub use pinned::PinnedView;
pub(crate) use records::{LevelRecord, Records};
pub use settings::NavigatorSettings;
pub use state::{LiveState, Mirror};

use crate::Result;
use crate::base::space::{NodeId, RegionKey};
use crate::level::terrain::Terrain;
use crate::navigation::bake::BakeSettings;
use crate::navigation::pack::Pack;
use crate::navigation::search::View;
use crate::navigation::trip::Outline;
use crate::stream::Residency;
use journal::Journal;
use land::Land;
use load::Loaded;
use origin::Origin;

/// An outline's file is a hundredth of the work of its region's.
const OUTLINES_AT_ONCE: usize = 32;

/// A world to find routes in.
///
/// It dereferences to a [`View`], which has the queries. Regions are asked for at any time and
/// arrive in [`commit`](Self::commit), the one step that changes what is in memory. Between
/// commits any number of threads may query it, set doors and place blocks.
///
/// ```
/// use wayworld::search::{Outcome, Request, Route, Search};
/// use wayworld::{Navigator, bake::BakeSettings, terrain::TileMap};
///
/// let world = Navigator::bake(TileMap::from_rows(&[".#.", "..."])?, &BakeSettings::default())?;
/// let (mut search, mut route) = (Search::default(), Route::default());
/// let request = Request::new([0, 0, 0], [2, 0, 0]);
/// assert_eq!(world.find_route(&request, &mut search, &mut route)?, Outcome::Found);
/// assert_eq!(route.places().len(), 5);
/// # Ok::<(), wayworld::Error>(())
/// ```
pub struct Navigator {
    /// These come first, so that their threads stop before anything else is dropped.
    residency: Residency<RegionKey, Loaded>,
    outline_files: Residency<RegionKey, Vec<Outline>>,
    land: Land,
    /// Kept only for a `World`. Its lock is held while a change takes effect.
    journal: Option<Mutex<Journal>>,
}

impl Navigator {
    /// Bakes a level in memory and loads all of it.
    ///
    /// # Errors
    /// The settings don't suit the level, it has no edge, or it can't be read.
    pub fn bake(terrain: impl Terrain + 'static, settings: &BakeSettings) -> Result<Self> {
        let mut navigator = Self::generate(terrain, settings, &NavigatorSettings::default())?;
        navigator.load_all()?;
        Ok(navigator)
    }

    /// A world whose regions come from a pack. None is loaded yet.
    ///
    /// # Errors
    /// The default profile doesn't suit the pack.
    pub fn open(pack: Pack, settings: &NavigatorSettings) -> Result<Self> {
        Self::new(Origin::packed(pack), settings)
    }

    /// A world whose regions are baked from a level, which may be endless, each time that they
    /// are loaded. None is loaded yet.
    ///
    /// # Errors
    /// The settings don't suit the level, or it can't be read.
    pub fn generate(
        terrain: impl Terrain + 'static,
        bake: &BakeSettings,
        settings: &NavigatorSettings,
    ) -> Result<Self> {
        Self::new(Origin::generated(Arc::new(terrain), bake)?, settings)
    }

    fn new(origin: Origin, settings: &NavigatorSettings) -> Result<Self> {
        Self {
            residency: Residency::new(settings.streaming.clone(), NodeId::SLOTS),
            outline_files: Residency::new(
                settings
                    .streaming
                    .clone()
                    .with_lockstep_commits(settings.streaming.lockstep.map(|_| 1))
                    .with_loads_in_flight(OUTLINES_AT_ONCE)
                    .with_installs_per_commit(OUTLINES_AT_ONCE),
                NodeId::SLOTS,
            ),
            land: Land::new(origin, settings)?,
            journal: None,
        }
        .with_declared()
    }

    /// The settings that the world was baked with.
    pub fn bake_settings(&self) -> &BakeSettings {
        &self.layout.settings
    }

    /// The world's voxels, with every edit so far.
    pub fn terrain(&self) -> &dyn Terrain {
        &self.land.terrain
    }

    /// The world's voxels as they are now, for another thread.
    pub(crate) fn terrain_snapshot(&self) -> Arc<dyn Terrain> {
        Arc::new(self.land.terrain.clone())
    }
}

impl Deref for Navigator {
    type Target = View;

    fn deref(&self) -> &View {
        &self.land.view
    }
}

impl fmt::Debug for Navigator {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let loaded: Vec<_> = self.loaded_regions().collect();
        f.debug_struct("Navigator")
            .field("grid", &self.grid())
            .field("loaded", &loaded)
            .finish_non_exhaustive()
    }
}
