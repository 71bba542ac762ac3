//! How finely triangles are turned into spans.

use crate::Result;
use crate::base::setters::setters;
use crate::base::space::Lattice;
use crate::level::terrain::check_range;

/// The grid that a [`Mesh`](super::Mesh) is made for. The defaults suit a human in metres.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct MeshSettings {
    pub(super) lattice: Lattice,
    cell: Option<f64>,
    pub(super) kerb: f64,
    pub(super) one_sided: bool,
}

impl Default for MeshSettings {
    fn default() -> Self {
        Self { lattice: Lattice::Square, cell: None, kerb: 0.45, one_sided: false }
    }
}

impl MeshSettings {
    setters! {
        /// Sets the lattice; square by default.
        with_lattice(lattice: Lattice);
        /// Sets the distance between nodes, from 0.002 to 1,000. By default voxels are 0.2 wide, or
        /// 0.15 on hex, and a bake chooses the cell that its bodies need.
        with_cell(cell: f64) => cell = Some(cell);
        /// Sets how far a steep face may rise from a floor and still be stood on as part of it.
        /// The default is 0.45; the least `climb` of the bodies is the right value.
        with_kerb(kerb: f64);
        /// Sets whether only the front of a triangle, where its corners run anticlockwise, is a
        /// floor. That keeps nodes off the top of a ceiling. Both sides are solid either way.
        with_one_sided(one_sided: bool);
    }

    pub(super) fn cell(&self) -> f64 {
        self.cell.unwrap_or(Self::default_cell(self.lattice))
    }

    /// The largest cell that resolves gaps to 0.1 for a human.
    pub(crate) fn default_cell(lattice: Lattice) -> f64 {
        if lattice == Lattice::Hex { 0.15 } else { 0.2 }
    }

    pub(super) fn voxel_size(&self) -> Result<f64> {
        let cell = self.cell();
        check_range("cell", cell, 0.002..=1000.0)?;
        check_range("kerb", self.kerb, 0.0..=1e6)?;
        Ok(cell)
    }
}
