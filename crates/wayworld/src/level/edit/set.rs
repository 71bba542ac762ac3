//! All that edits have changed in a level.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use super::Edit;
use super::difference::FilledBox;
use crate::base::space::Volume;
use crate::base::space::hash::{mix, mix_at};
use crate::level::terrain::{Area, PATCH_SIDE, PatchKey};

/// Patches along each side of a page.
const PAGE_PATCHES: i32 = 32;

type Page = BTreeMap<PatchKey, Arc<[FilledBox]>>;

/// For each patch that differs from the level, the boxes that make the difference. It holds no
/// history, so edits that undo each other leave nothing, and equal worlds have equal sets.
///
/// Copies share their pages until one changes, which keeps snapshots and comparisons cheap.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(crate) struct EditSet {
    hash: u64,
    pages: BTreeMap<[i32; 2], Arc<Page>>,
}

impl EditSet {
    /// A hash of the whole set, which is kept up to date as the set changes.
    pub(crate) fn hash(&self) -> u64 {
        self.hash
    }

    /// The edits that turn the level's own patch at `key` into the edited one.
    pub(crate) fn edits_in(&self, key: PatchKey) -> impl Iterator<Item = Edit> {
        self.boxes(key).iter().map(move |filled| edit_of(key, filled))
    }

    pub(crate) fn replace(&mut self, key: PatchKey, boxes: Vec<FilledBox>) {
        self.hash ^= hash_of(key, self.boxes(key)) ^ hash_of(key, &boxes);
        let page = Arc::make_mut(self.pages.entry(page_of(key)).or_default());
        match boxes.is_empty() {
            true => page.remove(&key),
            false => page.insert(key, boxes.into()),
        };
        if page.is_empty() {
            self.pages.remove(&page_of(key));
        }
    }

    /// For each edited patch in or near `area`, the voxel columns that hold its changes.
    pub(crate) fn areas_near(&self, area: Area) -> impl Iterator<Item = Area> {
        let [min, max] = [area.min, area.max].map(|[x, z]| page_of(PatchKey::containing(x, z)));
        let pages = self.pages.range(min..=max);
        let pages = pages.filter(move |([_, z], _)| (min[1]..=max[1]).contains(z));
        pages.flat_map(|(_, page)| page.iter()).filter_map(|(&key, boxes)| {
            boxes.iter().map(|filled| area_of(key, filled)).reduce(Area::union)
        })
    }

    /// The edits that turn a world with the `earlier` set into one with this set.
    pub(crate) fn edits_since(&self, earlier: &Self) -> Vec<Edit> {
        let changed_pages = (self.pages.iter().chain(&earlier.pages))
            .filter(|(at, _)| self.pages.get(*at) != earlier.pages.get(*at));
        let mut edits = Vec::new();
        for &key in BTreeSet::from_iter(changed_pages.flat_map(|(_, page)| page.keys())) {
            let (old, new) = (earlier.boxes(key), self.boxes(key));
            if !std::ptr::eq(old, new) {
                let gone = old.iter().filter(|filled| new.binary_search(filled).is_err());
                let added = new.iter().filter(|filled| old.binary_search(filled).is_err());
                edits.extend(gone.map(|filled| Edit { material: None, ..edit_of(key, filled) }));
                edits.extend(added.map(|filled| edit_of(key, filled)));
            }
        }
        edits
    }

    fn boxes(&self, key: PatchKey) -> &[FilledBox] {
        self.pages.get(&page_of(key)).and_then(|page| page.get(&key)).map_or(&[], |boxes| boxes)
    }
}

fn page_of(key: PatchKey) -> [i32; 2] {
    [key.x, key.z].map(|v| v.div_euclid(PAGE_PATCHES))
}

fn area_of(key: PatchKey, filled: &FilledBox) -> Area {
    let column =
        |[x, z]: [u8; 2]| [key.x * PATCH_SIDE + i32::from(x), key.z * PATCH_SIDE + i32::from(z)];
    Area { min: column(filled.min), max: column(filled.max) }
}

fn edit_of(key: PatchKey, filled: &FilledBox) -> Edit {
    let Area { min, max } = area_of(key, filled);
    let voxels = Volume::new([min[0], filled.bottom, min[1]], [max[0], filled.top - 1, max[1]]);
    Edit { voxels, material: Some(filled.material), whole_tiles: false, in_steps: true }
}

/// The hash of one patch's boxes. It is 0 for no boxes, so an unedited patch adds nothing to the
/// set's hash.
fn hash_of(key: PatchKey, boxes: &[FilledBox]) -> u64 {
    boxes.iter().fold(0, |hash, filled| {
        let Area { min, max } = area_of(key, filled);
        let corners = mix_at(mix_at(hash, min[0], min[1]), max[0], max[1]);
        mix(mix_at(corners, filled.bottom, filled.top) ^ filled.material.index() as u64)
    })
}
