//! What the page sends, as JSON. `web/src/protocol.ts` has the same types.

use serde::Deserialize;
use wayworld::bridge::Command;
use wayworld::graph::DoorId;
use wayworld::scatter::InstanceId;

/// A point in the page's coordinates: voxels from the page's origin.
pub(crate) type PagePoint = [f64; 3];

#[derive(Debug, Deserialize)]
#[serde(tag = "type", rename_all = "snake_case")]
pub(crate) enum PageRequest {
    /// The page has read a frame.
    Read,
    Look(Look),
    /// Asks for the height of the ground at a point `[x, z]`, or else where the camera starts.
    Jump {
        to: Option<[f64; 2]>,
    },
    Overlays(OverlayChoice),
    /// Shows the route from the first point to the second, or stops showing one.
    Route {
        ends: Option<[PagePoint; 2]>,
    },
    /// Sends the nearest agents to a point.
    Send {
        to: PagePoint,
        count: u16,
    },
    /// Adds idle agents around a point.
    Add {
        at: PagePoint,
        count: u16,
    },
    /// Orders the controlled character to a point.
    Move {
        to: PagePoint,
    },
    /// `along_x` says which way the door runs if no walls decide that.
    PlaceDoor {
        at: PagePoint,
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
        corners: [PagePoint; 2],
        material: usize,
    },
    /// Removes a prop.
    Fell {
        id: InstanceId,
    },
    /// Runs a paused world for one tick.
    Step,
    /// Passes a command to the UI bridge.
    Command {
        command: Command,
    },
}

/// The page's camera, which decides what the page is sent.
#[derive(Clone, Copy, Debug, Deserialize)]
pub(crate) struct Look {
    pub(crate) eye: PagePoint,
    /// The point that it looks at. Chunks, agents and overlays are sent for the land around this.
    pub(crate) focus: PagePoint,
    /// Vertical, in degrees.
    pub(crate) fov: f64,
    pub(crate) aspect: f64,
    /// How far it sees, in chunks.
    pub(crate) radius: u32,
    /// Voxels from this height up are left out.
    pub(crate) cut: Option<i32>,
    /// The page is looking at this camera from outside, and wants what it culls too.
    pub(crate) frozen: bool,
}

impl Look {
    /// Whether a point is within the camera's radius and a margin, as seen from above.
    pub(crate) fn reaches(&self, [x, _, z]: PagePoint) -> bool {
        let (x, z, reach) =
            (x - self.focus[0], z - self.focus[2], f64::from(self.radius + 2) * 16.0);
        x * x + z * z <= reach * reach
    }
}

/// Which overlays are switched on.
#[derive(Clone, Copy, Debug, Default, Deserialize)]
pub(crate) struct OverlayChoice {
    pub(crate) nodes: bool,
    pub(crate) portals: bool,
    pub(crate) flow: bool,
    pub(crate) occupancy: bool,
}
