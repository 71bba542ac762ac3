//! Scratch space that is handed out a page at a time, so that it grows with what a search touches.

const NO_PAGE: u32 = u32::MAX;

/// Maps the `N` units of each region (stacks, or districts) to where their pages start.
#[derive(Debug, Default)]
pub(super) struct Pages<const N: usize> {
    /// For each region slot, where its table starts in `tables`.
    regions: Vec<u32>,
    tables: Vec<u32>,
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

    /// Entries in all pages.
    pub(super) fn len(&self) -> usize {
        self.len as usize
    }

    #[inline]
    pub(super) fn get(&self, slot: u16, unit: usize) -> Option<usize> {
        let table = *self.regions.get(usize::from(slot)).filter(|&&table| table != NO_PAGE)?;
        Some(self.tables[table as usize + unit])
            .filter(|&page| page != NO_PAGE)
            .map(|page| page as usize)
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
