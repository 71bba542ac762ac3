//! What the page sends, as JSON. `web/src/protocol.ts` has the same types.

use serde::Deserialize;
use wayworld::bake::Body;
use wayworld::bridge::Command;
use wayworld::graph::{DoorId, ObstacleId};
use wayworld::scatter::InstanceId;

/// A point in the page's coordinates: voxels from the page's origin.
pub(crate) type PagePoint = [f64; 3];

#[derive(Debug, Deserialize)]
#[serde(tag = "type", rename_all = "snake_case")]
pub(crate) enum PageRequest {
    /// The page has read a frame.
    Read,
    Look(Look),
    /// Asks where the ground is at a point `[x, z]`, or else where the hero is.
    Jump {
        to: Option<[f64; 2]>,
    },
    /// Chooses the overlays, and by name the body that they, routes and new agents are for.
    Overlays {
        wanted: OverlayChoice,
        body: String,
    },
    /// Chooses the agent to describe, by its index.
    Select {
        agent: Option<usize>,
    },
    /// Shows the route from the first point to the second, or stops showing one.
    Route {
        ends: Option<[PagePoint; 2]>,
        /// The index of the agent to route for. Without one, the route is for the chosen body.
        agent: Option<usize>,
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
    /// Asks where a click would place a door.
    HoverDoor(DoorClick),
    /// Places a door, or toggles or removes the one that is there.
    Door {
        click: DoorClick,
        removes: bool,
    },
    /// Toggles or removes a door.
    UseDoor {
        id: DoorId,
        removes: bool,
    },
    AddObstacle {
        at: PagePoint,
    },
    MoveObstacle {
        id: ObstacleId,
        to: PagePoint,
        /// More moves will follow.
        #[serde(default)]
        is_dragging: bool,
    },
    RemoveObstacle {
        id: ObstacleId,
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
    /// Asks for a bake in which this body replaces the one of the same name. `None` restores the
    /// level's own bodies.
    Bake {
        body: Option<Body>,
    },
    /// Runs a paused world for one tick.
    Step,
    /// Passes a command to the UI bridge.
    Command {
        command: Command,
    },
}

impl PageRequest {
    /// Whether the user waits to see its effect.
    pub(crate) fn is_click(&self) -> bool {
        match self {
            Self::Read | Self::Look(_) | Self::HoverDoor(_) | Self::Command { .. } => false,
            Self::MoveObstacle { is_dragging, .. } => !is_dragging,
            _ => true,
        }
    }
}

/// A point of the floor under the door tool.
#[derive(Clone, Copy, Debug, Deserialize)]
pub(crate) struct DoorClick {
    pub(crate) at: PagePoint,
    /// Which way a new door runs if no walls decide that.
    pub(crate) along_x: bool,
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
    /// The page has frozen this camera to view it from outside, and wants the culled chunks too.
    pub(crate) frozen: bool,
}

impl Look {
    /// How far it sees, in voxels.
    pub(crate) fn reach(&self) -> f64 {
        f64::from(self.radius) * 16.0
    }

    /// Whether a point is within the camera's radius and a margin, as seen from above.
    pub(crate) fn reaches(&self, [x, _, z]: PagePoint) -> bool {
        let (x, z, reach) = (x - self.focus[0], z - self.focus[2], self.reach() + 32.0);
        x * x + z * z <= reach * reach
    }
}

/// Which overlays are switched on.
#[derive(Clone, Copy, Debug, Default, Deserialize)]
pub(crate) struct OverlayChoice {
    /// The walkable surface, with its islands.
    pub(crate) surface: bool,
    pub(crate) links: bool,
    pub(crate) paths: bool,
    pub(crate) lattice: bool,
    pub(crate) portals: bool,
    pub(crate) flow: bool,
    pub(crate) occupancy: bool,
}
