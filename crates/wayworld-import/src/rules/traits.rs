//! The traits that rules and names can set.

use wayworld::Result;
use wayworld::space::Layers;
use wayworld::terrain::{DeclaredDoor, Material, MaterialId, Palette, TerrainKind};

use crate::input::invalid;

const KNOWN: &str = "solid, passable, opaque, clear, walkable, blocked, climbable, unclimbable, \
                     ground, water, road, cost N, #rrggbb, door, fixed, open, closed, key NAME or \
                     ignore";

/// A field is `None` if nothing has set it.
#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Traits {
    pub solid: Option<bool>,
    pub opaque: Option<bool>,
    pub walkable: Option<bool>,
    pub climbable: Option<bool>,
    pub layer: Option<Layers>,
    pub cost: Option<f64>,
    pub color: Option<[u8; 3]>,
    pub door: Option<bool>,
    pub closed: Option<bool>,
    pub key: Option<String>,
    pub ignored: Option<bool>,
}

impl Traits {
    pub(super) fn parse(text: &str) -> Result<Self> {
        let is_gap = |c: char| c.is_whitespace() || matches!(c, ',' | ':' | '=');
        let mut words = text.split(is_gap).filter(|word| !word.is_empty());
        let mut traits = Self::default();
        while let Some(word) = words.next() {
            match word {
                "solid" | "passable" => {
                    (traits.solid, traits.ignored) = (Some(word == "solid"), Some(false));
                }
                "opaque" | "clear" => traits.opaque = Some(word == "opaque"),
                "walkable" | "blocked" => traits.walkable = Some(word == "walkable"),
                "climbable" | "unclimbable" => traits.climbable = Some(word == "climbable"),
                "ground" => traits.layer = Some(Layers::GROUND),
                "water" => traits.layer = Some(Layers::WATER),
                "road" => traits.layer = Some(Layers::ROAD),
                "cost" => traits.cost = Some(Self::parse_cost(words.next().unwrap_or_default())?),
                "door" | "fixed" => traits.door = Some(word == "door"),
                "open" | "closed" => traits.closed = Some(word == "closed"),
                "key" => {
                    let name = words.next().ok_or_else(|| invalid("`key` needs a name"))?;
                    traits.key = Some(name.into());
                }
                "ignore" => traits.ignored = Some(true),
                "#" => break,
                _ => {
                    let unknown = || invalid(format!("`{word:.40}` is not a trait; use {KNOWN}"));
                    traits.color = Some(color(word).ok_or_else(unknown)?);
                }
            }
        }
        if traits == Self::default() {
            return Err(invalid(format!("the rule has no trait; use {KNOWN}")));
        }
        Ok(traits)
    }

    pub(crate) fn parse_cost(text: &str) -> Result<f64> {
        let (min, max) = (Palette::MIN_COST, Palette::MAX_COST);
        let cost = text.trim().parse().ok().filter(|cost| (min..=max).contains(cost));
        cost.ok_or_else(|| invalid(format!("the cost `{text:.24}` is not from {min} to {max}")))
    }

    /// These traits, overridden by those that `later` sets.
    pub(crate) fn then(self, later: &Self) -> Self {
        Self {
            solid: later.solid.or(self.solid),
            opaque: later.opaque.or(self.opaque),
            walkable: later.walkable.or(self.walkable),
            climbable: later.climbable.or(self.climbable),
            layer: later.layer.or(self.layer),
            cost: later.cost.or(self.cost),
            color: later.color.or(self.color),
            door: later.door.or(self.door),
            closed: later.closed.or(self.closed),
            key: later.key.clone().or(self.key),
            ignored: later.ignored.or(self.ignored),
        }
    }

