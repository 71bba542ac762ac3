//! What the generated world is made of.

use crate::Result;
use crate::base::space::Layers;
use crate::level::terrain::{Material, MaterialId, Palette, TerrainKind};

#[derive(Clone, Debug)]
pub(super) struct Materials {
    pub(super) water: MaterialId,
    pub(super) sand: MaterialId,
    /// From dry to lush.
    pub(super) grass: [MaterialId; 4],
    pub(super) heath: MaterialId,
    pub(super) rock: MaterialId,
    pub(super) snow: MaterialId,
    pub(super) gravel: MaterialId,
    pub(super) road: MaterialId,
    pub(super) bridge: MaterialId,
    pub(super) railing: MaterialId,
    /// Each crop's rows and furrows.
    pub(super) crops: [[MaterialId; 2]; 2],
    pub(super) boards: MaterialId,
    pub(super) glass: MaterialId,
    pub(super) timber: MaterialId,
    pub(super) walls: [MaterialId; 2],
    pub(super) roofs: [MaterialId; 3],
}

impl Materials {
    pub(super) fn add_to(palette: &mut Palette) -> Result<Self> {
        let water = palette.add_kind("water", Layers::WATER, 2.0)?;
        let road = palette.add_kind("road", Layers::ROAD, 1.0)?;
        let mut land = |name, cost| palette.add_kind(name, Layers::GROUND, cost);
        let (grass, sand, heath) = (land("grass", 1.5)?, land("sand", 2.0)?, land("heath", 2.0)?);
        let (field, rock, snow) = (land("field", 2.0)?, land("rock", 3.0)?, land("snow", 4.0)?);
        let floor = |name, color, kind| Material::new(name, color).with_kind(kind);
        let barrier = |name, color| Material::new(name, color).with_walkable(false);
        let mut add = |material| palette.add(material);
        Ok(Self {
            water: add(floor("water", [70, 144, 190], water).with_opaque(false))?,
            sand: add(floor("sand", [226, 210, 160], sand))?,
            grass: [
                add(floor("dry grass", [164, 184, 104], grass))?,
                add(floor("meadow", [146, 177, 96], grass))?,
                add(floor("grass", [128, 168, 90], grass))?,
                add(floor("lush grass", [111, 157, 86], grass))?,
            ],
            heath: add(floor("heath", [134, 144, 100], heath))?,
            rock: add(floor("rock", [158, 152, 144], rock))?,
            snow: add(floor("snow", [240, 244, 248], snow))?,
            gravel: add(floor("gravel", [178, 168, 142], TerrainKind::GROUND))?,
            road: add(floor("road", [214, 192, 150], road))?,
            bridge: add(floor("bridge", [176, 132, 88], road))?,
            railing: add(barrier("railing", [108, 76, 52]))?,
            crops: [
                [
                    add(floor("wheat", [222, 194, 104], field))?,
                    add(floor("stubble", [200, 170, 92], field))?,
                ],
                [
                    add(floor("greens", [88, 138, 76], field))?,
                    add(floor("soil", [156, 164, 92], field))?,
                ],
            ],
            boards: add(floor("boards", [188, 148, 100], TerrainKind::GROUND))?,
            glass: add(barrier("glass", [150, 200, 224]).with_opaque(false))?,
            timber: add(barrier("timber", [116, 84, 60]))?,
            walls: [
                add(barrier("plaster", [238, 228, 206]))?,
                add(barrier("brick", [204, 160, 128]))?,
            ],
            roofs: [
                add(barrier("roof tiles", [196, 98, 68]))?,
                add(barrier("shingles", [154, 88, 70]))?,
                add(barrier("slates", [100, 112, 134]))?,
            ],
        })
    }
}
