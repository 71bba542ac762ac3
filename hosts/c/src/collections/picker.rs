//! Picks for a game's own points.

use wayworld::collection::{OnUnknown, PickSettings, Picker, Point, TagSources};

use super::packing::Picks;
use super::picking::{WwFit, WwPicking};
use super::recipe::WwRecipe;
use crate::boundary::*;
use crate::space::{WwRotation, WwTransform, WwVector};

/// The tags of the entry that was picked.
pub const WW_TAG_ASSET: u32 = 1;
/// Those of the entries that were passed on the way to it.
pub const WW_TAG_HIERARCHY: u32 = 2;
/// Those of the subcollections that were entered.
pub const WW_TAG_COLLECTION: u32 = 4;
/// Those of the collection that the pick began in.
pub const WW_TAG_ROOT_COLLECTION: u32 = 8;
/// Those of the entry that was chosen there.
pub const WW_TAG_ROOT_ASSET: u32 = 16;

/// Picks from a collection, on any number of threads at once. A pick depends only on the seed and
/// the point, in every language. The recipe says what it carries.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct WwPicker {
    pub handle: u64,
}
handle!(WwPicker, (Picker, Picks));

/// What a point gets if its category or collection does not exist.
#[repr(C)]
#[derive(Clone, Copy)]
#[allow(dead_code, reason = "callers make these")]
pub enum WwOnUnknown {
    /// Nothing.
    Skip,
    /// The pick that it would get without that name.
    Main,
    /// The call fails.
    Error,
}
codes!(WwOnUnknown::Error);

/// Something to pick an entry for, such as a spot on the ground or a socket.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct WwPickPoint {
    /// What its random choices depend on.
    pub id: u64,
    /// What `WW_DISTRIBUTION_INDEX` picks its entry by, with `has_index`. NaN picks nothing.
    pub index: f64,
    /// The same for its variant, with `has_variant_index`.
    pub variant_index: f64,
    /// Without it, its id is its index.
    pub has_index: bool,
    /// The same for its variant.
    pub has_variant_index: bool,
}

impl WwPickPoint {
    fn within<'a>(self, [category, collection]: [Option<&'a str>; 2]) -> Point<'a> {
        Point::new(self.id)
            .when(self.has_index, |point| point.with_index(self.index))
            .when(self.has_variant_index, |point| point.with_variant_index(self.variant_index))
            .maybe(category, Point::with_category)
            .maybe(collection, Point::with_collection)
    }
}

/// A pick, and how likely it was.
#[repr(C)]
#[derive(Clone, Copy, Default)]
pub struct WwPickTrace {
    /// The pick.
    pub pick: u64,
    /// Its entry's, as authored.
    pub weight: u64,
    /// That over the total that it was chosen among.
    pub normalized_weight: f64,
    /// 1 minus that.
    pub inverted_weight: f64,
    /// Of the whole chain of choices.
    pub probability: f64,
}

unsafe fn names<'a>(
    category: *const c_char,
    collection: *const c_char,
) -> Result<[Option<&'a str>; 2]> {
    Ok([text_if_any(category)?, text_if_any(collection)?])
}

fn tag_sources(bits: u32) -> Result<TagSources> {
    let known = [
        (WW_TAG_ASSET, TagSources::ASSET),
        (WW_TAG_HIERARCHY, TagSources::HIERARCHY),
        (WW_TAG_COLLECTION, TagSources::COLLECTION),
        (WW_TAG_ROOT_COLLECTION, TagSources::ROOT_COLLECTION),
        (WW_TAG_ROOT_ASSET, TagSources::ROOT_ASSET),
    ];
    if bits >> known.len() != 0 {
        return Err(invalid(format!("{bits} is no sum of sources of tags")));
    }
    let chosen = known.into_iter().filter(|(bit, _)| bits & bit != 0).map(|(_, source)| source);
    Ok(chosen.reduce(|all, source| all | source).unwrap_or(TagSources::ALL))
}

/// A picker for one of a recipe's collections. `entries` and `variants` say how each is chosen.
/// Optional: `seed`, `entries`, `variants`, `on_unknown`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ww_picker_new(
    recipe: WwRecipe,
    collection: *const c_char,
    seed: u64,
    entries: *const WwPicking,
    variants: *const WwPicking,
    on_unknown: MaybeUninit<WwOnUnknown>,
    picker: *mut WwPicker,
) -> WwStatus {
    WwPicker::create(picker, || {
        let settings = PickSettings::default()
            .with_seed(seed)
            .with_distribution(sized_or_default(entries)?.to_distribution()?)
            .with_variant_distribution(sized_or_default(variants)?.to_distribution()?)
            .with_on_unknown(match code(on_unknown)? {
                WwOnUnknown::Skip => OnUnknown::Skip,
                WwOnUnknown::Main => OnUnknown::Main,
                WwOnUnknown::Error => OnUnknown::Error,
            });
        recipe
            .object()?
            .read(|it| Ok((it.library().picker(text(collection)?, &settings)?, it.picks.clone())))
    })
}

