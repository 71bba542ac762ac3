//! Spans as prisms: tiles, the sea, and whatever edits have made of a mesh or a heightmap.

use wayworld::space::{Column, Lattice};
use wayworld::terrain::{Area, Material, MaterialId, Palette, Span, TileMap};

use super::geometry::{Geometry, atlas_point};
use super::patches::{Patches, columns_of};
use crate::request::PagePoint;
use crate::space::{LevelKind, PageSpace};
use crate::workbench::TileArt;

/// A tile map's walls are drawn this high, since their full height would hide the floors.
const DRAWN_WALL_HEIGHT: i32 = 1;

#[derive(Default, Hash)]
pub(super) struct Prisms {
    pub(super) solid: Geometry,
    pub(super) water: Geometry,
    /// The tops of tiles that have a picture.
    pub(super) pictured: Geometry,
}

pub(super) struct Painter<'a> {
    pub(super) patches: &'a Patches,
    pub(super) space: &'a PageSpace,
    pub(super) palette: &'a Palette,
    /// The tile pictures, and the level's columns before any edit.
    pub(super) art: Option<(&'a TileArt, &'a Patches)>,
}

/// A square top that may merge with the next along X.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Top {
    z: i32,
    height: i32,
    material: MaterialId,
    x: i32,
}

