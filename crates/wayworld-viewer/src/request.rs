//! What the page sends, as JSON. `web/src/protocol.ts` has the same types.

use serde::Deserialize;
use wayworld::bridge::Command;
use wayworld::graph::DoorId;
use wayworld::scatter::InstanceId;

/// In the page's [space](crate::space::Space).
pub(crate) type Point = [f64; 3];

#[derive(Debug, Deserialize)]
#[serde(tag = "type", rename_all = "snake_case")]
pub(crate) enum Request {
    /// The page has read a frame.
    Read,
    Look(Look),
    /// Asks for the ground at a point `[x, z]`, or at the start.
    Jump {
        to: Option<[f64; 2]>,
    },
    Overlays(Overlays),
    Route {
        ends: Option<[Point; 2]>,
    },
    Send {
        to: Point,
        count: u16,
    },
    Add {
        at: Point,
        count: u16,
    },
    /// Orders the controlled character to a point.
    Move {
        to: Point,
    },
    /// `along_x` says which way it runs if no walls decide that.
    PlaceDoor {
        at: Point,
        along_x: bool,
    },
    ToggleDoor {
        id: DoorId,
    },
    RemoveDoor {
        id: DoorId,
    },
    /// Fills the voxels between two points with a material, of which 0 is air.
    Edit {
        corners: [Point; 2],
        material: usize,
    },
    Fell {
        id: InstanceId,
    },
    Step,
    Command {
        command: Command,
    },
}

/// The camera whose chunks are wanted.
#[derive(Clone, Copy, Debug, Deserialize)]
pub(crate) struct Look {
    pub(crate) eye: Point,
    /// What it looks at. Chunks, agents and overlays are sent for the land around this.
    pub(crate) focus: Point,
    pub(crate) fov: f64,
    pub(crate) aspect: f64,
    /// In chunks.
    pub(crate) radius: u32,
    /// Voxels from this height up are left out.
    pub(crate) cut: Option<i32>,
    /// The page is looking at this camera from outside, and wants what it culls too.
    pub(crate) frozen: bool,
}

#[derive(Clone, Copy, Debug, Default, Deserialize)]
pub(crate) struct Overlays {
    pub(crate) nodes: bool,
    pub(crate) portals: bool,
    pub(crate) flow: bool,
    pub(crate) occupancy: bool,
}
