//! A node of the game's that an agent moves or follows, in 2D or 3D.

use godot::prelude::*;
use wayworld::Result;

use crate::convert::invalid;
use crate::space::{flatten, lift};

#[derive(Clone)]
pub(super) enum SceneNode {
    Spatial(Gd<Node3D>),
    Flat(Gd<Node2D>),
}

impl SceneNode {
    pub(super) fn new(node: Gd<Node>) -> Result<Self> {
        let flat = |node: Gd<Node>| node.try_cast().map(Self::Flat);
        let unplaced = |node: Gd<Node>| invalid(format!("{node} is no Node3D or Node2D"));
        node.try_cast().map(Self::Spatial).or_else(flat).map_err(unplaced)
    }

    pub(super) fn instance_id(&self) -> u64 {
        let id = match self {
            Self::Spatial(node) => node.instance_id_unchecked(),
            Self::Flat(node) => node.instance_id_unchecked(),
        };
        id.to_i64().cast_unsigned()
    }

    /// Its global position, unless it has been freed or has left the tree.
    pub(super) fn position(&self) -> Option<Vector3> {
        match self {
            Self::Spatial(node) => (node.is_instance_valid() && node.is_inside_tree())
                .then(|| node.get_global_position()),
            Self::Flat(node) => (node.is_instance_valid() && node.is_inside_tree())
                .then(|| lift(node.get_global_position())),
        }
    }
}

/// A change to a node's global transform, for when the server is no longer borrowed.
pub(super) struct Move {
    pub(super) node: SceneNode,
    pub(super) position: Vector3,
    /// The way to turn the node's front: -Z in 3D and +X in 2D, as `look_at` does.
    pub(super) facing: Option<Vector3>,
}

impl Move {
    pub(super) fn apply(self) {
        let Self { node, position, facing } = self;
        match (node, facing) {
            (SceneNode::Spatial(node), _) if !node.is_instance_valid() => {}
            (SceneNode::Flat(node), _) if !node.is_instance_valid() => {}
            (SceneNode::Spatial(mut node), None) => node.set_global_position(position),
            (SceneNode::Spatial(mut node), Some(facing)) => {
                let old = node.get_global_transform().basis;
                let back = -facing.normalized_or_zero();
                let up = old.col_b();
                let right = up.cross(back).normalized_or_zero();
                let [width, depth] = [old.col_a(), old.col_c()].map(Vector3::length);
                let depth_axis = right.cross(up).normalized_or_zero() * depth;
                let turned = Basis::from_cols(right * width, up, depth_axis);
                // A node whose own Y lies along the heading can't be turned about it.
                let basis = if right == Vector3::ZERO { old } else { turned };
                node.set_global_transform(Transform3D::new(basis, position));
            }
            (SceneNode::Flat(mut node), facing) => {
                node.set_global_position(flatten(position));
                if let Some(facing) = facing {
                    node.set_global_rotation(flatten(facing).angle());
                }
            }
        }
    }
}
