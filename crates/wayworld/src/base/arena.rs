//! A generational arena: it gives out handles, and tells a stale handle from a live one.
//!
//! Removing a value raises its entry's generation, so old handles fail even after the entry is
//! reused. Saves hold an arena whole, since games keep handles across a restore, and the order of
//! the free list decides which handles come next.

use std::fmt;

use serde::{Deserialize, Serialize};

use crate::base::space::Mark;
use crate::{Error, Result};

/// What each public id wraps.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub(crate) struct Handle {
    pub index: u32,
    pub generation: u32,
    #[serde(skip)]
    pub mark: Mark,
}

impl fmt::Debug for Handle {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}v{}", self.index, self.generation)
    }
}

impl Handle {
    pub(crate) const fn to_bits(self) -> u64 {
        (self.generation as u64) << 32 | self.index as u64
    }

    pub(crate) const fn from_bits(bits: u64) -> Self {
        Self { index: bits as u32, generation: (bits >> 32) as u32, mark: Mark::NONE }
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Entry<T> {
    /// The generation of the value's handle. In a vacant entry, the one that the next value gets.
    pub generation: u32,
    pub value: Option<T>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(try_from = "Unchecked<T>")]
pub(crate) struct Arena<T> {
    entries: Vec<Entry<T>>,
    /// Vacant entries. The last is reused first.
    free: Vec<u32>,
    #[serde(skip)]
    len: usize,
    #[serde(skip)]
    mark: Mark,
}

#[derive(Deserialize)]
struct Unchecked<T> {
    entries: Vec<Entry<T>>,
    free: Vec<u32>,
}

impl<T> TryFrom<Unchecked<T>> for Arena<T> {
    type Error = Error;

    fn try_from(stored: Unchecked<T>) -> Result<Self> {
        Self::from_parts(stored.entries, stored.free)
    }
}

impl<T> Default for Arena<T> {
    fn default() -> Self {
        Self::new(Mark::NONE)
    }
}

impl<T> Arena<T> {
    pub(crate) fn new(mark: Mark) -> Self {
        Self { entries: Vec::new(), free: Vec::new(), len: 0, mark }
    }

    /// An arena from a file. `free` must list only vacant entries, each once.
    pub(crate) fn from_parts(entries: Vec<Entry<T>>, free: Vec<u32>) -> Result<Self> {
        let mut is_vacant = Vec::from_iter(entries.iter().map(|entry| entry.value.is_none()));
        let len = is_vacant.iter().filter(|&&is_vacant| !is_vacant).count();
        if !free.iter().all(|&index| is_vacant.get_mut(index as usize).is_some_and(std::mem::take))
        {
            return Err(Error::damaged("its free handles don't match its contents"));
        }
        Ok(Self { entries, free, len, mark: Mark::NONE })
    }

    /// The inverse of [`from_parts`](Self::from_parts): the entries, and the free list.
    pub(crate) fn parts(&self) -> (&[Entry<T>], &[u32]) {
        (&self.entries, &self.free)
    }

    /// Ties the arena's handles to the world with this mark.
    pub(crate) fn with_mark(self, mark: Mark) -> Self {
        Self { mark, ..self }
    }

    /// Converts each value. Existing and future handles stay the same.
    pub(crate) fn map<U>(&self, mut convert: impl FnMut(Handle, &T) -> U) -> Arena<U> {
        let entries = (0..).zip(&self.entries).map(|(index, entry)| Entry {
            generation: entry.generation,
            value: entry.value.as_ref().map(|value| convert(self.handle_at(index), value)),
        });
        let (free, len, mark) = (self.free.clone(), self.len, self.mark);
        Arena { entries: entries.collect(), free, len, mark }
    }

    /// An empty arena for a restore. Inserting values in the order of [`iter`](Self::iter) gives
    /// them their old handles, and later inserts get the handles that `self` would give.
    pub(crate) fn vacated<U>(&self, mark: Mark) -> Arena<U> {
        let vacant = |entry: &Entry<T>| Entry { generation: entry.generation, value: None };
        let mut free = self.free.clone();
        free.extend(self.iter().map(|(handle, _)| handle.index).rev());
        Arena { entries: self.entries.iter().map(vacant).collect(), free, len: 0, mark }
    }

    pub(crate) fn len(&self) -> usize {
        self.len
    }

    /// The handle that the next value will get.
    pub(crate) fn next_handle(&self) -> Handle {
        match self.free.last() {
            Some(&index) => self.handle_at(index),
            None => Handle { index: self.entries.len() as u32, generation: 0, mark: self.mark },
        }
    }

    /// The handle of the entry at an index, which must be in range.
    #[inline]
    pub(crate) fn handle_at(&self, index: u32) -> Handle {
        Handle { index, generation: self.entries[index as usize].generation, mark: self.mark }
    }

    pub(crate) fn insert(&mut self, value: T) -> Handle {
        let handle = self.next_handle();
        match self.free.pop() {
            Some(index) => self.entries[index as usize].value = Some(value),
            None => self.entries.push(Entry { generation: 0, value: Some(value) }),
        }
        self.len += 1;
        handle
    }

    /// The value, unless the handle is stale. Unlike [`get`](Self::get), it builds no error.
    #[inline]
    pub(crate) fn find(&self, handle: Handle) -> Option<&T> {
        let entry = self.entries.get(handle.index as usize)?;
        let is_live = entry.generation == handle.generation && self.mark.admits(handle.mark);
        entry.value.as_ref().filter(|_| is_live)
    }

    #[inline]
    pub(crate) fn find_mut(&mut self, handle: Handle) -> Option<&mut T> {
        self.find(handle)?;
        self.entries[handle.index as usize].value.as_mut()
    }

    /// `what` names the kind of handle in the error.
    #[inline]
    pub(crate) fn get(&self, handle: Handle, what: &str) -> Result<&T> {
        self.find(handle).ok_or_else(|| stale(what))
    }

    #[inline]
    pub(crate) fn get_mut(&mut self, handle: Handle, what: &str) -> Result<&mut T> {
        self.find_mut(handle).ok_or_else(|| stale(what))
    }

    pub(crate) fn remove(&mut self, handle: Handle, what: &str) -> Result<T> {
        self.get(handle, what)?;
        let entry = &mut self.entries[handle.index as usize];
        // An entry whose generations are used up is never handed out again.
        if let Some(next) = entry.generation.checked_add(1) {
            entry.generation = next;
            self.free.push(handle.index);
        }
        self.len -= 1;
        entry.value.take().ok_or_else(|| stale(what))
    }

    /// Never reuses the entry that was just vacated. For ids that run out of generations early.
    pub(crate) fn retire_last_removed(&mut self) {
        self.free.pop();
    }

    /// In order of index.
    pub(crate) fn iter(&self) -> impl DoubleEndedIterator<Item = (Handle, &T)> {
        let entries = self.entries.iter().enumerate();
        entries.filter_map(|(at, entry)| Some((self.handle_at(at as u32), entry.value.as_ref()?)))
    }
}

#[cold]
fn stale(what: &str) -> Error {
    Error::stale(format!("that {what} has been removed, or is of another world"))
}
