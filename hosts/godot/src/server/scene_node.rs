//! The game's nodes that agents move, follow and report to, in 2D or 3D.

use godot::prelude::*;
use wayworld::Result;

use crate::convert::invalid;
use crate::space::{Space, flatten, lift, lift_transform};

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

    /// The global transform of an agent's parent. An agent leaves its world before its parent
    /// leaves the tree, so this needs none of the checks of `position`.
    pub(super) fn transform(&self) -> Transform3D {
        match self {
            Self::Spatial(node) => node.get_global_transform(),
            Self::Flat(node) => lift_transform(node.get_global_transform()),
        }
    }

    /// Turns a node's front to a direction: -Z in 3D and +X in 2D, as `look_at` does.
    pub(super) fn turned(&self, old: Basis, facing: Vector3) -> Basis {
        if let Self::Flat(_) = self {
            let angle = flatten(old.col_a()).angle_to(flatten(facing));
            return Basis::from_axis_angle(Vector3::DOWN, angle) * old;
        }
        let up = old.col_b();
        let right = facing.cross(up).normalized_or_zero();
        let back = right.cross(up).normalized_or_zero();
        let turned =
            Basis::from_cols(right * old.col_a().length(), up, back * old.col_c().length());
        // A node whose own Y lies along the heading can't be turned about it.
        if right == Vector3::ZERO { old } else { turned }
    }
}

/// Something to do to a node once the server is no longer borrowed, since it may run a script that
/// calls the server. Such a script may also free the nodes that come later.
pub(super) enum Effect {
    Move(SceneNode, Transform3D),
    /// Tells an agent node that a script moves of the velocity that it should have.
    Advise(Gd<Node>, Vector3),
    /// Emits `velocity_computed`.
    Emit {
        agent: Gd<Node>,
        velocity: Vector3,
        is_limited: bool,
    },
}

/// Making a `StringName` takes longer than the call that it is for.
pub(super) struct EffectNames {
    advice: StringName,
    wanted: StringName,
    signal: StringName,
}

impl Default for EffectNames {
    fn default() -> Self {
        Self {
            advice: "_advised_velocity".into(),
            wanted: "velocity".into(),
            signal: "velocity_computed".into(),
        }
    }
}

impl Effect {
    pub(super) fn apply(self, space: &Space, names: &EffectNames) {
        match self {
            Self::Move(SceneNode::Spatial(mut node), to) if node.is_instance_valid() => {
                node.set_global_transform(to);
            }
            Self::Move(SceneNode::Flat(mut node), to) if node.is_instance_valid() => {
                let [x, y, origin] = [to.basis.col_a(), to.basis.col_c(), to.origin].map(flatten);
                node.set_global_transform(Transform2D::from_cols(x, y, origin));
            }
            Self::Advise(mut agent, velocity) if agent.is_instance_valid() => {
                agent.set(&names.advice, &space.variant(velocity));
            }
            Self::Emit { mut agent, mut velocity, is_limited } if agent.is_instance_valid() => {
                if is_limited && let Ok(wanted) = Space::any_vector(&agent.get(&names.wanted)) {
                    velocity = velocity.limit_length(Some(wanted.length()));
                }
                agent.emit_signal(&names.signal, &[space.variant(velocity)]);
            }
            _ => {}
        }
    }
}
