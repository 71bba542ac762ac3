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

use std::io::Write;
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
        Self { terrain, area, lattice: Lattice::Square, cell: 1.0, routes: &[] }
    }

    /// Sets the lattice and cell size of the bake, which give a tile map's tiles their places.
    pub(crate) fn with_lattice(self, lattice: Lattice, cell: f64) -> Self {
        Self { lattice, cell, ..self }
    }

    /// Sets the routes to draw.
    pub(crate) fn with_routes(self, routes: &'a [Route]) -> Self {
        Self { routes, ..self }
    }

    /// Draws the picture and writes it as a PNG. A failure leaves any earlier file as it was.
    pub(crate) fn save(&self, path: &Path) -> Result<()> {
        let png = self.draw().and_then(|pixmap| encode(&pixmap));
        png.and_then(|png| replace(path, &png)).map_err(|error| error.within(path.display()))
    }

    fn draw(&self) -> Result<Pixmap> {
        if (0..2).any(|axis| self.area.max[axis] < self.area.min[axis]) {
            return Err(Error::new(ErrorKind::Invalid, "the area to draw is empty"));
        }
        if let Some(block) = Block::read(self.terrain, self.area)? {
            let view = Isometric::new(&block, self.routes);
            overlay::draw(view.draw(), view, self.routes)
        } else {
            let view = TopDown::new(self);
            let drawn = overlay::draw(view.draw()?, view, self.routes)?;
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

fn encode(pixmap: &Pixmap) -> Result<Vec<u8>> {
    let rgb: Vec<_> = pixmap.pixels().iter().flat_map(|p| [p.red(), p.green(), p.blue()]).collect();
    let mut bytes = Vec::new();
    let mut encoder = png::Encoder::new(&mut bytes, pixmap.width(), pixmap.height());
    encoder.set_color(png::ColorType::Rgb);
    encoder
        .write_header()
        .and_then(|mut writer| writer.write_image_data(&rgb).and_then(|()| writer.finish()))
        .map_err(std::io::Error::from)?;
    Ok(bytes)
}

pub(crate) fn replace(path: &Path, bytes: &[u8]) -> Result<()> {
    let folder = path.parent().filter(|folder| !folder.as_os_str().is_empty());
    // Opened by hand, since a temporary file's usual permissions would shut other users out.
    let create = |name: &Path| std::fs::File::create_new(name);
    let mut file = tempfile::Builder::new().make_in(folder.unwrap_or(".".as_ref()), create)?;
    file.write_all(bytes)?;
    file.as_file().sync_all()?;
    file.persist(path).map_err(|failure| failure.error)?;
    Ok(())
}
