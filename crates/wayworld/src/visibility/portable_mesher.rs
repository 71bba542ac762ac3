//! Stands in for binary-greedy-meshing where a `usize` has 32 bits, as in WebAssembly.
//!
//! That crate packs a quad into a `usize`, which overflows there. This mesher has the same
//! interface and gives the same quads, but works on one voxel at a time.

/// For each pair of opposite faces: the normal's axis, the axis along which faces are joined
/// first, and the third axis.
const AXES: [[usize; 3]; 3] = [[2, 0, 1], [0, 2, 1], [1, 2, 0]];
/// The lists whose quads are placed by the far end of their width.
const REVERSED: [bool; 6] = [false, true, true, false, true, false];

pub(crate) struct Quad {
    corner: [usize; 3],
    size: [usize; 2],
    material: u16,
}

impl Quad {
    pub(crate) fn xyz(&self) -> [u64; 3] {
        [0, 2, 1].map(|axis| self.corner[axis] as u64)
    }

    pub(crate) fn width(&self) -> u64 {
        self.size[0] as u64
    }

    pub(crate) fn height(&self) -> u64 {
        self.size[1] as u64
    }

    pub(crate) fn voxel_id(&self) -> u64 {
        self.material.into()
    }
}

pub(crate) struct Mesher<const SIDE: usize> {
    pub quads: [Vec<Quad>; 6],
}

impl<const SIDE: usize> Mesher<SIDE> {
    pub(crate) fn new() -> Self {
        Self { quads: Default::default() }
    }

    pub(crate) fn clear(&mut self) {
        self.quads.iter_mut().for_each(Vec::clear);
    }

    /// Voxels are padded by one all round, with Y changing fastest and then X.
    pub(crate) fn fast_mesh(&mut self, voxels: &[u16], opaque: &[u64], _clear: &[u64]) {
        let padded = SIDE + 2;
        let strides = [padded, 1, padded * padded];
        let is_opaque = |at: usize| opaque[at / padded] >> (at % padded) & 1 == 1;
        for (list, layer) in (0..6).flat_map(|list| (0..SIDE).map(move |layer| (list, layer))) {
            let [normal, first, second] = AXES[list / 2].map(|axis| strides[axis]);
            let mut faces = [[0; SIDE]; SIDE];
            for (row, faces) in faces.iter_mut().enumerate() {
                for (column, face) in faces.iter_mut().enumerate() {
                    let at = (layer + 1) * normal + (row + 1) * first + (column + 1) * second;
                    let before = if list % 2 == 0 { at + normal } else { at - normal };
                    if voxels[at] != 0 && voxels[at] != voxels[before] && !is_opaque(before) {
                        *face = voxels[at];
                    }
                }
            }
            self.join(list, layer, &faces);
        }
    }

    /// Joins the faces of one layer into quads. Each column has a run of faces of one material.
    /// When a run ends, it makes a quad with the runs beside it that began in the same row.
    fn join(&mut self, list: usize, layer: usize, faces: &[[u16; SIDE]; SIDE]) {
        let ([normal, first, second], mut starts) = (AXES[list / 2], [0; SIDE]);
        for (row, here) in faces.iter().enumerate() {
            let mut column = 0;
            while column < SIDE {
                let (material, start) = (here[column], starts[column]);
                let goes_on = faces.get(row + 1).is_some_and(|next| next[column] == material);
                let mut count = 1;
                if material == 0 {
                    starts[column] = row + 1;
                } else if !goes_on {
                    let is_alike =
                        |&other: &usize| here[other] == material && starts[other] == start;
                    count = (column..SIDE).take_while(is_alike).count();
                    starts[column..][..count].fill(row + 1);
                    let (mut corner, length) = ([0; 3], row + 1 - start);
                    (corner[normal], corner[first], corner[second]) =
                        (layer + 1 - list % 2, start, column);
                    let (across, size) =
                        if list < 4 { (first, [length, count]) } else { (second, [count, length]) };
                    corner[across] += if REVERSED[list] { size[0] } else { 0 };
                    self.quads[list].push(Quad { corner, size, material });
                }
                column += count;
            }
        }
    }
}

#[cfg(all(test, target_pointer_width = "64"))]
mod tests {
    #[test]
    fn it_gives_the_quads_of_the_crate() {
        let mut state = 1_u64;
        let (mut ours, mut theirs) =
            (super::Mesher::<16>::new(), binary_greedy_meshing::Mesher::<16>::new());
        for rarity in [1, 2, 5, 20, 200] {
            // Materials 1 and 2 are opaque, and 3 and 4 are clear.
            let voxels = Vec::from_iter((0..18 * 18 * 18).map(|at| {
                state = state.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1);
                let dice = (state >> 48) as u16;
                if dice.is_multiple_of(rarity) {
                    dice / rarity % 5
                } else {
                    (at % 18 / 5 + at / 1400) % 5
                }
            }));
            let [opaque, clear] = [[1, 2], [3, 4]].map(|kinds| {
                let bits = |column: &[u16]| {
                    (0..18).map(|y| u64::from(kinds.contains(&column[y])) << y).sum()
                };
                Vec::<u64>::from_iter(voxels.chunks(18).map(bits))
            });
            macro_rules! quads {
                ($mesher:ident) => {{
                    $mesher.clear();
                    $mesher.fast_mesh(&voxels, &opaque, &clear);
                    $mesher.quads.each_ref().map(|list| {
                        let all =
                            list.iter().map(|q| (q.xyz(), q.width(), q.height(), q.voxel_id()));
                        std::collections::BTreeSet::from_iter(all)
                    })
                }};
            }
            assert_eq!(quads!(ours), quads!(theirs));
        }
    }
}
