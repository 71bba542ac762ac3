//! Converts a save's coordinates and ids to those of the new level and bake settings.
//!
//! Ids are matched by name. Coordinates keep their spot in the level as it was authored: its tile
//! on a tile map, its world units on a mesh, and its voxel on any other level.

use std::collections::BTreeMap;

use super::adjustment::{Adjusted, Adjustment};
use super::level::{SavedLevel, Scale};
use crate::base::space::{Column, Direction, Lattice, Place, Volume};
use crate::level::terrain::{Material, MaterialId, Palette};
use crate::navigation::bake::{BodyId, Layout};
use crate::navigation::graph::Keys;
use crate::navigation::search::Profile;
use crate::{Edit, Error, Result};

/// Keeps a box's edge from being rounded into the next cell or voxel.
const EDGE_TOLERANCE: f64 = 1e-6;

pub(super) struct Translation<'a> {
    /// `None` if the save's ids and coordinates hold as they are.
    saved: Option<&'a SavedLevel>,
    layout: &'a Layout,
    pub old: Scale,
    new: Scale,
    materials: BTreeMap<MaterialId, MaterialId>,
    /// All that has had to change so far.
    pub adjustments: Vec<Adjustment>,
}

impl<'a> Translation<'a> {
    /// Reports a new grid, and each key and material that the level no longer has.
    pub(super) fn new(saved: Option<&'a SavedLevel>, layout: &'a Layout) -> Result<Self> {
        let new = Scale::of(layout);
        let old = saved.map_or(new, |saved| saved.scale);
        if ![old.cell, old.height_step, old.voxel_size].iter().all(|v| (1e-9..1e9).contains(v)) {
            return Err(Error::damaged("its level's scale is out of range"));
        }
        let (materials, adjustments) = Default::default();
        let mut translation = Self { saved, layout, old, new, materials, adjustments };
        if translation.moves_places() {
            let [old, new] =
                [old, new].map(|it| format!("a {} lattice with cell {}", it.lattice, it.cell));
            translation.note(format!("All places were moved from {old} to {new}."));
        }
        let Some(saved) = saved else { return Ok(translation) };
        for key in saved.keys.iter().filter(|key| layout.key_named(key).is_none()) {
            translation
                .note(format!("The level no longer has the key `{key}`, so nobody holds it."));
        }
        let palette = layout.terrain.palette();
        for (&id, material) in &saved.materials {
            let found = same_material(palette, id, material).unwrap_or_else(|| {
                let substitute = substitute_for(material);
                let name = palette.material(substitute).map_or("", Material::name);
                let gone = material.name();
                translation.note(format!(
                    "The level no longer has the material `{gone}`, so edits use `{name}`."
                ));
                substitute
            });
            translation.materials.insert(id, found);
        }
        Ok(translation)
    }

    /// Reports an adjustment.
    pub(super) fn report(&mut self, subject: Adjusted, sentence: String) {
        self.adjustments.push(Adjustment { subject, sentence });
    }

    /// Reports an adjustment to something that has no handle.
    pub(super) fn note(&mut self, sentence: String) {
        self.report(Adjusted::World, sentence);
    }

    /// Whether the level may have changed under the save's places, so that they need checking.
    pub(super) fn is_of_changed_level(&self) -> bool {
        self.saved.is_some()
    }

    /// Whether the same spot has other coordinates now.
    pub(super) fn moves_places(&self) -> bool {
        let columns_stay =
            self.keeps_tiles() || self.old.lattice == self.new.lattice && is_one(self.cell_ratio());
        !(columns_stay && is_one(self.step_ratio()))
    }

    /// Whether the save's region keys name the same land.
    pub(super) fn keeps_regions(&self) -> bool {
        !self.moves_places() && self.old.chunk_height == self.new.chunk_height
    }

    /// How many new cells one saved cell spans.
    pub(super) fn cell_ratio(&self) -> f64 {
        if self.keeps_tiles() { 1.0 } else { self.old.cell * self.unit_ratio() / self.new.cell }
    }

    /// A horizontal length in world units.
    pub(super) fn length(&self, length: f64) -> f64 {
        length * (self.cell_ratio() * self.new.cell / self.old.cell)
    }

    /// A point in world units.
    pub(super) fn point(&self, [x, y, z]: [f64; 3]) -> [f64; 3] {
        [self.length(x), y * self.unit_ratio(), self.length(z)]
    }

    /// A voxel column.
    pub(super) fn voxel_column(&self, column: [i32; 2]) -> [i32; 2] {
        column.map(|v| ((f64::from(v) + 0.5) * self.voxel_ratio()).floor() as i32)
    }

    pub(super) fn place(&self, place: Place) -> Result<Place> {
        let column = self.column(place.column(), self.old, self.new, self.cell_ratio());
        column.at((f64::from(place.y) * self.step_ratio()).round() as i32).checked()
    }

    /// The inverse mapping: the save's column for a column of the new grid.
    pub(super) fn old_column(&self, column: Column) -> Column {
        self.column(column, self.new, self.old, self.cell_ratio().recip())
    }

    /// A box of places that covers all that the saved one did.
    pub(super) fn volume(&self, volume: Volume) -> Result<Volume> {
        if !self.moves_places() {
            return volume.checked();
        }
        let corner = |place: Place, outward: f64| {
            let y = (f64::from(place.y) + 0.5 * outward) * self.step_ratio();
            let y = (y - outward * EDGE_TOLERANCE).round() as i32;
            if self.keeps_tiles() {
                return place.column().at(y);
            }
            // Odd rows and the tips of hexes stick out by up to half a cell, on either grid.
            let overhang = |scale: Scale| if scale.lattice == Lattice::Hex { 0.5 } else { 0.0 };
            let [x, z] = self.old.lattice.center(place.column());
            let x = (x + outward * (0.5 + overhang(self.old))) * self.cell_ratio();
            let z = (z + outward * 0.5 * self.old.lattice.row_spacing()) * self.cell_ratio();
            let edge = [x, z].map(|v| v + outward * (overhang(self.new) - EDGE_TOLERANCE));
            self.new.lattice.column_at(edge).at(y)
        };
        Volume::new(corner(volume.min(), -1.0), corner(volume.max(), 1.0)).checked()
    }

