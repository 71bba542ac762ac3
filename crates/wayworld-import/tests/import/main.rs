//! Every format, on fixtures that the tests write and on public files.
#![cfg(feature = "default")]

mod anvil;
mod anvil_routes;
mod heightmap;
mod landscape;
mod ldtk;
mod memory;
mod mesh;
mod public;
mod text;
mod tiled;
mod tiled_meaning;
mod vox;

use std::collections::BTreeMap;

use wayworld::terrain::{Extent, Material, Patch, Terrain};
use wayworld::{ErrorKind, Result};

/// Calls `visit` with each span's column, bottom, top and material.
fn each_span(level: &dyn Terrain, mut visit: impl FnMut([i32; 2], i32, i32, &Material)) {
    let Extent::Areas(areas) = level.extent() else { panic!("a file's level has an edge") };
    for key in areas.into_iter().flat_map(|area| area.patches()) {
        let mut patch = Patch::default();
        level.read(key, &mut patch).unwrap();
        for [x, z] in key.columns() {
            for span in patch.column(x, z) {
                let material = level.info().palette().material(span.material()).unwrap();
                visit([x, z], span.bottom(), span.top(), material);
            }
        }
    }
}

/// What `describe` says of each filled voxel's material.
fn voxels<T>(level: &dyn Terrain, describe: impl Fn(&Material) -> T) -> BTreeMap<[i32; 3], T> {
    let mut voxels = BTreeMap::new();
    each_span(level, |[x, z], bottom, top, material| {
        let steps = i32::from(level.info().steps_per_voxel());
        let heights = bottom.div_euclid(steps)..(top + steps - 1).div_euclid(steps);
        voxels.extend(heights.map(|y| ([x, y, z], describe(material))));
    });
    voxels
}

#[track_caller]
fn assert_refused<T>(result: Result<T>, kind: ErrorKind, words: &str) {
    let Err(error) = result else { panic!("accepted, though `{words}` was expected") };
    assert!(error.kind() == kind && error.to_string().contains(words), "{error:?}");
}

/// Every copy of `bytes` with one bit changed.
fn bit_flips(bytes: &[u8]) -> impl Iterator<Item = Vec<u8>> {
    (0..bytes.len() * 8).map(|bit| {
        let mut changed = bytes.to_vec();
        changed[bit / 8] ^= 1 << (bit % 8);
        changed
    })
}
