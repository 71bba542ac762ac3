//! How finely triangles are turned into spans.

use super::raster::STEPS_PER_VOXEL;
use crate::Result;
use crate::base::setters::setters;
use crate::base::space::Lattice;
use crate::level::terrain::{FloorRules, Palette, TerrainInfo, check_range};

/// The grid that a [`Mesh`](super::Mesh) or a [`Scene`](crate::terrain::Scene) is made for. The
/// defaults suit a human in metres.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct MeshSettings {
    lattice: Lattice,
    cell: Option<f64>,
    floor_rules: FloorRules,
}

impl Default for MeshSettings {
    fn default() -> Self {
        Self { lattice: Lattice::Square, cell: None, floor_rules: FloorRules::default() }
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
        with_kerb(kerb: f64) => floor_rules.kerb = kerb;
        /// Sets whether only the front of a triangle, where its corners run anticlockwise, is a
        /// floor. That keeps nodes off the top of a ceiling. Both sides are solid either way.
        with_one_sided(one_sided: bool) => floor_rules.is_one_sided = one_sided;
    }

    /// The largest cell that resolves gaps to 0.1 for a human.
    pub(crate) fn default_cell(lattice: Lattice) -> f64 {
        if lattice == Lattice::Hex { 0.15 } else { 0.2 }
    }

    /// The description of a level that is made for this grid.
    pub(crate) fn info(&self, palette: Palette) -> Result<TerrainInfo> {
        let cell = self.cell.unwrap_or(Self::default_cell(self.lattice));
        check_range("cell", cell, 0.002..=1000.0)?;
        check_range("kerb", self.floor_rules.kerb, 0.0..=1e6)?;
        let mut info =
            TerrainInfo::new(palette).with_voxel_size(cell).with_steps_per_voxel(STEPS_PER_VOXEL);
        (info.mesh_grid, info.floor_rules) = (Some((self.lattice, cell)), self.floor_rules);
        info.validate().map(|()| info)
    }
}
