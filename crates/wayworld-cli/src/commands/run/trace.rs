//! A line of JSON for each tick.

use std::io::Write;

use serde_json::Value;
use wayworld::World;
use wayworld::crowd::AgentId;
use wayworld::pack::Pack;
use wayworld::terrain::Terrain;

use crate::console::number;
use crate::files::output::OutputError;
use crate::position::{node_json, rounded};

pub(super) fn write_line(
    file: &mut dyn Write,
    world: &World,
    pack: &Pack,
    agents: &[AgentId],
) -> Result<(), OutputError> {
    let agents = agents.iter().map(|&id| world.crowd().agent(id));
    let agents = agents.collect::<wayworld::Result<Vec<_>>>()?;
    let nodes = agents.iter().map(|agent| node_json(pack.info(), pack.grid(), agent.place()));
    let poses = agents.iter().map(|agent| agent.pose(1.0).position.map(|v| number(rounded(v))));
    let (nodes, poses) = (Value::from_iter(nodes), Value::from_iter(poses));
    Ok(writeln!(file, r#"{{"tick":{},"agents":{nodes},"poses":{poses}}}"#, world.ticks())?)
}
