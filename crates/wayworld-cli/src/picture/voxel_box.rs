//! A small scene as a dense box of voxels.

use wayworld::Result;
use wayworld::terrain::{Area, MaterialId, Patch, Span, Terrain};

use super::color::Rgb;
use super::relief::span_color;
use crate::areas::sides;

const MAX_SIDE: usize = 448;
const MAX_HEIGHT: i64 = 512;
const MAX_VOXELS: usize = 1 << 25;

/// Coordinates here are in voxels from the box's minimum corner.
pub(super) struct VoxelBox {
    pub(super) size: [i32; 3],
    origin: [f64; 3],
    voxel_size: f64,
    /// 0 for air, or else 1 plus an index into `colors`. Y varies fastest.
    voxels: Vec<u16>,
    colors: Vec<[u8; 3]>,
}

impl VoxelBox {
    /// Reads an area, unless it is better seen from above: large, empty, tiled or a heightmap.
    pub(super) fn read(terrain: &dyn Terrain, area: Area) -> Result<Option<Self>> {
        let (info, [width, depth]) = (terrain.info(), sides(area));
        if info.is_tiled() || width.max(depth) > MAX_SIDE {
            return Ok(None);
        }
        let steps = i64::from(info.steps_per_voxel());
        let heights = |span: Span| {
            let [bottom, top] =
                [span.bottom(), span.top()].map(|v| (i64::from(v) + steps / 2).div_euclid(steps));
            bottom.min(top - 1)..top
        };
        let (mut low, mut high, mut is_heightmap) = (i64::MAX, i64::MIN, steps > 1);
        each_span(terrain, area, |_, index, span| {
            (low, high) = (low.min(heights(span).start), high.max(heights(span).end));
            is_heightmap &= index == 0 && span.material() == MaterialId::GROUND;
        })?;
        let height = high.saturating_sub(low);
        let fits =
            (1..=MAX_HEIGHT).contains(&height) && width * depth * height as usize <= MAX_VOXELS;
        if is_heightmap || !fits {
            return Ok(None);
        }

        let mut scene = Self {
            size: [width as i32, height as i32, depth as i32],
            origin: [area.min[0].into(), low as f64, area.min[1].into()],
            voxel_size: info.voxel_size(),
            voxels: vec![0; width * depth * height as usize],
            colors: Vec::new(),
        };
        let mut known = std::collections::HashMap::new();
        each_span(terrain, area, |[x, z], _, span| {
            let color = span_color(span, info).map(|v| v as u8);
            let entry = *known.entry(color).or_insert_with(|| {
                scene.colors.push(color);
                scene.colors.len().min(u16::MAX.into()) as u16
            });
            for y in heights(span) {
                if let Some(index) =
                    scene.index([x - area.min[0], (y - low) as i32, z - area.min[1]])
                {
                    scene.voxels[index] = entry;
                }
            }
        })?;
        Ok(Some(scene))
    }

    /// The point at a position in world units.
    pub(super) fn point(&self, position: [f64; 3]) -> [f32; 3] {
        [0, 1, 2].map(|i| (position[i] / self.voxel_size - self.origin[i]) as f32)
    }

    pub(super) fn is_filled(&self, voxel: [i32; 3]) -> bool {
        self.index(voxel).is_some_and(|index| self.voxels[index] != 0)
    }

    pub(super) fn color(&self, voxel: [i32; 3]) -> Option<Rgb> {
        let entry = self.voxels[self.index(voxel)?].checked_sub(1)?;
        Some(self.colors[usize::from(entry)].map(f32::from))
    }

    /// Whether a ray hits a voxel before it leaves the box. No component of `direction` may be 0.
    pub(super) fn stops(&self, from: [f32; 3], direction: [f32; 3]) -> bool {
        let mut voxel = from.map(|v| v.floor() as i32);
        let to_wall = |i: usize| from[i].floor() + f32::from(direction[i] > 0.0) - from[i];
        let mut next = [0, 1, 2].map(|i| to_wall(i) / direction[i]);
        let per_voxel = direction.map(|v| 1.0 / v.abs());
        while let Some(index) = self.index(voxel) {
            if self.voxels[index] != 0 {
                return true;
            }
            let axis = usize::from(next[1] < next[0]);
            let axis = if next[2] < next[axis] { 2 } else { axis };
            voxel[axis] += if direction[axis] > 0.0 { 1 } else { -1 };
            next[axis] += per_voxel[axis];
        }
        false
    }

    fn index(&self, voxel @ [x, y, z]: [i32; 3]) -> Option<usize> {
        let is_inside = (0..3).all(|i| (0..self.size[i]).contains(&voxel[i]));
        is_inside.then(|| ((z * self.size[0] + x) * self.size[1] + y) as usize)
    }
}

/// Calls `visit` with each span's column, its index in that column, and the span.
fn each_span(
    terrain: &dyn Terrain,
    area: Area,
    mut visit: impl FnMut([i32; 2], usize, Span),
) -> Result<()> {
    let mut patch = Patch::default();
    for key in area.patches() {
        patch.clear();
        terrain.read(key, &mut patch)?;
        for [x, z] in key.columns().filter(|&column| area.contains(column)) {
            patch.column(x, z).iter().enumerate().for_each(|(i, &span)| visit([x, z], i, span));
        }
    }
    Ok(())
}
