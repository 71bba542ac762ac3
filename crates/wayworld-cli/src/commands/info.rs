//! `wayworld info`.

use clap::Args;
use indicatif::HumanBytes;
use serde_json::json;
use wayworld::Result;
use wayworld::bake::BodyId;
use wayworld::pack::Pack;

use crate::console::{Console, Report, counted, number};
use crate::level::sides;
use crate::world::{WorldArguments, bounds};

const EXAMPLES: &str = "\
Examples:
  wayworld info castle
  wayworld info castle.vox --lattice hex --json
  wayworld info https://example.com/worlds/castle";

/// Describe a world
#[derive(Args)]
#[command(after_help = EXAMPLES)]
pub(crate) struct Info {
    #[command(flatten)]
    world: WorldArguments,
}

impl Info {
    pub(crate) fn run(&self, console: Console) -> Result<Report> {
        Ok(describe(&self.world.open(console)?.pack))
    }
}

pub(super) fn describe(pack: &Pack) -> Report {
    let (grid, settings, regions) = (pack.grid(), pack.settings(), pack.regions().count());
    let mut report = Report::default()
        .row("Lattice", format_args!("{}, cell {}", grid.lattice(), grid.cell()))
        .key("lattice", grid.lattice().to_string())
        .key("cell", number(grid.cell()))
        .key("nodes", pack.node_count(BodyId::default()));
    let area = bounds(pack);
    if let Some(area) = area {
        let ([width, depth], [x, z]) = (sides(area), area.min);
        report = report.row("Level", format_args!("{width}×{depth} columns from ({x}, {z})"));
    }
    let mut bodies = Vec::new();
    for body in settings.bodies() {
        let (name, height, radius) = (body.name(), body.height(), body.radius());
        let (climb, drop, slope) = (body.max_climb(), body.max_drop(), body.max_slope());
        let nodes = settings.body_named(name).map_or(0, |id| pack.node_count(id));
        let size = format!("height {height}, radius {radius}, climb {climb}, drop {drop}");
        let count = counted(nodes, "node");
        report = report.row("Body", format_args!("{name}: {count} ({size}, slope {slope})"));
        bodies.push(json!({
            "name": name, "nodes": nodes, "height": number(height), "radius": number(radius),
            "climb": number(climb), "drop": number(drop), "slope": number(slope),
        }));
    }
    let (files, bytes) = (pack.file_count(), pack.stored_bytes());
    let stored = format!("{} in {}", HumanBytes(bytes), counted(files, "file"));
    report
        .row("Pack", format_args!("{}, {stored}", counted(regions, "region")))
        .key("bounds", area.map(|area| json!({ "min": area.min, "max": area.max })))
        .key("bodies", bodies)
        .key("regions", regions)
        .key("files", files)
        .key("bytes", bytes)
}
