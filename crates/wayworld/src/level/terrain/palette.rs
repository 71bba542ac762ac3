//! Materials, and the kinds of terrain that decide what walking on them costs.

use serde::{Deserialize, Serialize};

use super::check_range;
use crate::base::setters::{getters, setters};
use crate::base::space::Layers;
use crate::{Error, Result};

const MAX_MATERIALS: usize = 1 << 16;
const MAX_KINDS: usize = 1 << 8;

/// A material of one [`Palette`].
#[derive(
    Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize,
)]
pub struct MaterialId(pub(crate) u16);

impl MaterialId {
    /// Nothing: the first material of every palette.
    pub const AIR: Self = Self(0);
    /// Plain solid ground: the second material of every palette.
    pub const GROUND: Self = Self(1);
    /// A solid that nobody stands on: the third material of every palette.
    pub const WALL: Self = Self(2);

    /// The material at this position in a palette. It is checked when used.
    pub const fn from_index(index: u16) -> Self {
        Self(index)
    }

    /// The material's position in its palette.
    pub const fn index(self) -> usize {
        self.0 as usize
    }
}

/// What a floor is like to walk on. It decides the cost of steps and who may take them.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct TerrainKind(pub(crate) u8);

impl TerrainKind {
    /// The first kind of every palette: `ground`, on [`Layers::GROUND`], at cost 1.
    pub const GROUND: Self = Self(0);

    /// The kind at this position in a palette. It is checked when used.
    pub const fn from_index(index: u8) -> Self {
        Self(index)
    }

    /// The kind's position in its palette.
    pub const fn index(self) -> usize {
        self.0 as usize
    }
}

/// What a voxel is made of.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Material {
    name: String,
    color: [u8; 3],
    solid: bool,
    opaque: bool,
    walkable: bool,
    kind: TerrainKind,
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    climbable: bool,
    #[serde(default, skip_serializing_if = "has_none")]
    panels: [bool; 4],
    #[serde(default = "all_quarters", skip_serializing_if = "has_all")]
    quarters: [bool; 4],
}

fn all_quarters() -> [bool; 4] {
    [true; 4]
}

fn has_all(quarters: &[bool; 4]) -> bool {
    *quarters == all_quarters()
}

fn has_none(panels: &[bool; 4]) -> bool {
    !panels.contains(&true)
}

impl Material {
    /// A solid, opaque material with an sRGB colour, whose top is plain ground.
    pub fn new(name: impl Into<String>, color: [u8; 3]) -> Self {
        let (name, kind) = (name.into(), TerrainKind::GROUND);
        let (climbable, panels) = Default::default();
        let (solid, opaque, walkable, quarters) = (true, true, true, all_quarters());
        Self { name, color, solid, opaque, walkable, kind, climbable, panels, quarters }
    }

    setters! {
        /// Sets whether it stops bodies. Tall grass does not.
        with_solid(solid: bool);
        /// Sets whether it stops sight. Glass does not.
        with_opaque(opaque: bool);
        /// Sets whether one can stand on top of it.
        with_walkable(walkable: bool);
        /// Sets the kind of terrain on top of the material. A solid whose kind is on
        /// [`Layers::WATER`] is water, as deep as the solid is thick.
        with_kind(kind: TerrainKind);
        /// Sets whether it is a ladder, a vine or scaffolding. Bodies climb inside it, or up its
        /// side if it is solid. A mesh keeps only solid triangles, so a ladder there must be solid.
        with_climbable(climbable: bool);
        /// Gives a voxel that is not solid thin panels, as a door or an open hatch has. The flags
        /// are for the sides -X, +X, -Z and +Z. Bodies pass through the voxel, but not through
        /// those sides. A tile map of hexagons has no such sides.
        with_panels(panels: [bool; 4]);
        /// Makes a solid fill only some quarters of its column. The flags are for the quarters
        /// at -X -Z, +X -Z, -X +Z and +X +Z. On top of a whole solid that is a stair, which a body
        /// walks up in two steps from a side where both quarters are empty. An opaque material
        /// still stops sight in all four.
        with_quarters(quarters: [bool; 4]);
    }

    /// The material's name.
    pub fn name(&self) -> &str {
        &self.name
    }

