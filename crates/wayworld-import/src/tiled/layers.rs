//! Lays a map's layers onto the canvas.

use std::collections::HashMap;
use std::collections::hash_map::Entry;

use wayworld::Result;
use wayworld::terrain::{MaterialId, MemoryGuard};

use super::canvas::{Brush, Canvas, Survey};
use super::data::{self, Block, Rectangle};
use super::meaning::Meaning;
use super::object::Object;
use super::outline::{Cover, MAX_WORK, Outline, RowRun, sum, too_much_work};
use super::plane::{Cell, Plane, Point};
use super::project::Project;
use super::tileset::Tilesets;
use super::xml::Element;
use crate::input::limit;
use crate::rules::Traits;

const MAX_GROUP_DEPTH: u32 = 64;
const MAX_GROUP_SHIFT: u32 = 1 << 16;
const MAX_DOORS: usize = 1 << 16;
/// The limit over all doors together.
const MAX_DOOR_TILES: usize = 1 << 20;
/// Collision shapes are clipped at this many cells from their tile.
const TILE_REACH: i32 = 64;
/// The number of cells within `TILE_REACH`.
const MAX_STAMP_WALLS: usize = (2 * TILE_REACH as usize + 1).pow(2);
/// A layer may use millions of tile ids, so its cache of stamps is emptied at this size.
const MAX_STAMP_CACHE_BYTES: usize = 32 << 20;

/// A layer of tiles or of objects, with what it inherits from its groups.
pub(super) struct Layer<'a> {
    pub element: Element<'a>,
    pub meaning: Meaning,
    /// How far its objects are moved, in pixels.
    pub offset: Point,
    /// How far its groups move its tiles, in cells. A tile layer's own offset moves only its
    /// images.
    pub shift: Cell,
}

impl<'a> Layer<'a> {
    /// Appends the layers inside this one, from the bottom up.
    pub(super) fn collect(
        &self,
        project: &Project<'_>,
        plane: &Plane,
        depth: u32,
        found: &mut Vec<Self>,
        memory: &mut MemoryGuard,
    ) -> Result<()> {
        if depth > MAX_GROUP_DEPTH {
            return Err(self
                .element
                .blame(limit(format!("groups are over {MAX_GROUP_DEPTH} deep"))));
        }
        let is_layer =
            |child: &Element<'_>| matches!(child.tag(), "layer" | "objectgroup" | "group");
        for element in self.element.children().filter(is_layer) {
            let meaning = self.meaning.clone().then(&project.meaning(element)?);
            let (mut own_offset, mut shift) = (element.pair(["offsetx", "offsety"])?, self.shift);
            if element.tag() == "group" && own_offset != [0.0; 2] && element.holds("layer") {
                // Tiles move by whole cells, so round the offset to keep objects aligned with them.
                let cells = plane.cell_at(plane.axial_offset(own_offset));
                if cells.iter().any(|v| v.unsigned_abs() > MAX_GROUP_SHIFT) {
                    return Err(element.blame(limit(format!(
                        "a group is moved by at most {MAX_GROUP_SHIFT} tiles"
                    ))));
                }
                (own_offset, shift) =
                    (plane.pixel_offset(cells), [0, 1].map(|i| shift[i] + cells[i]));
            }
            let layer = Self { element, meaning, offset: sum(self.offset, own_offset), shift };
            match element.tag() {
                "group" => layer.collect(project, plane, depth + 1, found, memory)?,
                _ if layer.meaning.is_ignored() => {}
                _ => {
                    // Sorting the layers takes as much again, and each has a list of blocks.
                    let blocks =
                        element.child("data").map_or(0, |data| data.children().count() + 1);
                    let lists = size_of::<Self>() + 2 * blocks * size_of::<Block>();
                    memory.claim(layer.meaning.heap_bytes() + lists)?;
                    memory.reserve(found, 1)?;
                    found.push(layer);
                }
            }
        }
        Ok(())
    }

    /// Where a tile of this layer ends up after `shift`.
    fn moved_tile(&self, tile: [i32; 2], plane: &Plane) -> [i32; 2] {
        let cell = plane.cell_of(tile);
        plane.layout.tile(plane.column([0, 1].map(|axis| cell[axis] + self.shift[axis])))
    }

    /// The bounds of `area` after `shift`.
    pub(super) fn moved(&self, area: Rectangle, plane: &Plane) -> Rectangle {
        // Odd and even lines of a staggered map may move differently.
        let corners = [(area.min, 1), (area.max(), -1)].into_iter().flat_map(|([x, y], inward)| {
            [[x, y], [x + inward, y], [x, y + inward]].into_iter().filter(|&it| area.contains(it))
        });
        let moved =
            corners.map(|tile| Rectangle { min: self.moved_tile(tile, plane), size: [1; 2] });
        moved.reduce(Rectangle::union).unwrap_or(area)
    }
}

pub(super) struct PlacedDoor {
    pub name: String,
    pub traits: Traits,
    pub cells: Vec<Cell>,
}

/// What one tile id does wherever a layer has it.
struct Stamp {
    brush: Brush,
    /// The cells that its collision shapes block, relative to the tile's cell.
    walls: Vec<Cell>,
    door: Option<Traits>,
}

