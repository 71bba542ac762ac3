//! Hash functions. Generated worlds and stored checksums depend on these exact values.

pub(crate) use rustc_hash::{FxHashMap as FastMap, FxHashSet as FastSet};

/// SplitMix64's step (Steele, Lea and Flood, 2014): a bijection that scatters every input bit.
pub(crate) const fn mix(value: u64) -> u64 {
    let mut z = value.wrapping_add(0x9e37_79b9_7f4a_7c15);
    z = (z ^ (z >> 30)).wrapping_mul(0xbf58_476d_1ce4_e5b9);
    z = (z ^ (z >> 27)).wrapping_mul(0x94d0_49bb_1331_11eb);
    z ^ (z >> 31)
}

/// Hashes a seed with a pair of coordinates.
pub(crate) const fn mix_at(seed: u64, x: i32, z: i32) -> u64 {
    mix(mix(seed) ^ ((x as u32 as u64) << 32 | z as u32 as u64))
}

/// XXH3, 64 bits, seed 0.
pub(crate) fn checksum(bytes: &[u8]) -> u64 {
    twox_hash::XxHash3_64::oneshot(bytes)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn values_match_the_published_algorithms() {
        assert_eq!(mix(0), 0xe220_a839_7b1d_cdaf);
        assert_eq!(checksum(b""), 0x2d06_8005_38d3_94c2);
    }
}