    getters! {
        /// Its sRGB colour.
        color() -> [u8; 3];
        /// The kind of terrain on top of the material.
        kind() -> TerrainKind;
    }

    #[inline]
    pub(crate) const fn panels(&self) -> [bool; 4] {
        self.panels
    }

    #[inline]
    pub(crate) const fn quarters(&self) -> [bool; 4] {
        self.quarters
    }

    #[inline]
    pub(crate) fn fills_column(&self) -> bool {
        has_all(&self.quarters)
    }

    /// Whether it stops bodies.
    pub fn is_solid(&self) -> bool {
        self.solid
    }

    /// Whether it stops sight.
    pub fn is_opaque(&self) -> bool {
        self.opaque
    }

    /// Whether one can stand on top of it.
    pub fn is_walkable(&self) -> bool {
        self.solid && self.walkable
    }

    /// Whether it is a ladder, a vine or scaffolding.
    pub fn is_climbable(&self) -> bool {
        self.climbable
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
struct KindEntry {
    name: String,
    layers: Layers,
    cost: f64,
}

/// A material with its kind of terrain spelled out, so that another palette can take it in.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct PortableMaterial {
    pub material: Material,
    kind: KindEntry,
}

/// A level's materials (at most 65,536) and kinds of terrain (at most 256).
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Palette {
    kinds: Vec<KindEntry>,
    materials: Vec<Material>,
}

impl Default for Palette {
    fn default() -> Self {
        Self {
            kinds: vec![KindEntry { name: "ground".into(), layers: Layers::GROUND, cost: 1.0 }],
            materials: vec![
                Material::new("air", [0, 0, 0]).with_solid(false).with_opaque(false),
                Material::new("ground", [222, 216, 196]),
                Material::new("wall", [92, 100, 116]).with_walkable(false),
            ],
        }
    }
}

impl Palette {
    /// The least cost multiplier of a kind of terrain.
    pub const MIN_COST: f64 = 0.125;
    /// The greatest cost multiplier of a kind of terrain.
    pub const MAX_COST: f64 = 250.0;

    /// Adds a kind of terrain. `cost` multiplies steps on it unless a profile says otherwise.
    ///
    /// # Errors
    /// The name is taken, the cost is out of range or the palette is full.
    pub fn add_kind(&mut self, name: &str, layers: Layers, cost: f64) -> Result<TerrainKind> {
        Self::check_cost(name, cost)?;
        if self.kind_named(name).is_some() {
            return Err(Error::invalid(format!("there is already a terrain kind `{name}`")));
        }
        if self.kinds.len() == MAX_KINDS {
            return Err(Error::limit(format!("a palette holds at most {MAX_KINDS} terrain kinds")));
        }
        self.kinds.push(KindEntry { name: name.into(), layers, cost });
        Ok(TerrainKind((self.kinds.len() - 1) as u8))
    }

    /// Adds a material.
    ///
    /// # Errors
    /// Its terrain kind is not of this palette, or the palette is full.
    pub fn add(&mut self, material: Material) -> Result<MaterialId> {
        self.check_kind_of(&material)?;
        if self.materials.len() == MAX_MATERIALS {
            return Err(Error::limit(format!("a palette holds at most {MAX_MATERIALS} materials")));
        }
        self.materials.push(material);
        Ok(MaterialId((self.materials.len() - 1) as u16))
    }

    /// A material by its id.
    pub fn material(&self, id: MaterialId) -> Option<&Material> {
        self.materials.get(id.index())
    }

    /// Every material, in order.
    pub fn materials(&self) -> impl ExactSizeIterator<Item = (MaterialId, &Material)> {
        self.materials.iter().enumerate().map(|(id, material)| (MaterialId(id as u16), material))
    }

    /// The first material with this name.
    pub fn material_named(&self, name: &str) -> Option<MaterialId> {
        self.materials().find(|(_, material)| material.name == name).map(|(id, _)| id)
    }

    /// Every kind of terrain, in order.
    pub(crate) fn kinds(&self) -> impl ExactSizeIterator<Item = TerrainKind> + use<> {
        (0..self.kinds.len()).map(|index| TerrainKind(index as u8))
    }

