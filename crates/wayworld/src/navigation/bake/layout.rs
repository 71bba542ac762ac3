//! Bake settings that have been checked against one level, and the conversions between that level's
//! voxel columns and the lattice.

use super::body::{Fit, MAX_CHUNK_HEIGHT, within};
use super::{BakeSettings, Window};
use crate::base::space::rounding::floor;
use crate::base::space::{Column, Grid, Lattice, Layers, MAX_COORDINATE, Place};
use crate::level::terrain::{Area, DeclaredDoor, DeclaredLink, MemoryGuard, Span, TerrainInfo};
use crate::level::terrain::{Palette, TerrainKind};
use crate::navigation::graph::{
    Door, DoorState, Fixtures, Keys, Link, LinkKind, SampleGrid, Volume,
};
use crate::{Error, Result};

/// Overlaps thinner than this many voxels or cells are rounding, not contact.
pub(super) const SLIVER: f64 = 1e-5;
const DEFAULT_CHUNK_CELLS: f64 = 64.0;
/// The most that a cell and a voxel may differ in size, either way.
const MAX_CELL_RATIO: f64 = 64.0;
/// A bake holds several copies of each box of a door, and its text in the manifest.
const BYTES_PER_DOOR_BOX: usize = 256;
const WADING_COST: f64 = 2.0;
const SWIMMING_COST: f64 = 4.0;

/// The terrain kinds given to the nodes where a body wades or swims.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct WetKinds {
    pub wading: TerrainKind,
    pub swimming: TerrainKind,
}

impl WetKinds {
    /// Looks up both kinds, and adds any that the palette lacks. Added kinds are on the ground
    /// layer too, so the default profile uses them.
    fn of(palette: &mut Palette) -> Result<Self> {
        let mut kind = |name, cost| {
            let known = palette.kind_named(name);
            known.map_or_else(|| palette.add_kind(name, Layers::WATER | Layers::GROUND, cost), Ok)
        };
        Ok(Self {
            wading: kind("wading", WADING_COST)?,
            swimming: kind("swimming", SWIMMING_COST)?,
        })
    }

    pub(super) fn contains(self, kind: TerrainKind) -> bool {
        kind == self.wading || kind == self.swimming
    }
}

impl BakeSettings {
    /// The grid that a level gets from these settings.
    ///
    /// # Errors
    /// They don't suit the level, and a bake would fail for that reason.
    pub fn grid_for(&self, level: &TerrainInfo) -> Result<Grid> {
        Layout::new(self, level).map(|layout| layout.grid)
    }
}

/// Settings that have been checked against a level.
#[derive(Clone, Debug)]
pub(crate) struct Layout {
    pub settings: BakeSettings,
    pub terrain: TerrainInfo,
    pub grid: Grid,
    /// Each body, in the units of the level.
    pub fits: Vec<Fit>,
    /// Set if any body wades or swims. The palette of `terrain` then has these kinds, even if the
    /// level's own palette doesn't.
    pub wet_kinds: Option<WetKinds>,
    /// The width of a base grid column, in voxels.
    pub(super) base_scale: f64,
}

