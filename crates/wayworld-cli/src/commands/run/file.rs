//! The contents of a scenario file, and errors that name their line.

use std::collections::BTreeMap;
use std::ops::Range;
use std::path::{Path, PathBuf};

use serde::Deserialize;
use toml::Spanned;
use wayworld::{Error, Result};

use crate::error::invalid;
use crate::files::output::folder_of;
use crate::origin::{LevelOrigin, LevelSource, is_path};

const MAX_BYTES: usize = 64 << 20;
pub(super) const MAX_TICKS: u64 = 100_000_000;

/// `[column, row]`, or `[x, y, z]` in world units.
pub(super) type PlaceValue = Spanned<Vec<f64>>;
pub(super) type Name = Spanned<String>;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Scenario {
    world: Option<Spanned<PathBuf>>,
    map: Option<Name>,
    lattice: Option<Name>,
    /// A file of bake options.
    config: Option<PathBuf>,
    level_id: Option<String>,
    cell: Option<f64>,
    height: Option<f64>,
    radius: Option<f64>,
    climb: Option<f64>,
    drop: Option<f64>,
    slope: Option<f64>,
    jump: Option<f64>,
    jump_height: Option<f64>,
    wade: Option<f64>,
    swim: Option<bool>,
    ladders: Option<bool>,
    four_way: Option<bool>,
    pub ticks: Spanned<u64>,
    #[serde(default)]
    pub swapping: bool,
    /// The budget for loaded regions, in MiB. If it is set, even a small world is streamed.
    pub memory: Option<u32>,
    pub scatter: Option<Spanned<PathBuf>>,
    pub seed: Option<u64>,
    #[serde(default)]
    pub agents: Vec<Spanned<AgentTable>>,
    #[serde(default)]
    pub doors: Vec<Spanned<DoorTable>>,
    #[serde(default)]
    pub links: Vec<Spanned<LinkTable>>,
    #[serde(default)]
    pub obstacles: Vec<Spanned<ObstacleTable>>,
    #[serde(default)]
    pub characters: Vec<Spanned<CharacterTable>>,
    #[serde(default)]
    pub events: Vec<Spanned<EventTable>>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct AgentTable {
    pub name: Option<Name>,
    pub from: PlaceValue,
    pub to: Option<PlaceValue>,
    pub goal: Option<Name>,
    pub follow: Option<Name>,
    #[serde(default)]
    pub hold: bool,
    pub range: Option<f64>,
    /// In world units a second.
    pub speed: Option<f64>,
    pub movement: Option<Name>,
    pub acceleration: Option<f64>,
    /// In degrees a second.
    pub turn_rate: Option<f64>,
    #[serde(default)]
    pub speed_by_cost: bool,
    #[serde(default)]
    pub way_back: bool,
    /// Speed multipliers, by the name of a kind of terrain.
    #[serde(default)]
    pub terrain_speeds: BTreeMap<String, f64>,
    pub body: Option<Name>,
    #[serde(default)]
    pub keys: Vec<Name>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct DoorTable {
    pub name: Option<Name>,
    pub at: PlaceValue,
    /// The other corner of a wide door.
    pub to: Option<PlaceValue>,
    pub state: Option<Name>,
    pub key: Option<Name>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct LinkTable {
    pub name: Option<Name>,
    pub from: PlaceValue,
    pub to: PlaceValue,
    pub kind: Option<Name>,
    pub cost: Option<f64>,
    pub two_way: Option<bool>,
    pub seconds: Option<f64>,
    pub capacity: Option<u32>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct ObstacleTable {
    pub name: Option<Name>,
    pub center: [f64; 3],
    pub size: [f64; 3],
    /// In degrees.
    #[serde(default)]
    pub yaw: f64,
    #[serde(default)]
    pub walkable: bool,
    #[serde(default)]
    pub climbable: bool,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct CharacterTable {
    pub name: Name,
    pub agent: Option<Name>,
    pub target: Option<Name>,
    pub health: Option<u32>,
    pub stamina: Option<u32>,
    pub mana: Option<u32>,
    pub damage: Option<u32>,
    pub cooldown_ticks: Option<u32>,
    pub stamina_cost: Option<u32>,
    pub mana_cost: Option<u32>,
    #[serde(default)]
    pub boss: bool,
    #[serde(default)]
    pub automation: bool,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct EventTable {
    pub tick: u64,
    pub door: Option<Name>,
    pub state: Option<Name>,
    pub agent: Option<Name>,
    pub to: Option<PlaceValue>,
    pub goal: Option<Name>,
    pub follow: Option<Name>,
    pub flee: Option<Name>,
    pub hide: Option<Name>,
    pub range: Option<f64>,
    pub hold: Option<bool>,
    pub teleport: Option<PlaceValue>,
    pub group: Option<Vec<Name>>,
    pub formation: Option<Name>,
    pub together: Option<bool>,
    pub wall: Option<Spanned<[i32; 2]>>,
    pub open: Option<Spanned<[i32; 2]>>,
    pub dig: Option<[[i32; 3]; 2]>,
    pub fill: Option<[[i32; 3]; 2]>,
    pub material: Option<Name>,
    pub remove_link: Option<Name>,
    pub obstacle: Option<Name>,
    pub center: Option<[f64; 3]>,
    pub yaw: Option<f64>,
    pub remove_obstacle: Option<Name>,
    pub command: Option<Name>,
    pub character: Option<Name>,
    pub target: Option<Name>,
}

/// The text of a scenario, for errors that name their line.
pub(super) struct ScenarioFile {
    pub path: PathBuf,
    text: String,
}

impl ScenarioFile {
    pub(super) fn read(path: &Path) -> Result<(Self, Scenario)> {
        let file = Self { path: path.into(), text: wayworld_import::text::read(path, MAX_BYTES)? };
        let scenario = toml::from_str(&file.text);
        let scenario = scenario
            .map_err(|error| file.error(error.span().unwrap_or_default(), error.message()))?;
        Ok((file, scenario))
    }

    pub(super) fn error(&self, span: Range<usize>, cause: impl ToString) -> Error {
        self.blame(span, invalid(cause.to_string()))
    }

    pub(super) fn blame(&self, span: Range<usize>, error: Error) -> Error {
        let line =
            self.text.trim_end().bytes().take(span.start).filter(|&byte| byte == b'\n').count() + 1;
        error.within(format_args!("{}: line {line}", self.path.display()))
    }

    /// The choice that `word` names, in any letter case.
    pub(super) fn choose<T: Copy>(&self, word: &Name, choices: &[(&str, T)]) -> Result<T> {
        let found =
            choices.iter().find(|choice| choice.0.eq_ignore_ascii_case(word.get_ref().trim()));
        found.map(|choice| choice.1).ok_or_else(|| {
            let known = Vec::from_iter(choices.iter().map(|choice| choice.0)).join("`, `");
            self.error(word.span(), format!("{:?} is none of `{known}`", word.get_ref()))
        })
    }

    /// Adds `name` to `names`, if there is one. A duplicate is an error.
    pub(super) fn define<T>(
        &self,
        names: &mut BTreeMap<String, T>,
        name: Option<&Name>,
        value: T,
    ) -> Result<()> {
        match name.filter(|name| names.insert(name.get_ref().clone(), value).is_some()) {
            Some(name) => {
                Err(self.error(name.span(), format!("the name {:?} is used twice", name.get_ref())))
            }
            None => Ok(()),
        }
    }

    /// Looks `name` up. `what` is the noun for the error message, such as "door".
    pub(super) fn look_up<T: Copy>(
        &self,
        names: &BTreeMap<String, T>,
        what: &str,
        name: &Name,
    ) -> Result<T> {
        let found = names.get(name.get_ref()).copied();
        found.ok_or_else(|| {
            self.error(name.span(), format!("no {what} is named {:?}", name.get_ref()))
        })
    }

    /// Resolves a path that is relative to the scenario's folder.
    pub(super) fn beside(&self, name: &Path) -> PathBuf {
        folder_of(&self.path).join(name)
    }

    /// Where the level comes from, and the span of the key that says so.
    pub(super) fn origin(&self, scenario: &Scenario) -> Result<(LevelOrigin, Range<usize>)> {
        let (source, span) = match (&scenario.world, &scenario.map) {
            (Some(name), None) if is_path(name.get_ref()) => {
                (LevelSource::World(self.beside(name.get_ref())), name.span())
            }
            (Some(name), None) => (LevelSource::World(name.get_ref().clone()), name.span()),
            (None, Some(map)) => (LevelSource::Map(map.get_ref().clone()), map.span()),
            (Some(_), Some(map)) => {
                return Err(self.error(map.span(), "give `world` or `map`, not both"));
            }
            (None, None) => return Err(self.error(0..0, "give a level, as `world` or as `map`")),
        };
        let Scenario { cell, height, radius, climb, drop, slope, .. } = *scenario;
        let numbers = [
            ("cell", cell),
            ("height", height),
            ("radius", radius),
            ("climb", climb),
            ("drop", drop),
            ("slope", slope),
            ("jump", scenario.jump),
            ("jump-height", scenario.jump_height),
            ("wade", scenario.wade),
        ];
        let switches = [
            ("swim", scenario.swim),
            ("ladders", scenario.ladders),
            ("four-way", scenario.four_way),
        ];
        let mut flags = Vec::from_iter(
            numbers.iter().filter_map(|&(name, value)| Some(format!("--{name}={}", value?))),
        );
        flags.extend(
            switches.iter().filter_map(|&(name, is_on)| Some(format!("--{name}={}", is_on?))),
        );
        if let Some(lattice) = &scenario.lattice {
            flags.push(format!(
                "--lattice={}",
                self.choose(lattice, &[("square", "square"), ("hex", "hex")])?
            ));
        }
        flags.extend(scenario.level_id.iter().map(|id| format!("--level-id={id}")));
        let config = scenario.config.as_deref().map(|config| self.beside(config));
        // An inline map is named after its scenario.
        let level_id = self.path.file_stem().map(|stem| stem.to_string_lossy().into_owned());
        Ok((LevelOrigin { source, flags, config, level_id }, span))
    }
}
