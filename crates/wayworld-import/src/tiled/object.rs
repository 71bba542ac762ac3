//! The objects of a map, with their templates and tiles applied.

use std::collections::BTreeMap;
use std::path::Path;

use wayworld::Result;

use super::meaning::Meaning;
use super::outline::{Outline, sum, turned};
use super::plane::{Plane, Point};
use super::tileset::{Tile, Tilesets};
use super::xml::{self, Element};
use crate::MaterialRules;
use crate::input::limit;

/// Over all objects, each of which has its own copy of its template's or tile's shapes.
const MAX_CORNERS: usize = 1 << 23;

/// Shapes are in axial coordinates.
pub(super) struct Object {
    pub id: String,
    /// `object ID`, if it has none.
    pub name: String,
    pub meaning: Meaning,
    pub outline: Outline,
    /// Those of its tile.
    pub collision_shapes: Vec<Outline>,
}

impl Object {
    /// About what it takes beyond its own size, with its share of the tables that resolve links.
    pub(super) fn heap_bytes(&self) -> usize {
        let shapes = self.collision_shapes.iter().chain([&self.outline]);
        let shapes: usize = shapes.map(|shape| 64 + size_of_val(&*shape.points)).sum();
        256 + self.id.len() + 2 * self.name.len() + self.meaning.heap_bytes() + shapes
    }
}

/// What a template says of an object, and then the object itself.
#[derive(Clone, Default)]
struct Draft {
    name: Option<String>,
    meaning: Meaning,
    size: Point,
    degrees: f64,
    shape: Option<Outline>,
    tile: Option<Tile>,
    is_text: bool,
}

/// Reads objects, and keeps the templates that they share.
pub(super) struct ObjectReader<'a> {
    path: &'a Path,
    rules: &'a MaterialRules,
    templates: BTreeMap<String, Draft>,
    corners: usize,
}

impl<'a> ObjectReader<'a> {
    pub(super) fn new(path: &'a Path, rules: &'a MaterialRules) -> Self {
        Self { path, rules, templates: BTreeMap::new(), corners: 0 }
    }

    /// Reads an object of a layer with this meaning and this offset in pixels. A text gives `None`.
    pub(super) fn read(
        &mut self,
        element: Element<'_>,
        layer_meaning: &Meaning,
        layer_offset: Point,
        tilesets: &Tilesets,
        plane: &Plane,
    ) -> Result<Option<Object>> {
        let template = element.get("template").map(|name| self.template(name)).transpose();
        let template = template.map_err(|error| element.blame(error))?.unwrap_or_default();
        let Draft { name, meaning, size, degrees, shape, tile, is_text } =
            template.then(element, tilesets, self.rules)?;
        let (outline, shapes) = match &tile {
            Some(tile) => tile.as_object(size, plane),
            None => {
                let outline = shape.unwrap_or_else(|| Outline::rectangle(size));
                (outline.map(|point| plane.on_screen(point)), Vec::new())
            }
        };
        let origin = sum(plane.on_screen(element.pair(["x", "y"])?), layer_offset);
        let place =
            |outline: Outline| outline.map(|p| plane.axial(sum(origin, turned(p, degrees))));
        let (outline, collision_shapes) =
            (place(outline), Vec::from_iter(shapes.into_iter().map(place)));
        self.corners +=
            collision_shapes.iter().chain([&outline]).map(|o| o.points.len()).sum::<usize>();
        if self.corners > MAX_CORNERS {
            return Err(
                element.blame(limit(format!("the objects have over {MAX_CORNERS} corners")))
            );
        }
        let points =
            collision_shapes.iter().chain([&outline]).flat_map(|o| o.points.as_flattened());
        if !points.into_iter().all(|v| v.abs() < 1e9) {
            return Err(element.error("the object is over a billion tiles from the origin"));
        }
        let id = element.get("id").unwrap_or_default().to_owned();
        let inherited =
            layer_meaning.clone().then(&tile.map(|tile| tile.meaning).unwrap_or_default());
        Ok((!is_text).then(|| Object {
            name: name.unwrap_or_else(|| format!("object {id}")),
            id,
            meaning: inherited.then(&meaning),
            outline,
            collision_shapes,
        }))
    }

    fn template(&mut self, name: &str) -> Result<Draft> {
        if !self.templates.contains_key(name) {
            let draft = xml::open(self.path, name, "template", |root, path| {
                let object =
                    root.child("object").ok_or_else(|| root.error("it has no <object>"))?;
                Draft::default().then(object, &Tilesets::read(root, path, self.rules)?, self.rules)
            })?;
            self.templates.insert(name.into(), draft);
        }
        Ok(self.templates[name].clone())
    }
}

impl Draft {
    fn then(self, object: Element<'_>, tilesets: &Tilesets, rules: &MaterialRules) -> Result<Self> {
        let or = |name, usual| object.number(name).map(|own| own.unwrap_or(usual));
        let size = [or("width", self.size[0])?, or("height", self.size[1])?];
        let tile = tilesets.tile(object.whole("gid")?.unwrap_or(0), rules);
        let stretch = [0, 1].map(|i| if self.size[i] > 0.0 { size[i] / self.size[i] } else { 1.0 });
        let inherited =
            self.shape.map(|shape| shape.map(|[x, y]| [x * stretch[0], y * stretch[1]]));
        Ok(Self {
            name: object.get("name").map(String::from).or(self.name),
            meaning: self.meaning.then(&Meaning::of(object, rules)?),
            size,
            degrees: or("rotation", self.degrees)?,
            shape: Outline::named(object, size)?.or(inherited),
            tile: tile.map_err(|error| object.blame(error))?.or(self.tile),
            is_text: self.is_text || object.child("text").is_some(),
        })
    }
}
