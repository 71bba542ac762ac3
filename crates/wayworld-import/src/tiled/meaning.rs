//! What a tile, an object or a layer is, by its class, its name and its properties.

use wayworld::Result;
use wayworld::space::Layers;

use super::xml::Element;
use crate::MaterialRules;
use crate::input::invalid;
use crate::rules::{Traits, words};
use crate::text;

const WALLS: [&str; 9] = [
    "wall",
    "collision",
    "collide",
    "collider",
    "collidable",
    "obstacle",
    "blocked",
    "solid",
    "impassable",
];
const LINKS: [&str; 5] = ["link", "teleport", "ladder", "jump", "lift"];

#[derive(Clone, Debug, Default)]
pub(super) struct Meaning {
    pub traits: Traits,
    /// The kind of link that it is.
    pub link: Option<&'static str>,
    /// The id or name of the object that its link leads to.
    pub target: Option<String>,
    pub one_way: Option<bool>,
    /// As it is written, since a link may cost what no terrain can.
    pub cost: Option<f64>,
}

impl Meaning {
    /// An object's name is its own, so it is not searched for words as a class or a layer's is.
    pub(super) fn of(element: Element<'_>, rules: &MaterialRules) -> Result<Self> {
        let (name, class) = (element.name(), element.class());
        let is_layer = matches!(element.tag(), "layer" | "objectgroup" | "group");
        let mut meaning = Self::default();
        meaning.read_words(if is_layer { name } else { "" })?;
        meaning.read_words(class)?;
        for (property, value) in element.properties() {
            let read = meaning.read_property(&property, &value);
            read.map_err(|e| element.blame(e.within(format_args!("property `{property}`"))))?;
        }
        Ok([name, class].into_iter().fold(meaning, |meaning, name| meaning.ruled(name, rules)))
    }

    /// This, overridden by the rules that fit a name.
    pub(super) fn ruled(mut self, name: &str, rules: &MaterialRules) -> Self {
        if !name.is_empty() {
            let ruled = rules.traits(name, None);
            (self.cost, self.traits) = (ruled.cost.or(self.cost), self.traits.then(&ruled));
        }
        self
    }

    /// This, overridden by whatever `later` says.
    pub(super) fn then(self, later: &Self) -> Self {
        Self {
            traits: self.traits.then(&later.traits),
            link: later.link.or(self.link),
            target: later.target.clone().or(self.target),
            one_way: later.one_way.or(self.one_way),
            cost: later.cost.or(self.cost),
        }
    }

    /// What a copy takes beyond its own size.
    pub(super) fn heap_bytes(&self) -> usize {
        self.traits.heap_bytes() + self.target.as_ref().map_or(0, String::len)
    }

    pub(super) fn is_wall(&self) -> bool {
        self.traits.walkable == Some(false)
    }

    pub(super) fn is_door(&self) -> bool {
        self.traits.door == Some(true)
    }

    pub(super) fn is_ignored(&self) -> bool {
        self.traits.ignored == Some(true) || self.traits.solid == Some(false)
    }

    /// The traits of a floor.
    pub(super) fn floor(&self) -> Result<Traits> {
        let cost = self
            .cost
            .filter(|_| !self.is_wall())
            .map(|cost| Traits::parse_cost(&cost.to_string()))
            .transpose()?;
        Ok(Traits { cost, ..self.traits.clone() })
    }

    fn read_words(&mut self, name: &str) -> Result<()> {
        let words = words(name)?;
        let has = |word: &str| words.iter().any(|w| w == word || w.strip_suffix('s') == Some(word));
        let is_denied = has("no") || has("non") || has("not");
        if WALLS.into_iter().any(has) && !is_denied {
            self.traits.walkable = Some(false);
        } else if has("door") {
            self.traits.door = Some(true);
        } else if words == ["water"] {
            self.traits.layer = Some(Layers::WATER);
        }
        self.link = LINKS.into_iter().rfind(|kind| has(kind)).or(self.link);
        Ok(())
    }

    fn read_property(&mut self, name: &str, value: &str) -> Result<()> {
        if value.is_empty() {
            return Ok(());
        }
        let flag = || match value.to_lowercase().as_str() {
            "true" | "yes" | "1" => Ok(true),
            "false" | "no" | "0" => Ok(false),
            _ => Err(invalid(format!("`{value:.24}` is not true or false"))),
        };
        let traits = &mut self.traits;
        match name.strip_prefix("is").unwrap_or(name) {
            // `solid = false` is set on whole tilesets, and does not make a flower a bridge.
            name if WALLS.contains(&name.trim_end_matches('s')) => {
                traits.walkable = flag()?.then_some(false);
            }
            "walkable" | "passable" => traits.walkable = Some(flag()?),
            "water" => traits.layer = flag()?.then_some(Layers::WATER).or(traits.layer),
            "road" => traits.layer = flag()?.then_some(Layers::ROAD).or(traits.layer),
            "cost" | "movecost" | "movementcost" => self.cost = Some(text::number(value)?),
            // Games use these names for other things too, so a value that is no flag is not an error.
            "door" => traits.door = flag().ok().or(traits.door),
            "closed" | "locked" => traits.closed = flag().ok().or(traits.closed),
            "open" => traits.closed = flag().ok().map(|open| !open).or(traits.closed),
            "state" => match value.to_lowercase().as_str() {
                "open" => traits.closed = Some(false),
                "closed" | "locked" => traits.closed = Some(true),
                _ => {}
            },
            "key" => traits.key = Some(value.into()),
            "target" | "to" => self.target = Some(value.into()),
            "oneway" => self.one_way = flag().ok(),
            _ => {}
        }
        Ok(())
    }
}
