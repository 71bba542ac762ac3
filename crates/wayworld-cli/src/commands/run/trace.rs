//! A line of JSON for each tick.

use std::fs::File;
use std::io::{BufWriter, Write};
use std::path::{Path, PathBuf};

use tempfile::TempPath;
use wayworld::crowd::AgentId;
use wayworld::pack::Pack;
use wayworld::{Error, Result, World};

use crate::position::node_json;

pub(super) struct Trace {
    path: PathBuf,
    writer: BufWriter<File>,
    /// Where a regular file is written until it is whole. A pipe or a device is written directly.
    partial: Option<TempPath>,
}

impl Trace {
    pub(super) fn create(path: &Path) -> Result<Self> {
        let open = || {
            if std::fs::symlink_metadata(path).is_ok_and(|found| !found.is_file()) {
                return Ok((File::create(path)?, None));
            }
            let folder = path.parent().filter(|folder| !folder.as_os_str().is_empty());
            let made = tempfile::Builder::new()
                .make_in(folder.unwrap_or(".".as_ref()), |name| File::create_new(name));
            made.map(|made| made.into_parts()).map(|(file, partial)| (file, Some(partial)))
        };
        let (file, partial) = open().map_err(|error| blame(path, error))?;
        Ok(Self { path: path.into(), writer: BufWriter::new(file), partial })
    }

    pub(super) fn add(&mut self, world: &World, pack: &Pack, agents: &[AgentId]) -> Result<()> {
        let node = |&id: &AgentId| Ok(node_json(pack, world.crowd().agent(id)?.place()));
        let nodes = serde_json::Value::Array(agents.iter().map(node).collect::<Result<_>>()?);
        let written = writeln!(self.writer, r#"{{"tick":{},"agents":{nodes}}}"#, world.ticks());
        written.map_err(|error| blame(&self.path, error))
    }

    pub(super) fn finish(mut self) -> Result<()> {
        let finished = self.writer.flush().and_then(|()| match self.partial {
            Some(partial) => self
                .writer
                .get_ref()
                .sync_all()
                .and(partial.persist(&self.path).map_err(|e| e.error)),
            None => Ok(()),
        });
        finished.map_err(|error| blame(&self.path, error))
    }
}

fn blame(path: &Path, error: std::io::Error) -> Error {
    Error::from(error).within(path.display())
}
