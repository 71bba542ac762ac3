//! Blue noise beside `fast_poisson`.

use fast_poisson::Poisson2D;
use wayworld::scatter::BlueNoise;

use crate::measure::{heading, quickest};
use crate::section::Outcome;

const ROUNDS: usize = 5;

/// The distance between the nearest two points.
fn closest(mut points: Vec<[f64; 2]>) -> f64 {
    points.sort_by(|a, b| a[0].total_cmp(&b[0]));
    let mut least = f64::INFINITY;
    for (at, [x, z]) in points.iter().enumerate() {
        let near = points[at + 1..].iter().take_while(|other| other[0] - x < least);
        least = near.map(|other| (other[0] - x).hypot(other[1] - z)).fold(least, f64::min);
    }
    least
}

pub(super) fn against_fast_poisson() -> Outcome {
    heading(&[
        "Side, spacings",
        "Method",
        "Million points a second",
        "Points per spacing²",
        "Nearest pair, spacings",
        "Ratio",
    ]);
    for side in [64.0, 512.0] {
        let (noise, mut ours, mut theirs) = (BlueNoise::new(1, 1.0)?, Vec::new(), Vec::new());
        let peer = Poisson2D::new().with_dimensions([side; 2], 1.0).with_seed(1);
        let our_time = quickest(ROUNDS, || noise.points([0.0; 2], [side; 2], &mut ours));
        let their_time = quickest(ROUNDS, || theirs = peer.generate());
        let base = theirs.len() as f64 / their_time;
        for (name, points, time) in
            [("Wayworld", ours, our_time), ("`fast_poisson`", theirs, their_time)]
        {
            let (rate, density) = (points.len() as f64 / time, points.len() as f64 / (side * side));
            println!(
                "| {side} | {name} | {rate:.2} | {density:.3} | {:.4} | {:.0}× |",
                closest(points),
                rate / base
            );
        }
    }
    Ok(())
}
