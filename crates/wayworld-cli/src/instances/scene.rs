//! Instances as a `.glb`, with a node for those that share an entry, a variant and tags.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use serde_json::json;
use wayworld::collection::{Library, Pick, Transform};
use wayworld::{Error, ErrorKind, Result};

use super::row::{Details, Row};
use super::stand_in;
use crate::glb::Glb;
use crate::memory;

/// A limit is needed because all instances are held in memory until the file is written.
const MAX_INSTANCES: usize = 1 << 23;
const INSTANCES_PER_MEMORY_CHECK: usize = 1 << 16;

#[derive(Default)]
pub(super) struct InstanceScene<'a> {
    nodes: BTreeMap<(Pick, BTreeSet<&'a str>), Vec<Transform>>,
    count: usize,
}

impl<'a> InstanceScene<'a> {
    pub(super) fn add(&mut self, row: Row<'a>) -> Result<()> {
        if self.count == MAX_INSTANCES {
            let advice = format!("a .glb takes {MAX_INSTANCES} instances; write CSV or JSON");
            return Err(Error::new(ErrorKind::Limit, advice));
        }
        if self.count.is_multiple_of(INSTANCES_PER_MEMORY_CHECK) {
            // A `Vec` doubles its capacity when it grows.
            let bytes = 2 * (self.count + INSTANCES_PER_MEMORY_CHECK) * size_of::<Transform>();
            memory::require(bytes as u64, "gathering the instances so far for a .glb")?;
        }
        self.count += 1;
        self.nodes.entry((row.pick, row.tags)).or_default().push(row.transform);
        Ok(())
    }

    pub(super) fn write(self, library: &Library, path: &Path) -> Result<()> {
        let mut glb = Glb::new();
        for ((pick, tags), transforms) in self.nodes {
            let picked = library.get(pick)?;
            if let Some(mesh) = glb.add_mesh(picked.asset(), &stand_in::mesh(&picked))?
                && let Some(node) = glb.add_instances(picked.asset(), mesh, &transforms)?
            {
                node["extras"] = json!(Details::new(pick, picked));
                node["extras"]["tags"] = json!(tags);
            }
        }
        glb.write(path)
    }
}
