//! How a navigator runs.

use crate::search::Profile;
use crate::stream::StreamSettings;

/// How a [`Navigator`](super::Navigator) runs.
#[derive(Clone, Debug)]
pub struct NavigatorSettings {
    pub(super) streaming: StreamSettings,
    pub(super) profile: Profile,
    pub(super) landmark_budget: u64,
}

impl Default for NavigatorSettings {
    fn default() -> Self {
        Self {
            streaming: StreamSettings::default(),
            profile: Profile::default(),
            landmark_budget: 2048,
        }
    }
}

impl NavigatorSettings {
    /// Sets how regions are loaded.
    #[must_use]
    pub fn with_streaming(self, streaming: StreamSettings) -> Self {
        Self { streaming, ..self }
    }

    /// Sets the profile of the default walker.
    #[must_use]
    pub fn with_profile(self, profile: Profile) -> Self {
        Self { profile, ..self }
    }

    /// Sets how many portals a commit may visit to measure landmarks again after loads, edits and
    /// new links; 2,048 by default. Until that is done, searches there are right but slower.
    #[must_use]
    pub fn with_landmark_budget(self, landmark_budget: u64) -> Self {
        Self { landmark_budget, ..self }
    }
}
