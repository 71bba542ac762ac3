//! The order of a crowd's tick, for a crowd on its own and for one in a world.
//!
//! This is the only file of the crowd that changes a navigator.

use super::occupancy::Staged;
use super::system::Crowd;
use crate::base::space::RegionKey;
use crate::{Navigator, Result};

/// The owner of a crowd and its navigator, which may do work of its own beside each step.
pub(crate) trait TickHost {
    fn parts(&mut self) -> TickParts<'_, impl FnOnce(&mut Crowd, &[Staged]) + Send>;

    /// Commits the navigator, and returns the regions whose loads have been given up.
    fn commit_land(&mut self) -> Vec<RegionKey>;

    /// Calls `search` with the crowd and the navigator.
    fn run_search(&mut self, search: impl FnOnce(&mut Crowd, &mut Navigator) + Send) {
        let TickParts { crowd, navigator, .. } = self.parts();
        search(crowd, navigator);
    }
}

pub(crate) struct TickParts<'a, F> {
    pub crowd: &'a mut Crowd,
    pub navigator: &'a mut Navigator,
    /// Gets the tick's moves while the occupancy commits them: see [`Crowd::commit_beside`].
    pub on_moves: Option<F>,
}

/// Commits the land, searches, moves the agents and commits the occupancy. It runs to its end
/// whatever fails, and returns the crowd's first error since the last tick.
pub(crate) fn run_tick(host: &mut impl TickHost) -> Result<()> {
    let TickParts { crowd, navigator, .. } = host.parts();
    crowd.remember_land(navigator);
    let failed = host.commit_land();
    host.run_search(|crowd, navigator| {
        crowd.note_failures(failed);
        crowd.search(navigator);
    });
    let TickParts { crowd, navigator, on_moves } = host.parts();
    navigator.survey_beside(|world| crowd.walk(world));
    match on_moves {
        Some(work) => crowd.commit_beside(navigator, work),
        None => crowd.occupancy_mut().commit(navigator),
    }
    crowd.take_failure()
}

/// The host of a crowd that is in no world.
struct Standalone<'a> {
    crowd: &'a mut Crowd,
    navigator: &'a mut Navigator,
    committed: Result<()>,
}

impl TickHost for Standalone<'_> {
    fn parts(&mut self) -> TickParts<'_, impl FnOnce(&mut Crowd, &[Staged]) + Send> {
        let on_moves = None::<fn(&mut Crowd, &[Staged])>;
        TickParts { crowd: self.crowd, navigator: self.navigator, on_moves }
    }

    fn commit_land(&mut self) -> Vec<RegionKey> {
        self.committed = self.navigator.commit();
        self.navigator.given_up().collect()
    }
}

impl Crowd {
    /// [Commits](Navigator::commit) the world, then searches, moves the agents and commits the
    /// occupancy.
    ///
    /// # Errors
    /// The navigator is not the crowd's own, and nothing has happened. Or the commit, an agent's
    /// search or the last [`feed`](Self::feed) has failed, and the rest of the tick has been done.
    pub fn tick(&mut self, world: &mut Navigator) -> Result<()> {
        self.check_land(world)?;
        let mut host = Standalone { crowd: self, navigator: world, committed: Ok(()) };
        let ticked = run_tick(&mut host);
        host.committed.and(ticked)
    }

    /// Runs the planner, and finds the legs of trips for it, which may start loads.
    fn search(&mut self, navigator: &mut Navigator) {
        self.begin_tick(navigator);
        while let Some((legs, search)) = self.plan(navigator) {
            for leg in legs {
                search.forget_work();
                leg.outcome = navigator.next_leg(&mut leg.trip, search, &mut leg.route);
                leg.search_work = search.work();
            }
        }
    }
}
