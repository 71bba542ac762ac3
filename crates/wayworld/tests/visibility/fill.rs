use wayworld::terrain::{MaterialId, Palette, VoxelChunk};
use wayworld::visibility::{Chunk, Face, Opacity, Openings};

use crate::dice::{Dice, for_seeds};
use crate::levels::{AIR, ROCK, materials};

fn voxels() -> impl Iterator<Item = [i32; 3]> {
    (0..4096).map(|at| [at % 16, at / 16 % 16, at / 256])
}

fn across(voxel: [i32; 3], face: Face) -> Option<[i32; 3]> {
    Some([0, 1, 2].map(|a| voxel[a] + face.normal()[a])).filter(|v| v.iter().all(|v| v >> 4 == 0))
}

/// The faces that each clear space touches.
fn spaces(opacity: &Opacity) -> Vec<[bool; 6]> {
    let mut seen = [[[false; 16]; 16]; 16];
    let mut is_new = |v: [i32; 3]| {
        let seen = &mut seen[v[0] as usize][v[1] as usize][v[2] as usize];
        !opacity.get(v) && !std::mem::replace(seen, true)
    };
    let mut spaces = Vec::new();
    for start in voxels() {
        let (mut open, mut faces) = (Vec::from_iter(is_new(start).then_some(start)), [false; 6]);
        while let Some(voxel) = open.pop() {
            for face in Face::ALL {
                match across(voxel, face) {
                    Some(next) => open.extend(is_new(next).then_some(next)),
                    None => faces[face as usize] = true,
                }
            }
        }
        spaces.extend(faces.contains(&true).then_some(faces));
    }
    spaces
}

/// Noise around the density at which spaces join up, or a few winding tunnels.
fn random_opacity(dice: &mut Dice) -> Opacity {
    if dice.one_in(2) {
        let percent = dice.range(62..=85);
        return Opacity::from_fn(|_| dice.range(1..=100) <= percent);
    }
    let mut chunk = VoxelChunk::filled(ROCK);
    for _ in 0..dice.range(1..=4) {
        let mut at = [(); 3].map(|()| dice.range(0..=15));
        for _ in 0..dice.range(2..=12) {
            let face = dice.pick(&Face::ALL);
            for _ in 0..dice.range(1..=16) {
                chunk.set(at, AIR);
                at = across(at, face).unwrap_or(at);
            }
        }
    }
    Opacity::from_fn(|voxel| chunk.get(voxel) == ROCK)
}

#[test]
fn pairs_and_rectangles_match_a_fill_of_single_voxels() {
    for_seeds(600, |seed| {
        let opacity = random_opacity(&mut Dice(seed));
        let (openings, spaces) = (Openings::new(&opacity), spaces(&opacity));
        for (bit, [a, b]) in Face::PAIRS.into_iter().enumerate() {
            let joined = spaces.iter().any(|faces| faces[a as usize] && faces[b as usize]);
            let found = [openings.connects(a, b), openings.connects(b, a)];
            assert_eq!((found, openings.bits() >> bit & 1 == 1), ([joined; 2], joined));
        }
        for face in Face::ALL {
            let is_open = |&v: &[i32; 3]| across(v, face).is_none() && !opacity.get(v);
            let corners = |v: [i32; 3]| {
                let normal = face.normal();
                let low = [0, 1, 2].map(|a| (v[a] + normal[a].max(0)) as u8);
                [low, [0, 1, 2].map(|a| (v[a] + 1 + normal[a].min(0)) as u8)]
            };
            let rectangle = voxels().filter(is_open).map(corners).reduce(|a, b| {
                [[0, 1, 2].map(|i| a[0][i].min(b[0][i])), [0, 1, 2].map(|i| a[1][i].max(b[1][i]))]
            });
            assert_eq!(openings.rectangle(face), rectangle, "{face:?}");
        }
    });
}

#[test]
fn every_pair_has_its_own_bit() {
    let mut pairs =
        Face::PAIRS.map(|[a, b]| (a as u8, b as u8)).map(|(a, b)| (a.min(b), a.max(b))).to_vec();
    pairs.retain(|(a, b)| a != b);
    pairs.sort();
    pairs.dedup();
    assert_eq!(pairs.len(), 15);
    assert_eq!(Face::PAIRS[13], [Face::NegX, Face::PosY]);
}

#[test]
fn only_opaque_materials_stop_sight() {
    let (info, [glass, _]) = materials();
    let of = |material: MaterialId| Chunk::new(VoxelChunk::filled(material), info.palette());
    let chunks = [AIR, glass, ROCK].map(|material| of(material).unwrap());
    assert_eq!(chunks.each_ref().map(|chunk| chunk.openings().bits()), [0x7FFF, 0x7FFF, 0]);
    assert_eq!(chunks.each_ref().map(Chunk::is_empty), [true, false, false]);
    let error = Chunk::new(VoxelChunk::filled(glass), &Palette::default()).unwrap_err();
    assert_eq!(error.to_string(), "material 3 is not in the palette");
}