impl Layout {
    pub(crate) fn new(settings: &BakeSettings, terrain: &TerrainInfo) -> Result<Self> {
        terrain.validate()?;
        let boxes: usize = terrain.doors().iter().map(|door| door.boxes.len()).sum();
        let memory = MemoryGuard::default().claim(boxes.saturating_mul(BYTES_PER_DOOR_BOX));
        memory.map_err(|error| error.within("the level's doors"))?;
        let (voxel, step) = (terrain.voxel_size(), terrain.height_step());
        let settings = settings.resolved(terrain);
        let (lattice, cell) = (settings.lattice(), settings.cell.unwrap_or(voxel));
        within("cell", cell, voxel / MAX_CELL_RATIO, voxel * MAX_CELL_RATIO)?;
        let fits = settings.fits(cell, terrain)?;
        if let Some(own) = terrain.tile_layout().lattice().filter(|&own| own != lattice) {
            return Err(Error::invalid(format!("this map's tiles need the {own} lattice")));
        }
        let lowest = f64::from(fits.iter().map(Fit::reach).max().unwrap_or(0).max(1));
        let chunk_height = match settings.chunk_height {
            None => (DEFAULT_CHUNK_CELLS * cell / step).round().max(lowest),
            Some(cells) => {
                let [min, max] = [lowest, MAX_CHUNK_HEIGHT].map(|steps| steps * step / cell);
                within("chunk height", cells, min, max)?;
                (cells * cell / step).round()
            }
        } as i32;
        let grid = Grid { lattice, cell, height_step: step, chunk_height };
        let base_scale = match cell / voxel {
            _ if terrain.is_tiled() => 1.0,
            // Squares that divide the voxels exactly keep a corridor as wide as it is.
            ..1.0 if lattice == Lattice::Hex && !terrain.is_mesh() => 1.0 / (voxel / cell).floor(),
            scale => scale,
        };
        let mut terrain = terrain.clone();
        let enters_water = fits.iter().any(Fit::enters_water);
        let wet_kinds = enters_water.then(|| WetKinds::of(&mut terrain.palette)).transpose()?;
        let layout = Self { settings, terrain, grid, fits, wet_kinds, base_scale };
        layout.check_declared().map(|()| layout)
    }

    /// The greatest [`Fit::reach`].
    pub(crate) fn reach(&self) -> i32 {
        self.fits.iter().map(Fit::reach).max().unwrap_or(0)
    }

    /// Whether hexagons are laid over a base grid of squares.
    pub(crate) fn has_overlay(&self) -> bool {
        self.grid.lattice == Lattice::Hex && !self.terrain.is_tiled()
    }

    /// The width of a base grid column, in lattice cells: from 1 to 2.
    pub(super) fn base_cells(&self) -> f64 {
        if self.has_overlay() { self.base_scale / self.sampling().1 } else { 1.0 }
    }

    /// How many lattice columns beyond those that touch a voxel can still take their floors from
    /// that voxel.
    pub(crate) fn spill(&self) -> i32 {
        let has_own_squares = self.base_scale > 1.0 || self.terrain.is_mesh();
        if self.has_overlay() && has_own_squares { 2 } else { 0 }
    }

    pub(crate) fn samples(&self) -> SampleGrid {
        SampleGrid { lattice: self.grid.lattice, spacing: self.base_cells() / 4.0 }
    }

    /// The lattice on which voxel columns are sampled, and the width of its cells in voxels.
    fn sampling(&self) -> (Lattice, f64) {
        if self.terrain.is_tiled() {
            (Lattice::Square, 1.0)
        } else {
            (self.grid.lattice, self.grid.cell / self.terrain.voxel_size())
        }
    }

    /// The lattice of the level's own columns, and their width in world units.
    pub(crate) fn voxel_lattice(&self) -> (Lattice, f64) {
        match self.terrain.is_tiled() {
            true => (self.grid.lattice, self.grid.cell),
            false => (Lattice::Square, self.terrain.voxel_size()),
        }
    }

