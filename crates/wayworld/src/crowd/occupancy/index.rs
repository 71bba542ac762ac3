//! Occupants by column.

use crate::base::space::hash::FastMap;
use crate::base::space::{Column, Place};
use crate::crowd::Occupant;

/// The end of a list.
const END: u32 = u32::MAX;

#[derive(Clone, Copy, Debug)]
struct Entry {
    occupant: Occupant,
    floor: i32,
    /// The next entry of the same column.
    next: u32,
}

/// A linked list for each column, sorted by occupant. The lists share one pool of entries.
#[derive(Debug, Default)]
pub(super) struct Index {
    heads: FastMap<Column, u32>,
    entries: Vec<Entry>,
    free: Vec<u32>,
}

impl Index {
    pub(super) fn clear(&mut self) {
        self.heads.clear();
        self.entries.clear();
        self.free.clear();
    }

    pub(super) fn insert(&mut self, occupant: Occupant, place: Place) {
        let head = self.heads.entry(place.column()).or_insert(END);
        let (before, next) = seek(&self.entries, *head, occupant);
        let entry = Entry { occupant, floor: place.y, next };
        let at = self.free.pop().unwrap_or_else(|| {
            self.entries.push(entry);
            (self.entries.len() - 1) as u32
        });
        self.entries[at as usize] = entry;
        *self.entries.get_mut(before as usize).map_or(head, |entry| &mut entry.next) = at;
    }

    /// The occupant must be listed there.
    pub(super) fn remove(&mut self, occupant: Occupant, place: Place) {
        let Some(head) = self.heads.get_mut(&place.column()) else { return };
        let (before, at) = seek(&self.entries, *head, occupant);
        let next = self.entries[at as usize].next;
        self.free.push(at);
        match self.entries.get_mut(before as usize) {
            Some(entry) => entry.next = next,
            None if next == END => drop(self.heads.remove(&place.column())),
            None => *head = next,
        }
    }

    pub(super) fn column(&self, column: Column) -> impl Iterator<Item = (Occupant, Place)> {
        let first = self.heads.get(&column).and_then(|&head| self.entries.get(head as usize));
        std::iter::successors(first, |entry| self.entries.get(entry.next as usize))
            .map(move |entry| (entry.occupant, column.at(entry.floor)))
    }

    /// The columns that hold anyone, in no order.
    pub(super) fn columns(&self) -> impl ExactSizeIterator<Item = Column> {
        self.heads.keys().copied()
    }
}

/// The last entry of a list that comes before `occupant`, and the one after that.
fn seek(entries: &[Entry], head: u32, occupant: Occupant) -> (u32, u32) {
    let (mut before, mut at) = (END, head);
    while let Some(entry) = entries.get(at as usize).filter(|entry| entry.occupant < occupant) {
        (before, at) = (at, entry.next);
    }
    (before, at)
}
