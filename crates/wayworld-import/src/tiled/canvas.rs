//! The tiles of a map, as its layers are laid one over another.

use std::collections::hash_map::Entry;
use std::collections::{HashMap, HashSet};

use wayworld::Result;
use wayworld::space::Column;
use wayworld::terrain::{MaterialId, MemoryGuard, Palette, PatchKey};

use crate::input::limit;
use crate::rules::Traits;

/// The most non-empty patches of 16×16 tiles, which take 256 MiB.
const MAX_PATCHES: usize = 1 << 19;
/// A patch's tiles, and its share of the hash table.
const PATCH_BYTES: usize = 512 + 64;

pub(super) type Patches = HashMap<PatchKey, Box<[MaterialId; 256]>>;

/// What a tile or a shape does to the map under it.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Brush {
    /// Makes a floor where there is nothing.
    Plain,
    /// Makes a wall of anything.
    Wall,
    /// Lays this floor over anything but a wall.
    Surface(MaterialId),
    /// Lays this floor over anything, walls too.
    Bridge(MaterialId),
}

#[derive(Default)]
pub(super) struct Canvas {
    pub palette: Palette,
    pub patches: Patches,
    /// Whether any tile is more than plain ground.
    pub is_marked: bool,
    /// For the tiles, and for the doors that are laid on them.
    pub memory: MemoryGuard,
    /// The materials that have been made for floors so far.
    floors: Vec<(Traits, MaterialId)>,
}

impl Canvas {
    pub(super) fn brush(&mut self, traits: &Traits) -> Result<Brush> {
        let &Traits { layer, cost, color, .. } = traits;
        let floor = Traits { layer, cost, color, ..Traits::default() };
        let material = match self.floors.iter().find(|known| known.0 == floor) {
            _ if traits.walkable == Some(false) => return Ok(Brush::Wall),
            _ if floor == Traits::default() => MaterialId::GROUND,
            Some(known) => known.1,
            None => {
                let material = floor.add_to(&mut self.palette, &floor.kind_name())?;
                self.floors.push((floor, material));
                material
            }
        };
        Ok(match traits.walkable {
            Some(_) => Brush::Bridge(material),
            None if material == MaterialId::GROUND => Brush::Plain,
            None => Brush::Surface(material),
        })
    }

    pub(super) fn paint(&mut self, Column { x, z }: Column, brush: Brush) -> Result<()> {
        check_patches(self.patches.len())?;
        let patch = match self.patches.entry(PatchKey::containing(x, z)) {
            Entry::Occupied(patch) => patch.into_mut(),
            Entry::Vacant(place) => {
                self.memory.claim(PATCH_BYTES)?;
                place.insert(Box::new([MaterialId::AIR; 256]))
            }
        };
        let tile = &mut patch[index(x, z)];
        *tile = match (brush, *tile) {
            (Brush::Wall, _) | (Brush::Surface(_), MaterialId::WALL) => MaterialId::WALL,
            (Brush::Surface(floor) | Brush::Bridge(floor), _) => floor,
            (Brush::Plain, MaterialId::AIR) => MaterialId::GROUND,
            (Brush::Plain, as_it_is) => as_it_is,
        };
        self.is_marked |= brush != Brush::Plain;
        Ok(())
    }

    pub(super) fn get(&self, Column { x, z }: Column) -> MaterialId {
        self.patches.get(&PatchKey::containing(x, z)).map_or(MaterialId::AIR, |p| p[index(x, z)])
    }
}

/// Counts the patches that are going to be painted, which is far quicker than painting them.
#[derive(Default)]
pub(super) struct Survey(HashSet<PatchKey>);

impl Survey {
    /// Adds the patches under the columns from `first` to `last`, which are in one row.
    pub(super) fn add_row(&mut self, first: Column, last: Column) -> Result<()> {
        for x in (first.x..last.x).step_by(16).chain([last.x]) {
            self.0.insert(PatchKey::containing(x, first.z));
            check_patches(self.0.len())?;
        }
        Ok(())
    }
}

fn check_patches(count: usize) -> Result<()> {
    match count > MAX_PATCHES {
        true => Err(limit(format!("the map has more than {MAX_PATCHES} squares of 16×16 tiles"))),
        false => Ok(()),
    }
}

fn index(x: i32, z: i32) -> usize {
    ((z & 15) << 4 | x & 15) as usize
}
