//! Tilesets: what each tile is, and where its collision shapes go when it is placed.

use std::collections::BTreeMap;
use std::path::Path;
use std::rc::Rc;

use wayworld::Result;
use wayworld::terrain::MemoryGuard;

use super::meaning::Meaning;
use super::outline::{Outline, sum, turned};
use super::plane::{Plane, Point, from_isometric};
use super::project::Project;
use super::xml::{self, Element};
use crate::MaterialRules;
use crate::input::invalid;

/// The top bits of a global tile id. On hex the last two turn a tile by 60° and by 120°.
const FLIPS: [u32; 4] = [1 << 31, 1 << 30, 1 << 29, 1 << 28];
const ID_BITS: u32 = (1 << 28) - 1;
/// The most memory for a collision shape that lists no points. A capsule takes the most.
const MAX_SHAPE_BYTES: usize = 1280;
/// Where an object's origin is on its image, in widths and heights from the top left corner.
const ALIGNMENTS: [(&str, Point); 9] = [
    ("topleft", [0.0, 0.0]),
    ("top", [0.5, 0.0]),
    ("topright", [1.0, 0.0]),
    ("left", [0.0, 0.5]),
    ("center", [0.5, 0.5]),
    ("right", [1.0, 0.5]),
    ("bottomleft", [0.0, 1.0]),
    ("bottom", [0.5, 1.0]),
    ("bottomright", [1.0, 1.0]),
];

/// By first global id.
pub(super) struct Tilesets(BTreeMap<u32, Rc<Tileset>>);

struct Tileset {
    name: String,
    offset: Point,
    alignment: Option<Point>,
    fills_grid: bool,
    /// For the tiles that the tileset does not list.
    unlisted: TileDefinition,
    listed: BTreeMap<u32, TileDefinition>,
}

/// What a tileset says of one tile.
#[derive(Clone)]
struct TileDefinition {
    meaning: Meaning,
    size: Point,
    /// In pixels from the image's top left corner.
    shapes: Rc<[Outline]>,
}

/// A tile of a tileset, with its flips.
#[derive(Clone)]
pub(super) struct Tile {
    pub meaning: Meaning,
    set: Rc<Tileset>,
    size: Point,
    shapes: Rc<[Outline]>,
    flips: [bool; 4],
}

impl Tilesets {
    /// Reads the tilesets of `owner`, a map or a template in the file at `path`.
    pub(super) fn read(owner: Element<'_>, path: &Path, project: &Project<'_>) -> Result<Self> {
        let (mut sets, mut files) = (BTreeMap::new(), BTreeMap::new());
        let memory = &mut MemoryGuard::default();
        for element in owner.all("tileset") {
            let source = element.get("source");
            let set = match (source, files.get(&source)) {
                (None, _) => Rc::new(Tileset::read(element, project, memory)?),
                (_, Some(known)) => Rc::clone(known),
                (Some(name), None) => {
                    xml::open(path, name, "tileset", |root, _| Tileset::read(root, project, memory))
                        .map_err(|error| element.blame(error))?
                        .into()
                }
            };
            files.insert(source, Rc::clone(&set));
            sets.insert(element.required("firstgid")?, set);
        }
        Ok(Self(sets))
    }

    /// The tile with a global id, or `None` for id 0.
    pub(super) fn tile(&self, gid: u32, rules: &MaterialRules) -> Result<Option<Tile>> {
        let id = gid & ID_BITS;
        if id == 0 {
            return Ok(None);
        }
        let found = self.0.range(..=id).next_back();
        let (first, set) = found.ok_or_else(|| invalid(format!("tile {id} is in no tileset")))?;
        let TileDefinition { meaning, size, shapes } =
            set.listed.get(&(id - first)).unwrap_or(&set.unlisted).clone();
        let meaning = meaning.ruled(&format!("{}:{}", set.name, id - first), rules);
        let flips = FLIPS.map(|bit| gid & bit != 0);
        Ok(Some(Tile { meaning, set: Rc::clone(set), size, shapes, flips }))
    }
}

