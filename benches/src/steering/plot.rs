//! Draws the tracks of each scene's first seed.

use std::fmt::Write;
use std::path::Path;

use super::scenes::{MAX_SECONDS, Point, Scene};
use crate::section::Outcome;

const WIDTH: f64 = 900.0;
const CAPTION_HEIGHT: f64 = 22.0;
/// The scenes' numbers, row by row, and each row's height.
const ROWS: [(&[usize], f64); 5] =
    [(&[0, 6], 290.0), (&[2, 3, 8], 170.0), (&[4, 7, 5], 160.0), (&[1], 66.0), (&[9], 56.0)];
/// A track has a point in every so many ticks.
const STRIDE: usize = 8;
/// To keep the file small, a crowd larger than this has only every `CROWD_STRIDE`th track drawn.
const MAX_TRACKS: usize = 50;
/// It shares no factor with the length of any row of starts, so every row and size is drawn.
const CROWD_STRIDE: usize = 7;
/// How far a drawn track may stray from the real one, in pixels.
const TOLERANCE: f64 = 0.5;
/// Of those who go right, and left.
const COLORS: [&str; 2] = ["#d95f02", "#1f78b4"];

pub(crate) fn plot(file: &Path) -> Outcome {
    let (mut panels, mut top) = (String::new(), 0.0);
    for (numbers, height) in ROWS {
        let scenes = Vec::from_iter(numbers.iter().map(|&number| Scene::new(number, 0)));
        let shape = |scene: &Scene| scene.extent[0] / scene.extent[1];
        let (total, mut left) = (scenes.iter().map(shape).sum::<f64>(), 0.0);
        for scene in &scenes {
            let width = WIDTH * shape(scene) / total;
            draw(&mut panels, scene, [left + 4.0, top + CAPTION_HEIGHT], [width - 8.0, height])?;
            left += width;
        }
        top += CAPTION_HEIGHT + height;
    }
    let head = format!(
        r#"<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {WIDTH} {top}" font-family="sans-serif" font-size="12">"#
    );
    Ok(std::fs::write(
        file,
        format!("{head}\n<rect width=\"100%\" height=\"100%\" fill=\"white\"/>\n{panels}</svg>\n"),
    )?)
}

/// A panel's own units are decimetres.
fn draw(svg: &mut String, scene: &Scene, [left, top]: Point, [width, height]: Point) -> Outcome {
    let (frames, [x, z]) = (scene.play(MAX_SECONDS)?.frames, scene.extent.map(|it| 10.0 * it));
    let (scale, units) =
        ((width / x).min(height / z) / 2.0, |point: Point| point.map(|it| 10.0 * it));
    let is_crowd = scene.trips.len() > MAX_TRACKS;
    let note = if is_crowd { format!(" (1 in {CROWD_STRIDE} drawn)") } else { String::new() };
    writeln!(svg, r#"<text x="{left:.0}" y="{}">{}{note}</text>"#, top - 5.0, scene.name)?;
    writeln!(
        svg,
        r#"<g transform="translate({left:.0} {top}) scale({scale:.3}) translate({x:.0} {z:.0})" fill="none" stroke-width="{:.2}">"#,
        0.6 / scale
    )?;
    let floor = ([scene.extent.map(|it| -it), scene.extent], "#f3f3f3");
    for (corners, fill) in
        std::iter::once(floor).chain(scene.walls.iter().map(|&wall| (wall, "#555")))
    {
        let [[left, top], [right, bottom]] = corners.map(units);
        writeln!(
            svg,
            r#"<path d="M{left:.1} {top:.1}H{right:.1}V{bottom:.1}H{left:.1}z" fill="{fill}"/>"#
        )?;
    }
    let digits = usize::from(!is_crowd);
    let stride = if is_crowd { CROWD_STRIDE } else { 1 };
    for (walker, trip) in scene.trips.iter().enumerate().step_by(stride) {
        let track = Vec::from_iter(
            frames.iter().step_by(STRIDE).filter_map(|frame| frame[walker]).map(units),
        );
        let track = simplified(&track, TOLERANCE / scale);
        let (color, end) =
            (COLORS[usize::from(trip.to[0] < trip.from[0])], frames[frames.len() - 1][walker]);
        let points =
            Vec::from_iter(track.iter().map(|[x, z]| format!("{x:.digits$},{z:.digits$}")))
                .join(" ");
        writeln!(svg, r#"<polyline points="{points}" stroke="{color}" opacity=".6"/>"#)?;
        if let Some([x, z]) = end.map(units) {
            writeln!(
                svg,
                r#"<circle cx="{x:.1}" cy="{z:.1}" r="{}" fill="{color}"/>"#,
                10.0 * trip.radius
            )?;
        }
    }
    Ok(writeln!(svg, "</g>")?)
}

/// Drops the points that are within `tolerance` of the line that remains (Douglas-Peucker).
fn simplified(track: &[Point], tolerance: f64) -> Vec<Point> {
    let &[first, _, .., last] = track else { return track.to_vec() };
    let from_first = |point: Point| [point[0] - first[0], point[1] - first[1]];
    let [dx, dz] = from_first(last);
    let distance = |index: usize| {
        let [x, z] = from_first(track[index]);
        let along = ((x * dx + z * dz) / (dx * dx + dz * dz).max(f64::EPSILON)).clamp(0.0, 1.0);
        (x - along * dx).hypot(z - along * dz)
    };
    match (1..track.len() - 1).max_by(|&a, &b| distance(a).total_cmp(&distance(b))) {
        Some(farthest) if distance(farthest) > tolerance => {
            let before = simplified(&track[..=farthest], tolerance);
            [&before[..], &simplified(&track[farthest..], tolerance)[1..]].concat()
        }
        _ => vec![first, last],
    }
}
