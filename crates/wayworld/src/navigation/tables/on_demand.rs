//! Builds search tables when the first search needs them.
//!
//! Any thread may do that, from a shared reference. The next commit then *adopts* the result, and
//! from there on the tables are loaded and repaired like those that were built ahead.
//!
//! Results never depend on when the tables were built. The tables are built from the state of the
//! last commit, and a repair equals a rebuild. Landmarks arrive when their
//! [debt](Tables::landmark_debt) is paid, which commits do whether or not there are tables to
//! measure.

use super::landmarks::Survey;
use super::world_tables::Tables;
use crate::base::parallel;
use crate::{Error, Result};

/// Returns `tables` if they are built. Otherwise builds a copy, or returns the copy that was built
/// earlier.
#[inline]
pub(crate) fn searchable(tables: &Tables) -> Result<&Tables> {
    if tables.is_built() { Ok(tables) } else { build(tables) }
}

fn build(bare: &Tables) -> Result<&Tables> {
    if bare.built.get().is_none() {
        bare.note_demand();
        // A thread that waits for a parallel loop may steal another search, which would re-enter
        // here. So the loop runs outside any lock, and threads synchronize on each region's lock.
        parallel::map(&Vec::from_iter(bare.regions()), |(_, region)| _ = region.built());
    }
    let built = bare.built.get_or_init(|| {
        let mut tables = bare.with_regions_built()?;
        while tables.landmark_debt == 0
            && let Some(mut survey) = Survey::next(&tables)
        {
            survey.advance(&tables, &mut { u64::MAX });
            survey.install(&mut tables);
        }
        Ok(Box::new(tables))
    });
    built.as_deref().map_err(Error::clone)
}

/// Replaces bare tables with built ones, permanently.
pub(crate) fn adopt(tables: &mut Tables) -> Result<()> {
    if !tables.is_built() {
        *tables = build(tables)?.clone();
    }
    Ok(())
}
