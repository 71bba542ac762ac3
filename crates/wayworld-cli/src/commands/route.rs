//! `wayworld route`.

use std::path::{Path, PathBuf};

use clap::Args;
use serde_json::{Value, json};
use wayworld::graph::Keys;
use wayworld::search::Outcome;
use wayworld::space::{Grid, Place};
use wayworld::terrain::{Area, TerrainInfo, TileLayout};
use wayworld::{Navigator, Result};

use super::info::{no_nodes_warning, warnings, with_warnings};
use crate::areas::sides;
use crate::console::{Console, Report, counted};
use crate::error::invalid;
use crate::files::overwrite::Outputs;
use crate::picture::{Picture, RouteLine};
use crate::position::{Position, node_json};
use crate::router::{RouteAnswer, Router};
use crate::world::{LazyWorld, WorldArguments};

/// A world with more columns than this along a side is not drawn whole.
const LARGEST_WHOLE_PICTURE: usize = 2048;
/// The least margin that is drawn around a route, in columns.
const SURROUNDINGS: i32 = 256;

const EXAMPLES: &str = "\
Examples:
  wayworld route castle --from 20,38 --to 8,8 --png route.png
  wayworld route samples/castle.vox --from 20.5,1,38.5 --to 8.5,7,8.5 --exact --json
  wayworld route https://example.com/valley --from 9,9 --to 8100,9400 --memory 256
  wayworld route castle --body ogre --from -5,-7 --to 12,0

A place is X,Z (the top floor of that lattice column and row, or that tile of a Tiled map) or
X,Y,Z (the floor nearest to that point in world units). The exit code is 1 if there is no route.

Routes keep off water. Only the regions on the way are loaded, but --exact needs all that a cheaper
route could pass. --memory doesn't cover --png or baking a level, so give it a baked world. It exits
with 2 if the regions that are needed at once don't fit.

JSON keys:
  status          found, unreachable, start_blocked or goal_blocked
  cost            In cells, weighted by terrain; null without a route
  nodes           Every step as [column, floor height in world units, row]
  waypoints       The ends of straight legs, as [x, y, z] in world units
  waypoint_tiles  The waypoints' tiles, on a staggered or hex Tiled map";

/// Find one route
#[derive(Args)]
#[command(after_help = EXAMPLES)]
pub(crate) struct RouteCommand {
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

impl RouteCommand {
    pub(crate) fn run(&self, console: Console) -> Result<Report> {
        let name = self.world.resolve()?;
        Outputs::new([("--png", self.png.as_deref())]).check(|| name.inputs())?;
        let world = name.open_lazily()?;
        let info = world.terrain.info();
        let grid = world.settings.grid_for(info)?;
        let [from, to] = [self.from, self.to].map(|position| position.in_level(info));
        let ends = [
            from.rough_place(grid).map_err(|error| error.within("--from"))?,
            to.rough_place(grid).map_err(|error| error.within("--to"))?,
        ];
        let spinner = console.spinner("Routing");
        let mut navigator = world.navigator()?;
        let keys = keys_named(&self.key, &navigator)?;
        let answer = Router::new(&mut navigator, keys, self.memory).find(from, to, self.exact)?;
        let warnings = match &world.pack {
            Some(pack) => warnings(pack),
            None => level_warnings(&world, &mut navigator)?,
        };
        drop(navigator);
        if let Some(path) = &self.png {
            spinner.set_message("Drawing");
            draw(&world, grid, &answer, ends, path)?;
        }
        Ok(with_warnings(report(&answer, info, grid)?, warnings))
    }
}

/// The keys that `--key` names.
pub(super) fn keys_named(names: &[String], navigator: &Navigator) -> Result<Keys> {
    names.iter().try_fold(Keys::NONE, |keys, name| {
        let unknown = || invalid(format!("--key: no door of the level needs a key `{name}`"));
        Ok(keys | navigator.key_named(name).ok_or_else(unknown)?)
    })
}

/// The warnings that the level's pack would have. Regions are baked one by one until every body has
/// a node. The route's regions are tried first, and are usually enough.
fn level_warnings(world: &LazyWorld, navigator: &mut Navigator) -> Result<Vec<String>> {
    let settings = &world.settings;
    let bodies = settings.bodies().iter();
    let mut without_nodes =
        Vec::from_iter(bodies.filter_map(|body| Some((settings.body_named(body.name())?, body))));
    let mut keys = Vec::from_iter(navigator.regions());
    keys.sort_by_key(|&key| !navigator.is_loaded(key));
    for key in keys {
        navigator.load([key])?;
        for (id, body) in std::mem::take(&mut without_nodes) {
            if navigator.nodes(id, key)?.next().is_none() {
                without_nodes.push((id, body));
            }
        }
        if without_nodes.is_empty() {
            break;
        }
        navigator.request_unload(key);
        navigator.finish_loads()?;
    }
    let about_bodies = without_nodes.into_iter().map(|(_, body)| no_nodes_warning(body));
    Ok(world.terrain.info().warnings().iter().cloned().chain(about_bodies).collect())
}

fn report(answer: &RouteAnswer, info: &TerrainInfo, grid: Grid) -> Result<Report> {
    let (status, meaning) = match answer.outcome {
        Outcome::Found => ("found", "found"),
        Outcome::Unreachable => ("unreachable", "unreachable: no way leads to the goal"),
        Outcome::StartBlocked => ("start_blocked", "start blocked: no floor to stand on there"),
        Outcome::GoalBlocked => ("goal_blocked", "goal blocked: no floor to stand on there"),
        other => return Err(invalid(format!("the search ended without an answer: {other:?}"))),
    };
    let node = |&place: &Place| node_json(info, grid, place);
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
    if info.tile_layout() != TileLayout::Plain {
        let tile = |&point| Ok(info.tile_layout().tile(grid.place_at(point)?.column()));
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

/// Draws the level and the route to a PNG. The columns of `ends`, the start and the goal, are in
/// the picture even if there is no route.
fn draw(
    world: &LazyWorld,
    grid: Grid,
    answer: &RouteAnswer,
    ends: [Place; 2],
    path: &Path,
) -> Result<()> {
    let info = world.terrain.info();
    let whole = world.filled_bounds()?.ok_or_else(|| invalid("--png: the world is empty"))?;
    let column = |&place: &Place| {
        let [x, _, z] = grid.position(place).map(|v| (v / info.voxel_size()).floor() as i32);
        if info.is_tiled() { [place.x, place.z] } else { [x, z] }
    };
    let area = frame(whole, answer.places.iter().chain(&ends).map(column));
    let nodes = answer.places.iter().map(|&place| grid.position(place)).collect();
    let routes = [RouteLine { nodes, waypoints: answer.waypoints.clone() }];
    Picture::new(&*world.terrain, area)
        .with_lattice(grid.lattice(), grid.cell())
        .with_routes(&routes)
        .save(path)
}

/// The area to draw: all of a small world, or the part of a large one around `columns`.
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
