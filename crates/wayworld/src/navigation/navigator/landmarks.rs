//! Measures distances from landmarks where they are missing, a slice in each commit.
//!
//! Landmarks only sharpen the search's heuristic, so routes are right without them. Fast search
//! needs distances to portals, and exact search to nodes. Budgets count portals visited.

use crate::base::parallel;
use crate::navigation::search::View;
use crate::navigation::tables::{NodeSurvey, Survey};

/// How many nodes take as long to visit as one portal.
const NODES_PER_PORTAL: u64 = 4;
/// How many polygon vertices take as long to visit as one portal.
const VERTICES_PER_PORTAL: u64 = 2;

/// The measurements that are under way for one profile.
#[derive(Default)]
struct Measurements {
    portals: Option<Survey>,
    nodes: Option<NodeSurvey>,
    are_portals_done: bool,
    are_nodes_done: bool,
}

pub(super) struct LandmarkUpdater {
    by_profile: Vec<Measurements>,
    budget_per_commit: u64,
    /// What may still be spent before the next commit.
    allowance: u64,
    /// Whether a change in the current commit has invalidated landmarks.
    were_invalidated: bool,
}

impl LandmarkUpdater {
    pub(super) fn new(budget_per_commit: u64) -> Self {
        Self { by_profile: Vec::new(), budget_per_commit, allowance: 0, were_invalidated: false }
    }

    pub(super) fn add_profile(&mut self) {
        self.by_profile.push(Measurements::default());
    }

    pub(super) fn begin_commit(&mut self) {
        self.were_invalidated = false;
    }

    /// Cancels the measurements that changes have made out of date. Returns whether fast search has
    /// lost landmarks.
    pub(super) fn drop_outdated(&mut self, view: &mut View) -> bool {
        let mut is_any_lost = false;
        for (tables, under_way) in view.tables.iter_mut().zip(&mut self.by_profile) {
            if tables.take_base_changed() {
                (under_way.portals, is_any_lost) = (None, true);
            }
            if tables.take_nodes_changed() {
                under_way.nodes = None;
            }
        }
        self.were_invalidated |= is_any_lost;
        is_any_lost
    }

    /// Grants a commit's budget, unless the land is still changing and the work would be wasted.
    pub(super) fn renew_allowance(&mut self) {
        self.allowance = if self.were_invalidated { 0 } else { self.budget_per_commit };
    }

    /// The vertices that a commit may visit to measure the landmarks of each profile's polygons.
    pub(super) fn polygon_budget(&self) -> u64 {
        self.budget_per_commit.saturating_mul(VERTICES_PER_PORTAL)
    }

    pub(super) fn take_allowance(&mut self) -> u64 {
        std::mem::take(&mut self.allowance)
    }

    /// Visits at most `budget` portals. Returns whether the tables have grown.
    pub(super) fn measure(&mut self, view: &mut View, mut budget: u64) -> bool {
        let mut has_grown = self.pay_debts(view, &mut budget);
        while budget > 0 && lacks_landmarks(view) {
            self.advance(view, &mut budget);
            has_grown |= self.install_finished(view);
        }
        has_grown
    }

    /// Spends `budget` on the `landmark_debt` of on-demand tables. A debt uses the same budget
    /// whether or not the tables are built yet. When it reaches 0, any remaining measurement is
    /// finished at once. Returns whether landmarks were installed.
    fn pay_debts(&mut self, view: &mut View, budget: &mut u64) -> bool {
        let mut has_grown = false;
        for (tables, under_way) in view.tables.iter_mut().zip(&mut self.by_profile) {
            let paid = tables.landmark_debt.min(*budget);
            (tables.landmark_debt, *budget) = (tables.landmark_debt - paid, *budget - paid);
            let mut share = if paid > 0 && tables.landmark_debt == 0 { u64::MAX } else { paid };
            while share > 0
                && tables.is_built()
                && let Some(mut survey) = under_way.portals.take().or_else(|| Survey::next(tables))
            {
                if survey.advance(tables, &mut share) {
                    survey.install(tables);
                    has_grown = true;
                } else {
                    under_way.portals = Some(survey);
                }
            }
        }
        has_grown
    }

    /// Runs `work`, and spends the allowance meanwhile, on another thread if there is one. Returns
    /// whether the tables have grown.
    pub(super) fn run_beside(&mut self, view: &mut View, work: impl FnOnce(&View) + Send) -> bool {
        let mut budget = self.take_allowance();
        if budget == 0 || !lacks_landmarks(view) {
            work(view);
            return false;
        }
        parallel::join(|| work(view), || self.advance(view, &mut budget));
        self.install_finished(view)
    }

    /// Advances one measurement of each kind and profile. Those for fast search go first.
    fn advance(&mut self, view: &View, budget: &mut u64) {
        for (tables, under_way) in view.tables.iter().zip(&mut self.by_profile) {
            if under_way.portals.is_none() && *budget > 0 && tables.is_built() {
                under_way.portals = Survey::next(tables);
            }
            let portals = under_way.portals.as_mut();
            under_way.are_portals_done = portals.is_some_and(|next| next.advance(tables, budget));
        }
        let mut left = budget.saturating_mul(NODES_PER_PORTAL);
        for (tables, under_way) in view.tables.iter().zip(&mut self.by_profile) {
            if under_way.nodes.is_none() && left > 0 {
                under_way.nodes = NodeSurvey::next(tables);
            }
            let nodes = under_way.nodes.as_mut();
            under_way.are_nodes_done = nodes.is_some_and(|next| next.advance(tables, &mut left));
        }
        *budget = left / NODES_PER_PORTAL;
    }

    fn install_finished(&mut self, view: &mut View) -> bool {
        for (tables, under_way) in view.tables.iter_mut().zip(&mut self.by_profile) {
            if let Some(finished) = under_way.portals.take_if(|_| under_way.are_portals_done) {
                finished.install(tables);
            }
            if let Some(finished) = under_way.nodes.take_if(|_| under_way.are_nodes_done) {
                finished.install(tables);
            }
        }
        self.by_profile.iter().any(|under_way| under_way.are_portals_done)
    }
}

fn lacks_landmarks(view: &View) -> bool {
    view.tables.iter().filter(|tables| tables.is_built()).any(|tables| {
        let mut exact = tables.regions().flat_map(|(_, region)| &region.exact);
        tables.lacks_landmarks() || exact.any(|exact| exact.marks.is_none())
    })
}
