//! A line of JSON for each tick.

use std::io::Write;
use std::path::{Path, PathBuf};

use wayworld::crowd::AgentId;
use wayworld::pack::Pack;
use wayworld::{Error, Result, World};

use crate::output::Output;
use crate::position::node_json;

pub(super) struct Trace {
    path: PathBuf,
    output: Output,
}

impl Trace {
    pub(super) fn create(path: &Path) -> Result<Self> {
        Ok(Self {
            path: path.into(),
            output: Output::create(path).map_err(|error| blame(path, error))?,
        })
    }

    pub(super) fn add(&mut self, world: &World, pack: &Pack, agents: &[AgentId]) -> Result<()> {
        let node = |&id: &AgentId| Ok(node_json(pack, world.crowd().agent(id)?.place()));
        let nodes = serde_json::Value::Array(agents.iter().map(node).collect::<Result<_>>()?);
        let written = writeln!(self.output, r#"{{"tick":{},"agents":{nodes}}}"#, world.ticks());
        written.map_err(|error| blame(&self.path, error))
    }

    pub(super) fn finish(self) -> Result<()> {
        self.output.finish().map_err(|error| blame(&self.path, error))
    }
}

fn blame(path: &Path, error: std::io::Error) -> Error {
    Error::from(error).within(path.display())
}
