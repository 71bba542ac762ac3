//! The projects of the LDtk editor (`.ldtk`).
//!
//! `serde_json` reads a project, and it is then turned into the [Tiled map](crate::tiled) that
//! holds the same, so that names, fields and rules mean here what they do there. All its levels are
//! one flat map. A tile is a cell of the finest IntGrid layer, at whose middle every other layer is
//! sampled.
//!
//! | In LDtk | Is |
//! |---|---|
//! | A cell with no value | A floor |
//! | An IntGrid value | What its name says, such as `wall`, `water` or `door`, or a rule for that name. Otherwise what its layer's name says |
//! | A tile of a Tiles layer | What its layer's name or its enum tag says. Auto-layers are only pictures |
//! | An entity | An object of its class, named like `Door 5,3`. Its fields are properties, and a reference to an entity is its `target` |
//! | Another world or depth, or a level of a linear layout | Placed to the right of those before it, a tile apart. A warning says how far it was moved |
//!
//! A project may have 2²⁶ cells over all layers, and 1,000 tilesets and IntGrid layers.

use std::collections::BTreeMap;
use std::path::Path;

use serde_json::{Value, json};
use wayworld::Result;

use crate::input::{beside, check_memory, invalid, limit, parse_file};
use crate::tiled::json::{self, items};
use crate::tiled::{self, Rectangle, TiledMap};
use crate::{ImportOptions, MaterialRules, text};

/// The limit over all layers of all levels.
const MAX_CELLS: f64 = (1 << 26) as f64;
/// Each tileset, and the values of each IntGrid layer, get this many global tile ids.
const IDS_PER_SET: u64 = 1 << 18;
const MAX_SETS: usize = 1000;

/// Reads all the levels of a project as one map. Those in files of their own are looked for beside
/// `path`.
///
/// # Errors
/// The project or a level's file is missing, damaged or past a limit, or it has no level.
pub fn parse(text: &str, path: impl AsRef<Path>, options: &ImportOptions) -> Result<TiledMap> {
    let (path, project) = (path.as_ref(), json::parse(text)?);
    let definitions = items(&project["defs"]["layers"]);
    let finest = |kind: &str| {
        let of_kind = definitions.iter().filter(|layer| layer["__type"] == kind);
        of_kind.map(|layer| number(&layer["gridSize"])).reduce(f64::min)
    };
    let grid = ["IntGrid", "Tiles", "Entities"].into_iter().find_map(finest);
    let grid = grid.filter(|&grid| grid >= 1.0);
    let grid = grid.ok_or_else(|| invalid("not an LDtk project with a layer and its grid size"))?;
    let mut map = Converter { grid, ..Converter::default() };
    map.add_tilesets(&project["defs"], options.rules())?;

    let mut warnings = Vec::new();
    for (level, corner) in placed_levels(&project, grid, &mut warnings) {
        let added =
            match level["externalRelPath"].as_str().filter(|_| level["layerInstances"].is_null()) {
                Some(name) => parse_file(&beside(path, name)?, |bytes| {
                    map.add_level(&json::parse(&text::decode(bytes)?)?, corner)
                }),
                None => map.add_level(level, corner),
            };
        added.map_err(|error| {
            error.within(format_args!("level {:.60}", level["identifier"].to_string()))
        })?;
    }
    let mut root = json!({ "infinite": true, "tilewidth": grid as u64, "tileheight": grid as u64 });
    (root["tilesets"], root["layers"]) = (map.tilesets.into(), map.layers.into());
    tiled::read_converted(&root, path, options, warnings)
}

fn number(value: &Value) -> f64 {
    value.as_f64().unwrap_or_default()
}

fn pair(owner: &Value, keys: [&str; 2]) -> [f64; 2] {
    keys.map(|key| number(&owner[key]))
}

