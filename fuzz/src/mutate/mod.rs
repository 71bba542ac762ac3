//! Changes that keep an input's syntax, which libFuzzer's own seldom do.

mod binary;
mod json;
mod text;

use std::sync::OnceLock;

use fastrand::Rng;

use crate::Example;

/// The edges of the integer types, and of the limits on coordinates and counts.
const EDGES: [i128; 19] = [
    0,
    1 << 7,
    1 << 8,
    1 << 15,
    1 << 16,
    1 << 20,
    1 << 24,
    1 << 28,
    1 << 29,
    1 << 30,
    1_000_000_000,
    2_000_000_000,
    1 << 31,
    1 << 32,
    1 << 44,
    1 << 53,
    1 << 62,
    1 << 63,
    1 << 64,
];
const FLOATS: [f64; 14] =
    [5e-324, 1e-300, 1e-30, 1e-9, 1e-3, 0.0626, 0.5, 1.5, 1e6, 1e9, 1e15, 3e38, 1e160, f64::MAX];

/// Changes the first `size` bytes of `data`, and gives their new size, which is at most `most`.
pub fn mutate(
    examples: fn() -> Vec<Example>,
    data: &mut [u8],
    size: usize,
    most: usize,
    seed: u32,
) -> usize {
    static SPARES: OnceLock<(json::Spares, text::Spares)> = OnceLock::new();
    let spares = SPARES.get_or_init(|| {
        let bodies = Vec::from_iter(examples().into_iter().map(|example| example.1));
        (json::Spares::new(&bodies), text::Spares::new(&bodies))
    });
    let (rng, body) = (&mut Rng::with_seed(seed.into()), data.get(1..size).unwrap_or_default());
    let changed = match (serde_json::from_slice(body), str::from_utf8(body)) {
        (Ok(value), _) if rng.u8(..20) > 0 => Some(spares.0.change(value, rng)),
        (Err(_), Ok(text)) if !text.contains('\0') && rng.u8(..4) > 0 => spares.1.change(text, rng),
        _ if rng.bool() => binary::change(body, rng),
        _ => None,
    };
    match changed.filter(|body| size > 0 && body.len() < most) {
        Some(body) => {
            data[1..=body.len()].copy_from_slice(&body);
            body.len() + 1
        }
        None => libfuzzer_sys::fuzzer_mutate(data, size, most),
    }
}

fn integer(old: i128, rng: &mut Rng) -> i128 {
    match rng.u8(..8) {
        0 | 1 => old.saturating_add(rng.i128(-2..=2)),
        2 => rng.i128(-9..20),
        3 => rng.i128(0..3),
        _ => (EDGES[rng.usize(..EDGES.len())] - rng.i128(0..3)) * sign(rng),
    }
}

fn float(rng: &mut Rng) -> f64 {
    FLOATS[rng.usize(..FLOATS.len())] * sign(rng) as f64
}

fn sign(rng: &mut Rng) -> i128 {
    if rng.u8(..4) == 0 { -1 } else { 1 }
}
