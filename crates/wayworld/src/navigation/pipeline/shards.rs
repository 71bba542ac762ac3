//! Joins the shards of a bake into one pack.

use serde::{Deserialize, Serialize};

use super::lock::run_alone;
use super::names::WorkFile;
use super::publish::{publish, require_nodes};
use crate::level::store::WritableStore;
use crate::navigation::pack::{Digest, Manifest, read_document, write_document};
use crate::{Error, ErrorKind, Result};

/// What a finished shard leaves for the join.
#[derive(Serialize, Deserialize)]
pub(super) struct ShardRecord {
    /// The number of jobs in all shards together.
    pub jobs: usize,
    /// Identifies the whole level, not only the part that this shard baked.
    pub level: Digest,
    pub nodes_required: bool,
    /// The manifest, with only this shard's columns and tiles.
    pub part: Manifest,
}

impl ShardRecord {
    const KIND: &str = "wayworld-shard";

    pub(super) fn write(&self, store: &dyn WritableStore, index: u32, count: u32) -> Result<()> {
        let name = WorkFile::Shard { index, count }.to_string();
        store.write(&name, &write_document(Self::KIND, self)?)
    }

    fn read(store: &dyn WritableStore, index: u32, count: u32) -> Result<Self> {
        let name = WorkFile::Shard { index, count }.to_string();
        read_document(store, &name, Self::KIND).map_err(|error| match error.kind() {
            ErrorKind::Missing => error.within(format!("shard {index}/{count} has not finished")),
            _ => error,
        })
    }
}

/// Makes one pack of the `count` shards that [`Bake::write_shard`](super::Bake::write_shard) has
/// put in `store`. It is byte for byte the pack of a bake on one machine.
///
/// # Errors
/// A shard or one of its files is missing, the shards differ in their settings or in any part of
/// their level, or another bake is running in the store.
pub fn join_shards(store: &dyn WritableStore, count: u32) -> Result<()> {
    run_alone(store, || publish(store, &merge(store, count)?))
}

fn merge(store: &dyn WritableStore, count: u32) -> Result<Manifest> {
    let ShardRecord { jobs, level, nodes_required, part: mut whole } =
        ShardRecord::read(store, 0, count)?;
    for index in 1..count {
        let shard = ShardRecord::read(store, index, count)?;
        if (shard.jobs, shard.level, &shard.part.header) != (jobs, level, &whole.header) {
            return Err(Error::invalid(format!(
                "shards 0/{count} and {index}/{count} had different levels or settings; bake the \
                 older one again"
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
    if nodes_required {
        require_nodes(&whole)?;
    }
    Ok(whole)
}
