//! What a game's own collection type can do to its entries.

use super::{Entry, Values};
use crate::Result;

/// Whether an entry can be picked.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Validity {
    /// The entry can be picked.
    Valid,
    /// The entry gets a weight of 0, and the library gets a warning with this cause.
    LeftOut(String),
}

/// Stages and validates the assets of a [type](super::Types), and of all types that extend it.
///
/// Hooks run while a [`Library`](super::Library) is made, those of ancestors first. The library
/// holds their results, so a stored one needs no hooks. A hook's error fails the whole library, and
/// the message names the entry. `properties` are the entry's, with its collection's defaults.
///
/// ```
/// use wayworld::collection::{Bounds, Collection, Entry, Library, TypeHooks, Types, Validity, Values};
///
/// struct Sprite;
///
/// impl TypeHooks for Sprite {
///     fn stage(&self, entry: Entry, _properties: &Values) -> wayworld::Result<Entry> {
///         Ok(entry.with_bounds(Bounds { min: [-0.5, 0.0, 0.0], max: [0.5, 2.0, 0.0] })) // From your atlas.
///     }
///
///     fn validate(&self, entry: &Entry, _properties: &Values) -> wayworld::Result<Validity> {
///         Ok(if entry.name().ends_with(".png") { Validity::Valid } else { Validity::LeftOut("it is no PNG".into()) })
///     }
/// }
///
/// let mut types = Types::default();
/// types.register("sprite", "Sprite", "base")?;
/// types.set_hooks("sprite", Sprite)?;
/// let entries = [Entry::asset("reed.png"), Entry::asset("reed.txt")];
/// let library = Library::with_types([Collection::new("reeds").with_type("sprite").with_entries(entries)], types)?;
/// assert_eq!((library.count("reeds")?, library.warnings().len()), (1, 1));
/// # Ok::<(), wayworld::Error>(())
/// ```
#[expect(unused_variables, reason = "the names are for the documentation")]
pub trait TypeHooks: Send + Sync {
    /// Adds what only the game knows of an asset, such as its real path, its bounds and its
    /// sockets.
    fn stage(&self, entry: Entry, properties: &Values) -> Result<Entry> {
        Ok(entry)
    }

    /// Decides whether a staged entry can be picked. It is not called for entries of weight 0.
    fn validate(&self, entry: &Entry, properties: &Values) -> Result<Validity> {
        Ok(Validity::Valid)
    }
}
