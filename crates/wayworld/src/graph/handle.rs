//! Generational handles, and the arena that gives them out.

use std::fmt;

use serde::{Deserialize, Serialize};

use crate::space::Mark;
use crate::{Error, Result};

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub(crate) struct Handle {
    index: u32,
    generation: u32,
    #[serde(skip)]
    mark: Mark,
}

impl fmt::Debug for Handle {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}v{}", self.index, self.generation)
    }
}

impl Handle {
    pub(super) const fn to_bits(self) -> u64 {
        (self.generation as u64) << 32 | self.index as u64
    }

    pub(super) const fn from_bits(bits: u64) -> Self {
        Self { index: bits as u32, generation: (bits >> 32) as u32, mark: Mark::NONE }
    }
}

/// Gives an id that wraps a [`Handle`] its form as a number.
macro_rules! as_bits {
    ($id:ident) => {
        impl $id {
            /// The id as one number, for other languages: its index in the low 32 bits.
            pub const fn to_bits(self) -> u64 {
                self.0.to_bits()
            }

            /// The inverse of [`to_bits`](Self::to_bits). It is checked when used, but not for its world.
            pub const fn from_bits(bits: u64) -> Self {
                Self(Handle::from_bits(bits))
            }
        }
    };
}
pub(super) use as_bits;

#[derive(Clone, Debug)]
pub(crate) struct Arena<T> {
    entries: Vec<(u32, Option<T>)>,
    free: Vec<u32>,
    mark: Mark,
}

impl<T> Default for Arena<T> {
    fn default() -> Self {
        Self::new(Mark::NONE)
    }
}

/// All that decides which handles an arena has given out, and which it will.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(crate) struct Ledger {
    generations: Vec<u32>,
    free: Vec<u32>,
    used: Vec<u32>,
}

impl<T> Arena<T> {
    pub(crate) fn new(mark: Mark) -> Self {
        Self { entries: Vec::new(), free: Vec::new(), mark }
    }

    pub(crate) fn ledger(&self) -> Ledger {
        Ledger {
            generations: self.entries.iter().map(|entry| entry.0).collect(),
            free: self.free.clone(),
            used: self.iter().map(|(handle, _)| handle.index).collect(),
        }
    }

    /// An empty arena whose next `count` handles are those that a ledger has in use, in order.
    pub(crate) fn resuming(ledger: &Ledger, count: usize, mark: Mark) -> Result<Self> {
        let free = Vec::from_iter(ledger.free.iter().chain(ledger.used.iter().rev()).copied());
        let mut is_listed = vec![false; ledger.generations.len()];
        let is_new = |&index: &u32| {
            is_listed.get_mut(index as usize).is_some_and(|seen| !std::mem::replace(seen, true))
        };
        if ledger.used.len() != count || !free.iter().all(is_new) {
            return Err(Error::damaged("its handles don't match its records"));
        }
        Ok(Self {
            entries: ledger.generations.iter().map(|&generation| (generation, None)).collect(),
            free,
            mark,
        })
    }

    pub(crate) fn insert_with(&mut self, make: impl FnOnce(Handle) -> T) -> (Handle, &T) {
        let index = self.free.pop().unwrap_or_else(|| {
            self.entries.push((0, None));
            (self.entries.len() - 1) as u32
        });
        let (generation, value) = &mut self.entries[index as usize];
        let handle = Handle { index, generation: *generation, mark: self.mark };
        (handle, value.insert(make(handle)))
    }

    /// `what` names the kind of handle in the error.
    pub(crate) fn get(&self, handle: Handle, what: &str) -> Result<&T> {
        match self.entries.get(handle.index as usize).filter(|_| self.mark.admits(handle.mark)) {
            Some((generation, Some(value))) if *generation == handle.generation => Ok(value),
            _ => Err(stale(what)),
        }
    }

    pub(crate) fn remove(&mut self, handle: Handle, what: &str) -> Result<T> {
        self.get(handle, what)?;
        let (generation, value) = &mut self.entries[handle.index as usize];
        // An entry whose generations are used up is never handed out again.
        if let Some(next) = generation.checked_add(1) {
            *generation = next;
            self.free.push(handle.index);
        }
        value.take().ok_or_else(|| stale(what))
    }

    pub(crate) fn iter(&self) -> impl Iterator<Item = (Handle, &T)> {
        (0..).zip(&self.entries).filter_map(|(index, (generation, value))| {
            Some((Handle { index, generation: *generation, mark: self.mark }, value.as_ref()?))
        })
    }
}

fn stale(what: &str) -> Error {
    Error::stale(format!("that {what} has been removed, or is of another world"))
}
