//! `wayworld info`.

use std::path::PathBuf;

use clap::Args;
use indicatif::{HumanBytes, HumanCount};
use serde_json::json;
use wayworld::Result;
use wayworld::bake::{Body, BodyId};
use wayworld::pack::{Island, NarrowGap, Pack};
use wayworld::terrain::{DeclaredDoor, DeclaredLink, Terrain};

use crate::areas::{bounds, sides};
use crate::console::{Console, Report, counted, number};
use crate::files::overwrite::Outputs;
use crate::picture::surface;
use crate::position::{node_json, rounded};
use crate::world::{WorldArguments, as_url};

/// Above this many nodes, islands are found only with `--islands`, since that takes seconds.
const MAX_NODES_UNASKED: u64 = 1 << 24;
/// The same limit for narrow gaps. Finding those needs a second bake, with a finer cell.
const MAX_NODES_FOR_GAPS: u64 = 1 << 22;
const ISLANDS_SHOWN: usize = 5;
const ISLANDS_LISTED: usize = 1000;
const NAMES_SHOWN: usize = 8;
const NOTES_SHOWN: usize = 200;

const EXAMPLES: &str = "\
Examples:
  wayworld info castle
  wayworld info samples/castle.vox --lattice hex --json
  wayworld info keep.obj --up z --glb walkable.glb
  wayworld info https://example.com/worlds/castle

JSON keys:
  lattice, cell       As baked
  level_id            The level's id, or null if the pack has none
  nodes               The places where the first body can stand
  regions             How many regions have a node
  bodies              Each body's name, nodes, sizes and ways to move
  bounds              `min` and `max`: the [x, z] of the first and last voxel column or tile
  doors, keys, links  Those that the level declares
  files, bytes        The pack's size, without the manifest
  island_count        How many separate pieces of walkable land there are
  islands             The largest 1,000, each with its `nodes`, and one as `node` and `position`
  narrow_gaps         Gaps that are just too narrow, with `position` and the `nodes` cut off
  notes, warnings     What names and rules changed, and what looks wrong";

/// Describe a world, list its islands and warn of settings that look wrong
#[derive(Args)]
#[command(after_help = EXAMPLES)]
pub(crate) struct InfoCommand {
    /// Find the islands and narrow gaps even of a remote or very large world
    #[arg(long)]
    islands: bool,
    /// Write the walkable surface as binary glTF, to lay over the level in an editor
    #[arg(long, value_name = "FILE")]
    glb: Option<PathBuf>,
    #[command(flatten)]
    world: WorldArguments,
}

impl InfoCommand {
    pub(crate) fn run(&self, console: Console) -> Result<Report> {
        let name = self.world.resolve()?;
        Outputs::new([("--glb", self.glb.as_deref())]).check(|| name.inputs())?;
        let (world, coarse_cell) = name.preview(console)?;
        let (pack, mut notes) = (&world.pack, warnings(&world.pack));
        notes.extend(
            coarse_cell.map(|cell| format!("these figures are for a coarse cell of {cell}")),
        );
        let mut report = summary(pack);
        let is_quick =
            as_url(&name.name).is_none() && pack.node_count(world.body) <= MAX_NODES_UNASKED;
        if self.islands || is_quick {
            let _spinner = console.spinner("Finding islands");
            let islands = pack.islands(world.body)?;
            notes.extend(fragmentation_warning(&islands));
            report = with_islands(report, pack, &islands);
            let is_small =
                coarse_cell.is_none() && pack.node_count(world.body) <= MAX_NODES_FOR_GAPS;
            if self.islands || is_small {
                let gaps =
                    if islands.len() > 1 { pack.narrow_gaps(world.body)? } else { Vec::new() };
                report = with_gaps(report, &gaps);
            }
        } else {
            report = report.row("Islands", "not counted; --islands reads every region for that");
        }
        if let Some(path) = &self.glb {
            let _spinner = console.spinner("Writing the surface");
            surface::save(world.navigator()?, world.body, pack.node_count(world.body), path)?;
            report = report.row("Surface", path.display());
        }
        Ok(with_warnings(report, notes))
    }
}

/// Reports what a pack's manifest says, without loading any region.
pub(super) fn describe(pack: &Pack) -> Report {
    with_warnings(summary(pack), warnings(pack))
}

/// The level's own warnings, and one for each body that has no nodes.
pub(super) fn warnings(pack: &Pack) -> Vec<String> {
    let settings = pack.settings();
    let has_no_node =
        |body: &&Body| settings.body_named(body.name()).is_some_and(|id| pack.node_count(id) == 0);
    let without_nodes = settings.bodies().iter().filter(has_no_node).map(no_nodes_warning);
    pack.info().warnings().iter().cloned().chain(without_nodes).collect()
}

pub(super) fn no_nodes_warning(body: &Body) -> String {
    format!(
        "no nodes: the body `{}` can stand nowhere; check its height, radius and slope, and the \
         level's scale and up axis",
        body.name()
    )
}

pub(super) fn with_warnings(report: Report, all: Vec<String>) -> Report {
    all.iter().fold(report, |report, warning| report.row("Warning", warning)).key("warnings", all)
}

fn fragmentation_warning(islands: &[Island]) -> Option<String> {
    let all: u64 = islands.iter().map(|island| island.nodes).sum();
    (islands.first()?.nodes < all / 20).then(|| {
        "no island has a twentieth of the nodes; check the climb, the slope and the level's scale".into()
    })
}