/// Each level, with the cell of its top left corner. The map is flat, so each further world or
/// depth goes to the right of those before, with a gap. So does each level of a linear layout.
fn placed_levels<'a>(
    project: &'a Value,
    grid: f64,
    warnings: &mut Vec<String>,
) -> Vec<(&'a Value, [f64; 2])> {
    let mut groups = BTreeMap::<_, Vec<_>>::new();
    for (index, world) in [project].into_iter().chain(items(&project["worlds"])).enumerate() {
        let is_linear = world["worldLayout"].as_str().is_some_and(|it| it.starts_with("Linear"));
        for (order, level) in items(&world["levels"]).iter().enumerate() {
            let depth = level["worldDepth"].as_i64().unwrap_or(0);
            let corner = pair(level, ["worldX", "worldY"]).map(|pixel| (pixel / grid).round());
            let (order, corner) = if is_linear { (order, [0.0; 2]) } else { (0, corner) };
            groups.entry((index, depth != 0, depth, order)).or_default().push((level, corner));
        }
    }
    let (mut placed, mut next_free) = (Vec::new(), None);
    for group in groups.into_values() {
        let left = group.iter().map(|(_, [x, _])| *x).fold(f64::MAX, f64::min);
        let shift = next_free.map_or(0.0, |free| free - left);
        if next_free.is_some() {
            let name = group[0].0["identifier"].as_str().unwrap_or_default();
            warnings.push(format!(
                "level `{name:.60}` and any that share its plane are moved {shift} tiles right"
            ));
        }
        let right = group.iter().map(|(level, [x, _])| x + (number(&level["pxWid"]) / grid).ceil());
        next_free = Some(right.fold(f64::MIN, f64::max) + shift + 1.0);
        placed.extend(group.into_iter().map(|(level, [x, y])| (level, [x + shift, y])));
    }
    placed
}

/// Collects the tilesets and layers of the Tiled map.
#[derive(Default)]
struct Converter {
    /// The side of a cell in pixels.
    grid: f64,
    tilesets: Vec<Value>,
    layers: Vec<Value>,
    /// The first global tile id of each tileset or IntGrid layer, by its `uid`.
    first_ids: BTreeMap<u64, u64>,
    cells: f64,
}

impl Converter {
    fn add_tilesets(&mut self, definitions: &Value, rules: &MaterialRules) -> Result<()> {
        // The first tileset is the plain ground under every level.
        self.tilesets.push(json!({ "firstgid": 1 }));
        for layer in items(&definitions["layers"]).iter().filter(|it| it["__type"] == "IntGrid") {
            let tiles = items(&layer["intGridValues"]).iter().map(|value| {
                // A value whose name means nothing takes its layer's. So in a layer `Collisions`,
                // the value `water` is water, and the value `stone` is a wall.
                let name = value["identifier"].as_str().unwrap_or_default();
                let class = if tiled::has_meaning(name, rules)? { value } else { layer };
                Ok(json!({ "id": value["value"], "class": class["identifier"] }))
            });
            self.add_tileset(layer, tiles.collect::<Result<_>>()?)?;
        }
        for tileset in items(&definitions["tilesets"]) {
            let mut tags = BTreeMap::<u64, &str>::new();
            for tag in items(&tileset["enumTags"]) {
                let name = tag["enumValueId"].as_str().unwrap_or_default();
                if tiled::has_meaning(name, rules)? {
                    tags.extend(
                        items(&tag["tileIds"]).iter().filter_map(|id| Some((id.as_u64()?, name))),
                    );
                }
            }
            self.add_tileset(
                tileset,
                tags.iter().map(|(id, tag)| json!({ "id": id, "class": tag })).collect(),
            )?;
        }
        Ok(())
    }

    fn add_tileset(&mut self, definition: &Value, tiles: Vec<Value>) -> Result<()> {
        if self.tilesets.len() > MAX_SETS {
            return Err(limit(format!(
                "a project has at most {MAX_SETS} tilesets and IntGrid layers"
            )));
        }
        let first = self.tilesets.len() as u64 * IDS_PER_SET;
        self.first_ids.insert(number(&definition["uid"]) as u64, first);
        self.tilesets
            .push(json!({ "firstgid": first, "name": definition["identifier"], "tiles": tiles }));
        Ok(())
    }

    fn add_level(&mut self, level: &Value, corner: [f64; 2]) -> Result<()> {
        let size =
            pair(level, ["pxWid", "pxHei"]).map(|pixels| (pixels / self.grid).ceil().max(1.0));
        self.add_tiles(&Value::Null, corner, size, |_| 1)?;
        // LDtk lists layers from the top down. Auto-layers only draw what an IntGrid holds.
        for layer in items(&level["layerInstances"]).iter().rev() {
            let added = match layer["__type"].as_str() {
                Some("IntGrid" | "Tiles") => self.add_grid(layer, corner, size),
                Some("Entities") => self.add_entities(layer, corner),
                _ => Ok(()),
            };
            added.map_err(|error| {
                error.within(format_args!("layer {:.60}", layer["__identifier"].to_string()))
            })?;
        }
        Ok(())
    }

