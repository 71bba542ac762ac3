//! Lines through the air, by clipping them against every convex solid nearby.

use wayworld::graph::DoorState;

use super::{Cuboid, Geometry, Graph, Level, Records, Stuff};

type Point = [f64; 3];

/// What comes within this many world units of a line may or may not stop it.
const DOUBT: f64 = 1e-4;

/// All that lies behind some planes. Each is a unit normal and its distance from `origin`.
#[derive(Clone, Debug)]
pub(crate) struct Convex {
    pub origin: Point,
    pub planes: Vec<(Point, f64)>,
}

impl Convex {
    /// A box that has been turned about Y, from +Z towards +X.
    pub(crate) fn cuboid(center: Point, size: Point, degrees: f64) -> Self {
        let (sin, cos) = degrees.to_radians().sin_cos();
        let axes = [[cos, 0.0, -sin], [0.0, 1.0, 0.0], [sin, 0.0, cos]].into_iter().zip(size);
        let planes =
            axes.flat_map(|(axis, side)| [(axis, side / 2.0), (axis.map(|v| -v), side / 2.0)]);
        Self { origin: center, planes: planes.collect() }
    }

    fn cell(geometry: &Geometry, width: f64, cell: [i32; 2], [bottom, top]: [f64; 2]) -> Self {
        let [x, z] = geometry.center(cell).map(|v| v * width);
        let sides =
            (0..geometry.directions()).step_by(2).map(|side| geometry.angle(side).sin_cos());
        let sides = sides.map(|(sin, cos)| ([cos, 0.0, sin], width / 2.0));
        let ends = [([0.0, 1.0, 0.0], top - bottom), ([0.0, -1.0, 0.0], 0.0)];
        Self { origin: [x, bottom, z], planes: sides.chain(ends).collect() }
    }

    /// Whether a line meets it once it has grown on every side.
    pub(crate) fn meets(&self, line: [Point; 2], grown: f64) -> bool {
        let (mut first, mut last) = (0.0_f64, 1.0_f64);
        for (normal, distance) in &self.planes {
            let above =
                |end: Point| (0..3).map(|i| (end[i] - self.origin[i]) * normal[i]).sum::<f64>();
            match line.map(|end| above(end) - distance - grown) {
                [a, b] if a > 0.0 && b > 0.0 => return false,
                [a, b] if a > 0.0 => first = first.max(a / (a - b)),
                [a, b] if b > 0.0 => last = last.min(a / (a - b)),
                _ => {}
            }
        }
        first <= last
    }
}

pub(crate) struct Sight<'a> {
    pub level: &'a Level,
    pub graph: &'a Graph,
    pub records: &'a Records,
    pub obstacles: &'a [Convex],
}

impl Sight<'_> {
    /// The shape and the width of the level's own columns.
    pub(crate) fn voxels(&self) -> (Geometry, f64) {
        match self.level.tiled {
            true => (self.graph.geometry.clone(), self.graph.cell),
            false => (Geometry::new(false), self.level.voxel_size),
        }
    }

    pub(crate) fn eyes(&self, [x, y, z]: Point) -> Point {
        [x, y + 0.9 * f64::from(self.graph.body.height) * self.graph.height_step, z]
    }

    /// Whether nothing that `stops` is in a line's way. `None` if that is too close to call.
    pub(crate) fn is_clear(&self, line: [Point; 2], stops: fn(Stuff) -> bool) -> Option<bool> {
        let (step, voxel) = (self.level.height_step(), self.level.voxel_size);
        let holds_end = |solid: &Convex| line.iter().any(|&end| solid.meets([end; 2], 0.0));
        let under = |geometry: &Geometry, width: f64| {
            let [a, b] = line.map(|[x, _, z]| geometry.cell_at([x / width, z / width]));
            let span = move |axis: usize| a[axis].min(b[axis]) - 1..=a[axis].max(b[axis]) + 1;
            span(0).flat_map(move |x| span(1).map(move |z| [x, z]))
        };
        let (mut solids, (geometry, width)) = (Vec::new(), self.voxels());
        let [low, high] = [line[0][1].min(line[1][1]) - DOUBT, line[0][1].max(line[1][1]) + DOUBT];
        for cell in under(&geometry, width) {
            for slab in
                self.level.columns.get(&cell).into_iter().flatten().filter(|it| stops(it.stuff))
            {
                let mut pieces = vec![[slab.bottom, slab.top].map(|y| f64::from(y) * step)];
                // The voxel that holds an end is cut out.
                for end in line
                    .iter()
                    .filter(|end| geometry.cell_at([end[0] / width, end[2] / width]) == cell)
                {
                    let bottom = (end[1] / voxel).floor() * voxel;
                    if !Convex::cell(&geometry, width, cell, [bottom, bottom + voxel])
                        .meets([*end; 2], -DOUBT * voxel)
                    {
                        continue;
                    }
                    let split = |[a, b]: [f64; 2]| [[a, b.min(bottom)], [a.max(bottom + voxel), b]];
                    pieces = pieces.into_iter().flat_map(split).filter(|[a, b]| a < b).collect();
                }
                pieces.retain(|&[bottom, top]| bottom <= high && top >= low);
                solids
                    .extend(pieces.into_iter().map(|it| Convex::cell(&geometry, width, cell, it)));
            }
        }
        let shut = self.records.doors.iter().filter(|door| door.1.state != DoorState::Open);
        for &Cuboid(min, max) in shut.flat_map(|door| &door.1.parts) {
            let (geometry, width) = (&self.graph.geometry, self.graph.cell);
            let heights = [min.y, (max.y + 1).max(min.y + self.graph.body.height)]
                .map(|y| f64::from(y) * step);
            let cells = under(geometry, width)
                .filter(|[x, z]| (min.x..=max.x).contains(x) && (min.z..=max.z).contains(z));
            let cells =
                Vec::from_iter(cells.map(|cell| Convex::cell(geometry, width, cell, heights)));
            if !cells.iter().any(holds_end) {
                solids.extend(cells);
            }
        }
        solids.extend(self.obstacles.iter().filter(|it| !holds_end(it)).cloned());
        let [surely, maybe] =
            [-DOUBT, DOUBT].map(|grown| solids.iter().any(|it| it.meets(line, grown)));
        (surely == maybe).then_some(!surely)
    }
}
