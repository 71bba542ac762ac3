//! Reads the triangles of meshes and colliders.

#[cfg(feature = "avian")]
use avian3d::collision::collider::trimesh_builder::TrimeshBuilder;
#[cfg(feature = "avian")]
use avian3d::prelude::{Collider, ColliderDisabled, Sensor};
#[cfg(feature = "avian")]
use bevy_ecs::prelude::*;
use bevy_math::{Mat3A, Vec3};
use bevy_mesh::{Indices, Mesh, PrimitiveTopology};
use wayworld::terrain::Part;
use wayworld::{Error, ErrorKind, Result};

/// Each collider, with whether it is a sensor and whether it is disabled.
#[cfg(feature = "avian")]
pub(super) type Colliders<'w, 's> =
    Query<'w, 's, (&'static Collider, Has<Sensor>, Has<ColliderDisabled>)>;

#[derive(Default)]
pub(super) struct Triangles {
    vertices: Vec<Vec3>,
    indices: Vec<[u32; 3]>,
}

impl Triangles {
    /// Reads a mesh's triangles. A mesh of points or lines has none.
    pub(super) fn of_mesh(mesh: &Mesh) -> Result<Self> {
        let refusal = |cause| Error::new(ErrorKind::Invalid, cause);
        let extracted =
            |_| refusal("only the GPU has its mesh: give that `RenderAssetUsages::MAIN_WORLD` too");
        let positions = mesh.try_attribute_option(Mesh::ATTRIBUTE_POSITION).map_err(extracted)?;
        let Some(positions) = positions else { return Ok(Self::default()) };
        let positions = positions
            .as_float3()
            .ok_or_else(|| refusal("its mesh's positions are not `Float32x3`"))?;
        let list = match mesh.try_indices_option().map_err(extracted)? {
            Some(indices) => Vec::from_iter(indices.iter().map(|index| index as u32)),
            None => Vec::from_iter(0..positions.len() as u32),
        };
        let indices = match mesh.primitive_topology() {
            PrimitiveTopology::TriangleList => list.as_chunks().0.to_vec(),
            PrimitiveTopology::TriangleStrip => {
                let restart = if let Some(Indices::U16(_)) = mesh.indices() {
                    u16::MAX.into()
                } else {
                    u32::MAX
                };
                list.split(|&index| index == restart).flat_map(strip).collect()
            }
            _ => Vec::new(),
        };
        Ok(Self { vertices: positions.iter().copied().map(Vec3::from).collect(), indices })
    }

    /// Triangulates a collider without its scale, which the entity's transform supplies.
    #[cfg(feature = "avian")]
    pub(super) fn of_collider(collider: &Collider) -> Result<Self> {
        let mesh = TrimeshBuilder::new(collider.shape().clone()).build().map_err(|error| {
            Error::new(ErrorKind::Invalid, format!("its collider has no triangles: {error}"))
        })?;
        Ok(Self { vertices: mesh.vertices, indices: mesh.indices })
    }

    pub(super) fn into_part(mut self, shear: Option<Mat3A>) -> Result<Option<Part>> {
        if self.indices.is_empty() {
            return Ok(None);
        }
        if let Some(shear) = shear {
            self.vertices.iter_mut().for_each(|vertex| *vertex = shear * *vertex);
            // A mirror turns triangles inside out.
            if shear.determinant() < 0.0 {
                self.indices.iter_mut().for_each(|triangle| triangle.reverse());
            }
        }
        Part::mesh(self.vertices.iter().map(Vec3::to_array), self.indices).map(Some)
    }
}

/// Every other triangle of a strip is wound the other way.
fn strip(indices: &[u32]) -> impl Iterator<Item = [u32; 3]> {
    let wound =
        |(at, &[a, b, c]): (usize, &[u32; 3])| if at % 2 == 0 { [a, b, c] } else { [b, a, c] };
    indices.array_windows().enumerate().map(wound)
}
