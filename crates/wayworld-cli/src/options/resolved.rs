//! The options of one command, and the settings that they give for a level.

use std::collections::BTreeSet;
use std::path::PathBuf;

use wayworld::Result;
use wayworld::bake::{BakeSettings, Body, BodyId};
use wayworld::pack::Pack;
use wayworld::terrain::{MeshSettings, TerrainInfo};
use wayworld_import::ImportOptions;

use super::format::LevelFormat;
use super::import::ImportSetting;
use super::part::PartFile;
use super::setting::{BodyField, BodyScope, BodySwitch, Setting, SourcedSetting};
use crate::error::invalid;

#[derive(Clone)]
pub(crate) struct Options {
    /// Later entries override earlier ones.
    entries: Vec<SourcedSetting>,
    /// From `--body`.
    chosen_body: Option<String>,
    /// From `--config`.
    config: Option<PathBuf>,
    /// Whether an option that the level's format ignores is an error.
    refuses_ignored: bool,
}

impl Options {
    pub(super) fn new(
        entries: Vec<SourcedSetting>,
        chosen_body: Option<String>,
        config: Option<PathBuf>,
    ) -> Self {
        Self { entries, chosen_body, config, refuses_ignored: true }
    }

    /// Accepts options that the level's format ignores. A recording from an earlier release may
    /// have some, and must still play.
    pub(crate) fn allowing_ignored(self) -> Self {
        Self { refuses_ignored: false, ..self }
    }

    /// Appends the `edited` fields of `body` as options. They come from the viewer's sliders.
    pub(crate) fn with_edit(mut self, body: &Body, edited: &BTreeSet<String>) -> Self {
        let fields = BodyField::ALL.map(|field| Setting::BodyField(field, field.get(body)));
        let switches = BodySwitch::ALL.map(|it| Setting::BodySwitch(it, it.get(body)));
        let is_edited = |setting: &Setting| edited.contains(&setting.name().replace(' ', "_"));
        let settings = fields.into_iter().chain(switches).filter(is_edited);
        self.entries.extend(settings.map(|setting| SourcedSetting {
            setting,
            scope: BodyScope::Named(body.name().into()),
            origin: "the sliders".into(),
        }));
        self
    }

    /// The option file, and the files that options name.
    pub(crate) fn files(&self) -> Vec<PathBuf> {
        let named = self.imports().filter_map(|(import, _)| import.file());
        named.chain(&self.config).cloned().collect()
    }

    pub(crate) fn level_id(&self) -> Option<&str> {
        self.entries.iter().rev().find_map(|entry| match &entry.setting {
            Setting::LevelId(id) => Some(id.as_str()),
            _ => None,
        })
    }

    /// Refuses an option that would have no effect on a level of this format, nor on its parts.
    pub(crate) fn check_format(&self, format: LevelFormat, parts: &[LevelFormat]) -> Result<()> {
        let has_surface_image =
            self.imports().any(|(import, _)| matches!(import, ImportSetting::SurfaceImage(_)));
        for (import, origin) in self.imports().filter(|_| self.refuses_ignored) {
            let check = |format| import.check_format(format, has_surface_image);
            // Each part has a scale of its own.
            let is_shared = !matches!(import, ImportSetting::Scale(_));
            if !(is_shared && parts.iter().any(|&part| check(part).is_ok())) {
                check(format).map_err(|error| error.within(origin))?;
            }
        }
        Ok(())
    }

    pub(crate) fn parts(&self) -> impl Iterator<Item = &PartFile> {
        self.imports().filter_map(|(import, _)| match import {
            ImportSetting::Part(part) => Some(part),
            _ => None,
        })
    }

    /// Each import setting, with the flag or line that it came from.
    fn imports(&self) -> impl Iterator<Item = (&ImportSetting, &str)> {
        self.entries.iter().filter_map(|entry| match &entry.setting {
            Setting::Import(import) => Some((import, entry.origin.as_str())),
            _ => None,
        })
    }

    /// The options for reading a level file, and the grid settings for a mesh or a scene. `cell` is
    /// that grid's cell size if the options set none.
    pub(crate) fn import(&self, cell: Option<f64>) -> Result<(ImportOptions, MeshSettings)> {
        let human = self.apply(None, BakeSettings::default(), None);
        let climb = human.bodies().iter().map(Body::climb).fold(f64::MAX, f64::min);
        // Only clamp here. A climb that is out of range is refused later, in an error that names
        // it.
        let mut mesh =
            MeshSettings::default().with_lattice(human.lattice()).with_kerb(climb.clamp(0.0, 1e6));
        if let Some(cell) = self.cell().or(cell) {
            mesh = mesh.with_cell(cell);
        }
        ImportSetting::combine(self.imports().map(|(import, _)| import), mesh)
    }

    pub(crate) fn cell(&self) -> Option<f64> {
        self.entries.iter().rev().find_map(|entry| match entry.setting {
            Setting::Cell(cell) => Some(cell),
            _ => None,
        })
    }

    /// The settings for a level. An error names the flag or line that is to blame.
    pub(crate) fn settings(&self, level: &TerrainInfo) -> Result<BakeSettings> {
        let apply = |left_out| self.apply(left_out, BakeSettings::for_level(level), Some(level));
        let settings = apply(None);
        let Err(error) = settings.grid_for(level) else {
            return self.body_in(&settings).map(|_| settings);
        };
        // The culprit is the last entry without which the error goes away, or at least changes.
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

    /// Refuses any option that differs from what a pack was baked with.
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

    /// Applies every entry to `settings`, except the one at the index `left_out`. If `level` is
    /// `None`, bodies get the defaults for a mesh, since the level has yet to be read.
    fn apply(
        &self,
        left_out: Option<usize>,
        mut settings: BakeSettings,
        level: Option<&TerrainInfo>,
    ) -> BakeSettings {
        let entries = || (0..).zip(&self.entries).filter(|&(i, _)| Some(i) != left_out);
        let default_body =
            |name: &str| level.map_or(Body::human(name), |it| Body::for_level(name, it));
        let mut bodies = Vec::new();
        for (_, entry) in entries() {
            match &entry.setting {
                Setting::Lattice(lattice) => settings = settings.with_lattice(*lattice),
                Setting::Cell(cell) => settings = settings.with_cell(*cell),
                Setting::ChunkHeight(cells) => settings = settings.with_chunk_height(*cells),
                Setting::Body(name) => bodies.push(default_body(name)),
                Setting::BodyField(..)
                | Setting::BodySwitch(..)
                | Setting::Import(_)
                | Setting::LevelId(_) => {}
            }
        }
        bodies.resize_with(bodies.len().max(1), || default_body(Body::default().name()));
        settings.with_bodies(bodies.into_iter().enumerate().map(|(index, body)| {
            let is_chosen = self.chosen_body.as_ref().map_or(index == 0, |n| n == body.name());
            let own = entries().filter(|(_, entry)| entry.is_for(body.name(), is_chosen));
            let own = Vec::from_iter(own.map(|(_, entry)| &entry.setting));
            let body = own.iter().fold(body, |body, setting| match **setting {
                Setting::BodyField(field, value) => field.set(body, value),
                Setting::BodySwitch(switch, is_on) => switch.set(body, is_on),
                _ => body,
            });
            // On a mesh, the default drop is at least the climb, so that no step is one-way.
            match level.is_none_or(TerrainInfo::is_mesh)
                && !own.iter().any(|own| matches!(own, Setting::BodyField(BodyField::Drop, _)))
            {
                true => BodyField::Drop.set(body.clone(), body.drop().max(body.climb())),
                false => body,
            }
        }))
    }
}
