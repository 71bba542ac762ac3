use std::array::from_fn;
use std::collections::BTreeSet;

use wayworld::ErrorKind;
use wayworld::terrain::{MaterialId, Palette, VoxelChunk};
use wayworld::visibility::{Chunk, ChunkMap, ChunkMesh, Face, Opacity};

use crate::dice::{Dice, for_seeds};
use crate::levels::{AIR, Level, ROCK, warren};
use crate::rays::Matter;

/// A voxel's face: the voxel, the normal, the material and whether that is opaque.
type Square = ([i32; 3], [i32; 3], MaterialId, bool);

/// Cuts a mesh into squares, and checks that its triangles face the way of their normals.
fn squares(mesh: &ChunkMesh) -> Vec<Square> {
    let mut squares = Vec::new();
    for (quad, indices) in mesh.indices().chunks(6).enumerate() {
        let corners =
            Vec::from_iter(indices.iter().map(|&i| mesh.positions()[i as usize].map(|v| v as i32)));
        let normal = mesh.normals()[indices[0] as usize].map(|v| v as i32);
        let min: [i32; 3] = from_fn(|a| corners.iter().map(|c| c[a]).min().unwrap());
        let sides: [i32; 3] =
            from_fn(|a| (corners.iter().map(|c| c[a]).max().unwrap() - min[a]).max(1));
        let area: i32 = sides.iter().product();
        for triangle in corners.chunks(3) {
            let [u, v]: [[i32; 3]; 2] =
                [1, 2].map(|i| from_fn(|a| triangle[i][a] - triangle[0][a]));
            let cross =
                from_fn(|a| u[(a + 1) % 3] * v[(a + 2) % 3] - u[(a + 2) % 3] * v[(a + 1) % 3]);
            assert_eq!(cross, normal.map(|v| v * area));
        }
        let (material, is_opaque) =
            (mesh.materials()[indices[0] as usize], quad * 6 < mesh.opaque_indices().len());
        for at in 0..area {
            let offset = [at % sides[0], at / sides[0] % sides[1], at / sides[0] / sides[1]];
            squares.push((
                from_fn(|a| min[a] + offset[a] - normal[a].max(0)),
                normal,
                material,
                is_opaque,
            ));
        }
    }
    squares
}

#[test]
fn a_mesh_covers_each_exposed_face_once() {
    for_seeds(4, |seed| {
        let voxels = warren(&mut Dice(seed), [-1; 3], [3; 3]);
        let (level, mut mesh) = (Level::of(&voxels, [-1; 3], [3; 3]), ChunkMesh::default());
        for key in level.map.keys() {
            let mut exposed = BTreeSet::new();
            for local in (0..4096).map(|at| [at % 16, at / 16 % 16, at / 256]) {
                let voxel = from_fn(|a| key.origin()[a] + local[a]);
                let (material, is_opaque) = (voxels.get(voxel), level.at(voxel) == Matter::Opaque);
                for normal in Face::ALL.map(Face::normal).into_iter().filter(|_| material != AIR) {
                    let before = from_fn(|a| voxel[a] + normal[a]);
                    if level.at(before) != Matter::Opaque && voxels.get(before) != material {
                        exposed.insert((local, normal, material, is_opaque));
                    }
                }
            }
            level.map.mesh(key, &mut mesh).unwrap();
            let mut squares = squares(&mesh);
            squares.sort();
            assert!(squares.iter().eq(&exposed), "{key}");
        }
    });
}

#[test]
fn faces_are_joined_scaled_and_hidden_by_neighbours() {
    let (mut map, mut mesh) = (ChunkMap::new(0.25).unwrap(), ChunkMesh::default());
    let rock = Chunk::new(VoxelChunk::filled(ROCK), &Palette::default()).unwrap();
    let [key, beside] = [[0; 3], [1, 0, 0]].map(Into::into);
    map.insert(key, rock).unwrap();
    map.mesh(key, &mut mesh).unwrap();
    assert_eq!((mesh.positions().len(), mesh.clear_indices().len()), (24, 0));
    assert!(mesh.positions().as_flattened().iter().all(|&v| v == 0.0 || v == 4.0));
    map.insert(beside, Opacity::from_fn(|_| true).into()).unwrap();
    map.mesh(key, &mut mesh).unwrap();
    assert_eq!(mesh.positions().len(), 20);
    assert_eq!(map.mesh(beside, &mut mesh).unwrap_err().kind(), ErrorKind::NotLoaded);
    assert!(mesh.is_empty());
}

