//! Between Bevy's coordinates and the world's.

use bevy_ecs::entity::Entity;
use bevy_math::bounding::Aabb3d;
use bevy_math::{DQuat, DVec3, Vec3};
use bevy_transform::prelude::*;
use wayworld::Result;
use wayworld::crowd::Order;
use wayworld::graph::Volume;
use wayworld::search::Walker;
use wayworld::space::{self, Lattice, Place};

use super::wrapper::Wayworld;

/// A `Vec3` is in Bevy's coordinates, and a `[f64; 3]` in the world's. Both have Y up and the same
/// units; they differ only by the origin.
impl Wayworld {
    /// The point of the world that is at Bevy's origin.
    pub fn origin(&self) -> DVec3 {
        self.origin
    }

    /// Moves the origin, to keep transforms precise in a large world. Agents, chunks and props
    /// follow in this frame's `PostUpdate`; other entities are the game's to move.
    ///
    /// # Errors
    /// The point is out of range.
    pub fn set_origin(&mut self, origin: DVec3) -> Result<()> {
        self.view().grid().place_at(origin.into())?;
        self.has_origin_moved |= origin != self.origin;
        self.origin = origin;
        Ok(())
    }

    /// A point in the world's coordinates.
    pub fn to_world(&self, point: Vec3) -> [f64; 3] {
        (self.origin + point.as_dvec3()).into()
    }

    /// A position in Bevy's coordinates.
    pub fn to_bevy(&self, position: [f64; 3]) -> Vec3 {
        (DVec3::from(position) - self.origin).as_vec3()
    }

    /// An entity's transform in the world's coordinates.
    pub(crate) fn placement(&self, transform: GlobalTransform) -> space::Transform {
        let (scale, rotation, translation) = transform.to_scale_rotation_translation();
        let mut placement = space::Transform::at(self.to_world(translation));
        placement.rotation = rotation.as_dquat().normalize().to_array();
        placement.with_scale(scale.as_dvec3().into())
    }

    /// The inverse of [`placement`](Self::placement).
    pub(crate) fn transform_of(&self, placement: &space::Transform) -> Transform {
        Transform {
            translation: self.to_bevy(placement.position),
            rotation: DQuat::from_array(placement.rotation).as_quat(),
            scale: DVec3::from(placement.scale).as_vec3(),
        }
    }

    /// The centre of a node's floor.
    pub fn position(&self, place: impl Into<Place>) -> Vec3 {
        self.to_bevy(self.view().grid().position(place.into()))
    }

    /// The voxel that holds a point, for an [`Edit`](wayworld::Edit).
    ///
    /// # Errors
    /// The point is out of range.
    pub fn voxel_at(&self, point: Vec3) -> Result<[i32; 3]> {
        let (position, size) = (self.to_world(point), self.terrain().info().voxel_size());
        self.view().grid().place_at(position)?;
        Ok(position.map(|v| (v / size).floor() as i32))
    }

    /// The node that a point [snaps](wayworld::search::View::snap) to. If there is none, or it is
    /// not loaded, this is the place of the point itself.
    ///
    /// # Errors
    /// The point is out of range.
    pub fn place_near(&self, walker: Walker, point: Vec3) -> Result<Place> {
        self.floor_or_place(walker, self.to_world(point))
    }

    pub(crate) fn floor_or_place(&self, walker: Walker, position: [f64; 3]) -> Result<Place> {
        let floor = self.view().snap(walker, position).ok().flatten();
        floor.map_or_else(|| self.view().grid().place_at(position), Ok)
    }

    /// Puts an entity's agent on a point, or as near to it as there is room. It keeps its goal.
    /// To teleport a driven agent, set its `Transform` instead.
    ///
    /// # Errors
    /// The entity has no agent, or the point is out of range.
    pub fn teleport(&mut self, entity: Entity, point: Vec3) -> Result<()> {
        let id = self.agent_id(entity)?;
        let position = self.to_world(point);
        self.order(id, Order::TeleportTo(position))
    }

    /// The places between two corners, for a door or for paint.
    ///
    /// # Errors
    /// A corner is out of range.
    pub fn volume(&self, corner: Vec3, other: Vec3) -> Result<Volume> {
        let place = |point| self.view().grid().place_at(self.to_world(point));
        Ok(Volume::new(place(corner)?, place(other)?))
    }

    /// The box around the cells of a volume, from its lowest floor to its highest.
    pub fn bounds(&self, volume: Volume) -> Aabb3d {
        let grid = self.view().grid();
        let (min, max) = (volume.min(), volume.max());
        let (mut low, mut high) = (self.position(min), self.position(max));
        // Every other row of hexagons lies further along X.
        if grid.lattice() == Lattice::Hex && min.z < max.z {
            low.x = low.x.min(self.position(Place { z: min.z + 1, ..min }).x);
            high.x = high.x.max(self.position(Place { z: max.z - 1, ..max }).x);
        }
        let margin = Vec3::new(0.5, 0.0, 0.5) * grid.cell() as f32;
        Aabb3d { min: (low - margin).into(), max: (high + margin).into() }
    }
}
