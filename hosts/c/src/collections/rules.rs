//! Rules that lay modules along a length or a line, as for a fence.

use wayworld::collection::{Piece, Rule};

use super::recipe::WwRecipe;
use crate::boundary::*;
use crate::space::{WwTransform, WwVector, arrays};

/// An entry that rules can lay.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct WwModule {
    /// What it is.
    pub pick: u64,
    /// In world units.
    pub length: f64,
    /// Among those with its symbol.
    pub weight: u64,
    /// As 0xRRGGBB.
    pub color: u32,
    /// Whether it stretches.
    pub flexible: bool,
}

/// A module that has been laid.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct WwPiece {
    /// What it is, or 0 for a gap.
    pub pick: u64,
    /// How far along its segment it starts.
    pub start: f64,
    /// With any stretch.
    pub length: f64,
    /// Its middle on the line.
    pub middle: WwVector,
    /// Where its asset goes.
    pub transform: WwTransform,
    /// The position of its segment in the line.
    pub segment: u32,
}

unsafe fn lay(
    recipe: WwRecipe,
    [collection, rule]: [*const c_char; 2],
    list: (*mut WwPiece, usize, usize, *mut usize),
    fill: impl FnOnce(Rule) -> Result<Vec<Piece>>,
) -> WwStatus {
    recipe.read(|it| {
        let all =
            fill(it.library().rule(text(collection)?, text(rule)?)?)?.into_iter().map(|piece| {
                WwPiece {
                    pick: it.picks.pack_maybe(piece.pick),
                    start: piece.start,
                    length: piece.length,
                    middle: piece.middle.into(),
                    transform: (&piece.transform).into(),
                    segment: piece.segment as u32,
                }
            });
        put_sized_list(list, all)
    })
}

/// A collection's modules.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ww_recipe_modules(
    recipe: WwRecipe,
    collection: *const c_char,
    modules: *mut WwModule,
    item_size: usize,
    capacity: usize,
    count: *mut usize,
) -> WwStatus {
    recipe.read(|it| {
        let all = it.library().modules(text(collection)?)?.into_iter().map(|module| {
            let [red, green, blue] = module.color;
            let (pick, color) =
                (it.picks.pack(module.pick), u32::from_be_bytes([0, red, green, blue]));
            WwModule {
                pick,
                length: module.size,
                weight: module.weight,
                color,
                flexible: module.flexible,
            }
        });
        put_sized_list((modules, item_size, capacity, count), all)
    })
}

/// The symbols of `ww_recipe_modules`, in the same order.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ww_recipe_module_symbols(
    recipe: WwRecipe,
    collection: *const c_char,
    texts: *mut c_char,
    capacity: usize,
    count: *mut usize,
) -> WwStatus {
    recipe.read(|it| {
        put_texts(
            (texts, capacity, count),
            it.library().modules(text(collection)?)?.into_iter().map(|it| it.symbol),
        )
    })
}

/// Lays a collection's modules along a length by a rule, such as "Post,[Rail,Post]+".
/// Optional: `seed`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ww_recipe_fill(
    recipe: WwRecipe,
    collection: *const c_char,
    rule: *const c_char,
    length: f64,
    seed: u64,
    pieces: *mut WwPiece,
    item_size: usize,
    capacity: usize,
    count: *mut usize,
) -> WwStatus {
    lay(recipe, [collection, rule], (pieces, item_size, capacity, count), |rule| {
        Ok(rule.fill(length, seed)?)
    })
}

/// Lays a collection's modules by a rule along each segment of a line.
/// Optional: `seed`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ww_recipe_fill_polyline(
    recipe: WwRecipe,
    collection: *const c_char,
    rule: *const c_char,
    points: *const WwVector,
    points_count: usize,
    seed: u64,
    pieces: *mut WwPiece,
    item_size: usize,
    capacity: usize,
    count: *mut usize,
) -> WwStatus {
    lay(recipe, [collection, rule], (pieces, item_size, capacity, count), |rule| {
        Ok(rule.fill_polyline(&arrays(slice(points, points_count)?), seed)?)
    })
}
