//! The collision shapes of the game's blocks, from PrismarineJS minecraft-data (MIT).
//!
//! `tools/minecraft_shapes.py` makes the table.

use std::collections::{BTreeMap, HashMap};
use std::sync::LazyLock;

use serde::Deserialize;

pub(super) const STEPS_PER_BLOCK: i32 = 16;

/// A block's collision shape in the middle of its column. Heights are in sixteenths.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Deserialize)]
pub(super) struct Shape {
    pub bottom: i32,
    /// A fence reaches into the block above. With no collision, this equals `bottom`.
    pub top: i32,
    /// A bit for each of the sides -X, +X, -Z and +Z that has a panel. With none, it is solid.
    pub panels: u8,
    pub is_opaque: bool,
    /// For the lower and the upper half of a stair, a bit for each of its
    /// [quarters](wayworld::terrain::Material::with_quarters) that is empty.
    pub empty_quarters: [u8; 2],
}

impl Shape {
    pub(super) const CUBE: Self = Self {
        bottom: 0,
        top: STEPS_PER_BLOCK,
        panels: 0,
        is_opaque: true,
        empty_quarters: [0; 2],
    };
}

/// Blocks that have the same properties and shapes.
#[derive(Deserialize)]
pub(super) struct Family {
    /// The blocks' names, separated by spaces.
    blocks: String,
    /// The value of each property in the default state.
    pub defaults: BTreeMap<String, String>,
    /// The properties on which the shape depends.
    keys: Vec<String>,
    /// Keyed by the values of `keys`, joined with commas.
    shapes: BTreeMap<String, Shape>,
}

#[derive(Deserialize)]
struct Table {
    families: Vec<Family>,
}

static TABLE: LazyLock<Table> = LazyLock::new(|| {
    serde_json::from_str(include_str!("shapes.json")).expect("the table of shapes is sound")
});
static BY_NAME: LazyLock<HashMap<&str, &Family>> = LazyLock::new(|| known_blocks().collect());

pub(super) fn known_blocks() -> impl Iterator<Item = (&'static str, &'static Family)> {
    TABLE
        .families
        .iter()
        .flat_map(|family| family.blocks.split(' ').map(move |name| (name, family)))
}

impl Family {
    /// The family of a block. An unknown one, from a mod or a later version, takes that of the oak,
    /// cobblestone or white block with the same suffix: `maple_stairs` is like `oak_stairs`.
    pub(super) fn of(name: &str) -> Option<&'static Self> {
        let endings = name.match_indices('_').map(|(at, _)| &name[at..]).filter(|it| it.len() < 32);
        let mut alike = endings.flat_map(|ending| {
            ["oak", "cobblestone", "white"].map(|stuff| BY_NAME.get(&*format!("{stuff}{ending}")))
        });
        BY_NAME.get(name).or_else(|| alike.find_map(|family| family)).copied()
    }

    pub(super) fn all_shapes(&self) -> impl Iterator<Item = Shape> {
        self.shapes.values().copied()
    }

    /// The shape of a block state. A state that the table lacks gets the default state's shape.
    pub(super) fn shape<'a>(&'a self, property: impl Fn(&str) -> Option<&'a str>) -> Shape {
        let by = |value: &dyn Fn(&str) -> Option<&'a str>| {
            let values = self.keys.iter().map(|key| value(key).unwrap_or_default());
            self.shapes.get(&Vec::from_iter(values).join(",")).copied()
        };
        let default = |key: &str| self.defaults.get(key).map(String::as_str);
        by(&property).or_else(|| by(&default)).unwrap_or(Shape::CUBE)
    }
}