/// Frees it.
#[unsafe(no_mangle)]
pub extern "C" fn ww_picker_destroy(picker: WwPicker) -> WwStatus {
    picker.destroy()
}

/// An id for a point that has a name.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ww_picker_point_id(name: *const c_char, id: *mut u64) -> WwStatus {
    guard(|| put(id, Point::named(text(name)?).id()))
}

/// A point's pick, unless it gets a gap. It may be held to a `category`, or pick from another `collection`.
/// Optional: `category`, `collection`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ww_picker_pick(
    picker: WwPicker,
    point: WwPickPoint,
    category: *const c_char,
    collection: *const c_char,
    pick: *mut u64,
    found: *mut bool,
) -> WwStatus {
    picker.read(|(picker, picks)| {
        put_found(
            pick,
            found,
            picker.pick(&point.within(names(category, collection)?))?.map(|it| picks.pack(it)),
        )
    })
}

/// The pick of each id, with 0 for a gap. It is the fastest way.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ww_picker_pick_ids(
    picker: WwPicker,
    ids: *const u64,
    ids_count: usize,
    picks: *mut u64,
    capacity: usize,
    count: *mut usize,
) -> WwStatus {
    picker.read(|(picker, packer)| {
        let mut chosen = Vec::new();
        picker.pick_ids(slice(ids, ids_count)?.iter().copied(), &mut chosen);
        put_list((picks, capacity, count), chosen.into_iter().map(|pick| packer.pack_maybe(pick)))
    })
}

/// The pick of each point, with 0 for a gap.
/// Optional: `category`, `collection`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ww_picker_pick_all(
    picker: WwPicker,
    points: *const WwPickPoint,
    points_count: usize,
    category: *const c_char,
    collection: *const c_char,
    picks: *mut u64,
    capacity: usize,
    count: *mut usize,
) -> WwStatus {
    picker.read(|(picker, packer)| {
        let (names, mut chosen) = (names(category, collection)?, Vec::new());
        picker.pick_all(
            slice(points, points_count)?.iter().map(|point| point.within(names)),
            &mut chosen,
        )?;
        put_list((picks, capacity, count), chosen.into_iter().map(|pick| packer.pack_maybe(pick)))
    })
}

/// A point's pick with its weights, unless it gets a gap.
/// Optional: `category`, `collection`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ww_picker_trace(
    picker: WwPicker,
    point: WwPickPoint,
    category: *const c_char,
    collection: *const c_char,
    trace: *mut WwPickTrace,
    size: usize,
    found: *mut bool,
) -> WwStatus {
    picker.read(|(picker, picks)| {
        let traced =
            picker.trace(&point.within(names(category, collection)?))?.map(|it| WwPickTrace {
                pick: picks.pack(it.pick()),
                weight: it.weight(),
                normalized_weight: it.normalized_weight(),
                inverted_weight: it.inverted_weight(),
                probability: it.probability(),
            });
        put(found, traced.is_some()).and(put_sized(trace, size, traced.unwrap_or_default()))
    })
}

/// The tags of a point's pick, from the sum of some `sources`, or from all with 0.
/// Optional: `sources`, `category`, `collection`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ww_picker_tags(
    picker: WwPicker,
    point: WwPickPoint,
    sources: u32,
    category: *const c_char,
    collection: *const c_char,
    texts: *mut c_char,
    capacity: usize,
    count: *mut usize,
) -> WwStatus {
    picker.read(|(picker, _)| {
        let (sources, trace) =
            (tag_sources(sources)?, picker.trace(&point.within(names(category, collection)?))?);
        put_texts((texts, capacity, count), trace.iter().flat_map(|trace| trace.tags(sources)))
    })
}

/// Where a point's pick goes: the point's own transform, then the entry's random variations, and
/// within those the `fit` if there is one.
/// Optional: `rotation`, `scale`, `fit`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ww_picker_place(
    picker: WwPicker,
    pick: u64,
    id: u64,
    position: WwVector,
    rotation: WwRotation,
    scale: WwVector,
    fit: *const WwFit,
    transform: *mut WwTransform,
) -> WwStatus {
    picker.read(|(picker, picks)| {
        let fit = (!fit.is_null()).then(|| sized(fit)?.to_fit()).transpose()?;
        let at = WwTransform { position, rotation, scale }.into();
        put(
            transform,
            (&picker.place(picks.unpack(pick)?, &Point::new(id), &at, fit.as_ref())?).into(),
        )
    })
}
