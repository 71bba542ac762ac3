//! Attachment points on assets.

use serde::{Deserialize, Serialize};

use super::Transform;

/// A named point of an asset to attach something to, such as the hook of a lamp post.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[must_use]
pub struct Socket {
    name: String,
    tag: String,
    transform: Transform,
}

impl Socket {
    /// A socket without a tag. The transform is in the asset's own space.
    pub fn new(name: impl Into<String>, transform: Transform) -> Self {
        Self { name: name.into(), tag: String::new(), transform }
    }

    /// Sets a tag, by which a game can tell kinds of socket apart.
    pub fn with_tag(self, tag: impl Into<String>) -> Self {
        Self { tag: tag.into(), ..self }
    }

    /// The name, which is unique within the entry.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// The tag, which may be empty.
    pub fn tag(&self) -> &str {
        &self.tag
    }

    /// Where the socket is in the asset's own space.
    pub fn transform(&self) -> &Transform {
        &self.transform
    }
}

/// A socket of one placed instance.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct SocketPoint<'a> {
    /// The socket.
    pub socket: &'a Socket,
    /// Where the socket is in the world.
    pub transform: Transform,
    /// The id of a [`Point`](super::Point) that picks what to attach. It is a hash of the
    /// instance's id and the socket's name.
    pub id: u64,
}
