//! The maps of the Tiled editor (`.tmx` and `.tmj`).
//!
//! Maps may be infinite, and layers in CSV, XML or base64 with zlib, gzip or Zstandard. Tilesets
//! and templates may be external. Each file may be XML or JSON. Classes, capsules and oblique maps
//! are tested only on files written from Tiled's documents.
//!
//! | Orientation | Lattice | Columns |
//! |---|---|---|
//! | Orthogonal, isometric, oblique | Square | The same as tiles |
//! | Staggered, on either axis and index | Square | Turned by 45° |
//! | Hexagonal, on either axis and index | Hex | The same as tiles, but X and Y swap if the stagger axis is X, and an even stagger index adds 1 to the row |
//!
//! # Meaning
//!
//! A tile of any layer, hidden or not, is a floor. A cell with no tile is a hole, unless the map
//! has only walls; the rule `empty = walkable` or `empty = ignore` decides that.
//!
//! | To get | Use |
//! |---|---|
//! | Walls | A layer, group or class with the word `wall`, `collision`, `collider`, `obstacle`, `blocked` or `solid`, or its plural. A true property of such a name, or `collides`. `walkable = false`. A tile's collision shapes |
//! | Costs | The property `cost` on a tile, a layer or a shape, or `move_cost` on anything |
//! | Water, roads | The properties `water` and `road`, or a layer or class named `water` |
//! | A bridge | `walkable = true`, over walls or water. It does not undo a layer of walls |
//! | A door | An object or tile of class `door`, or on a layer `doors`. Properties: `state` (`open`, `closed` or `locked`) and `key`. Over a wall it makes a gap |
//! | A link | An object of class `link`, `teleport`, `ladder`, `jump` or `lift`: a polyline from its first point to its last, or any shape with a `target` object. Properties: `cost` and `one_way` |
//!
//! Rules are matched against the names of layers, groups, tilesets and objects, against classes,
//! and against `TILESET:ID`. Names of properties may be in any letter case. What is said of a layer
//! wins over its tiles, and what is said of an object wins over its layer.
//!
//! - An object's own properties override those of its template, its tile and its class, in that order.
//!   The defaults of a class come from the nearest `.tiled-project` whose folders hold the map.
//! - A false property undoes only a true one of the same name, or the element's own class or name. So
//!   `solid = false` leaves a tile that `collides` a wall.
//! - `cost` is taken for a price, and ignored, on a tile object, on a point, and in a class or layer with
//!   a word such as `item`, `pickup`, `shop`, `npc` or `entity`.
//! - No value makes a map unreadable. A wall, water or road property is true unless it is `false`, `no`,
//!   `off`, `none`, 0 or empty. A cost is brought within 0.125 to 250, with 1 for 0 or less, and any other
//!   odd value is ignored. Both give a warning.
//!
//! # Shapes
//!
//! A shape blocks the tiles whose middles it covers. Where it is too thin for that, it blocks the
//! nearest tile, so no step between two tiles that share an edge crosses it. Collision shapes
//! follow their tile's flips, turns, offset and size, and their tileset's isometric grid. A group's
//! offset moves all that is in it, by whole tiles if it holds a tile layer. The offset of an object
//! layer counts; that of a tile layer doesn't.
//!
//! # Limits
//!
//! | Limit | At most |
//! |---|---|
//! | A map, layer or chunk | 65,536 tiles a side and 2²⁶ in all |
//! | Tiles in all layers and under all shapes | 2²⁸ |
//! | Squares of 16×16 tiles under layers and shapes | 2¹⁹ |
//! | Distance from the origin | 2²⁸ tiles |
//! | Depth of groups | 64, or 60 in JSON |
//! | Offset of a group of tiles | 65,536 tiles |
//! | Doors | 65,536, over 2²⁰ tiles in all |
//! | Corners of all objects | 2²³ |
//! | Rows and columns that the edges of one shape cross | 2²¹ |
//! | Reach of a tile's collision shapes | 64 tiles; the rest is left out |
//! | Tags in a file, and attributes | 2²³ each; XML entities are refused |
//! | Window of Zstandard | 128 MiB |

