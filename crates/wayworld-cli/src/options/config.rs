//! Bake options in a TOML file.

use std::ops::Range;
use std::path::Path;

use toml::Spanned;
use toml::de::{DeTable, DeValue};
use wayworld::{Error, Result};
use wayworld_import::MaterialRules;

use super::import::ImportSetting;
use super::part::PartFile;
use super::setting::{BodyField, BodyScope, BodySwitch, Setting, SourcedSetting};
use crate::error::invalid;

const MAX_BYTES: usize = 1 << 20;
const MAX_BODIES: usize = 8;
const BODY_KEYS: &str =
    "height, radius, climb, drop, slope, jump, jump_height, wade, swim, ladders, four_way";
const OTHER_KEYS: &str = "lattice, cell, chunk_height, level_id, bodies, rules, rule, scale, \
                          up_axis, vertical_scale, base_height, sea_level, surface_image, \
                          raw_width, big_endian, one_sided, part";

type TomlValue<'a> = Spanned<DeValue<'a>>;

/// Reads the file's settings. Those for one body come after those for all bodies, and so win.
pub(super) fn read(path: &Path) -> Result<Vec<SourcedSetting>> {
    let text = wayworld_import::text::read(path, MAX_BYTES)?;
    let mut file = ConfigFile { path, text: &text, entries: Vec::new() };
    if text.is_empty() {
        return Err(invalid("the file is empty").within(path.display()));
    }
    let table = DeTable::parse(&text).map_err(|error| {
        let span = error.span().unwrap_or_default();
        // Escaping shows up characters such as a no-break space.
        let line = text.lines().nth(file.line(&span) - 1).unwrap_or_default();
        file.error(span, format!("{} in {:?}", error.message(), format!("{line:.60}")))
    })?;
    let mut bodies = None;
    for (key, value) in file.pairs(table.get_ref())? {
        let setting = match key.as_str() {
            "lattice" => {
                let lattice = file.string(value)?.parse();
                Setting::Lattice(lattice.map_err(|error| file.error(value.span(), error))?)
            }
            "cell" => Setting::Cell(file.number(value)?),
            "chunk_height" => Setting::ChunkHeight(file.number(value)?),
            "level_id" => Setting::level_id(file.string(value)?)
                .map_err(|error| file.error(value.span(), error))?,
            "bodies" => {
                bodies = Some(value);
                continue;
            }
            "part" => {
                file.parts(value)?;
                continue;
            }
            _ => match file.import(&key, value)? {
                Some(import) => Setting::Import(import),
                None => file.field(&key, value, OTHER_KEYS)?,
            },
        };
        file.add(setting, BodyScope::All, value);
    }
    bodies.map(|bodies| file.bodies(bodies)).transpose()?;
    Ok(file.entries)
}

struct ConfigFile<'a> {
    path: &'a Path,
    text: &'a str,
    entries: Vec<SourcedSetting>,
}

