//! A lazily initialized value for each stack of a region. Any thread may initialize one.

use std::sync::OnceLock;

use super::{STACKS, StackIndex};

/// Entries are allocated this many at a time, so that memory follows what has been asked for.
const PAGE_LEN: usize = 16;

type Page<T> = Box<[OnceLock<T>; PAGE_LEN]>;

#[derive(Clone, Debug)]
pub(crate) struct PerStack<T> {
    pages: [OnceLock<Page<T>>; STACKS.div_ceil(PAGE_LEN)],
}

impl<T> Default for PerStack<T> {
    fn default() -> Self {
        Self { pages: std::array::from_fn(|_| OnceLock::new()) }
    }
}

impl<T> PerStack<T> {
    #[inline]
    pub(crate) fn get(&self, index: StackIndex) -> Option<&T> {
        self.pages.get(index.get() / PAGE_LEN)?.get()?[index.get() % PAGE_LEN].get()
    }

    pub(crate) fn get_or_init(&self, index: StackIndex, make: impl FnOnce() -> T) -> &T {
        let page = self.pages[index.get() / PAGE_LEN].get_or_init(Page::default);
        page[index.get() % PAGE_LEN].get_or_init(make)
    }

    pub(crate) fn remove(&mut self, index: StackIndex) {
        if let Some(page) = self.pages[index.get() / PAGE_LEN].get_mut() {
            page[index.get() % PAGE_LEN].take();
        }
    }

    /// The memory of its pages, without what the values point at.
    pub(crate) fn page_bytes(&self) -> usize {
        self.pages.iter().filter_map(OnceLock::get).map(|page| size_of_val(&**page)).sum()
    }
}
