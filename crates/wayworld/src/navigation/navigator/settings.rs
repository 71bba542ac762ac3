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
        /// Sets how much work a commit may spend on measuring landmarks again after loads, edits
        /// and new links, counted in portals visited. The default is 2,048. Landmarks only speed
        /// searches up: until they are back, searches are right but slower.
        with_landmark_budget(landmark_budget: u64);
        /// Sets the bytes of outlines to keep for planning trips; 32 MiB by default, which is
        /// several hundred regions. With 0, none is built for a region as it unloads.
        with_outline_budget(outline_budget: u64);
        /// Sets whether each region's search tables are built as it loads. By default they are,
        /// unless the level is a mesh or every body is wider than a cell.
        ///
        /// Otherwise the first call that needs a profile's tables builds them for all loaded land,
        /// and waits for that. Routes, `reach` and trips need them, and so do agents, unless their
        /// body is wider than a cell and the whole world is loaded. Most
        /// [paths](crate::search::View::find_path) don't, nor do snaps, rays, floods, flow fields
        /// and changes. Routes are the same whenever the tables were built.
        with_tables_ahead(tables_ahead: bool) => tables_ahead = Some(tables_ahead);
    }

    pub(super) fn has_tables_ahead(&self, layout: &Layout) -> bool {
        let fits_a_cell = layout.fits.iter().any(|fit| fit.width != Width::Wide);
        self.tables_ahead.unwrap_or(fits_a_cell && !layout.terrain.is_mesh())
    }
}
