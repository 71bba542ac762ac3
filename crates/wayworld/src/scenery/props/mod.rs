//! The live props of a world: they come and go with chunks, follow edits, can be removed or added
//! for good, and block routes.
//!
//! ```
//! use wayworld::props::{PropEvent, Props};
//! use wayworld::scatter::{Recipe, Scatter};
//! use wayworld::terrain::{Generator, Terrain, VoxelChunkKey};
//!
//! let land = Generator::new(7);
//! let mut props = Props::new(Scatter::new(&Recipe::countryside(), land.info(), 7)?);
//! for i in 0..512 {
//!     props.chunk_loaded(VoxelChunkKey { x: i % 8, y: i / 8 % 8, z: i / 64 });
//! }
//! props.update(&land)?;
//! let first = props.instances().next().expect("something grows here").id();
//! props.drain_events().for_each(drop);
//!
//! props.remove(&land, first)?;
//! props.update(&land)?;
//! assert!(props.drain_events().eq([PropEvent::Vanished(first)]));
//! # Ok::<(), wayworld::Error>(())
//! ```

mod changes;
mod shown;
mod state;

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

pub use shown::PropEvent;
pub use state::{AddedProp, PropChange, PropState};

use self::shown::Column;
use crate::level::terrain::{Area, PatchKey};
use crate::scenery::scatter::{Scatter, Standing};
use crate::{Navigator, Result};

/// The props of one world.
///
/// Tell it of chunks, edits, removals and additions at any time. Then, once a tick, call
/// [`block_routes`](Self::block_routes) before the navigator's commit if there is one, call
/// [`update`](Self::update), and [drain the events](Self::drain_events).
#[derive(Debug)]
pub struct Props {
    standing: Standing,
    /// How many have ever been added, which keeps their ids apart.
    serial: u64,
    hash: u64,
    /// Those with a chunk that is loaded, or was at the last update.
    columns: BTreeMap<PatchKey, Column>,
    /// The columns that the next update must look at.
    pending: BTreeSet<PatchKey>,
    events: Vec<PropEvent>,
    /// What a navigator was last given, and where footprints have changed since.
    shared: Option<(Arc<Standing>, Vec<Area>)>,
}

impl Props {
    /// The props of a scatter, with no chunk loaded.
    pub fn new(scatter: Scatter) -> Self {
        let (columns, pending, events) = Default::default();
        Self {
            standing: Standing::new(scatter),
            serial: 0,
            hash: 0,
            columns,
            pending,
            events,
            shared: None,
        }
    }

    /// The scatter.
    pub fn scatter(&self) -> &Scatter {
        &self.standing.scatter
    }

    /// Makes blocking props close their footprints in a navigator, whether or not their chunks are
    /// loaded. Call it before the first region is loaded, and again after props have been removed
    /// or added; it costs nothing if none have. The navigator follows its own edits.
    ///
    /// # Errors
    /// The scatter was fitted to another level or grid, a layer that blocks has several points to a
    /// cell, or voxels can't be read.
    pub fn block_routes(&mut self, navigator: &mut Navigator) -> Result<()> {
        let changed = match &mut self.shared {
            Some((shared, changed)) if navigator.has_props(shared) => {
                if changed.is_empty() {
                    return Ok(());
                }
                Some(std::mem::take(changed))
            }
            _ => {
                self.scatter().check_level(navigator.terrain().info())?;
                self.scatter().check_grid(navigator.grid())?;
                None
            }
        };
        let snapshot = Arc::new(self.standing.clone());
        self.shared = Some((Arc::clone(&snapshot), Vec::new()));
        navigator.set_props(snapshot, changed)
    }
}
