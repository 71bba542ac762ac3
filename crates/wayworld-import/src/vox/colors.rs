//! A scene's 255 colours.

use wayworld::Result;
use wayworld::terrain::{Material, MaterialId, Palette};

/// Both lists go by a voxel's colour index, where 0 is empty.
pub(super) struct Colors {
    pub(super) rgb: [[u8; 3]; 256],
    pub(super) glass: [bool; 256],
}

impl Default for Colors {
    /// The palette of files that hold none: a colour cube without black, then four ramps.
    fn default() -> Self {
        let cube = (1..216u8).rev().map(|i| [i / 36, i / 6 % 6, i % 6].map(|level| level * 0x33));
        let ramp = |channels: [u8; 3]| {
            let levels = (1..15u8).rev().filter(|level| level % 3 != 0);
            levels.map(move |level| channels.map(|on| on * level * 0x11))
        };
        let ramps = [[1, 0, 0], [0, 1, 0], [0, 0, 1], [1, 1, 1]].into_iter().flat_map(ramp);
        let mut rgb = [[0; 3]; 256];
        rgb[1..].iter_mut().zip(cube.chain(ramps)).for_each(|(entry, color)| *entry = color);
        Self { rgb, glass: [false; 256] }
    }
}

impl Colors {
    /// A palette, and the material of each colour index.
    pub(super) fn palette(&self) -> Result<(Palette, [MaterialId; 256])> {
        let mut palette = Palette::default();
        let mut materials = [MaterialId::AIR; 256];
        for (index, id) in materials.iter_mut().enumerate().skip(1) {
            let material = Material::new(format!("color{index}"), self.rgb[index]);
            *id = palette.add(material.with_opaque(!self.glass[index]))?;
        }
        Ok((palette, materials))
    }
}
