//! Asking about boxes and shadows, beside a test of the frustum alone.
//!
//! An eighth of the boxes stand in caves. Rays go to each box's corners and middle, and the section
//! fails if we cull a box that one reaches.
//!
//! For shadows, the peer takes the chunks in range that touch the frustum after it has been swept
//! towards the sun. Rays go to the sun from the ends of 1,681 rays of the camera, and the section
//! fails if we lack a chunk that one meets.

use std::array::from_fn;
use std::collections::BTreeSet;

use wayworld::terrain::VoxelChunkKey;
use wayworld::visibility::DrawSet;

use super::rays::{Matter, Ray, Vector, View};
use super::scene::{Scene, for_each_place};
use crate::measure::{Random, heading, quickest};
use crate::section::Outcome;

const CAMERAS: usize = 100;
const PEOPLE: usize = 4000;
const PERSON: Vector = [0.6, 1.8, 0.6];
/// The sun is 30° over the horizon.
const LIGHT: Vector = [0.7, -0.5, 0.51];
/// Rays along each side of a picture, from whose ends more rays go to the light.
const RAYS: usize = 41;
const ROUNDS: usize = 3;

/// The inward normals of the four sides of a view.
fn sides(view: &View) -> [Vector; 4] {
    let ([right, up, forward], half) = (view.axes(), (view.size / 2.0).to_radians().tan());
    [(right, view.aspect), (right.map(|v| -v), view.aspect), (up, 1.0), (up.map(|v| -v), 1.0)]
        .map(|(axis, stretch)| from_fn(|a| axis[a] + forward[a] * half * stretch))
}

/// The usual test: the corner that is farthest inside must be inside every plane.
fn touches(planes: &[Vector], eye: Vector, [min, max]: [Vector; 2]) -> bool {
    planes.iter().all(|normal| {
        let along = |a: usize| normal[a] * (if normal[a] > 0.0 { max[a] } else { min[a] } - eye[a]);
        along(0) + along(1) + along(2) >= 0.0
    })
}

/// Whether a ray from the eye gets to a corner or the middle of a box.
fn is_reached(scene: &Scene, view: &View, [min, max]: [Vector; 2]) -> bool {
    let corners = (0..8).map(|at| from_fn(|a| if at >> a & 1 == 0 { min[a] } else { max[a] }));
    corners.chain([from_fn(|a| (min[a] + max[a]) / 2.0)]).any(|point: Vector| {
        let way: Vector = from_fn(|a| point[a] - view.eye[a]);
        let distance = way.iter().map(|v| v * v).sum::<f64>().sqrt();
        view.is_in_range(point)
            && touches(&sides(view), view.eye, [point; 2])
            && Ray::new(view.eye, way, distance).free_length(scene.matter()) >= distance
    })
}

pub(super) fn against_the_frustum() -> Outcome {
    heading(&["World", "Cameras", "Reached by rays", "Frustum", "Ours", "Frustum ns", "Ours ns"]);
    for_each_place(CAMERAS, |scene, place, views| {
        let random = &mut Random(4);
        let people = Vec::from_iter((0..PEOPLE).map(|at| {
            let feet = scene.floor(at % 8 == 0, random).map(|v| f64::from(v) + 0.01);
            [feet, from_fn(|a| feet[a] + PERSON[a])]
        }));
        let (mut set, mut counts, mut times) = (DrawSet::default(), [0; 3], [0.0; 2]);
        for view in views {
            scene.map.cull(&view.camera(), &mut set)?;
            let planes = sides(view);
            let theirs =
                |it: &&[Vector; 2]| touches(&planes, view.eye, **it) && view.is_in_range(it[0]);
            let ours = |&&[min, max]: &&[Vector; 2]| set.sees(min, max);
            let reached = Vec::from_iter(people.iter().filter(|&&it| is_reached(scene, view, it)));
            if let Some(missed) = reached.iter().find(|person| !ours(person)) {
                return Err(format!("{view:?} misses {missed:?}").into());
            }
            let (theirs, ours) =
                (|| people.iter().filter(theirs).count(), || people.iter().filter(ours).count());
            counts = [counts[0] + reached.len(), counts[1] + theirs(), counts[2] + ours()];
            times = [times[0] + quickest(ROUNDS, theirs), times[1] + quickest(ROUNDS, ours)];
        }
        let [reached, theirs, ours] = counts.map(|sum| sum as f64 / views.len() as f64);
        let [their_time, our_time] = times.map(|sum| sum * 1e3 / (views.len() * PEOPLE) as f64);
        println!(
            "| {} | {place} | {reached:.1} | {theirs:.0} | {ours:.1} | {their_time:.0} | {our_time:.0} |",
            scene.name,
        );
        Ok(())
    })
}

