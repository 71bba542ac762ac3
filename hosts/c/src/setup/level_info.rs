//! What a level says of itself.

use wayworld::bake::BodyId;
use wayworld::pack::Pack;
use wayworld::space::Column;
use wayworld::terrain::{Area, Generator};

use super::level::{Level, WwLevel};
use crate::boundary::*;
use crate::space::{WwPlace, WwVector, WwVolume};
use crate::world::Workers;

/// Dry land that is joined by steps and declared links that lead both ways, with every door open.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct WwIsland {
    /// How many nodes it has.
    pub nodes: u64,
    /// One of them.
    pub place: WwPlace,
}

/// A gap that is too narrow for a body by less than half its width, and that cuts off an island.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct WwNarrowGap {
    /// The nodes of the smaller island.
    pub nodes_cut_off: u64,
    /// Where it is.
    pub position: WwVector,
}

impl WwLevel {
    fn pack(self, body: impl FnOnce(&Pack) -> Result) -> WwStatus {
        self.read(|level| match level {
            Level::Packed(pack, _) => body(pack),
            _ => Err(invalid("this level is no pack")),
        })
    }
}

/// The material of a voxel.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ww_level_voxel(
    level: WwLevel,
    voxel: WwPlace,
    material: *mut u16,
) -> WwStatus {
    guard(|| put(material, level.terrain()?.voxel(voxel.into())?.index() as u16))
}

/// What looked wrong with it when it was read.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ww_level_warnings(
    level: WwLevel,
    texts: *mut c_char,
    capacity: usize,
    count: *mut usize,
) -> WwStatus {
    guard(|| put_texts((texts, capacity, count), level.terrain()?.info().warnings()))
}

/// A line for each node of a mesh's file that a name or a rule left out or changed.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ww_level_notes(
    level: WwLevel,
    texts: *mut c_char,
    capacity: usize,
    count: *mut usize,
) -> WwStatus {
    guard(|| put_texts((texts, capacity, count), level.terrain()?.info().notes()))
}

/// The names of the keys that its doors need. The first is the lowest bit.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ww_level_keys(
    level: WwLevel,
    texts: *mut c_char,
    capacity: usize,
    count: *mut usize,
) -> WwStatus {
    guard(|| put_texts((texts, capacity, count), level.terrain()?.info().keys()))
}

/// The place of a Tiled map's tile. They differ on staggered and hexagonal maps.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ww_level_place_of_tile(
    level: WwLevel,
    x: i32,
    y: i32,
    place: *mut WwPlace,
) -> WwStatus {
    guard(|| put(place, level.terrain()?.info().tile_layout().column([x, y]).at(0).into()))
}

/// The tile of a place, as its `x` and `y`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ww_level_tile_of_place(
    level: WwLevel,
    place: WwPlace,
    tile: *mut WwPlace,
) -> WwStatus {
    guard(|| {
        let [x, y] = level.terrain()?.info().tile_layout().tile(Column::new(place.x, place.z));
        put(tile, WwPlace { x, y, z: 0 })
    })
}

/// A pack's islands, the largest first. It reads every region.
/// Optional: `body`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ww_level_islands(
    level: WwLevel,
    body: u8,
    islands: *mut WwIsland,
    item_size: usize,
    capacity: usize,
    count: *mut usize,
) -> WwStatus {
    level.pack(|pack| {
        let all = Workers::new(1)?.run(|| pack.islands(BodyId::from_index(body)))?;
        put_sized_list(
            (islands, item_size, capacity, count),
            all.iter().map(|it| WwIsland { nodes: it.nodes, place: it.place.into() }),
        )
    })
}

/// The doorways of a pack to widen. It reads every region.
/// Optional: `body`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ww_level_narrow_gaps(
    level: WwLevel,
    body: u8,
    gaps: *mut WwNarrowGap,
    item_size: usize,
    capacity: usize,
    count: *mut usize,
) -> WwStatus {
    level.pack(|pack| {
        let all = Workers::new(1)?.run(|| pack.narrow_gaps(BodyId::from_index(body)))?;
        put_sized_list(
            (gaps, item_size, capacity, count),
            all.iter().map(|it| WwNarrowGap {
                nodes_cut_off: it.nodes_cut_off,
                position: it.position.into(),
            }),
        )
    })
}

/// The entrances of the generated countryside's houses, as boxes of voxels, in `width` by `depth`
/// columns from `x` and `z`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ww_level_doorways(
    seed: u64,
    x: i32,
    z: i32,
    width: u32,
    depth: u32,
    doorways: *mut WwVolume,
    capacity: usize,
    count: *mut usize,
) -> WwStatus {
    guard(|| {
        let land = Generator::new(seed);
        let all = land.doorways(Area::new([x, z], [width, depth])?);
        put_list(
            (doorways, capacity, count),
            Vec::from_iter(all.map(|it| WwVolume { min: it.min.into(), max: it.max.into() })),
        )
    })
}
