//! The flood fill beside one that queues single voxels.

use std::array::from_fn;
use std::hint::black_box;

use wayworld::visibility::{ChunkMesh, Face, Opacity, Openings};

use super::scene::scenes;
use crate::measure::{heading, quickest};
use crate::section::Outcome;

const ROUNDS: usize = 15;

pub(super) fn against_a_queue() -> Outcome {
    heading(&[
        "World",
        "Mixed chunks",
        "Queue ns",
        "Ours ns, with openings",
        "Ratio",
        "ChunkMesh µs",
    ]);
    for scene in scenes(0) {
        let scene = scene?;
        let (mut keys, mut bits, mut bytes) = (Vec::new(), Vec::<Opacity>::new(), Vec::new());
        for key in scene.map.keys() {
            let opacity = scene.map.get(key).ok_or("a chunk has gone")?.opacity();
            let voxels: [bool; 4096] =
                from_fn(|at| opacity.get([0, 4, 8].map(|by| at as i32 >> by)));
            if voxels.contains(&true) && voxels.contains(&false) {
                if queue_fill(&voxels) != Openings::new(opacity).bits() {
                    return Err(format!("the fills differ on {key}").into());
                }
                keys.push(key);
                bits.push(opacity.clone());
                bytes.push(voxels);
            }
        }
        let theirs = quickest(ROUNDS, || bytes.iter().for_each(|v| _ = black_box(queue_fill(v))));
        let ours = quickest(ROUNDS, || bits.iter().for_each(|v| _ = black_box(Openings::new(v))));
        let mut mesh = ChunkMesh::default();
        let meshing =
            quickest(3, || keys.iter().try_for_each(|&key| scene.map.mesh(key, &mut mesh)));
        let [theirs, ours, meshing] = [theirs, ours, meshing].map(|time| time / keys.len() as f64);
        println!(
            "| {} | {} | {:.0} | {:.0} | {:.1}× | {meshing:.1} |",
            scene.name,
            keys.len(),
            theirs * 1e3,
            ours * 1e3,
            theirs / ours,
        );
    }
    Ok(())
}

/// Floods from each clear voxel on the boundary, and stops once every pair is joined.
fn queue_fill(opaque: &[bool; 4096]) -> u16 {
    let (mut closed, mut queue, mut pairs) = (*opaque, [0_u16; 4096], 0);
    for row in 0..256 {
        let is_on_boundary = matches!(row % 16, 0 | 15) || matches!(row / 16, 0 | 15);
        for start in (row * 16..row * 16 + 16).step_by(if is_on_boundary { 1 } else { 15 }) {
            if std::mem::replace(&mut closed[start], true) {
                continue;
            }
            queue[0] = start as u16;
            let (mut next, mut end, mut faces) = (0, 1, 0_u8);
            while next < end {
                let at = usize::from(queue[next % 4096]);
                next += 1;
                for face in 0..6 {
                    let (shift, is_positive) = (face / 2 * 4, face % 2 == 1);
                    let beside =
                        if is_positive { at + (1 << shift) } else { at.wrapping_sub(1 << shift) };
                    if at >> shift & 15 == if is_positive { 15 } else { 0 } {
                        faces |= 1 << face;
                    } else if !closed[beside % 4096] {
                        closed[beside % 4096] = true;
                        queue[end % 4096] = beside as u16;
                        end += 1;
                    }
                }
            }
            for (bit, [a, b]) in Face::PAIRS.into_iter().enumerate() {
                pairs |= u16::from(faces >> a as u8 & faces >> b as u8 & 1) << bit;
            }
            if pairs == 0x7FFF {
                return pairs;
            }
        }
    }
    pairs
}
