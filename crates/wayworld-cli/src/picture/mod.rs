//! Shaded pictures of a level and of routes on it.

mod color;
mod isometric;
mod light;
mod marks;
mod overlay;
mod raster;
mod relief;
pub(crate) mod surface;
#[cfg(test)]
mod tests;
mod top_down;
mod voxel_box;

use std::path::Path;

use tiny_skia::Pixmap;
use wayworld::space::Lattice;
use wayworld::terrain::{Area, Terrain};
use wayworld::{Error, ErrorKind, Result};

use self::isometric::Isometric;
pub(crate) use self::marks::{Dot, RouteLine};
use self::top_down::TopDown;
use self::voxel_box::VoxelBox;

/// The most memory that the voxels, rasters and pixels of any picture take together.
const DRAWING_BYTES: u64 = 176 << 20;

/// A picture that is yet to be drawn.
///
/// Small voxel scenes are seen from a corner, and everything else from above. Memory is bounded
/// whatever the size of the area.
pub(crate) struct Picture<'a> {
    terrain: &'a dyn Terrain,
    area: Area,
    lattice: Lattice,
    cell: f64,
    routes: &'a [RouteLine],
    dots: &'a [Dot],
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
    pub(crate) fn with_routes(self, routes: &'a [RouteLine]) -> Self {
        Self { routes, ..self }
    }

    /// Sets the dots to draw, in order and under the routes.
    pub(crate) fn with_dots(self, dots: &'a [Dot]) -> Self {
        Self { dots, ..self }
    }

    /// Draws the picture and writes it as a PNG. A failure leaves any earlier file as it was.
    pub(crate) fn save(&self, path: &Path) -> Result<()> {
        let pixmap = self.draw().map_err(|error| error.within(path.display()))?;
        let rgb =
            Vec::from_iter(pixmap.pixels().iter().flat_map(|p| [p.red(), p.green(), p.blue()]));
        crate::files::output::write_png(path, [pixmap.width(), pixmap.height()], &rgb)
    }

    fn top_down(&self) -> TopDown<'a> {
        TopDown::new(self.terrain, self.area, self.lattice, self.cell)
    }

    fn draw(&self) -> Result<Pixmap> {
        if (0..2).any(|axis| self.area.max[axis] < self.area.min[axis]) {
            return Err(Error::new(ErrorKind::Invalid, "the area to draw is empty"));
        }
        crate::memory::require(DRAWING_BYTES, "drawing")?;
        if let Some(scene) = VoxelBox::read(self.terrain, self.area)? {
            let view = Isometric::new(&scene, self.routes);
            overlay::draw(view.draw(), view, self.dots, self.routes)
        } else {
            let view = self.top_down();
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
