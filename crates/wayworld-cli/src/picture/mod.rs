//! Shaded pictures of a level and of routes on it.

mod block;
mod color;
mod isometric;
mod light;
mod overlay;
mod raster;
mod relief;
pub(crate) mod surface;
#[cfg(test)]
mod tests;
mod top_down;

use std::path::Path;

use tiny_skia::Pixmap;
use wayworld::space::Lattice;
use wayworld::terrain::{Area, Terrain};
use wayworld::{Error, ErrorKind, Result};

use self::block::Block;
use self::isometric::Isometric;
use self::top_down::TopDown;
use crate::level::sides;

/// The most pixels that a level takes along a picture's long side.
const LONG_SIDE: usize = 1600;

/// A route in world units, at the height of its floors.
#[derive(Clone, Debug, Default)]
pub(crate) struct Route {
    /// The middle of every node, from the start to the goal.
    pub(crate) nodes: Vec<[f64; 3]>,
    /// The any-angle waypoints, if they are to be drawn too.
    pub(crate) waypoints: Vec<[f64; 3]>,
}

/// An agent or a prop, in world units.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Dot {
    pub(crate) position: [f64; 3],
    /// In pixels.
    pub(crate) radius: f32,
    pub(crate) color: [u8; 3],
}

/// A picture that is yet to be drawn.
///
/// Small voxel scenes are seen from a corner, and everything else from above. Memory is bounded
/// whatever the size of the area.
pub(crate) struct Picture<'a> {
    terrain: &'a dyn Terrain,
    area: Area,
    lattice: Lattice,
    cell: f64,
    routes: &'a [Route],
    dots: &'a [Dot],
}

/// Where a view puts the world.
trait View {
    /// The pixel at a position in world units.
    fn project(&self, position: [f64; 3]) -> [f32; 2];

    /// Whether the level hides someone who stands at a position.
    fn hides(&mut self, position: [f64; 3]) -> Result<bool>;
}

impl<'a> Picture<'a> {
    /// A picture of `area`, which is in voxel columns (tiles, for a tile map).
    pub(crate) fn new(terrain: &'a dyn Terrain, area: Area) -> Self {
        Self { terrain, area, lattice: Lattice::Square, cell: 1.0, routes: &[], dots: &[] }
    }

    /// Sets the lattice and cell size of the bake, which give a tile map's tiles their places.
    pub(crate) fn with_lattice(self, lattice: Lattice, cell: f64) -> Self {
        Self { lattice, cell, ..self }
    }

    /// Sets the routes to draw.
    pub(crate) fn with_routes(self, routes: &'a [Route]) -> Self {
        Self { routes, ..self }
    }

    /// Sets the dots to draw, in order and under the routes.
    pub(crate) fn with_dots(self, dots: &'a [Dot]) -> Self {
        Self { dots, ..self }
    }

    /// Draws the picture and writes it as a PNG. A failure leaves any earlier file as it was.
    pub(crate) fn save(&self, path: &Path) -> Result<()> {
        let saved = self.draw().and_then(|pixmap| {
            let rgb =
                Vec::from_iter(pixmap.pixels().iter().flat_map(|p| [p.red(), p.green(), p.blue()]));
            crate::output::write_png(path, [pixmap.width(), pixmap.height()], &rgb)
        });
        saved.map_err(|error| error.within(path.display()))
    }

    fn draw(&self) -> Result<Pixmap> {
        if (0..2).any(|axis| self.area.max[axis] < self.area.min[axis]) {
            return Err(Error::new(ErrorKind::Invalid, "the area to draw is empty"));
        }
        if let Some(block) = Block::read(self.terrain, self.area)? {
            let view = Isometric::new(&block, self.routes);
            overlay::draw(view.draw(), view, self.dots, self.routes)
        } else {
            let view = TopDown::new(self);
            let drawn = overlay::draw(view.draw()?, view, self.dots, self.routes)?;
            let is_mirrored = self.terrain.info().tile_layout().is_transposed();
            Ok(if is_mirrored { transposed(&drawn).unwrap_or(drawn) } else { drawn })
        }
    }
}

fn transposed(pixmap: &Pixmap) -> Option<Pixmap> {
    let (width, height) = (pixmap.width() as usize, pixmap.height() as usize);
    let mut mirrored = Pixmap::new(pixmap.height(), pixmap.width())?;
    for (at, pixel) in mirrored.pixels_mut().iter_mut().enumerate() {
        *pixel = pixmap.pixels()[at % height * width + at / height];
    }
    Some(mirrored)
}
