//! Chunks fetched on a walk through caves, beside loading by distance.

use std::collections::{HashMap, HashSet, VecDeque};
use std::sync::Arc;

use wayworld::terrain::VoxelChunkKey;
use wayworld::visibility::{ChunkLoader, ChunkOrder, SightSettings, Streamer, Subject};

use super::scene::{RADIUS, Scene, scenes, view_from};
use crate::measure::{Random, heading, timed};
use crate::section::Outcome;

const FRAMES_A_STEP: usize = 10;

pub(super) fn against_distance() -> Outcome {
    println!("Chunks that are not air. Requests also count air, and those that are cancelled.\n");
    heading(&[
        "World",
        "Steps",
        "Radius",
        "By distance",
        "Fetched",
        "Ratio",
        "Requests",
        "Update µs",
    ]);
    for scene in scenes(RADIUS) {
        let scene = scene?;
        let random = &mut Random(2);
        let trails = (0..30).map(|_| longest_trail(&scene, scene.floor(true, random)));
        let trail = trails.max_by_key(Vec::len).unwrap_or_default();
        for radius in [8, RADIUS] {
            let theirs = in_range(&scene, &trail, radius);
            let (ours, requests, time) = fetched(&scene, &trail, radius)?;
            println!(
                "| {} | {} | {radius} | {theirs} | {ours} | {:.2}× | {requests} | {time:.1} |",
                scene.name,
                trail.len(),
                ours as f64 / theirs as f64,
            );
        }
    }
    Ok(())
}

/// The way on foot from `start` to the cave floor that is farthest from it.
fn longest_trail(scene: &Scene, start: [i32; 3]) -> Vec<[i32; 3]> {
    let (mut came_from, mut queue) = (HashMap::from([(start, None)]), VecDeque::from([start]));
    let mut last = start;
    while let Some(at) = queue.pop_front() {
        last = at;
        for ([dx, dz], dy) in [[1, 0], [-1, 0], [0, 1], [0, -1]]
            .into_iter()
            .flat_map(|way| (-1..=1).map(move |dy| (way, dy)))
        {
            let next = [at[0] + dx, at[1] + dy, at[2] + dz];
            if !came_from.contains_key(&next)
                && scene.area.contains([next[0], next[2]])
                && scene.is_in_cave(next)
            {
                came_from.insert(next, Some(at));
                queue.push_back(next);
            }
        }
    }
    std::iter::successors(Some(last), |at| came_from[at]).collect()
}

/// Each chunk counts once, as if none were ever unloaded.
fn in_range(scene: &Scene, trail: &[[i32; 3]], radius: i32) -> usize {
    let centers: HashSet<_> =
        trail.iter().map(|&[x, y, z]| VoxelChunkKey::containing([x, y + 1, z])).collect();
    let is_near = |key: &VoxelChunkKey, center: &VoxelChunkKey| {
        let gaps =
            [key.x - center.x, key.y - center.y, key.z - center.z].map(|v| (v.abs() - 1).max(0));
        gaps.iter().map(|gap| gap * gap).sum::<i32>() < radius * radius
    };
    scene.map.keys().iter().filter(|key| centers.iter().any(|center| is_near(key, center))).count()
}

/// Chunks that are not air, requests, and an update's mean time. Replies come by the next frame.
fn fetched(scene: &Scene, trail: &[[i32; 3]], radius: i32) -> Outcome<(usize, u64, f64)> {
    let settings = SightSettings::default().with_tiles_in_flight(0);
    let mut streamer = Streamer::new(scene.terrain.info(), &settings)?;
    let (loader, random) = (ChunkLoader::new(Arc::clone(&scene.terrain), 0)?, &mut Random(3));
    let mut camera = |at| view_from(at, random).camera().with_radius(radius as u32);
    let observer = streamer.add_observer(&camera(trail[0]))?;
    let (mut fetches, mut time) = (0, 0.0);
    for &at in trail.iter().flat_map(|at| [at; FRAMES_A_STEP]) {
        streamer.set_camera(observer, &camera(at))?;
        time += timed(|| streamer.update()).1;
        streamer.drain_events().for_each(drop);
        for order in Vec::from_iter(streamer.drain_orders()) {
            if let ChunkOrder::Fetch(request) = order {
                let Subject::Chunk(key) = request.subject() else {
                    return Err("not a chunk".into());
                };
                streamer.receive(loader.answer(request));
                fetches += usize::from(scene.map.get(key).is_some());
            }
        }
    }
    Ok((fetches, streamer.stats().requested, time / (trail.len() * FRAMES_A_STEP) as f64))
}
