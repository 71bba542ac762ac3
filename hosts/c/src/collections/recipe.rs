//! Recipes: a library of collections, with its layers.

use std::collections::BTreeSet;

use wayworld::collection::{Collection, Entry, Library, Unpacker};
use wayworld::scatter::Recipe;

use super::collection::WwCollection;
use super::entry::WwEntry;
use super::packing::Picks;
use crate::boundary::*;

/// A checked library of collections, and any layers that scatter them. Its picks are numbers, which
/// are the same in its pickers, scatters and worlds. 0 is a gap.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct WwRecipe {
    pub handle: u64,
}
handle!(WwRecipe, Authored);

#[derive(Clone)]
pub(crate) struct Authored {
    pub recipe: Recipe,
    pub picks: Picks,
    /// Those of the file that it was read from.
    warnings: Vec<String>,
}

impl Authored {
    pub(crate) fn new(recipe: Recipe) -> Result<Self> {
        Ok(Self { picks: Picks::new(recipe.library())?, recipe, warnings: Vec::new() })
    }

    #[cfg(not(target_family = "wasm"))]
    fn read(loaded: wayworld_import::collections::Loaded) -> Result<Self> {
        Ok(Self { warnings: loaded.warnings, ..Self::new(loaded.recipe)? })
    }

    pub(super) fn library(&self) -> &Library {
        self.recipe.library()
    }

    /// After a failure it is as it was.
    fn set_library(&mut self, library: Library) -> Result {
        let picks = Picks::new(&library)?;
        (self.recipe, self.picks) = (Recipe::new(library, self.recipe.layers().to_vec())?, picks);
        Ok(())
    }

    fn add(&mut self, added: Vec<Collection>) -> Result {
        let (library, names) =
            (self.library(), BTreeSet::from_iter(added.iter().map(Collection::name)));
        let kept = Vec::from_iter(
            library.collections().iter().filter(|it| !names.contains(it.name())).cloned(),
        );
        self.set_library(Library::with_types(
            kept.into_iter().chain(added),
            library.types().clone(),
        )?)
    }
}

/// An empty recipe, for `ww_recipe_add_collections` or `ww_recipe_add_entry`, and layers.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ww_recipe_new(recipe: *mut WwRecipe) -> WwStatus {
    WwRecipe::create(recipe, || Authored::new(Recipe::new(Library::new([])?, [])?))
}

/// Forests, bushes, rocks and fences for the generated level.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ww_recipe_countryside(recipe: *mut WwRecipe) -> WwStatus {
    WwRecipe::create(recipe, || Authored::new(Recipe::countryside()))
}

/// Reads a TOML or CSV file of collections and layers. It may use the types of the recipe `types`.
/// Optional: `types`.
#[cfg(not(target_family = "wasm"))]
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ww_recipe_open(
    path: *const c_char,
    types: WwRecipe,
    recipe: *mut WwRecipe,
) -> WwStatus {
    WwRecipe::create(recipe, || {
        let types = match types.handle {
            0 => Default::default(),
            _ => types.object()?.read(|it| Ok(it.library().types().clone()))?,
        };
        Authored::read(wayworld_import::collections::open_with_types(text(path)?, types)?)
    })
}

/// Reads the text of a TOML file of collections and layers. Files that it names are looked for
/// beside `path`.
#[cfg(not(target_family = "wasm"))]
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ww_recipe_parse_toml(
    toml: *const c_char,
    path: *const c_char,
    recipe: *mut WwRecipe,
) -> WwStatus {
    WwRecipe::create(recipe, || {
        Authored::read(wayworld_import::collections::parse_toml(text(toml)?, text(path)?)?)
    })
}

/// Reads what `ww_recipe_to_json` gave, in any of the languages.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ww_recipe_from_json(
    json: *const c_char,
    recipe: *mut WwRecipe,
) -> WwStatus {
    WwRecipe::create(recipe, || {
        let read = serde_json::from_str(text(json)?);
        Authored::new(read.map_err(|error| invalid(format!("that is no recipe: {error}")))?)
    })
}

/// Frees it. Builders, pickers and scatters keep their own copies.
#[unsafe(no_mangle)]
pub extern "C" fn ww_recipe_destroy(recipe: WwRecipe) -> WwStatus {
    recipe.destroy()
}

/// All of it, with nothing left in other files.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ww_recipe_to_json(
    recipe: WwRecipe,
    json: *mut c_char,
    capacity: usize,
    count: *mut usize,
) -> WwStatus {
    recipe.read(|it| {
        put_text(
            (json, capacity, count),
            &serde_json::to_string(&it.recipe).map_err(|error| invalid(error.to_string()))?,
        )
    })
}

/// A hash of all that it holds.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ww_recipe_content_hash(recipe: WwRecipe, hash: *mut u64) -> WwStatus {
    recipe.read(|it| put(hash, it.recipe.content_hash()))
}

/// What looked wrong in its file or its collections.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ww_recipe_warnings(
    recipe: WwRecipe,
    texts: *mut c_char,
    capacity: usize,
    count: *mut usize,
) -> WwStatus {
    recipe.read(|it| {
        put_texts(
            (texts, capacity, count),
            BTreeSet::from_iter(it.warnings.iter().chain(it.library().warnings())),
        )
    })
}

