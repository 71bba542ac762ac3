//! The stacks of one body in one region, which are *open* or *closed*.
//!
//! An open stack is a [`Stack`], at 12 bytes a node or more. A closed one is only
//! [packed](super::packing) bits, which equal stacks share. Reading a closed stack opens it, from
//! any thread, and it stays open until [`StackStore::close`]. Only an open stack has flags and
//! counts, so one that has any is never closed.
//!
//! A store starts with every stack open, and one that search tables point into stays so.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use super::packing::{pack, unpack};
use super::{PerStack, STACKS, Stack, StackIndex};
use crate::base::job::{Meter, UNMETERED, at_once};
use crate::base::space::hash::FastMap;
use crate::level::terrain::TerrainKind;

/// In `PackedStacks::entries`: the stack has no nodes.
const ABSENT: u16 = u16::MAX;
/// In `PackedStacks::entries`: the stack has been baked since the store was closed.
const NOT_PACKED: u16 = u16::MAX - 1;

/// A clone shares the stacks that are open. Those that it opens later are its own.
#[derive(Clone, Debug)]
pub(crate) struct StackStore {
    /// By [`StackIndex`] until the store is first closed, and then empty.
    unpacked: Vec<Option<Arc<Stack>>>,
    packed: Option<Box<PackedStacks>>,
    /// Every kind of terrain that a node here has, or has had.
    kinds: Vec<TerrainKind>,
}

#[derive(Debug)]
struct PackedStacks {
    /// For each stack, its position in `starts`, or else one of the constants above.
    entries: Arc<[u16; STACKS]>,
    /// Where each distinct stack starts in `bytes`, and one more for the end.
    starts: Arc<[usize]>,
    bytes: Arc<[u8]>,
    opened: PerStack<Arc<Stack>>,
    /// How many stacks have been opened or baked since the store was closed.
    opened_count: AtomicUsize,
}

impl Clone for PackedStacks {
    fn clone(&self) -> Self {
        let opened_count = self.opened_count.load(Ordering::Relaxed).into();
        Self { opened: self.opened.clone(), opened_count, ..self.all_closed() }
    }
}

impl PackedStacks {
    fn all_closed(&self) -> Self {
        Self {
            entries: Arc::clone(&self.entries),
            starts: Arc::clone(&self.starts),
            bytes: Arc::clone(&self.bytes),
            opened: PerStack::default(),
            opened_count: 0.into(),
        }
    }

    fn bytes_of(&self, index: StackIndex) -> Option<&[u8]> {
        let entry = usize::from(*self.entries.get(index.get())?);
        let &[start, end] = self.starts.get(entry..)?.first_chunk()?;
        Some(&self.bytes[start..end])
    }

    #[inline(never)]
    fn get(&self, index: StackIndex) -> Option<&Arc<Stack>> {
        self.opened.get(index).or_else(|| {
            let bytes = self.bytes_of(index)?;
            Some(self.opened.get_or_init(index, || {
                self.opened_count.fetch_add(1, Ordering::Relaxed);
                Arc::new(unpack(bytes))
            }))
        })
    }
}

impl Default for StackStore {
    fn default() -> Self {
        Self { unpacked: vec![None; STACKS], packed: None, kinds: Vec::new() }
    }
}

impl StackStore {
    /// A stack, unless it has no nodes or the index is out of range. It opens one that is closed.
    #[inline]
    pub(crate) fn get(&self, index: StackIndex) -> Option<&Arc<Stack>> {
        match self.unpacked.get(index.get()) {
            Some(stack) => stack.as_ref(),
            None => self.packed.as_ref()?.get(index),
        }
    }

    /// A stack, if it is open.
    pub(crate) fn get_open(&self, index: StackIndex) -> Option<&Arc<Stack>> {
        match &self.packed {
            Some(packed) => packed.opened.get(index),
            None => self.get(index),
        }
    }

    pub(crate) fn set(&mut self, index: StackIndex, stack: Option<Stack>) {
        for run in stack.iter().flat_map(|stack| stack.slots.chunk_by(|a, b| a.kind == b.kind)) {
            if !self.kinds.contains(&run[0].kind) && run.iter().any(|slot| slot.is_present()) {
                self.kinds.push(run[0].kind);
            }
        }
        let Some(packed) = &mut self.packed else {
            return self.unpacked[index.get()] = stack.map(Arc::new);
        };
        let entry = if stack.is_some() { NOT_PACKED } else { ABSENT };
        Arc::make_mut(&mut packed.entries)[index.get()] = entry;
        packed.opened.remove(index);
        if let Some(stack) = stack {
            *packed.opened_count.get_mut() += 1;
            packed.opened.get_or_init(index, || Arc::new(stack));
        }
    }

    /// Every kind of terrain that its nodes have, and perhaps more.
    pub(crate) fn kinds(&self) -> &[TerrainKind] {
        &self.kinds
    }

    /// An upper bound on the stacks opened since the last [`close`](Self::close).
    pub(crate) fn opened_count(&self) -> usize {
        self.packed.as_ref().map_or(STACKS, |packed| packed.opened_count.load(Ordering::Relaxed))
    }

    /// Closes every stack that has no flags and no counts. Search tables must not point into them.
    pub(crate) fn close(&mut self) {
        at_once(self.close_metered(&UNMETERED))
    }

    pub(crate) async fn close_metered(&mut self, meter: &Meter) {
        let closed = match &self.packed {
            Some(packed) if !packed.entries.contains(&NOT_PACKED) => packed.all_closed(),
            _ => self.pack_all(meter).await,
        };
        for index in StackIndex::all() {
            if let Some(stack) = self.get_open(index).filter(|stack| stack.has_live_state()) {
                closed.opened.get_or_init(index, || Arc::clone(stack));
            }
        }
        (self.unpacked, self.packed) = (Vec::new(), Some(Box::new(closed)));
    }

    async fn pack_all(&self, meter: &Meter) -> PackedStacks {
        let (mut entries, mut starts, mut bytes) = ([ABSENT; STACKS], vec![0], Vec::new());
        let mut known = FastMap::default();
        for index in StackIndex::all() {
            let kept = self.packed.as_ref().and_then(|old| old.bytes_of(index)).map(<[u8]>::to_vec);
            let Some(own) = kept.or_else(|| Some(pack(self.get_open(index)?))) else { continue };
            entries[index.get()] = *known.entry(own).or_insert_with_key(|own| {
                bytes.extend_from_slice(own);
                starts.push(bytes.len());
                starts.len() as u16 - 2
            });
            meter.spend(self.get_open(index).map_or(0, |stack| stack.slots.len())).await;
        }
        let (entries, starts, bytes) = (entries.into(), starts.into(), bytes.into());
        PackedStacks { entries, starts, bytes, opened: PerStack::default(), opened_count: 0.into() }
    }

    /// The store's size in bytes. Without `with_cache`, stacks that are open only because they were
    /// read are left out.
    pub(crate) fn bytes(&self, with_cache: bool) -> usize {
        let open = StackIndex::all().filter_map(|index| self.get_open(index));
        let Some(packed) = &self.packed else {
            return size_of_val(&*self.unpacked) + open.map(|stack| stack.bytes()).sum::<usize>();
        };
        let counted = open.filter(|stack| with_cache || stack.flags().is_some());
        size_of::<PackedStacks>()
            + size_of_val(&*packed.entries)
            + size_of_val(&*packed.starts)
            + packed.bytes.len()
            + if with_cache { packed.opened.page_bytes() } else { 0 }
            + counted.map(|stack| stack.bytes()).sum::<usize>()
    }
}