    /// The heights at which a span may give some body a floor: its top, and where swimmers float.
    pub(crate) fn floors_on(&self, span: &Span) -> impl Iterator<Item = i32> + use<'_> {
        let (palette, top) = (self.terrain.palette(), span.top);
        let material = palette.material(span.material).filter(|it| it.is_walkable());
        let layers = material.and_then(|it| palette.kind_layers(it.kind()));
        let swimmers =
            self.fits.iter().filter(move |fit| fit.swims && layers == Some(Layers::WATER));
        material.map(|_| top).into_iter().chain(swimmers.map(move |fit| top - fit.wade))
    }

    /// A window that includes every lattice column whose cell touches an area of voxels.
    pub(crate) fn columns_over(&self, area: Area) -> Result<Window> {
        let (lattice, scale) = self.sampling();
        let overhang = if lattice == Lattice::Square { 0.0 } else { 0.5 };
        let column = |[x, z]: [i32; 2], edge: f64, outward: f64| {
            let [x, z] = [x, z].map(|v| (f64::from(v) + edge) / scale);
            let z = z / lattice.row_spacing() + outward * overhang;
            let place = Place::new(floor(x + outward * overhang), 0, floor(z));
            place.checked().map(Place::column).map_err(|_| {
                let limit = MAX_COORDINATE;
                Error::limit(format!("the level reaches over {limit} cells from the origin"))
            })
        };
        Ok(Window { min: column(area.min, 0.0, -1.0)?, max: column(area.max, 1.0 - SLIVER, 1.0)? })
    }

    /// An area that includes every voxel column that the cells of a window touch.
    pub(crate) fn voxels_under(&self, window: Window) -> Area {
        let (lattice, scale) = self.sampling();
        let overhang = if lattice == Lattice::Square { 0.0 } else { 0.5 };
        let voxel = |column: Column, edge: f64, sliver: f64| {
            let along = |v: i32, spacing: f64| (f64::from(v) + edge) * spacing * scale + sliver;
            [along(column.x, 1.0), along(column.z, lattice.row_spacing())]
                .map(|v| floor(v).clamp(-MAX_COORDINATE, MAX_COORDINATE))
        };
        let Window { min, max } = window;
        Area { min: voxel(min, -overhang, 0.0), max: voxel(max, 1.0 + overhang, -SLIVER) }
    }

    /// A door that the level declares, on the lattice.
    pub(crate) fn door(&self, declared: &DeclaredDoor) -> Result<Door> {
        let volume = |&[min, max]: &[[i32; 3]; 2]| -> Result<Volume> {
            let window =
                self.columns_over(Area { min: [min[0], min[2]], max: [max[0], max[2]] })?;
            Ok(Volume::new(window.min.at(min[1]), window.max.at(max[1])))
        };
        // `boxes` is not empty: the level's validation rejects a door that covers nothing.
        let mut door = Door::at(volume(&declared.boxes[0])?);
        for corners in &declared.boxes[1..] {
            door = door.and(volume(corners)?);
        }
        if let Some(key) = declared.key() {
            let unlisted = || Error::invalid(format!("its key `{key}` is not among the level's"));
            door = door.needs(self.key_named(key).ok_or_else(unlisted)?);
        }
        Ok(match (declared.closed, declared.key()) {
            (false, _) => door.with_state(DoorState::Open),
            (true, None) => door.with_state(DoorState::Closed),
            (true, Some(_)) => door,
        })
    }

    /// A link that the level declares, on the lattice.
    pub(crate) fn link(&self, declared: &DeclaredLink) -> Result<Link> {
        let kind = match declared.kind.as_str() {
            "ladder" => LinkKind::Ladder,
            "jump" => LinkKind::Jump,
            "lift" => LinkKind::Lift,
            _ => LinkKind::Teleport,
        };
        let place = |[x, y, z]: [i32; 3]| {
            if self.terrain.is_tiled() {
                return Ok(Place::new(x, y, z));
            }
            // Taking the row first finds a hexagon whose centre is on the voxel itself.
            let middle = |v| (f64::from(v) + 0.5) * self.terrain.voxel_size();
            let row_width = self.grid.cell * self.grid.lattice.row_spacing();
            let row_middle = ((middle(z) / row_width).floor() + 0.5) * row_width;
            self.grid.place_at([middle(x), 0.0, row_middle]).map(|place| place.column().at(y))
        };
        let link = Link::new(kind, place(declared.ends[0])?, place(declared.ends[1])?);
        Ok(link.with_cost(declared.cost).with_two_way(declared.two_way))
    }

    pub(crate) fn key_named(&self, name: &str) -> Option<Keys> {
        let bit = self.terrain.keys().iter().position(|key| key == name)?;
        1_u64.checked_shl(bit as u32).map(Keys::from_bits)
    }

    /// Rejects any declared door or link that a navigator would reject, so that every pack can be
    /// opened.
    fn check_declared(&self) -> Result<()> {
        let mut fixtures = Fixtures::default();
        for door in self.terrain.doors() {
            let added = self.door(door).and_then(|d| fixtures.add_door(d, self.grid.lattice));
            added.map_err(|error| error.within(format_args!("door `{}`", door.name())))?;
        }
        for link in self.terrain.links() {
            let added = self.link(link).and_then(|link| fixtures.add_link(link));
            added.map_err(|error| error.within(format_args!("link `{}`", link.name())))?;
        }
        Ok(())
    }
}
