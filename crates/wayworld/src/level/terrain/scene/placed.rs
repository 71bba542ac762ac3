//! A part where its transform puts it, in the columns, height steps and materials of one level.

use std::array::from_fn;
use std::fmt;

use super::part::Part;
use super::tree::Aabb;
use crate::base::space::rounding::floor;
use crate::base::space::{Grid, Lattice, MAX_COORDINATE, Transform, Volume};
use crate::level::terrain::{
    Area, Face, MaterialId, PortableMaterial, TerrainInfo, Triangle, raster,
};
use crate::{Error, Result};

/// A part's extent is described by areas of about this many columns a side.
const AREA_SIDE: u32 = 512;

/// How a level's columns and height steps lie in the world.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Frame {
    /// The world units in a column along X, in a substep, and in a column along Z.
    pub(super) units: [f64; 3],
    /// The substeps in one height step. A horizontal triangle fills the substep under it. Without
    /// substeps, every box in a voxel level would gain a whole voxel underneath.
    pub(super) substeps: i32,
    /// Whether odd rows lie half a column further along X, as hexagonal tiles do.
    pub(super) is_staggered: bool,
}

impl Frame {
    /// For a level that is not tiled.
    pub(super) fn of(info: &TerrainInfo) -> Self {
        let substeps = (raster::STEPS_PER_VOXEL / info.steps_per_voxel()).max(1).into();
        let substep = info.height_step() / f64::from(substeps);
        Self {
            units: [info.voxel_size(), substep, info.voxel_size()],
            substeps,
            is_staggered: false,
        }
    }

    /// A tile is as large as a cell of the grid, whatever its voxel's size.
    pub(crate) fn on_grid(info: &TerrainInfo, grid: &Grid) -> Self {
        let plain = Self::of(info);
        let units = [grid.cell, plain.units[1], grid.cell * grid.lattice.row_spacing()];
        let tiled = Self { units, is_staggered: grid.lattice == Lattice::Hex, ..plain };
        if info.is_tiled() { tiled } else { plain }
    }

    /// The height steps at or below, and at or above, the ends of a box in substeps.
    fn steps_around(&self, bounds: Aabb) -> [i32; 2] {
        let [bottom, top] = [bounds.min[1], bounds.max[1]].map(|y| y / f64::from(self.substeps));
        [bottom.floor() as i32, top.ceil() as i32]
    }
}

#[derive(Clone)]
pub(crate) struct PlacedPart {
    pub part: Part,
    /// The level's material for each of the part's own. One that is not solid has become air.
    materials: Vec<MaterialId>,
    frame: Frame,
    /// Where the part's own axes and origin end up, in columns and substeps.
    axes: [[f64; 3]; 3],
    origin: [f64; 3],
    /// A mirror turns triangles inside out, so their corners must be swapped.
    is_mirrored: bool,
    is_one_sided: bool,
    /// The bounding box, in voxel columns and height steps.
    pub bounds: Volume,
}

impl PlacedPart {
    pub(crate) fn new(part: &Part, frame: Frame, info: &TerrainInfo) -> Result<Self> {
        let [x, y, z] = part.transform().position;
        Self::checked(part, frame, info)
            .map_err(|error| error.within(format_args!("the part at ({x}, {y}, {z})")))
    }

    fn checked(part: &Part, frame: Frame, info: &TerrainInfo) -> Result<Self> {
        let (transform, palette) = (part.transform(), info.palette());
        transform.validate()?;
        let material_for = |own: &PortableMaterial| match &part.material {
            _ if !own.material.is_solid() => Ok(MaterialId::AIR),
            None => palette.best_match(own),
            Some(name) => match palette.material_named(name) {
                Some(id) if palette.check_material(id)?.is_solid() => Ok(id),
                _ => Err(Error::invalid(format!("the level has no solid material `{name}`"))),
            },
        };
        let materials = part.shape().geometry.materials.iter().map(material_for);
        let in_frame = |point: [f64; 3]| from_fn(|axis| point[axis] / frame.units[axis]);
        let unmoved = Transform { position: [0.0; 3], ..transform };
        let mut placed = Self {
            part: part.clone(),
            materials: materials.collect::<Result<_>>()?,
            frame,
            axes: from_fn(|own| in_frame(unmoved.apply(from_fn(|axis| f64::from(axis == own))))),
            origin: in_frame(transform.position),
            is_mirrored: transform.scale.iter().product::<f64>() < 0.0,
            is_one_sided: info.floor_rules.is_one_sided,
            bounds: Volume::from([0; 3]),
        };
        let whole = placed.moved_box(part.shape().tree.bounds());
        let limit = f64::from(MAX_COORDINATE - 4);
        if !whole.min.iter().chain(&whole.max).all(|v| v.abs() < limit) {
            let [across, up, _] = frame.units.map(|unit| (limit * unit).floor());
            return Err(Error::limit(format!(
                "it is not within {across} units of the origin, and {up} in height"
            )));
        }
        let Area { min, max } = area_under(whole);
        let [bottom, top] = frame.steps_around(whole);
        placed.bounds = Volume::new([min[0], bottom - 1, min[1]], [max[0], top, max[1]]);
        Ok(placed)
    }

