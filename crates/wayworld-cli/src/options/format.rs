//! The formats of levels, as far as they differ in the options that they take.

use std::path::Path;

use wayworld::terrain::TerrainInfo;

use crate::files::inputs::extension;

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum LevelFormat {
    Mesh,
    Tiled,
    PictureHeightmap,
    RawHeightmap,
    Minecraft,
    MagicaVoxel,
    /// A text map or a Moving AI map.
    TextMap,
    Generated,
}

impl LevelFormat {
    /// The format of a level that has been read. Its name alone would not do, because the
    /// importers know several formats by their contents.
    pub(crate) fn of_file(path: &Path, info: &TerrainInfo) -> Self {
        let has_tiled_tag = || {
            path.is_file()
                && wayworld_import::text::read(path, 1 << 30)
                    .is_ok_and(|text| text.contains("<map "))
        };
        match extension(path).as_str() {
            _ if path.is_dir() => Self::Minecraft,
            "mca" | "mcr" => Self::Minecraft,
            "raw" | "r16" | "r32" => Self::RawHeightmap,
            _ if info.is_mesh() => Self::Mesh,
            _ if info.steps_per_voxel() > 1 => Self::PictureHeightmap,
            _ if !info.is_tiled() => Self::MagicaVoxel,
            "txt" | "map" => Self::TextMap,
            "tmx" | "tmj" | "json" | "ldtk" => Self::Tiled,
            _ if has_tiled_tag() => Self::Tiled,
            _ => Self::TextMap,
        }
    }

    /// The format as a noun phrase, for error messages.
    pub(super) fn name(self) -> &'static str {
        match self {
            Self::Mesh => "a mesh",
            Self::Tiled => "a Tiled or LDtk map",
            Self::PictureHeightmap => "a heightmap picture",
            Self::RawHeightmap => "a raw heightmap",
            Self::Minecraft => "a Minecraft world",
            Self::MagicaVoxel => "a MagicaVoxel scene",
            Self::TextMap => "a text or Moving AI map",
            Self::Generated => "a generated level",
        }
    }
}
