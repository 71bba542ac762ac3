//! Chunks as Bevy's meshes, and Bevy's cameras as lenses.

use bevy_app::prelude::*;
use bevy_asset::{Assets, RenderAssetUsages};
use bevy_camera::visibility::{Visibility, VisibilitySystems};
use bevy_camera::{Camera, CameraUpdateSystems};
use bevy_color::{ColorToComponents, LinearRgba, Srgba};
use bevy_ecs::prelude::*;
use bevy_mesh::{Indices, Mesh, Mesh3d, PrimitiveTopology};
use bevy_reflect::Reflect;
use wayworld::terrain::Palette;

use crate::{
    ChunkMesh, Lens, Prop, RemoteAgent, Seen, TerrainChunk, Wayworld, WayworldSystems, culling,
};

/// A child of a [`TerrainChunk`] with a `Mesh3d`, whose vertices have the palette's colours. Give
/// it a material in an observer of `Add`.
#[derive(Component, Clone, Copy, Debug, PartialEq, Eq, Reflect)]
#[reflect(no_auto_register, Component, Clone, Debug, PartialEq)]
#[component(immutable)]
#[non_exhaustive]
pub enum ChunkSurface {
    /// The opaque materials.
    Opaque,
    /// Glass, water and the like.
    Clear,
}

pub(crate) fn build(app: &mut App) {
    app.register_required_components::<TerrainChunk, Visibility>()
        .register_required_components::<Prop, Visibility>()
        .register_required_components::<RemoteAgent, Visibility>()
        .configure_sets(
            PostUpdate,
            WayworldSystems::Cull
                .after(CameraUpdateSystems)
                .before(VisibilitySystems::VisibilityPropagate),
        )
        .add_systems(
            PostUpdate,
            (copy_lenses.before(culling::follow_light), show_seen.after(culling::cull))
                .in_set(WayworldSystems::Cull),
        )
        .add_observer(upload);
}

fn copy_lenses(mut cameras: Query<(&Camera, &mut Lens)>) {
    for (camera, mut lens) in &mut cameras {
        // Bevy works the projection out only once the camera has somewhere to draw.
        let size = camera.physical_viewport_size().filter(|size| size.min_element() > 0);
        lens.set_if_neq(Lens(size.map(|_| camera.clip_from_view())));
    }
}

fn show_seen(mut scenery: Query<(&Seen, &mut Visibility), Changed<Seen>>) {
    for (seen, mut visibility) in &mut scenery {
        visibility.set_if_neq(if seen.get() { Visibility::Inherited } else { Visibility::Hidden });
    }
}

fn upload(
    inserted: On<Insert, ChunkMesh>,
    If(wayworld): If<Res<Wayworld>>,
    If(mut meshes): If<ResMut<Assets<Mesh>>>,
    chunks: Query<(&ChunkMesh, Option<&Children>)>,
    surfaces: Query<&ChunkSurface>,
    mut commands: Commands,
) {
    let Ok((chunk, children)) = chunks.get(inserted.entity) else { return };
    let parts = [
        (ChunkSurface::Opaque, chunk.opaque_indices()),
        (ChunkSurface::Clear, chunk.clear_indices()),
    ];
    for (surface, indices) in parts {
        let old = children.into_iter().flatten().find(|&&it| surfaces.get(it) == Ok(&surface));
        let mesh = convert(chunk, indices, wayworld.view().palette());
        match (old, mesh.map(|mesh| Mesh3d(meshes.add(mesh)))) {
            (Some(&old), Some(mesh)) => _ = commands.entity(old).try_insert(mesh),
            (Some(&old), None) => commands.entity(old).try_despawn(),
            (None, Some(mesh)) => _ = commands.spawn((surface, mesh, ChildOf(inserted.entity))),
            (None, None) => {}
        }
    }
}

/// A Bevy mesh of the triangles in `indices`, with only the range of vertices that they use.
fn convert(chunk: &ChunkMesh, indices: &[u32], palette: &Palette) -> Option<Mesh> {
    let (first, last) = (*indices.iter().min()?, *indices.iter().max()?);
    let used = || first as usize..=last as usize;
    // The four vertices of a quad share a material.
    let colors = Vec::from_iter(chunk.materials()[used()].iter().step_by(4).flat_map(|&id| {
        let [red, green, blue] = palette.material(id).map_or([255; 3], |material| material.color());
        [LinearRgba::from(Srgba::rgb_u8(red, green, blue)).to_f32_array(); 4]
    }));
    let mesh = Mesh::new(PrimitiveTopology::TriangleList, RenderAssetUsages::default())
        .with_inserted_attribute(Mesh::ATTRIBUTE_POSITION, chunk.positions()[used()].to_vec())
        .with_inserted_attribute(Mesh::ATTRIBUTE_NORMAL, chunk.normals()[used()].to_vec())
        .with_inserted_attribute(Mesh::ATTRIBUTE_COLOR, colors)
        .with_inserted_indices(Indices::U32(indices.iter().map(|index| index - first).collect()));
    Some(mesh)
}
