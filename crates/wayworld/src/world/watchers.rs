//! A world's watchers, and the interest that loads regions around them and around the agents.

use std::collections::BTreeMap;

use super::sight::Sight;
use super::{Watch, WatcherId};
use crate::base::space::Mark;
use crate::stream::{self, Interest, InterestSettings, ObserverKind, StreamEvent};
use crate::{Error, Navigator, Result};

struct Watcher {
    watch: Watch,
    observer: Option<stream::ObserverId>,
}

pub(super) struct Watchers {
    all: BTreeMap<WatcherId, Watcher>,
    /// The serial number of the next watcher. None is used twice.
    pub next_serial: u64,
    mark: Mark,
    /// There are neither settings nor an interest if all of the world stays loaded.
    settings: Option<InterestSettings>,
    pub interest: Option<Interest>,
}

impl Watchers {
    pub(super) fn new(navigator: &Navigator, settings: Option<InterestSettings>) -> Self {
        let interest = settings.clone().map(|settings| Interest::new(navigator, settings));
        Self { all: BTreeMap::new(), next_serial: 0, mark: navigator.mark, settings, interest }
    }

    /// Oldest first.
    pub(super) fn iter(&self) -> impl Iterator<Item = (WatcherId, Watch)> {
        self.all.iter().map(|(&id, watcher)| (id, watcher.watch))
    }

    pub(super) fn get(&self, id: WatcherId) -> Result<Watch> {
        let found = self.all.get(&id).filter(|_| self.mark.admits(id.mark));
        let stale = || Error::stale("that watcher has been removed, or is of another world");
        found.map(|watcher| watcher.watch).ok_or_else(stale)
    }

    /// Adds the watcher with this serial number, or changes it. After an error it is as it was.
    pub(super) fn set(
        &mut self,
        serial: u64,
        watch: Watch,
        navigator: &Navigator,
        sight: &mut Sight,
    ) -> Result<WatcherId> {
        let (id, center) = (WatcherId { serial, mark: self.mark }, center_of(watch, navigator)?);
        sight.set_watch(id, Some(watch))?;
        let watcher = self.all.entry(id).or_insert(Watcher { watch, observer: None });
        let changes_kind = kind_of(std::mem::replace(&mut watcher.watch, watch)) != kind_of(watch);
        if let (Some(old), Some(interest)) =
            (watcher.observer.take_if(|_| changes_kind), &mut self.interest)
        {
            interest.remove(old)?;
        }
        self.load_around(id, center).map(|()| id)
    }

    pub(super) fn remove(&mut self, id: WatcherId, sight: &mut Sight) -> Result<()> {
        self.get(id)?;
        let observer = self.all.remove(&id).and_then(|watcher| watcher.observer);
        if let (Some(observer), Some(interest)) = (observer, &mut self.interest) {
            interest.remove(observer)?;
        }
        sight.set_watch(id, None)
    }

    /// Has the interest keep the regions around a point for a watcher.
    pub(super) fn load_around(&mut self, id: WatcherId, center: [f64; 3]) -> Result<()> {
        let (Some(interest), Some(watcher)) = (&mut self.interest, self.all.get_mut(&id)) else {
            return Ok(());
        };
        let observer = match watcher.observer {
            Some(observer) => interest.move_to(observer, center).map(|()| observer)?,
            None => *watcher.observer.insert(interest.add(kind_of(watcher.watch), center)?),
        };
        let radius = if let Watch::Focus(_, radius) = watcher.watch { Some(radius) } else { None };
        interest.set_radius(observer, radius)
    }

    /// Starts the interest afresh from what is loaded, as a restored world does.
    pub(super) fn renew_interest(&mut self, navigator: &Navigator) -> Result<()> {
        let Some(settings) = self.settings.clone() else { return Ok(()) };
        let interest = self.interest.insert(Interest::new(navigator, settings));
        navigator.loaded_regions().for_each(|key| interest.notice(&StreamEvent::Loaded { key }));
        self.all.values_mut().for_each(|watcher| watcher.observer = None);
        (Vec::from_iter(self.iter()).into_iter())
            .try_for_each(|(id, watch)| self.load_around(id, center_of(watch, navigator)?))
    }
}

fn kind_of(watch: Watch) -> ObserverKind {
    match watch {
        Watch::Camera(_) | Watch::Ground(_) => ObserverKind::Camera,
        Watch::Focus(..) => ObserverKind::Focus,
        Watch::Player(_) => ObserverKind::Player,
    }
}

/// In world units.
fn center_of(watch: Watch, navigator: &Navigator) -> Result<[f64; 3]> {
    let size = navigator.terrain().info().voxel_size();
    let center = match watch {
        Watch::Camera(camera) => camera.center(size)?,
        Watch::Ground([x, z]) => [f64::from(x) * size, 0.0, f64::from(z) * size],
        Watch::Focus(center, _) | Watch::Player(center) => center,
    };
    navigator.grid().place_at(center).map(|_| center)
}
