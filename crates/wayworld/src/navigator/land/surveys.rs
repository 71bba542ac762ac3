//! Measures landmarks where they are missing, a slice at a time.

use super::Land;
use crate::Result;
use crate::search::{ProfileId, Walker};
use crate::tables::{NodeSurvey, Survey, Tables};

/// The nodes that take as long to visit as one portal.
const NODES_A_PORTAL: u64 = 4;

/// The measurements that are under way for one profile: for fast search, and for exact search.
#[derive(Default)]
pub(super) struct Surveys {
    portals: Option<Survey>,
    nodes: Option<NodeSurvey>,
}

impl Surveys {
    /// Gives up those that a change has overtaken, and says whether landmarks were lost.
    pub(super) fn drop_void(&mut self, tables: &mut Tables) -> bool {
        let lost = [tables.take_plain_changed(), tables.take_nodes_changed() && tables.has_exact];
        self.portals.take_if(|_| lost[0]);
        self.nodes.take_if(|_| lost[1]);
        lost.contains(&true)
    }
}

impl Land {
    /// Visits at most `budget` portals. Exact search gets what fast search leaves of that.
    pub(in crate::navigator) fn survey(&mut self, mut budget: u64) {
        let mut has_finished = false;
        for (tables, Surveys { portals, .. }) in self.view.tables.iter_mut().zip(&mut self.surveys)
        {
            while budget > 0
                && let Some(mut survey) = portals.take().or_else(|| Survey::next(tables))
            {
                *portals = (!survey.advance(tables, &mut budget)).then_some(survey);
                has_finished |= portals.is_none();
            }
        }
        let mut budget = budget.saturating_mul(NODES_A_PORTAL);
        for (tables, Surveys { nodes, .. }) in self.view.tables.iter_mut().zip(&mut self.surveys) {
            while budget > 0
                && tables.has_exact
                && let Some(mut survey) = nodes.take().or_else(|| NodeSurvey::next(tables))
            {
                *nodes = (!survey.advance(tables, &mut budget)).then_some(survey);
            }
        }
        if has_finished {
            self.forget_sizes();
        }
    }

    /// The tables must be repaired.
    pub(in crate::navigator) fn prepare_exact(&mut self, profile: ProfileId) -> Result<()> {
        self.view.tables_for(Walker::new(profile))?;
        self.view.tables[usize::from(profile.0)].prepare_exact();
        self.forget_sizes();
        self.survey(u64::MAX);
        Ok(())
    }
}
