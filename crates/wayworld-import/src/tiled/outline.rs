//! The shapes of objects, and the cells that they cover.
//!
//! A polygon is filled by scanlines with the even-odd rule, at the middles of cells. A wall also
//! takes the cell nearest to each place where an edge crosses a step that the fill left open.

use std::collections::BTreeSet;
use std::ops::RangeInclusive;

use wayworld::Result;

use super::plane::{Cell, Plane, Point};
use super::xml::Element;
use crate::input::{check_memory, limit};
use crate::text;

const ELLIPSE_CORNERS: u32 = 32;
/// Cells and edges that the shapes of one map may visit.
pub(super) const MAX_WORK: u64 = 1 << 28;
/// Rows and columns that the edges of one shape may cross.
const MAX_CROSSINGS: f64 = (1 << 21) as f64;

/// Neighbouring cells of one row.
pub(super) struct RowRun {
    pub row: i32,
    pub along: RangeInclusive<i32>,
}

#[derive(Clone, Debug)]
pub(super) struct Outline {
    /// Never empty.
    pub points: Vec<Point>,
    pub is_closed: bool,
}

impl Outline {
    pub(super) fn rectangle([width, height]: Point) -> Self {
        Self {
            points: vec![[0.0, 0.0], [width, 0.0], [width, height], [0.0, height]],
            is_closed: true,
        }
    }

    /// A rectangle that is rounded by half its shorter side.
    pub(super) fn capsule(size: Point) -> Self {
        let (radius, per_quarter) = (size[0].min(size[1]).max(0.0) / 2.0, ELLIPSE_CORNERS / 4);
        let is_far = [[true, true], [false, true], [false, false], [true, false]];
        let quarters = (0..).zip(is_far).flat_map(|(quarter, is_far): (u32, _)| {
            let centre = [0, 1].map(|i| if is_far[i] { size[i] - radius } else { radius });
            (0..=per_quarter).map(move |step| {
                let turns = f64::from(quarter * per_quarter + step) / f64::from(ELLIPSE_CORNERS);
                sum(centre, turned([radius, 0.0], 360.0 * turns))
            })
        });
        Self { points: quarters.collect(), is_closed: true }
    }

    /// The shape in an object's child element, relative to the object's origin; `None` for a
    /// rectangle.
    pub(super) fn named(object: Element<'_>, size: Point) -> Result<Option<Self>> {
        let tags = ["polygon", "polyline", "ellipse", "capsule", "point"];
        let Some(shape) = object.children().find(|child| tags.contains(&child.tag())) else {
            return Ok(None);
        };
        let point = |pair: &str| {
            let (x, y) = pair.split_once(',').unwrap_or((pair, ""));
            Ok([text::number(x)?, text::number(y)?])
        };
        let on_ellipse = |corner| {
            let unit = turned([0.5, 0.0], 360.0 * f64::from(corner) / f64::from(ELLIPSE_CORNERS));
            [0, 1].map(|axis| (0.5 + unit[axis]) * size[axis])
        };
        let points = match shape.tag() {
            "ellipse" => (0..ELLIPSE_CORNERS).map(on_ellipse).collect(),
            "capsule" => return Ok(Some(Self::capsule(size))),
            _ => {
                let text = shape.get("points").unwrap_or("0,0");
                // Four bytes of text make a point, in a list that doubles as it grows.
                check_memory((text.len() / 2).saturating_mul(size_of::<Point>()))?;
                let pairs = text.split_whitespace();
                pairs.map(point).collect::<Result<_>>().map_err(|error| shape.blame(error))?
            }
        };
        Ok(Some(Self { points, is_closed: shape.tag() != "polyline" }))
    }

    pub(super) fn map(mut self, change: impl Fn(Point) -> Point) -> Self {
        self.points.iter_mut().for_each(|point| *point = change(*point));
        self
    }

    pub(super) fn middle(&self) -> Point {
        let count = self.points.len() as f64;
        [0, 1].map(|axis| self.points.iter().map(|point| point[axis]).sum::<f64>() / count)
    }

    fn edges(&self) -> impl Iterator<Item = [Point; 2]> {
        let last =
            self.points.last().filter(|_| self.is_closed).map(|&last| [last, self.points[0]]);
        self.points.windows(2).map(|pair| [pair[0], pair[1]]).chain(last)
    }
}

/// A point rotated about the origin, clockwise on the screen.
pub(super) fn turned([x, y]: Point, degrees: f64) -> Point {
    let (sin, cos) = libm::sincos(degrees.to_radians());
    [x * cos - y * sin, x * sin + y * cos]
}

pub(super) fn sum(a: Point, b: Point) -> Point {
    [a[0] + b[0], a[1] + b[1]]
}

/// Rasterises shapes in axial coordinates into cells, clipped to `bounds`.
pub(super) struct Cover<'a> {
    pub plane: &'a Plane,
    pub bounds: [Cell; 2],
    pub work_left: &'a mut u64,
}

