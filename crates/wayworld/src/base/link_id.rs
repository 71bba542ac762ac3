//! The handle of a link. It is defined here, below `graph`, because streaming events name links.

use serde::{Deserialize, Serialize};

use super::arena::{Handle, as_bits};

/// A link that has been added.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct LinkId(pub(crate) Handle);
as_bits!(LinkId);