/// Adds a type of collection under another, such as `mesh` or `base`. Its `label` is for people.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ww_recipe_register_type(
    recipe: WwRecipe,
    name: *const c_char,
    label: *const c_char,
    parent: *const c_char,
) -> WwStatus {
    recipe.write(|it| {
        let mut types = it.library().types().clone();
        types.register(text(name)?, text(label)?, text(parent)?)?;
        it.set_library(Library::with_types(it.library().collections().to_vec(), types)?)
    })
}

/// Adds collections, which may name each other, in place of any with their names. It checks the
/// whole library again, so add many at once.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ww_recipe_add_collections(
    recipe: WwRecipe,
    collections: *const WwCollection,
    collections_count: usize,
) -> WwStatus {
    recipe.write(|it| {
        it.add(
            slice(collections, collections_count)?
                .iter()
                .map(|each| Ok(each.cloned()?.finished()))
                .collect::<Result<_>>()?,
        )
    })
}

/// Adds an asset to a collection, which is made if it is new.
/// Optional: `entry`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ww_recipe_add_entry(
    recipe: WwRecipe,
    collection: *const c_char,
    asset: *const c_char,
    entry: *const WwEntry,
) -> WwStatus {
    recipe.write(|it| {
        let (name, raw) = (text(collection)?, sized_or_default(entry)?);
        let entry = raw.apply(Entry::asset(text(asset)?)).with_variations(raw.variations());
        let own = it.library().collection(name).cloned().unwrap_or_else(|_| Collection::new(name));
        it.add(vec![own.with_entry(entry)])
    })
}

/// The names of its collections.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ww_recipe_collections(
    recipe: WwRecipe,
    texts: *mut c_char,
    capacity: usize,
    count: *mut usize,
) -> WwStatus {
    recipe.read(|it| {
        put_texts((texts, capacity, count), it.library().collections().iter().map(Collection::name))
    })
}

/// A collection with no subcollections, whose assets keep their odds and all that they carry.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ww_recipe_flatten(
    recipe: WwRecipe,
    collection: *const c_char,
    flat: *mut WwCollection,
) -> WwStatus {
    WwCollection::create(flat, || {
        recipe.object()?.read(|it| Ok(it.library().flatten(text(collection)?)?.into()))
    })
}

/// How many assets that would have.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ww_recipe_asset_count(
    recipe: WwRecipe,
    collection: *const c_char,
    assets: *mut u64,
) -> WwStatus {
    recipe.read(|it| put(assets, it.library().count(text(collection)?)?))
}

/// Whether a collection or one of its subcollections lists an asset.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ww_recipe_contains(
    recipe: WwRecipe,
    collection: *const c_char,
    asset: *const c_char,
    is_listed: *mut bool,
) -> WwStatus {
    recipe.read(|it| put(is_listed, it.library().contains(text(collection)?, text(asset)?)?))
}

/// The assets and materials for the game to load: a collection's own, and with `recursive` those of
/// its subcollections.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ww_recipe_asset_paths(
    recipe: WwRecipe,
    collection: *const c_char,
    recursive: bool,
    texts: *mut c_char,
    capacity: usize,
    count: *mut usize,
) -> WwStatus {
    recipe.read(|it| {
        put_texts((texts, capacity, count), it.library().asset_paths(text(collection)?, recursive)?)
    })
}

/// Every tag in a collection and its subcollections.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ww_recipe_all_tags(
    recipe: WwRecipe,
    collection: *const c_char,
    texts: *mut c_char,
    capacity: usize,
    count: *mut usize,
) -> WwStatus {
    recipe.read(|it| put_texts((texts, capacity, count), it.library().all_tags(text(collection)?)?))
}

/// What to save beside picks, as JSON, so that `ww_recipe_unpack` can check them.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ww_recipe_collection_map(
    recipe: WwRecipe,
    json: *mut c_char,
    capacity: usize,
    count: *mut usize,
) -> WwStatus {
    recipe.read(|it| {
        put_text(
            (json, capacity, count),
            &serde_json::to_string(&it.picks.map()).map_err(|error| invalid(error.to_string()))?,
        )
    })
}

/// Turns picks that were saved with a collection map, in any language, into this recipe's picks. It
/// fails with `WW_STATUS_STALE` if their collection now has other entries or variants. Weights may
/// change.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ww_recipe_unpack(
    recipe: WwRecipe,
    json: *const c_char,
    saved: *const u64,
    saved_count: usize,
    picks: *mut u64,
    capacity: usize,
    count: *mut usize,
) -> WwStatus {
    recipe.read(|it| {
        let map = serde_json::from_str(text(json)?);
        let map = map.map_err(|error| invalid(format!("that is no collection map: {error}")))?;
        let unpacker = Unpacker::new(it.library(), [&map])?;
        let own = |&saved| {
            Ok(it.picks.pack_maybe((saved != 0).then(|| unpacker.unpack(saved)).transpose()?))
        };
        put_list(
            (picks, capacity, count),
            slice(saved, saved_count)?.iter().map(own).collect::<Result<Vec<_>>>()?,
        )
    })
}
