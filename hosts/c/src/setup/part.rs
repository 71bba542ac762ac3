//! Parts, and the scenes that are made of them.

use std::sync::Arc;

use wayworld::terrain::{Part, Scene};

use super::level::{Level, WwLevel, WwMeshSettings};
use super::palette::WwPalette;
use crate::boundary::*;
use crate::space::{WwRotation, WwTransform, WwVector, triples_of};

/// The shape of a mesh, a heightmap or voxels. Scenes and worlds take any number of instances of it,
/// which share its triangles.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct WwPart {
    pub handle: u64,
}
handle!(WwPart, Part);

impl WwPart {
    pub(crate) fn instance(self, at: WwTransform) -> Result<Part> {
        self.object()?.read(|part| Ok(part.clone().with_transform(at.into())))
    }
}

/// Triangles of plain ground: three `positions` for each vertex, and three `indices` for each triangle.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ww_part_mesh(
    positions: *const f32,
    positions_count: usize,
    indices: *const u32,
    indices_count: usize,
    part: *mut WwPart,
) -> WwStatus {
    WwPart::create(part, || {
        let vertices = triples_of(slice(positions, positions_count)?, "vertex")?;
        let triangles = triples_of(slice(indices, indices_count)?, "triangle")?;
        Ok(Part::mesh(vertices.iter().copied(), triangles.iter().copied())?)
    })
}

/// The shape and materials that a mesh, a heightmap or a level of voxels has now.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ww_part_from_level(level: WwLevel, part: *mut WwPart) -> WwStatus {
    WwPart::create(part, || level.object()?.read(|level| Ok(level.terrain().to_part()?)))
}

/// Makes its later instances wholly of their level's material with this name, such as `wall`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ww_part_set_material(part: WwPart, name: *const c_char) -> WwStatus {
    part.write(|part| {
        *part = part.clone().with_material(text(name)?);
        Ok(())
    })
}

/// Frees it. Its instances go on without it.
#[unsafe(no_mangle)]
pub extern "C" fn ww_part_destroy(part: WwPart) -> WwStatus {
    part.destroy()
}

/// An empty level for `ww_level_add_part`, or for a world that is given its parts as it runs.
/// Optional: `settings`, `palette`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ww_level_scene(
    settings: *const WwMeshSettings,
    palette: WwPalette,
    level: *mut WwLevel,
) -> WwStatus {
    WwLevel::create(level, || {
        let settings = sized_or_default(settings)?.to_settings()?;
        Ok(Level::Scene(Arc::new(Scene::new(palette.or_default()?, &settings)?)))
    })
}

/// Adds an instance of a part to a scene. A rotation or a scale of all zeros is none.
/// Optional: `rotation`, `scale`.
#[unsafe(no_mangle)]
pub extern "C" fn ww_level_add_part(
    level: WwLevel,
    part: WwPart,
    position: WwVector,
    rotation: WwRotation,
    scale: WwVector,
) -> WwStatus {
    level.write(|level| {
        let Level::Scene(scene) = level.shape() else {
            return Err(invalid("this level is not a scene"));
        };
        Ok(Arc::make_mut(scene).add(part.instance(WwTransform { position, rotation, scale })?)?)
    })
}

/// Adds another level to a scene as a part, with its doors and links.
/// Optional: `rotation`, `scale`.
#[unsafe(no_mangle)]
pub extern "C" fn ww_level_add_level(
    level: WwLevel,
    other: WwLevel,
    position: WwVector,
    rotation: WwRotation,
    scale: WwVector,
) -> WwStatus {
    guard(|| {
        let other = other.terrain()?;
        level.object()?.write(|level| {
            let Level::Scene(scene) = level.shape() else {
                return Err(invalid("this level is not a scene"));
            };
            Ok(Arc::make_mut(scene)
                .add_level(&*other, WwTransform { position, rotation, scale })?)
        })
    })
}
