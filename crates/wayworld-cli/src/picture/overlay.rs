//! Routes and their markers, over a finished view.

use tiny_skia::{FillRule, LineCap, LineJoin, Paint, Path, PathBuilder, Pixmap};
use tiny_skia::{Stroke, StrokeDash, Transform};
use wayworld::Result;

use super::marks::{Dot, LONG_SIDE, Projection, RouteLine};

type Rgba = [u8; 4];
type Pixel = [f32; 2];

const ROUTE_COLORS: [Rgba; 6] = [
    [232, 56, 70, 255],
    [132, 72, 214, 255],
    [250, 140, 20, 255],
    [24, 100, 226, 255],
    [226, 62, 170, 255],
    [0, 140, 134, 255],
];
const WHITE: Rgba = [255; 4];
const INK: Rgba = [30, 34, 52, 255];
const SHADOW: Rgba = [20, 24, 40, 64];
/// Pixels between the points at which a line is tested for being hidden.
const PROBE_SPACING: f32 = 3.0;

/// A projected line, split into its visible and its occluded parts.
struct Line {
    seen: Option<Path>,
    hidden: Option<Path>,
}

/// Draws the dots, then each route as an outlined line, dashed where it is hidden, from a ring to a
/// target.
pub(super) fn draw(
    pixmap: Pixmap,
    mut view: impl Projection,
    dots: &[Dot],
    routes: &[RouteLine],
) -> Result<Pixmap> {
    let mut canvas = Painter(pixmap);
    for &Dot { position, radius, color: [red, green, blue] } in dots {
        canvas.discs(
            view.project(position),
            radius,
            &[(1.3, SHADOW), (1.0, [red, green, blue, 255])],
        );
    }
    // Lines get thinner as they get more numerous.
    let width = (4.6 / (routes.len() as f32).powf(0.22)).max(1.2);
    let colored = || routes.iter().zip(ROUTE_COLORS.into_iter().cycle());
    for (route, color) in colored() {
        let line = trace(&mut view, &route.waypoints)?;
        canvas.stroke(&line.hidden, faded(INK, 110), width * 0.3, Some(width * 0.7));
        canvas.stroke(&line.seen, faded(WHITE, 130), width * 0.7, None);
        canvas.stroke(&line.seen, INK, width * 0.3, None);

        let line = trace(&mut view, &route.nodes)?;
        canvas.stroke(&line.hidden, faded(WHITE, 170), width * 1.3, Some(width * 1.4));
        canvas.stroke(&line.hidden, faded(color, 215), width * 0.75, Some(width * 1.4));
        canvas.stroke(&line.seen, SHADOW, width * 2.2, None);
        canvas.stroke(&line.seen, WHITE, width * 1.65, None);
        canvas.stroke(&line.seen, color, width, None);

        for &waypoint in &route.waypoints {
            canvas.discs(view.project(waypoint), width, &[(0.75, INK), (0.45, WHITE)]);
        }
    }
    for (route, color) in colored() {
        let (Some(&start), Some(&goal)) = (route.nodes.first(), route.nodes.last()) else {
            continue;
        };
        let ring = [(2.5, SHADOW), (2.2, WHITE), (1.8, color), (0.95, WHITE)];
        let target = [(3.2, SHADOW), (2.9, WHITE), (2.5, INK), (1.8, WHITE), (1.25, color)];
        canvas.discs(view.project(start), width, &ring);
        canvas.discs(view.project(goal), width, &target);
    }
    Ok(canvas.0)
}

fn trace(view: &mut impl Projection, positions: &[[f64; 3]]) -> Result<Line> {
    let mut parts = [PathBuilder::new(), PathBuilder::new()];
    let mut was_hidden = None;
    for (&from, &to) in positions.iter().zip(positions.iter().skip(1)) {
        let (mut last, end) = (view.project(from), view.project(to));
        let length = (end[0] - last[0]).hypot(end[1] - last[1]);
        let pieces = ((length / PROBE_SPACING) as usize).clamp(1, LONG_SIDE);
        for piece in 1..=pieces {
            let share = piece as f64 / pieces as f64;
            let position = [0, 1, 2].map(|i| from[i] + (to[i] - from[i]) * share);
            let is_hidden = view.hides(position)?;
            let part = &mut parts[usize::from(is_hidden)];
            if was_hidden.replace(is_hidden) != Some(is_hidden) {
                part.move_to(last[0], last[1]);
            }
            last = view.project(position);
            part.line_to(last[0], last[1]);
        }
    }
    let [seen, hidden] = parts.map(PathBuilder::finish);
    Ok(Line { seen, hidden })
}

struct Painter(Pixmap);

impl Painter {
    fn stroke(&mut self, path: &Option<Path>, color: Rgba, width: f32, dash: Option<f32>) {
        let Some(path) = path else { return };
        let dash = dash.and_then(|length| StrokeDash::new(vec![length, length * 1.3], 0.0));
        let (line_cap, line_join) = (LineCap::Round, LineJoin::Round);
        let stroke = Stroke { width, line_cap, line_join, dash, ..Stroke::default() };
        self.0.stroke_path(path, &paint(color), &stroke, Transform::identity(), None);
    }

    /// Draws concentric discs, each with its radius as a multiple of `unit`.
    fn discs(&mut self, [x, y]: Pixel, unit: f32, discs: &[(f32, Rgba)]) {
        for &(radius, color) in discs {
            if let Some(disc) = PathBuilder::from_circle(x, y, radius * unit) {
                self.0.fill_path(
                    &disc,
                    &paint(color),
                    FillRule::Winding,
                    Transform::identity(),
                    None,
                );
            }
        }
    }
}

fn faded([red, green, blue, _]: Rgba, alpha: u8) -> Rgba {
    [red, green, blue, alpha]
}

fn paint([red, green, blue, alpha]: Rgba) -> Paint<'static> {
    let mut paint = Paint::default();
    paint.set_color_rgba8(red, green, blue, alpha);
    paint
}
