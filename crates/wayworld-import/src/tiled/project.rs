//! Map-wide settings: the rules, and the defaults of the classes in Tiled's project file.

use std::cell::RefCell;
use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use serde_json::Value;
use wayworld::Result;

use super::json::{self, items};
use super::meaning::Meaning;
use super::xml::{Element, property_name};
use crate::format::extension;
use crate::input::parse_file;
use crate::{MaterialRules, text};

const MAX_WARNINGS: usize = 20;

pub(super) struct Project<'a> {
    pub rules: &'a MaterialRules,
    class_defaults: BTreeMap<String, Meaning>,
    warnings: RefCell<BTreeSet<String>>,
}

impl<'a> Project<'a> {
    /// Reads the project of the map at `path`: the nearest one in its folder or above whose own
    /// folders hold the map.
    pub(super) fn of(path: Option<&Path>, rules: &'a MaterialRules) -> Result<Self> {
        let mut project =
            Self { rules, class_defaults: BTreeMap::new(), warnings: RefCell::default() };
        let Some(map) = path.and_then(|path| path.canonicalize().ok()) else { return Ok(project) };
        for folder in map.ancestors().skip(1) {
            let files = folder.read_dir().into_iter().flatten().flatten().map(|entry| entry.path());
            let files = files.filter(|file| extension(file) == "tiled-project" && file.is_file());
            for file in BTreeSet::from_iter(files) {
                let json = parse_file(&file, |bytes| json::parse(&text::decode(bytes)?))?;
                let holds_map = |name: &Value| {
                    let listed =
                        name.as_str().and_then(|name| folder.join(name).canonicalize().ok());
                    listed.is_some_and(|listed| map.starts_with(listed))
                };
                if items(&json["folders"]).is_empty()
                    || items(&json["folders"]).iter().any(holds_map)
                {
                    project
                        .class_defaults
                        .extend(items(&json["propertyTypes"]).iter().filter_map(class));
                    return Ok(project);
                }
            }
        }
        Ok(project)
    }

    /// The meaning of a layer, a tileset or a tile, from its class, name, properties and the rules.
    pub(super) fn meaning(&self, element: Element<'_>) -> Result<Meaning> {
        let (name, class) = (element.name(), element.class());
        let is_layer = matches!(element.tag(), "layer" | "objectgroup" | "group");
        let by_words =
            Meaning::of_words(if is_layer { name } else { "" })?.then(&Meaning::of_words(class)?);
        let own = by_words.with_properties(&self.properties(element));
        Ok(self.defaults(class).then(&own).ruled(name, self.rules).ruled(class, self.rules))
    }

    pub(super) fn defaults(&self, class: &str) -> Meaning {
        self.class_defaults.get(class).cloned().unwrap_or_default()
    }

    /// What an element's own properties say.
    pub(super) fn properties(&self, element: Element<'_>) -> Meaning {
        let mut meaning = Meaning::default();
        for (name, value) in element.properties() {
            if !meaning.read_property(&name, &value) {
                self.warn(format!("the property `{name}` is ignored where it is `{value:.24}`"));
            }
        }
        meaning
    }

    pub(super) fn warn(&self, warning: String) {
        let mut warnings = self.warnings.borrow_mut();
        if warnings.len() < MAX_WARNINGS {
            warnings.insert(warning.replace(char::is_control, " "));
        }
    }

    pub(super) fn take_warnings(&self) -> BTreeSet<String> {
        self.warnings.take()
    }
}

/// The name and the defaults of one of a project's custom types.
fn class(custom_type: &Value) -> Option<(String, Meaning)> {
    let mut defaults = Meaning::default();
    for member in items(&custom_type["members"]) {
        if let Some((name, value)) = member["name"].as_str().zip(json::scalar(&member["value"])) {
            defaults.read_property(&property_name(name), value.trim());
        }
    }
    Some((custom_type["name"].as_str()?.into(), defaults))
}
