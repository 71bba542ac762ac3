//! The last step of a bake: the manifest, and then clearing up.

use serde::{Deserialize, Serialize};

use super::jobs::WORK_EXTENSION;
use crate::base::space::hash::FastSet;
use crate::level::store::WritableStore;
use crate::navigation::pack::{FileKind, MANIFEST, Manifest, read_document, write_document};
use crate::{Error, ErrorKind, Result};

/// One shard's part of the manifest.
#[derive(Serialize, Deserialize)]
pub(super) struct Shard {
    /// Of all shards together.
    pub jobs: usize,
    pub part: Manifest,
}

impl Shard {
    pub(super) const KIND: &str = "wayworld-shard";

    pub(super) fn name(index: u32, count: u32) -> String {
        format!("shard{index}_of_{count}.{WORK_EXTENSION}")
    }
}

/// Makes one pack of the `count` shards that [`Bake::write_shard`](super::Bake::write_shard) has
/// put in `store`. It is byte for byte the pack of a bake on one machine.
///
/// # Errors
/// A shard or one of its files is missing, or the shards had different settings or extents.
pub fn join_shards(store: &dyn WritableStore, count: u32) -> Result<()> {
    let read = |index| {
        read_document::<Shard>(store, &Shard::name(index, count), Shard::KIND).map_err(|error| {
            match error.kind() {
                ErrorKind::Missing => {
                    error.within(format_args!("shard {index}/{count} has not finished"))
                }
                _ => error,
            }
        })
    };
    let Shard { jobs, part: mut whole } = read(0)?;
    for index in 1..count {
        let shard = read(index)?;
        if (shard.jobs, &shard.part.header) != (jobs, &whole.header) {
            return Err(Error::invalid(format!(
                "shards 0/{count} and {index}/{count} had different levels or settings"
            )));
        }
        whole.columns.extend(shard.part.columns);
        whole.tiles.extend(shard.part.tiles);
    }
    whole.columns.sort_by_key(|column| [column.x, column.z]);
    whole.tiles.sort_by_key(|tile| [tile.x, tile.z]);
    let present = store.list()?;
    if let Some(lost) = whole.files().find(|file| present.binary_search(&file.name).is_err()) {
        return Err(Error::new(ErrorKind::Missing, "a shard's file is missing")
            .within(store.describe(&lost.name)));
    }
    super::run::previous_manifest(store)?;
    publish(store, &whole)
}

/// Switches the store to `manifest` in one write, and removes what a bake made that it doesn't name.
pub(super) fn publish(store: &dyn WritableStore, manifest: &Manifest) -> Result<()> {
    store.write(MANIFEST, &write_document(Manifest::KIND, manifest)?)?;
    let kept: FastSet<&str> = manifest.files().map(|file| file.name.as_str()).collect();
    let is_leftover = |name: &str| {
        name.strip_suffix(".partial").is_some_and(|stem| {
            // A `Folder` numbers its writes; other stores may name them after the file.
            stem.split_once('-')
                .is_some_and(|(a, b)| [a, b].iter().all(|n| n.parse::<u64>().is_ok()))
                || stem.contains(MANIFEST)
                || stem.split('.').any(is_extension)
        })
    };
    let names = store.list()?.into_iter();
    names
        .filter(|name| is_pack_file(name) && !kept.contains(name.as_str()) || is_leftover(name))
        .try_for_each(|name| store.remove(&name))
}

pub(super) fn is_pack_file(name: &str) -> bool {
    name.rsplit_once('.').is_some_and(|(_, extension)| is_extension(extension))
}

fn is_extension(text: &str) -> bool {
    text == WORK_EXTENSION || FileKind::ALL.iter().any(|kind| kind.extension() == text)
}
