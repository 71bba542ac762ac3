//! Generated tile maps of the kinds that jump point search likes least.

use std::sync::Arc;

use wayworld::terrain::TileMap;

use crate::levels::Level;
use crate::measure::Random;
use crate::section::Outcome;

const SIDE: usize = 512;

/// A map on which this share of the tiles are walls.
pub(crate) fn random(percent: usize) -> Outcome<Level> {
    let mut random = Random(7);
    let is_open = Vec::from_iter((0..SIDE * SIDE).map(|_| random.below(100) >= percent));
    level(format!("random, {percent}% walls"), &is_open)
}

/// A maze with one way between any two rooms, dug depth first. Its corridors are `width` tiles wide.
pub(crate) fn perfect(width: usize) -> Outcome<Level> {
    let (pitch, mut random) = (width + 1, Random(7));
    let (mut is_open, mut trail) = (vec![false; SIDE * SIDE], vec![[1, 1]]);
    while let Some(&[x, z]) = trail.last() {
        let around = [
            [x + pitch, z],
            [x, z + pitch],
            [x.wrapping_sub(pitch), z],
            [x, z.wrapping_sub(pitch)],
        ];
        let is_new = |&[x, z]: &[usize; 2]| x.max(z) < SIDE - width && !is_open[z * SIDE + x];
        let fresh = Vec::from_iter(around.into_iter().filter(is_new));
        if fresh.is_empty() {
            trail.pop();
            continue;
        }
        let next = random.pick(&fresh);
        for row in z.min(next[1])..z.max(next[1]) + width {
            is_open[row * SIDE..][x.min(next[0])..x.max(next[0]) + width].fill(true);
        }
        trail.push(next);
    }
    level(format!("maze, {width} wide"), &is_open)
}

fn level(name: String, is_open: &[bool]) -> Outcome<Level> {
    let text = |row: &[bool]| String::from_iter(row.iter().map(|&it| if it { '.' } else { '#' }));
    let rows = Vec::from_iter(is_open.chunks(SIDE).map(text));
    let terrain = Arc::new(TileMap::from_rows(&Vec::from_iter(rows.iter().map(String::as_str)))?);
    Ok(Level { name, path: None, terrain, settings: Default::default() })
}
