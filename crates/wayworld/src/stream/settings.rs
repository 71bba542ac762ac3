//! How loads are carried out.

use crate::base::backoff::BackOff;
use crate::base::setters::setters;

const MAX_LOADER_THREADS: usize = 64;

/// How loads are carried out. Waits are counted in commits, never by a clock.
///
/// A count that makes no sense as 0 is raised to 1.
#[derive(Clone, Debug)]
pub struct StreamSettings {
    pub(super) loader_threads: usize,
    pub(super) batch_size: usize,
    pub(super) loads_in_flight: usize,
    pub(super) installs_per_commit: usize,
    pub(super) attempts: u32,
    pub(super) back_off: BackOff,
    pub(crate) lockstep: Option<u32>,
    pub(crate) load_budget: Option<u32>,
}

impl Default for StreamSettings {
    fn default() -> Self {
        Self {
            loader_threads: usize::from(cfg!(feature = "threads")),
            batch_size: 4,
            loads_in_flight: 8,
            installs_per_commit: 4,
            attempts: 4,
            back_off: BackOff::ticks(8, 512),
            lockstep: None,
            load_budget: None,
        }
    }
}

impl StreamSettings {
    /// A [load budget](Self::with_load_budget) that takes about 2 ms of a desktop's core.
    pub const LOAD_BUDGET: u32 = 40_000;

    /// Sets how many threads read and decode regions: 1 by default, 64 at most, and always 0
    /// without the `threads` feature. With 0, nothing loads in the background, so answer
    /// [tickets](super::Ticket) or set a [load budget](Self::with_load_budget).
    ///
    /// The threads start with the first load, and also free unloaded regions. Dropping the world
    /// waits for the one load that each is running.
    #[must_use]
    pub fn with_loader_threads(mut self, threads: usize) -> Self {
        if cfg!(feature = "threads") {
            self.loader_threads = threads.min(MAX_LOADER_THREADS);
        }
        self
    }

    pub(crate) fn has_threads(&self) -> bool {
        self.loader_threads > 0
    }

    setters! {
        /// The most loads that a loader thread takes at a time. The default is 4.
        with_batch_size(loads: usize) => batch_size = loads.max(1);
        /// The most loads that are started but not yet installed. The default is 8.
        with_loads_in_flight(loads: usize) => loads_in_flight = loads.max(1);
        /// The most regions that one commit installs. The default is 4.
        with_installs_per_commit(regions: usize) => installs_per_commit = regions.max(1);
        /// Installs each load exactly this many commits after it began, and waits for it if need
        /// be, so that a run does not depend on the speed of the disk. With `None`, the default, a
        /// load is installed by the first commit that finds it done.
        with_lockstep_commits(commits: Option<u32>)
            => lockstep = commits.map(|commits| commits.max(1));
        /// With no loader threads, has each commit do this much work on loads, and continue in the
        /// next. It skips loads whose tickets the game has taken. A `World` without the `threads`
        /// feature has [`Self::LOAD_BUDGET`] by default, and anything else has none.
        ///
        /// Work is counted in the units of a crowd's search budget, not timed, so a region arrives
        /// in the same tick on every machine. A commit may exceed the budget by one step, such as
        /// baking 32×32 columns. Calls that wait for loads, and a lockstep load that is due, ignore
        /// it.
        with_load_budget(work: u32) => load_budget = Some(work.max(1));
        /// How often a load is tried before it is given up. The default is 4.
        with_attempts(attempts: u32) => attempts = attempts.max(1);
        /// Commits to wait after a failed attempt: `first`, doubled after each further failure up
        /// to `most`. The defaults are 8 and 512.
        with_back_off_commits(first: u32, most: u32) => back_off = BackOff::ticks(first, most);
    }
}
