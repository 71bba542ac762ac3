//! The options that say how a level file is read.

use std::path::PathBuf;

use clap::Args;
use wayworld::Result;
use wayworld::terrain::MeshSettings;
use wayworld_import::{ImportOptions, MaterialRules, UpAxis};

use super::format::LevelFormat;
use super::part::PartFile;
use crate::error::invalid;

#[derive(Clone)]
pub(super) enum ImportSetting {
    /// Rules that are written out in a flag or in the option file.
    Rule(MaterialRules),
    RulesFile(PathBuf, MaterialRules),
    Scale(f64),
    Up(UpAxis),
    OneSided(bool),
    VerticalScale(f64),
    BaseHeight(f64),
    SeaLevel(f64),
    SurfaceImage(PathBuf),
    RawWidth(u32),
    BigEndian(bool),
    Part(PartFile),
}

impl ImportSetting {
    pub(super) fn rules_file(path: PathBuf) -> Result<Self> {
        MaterialRules::open(&path).map(|rules| Self::RulesFile(path, rules))
    }

    /// The file that it names, if any.
    pub(super) fn file(&self) -> Option<&PathBuf> {
        match self {
            Self::RulesFile(path, _) | Self::SurfaceImage(path) => Some(path),
            Self::Part(part) => Some(&part.path),
            _ => None,
        }
    }

    /// Refuses the setting if the importer of `format` would ignore it.
    pub(super) fn check_format(&self, format: LevelFormat, has_surface_image: bool) -> Result<()> {
        use LevelFormat::{Mesh, Minecraft, PictureHeightmap, RawHeightmap, Tiled};
        let is_heightmap = matches!(format, PictureHeightmap | RawHeightmap);
        let (applies, meant_for) = match self {
            Self::Rule(_) | Self::RulesFile(..) => (
                matches!(format, Mesh | Tiled | Minecraft) || is_heightmap && has_surface_image,
                "meshes, Tiled maps, Minecraft worlds and heightmaps with a surface image",
            ),
            Self::Scale(_) => (format == Mesh || is_heightmap, "meshes and heightmaps"),
            Self::Up(_) | Self::OneSided(_) => (format == Mesh, "meshes"),
            Self::VerticalScale(_)
            | Self::BaseHeight(_)
            | Self::SeaLevel(_)
            | Self::SurfaceImage(_) => (is_heightmap, "heightmaps"),
            Self::RawWidth(_) | Self::BigEndian(_) => (format == RawHeightmap, "raw heightmaps"),
            Self::Part(_) => return Ok(()),
        };
        let (format, key) = (format.name(), self.name().replace(' ', "_"));
        applies.then_some(()).ok_or_else(|| {
            invalid(format!("{format} would ignore `{key}`, which is only for {meant_for}"))
        })
    }

    pub(super) fn name(&self) -> &'static str {
        match self {
            Self::Rule(_) => "rule",
            Self::RulesFile(..) => "rules",
            Self::Scale(_) => "scale",
            Self::Up(_) => "up axis",
            Self::OneSided(_) => "one sided",
            Self::VerticalScale(_) => "vertical scale",
            Self::BaseHeight(_) => "base height",
            Self::SeaLevel(_) => "sea level",
            Self::SurfaceImage(_) => "surface image",
            Self::RawWidth(_) => "raw width",
            Self::BigEndian(_) => "big endian",
            Self::Part(_) => "part",
        }
    }

    /// Merges settings into import options. Rules accumulate, and otherwise a later setting wins.
    pub(super) fn combine<'a>(
        all: impl Iterator<Item = &'a Self>,
        mut mesh: MeshSettings,
    ) -> Result<(ImportOptions, MeshSettings)> {
        let (mut options, mut rules) = (ImportOptions::default(), MaterialRules::default());
        for import in all {
            match *import {
                Self::Rule(ref more) | Self::RulesFile(_, ref more) => rules = rules.then(more)?,
                Self::Scale(scale) => options = options.with_scale(scale),
                Self::Up(axis) => options = options.with_up(axis),
                Self::OneSided(is_one_sided) => mesh = mesh.with_one_sided(is_one_sided),
                Self::VerticalScale(scale) => options = options.with_vertical_scale(scale),
                Self::BaseHeight(height) => options = options.with_base_height(height),
                Self::SeaLevel(height) => options = options.with_sea_level(height),
                Self::SurfaceImage(ref path) => options = options.with_surface_image(path),
                Self::RawWidth(width) => options = options.with_raw_width(width),
                Self::BigEndian(is_big) => options = options.with_big_endian(is_big),
                Self::Part(_) => {}
            }
        }
        Ok((options.with_rules(rules).with_mesh(mesh), mesh))
    }
}