    pub(crate) fn area(&self) -> Area {
        let (min, max) = (self.bounds.min(), self.bounds.max());
        Area { min: [min.x, min.z], max: [max.x, max.z] }
    }

    /// Calls `found` with areas that cover whatever of the part is in `within`. The areas leave out
    /// wide stretches where the part has nothing.
    pub(super) fn each_area(&self, within: Area, mut found: impl FnMut(Area)) {
        let enters = |bounds, is_leaf| {
            let area = area_under(self.moved_box(bounds)).overlap(within);
            let is_small = is_leaf || area.longest_side() <= AREA_SIDE;
            if is_small && !area.is_empty() {
                found(area);
            }
            !is_small && !area.is_empty()
        };
        self.part.shape().tree.search(enters, |_| {});
    }

    /// Calls `found` with each face that may touch an area.
    pub(super) fn each_face(&self, area: Area, mut found: impl FnMut(Face)) {
        let shape = self.part.shape();
        let enters = |bounds, _| !area_under(self.moved_box(bounds)).overlap(area).is_empty();
        shape.tree.search(enters, |item| {
            shape.geometry.each_triangle(item, |corners, material| {
                let [a, b, c] = corners.map(|corner| self.moved(corner));
                let triangle = if self.is_mirrored { [a, c, b] } else { [a, b, c] };
                let (material, is_closed) = (self.materials[material], shape.is_closed[item]);
                if material != MaterialId::AIR
                    && raster::may_touch(&triangle, area)
                    && let Some(slope) = self.slope(&triangle)
                {
                    found(Face { corners: triangle.map(Face::round), material, slope, is_closed });
                }
            });
        });
    }

    /// The lowest and highest step at which the part may make a floor in an area, for a body that
    /// stands on slopes of up to `max_slope` degrees.
    pub(crate) fn floors_in(&self, area: Area, max_slope: u8) -> Option<[i32; 2]> {
        let mut all = Aabb::EMPTY;
        self.each_face(area, |face| {
            let triangle = face.triangle(1.0);
            let is_underside = face.is_closed && raster::normal(&triangle)[1] <= 0.0;
            if face.slope <= max_slope && !is_underside {
                all = all.union(Aabb::around(triangle));
            }
        });
        (all.side(1) >= 0.0).then(|| self.frame.steps_around(all))
    }

    #[inline]
    fn moved(&self, [x, y, z]: [f64; 3]) -> [f64; 3] {
        let [along_x, along_y, along_z] = &self.axes;
        from_fn(|i| self.origin[i] + (x * along_x[i] + y * along_y[i] + z * along_z[i]))
    }

    /// The box around a moved box, by Arvo's method.
    #[inline]
    fn moved_box(&self, bounds: Aabb) -> Aabb {
        let middle = self.moved(from_fn(|axis| (bounds.min[axis] + bounds.max[axis]) / 2.0));
        let reach: [f64; 3] =
            from_fn(|i| (0..3).map(|own| self.axes[own][i].abs() * bounds.side(own) / 2.0).sum());
        Aabb { min: from_fn(|i| middle[i] - reach[i]), max: from_fn(|i| middle[i] + reach[i]) }
    }

    /// `None` if the triangle has no area.
    fn slope(&self, triangle: &Triangle) -> Option<u8> {
        let normal = raster::normal_in(triangle, self.frame.units);
        (normal != [0.0; 3]).then(|| raster::slope(normal, self.is_one_sided))
    }
}

impl fmt::Debug for PlacedPart {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.part.fmt(f)
    }
}

/// The columns under a box, plus one on each side for rounding and for staggered rows.
#[inline]
fn area_under(Aabb { min, max }: Aabb) -> Area {
    Area {
        min: [min[0], min[2]].map(|v| floor(v - 1.0)),
        max: [max[0], max[2]].map(|v| floor(v + 1.0)),
    }
}