    fn add_grid(&mut self, layer: &Value, corner: [f64; 2], size: [f64; 2]) -> Result<()> {
        let (side, is_int_grid) = (number(&layer["__gridSize"]), layer["__type"] == "IntGrid");
        let [columns, rows] = pair(layer, ["__cWid", "__cHei"]);
        let index = |pixel: [f64; 2]| {
            let [x, y] = pixel.map(|v| (v / side).floor());
            ((0.0..columns).contains(&x) && (0.0..rows).contains(&y))
                .then_some((y * columns + x) as usize)
        };
        let values = items(&layer["intGridCsv"]);
        if is_int_grid && values.len() as f64 != columns * rows {
            return Err(invalid(format!(
                "`intGridCsv` has {} cells, not {columns}×{rows}",
                values.len()
            )));
        }
        // Of tiles that are stacked in one cell, the top one counts.
        let tiles = BTreeMap::from_iter(items(&layer["gridTiles"]).iter().filter_map(|tile| {
            Some((index([0, 1].map(|axis| number(&tile["px"][axis])))?, tile["t"].as_u64()?))
        }));
        let uid = &layer[if is_int_grid { "layerDefUid" } else { "__tilesetDefUid" }];
        let first = uid.as_u64().and_then(|uid| self.first_ids.get(&uid)).copied();
        let Some(first) = first.or((!is_int_grid).then_some(1)) else {
            return Err(invalid("the project does not define it"));
        };
        let (offset, grid) = (pair(layer, ["__pxTotalOffsetX", "__pxTotalOffsetY"]), self.grid);
        let name = if is_int_grid { &Value::Null } else { &layer["__identifier"] };
        self.add_tiles(name, corner, size, |cell| {
            let id =
                index([0, 1].map(|axis| (cell[axis] + 0.5) * grid - offset[axis])).and_then(|at| {
                    let value = values.get(at).and_then(Value::as_u64).filter(|&value| value > 0);
                    value.or(tiles.get(&at).copied())
                });
            id.map_or(0, |id| first + id.min(IDS_PER_SET - 1))
        })
    }

    fn add_tiles(
        &mut self,
        name: &Value,
        [x, y]: [f64; 2],
        [width, height]: [f64; 2],
        id_at: impl Fn([f64; 2]) -> u64,
    ) -> Result<()> {
        self.cells += width * height;
        if self.cells > MAX_CELLS {
            return Err(limit(format!("the layers have more than {MAX_CELLS} cells in all")));
        }
        let [width, height] = [width, height].map(|side| side as u32);
        Rectangle { min: [0; 2], size: [width, height] }.checked()?;
        // An id has up to ten bytes as text, in a string that doubles and is then copied.
        check_memory(30 * self.cells as usize)?;
        let cells = (0..height).flat_map(|y| (0..width).map(move |x| [x, y].map(f64::from)));
        let data = String::from_iter(cells.map(|cell| format!("{},", id_at(cell))));
        let chunk =
            json!({ "x": x as i64, "y": y as i64, "width": width, "height": height, "data": data });
        self.layers.push(json!({ "type": "tilelayer", "name": name, "chunks": [chunk] }));
        Ok(())
    }

    fn add_entities(&mut self, layer: &Value, corner: [f64; 2]) -> Result<()> {
        let (entities, offset) = (
            items(&layer["entityInstances"]),
            pair(layer, ["__pxTotalOffsetX", "__pxTotalOffsetY"]),
        );
        check_memory(entities.len().saturating_mul(2048))?;
        let objects = entities.iter().map(|entity| {
            let size = pair(entity, ["width", "height"]);
            let [x, y] = [0, 1].map(|axis| {
                let pivot = number(&entity["__pivot"][axis]) * size[axis];
                corner[axis] * self.grid + offset[axis] + number(&entity["px"][axis]) - pivot
            });
            let fields =
                items(&entity["fieldInstances"]).iter().map(|field| {
                    match field["__value"].get("entityIid") {
                        Some(other) => json!({ "name": "target", "value": other }),
                        None => json!({ "name": field["__identifier"], "value": field["__value"] }),
                    }
                });
            let class = entity["__identifier"].as_str().unwrap_or_default();
            let [column, row] = [x, y].map(|pixel| (pixel / self.grid).floor());
            json!({
                "id": entity["iid"], "name": format!("{class} {column},{row}"), "class": class,
                "x": x, "y": y, "width": size[0], "height": size[1],
                "properties": Vec::from_iter(fields.filter(|field| !field["value"].is_null())),
            })
        });
        let objects = Vec::from_iter(objects);
        self.layers.push(
            json!({ "type": "objectgroup", "name": layer["__identifier"], "objects": objects }),
        );
        Ok(())
    }
}
