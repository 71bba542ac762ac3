//! What grows where.

use wayworld::scatter::{Exclusion, IndexSource, Mask, Recipe, ScatterLayer};

use super::picking::{WwDistribution, WwFit, WwPicking};
use super::recipe::WwRecipe;
use crate::boundary::*;
use crate::space::WwVector;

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
    /// The gentlest ground, in degrees.
    pub min_slope: f64,
    /// The lowest ground. With 0 to 0 it is any.
    pub min_height: f64,
    /// The highest.
    pub max_height: f64,
    /// The headroom that floors under a roof need, or 0 to leave them bare.
    pub caves: f64,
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
            min_slope: 0.0,
            min_height: 0.0,
            max_height: 0.0,
            caves: 0.0,
        }
    }
}

/// A field from 0 to 1 over the ground: noise, or a grey image if it is given pixels.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct WwMask {
    pub size: u32,
    /// The pixels in a row of the image.
    pub width: u32,
    /// The size of the noise's patches, in world units.
    pub noise: f64,
    /// Masks with the same channel and size have the same noise.
    pub channel: u64,
    /// The corner of the image with the least X and Z.
    pub image_min: WwVector,
    /// The one with the greatest.
    pub image_max: WwVector,
    /// The value that keeps no points. With 0 to 0 the ramp is Wayworld's.
    pub ramp_none: f64,
    /// The value that keeps all.
    pub ramp_all: f64,
}
zero_by_default!(WwMask);

impl WwMask {
    fn to_mask(self, pixels: &[u8]) -> Mask {
        let mask = match pixels {
            [] => Mask::noise(self.noise, self.channel),
            _ => Mask::image(self.image_min.xz(), self.image_max.xz(), self.width, pixels.to_vec()),
        };
        mask.unless_zero([self.ramp_none, self.ramp_all], |mask, [none, all]| {
            mask.with_ramp(none, all)
        })
    }
}

/// What a layer's index is measured from at each point.
#[repr(C)]
#[derive(Clone, Copy)]
#[allow(dead_code, reason = "callers make these")]
pub enum WwIndexSource {
    /// The ground's height.
    Height,
    /// Its slope.
    Slope,
    /// A mask.
    Mask,
}
codes!(WwIndexSource::Mask);

/// Gives a `WwScatterLayer` of `size` bytes its defaults.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ww_scatter_layer_init(defaults: *mut WwScatterLayer, size: usize) {
    init(defaults, size);
}

/// Gives a `WwMask` of `size` bytes its defaults.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ww_mask_init(defaults: *mut WwMask, size: usize) {
    init(defaults, size);
}

impl WwRecipe {
    /// `make` is given the layer's settings. A layer on sockets has no ground, so it gets no slope.
    unsafe fn add_layer(
        self,
        settings: *const WwScatterLayer,
        material: *const c_char,
        make: impl FnOnce(&WwScatterLayer) -> Result<ScatterLayer>,
    ) -> WwStatus {
        self.write(|it| {
            let (raw, layers) = (sized_or_default(settings)?, it.recipe.layers());
            let slope = [raw.min_slope, raw.max_slope];
            let layer = make(&raw)?
                .with_density(raw.density)
                .with_clearance(raw.clearance)
                .with_align(raw.align)
                .when(slope != [0.0, 90.0], |layer| layer.with_slope(raw.min_slope, raw.max_slope))
                .unless_zero([raw.min_height, raw.max_height], |layer, [min, max]| {
                    layer.with_height(min, max)
                })
                .unless_zero(raw.caves, ScatterLayer::with_caves)
                .unless_zero(raw.noise, |layer, size| {
                    layer.with_mask(Mask::noise(size, layers.len() as u64))
                })
                .maybe(text_if_any(material)?, ScatterLayer::with_material);
            it.recipe = Recipe::new(it.library().clone(), layers.iter().cloned().chain([layer]))?;
            Ok(())
        })
    }

    unsafe fn change_layer(
        self,
        name: *const c_char,
        make: impl FnOnce(ScatterLayer) -> Result<ScatterLayer>,
    ) -> WwStatus {
        self.write(|it| {
            let (name, mut layers) = (text(name)?, it.recipe.layers().to_vec());
            let layer = layers.iter_mut().find(|layer| layer.name() == name);
            let layer = layer.ok_or_else(|| invalid(format!("there is no layer `{name}`")))?;
            *layer = make(layer.clone())?;
            it.recipe = Recipe::new(it.library().clone(), layers)?;
            Ok(())
        })
    }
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
    recipe.add_layer(layer, material, |raw| {
        Ok(ScatterLayer::new(text(name)?, text(collection)?, raw.spacing)
            .with_slope(raw.min_slope, raw.max_slope))
    })
}

/// Adds a layer that lays modules by a rule along lines, whose heights are not read. `lengths` says
/// how many of the points each line has, and without it they are one line.
/// Optional: `lengths`, `layer`, `material`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ww_recipe_add_line_layer(
    recipe: WwRecipe,
    name: *const c_char,
    collection: *const c_char,
    rule: *const c_char,
    points: *const WwVector,
    points_count: usize,
    lengths: *const u32,
    lengths_count: usize,
    layer: *const WwScatterLayer,
    material: *const c_char,
) -> WwStatus {
    recipe.add_layer(layer, material, |_| {
        let (mut rest, lengths) = (
            slice(points, points_count)?.iter().map(|point| point.xz()),
            slice(lengths, lengths_count)?,
        );
        if !lengths.is_empty()
            && lengths.iter().map(|&it| u64::from(it)).sum::<u64>() != points_count as u64
        {
            return Err(invalid(format!(
                "the lines' lengths don't add up to their {points_count} points"
            )));
        }
        let lines = match lengths {
            [] => vec![rest.collect()],
            _ => lengths
                .iter()
                .map(|&length| rest.by_ref().take(length as usize).collect())
                .collect(),
        };
        Ok(ScatterLayer::along(text(name)?, text(collection)?, text(rule)?, lines))
    })
}

