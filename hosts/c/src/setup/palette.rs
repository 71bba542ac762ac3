//! Materials and kinds of terrain.

use wayworld::space::Layers;
use wayworld::terrain::{Material, MaterialId, Palette, TerrainKind};

use crate::boundary::*;

/// Nothing: the first material of every palette.
pub const WW_MATERIAL_AIR: u16 = 0;
/// Plain solid ground: the second material of every palette.
pub const WW_MATERIAL_GROUND: u16 = 1;
/// A solid that nobody stands on: the third material of every palette.
pub const WW_MATERIAL_WALL: u16 = 2;
/// The layer of dry land.
pub const WW_LAYER_GROUND: u32 = 1;
/// The layer of the surface of water, which the default profile keeps off.
pub const WW_LAYER_WATER: u32 = 2;
/// The layer of roads and bridges. Higher bits are the game's own.
pub const WW_LAYER_ROAD: u32 = 4;

const _: () = assert!(
    WW_MATERIAL_AIR as usize == MaterialId::AIR.index()
        && WW_MATERIAL_GROUND as usize == MaterialId::GROUND.index()
        && WW_MATERIAL_WALL as usize == MaterialId::WALL.index()
        && WW_LAYER_GROUND == Layers::GROUND.bits()
        && WW_LAYER_WATER == Layers::WATER.bits()
        && WW_LAYER_ROAD == Layers::ROAD.bits()
);

/// A level's materials and kinds of terrain, each numbered from 0.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct WwPalette {
    pub handle: u64,
}
handle!(WwPalette, Palette);

/// What a voxel is made of. By default it is solid, opaque and plain ground.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct WwMaterial {
    pub size: u32,
    /// sRGB, as 0xRRGGBB.
    pub color: u32,
    /// The kind of terrain that its top is.
    pub kind: u8,
    /// Whether it stops bodies.
    pub solid: bool,
    /// Whether it stops sight.
    pub opaque: bool,
    /// Whether one can stand on top of it.
    pub walkable: bool,
    /// Whether it is a ladder for bodies that climb those.
    pub climbable: bool,
}

impl From<&Material> for WwMaterial {
    fn from(material: &Material) -> Self {
        Self {
            size: size_of::<Self>() as u32,
            color: packed(material.color()),
            kind: material.kind().index() as u8,
            solid: material.is_solid(),
            opaque: material.is_opaque(),
            walkable: material.is_walkable(),
            climbable: material.is_climbable(),
        }
    }
}

impl Default for WwMaterial {
    fn default() -> Self {
        Self::from(&Material::new("", [128; 3]))
    }
}

fn packed([red, green, blue]: [u8; 3]) -> u32 {
    u32::from_be_bytes([0, red, green, blue])
}

impl WwPalette {
    pub(crate) fn or_default(self) -> Result<Palette> {
        match self.handle {
            0 => Ok(Palette::default()),
            _ => self.object()?.read(|palette| Ok(palette.clone())),
        }
    }
}

/// Gives a `WwMaterial` of `size` bytes its defaults.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ww_material_init(defaults: *mut WwMaterial, size: usize) {
    init(defaults, size);
}

/// A palette of air, ground and wall.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ww_palette_new(palette: *mut WwPalette) -> WwStatus {
    WwPalette::create(palette, || Ok(Palette::default()))
}

/// Frees it. Levels keep their own copies.
#[unsafe(no_mangle)]
pub extern "C" fn ww_palette_destroy(palette: WwPalette) -> WwStatus {
    palette.destroy()
}

/// Adds a kind of terrain on some layers. `cost` multiplies steps on it: from 0.125 to 250.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ww_palette_add_kind(
    palette: WwPalette,
    name: *const c_char,
    layers: u32,
    cost: f64,
    kind: *mut u8,
) -> WwStatus {
    palette.write(|palette| {
        put(kind, palette.add_kind(text(name)?, Layers::from_bits(layers), cost)?.index() as u8)
    })
}

/// Adds a material.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ww_palette_add(
    palette: WwPalette,
    name: *const c_char,
    material: *const WwMaterial,
    id: *mut u16,
) -> WwStatus {
    palette.write(|palette| {
        let WwMaterial { color, kind, solid, opaque, walkable, climbable, .. } = sized(material)?;
        let [_, color @ ..] = color.to_be_bytes();
        let material = Material::new(text(name)?, color).with_kind(TerrainKind::from_index(kind));
        let material = material.with_solid(solid).with_opaque(opaque).with_walkable(walkable);
        put(id, palette.add(material.with_climbable(climbable))?.index() as u16)
    })
}

/// Every material, in order.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ww_palette_materials(
    palette: WwPalette,
    materials: *mut WwMaterial,
    item_size: usize,
    capacity: usize,
    count: *mut usize,
) -> WwStatus {
    palette.read(|palette| {
        let size = item_size as u32;
        let all = palette.materials().map(|(_, material)| WwMaterial { size, ..material.into() });
        put_sized_list((materials, item_size, capacity, count), all)
    })
}

/// A material's name.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ww_palette_material_name(
    palette: WwPalette,
    material: u16,
    name: *mut c_char,
    capacity: usize,
    count: *mut usize,
) -> WwStatus {
    palette.read(|palette| {
        let found = palette.material(MaterialId::from_index(material));
        let found = found.ok_or_else(|| invalid(format!("there is no material {material}")))?;
        put_text((name, capacity, count), found.name())
    })
}

/// The first material with this name, if there is one.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ww_palette_material_named(
    palette: WwPalette,
    name: *const c_char,
    material: *mut u16,
    found: *mut bool,
) -> WwStatus {
    palette.read(|palette| {
        put_found(material, found, palette.material_named(text(name)?).map(|id| id.index() as u16))
    })
}

/// The kind of terrain with this name, if there is one.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ww_palette_kind_named(
    palette: WwPalette,
    name: *const c_char,
    kind: *mut u8,
    found: *mut bool,
) -> WwStatus {
    palette.read(|palette| {
        put_found(kind, found, palette.kind_named(text(name)?).map(|kind| kind.index() as u8))
    })
}
