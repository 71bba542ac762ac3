//! What a server and its clients say to each other. The game carries their messages, reliably and
//! in order. A client's recording holds deltas, so their serialized form is a file format too.

mod client;
mod feed;
mod own_agent;

pub(super) use client::Client;
pub use client::RemoteAgent;
pub use feed::Feed;
use serde::{Deserialize, Serialize, Serializer};

use crate::base::space::Place;
use crate::crowd::{AgentId, Curve, Handling, StuckReason};
use crate::navigation::graph::{DoorId, LinkId};
use crate::navigation::search::{IllegalStep, Profile, Walker};
use crate::scenery::props::PropChange;
use crate::world::document::DocumentKind;
use crate::world::level_hash::LevelHash;
use crate::world::rules::RunRules;
use crate::{Edit, LiveChange, Result};

const DELTA: DocumentKind = DocumentKind { name: "delta", magic: b"WAYW-DLT", limit: 256 << 20 };
const PROPOSAL: DocumentKind =
    DocumentKind { name: "proposal", magic: b"WAYW-PRO", limit: 1 << 20 };

/// What has changed on a server since the delta before, as far as one client needs to know.
///
/// It holds the doors, links, blocks, obstacles, paint, edits, props and profiles of the whole
/// world, so that the client's routes are the server's. It also holds the moves of nearby agents,
/// and the place, speed, profile and keys of the client's own.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Delta {
    /// Counts the deltas of one feed, from 0.
    sequence: u64,
    /// Only the first delta has this.
    #[serde(skip_serializing_if = "Option::is_none")]
    handshake: Option<Handshake>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub(super) profiles: Vec<Profile>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    changes: Vec<LiveChange>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub(super) props: Vec<PropChange>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    steps: Vec<AgentStep>,
    /// The ids, as bits, of the agents that have been removed or are out of range now.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    gone: Vec<u64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    own: Option<OwnAgentReport>,
}

/// What a client must share with its server, and how to read the server's handles.
#[derive(Clone, Debug, Serialize, Deserialize)]
struct Handshake {
    level: LevelHash,
    scatter: u64,
    /// The number that the server's handles carry.
    mark: u32,
    /// The server's handles of the level's doors and links, in the level's order.
    doors: Vec<DoorId>,
    links: Vec<LinkId>,
    /// The recordings of version 1 have none.
    #[serde(default)]
    ticks_per_second: Option<u32>,
}

fn scatter_hash(rules: &RunRules) -> u64 {
    rules.scatter.as_ref().map_or(0, |scatter| scatter.recipe.content_hash() ^ scatter.seed)
}

/// A move that an agent has begun.
#[derive(Clone, Copy, Debug, Deserialize)]
struct AgentStep {
    /// The bits of its id.
    agent: u64,
    /// `None` if the client already has the agent there.
    from: Option<[i32; 3]>,
    to: [i32; 3],
    /// The agent's offset from the centre of `to`, in 1/128 of a cell.
    offset: [i8; 2],
    /// When the move starts and ends, in moments from the start of the server's last tick.
    times: [i64; 2],
    /// The recordings of version 1 have none.
    #[serde(default)]
    curve: Option<Curve>,
}

/// Serialized as a list, since a delta has thousands of steps and field names would dominate.
impl Serialize for AgentStep {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        (self.agent, self.from, self.to, self.offset, self.times, self.curve).serialize(serializer)
    }
}

/// The client's own agent, as the server has it.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
struct OwnAgentReport {
    id: AgentId,
    place: Place,
    walker: Walker,
    /// In cells a second.
    speed: f64,
    #[serde(default)]
    handling: Handling,
    /// The serial number of the last proposal that the server has seen.
    answered: u64,
    /// Why the server refused that proposal, if it did.
    refusal: Option<IllegalStep>,
    /// The agent is still walking that proposal, so the client may well be ahead.
    is_predicted: bool,
    stuck: Option<StuckReason>,
    arrival: Option<LastArrival>,
}

/// The agent's last arrival that a feed has seen, and the server's tick then.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
struct LastArrival {
    tick: u64,
    place: Place,
    is_short_of_goal: bool,
}

/// A route that a client has begun to walk, for its server to check.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Proposal {
    /// Counts the client's proposals, from 1.
    serial: u64,
    /// The route, starting where the client's agent was.
    places: Vec<Place>,
}

impl Delta {
    /// Encodes the delta, to send to its client.
    ///
    /// # Errors
    /// It is over 256 MiB before compression.
    pub fn to_bytes(&self) -> Result<Vec<u8>> {
        DELTA.write(self)
    }

    /// Decodes the result of [`to_bytes`](Self::to_bytes).
    ///
    /// # Errors
    /// The bytes are not a delta, are damaged, or have a later format.
    pub fn from_bytes(bytes: &[u8]) -> Result<Self> {
        DELTA.read_block(DELTA.read_header(bytes)?.1)
    }

    pub(crate) fn edits(&self) -> Vec<Edit> {
        let edit = |change: &LiveChange| match *change {
            LiveChange::Edited(edit) => Some(edit),
            _ => None,
        };
        self.changes.iter().filter_map(edit).collect()
    }
}

impl Proposal {
    /// Encodes the proposal, to send to the server.
    ///
    /// # Errors
    /// It is over 1 MiB before compression, which is some 30,000 steps.
    pub fn to_bytes(&self) -> Result<Vec<u8>> {
        PROPOSAL.write(self)
    }

    /// Decodes the result of [`to_bytes`](Self::to_bytes).
    ///
    /// # Errors
    /// The bytes are not a proposal, are damaged or too long, or have a later format.
    pub fn from_bytes(bytes: &[u8]) -> Result<Self> {
        PROPOSAL.read_block(PROPOSAL.read_header(bytes)?.1)
    }
}
