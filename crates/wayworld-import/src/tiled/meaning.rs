//! What a tile, an object or a layer is, by its class, its name and its properties.
//!
//! Meanings are laid one over another, as Tiled does with a class's defaults, a tile, a template
//! and an instance. A false property undoes only a true one of the same name: `solid = false` is
//! set on whole tilesets, and neither opens a tile that `collides` nor makes a flower a bridge.

use wayworld::Result;
use wayworld::space::Layers;
use wayworld::terrain::Palette;

use crate::MaterialRules;
use crate::rules::{Traits, has_word, words};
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
/// Words that mark a class or a layer as items, whose `cost` is a price and not a movement cost.
const ITEMS: [&str; 16] = [
    "item",
    "pickup",
    "loot",
    "collectible",
    "weapon",
    "potion",
    "upgrade",
    "chest",
    "shop",
    "merchant",
    "npc",
    "enemy",
    "enemies",
    "unit",
    "entity",
    "entities",
];
/// The flags have one bit for each of [`WALLS`], followed by these.
const WATER: u16 = 1 << WALLS.len();
const ROAD: u16 = WATER << 1;
/// A wall that no false property undoes: by a name, a rule or `walkable = false`.
const NAMED_WALL: u16 = ROAD << 1;
const ANY_WALL: u16 = (WATER - 1) | NAMED_WALL;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Cost {
    /// As it is written, since a link may cost what no terrain can.
    pub value: f64,
    /// Whether this is surely a movement cost and not a price, as from a rule or `move_cost`.
    pub is_movement_cost: bool,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub(super) struct Meaning {
    pub traits: Traits,
    /// The kind of link that it is.
    pub link: Option<&'static str>,
    /// The id or name of the object that its link leads to.
    pub target: Option<String>,
    pub one_way: Option<bool>,
    pub cost: Option<Cost>,
    is_item: bool,
    true_flags: u16,
    false_flags: u16,
}

impl Meaning {
    /// What the words of a class, or of a layer's name, say.
    pub(super) fn of_words(name: &str) -> Result<Self> {
        let words = words(name)?;
        let mut meaning = Self {
            link: LINKS.into_iter().rfind(|kind| has_word(&words, &[kind])),
            is_item: has_word(&words, &ITEMS),
            ..Self::default()
        };
        if has_word(&words, &WALLS) && !has_word(&words, &["no", "non", "not"]) {
            (meaning.traits.walkable, meaning.true_flags) = (Some(false), NAMED_WALL);
        } else if has_word(&words, &["door"]) {
            meaning.traits.door = Some(true);
        } else if words == ["water"] {
            (meaning.traits.layer, meaning.true_flags) = (Some(Layers::WATER), WATER);
        }
        Ok(meaning)
    }

    /// Applies a property, whose name is in lower case with no `_`, `-` or space. Returns whether
    /// its value was understood, since Tiled lets any property hold anything.
    pub(super) fn read_property(&mut self, name: &str, value: &str) -> bool {
        let lower = value.to_lowercase();
        let flag = match lower.as_str() {
            "true" | "yes" | "on" | "1" => Some(true),
            "false" | "no" | "off" | "none" | "0" | "" => Some(false),
            _ => None,
        };
        let (name, traits) = (name.strip_prefix("is").unwrap_or(name), &mut self.traits);
        let wall = WALLS.iter().position(|&wall| wall == name.trim_end_matches('s'));
        let bit = match (name, wall) {
            (_, Some(at)) => 1 << at,
            ("water", _) => WATER,
            ("road", _) => ROAD,
            _ => 0,
        };
        match name {
            _ if bit != 0 && flag == Some(false) => self.false_flags |= bit,
            // Any other value says what kind it is, as in `collision = full` or `water = deep`.
            _ if bit != 0 => {
                self.true_flags |= bit;
                match bit {
                    WATER => traits.layer = Some(Layers::WATER),
                    ROAD => traits.layer = Some(Layers::ROAD),
                    _ => traits.walkable = Some(false),
                }
            }
            "key" => traits.key = Some(value.into()),
            "target" | "to" => self.target = Some(value.into()),
            _ if value.is_empty() => {}
            "walkable" | "passable" => {
                let Some(is_walkable) = flag else { return false };
                self.true_flags |= if is_walkable { 0 } else { NAMED_WALL };
                traits.walkable = Some(self.true_flags & ANY_WALL == 0);
            }
            "cost" | "movecost" | "movementcost" => {
                let Ok(value) = text::number(value) else { return false };
                let cost = Some(Cost { value, is_movement_cost: name != "cost" });
                self.cost = self.cost.filter(|known| known.is_movement_cost).or(cost);
            }
            // Games use these names for other things too.
            "door" => traits.door = flag.or(traits.door),
            "closed" | "locked" => traits.closed = flag.max(traits.closed),
            "open" => traits.closed = flag.map(|is_open| !is_open).max(traits.closed),
            "state" if lower == "open" => traits.closed = traits.closed.or(Some(false)),
            "state" if lower == "closed" || lower == "locked" => traits.closed = Some(true),
            "oneway" => self.one_way = flag,
            _ => {}
        }
        true
    }

    /// Overrides the meaning of an element's name and class with its own `properties`.
    pub(super) fn with_properties(mut self, properties: &Self) -> Self {
        if properties.false_flags & ANY_WALL != 0 && self.true_flags & ANY_WALL == NAMED_WALL {
            (self.traits.walkable, self.true_flags) = (None, self.true_flags & !NAMED_WALL);
        }
        self.then(properties)
    }

    /// Overrides this meaning with the rules that match `name`.
    pub(super) fn ruled(self, name: &str, rules: &MaterialRules) -> Self {
        if name.is_empty() {
            return self;
        }
        let traits = rules.traits(name, None);
        self.then(&Self {
            cost: traits.cost.map(|value| Cost { value, is_movement_cost: true }),
            true_flags: if traits.walkable == Some(false) { NAMED_WALL } else { 0 },
            traits,
            ..Self::default()
        })
    }

    /// Overrides this meaning with whatever `later` sets.
    pub(super) fn then(mut self, later: &Self) -> Self {
        let undone = self.true_flags & later.false_flags;
        let bridged = if later.traits.walkable == Some(true) { ANY_WALL } else { 0 };
        let kept = self.true_flags & !(undone | bridged);
        if undone & ANY_WALL != 0 && kept & ANY_WALL == 0 {
            self.traits.walkable = None;
        }
        for (bit, layer) in [(WATER, Layers::WATER), (ROAD, Layers::ROAD)] {
            self.traits.layer.take_if(|own| undone & bit != 0 && *own == layer);
        }
        Self {
            traits: self.traits.then(&later.traits),
            link: later.link.or(self.link),
            target: later.target.clone().or(self.target),
            one_way: later.one_way.or(self.one_way),
            cost: later.cost.or(self.cost),
            is_item: self.is_item || later.is_item,
            true_flags: kept | later.true_flags,
            false_flags: (self.false_flags | later.false_flags) & !later.true_flags,
        }
    }

    /// Drops a `cost` that may be a price.
    pub(super) fn without_price(self) -> Self {
        Self { cost: self.cost.filter(|cost| cost.is_movement_cost), ..self }
    }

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

    /// The traits of a floor. A cost that is out of range is corrected, and reported to `warn`.
    pub(super) fn floor(&self, warn: impl FnOnce(String)) -> Traits {
        let written =
            self.cost.filter(|cost| !self.is_wall() && (cost.is_movement_cost || !self.is_item));
        let cost = written.map(|Cost { value, .. }| {
            let (min, max) = (Palette::MIN_COST, Palette::MAX_COST);
            // Zero is what Tiled gives a new property.
            let cost = if value > 0.0 { value.clamp(min, max) } else { 1.0 };
            if cost != value {
                warn(format!(
                    "the cost {value} is not from {min} to {max}, so it is taken as {cost}"
                ));
            }
            cost
        });
        Traits {
            cost: cost.filter(|_| written.is_some_and(|it| it.value > 0.0)),
            ..self.traits.clone()
        }
    }
}