    /// How these traits differ from plain ground, in the syntax of a rule.
    pub(crate) fn in_words(&self) -> Vec<String> {
        let (kind, is_door) = (self.kind_name(), self.door == Some(true));
        let words = [
            is_door.then(|| "door".into()),
            (is_door && self.closed == Some(true)).then(|| "closed".into()),
            self.key.as_ref().filter(|_| is_door).map(|key| format!("key {key:.40}")),
            (self.walkable == Some(false)).then(|| "blocked".into()),
            (self.opaque == Some(false)).then(|| "clear".into()),
            (self.climbable == Some(true)).then(|| "climbable".into()),
            (kind != "ground").then(|| kind.replace("cost", "cost ")),
        ];
        words.into_iter().flatten().collect()
    }

    pub(crate) fn heap_bytes(&self) -> usize {
        self.key.as_ref().map_or(0, String::len)
    }

    /// Adds the material that these traits describe.
    pub(crate) fn add_to(&self, palette: &mut Palette, name: &str) -> Result<MaterialId> {
        if self.ignored == Some(true) {
            return Ok(MaterialId::AIR);
        }
        let material = self.material(palette, name)?;
        palette.add(material)
    }

    /// The material that these traits describe. Its kind of terrain is added if it is new.
    pub(crate) fn material(&self, palette: &mut Palette, name: &str) -> Result<Material> {
        let material = Material::new(name, self.color.unwrap_or_else(|| self.usual_color()))
            .with_solid(self.solid.unwrap_or(true))
            .with_opaque(self.opaque.unwrap_or(self.layer != Some(Layers::WATER)))
            .with_walkable(self.walkable.unwrap_or(true))
            .with_climbable(self.climbable == Some(true));
        Ok(material.with_kind(self.kind(palette)?))
    }

    /// Kinds are named after what they are, such as `water`, `cost3` and `road cost0.5`.
    pub(crate) fn kind_name(&self) -> String {
        let (layers, cost) = (self.layer.unwrap_or(Layers::GROUND), self.cost.unwrap_or(1.0));
        let layer = match layers {
            Layers::WATER => "water",
            Layers::ROAD => "road",
            _ => "ground",
        };
        match layers {
            _ if cost == 1.0 => layer.into(),
            Layers::GROUND => format!("cost{cost}"),
            _ => format!("{layer} cost{cost}"),
        }
    }

    /// A door with the key and the initial state of these traits.
    pub(crate) fn door(&self, name: &str) -> DeclaredDoor {
        // An empty key takes away one that was inherited.
        let key = self.key.as_ref().filter(|key| !key.is_empty());
        let door = key.into_iter().fold(DeclaredDoor::new(name), DeclaredDoor::with_key);
        door.with_closed(self.closed.unwrap_or(key.is_some()))
    }

    fn kind(&self, palette: &mut Palette) -> Result<TerrainKind> {
        let (name, layers) = (self.kind_name(), self.layer.unwrap_or(Layers::GROUND));
        let cost = self.cost.unwrap_or(1.0);
        palette.kind_named(&name).map_or_else(|| palette.add_kind(&name, layers, cost), Ok)
    }

    fn usual_color(&self) -> [u8; 3] {
        match (self.walkable, self.layer) {
            (Some(false), _) => [92, 100, 116],
            (_, Some(Layers::WATER)) => [112, 168, 208],
            (_, Some(Layers::ROAD)) => [190, 176, 160],
            _ => {
                let dear = 1.0 - 1.0 / self.cost.unwrap_or(1.0).max(1.0).sqrt();
                [(222.0, 90.0), (216.0, 130.0), (196.0, 190.0)]
                    .map(|(plain, fall)| (plain - fall * dear) as u8)
            }
        }
    }
}

/// Reads `#rrggbb`.
pub(crate) fn color(word: &str) -> Option<[u8; 3]> {
    let is_hex = |digits: &&str| digits.len() == 6 && digits.bytes().all(|b| b.is_ascii_hexdigit());
    let [_, rgb @ ..] =
        u32::from_str_radix(word.strip_prefix('#').filter(is_hex)?, 16).ok()?.to_be_bytes();
    Some(rgb)
}
