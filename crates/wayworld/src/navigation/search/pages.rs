//! Maps stacks or districts to ranges of a search's own lists. A range, or *page*, is handed out
//! when the search first touches its unit, so both memory and clearing are in proportion to the
//! search and not to the world.

use crate::navigation::graph::STACKS;
use crate::navigation::tables::Node;

const NO_PAGE: u32 = u32::MAX;

/// Maps the `N` units of each region (stacks, or districts) to where their pages start.
#[derive(Debug, Default)]
pub(super) struct Pages<const N: usize> {
    /// For each region slot, where its table starts in `tables`.
    regions: Vec<u32>,
    tables: Vec<u32>,
    /// This and `touched` list what `clear` must reset.
    touched_regions: Vec<u16>,
    touched: Vec<u32>,
    len: u32,
}

impl<const N: usize> Pages<N> {
    pub(super) fn clear(&mut self) {
        self.touched_regions.drain(..).for_each(|slot| self.regions[usize::from(slot)] = NO_PAGE);
        self.touched.drain(..).for_each(|entry| self.tables[entry as usize] = NO_PAGE);
        self.len = 0;
    }

    /// The total size of all pages.
    pub(super) fn len(&self) -> usize {
        self.len as usize
    }

    /// Where the page of a unit starts, if it has one. `slot` is its region's.
    #[inline]
    pub(super) fn get(&self, slot: u16, unit: usize) -> Option<usize> {
        let table = *self.regions.get(usize::from(slot)).filter(|&&table| table != NO_PAGE)?;
        let page = self.tables[table as usize + unit];
        (page != NO_PAGE).then_some(page as usize)
    }

    /// Adds a page that isn't there yet, and says where it starts.
    pub(super) fn add(&mut self, slot: u16, unit: usize, size: usize) -> usize {
        let at = usize::from(slot);
        if self.regions.len() <= at {
            self.regions.resize(at + 1, NO_PAGE);
        }
        if self.regions[at] == NO_PAGE {
            self.regions[at] = (self.touched_regions.len() * N) as u32;
            self.touched_regions.push(slot);
            self.tables.resize(self.tables.len().max(self.touched_regions.len() * N), NO_PAGE);
        }
        let (entry, page) = (self.regions[at] + unit as u32, self.len);
        self.tables[entry as usize] = page;
        self.touched.push(entry);
        self.len += size as u32;
        page as usize
    }
}

impl Pages<STACKS> {
    /// The position of a node that the search has reached.
    #[inline(always)]
    pub(super) fn index_of(&self, node: Node) -> usize {
        let page = self.get(node.region, node.spot.stack.get());
        page.expect("a node that has been reached has a page") + usize::from(node.spot.slot)
    }
}