/// Adds a layer that lays modules by a rule just inside the straight edges of a material.
/// Optional: `layer`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ww_recipe_add_border_layer(
    recipe: WwRecipe,
    name: *const c_char,
    collection: *const c_char,
    rule: *const c_char,
    material: *const c_char,
    layer: *const WwScatterLayer,
) -> WwStatus {
    recipe.add_layer(layer, material, |_| {
        Ok(ScatterLayer::border(text(name)?, text(collection)?, text(rule)?))
    })
}

/// Adds a layer that puts a pick on the sockets of the instances of an earlier one. `sockets` are
/// names or tags between commas, where "hook*" is all that start so. Without them it takes every socket.
/// Optional: `sockets`, `layer`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ww_recipe_add_socket_layer(
    recipe: WwRecipe,
    name: *const c_char,
    collection: *const c_char,
    parent: *const c_char,
    sockets: *const c_char,
    layer: *const WwScatterLayer,
) -> WwStatus {
    recipe.add_layer(layer, std::ptr::null(), |_| {
        let sockets = Vec::from_iter(
            text_if_any(sockets)?.into_iter().flat_map(|all| all.split(',')).map(str::trim),
        );
        Ok(ScatterLayer::on_sockets(text(name)?, text(collection)?, text(parent)?, &sockets))
    })
}

/// Allows a layer one more material or kind of terrain.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ww_recipe_add_material(
    recipe: WwRecipe,
    layer: *const c_char,
    material: *const c_char,
) -> WwStatus {
    recipe.change_layer(layer, |layer| Ok(layer.with_material(text(material)?)))
}

/// Has a layer keep each point with the chance that a mask gives. A point must pass all its masks.
/// Optional: `pixels`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ww_recipe_add_mask(
    recipe: WwRecipe,
    layer: *const c_char,
    mask: *const WwMask,
    pixels: *const u8,
    pixels_count: usize,
) -> WwStatus {
    recipe.change_layer(layer, |layer| {
        Ok(layer.with_mask(sized(mask)?.to_mask(slice(pixels, pixels_count)?)))
    })
}

/// Has a layer leave an area bare: the circle of a `radius` round one point, the rectangle between
/// two, or the polygon of more.
/// Optional: `radius`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ww_recipe_exclude(
    recipe: WwRecipe,
    layer: *const c_char,
    points: *const WwVector,
    points_count: usize,
    radius: f64,
) -> WwStatus {
    recipe.change_layer(layer, |layer| {
        Ok(layer.with_exclusion(match slice(points, points_count)? {
            [center] => Exclusion::Circle(center.xz(), radius),
            [a, b] => {
                Exclusion::Rectangle([a.x.min(b.x), a.z.min(b.z)], [a.x.max(b.x), a.z.max(b.z)])
            }
            corners => Exclusion::Polygon(corners.iter().map(|corner| corner.xz()).collect()),
        }))
    })
}

/// Has a layer stay this far from the points of an earlier one.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ww_recipe_keep_from(
    recipe: WwRecipe,
    layer: *const c_char,
    other: *const c_char,
    distance: f64,
) -> WwStatus {
    recipe.change_layer(layer, |layer| Ok(layer.with_distance_from(text(other)?, distance)))
}

/// Has a layer pick within a category.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ww_recipe_set_category(
    recipe: WwRecipe,
    layer: *const c_char,
    category: *const c_char,
) -> WwStatus {
    recipe.change_layer(layer, |layer| Ok(layer.with_category(text(category)?)))
}

/// Has a layer fit each asset to a box around its point.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ww_recipe_set_fit(
    recipe: WwRecipe,
    layer: *const c_char,
    fit: *const WwFit,
) -> WwStatus {
    recipe.change_layer(layer, |layer| Ok(layer.with_fit(sized(fit)?.to_fit()?)))
}

/// Sets how a layer picks entries, or with `of_variants` their variants. An index is measured from
/// the `source`, and without a range of its own it is spread over the source's usual one.
/// Optional: `of_variants`, `source`, `mask`, `pixels`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ww_recipe_set_picking(
    recipe: WwRecipe,
    layer: *const c_char,
    picking: *const WwPicking,
    of_variants: bool,
    source: MaybeUninit<WwIndexSource>,
    mask: *const WwMask,
    pixels: *const u8,
    pixels_count: usize,
) -> WwStatus {
    recipe.change_layer(layer, |layer| {
        let picking = sized(picking)?;
        let source = match code(source)? {
            WwIndexSource::Height => IndexSource::Height,
            WwIndexSource::Slope => IndexSource::Slope,
            WwIndexSource::Mask => {
                IndexSource::Mask(sized(mask)?.to_mask(slice(pixels, pixels_count)?))
            }
        };
        Ok(match (code(picking.distribution)?, of_variants) {
            (WwDistribution::Index, false) => layer.with_index(source, picking.index_mode()?),
            (WwDistribution::Index, true) => {
                layer.with_variant_index(source, picking.index_mode()?)
            }
            (_, false) => layer.with_distribution(picking.to_distribution()?),
            (_, true) => layer.with_variant_distribution(picking.to_distribution()?),
        })
    })
}
