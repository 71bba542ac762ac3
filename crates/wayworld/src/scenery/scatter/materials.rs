//! Which of a level's materials a layer may stand on.

use crate::base::space::Layers;
use crate::level::terrain::{Material, MaterialId, Palette};
use crate::{Error, Result};

/// A flag for each material of the palette.
pub(super) struct MaterialFilter(Vec<bool>);

impl MaterialFilter {
    /// `names` are of materials or terrain kinds. With none, all dry walkable ground is allowed.
    pub(super) fn new(names: &[String], palette: &Palette) -> Result<Self> {
        let materials = || palette.materials().map(|(_, material)| material);
        let has_kind = |material: &Material, name| palette.kind_name(material.kind()) == Some(name);
        let is_known = |name| materials().any(|m| m.name() == name || has_kind(m, name));
        if let Some(name) = names.iter().find(|name| !is_known(name.as_str())) {
            let known = Vec::from_iter(materials().skip(1).take(40).map(Material::name)).join(", ");
            let cause = format!("the level has no material `{name}`; it has {known}");
            return Err(Error::invalid(cause));
        }
        let is_allowed = |material: &Material| {
            if names.is_empty() {
                return material.is_walkable() && !is_water(material, palette);
            }
            // Walls share plain ground's terrain kind, so only their own name selects them.
            let is_wall = material.is_solid() && !material.is_walkable();
            names.iter().any(|name| material.name() == name || !is_wall && has_kind(material, name))
        };
        Ok(Self(materials().map(is_allowed).collect()))
    }

    pub(super) fn allows(&self, material: MaterialId) -> bool {
        self.0.get(material.index()) == Some(&true)
    }
}

pub(super) fn is_water(material: &Material, palette: &Palette) -> bool {
    palette.kind_layers(material.kind()).is_some_and(|layers| layers.intersects(Layers::WATER))
}
