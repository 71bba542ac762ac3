//! What a server and its clients say to each other. The game carries the bytes, reliably and in order.

mod client;
mod feed;
mod own;

use serde::{Deserialize, Serialize};

pub(super) use client::Client;
pub use client::RemoteAgent;
pub use feed::Feed;

use super::save::Kind;
use crate::base::space::Place;
use crate::crowd::{AgentId, StuckReason};
use crate::navigation::search::{IllegalStep, Profile, Walker};
use crate::scenery::props::PropChange;
use crate::{Edit, LiveChange, Result};

const DELTA: Kind = Kind { name: "delta", magic: b"WAYW-DLT", limit: 256 << 20 };
const PROPOSAL: Kind = Kind { name: "proposal", magic: b"WAYW-PRO", limit: 1 << 20 };

/// What has changed on a server since the delta before, as far as one client needs to know.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Delta {
    /// From 0.
    sequence: u64,
    /// In the first: the hashes of the level and of its scatter.
    #[serde(skip_serializing_if = "Option::is_none")]
    level: Option<[u64; 2]>,
    /// In the first: what the server's handles carry.
    #[serde(skip_serializing_if = "Option::is_none")]
    mark: Option<u32>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    profiles: Vec<Profile>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    records: Vec<LiveChange>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    edits: Vec<Edit>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    props: Vec<PropChange>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    steps: Vec<Step>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    gone: Vec<u64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    own: Option<Own>,
}

/// An agent's move: its id, where from unless the client has it there, where to, the offset there,
/// and the moments from the start of the server's last tick to the move's start and end.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
struct Step(u64, Option<[i32; 3]>, [i32; 3], [i8; 2], [i64; 2]);

/// The client's own agent, as the server has it.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
struct Own {
    id: AgentId,
    place: Place,
    walker: Walker,
    speed: f64,
    /// The last proposal that the server has seen, and why it refused that, if it did.
    answered: u64,
    refusal: Option<IllegalStep>,
    /// It is still walking that proposal, so the client may well be ahead.
    is_predicted: bool,
    stuck: Option<StuckReason>,
    arrival: Option<Arrival>,
}

/// The last arrival that a feed has seen, and the server's tick then.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
struct Arrival {
    tick: u64,
    place: Place,
    is_short_of_goal: bool,
}

/// A route that a client has begun to walk, for its server to check.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Proposal {
    /// From 1.
    serial: u64,
    places: Vec<Place>,
}

impl Delta {
    /// Its bytes.
    ///
    /// # Errors
    /// It is over 256 MiB before compression.
    pub fn to_bytes(&self) -> Result<Vec<u8>> {
        DELTA.write(self)
    }

    /// Reads those bytes.
    ///
    /// # Errors
    /// They are no delta, are damaged, or have a later format.
    pub fn from_bytes(bytes: &[u8]) -> Result<Self> {
        DELTA.read(bytes)
    }
}

impl Proposal {
    /// The route, from where the client's agent was.
    pub fn places(&self) -> &[Place] {
        &self.places
    }

    /// Its bytes.
    ///
    /// # Errors
    /// It is over 1 MiB before compression, which is some 30,000 steps.
    pub fn to_bytes(&self) -> Result<Vec<u8>> {
        PROPOSAL.write(self)
    }

    /// Reads those bytes.
    ///
    /// # Errors
    /// They are no proposal, are damaged or too long, or have a later format.
    pub fn from_bytes(bytes: &[u8]) -> Result<Self> {
        PROPOSAL.read(bytes)
    }
}

impl crate::World {
    /// What a client must share with its server.
    fn level_hashes(&self) -> [u64; 2] {
        let scatter = self.rules.scatter.as_ref();
        [self.land.fingerprint, scatter.map_or(0, |(recipe, seed)| recipe.content_hash() ^ seed)]
    }
}
