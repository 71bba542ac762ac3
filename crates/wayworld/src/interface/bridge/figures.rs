//! Shows a world's statistics to the UI, in the slots of the `world` namespace.

use super::{Bridge, Provider, Schema, Slot, SlotType};
use crate::Result;

const NAMESPACE: &str = "world";
const FIRST_ID: u32 = 512;

/// Declares the struct and the slots' names from one list. A field's place in the list gives its
/// id, so new fields go at the end.
macro_rules! figures {
    ($($(#[$doc:meta])* $name:ident,)*) => {
        /// A world's statistics. Each field is shown in the int slot `world.<field>`.
        #[derive(Clone, Copy, Debug, Default)]
        #[non_exhaustive]
        pub struct WorldFigures {
            $($(#[$doc])* pub $name: u64,)*
        }

        const NAMES: &[&str] = &[$(stringify!($name)),*];

        impl WorldFigures {
            fn values(&self) -> [u64; NAMES.len()] {
                [$(self.$name),*]
            }
        }
    };
}

figures! {
    /// The tick.
    tick,
    /// Regions in memory.
    regions_loaded,
    /// Regions that are being loaded.
    regions_loading,
    /// The bytes of memory that regions take.
    region_bytes,
    /// Agents in all.
    agents,
    /// Agents that are walking.
    agents_walking,
    /// Agents that are waiting.
    agents_waiting,
    /// Agents that are stuck.
    agents_stuck,
    /// Arrivals so far.
    arrivals,
    /// Searches in this tick.
    searches,
    /// Searches that wait for a later tick.
    searches_pending,
    /// Voxel chunks in memory.
    chunks_loaded,
    /// Voxel chunks to draw.
    chunks_drawn,
    /// Voxel chunks that have been asked for.
    chunks_requested,
    /// Props in memory.
    props,
}

/// Writes [`WorldFigures`] to a bridge.
#[derive(Debug)]
pub struct WorldSlots(Vec<Slot<i64>>);

impl WorldSlots {
    /// The `world` namespace. Its ids count from 512, in the order of the fields of
    /// [`WorldFigures`].
    pub fn provider() -> Provider {
        (FIRST_ID..).zip(NAMES).fold(Provider::new(NAMESPACE, FIRST_ID), |provider, (id, &name)| {
            provider.with_slot(id, name, SlotType::Int)
        })
    }

    /// Finds the slots in a schema that was built with [`provider`](Self::provider).
    pub fn new(schema: &Schema) -> Result<Self> {
        let slots = NAMES.iter().map(|name| schema.slot(&format!("{NAMESPACE}.{name}")));
        slots.collect::<Result<_>>().map(Self)
    }

    /// Writes the figures for the next publish. Any above `i64::MAX` is shown as that.
    pub fn write(&self, figures: &WorldFigures, bridge: &mut Bridge) -> Result<()> {
        let mut values = self.0.iter().zip(figures.values());
        values.try_for_each(|(&slot, value)| bridge.set(slot, value.try_into().unwrap_or(i64::MAX)))
    }
}