#[cfg(target_pointer_width = "64")]
#[test]
fn the_quads_are_those_of_the_crate_binary_greedy_meshing() {
    use std::collections::BTreeMap;

    use wayworld::terrain::{Material, VoxelChunkKey};

    // For each of the crate's lists: the face, the axes of a quad's width and height, and whether
    // its position is at the far end of its width. The crate has Z where we have Y.
    let lists = [
        (Face::PosZ, 0, 1, false),
        (Face::NegZ, 0, 1, true),
        (Face::PosX, 2, 1, true),
        (Face::NegX, 2, 1, false),
        (Face::PosY, 0, 2, true),
        (Face::NegY, 0, 2, false),
    ];
    // Materials 1 and 2 are opaque, and 3 and 4 are clear.
    let mut palette = Palette::default();
    for name in ["glass", "water"] {
        palette.add(Material::new(name, [0; 3]).with_opaque(false)).unwrap();
    }
    for rarity in [1, 2, 5, 20, 200] {
        // One chunk with a voxel of its neighbours all round, with Y changing fastest and then X.
        let mut dice = Dice(rarity as u64);
        let padded = Vec::from_iter((0..18 * 18 * 18).map(|at| match dice.one_in(rarity) {
            true => dice.range(0..=4) as u16,
            false => (at % 18 / 5 + at / 1400) % 5,
        }));
        let mut chunks = BTreeMap::<_, VoxelChunk>::new();
        for (at, &material) in (0..).zip(&padded) {
            let voxel = [at / 18 % 18 - 1, at % 18 - 1, at / 324 - 1];
            let chunk = chunks.entry(VoxelChunkKey::containing(voxel)).or_default();
            chunk.set(voxel, MaterialId::from_index(material));
        }
        let (mut map, mut mesh) = (ChunkMap::default(), ChunkMesh::default());
        for (key, voxels) in chunks {
            map.insert(key, Chunk::new(voxels, &palette).unwrap()).unwrap();
        }
        map.mesh([0; 3].into(), &mut mesh).unwrap();
        let ours = mesh.positions().chunks(4).enumerate().map(|(quad, corners)| {
            let corners = corners.iter().map(|corner| corner.map(|v| v as i32));
            let normal = mesh.normals()[4 * quad].map(|v| v as i32);
            let (min, max) = (corners.clone().min().unwrap(), corners.max().unwrap());
            (normal, min, max, mesh.materials()[4 * quad].index())
        });

        let [opaque, clear] = [[1, 2], [3, 4]].map(|kinds| {
            let bits =
                |column: &[u16]| (0..18).map(|y| u64::from(kinds.contains(&column[y])) << y).sum();
            Vec::<u64>::from_iter(padded.chunks(18).map(bits))
        });
        let mut mesher = binary_greedy_meshing::Mesher::<16>::new();
        mesher.fast_mesh(&padded, &opaque, &clear);
        let mut theirs = BTreeSet::new();
        for (quads, (face, across, along, is_reversed)) in mesher.quads.iter().zip(lists) {
            for quad in quads {
                let [x, z, y] = quad.xyz().map(|v| v as i32);
                let mut min = [x, y, z];
                min[across] -= if is_reversed { quad.width() as i32 } else { 0 };
                let mut max = min;
                max[across] += quad.width() as i32;
                max[along] += quad.height() as i32;
                theirs.insert((face.normal(), min, max, quad.voxel_id() as usize));
            }
        }
        assert_eq!(BTreeSet::from_iter(ours), theirs);
    }
}