fn with_islands(mut report: Report, pack: &Pack, islands: &[Island]) -> Report {
    let all: u64 = islands.iter().map(|island| island.nodes).sum();
    let node = |island: &Island| node_json(pack.info(), pack.grid(), island.place);
    let point = |island: &Island| pack.grid().position(island.place).map(rounded);
    report = report.row("Islands", HumanCount(islands.len() as u64));
    for island in islands.iter().take(ISLANDS_SHOWN) {
        let (nodes, share) =
            (counted(island.nodes, "node"), 100.0 * island.nodes as f64 / all as f64);
        let at = match pack.info().is_tiled() {
            true => format!("{},{}", node(island)[0], node(island)[2]),
            false => point(island).map(|v| format!("{v:.2}")).join(","),
        };
        report = report.row("", format_args!("{nodes} ({share:.1}%), one of them at {at}"));
    }
    let listed = islands.iter().take(ISLANDS_LISTED).map(
        |island| json!({ "nodes": island.nodes, "node": node(island), "position": point(island) }),
    );
    report.key("island_count", islands.len()).key("islands", Vec::from_iter(listed))
}

fn with_gaps(report: Report, gaps: &[NarrowGap]) -> Report {
    let row = |gap: &NarrowGap| {
        let at = gap.position.map(|v| format!("{v:.2}")).join(",");
        format!("at {at}, which cuts off {}", counted(gap.nodes_cut_off, "node"))
    };
    let entry = |gap: &NarrowGap| json!({ "position": gap.position.map(rounded), "nodes": gap.nodes_cut_off });
    let listed = &gaps[..gaps.len().min(ISLANDS_LISTED)];
    report
        .list("Too narrow", &Vec::from_iter(gaps.iter().map(row)))
        .key("narrow_gaps", Vec::from_iter(listed.iter().map(entry)))
}

/// Adds a list of door, link or key names: the first few as a row, and all of them as JSON.
fn with_names(report: Report, label: &'static str, names: Vec<&str>) -> Report {
    let (shown, rest) = names.split_at(names.len().min(NAMES_SHOWN));
    let report = match (shown, rest.len()) {
        ([], _) => report,
        (_, 0) => report.row(label, shown.join(", ")),
        (_, more) => report.row(label, format_args!("{} and {more} more", shown.join(", "))),
    };
    report.key(&label.to_lowercase(), names)
}

fn summary(pack: &Pack) -> Report {
    let (grid, settings, regions) = (pack.grid(), pack.settings(), pack.regions().count());
    let mut report = Report::default()
        .row("Lattice", format_args!("{}, cell {}", grid.lattice(), grid.cell()))
        .key("lattice", grid.lattice().to_string())
        .key("cell", number(grid.cell()))
        .key("nodes", pack.node_count(BodyId::default()));
    if let Some(id) = pack.info().id() {
        report = report.row("Level id", id);
    }
    let area = bounds(pack);
    if let Some(area) = area {
        let ([width, depth], [x, z]) = (sides(area), area.min);
        report = report.row("Level", format_args!("{width}×{depth} columns from ({x}, {z})"));
    }
    let mut bodies = Vec::new();
    for body in settings.bodies() {
        let (name, height, radius) = (body.name(), body.height(), body.radius());
        let (climb, drop, slope) = (body.climb(), body.drop(), body.slope());
        let nodes = settings.body_named(name).map_or(0, |id| pack.node_count(id));
        let size = format!("height {height}, radius {radius}, climb {climb}, drop {drop}");
        let count = counted(nodes, "node");
        let mut details = format!("{size}, slope {slope}");
        let mut entry = json!({
            "name": name, "nodes": nodes, "height": number(height), "radius": number(radius),
            "climb": number(climb), "drop": number(drop), "slope": number(slope),
        });
        let reaches =
            [("jump", body.jump()), ("jump_height", body.jump_height()), ("wade", body.wade())];
        for (key, units) in reaches.into_iter().filter(|it| it.1 > 0.0) {
            details += &format!(", {} {units}", key.replace('_', " "));
            entry[key] = number(units);
        }
        let switches =
            [("swim", body.swim()), ("ladders", body.ladders()), ("four_way", body.four_way())];
        for (key, _) in switches.into_iter().filter(|it| it.1) {
            details += &format!(", {}", key.replace('_', " "));
            entry[key] = true.into();
        }
        report = report.row("Body", format_args!("{name}: {count} ({details})"));
        bodies.push(entry);
    }
    let info = pack.info();
    report = with_names(report, "Doors", info.doors().iter().map(DeclaredDoor::name).collect());
    report = with_names(report, "Keys", info.keys().iter().map(String::as_str).collect());
    report = with_names(report, "Links", info.links().iter().map(DeclaredLink::name).collect());
    let (shown, rest) = info.notes().split_at(info.notes().len().min(NOTES_SHOWN));
    let more = (!rest.is_empty()).then(|| format!("and {} more; see --json", rest.len()));
    report = shown.iter().chain(&more).fold(report, |report, note| report.row("By name", note));
    report = report.key("notes", info.notes());
    let (files, bytes) = (pack.file_count(), pack.stored_bytes());
    let stored = format!("{} in {}", HumanBytes(bytes), counted(files, "file"));
    report
        .row("Pack", format_args!("{}, {stored}", counted(regions, "region")))
        .key("bounds", area.map(|area| json!({ "min": area.min, "max": area.max })))
        .key("level_id", info.id())
        .key("bodies", bodies)
        .key("regions", regions)
        .key("files", files)
        .key("bytes", bytes)
}