impl Stamp {
    fn heap_bytes(&self) -> usize {
        size_of_val(&*self.walls) + self.door.as_ref().map_or(0, Traits::heap_bytes)
    }
}

/// Paints a map's tile layers and objects onto its canvas, and collects its doors.
pub(super) struct Painter<'a> {
    pub plane: &'a Plane,
    project: &'a Project<'a>,
    pub canvas: Canvas,
    pub doors: Vec<PlacedDoor>,
    /// Whether any tile is a floor.
    pub has_ground: bool,
    door_tiles: usize,
    bounds: Rectangle,
    /// Tiles that may still be visited, of [`MAX_WORK`].
    work_left: u64,
}

impl<'a> Painter<'a> {
    /// `tiles` is the total in all tile layers, which counts against `MAX_WORK`.
    pub(super) fn new(
        plane: &'a Plane,
        project: &'a Project<'a>,
        bounds: Rectangle,
        tiles: u64,
    ) -> Result<Self> {
        let work_left = MAX_WORK.checked_sub(tiles).ok_or_else(too_much_work)?;
        let (canvas, doors) = Default::default();
        Ok(Self {
            plane,
            project,
            canvas,
            doors,
            has_ground: false,
            door_tiles: 0,
            bounds,
            work_left,
        })
    }

