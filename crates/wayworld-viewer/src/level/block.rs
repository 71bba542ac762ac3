//! A square of a mesh, a heightmap or a tile map, ready for the page.

use serde_json::json;
use wayworld::Result;
use wayworld::terrain::{Area, Terrain};

use super::columns::{Painter, Prisms};
use super::geometry::Geometry;
use super::patches::{Patches, columns_of};
use super::{ground, triangles};
use crate::frame::Frame;
use crate::space::{LevelKind, PageSpace};
use crate::workbench::TileArt;

/// Voxel columns along each side of a block.
const SIDE: i32 = 64;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct BlockKey {
    pub(crate) x: i32,
    pub(crate) z: i32,
}

impl BlockKey {
    pub(crate) fn containing([x, z]: [i32; 2]) -> Self {
        Self { x: x.div_euclid(SIDE), z: z.div_euclid(SIDE) }
    }

    pub(crate) fn middle(self) -> [i32; 2] {
        self.area().min.map(|v| v + SIDE / 2)
    }

    /// Its first column, from the page's origin.
    pub(crate) fn corner(self, space: &PageSpace) -> [i64; 2] {
        [0, 1].map(|i| i64::from(self.area().min[i]) - i64::from(space.origin[2 * i]))
    }

    fn area(self) -> Area {
        let min = [self.x * SIDE, self.z * SIDE];
        Area { min, max: min.map(|v| v + SIDE - 1) }
    }
}

#[derive(Default, Hash)]
pub(crate) struct Block {
    prisms: Prisms,
    ground: Geometry,
    /// For the minimap: each column's colour, and a height that wraps within 1 to 255.
    tops: Vec<[u8; 4]>,
}

impl Block {
    /// Builds a block's geometry. A heightmap uses every `stride`th column, where `stride` is a
    /// power of two up to 8.
    pub(crate) fn read(
        terrain: &dyn Terrain,
        art: Option<&TileArt>,
        space: &PageSpace,
        key: BlockKey,
        stride: i32,
    ) -> Result<Self> {
        let (area, palette, mut block) = (key.area(), terrain.info().palette(), Self::default());
        let margin = if space.kind == LevelKind::Mesh { 0 } else { 2 * stride };
        let around = Area { min: area.min.map(|v| v - margin), max: area.max.map(|v| v + margin) };
        let patches = &Patches::read(terrain, around)?;
        match space.kind {
            LevelKind::Mesh => (patches.iter())
                .for_each(|patch| triangles::draw(patch, space, palette, &mut block.prisms.solid)),
            LevelKind::Heightmap => {
                ground::draw(patches, area, stride, space, palette, &mut block.ground);
            }
            _ => {}
        }
        let unedited = art.map(|art| Patches::read(&*art.level, area)).transpose()?;
        let painter = Painter { patches, space, palette, art: art.zip(unedited.as_ref()) };
        painter.draw(area, &mut block.prisms);
        block.tops.extend(columns_of(area).map(|column| {
            let Some(span) = patches.spans(column).last() else { return [0; 4] };
            let [red, green, blue] = painter.top_color(column, span);
            [red, green, blue, 1 + space.height(span.top().into()).rem_euclid(255.0) as u8]
        }));
        Ok(block)
    }

    pub(crate) fn write(&self, corner: [i64; 2], frame: &mut Frame) {
        let Prisms { solid, water, pictured } = &self.prisms;
        let parts =
            [("solid", solid), ("water", water), ("pictured", pictured), ("ground", &self.ground)];
        let parts = Vec::from_iter(parts.iter().filter_map(|(name, it)| it.write(name, frame)));
        frame.push("blocks", json!({ "corner": corner, "parts": parts }));
        let tops = frame.array(self.tops.as_flattened());
        frame.push("tiles", json!({ "corner": corner, "tops": tops }));
    }
}