mod canvas;
mod data;
pub(crate) mod json;
mod layers;
mod links;
mod meaning;
mod object;
mod outline;
#[cfg(feature = "heightmap")]
#[doc(hidden)]
pub mod pictures;
mod plane;
mod project;
mod tileset;
mod xml;

use std::path::Path;

use wayworld::Result;
use wayworld::terrain::{
    Area, Extent, MaterialId, MemoryGuard, Patch, PatchKey, Span, Terrain, TerrainInfo, TileMap,
};

use self::canvas::{Brush, Patches};
pub(crate) use self::data::Rectangle;
use self::layers::{Layer, Painter};
use self::meaning::Meaning;
use self::object::{Object, ObjectReader};
use self::plane::Plane;
use self::project::Project;
use self::tileset::Tilesets;
use self::xml::Element;
use crate::ImportOptions;
use crate::input::invalid;

const NO_WALLS: &str = "the map has no walls; name a layer `walls`, give tiles a `collides` \
                        property or collision shapes, or add a rule such as `LAYER = blocked`";

/// A Tiled map as a flat level. Its [`tile_layout`](TerrainInfo::tile_layout) turns the map's own
/// tile coordinates into columns and back.
#[derive(Clone, Debug)]
pub struct TiledMap {
    info: TerrainInfo,
    patches: Patches,
}

/// Reads a map in XML or JSON. The tilesets and templates that it names are looked for beside
/// `path`, and the project file with the defaults of its classes there or in a folder above.
///
/// Walls, costs, doors and links come from classes, properties, collision shapes, the names of
/// layers and the [rules](ImportOptions::with_rules).
///
/// # Errors
/// The map or a file that it names is missing, damaged or past a limit, or it has no tiles.
pub fn parse(text: &str, path: impl AsRef<Path>, options: &ImportOptions) -> Result<TiledMap> {
    let path = path.as_ref();
    let project = Project::of(Some(path), options.rules())?;
    let map = xml::parse(text, "map", |map| read(map, path, &project))?;
    Ok(TiledMap { info: map.info.with_id(options.id_for(path)), ..map })
}

/// Reads a JSON map that was converted from another editor's file at `path`.
#[cfg(feature = "ldtk")]
pub(crate) fn read_converted(
    root: &serde_json::Value,
    path: &Path,
    options: &ImportOptions,
    warnings: Vec<String>,
) -> Result<TiledMap> {
    let project = Project::of(None, options.rules())?;
    warnings.into_iter().for_each(|warning| project.warn(warning));
    let map = xml::parse(&json::to_xml(root, "map"), "map", |map| read(map, path, &project))?;
    Ok(TiledMap { info: map.info.with_id(options.id_for(path)), ..map })
}

/// Whether a class of this name has any effect, by its words or by a rule.
#[cfg(feature = "ldtk")]
pub(crate) fn has_meaning(class: &str, rules: &crate::MaterialRules) -> Result<bool> {
    Ok(Meaning::of_words(class)?.ruled(class, rules) != Meaning::default())
}

