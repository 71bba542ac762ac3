//! A scenario as its file has it.

use std::ops::Range;
use std::path::{Path, PathBuf};

use serde::Deserialize;
use toml::Spanned;
use wayworld::{Error, Result};

use crate::invalid;
use crate::origin::{Origin, Source};
use crate::world::as_url;

const MAX_BYTES: usize = 64 << 20;
pub(super) const MAX_TICKS: u64 = 100_000_000;

/// `[column, row]`, or `[x, y, z]` in world units.
pub(super) type Spot = Spanned<Vec<f64>>;
pub(super) type Name = Spanned<String>;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Scenario {
    world: Option<Spanned<PathBuf>>,
    map: Option<Name>,
    lattice: Option<Name>,
    /// A file of bake options.
    config: Option<PathBuf>,
    cell: Option<f64>,
    height: Option<f64>,
    radius: Option<f64>,
    climb: Option<f64>,
    drop: Option<f64>,
    slope: Option<f64>,
    pub ticks: Spanned<u64>,
    #[serde(default)]
    pub swapping: bool,
    /// In MiB. With it, the world is streamed whatever its size.
    pub memory: Option<u32>,
    pub scatter: Option<Spanned<PathBuf>>,
    pub seed: Option<u64>,
    #[serde(default)]
    pub agents: Vec<Spanned<Agent>>,
    #[serde(default)]
    pub doors: Vec<Spanned<Door>>,
    #[serde(default)]
    pub links: Vec<Spanned<Link>>,
    #[serde(default)]
    pub characters: Vec<Spanned<Character>>,
    #[serde(default)]
    pub events: Vec<Spanned<Event>>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Agent {
    pub name: Option<Name>,
    pub from: Spot,
    pub to: Option<Spot>,
    pub follow: Option<Name>,
    #[serde(default)]
    pub hold: bool,
    pub range: Option<f64>,
    pub speed: Option<f64>,
    #[serde(default)]
    pub keys: Vec<Name>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Door {
    pub name: Option<Name>,
    pub at: Spot,
    /// The other corner of a wide door.
    pub to: Option<Spot>,
    pub state: Option<Name>,
    pub key: Option<Name>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Link {
    pub name: Option<Name>,
    pub from: Spot,
    pub to: Spot,
    pub kind: Option<Name>,
    pub cost: Option<f64>,
    pub two_way: Option<bool>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Character {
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
pub(super) struct Event {
    pub tick: u64,
    pub door: Option<Name>,
    pub state: Option<Name>,
    pub agent: Option<Name>,
    pub to: Option<Spot>,
    pub follow: Option<Name>,
    pub range: Option<f64>,
    pub hold: Option<bool>,
    pub teleport: Option<Spot>,
    pub wall: Option<Spanned<[i32; 2]>>,
    pub open: Option<Spanned<[i32; 2]>>,
    pub dig: Option<[[i32; 3]; 2]>,
    pub fill: Option<[[i32; 3]; 2]>,
    pub material: Option<Name>,
    pub remove_link: Option<Name>,
    pub command: Option<Name>,
    pub character: Option<Name>,
    pub target: Option<Name>,
}

/// The text of a scenario, for errors that name their line.
pub(super) struct File {
    pub path: PathBuf,
    text: String,
}

impl File {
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

    /// One of some words, in any letter case.
    pub(super) fn choose<T: Copy>(&self, word: &Name, choices: &[(&str, T)]) -> Result<T> {
        let found =
            choices.iter().find(|choice| choice.0.eq_ignore_ascii_case(word.get_ref().trim()));
        found.map(|choice| choice.1).ok_or_else(|| {
            let known = Vec::from_iter(choices.iter().map(|choice| choice.0)).join("`, `");
            self.error(word.span(), format!("{:?} is none of `{known}`", word.get_ref()))
        })
    }

    /// A path from the scenario's folder, as it is from anywhere.
    pub(super) fn beside(&self, name: &Path) -> Result<PathBuf> {
        Ok(std::path::absolute(self.path.parent().unwrap_or(Path::new("")).join(name))?)
    }

    /// The level, and the part of the file that names it.
    pub(super) fn origin(&self, scenario: &Scenario) -> Result<(Origin, Range<usize>)> {
        let is_path = |name: &Path| {
            as_url(name).is_none() && !name.to_string_lossy().starts_with("generated:")
        };
        let (source, span) = match (&scenario.world, &scenario.map) {
            (Some(name), None) if is_path(name.get_ref()) => {
                (Source::World(self.beside(name.get_ref())?), name.span())
            }
            (Some(name), None) => (Source::World(name.get_ref().clone()), name.span()),
            (None, Some(map)) => (Source::Map(map.get_ref().clone()), map.span()),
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
        ];
        let mut flags = Vec::from_iter(
            numbers.iter().filter_map(|&(name, value)| Some(format!("--{name}={}", value?))),
        );
        if let Some(lattice) = &scenario.lattice {
            flags.push(format!(
                "--lattice={}",
                self.choose(lattice, &[("square", "square"), ("hex", "hex")])?
            ));
        }
        if let Some(config) = &scenario.config {
            flags.push(format!("--config={}", self.beside(config)?.display()));
        }
        Ok((Origin { source, flags }, span))
    }
}