/// The planes of a view's frustum after it has been swept towards the light: those of its sides
/// that the sweep moves away from, and one through each edge of its outline as the light sees it.
fn swept_sides(view: &View) -> Vec<Vector> {
    let along_light = |normal: &Vector| (0..3).map(|a| normal[a] * LIGHT[a]).sum::<f64>();
    let (kept, dropped): (Vec<_>, Vec<_>) =
        sides(view).into_iter().partition(|it| along_light(it) <= 0.0);
    let between =
        |(a, b): (&Vector, &Vector)| from_fn(|i| a[i] * along_light(b) - b[i] * along_light(a));
    let pairs = kept.iter().flat_map(|a| dropped.iter().map(move |b| (a, b)));
    pairs.map(between).chain(kept.iter().copied()).collect()
}

/// The chunks in range that are between the light and the ends of a view's rays.
fn shading(scene: &Scene, view: &View) -> Vec<VoxelChunkKey> {
    let (mut found, matter) = (BTreeSet::new(), scene.matter());
    for ray in view.rays(RAYS) {
        let end = ray.at(ray.free_length(&matter) - 1e-3);
        let to_light = Ray::new(end, LIGHT.map(|v| -v), 1e3);
        to_light.cast(|voxel, distance| {
            let is_in_range = view.is_in_range(to_light.at(distance));
            found.extend(
                (is_in_range && matter(voxel) != Matter::Air)
                    .then(|| VoxelChunkKey::containing(voxel)),
            );
            is_in_range
        });
    }
    found.into_iter().collect()
}

pub(super) fn shadows() -> Outcome {
    heading(&[
        "World",
        "Cameras",
        "Found by rays",
        "Swept frustum",
        "Ours",
        "Cull µs",
        "With the light µs",
    ]);
    for_each_place(CAMERAS, |scene, place, views| {
        let (mut set, mut counts, keys) = (DrawSet::default(), [0; 3], scene.map.keys());
        for view in views {
            scene.map.cull(&view.camera().with_light(LIGHT), &mut set)?;
            let (needed, planes) = (shading(scene, view), swept_sides(view));
            if let Some(key) = needed.iter().find(|key| !set.shadow_casters().contains(key)) {
                return Err(format!("{key} casts a shadow into {view:?}").into());
            }
            let is_swept = |key: &VoxelChunkKey| {
                let [min, max] = [0, 16].map(|by| key.origin().map(|v| f64::from(v + by)));
                let nearest = from_fn(|a| view.eye[a].clamp(min[a], max[a]));
                view.is_in_range(nearest) && touches(&planes, view.eye, [min, max])
            };
            let swept = Vec::from_iter(keys.iter().copied().filter(is_swept));
            let lists = [&needed, &swept, set.shadow_casters()];
            counts = from_fn(|at| counts[at] + scene.count_drawable(lists[at]));
        }
        let [dark, lit] = [None, Some(LIGHT)].map(|light| {
            let cameras = views
                .iter()
                .map(|view| light.into_iter().fold(view.camera(), |it, way| it.with_light(way)));
            let cull = || {
                cameras.clone().filter(|camera| scene.map.cull(camera, &mut set).is_ok()).count()
            };
            quickest(ROUNDS, cull) / views.len() as f64
        });
        let [needed, theirs, ours] = counts.map(|sum| sum as f64 / views.len() as f64);
        println!(
            "| {} | {place} | {needed:.0} | {theirs:.0} | {ours:.0} | {dark:.0} | {lit:.0} |",
            scene.name,
        );
        Ok(())
    })
}
