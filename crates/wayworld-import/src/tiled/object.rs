//! The objects of a map, with their templates and tiles applied.

use std::collections::BTreeMap;
use std::path::Path;

use wayworld::Result;

use super::meaning::Meaning;
use super::outline::{Outline, sum, turned};
use super::plane::{Plane, Point};
use super::project::Project;
use super::tileset::{Tile, Tilesets};
use super::xml::{self, Element};
use crate::input::limit;

/// The limit over all objects. Each has its own copy of its template's or tile's shapes.
const MAX_CORNERS: usize = 1 << 23;

/// A placed object. Its shapes are in axial coordinates.
pub(super) struct Object {
    pub id: String,
    /// `object ID` if the map gives it no name.
    pub name: String,
    pub meaning: Meaning,
    pub outline: Outline,
    /// The collision shapes of its tile, if it is a tile object.
    pub collision_shapes: Vec<Outline>,
}

impl Object {
    /// Its approximate heap size, including its share of the tables that resolve links.
    pub(super) fn heap_bytes(&self) -> usize {
        let shapes = self.collision_shapes.iter().chain([&self.outline]);
        let shapes: usize = shapes.map(|shape| 64 + size_of_val(&*shape.points)).sum();
        256 + self.id.len() + 2 * self.name.len() + self.meaning.heap_bytes() + shapes
    }
}

/// An object's attributes before placement: its template's, overridden by its own.
#[derive(Clone, Default)]
struct Draft {
    name: Option<String>,
    class: String,
    properties: Meaning,
    size: Point,
    degrees: f64,
    shape: Option<Outline>,
    tile: Option<Tile>,
    is_capsule: bool,
    is_text: bool,
}

/// Reads objects, and keeps the templates that they share.
pub(super) struct ObjectReader<'a> {
    path: &'a Path,
    project: &'a Project<'a>,
    templates: BTreeMap<String, Draft>,
    corners: usize,
}

impl<'a> ObjectReader<'a> {
    pub(super) fn new(path: &'a Path, project: &'a Project<'a>) -> Self {
        Self { path, project, templates: BTreeMap::new(), corners: 0 }
    }

    /// Reads an object, given its layer's meaning and offset in pixels. A text object gives `None`.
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
        let draft = template.then(element, tilesets, self.project)?;
        let meaning = draft.meaning(layer_meaning, self.project)?;
        let Draft { name, size, degrees, shape, tile, is_text, .. } = draft;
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
        Ok((!is_text).then(|| Object {
            name: name.unwrap_or_else(|| format!("object {id}")),
            id,
            meaning,
            outline,
            collision_shapes,
        }))
    }

    fn template(&mut self, name: &str) -> Result<Draft> {
        if !self.templates.contains_key(name) {
            let draft = xml::open(self.path, name, "template", |root, path| {
                let object =
                    root.child("object").ok_or_else(|| root.error("it has no <object>"))?;
                Draft::default().then(
                    object,
                    &Tilesets::read(root, path, self.project)?,
                    self.project,
                )
            })?;
            self.templates.insert(name.into(), draft);
        }
        Ok(self.templates[name].clone())
    }
}

impl Draft {
    /// The object's meaning. Its name is matched only against rules, while a class or a layer's
    /// name is also searched for words.
    fn meaning(&self, of_layer: &Meaning, project: &Project<'_>) -> Result<Meaning> {
        let of_tile = self.tile.as_ref().map(|tile| tile.meaning.clone()).unwrap_or_default();
        let own = Meaning::of_words(&self.class)?.with_properties(&self.properties);
        let mut meaning = project.defaults(&self.class).then(&of_tile).then(&own);
        // A tile object or a point is a thing that lies on the ground, so its `cost` is a price.
        let is_point =
            self.size == [0.0; 2] && self.shape.as_ref().is_none_or(|it| it.points.len() == 1);
        if (self.tile.is_some() || is_point) && meaning.link.or(of_layer.link).is_none() {
            meaning = meaning.without_price();
        }
        let names = [self.name.as_deref().unwrap_or_default(), &self.class];
        let meaning = of_layer.clone().then(&meaning);
        Ok(names.into_iter().fold(meaning, |meaning, name| meaning.ruled(name, project.rules)))
    }

    fn then(self, object: Element<'_>, tilesets: &Tilesets, project: &Project<'_>) -> Result<Self> {
        let or = |name, usual| object.number(name).map(|own| own.unwrap_or(usual));
        let size = [or("width", self.size[0])?, or("height", self.size[1])?];
        let tile = tilesets.tile(object.whole("gid")?.unwrap_or(0), project.rules);
        let stretch = [0, 1].map(|i| if self.size[i] > 0.0 { size[i] / self.size[i] } else { 1.0 });
        let inherited =
            self.shape.map(|shape| shape.map(|[x, y]| [x * stretch[0], y * stretch[1]]));
        let own = Outline::named(object, size)?;
        let is_capsule = object.child("capsule").is_some() || self.is_capsule && own.is_none();
        Ok(Self {
            name: object.get("name").map(String::from).or(self.name),
            class: if object.class().is_empty() { self.class } else { object.class().into() },
            properties: self.properties.then(&project.properties(object)),
            size,
            degrees: or("rotation", self.degrees)?,
            shape: if is_capsule { Some(Outline::capsule(size)) } else { own.or(inherited) },
            is_capsule,
            tile: tile.map_err(|error| object.blame(error))?.or(self.tile),
            is_text: self.is_text || object.child("text").is_some(),
        })
    }
}