impl ConfigFile<'_> {
    fn bodies(&mut self, list: &TomlValue<'_>) -> Result<()> {
        let advice = "start each body with a [[bodies]] line";
        let bodies = list.get_ref().as_array().ok_or_else(|| self.error(list.span(), advice))?;
        if let Some(extra) = bodies.get(MAX_BODIES) {
            return Err(
                self.error(extra.span(), format!("a world has at most {MAX_BODIES} bodies"))
            );
        }
        for body in bodies.iter() {
            let table = body.get_ref().as_table().ok_or_else(|| self.error(body.span(), advice))?;
            let (names, fields): (Vec<_>, Vec<_>) =
                self.pairs(table)?.into_iter().partition(|(key, _)| key == "name");
            let unnamed = || self.error(body.span(), "the body needs a `name`");
            let &(_, value) = names.first().ok_or_else(unnamed)?;
            let name = self.string(value)?.to_owned();
            if name.trim().is_empty() {
                return Err(unnamed());
            }
            self.add(Setting::Body(name.clone()), BodyScope::All, value);
            for (key, value) in fields {
                self.add(self.field(&key, value, "name")?, BodyScope::Named(name.clone()), value);
            }
        }
        Ok(())
    }

    /// Reads the `part` key, which is one string or a list of them.
    fn parts(&mut self, value: &TomlValue<'_>) -> Result<()> {
        for text in value.get_ref().as_array().map_or(std::slice::from_ref(value), |list| list) {
            let part = PartFile::parse(self.string(text)?);
            let mut part = part.map_err(|error| error.within(self.origin(text.span())))?;
            part.path = self.path.with_file_name(&part.path);
            self.add(Setting::Import(ImportSetting::Part(part)), BodyScope::All, text);
        }
        Ok(())
    }

    /// `None` if the key is not an import setting. Paths are relative to the file's folder.
    fn import(&self, key: &str, value: &TomlValue<'_>) -> Result<Option<ImportSetting>> {
        let path = || Ok::<_, Error>(self.path.with_file_name(self.string(value)?));
        let here = |error: Error| error.within(self.origin(value.span()));
        let flag =
            || value.get_ref().as_bool().ok_or_else(|| here(invalid("expected true or false")));
        Ok(Some(match key {
            "rules" => ImportSetting::rules_file(path()?).map_err(here)?,
            "rule" => ImportSetting::Rule(self.rules(value)?),
            "scale" => ImportSetting::Scale(self.number(value)?),
            "up_axis" | "up" => ImportSetting::Up(self.string(value)?.parse().map_err(here)?),
            "vertical_scale" => ImportSetting::VerticalScale(self.number(value)?),
            "base_height" => ImportSetting::BaseHeight(self.number(value)?),
            "sea_level" => ImportSetting::SeaLevel(self.number(value)?),
            "surface_image" => ImportSetting::SurfaceImage(path()?),
            "raw_width" => match self.number(value)? {
                width if f64::from(width as u32) == width => ImportSetting::RawWidth(width as u32),
                _ => return Err(here(invalid("expected a whole number"))),
            },
            "big_endian" => ImportSetting::BigEndian(flag()?),
            "one_sided" => ImportSetting::OneSided(flag()?),
            _ => return Ok(None),
        }))
    }

    /// Parses a string of rules, or a list of such strings.
    fn rules(&self, value: &TomlValue<'_>) -> Result<MaterialRules> {
        let texts = value.get_ref().as_array().map_or(std::slice::from_ref(value), |list| list);
        texts.iter().try_fold(MaterialRules::default(), |rules, text| {
            let more = MaterialRules::parse(self.string(text)?).and_then(|more| rules.then(&more));
            more.map_err(|error| error.within("the rule").within(self.origin(text.span())))
        })
    }

    /// A table's keys and values in file order. Keys are normalised, so any letter case and `-` for
    /// `_` are accepted.
    fn pairs<'t, 'v>(&self, table: &'t DeTable<'v>) -> Result<Vec<(String, &'t TomlValue<'v>)>> {
        let spelled = |key: &str| key.to_lowercase().replace('-', "_");
        let mut pairs = Vec::from_iter(table.iter().map(|(key, v)| (spelled(key.get_ref()), v)));
        pairs.sort_by_key(|(_, value)| value.span().start);
        let mut seen = std::collections::BTreeSet::new();
        match pairs.iter().find(|(key, _)| !seen.insert(key)) {
            Some((key, value)) => Err(self.error(value.span(), format!("`{key}` is set twice"))),
            None => Ok(pairs),
        }
    }

    fn field(&self, key: &str, value: &TomlValue<'_>, other_keys: &str) -> Result<Setting> {
        let is_named = |name: &str| name.replace(' ', "_") == key;
        if let Some(switch) = BodySwitch::ALL.into_iter().find(|switch| is_named(switch.name())) {
            let is_on = value.get_ref().as_bool();
            let is_on = is_on.ok_or_else(|| self.error(value.span(), "expected true or false"))?;
            return Ok(Setting::BodySwitch(switch, is_on));
        }
        match BodyField::ALL.into_iter().find(|field| is_named(field.name())) {
            Some(field) => Ok(Setting::BodyField(field, self.number(value)?)),
            None => Err(self.error(
                value.span(),
                format!("`{key:.40}` is not an option here; use {other_keys}, {BODY_KEYS}"),
            )),
        }
    }

    fn number(&self, value: &TomlValue<'_>) -> Result<f64> {
        let number = match value.get_ref() {
            DeValue::Integer(n) => {
                i64::from_str_radix(n.as_str(), n.radix()).ok().map(|n| n as f64)
            }
            DeValue::Float(number) => number.as_str().parse().ok(),
            _ => None,
        };
        number.ok_or_else(|| self.error(value.span(), "expected a number such as 1.5, unquoted"))
    }

    fn string<'v>(&self, value: &'v TomlValue<'_>) -> Result<&'v str> {
        value.get_ref().as_str().ok_or_else(|| self.error(value.span(), "expected text in quotes"))
    }

    fn add(&mut self, setting: Setting, scope: BodyScope, value: &TomlValue<'_>) {
        self.entries.push(SourcedSetting { setting, scope, origin: self.origin(value.span()) });
    }

    fn line(&self, span: &Range<usize>) -> usize {
        let breaks = self.text.trim_end().bytes().take(span.start).filter(|&byte| byte == b'\n');
        breaks.count() + 1
    }

    fn origin(&self, span: Range<usize>) -> String {
        format!("{}: line {}", self.path.display(), self.line(&span))
    }

    fn error(&self, span: Range<usize>, cause: impl ToString) -> Error {
        invalid(cause.to_string()).within(self.origin(span))
    }
}
