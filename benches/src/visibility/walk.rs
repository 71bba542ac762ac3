//! Draw sets: their size, their cost, and whether they have holes.
//!
//! Cameras are at eye height, with a 70° view and a radius of 16 chunks. Only chunks with an
//! exposed face are counted. "Minecraft" is a real region, mirrored at its edges.

use std::collections::BTreeSet;

use wayworld::terrain::VoxelChunkKey;
use wayworld::visibility::{DrawSet, Occlusion};

use super::baseline::Baseline;
use super::rays::View;
use super::scene::{RADIUS, Scene, for_each_place};
use crate::measure::{heading, quickest};
use crate::report::headline;
use crate::section::Outcome;

const CAMERAS: usize = 500;
const ROUNDS: usize = 5;
const SETTINGS: [Occlusion; 3] = [Occlusion::Off, Occlusion::Coarse, Occlusion::Fine];
/// The first of those cameras, which are checked for holes.
const CHECKED_CAMERAS: usize = 40;
/// Rays along each side of a picture: 625 and 100,489 in all.
const SPARSE_RAYS: usize = 25;
const DENSE_RAYS: usize = 317;

/// The means of some cameras.
#[derive(Clone, Copy)]
struct Cost {
    chunks: f64,
    microseconds: f64,
}

pub(super) fn against_face_pairs() -> Outcome {
    println!("Means of {CAMERAS} cameras at radius {RADIUS}, in chunks with an exposed face.\n");
    heading(&["World", "Cameras", "Baseline", "`Off`", "`Coarse`", "`Fine`"]);
    let mut in_minecraft = Vec::new();
    for_each_place(CAMERAS, |scene, place, views| {
        let [off, default, fine] = SETTINGS.map(|occlusion| our_cost(scene, views, occlusion));
        let costs = [baseline_cost(scene, views), off?, default?, fine?];
        let cells = costs.map(|cost| format!("{:.0} / {:.0}", cost.chunks, cost.microseconds));
        println!("| {} | {place} | {} |", scene.name, cells.join(" | "));
        let [baseline, _, default, _] = costs;
        in_minecraft.extend((scene.name == "Minecraft").then_some([default, baseline]));
        Ok(())
    })?;
    if let [[surface, their_surface], [caves, their_caves]] = in_minecraft[..] {
        let beside = format!(
            "{:.2}× and {:.2}× as many as plain cave culling, in {:.1}× and {:.1}× its time",
            surface.chunks / their_surface.chunks,
            caves.chunks / their_caves.chunks,
            surface.microseconds / their_surface.microseconds,
            caves.microseconds / their_caves.microseconds,
        );
        headline(
            "Chunks to draw in a Minecraft world, on the surface and in caves",
            &format!("{:.0} and {:.0}", surface.chunks, caves.chunks),
            &beside,
        );
    }
    Ok(())
}

fn baseline_cost(scene: &Scene, views: &[View]) -> Cost {
    let (mut baseline, mut chunks) = (Baseline::new(&scene.map), 0);
    for view in views {
        baseline.walk(view);
        chunks += scene.count_drawable(&baseline.drawn);
    }
    let time = quickest(ROUNDS, || views.iter().for_each(|view| baseline.walk(view)));
    Cost { chunks: chunks as f64 / views.len() as f64, microseconds: time / views.len() as f64 }
}

fn our_cost(scene: &Scene, views: &[View], occlusion: Occlusion) -> Outcome<Cost> {
    let (mut set, mut chunks) = (DrawSet::default(), 0);
    let cull =
        |view: &View, set: &mut _| scene.map.cull(&view.camera().with_occlusion(occlusion), set);
    for view in views {
        cull(view, &mut set)?;
        chunks += scene.count_drawable(set.chunks());
    }
    let time =
        quickest(ROUNDS, || views.iter().filter(|view| cull(view, &mut set).is_ok()).count());
    Ok(Cost { chunks: chunks as f64 / views.len() as f64, microseconds: time / views.len() as f64 })
}

/// It fails at the first hole, in our sets or the baseline's.
pub(super) fn against_rays() -> Outcome {
    heading(&["World", "Cameras", "Hit by 625 rays", "Hit by 100,489", "Off", "Default", "Fine"]);
    for_each_place(CHECKED_CAMERAS, |scene, place, views| {
        let (mut baseline, mut set) = (Baseline::new(&scene.map), DrawSet::default());
        let (mut hit, mut drawn) = ([0; 2], [0; 3]);
        for view in views {
            let mut hits = BTreeSet::new();
            for (rays, hit) in [SPARSE_RAYS, DENSE_RAYS].into_iter().zip(&mut hit) {
                let keys =
                    Vec::from_iter(view.hits(rays, scene.matter()).into_iter().map(Into::into));
                *hit += scene.count_drawable(&keys);
                hits.extend(keys);
            }
            let check = |keys: &[VoxelChunkKey]| match hits.iter().find(|key| !keys.contains(key)) {
                Some(key) => Err(format!("{key} is a hole in {view:?}")),
                None => Ok(scene.count_drawable(keys)),
            };
            baseline.walk(view);
            check(&baseline.drawn)?;
            for (occlusion, drawn) in SETTINGS.into_iter().zip(&mut drawn) {
                scene.map.cull(&view.camera().with_occlusion(occlusion), &mut set)?;
                *drawn += check(set.chunks())?;
            }
        }
        let means =
            hit.iter().chain(&drawn).map(|&sum| format!("{:.0}", sum as f64 / views.len() as f64));
        println!("| {} | {place} | {} |", scene.name, Vec::from_iter(means).join(" | "));
        Ok(())
    })
}