impl Painter<'_> {
    pub(super) fn draw(&self, area: Area, prisms: &mut Prisms) {
        let (outline, mut tops) = (self.outline(), Vec::new());
        for column @ [x, z] in columns_of(area) {
            for span in self.spans_to_draw(column) {
                let (height, material) = (self.top(span), span.material());
                if !self.is_water(material) {
                    self.draw_sides(column, span, &outline, &mut prisms.solid);
                }
                let corners = || {
                    let [x, y, z] = self.space.column_middle(column, height);
                    Vec::from_iter(outline.iter().map(|[dx, dz]| [x + dx, y, z + dz]))
                };
                if let Some((art, picture)) = self.picture(column) {
                    prisms.pictured.add_polygon(&corners(), self.color(material));
                    for corner in &outline {
                        let point = corner.map(|v| 0.5 + v * self.space.row_spacing());
                        prisms.pictured.uvs.add(atlas_point(art, picture, point));
                    }
                } else if self.space.kind == LevelKind::HexTiles {
                    // Three shades, so that neighbouring hexagons can always be told apart.
                    let shade = 1.0 - 0.04 * f64::from((x - (z >> 1) - z).rem_euclid(3));
                    let color = self.color(material).map(|v| (f64::from(v) * shade) as u8);
                    prisms.solid.add_polygon(&corners(), color);
                } else {
                    tops.push(Top { z, height, material, x });
                }
            }
        }
        tops.sort_unstable();
        for run in tops.chunk_by(|a, b| Top { x: a.x + 1, ..*a } == *b) {
            let Top { x, z, height, material } = run[0];
            let [x, y, z] = self.space.column_middle([x, z], height);
            let [west, east, north, south] =
                [x - 0.5, x - 0.5 + run.len() as f64, z - 0.5, z + 0.5];
            let corners = [[west, y, north], [west, y, south], [east, y, south], [east, y, north]];
            let geometry =
                if self.is_water(material) { &mut prisms.water } else { &mut prisms.solid };
            geometry.add_polygon(&corners, self.color(material));
        }
    }

    /// The colour of a column from above.
    pub(super) fn top_color(&self, column: [i32; 2], span: &Span) -> [u8; 3] {
        let middle = |(art, picture): (&TileArt, usize)| {
            art.pictures[picture][art.side * art.side / 2 + art.side / 2]
        };
        match self.picture(column).map(middle) {
            Some([red, green, blue, 128..=255]) => [red, green, blue],
            _ => self.color(span.material()),
        }
    }

    fn spans_to_draw(&self, column: [i32; 2]) -> &[Span] {
        let spans = self.patches.spans(column);
        let has_triangles =
            || self.patches.patch(column).is_some_and(|it| it.has_triangles_at(column));
        match self.space.kind {
            LevelKind::Mesh if has_triangles() => &[],
            LevelKind::Heightmap => spans.get(1..).unwrap_or_default(),
            _ => spans,
        }
    }

    /// The corners of a column from its middle, anticlockwise as seen from above.
    fn outline(&self) -> Vec<[f64; 2]> {
        let reach = 0.5 / Lattice::Hex.row_spacing();
        match self.space.kind {
            LevelKind::HexTiles => {
                let half = reach / 2.0;
                vec![
                    [0., -reach],
                    [-0.5, -half],
                    [-0.5, half],
                    [0., reach],
                    [0.5, half],
                    [0.5, -half],
                ]
            }
            _ => vec![[-0.5, -0.5], [-0.5, 0.5], [0.5, 0.5], [0.5, -0.5]],
        }
    }

    /// Adds the parts of a span's sides that its neighbours leave bare.
    fn draw_sides(
        &self,
        column: [i32; 2],
        span: &Span,
        outline: &[[f64; 2]],
        sides: &mut Geometry,
    ) {
        let [x, top, z] = self.space.column_middle(column, self.top(span));
        for (side, neighbor) in self.neighbors(column).enumerate() {
            let cover = |reached: i32, other: &Span| match other.bottom() <= reached {
                true if !self.is_water(other.material()) => reached.max(self.top(other)),
                _ => reached,
            };
            let bare_from = self.patches.spans(neighbor).iter().fold(span.bottom(), cover);
            let bottom = self.space.height(bare_from.into());
            if bottom < top {
                let at = |[dx, dz]: [f64; 2], y: f64| -> PagePoint { [x + dx, y, z + dz] };
                let [from, to] = [outline[side], outline[(side + 1) % outline.len()]];
                let corners = [at(from, top), at(from, bottom), at(to, bottom), at(to, top)];
                sides.add_polygon(&corners, self.color(span.material()));
            }
        }
    }

    /// The column beyond each side of the outline.
    fn neighbors(&self, [x, z]: [i32; 2]) -> impl Iterator<Item = [i32; 2]> {
        let steps: &[[i32; 2]] = match self.space.kind {
            LevelKind::HexTiles if z & 1 == 0 => {
                &[[-1, -1], [-1, 0], [-1, 1], [0, 1], [1, 0], [0, -1]]
            }
            LevelKind::HexTiles => &[[0, -1], [-1, 0], [0, 1], [1, 1], [1, 0], [1, -1]],
            _ => &[[-1, 0], [0, 1], [1, 0], [0, -1]],
        };
        steps.iter().map(move |[dx, dz]| [x + dx, z + dz])
    }

    fn top(&self, span: &Span) -> i32 {
        let is_wall = self.space.kind.is_tiled()
            && span.top() == TileMap::WALL_HEIGHT
            && !self.palette.material(span.material()).is_some_and(Material::is_walkable);
        if is_wall { DRAWN_WALL_HEIGHT } else { span.top() }
    }

    fn picture(&self, column @ [x, z]: [i32; 2]) -> Option<(&TileArt, usize)> {
        let (art, unedited) = self.art?;
        let picture = *art.columns.get(&Column::new(x, z))?;
        (unedited.spans(column) == self.patches.spans(column)).then_some((art, picture.into()))
    }

    fn color(&self, material: MaterialId) -> [u8; 3] {
        self.palette.material(material).map_or([0; 3], Material::color)
    }

    /// Whether a material is drawn translucent. On a tile map it never is, since a water tile has
    /// nothing under it.
    fn is_water(&self, material: MaterialId) -> bool {
        !self.space.kind.is_tiled()
            && !self.palette.material(material).is_some_and(Material::is_opaque)
    }
}