impl Cover<'_> {
    /// The cells whose middles are inside. A `barrier` also gets a cell wherever a step would cross
    /// it without ending inside, so that it blocks however thin it is. A tiny shape gets one cell.
    pub(super) fn cells(
        &mut self,
        outline: &Outline,
        barrier: bool,
    ) -> Result<impl Iterator<Item = Cell> + use<>> {
        // Shrunk a little, so that an edge between two tiles belongs to the inner one.
        let middle = outline.middle();
        let nudge = |p: Point| [0, 1].map(|i| p[i] + (middle[i] - p[i]).clamp(-1.0, 1.0) * 1e-5);
        let outline = outline.clone().map(nudge);
        let runs = self.inside(&outline)?;
        let mut others = if barrier { self.crossed(&outline, &runs)? } else { BTreeSet::new() };
        if runs.is_empty() && others.is_empty() {
            others.insert(self.plane.cell_at(middle));
        }
        Ok(runs
            .into_iter()
            .flat_map(|RowRun { row, along }| along.map(move |q| [q, row]))
            .chain(others))
    }

    /// The cells whose middles are inside, as runs sorted by row and then along it. The time
    /// depends on the number of rows, and not of cells.
    pub(super) fn inside(&mut self, outline: &Outline) -> Result<Vec<RowRun>> {
        let [min, max] = self.bounds;
        let lines = |[a, b]: [Point; 2]| {
            let along = |i: usize| (a[i] - b[i]).abs().min(max[i].abs_diff(min[i]).into());
            along(0) + along(1)
        };
        if outline.edges().map(lines).sum::<f64>() > MAX_CROSSINGS {
            return Err(limit(format!(
                "a shape's edges cross over {MAX_CROSSINGS} rows and columns"
            )));
        }
        if !outline.is_closed {
            return Ok(Vec::new());
        }
        let mut crossings = Vec::new();
        for [a, b] in outline.edges() {
            let rows = self.between(a[1], b[1], min[1]..=max[1])?;
            crossings.extend(rows.map(|r| (r, at_line([a, b], [a[1], b[1]], r)[0])));
        }
        crossings.sort_by(|a, b| a.0.cmp(&b.0).then(a.1.total_cmp(&b.1)));
        let mut runs = Vec::new();
        for &[(r, enter), (_, leave)] in crossings.as_chunks().0 {
            let along = self.between(enter, leave, min[0]..=max[0])?;
            runs.extend((!along.is_empty()).then_some(RowRun { row: r, along }));
        }
        Ok(runs)
    }

    /// A cell for each step that an edge crosses, unless the step has an end `inside` already.
    fn crossed(&mut self, outline: &Outline, inside: &[RowRun]) -> Result<BTreeSet<Cell>> {
        let is_inside = |[q, r]: Cell| {
            let next = inside.partition_point(|run| (run.row, *run.along.end()) < (r, q));
            inside.get(next).is_some_and(|run| run.row == r && run.along.contains(&q))
        };
        let [min, max] = self.bounds;
        let mut cells = BTreeSet::new();
        // Steps run along lines of equal r, of equal q, and on hex of equal q + r.
        for [wq, wr] in
            [[0, 1], [1, 0], [1, 1]].into_iter().take(2 + usize::from(self.plane.is_hex()))
        {
            let lines = min[0] * wq + min[1] * wr..=max[0] * wq + max[1] * wr;
            for edge in outline.edges() {
                let ends = edge.map(|[q, r]| q * f64::from(wq) + r * f64::from(wr));
                for line in self.between(ends[0], ends[1], lines.clone())? {
                    let along = at_line(edge, ends, line)[wq as usize].clamp(-1e9, 1e9);
                    let cell = |at: f64| match at as i32 {
                        q if wq == 0 => [q, line],
                        r => [line - r * wr, r],
                    };
                    if !is_inside(cell(along.floor())) && !is_inside(cell(along.ceil())) {
                        cells.insert(cell(along.round()));
                    }
                }
            }
        }
        Ok(cells)
    }

    /// The whole numbers from the lesser value up to but not including the greater, clipped to
    /// `within`. They are charged to `work_left`.
    fn between(
        &mut self,
        a: f64,
        b: f64,
        within: RangeInclusive<i32>,
    ) -> Result<RangeInclusive<i32>> {
        let first = (a.min(b).ceil() as i32).max(*within.start());
        let last = ((a.max(b).ceil() - 1.0) as i32).min(*within.end());
        let work = 1 + (i64::from(last) - i64::from(first)).max(0) as u64;
        *self.work_left = self.work_left.checked_sub(work).ok_or_else(too_much_work)?;
        Ok(first..=last)
    }
}

pub(super) fn too_much_work() -> wayworld::Error {
    limit(format!("the map's layers and shapes cover more than {MAX_WORK} tiles in all"))
}

/// The point on an edge where a linear function equals `line`. `ends` are its values at the ends.
fn at_line([a, b]: [Point; 2], ends: Point, line: i32) -> Point {
    let along = (f64::from(line) - ends[0]) / (ends[1] - ends[0]);
    [0, 1].map(|axis| a[axis] + (b[axis] - a[axis]) * along)
}
