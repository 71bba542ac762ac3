//! A recipe's instances on a level, with no world.

use std::sync::Arc;

use wayworld::bake::BakeSettings;
use wayworld::scatter::{BlueNoise, Instance, Scatter};
use wayworld::terrain::{Area, Terrain};

use super::{WwInstance, WwInstanceId};
use crate::boundary::*;
use crate::collections::packing::Picks;
use crate::collections::recipe::WwRecipe;
use crate::setup::level::WwLevel;
use crate::space::{WwLattice, WwVector};
use crate::world::Workers;

/// A recipe that is fitted to a level and a seed. An instance depends only on those, so areas can
/// be placed in any order, and it is the prop that a world of the same three has.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct WwScatter {
    pub handle: u64,
}
handle!(WwScatter, Scatterer);

pub(crate) struct Scatterer {
    scatter: Scatter,
    level: Arc<dyn Terrain>,
    picks: Picks,
    /// Those of the last area, in order of pick.
    placed: Vec<WwInstance>,
}

impl Scatterer {
    fn find(&self, id: WwInstanceId) -> Result<Option<Instance>> {
        Ok(self.scatter.find(&*self.level, id.into())?)
    }
}

/// Fits a recipe to a level as it is now. For a tile map, give the `lattice` and the `cell` that it
/// is baked with.
/// Optional: `lattice`, `cell`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ww_scatter_new(
    recipe: WwRecipe,
    level: WwLevel,
    seed: u64,
    lattice: MaybeUninit<WwLattice>,
    cell: f64,
    scatter: *mut WwScatter,
) -> WwStatus {
    WwScatter::create(scatter, || {
        let (authored, level) = (recipe.cloned()?, level.terrain()?);
        let (recipe, info) = (&authored.recipe, level.info());
        let scatter = match (code(lattice)?, cell) {
            (WwLattice::Square, 0.0) => Scatter::new(recipe, info, seed)?,
            (lattice, _) => {
                let bake = BakeSettings::for_level(info)
                    .with_lattice(lattice.into())
                    .unless_zero(cell, BakeSettings::with_cell);
                Scatter::on_grid(recipe, info, bake.grid_for(info)?, seed)?
            }
        };
        Ok(Scatterer { scatter, level, picks: authored.picks, placed: Vec::new() })
    })
}

/// Frees it.
#[unsafe(no_mangle)]
pub extern "C" fn ww_scatter_destroy(scatter: WwScatter) -> WwStatus {
    scatter.destroy()
}

/// Places the instances of `width` by `depth` voxel columns from `x` and `z`, on this thread, and
/// says how many there are. `ww_scatter_instances` has them.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ww_scatter_place(
    scatter: WwScatter,
    x: i32,
    z: i32,
    width: u32,
    depth: u32,
    placed: *mut u32,
) -> WwStatus {
    scatter.write(|own| {
        let area = Area::new([x, z], [width, depth])?;
        let all = Workers::new(1)?.run(|| own.scatter.place(&*own.level, area))?;
        own.placed = all.iter().map(|instance| WwInstance::new(instance, &own.picks)).collect();
        own.placed.sort_by_key(|instance| instance.pick);
        put(placed, all.len() as u32)
    })
}

/// The instances of the last area, in order of pick: each run of one pick is a batch to draw.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ww_scatter_instances(
    scatter: WwScatter,
    instances: *mut WwInstance,
    item_size: usize,
    capacity: usize,
    count: *mut usize,
) -> WwStatus {
    scatter.read(|own| {
        put_sized_list((instances, item_size, capacity, count), own.placed.iter().copied())
    })
}

/// The instance with an id, if there is one.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ww_scatter_find(
    scatter: WwScatter,
    id: WwInstanceId,
    instance: *mut WwInstance,
    size: usize,
    found: *mut bool,
) -> WwStatus {
    scatter.read(|own| {
        let known = own.find(id)?.map(|instance| WwInstance::new(&instance, &own.picks));
        put(found, known.is_some()).and(put_sized(instance, size, known.unwrap_or_default()))
    })
}

/// An instance's tags, from every source.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ww_scatter_tags(
    scatter: WwScatter,
    id: WwInstanceId,
    texts: *mut c_char,
    capacity: usize,
    count: *mut usize,
) -> WwStatus {
    scatter.read(|own| {
        let instance = own.find(id)?.ok_or_else(|| invalid("this scatter has no such instance"))?;
        put_texts((texts, capacity, count), own.scatter.tags(&instance)?)
    })
}

/// The instance on whose socket another is, if any.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ww_scatter_parent_of(
    scatter: WwScatter,
    id: WwInstanceId,
    parent: *mut WwInstanceId,
    found: *mut bool,
) -> WwStatus {
    scatter.read(|own| put_found(parent, found, own.scatter.parent_of(id.into()).map(Into::into)))
}

/// The name of an instance's layer, or an empty text.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ww_scatter_layer_of(
    scatter: WwScatter,
    id: WwInstanceId,
    name: *mut c_char,
    capacity: usize,
    count: *mut usize,
) -> WwStatus {
    scatter.read(|own| {
        put_text(
            (name, capacity, count),
            own.scatter.layer_of(id.into()).map_or("", |layer| layer.name()),
        )
    })
}

/// Points at height 0 in a rectangle, no two nearer than `spacing`. Rectangles meet without a seam.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ww_scatter_blue_noise(
    seed: u64,
    spacing: f64,
    min: WwVector,
    max: WwVector,
    points: *mut WwVector,
    capacity: usize,
    count: *mut usize,
) -> WwStatus {
    guard(|| {
        let mut found = Vec::new();
        BlueNoise::new(seed, spacing)?.points(min.xz(), max.xz(), &mut found)?;
        put_list((points, capacity, count), found.into_iter().map(|[x, z]| [x, 0.0, z]))
    })
}
