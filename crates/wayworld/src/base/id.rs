//! The one type of handle that a game holds.

use std::fmt;
use std::marker::PhantomData;

use serde::{Deserialize, Serialize};

use super::arena::Handle;

/// A handle to something in a world, such as an agent or a door. Each kind has a name of its own,
/// such as `AgentId` or `DoorId`, and one kind can't be passed for another.
///
/// Once the thing is removed, its id gives [`Stale`](crate::ErrorKind::Stale), even if something
/// new has taken its place. So does the id of another world.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(transparent)]
pub struct Id<Kind>(pub(crate) Handle, #[serde(skip)] PhantomData<Kind>);

impl<Kind> Id<Kind> {
    pub(crate) const fn new(handle: Handle) -> Self {
        Self(handle, PhantomData)
    }

    /// A small index for the game's own arrays, unique among the live things of its kind. Until one
    /// is removed, things of a kind are numbered from 0 in the order of adding.
    pub const fn index(self) -> usize {
        self.0.index as usize
    }

    /// The id as one number, for other languages: its index in the low 32 bits.
    pub const fn to_bits(self) -> u64 {
        self.0.to_bits()
    }

    /// The inverse of [`to_bits`](Self::to_bits). The result is tied to no world, so using it in
    /// the wrong one is not detected.
    pub const fn from_bits(bits: u64) -> Self {
        Self::new(Handle::from_bits(bits))
    }
}

/// The marker types for the `Kind` of an [`Id`].
#[allow(unreachable_pub, reason = "the public ids name these")]
pub(crate) mod kind {
    use super::{Id, fmt};

    macro_rules! kinds {
        ($($kind:ident),*) => {$(
            #[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
            pub enum $kind {}

            impl Named for $kind {
                const NAME: &str = stringify!($kind);
            }
        )*};
    }
    kinds!(Agent, Block, Door, Hold, Link, Obstacle, Observer, Paint, Part);

    pub trait Named {
        const NAME: &str;
    }

    impl<Kind: Named> fmt::Debug for Id<Kind> {
        fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
            write!(f, "{}Id({:?})", Kind::NAME, self.0)
        }
    }
}