fn read(map: Element<'_>, path: &Path, project: &Project<'_>) -> Result<TiledMap> {
    let (plane, is_infinite) = (Plane::new(map)?, map.get("infinite") == Some("1"));
    let (mut layers, mut memory) = (Vec::new(), MemoryGuard::default());
    let root = Layer { element: map, meaning: Meaning::default(), offset: [0.0; 2], shift: [0; 2] };
    root.collect(project, &plane, 0, &mut layers, &mut memory)?;
    // No bridge or floor undoes a layer of walls, wherever that is in the list.
    layers.sort_by_key(|layer| layer.meaning.is_wall());
    let blocks = layers.iter().map(|layer| data::blocks(layer.element, is_infinite));
    let blocks = blocks.collect::<Result<Vec<_>>>()?;
    let areas = || blocks.iter().flatten().map(|block| block.area);
    let bounds =
        if is_infinite { areas().reduce(Rectangle::union) } else { Some(Rectangle::of(map)?) };
    let bounds = bounds.ok_or_else(|| invalid("the map has no tiles"))?;
    let moved = layers.iter().zip(&blocks).filter(|(layer, _)| layer.shift != [0; 2]);
    let moved =
        moved.flat_map(|(layer, blocks)| blocks.iter().map(|it| layer.moved(it.area, &plane)));
    let bounds = moved.fold(bounds, Rectangle::union);
    let mut painter = Painter::new(&plane, project, bounds, areas().map(Rectangle::count).sum())?;

    let tilesets = Tilesets::read(map, path, project)?;
    let (mut reader, mut objects, mut of_layers) =
        (ObjectReader::new(path, project), vec![], vec![]);
    let object_count = layers.iter().map(|layer| layer.element.all("object").count()).sum();
    memory.reserve(&mut objects, object_count)?;
    for layer in &layers {
        let first = objects.len();
        for element in layer.element.all("object") {
            let object = reader.read(element, &layer.meaning, layer.offset, &tilesets, &plane)?;
            memory.claim(object.as_ref().map_or(0, Object::heap_bytes))?;
            objects.extend(object.map(|object| (element, object)));
        }
        of_layers.push(first..objects.len());
    }
    painter.measure(areas(), &objects)?;
    for ((layer, blocks), own) in layers.iter().zip(&blocks).zip(of_layers) {
        painter.tiles(layer, blocks, &tilesets)?;
        for (element, object) in &objects[own] {
            painter.object(object).map_err(|error| element.blame(error))?;
        }
    }
    finish(painter, &Vec::from_iter(objects.into_iter().map(|(_, object)| object)), project)
}

/// Fills the empty tiles, and turns the painted map, its doors and its links into a level.
fn finish(mut painter: Painter<'_>, objects: &[Object], project: &Project<'_>) -> Result<TiledMap> {
    let empty = project.rules.traits("empty", None);
    match painter.canvas.brush(&empty)? {
        _ if empty.ignored == Some(true) => {}
        Brush::Plain if painter.has_ground => {}
        brush => painter.fill_empty(brush)?,
    }
    painter.open_doorways()?;
    if painter.canvas.patches.is_empty() {
        return Err(invalid("the map has no tiles"));
    }
    let (palette, plane) = (painter.canvas.palette.clone(), painter.plane);
    let mut info = TerrainInfo::new(palette).with_tiled(true).with_tile_layout(plane.layout);
    for door in &painter.doors {
        let rows = door.cells.chunk_by(|a, b| [a[0] + 1, a[1]] == *b);
        let ends = rows.map(|row| [row[0], row[row.len() - 1]].map(|cell| plane.column(cell)));
        info = info.with_door(ends.fold(door.traits.door(&door.name), |door, [first, last]| {
            door.with_box([first.x, 0, first.z], [last.x, 0, last.z])
        }));
    }
    info = project.take_warnings().into_iter().fold(info, TerrainInfo::with_warning);
    if !painter.canvas.is_marked {
        info = info.with_warning(NO_WALLS);
    }
    Ok(TiledMap { info: links::declare(objects, &painter, info), patches: painter.canvas.patches })
}

impl Terrain for TiledMap {
    fn info(&self) -> &TerrainInfo {
        &self.info
    }

    fn extent(&self) -> Extent {
        let mut keys = Vec::from_iter(self.patches.keys());
        keys.sort_unstable();
        let area = |key: &PatchKey| {
            let min = [key.x * 16, key.z * 16];
            Area { min, max: min.map(|v| v + 15) }
        };
        Extent::Areas(keys.into_iter().map(area).collect())
    }

    fn read(&self, key: PatchKey, patch: &mut Patch) -> Result<()> {
        for &tile in self.patches.get(&key).iter().flat_map(|tiles| tiles.iter()) {
            let top = if tile == MaterialId::WALL { TileMap::WALL_HEIGHT } else { 0 };
            patch.push(Span::new(-1, top, tile));
            patch.end_column();
        }
        Ok(())
    }
}
