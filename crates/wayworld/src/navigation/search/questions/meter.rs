//! Counts a question's work against its budget, and keeps the regions that it needs.

use crate::base::space::{RegionKey, Volume};
use crate::navigation::search::view::{View, not_loaded};
use crate::navigation::tables::Lookup;
use crate::{Error, Result};

/// The default has no budget.
#[derive(Debug, Default)]
pub(crate) struct Meter {
    /// The work that is left.
    pub budget: Option<u64>,
    /// The work of the current question.
    pub spent: u64,
    pub missing: Vec<RegionKey>,
}

impl Meter {
    /// Fails if the budget is spent, so that no more work is begun.
    pub(crate) fn check(&mut self) -> Result<()> {
        if self.budget == Some(0) { self.spend(1) } else { Ok(()) }
    }

    #[inline]
    pub(crate) fn spend(&mut self, work: u64) -> Result<()> {
        self.spent += work;
        let Some(left) = &mut self.budget else { return Ok(()) };
        let is_enough = work <= *left;
        *left = left.saturating_sub(work);
        is_enough.then_some(()).ok_or_else(|| Error::limit("the budget for questions is spent"))
    }

    /// Records unloaded `regions` that the answer depends on, and fails if any have been recorded.
    pub(crate) fn need(&mut self, regions: impl IntoIterator<Item = RegionKey>) -> Result<()> {
        for key in regions {
            if !self.missing.contains(&key) {
                self.missing.push(key);
            }
        }
        self.missing.first().map_or(Ok(()), |&key| Err(not_loaded(key)))
    }

    /// Fails unless every region that a box touches is loaded.
    #[inline]
    pub(crate) fn need_all_of(&mut self, view: &View, volume: Volume) -> Result<()> {
        let is_unloaded =
            |&key: &RegionKey| matches!(view.tables[0].slot_of(key), Lookup::Unloaded(_));
        self.need(volume.regions(&view.grid()).filter(is_unloaded))
    }

    /// The value of a look-up. Fails if its region is not loaded.
    pub(crate) fn loaded<T>(&mut self, lookup: Lookup<T>) -> Result<Option<T>> {
        if let Lookup::Unloaded(key) = lookup {
            self.need([key])?;
        }
        Ok(lookup.found())
    }
}
