//! Triangles in the page's form.

use serde_json::{Value, json};

use crate::frame::{Floats, Frame};
use crate::request::PagePoint;
use crate::workbench::TileArt;

/// Pictures in a row of the atlas.
const ATLAS_COLUMNS: usize = 128;

/// The triangles that the page draws with one material.
#[derive(Default, Hash)]
pub(super) struct Geometry {
    positions: Floats,
    /// sRGB.
    colors: Vec<[u8; 3]>,
    indices: Vec<[u8; 4]>,
    /// One for each vertex, or none if the triangles are flat.
    pub(super) normals: Vec<[u8; 3]>,
    /// For each vertex, its point in the atlas. Empty if there are no tile pictures.
    pub(super) uvs: Floats,
}

impl Geometry {
    pub(super) fn add_vertex(&mut self, point: PagePoint, color: [u8; 3]) -> u32 {
        self.positions.add(point);
        self.colors.push(color);
        self.colors.len() as u32 - 1
    }

    pub(super) fn add_triangle(&mut self, vertices: [u32; 3]) {
        self.indices.extend(vertices.map(u32::to_le_bytes));
    }

    /// Adds a convex polygon, whose corners go anticlockwise as seen from its front.
    pub(super) fn add_polygon(&mut self, corners: &[PagePoint], color: [u8; 3]) {
        let first = self.colors.len() as u32;
        for &corner in corners {
            let vertex = self.add_vertex(corner, color);
            if vertex >= first + 2 {
                self.add_triangle([first, vertex - 1, vertex]);
            }
        }
    }

    pub(super) fn write(&self, material: &str, frame: &mut Frame) -> Option<Value> {
        (!self.indices.is_empty()).then(|| {
            json!({
                "material": material,
                "positions": frame.array(&self.positions.0),
                "colors": frame.array(self.colors.as_flattened()),
                "indices": frame.array(self.indices.as_flattened()),
                "normals": frame.array(self.normals.as_flattened()),
                "uvs": frame.array(&self.uvs.0),
            })
        })
    }
}

/// Where a point of a picture is in the atlas. Both run from 0 to 1.
pub(super) fn atlas_point(art: &TileArt, picture: usize, point: [f64; 2]) -> [f64; 2] {
    let cell = [picture % ATLAS_COLUMNS, picture / ATLAS_COLUMNS];
    let cells = [ATLAS_COLUMNS, art.pictures.len().div_ceil(ATLAS_COLUMNS)];
    [0, 1].map(|i| (cell[i] as f64 + point[i].clamp(0.002, 0.998)) / cells[i] as f64)
}

/// All of a map's pictures as one image.
pub(crate) fn write_atlas(art: &TileArt, frame: &mut Frame) -> Value {
    let (side, width) = (art.side, ATLAS_COLUMNS * art.side);
    let height = art.pictures.len().div_ceil(ATLAS_COLUMNS) * side;
    let mut pixels = vec![[0; 4]; width * height];
    for (index, picture) in art.pictures.iter().enumerate() {
        let corner = (index / ATLAS_COLUMNS * width + index % ATLAS_COLUMNS) * side;
        for (y, row) in picture.chunks_exact(side).enumerate() {
            pixels[corner + y * width..][..side].copy_from_slice(row);
        }
    }
    json!({ "width": width, "height": height, "pixels": frame.array(pixels.as_flattened()) })
}
