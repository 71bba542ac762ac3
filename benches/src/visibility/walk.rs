//! Draw sets: their size, their cost, and whether they have holes.

use std::collections::HashMap;

use wayworld::terrain::VoxelChunkKey;
use wayworld::visibility::{ChunkMesh, DrawSet};

use super::baseline::Baseline;
use super::rays::View;
use super::scene::{RADIUS, Scene, scenes, view_from};
use crate::measure::{Random, heading, quickest};
use crate::report::headline;
use crate::section::Outcome;

const CAMERAS: usize = 500;
/// Rays along each side of a picture.
const RAYS: usize = 25;
const ROUNDS: usize = 7;

pub(super) fn against_face_pairs() -> Outcome {
    println!("Means of {CAMERAS} cameras at radius {RADIUS}, in chunks with an exposed face.\n");
    heading(&[
        "World",
        "Cameras",
        "Hit by rays",
        "Baseline",
        "Ours",
        "Ratio",
        "Baseline µs",
        "Ours µs",
        "Ratio",
    ]);
    let mut counts = Vec::new();
    for scene in scenes(RADIUS + 1) {
        let scene = scene?;
        for (place, is_in_cave) in [("surface", false), ("caves", true)] {
            let random = &mut Random(1);
            let views = [(); CAMERAS].map(|()| view_from(scene.floor(is_in_cave, random), random));
            let (row, drawn) = compare(&scene, &views)?;
            println!("| {} | {place} | {row} |", scene.name);
            counts.extend((scene.name == "Minecraft").then_some(drawn));
        }
    }
    if let [[surface, their_surface], [caves, their_caves]] = counts[..] {
        let shares = format!("{:.2}× and {:.2}×", surface / their_surface, caves / their_caves);
        headline(
            "Chunks to draw in a Minecraft world, on the surface and in caves",
            &format!("{surface:.0} and {caves:.0}"),
            &format!("{shares} those of a walk by face pairs"),
        );
    }
    Ok(())
}

/// The cells of a row, and the chunks that we and the baseline draw.
fn compare(scene: &Scene, views: &[View]) -> Outcome<(String, [f64; 2])> {
    let (mut baseline, mut set) = (Baseline::new(&scene.map), DrawSet::default());
    let (mut known, mut mesh) = (HashMap::new(), ChunkMesh::default());
    let mut drawable = |keys: &[VoxelChunkKey]| {
        let mut has_face = |key| scene.map.mesh(key, &mut mesh).is_ok() && !mesh.is_empty();
        keys.iter().filter(|&&key| *known.entry(key).or_insert_with(|| has_face(key))).count()
    };
    let [mut hit, mut holes, mut theirs, mut ours] = [0; 4];
    for view in views {
        baseline.walk(view);
        scene.map.cull(&view.camera(), &mut set)?;
        let hits = view.hits(RAYS, |voxel| scene.at(voxel));
        let hits = Vec::from_iter(hits.into_iter().map(VoxelChunkKey::from));
        if !hits.iter().all(|key| baseline.drawn.contains(key)) {
            return Err(format!("the baseline has a hole at {view:?}").into());
        }
        holes += hits.iter().filter(|key| !set.chunks().contains(key)).count();
        hit += drawable(&hits);
        theirs += drawable(&baseline.drawn);
        ours += drawable(set.chunks());
    }
    if holes > 0 {
        return Err(format!("{holes} chunks that rays hit are not drawn").into());
    }
    let their_time = quickest(ROUNDS, || views.iter().for_each(|view| baseline.walk(view)));
    let cull =
        |set: &mut _| views.iter().filter(|v| scene.map.cull(&v.camera(), set).is_ok()).count();
    let our_time = quickest(ROUNDS, || cull(&mut set));
    let [hit, theirs, ours] = [hit, theirs, ours].map(|sum| sum as f64 / views.len() as f64);
    let [their_time, our_time] = [their_time, our_time].map(|sum| sum / views.len() as f64);
    let row = format!(
        "{hit:.0} | {theirs:.0} | {ours:.0} | {:.2}× | {their_time:.1} | {our_time:.1} | {:.2}×",
        ours / theirs,
        our_time / their_time,
    );
    Ok((row, [ours, theirs]))
}