    /// The kind of terrain with this name.
    pub fn kind_named(&self, name: &str) -> Option<TerrainKind> {
        self.kinds().find(|kind| self.kinds[kind.index()].name == name)
    }

    /// A kind's name.
    pub fn kind_name(&self, kind: TerrainKind) -> Option<&str> {
        self.kinds.get(kind.index()).map(|entry| entry.name.as_str())
    }

    /// The layers that a kind belongs to.
    pub fn kind_layers(&self, kind: TerrainKind) -> Option<Layers> {
        self.kinds.get(kind.index()).map(|entry| entry.layers)
    }

    /// A kind's default cost multiplier.
    pub fn kind_cost(&self, kind: TerrainKind) -> Option<f64> {
        self.kinds.get(kind.index()).map(|entry| entry.cost)
    }

    /// Whether any material fills only some quarters of its column.
    pub(crate) fn has_stairs(&self) -> bool {
        !self.materials.iter().all(Material::fills_column)
    }

    /// `id` must be of this palette. A part has its own shape, so it keeps no quarters.
    pub(super) fn portable(&self, id: MaterialId) -> PortableMaterial {
        let own = &self.materials[id.index()];
        let kind = self.kinds[own.kind.index()].clone();
        let material = own.clone().with_kind(TerrainKind::GROUND).with_quarters(all_quarters());
        PortableMaterial { material, kind }
    }

    /// Adds a solid material of another palette, and its kind, unless this palette has them
    /// already. Kinds are matched by name.
    pub(super) fn adopt(&mut self, other: &PortableMaterial) -> Result<()> {
        let PortableMaterial { material, kind: KindEntry { name, layers, cost } } = other;
        if material.solid {
            let kind =
                self.kind_named(name).map_or_else(|| self.add_kind(name, *layers, *cost), Ok)?;
            let material = material.clone().with_kind(kind);
            if !self.materials.contains(&material) {
                self.add(material)?;
            }
        }
        Ok(())
    }

    /// Finds the stand-in for a material of another palette, among the solids that navigation
    /// treats the same. Prefers an equal material, then one of the same name, then the first.
    pub(super) fn best_match(&self, other: &PortableMaterial) -> Result<MaterialId> {
        let kind = self.kind_named(&other.kind.name);
        let wanted = other.material.clone().with_kind(kind.unwrap_or_default());
        let alike = self.materials().filter(|(_, own)| {
            own.solid
                && own.fills_column()
                && (own.walkable, own.climbable) == (wanted.walkable, wanted.climbable)
                && (!own.walkable || Some(own.kind) == kind)
        });
        let best = alike.min_by_key(|&(_, own)| (*own != wanted, own.name != wanted.name));
        best.map(|(id, _)| id).ok_or_else(|| {
            let (name, kind) = (&wanted.name, &other.kind.name);
            Error::invalid(format!("the level has no material like `{name}`, of the kind `{kind}`"))
        })
    }

    /// Checks a palette that was deserialised rather than built.
    pub(crate) fn validate(&self) -> Result<()> {
        let has_air = self.materials.first().is_some_and(|air| !air.solid);
        if !has_air || self.materials.len() > MAX_MATERIALS || self.kinds.len() > MAX_KINDS {
            return Err(Error::invalid("the palette has no air, or too many entries"));
        }
        self.kinds.iter().try_for_each(|kind| Self::check_cost(&kind.name, kind.cost))?;
        self.materials.iter().try_for_each(|material| self.check_kind_of(material))
    }

    pub(crate) fn check_material(&self, id: MaterialId) -> Result<&Material> {
        let unknown = || Error::invalid(format!("material {} is not in the palette", id.0));
        self.material(id).ok_or_else(unknown)
    }

    pub(crate) fn check_cost(name: &str, cost: f64) -> Result<()> {
        check_range(format_args!("the cost of `{name}`"), cost, Self::MIN_COST..=Self::MAX_COST)
    }

    fn check_kind_of(&self, material: &Material) -> Result<()> {
        if material.kind.index() < self.kinds.len() {
            return Ok(());
        }
        Err(Error::invalid(format!("`{}` has a terrain kind of another palette", material.name)))
    }
}
