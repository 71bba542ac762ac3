//! Flat levels of one node for each tile.

use super::{Area, Extent, Material, MaterialId, Palette, Patch, PatchKey, Span};
use super::{Terrain, TerrainInfo};
use crate::Result;
use crate::base::space::Layers;

/// A flat map. A walkable tile is a floor at height 0, another solid is a wall, and air is a hole.
#[derive(Clone, Debug)]
pub struct TileMap {
    info: TerrainInfo,
    area: Area,
    tiles: Vec<MaterialId>,
}

impl TileMap {
    /// How many voxels high a wall stands above the floor.
    pub const WALL_HEIGHT: i32 = 3;

    /// A map of `tiles`, listed row by row from column 0 of row 0.
    ///
    /// # Errors
    /// The tiles do not fill whole rows of `width`, or one is not in the palette.
    pub fn new(palette: Palette, width: u32, tiles: Vec<MaterialId>) -> Result<Self> {
        let area = Area::of_rows(width, tiles.len(), "tiles")?;
        tiles.iter().try_for_each(|&tile| palette.check_material(tile).map(drop))?;
        Ok(Self { info: TerrainInfo::new(palette).with_tiled(true), area, tiles })
    }

    /// A map drawn as rows of text, where `#` is a wall, `~` is water, `2` to `9` are ground at
    /// that cost, and anything else is plain ground. Rows that are shorter than the longest end in
    /// holes.
    ///
    /// # Errors
    /// There are no tiles.
    pub fn from_rows(rows: &[&str]) -> Result<Self> {
        let width = rows.iter().map(|row| row.chars().count()).max().unwrap_or(0);
        let tile = |symbol| Self::text_tile(symbol).unwrap_or(MaterialId::GROUND);
        let holes = std::iter::repeat(MaterialId::AIR);
        let tiles =
            rows.iter().flat_map(|row| row.chars().map(tile).chain(holes.clone()).take(width));
        let tiles = Vec::from_iter(tiles);
        // Saves hash the palette, so a map of ground and walls keeps the plain one.
        let is_plain = tiles.iter().all(|&tile| tile <= MaterialId::WALL);
        let palette = if is_plain { Palette::default() } else { Self::text_palette()? };
        Self::new(palette, u32::try_from(width).unwrap_or(u32::MAX), tiles)
    }

    /// The palette of text maps, which the importer shares: the default materials, then water, then
    /// ground at costs 2 to 9.
    #[doc(hidden)]
    pub fn text_palette() -> Result<Palette> {
        let mut palette = Palette::default();
        let kind = palette.add_kind("water", Layers::WATER, 1.0)?;
        palette.add(Material::new("water", [112, 168, 208]).with_kind(kind).with_opaque(false))?;
        for cost in 2..=9_u8 {
            let name = format!("cost{cost}");
            let kind = palette.add_kind(&name, Layers::GROUND, cost.into())?;
            let color = [226 - 8 * cost, 220 - 12 * cost, 170 - 12 * cost];
            palette.add(Material::new(name, color).with_kind(kind))?;
        }
        Ok(palette)
    }

    /// The material of `text_palette` that a symbol stands for.
    #[doc(hidden)]
    pub fn text_tile(symbol: char) -> Option<MaterialId> {
        const WATER: u16 = MaterialId::WALL.index() as u16 + 1;
        match symbol {
            '.' => Some(MaterialId::GROUND),
            '#' => Some(MaterialId::WALL),
            '~' => Some(MaterialId::from_index(WATER)),
            '2'..='9' => Some(MaterialId::from_index(WATER + symbol as u16 - '1' as u16)),
            _ => None,
        }
    }

    /// Gives the level the id by which saves know it, as [`TerrainInfo::with_id`] does.
    #[must_use]
    pub fn with_id(self, id: impl Into<String>) -> Self {
        Self { info: self.info.with_id(id), ..self }
    }

    /// Moves the map so that its first tile is at `[column, row]`.
    ///
    /// # Errors
    /// It would be out of range.
    pub fn with_origin(self, origin: [i32; 2]) -> Result<Self> {
        let size = [0, 1].map(|axis| self.area.max[axis].abs_diff(self.area.min[axis]) + 1);
        Ok(Self { area: Area::new(origin, size)?, ..self })
    }

    /// The tiles that the map covers.
    pub fn area(&self) -> Area {
        self.area
    }

    /// The material of a tile; air outside the map.
    pub fn tile(&self, column: [i32; 2]) -> MaterialId {
        self.area.index_of(column).map_or(MaterialId::AIR, |index| self.tiles[index])
    }

    /// The span that a tile is made of: a floor, or a wall if its material is not walkable.
    pub(crate) fn span(palette: &Palette, tile: MaterialId) -> Span {
        let is_floor = palette.material(tile).is_some_and(Material::is_walkable);
        Span::new(-1, if is_floor { 0 } else { Self::WALL_HEIGHT }, tile)
    }
}

impl Terrain for TileMap {
    fn info(&self) -> &TerrainInfo {
        &self.info
    }

    fn extent(&self) -> Extent {
        Extent::Areas(vec![self.area])
    }

    fn read(&self, key: PatchKey, patch: &mut Patch) -> Result<()> {
        for column in key.columns() {
            patch.push(Self::span(self.info.palette(), self.tile(column)));
            patch.end_column();
        }
        Ok(())
    }
}

#[test]
fn rows_have_water_and_costs() {
    let map = TileMap::from_rows(&[".#~29x"]).unwrap();
    let palette = map.info().palette();
    let name = |x| palette.material(map.tile([x, 0])).unwrap().name();
    assert!((0..6).map(name).eq(["ground", "wall", "water", "cost2", "cost9", "ground"]));
    assert_eq!(palette.kind_cost(palette.kind_named("cost9").unwrap()), Some(9.0));
    assert_eq!(TileMap::from_rows(&[".#x"]).unwrap().info().palette(), &Palette::default());
}
