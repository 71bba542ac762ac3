//! The work that a tick's searches may do.
//!
//! There are four accounts, so that no kind of order holds up another. Each gets credit every tick,
//! and unused credit is lost. What a round of searches overspends is a debt for later ticks.

use serde::{Deserialize, Serialize};

use crate::crowd::agents::SearchKind;

/// The budget of short orders, as a multiple of the search budget and on top of it.
const SHORT_SHARE: f64 = 0.5;
/// The budget of first legs and of path checks, likewise.
const START_SHARE: f64 = 3.75;
/// The budget for planning trips, likewise. One plan takes as long as dozens of routes.
const PLAN_SHARE: f64 = 3.0;
/// The share of the search budget that `General` gets while many agents wait for first legs.
const RUSH_SHARE: f64 = 0.25;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Account {
    Short,
    General,
    /// The first legs of the agents that `General` has not got to, and the checks of paths.
    Starts,
    Plans,
}

impl Account {
    /// In the order in which a tick serves them.
    pub(super) const ALL: [Self; 4] = [Self::Short, Self::General, Self::Starts, Self::Plans];

    /// The kinds of search that the account pays for.
    pub(super) fn kinds(self) -> &'static [SearchKind] {
        match self {
            Self::Short => &[SearchKind::Short],
            Self::General => {
                &[SearchKind::Short, SearchKind::Start, SearchKind::Long, SearchKind::TripLeg]
            }
            Self::Starts => &[SearchKind::Start],
            Self::Plans => &[SearchKind::TripPlan],
        }
    }
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(super) struct Budget {
    /// By [`Account`]: the work that may still be done in this tick. Below zero it is a debt.
    credits: [i64; 4],
    /// The work that this tick has done.
    pub spent: u64,
}

impl Budget {
    pub(super) fn renew(&mut self, search_budget: i64, is_rush: bool) {
        let general = if is_rush { RUSH_SHARE } else { 1.0 };
        let incomes = [SHORT_SHARE, general, START_SHARE, PLAN_SHARE]
            .map(|it| (search_budget as f64 * it).ceil() as i64);
        // A short order never waits more than one tick for a debt.
        let short = Account::Short as usize;
        self.credits[short] = self.credits[short].max(1 - 2 * incomes[short]);
        for (credit, income) in self.credits.iter_mut().zip(incomes) {
            *credit = (*credit + income).min(income);
        }
        self.spent = 0;
    }

    pub(super) fn credit(&self, account: Account) -> i64 {
        self.credits[account as usize]
    }

    pub(super) fn charge(&mut self, account: Account, work: u64) {
        self.credits[account as usize] -= work as i64;
        self.spent += work;
    }

    /// Whether the numbers from a file are far from overflowing.
    pub(super) fn is_plausible(&self) -> bool {
        self.credits.iter().all(|credit| credit.unsigned_abs() < 1 << 48) && self.spent < 1 << 48
    }
}
