//! A line of JSON for each tick.

use std::io::Write;

use wayworld::World;
use wayworld::crowd::AgentId;
use wayworld::pack::Pack;
use wayworld::terrain::Terrain;

use crate::files::output::OutputError;
use crate::position::node_json;

pub(super) fn write_line(
    file: &mut dyn Write,
    world: &World,
    pack: &Pack,
    agents: &[AgentId],
) -> Result<(), OutputError> {
    let node =
        |&id: &AgentId| Ok(node_json(pack.info(), pack.grid(), world.crowd().agent(id)?.place()));
    let nodes = serde_json::Value::Array(agents.iter().map(node).collect::<wayworld::Result<_>>()?);
    Ok(writeln!(file, r#"{{"tick":{},"agents":{nodes}}}"#, world.ticks())?)
}