impl Tileset {
    fn read(set: Element<'_>, project: &Project<'_>, memory: &mut MemoryGuard) -> Result<Self> {
        let size = set.pair(["tilewidth", "tileheight"])?;
        let unlisted =
            TileDefinition { meaning: project.meaning(set)?, size, shapes: Rc::default() };
        memory.claim(size_of::<Self>() + set.name().len() + unlisted.meaning.heap_bytes())?;
        let grid = set.child("grid").filter(|grid| grid.get("orientation") == Some("isometric"));
        let grid = grid.map(|grid| grid.pair(["width", "height"])).transpose()?;
        let (grid, mut listed) = (grid.filter(|grid| grid[1] > 0.0), BTreeMap::new());
        for tile in set.all("tile") {
            let sized = [Some(tile), tile.child("image")]
                .into_iter()
                .flatten()
                .find(|e| e.get("width").is_some());
            let objects = || tile.all("objectgroup").flat_map(|group| group.all("object"));
            memory.claim(objects().count() * MAX_SHAPE_BYTES)?;
            let size = sized.map_or(Ok(size), |element| element.pair(["width", "height"]))?;
            let on_image = |point| match grid {
                // The axes start at the top corner of a cell that lies at the foot of the image.
                Some(cell) => sum(from_isometric(point, cell), [cell[0] / 2.0, size[1] - cell[1]]),
                None => point,
            };
            let definition = TileDefinition {
                meaning: unlisted.meaning.clone().then(&project.meaning(tile)?),
                size,
                shapes: objects()
                    .filter_map(|o| collision_shape(o, on_image).transpose())
                    .collect::<Result<_>>()?,
            };
            let points: usize =
                definition.shapes.iter().map(|shape| size_of_val(&*shape.points)).sum();
            memory.claim(
                2 * size_of::<TileDefinition>() + definition.meaning.heap_bytes() + points,
            )?;
            listed.insert(tile.required("id")?, definition);
        }
        Ok(Self {
            name: set.name().into(),
            offset: set
                .child("tileoffset")
                .map_or(Ok([0.0; 2]), |offset| offset.pair(["x", "y"]))?,
            alignment: ALIGNMENTS
                .iter()
                .find(|a| Some(a.0) == set.get("objectalignment"))
                .map(|a| a.1),
            fills_grid: set.get("tilerendersize") == Some("grid"),
            unlisted,
            listed,
        })
    }
}

/// A tile's collision shape, or `None` for a point, which only marks a place.
fn collision_shape(
    object: Element<'_>,
    on_image: impl Fn(Point) -> Point,
) -> Result<Option<Outline>> {
    let (at, size) = (object.pair(["x", "y"])?, object.pair(["width", "height"])?);
    let degrees = object.number("rotation")?.unwrap_or(0.0);
    let outline = Outline::named(object, size)?.unwrap_or_else(|| Outline::rectangle(size));
    let has_size = outline.points.iter().any(|&point| point != outline.points[0]);
    // A shape turns on the screen, about its own origin.
    let origin = on_image(at);
    let from_origin = |point| sum(on_image(sum(at, point)), origin.map(|v| -v));
    Ok(has_size.then(|| outline.map(|point| sum(origin, turned(from_origin(point), degrees)))))
}

impl Tile {
    /// Its collision shapes in a tile layer, in pixels from the middle of its cell.
    pub(super) fn shapes_in_layer(&self, plane: &Plane) -> Vec<Outline> {
        let size = if self.set.fills_grid { plane.tile } else { self.size };
        let is_swapped = self.flips[2] && !plane.is_hex();
        let [width, height] = if is_swapped { [size[1], size[0]] } else { size };
        let middle = sum(plane.image_corner(), [width / 2.0, -height / 2.0]);
        self.shapes_about(sum(middle, self.set.offset), size, plane)
    }

    /// Its box and its collision shapes as an object of `size`, in pixels from the object's origin.
    pub(super) fn as_object(&self, size: Point, plane: &Plane) -> (Outline, Vec<Outline>) {
        let size = if size.contains(&0.0) { self.size } else { size };
        let anchor =
            self.set.alignment.unwrap_or([if plane.is_isometric { 0.5 } else { 0.0 }, 1.0]);
        let stretch = self.stretch(size);
        let corner = [0, 1].map(|i| self.set.offset[i] * stretch[i] - anchor[i] * size[i]);
        let shapes = self.shapes_about(sum(corner, size.map(|side| side / 2.0)), size, plane);
        (Outline::rectangle(size).map(|point| sum(corner, point)), shapes)
    }

    fn stretch(&self, size: Point) -> Point {
        [0, 1].map(|i| if self.size[i] > 0.0 { size[i] / self.size[i] } else { 1.0 })
    }

    fn shapes_about(&self, middle: Point, size: Point, plane: &Plane) -> Vec<Outline> {
        let ([across, down, third, fourth], stretch) = (self.flips, self.stretch(size));
        let place = |point: Point| {
            let [x, y] = [0, 1].map(|i| point[i] * stretch[i] - size[i] / 2.0);
            let [x, y] = if third && !plane.is_hex() { [y, x] } else { [x, y] };
            let flipped = [if across { -x } else { x }, if down { -y } else { y }];
            let turns = if plane.is_hex() { u8::from(third) + 2 * u8::from(fourth) } else { 0 };
            sum(middle, turned(flipped, 60.0 * f64::from(turns)))
        };
        self.shapes.iter().map(|shape| shape.clone().map(place)).collect()
    }
}
