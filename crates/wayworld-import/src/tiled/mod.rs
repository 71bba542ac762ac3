//! The maps of the Tiled editor (`.tmx`).

mod canvas;
mod data;
mod layers;
mod links;
mod meaning;
mod object;
mod outline;
mod plane;
mod tileset;
mod xml;

use std::path::Path;

use wayworld::Result;
use wayworld::terrain::{
    Area, Extent, MaterialId, MemoryGuard, Patch, PatchKey, Span, Terrain, TerrainInfo, TileMap,
};

use self::canvas::{Brush, Patches};
use self::data::Rectangle;
use self::layers::{Layer, Painter};
use self::meaning::Meaning;
use self::object::{Object, ObjectReader};
use self::plane::Plane;
use self::tileset::Tilesets;
use self::xml::Element;
use crate::input::invalid;
use crate::{ImportOptions, MaterialRules};

const NO_WALLS: &str = "the map has no walls; name a layer `walls`, give tiles a `collides` \
                        property or collision shapes, or add a rule such as `LAYER = blocked`";

/// A Tiled map as a flat level. Its [`tile_layout`](TerrainInfo::tile_layout) turns the map's own
/// tile coordinates into columns and back.
#[derive(Clone, Debug)]
pub struct TiledMap {
    info: TerrainInfo,
    patches: Patches,
}

/// Reads a map. The tilesets and templates that it names are looked for beside `path`.
///
/// Walls, costs, doors and links come from classes, properties, collision shapes, the names of
/// layers and the [rules](ImportOptions::with_rules).
///
/// # Errors
/// The map or a file that it names is missing, damaged or past a limit, or it has no tiles.
pub fn parse(text: &str, path: impl AsRef<Path>, options: &ImportOptions) -> Result<TiledMap> {
    let path = path.as_ref();
    let map = xml::parse(text, "map", |map| read(map, path, options.rules()))?;
    Ok(TiledMap { info: map.info.with_id(options.id_for(path)), ..map })
}

fn read(map: Element<'_>, path: &Path, rules: &MaterialRules) -> Result<TiledMap> {
    let (plane, is_infinite) = (Plane::new(map)?, map.get("infinite") == Some("1"));
    let (mut layers, mut memory) = (Vec::new(), MemoryGuard::default());
    Layer { element: map, meaning: Meaning::default(), offset: [0.0; 2] }.collect(
        rules,
        0,
        &mut layers,
        &mut memory,
    )?;
    // No bridge or floor undoes a layer of walls, wherever that is in the list.
    layers.sort_by_key(|layer| layer.meaning.is_wall());
    let blocks = layers.iter().map(|layer| data::blocks(layer.element, is_infinite));
    let blocks = blocks.collect::<Result<Vec<_>>>()?;
    let areas = || blocks.iter().flatten().map(|block| block.area);
    let bounds =
        if is_infinite { areas().reduce(Rectangle::union) } else { Some(Rectangle::of(map)?) };
    let bounds = bounds.ok_or_else(|| invalid("the map has no tiles"))?;
    let mut painter = Painter::new(&plane, bounds, areas().map(Rectangle::count).sum())?;

    let tilesets = Tilesets::read(map, path, rules)?;
    let (mut reader, mut objects, mut of_layers) = (ObjectReader::new(path, rules), vec![], vec![]);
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
        painter.tiles(layer, blocks, &tilesets, rules)?;
        for (element, object) in &objects[own] {
            painter.object(object).map_err(|error| element.blame(error))?;
        }
    }
    finish(painter, &Vec::from_iter(objects.into_iter().map(|(_, object)| object)), rules)
}

/// Fills the empty tiles, and turns the painted map, its doors and its links into a level.
fn finish(mut painter: Painter<'_>, objects: &[Object], rules: &MaterialRules) -> Result<TiledMap> {
    let empty = rules.traits("empty", None);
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
