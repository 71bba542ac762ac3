//! The library's materials for the oracle's kinds of stuff.

use wayworld::space::Layers;
use wayworld::terrain::{Material, MaterialId, Palette};

use crate::oracle::Stuff;

/// With each [`Stuff`]'s material.
pub(super) fn palette() -> (Palette, [MaterialId; 8]) {
    let mut palette = Palette::default();
    let [road, mud, water] = [Stuff::Road, Stuff::Mud, Stuff::Water].map(|stuff| {
        let name = format!("{stuff:?}").to_lowercase();
        let kind =
            palette.add_kind(&name, Layers::from_bits(stuff.layers()), stuff.cost()).unwrap();
        palette.add(Material::new(name, [0; 3]).with_kind(kind)).unwrap()
    });
    let grass = palette.add(Material::new("grass", [0; 3]).with_solid(false)).unwrap();
    let ladder = Material::new("ladder", [0; 3]).with_solid(false).with_climbable(true);
    let ladder = palette.add(ladder).unwrap();
    (
        palette,
        [MaterialId::AIR, MaterialId::GROUND, MaterialId::WALL, road, mud, water, grass, ladder],
    )
}
