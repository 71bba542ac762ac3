//! `wayworld route`.

use std::path::{Path, PathBuf};

use clap::Args;
use serde_json::{Value, json};
use wayworld::graph::Keys;
use wayworld::pack::Pack;
use wayworld::search::Outcome;
use wayworld::space::Place;
use wayworld::terrain::{Area, Terrain, TileLayout};
use wayworld::{Navigator, Result};

use super::info::{warnings, with_warnings};
use crate::console::{Console, Report, counted};
use crate::invalid;
use crate::level::sides;
use crate::picture::{self, Picture};
use crate::position::{Position, node_json};
use crate::router::{Answer, Router};
use crate::world::{World, WorldArguments, bounds};

/// A world with more columns than this along a side is not drawn whole.
const LARGEST_WHOLE_PICTURE: usize = 2048;
/// The least columns that are drawn on each side of a route.
const SURROUNDINGS: i32 = 256;

const EXAMPLES: &str = "\
Examples:
  wayworld route castle --from 3,4 --to 90,71 --png route.png
  wayworld route castle.vox --from 3.5,1,4.5 --to 20,14,31 --exact --json
  wayworld route https://example.com/valley --from 9,9 --to 8100,9400 --memory 256
  wayworld route castle --body ogre --from -5,-7 --to 12,0

A place is X,Z (the top floor of that lattice column and row, or that tile of a Tiled map) or
X,Y,Z (the floor nearest to that point in world units). The exit code is 1 if there is no route.";

/// Find one route
#[derive(Args)]
#[command(after_help = EXAMPLES)]
pub(crate) struct Route {
    /// Where it starts: X,Z or X,Y,Z
    #[arg(long, value_name = "PLACE", allow_hyphen_values = true)]
    from: Position,
    /// Where it ends: X,Z or X,Y,Z
    #[arg(long, value_name = "PLACE", allow_hyphen_values = true)]
    to: Position,
    /// Find the cheapest route there is, which takes longer
    #[arg(long)]
    exact: bool,
    /// Carry the key of this name, for the level's locked doors; may be repeated
    #[arg(long, value_name = "NAME")]
    key: Vec<String>,
    /// Keep the whole process under this many MiB, by holding only a few regions at a time
    #[arg(long, value_name = "MIB")]
    memory: Option<u64>,
    /// Draw the world and the route
    #[arg(long, value_name = "FILE")]
    png: Option<PathBuf>,
    #[command(flatten)]
    world: WorldArguments,
}

impl Route {
    pub(crate) fn run(&self, console: Console) -> Result<Report> {
        let world = self.world.open(console)?;
        let grid = world.pack.grid();
        let [from, to] = [self.from, self.to].map(|position| position.in_world(&world.pack));
        let ends = [
            from.rough_place(grid).map_err(|error| error.within("--from"))?,
            to.rough_place(grid).map_err(|error| error.within("--to"))?,
        ];
        let spinner = console.spinner("Routing");
        let navigator = world.navigator()?;
        let keys = self.keys(&navigator)?;
        let answer =
            Router::new(navigator, self.memory).with_keys(keys).find(from, to, self.exact)?;
        if let Some(path) = &self.png {
            spinner.set_message("Drawing");
            draw(&world, &answer, ends, path)?;
        }
        Ok(with_warnings(report(&answer, &world.pack)?, warnings(&world.pack)))
    }

    fn keys(&self, navigator: &Navigator) -> Result<Keys> {
        self.key.iter().try_fold(Keys::NONE, |keys, name| {
            let unknown = || invalid(format!("--key: no door of the level needs a key `{name}`"));
            Ok(keys | navigator.key_named(name).ok_or_else(unknown)?)
        })
    }
}

fn report(answer: &Answer, pack: &Pack) -> Result<Report> {
    let (status, meaning) = match answer.outcome {
        Outcome::Found => ("found", "found"),
        Outcome::Unreachable => ("unreachable", "unreachable: no way leads to the goal"),
        Outcome::StartBlocked => ("start_blocked", "start blocked: no floor to stand on there"),
        Outcome::GoalBlocked => ("goal_blocked", "goal blocked: no floor to stand on there"),
        other => return Err(invalid(format!("the search ended without an answer: {other:?}"))),
    };
    let node = |&place: &Place| node_json(pack, place);
    let is_found = answer.outcome == Outcome::Found;
    let mut report = Report::default().row("Route", meaning);
    if let (Some(first), Some(last)) = (answer.places.first(), answer.places.last()) {
        let nodes = counted(answer.places.len(), "node");
        report = report
            .row("Cost", format_args!("{:.3} cells", answer.cost))
            .row("Steps", format_args!("{nodes} from {} to {}", node(first), node(last)))
            .row("Legs", counted(answer.waypoints.len(), "waypoint"))
            .row("Loaded", counted(answer.regions_loaded, "region"));
    }
    if pack.info().tile_layout() != TileLayout::Plain {
        let tile =
            |&point| Ok(pack.info().tile_layout().tile(pack.grid().place_at(point)?.column()));
        let tiles = answer.waypoints.iter().map(tile).collect::<Result<Vec<_>>>()?;
        report = report.key("waypoint_tiles", json!(tiles));
    }
    Ok(report
        .key("status", status)
        .key("cost", is_found.then_some(answer.cost))
        .key("nodes", Value::from_iter(answer.places.iter().map(node)))
        .key("waypoints", json!(answer.waypoints))
        .negative_if(!is_found))
}

/// `ends` are in the columns of the start and the goal.
fn draw(world: &World, answer: &Answer, ends: [Place; 2], path: &Path) -> Result<()> {
    let (pack, grid) = (&world.pack, world.pack.grid());
    let whole = bounds(pack).ok_or_else(|| invalid("--png: the world is empty"))?;
    let column = |&place: &Place| {
        let [x, _, z] = grid.position(place).map(|v| (v / pack.info().voxel_size()).floor() as i32);
        if pack.info().is_tiled() { [place.x, place.z] } else { [x, z] }
    };
    let area = frame(whole, answer.places.iter().chain(&ends).map(column));
    let nodes = answer.places.iter().map(|&place| grid.position(place)).collect();
    let routes = [picture::Route { nodes, waypoints: answer.waypoints.clone() }];
    Picture::new(pack, area)
        .with_lattice(grid.lattice(), grid.cell())
        .with_routes(&routes)
        .save(path)
}

/// All of a small world, or the part of a large one around some columns.
fn frame(whole: Area, columns: impl Iterator<Item = [i32; 2]>) -> Area {
    let longest = |area| sides(area).into_iter().max().unwrap_or(0);
    let inside = |at: [i32; 2]| [0, 1].map(|i| at[i].clamp(whole.min[i], whole.max[i]));
    let around = columns.map(inside).map(|at| Area { min: at, max: at }).reduce(Area::union);
    let Some(around) = around.filter(|_| longest(whole) > LARGEST_WHOLE_PICTURE) else {
        return whole;
    };
    let margin = SURROUNDINGS.max((longest(around) / 8) as i32);
    Area {
        min: inside(around.min.map(|v| v.saturating_sub(margin))),
        max: inside(around.max.map(|v| v.saturating_add(margin))),
    }
}