#[derive(Args)]
#[command(next_help_heading = "Level options")]
pub(super) struct ImportFlags {
    /// A file of rules for blocks, materials, nodes, layers or colours, one a line
    #[arg(long, value_name = "FILE")]
    rules: Option<PathBuf>,
    /// One more rule, such as "mud = cost 3" or "*_leaves = opaque"; may be repeated
    #[arg(long, value_name = "NAME = TRAITS")]
    rule: Vec<String>,
    /// World units in a mesh's unit or a heightmap's pixel; 0.01 for centimetres [default: 1]
    #[arg(long, value_name = "UNITS", allow_negative_numbers = true)]
    scale: Option<f64>,
    /// The axis of a mesh that points up [default: y]
    #[arg(long, value_name = "x|y|z", visible_alias = "up")]
    up_axis: Option<UpAxis>,
    /// Stand only on the fronts of a mesh's triangles, and so not on top of ceilings
    #[arg(long)]
    one_sided: bool,
    /// How far white is above black in a heightmap [default: 255]
    #[arg(long, value_name = "UNITS", allow_negative_numbers = true)]
    vertical_scale: Option<f64>,
    /// The height of black in a heightmap [default: 0]
    #[arg(long, value_name = "UNITS", allow_negative_numbers = true)]
    base_height: Option<f64>,
    /// The height of the water on a heightmap
    #[arg(long, value_name = "UNITS", allow_negative_numbers = true)]
    sea_level: Option<f64>,
    /// A PNG over a heightmap: grey costs, or colours that the rules name
    #[arg(long, value_name = "FILE")]
    surface_image: Option<PathBuf>,
    /// The heights in a row of a raw heightmap [default: it is square]
    #[arg(long, value_name = "N")]
    raw_width: Option<u32>,
    /// A raw heightmap has the high byte first
    #[arg(long)]
    big_endian: bool,
    /// Another level file to put into this one, perhaps with @X,Y,Z and then ,YAW and ,SCALE; may be repeated
    #[arg(long, value_name = "FILE")]
    part: Vec<String>,
}

impl ImportFlags {
    pub(super) fn resolve(&self) -> Result<Vec<ImportSetting>> {
        let file = self.rules.clone().map(ImportSetting::rules_file);
        let typed = self.rule.iter().map(|rule| {
            MaterialRules::parse(rule)
                .map(ImportSetting::Rule)
                .map_err(|error| error.within(format_args!("--rule {rule:?}")))
        });
        let others = [
            self.scale.map(ImportSetting::Scale),
            self.up_axis.map(ImportSetting::Up),
            self.one_sided.then_some(ImportSetting::OneSided(true)),
            self.vertical_scale.map(ImportSetting::VerticalScale),
            self.base_height.map(ImportSetting::BaseHeight),
            self.sea_level.map(ImportSetting::SeaLevel),
            self.surface_image.clone().map(ImportSetting::SurfaceImage),
            self.raw_width.map(ImportSetting::RawWidth),
            self.big_endian.then_some(ImportSetting::BigEndian(true)),
        ];
        let parts = self.part.iter().map(|text| PartFile::parse(text).map(ImportSetting::Part));
        file.into_iter()
            .chain(typed)
            .chain(others.into_iter().flatten().map(Ok))
            .chain(parts)
            .collect()
    }
}
