//! How a navigator runs.

use crate::base::setters::setters;
use crate::base::space::Mark;
use crate::navigation::bake::{Layout, Width};
use crate::navigation::search::Profile;
use crate::stream::StreamSettings;

/// How a [`Navigator`](super::Navigator) runs.
#[derive(Clone, Debug)]
pub struct NavigatorSettings {
    pub(crate) streaming: StreamSettings,
    pub(crate) profile: Profile,
    pub(crate) landmark_budget: u64,
    pub(crate) outline_budget: u64,
    /// `None` leaves it to the level.
    pub(crate) tables_ahead: Option<bool>,
    /// Set for the navigator of a `World`, so that their handles carry the same mark.
    pub(crate) mark: Option<Mark>,
}

impl Default for NavigatorSettings {
    fn default() -> Self {
        Self {
            streaming: StreamSettings::default(),
            profile: Profile::default(),
            landmark_budget: 2048,
            outline_budget: 32 << 20,
            tables_ahead: None,
            mark: None,
        }
    }
}

impl NavigatorSettings {
    setters! {
        /// Sets how regions are loaded.
        with_streaming(streaming: StreamSettings);
        /// Sets the profile of the default walker.
        with_profile(profile: Profile);
        /// Sets how many portals a commit may visit to measure landmarks again after loads, edits
        /// and new links; 2,048 by default. Until that is done, searches there are right but
        /// slower.
        with_landmark_budget(landmark_budget: u64);
        /// Sets the bytes of outlines to keep for planning trips; 32 MiB by default, which is
        /// several hundred regions. With 0, none is built for a region as it unloads.
        with_outline_budget(outline_budget: u64);
        /// Sets whether each region's search tables are built as it loads. Otherwise the first
        /// route, trip or agent builds those of all loaded land, and waits for that. By default
        /// they are built ahead unless the level is a mesh or every body is wider than a cell.
        with_tables_ahead(tables_ahead: bool) => tables_ahead = Some(tables_ahead);
    }

    pub(super) fn has_tables_ahead(&self, layout: &Layout) -> bool {
        let fits_a_cell = layout.fits.iter().any(|fit| fit.width != Width::Wide);
        self.tables_ahead.unwrap_or(fits_a_cell && !layout.terrain.is_mesh())
    }
}
