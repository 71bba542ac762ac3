//! The [`Navigator`] owns a world's regions, streams them, and keeps their search tables in step
//! with changes. It is a front (`front`, `changes` and `parts`) for these parts:
//!
//! | Part | Job |
//! |---|---|
//! | `source`, `load`, `sizes` | Where regions come from, the work of loading one, and its memory |
//! | `commit` | The order of the commit step |
//! | `land_loads`, `land_profiles`, `land_repair` | The land's regions coming and going, its profiles, and its repair |
//! | `land` | The loaded land, and changes to it. It holds the parts of the next row |
//! | `residents`, `obstacles`, `part_book`, `landmarks`, `dangling`, `outline_cache` | One kind of state each |
//! | `nodes`, `pinned` | Single nodes by id, and views that outlive a commit |
//! | `trips`, `trip_goals`, `outline_reader`, `estimate` | Planning beyond loaded land |
//! | `journal`, `input`, `state`, `records` | Changes and loads as values, for recordings, clients and saves |

mod changes;
mod commit;
mod dangling;
mod estimate;
mod front;
mod input;
mod journal;
mod land;
mod land_loads;
mod land_profiles;
mod land_repair;
mod landmarks;
mod load;
mod nodes;
mod obstacles;
mod outline_cache;
mod outline_reader;
mod part_book;
mod parts;
mod pinned;
mod records;
mod residents;
mod settings;
mod sizes;
mod source;
mod state;
mod trip_goals;
mod trips;

pub use estimate::Estimate;
pub use front::Navigator;
pub(crate) use input::StreamInput;
pub use journal::LiveChange;
pub(crate) use part_book::SavedParts;
pub use pinned::PinnedView;
pub(crate) use records::{LevelRecord, Records};
pub use settings::NavigatorSettings;
pub use state::{LiveState, Mirror};
