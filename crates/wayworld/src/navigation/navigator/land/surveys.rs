//! Measures landmarks where they are missing, a slice at a time.

use super::Land;
use crate::Result;
use crate::navigation::search::{ProfileId, View, Walker};
use crate::navigation::tables::{NodeSurvey, Survey, Tables};

/// The nodes that take as long to visit as one portal.
const NODES_A_PORTAL: u64 = 4;

/// The measurements that are under way for one profile: for fast search, and for exact search.
#[derive(Default)]
pub(super) struct Surveys {
    portals: Option<Survey>,
    nodes: Option<NodeSurvey>,
}

impl Surveys {
    /// Gives up those that a change has overtaken, and says whether fast search has lost landmarks.
    pub(super) fn drop_void(&mut self, tables: &mut Tables) -> bool {
        let (is_lost, are_nodes_new) = (tables.take_plain_changed(), tables.take_nodes_changed());
        self.portals.take_if(|_| is_lost);
        self.nodes.take_if(|_| are_nodes_new);
        is_lost
    }
}

/// For each profile, whether each of its surveys is ready to be installed.
type Ready = Vec<[bool; 2]>;

/// Visits at most `budget` portals. Exact search gets what fast search leaves of that.
fn measure(view: &View, surveys: &mut [Surveys], budget: &mut u64) -> Ready {
    let mut ready = vec![[false; 2]; surveys.len()];
    for ((tables, Surveys { portals, .. }), ready) in
        view.tables.iter().zip(&mut *surveys).zip(&mut ready)
    {
        *portals = portals.take().or_else(|| (*budget > 0).then(|| Survey::next(tables))?);
        ready[0] = portals.as_mut().is_some_and(|survey| survey.advance(tables, budget));
    }
    let mut left = budget.saturating_mul(NODES_A_PORTAL);
    for ((tables, Surveys { nodes, .. }), ready) in view.tables.iter().zip(surveys).zip(&mut ready)
    {
        *nodes = nodes.take().or_else(|| (left > 0).then(|| NodeSurvey::next(tables))?);
        ready[1] = nodes.as_mut().is_some_and(|survey| survey.advance(tables, &mut left));
    }
    *budget = left / NODES_A_PORTAL;
    ready
}

impl Land {
    /// Visits at most `budget` portals.
    pub(in crate::navigation::navigator) fn survey(&mut self, mut budget: u64) {
        while budget > 0 && self.lacks_landmarks() {
            let ready = measure(&self.view, &mut self.surveys, &mut budget);
            self.install_landmarks(ready);
        }
    }

    /// Does what the last commit left of that, on another thread than `work` if there is one.
    pub(in crate::navigation::navigator) fn survey_beside(
        &mut self,
        work: impl FnOnce(&View) + Send,
    ) {
        let (mut budget, mut ready) = (std::mem::take(&mut self.landmark_allowance), Ready::new());
        if budget == 0 || !self.lacks_landmarks() {
            return work(&self.view);
        }
        let Self { view, surveys, .. } = self;
        crate::base::parallel::join(|| work(view), || ready = measure(view, surveys, &mut budget));
        self.install_landmarks(ready);
    }

    fn lacks_landmarks(&self) -> bool {
        let mut regions = self.view.tables.iter().flat_map(Tables::regions);
        regions.any(|(_, region)| {
            region.marks.is_none() || region.exact.iter().any(|exact| exact.marks.is_none())
        })
    }

    fn install_landmarks(&mut self, ready: Ready) {
        for ((tables, surveys), ready) in
            self.view.tables.iter_mut().zip(&mut self.surveys).zip(&ready)
        {
            surveys
                .portals
                .take_if(|_| ready[0])
                .into_iter()
                .for_each(|survey| survey.install(tables));
            surveys
                .nodes
                .take_if(|_| ready[1])
                .into_iter()
                .for_each(|survey| survey.install(tables));
        }
        if ready.iter().any(|ready| ready[0]) {
            self.forget_sizes();
        }
    }

    /// The tables must be repaired.
    pub(in crate::navigation::navigator) fn prepare_exact(
        &mut self,
        profile: ProfileId,
    ) -> Result<()> {
        self.view.tables_for(Walker::new(profile))?;
        self.view.tables[usize::from(profile.0)].prepare_exact();
        self.forget_sizes();
        self.survey(u64::MAX);
        Ok(())
    }
}
