//! Bake options from flags and from a file, each with the place that it came from.

mod config;
mod flags;
mod reading;
mod setting;

use wayworld::Result;
use wayworld::bake::{BakeSettings, Body, BodyId};
use wayworld::pack::Pack;
use wayworld::terrain::{MeshSettings, TerrainInfo};
use wayworld_import::ImportOptions;

pub(crate) use self::flags::BakeFlags;
use self::reading::Reading;
use self::setting::{Measure, Setting};
use crate::invalid;

/// The bodies that a setting is for.
#[derive(Clone)]
enum Scope {
    All,
    Named(String),
    /// The one that `--body` names, or else the first.
    Chosen,
}

struct Entry {
    setting: Setting,
    scope: Scope,
    /// A flag, or a file and line.
    origin: String,
}

pub(crate) struct Options {
    /// Later ones win.
    entries: Vec<Entry>,
    /// From `--body`.
    chosen_body: Option<String>,
}

impl Options {
    /// `cell` is for a mesh, if the options have none.
    pub(crate) fn import(&self, cell: Option<f64>) -> Result<ImportOptions> {
        let human = self.apply(None, BakeSettings::default(), true);
        let climb = human.bodies().iter().map(Body::climb).fold(f64::MAX, f64::min);
        // A climb that is out of range is refused later, by its own name.
        let mut mesh =
            MeshSettings::default().with_lattice(human.lattice()).with_kerb(climb.clamp(0.0, 1e6));
        if let Some(cell) = self.cell().or(cell) {
            mesh = mesh.with_cell(cell);
        }
        let readings = self.entries.iter().filter_map(|entry| match &entry.setting {
            Setting::Reading(reading) => Some(reading),
            _ => None,
        });
        Reading::combine(readings, mesh)
    }

    pub(crate) fn cell(&self) -> Option<f64> {
        self.entries.iter().rev().find_map(|entry| match entry.setting {
            Setting::Cell(cell) => Some(cell),
            _ => None,
        })
    }

    /// The settings for a level. An error names the flag or line that is to blame.
    pub(crate) fn settings(&self, level: &TerrainInfo) -> Result<BakeSettings> {
        let apply =
            |left_out| self.apply(left_out, BakeSettings::for_level(level), level.is_mesh());
        let settings = apply(None);
        let Err(error) = settings.grid_for(level) else {
            return self.body_in(&settings).map(|_| settings);
        };
        // To blame is an entry without which the error goes away, or else changes.
        let without = |index: usize| apply(Some(index)).grid_for(level).err();
        let entries = || (0..self.entries.len()).rev();
        let culprit = entries().find(|&index| without(index).is_none());
        let culprit = culprit.or_else(|| entries().find(|&i| without(i).as_ref() != Some(&error)));
        Err(match culprit {
            Some(index) => error.within(&self.entries[index].origin),
            None => error,
        })
    }

    /// The body that `--body` names, or else the first.
    pub(crate) fn body_in(&self, settings: &BakeSettings) -> Result<BodyId> {
        let Some(name) = &self.chosen_body else { return Ok(BodyId::default()) };
        settings.body_named(name).ok_or_else(|| {
            let known = Vec::from_iter(settings.bodies().iter().map(Body::name)).join("`, `");
            invalid(format!("--body: there is no body `{name}`, only `{known}`"))
        })
    }

    /// Refuses any option that a baked world does not have already.
    pub(crate) fn check_against(&self, pack: &Pack) -> Result<()> {
        let settings = pack.settings();
        let chosen = self.body_in(settings)?;
        for (index, body) in settings.bodies().iter().enumerate() {
            let mut seen = Vec::new();
            for entry in self.entries.iter().rev() {
                let kind = entry.setting.name();
                if entry.is_for(body.name(), index == chosen.index()) && !seen.contains(&kind) {
                    seen.push(kind);
                    entry.setting.check_against(pack, body).map_err(|e| e.within(&entry.origin))?;
                }
            }
        }
        match self.declared_bodies().find(|(name, _)| settings.body_named(name).is_none()) {
            Some((name, origin)) => {
                Err(invalid(format!("{origin}: the world was baked without a body `{name}`")))
            }
            None => Ok(()),
        }
    }

    fn declared_bodies(&self) -> impl Iterator<Item = (&str, &str)> {
        self.entries.iter().filter_map(|entry| match &entry.setting {
            Setting::Body(name) => Some((name.as_str(), entry.origin.as_str())),
            _ => None,
        })
    }

    fn apply(
        &self,
        left_out: Option<usize>,
        mut settings: BakeSettings,
        is_mesh: bool,
    ) -> BakeSettings {
        let entries = || (0..).zip(&self.entries).filter(|&(i, _)| Some(i) != left_out);
        let usual = |name: &str| if is_mesh { Body::human(name) } else { Body::new(name) };
        let mut bodies = Vec::new();
        for (_, entry) in entries() {
            match &entry.setting {
                Setting::Lattice(lattice) => settings = settings.with_lattice(*lattice),
                Setting::Cell(cell) => settings = settings.with_cell(*cell),
                Setting::ChunkHeight(cells) => settings = settings.with_chunk_height(*cells),
                Setting::Body(name) => bodies.push(usual(name)),
                Setting::Measure(..) | Setting::Reading(_) => {}
            }
        }
        bodies.resize_with(bodies.len().max(1), || usual(Body::default().name()));
        settings.with_bodies(bodies.into_iter().enumerate().map(|(index, body)| {
            let is_chosen = self.chosen_body.as_ref().map_or(index == 0, |n| n == body.name());
            let own = Vec::from_iter(entries().filter_map(|(_, entry)| match entry.setting {
                Setting::Measure(measure, value) if entry.is_for(body.name(), is_chosen) => {
                    Some((measure, value))
                }
                _ => None,
            }));
            let body = own.iter().fold(body, |body, &(measure, value)| measure.set(body, value));
            // Unless told otherwise, a human gets down whatever it gets up.
            match is_mesh && !own.iter().any(|own| matches!(own.0, Measure::Drop)) {
                true => Measure::Drop.set(body.clone(), body.drop().max(body.climb())),
                false => body,
            }
        }))
    }
}

impl Entry {
    fn is_for(&self, body: &str, is_chosen: bool) -> bool {
        match &self.scope {
            Scope::All => true,
            Scope::Named(name) => name == body,
            Scope::Chosen => is_chosen,
        }
    }
}
