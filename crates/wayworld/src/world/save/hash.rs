//! The hash of a world's state.

use std::hash::{Hash, Hasher};

use serde::Serialize;

use crate::World;
use crate::base::space::hash::checksum;

/// The same on every platform, as long as it is given only `u32`s and `u64`s.
struct Digest(u64);

impl Hasher for Digest {
    fn write(&mut self, bytes: &[u8]) {
        self.write_u64(checksum(bytes));
    }

    fn write_u32(&mut self, number: u32) {
        self.write_u64(number.into());
    }

    fn write_u64(&mut self, number: u64) {
        self.0 = (self.0.rotate_left(27) ^ number).wrapping_mul(0x9e37_79b9_7f4a_7c15);
    }

    fn finish(&self) -> u64 {
        crate::base::space::hash::mix(self.0)
    }
}

fn hash_of(value: &impl Serialize) -> u64 {
    checksum(&serde_json::to_vec(value).unwrap_or_default())
}

impl World {
    /// A hash of the tick, the loaded regions, every change to the land, the agents and the
    /// characters. Equal worlds have equal hashes on every platform, within one release.
    /// What cameras see is no part of it.
    pub fn state_hash(&self) -> u64 {
        let (mut digest, [records, edits]) = (Digest(self.tick), &self.land.hashes);
        for key in self.navigator.loaded_regions() {
            [key.x, key.y, key.z].into_iter().for_each(|number| digest.write_u32(number as u32));
        }
        digest.write_u64(*records.get_or_init(|| hash_of(&self.navigator.records())));
        digest.write_u64(*edits.get_or_init(|| hash_of(&Vec::from_iter(self.land.edits.values()))));
        digest.write_u64(self.props.as_ref().map_or(0, |props| props.state_hash()));
        self.crowd.hash(&mut digest);
        self.cast.characters.hash(&mut digest);
        digest.finish()
    }
}