    /// Paints a tile layer.
    pub(super) fn tiles(
        &mut self,
        layer: &Layer<'_>,
        blocks: &[Block<'_>],
        tilesets: &Tilesets,
    ) -> Result<()> {
        let (mut stamps, mut cached_bytes) = (HashMap::new(), 0);
        let mut paint_tile = |tile, id| {
            if cached_bytes > MAX_STAMP_CACHE_BYTES {
                stamps.clear();
                cached_bytes = 0;
            }
            let stamp = match stamps.entry(id) {
                Entry::Occupied(known) => known.into_mut(),
                Entry::Vacant(new) => {
                    let stamp = self.stamp(id, layer, tilesets)?;
                    cached_bytes +=
                        size_of::<Stamp>() + stamp.as_ref().map_or(0, Stamp::heap_bytes);
                    new.insert(stamp)
                }
            };
            let tile =
                if layer.shift == [0; 2] { tile } else { layer.moved_tile(tile, self.plane) };
            stamp.as_ref().map_or(Ok(()), |stamp| self.apply(stamp, tile))
        };
        for &block in blocks {
            data::each_tile(layer.element, block, |tile @ [x, y], id| match id {
                0 => Ok(()),
                _ => paint_tile(tile, id).map_err(|e| e.within(format_args!("tile ({x}, {y})"))),
            })?;
        }
        Ok(())
    }

    fn stamp(&mut self, id: u32, layer: &Layer<'_>, tilesets: &Tilesets) -> Result<Option<Stamp>> {
        let Some(tile) = tilesets.tile(id, self.project.rules)? else { return Ok(None) };
        // The layer's meaning wins, so a layer of walls or bridges may be drawn with any tile.
        let meaning = tile.meaning.clone().then(&layer.meaning);
        if meaning.is_ignored() {
            return Ok(None);
        }
        let mut walls = Vec::new();
        if meaning.traits.walkable != Some(true) && !meaning.is_door() {
            let (plane, bounds) = (self.plane, [[-TILE_REACH; 2], [TILE_REACH; 2]]);
            let mut cover = Cover { plane, bounds, work_left: &mut self.work_left };
            for shape in tile.shapes_in_layer(plane) {
                walls.extend(cover.cells(&shape.map(|pixel| plane.axial_offset(pixel)), true)?);
                if walls.len() > 2 * MAX_STAMP_WALLS {
                    walls.sort_unstable();
                    walls.dedup();
                }
            }
        }
        let (brush, door) = (self.brush(&meaning)?, meaning.is_door());
        self.has_ground |= brush != Brush::Wall && !door && walls.is_empty();
        Ok(Some(Stamp { brush, walls, door: door.then_some(meaning.traits) }))
    }

    fn brush(&mut self, meaning: &Meaning) -> Result<Brush> {
        self.canvas.brush(&meaning.floor(|warning| self.project.warn(warning)))
    }

    fn apply(&mut self, stamp: &Stamp, tile: [i32; 2]) -> Result<()> {
        let cell = self.plane.cell_of(tile);
        self.paint([cell], stamp.brush)?;
        self.work_left =
            self.work_left.checked_sub(stamp.walls.len() as u64).ok_or_else(too_much_work)?;
        let moved = |by: &Cell| [0, 1].map(|axis| cell[axis].saturating_add(by[axis]));
        self.paint(stamp.walls.iter().map(moved), Brush::Wall)?;
        let Some(traits) = stamp.door.clone() else { return Ok(()) };
        self.add_door(PlacedDoor {
            name: format!("door {},{}", tile[0], tile[1]),
            traits,
            cells: vec![cell],
        })
    }

    /// Refuses layers and objects that cover too much, before any is painted.
    pub(super) fn measure(
        &mut self,
        areas: impl Iterator<Item = Rectangle>,
        objects: &[(Element<'_>, Object)],
    ) -> Result<()> {
        let (work_left, plane, mut survey) = (self.work_left, self.plane, Survey::default());
        for tile in areas.flat_map(|area| area.tiles_apart(16)) {
            let column = plane.layout.column(tile);
            survey.add_row(column, column)?;
        }
        for (element, object) in objects {
            let measured = self.stroke(object).and_then(|(shapes, _)| {
                for shape in shapes {
                    for RowRun { row, along } in self.cover().inside(shape)? {
                        let ends = [*along.start(), *along.end()].map(|q| plane.column([q, row]));
                        survey.add_row(ends[0], ends[1])?;
                    }
                }
                Ok(())
            });
            measured.map_err(|error| element.blame(error))?;
        }
        self.work_left = work_left;
        Ok(())
    }

    /// Paints an object, or adds it as a door.
    pub(super) fn object(&mut self, object: &Object) -> Result<()> {
        let (shapes, brush) = self.stroke(object)?;
        for shape in shapes {
            let is_barrier = brush.is_none_or(|brush| brush == Brush::Wall) || !shape.is_closed;
            let cells = self.cover().cells(shape, is_barrier)?;
            match brush {
                Some(brush) => self.paint(cells, brush)?,
                None => {
                    let (name, traits) = (object.name.clone(), object.meaning.traits.clone());
                    let cells = cells.filter(|&cell| self.is_on_map(cell));
                    let cells = cells.take(MAX_DOOR_TILES + 1).collect();
                    self.add_door(PlacedDoor { name, traits, cells })?;
                }
            }
        }
        Ok(())
    }

    /// The shapes that an object paints, and their brush, which is `None` for a door.
    fn stroke<'o>(&mut self, object: &'o Object) -> Result<(&'o [Outline], Option<Brush>)> {
        let Object { meaning, outline, collision_shapes, .. } = object;
        let own = std::slice::from_ref(outline);
        Ok(match () {
            () if meaning.is_ignored() || meaning.link.is_some() => (&[], None),
            () if meaning.is_door() => (own, None),
            () if !collision_shapes.is_empty() && meaning.traits.walkable != Some(true) => {
                (collision_shapes, Some(Brush::Wall))
            }
            () => match self.brush(meaning)? {
                Brush::Plain => (&[], None),
                brush => (own, Some(brush)),
            },
        })
    }

    /// Lays a brush on every tile that has nothing.
    pub(super) fn fill_empty(&mut self, brush: Brush) -> Result<()> {
        for tile in self.bounds.checked()?.tiles() {
            let column = self.plane.layout.column(tile);
            if self.canvas.get(column) == MaterialId::AIR {
                self.canvas.paint(column, brush)?;
            }
        }
        Ok(())
    }

    /// A door that is drawn over a wall makes a gap in it.
    pub(super) fn open_doorways(&mut self) -> Result<()> {
        for &cell in self.doors.iter().flat_map(|door| &door.cells) {
            let column = self.plane.column(cell);
            let is_wall = self.canvas.get(column) == MaterialId::WALL;
            let brush = if is_wall { Brush::Bridge(MaterialId::GROUND) } else { Brush::Plain };
            self.canvas.paint(column, brush)?;
        }
        Ok(())
    }

    fn add_door(&mut self, door: PlacedDoor) -> Result<()> {
        if self.doors.len() == MAX_DOORS {
            return Err(limit(format!("a map has at most {MAX_DOORS} doors")));
        }
        self.door_tiles += door.cells.len();
        if self.door_tiles > MAX_DOOR_TILES {
            return Err(limit(format!("a map's doors cover at most {MAX_DOOR_TILES} tiles")));
        }
        let names = door.name.len() + door.traits.heap_bytes();
        // The level's declarations get a second copy.
        self.canvas.memory.claim(2 * (names + size_of_val(&*door.cells)))?;
        self.doors.extend((!door.cells.is_empty()).then_some(door));
        Ok(())
    }

    /// A rasteriser for shapes, clipped to the map plus a margin of two cells.
    fn cover(&mut self) -> Cover<'_> {
        let [min, max] = [self.bounds.min, self.bounds.max()];
        let corners = [min, max, [min[0], max[1]], [max[0], min[1]]].map(|t| self.plane.cell_of(t));
        let extreme = |pick: fn(i32, i32) -> i32, margin: i32| {
            [0, 1].map(|axis| corners.iter().map(|c| c[axis]).fold(corners[0][axis], pick) + margin)
        };
        let bounds = [extreme(i32::min, -2), extreme(i32::max, 2)];
        Cover { plane: self.plane, bounds, work_left: &mut self.work_left }
    }

    fn is_on_map(&self, cell: Cell) -> bool {
        self.bounds.contains(self.plane.layout.tile(self.plane.column(cell)))
    }

    fn paint(&mut self, cells: impl IntoIterator<Item = Cell>, brush: Brush) -> Result<()> {
        for cell in cells {
            if self.is_on_map(cell) {
                self.canvas.paint(self.plane.column(cell), brush)?;
            }
        }
        Ok(())
    }
}
