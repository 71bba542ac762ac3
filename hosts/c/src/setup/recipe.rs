//! What grows where.

use wayworld::collection::{Collection, Entry, Footprint, Library, Spread, Variations};
use wayworld::scatter::{Mask, Recipe, ScatterLayer};

use crate::boundary::*;

/// Collections of assets, and the layers that scatter them.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct WwRecipe {
    pub handle: u64,
}
handle!(WwRecipe, Recipe);

/// An asset's place in its collection.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct WwEntry {
    pub size: u32,
    /// How often it is picked, beside the others: 1 by default.
    pub weight: u32,
    /// The radius within which it blocks routes, or 0 for none.
    pub footprint: f64,
    /// The most that an instance is turned about Y either way, in degrees.
    pub turn: f64,
    /// The least scale of an instance: 1 by default.
    pub min_scale: f64,
    /// The greatest: 1 by default.
    pub max_scale: f64,
}

impl Default for WwEntry {
    fn default() -> Self {
        Self {
            size: size_of::<Self>() as u32,
            weight: 1,
            footprint: 0.0,
            turn: 0.0,
            min_scale: 1.0,
            max_scale: 1.0,
        }
    }
}

/// Where a layer puts its instances. Lengths are in world units.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct WwScatterLayer {
    pub size: u32,
    /// No two are nearer than this: 4 by default.
    pub spacing: f64,
    /// The part of its points that is kept: 1 by default.
    pub density: f64,
    /// The steepest ground, in degrees: 90 by default.
    pub max_slope: f64,
    /// How far around a point the ground must suit it too.
    pub clearance: f64,
    /// How much instances lean with the ground, from 0 to 1.
    pub align: f64,
    /// The size of the patches that it grows in, or 0 for everywhere.
    pub noise: f64,
}

impl Default for WwScatterLayer {
    fn default() -> Self {
        Self {
            size: size_of::<Self>() as u32,
            spacing: 4.0,
            density: 1.0,
            max_slope: 90.0,
            clearance: 0.0,
            align: 0.0,
            noise: 0.0,
        }
    }
}

/// Gives a `WwEntry` of `size` bytes its defaults.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ww_entry_init(defaults: *mut WwEntry, size: usize) {
    init(defaults, size);
}

/// Gives a `WwScatterLayer` of `size` bytes its defaults.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ww_scatter_layer_init(defaults: *mut WwScatterLayer, size: usize) {
    init(defaults, size);
}

/// An empty recipe, for `ww_recipe_add_entry` and `ww_recipe_add_layer`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ww_recipe_new(recipe: *mut WwRecipe) -> WwStatus {
    WwRecipe::create(recipe, || Ok(Recipe::new(Library::new([])?, [])?))
}

/// Forests, bushes, rocks and fences for the generated level.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ww_recipe_countryside(recipe: *mut WwRecipe) -> WwStatus {
    WwRecipe::create(recipe, || Ok(Recipe::countryside()))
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
        Ok(wayworld_import::collections::parse_toml(text(toml)?, text(path)?)?.recipe)
    })
}

/// Reads what `ww_recipe_to_json` gave, in any of the languages.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ww_recipe_from_json(
    json: *const c_char,
    recipe: *mut WwRecipe,
) -> WwStatus {
    WwRecipe::create(recipe, || {
        serde_json::from_slice(text(json)?.as_bytes())
            .map_err(|error| invalid(format!("that is no recipe: {error}")))
    })
}

/// Frees it. Builders keep their own copies.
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
    recipe.read(|recipe| {
        let text = serde_json::to_string(recipe).map_err(|error| invalid(error.to_string()))?;
        put_text((json, capacity, count), &text)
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
    recipe.write(|recipe| {
        let WwEntry { weight, footprint, turn, min_scale, max_scale, .. } =
            sized_or_default(entry)?;
        let variations = Variations::default()
            .with_rotation(Spread::new([0.0, -turn, 0.0], [0.0, turn, 0.0]))
            .with_scale(Spread::uniform(min_scale, max_scale));
        let mut entry =
            Entry::asset(text(asset)?).with_weight(weight.into()).with_variations(variations);
        if footprint != 0.0 {
            entry = entry.with_footprint(Footprint::round(footprint));
        }
        let (name, library) = (text(collection)?, recipe.library());
        let own = library.collection(name).cloned().unwrap_or_else(|_| Collection::new(name));
        let others = library.collections().iter().filter(|other| other.name() != name).cloned();
        let library =
            Library::with_types(others.chain([own.with_entry(entry)]), library.types().clone())?;
        *recipe = Recipe::new(library, recipe.layers().to_vec())?;
        Ok(())
    })
}

/// Adds a layer that scatters a collection on one material or kind of terrain, or else on all dry
/// walkable ground.
/// Optional: `layer`, `material`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ww_recipe_add_layer(
    recipe: WwRecipe,
    name: *const c_char,
    collection: *const c_char,
    layer: *const WwScatterLayer,
    material: *const c_char,
) -> WwStatus {
    recipe.write(|recipe| {
        let WwScatterLayer { spacing, density, max_slope, clearance, align, noise, .. } =
            sized_or_default(layer)?;
        let mut layer = ScatterLayer::new(text(name)?, text(collection)?, spacing)
            .with_density(density)
            .with_slope(0.0, max_slope)
            .with_clearance(clearance)
            .with_align(align);
        if noise != 0.0 {
            layer = layer.with_mask(Mask::noise(noise, recipe.layers().len() as u64));
        }
        if !text_or_empty(material)?.is_empty() {
            layer = layer.with_material(text_or_empty(material)?);
        }
        *recipe =
            Recipe::new(recipe.library().clone(), recipe.layers().iter().cloned().chain([layer]))?;
        Ok(())
    })
}
