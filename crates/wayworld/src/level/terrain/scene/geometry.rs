//! What a part is made of, in its own coordinates. Saves hold this form.

use std::ops::Range;

use serde::{Deserialize, Serialize};

use super::tree::Aabb;
use crate::base::error::check_numbers;
use crate::base::space::hash::{checksum, mix};
use crate::level::terrain::{MaterialId, Palette, PortableMaterial};
use crate::{Error, Result};

/// The most triangles or boxes. A heightmap has its own limits.
pub(super) const MAX_ITEMS: usize = 1 << 24;
/// Squares along each side of a heightmap's blocks.
const BLOCK_SIDE: usize = 4;

#[derive(Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Surface {
    Triangles {
        vertices: Vec<[f64; 3]>,
        triangles: Vec<[u32; 3]>,
    },
    /// Row by row. A square has the material of its corner with the least X and Z.
    Heights {
        width: usize,
        spacing: f64,
        heights: Vec<f32>,
    },
    /// The least and the greatest corner of each box.
    Boxes(Vec<[[f64; 3]; 2]>),
}

/// A surface is searched by *items*: its triangles, its boxes, or blocks of its squares.
#[derive(Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Geometry {
    pub surface: Surface,
    pub materials: Vec<PortableMaterial>,
    /// An index into `materials` for each triangle, height or box. Items past the end of the list
    /// have material 0.
    material_indices: Vec<u16>,
}

impl Geometry {
    /// `used` has the material of each triangle, height or box, or one for them all.
    pub(crate) fn new(
        surface: Surface,
        palette: &Palette,
        used: impl IntoIterator<Item = MaterialId>,
    ) -> Result<Self> {
        let (mut materials, mut material_indices) = (Vec::new(), Vec::new());
        let mut index_of = vec![None; palette.materials().len()];
        for id in used {
            palette.check_material(id)?;
            material_indices.push(*index_of[id.index()].get_or_insert_with(|| {
                materials.push(palette.portable(id));
                (materials.len() - 1) as u16
            }));
        }
        if materials.len() == 1 {
            material_indices = Vec::new();
        }
        Ok(Self { surface, materials, material_indices })
    }

    pub(super) fn validate(&self) -> Result<()> {
        match &self.surface {
            Surface::Triangles { vertices, triangles } => {
                let mut indices = triangles.as_flattened().iter();
                if let Some(index) = indices.find(|&&index| index as usize >= vertices.len()) {
                    return Err(Error::invalid(format!("it has no vertex {index}")));
                }
                check_numbers("a vertex", vertices.as_flattened())?;
            }
            Surface::Heights { width, spacing, heights } => {
                if *width < 2 || !heights.len().is_multiple_of(*width) {
                    return Err(Error::invalid("its heights must fill rows of at least 2"));
                }
                check_numbers("its spacing", &[*spacing])?;
                heights.iter().try_for_each(|&it| check_numbers("a height", &[it.into()]))?;
            }
            Surface::Boxes(boxes) => check_numbers("a box", boxes.as_flattened().as_flattened())?,
        }
        let last_index = self.material_indices.iter().copied().max().unwrap_or(0);
        match self.item_count() {
            0 => Err(Error::invalid("it is empty")),
            count if count > MAX_ITEMS && !matches!(self.surface, Surface::Heights { .. }) => {
                Err(Error::limit(format!("it has over {MAX_ITEMS} triangles or boxes")))
            }
            _ if usize::from(last_index) >= self.materials.len() => {
                Err(Error::invalid(format!("it has no material {last_index}")))
            }
            _ => Ok(()),
        }
    }

    pub(super) fn item_count(&self) -> usize {
        match &self.surface {
            Surface::Triangles { triangles, .. } => triangles.len(),
            Surface::Heights { width, heights, .. } => {
                blocks_along(*width) * blocks_along(heights.len() / width)
            }
            Surface::Boxes(boxes) => boxes.len(),
        }
    }

    /// Calls `found` with each triangle of an item, and the index of its material.
    #[inline]
    pub(super) fn each_triangle(&self, item: usize, mut found: impl FnMut([[f64; 3]; 3], usize)) {
        let material = |at: usize| self.material_indices.get(at).map_or(0, |&index| index.into());
        match &self.surface {
            Surface::Triangles { vertices, triangles } => {
                found(triangles[item].map(|index| vertices[index as usize]), material(item));
            }
            &Surface::Heights { width, spacing, ref heights } => {
                let corner = |x: usize, z: usize| {
                    [x as f64 * spacing, heights[z * width + x].into(), z as f64 * spacing]
                };
                let across = blocks_along(width);
                for z in squares_of_block(item / across, heights.len() / width) {
                    for x in squares_of_block(item % across, width) {
                        let [least, greatest] = [corner(x, z), corner(x + 1, z + 1)];
                        found([least, corner(x, z + 1), greatest], material(z * width + x));
                        found([least, greatest, corner(x + 1, z)], material(z * width + x));
                    }
                }
            }
            Surface::Boxes(boxes) => {
                box_triangles(boxes[item]).for_each(|corners| found(corners, material(item)));
            }
        }
    }

    pub(super) fn bounds_of(&self, item: usize) -> Aabb {
        let mut bounds = Aabb::EMPTY;
        self.each_triangle(item, |corners, _| bounds = bounds.union(Aabb::around(corners)));
        bounds
    }

    /// A content hash that is the same on every platform, and after a save.
    pub(super) fn hash(&self) -> u64 {
        let names = serde_json::to_vec(&self.materials).expect("materials have no map");
        let mut hash = mix(checksum(&names) ^ self.item_count() as u64);
        let mut add = |number: f64| hash = mix(hash ^ number.to_bits());
        self.material_indices.iter().for_each(|&index| add(index.into()));
        match &self.surface {
            Surface::Triangles { vertices, triangles } => {
                triangles.as_flattened().iter().for_each(|&index| add(index.into()));
                vertices.as_flattened().iter().copied().for_each(add);
            }
            Surface::Heights { width, spacing, heights } => {
                let heights = heights.iter().map(|&height| height.into());
                [*width as f64, *spacing].into_iter().chain(heights).for_each(add);
            }
            Surface::Boxes(boxes) => {
                boxes.as_flattened().as_flattened().iter().copied().for_each(add);
            }
        }
        hash
    }
}

fn blocks_along(heights: usize) -> usize {
    heights.saturating_sub(1).div_ceil(BLOCK_SIDE)
}

fn squares_of_block(block: usize, heights: usize) -> Range<usize> {
    block * BLOCK_SIDE..((block + 1) * BLOCK_SIDE).min(heights - 1)
}

/// The triangles of the box between its least and its greatest corner. They face outward.
pub(super) fn box_triangles(ends: [[f64; 3]; 2]) -> impl Iterator<Item = [[f64; 3]; 3]> {
    /// A corner has a bit for each axis on which it is at the greater end.
    const SIDES: [[usize; 4]; 6] =
        [[0, 4, 6, 2], [1, 3, 7, 5], [0, 1, 5, 4], [2, 6, 7, 3], [0, 2, 3, 1], [4, 5, 7, 6]];
    SIDES.into_iter().flat_map(move |side| {
        let [a, b, c, d] = side.map(|bits| [0, 1, 2].map(|axis| ends[bits >> axis & 1][axis]));
        [[a, b, c], [a, c, d]]
    })
}