    /// The direction of the new lattice that is nearest in angle. A short step stays a short one.
    pub(super) fn direction(&self, direction: Direction) -> Direction {
        let (old, new) = (self.old.lattice.direction_count(), self.new.lattice.direction_count());
        let turns = f64::from(direction.0) / f64::from(old);
        let gap = |other: &Direction| {
            let apart = (f64::from(other.0) / f64::from(new) - turns).abs();
            apart.min(1.0 - apart).abs().to_bits()
        };
        let alike = self.new.lattice.directions().filter(|it| it.is_long() == direction.is_long());
        alike.min_by_key(gap).unwrap_or(direction)
    }

    /// Matches the level's keys by name. Higher bits are the game's own, and are kept.
    pub(super) fn keys(&self, keys: Keys) -> Keys {
        let names = self.saved.map_or(&[][..], |saved| &saved.keys);
        let held = (0..u64::BITS as usize).filter(|bit| keys.bits() >> bit & 1 == 1);
        let today = held.filter_map(|bit| match names.get(bit) {
            Some(name) => self.layout.key_named(name),
            None => Some(Keys::from_bits(1 << bit)),
        });
        today.fold(Keys::NONE, |all, key| all | key)
    }

    /// Converts a profile, and reports any body or kind of terrain that is gone.
    pub(super) fn profile(&mut self, index: usize, profile: &Profile) -> Profile {
        let Some(saved) = self.saved else { return profile.clone() };
        let name_at = |names: &'a [String], at: usize| names.get(at).map_or("", String::as_str);
        let body = name_at(&saved.bodies, profile.body.index());
        let body = self.layout.settings.body_named(body).unwrap_or_else(|| {
            self.note(format!("There is no body `{body}` now, so profile {index} has the first."));
            BodyId::default()
        });
        let [costs, speeds] = [("cost", &profile.costs), ("speed", &profile.speeds)].map(|(what, old)| {
            let mut kept = Vec::new();
            for &(kind, value) in old {
                let name = name_at(&saved.kinds, kind.index());
                match self.layout.terrain.palette().kind_named(name) {
                    Some(kind) => kept.push((kind, value)),
                    None => self.note(format!("Profile {index} has lost its {what} for `{name}`, a kind of terrain that is gone.")),
                }
            }
            kept
        });
        Profile { body, costs, speeds, ..profile.clone() }
    }

    /// Converts an edit. If the voxel size has changed, a hole is rounded outwards, so that no
    /// sliver of wall is left in it.
    pub(super) fn edit(&self, edit: Edit) -> Edit {
        let material = edit.material.map(|id| self.materials.get(&id).copied().unwrap_or(id));
        let outward = if material == Some(MaterialId::AIR) { 0.5 - EDGE_TOLERANCE } else { 0.0 };
        let range = |min: i32, max: i32, ratio: f64, outward: f64| {
            let start = (f64::from(min) * ratio - outward).round() as i32;
            let end = ((f64::from(max) + 1.0) * ratio + outward).round() as i32;
            [start, end.saturating_sub(1).max(start)]
        };
        let (min, max) = (edit.voxels.min(), edit.voxels.max());
        let x = range(min.x, max.x, self.voxel_ratio(), outward);
        let y = range(min.y, max.y, self.step_ratio(), 0.0);
        let z = range(min.z, max.z, self.voxel_ratio(), outward);
        Edit { voxels: Volume::new([x[0], y[0], z[0]], [x[1], y[1], z[1]]), material, ..edit }
    }

    fn column(&self, column: Column, from: Scale, to: Scale, cell_ratio: f64) -> Column {
        if self.keeps_tiles() || from.lattice == to.lattice && is_one(cell_ratio) {
            return column;
        }
        to.lattice.column_at(from.lattice.center(column).map(|cells| cells * cell_ratio))
    }

    fn keeps_tiles(&self) -> bool {
        self.old.is_tiled && self.new.is_tiled
    }

    /// New world units for each saved one. Every level but a mesh scales with its voxel size.
    fn unit_ratio(&self) -> f64 {
        let has_world_units = self.old.is_mesh || self.new.is_mesh;
        if has_world_units { 1.0 } else { self.new.voxel_size / self.old.voxel_size }
    }

    fn voxel_ratio(&self) -> f64 {
        self.old.voxel_size * self.unit_ratio() / self.new.voxel_size
    }

    fn step_ratio(&self) -> f64 {
        self.old.height_step * self.unit_ratio() / self.new.height_step
    }
}

fn is_one(ratio: f64) -> bool {
    (ratio - 1.0).abs() < 1e-12
}

fn same_material(palette: &Palette, id: MaterialId, saved: &Material) -> Option<MaterialId> {
    let is_in_place = palette.material(id).is_some_and(|now| now.name() == saved.name());
    if is_in_place || id == MaterialId::AIR {
        Some(id)
    } else {
        palette.material_named(saved.name())
    }
}

/// The built-in material that behaves the same for walking.
fn substitute_for(material: &Material) -> MaterialId {
    match (material.is_solid(), material.is_walkable()) {
        (false, _) => MaterialId::AIR,
        (true, true) => MaterialId::GROUND,
        (true, false) => MaterialId::WALL,
    }
}
