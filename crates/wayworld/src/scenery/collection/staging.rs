//! What is known of an asset without loading it: its sockets and the ground that it takes up.

use serde::{Deserialize, Serialize};

use super::{Bounds, Transform, check_numbers};
use crate::{Error, Result};

/// A named point of an asset, to attach something to.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Socket {
    name: String,
    tag: String,
    transform: Transform,
}

impl Socket {
    /// A socket without a tag, in the asset's own space.
    pub fn new(name: impl Into<String>, transform: Transform) -> Self {
        Self { name: name.into(), tag: String::new(), transform }
    }

    /// Sets the tag.
    #[must_use]
    pub fn with_tag(self, tag: impl Into<String>) -> Self {
        Self { tag: tag.into(), ..self }
    }

    /// Its name, which no other socket of the entry has.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// Its tag, which may be empty.
    pub fn tag(&self) -> &str {
        &self.tag
    }

    /// Where it is on the asset.
    pub fn transform(&self) -> &Transform {
        &self.transform
    }
}

/// One socket of one instance.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct SocketPoint<'a> {
    /// The socket.
    pub socket: &'a Socket,
    /// Where it is in the world.
    pub transform: Transform,
    /// An id to pick with, from the instance's id and the socket's name.
    pub id: u64,
}

/// The ground that a blocking asset takes up: all within a radius of a line, in its own `[x, z]`.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Footprint {
    ends: [[f64; 2]; 2],
    radius: f64,
}

impl Footprint {
    /// A disc around the asset's origin.
    pub const fn round(radius: f64) -> Self {
        Self::line([0.0; 2], [0.0; 2], radius)
    }

    /// A line with round ends, for a fence or a log.
    pub const fn line(from: [f64; 2], to: [f64; 2], radius: f64) -> Self {
        Self { ends: [from, to], radius }
    }

    /// The largest that lies within a box.
    pub fn within(bounds: &Bounds) -> Self {
        let ([width, _, depth], [x, _, z]) = (bounds.size(), bounds.center());
        let radius = width.min(depth) / 2.0;
        let [dx, dz] = [width, depth].map(|side| side / 2.0 - radius);
        Self::line([x - dx, z - dz], [x + dx, z + dz], radius)
    }

    /// The ends of its line.
    pub fn ends(&self) -> [[f64; 2]; 2] {
        self.ends
    }

    /// How far it reaches from its line.
    pub fn radius(&self) -> f64 {
        self.radius
    }

    /// The footprint of an instance, in the world's `[x, z]`.
    #[must_use]
    pub fn placed(&self, transform: &Transform) -> Self {
        let ends = self.ends.map(|[x, z]| transform.apply([x, 0.0, z])).map(|[x, _, z]| [x, z]);
        let [along_x, _, along_z] = transform.scale.map(f64::abs);
        // A fence that is stretched grows no thicker.
        let across = match [0, 1].map(|axis| self.ends[0][axis] == self.ends[1][axis]) {
            [false, true] => along_z,
            [true, false] => along_x,
            _ => along_x.max(along_z),
        };
        Self { ends, radius: self.radius * across }
    }

    /// How far it reaches from a point.
    pub(crate) fn reach(&self, [x, z]: [f64; 2]) -> f64 {
        let [a, b] = self.ends.map(|end| libm::hypot(end[0] - x, end[1] - z));
        a.max(b) + self.radius
    }

    pub(super) fn validate(&self) -> Result<()> {
        check_numbers("the footprint", self.ends.as_flattened())?;
        check_numbers("the footprint", &[self.radius])?;
        match self.radius >= 0.0 {
            true => Ok(()),
            false => Err(Error::invalid("the footprint's radius is negative")),
        }
    }
}
