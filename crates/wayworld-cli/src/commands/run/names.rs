//! Resolves a scenario's names to handles, and its positions to places.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use wayworld::bake::{Body, BodyId};
use wayworld::character::CharacterId;
use wayworld::crowd::{AgentId, Occupant, StuckReason};
use wayworld::graph::{DoorId, Keys, LinkId, ObstacleId};
use wayworld::pack::Pack;
use wayworld::search::{Profile, Walker};
use wayworld::space::{Location, MAX_COORDINATE, Place};
use wayworld::terrain::Terrain;
use wayworld::{Navigator, NavigatorSettings, Result};

use super::file::{Name, PlaceValue, ScenarioFile};
use crate::position::Position;

/// Regions to keep loaded while places are looked up.
const KEPT_REGIONS: usize = 16;

/// The handles of the things that a scenario has named. Saves store this as JSON in their note.
#[derive(Default, Serialize, Deserialize)]
pub(super) struct Names {
    /// In the file's order.
    pub all_agents: Vec<AgentId>,
    pub agents: BTreeMap<String, AgentId>,
    pub doors: BTreeMap<String, DoorId>,
    pub links: BTreeMap<String, LinkId>,
    #[serde(default)]
    pub obstacles: BTreeMap<String, ObstacleId>,
    pub characters: BTreeMap<String, CharacterId>,
}

impl Names {
    /// Why an agent is stuck, as a stable code for JSON and as a readable message.
    pub(super) fn explain(&self, reason: StuckReason) -> (&'static str, String) {
        match reason {
            StuckReason::Door(id) => match self.doors.iter().find(|door| *door.1 == id) {
                Some((name, _)) => ("door", format!("the door {name:?} is in the way")),
                None => ("door", "a door is in the way".into()),
            },
            StuckReason::Blocked(Occupant::Agent(other)) => {
                ("blocked", format!("agent {} is in the way", other.index()))
            }
            StuckReason::Blocked(_) => ("blocked", "something is in the way".into()),
            StuckReason::GoalBlocked => ("goal_blocked", "its goal is blocked".into()),
            StuckReason::NoFooting => ("no_footing", "it has no node to stand on".into()),
            StuckReason::LoadFailed(key) => ("load_failed", format!("{key} could not be loaded")),
            StuckReason::NoHeadway => ("no_headway", "it gets no nearer to its goal".into()),
            StuckReason::TargetGone => ("target_gone", "what it follows is gone".into()),
            StuckReason::SearchLimit => {
                ("search_limit", "its search gave up, though there may be a route".into())
            }
            StuckReason::SearchFailed => ("search_failed", "its search ended in an error".into()),
            _ => ("unreachable", "its goal is unreachable".into()),
        }
    }
}

/// Finds places in the level as it was baked, so that a resumed run finds the same ones.
pub(super) struct PlaceFinder<'a> {
    file: &'a ScenarioFile,
    pub pack: &'a Pack,
    level: Navigator,
    keys: Vec<String>,
}

struct FoundPlace {
    position: Position,
    floor: Option<Place>,
    /// A place in the column, whether or not it has a floor.
    in_column: Place,
}

impl<'a> PlaceFinder<'a> {
    pub(super) fn new(file: &'a ScenarioFile, pack: &'a Pack) -> Result<Self> {
        let level = Navigator::open(pack.clone(), &NavigatorSettings::default())?;
        Ok(Self { file, pack, level, keys: pack.info().keys().to_vec() })
    }

    /// The body called `name`, or the default body for `None`.
    pub(super) fn body(&self, name: Option<&Name>) -> Result<BodyId> {
        let (Some(name), settings) = (name, self.pack.settings()) else {
            return Ok(BodyId::default());
        };
        settings.body_named(name.get_ref()).ok_or_else(|| {
            let known = Vec::from_iter(settings.bodies().iter().map(Body::name)).join("`, `");
            let cause = format!("there is no body `{}`, only `{known}`", name.get_ref());
            self.file.error(name.span(), cause)
        })
    }

    /// The node at `spot` where `body` can stand. It is an error if there is none.
    pub(super) fn floor(&mut self, spot: &PlaceValue, body: BodyId) -> Result<Place> {
        let (file, numbers) =
            (self.file, Vec::from_iter(spot.get_ref().iter().map(f64::to_string)));
        let missing =
            || file.error(spot.span(), format!("there is no floor at [{}]", numbers.join(", ")));
        self.find(spot, body)?.floor.ok_or_else(missing)
    }

    /// Where an agent starts: a point unchanged, or a column's top floor. There must be a floor.
    pub(super) fn start(&mut self, spot: &PlaceValue, body: BodyId) -> Result<Location> {
        self.floor(spot, body).and_then(|_| self.goal(spot, body))
    }

    /// As `start`, but a missing floor is no error, since an event may open one later.
    pub(super) fn goal(&mut self, spot: &PlaceValue, body: BodyId) -> Result<Location> {
        let found = self.find(spot, body)?;
        Ok(found.position.location(found.floor.unwrap_or(found.in_column)))
    }

    /// The node at `spot`, or if there is no floor, a place in its column.
    pub(super) fn center(&mut self, spot: &PlaceValue, body: BodyId) -> Result<Place> {
        let found = self.find(spot, body)?;
        Ok(found.floor.unwrap_or(found.in_column))
    }

    /// The key called `name`. A name that the level does not declare gets the next free bit.
    pub(super) fn key(&mut self, name: &Name) -> Result<Keys> {
        let known = self.keys.iter().position(|key| key == name.get_ref());
        self.keys.extend(known.is_none().then(|| name.get_ref().clone()));
        let bit = 1_u64.checked_shl(known.unwrap_or(self.keys.len() - 1) as u32);
        bit.map(Keys::from_bits)
            .ok_or_else(|| self.file.error(name.span(), "a world has at most 64 keys"))
    }

    fn find(&mut self, spot: &PlaceValue, body: BodyId) -> Result<FoundPlace> {
        let is_column = |v: f64| v.fract() == 0.0 && v.abs() <= MAX_COORDINATE.into();
        let position = match *spot.get_ref().as_slice() {
            [x, z] if is_column(x) && is_column(z) => {
                Position::Top([x as i32, z as i32].into()).in_level(self.pack.info())
            }
            [x, y, z] => Position::Near([x, y, z]),
            _ => {
                let advice = "write [column, row] in whole numbers, or [x, y, z] in world units";
                return Err(self.file.error(spot.span(), advice));
            }
        };
        let level = &mut self.level;
        let found = position.rough_place(level.grid()).and_then(|rough| {
            let (walker, mut wanted) =
                (Walker::new(level.add_profile(&Profile::new(body))?), Vec::new());
            while let Some(key) = position.missing_region(level, walker)?
                && !wanted.contains(&key)
            {
                wanted.push(key);
                let spare =
                    level.loaded_regions().skip(KEPT_REGIONS).filter(|key| !wanted.contains(key));
                Vec::from_iter(spare).into_iter().for_each(|key| level.request_unload(key));
                level.commit()?;
                level.load([key])?;
            }
            Ok(FoundPlace { position, floor: position.snap(level, walker)?, in_column: rough })
        });
        found.map_err(|error| self.file.blame(spot.span(), error))
    }
}
